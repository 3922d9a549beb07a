"""Compiles MSL as C++ against standin/, and calls it as Metal would. HALYARD_CLANG names clang++.

The host's side binds by what the translation reports, and the code's side takes by its attributes,
so the two must agree for a test to pass.
"""

import ctypes as c
import os
import re
import subprocess
import tempfile
from pathlib import Path

from library import Kind

STANDIN = Path(__file__).resolve().parent / "standin"
FLAGS = [
    *("-std=c++20", "-O0", "-shared", "-fPIC", "-fdeclspec", "-fsigned-char", "-fno-exceptions", "-nostdlib++"),
    *("-Xclang", "-cl-single-precision-constant", "-Wno-unknown-attributes", "-Wno-user-defined-literals"),
    "-Wno-array-bounds",
]
# Bytes after each buffer that nothing may change, and that a stray read finds.
GUARD = b"\xa5" * 256
# The buffer index that a fragment function's inputs come through.
STAGE_IN = 29
BUILT_INS = {
    "thread_position_in_grid": "AXES(group) * AXES(size) + AXES(local)",
    "thread_position_in_threadgroup": "AXES(local)",
    "threadgroup_position_in_grid": "AXES(group)",
    "threadgroups_per_grid": "AXES(groups)",
    "thread_index_in_threadgroup": "call->index",
    "thread_index_in_simdgroup": "call->index % standin::kSimdWidth",
    "simdgroup_index_in_threadgroup": "call->index / standin::kSimdWidth",
    "threads_per_simdgroup": "standin::kSimdWidth",
    "simdgroups_per_threadgroup": "(call->size[0] * call->size[1] * call->size[2] - 1) / standin::kSimdWidth + 1",
    "vertex_id": "call->vertex_id",
    "instance_id": "call->instance_id",
}
Output = c.CFUNCTYPE(None, c.c_char_p, c.c_void_p, c.c_uint)


class Image(c.Structure):
    _fields_ = [("width", c.c_uint), ("height", c.c_uint), ("texels", c.c_char_p)]
    _fields_ += [("channels", c.c_uint), ("layers", c.c_uint)]


class Sampler(c.Structure):
    _fields_ = [("is_normalized", c.c_bool), ("is_linear", c.c_bool)]


class Call(c.Structure):
    _fields_ = [
        ("buffers", c.c_void_p * 31),
        ("shared", c.c_void_p * 31),
        ("shared_bytes", c.c_uint * 31),
        ("images", Image * 8),
        ("samplers", Sampler * 8),
        *((name, c.c_uint * 3) for name in ("groups", "size", "group", "local")),
        *((name, c.c_uint) for name in ("index", "vertex_id", "instance_id")),
        ("output", Output),
    ]


def load(text, mode=c.DEFAULT_MODE):
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "code.so"
        command = [os.environ["HALYARD_CLANG"], *FLAGS, "-I", STANDIN, "-o", library, "-x", "c++", "-"]
        subprocess.run(command, input=text.encode(), check=True)
        return c.CDLL(str(library), mode)


RUNTIME = load((STANDIN / "runtime.cc").read_text(encoding="utf-8"), c.RTLD_GLOBAL)
RUNTIME.standin_dispatch.restype = c.c_bool


def argument(declaration):
    name, index = re.search(r"\[\[(\w+)(?:\((\d+)\))?\]\]", declaration).groups()
    if name == "stage_in":
        return f"standin::Reference{{call->buffers[{STAGE_IN}]}}"
    if name == "texture":
        return f"{{call->images[{index}]}}"
    if name == "sampler":
        return f"call->samplers[{index}]"
    if name == "threadgroup":
        return f"standin::Reference{{call->shared[{index}]}}"
    if name == "buffer":
        return f"standin::{'Pointer' if '*' in declaration else 'Reference'}{{call->buffers[{index}]}}"
    return BUILT_INS[name]


