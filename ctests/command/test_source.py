"""Kernels from GLSL, HLSL and Slang source, with every kind of argument, and files that are given by mistake."""

import unittest

from harness import CORPUS, CommandTest

GLSL = "#version 450\n{}\nlayout(local_size_x = 1) in;\n{}\n"
ADDRESSES = """#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(buffer_reference) buffer R { uint v[]; };"""
SLANG = '{}\n[shader("compute")] [numthreads(1, 1, 1)]\nvoid main({}) {{ {} }}\n'
OUT = "layout(binding = 0) buffer B { uint o[]; };"
SETTINGS = """struct Range { float low; float high; };
struct Settings { Range range; float2x3 m; float w[2]; bool on; };
ConstantBuffer<Settings> settings;
RWStructuredBuffer<float> o;"""
USE = "o[0] = settings.range.low + settings.m[1][0] + settings.w[1] + (settings.on ? gain : 0);"
BACKENDS = ("vulkan", "portable", "webgpu")


class Arguments(CommandTest):
    """Each kernel turns a word from 4 into 6."""

    def check(self, file, *arguments, backends=BACKENDS, **keys):
        self.save("four.npy", [4], "<u4")
        self.save("six.npy", [6], "<u4")
        word = {"input": "four.npy", "expect": "six.npy"}
        case = self.case(source=file, workgroups=[1], args=[it or word for it in arguments], **keys)
        for backend in BACKENDS:
            self.environment["HALYARD_BACKEND"] = backend
            with self.subTest(backend):
                if backend in backends:
                    self.assertIn("match", self.halyard("run", case))
                else:
                    self.refused("bufferDeviceAddress", "run", case)

    def glsl(self, head, body):
        return self.write("k.comp", GLSL.format(head, body))

    def test_an_address_as_an_integer(self):
        body = "layout(push_constant) uniform P { uint64_t a; }; void main() { R(a).v[0] += 2; }"
        self.check(self.glsl(ADDRESSES, body), None, backends=["vulkan"])

    def test_an_address_in_a_structure(self):
        body = "struct V { R r; uint n; }; layout(push_constant) uniform P { V view; };"
        file = self.glsl(ADDRESSES, body + "void main() { view.r.v[0] += view.n; }")
        self.check(file, None, {"scalar": {"type": "u32", "value": 2}}, backends=["vulkan"])
        word = {"name": "view.r", "input": "four.npy", "expect": "six.npy"}
        self.check(file, {"name": "view.n", "value": 2}, word, backends=["vulkan"])

    def test_printing_from_glsl_and_slang(self):
        body = OUT + 'void main() { debugPrintfEXT("v=%u", o[0]); o[0] += 2; }'
        self.check(self.glsl("#extension GL_EXT_debug_printf : require", body), None, stdout_lines_any_order=["v=4"])
        slang = SLANG.format("RWStructuredBuffer<uint> o;", "", 'printf("v=%u\\n", o[0]); o[0] += 2;')
        self.check(self.write("k.slang", slang), None, stdout_lines_any_order=["v=4"])

    def test_an_array_of_buffers(self):
        file = self.glsl("", "layout(binding = 0) buffer B { uint v; } b[2]; void main() { b[1].v = b[0].v + 2; }")
        self.check(file, {"input": "four.npy"}, {"expect": "six.npy"})

    def test_slangs_globals(self):
        self.check(self.write("k.slang", SLANG.format("uniform uint* p;", "", "p[0] += 2;")), None, backends=["vulkan"])
        file = self.write("k.slang", SLANG.format("RWStructuredBuffer<uint> o; uniform uint k;", "", "o[0] += k;"))
        self.check(file, {"scalar": {"type": "u32", "value": 2}}, None)
        self.check(file, None, {"name": "k", "value": 2})

    def test_a_uniform_block_by_value(self):
        body = OUT + "layout(binding = 1) uniform P { uint a; uint b; }; void main() { o[0] += a - b; }"
        for block in ({"bytes": "0500000003000000"}, {"value": {"a": 5, "b": 3}}):
            self.check(self.glsl("", body), None, block)

    def test_a_pushed_matrix_goes_by_the_sources_indices(self):
        body = "layout(push_constant, row_major) uniform P { mat2 m; }; void main() { o[0] += uint(m[0][1]); }"
        file = self.glsl("", OUT + body)
        self.check(file, None, {"value": [[0, 2], [9, 0]]})
        self.check(file, None, {"name": "P.m", "value": [0, 2, 9, 0]})
        self.check(file, None, {"scalar": {"type": "f32", "value": [0, 9, 2, 0]}})
        self.refused("each vector of the matrix", "run", file, "-w", "1", "four.npy", "0,2,9,0")

    def test_slang_indexes_arrays_at_run_time(self):
        head = "RWStructuredBuffer<uint> b[2]; uniform uint k;"
        file = self.write("k.slang", SLANG.format(head, "", "InterlockedAdd(b[k][0], b[1 - k][0] / 2);"))
        self.check(file, {"value": 1}, {"input": "four.npy"}, None)

    def test_members_on_the_command_line(self):
        file = self.write("k.slang", SLANG.format(SETTINGS, "uniform float gain", USE))
        members = ["settings.range.low=1", "range.high=0", "m=1,2,3,40,5,6", "settings.w=0,500", "on=true"]
        run = ["run", file, "-w", "1", "expect:" + self.save("want.npy", [6541]), "gain=6000"]
        self.assertIn("match", self.halyard(*run, *members))
        self.refused("not set: `settings.on`", *run, *members[:-1])
        self.refused("no member `lo`; it has `low`, `high`", *run, "settings.range.lo=1")
        found = self.inspect(file)["entry_points"][0]["arguments"][0]["members"]
        self.assertEqual([(it["name"], it["count"]) for it in found[2:4]], [("settings.m", 6), ("settings.w", 2)])
        self.assertRegex(self.halyard("inspect", file), r"settings.range.high +float +4 +4")

    def test_registers_with_one_number_are_different_buffers(self):
        head = "StructuredBuffer<uint> a : register(t0); RWStructuredBuffer<uint> o : register(u0);"
        head += "cbuffer C : register(b0) { uint k; };"
        self.save("one.npy", [1], "<u4")
        for name in ("k.hlsl", "k.slang"):
            self.write(name, head + "[numthreads(1, 1, 1)] void main() { o[0] = a[0] + k; }")
            want = "o=expect:" + self.save("want.npy", [8], "<u4")
            self.assertIn("match", self.halyard("run", name, "-w", "1", "a=one.npy", want, "k=7"))


