//! The arguments of code that comes with no list of them, images among them.

use super::*;
use crate::program::{BindingKind, ImageFormat, ImageType, ScalarKind};
use crate::translate::tests::assert_faithful;

#[test]
fn glsl_has_its_bindings_and_then_its_push_constants() {
    let source = "#extension GL_EXT_buffer_reference : require
        layout(set = 1, binding = 7) buffer A { vec4 data[]; } instance;
        layout(binding = 3) buffer B { float only[]; };
        layout(binding = 4) uniform Two { int i; int j; };
        layout(binding = 5) buffer Unused { int unused; };
        layout(buffer_reference) buffer Far { float f; };
        layout(push_constant) uniform P { int only; uvec3 v; Far far; float list[2]; } p;
        void main() { only[i] = instance.data[j].x + p.far.f; }";
    assert_eq!(
        arguments(&only_entry(glsl("vulkan1.2", source))),
        [
            "only: float[] buffer 0.3",
            "Two: Two buffer 0.4",
            "instance: vec4[] buffer 1.7",
            "arg3: int 1xi32 push 0",
            "v: uvec3 3xu32 push 16",
            "far:  buffer push 32",
            "list: float[2] 8 bytes push 40",
        ]
    );
}

#[test]
fn wgsl_has_its_bindings_and_then_its_immediates() {
    let source = "struct P { n: i32, v: vec2f } var<immediate> p: P;
        @group(1) @binding(0) var<storage, read_write> out: array<f32>;
        @group(0) @binding(2) var<uniform> scale: vec4f;
        @compute @workgroup_size(1) fn main() { out[p.n] = scale.x; }";
    assert_eq!(
        arguments(&only_entry(source)),
        [
            "scale: vec4<f32> buffer 0.2",
            "out: array<f32> buffer 1.0",
            "n: i32 1xi32 push 0",
            "v: vec2<f32> 2xf32 push 8"
        ]
    );
}

#[test]
fn a_wgsl_containers_uniform_is_its_constants() {
    let source = "@group(3) @binding(0) var<uniform> c: array<vec4u, 1>;
        @group(0) @binding(0) var<storage, read_write> o: u32;
        @compute @workgroup_size(1) fn d0() { o = c[0].y; }";
    let found = arguments(&only_entry(wgsl_container(&[source], &[0])));
    assert_eq!(found.len(), 5);
    assert_eq!([&found[0], &found[2]], ["o: u32 buffer 0.0", "constant1: u32 1xu32 block 3.0+4"]);
}

#[test]
fn iree_kernels_take_the_buffers_and_constants_of_their_cases() {
    for (name, case, bytes) in cases().into_iter().filter(|(name, ..)| name.starts_with("iree")) {
        let entry = load(bytes).unwrap().entry_points.remove(0);
        let buffers = (0..case["bindings"].as_array().unwrap().len()).map(|index| match entry.address_table {
            Some(_) => (format!("arg{index}"), Place::AddressTable(index as u32)),
            None => (format!("arg{index}"), Place::Binding(Slot { set: 0, binding: index as u32 })),
        });
        let start = if entry.address_table.is_some() { 32 } else { 0 };
        let constants = (0..case["constants"].as_array().unwrap().len() as u32)
            .map(|index| (format!("constant{index}"), Place::Push(start + 4 * index)));
        let found: Vec<_> = entry.arguments.iter().map(|it| (it.name.clone(), it.place)).collect();
        assert_eq!(found, buffers.chain(constants).collect::<Vec<_>>(), "{name}");
    }
}

fn image(dimensions: u8, arrayed: bool, texel: ScalarKind, format: Option<&str>) -> ImageType {
    ImageType { dimensions, arrayed, texel, format: format.map(|name| ImageFormat::from_name(name).unwrap()) }
}

fn kinds(entry: &EntryPoint) -> Vec<BindingKind> {
    entry.bindings.iter().map(|binding| binding.kind).collect()
}

