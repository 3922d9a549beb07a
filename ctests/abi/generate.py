"""Writes a C program that compiles and passes only if the headers match abi.json.

Usage: generate.py ABI_JSON OUT.c
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Section = dict[str, Any]

# abi.json was measured on Linux for x86-64, and these constants say so.
OF_THE_MACHINE = re.compile(r"IREE_(ARCH|PLATFORM)(_|$)|iree_max_align_t")
# On Windows a bit-field never shares a word with a member of a smaller type.
FIRST_BIT_ON_WINDOWS = {"is_persistent": 96, "reserved_flags": 97}

PROLOGUE = """\
// Written by ctests/abi/generate.py.
#include "halyard/halyard.h"
#include "support/check.h"

#define HOLDS(...) _Static_assert(__VA_ARGS__, #__VA_ARGS__)
#define SAME_TYPE(a, b) HOLDS(__builtin_types_compatible_p(a, b))
#define MEMBER(type, name) __typeof__(((type*)0)->name)

static void expect_bits(const void* value, size_t size, size_t first, size_t count) {
  for (size_t bit = 0; bit < size * 8; ++bit) {
    EXPECT_EQ(((const uint8_t*)value)[bit / 8] >> bit % 8 & 1,
              bit >= first && bit < first + count);
  }
}
"""

# Halyard has no staging buffer, so the type is declared without a body.
OPAQUE = {"iree_hal_webgpu_staging_buffer_t"}
PRIVATE_MACRO = re.compile(r"^_|_IMPL_")


def function_pointer(signature: str) -> str:
    return signature.replace("(", " (*)(", 1)


def c_type(name: str) -> str:
    if name.startswith("fn "):
        return function_pointer(name.removeprefix("fn "))
    return name


def layout(name: str, record: Section) -> Iterator[str]:
    yield f"HOLDS(sizeof({name}) == {record['size']});"
    yield f"HOLDS(_Alignof({name}) == {record['align']});"


def member(record: str, name: str, type_name: str, offset: int) -> Iterator[str]:
    yield f"HOLDS(offsetof({record}, {name}) == {offset});"
    yield f"SAME_TYPE(MEMBER({record}, {name}), {type_name});"


def types(section: Section) -> Iterator[str]:
    for name in section.get("opaque_types", []):
        yield f"SAME_TYPE({name}*, struct {name}*);"
    for name, typedef in section["typedefs"].items():
        yield f"SAME_TYPE({name}, {c_type(typedef['type'])});"
        yield f"HOLDS(sizeof({name}) == {typedef['size']});"
        if "signed" in typedef:
            yield f"HOLDS((({name})-1 < 1) == {int(typedef['signed'])});"
    for name, record in section["structs"].items():
        keyword = "union" if record.get("union") else "struct"
        if name in OPAQUE:
            yield f"SAME_TYPE({name}*, {keyword} {name}*);"
            continue
        yield from layout(name, record)
        for field, type_name, offset, *bitfield in record["fields"]:
            if not bitfield:
                yield from member(name, field, c_type(type_name), offset)
    for name, vtable in section.get("vtables", {}).items():
        yield from layout(name, vtable)
        for index, (slot, signature) in enumerate(vtable["slots"]):
            yield from member(name, slot, function_pointer(signature), 8 * index)


def numbers(section: Section) -> Iterator[str]:
    for name, enum in section["enums"].items():
        if not name.startswith("anon:"):
            yield f"HOLDS(sizeof(enum {name}) == {enum['size']});"
        for enumerator, value in enum["values"].items():
            yield f"HOLDS({enumerator} == {value});"
    for name, value in by_name(section["constants"]):
        if isinstance(value, int):
            yield where_it_holds(name, f"HOLDS((uint64_t)({name}) == {value % 2**64}ull);")
            yield where_it_holds(name, f"HOLDS(({name} < 1) == {int(value < 1)});")


def where_it_holds(constant: str, check: str) -> str:
    if OF_THE_MACHINE.match(constant):
        return f"#if defined(__linux__) && defined(__x86_64__)\n{check}\n#endif"
    return check


def functions(section: Section) -> Iterator[str]:
    for name, signature in by_name(section["functions"]):
        yield f"SAME_TYPE(__typeof__({name}), {signature});"
    for names in section.get("static_inline", {}).values():
        for name in names:
            yield f"HOLDS(sizeof(&{name}) == sizeof(void*));"
    for names in section.get("function_like_macros", {}).values():
        for name in names:
            if not PRIVATE_MACRO.search(name):
                yield f'#ifndef {name}\n#error "{name} is missing"\n#endif'


def by_name(headers: Section) -> Iterator[tuple[str, Any]]:
    for entries in headers.values():
        yield from entries.items()


def run_time_tests(section: Section) -> Iterator[str]:
    """C cannot find a bitfield or compare strings in a constant expression."""
    yield "TEST(bitfields_occupy_the_recorded_bits) {"
    for name, record in section["structs"].items():
        for field, _, offset, *bitfield in record["fields"]:
            for place in bitfield:
                first, count = 8 * offset + place["bit"], place["bits"]
                yield f"  {{\n    {name} value;"
                yield "    memset(&value, 0, sizeof(value));"
                yield f"    value.{field} = {2**count - 1}u;"
                on_windows = FIRST_BIT_ON_WINDOWS.get(field, first)
                yield f"#ifdef _WIN32\n    expect_bits(&value, sizeof(value), {on_windows}, {count});"
                yield f"#else\n    expect_bits(&value, sizeof(value), {first}, {count});\n#endif\n  }}"
    yield "}\nTEST(string_constants_have_the_recorded_text) {"
    for name, value in by_name(section["constants"]):
        if isinstance(value, str):
            yield where_it_holds(name, f"  EXPECT_TEXT(IREE_SV({name}), {json.dumps(value)});")
    yield "}"


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    abi = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    lines = [PROLOGUE]
    for section in abi["public"], abi["webgpu"]:
        lines += [*types(section), *numbers(section), *functions(section)]
    lines += run_time_tests(abi["public"])
    Path(sys.argv[2]).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
