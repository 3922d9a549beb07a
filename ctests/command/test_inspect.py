"""`halyard inspect`, against what spirv-dis, the sources and the case files say."""

import json
import re
import subprocess
import unittest
import zipfile
from pathlib import Path
from typing import Any

from harness import CORPUS, CommandTest

MAGIC = b"\x03\x02\x23\x07"
FEATURES = {
    "Float16": "shaderFloat16",
    "Float64": "shaderFloat64",
    "Int8": "shaderInt8",
    "Int16": "shaderInt16",
    "Int64": "shaderInt64",
    "StorageBuffer8BitAccess": "storageBuffer8BitAccess",
    "StorageBuffer16BitAccess": "storageBuffer16BitAccess",
    "PhysicalStorageBufferAddresses": "bufferDeviceAddress",
}


def modules_in(contents: bytes) -> list[str]:
    """The disassembly of a bare module, or of each in a container, where its word count comes first."""
    texts = []
    for start in (found.start() for found in re.finditer(re.escape(MAGIC), contents)):
        if start == 0:
            words = len(contents) // 4
        else:
            words = int.from_bytes(contents[start - 4 : start], "little")
            words = words or int.from_bytes(contents[start - 8 : start], "little")
        code = contents[start : start + 4 * words]
        done = subprocess.run(["spirv-dis", "--raw-id", "-"], input=code, capture_output=True, check=True)
        texts.append(done.stdout.decode())
    return texts


def slots_of(entry: Any) -> set[tuple[int, int]]:
    return {(binding["set"], binding["binding"]) for binding in entry["bindings"]}


def size_of(text: str, type_id: str) -> int:
    found = re.search(rf"{type_id} = OpType(\w+) ?(.*)", text)
    assert found
    kind, operands = found[1], found[2].split()
    if kind in ("Int", "Float"):
        return int(operands[0]) // 8
    if kind == "Vector":
        return size_of(text, operands[0]) * int(operands[1])
    if kind == "Array":
        return size_of(text, operands[0]) * int(re.findall(rf"{operands[1]} = Op\w*Constant %\d+ (\d+)", text)[0])
    if kind == "Pointer":
        return 8
    offsets = re.findall(rf"OpMemberDecorate {type_id} \d+ Offset (\d+)", text)
    sizes = [size_of(text, member) for member in operands]
    return max(int(offset) + size for offset, size in zip(offsets, sizes)) if offsets else sum(sizes)