#[test]
fn glsl_images_have_their_types_and_access() {
    let source = "layout(binding = 0) uniform itexture3D volume;
        layout(binding = 1) uniform sampler how;
        layout(binding = 2) uniform sampler2DArray both;
        layout(binding = 3, rg16_snorm) uniform image1D line;
        layout(binding = 4) uniform writeonly uimage2D result;
        layout(binding = 5) uniform textureBuffer texels;
        layout(binding = 6, r32ui) uniform uimageBuffer counts;
        void main() {
            vec4 sum = textureLod(isampler3D(volume, how), vec3(0), 0) + textureLod(both, vec3(0), 0);
            imageStore(result, imageSize(result) - 1, uvec4(sum + imageLoad(line, 0) + texelFetch(texels, 0)));
            imageAtomicAdd(counts, 0, 1);
        }";
    let program = load(glsl("vulkan1.1", source)).unwrap();
    let entry = &program.entry_points[0];
    assert_eq!(
        kinds(entry),
        [
            BindingKind::SampledImage(image(3, false, ScalarKind::Signed, None)),
            BindingKind::Sampler,
            BindingKind::CombinedImage(image(2, true, ScalarKind::Float, None)),
            BindingKind::StorageImage(image(1, false, ScalarKind::Float, Some("rg16_snorm"))),
            BindingKind::StorageImage(image(2, false, ScalarKind::Unsigned, None)),
            BindingKind::UniformTexels(image(1, false, ScalarKind::Float, None)),
            BindingKind::StorageTexels(image(1, false, ScalarKind::Unsigned, Some("r32ui"))),
        ]
    );
    assert_eq!(access(entry), "0.0r 0.1r 0.2r 0.3r 0.4w 0.5r 0.6rw");
    assert_eq!(feature_list(entry), "shaderStorageImageWriteWithoutFormat");
    assert_eq!(arguments(entry)[2], "both: sampler2DArray image 0.2");
    assert_faithful("images", &program, 0);
}

#[test]
fn wgsl_images_keep_their_types_in_spirv() {
    let source = "@group(0) @binding(0) var picture: texture_2d_array<f32>;
        @group(0) @binding(1) var how: sampler;
        @group(1) @binding(0) var line: texture_1d<i32>;
        @group(1) @binding(1) var result: texture_storage_3d<rg16uint, write>;
        @group(1) @binding(2) var row: texture_storage_1d<r32float, read_write>;
        @compute @workgroup_size(1) fn main() {
            let sum = textureSampleLevel(picture, how, vec2f(), 0, 0) + textureLoad(row, 0);
            textureStore(row, 1, sum);
            textureStore(result, textureDimensions(result) - 1, vec4u(textureLoad(line, 0, 0)));
        }";
    let program = load(source).unwrap();
    let entry = &program.entry_points[0];
    assert_eq!(
        kinds(entry),
        [
            BindingKind::SampledImage(image(2, true, ScalarKind::Float, None)),
            BindingKind::Sampler,
            BindingKind::SampledImage(image(1, false, ScalarKind::Signed, None)),
            BindingKind::StorageImage(image(3, false, ScalarKind::Unsigned, Some("rg16ui"))),
            BindingKind::StorageImage(image(1, false, ScalarKind::Float, Some("r32f"))),
        ]
    );
    assert_eq!(access(entry), "0.0r 0.1r 1.0r 1.1w 1.2rw");
    assert_faithful("images", &program, 0);
}

#[test]
fn images_that_cannot_be_bound_are_refused_by_name() {
    for (glsl_type, size, wgsl_type, what) in [
        ("uniform samplerCube", "textureSize(it, 0)", "texture_cube<f32>", "a cube image"),
        ("uniform sampler2DShadow", "textureSize(it, 0)", "texture_depth_2d", "a depth image"),
        ("uniform sampler2DMS", "textureSize(it)", "texture_multisampled_2d<f32>", "a multisampled image"),
        (
            "layout(rgb10_a2) uniform image2D",
            "imageSize(it)",
            "texture_storage_2d<rgb10a2unorm, write>",
            "an image of format",
        ),
    ] {
        let wanted = format!("`it` at set 0, binding 1 is {what}");
        let source = format!("layout(binding = 1) {glsl_type} it; shared ivec2 s; void main() {{ s = {size}; }}");
        assert_refused(load(glsl("vulkan1.1", &source)), Code::Unimplemented, &wanted);
        let source = format!(
            "@group(0) @binding(1) var it: {wgsl_type}; @compute @workgroup_size(1) fn main() {{ _ = textureDimensions(it); }}"
        );
        // WGSL can still be translated, and every device refuses it by this name.
        let kind = what.split(' ').nth(1).unwrap();
        assert!(only_entry(source).features.iter().any(|it| it.contains(kind) && it.contains("translation only")));
    }
}
