"""Atomics, stores that share a word, and layouts that WGSL cannot state."""

import functools
import operator
import struct
from collections.abc import Callable, Iterator
from random import Random

from assembly import GROUP, Case, Kernel, edges, signed, words

COUNT = 4 * GROUP
ATOMICS: dict[str, Callable[[int, int], int]] = {
    "SMin": lambda a, b: min(a, b, key=signed), "SMax": lambda a, b: max(a, b, key=signed), "UMin": min, "UMax": max,
    "IAdd": operator.add, "ISub": operator.sub, "And": operator.and_, "Or": operator.or_, "Xor": operator.xor,
    "IIncrement": lambda a, _: a + 1, "IDecrement": lambda a, _: a - 1,
}  # fmt: skip


def atomic(k: Kernel, name: str, pointer: str, value: str, scope: int) -> str:
    values = [] if name.endswith("crement") else [value]
    return k.op("Atomic" + name, "u32", pointer, k.constant(scope), k.constant(0), *values)


def inputs(random: Random, count: int) -> list[int]:
    return [random.choice(edges(32)) if random.random() < 0.1 else random.getrandbits(32) for _ in range(count)]


def contended(random: Random) -> Case:
    """Every invocation applies each operation to one word."""
    k, values, start = Kernel(), inputs(random, COUNT), inputs(random, len(ATOMICS))
    source, target = k.buffer(0), k.buffer(1)
    value = k.op("Load", "u32", k.cell(source, 1, 0))
    for at, name in enumerate(ATOMICS):
        atomic(k, name, k.at(target, "u32", 0, at), value, 1)
    expected = [functools.reduce(model, values, first) for model, first in zip(ATOMICS.values(), start)]
    return Case("contended", k.text(), COUNT, [words(values), words(start)], words(expected), list(ATOMICS).__getitem__)


def in_workgroup(random: Random) -> Case:
    """The old values that atomics return, from a word of each invocation's own, and then a neighbour's word."""
    k, names = Kernel(), [*ATOMICS, "Exchange"]
    source, target = k.buffer(0), k.buffer(1)
    shared = k.variable("Workgroup", k.declare(f"OpTypeArray {k.type('u32')} {k.constant(GROUP)}"))
    lane = k.op("UMod", "u32", k.index, k.constant(GROUP))
    own, other = (
        k.at(shared, "u32", at, storage="Workgroup") for at in (lane, k.op("BitwiseXor", "u32", lane, k.constant(33)))
    )
    given = [k.op("Load", "u32", k.cell(source, len(names), at)) for at in range(len(names))]
    workgroup, relaxed = k.constant(2), k.constant(0)
    k.do("AtomicStore", own, workgroup, relaxed, k.index)
    olds = [atomic(k, name, own, value, 2) for name, value in zip(names, given)]
    for wanted in (k.op("Not", "u32", given[-1]), given[-1]):
        olds.append(k.op("AtomicCompareExchange", "u32", own, workgroup, relaxed, relaxed, given[0], wanted))
    k.do("MemoryBarrier", workgroup, k.constant(0x108))
    k.do("ControlBarrier", workgroup, workgroup, k.constant(0x108))
    k.store_row(target, [*olds, k.op("Load", "u32", other)])

    rows, expected = [inputs(random, len(names)) for _ in range(COUNT)], []
    for index, row in enumerate(rows):
        word = index
        for model, value in zip(ATOMICS.values(), row):
            expected.append(word)
            word = model(word, value) % 2**32
        expected += [word, row[-1], row[-1], rows[index ^ 33][0]]
    buffers = [words([value for row in rows for value in row]), bytes(4 * len(expected))]
    return Case("in_workgroup", k.text(), COUNT, buffers, words(expected))


