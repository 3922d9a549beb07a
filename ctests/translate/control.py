"""Random nests of loops, switches and selections. Each step that runs is folded into a hash.

A statement writes its SPIR-V and returns its model. spirv-opt then makes phis of the variables, and
merges blocks as optimising compilers do.
"""

from collections.abc import Callable, Iterator
from random import Random

from assembly import GROUP, Case, Kernel, edges, words

# A model changes the variables, and gives the label that it jumps to, if any.
Model = Callable[[dict[str, int]], str | None]
Test = Callable[[dict[str, int]], bool]
RETURN = "return"
MASK = 0xFFFFFFFF


def in_order(models: list[Model]) -> Model:
    return lambda state: next(filter(None, (model(state) for model in models)), None)


class Writer:
    def __init__(self, random: Random) -> None:
        self.random, self.k = random, Kernel()
        self.source, self.target = self.k.buffer(0), self.k.buffer(1)
        self.hash, self.other = self.k.local(), self.k.local()

    def load(self, variable: str) -> str:
        return self.k.op("Load", "u32", variable)

    def step(self) -> Model:
        """The two variables also swap, which phis must do at once."""
        k, salt = self.k, self.random.getrandbits(32)
        old, other = self.load(self.hash), self.load(self.other)
        mixed = k.op("IAdd", "u32", k.op("IMul", "u32", other, k.constant(0x9E3779B1)), k.constant(salt))
        k.do("Store", self.hash, k.op("BitwiseXor", "u32", mixed, k.op("ShiftRightLogical", "u32", old, k.constant(7))))
        k.do("Store", self.other, old)

        def model(state: dict[str, int]) -> None:
            old = state[self.hash]
            state[self.hash], state[self.other] = (state[self.other] * 0x9E3779B1 + salt) & MASK ^ old >> 7, old

        return model

    def test(self) -> tuple[str, Test]:
        k, bit = self.k, 1 << self.random.randrange(32)
        masked = k.op("BitwiseAnd", "u32", self.load(self.hash), k.constant(bit))
        return k.op("IEqual", "b1", masked, k.constant(0)), lambda state: state[self.hash] & bit == 0

    def go(self, label: str) -> None:
        if label == RETURN:
            self.k.store_row(self.target, [self.load(self.hash), self.load(self.other)])
            self.k.do("Return")
        else:
            self.k.do("Branch", label)

    def block(self, depth: int, exits: list[str]) -> Model:
        """`exits` are the labels that it may jump to: those of its loop, and then its switch's end."""
        kinds = [self.selection, self.loop, self.switch] if depth else []
        models = [self.step()]
        for _ in range(self.random.randint(1, 2) if depth else 0):
            models += [self.random.choice(kinds)(depth - 1, exits), self.step()]
        if any(exits) and self.random.random() < 0.3:
            models += [self.jump(self.random.choice([label for label in exits if label])), self.step()]
        return in_order(models)

    def jump(self, label: str) -> Model:
        (condition, holds), rest = self.test(), self.k.fresh()
        self.k.do("BranchConditional", condition, label, rest)
        self.k.label(rest)
        return lambda state: label if holds(state) else None

    def arm(self, label: str, depth: int, exits: list[str], last: str) -> Model:
        self.k.label(label)
        body = self.block(depth, exits)
        self.go(last)
        return lambda state: body(state) or last

    def selection(self, depth: int, exits: list[str]) -> Model:
        k, (condition, holds) = self.k, self.test()
        yes, no, end = k.fresh(), k.fresh(), k.fresh()
        has_else = self.random.random() < 0.5
        k.do("SelectionMerge", end, "None")
        k.do("BranchConditional", condition, yes, no if has_else else end)
        first = self.arm(yes, depth, exits, self.random.choice([end] * 6 + [RETURN, *filter(None, exits)]))
        second = self.arm(no, depth, exits, end) if has_else else in_order([])
        k.label(end)
        return lambda state: None if (label := (first if holds(state) else second)(state)) == end else label

    def loop(self, depth: int, _: list[str]) -> Model:
        """It tests in its header, or on its back edge with the count from before the increment."""
        k, turns, tests_first = self.k, self.random.randint(1, 3), self.random.random() < 0.4
        counter, header, start, latch, end = k.local(), k.fresh(), k.fresh(), k.fresh(), k.fresh()
        k.do("Store", counter, k.constant(0))
        k.do("Branch", header)
        k.label(header)
        count = self.load(counter)
        goes_on = k.op("ULessThan", "b1", count, k.constant(turns))
        k.do("LoopMerge", end, latch, "None")
        k.do(*(("BranchConditional", goes_on, start, end) if tests_first else ("Branch", start)))
        body = self.arm(start, depth, [latch, end, ""], latch)
        k.label(latch)
        after = self.step()
        k.do("Store", counter, k.op("IAdd", "u32", count, k.constant(1)))
        k.do(*(("Branch", header) if tests_first else ("BranchConditional", goes_on, header, end)))
        k.label(end)

        def model(state: dict[str, int]) -> str | None:
            for _ in range(turns if tests_first else turns + 1):
                if (label := body(state)) != latch:
                    return None if label == end else label
                after(state)
            return None

        return model

    def switch(self, depth: int, exits: list[str]) -> Model:
        """Cases fall through, share a block, and continue or leave the loop. Selectors run from -4 to 3."""
        k, random = self.k, self.random
        labels, end = [k.fresh() for _ in range(3)], k.fresh()
        values = random.sample([value & MASK for value in range(-4, 4)], 5)
        targets = dict(zip(values, [labels[0], labels[1], labels[1], labels[2], end]))
        default = random.choice([end, *labels])
        selector = k.op("ShiftRightArithmetic", "u32", self.load(self.hash), k.constant(29))
        k.do("SelectionMerge", end, "None")
        k.do("Switch", selector, default, *(f"{value} {label}" for value, label in targets.items()))
        arms = {}
        for label, following in zip(labels, [*labels[1:], end]):
            last = random.choice([end, following, *filter(None, exits[:2])])
            arms[label] = self.arm(label, min(depth, 1) if label == labels[0] else 0, [*exits[:2], end], last)
        k.label(end)

        def model(state: dict[str, int]) -> str | None:
            label: str | None = targets.get(((state[self.hash] >> 29 ^ 4) - 4) & MASK, default)
            while label in arms:
                label = arms[label](state)
            return None if label == end else label

        return model


def case(random: Random, name: str, optimize: list[str]) -> Case:
    writer = Writer(random)
    k = writer.k
    k.do("Store", writer.hash, k.op("Load", "u32", k.cell(writer.source, 1, 0)))
    k.do("Store", writer.other, k.index)
    model = writer.loop(2, [])
    k.store_row(writer.target, [writer.load(writer.hash), writer.load(writer.other)])
    given, expected = edges(32) + [random.getrandbits(32) for _ in range(2 * GROUP - len(edges(32)))], []
    for index, value in enumerate(given):
        state = {writer.hash: value, writer.other: index}
        model(state)
        expected += [state[writer.hash], state[writer.other]]
    return Case(name, k.text(), len(given), [words(given), bytes(8 * len(given))], words(expected), optimize=optimize)


def cases(random: Random) -> Iterator[Case]:
    forms = [[], ["--ssa-rewrite"], ["--ssa-rewrite", "--merge-blocks"]]
    for number in range(12):
        yield case(random, f"nest_{number}", forms[number % len(forms)])
