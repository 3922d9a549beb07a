"""Checks that the library's imports point only downward through its layers, and that no files form a cycle."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

# From the top, as docs/architecture.md lists them.
LAYERS = ["ffi", "api", "model", "kernel", "driver", "device", "backend", "hal", "toolchain", "translate", "program"]
LAYERS += ["cache", "options", "base"]
# These know none of IREE's C types, although the HAL is below them.
PLAIN = {"device", "backend"}
# IREE's C structures and vtables name one another, so the files that declare them must too.
C_LAYOUTS: list[set[Module]] = [
    {("hal", it) for it in ("allocator", "buffer", "command_buffer", "device", "mapping")},
    {("base", it) for it in ("allocator", "guard", "object", "status", "text", "views")},
    {("base", "io", it) for it in ("file_handle", "memory_stream")},
]
DEFINITION = re.compile(r"^pub (?:struct|enum|type|const|static|trait|fn) (\w+)", re.MULTILINE)


def read_sources(root: Path) -> dict[Module, str]:
    """Each module's code, without its comments and tests."""
    sources = {}
    for path in root.rglob("*.rs"):
        parts = path.relative_to(root).with_suffix("").parts
        if not {"bin", "tests", "generated"} & set(parts):
            code = path.read_text(encoding="utf-8").split("#[cfg(test)]\nmod tests {")[0]
            sources[parts[:-1] if parts[-1] in ("mod", "lib") else parts] = re.sub(r"//.*", "", code)
    return sources


def expand(tree: str) -> list[str]:
    """`a::{b, c as d}` gives `a::b` and `a::c`."""
    tree = re.sub(r"\s+as\s+\w+|\s", "", tree)
    while group := re.search(r"((?:\w+::)+)\{([^{}]*)\}", tree):
        tree = tree.replace(group[0], ",".join(group[1] + name for name in group[2].split(",") if name), 1)
    return [re.sub(r"::(self|\*)$", "", path) for path in tree.split(",")]


class Crate:
    def __init__(self, root: Path) -> None:
        self.sources = read_sources(root)
        self.imported: dict[Module, Module] = {}
        for module, code in self.sources.items():
            for tree in re.findall(r"^(?:pub(?:\(.*?\))? )?use ([^;]*);", code, re.MULTILINE):
                paths = list(self.absolute(module, expand(tree)))
                if tree.endswith("*"):
                    paths = [(*path, name) for path in paths for name in DEFINITION.findall(self.sources.get(path, ""))]
                self.imported |= {(*module, path[-1]): path for path in paths}

    def absolute(self, module: Module, paths: list[str]) -> Iterator[Module]:
        """Those that are in this crate."""
        for names in (tuple(path.split("::")) for path in paths):
            if names[0] == "crate":
                yield names[1:]
            elif names[0] == "super" or (*module, names[0]) in self.sources:
                ups = names.count("super")
                yield module[: len(module) - ups] + names[ups:]

    def home(self, path: Module) -> Module:
        """The module that defines an item, rather than one that passes it on."""
        length = max(it for it in range(len(path) + 1) if path[:it] in self.sources)
        passed_on = self.imported.get(path[: length + 1]) if length < len(path) else None
        return self.home(passed_on) if passed_on else path[:length]

    def uses(self, module: Module) -> set[Module]:
        """A `pub use` only passes names on, and is not counted."""
        code = self.sources[module]
        paths = [path for tree in re.findall(r"^\s*use ([^;]*);", code, re.MULTILINE) for path in expand(tree)]
        paths += re.findall(r"(?<![\w:])(?:\w+::)+\w+", re.sub(r"\buse [^;]*;|pub\(in .*?\)", "", code))
        return {self.home(path) for path in self.absolute(module, paths)} - {module, ()}


def problems(crate: Crate) -> Iterator[str]:
    graph: dict[Module, set[Module]] = {}
    for module in filter(None, crate.sources):
        for used in crate.uses(module):
            if LAYERS.index(used[0]) < LAYERS.index(module[0]) or (module[0] in PLAIN and used[0] == "hal"):
                yield f"{'/'.join(module)} may not use {'/'.join(used)}"
            user, used = (next((min(group) for group in C_LAYOUTS if it in group), it) for it in (module, used))
            graph.setdefault(user, set()).update({used} - {user})
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as cycle:
        yield "a cycle: " + " is used by ".join("/".join(module) for module in cycle.args[1])


if __name__ == "__main__":
    found = list(problems(Crate(Path(sys.argv[1]))))
    print("\n".join(found) or "Every import points downward, and none forms a cycle")
    sys.exit(bool(found))