class Source(CommandTest):
    def expect(self, value, file, *options):
        self.assertIn("match", self.halyard("run", file, "-w", "1", "expect:" + self.save("o.npy", [value], "<u4"), *options))

    def test_includes_and_imports_are_followed_through_the_cache(self):
        (self.folder / "my lib").mkdir()
        head = '#extension GL_GOOGLE_include_directive : require\n#include "part.h"'
        glsl = self.write("k.comp", GLSL.format(head, OUT + "void main() { o[0] = part() + MORE; }"))
        slang = self.write("k.slang", SLANG.format("import my_part; RWStructuredBuffer<uint> o;", "", "o[0] = part() + MORE;"))
        for file, header, tool in ((glsl, "part.h", "GLSLANG"), (slang, "my-part.slang", "SLANGC")):
            real = self.environment.get(f"HALYARD_{tool}", "glslangValidator" if file == glsl else "slangc")
            wrapper = self.folder / self.write(tool, f'#!/bin/sh\necho >> {tool}.runs\nexec "{real}" "$@"\n')
            wrapper.chmod(0o755)
            self.environment[f"HALYARD_{tool}"] = str(wrapper)
            for value in (1, 1, 2):
                self.write(f"my lib/{header}", f"uint part() {{ return {value}; }}\n")
                self.expect(value + 10, file, "--options", "-I 'my lib' -DMORE=10")
            self.assertEqual((self.folder / f"{tool}.runs").read_text(), "\n\n")

    def test_a_byte_order_mark_crlf_and_capitals_change_nothing(self):
        glsl = GLSL.format("", OUT + "void main() { o[0] = 3; }")
        slang = SLANG.format("RWStructuredBuffer<uint> o;", "", "o[0] = 3;")
        for name, text in (("K.COMP", glsl), ("K.SLANG", slang), ("K.HLSL", slang.replace('[shader("compute")]', ""))):
            (self.folder / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
            self.expect(3, name)

    def test_the_compilers_messages_and_its_absence_are_reported(self):
        self.refused("k.comp:4", "validate", self.write("k.comp", GLSL.format("", "void main() { nothing = 1; }")))
        self.refused("k.slang:3", "validate", self.write("k.slang", SLANG.format("", "", "nothing = 1;")))
        self.environment |= {"HALYARD_GLSLANG": "absent", "HALYARD_SLANGC": "absent"}
        self.refused("glslang-tools", "validate", "k.comp")
        self.refused("HALYARD_SLANGC", "compile", "k.slang", "-o", "k.spv")


class Mistakes(CommandTest):
    def test_failed_downloads_and_utf16_are_called_what_they_are(self):
        for text, what in (("version https://git-lfs.github.com/spec/v1\n", "Git LFS"), ("<!DOCTYPE html>", "web page")):
            for name in ("k.spv", "k.vmfb", "k.comp", "k.json"):
                self.refused(what, "run", self.write(name, text))
            self.refused(what, "run", "add.wgsl", "-w", "2", self.write("x.npy", text), "b.npy", "sum.npy")
        for encoding in ("utf-16", "utf-16-le"):
            for name in ("k.json", "k.wgsl", "k.comp"):
                (self.folder / name).write_text('{"executable": "add.wgsl"}', encoding=encoding)
                self.refused("UTF-16", "run", name)
        self.refused("this is GLSL", "validate", self.write("k.wgsl", GLSL.format("", "void main() {}")))

    def test_a_model_whose_end_is_zeros_is_refused(self):
        model = (CORPUS.parent.parent / "examples/model/model.vmfb").read_bytes()
        for kept in (200, len(model) // 2):
            (self.folder / "half.vmfb").write_bytes(model[:kept].ljust(len(model), b"\0"))
            self.assertNotEqual(self.run_it("validate", "half.vmfb").returncode, 0)

    def test_an_array_of_another_type_gets_a_warning(self):
        run = ["run", "add.wgsl", "-w", "2", "a.npy"]
        warned = self.run_it(*run, self.save("i.npy", [1, 2, 3, 4], "<i4"), "sum.npy")
        self.assertIn("the array for `b` holds i32, and `add` reads it as f32", warned.stderr)
        self.assertNotIn("warning", self.run_it(*run, "b.npy", "sum.npy").stderr)

    def test_a_long_loop_is_right_or_gets_a_warning(self):
        wgsl = """@group(0) @binding(0) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(1) fn f() {
          var n = 0u; for (var i = 0u; i < 100000u + o[1]; i++) { n += 1u + (i & o[2]); } o[0] = n;
        }"""
        body = "void main() { uint n = 0; for (uint i = 0; i < 100000 + o[1]; i++) n += 1 + (i & o[2]); o[0] = n; }"
        want = "expect:" + self.save("want.npy", [100000, 0, 0], "<u4")
        for backend in BACKENDS:
            self.environment["HALYARD_BACKEND"] = backend
            is_limited = "ends any loop after 65535 turns" in self.halyard("devices")
            for file in (self.write("k.wgsl", wgsl), self.write("k.comp", GLSL.format("", OUT + body))):
                done = self.run_it("run", file, "-w", "1", want)
                self.assertEqual("a loop that counts to 100000" in done.stderr, is_limited)
                self.assertEqual(done.returncode, int(is_limited), done.stderr)


if __name__ == "__main__":
    unittest.main()
