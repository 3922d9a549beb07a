"""Runs generated WGSL programs on each back end and after each translation, and compares them with their model.

The environment is that of ../msl's tests, which PYTHONPATH must name. A failure prints its seed.
"""

import argparse
import ctypes as c
import sys
from collections.abc import Callable
from typing import Any

import library
from cpu import Memory, compile_all
from programs import Generator, Program

BATCH = 25


class Bytes(c.Structure):
    _fields_ = [("data", c.c_void_p), ("length", c.c_size_t)]


def open_device(**settings: str) -> Any:
    options = library.create("halyard_options_create", c.c_void_p)
    for key, value in settings.items():
        library.call("halyard_options_set", options, key, value)
    return library.create("halyard_device_create", c.c_void_p, options)


def load(program: Program) -> Any:
    code = program.text.encode()
    return library.create("halyard_program_load", c.c_void_p, library.Span(code, len(code)), None, None, None)


def translate(program: Program, language: str) -> bytes:
    code = library.create(f"halyard_{language}_from_program", Bytes, load(program), c.c_size_t(0), None)
    return c.string_at(code.data, code.length)


def run(device: Any, code: bytes, program: Program) -> bytes:
    kernel, buffers, result = c.c_void_p(), [c.c_void_p(), c.c_void_p()], c.create_string_buffer(len(program.before))
    library.call("halyard_kernel_load", device, code, c.c_size_t(len(code)), None, c.byref(kernel))
    name_of = library.LIBRARY.halyard_kernel_argument_name
    name_of.restype = c.c_char_p
    for position, (buffer, data) in enumerate(zip(buffers, (program.source, program.before), strict=True)):
        library.call("halyard_buffer_create", device, data, c.c_size_t(len(data)), c.byref(buffer))
        library.call("halyard_kernel_set_buffer", kernel, name_of(kernel, c.c_size_t(position)), buffer)
    library.call("halyard_kernel_run", kernel, 1, 1, 1)
    library.call("halyard_buffer_read", device, buffers[1], result, c.c_size_t(len(result)))
    library.LIBRARY.halyard_kernel_release(kernel)
    for buffer in buffers:
        library.LIBRARY.iree_hal_buffer_release(buffer)
    return result.raw


def outcome(attempt: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return attempt(*arguments)
    except library.Refused as refusal:
        return refusal


def on_device(device: Any, language: str = "") -> Callable[[list[Program]], list[Any]]:
    def attempt(program: Program) -> bytes:
        return run(device, translate(program, language) if language else program.text.encode(), program)

    return lambda batch: [outcome(attempt, program) for program in batch]


def as_msl(batch: list[Program]) -> list[Any]:
    """The batch is compiled at once, which is quicker."""
    outcomes = [outcome(lambda it: library.from_program(load(it)), program) for program in batch]
    translated = [index for index, it in enumerate(outcomes) if not isinstance(it, library.Refused)]
    for index, function in zip(translated, compile_all(*(outcomes[it] for it in translated)), strict=True):
        result = Memory(batch[index].before)
        function.run({(0, 0): Memory(batch[index].source), (0, 1): result})
        outcomes[index] = result.data
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--skip", nargs="*", default=[], metavar="ROUTE")
    parser.add_argument("--show", action="store_true", help="print the first program, and run nothing")
    arguments = parser.parse_args()
    if arguments.show:
        print(Generator(arguments.first).program().text)
        return 0
    vulkan = open_device(portable="0")
    routes = {"vulkan": on_device(vulkan), "checked": on_device(open_device(portable="0", checked="1"))}
    routes |= {"portable": on_device(open_device(portable="1")), "msl": as_msl}
    routes |= {"webgpu": on_device(open_device(backend="webgpu"))}
    routes |= {language: on_device(vulkan, language) for language in ("wgsl", "spirv")}
    seeds, failures = range(arguments.first, arguments.first + arguments.count), 0
    for start in range(0, len(seeds), BATCH):
        batch = [Generator(seed).program() for seed in seeds[start : start + BATCH]]
        for name in (name for name in routes if name not in arguments.skip):
            for program, result in zip(batch, routes[name](batch), strict=True):
                if isinstance(result, library.Refused) or not program.is_right(result):
                    problem = result if isinstance(result, library.Refused) else "the result differs"
                    print(f"FAILED seed {program.seed} on {name}: {problem}", flush=True)
                    failures += 1
    print(f"{len(seeds)} programs, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
