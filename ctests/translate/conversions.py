"""Conversions, bit casts, and floating-point operations on NaN and infinity."""

import itertools
import math
import operator
import struct
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from assembly import Case, Kernel, edges, signed, words
from integers import ORDERS

# A name, the kernel's code for two words, and the model of it.
Column = tuple[str, Callable[..., str], Callable[..., int]]


def bits_of(number: float) -> int:
    return int.from_bytes(struct.pack("<f", number), "little")


def tabulate(name: str, operand: str, table: list[tuple[Any, ...]], columns: list[Column]) -> Case:
    k = Kernel()
    source, target = k.buffer(0, operand), k.buffer(1)
    operands = [k.op("Load", operand, k.cell(source, 2, column, operand)) for column in range(2)]
    k.store_row(target, [code(k, *operands) for _, code, _ in columns])
    given = struct.pack(f"<{2 * len(table)}{'f' if operand == 'f32' else 'I'}", *itertools.chain(*table))
    expected = words([model(*row) for row in table for _, _, model in columns])

    def describe(word: int) -> str:
        return f"{columns[word % len(columns)][0]} of {table[word // len(columns)]}"

    return Case(name, k.text(), len(table), [given, bytes(len(expected))], expected, describe)


def chain(*steps: str) -> Callable[..., str]:
    """Each step is an operation and a type, and perhaps literal operands, applied to the last result."""

    def code(k: Kernel, value: str, _: str) -> str:
        for step in steps:
            op, name, *rest = step.split()
            value = k.op(op, name, *[value] * (2 if op == "VectorShuffle" else 1), *rest)
        return value

    return code


def column(model: Callable[[Any], int], *steps: str) -> Column:
    return ", ".join(steps), chain(*steps), lambda a, _: model(a)


def test(op: str, count: int = 2) -> Callable[..., str]:
    return lambda k, *operands: k.op("Select", "u32", k.op(op, "b1", *operands[:count]), k.constant(1), k.constant(0))


def comparisons() -> Case:
    def choose(op: str) -> Callable[..., str]:
        # Which NaN comes out is not defined, so the second operand is never one.
        return lambda k, a, _: k.op("Bitcast", "u32", k.op(op, "f32", a, k.constant("2.0", "f32")))

    def is_infinity(k: Kernel, a: str, _: str) -> str:
        return test("FOrdEqual")(k, a, k.constant("-0x1p+128", "f32"))

    columns: list[Column] = [
        ("IsNan", test("IsNan", 1), lambda a, _: math.isnan(a)),
        ("IsInf", test("IsInf", 1), lambda a, _: math.isinf(a)),
        ("NMin", choose(".NMin"), lambda a, _: bits_of(a if a < 2 else 2)),
        ("NMax", choose(".NMax"), lambda a, _: bits_of(a if a > 2 else 2)),
        ("a constant infinity", is_infinity, lambda a, _: a == -math.inf),
    ]
    for (name, order), kind in itertools.product(
        {**ORDERS, "Equal": operator.eq, "NotEqual": operator.ne}.items(), ["FOrd", "FUnord"]
    ):

        def model(a: float, b: float, order: Callable[..., bool] = order, kind: str = kind) -> bool:
            return kind == "FUnord" if math.isnan(a) or math.isnan(b) else order(a, b)

        columns.append((kind + name, test(kind + name), model))
    values = [math.nan, math.inf, -math.inf, 0.0, -0.0, 1.5, -2.25, 3e38]
    return tabulate("comparisons", "f32", list(itertools.product(values, repeat=2)), columns)


