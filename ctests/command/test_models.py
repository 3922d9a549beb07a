"""`run`, `inspect`, `validate` and `compile` on whole models."""

import json
import os
import pty
import shutil
import struct
import subprocess
import unittest

from harness import CORPUS, CommandTest

MODELS = CORPUS / "models"
OWN = CORPUS.parent / "model"
TOOLBOX = OWN / "toolbox.vmfb"
DOUBLE = """
func.func @double(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = arith.addf %x, %x : tensor<4xf32>
  return %y : tensor<4xf32>
}
"""


class Running(CommandTest):
    def test_results_are_saved(self) -> None:
        self.halyard("run", TOOLBOX, "--function", "accumulate", "b.npy", "--save", "out")
        self.assertEqual(self.load("out/result0.npy"), [10, 20, 30, 40])
        self.assertEqual(self.load("out/result1.npy"), [1])

    def test_a_number_is_typed_as_it_is(self) -> None:
        self.save("divisors.npy", [1, 6], "<i4")
        self.halyard("run", TOOLBOX, "-f", "divide", "-42", "divisors.npy", "--save", ".")
        self.assertEqual(self.load("result0.npy"), [-7])

    def test_a_wrong_expectation_fails_and_is_still_saved(self) -> None:
        self.save("count.npy", [1], "<i4")
        case = self.case(model=str(TOOLBOX), function="accumulate", inputs=["a.npy"], expect=["b.npy", "count.npy"])
        self.halyard("run", case, "--save", "out", status=1)
        self.assertEqual(self.load("out/b.npy"), [1, 2, 3, 4])

    def test_parameters_come_by_scope(self) -> None:
        table = struct.pack("<4f", 100, 200, 300, 400).rjust(1 << 20, b"\0")
        header = json.dumps({"table": {"dtype": "U8", "shape": [1 << 20], "data_offsets": [0, 1 << 20]}}).encode()
        (self.folder / "a=b.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + table)
        command = "run", OWN / "weighted.vmfb", "a.npy", "--parameters", f"model={OWN / 'weights.gguf'}"
        self.refused("`table` of scope `extra`", *command)
        self.halyard(*command, "--parameters", "extra=a=b.safetensors", "--save", ".")
        self.assertEqual(self.load("result0.npy"), [101.5, 204.5, 309.5, 416.5])

    def test_mistakes_are_named(self) -> None:
        self.refused("name one of the model's functions; it has `accumulate`", "run", TOOLBOX, "a.npy")
        self.refused("is tensor<4xf32>, and the model wants tensor<?x2xf32>", "run", TOOLBOX, "-f", "scale", "a.npy", 2)
        self.refused("0 arguments were given, and 1 are wanted", "run", TOOLBOX, "-f", "accumulate")
        self.refused("`inputs`", "run", self.case(model=str(TOOLBOX), function="accumulate", input=["a.npy"]))
        self.refused("--iree-hal-target-backends=vulkan-spirv", "run", CORPUS / "vmfb/cpu-314.vmfb", "a.npy")

    def test_repeats_list_the_kernels_and_are_traced(self) -> None:
        printed = self.halyard("run", MODELS / "loop-3.14/case.json", "--repeat", 3, "--trace", "trace.json")
        shares = [float(line.split()[2].rstrip("%")) for line in printed.splitlines() if "%" in line]
        self.assertIn("_dispatch_", printed)
        self.assertAlmostEqual(sum(shares), 100, delta=1)
        self.assertEqual(shares, sorted(shares, reverse=True))
        names = [event["name"] for event in json.loads((self.folder / "trace.json").read_text())["traceEvents"]]
        self.assertIn("call main", names)
        self.assertTrue(any("_dispatch_" in name for name in names))


class Reading(CommandTest):
    def test_inspect_lists_functions_and_parameters(self) -> None:
        report = self.inspect(OWN / "weighted.vmfb")
        [function] = report["functions"]
        self.assertEqual((function["name"], function["inputs"][0]["type"]), ("main", "tensor<4xf32>"))
        needed = [(it["scope"], it["key"], it["bytes"]) for it in report["parameters"]]
        self.assertEqual(needed, [("extra", "table", 1 << 20), ("model", "scale", 16), ("model", "shift", 16)])
        self.assertRegex(self.halyard("inspect", TOOLBOX), r"function scale\n.*\n +input 0 +values +tensor<\?x2xf32>")

    def test_validate_verifies_the_bytecode(self) -> None:
        self.assertIn("valid bytecode; functions: 5", self.halyard("validate", TOOLBOX))
        self.refused("damaged", "validate", CORPUS / "vmfb/zero-tail.vmfb")
        (self.folder / "new.vmfb").write_bytes(TOOLBOX.read_bytes().replace(b"hal.fence.await", b"hal.fence.later"))
        self.refused("`hal.fence.later`", "validate", "new.vmfb")


class Compiling(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.compiler = os.environ["HALYARD_IREE_COMPILE"]

    def count_compilations(self) -> None:
        """Puts a script in front of the compiler, which notes each run."""
        script = f'#!/bin/sh\n[ "$1" = --version ] || echo >> "$HOME/runs"\nexec "{self.compiler}" "$@"\n'
        (self.folder / self.write("iree-compile", script)).chmod(0o755)
        (self.folder / "iree-import-onnx").symlink_to(self.compiler.replace("iree-compile", "iree-import-onnx"))
        self.environment["HALYARD_IREE_COMPILE"] = str(self.folder / "iree-compile")

    def compilations(self) -> int:
        return len((self.folder / "runs").read_text())

    def test_source_compiles_however_it_was_saved_and_named(self) -> None:
        name = "-my $(model); 1.MLIR"
        (self.folder / name).write_bytes(("\ufeff" + DOUBLE).replace("\n", "\r\n").encode())
        self.halyard("compile", "-o", "double.vmfb", f"./{name}")
        self.halyard("run", "double.vmfb", "a.npy", "--save", ".")
        self.assertEqual(self.load("result0.npy"), [2, 4, 6, 8])

    def test_a_models_sizes_are_checked_against_webgpus_limits(self) -> None:
        self.assertIn("fits WebGPU", self.halyard("validate", "--webgpu", CORPUS / "../../examples/model/model.vmfb"))
        self.write("huge.mlir", DOUBLE.replace("4x", "20000x4096x"))
        self.halyard("compile", "huge.mlir", "-o", "huge.vmfb")
        printed = self.halyard("validate", "--webgpu", "huge.vmfb", status=2)
        self.assertIn("the model needs maxBufferSize of 327680000, and the default is 268435456", printed)
        self.assertIn("the model needs maxStorageBufferBindingSize of 327680000", printed)

    def test_half_floats_are_compiled_as_such(self) -> None:
        shutil.copytree(MODELS / "half-3.14", self.folder / "model")
        self.halyard("compile", "model/model.mlir", "-o", "model/model.vmfb")
        self.halyard("run", "model/case.json")

    def test_the_cache_is_missed_when_external_data_changes(self) -> None:
        self.count_compilations()
        shutil.copytree(MODELS / "onnx-external-data", self.folder / "model")
        for _ in range(2):
            self.halyard("run", "model/case.json")
        self.assertEqual(self.compilations(), 1)
        weights = self.folder / "model/model.onnx.data"
        weights.write_bytes(bytes(weights.stat().st_size))
        self.halyard("run", "model/case.json", status=1)
        self.assertEqual(self.compilations(), 2)
        weights.unlink()
        self.refused("model.onnx.data", "run", "model/case.json")

    def test_the_compilers_own_message_is_shown(self) -> None:
        self.refused("bad.mlir:3:", "compile", self.write("bad.mlir", DOUBLE.replace("addf", "plus")), "-o", "x.vmfb")
        self.assertFalse((self.folder / "x.vmfb").exists())

    def test_a_missing_compiler_says_what_to_install(self) -> None:
        del self.environment["HALYARD_IREE_COMPILE"]
        self.environment["PATH"] = str(self.folder)
        self.refused("pip install 'iree-base-compiler[onnx]'", "run", self.write("double.mlir", DOUBLE), "a.npy")

    def test_a_long_step_shows_progress_only_on_a_terminal(self) -> None:
        script = "#!/bin/sh\n[ \"$1\" = --version ] || sleep 2\n"
        (self.folder / self.write("slow", script)).chmod(0o755)
        self.environment |= {"HALYARD_IREE_COMPILE": "./slow", "TERM": "xterm"}
        arguments = "compile", self.write("double.mlir", DOUBLE), "-o", "x.vmfb"
        self.assertNotIn("\x1b[", self.halyard(*arguments, status=2))
        terminal, stderr = pty.openpty()
        command = [os.environ["HALYARD_COMMAND"], *arguments]
        subprocess.run(command, cwd=self.folder, env=self.environment, stderr=stderr, check=False)
        self.assertRegex(os.read(terminal, 1 << 16).decode(), r"(?s)compiling double.mlir.*\x1b\[")
        os.close(terminal)
        os.close(stderr)


if __name__ == "__main__":
    unittest.main()
