"""WGSL's constant expressions and warnings, values for translations, and the options for checks and subgroups."""

import re
import unittest

from harness import CORPUS, CommandTest

CASES = CORPUS.parent / "translate" / "cases"
RESULT = "@group(0) @binding(0) var<storage, read_write> o: array<f32>;\n"
# One call of each built-in function that a constant may use, and the operators. Each argument is in braces.
EXPRESSIONS = """
abs({-2.5}) abs({-7}) acos({0.3}) acosh({1.7}) asin({0.3}) asinh({1.7}) atan({1.7}) atanh({0.3}) atan2({-1.0},{-2.0})
all({vec2(true,false)}) any({vec2(true,false)}) ceil({-1.5}) clamp({7},{1},{5}) clamp({-0.5},{0.25},{5.0})
cos({0.7}) cosh({0.7}) countLeadingZeros({77u}) countOneBits({-77}) countTrailingZeros({96}) degrees({0.7})
cross({vec3(1.0,2,3)},{vec3(4.0,-5,6)}).y determinant({mat3x3(2,1,0,0,4,1,1,3,8)}) distance({vec2(1.0,2)},{vec2(4.0,7)})
determinant({mat4x4(2,1,0,3,0,4,1,1,1,0,8,2,5,1,1,9)}) dot({vec3(1,2,3)},{vec3(4,-5,6)}) exp({0.7}) exp2({2.5})
dot4U8Packed({0x01fe0304u},{0x05060708u}) dot4I8Packed({0x01fe0304u},{0x0506f708u}) floor({-1.5}) fract({-1.25})
extractBits({0x1f0},{4u},{5u}) extractBits({0x1f0u},{4u},{5u}) insertBits({0xfffu},{0x15u},{2u},{3u})
faceForward({vec2(1.0,2)},{vec2(1.0,1)},{vec2(1.0,3)}).y firstLeadingBit({-77}) firstLeadingBit({77u})
firstTrailingBit({96}) firstTrailingBit({0}) fma({1.5},{2.5},{-1.0}) frexp({-6.5}).fract frexp({vec2(6.5,0.1)}).exp.y
inverseSqrt({6.25}) ldexp({1.5},{-3}) length({vec3(1.0,2,2)}) log({2.5}) log2({2.5}) max({-3},{2}) min({2.5},{-1.0})
mix({vec2(2.0,1)},{vec2(4.0,9)},{0.25}).y modf({-2.75}).fract modf({-2.75}).whole normalize({vec2(3.0,4)}).y
pow({1.5},{2.5}) quantizeToF16({1.0001}) radians({33.0}) reflect({vec2(1.0,-2)},{vec2(0.6,0.8)}).x round({2.5})
refract({vec2(0.6,-0.8)},{vec2(0.0,1)},{0.5}).y refract({vec2(0.8,-0.6)},{vec2(0.0,1)},{2.0}).x saturate({1.5})
reverseBits({0x60000000u}) select({vec2(1,2)},{vec2(3,4)},{vec2(false,true)}).y sign({-3}) sign({0.5}) sin({0.7})
sinh({0.7}) smoothstep({1.0},{3.0},{1.5}) sqrt({2.5}) step({1.0},{1.0}) tan({0.7}) tanh({0.7}) trunc({-2.75})
transpose({mat2x3(1,2,3,4,5,6)})[2].x bitcast<f32>({0x40490fdbu}) bitcast<i32>({-2.5f})%1000
pack4x8snorm({vec4(-1.0,0.3,2,0)})%65521 pack4x8unorm({vec4(-1.0,0.4,2,0.2)})%65521 pack4xI8({vec4(-1,300,2,7)})%65521
pack2x16snorm({vec2(-0.25,0.7)})%65521 pack2x16unorm({vec2(0.2,0.6)})%65521 pack2x16float({vec2(1.5,-0.25)})%65521
pack4xU8({vec4(1u,300,2,7)})%65521 pack4xI8Clamp({vec4(-200,300,2,7)})%65521 pack4xU8Clamp({vec4(1u,300,2,7)})%65521
unpack4x8snorm({0x80c04000u}).z unpack4x8snorm({0x80c04000u}).w unpack4x8unorm({0x80c04000u}).z
unpack2x16snorm({0xc0004000u}).y unpack2x16unorm({0xc0004000u}).y unpack2x16float({0xc1003c00u}).y
unpack4xI8({0x80c04000u}).z unpack4xU8({0x80c04000u}).z i32({-2.75}) u32({-2.75f}) bool({0.5}) u32({-1i})%1000
{-7}/{2} {-7}%{2} {-7.5}%{2.0} {-77}>>{2u} {5}<<{3u} ~{5} {4294967295u}+{3u} ({mat2x3(1,2,3,4,5,6)}*{vec2(7.0,8)}).z
({vec3(7.0,8,9)}*{mat2x3(1,2,3,4,5,6)}).y ({mat2x3(1,2,3,4,5,6)}*{mat3x2(6,5,4,3,2,1)})[2].y
({2.0}*{mat2x2(1,2,3,4)}-{mat2x2(4,3,2,1)})[1].x vec4({vec2i()},{7},{8}).z array({vec2(1,2)},{vec2(3,4)})[{1}].x
""".split()


