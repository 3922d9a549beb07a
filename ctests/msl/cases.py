"""Runs a case file's kernel as MSL. It is bound by what `halyard inspect` reports; HALYARD_COMMAND names the command."""

import ast
import itertools
import json
import math
import os
import re
import struct
import subprocess
from collections import defaultdict

import library
from cpu import Image, Memory, Sampler, compile_all

ELEMENTS = {"f2": "e", "f4": "f", "f8": "d", "i1": "b", "u1": "B", "i2": "h", "u2": "H"}
ELEMENTS |= {"i4": "i", "u4": "I", "i8": "q", "u8": "Q"}


def halyard(*arguments):
    return subprocess.run(
        [os.environ["HALYARD_COMMAND"], *arguments], capture_output=True, check=True, text=True
    ).stdout


def read_npy(path):
    """The struct module's code for its elements, and its bytes."""
    data = path.read_bytes()
    start = 10 + int.from_bytes(data[8:10], "little")
    return ELEMENTS[ast.literal_eval(data[10:start].decode())["descr"][1:]], data[start:]


def value_bytes(argument):
    if "bytes" in argument:
        return bytes.fromhex(argument["bytes"])
    kind, value = argument["scalar"]["type"], argument["scalar"]["value"]
    values = value if isinstance(value, list) else [value]
    return struct.pack(f"<{len(values)}{ELEMENTS[kind[0] + str(int(kind[1:]) // 8)]}", *values)


def padded(axes, default):
    return [*axes, default, default, default][:3]


class Launch:
    """One dispatch. `sizes` has the three axes of each number that an OpenCL kernel may be supplied."""

    def __init__(self, case, groups, sizes):
        self.groups, self.pushed, self.blocks = groups, bytearray(1024), defaultdict(lambda: bytearray(1024))
        self.values = dict(case.keys.get("specializations", {}))
        for index, word in enumerate(case.keys.get("constants", [])):
            self.put({"kind": "push_constants", "offset": 4 * index}, struct.pack("<I", word % 2**32))
        for argument, described in zip(case.keys.get("args", []), case.entry.get("arguments", []), strict=False):
            if "local_bytes" in argument:
                self.put(described["place"], struct.pack("<I", argument["local_bytes"]))
            elif "scalar" in argument or "bytes" in argument:
                self.put(described["place"], value_bytes(argument))
        for supplied in case.entry.get("supplied", []):
            if supplied["value"] in sizes:
                self.put(supplied["place"], struct.pack("<I", sizes[supplied["value"]][supplied.get("axis", 0)]))
        self.msl = library.from_file(case.executable, case.keys.get("entry", 0), self.values)

    def put(self, place, data):
        if place["kind"] == "specialization":
            self.values[place["id"]] = int.from_bytes(data, "little") // place["unit"]
        elif place["kind"] != "dropped":
            target = self.blocks[place["set"], place["binding"]] if "set" in place else self.pushed
            target[place["offset"] : place["offset"] + len(data)] = data


class Case:
    """Making one translates its kernel."""

    def __init__(self, path):
        self.path, self.keys = path, json.loads(path.read_text(encoding="utf-8"))
        self.executable, self.entry = path.parent / self.keys["executable"], {}
        if "args" in self.keys:
            entries = json.loads(halyard("inspect", "--json", self.executable))["entry_points"]
            [self.entry] = [it for it in entries if self.keys.get("entry", 0) in (it["name"], it["ordinal"])]
        self.launches = list(self.regions()) if "global" in self.keys else [Launch(self, self.keys["workgroups"], {})]

    def regions(self):
        """A range that its workgroups do not divide is run in parts, each with its own workgroup size."""
        total, local, offset = (padded(self.keys[key], it) for key, it in [("global", 1), ("local", 1), ("offset", 0)])
        axes = [[(0, size // it, it), (size // it, 1, size % it)] for size, it in zip(total, local, strict=True)]
        for region in itertools.product(*([part for part in parts if part[1] and part[2]] for parts in axes)):
            first, groups, size = zip(*region, strict=True)
            sizes = {"local_size": size, "enqueued_local_size": local, "global_size": total, "global_offset": offset}
            sizes["workgroup_count"] = [math.ceil(a / b) for a, b in zip(total, local, strict=True)]
            sizes["region_offset"] = [a + b * c for a, b, c in zip(offset, first, local, strict=True)]
            sizes |= {"region_group_offset": first, "work_dimensions": [len(self.keys["global"])]}
            yield Launch(self, groups, sizes)

    def arrays(self):
        """Each buffer or image of the case, with its set and binding."""
        places = [it["place"] for it in self.entry.get("arguments", [])]
        listed = [
            *((it, it) for it in self.keys.get("bindings", [])),
            *zip(self.keys.get("args", []), places, strict=False),
        ]
        return [(it, (place["set"], place["binding"])) for it, place in listed if "input" in it or "expect" in it]

    def supplied_resources(self):
        for it in self.entry.get("supplied", []):
            if it["value"] == "constant_data":
                [digits] = re.findall(r'OpString "((?:[0-9a-f]{2}){4,})"', halyard("disassemble", self.executable))
                yield it["place"], Memory(bytes.fromhex(digits))
            elif it["value"] == "print_buffer":
                yield it["place"], Memory(bytes(4096))
            elif it["value"] == "sampler":
                source = (self.path.parent / self.keys["source"]).read_text(encoding="utf-8")
                yield it["place"], Sampler("CLK_NORMALIZED_COORDS_TRUE" in source, "CLK_FILTER_LINEAR" in source)

    def differences(self, functions):
        """Runs the compiled launches, and describes each array that is not as expected."""
        memories, bindings = {}, {(place["set"], place["binding"]): it for place, it in self.supplied_resources()}
        for it, slot in self.arrays():
            data = read_npy(self.path.parent / it.get("input", it.get("expect")))[1]
            memory = memories[slot] = bindings[slot] = Memory(data if "input" in it else bytes(len(data)))
            if "image" in it or "texels" in it:
                shape = it.get("image", {"width": len(data) // 4})
                width, height, layers = (shape.get(axis, 1) for axis in ("width", "height", "layers"))
                bindings[slot] = Image(
                    width, height, memory.address, len(data) // (4 * width * height * layers), layers
                )
        for launch, function in zip(self.launches, functions, strict=True):
            blocks = {slot: Memory(data) for slot, data in launch.blocks.items()}
            # A WGSL container keeps its constants in a uniform buffer.
            function.run({(3, 0): Memory(launch.pushed)} | bindings | blocks, launch.groups, launch.pushed)
        outputs = [(it["expect"], memories[slot].data) for it, slot in self.arrays() if "expect" in it]
        assert outputs, f"{self.path} expects nothing"
        return [found for name, data in outputs for found in itertools.islice(self.compare(name, data), 1)]

    def compare(self, name, data):
        code, expected = read_npy(self.path.parent / name)
        pairs = zip(struct.iter_unpack(code, data), struct.iter_unpack(code, expected), strict=True)
        for index, ((value,), (wanted,)) in enumerate(pairs):
            tolerance = self.keys.get("atol", 0) + self.keys.get("rtol", 0) * abs(wanted)
            if not (value == wanted or abs(value - wanted) <= tolerance):
                yield f"{self.path}: element {index} of {name} is {value}, not {wanted}"


def run_all(cases):
    """Compiles them all at once, and gives their differences from what they expect."""
    functions = iter(compile_all(*(launch.msl for case in cases for launch in case.launches)))
    return [it for case in cases for it in case.differences([next(functions) for _ in case.launches])]
