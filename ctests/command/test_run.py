"""`halyard run`."""

import json
import re
import subprocess
import unittest

from harness import CORPUS, CommandTest

INPUTS = ("add.wgsl", "a.npy", "b.npy")
ARGS = [{"input": "a.npy"}, {"input": "b.npy"}, {"expect": "sum.npy"}]

SAMPLE = """#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 3) uniform sampler1D ramp;
layout(set = 1, binding = 0) uniform textureBuffer texels;
layout(set = 2, binding = 7) buffer Output { float values[]; };
void main() {
  values[0] = textureLod(ramp, 1.375, 0).x;
  values[1] = texelFetch(texels, 2).x;
}
"""


class ShortForm(CommandTest):
    def test_written_buffers_are_printed_and_saved(self) -> None:
        printed = self.halyard("run", *INPUTS, "zeros:f32:2x2", "-w", 2, "--save", "out")
        self.assertEqual(printed, "argument 2, `sum`: f32[2, 2] 11.0 22.0 33.0 44.0\n")
        self.assertEqual(self.load("out/arg2.npy"), [11, 22, 33, 44])

    def test_a_mismatch_exits_1_with_its_places_and_is_still_saved(self) -> None:
        report = self.halyard("run", *INPUTS, "expect:sum.npy", "-w", 1, "--save", "out", status=1)
        self.assertIn("2 of 4 elements differ\n  [2]: got 0.0, expected 33.0\n  [3]: got 0.0, expected 44.0", report)
        self.assertEqual(self.load("out/sum.npy"), [11, 22, 0, 0])

    def test_an_override_is_set_and_tolerances_apply(self) -> None:
        launch = ("run", *INPUTS, "expect:sum.npy", "--global", 4, "--set", "gain=1.01")
        self.halyard(*launch, "--rtol", 0.02)
        self.halyard(*launch, "--atol", 0.4, status=1)
        self.refused("0 gain", *launch, "--set", "gian=2")

    def test_scalars_take_their_arguments_types(self) -> None:
        module = CORPUS / "tvm/vulkan_axpy_scalars/module.tvmbin"
        launch = ("run", module, "-w", 1, "a.npy", "zeros:f32:4")
        self.assertIn("-2.5 -1.0 0.5 0.0", self.halyard(*launch, 1.5, -4, 3))
        self.refused("`2.5` is not of type i32", *launch, 1.5, 2.5, 3)
        self.refused("`2147483648` is not of type i32", *launch, 1.5, 2**31, 3)
        self.refused("`1e39` is not of type f32", *launch, "1e39", 0, 3)

    def test_opencl_source_runs_over_a_range(self) -> None:
        source = "kernel void fill(global float *out, float k) { out[get_global_id(0)] = k + BASE; }"
        launch = ("run", self.write("fill.CL", source), "zeros:f32:4", 0.5, "-g", 2, "--offset", 1)
        self.assertIn("0.0 7.5 7.5 0.0", self.halyard(*launch, "--options", "-DBASE=7 -global-offset"))

    def test_negative_values_are_taken_in_every_form(self) -> None:
        source = "kernel void put(global float *out, int n, float k) { out[0] = n; out[1] = k * 1e5f; }"
        launch = ("run", self.write("put.cl", source), "zeros:f32:2", "-g", 1)
        self.assertIn("-7.0 -2.0", self.halyard(*launch, -7, "f32:-2e-5"))
        self.refused("was given i32", *launch, -7, "i32:2")

    def test_saving_never_replaces_what_is_expected(self) -> None:
        self.refused("would replace", "run", *INPUTS, "expect:sum.npy", "-w", 1, "--save", ".")
        self.assertEqual(self.load("sum.npy"), [11, 22, 33, 44])

    def test_doubles_for_a_kernel_without_them_get_a_warning(self) -> None:
        self.assertIn("warning: an array holds f64", self.run_it("run", *INPUTS, "zeros:f64:4", "-w", 1).stderr)

    def test_raw_constants_go_with_buffers_in_binding_order(self) -> None:
        case = self.corpus_case("iree/dynamic-314/case.json")
        first, second, output = case["bindings"]
        arrays = (first["input"], second["input"], "expect:" + output["expect"])
        constants = ",".join(map(str, case["constants"]))
        self.halyard("run", case["executable"], *arrays, "-w", 57, "-c", constants, "--rtol", 1e-5, "--atol", 1e-6)

    def test_a_vmfbs_dispatch_is_picked_by_name(self) -> None:
        self.save("ones.npy", [1] * 32)
        for name in ("two-2024.vmfb", "two-314.vmfb"):
            vmfb = CORPUS / "vmfb" / name
            first = self.inspect(vmfb)["executables"][0]["entry_points"][0]["name"]
            self.refused(first, "run", vmfb, "-w", 1)
            self.assertIn(
                " 8.0 ", self.halyard("run", vmfb, "-e", first, "ones.npy", "ones.npy", "zeros:f32:64", "-w", 1)
            )

    def test_mistakes_exit_2_and_say_what_is_wanted(self) -> None:
        self.refused("takes 3 arguments, and 2 were given\n  a", "run", *INPUTS, "-w", 1)
        self.refused("--workgroups", "run", *INPUTS, "sum.npy")
        self.refused("not both", "run", *INPUTS, "sum.npy", "-w", 1, "-l", 2)
        self.refused("absent.npy", "run", *INPUTS, "absent.npy", "-w", 1)
        self.refused("has `add`", "run", *INPUTS, "sum.npy", "-w", 1, "-e", "sub")
        self.refused("--repeat", "run", *INPUTS, "sum.npy", "-w", 1, "--repeat", 0)


