"""Random WGSL programs: layouts, constants, pointers and control flow. Each comes with what it must compute."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from expressions import OPERATORS, Expressions, Memory, Place, each, named
from layout import BOOL, F32, U32, Type, random_numbers, random_type, structure, vector

WRITABLE = ("function", "private", "workgroup", "storage")


@dataclass
class Program:
    """One invocation reads the buffer `source`, and changes the buffer `result` from `before` to `after`."""

    seed: int
    text: str
    source: bytes
    before: bytes
    after: bytes
    float_offsets: list[int]

    def is_right(self, result: bytes) -> bool:
        """WGSL lets a device ignore the sign of a zero."""
        data = bytearray(result)
        for offset in self.float_offsets:
            if data[offset : offset + 4] == b"\0\0\0\x80":
                data[offset + 3] = 0
        return data == self.after


@dataclass
class Statement:
    """Running it gives "break", "continue" or "return" if that is how it ends."""

    text: str
    run: Callable[[Memory], str | None]


def sequence(statements: list[Statement]) -> Statement:
    return Statement(
        "\n".join(it.text for it in statements), lambda m: next(filter(None, (it.run(m) for it in statements)), None)
    )


def store(place: Place, value: Callable[[Memory], Any]) -> Callable[[Memory], None]:
    def assign(target: Any, key: Any, new: Any) -> None:
        # Pointers to the parts of a list must still point into it afterwards.
        if isinstance(new, list):
            for index, part in enumerate(new):
                assign(target[key], index, part)
        else:
            target[key] = new

    return lambda memory: assign(*place.find(memory), value(memory))


class Generator(Expressions):
    def __init__(self, seed: int) -> None:
        super().__init__(Random(seed))
        self.seed, self.numbers = seed, itertools.count()
        self.structs: list[Type] = []
        self.declarations: list[str] = []
        self.module_constants: list[Place] = []
        self.is_in_loop = self.is_in_helper = False

    def fresh(self, stem: str) -> str:
        return f"{stem}{next(self.numbers)}"

    def constant(self, type: Type, keyword: str = "const") -> Statement:
        self.is_constant = True
        name, value = self.fresh("c"), self.make(type, 2)
        self.is_constant = False
        self.constants[name] = value.value(self.constants)
        self.places.append(named(name, type, "const"))
        return Statement(f"{keyword} {name} = {value.text};", lambda m: m.update({name: self.constants[name]}))

    def declaration(self) -> Statement:
        type, keyword = random_type(self.random, self.structs), self.random.choice(["let", "var", "var", "const"])
        if keyword == "const":
            return self.constant(type)
        name, value = self.fresh("v"), self.make(type, 3)
        self.places.append(named(name, type, "function" if keyword == "var" else "let"))
        if keyword == "var" and self.random.random() < 0.2:
            return Statement(f"var {name}: {type.name};", lambda m: m.update({name: type.zero()}))
        return Statement(f"{keyword} {name} = {value.text};", lambda m: m.update({name: value.value(m)}))

    def target(self, is_addressed: bool = False) -> Place:
        writable = [it for it in self.places if it.space in WRITABLE]
        place = self.random.choices(writable, [4 if it.space == "storage" else 1 for it in writable])[0]
        while place.type.parts and not (is_addressed and place.type.is_vector) and self.random.random() < 0.8:
            place = self.part_of(place)
        return place

    def assignment(self) -> Statement:
        place = self.target()
        if place.type.is_vector and self.random.random() < 0.4:
            picked = self.random.sample(range(len(place.type.parts)), 2)
            value = self.make(vector(place.type.scalar, 2), 2)

            def swizzled(memory: Memory) -> list[Any]:
                new = dict(zip(picked, value.value(memory)))
                return [new.get(index, old) for index, old in enumerate(place.read().value(memory))]

            return Statement(
                f"{place.text}.{'xyzw'[picked[0]]}{'xyzw'[picked[1]]} = {value.text};", store(place, swizzled)
            )
        value, sign = self.make(place.type, 3), self.random.choice("+-*^|")
        if place.type.scalar == F32 or (place.type.parts and not place.type.is_vector) or self.random.random() < 0.4:
            return Statement(f"{place.text} = {value.text};", store(place, value.value))
        model = each(place.type.scalar, OPERATORS[sign])
        return Statement(
            f"{place.text} {sign}= {value.text};", store(place, lambda m: model(place.read().value(m), value.value(m)))
        )

    def pointer(self, name: str, place: Place) -> Place:
        return Place(f"(*{name})", place.type, lambda memory: memory[name], place.space)

    def pointer_declaration(self) -> Statement:
        name, place = self.fresh("p"), self.target(True)
        self.places.append(self.pointer(name, place))
        return Statement(f"let {name} = &{place.text};", lambda m: m.update({name: place.find(m)}))

    def call(self, depth: int) -> Statement:
        """A new function that takes a pointer and a value. It sees no other variable, so that nothing is aliased."""
        place, type = self.target(True), random_numbers(self.random)
        function, pointer, parameter, result = (self.fresh(stem) for stem in "gpav")
        argument, outer = self.make(type, 2), (self.places, self.is_in_loop, self.is_in_helper)
        self.places = [*self.module_constants, self.pointer(pointer, place), named(parameter, type, "let")]
        self.is_in_loop, self.is_in_helper = False, True
        body, value = self.block(depth - 1), self.make(U32, 2)
        self.places, self.is_in_loop, self.is_in_helper = outer
        access = ", read_write" * (place.space == "storage")
        ending = self.random.choice(["return {};", "loop {{ return {}; }}", "switch 0 {{ default {{ return {}; }} }}"])
        self.declarations.append(
            f"fn {function}({pointer}: ptr<{place.space}, {place.type.name}{access}>, {parameter}: {type.name}) -> u32 "
            f"{{\n{body.text}\n{ending.format(value.text)}\n}}"
        )
        self.places.append(named(result, U32, "let"))

        def run(memory: Memory) -> None:
            memory.update({pointer: place.find(memory), parameter: argument.value(memory)})
            memory[result] = 7 if body.run(memory) else value.value(memory)

        return Statement(f"let {result} = {function}(&{place.text}, {argument.text});", run)

    def choice(self, depth: int) -> Statement:
        if self.random.random() < 0.7:
            condition, yes, no = self.make(BOOL, 2), self.block(depth - 1), self.block(depth - 1)
            text = f"if {condition.text} {{\n{yes.text}\n}} else {{\n{no.text}\n}}"
            return Statement(text, lambda m: (yes if condition.value(m) else no).run(m))
        selector, first, rest = self.make(U32, 1), self.block(depth - 1), self.block(depth - 1)

        def run(memory: Memory) -> str | None:
            ending = (first if selector.value(memory) % 4 in (0, 3) else rest).run(memory)
            return None if ending == "break" else ending

        return Statement(
            f"switch {selector.text} % 4 {{\ncase 0, 3 {{\n{first.text}\n}}\ndefault {{\n{rest.text}\n}}\n}}", run
        )

    def loop(self, depth: int) -> Statement:
        name, turns, outer = self.fresh("k"), self.random.randint(1, 4), (list(self.places), self.is_in_loop)
        header, footer, counts = self.random.choice(
            [
                (f"for (var {name} = 0u; {name} < {turns}; {name}++) {{", "}", range(turns)),
                (f"for (var {name} = {turns}u; {name} > 0; {name}--) {{", "}", range(turns, 0, -1)),
                (f"var {name} = 0u; while {name} != {turns} {{ {name}++;", "}", range(1, turns + 1)),
                (
                    f"var {name} = 0u; loop {{ {{",
                    f"}} continuing {{ {name} += 1; break if {name} >= {turns}; }} }}",
                    range(turns),
                ),
            ]
        )
        self.places.append(named(name, U32, "let"))
        self.is_in_loop = True
        body = self.block(depth - 1)
        self.places, self.is_in_loop = outer

        def run(memory: Memory) -> str | None:
            for memory[name] in counts:
                if (ending := body.run(memory)) in ("break", "return"):
                    return None if ending == "break" else ending
            return None

        return Statement(f"{header}\n{body.text}\n{footer}", run)

    def jump(self) -> Statement:
        endings = ["break", "continue"] * self.is_in_loop + ["return"] * self.is_in_helper
        if not endings:
            return self.assignment()
        condition, ending = self.make(BOOL, 2), self.random.choice(endings)
        return Statement(
            f"if {condition.text} {{ {ending}{' 7' * (ending == 'return')}; }}",
            lambda m: ending if condition.value(m) else None,
        )

    def block(self, depth: int, length: int = 0) -> Statement:
        outer = list(self.places)
        simple: list[Callable[[], Statement]] = [
            self.declaration,
            self.pointer_declaration,
            self.jump,
            *[self.assignment] * 4,
        ]
        nested: list[Callable[[], Statement]] = [
            lambda: self.call(depth),
            lambda: self.choice(depth),
            lambda: self.loop(depth),
        ]
        statements = [
            self.random.choice(simple + nested * (depth > 0))() for _ in range(length or self.random.randint(1, 3))
        ]
        self.places = outer
        return sequence(statements)

    def new_struct(self, name: str, count: int) -> Type:
        declared = structure(self.random, name, [random_type(self.random, self.structs) for _ in range(count)])
        self.declarations.append(declared.declaration())
        return declared

    def program(self) -> Program:
        for _ in range(self.random.randint(1, 2)):
            self.structs.append(self.new_struct(self.fresh("S"), self.random.randint(1, 3)))
        constants = [self.constant(random_type(self.random, self.structs)) for _ in range(3)]
        constants.append(self.constant(U32, "override"))
        # Nothing else that is called `const` may use an override.
        override = self.places.pop()
        self.module_constants = list(self.places)
        source, result = self.new_struct("Source", 4), self.new_struct("Result", 5)
        own, shared = (random_type(self.random, self.structs) for _ in range(2))
        memory = {"source": source.random_value(self.random), "result": result.random_value(self.random)}
        memory |= {"own": own.zero(), "tile": shared.zero(), **self.constants}
        before = result.encode(memory["result"])
        self.places += [
            named("source", source, "let"),
            named("result", result, "storage"),
            named("own", own, "private"),
        ]
        self.places += [named("tile", shared, "workgroup"), named("chosen", U32, "let")]
        memory["chosen"] = memory[override.text]
        body = self.block(2, 10)
        body.run(memory)
        text = "\n".join(
            [
                *self.declarations,
                *(it.text for it in constants),
                f"@group(0) @binding(0) var<{self.random.choice(['storage', 'storage', 'uniform'])}> source: Source;",
                "@group(0) @binding(1) var<storage, read_write> result: Result;",
                f"var<private> own: {own.name};\nalias Tile = {shared.name};\nvar<workgroup> tile: Tile;",
                f"@compute @workgroup_size(1) fn main() {{\nlet chosen = {override.text};",
                f"let kept = source.m0;\nlet held = result.m0;\n{body.text}\n}}\n",
            ]
        )
        after, floats = result.encode(memory["result"]), [offset for leaf, offset in result.leaves() if leaf == F32]
        return Program(self.seed, text, source.encode(memory["source"]), before, after, floats)