class Constants(CommandTest):
    def test_each_built_in_function_gives_a_constant_what_the_device_gives_a_variable(self) -> None:
        lines = []
        for index, expression in enumerate(EXPRESSIONS):
            arguments = re.findall(r"\{(.*?)\}", expression)
            variables = "".join(f"var a{at} = {it}; " for at, it in enumerate(arguments))
            # A branch that is never taken stops the driver from folding them too, which lavapipe 22 gets wrong.
            changes = "".join(f"a{at} -= a{at}; " for at, it in enumerate(arguments) if "true" not in it)
            variables += f"if o[0] == 12345 {{ {changes}}} "
            form = re.sub(r"\{.*?\}", "{}", expression)
            constant, computed = form.format(*arguments), form.format(*(f"a{at}" for at in range(len(arguments))))
            lines.append(
                f"{{ const c = {constant}; o[{2 * index}] = f32(c); {variables}o[{2 * index + 1}] = f32({computed}); }}"
            )
        self.write("all.wgsl", RESULT + "@compute @workgroup_size(1) fn main() {\n" + "\n".join(lines) + "\n}")
        self.halyard("run", "all.wgsl", f"zeros:f32:{2 * len(lines)}", "--workgroups", 1, "--save", ".")
        results = self.load("arg0.npy")
        self.assertGreater(len(set(results)), 70)
        for expression, folded, at_run_time in zip(EXPRESSIONS, results[::2], results[1::2], strict=True):
            with self.subTest(expression):
                self.assertAlmostEqual(folded, at_run_time, delta=1e-3)


class Warnings(CommandTest):
    def test_validate_and_the_log_say_what_the_standard_rejects(self) -> None:
        body = "@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {\n"
        self.write("k.wgsl", RESULT + body + "  if i < 2 { workgroupBarrier(); o[i] = 3; }\n}")
        done = self.run_it("validate", "k.wgsl")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, "warning: WGSL at 3:14: .* barrier")
        self.environment["HALYARD_LOG"] = "warning"
        self.assertIn("3:14", self.run_it("run", "k.wgsl", "zeros:f32:2", "--workgroups", 1, "--save", ".").stderr)
        self.assertEqual(self.load("arg0.npy"), [3, 3])


