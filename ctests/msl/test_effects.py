"""What each option does to the values that the MSL computes."""

import math
import struct
import unittest
from functools import partial

from cpu import Image, Memory, compile_all
from library import Kind, from_wgsl

OUT = "@group(0) @binding(0) var<storage, read_write> out: array<i32>;"
POSITION = "@builtin(position) vec4f"


def ints(*values):
    return Memory(struct.pack(f"{len(values)}i", *values))


def floats(*values):
    return struct.pack(f"{len(values)}f", *values)


def run(function, *values):
    memory = ints(*values)
    function.run({(0, 0): memory})
    return list(struct.unpack(f"{len(values)}i", memory.data))


def kernel(body, declarations=""):
    return f"{OUT} {declarations} @compute @workgroup_size(1) fn main() {{ {body} }}"


def on_and_off(wgsl, switch):
    return compile_all(from_wgsl(wgsl, **{switch: 1}), from_wgsl(wgsl, **{switch: 0}))


class PixelLocalStorage(unittest.TestCase):
    def test_members_are_read_from_their_attachments_and_written_back(self):
        for directive in ("{};", "f16, {};", "{}, f16;", "{},;"):
            wgsl = f"""enable {directive.format("chromium_experimental_pixel_local")}
                struct Tile {{ count: u32, depth: f32 }}
                var<pixel_local> tile: Tile;
                fn count() {{ tile.count += 1; }}
                @fragment fn shade(@location(0) near: f32) -> @location(0) f32 {{
                  count();
                  if near > tile.depth {{ return 0; }}
                  tile.depth = near;
                  return 1;
                }}"""
            (function,) = compile_all(from_wgsl(wgsl, pixel_local=[5, 2], sample_mask=3))
            for near, colour, depth in ((0.25, 1, 0.25), (0.75, 0, 0.5)):
                inputs = {"user(loc0)": floats(near), "color(5)": ints(6).data, "color(2)": floats(0.5)}
                expected = {"color(0)": floats(colour), "color(5)": ints(7).data, "color(2)": floats(depth)}
                self.assertEqual(function.run({}, inputs=inputs), expected | {"sample_mask": ints(3).data})