def neighbours(random: Random, bits: int) -> Case:
    """Invocations of different workgroups write the parts of one word. Every fifth part is left alone."""
    k, name, size = Kernel(), f"u{bits}", bits // 8
    k.capabilities.add(f"StorageBuffer{bits}BitAccess")
    k.extensions.add(f"SPV_KHR_{bits}bit_storage")
    source, target = k.buffer(0, name, size), k.buffer(1, name, size)
    group, lane = (k.op(op, "u32", k.index, k.constant(GROUP)) for op in ("UDiv", "UMod"))
    place = k.op("IAdd", "u32", k.op("IMul", "u32", lane, k.constant(5)), group)
    k.do("Store", k.at(target, name, 0, place), k.op("Load", name, k.cell(source, 1, 0, name)))
    given, start = random.randbytes(size * COUNT), random.randbytes(size * 5 * GROUP)
    expected = bytearray(start)
    for index in range(COUNT):
        at = size * (index % GROUP * 5 + index // GROUP)
        expected[at : at + size] = given[size * index : size * (index + 1)]
    return Case(f"neighbours_{name}", k.text(), COUNT, [given, start], bytes(expected))


def padded_record(k: Kernel, padding: int) -> str:
    """A structure that begins with `padding` bytes, and has a row-major matrix and an array with a wide stride."""
    matrix = k.declare(f"OpTypeMatrix {k.type('f32x2')} 3")
    record = k.structure({padding: "u32", 16: matrix, 64: k.array("u32", 12, 3)})
    k.notes += [f"OpMemberDecorate {record} 1 RowMajor", f"OpMemberDecorate {record} 1 MatrixStride 16"]
    return record


def layouts(random: Random) -> Case:
    """Gaps, wide strides, a row-major matrix, two views of one buffer, and an indexed array of push constants."""
    k = Kernel()
    record = padded_record(k, 4)
    source = k.variable("StorageBuffer", k.structure({8: "u32", 32: k.array(record, 112)}), 0)
    alias, target = k.buffer(0, "u32x2", 8), k.buffer(1)
    push = k.variable("PushConstant", k.structure({8: k.array("u32", 4, 3)}))
    third = k.op("UMod", "u32", k.index, k.constant(3))
    whole = k.op("Load", record, k.at(source, record, 1, k.index))
    floats = [
        k.op("CompositeExtract", "f32", whole, 1, 2, 1),
        k.op("Load", "f32", k.at(source, "f32", 1, k.index, 1, third, 1)),
    ]
    row = [
        k.op("CompositeExtract", "u32", whole, 0),
        *(k.op("Bitcast", "u32", value) for value in floats),
        k.op("Load", "u32", k.at(source, "u32", 1, k.index, 2, third)),
        k.op("Load", "u32", k.at(alias, "u32", 0, k.index, 1)),
        k.op("Load", "u32", k.at(push, "u32", 0, third, storage="PushConstant")),
    ]
    k.store_row(target, row)
    given = struct.pack(f"<{8 + 28 * GROUP}f", *(random.uniform(1, 2) for _ in range(8 + 28 * GROUP)))
    memory, constants, expected = memoryview(given).cast("I"), inputs(random, 5), []
    for index in range(GROUP):
        start, turn = 8 + 28 * index, index % 3
        expected += [memory[start + at] for at in (1, 10, 8 + turn, 16 + 3 * turn)]
        expected += [memory[2 * index + 1], constants[2 + turn]]
    return Case("layouts", k.text(), GROUP, [given, bytes(4 * len(expected))], words(expected), constants=constants)


def length(padding: int, nested: bool) -> Case:
    """The length of an array of structures that is not first in its block.

    Each structure begins with `padding` bytes. If `nested`, those belong to a structure in an array in it.
    """
    k = Kernel()
    record = padded_record(k, padding)
    if nested:
        record = k.structure({0: k.array(record, 112, 1)})
    source = k.variable("StorageBuffer", k.structure({8: "u32", 32: k.array(record, 112)}), 0)
    alias, target = k.buffer(0, "u32x2", 8), k.buffer(1)
    k.store_row(target, [k.op("ArrayLength", "u32", source, 1), k.op("ArrayLength", "u32", alias, 0)])
    size = 32 + 112 * GROUP
    name = f"length_{padding}" + "_nested" * nested
    case = Case(name, k.text(), GROUP, [bytes(size), bytes(8 * GROUP)], words([GROUP, size // 8] * GROUP))
    case.refused_under = ("NoPaddedLengths", "wrong OpArrayLength") if padding else None
    return case


def cases(random: Random) -> Iterator[Case]:
    yield from [contended(random), in_workgroup(random), neighbours(random, 8), neighbours(random, 16), layouts(random)]
    yield from (length(padding, nested) for padding in (0, 4) for nested in (False, True))
