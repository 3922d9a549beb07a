"""Random expressions, each with a model of its value.

Floats are always small whole numbers, so that every device must agree on them exactly.
"""

import copy
import operator
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from layout import BOOL, F32, I32, U32, Type, flatten, vector, wrap

# The value of each name. A pointer's is the list that holds what it points to, and the index there.
Memory = dict[str, Any]


@dataclass
class Expression:
    text: str
    value: Callable[[Memory], Any]
    is_constant: bool = False


@dataclass
class Place:
    """Something that has a name, or a part of it. `find` gives the container of its value, and its key there."""

    text: str
    type: Type
    find: Callable[[Memory], tuple[Any, Any]]
    # Its address space if it can be assigned to, and otherwise "const" or "let".
    space: str
    is_component: bool = False

    def read(self) -> Expression:
        return Expression(self.text, lambda m: copy.deepcopy(operator.getitem(*self.find(m))), self.space == "const")


def named(name: str, type: Type, space: str) -> Place:
    return Place(name, type, lambda memory: (memory, name), space)


def divide(a: int, b: int) -> int:
    return a if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def leading_bit(a: int) -> int:
    return (~a if a < 0 else a).bit_length() - 1


OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "|": operator.or_}
OPERATORS |= {"^": operator.xor, "/": divide, "%": lambda a, b: a - b * divide(a, b) if b else 0}
COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">": operator.gt}
FUNCTIONS: dict[str, Callable[..., int]] = {
    "abs": abs,
    "~": operator.invert,
    "countOneBits": lambda a: (a % 2**32).bit_count(),
    "countLeadingZeros": lambda a: 32 - (a % 2**32).bit_length(),
    "reverseBits": lambda a: int(f"{a % 2**32:032b}"[::-1], 2),
    "firstLeadingBit": leading_bit,
    "firstTrailingBit": lambda a: (a & -a).bit_length() - 1,
}


def combine(text: str, model: Callable[..., Any], *parts: Expression) -> Expression:
    """`text` has a pair of braces for each part."""
    is_constant = all(part.is_constant for part in parts)
    return Expression(
        text.format(*(it.text for it in parts)), lambda m: model(*(it.value(m) for it in parts)), is_constant
    )


def each(scalar: Type, model: Callable[..., Any]) -> Callable[..., Any]:
    """The model of an operation on each component, whose results are of type `scalar`."""

    def lane(*values: Any) -> Any:
        return wrap(scalar, model(*values)) if scalar in (U32, I32) else model(*values)

    return lambda *values: [lane(*it) for it in zip(*values)] if isinstance(values[0], list) else lane(*values)


