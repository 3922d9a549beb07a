"""Each case in cases/, on each back end and after translation to WGSL, SPIR-V and MSL.

A case gives its expected values on every route, unless REFUSALS names the words that it is refused with there.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import library
from cases import Case, run_all, value_bytes
from differential import save_words

CASES = sorted((Path(__file__).resolve().parent / "cases").glob("*/*/case.json"))
ROUTES = ("vulkan", "portable", "webgpu", "wgsl", "spirv", "msl")
ONLY_VULKAN = ("portable", "webgpu", "wgsl", "msl")
REFUSALS = {
    "f16-overflow-constant": dict.fromkeys(ROUTES, "at 3:13: .*70000.*f16"),
    "validator-too-old": dict.fromkeys(ROUTES, "too new for Halyard's validator"),
    "ext-shader-clock": dict.fromkeys(ONLY_VULKAN, "[Cc]lock"),
    "ldexp-64-bit-exponent": {"wgsl": "no 64-bit integers"},
    "slang-rwtexture": {"wgsl": "storage image without a format", "webgpu": "WithoutFormat"},
    "aliased-buffers": dict.fromkeys(("wgsl", "msl"), "`Aliased`"),
    "last-workgroup-by-atomic": dict.fromkeys(ONLY_VULKAN, "ordering between workgroups"),
    "last-workgroup-by-fence": dict.fromkeys(ONLY_VULKAN, "ordering between workgroups"),
    "lone-fence": dict.fromkeys(("portable", "webgpu", "wgsl"), "OpMemoryBarrier"),
    "texel-atomics": dict.fromkeys(("portable", "webgpu", "wgsl"), "OpImageTexelPointer"),
    "texel-buffer": dict.fromkeys(("portable", "webgpu", "wgsl"), "texel buffer"),
    "subgroup-barrier": {"wgsl": "no subgroup barrier"},
    "immediate-f16": {"portable": "storagePushConstant16"},
}
# SPIR-V that raw Vulkan passes on as it is, and the feature without which the device is right to refuse it.
OPTIONAL = {
    "ext-expect-assume": "shaderExpectAssume",
    "ext-maximal-reconvergence": "shaderMaximalReconvergence",
    "ext-subgroup-rotate": "shaderSubgroupRotateClustered",
    "subgroup-clusters": "subgroupClustered",
}


def halyard(*arguments, backend="vulkan"):
    environment = os.environ | {"HALYARD_BACKEND": backend}
    command = [os.environ["HALYARD_COMMAND"], *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode == 2:
        raise library.Refused(done.stderr)
    assert done.returncode == 0 and "VUID-" not in done.stdout, done.stdout + done.stderr
    return done.stdout


def run_translated(path, language):
    keys = json.loads(path.read_text(encoding="utf-8"))
    values = [f"--set={name}={value}" for name, value in keys.pop("specializations", {}).items()]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(path.parent, Path(scratch) / "case"))
        halyard("translate", folder / keys["executable"], "--to", language, *values, "-o", folder / "translated")
        scalars = [it for it in keys["args"] if "scalar" in it]
        if scalars and language == "wgsl":
            # Push constants have become a uniform buffer.
            block = save_words(folder / "constants.npy", b"".join(map(value_bytes, scalars)).ljust(16, b"\0"))
            keys["args"] = [*(it for it in keys["args"] if it not in scalars), {"input": block}]
        elif scalars and keys["executable"].endswith(".wgsl"):
            # naga's SPIR-V has them as one member.
            keys["args"][-len(scalars) :] = [{"bytes": b"".join(map(value_bytes, scalars)).hex()}]
        (folder / path.name).write_text(json.dumps(keys | {"executable": "translated", "entry": 0}))
        halyard("run", folder / path.name)


class Routes(unittest.TestCase):
    def each_case(self, route, run):
        features = halyard("devices").split()
        for path in CASES:
            name = path.parent.name
            refusal = REFUSALS.get(name, {}).get(route)
            if route in ("vulkan", "spirv") and OPTIONAL.get(name, features[0]) not in features:
                refusal = "which .* lacks"
            with self.subTest(name):
                if refusal:
                    self.assertRaisesRegex(library.Refused, re.compile(refusal), run, path)
                else:
                    run(path)

    def test_vulkan(self):
        self.each_case("vulkan", lambda path: halyard("run", path))

    def test_portable(self):
        self.each_case("portable", lambda path: halyard("run", path, backend="portable"))

    def test_webgpu(self):
        self.each_case("webgpu", lambda path: halyard("run", path, backend="webgpu"))

    def test_wgsl(self):
        self.each_case("wgsl", lambda path: run_translated(path, "wgsl"))

    def test_spirv(self):
        self.each_case("spirv", lambda path: run_translated(path, "spirv"))

    def test_msl(self):
        cases = []

        def translate(path):
            halyard("validate", path.parent / json.loads(path.read_text(encoding="utf-8"))["executable"])
            cases.append(Case(path))

        self.each_case("msl", translate)
        self.assertGreater(len(cases), 50)
        self.assertEqual(run_all(cases), [])