class Kernels(unittest.TestCase):
    def test_robustness_keeps_a_write_inside_its_buffer(self):
        on, off = on_and_off(kernel("out[out[0]] = 7;"), "robustness")
        self.assertEqual(run(on, 5, 0, 0), [5, 0, 7])
        with self.assertRaisesRegex(AssertionError, "past the end"):
            run(off, 5, 0, 0)

    def test_workgroup_memory_starts_as_zeros_unless_switched_off(self):
        wgsl = kernel("out[0] = a[4]; out[1] = atomicLoad(&b);", "var<workgroup> a: array<i32, 5>;")
        on, off = on_and_off(wgsl + "var<workgroup> b: atomic<i32>;", "zero_workgroup_memory")
        self.assertEqual(run(on, 1, 1), [0, 0])
        self.assertEqual(run(off, 1, 1), [0xCDCDCDCD - 2**32] * 2)

    def test_the_division_guard_gives_wgsls_results(self):
        on, off = on_and_off(kernel("let a = out[0]; out[0] /= out[1]; out[1] = a % out[1];"), "guard_division")
        self.assertEqual(run(on, 9, 0), [9, 0])
        self.assertEqual(run(on, -(2**31), -1), [-(2**31), 0])
        self.assertEqual([run(on, -7, 2), run(off, -7, 2)], [[-3, -1]] * 2)

    def test_lengths_are_found_by_buffer_index(self):
        wgsl = """struct Tail { head: vec4f, rest: array<vec2f> }
            @group(2) @binding(1) var<storage> tail: Tail;
            @group(1) @binding(3) var<storage, read_write> out: array<i32>;
            @compute @workgroup_size(1) fn main() {
              out[0] = i32(arrayLength(&tail.rest)); out[1] = i32(arrayLength(&out));
            }"""
        layout = [(0, 0, Kind.UNIFORM), (1, 3, Kind.STORAGE), (2, 0, Kind.STORAGE), (2, 1, Kind.STORAGE)]
        (function,) = compile_all(from_wgsl(wgsl, layout=layout, lengths_index=9))
        out = ints(0, 0, 0)
        function.run({(1, 3): out, (2, 1): Memory(bytes(16 + 5 * 8))})
        self.assertEqual(out.data, ints(5, 3, 0).data)

    def test_overrides_set_values_the_workgroup_size_and_its_memory(self):
        wgsl = f"""{OUT} override width = 2u; @id(7) override scale: i32; var<workgroup> row: array<i32, width>;
            @compute @workgroup_size(width) fn main(@builtin(local_invocation_index) i: u32) {{
              row[i] = i32(i) * scale; workgroupBarrier(); out[i] = row[width - 1 - i];
            }}"""
        (function,) = compile_all(from_wgsl(wgsl, overrides={"width": 5, "7": -3}))
        self.assertEqual(run(function, *[1] * 6), [-12, -9, -6, -3, 0, 1])

    def test_names_that_metal_reserves_survive_in_both_modes(self):
        wgsl = """struct threadgroup { constant: i32, INFINITY: i32 }
            struct _mslBufferSizes { @builtin(local_invocation_index) index: u32 }
            @group(0) @binding(0) var<storage, read_write> device: array<i32>;
            var<workgroup> ulong: i32;
            var<private> index = 1;
            const NAN = 3i;
            fn kernel(thread: i32, _buffer_sizes: i32) -> i32 { return thread * NAN + _buffer_sizes + device[1]; }
            @compute @workgroup_size(1) fn main(half: _mslBufferSizes) {
              let METAL_FUNC = threadgroup(device[0], ulong + index + i32(half.index));
              var metal = kernel(METAL_FUNC.constant, METAL_FUNC.INFINITY);
              let größe = metal; let symbol0 = größe; let float = symbol0;
              device[0] = float;
            }"""
        for rename in (0, 1):
            (function,) = compile_all(from_wgsl(wgsl, rename_symbols=rename))
            self.assertEqual(run(function, 10, 100), [131, 100])

    def test_an_external_texture_is_read_from_its_planes(self):
        wgsl = """@group(0) @binding(1) var video: texture_external;
            @group(0) @binding(2) var<storage, read_write> out: vec4f;
            @compute @workgroup_size(1) fn main() { out = textureLoad(video, vec2(1, 0)); }"""
        layout = [(0, 0, Kind.TEXTURE), (0, 1, Kind.EXTERNAL), (0, 2, Kind.STORAGE)]
        (function,) = compile_all(from_wgsl(wgsl, layout=layout))
        doubling = floats(*(2 * (row == column) for column in range(4) for row in range(4)))
        gamut = floats(*(row == column for column in range(3) for row in range(4)))
        linear, unmoved = floats(1, 0, 1, 1), floats(1, 0, 0, 1, 0, 0)
        parameters = doubling + gamut + linear * 2 + unmoved * 2 + struct.pack("4I", 0, 0, 3, 0)
        planes = [Image(2, 1, floats(9, 0, 0, 0, value, 0, 0, 0), 4, 1) for value in (0.5, 0.25, 0.125)]
        out = Memory(bytes(16))
        function.run({(0, 1): Memory(parameters), (0, 2): out}, planes=planes)
        self.assertEqual(out.data, floats(1, 0.5, 0.25, 1))