def with_caller(msl, symbol):
    source, name = msl.source.decode(), msl.entry_point.decode()
    result, arguments = re.search(rf"(\w+) {name}\(\n(.*?)\) {{\n", source, re.DOTALL).groups()
    body = f"{name}({', '.join(map(argument, arguments.splitlines()))});"
    if result != "void":
        members = re.search(rf"struct {result} {{(.*?)}};", source, re.DOTALL)[1]
        body = f"auto out = {body}" + "".join(
            f'call->output("{attribute}", &out.{member}, sizeof out.{member});'
            for member, attribute in re.findall(r"(\w+) \[\[(.*?)(?:,.*)?\]\]", members)
        )
    # The stand-in defines `threadgroup` away, which would leave this attribute without a name.
    source = re.sub(r"\[\[threadgroup\(\d+\)\]\]", "", source)
    # It would also make naga's two overloads of compare-exchange the same.
    source = re.sub(r"naga_atomic_compare_exchange_weak_explicit(?=\(\s*threadgroup)", "unused_overload", source)
    source = re.sub(r"\.([xyzw]{2,4})\b", lambda it: f".swizzle<{','.join(str('xyzw'.index(c)) for c in it[1])}>()", source)
    return f'{source}\nextern "C" void {symbol}(const standin::Call* call) {{ {body} }}\n'


def compile_all(*translations):
    """One translation unit. A lone translation is at file scope, where names such as `main` matter."""
    parts = [with_caller(msl, f"standin_call{index}") for index, msl in enumerate(translations)]
    if len(parts) > 1:
        parts = [f"namespace standin{index} {{\n{part}}}\n" for index, part in enumerate(parts)]
    axes = "#define AXES(name) metal::uint3(call->name[0], call->name[1], call->name[2])\n"
    library = load("#include <metal_stdlib>\n" + axes + "".join(parts))
    return [Function(msl, library[f"standin_call{index}"]) for index, msl in enumerate(translations)]


class Memory:
    """A buffer. ctypes aligns what it allocates to 16 bytes."""

    def __init__(self, data):
        self.size = len(data)
        self.array = c.create_string_buffer(bytes(data) + GUARD)
        self.address = c.addressof(self.array)

    @property
    def is_guard_intact(self):
        return self.array.raw[self.size : -1] == GUARD

    @property
    def data(self):
        assert self.is_guard_intact, "the code wrote past the end of a buffer"
        return self.array.raw[: self.size]


class Function:
    def __init__(self, msl, caller):
        self.msl, self.caller = msl, caller
        self.waits = re.search(rb"_barrier\(|metal::simd_", msl.source) is not None

    def run(self, bindings, groups=(1, 1, 1), constants=b"", planes=(), inputs=None, **ids):
        """`bindings` has a Memory, Image or Sampler for each (group, binding) or vertex slot. Returns the outputs.

        `inputs` has the bytes of each of a fragment function's inputs, by its attribute.
        """
        msl, outputs = self.msl, {}
        call = Call(groups=tuple(groups), size=tuple(max(1, it) for it in msl.workgroup_size), **ids)
        call.output = Output(lambda name, data, size: outputs.update({name.decode(): c.string_at(data, size)}))
        lengths, immediates = (c.c_uint * 31)(), Memory(constants)
        for it in msl.resources[: msl.resource_count]:
            if it.kind == Kind.LENGTHS:
                call.buffers[it.buffer] = c.addressof(lengths)
                continue
            key = it.binding if it.kind == Kind.VERTEX else (it.group, it.binding)
            memory = immediates if it.kind == Kind.IMMEDIATES else bindings[key]
            if isinstance(memory, Image):
                call.images[it.texture] = memory
                continue
            if isinstance(memory, Sampler):
                call.samplers[it.sampler] = memory
                continue
            call.buffers[it.buffer], lengths[it.buffer] = memory.address, memory.size
            if it.kind == Kind.EXTERNAL:
                call.images[it.texture : it.texture + 3] = planes
        if inputs:
            structure = re.search(r"(\w+) \w+ \[\[stage_in\]\]", source := msl.source.decode())[1]
            members = re.search(rf"struct {structure} {{(.*?)}};", source, re.DOTALL)[1]
            staged = Memory(b"".join(inputs[it] for it in re.findall(r"\[\[(.*?)(?:,.*)?\]\]", members)))
            call.buffers[STAGE_IN] = staged.address
        shared = [Memory(bytes(size)) for size in msl.allocations[: msl.allocation_count]]
        for index, memory in enumerate(shared):
            call.shared[index], call.shared_bytes[index] = memory.address, memory.size
        assert RUNTIME.standin_dispatch(self.caller, c.byref(call), self.waits), "a barrier was never passed"
        assert all(memory.is_guard_intact for memory in shared), "a threadgroup allocation is too small"
        return outputs
