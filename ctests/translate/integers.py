"""Every integer operation, at every width, on scalars and vectors."""

import itertools
import operator
from collections.abc import Callable, Iterator
from random import Random

from assembly import Case, Kernel, edges, signed, words

# Operands are named by letter: a and b are anything, d may divide a, s is a shift count, and
# o and c are a bit field's offset and count. A capital is the same operand read as signed.
Operation = tuple[str, str, Callable[..., int]]
OPERANDS = "abdsoc"
ORDERS = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# Vulkan leaves these undefined for negative operands, and lavapipe's SMod differs from SPIR-V's.
REMAINDERS: list[Operation] = [("SRem", "AD", lambda a, d: a - d * quotient(a, d)), ("SMod", "AD", operator.mod)]


def operations(bits: int) -> Iterator[Operation]:
    plain: list[Operation] = [
        ("IAdd", "ab", operator.add), ("ISub", "ab", operator.sub), ("IMul", "ab", operator.mul),
        ("UDiv", "ad", operator.floordiv), ("UMod", "ad", operator.mod), ("SDiv", "AD", quotient),
        ("SNegate", "a", operator.neg), ("Not", "a", operator.invert), ("BitwiseXor", "ab", operator.xor),
        ("ShiftLeftLogical", "as", operator.lshift), ("ShiftRightLogical", "as", operator.rshift),
        ("ShiftRightArithmetic", "As", operator.rshift), ("IEqual", "ab", operator.eq),
        (".SAbs", "A", abs), (".SSign", "A", lambda a: (a > 0) - (a < 0)),
        (".SMin", "AB", min), (".SMax", "AB", max), (".UMin", "ab", min), (".UMax", "ab", max),
        (".SClamp", "A", lambda a: min(max(a, -5), 9)), (".UClamp", "a", lambda a: min(max(a, 5), 9)),
    ]  # fmt: skip
    yield from plain
    for name, order in ORDERS.items():
        yield from [("S" + name, "AB", order), ("U" + name, "ab", order)]
    for other in {8, 16, 32, max(bits, 32)} - {bits}:
        yield f"SConvert {other}", "A", lambda a, other=other: signed(a, other)
        yield f"UConvert {other}", "a", lambda a, other=other: a % (1 << other)
    if bits <= 32:
        yield ".FindILsb", "a", lambda a: (a & -a).bit_length() - 1
    if bits == 32:
        only_words: list[Operation] = [
            ("IAddCarry", "ab", lambda a, b: a + b >> 32), ("ISubBorrow", "ab", operator.lt),
            ("UMulExtended", "ab", lambda a, b: a * b >> 32), ("SMulExtended", "AB", lambda a, b: a * b >> 32),
            (".FindSMsb", "A", lambda a: max(a, ~a).bit_length() - 1), (".FindUMsb", "a", lambda a: a.bit_length() - 1),
            ("BitCount", "a", int.bit_count), ("BitReverse", "a", lambda a: int(f"{a:032b}"[::-1], 2)),
            ("BitFieldUExtract", "aoc", lambda a, o, c: (a >> o) % (1 << c)),
            ("BitFieldSExtract", "aoc", lambda a, o, c: signed(a >> o, c)),
            ("BitFieldInsert", "aboc", lambda a, b, o, c: a & ~((1 << c) - 1 << o) | b % (1 << c) << o),
        ]  # fmt: skip
        yield from only_words


def apply(k: Kernel, op: str, name: str, operands: list[str]) -> str:
    kind, lanes = name[0], name[name.find("x") :] if "x" in name else ""
    if "Than" in op or op == "IEqual":
        return k.op("Select", name, k.op(op, "b1" + lanes, *operands), k.constant(1, name), k.constant(0, name))
    if "Convert" in op:
        op, other = op.split()
        return k.op(op, name, k.op(op, kind + other + lanes, *operands))
    if "Clamp" in op:
        low = k.op("SNegate", name, k.constant(5, name)) if op == ".SClamp" else k.constant(5, name)
        return k.op(op, name, *operands, low, k.constant(9, name))
    if op.endswith(("Carry", "Borrow", "Extended")):
        pair = k.declare(f"OpTypeStruct {k.type(name)} {k.type(name)}")
        return k.op("CompositeExtract", name, k.op(op, pair, *operands), 1)
    return k.op(op, name, *operands)