class Stages(unittest.TestCase):
    def test_vertices_are_pulled_by_format_stride_and_step(self):
        wgsl = """struct In { @location(0) place: vec4f, @location(3) tint: vec4f }
            struct Out {
              @builtin(position) place: vec4f, @location(0) tint: vec4f, @location(1) @interpolate(flat) ids: vec2i
            }
            @vertex fn main(in: In, @location(1) id: i32, @location(2) fixed: u32) -> Out {
              return Out(in.place, in.tint, vec2(id, i32(fixed)));
            }"""
        buffers = {
            1: (20, False, [(0, "float32x2", 0), (3, "unorm8x4", 8)]),
            4: (4, True, [(1, "sint16", 2)]),
            5: (0, False, [(2, "uint32", 4)]),
        }
        (function,) = compile_all(from_wgsl(wgsl, vertex_buffers=buffers, vertex_pulling=1))
        # The last vertex ends with its attributes, short of a whole stride.
        vertices = Memory(bytes(20) + floats(2, 3) + bytes([255, 0, 255, 0]))
        bound = {1: vertices, 4: Memory(struct.pack("6h", 0, 1, 0, 2, 0, -3)), 5: ints(0, 77)}
        self.assertEqual(
            function.run(bound, vertex_id=1, instance_id=2),
            {"position": floats(2, 3, 0, 1), "user(loc0)": floats(1, 0, 1, 0), "user(loc1)": ints(-3, 77).data},
        )
        past_the_end = function.run(bound, vertex_id=2, instance_id=3)
        self.assertEqual([past_the_end["position"], past_the_end["user(loc1)"]], [bytes(16), ints(0, 77).data])

    def test_every_vertex_format_is_unpacked_as_webgpu_defines(self):
        data = bytes([0x80, 0xBF, 0x7F, 0x3C, 0x00, 0x80, 0xFF, 0xC1, 1, 2, 3, 0x44, 0xFE, 0xFD, 0xFC, 0xBB])
        codes = {"uint8": "B", "sint8": "b", "uint16": "H", "sint16": "h", "uint32": "I", "sint32": "i"}
        codes |= {"unorm8": "B", "snorm8": "b", "unorm16": "H", "snorm16": "h", "float16": "e", "float32": "f"}
        wanted = {}
        for name, code in codes.items():
            for count in (1, 2, 3, 4) if name.endswith("32") else (1, 2, 4):
                values = struct.unpack_from(f"{count}{code}", data)
                if "norm" in name:
                    most = 2 ** (8 * struct.calcsize(code) - code.islower()) - 1
                    values = [max(value / most, -1) for value in values]
                wanted[f"{name}x{count}".removesuffix("x1")] = [*values, *[0, 0, 0, 1][count:]]
        word = int.from_bytes(data[:4], "little")
        wanted["unorm10-10-10-2"] = [(word >> shift & 1023) / 1023 for shift in (0, 10, 20)] + [(word >> 30) / 3]
        wanted["unorm8x4-bgra"] = [data[index] / 255 for index in (2, 1, 0, 3)]

        def translate(name):
            vector = {"uint": "vec4u", "sint": "vec4i"}.get(name[:4], "vec4f")
            wgsl = f"@vertex fn main(@location(0) at: {vector}) -> {POSITION} {{ return vec4f(at); }}"
            return from_wgsl(wgsl, vertex_buffers={0: (16, False, [(0, name, 0)])}, vertex_pulling=1)

        for (name, values), function in zip(wanted.items(), compile_all(*map(translate, wanted)), strict=True):
            with self.subTest(name):
                found = struct.unpack("4f", function.run({0: Memory(data)})["position"])
                self.assertTrue(all(map(partial(math.isclose, rel_tol=1e-6), found, values)), (found, values))

    def test_point_size_adds_an_output_of_one(self):
        on, off = on_and_off(f"@vertex fn main() -> {POSITION} {{ return vec4f(2); }}", "point_size")
        self.assertEqual(on.run({}), {"position": floats(2, 2, 2, 2), "point_size": floats(1)})
        self.assertEqual(off.run({}), {"position": floats(2, 2, 2, 2)})

    def test_the_sample_mask_is_added_or_combined_with_the_shaders_own(self):
        wgsl = f"""{OUT} struct Color {{ @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }}
            struct Both {{ @builtin(sample_mask) mask: u32, @location(1) color: f32 }}
            @fragment fn nothing() {{ out[0] = 4; }}
            @fragment fn color() -> @location(0) f32 {{ return 5; }}
            @fragment fn several() -> Color {{ return Color(vec4f(6), 0.5); }}
            @fragment fn own() -> @builtin(sample_mask) u32 {{ return 0x3C; }}
            @fragment fn both() -> Both {{ if out[0] == 4 {{ return Both(0x3C, 7); }} return Both(0, 0); }}"""
        fixed, combined = {"sample_mask": ints(0x0F).data}, {"sample_mask": ints(0x0C).data}
        wanted = {
            "nothing": fixed,
            "color": fixed | {"color(0)": floats(5)},
            "several": fixed | {"color(0)": floats(6, 6, 6, 6), "depth(any)": floats(0.5)},
            "own": combined,
            "both": combined | {"color(1)": floats(7)},
        }
        functions = compile_all(*(from_wgsl(wgsl, entry, sample_mask=0x0F) for entry in wanted))
        bound = {(0, 0): ints(0)}
        self.assertEqual({entry: it.run(bound) for entry, it in zip(wanted, functions, strict=True)}, wanted)
