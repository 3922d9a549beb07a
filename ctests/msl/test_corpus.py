"""The MSL of the corpus's kernels and of the built-ins, run against their expected values."""

import ast
import json
import struct
import unittest
from pathlib import Path

import library
from cpu import Memory, compile_all

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "ctests" / "corpus"
ELEMENTS = {"f2": "e", "f4": "f", "i1": "b", "u1": "B", "i4": "i", "u4": "I", "i8": "q"}
REFUSALS = {
    "iree/bda_dynamic-314": "[Aa]ddress",
    "iree-nvidia/matmul_coop-314": "[Cc]ooperative",
    "tvm/webgpu_int8_dot": "i8",
}


def read_npy(path):
    """The struct module's code for its elements, and its bytes."""
    data = path.read_bytes()
    start = 10 + int.from_bytes(data[8:10], "little")
    return ELEMENTS[ast.literal_eval(data[10:start].decode())["descr"][1:]], data[start:]


def read_case(name):
    return json.loads((CORPUS / name / "case.json").read_text(encoding="utf-8"))


def translate(name):
    case = read_case(name)
    return library.from_file(CORPUS / name / case["executable"], case["entry"])


class Corpus(unittest.TestCase):
    def check(self, name, function):
        case, folder = read_case(name), CORPUS / name
        bindings = {}
        for it in case["bindings"]:
            data = read_npy(folder / it.get("input", it.get("expect")))[1]
            bindings[it["set"], it["binding"]] = Memory(data if "input" in it else bytes(len(data)))
        constants = struct.pack(f"{len(case['constants'])}I", *case["constants"])
        function.run(bindings, case["workgroups"], constants)
        outputs = [it for it in case["bindings"] if "expect" in it]
        self.assertTrue(outputs)
        for it in outputs:
            code, expected = read_npy(folder / it["expect"])
            found = struct.iter_unpack(code, bindings[it["set"], it["binding"]].data)
            for index, ((value,), (wanted,)) in enumerate(zip(found, struct.iter_unpack(code, expected), strict=True)):
                if not (value == wanted or abs(value - wanted) <= case["atol"] + case["rtol"] * abs(wanted)):
                    self.fail(f"element {index} of {it['expect']} is {value}, not {wanted}")

    def test_kernels_from_iree_and_tvm_give_their_expected_values(self):
        names = [path.parent.relative_to(CORPUS).as_posix() for path in sorted(CORPUS.glob("*/*/case.json"))]
        names = [name for name in names if "bindings" in read_case(name) and name not in REFUSALS]
        functions = compile_all(*map(translate, names))
        self.assertGreaterEqual(len(functions), 20)
        self.assertTrue(any(it.waits and it.msl.allocation_count for it in functions))
        for name, function in zip(names, functions, strict=True):
            with self.subTest(name):
                self.check(name, function)
        print(f"ran {len(functions)} kernels, {sum(it.waits for it in functions)} of them with barriers or shuffles")

    def test_what_metal_cannot_run_is_refused_by_name(self):
        for name, cause in REFUSALS.items():
            with self.subTest(name), self.assertRaisesRegex(library.Refused, cause):
                translate(name)


class BuiltIns(unittest.TestCase):
    """With the request that the Metal functions make, and so the indices that they bind."""

    STARTS = (0, 1, 2, 3, 4, 13)
    LENGTHS = (1, 2, 3, 4, 15, 16, 17, 47, 4100)
    OLD = bytes(index * 7 % 251 for index in range(4128))

    @classmethod
    def setUpClass(cls):
        wgsl = (ROOT / "src" / "driver" / "builtins.wgsl").read_text(encoding="utf-8")
        layout = [(0, binding, library.Kind.STORAGE) for binding in range(4)]
        request = {"layout": layout, "robustness": 0, "rename_symbols": 0}
        cls.fill, cls.copy = compile_all(*(library.from_wgsl(wgsl, it, **request) for it in ("fill", "copy")))

    def check(self, function, start, written, operand, source=b""):
        target, source, end = Memory(self.OLD), Memory(source), start + len(written)
        bindings = {(0, 0): target, (0, 1): target, (0, 2): source, (0, 3): source}
        function.run(bindings, (-(-end // 4096), 1, 1), struct.pack("3I", start, end, operand % 2**32))
        self.assertEqual(target.data, self.OLD[:start] + written + self.OLD[end:], (start, end, operand))

    def test_the_job_is_at_index_4_and_no_lengths_are_needed(self):
        for function, indices in ((self.fill, [0, 1, 4]), (self.copy, [0, 1, 2, 3, 4])):
            self.assertEqual([it.buffer for it in function.msl.resources[: function.msl.resource_count]], indices)

    def test_a_fill_changes_exactly_its_range(self):
        for start in self.STARTS:
            for length in self.LENGTHS:
                self.check(self.fill, start, (b"\x01\x02\x03\x04" * 1100)[start : start + length], 0x04030201)

    def test_a_copy_changes_exactly_its_range_at_every_alignment(self):
        source = bytes(255 - index % 253 for index in range(4128))
        for start in self.STARTS:
            for origin in self.STARTS:
                for length in self.LENGTHS:
                    self.check(self.copy, start, source[origin : origin + length], origin - start, source)
