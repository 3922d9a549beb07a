"""Runs the command in a scratch folder, which is also its home."""

import ast
import json
import os
import struct
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
CODES = {"<f4": "f", "<f8": "d", "<u4": "I", "<i4": "i"}

ADD = """
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> sum: array<f32>;
override gain: f32 = 1.0;
@compute @workgroup_size(2) fn add(@builtin(global_invocation_id) id: vec3<u32>) {
  sum[id.x] = gain * (a[id.x] + b[id.x]);
}
"""


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        hidden = ("HALYARD_CACHE_DIR", "XDG_CACHE_HOME")
        self.environment = {key: value for key, value in os.environ.items() if key not in hidden}
        self.environment["HOME"] = scratch.name
        self.write("add.wgsl", ADD)
        self.save("a.npy", [1, 2, 3, 4])
        self.save("b.npy", [10, 20, 30, 40])
        self.save("sum.npy", [11, 22, 33, 44])

    def run_it(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [os.environ["HALYARD_COMMAND"], *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)

    def halyard(self, *arguments: object, status: int = 0) -> str:
        """What it prints: to stderr if the status is 2, and otherwise to stdout."""
        done = self.run_it(*arguments)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertNotRegex(done.stdout, "VUID-|SYNC-HAZARD")
        return done.stderr if status == 2 else done.stdout

    def refused(self, cause: str, *arguments: object) -> None:
        self.assertIn(cause, self.halyard(*arguments, status=2))

    def inspect(self, *arguments: object) -> Any:
        return json.loads(self.halyard("inspect", "--json", *arguments))

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return name

    def case(self, **keys: object) -> str:
        return self.write("case.json", json.dumps(keys))

    def corpus_case(self, path: str) -> Any:
        """A case's keys, with paths that hold from anywhere."""
        folder = (CORPUS / path).parent

        def anchor(keys: dict[str, Any]) -> dict[str, Any]:
            files = {"executable", "source", "input", "expect"}
            return {key: str(folder / value) if key in files else value for key, value in keys.items()}

        return json.loads((CORPUS / path).read_text(), object_hook=anchor)

    def save(self, name: str, values: Sequence[float], descr: str = "<f4") -> str:
        header = repr({"descr": descr, "fortran_order": False, "shape": (len(values),)}).encode() + b"\n"
        data = struct.pack(f"<{len(values)}{CODES[descr]}", *values)
        (self.folder / name).write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data)
        return name

    def load(self, name: str) -> list[float]:
        contents = (self.folder / name).read_bytes()
        end = 10 + int.from_bytes(contents[8:10], "little")
        code = CODES[ast.literal_eval(contents[10:end].decode())["descr"]]
        return [value for (value,) in struct.iter_unpack("<" + code, contents[end:])]