class Values(CommandTest):
    def test_pack_gives_a_value_to_each_kernel_that_has_the_constant(self) -> None:
        self.halyard(
            "pack",
            "add.wgsl",
            CASES / "spirv/translate-no-specialization/k.spv",
            "-o",
            "both.fb",
            "--set",
            "gain=0.5",
            "--set=N=4",
        )
        self.halyard("run", "both.fb", "-e", 0, "a.npy", "b.npy", "zeros:f32:4", "--workgroups", 2, "--save", ".")
        self.assertEqual(self.load("arg2.npy"), [5.5, 11, 16.5, 22])

    def test_a_cached_translation_is_only_for_its_own_values(self) -> None:
        self.environment["HALYARD_CACHE_DIR"] = str(self.folder / "cache")
        for gain in ("2.5", "7.25"):
            self.assertIn(gain, self.halyard("translate", "add.wgsl", "--to", "wgsl", "--set", f"0={gain}"))

    def test_a_wrong_name_or_value_is_refused(self) -> None:
        kernel = CASES / "wgsl/translate-no-override/k.wgsl"
        self.refused("`width (id 0)`", "translate", kernel, "--to", "msl", "--set", "wdth=2")
        self.refused("from 0 to 4294967295", "translate", kernel, "--to", "wgsl", "--set", "width=-1")
        self.refused("NAME=VALUE", "pack", kernel, "-o", "x.fb", "--set", "width")
        self.refused("range of f32", "pack", "add.wgsl", "-o", "x.fb", "--set", "gain=1e39")
        self.refused("--set", "translate", CASES / "spirv/translate-no-specialization/k.spv", "--to", "msl")


class Options(CommandTest):
    def test_a_stated_subgroup_size_replaces_the_inferred_one(self) -> None:
        body = "o[i] = subgroupShuffleXor(f32(i), 1); if o[0] > 9 { o[i] = subgroupShuffleXor(o[i], 100); }"
        header = "@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32)"
        self.write("k.wgsl", f"enable subgroups;\n{RESULT}{header} {{ {body} }}")
        arguments = "run", "k.wgsl", "zeros:f32:2", "--workgroups", 1, "--save", "."
        self.refused("option `subgroup_size`", *arguments)
        self.environment["HALYARD_SUBGROUP_SIZE"] = re.findall(r"\bsubgroup_size: (\d+)", self.halyard("devices"))[0]
        self.halyard(*arguments)
        self.assertEqual(self.load("arg0.npy"), [1, 0])

    def test_checked_clamps_an_index_that_does_not_fit(self) -> None:
        body = "var a = array(1.0, 2, 3); for (var k = -1; k != 5; k += 3) { a[k + i32(o[0])] += 10; } o[1] = a[2];"
        self.write("k.wgsl", f"{RESULT}@compute @workgroup_size(1) fn main() {{ {body} o[2] = a[0] + a[1]; }}")
        self.environment["HALYARD_CHECKED"] = "1"
        self.halyard("run", "k.wgsl", "zeros:f32:3", "--workgroups", 1, "--save", ".")
        self.assertEqual(self.load("arg0.npy"), [0, 23, 3])

    def test_an_external_texture_translates_to_wgsl_and_is_refused_by_name_for_spirv(self) -> None:
        body = "@compute @workgroup_size(1) fn main() { o[0] = textureLoad(video, vec2(1, 2)).g; }"
        self.write("k.wgsl", f"{RESULT}@group(0) @binding(1) var video: texture_external;\n{body}")
        self.assertIn("texture_external", self.halyard("translate", "k.wgsl", "--to", "wgsl"))
        self.refused("`texture_external`", "translate", "k.wgsl", "--to", "spirv", "-o", "k.spv")

    def test_an_image_that_no_device_makes_translates_and_is_refused_by_name_at_launch(self) -> None:
        body = "@compute @workgroup_size(1) fn main() { o[0] = f32(textureDimensions(sky).x); }"
        self.write("k.wgsl", f"{RESULT}@group(0) @binding(1) var sky: texture_cube<f32>;\n{body}")
        self.assertIn("texturecube", self.halyard("translate", "k.wgsl", "--to", "msl"))
        image = {"input": "a.npy", "image": {"format": "r32f", "width": 2, "height": 2}}
        self.refused(
            "cube images", "run", self.case(executable="k.wgsl", workgroups=[1], args=[{"expect": "a.npy"}, image])
        )


if __name__ == "__main__":
    unittest.main()
