"""WGSL's types, and how their values lie in a buffer. A value is a number, or a list of its parts' values."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


@dataclass(frozen=True)
class Type:
    """A scalar has no parts. Each other part has an offset, and a member has a name and attributes too."""

    name: str
    size: int = 4
    alignment: int = 4
    parts: tuple[tuple["Type", int], ...] = ()
    members: tuple[tuple[str, str], ...] = ()

    @property
    def is_vector(self) -> bool:
        return self.name.startswith("vec")

    @property
    def scalar(self) -> "Type":
        return self.parts[0][0].scalar if self.parts else self

    def zero(self) -> Any:
        return [part.zero() for part, _ in self.parts] if self.parts else 0

    def declaration(self) -> str:
        members = (f"{notes}{name}: {part.name}" for (name, notes), (part, _) in zip(self.members, self.parts))
        return f"struct {self.name} {{ {', '.join(members)} }}"

    def leaves(self, start: int = 0) -> Iterator[tuple["Type", int]]:
        if not self.parts:
            yield self, start
        for part, offset in self.parts:
            yield from part.leaves(start + offset)

    def random_value(self, random: Random) -> Any:
        if self.parts:
            return [part.random_value(random) for part, _ in self.parts]
        if self == F32:
            return random.randint(-9, 9)
        return wrap(self, random.choice([random.randint(-4, 40), random.getrandbits(32), 1 << 31]))

    def encode(self, value: Any) -> bytes:
        """The bytes between its numbers are 0xAB, and must stay so."""
        data = bytearray(b"\xab" * round_up(self.size, 16))
        for (leaf, offset), number in zip(self.leaves(), flatten(value), strict=True):
            struct.pack_into({"u32": "<I", "i32": "<i", "f32": "<f"}[leaf.name], data, offset, number)
        return bytes(data)


BOOL, U32, I32, F32 = Type("bool"), Type("u32"), Type("i32"), Type("f32")


def flatten(value: Any) -> list[Any]:
    return [number for part in value for number in flatten(part)] if isinstance(value, list) else [value]


def wrap(scalar: Type, value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31 if scalar == I32 else value % 2**32


def repeated(name: str, part: Type, count: int) -> Type:
    stride = round_up(part.size, part.alignment)
    return Type(name, stride * count, part.alignment, tuple((part, stride * index) for index in range(count)))


def vector(scalar: Type, count: int) -> Type:
    if count == 1:
        return scalar
    packed = repeated(f"vec{count}<{scalar.name}>", scalar, count)
    return Type(packed.name, packed.size, 8 if count == 2 else 16, packed.parts)


def random_numbers(random: Random) -> Type:
    return vector(random.choice([U32, U32, I32, I32, F32]), random.choice([1, 1, 2, 3, 4]))


def random_type(random: Random, structs: list[Type], depth: int = 2) -> Type:
    choice, count = random.random(), random.randint(2, 4)
    if choice < 0.25 and structs:
        return random.choice(structs)
    if choice < 0.5 and depth:
        element = random_type(random, structs if depth == 2 else [], depth - 1)
        return repeated(f"array<{element.name}, {count - 1}>", element, count - 1)
    if choice < 0.58:
        rows = random.randint(2, 4)
        return repeated(f"mat{count}x{rows}<f32>", vector(F32, rows), count)
    return random_numbers(random)


def structure(random: Random, name: str, types: list[Type]) -> Type:
    parts, members, end, widest = [], [], 0, 1
    for index, part in enumerate(types):
        alignment = part.alignment * random.choice([1, 1, 1, 2, 4]) if part.alignment < 64 else part.alignment
        size = part.size + random.choice([0, 0, 0, 4, 12, 20])
        notes = f"@align({alignment}) " * (alignment != part.alignment) + f"@size({size}) " * (size != part.size)
        parts.append((part, round_up(end, alignment)))
        members.append((f"m{index}", notes))
        end, widest = parts[-1][1] + size, max(widest, alignment)
    return Type(name, round_up(end, widest), widest, tuple(parts), tuple(members))