class Expressions:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.places: list[Place] = []
        # The values of the constants, to keep constant expressions valid.
        self.constants: Memory = {}
        self.is_constant = False

    def part_of(self, place: Place, depth: int = 1) -> Place:
        whole, index = place.type, self.random.randrange(len(place.type.parts))
        chosen, space = Expression(str(index), lambda _: index), place.space
        if whole.members:
            text = f"{place.text}.{whole.members[index][0]}"
        elif whole.is_vector and self.random.random() < 0.5:
            text = f"{place.text}.{'xyzw'[index]}"
        else:
            if depth and not self.is_constant and self.random.random() < 0.5:
                chosen = combine(f"{{}} % {len(whole.parts)}", lambda a: a % len(whole.parts), self.make(U32, 0))
                space = "let" if space == "const" and not chosen.is_constant else space
            text = f"{place.text}[{chosen.text}]"
        return Place(
            text,
            whole.parts[index][0],
            lambda m: (operator.getitem(*place.find(m)), chosen.value(m)),
            space,
            whole.is_vector,
        )

    def find(self, type: Type, depth: int, is_wanted: Callable[[Place], bool] = lambda _: True) -> Place | None:
        visible = [it for it in self.places if (it.space == "const" or not self.is_constant) and is_wanted(it)]
        for place in self.random.choices(visible, k=6) if visible else []:
            while place.type != type and place.type.parts:
                place = self.part_of(place, depth)
            if place.type == type:
                return place
        return None

    def literal(self, scalar: Type, may_be_abstract: bool = False) -> Expression:
        if scalar == BOOL:
            flag = self.random.random() < 0.5
            return Expression(str(flag).lower(), lambda _: flag, True)
        value = scalar.random_value(self.random)
        suffix = "" if may_be_abstract and self.random.random() < 0.6 else scalar.name[0]
        text = "i32(-2147483648)" if value == -(2**31) else f"({value}{suffix})"
        return Expression(text, lambda _: value, True)

    def construct(self, type: Type, depth: int) -> Expression:
        if self.random.random() < 0.2:
            return Expression(f"{type.name}()", lambda _: type.zero(), True)
        if not type.is_vector:
            parts = [self.make(part, depth - 1) for part, _ in type.parts]
            return combine(f"{type.name}({', '.join(['{}'] * len(parts))})", lambda *values: list(values), *parts)
        parts, left = [], len(type.parts)
        while left:
            count = self.random.randint(1, min(left, len(type.parts) - 1))
            is_literal = count == 1 and self.random.random() < 0.4
            parts.append(
                self.literal(type.scalar, True) if is_literal else self.make(vector(type.scalar, count), depth - 1)
            )
            left -= count
        return combine(f"{type.name}({', '.join(['{}'] * len(parts))})", lambda *values: flatten(list(values)), *parts)

    def make(self, type: Type, depth: int) -> Expression:
        choice = self.random.random()
        if depth > 0 and choice < 0.65 and (type.is_vector or not type.parts):
            return self.operation(type, depth - 1)
        place = self.find(type, depth > 0) if choice < 0.88 else None
        return place.read() if place else self.construct(type, depth) if type.parts else self.literal(type)

    def operation(self, type: Type, depth: int) -> Expression:
        scalar, count, choice = type.scalar, max(1, len(type.parts)), self.random.random()
        if choice < 0.15:
            picked = [self.random.randrange(size) for size in [self.random.randint(2, 4)] for _ in range(count)]
            source = self.make(vector(scalar, max(2, max(picked) + 1)), depth + 1 if count == 1 else depth)
            letters = "".join("xyzw"[index] for index in picked)
            return combine(f"{{}}.{letters}", lambda v: [v[it] for it in picked] if count > 1 else v[picked[0]], source)
        if choice < 0.27:
            parts = self.make(type, depth), self.make(type, depth), self.make(vector(BOOL, count), depth)
            return combine("select({}, {}, {})", each(scalar, lambda a, b, second: b if second else a), *parts)
        if scalar == BOOL:
            return self.condition(count, depth)
        return self.float_operation(type, depth) if scalar == F32 else self.integer_operation(type, depth)

    def condition(self, count: int, depth: int) -> Expression:
        if count == 1 and self.random.random() < 0.4:
            sign, model = self.random.choice([("&&", operator.and_), ("||", operator.or_)])
            return combine(
                f"({{}} {sign} !{{}})",
                lambda a, b: model(bool(a), not b),
                self.make(BOOL, depth),
                self.make(BOOL, depth),
            )
        operand, sign = vector(self.random.choice([U32, I32, F32]), count), self.random.choice(list(COMPARISONS))
        return combine(
            f"({{}} {sign} {{}})", each(BOOL, COMPARISONS[sign]), self.make(operand, depth), self.make(operand, depth)
        )

    def float_operation(self, type: Type, depth: int) -> Expression:
        count, integers = max(1, len(type.parts)), vector(I32, max(1, len(type.parts)))
        a, b = self.make(type, depth), self.make(type, depth)
        choice = self.random.randrange(5)
        if choice == 0:
            result = combine("fma({}, {}, floor({}))", each(F32, lambda a, b, c: a * b + c), a, b, self.make(type, 0))
        elif choice == 1:
            result = combine("(mix({}, {}, 0.5f) * 2.0)", each(F32, operator.add), a, b)
        elif choice == 2 and count > 1:
            columns = [self.make(type, 0) for _ in range(count)]
            matrix = combine(f"mat{count}x{count}({', '.join(['{}'] * count)})", lambda *it: list(it), *columns)
            result = combine(
                "(transpose({}) * {})", lambda m, v: [sum(map(operator.mul, it, v)) for it in m], matrix, a
            )
        else:
            return combine(
                f"{type.name}({{}} >> {vector(U32, count).name}(28))",
                each(F32, lambda a: a >> 28),
                self.make(integers, depth),
            )
        # Going through integers keeps the value small, and a zero positive.
        return combine(
            f"{type.name}(({integers.name}({{}}) & {integers.name}(15)) - 8)", each(F32, lambda a: a % 16 - 8), result
        )

    def integer_operation(self, type: Type, depth: int) -> Expression:
        scalar, count, choice = type.scalar, max(1, len(type.parts)), self.random.random()
        other = vector(I32 if scalar == U32 else U32, count)
        if choice < 0.12:
            form = self.random.choice([f"{type.name}({{}})", f"bitcast<{type.name}>({{}})"])
            return combine(form, each(scalar, int), self.make(other, depth))
        if choice < 0.2:
            operand = self.make(vector(self.random.choice([BOOL, F32] if scalar == I32 else [BOOL]), count), depth)
            return combine(f"{type.name}({{}})", each(scalar, int), operand)
        a = self.make(type, depth)
        if choice < 0.35:
            name = self.random.choice(list(FUNCTIONS))
            return combine(f"({name}({{}}))", each(scalar, FUNCTIONS[name]), a)
        if choice < 0.42:
            offset, bits = self.random.randrange(24), self.random.randint(1, 8)
            sign = 1 << (bits - 1) if scalar == I32 else 0
            return combine(
                f"extractBits({{}}, {offset}, {bits})",
                each(scalar, lambda a: ((a >> offset) % 2**bits ^ sign) - sign),
                a,
            )
        if choice < 0.55:
            return self.shift(scalar, a, self.make(vector(U32, count), depth))
        b = self.make(type, depth)
        if choice < 0.62:
            name, model = self.random.choice([("min", min), ("max", max)])
            return combine(f"{name}({{}}, {{}})", each(scalar, model), a, b)
        symbol = self.random.choice(list(OPERATORS))
        if symbol in "/%" and b.is_constant and {0, -1} & set(flatten(b.value(self.constants))):
            symbol = "^"
        return combine(f"({{}} {symbol} {{}})", each(scalar, OPERATORS[symbol]), a, b)

    def shift(self, scalar: Type, value: Expression, count: Expression) -> Expression:
        """A constant count must be less than the width, and a constant must lose no bit."""
        if count.is_constant:
            count = combine("({} % 32)", each(U32, lambda count: count % 32), count)
        if (value.is_constant and count.is_constant) or self.random.random() < 0.5:
            return combine("({} >> {})", each(scalar, lambda a, count: a >> count % 32), value, count)
        return combine("({} << {})", each(scalar, lambda a, count: a << count % 32), value, count)