class Corpus(CommandTest):
    def check_spirv(self, entry: Any, text: str) -> None:
        function = re.findall(rf'OpEntryPoint GLCompute (%\d+) "{re.escape(entry["name"])}"', text)[0]
        literal = re.findall(rf"OpExecutionMode {function} LocalSize (\d+) (\d+) (\d+)", text)
        self.assertEqual(entry["workgroup_size"], [int(size) for size in literal[0]] if literal else [1, 1, 1])

        functions = text[text.index("= OpFunction ") :]
        sets = dict(re.findall(r"OpDecorate (%\d+) DescriptorSet (\d+)", text))
        bindings = re.findall(r"OpDecorate (%\d+) Binding (\d+)", text)
        used = {(int(sets[name]), int(at)) for name, at in bindings if re.search(rf"{name}\b", functions)}
        if text.count("OpEntryPoint") > 1:
            self.assertLessEqual(slots_of(entry), used)
            return
        self.assertEqual(slots_of(entry), used)

        def bytes_in(storage: str) -> int:
            variables = re.findall(rf"(%\d+) = OpVariable (%\d+) {storage}", text)
            pointers = [pointer for name, pointer in variables if re.search(rf"{name}\b", functions)]
            return sum(size_of(text, re.findall(rf"{it} = OpTypePointer \w+ (%\d+)", text)[0]) for it in pointers)

        self.assertEqual(entry["workgroup_memory"], bytes_in("Workgroup"))
        self.assertEqual(entry["push_constant_size"], (bytes_in("PushConstant") + 3) // 4 * 4)
        ids = sorted(int(number) for number in re.findall(r"SpecId (\d+)", text))
        self.assertEqual(sorted(constant["id"] for constant in entry["specializations"]), ids)
        capabilities = set(re.findall(r"OpCapability (\w+)", text))
        self.assertEqual(
            set(entry["features"]) & set(FEATURES.values()), {FEATURES[it] for it in capabilities & FEATURES.keys()}
        )
        if "OpGroupNonUniform" in text:
            self.assertTrue(entry["uses_subgroups"])

    def check_wgsl(self, entry: Any, text: str) -> None:
        size, name = re.findall(r"@workgroup_size\((.*)\)\s*fn (\w+)", text)[0]
        self.assertEqual((entry["name"], entry["workgroup_size"]), (name, json.loads(f"[{size}]")))
        declared = re.findall(r"@binding\((\d+)\) var<(.*)> (\w+)", text)
        self.assertEqual(
            [(it["binding"], it["kind"], it["name"], "write" in it["access"]) for it in entry["bindings"]],
            [(int(at), space.split(",")[0] + "_buffer", name, "write" in space) for at, space, name in declared],
        )
        lengths = re.findall(r"var<workgroup> \w+ : array<f32, (\d+)>", text)
        self.assertEqual(entry["workgroup_memory"], 4 * sum(map(int, lengths)))
        self.assertEqual("shaderFloat16" in entry["features"], "enable f16" in text)

    def check_case(self, entry: Any, case: Any) -> None:
        access = {(it["set"], it["binding"]): it["access"] for it in entry["bindings"]}
        for binding in case.get("bindings", []) if "bda" not in case["format"] else []:
            self.assertEqual("write" in access[binding["set"], binding["binding"]], "expect" in binding)
        if "args" not in case:
            return
        self.assertEqual(len(entry["arguments"]), len(case["args"]))
        kinds = {"image": "image", "scalar": "value", "bytes": "value", "local_bytes": "local"}
        for argument, given in zip(entry["arguments"], case["args"]):
            self.assertEqual(argument["kind"], next((kinds[key] for key in kinds if key in given), "buffer"))
            self.assertEqual(argument["name"], given.get("name", argument["name"]))
            if "scalar" in given:
                value = given["scalar"]["value"]
                count = len(value) if isinstance(value, list) else 1
                self.assertEqual(argument["size"], count * int(given["scalar"]["type"][1:]) // 8)

    def check_file(self, path: Path) -> None:
        case = json.loads(path.read_text())
        file = path.parent / case["executable"]
        report = self.inspect(file)
        self.assertEqual(report["format"], case["format"])
        entries = report["entry_points"]
        entry = next(it for it in entries if case["entry"] in (it["name"], it["ordinal"]))
        self.check_case(entry, case)
        if (path.parent / "kernel.wgsl").exists():
            self.check_wgsl(entry, (path.parent / "kernel.wgsl").read_text())
            return
        if "coop" in path.parent.name:
            # Distributions' spirv-dis is too old for cooperative matrices, so the built-in one reads them.
            ids: dict[str, str] = {}
            text = self.halyard("disassemble", file)
            texts = [re.sub(r"%\w+", lambda name: ids.setdefault(name[0], f"%{len(ids)}"), text)]
        else:
            texts = modules_in(file.read_bytes())
        self.assertEqual(len(entries), sum(text.count("OpEntryPoint") for text in texts))
        for entry in entries:
            self.check_spirv(entry, next(text for text in texts if f'"{entry["name"]}"' in text))

    def test_every_file_agrees_with_its_code_and_its_case(self) -> None:
        cases = sorted(set(CORPUS.glob("*/*/case*.json")) - set(CORPUS.glob("models/*/*")))
        self.assertGreaterEqual(len(cases), 81)
        for path in cases:
            with self.subTest(str(path.relative_to(CORPUS))):
                if path.parent.name == "webgpu_int8_dot":
                    self.refused("i8", "inspect", path.parent / json.loads(path.read_text())["executable"])
                else:
                    self.check_file(path)

    def test_tvms_library_and_archive_read_as_its_blob(self) -> None:
        for file in [*CORPUS.glob("tvm/*/module.so"), *CORPUS.glob("tvm/*/module.tar")]:
            self.assertEqual(self.inspect(file), self.inspect(file.with_suffix(".tvmbin")))

    def test_each_compilers_vmfb_shows_both_dispatches(self) -> None:
        for name in ("two-2024", "two-314", "bare-2024", "bare-314"):
            with self.subTest(name):
                file = CORPUS / f"vmfb/{name}.vmfb"
                executables, texts = self.inspect(file)["executables"], modules_in(file.read_bytes())
                entries = [entry for executable in executables for entry in executable["entry_points"]]
                shapes = [entry["name"].split("_matmul_")[1] for entry in entries]
                self.assertEqual(shapes, ["4x4x8_f32", "4x4x4_f32"])
                for entry in entries:
                    self.check_spirv(entry, next(text for text in texts if f'"{entry["name"]}"' in text))
                for executable in executables:
                    picked = self.inspect(file, "--executable", executable["name"])
                    self.assertEqual(picked["entry_points"], executable["entry_points"])
                if name.startswith("two"):
                    with zipfile.ZipFile(file) as archive:
                        members = [member for member in archive.namelist() if "vulkan" in member]
                    self.assertEqual([it["name"] + "_vulkan_spirv_fb.fb" for it in executables], members)

    def test_executables_for_other_devices_are_refused_with_the_flag_to_use(self) -> None:
        files = [(CORPUS / f"vmfb/{device.lower()}-314.vmfb", device) for device in ("Metal", "CUDA", "CPU")]
        for file, device in files + [(file, "Metal") for file in CORPUS.glob("iree/*/metal.fb")]:
            self.assertRegex(self.halyard("inspect", file, status=2), f"{device}.*--iree-hal-target-device=vulkan")


class Table(CommandTest):
    def test_it_shows_arguments_bindings_and_overrides(self) -> None:
        rows = [" ".join(line.split()) for line in self.halyard("inspect", "add.wgsl").splitlines()]
        for row in [
            "entry point 0: add",
            "workgroup size 2 x 1 x 1",
            "1 b buffer array<f32> set 0, binding 1",
            "0 2 sum storage buffer write 0",
            "0 gain f32 1.0",
        ]:
            self.assertIn(row, rows)

    def test_it_shows_what_the_runtime_supplies(self) -> None:
        table = self.halyard("inspect", CORPUS / "clspv/image_literal_sampler/kernel.spv")
        self.assertRegex(table, "sampler, addressing clamp_to_edge, linear false, normalized false +set 0, binding 0")


if __name__ == "__main__":
    unittest.main()