def from_floats(random: Random) -> Case:
    def split(function: str, second: str, part: int) -> Callable[..., str]:
        def code(k: Kernel, a: str, _: str) -> str:
            pair = k.op(function, k.declare(f"OpTypeStruct {k.type('f32')} {k.type(second)}"), a)
            return k.op("Bitcast", "u32", k.op("CompositeExtract", ["f32", second][part], pair, part))

        return code

    columns: list[Column] = [
        column(int, "ConvertFToS u32"),
        column(lambda a: int(abs(a)), ".FAbs f32", "ConvertFToU u32"),
        column(lambda a: int(a) % 256, "ConvertFToS u8", "UConvert u32"),
        column(int, "ConvertFToS u16", "SConvert u32"),
        column(lambda a: struct.unpack("<H", struct.pack("<e", a))[0], "FConvert f16", "Bitcast u16", "UConvert u32"),
        ("Frexp's significand", split(".FrexpStruct", "u32", 0), lambda a, _: bits_of(math.frexp(a)[0])),
        ("Frexp's exponent", split(".FrexpStruct", "u32", 1), lambda a, _: math.frexp(a)[1]),
        ("Modf's whole part", split(".ModfStruct", "f32", 1), lambda a, _: bits_of(math.modf(a)[1])),
        (
            "Ldexp",
            lambda k, a, _: k.op("Bitcast", "u32", k.op(".Ldexp", "f32", a, k.constant(2**32 - 3))),
            lambda a, _: bits_of(a / 8),
        ),
    ]
    values = [0.0, -1.0, -128.0, 127.75, -0.25] + [random.randint(-512, 511) / 4 for _ in range(59)]
    return tabulate("from_floats", "f32", [(value, 0.0) for value in values], columns)


def from_integers(random: Random) -> Case:
    def lanes(value: int, is_signed: bool) -> list[int]:
        return list(struct.unpack("4b" if is_signed else "4B", words([value])))

    def reversed_bytes(value: int) -> int:
        return int.from_bytes(words([value]), "big")

    # Integers with at most 24 significant bits convert exactly, however a device rounds.
    def coarse(op: str) -> Callable[..., str]:
        return lambda k, a, b: chain(op + " f32", "Bitcast u32")(
            k, k.op("BitwiseAnd", "u32", a, k.constant(0xFFFFFF00)), b
        )

    def dot(op: str) -> Column:
        def code(k: Kernel, a: str, b: str) -> str:
            k.capabilities |= {"DotProduct", "DotProductInput4x8BitPacked"}
            k.extensions.add("SPV_KHR_integer_dot_product")
            return k.op(op, "u32", a, b, *[a] * op.endswith("Sat"), "PackedVectorFormat4x8Bit")

        def model(a: int, b: int) -> int:
            total = sum(x * y for x, y in zip(lanes(a, op[0] == "S"), lanes(b, op[:2] == "SD")))
            if not op.endswith("Sat"):
                return total
            return min(total + a, 2**32 - 1) if op[0] == "U" else min(max(total + signed(a), -(2**31)), 2**31 - 1)

        return op, code, model

    columns: list[Column] = [
        ("ConvertSToF", coarse("ConvertSToF"), lambda a, _: bits_of(signed(a & ~255))),
        ("ConvertUToF", coarse("ConvertUToF"), lambda a, _: bits_of(a & ~255)),
        column(lambda a: bits_of(signed(a, 8)), "UConvert u8", "ConvertSToF f32", "Bitcast u32"),
        column(lambda a: bits_of(a % 65536), "UConvert u16", "ConvertUToF f32", "Bitcast u32"),
        column(reversed_bytes, "Bitcast u8x4", "VectorShuffle u8x4 3 2 1 0", "Bitcast u32"),
        column(
            lambda a: a >> 24,
            "Bitcast u16x2",
            "CompositeExtract u16 1",
            "Bitcast u8x2",
            "CompositeExtract u8 1",
            "UConvert u32",
        ),
        *(dot(kind + "Dot" + ending) for kind in ("S", "U", "SU") for ending in ("", "AccSat")),
    ]
    values = edges(32) + [0x80808080, 0x7F7F7F7F] + [random.getrandbits(32) for _ in range(2)]
    return tabulate("from_integers", "u32", list(itertools.product(values, repeat=2)), columns)


def cases(random: Random) -> Iterator[Case]:
    yield from [comparisons(), from_floats(random), from_integers(random)]