def rows(random: Random, bits: int) -> Iterator[dict[str, int]]:
    others = [(random.getrandbits(bits), random.getrandbits(random.randint(1, bits))) for _ in range(112)]
    for a, b in [*itertools.product(edges(bits), repeat=2), *others]:
        is_undefined = b == 0 or (signed(b, bits) == -1 and a == 1 << (bits - 1))
        offset = random.randrange(32)
        row = [a, b, 3 if is_undefined else b, random.randrange(bits), offset, random.randint(1, 32 - offset)]
        yield dict(zip(OPERANDS, row))


def case(random: Random, scalar: str, lanes: int, remainders: bool = False) -> Case:
    bits, name = int(scalar[1:]), scalar + (f"x{lanes}" if lanes > 1 else "")
    cell, size = ("u64", 8) if bits == 64 else ("u32", 4)
    # These need an unsigned result type, which a module with signed types would cast to.
    unsigned_only = ("UDiv", "UMod", "UConvert", "IAddCarry", "ISubBorrow", "UMulExtended") if scalar[0] == "i" else ()
    chosen = [operation for operation in operations(bits) if not operation[0].startswith(unsigned_only)]
    chosen = REMAINDERS if remainders else chosen
    k = Kernel()
    source, target = k.buffer(0, cell, size), k.buffer(1, cell, size)
    resize = "UConvert" if bits < 32 else "Bitcast"
    values = {}
    for column, letter in enumerate(OPERANDS):
        value = k.op(resize, scalar, k.op("Load", cell, k.cell(source, len(OPERANDS), column, cell)))
        others = [k.constant(1, scalar)] * (lanes - 1)
        values[letter] = k.op("CompositeConstruct", name, *others, value) if others and letter not in "oc" else value
    for column, (op, letters, _) in enumerate(chosen):
        value = apply(k, op, name, [values[letter.lower()] for letter in letters])
        value = k.op("CompositeExtract", scalar, value, lanes - 1) if lanes > 1 else value
        k.do("Store", k.cell(target, len(chosen), column, cell), k.op(resize, cell, value))

    table = list(rows(random, bits))
    results = [
        model(*(row[it] if it.islower() else signed(row[it.lower()], bits) for it in letters)) % (1 << bits)
        for row in table
        for _, letters, model in chosen
    ]

    def pack(numbers: list[int]) -> bytes:
        return b"".join(number.to_bytes(size, "little") for number in numbers)

    def describe(word: int) -> str:
        row, column = divmod(word * 4 // size, len(chosen))
        return f"{chosen[column][0]} of {table[row]}"

    buffers = [pack([value for row in table for value in row.values()]), pack([0] * len(results))]
    title = name + "_remainders" * remainders
    return Case(
        title, k.text(), len(table), buffers, pack(results), describe, has_wgsl=bits < 64, on_vulkan=not remainders
    )


def constant_operations(random: Random) -> Case:
    """The same operations on specialisation constants."""
    k, values, expected, names = Kernel(), [], [], []
    target = k.buffer(1)
    foldable = ("IAdd", "ISub", "IMul", "UDiv", "UMod", "SDiv", "SNegate", "Not", "Shift", "Bitwise")
    chosen = [it for it in operations(16) if it[0].startswith(foldable) or "Than" in it[0]]
    for row, (op, letters, model) in itertools.product(random.sample(list(rows(random, 32)), 6), chosen):
        operands = " ".join(k.declare(f"OpSpecConstant {k.type('u32')} {row[it.lower()]}") for it in letters)
        value = k.declare(f"OpSpecConstantOp {k.type('b1' if 'Than' in op else 'u32')} {op} {operands}")
        if "Than" in op:
            value = k.declare(f"OpSpecConstantOp {k.type('u32')} Select {value} {k.constant(1)} {k.constant(0)}")
        values.append(value)
        expected.append(model(*(row[it] if it.islower() else signed(row[it.lower()]) for it in letters)))
        names.append(f"{op} of {row}")
    k.store_row(target, values)
    buffers = [b"", bytes(4 * 64 * len(values))]
    return Case("constants", k.text(), 64, buffers, words(expected * 64), lambda word: names[word % len(names)])


def cases(random: Random) -> Iterator[Case]:
    for scalar, lanes in itertools.product(["u8", "u16", "u32", "u64", "i32"], [1, 3]):
        yield from [case(random, scalar, lanes), case(random, scalar, lanes, remainders=True)]
    yield constant_operations(random)
