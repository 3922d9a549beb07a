"""The MSL of the corpus's kernels and of the built-ins, run against their expected values."""

import struct
import unittest
from pathlib import Path

import library
from cases import Case, run_all
from cpu import Memory, compile_all

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "ctests" / "corpus"
REFUSALS = {
    "clspv/variable_pointers": "variable pointers",
    "iree/bda_dynamic-314": "[Aa]ddress",
    "iree-nvidia/matmul_coop-314": "[Cc]ooperative",
    "tvm/webgpu_int8_dot": "i8",
}


class Corpus(unittest.TestCase):
    def test_kernels_from_every_compiler_give_their_expected_values(self):
        paths = sorted(CORPUS.glob("*/*/case.json"))
        names = [path.parent.relative_to(CORPUS).as_posix() for path in paths if path.parts[-3] != "models"]
        cases = [Case(CORPUS / name / "case.json") for name in names if name not in REFUSALS]
        self.assertGreaterEqual(len(cases), 50)
        self.assertEqual(run_all(cases), [])

    def test_what_metal_cannot_run_is_refused_by_name(self):
        for name, cause in REFUSALS.items():
            with self.subTest(name), self.assertRaisesRegex(library.Refused, cause):
                Case(CORPUS / name / "case.json")


class BuiltIns(unittest.TestCase):
    """With the request that the Metal functions make, and so the indices that they bind."""

    STARTS = (0, 1, 2, 3, 4, 13)
    LENGTHS = (1, 2, 3, 4, 15, 16, 17, 47, 4100)
    OLD = bytes(index * 7 % 251 for index in range(4128))

    @classmethod
    def setUpClass(cls):
        wgsl = (ROOT / "src" / "device" / "builtins" / "kernels.wgsl").read_text(encoding="utf-8")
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