class CaseFiles(CommandTest):
    def test_bindings_and_args_give_the_same_result(self) -> None:
        bindings = [{"binding": index, **files} for index, files in enumerate(ARGS)]
        for keys in ({"args": ARGS}, {"bindings": bindings}):
            case = self.case(executable="add.wgsl", workgroups=[2], producer="a note", **keys)
            self.assertIn("all 4 elements match", self.halyard("run", case, "--save", "out"))
            self.assertEqual(self.load("out/sum.npy"), [11, 22, 33, 44])

    def test_a_misspelt_key_is_not_taken_for_a_note(self) -> None:
        keys = {"executable": "add.wgsl", "workgroups": [2]}
        args = [*ARGS[:2], {"input": "a.npy", "expected": "sum.npy"}]
        self.refused("write `expect`", "run", self.case(**keys, args=args))
        self.refused("write `specializations`", "run", self.case(**keys, args=ARGS, specialisations={"gain": 2}))

    def test_a_double_reaches_the_kernel_with_every_bit(self) -> None:
        value = 0.9452706955539223
        source = self.write("keep.cl", "kernel void keep(global double *out, double k) { out[0] = k; }")
        args = [{"expect": self.save("k.npy", [value], "<f8")}, {"scalar": {"type": "f64", "value": value}}]
        self.assertIn("match", self.halyard("run", self.case(source=source, workgroups=[1], args=args)))

    def test_specialisations_are_given_by_name(self) -> None:
        case = self.case(executable="add.wgsl", workgroups=[2], args=ARGS, specializations={"gain": -2})
        self.assertIn("[0]: got -22.0, expected 11.0", self.halyard("run", case, status=1))

    def test_a_byte_order_mark_crlf_and_a_capital_extension_change_nothing(self) -> None:
        text = json.dumps({"executable": "add.wgsl", "workgroups": [2], "args": ARGS}, indent=1)
        (self.folder / "CASE.JSON").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        self.assertIn("all 4 elements match", self.halyard("run", "CASE.JSON"))

    def test_a_count_may_have_a_point_if_it_is_whole(self) -> None:
        self.halyard("run", self.case(executable="add.wgsl", workgroups=[4 / 2], args=ARGS))
        self.refused("2.5 is not a whole", "run", self.case(executable="add.wgsl", workgroups=[5 / 2], args=ARGS))

    def test_printed_lines_are_shown_and_compared_in_any_order(self) -> None:
        case = self.corpus_case("clspv/printf/case.json")
        lines = case["stdout_lines_any_order"]
        lines.reverse()
        self.assertIn("item 1 = -1.25\n", self.halyard("run", self.case(**case)))
        lines[0] = lines[1]
        report = self.halyard("run", self.case(**case), status=1)
        self.assertIn('missing "item 2 = 3.00"\n  unexpected "item 3 = 8.00"', report)

    def test_tvms_library_archive_and_blob_give_the_same_result(self) -> None:
        for target in ("vulkan", "webgpu"):
            case, results = self.corpus_case(f"tvm/{target}_vadd_dyn/case-module.json"), []
            for form in ("tvmbin", "so", "tar"):
                case["executable"] = str(CORPUS / f"tvm/{target}_vadd_dyn/module.{form}")
                self.halyard("run", self.case(**case), "--save", form)
                results.append(self.load(f"{form}/out0.npy"))
            self.assertEqual(results, [results[0]] * 3)

    def test_images_samplers_and_texels_reach_a_glsl_shader(self) -> None:
        compiler = ["glslangValidator", "--quiet", "-V", self.write("sample.comp", SAMPLE), "-o", "sample.spv"]
        subprocess.run(compiler, cwd=self.folder, check=True)
        sampler = {"normalized": True, "addressing": "repeat"}
        args = [
            {"input": "a.npy", "image": {"format": "r32f", "width": 4}, "sampler": sampler},
            {"input": "b.npy", "texels": "r32f"},
            {"expect": self.save("sampled.npy", [2, 30])},
        ]
        case = self.case(executable="sample.spv", workgroups=[1], args=args)
        self.environment["HALYARD_PORTABLE"] = "0"
        self.halyard("run", case)
        self.environment["HALYARD_PORTABLE"] = "1"
        self.assertIn("the portable back end has no", self.halyard("run", case, status=2))

    def test_a_wrong_argument_is_named(self) -> None:
        for cause, last in [
            ("`sum`", {"scalar": {"type": "f32", "value": 1}}),
            ("`a` is argument 0, but is given as 2", {"name": "a", "expect": "sum.npy"}),
            ("just one of", {"expect": "sum.npy", "local_bytes": 4}),
            ("just one of", {"note": "sum.npy"}),
            ("write `expect`", {"expcet": "sum.npy"}),
            ("not hex", {"bytes": "0g"}),
            ("`300` is not of type u8", {"scalar": {"type": "u8", "value": [1, 300]}}),
        ]:
            self.refused(cause, "run", self.case(executable="add.wgsl", workgroups=[2], args=[*ARGS[:2], last]))

    def test_a_case_that_lacks_a_key_or_has_conflicting_ones_is_refused(self) -> None:
        self.refused("`executable` or `source`", "run", self.case(workgroups=[2], args=ARGS))
        self.refused("`workgroups` or `global`", "run", self.case(executable="add.wgsl", args=ARGS))
        self.refused("one or the other", "run", self.case(executable="add.wgsl", args=ARGS, bindings=[]))
        self.refused("line 1", "run", self.write("cut.json", '{"executable": '))
        self.refused("need their quotes", "run", self.case(rtol=float("nan")))
        self.refused("gives them itself", "run", "cut.json", "-w", 1)


class Timings(CommandTest):
    def test_repeating_keeps_the_first_result_and_gives_ordered_times(self) -> None:
        report = self.halyard("run", CORPUS / "clspv/saxpy/case.json", "--repeat", 5)
        self.assertRegex(report, "elements match\n5 runs +least +median +most\n")
        wall, gpu = ([float(time) for time in re.findall(r"(\S+) ms", row)] for row in report.splitlines()[-2:])
        self.assertEqual((len(wall), wall, gpu), (3, sorted(wall), sorted(gpu)))
        self.assertGreater(gpu[2], 0)

    def test_a_trace_names_the_kernel(self) -> None:
        self.halyard("run", *INPUTS, "expect:sum.npy", "-w", 2, "--trace", "trace.json")
        trace = json.loads((self.folder / "trace.json").read_text())
        self.assertTrue(any("add" in event["name"] for event in trace["traceEvents"]), trace)


if __name__ == "__main__":
    unittest.main()
