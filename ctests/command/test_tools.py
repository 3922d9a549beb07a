"""`validate`, `disassemble`, `compile`, `translate`, `pack` and `cache`."""

import re
import subprocess
import unittest

from harness import ADD, CORPUS, CommandTest

SAXPY = CORPUS / "clspv/saxpy/kernel.spv"
VADD = CORPUS / "tvm/vulkan_vadd_dyn/kernel.spv"
ARRAYS = ("a.npy", "b.npy", "expect:sum.npy", "-w", 2)

INVALID = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%start = OpLabel
OpKill
OpFunctionEnd
"""


class Checking(CommandTest):
    def assemble(self, text: str) -> str:
        command = ["spirv-as", "--target-env", "spv1.5", self.write("made.spvasm", text), "-o", "made.spv"]
        subprocess.run(command, cwd=self.folder, check=True)
        return "made.spv"

    def test_valid_files_are_named_with_their_format(self) -> None:
        self.assertEqual(self.halyard("validate", "add.wgsl"), "add.wgsl: valid wgsl; entry points: 1\n")
        report = self.halyard("validate", CORPUS / "vmfb/both-abis-314.vmfb")
        self.assertRegex(report, "valid vulkan-spirv-bda-v1")
        self.assertRegex(report, "valid vulkan-spirv-fb")

    def test_invalid_code_gets_its_diagnostic_even_with_validation_switched_off(self) -> None:
        self.environment["HALYARD_DISABLE_VALIDATION"] = "1"
        self.refused("OpKill", "validate", self.assemble(INVALID))
        self.refused("7:", "validate", self.write("bad.wgsl", ADD.replace("gain *", "gian *")))

    def test_a_vulkan_version_limits_the_spirv_version(self) -> None:
        file = self.assemble(INVALID.replace("OpKill", "OpReturn"))
        self.halyard("validate", file, "--vulkan", "1.2")
        self.refused("1.5", "validate", file, "--vulkan", "1.1spv1.4")

    def test_each_webgpu_limit_that_a_kernel_exceeds_is_named(self) -> None:
        self.assertIn("fits WebGPU's default limits", self.halyard("validate", "--webgpu", "add.wgsl"))
        buffers = "".join(f"@group(4) @binding({i}) var<storage, read_write> b{i}: u32;" for i in range(9))
        stores = "".join(f"b{i} = tile[{i}];" for i in range(9))
        kernel = f"var<workgroup> tile: array<u32, 4097>; @compute @workgroup_size(2, 2, 128) fn big() {{ {stores} }}"
        self.write("big.wgsl", buffers + kernel)
        lines = self.halyard("validate", "--webgpu", "big.wgsl", status=2).splitlines()
        self.assertEqual(
            [line.strip() for line in lines if "needs max" in line],
            [
                "`big` needs maxComputeWorkgroupSizeZ of 128, and the default is 64",
                "`big` needs maxComputeInvocationsPerWorkgroup of 512, and the default is 256",
                "`big` needs maxComputeWorkgroupStorageSize of 16400, and the default is 16384",
                "`big` needs maxBindGroups of 5, and the default is 4",
                "`big` needs maxStorageBuffersPerShaderStage of 9, and the default is 8",
            ],
        )

    def test_what_wgsl_lacks_does_not_fit_webgpu_and_what_is_optional_is_noted(self) -> None:
        kernel = "@group(0) @binding(0) var<storage, read_write> x: T; @compute @workgroup_size(1) fn f() { x += x; }"
        self.write("wide.wgsl", "enable wgpu_f64;" + kernel.replace("T", "f64"))
        self.assertIn("64-bit floats", self.halyard("validate", "--webgpu", "wide.wgsl", status=2))
        self.write("half.wgsl", "enable f16;" + kernel.replace("T", "vec2<f16>"))
        self.assertIn("needs WebGPU's optional f16", self.halyard("validate", "--webgpu", "half.wgsl"))

    def test_disassembly_is_that_of_spirv_dis(self) -> None:
        for file in (SAXPY, self.folder / self.assemble(INVALID)):
            theirs = subprocess.run(["spirv-dis", file], capture_output=True, text=True, check=True).stdout
            ours = self.halyard("disassemble", file)
            self.assertEqual(re.findall(r"(?:%\w+ = )?Op\w+", ours), re.findall(r"(?:%\w+ = )?Op\w+", theirs))

    def test_a_containers_code_is_shown_whole_or_by_entry_point(self) -> None:
        vmfb = CORPUS / "vmfb/two-314.vmfb"
        names = re.findall(r'OpEntryPoint GLCompute \S+ "(.*?)"', self.halyard("disassemble", vmfb))
        self.assertEqual(len(names), 2)
        self.halyard("disassemble", vmfb, "--entry", names[1], "-o", "one.txt")
        self.assertIn(names[1], (self.folder / "one.txt").read_text())
        folder = CORPUS / "tvm/webgpu_softmax"
        self.assertIn(
            (folder / "kernel.wgsl").read_text().strip(), self.halyard("disassemble", folder / "module.tvmbin")
        )


class Making(CommandTest):
    def test_compiled_opencl_runs_with_the_options_given(self) -> None:
        source = self.write("k.cl", "kernel void k(global int *out) { out[0] = A * B; }")
        self.halyard("compile", source, "-o", "k.spv", "--options", "-DA=6", "--", "-DB=7")
        self.assertIn("i32[1] 42", self.halyard("run", "k.spv", "zeros:i32:1", "-g", 1))

    def test_a_compile_error_is_shown_and_nothing_is_written(self) -> None:
        self.refused("'nothing'", "compile", self.write("k.cl", "kernel void k() { nothing = 1; }"), "-o", "k.spv")
        self.refused("empty.cl is empty", "compile", self.write("empty.cl", ""), "-o", "k.spv")
        self.assertFalse((self.folder / "k.spv").exists())

    def test_a_kernel_still_adds_after_each_translation(self) -> None:
        self.halyard("translate", "add.wgsl", "--to", "spirv", "-o", "add.spv")
        self.halyard("run", "add.spv", *ARRAYS)
        self.halyard("translate", "add.spv", "--to", "wgsl", "-o", "back.wgsl")
        self.halyard("run", "back.wgsl", *ARRAYS)

    def test_msl_goes_to_standard_output_but_spirv_needs_a_file(self) -> None:
        self.assertRegex(self.halyard("translate", VADD, "--to", "msl"), r"kernel\]* void vadd_kernel")
        self.refused("-o", "translate", "add.wgsl", "--to", "spirv")

    def test_packed_kernels_keep_their_order(self) -> None:
        double = self.write("double.wgsl", ADD.replace("= 1.0", "= 2.0"))
        self.halyard("pack", double, "add.wgsl", "-o", "both.fb")
        self.assertEqual(self.inspect("both.fb")["format"], "webgpu-wgsl-fb")
        self.assertIn("got 22.0, expected 11.0", self.halyard("run", "both.fb", "-e", 0, *ARRAYS, status=1))
        self.halyard("run", "both.fb", "-e", 1, *ARRAYS)


class Cache(CommandTest):
    def entries(self, *arguments: str) -> int:
        return sum(int(row.split()[1]) for row in self.halyard("cache", *arguments).splitlines()[2:])

    def test_it_fills_in_the_users_folder_and_clearing_spares_other_files(self) -> None:
        self.assertEqual(self.entries(), 0)
        self.halyard("run", CORPUS / "clspv/saxpy/case.json")
        folder = self.folder / ".cache/halyard"
        self.assertEqual(self.entries(), len(list(folder.iterdir())))
        self.assertGreater(self.entries(), 0)
        (folder / "notes").write_text("mine")
        self.assertEqual(self.entries("--clear"), 0)
        self.assertEqual([file.name for file in folder.iterdir()], ["notes"])

    def test_variables_move_it_or_switch_it_off(self) -> None:
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "xdg")
        self.assertIn(str(self.folder / "xdg/halyard"), self.halyard("cache"))
        self.environment["HALYARD_CACHE_DIR"] = ""
        self.halyard("validate", SAXPY)
        self.assertIn("nothing is cached", self.halyard("cache"))
        self.environment["HALYARD_CACHE_DIR"] = "own"
        self.halyard("validate", SAXPY)
        self.assertEqual([path.name for path in self.folder.iterdir() if path.is_dir()], ["own"])


if __name__ == "__main__":
    unittest.main()
