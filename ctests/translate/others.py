"""Subgroups, long expressions, constants that WGSL would reject, and what must be refused."""

from collections.abc import Iterator
from random import Random

from assembly import GROUP, Case, Kernel, signed, words


def subgroups(random: Random) -> Case:
    """Values repeat every four invocations, so the subgroup's size does not matter."""
    k, values = Kernel(), [random.getrandbits(31), random.getrandbits(31) | 1 << 31, 2**32 - 1, 0]
    k.capabilities |= {"GroupNonUniform" + kind for kind in ("Arithmetic", "Vote", "Shuffle")}
    source, target, scope = k.buffer(0), k.buffer(1), k.constant(3)
    value = k.op("Load", "u32", k.cell(source, 1, 0))
    row = [k.op("GroupNonUniform" + op, "u32", scope, "Reduce", value) for op in ("SMin", "SMax", "UMin", "UMax")]
    row.append(k.op("GroupNonUniformShuffleXor", "u32", scope, value, k.constant(1)))
    for test in (k.op("GroupNonUniformElect", "b1", scope), k.op("GroupNonUniformAllEqual", "b1", scope, value)):
        count = k.op("Select", "u32", test, k.constant(1), k.constant(0))
        row.append(k.op("GroupNonUniformIAdd", "u32", scope, "Reduce", count))
    k.store_row(target, row)
    extremes = [min(values, key=signed), max(values, key=signed), min(values), max(values)]
    expected = words([it for index in range(GROUP) for it in (*extremes, values[index % 4 ^ 1], 1, 0)])
    return Case("subgroups", k.text(), GROUP, [words(values * (GROUP // 4)), bytes(len(expected))], expected)


def expressions() -> Case:
    k, length = Kernel(), 1000
    value, zero, largest = k.index, k.constant(0), k.constant("0x1.fffffep+127", "f32")
    for _ in range(length):
        value = k.op("ISub", "u32", k.op("Not", "u32", value), k.constant(3))
    never = k.op("UGreaterThan", "b1", k.index, k.constant(GROUP))
    undefined = [k.op("UDiv", "u32", k.index, zero), k.op("ShiftLeftLogical", "u32", k.index, k.constant(32))]
    undefined.append(k.op("Bitcast", "u32", k.op("FMul", "f32", largest, largest)))
    row = [value, k.op("Bitcast", "u32", largest), *(k.op("Select", "u32", never, it, zero) for it in undefined)]
    k.store_row(k.buffer(1), row)
    expected = words([it for index in range(GROUP) for it in (index, 0x7F7FFFFF, 0, 0, 0)])
    return Case("expressions", k.text(), GROUP, [b"", bytes(len(expected))], expected)


def refusals() -> Iterator[Case]:
    def refused(name: str, refusal: str) -> Case:
        return Case(name, k.text(), 0, [], b"", refusal=refusal)

    k = Kernel()
    k.do("MemoryBarrier", k.constant(1), k.constant(0x48))
    yield refused("fence", "OpMemoryBarrier")

    k = Kernel()
    k.do("AtomicStore", k.at(k.buffer(0), "u32", 0, 0), k.constant(1), k.constant(0x44), k.index)
    yield refused("release", "OpAtomicStore that acquires or releases")

    k = Kernel()
    k.capabilities.add("ShaderClockKHR")
    k.extensions.add("SPV_KHR_shader_clock")
    k.op("ReadClockKHR", "u32x2", k.constant(3))
    yield refused("unlisted", "OpReadClockKHR")

    k = Kernel()
    condition, ends = k.op("IEqual", "b1", k.index, k.constant(0)), [k.fresh() for _ in range(256)]
    for end in ends:
        inner = k.fresh()
        k.do("SelectionMerge", end, "None")
        k.do("BranchConditional", condition, inner, end)
        k.label(inner)
    for end in reversed(ends):
        k.do("Branch", end)
        k.label(end)
    yield refused("deep", "deeper than 256")


def cases(random: Random) -> Iterator[Case]:
    yield from [subgroups(random), expressions(), *refusals()]
