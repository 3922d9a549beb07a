//! Reflection on SPIR-V from glslang and the assembler.

use super::*;
use crate::cache;
use crate::program::{BindingKind, Subgroups, disassemble_spirv, spirv_words, validate_spirv};

const OUTPUT: &str = "layout(binding = 0) buffer Out { float o[]; };";

fn kernel(declarations: &str, body: &str) -> Vec<u8> {
    glsl("vulkan1.1", &format!("{declarations}\n{OUTPUT}\nvoid main() {{ {body} }}"))
}

#[test]
fn access_follows_the_code_and_not_the_declarations() {
    let source = "layout(local_size_x = 8, local_size_y = 4) in;
        layout(set = 2, binding = 7) buffer A { vec4 head; float a[]; };
        layout(set = 2, binding = 7) buffer Alias { uint alias[]; };
        layout(binding = 1) buffer B { uint counter; };
        layout(binding = 2) buffer Unused { uint unused; };
        layout(binding = 3) buffer Measured { uint measured[]; };
        layout(binding = 4) uniform U { float scale; layout(row_major) mat2x3 m; } u;
        layout(push_constant) uniform P { layout(offset = 16) uint n; };
        shared vec3 tile[10];
        void deep() { alias[n] = atomicAdd(counter, measured.length()); }
        void main() { tile[n] = vec3(a[0] * u.scale); deep(); }";
    for environment in ["vulkan1.0", "vulkan1.2"] {
        let entry = only_entry(glsl(environment, source));
        assert_eq!(access(&entry), "0.1rw 0.3 0.4r 2.7rw");
        assert_eq!(entry.bindings.iter().map(|it| it.min_size).collect::<Vec<_>>(), [4, 0, 56, 16]);
        assert_eq!(
            (entry.bindings[0].kind, entry.bindings[2].kind),
            (BindingKind::StorageBuffer, BindingKind::UniformBuffer)
        );
        assert_eq!((entry.workgroup_size, entry.push_constant_size, entry.workgroup_memory), ([8, 4, 1], 20, 160));
    }
}

#[test]
fn each_of_many_kernels_has_only_its_own_binding() {
    let program = load(many_kernels(500)).unwrap();
    assert_eq!(program.entry_points.len(), 500);
    for (n, entry) in program.entry_points.iter().enumerate() {
        assert_eq!((entry.name.clone(), access(entry)), (format!("k{n}"), format!("1.{n}w")));
    }
}

#[test]
fn specialisation_changes_workgroup_size_and_memory() {
    let declarations = "layout(local_size_x_id = 3, local_size_y = 2) in; layout(constant_id = 9) const int pad = -1;
        shared float tile[int(gl_WorkGroupSize.x) * 4 + pad / 2 + 2];";
    for environment in ["vulkan1.1", "vulkan1.3"] {
        let source = format!("{declarations} {OUTPUT} void main() {{ o[0] = tile[0]; }}");
        let program = load(glsl(environment, &source)).unwrap();
        let entry = &program.entry_points[0];
        let constants: Vec<_> = entry.specializations.iter().map(|it| (it.id, it.default)).collect();
        assert_eq!(constants, [(3, Some(1)), (9, Some(0xFFFF_FFFF))]);
        assert_eq!(entry.features.contains("maintenance4"), environment == "vulkan1.3");
        assert_eq!(program.specialized_shape(0, &[(77, 1)].into()).unwrap(), ([1, 2, 1], 24));
        assert_eq!(program.specialized_shape(0, &[(3, 16), (9, -8i32 as u64)].into()).unwrap(), ([16, 2, 1], 248));
        assert_refused(program.specialized_shape(0, &[(3, 0)].into()), Code::InvalidArgument, "[0, 2, 1]");
        assert_refused(program.specialized_shape(1, &[].into()), Code::OutOfRange, "has 1");
    }
}

#[test]
fn features_have_the_names_of_vulkan() {
    let needs = |extension: &str, declarations: &str, body: &str| {
        feature_list(&only_entry(kernel(&format!("#extension GL_{extension} : require\n{declarations}"), body)))
    };
    let layout = "EXT_scalar_block_layout";
    assert_eq!(
        needs(layout, "layout(binding = 1, scalar) buffer B { vec3 b[]; };", "o[0] = b[1].x;"),
        "scalarBlockLayout"
    );
    let uniform = "layout(binding = 1, std430) uniform B { float b[4]; };";
    assert_eq!(needs(layout, uniform, "o[0] = b[1];"), "uniformBufferStandardLayout");
    assert_eq!(
        needs("EXT_shader_atomic_float", "shared float s;", "atomicAdd(s, 1.0);"),
        "shaderBufferFloat32AtomicAdd shaderSharedFloat32AtomicAdd"
    );
    assert_eq!(
        needs("EXT_shader_realtime_clock", "", "o[0] = clockRealtime2x32EXT().x;"),
        "SPV_KHR_shader_clock ShaderClockKHR shaderDeviceClock"
    );
    assert_eq!(feature_list(&only_entry(glsl("vulkan1.2", "void main() {}"))), "spirv1.5");
}

#[test]
fn only_unguarded_constant_lanes_raise_the_subgroup_size() {
    let extensions = ["arithmetic", "shuffle", "shuffle_relative", "clustered"]
        .map(|class| format!("#extension GL_KHR_shader_subgroup_{class} : require\n"))
        .concat();
    for (body, least) in [
        ("o[0] = subgroupAdd(o[1]);", 1),
        ("o[0] = subgroupShuffleXor(o[1], 16);", 32),
        ("o[0] = subgroupShuffleDown(o[1], 4);", 8),
        ("o[0] = subgroupShuffleUp(o[1], 16);", 1),
        ("o[0] = subgroupClusteredAdd(o[1], 16);", 16),
        ("if (gl_SubgroupSize > 16) o[0] = subgroupShuffleXor(o[1], 16);", 1),
    ] {
        let entry = only_entry(kernel(&format!("{extensions}layout(local_size_x = 64) in;"), body));
        assert_eq!(entry.subgroups, Subgroups::AtLeast(least), "{body}");
    }
}

#[test]
fn what_cannot_be_bound_is_refused_by_name() {
    let array = kernel(
        "layout(constant_id = 0) const int N = 2; layout(binding = 1) buffer B { float b; } many[N];",
        "o[0] = many[1].b;",
    );
    assert_refused(load(array), Code::Unimplemented, "`many` at set 0, binding 1 is an array of descriptors");
}

#[test]
fn decoration_groups_apply_to_each_of_their_targets() {
    let entry = only_entry(assemble(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1\nOpName %set \"set\"
        OpDecorate %set DescriptorSet 2\n%set = OpDecorationGroup\nOpGroupDecorate %set %a %b
        OpDecorate %at Offset 16\n%at = OpDecorationGroup\nOpGroupMemberDecorate %at %block 0
        OpDecorate %a Binding 0\nOpDecorate %b Binding 1\nOpDecorate %block Block
        %void = OpTypeVoid\n%kernel = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n%block = OpTypeStruct %uint
        %pointer = OpTypePointer StorageBuffer %block
        %a = OpVariable %pointer StorageBuffer\n%b = OpVariable %pointer StorageBuffer
        %main = OpFunction %void None %kernel\n%start = OpLabel\nOpCopyMemory %b %a\nOpReturn\nOpFunctionEnd",
    ));
    assert_eq!((access(&entry).as_str(), entry.bindings[0].min_size), ("2.0r 2.1w", 20));
}

#[test]
fn validation_is_for_the_versions_given() {
    let vulkan = |minor: u32| 1 << 22 | minor << 12;
    let mut words = spirv_words(&glsl("vulkan1.0", "void main() {}")).unwrap();
    for (minor, spirv, too_early) in
        [(1, 0x10300, (0, 0x10300)), (1, 0x10400, (1, 0x10300)), (2, 0x10500, (1, 0x10500)), (3, 0x10600, (2, 0x10600))]
    {
        words[1] = spirv;
        validate_spirv(&words, vulkan(minor), spirv).unwrap();
        assert_refused(validate_spirv(&words, vulkan(too_early.0), too_early.1), Code::InvalidArgument, "version");
    }
}

#[test]
fn invalid_code_can_still_be_disassembled() {
    let text = disassemble_spirv(&spirv_words(&adding("", "%float")).unwrap()).unwrap();
    assert!(text.contains("= OpIAdd %float %uint_1 %uint_1"), "{text}");
    assert_refused(disassemble_spirv(&[]), Code::InvalidArgument, "at least 20");
}

#[test]
fn only_a_valid_modules_verdict_is_cached() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options { cache_dir: Some(folder.path().into()), ..Options::default() };
    let source = "#extension GL_EXT_scalar_block_layout : require
        layout(binding = 0, scalar) buffer B { vec3 v[]; }; void main() { v[1] = v[0]; }";
    let (bytes, before) = (glsl("vulkan1.1", source), cache::counts(cache::Kind::Verdict));
    for _ in 0..2 {
        assert_eq!(feature_list(&Program::load(&bytes, None, &options).unwrap().entry_points[0]), "scalarBlockLayout");
        assert_refused(Program::load(&adding("", "%float"), None, &options), Code::InvalidArgument, "OpIAdd");
    }
    let after = cache::counts(cache::Kind::Verdict);
    assert_eq!((after.hits - before.hits, after.stores - before.stores), (1, 1));
}

fn adding(decorations: &str, result_type: &str) -> Vec<u8> {
    assemble(&format!(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 5 1 1\n{decorations}
        %void = OpTypeVoid\n%kernel = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n%float = OpTypeFloat 32
        %one = OpConstant %uint 1\n%main = OpFunction %void None %kernel\n%start = OpLabel
        %sum = OpIAdd {result_type} %one %one\nOpReturn\nOpFunctionEnd"
    ))
}

#[test]
fn invalid_code_is_refused_with_the_diagnostic_unless_trusted() {
    assert_refused(load(adding("", "%float")), Code::InvalidArgument, "OpIAdd");
    let mut options = Options::default();
    options.set("disable_validation", "1").unwrap();
    assert_eq!(Program::load(&adding("", "%float"), None, &options).unwrap().entry_points[0].workgroup_size, [5, 1, 1]);
}

#[test]
fn a_wrap_hint_without_its_extension_is_dropped() {
    let hinted = adding("OpDecorate %sum NoSignedWrap", "%uint");
    assert_eq!(load(&hinted).unwrap().spirv(0).unwrap().words.len(), hinted.len() / 4 - 3);
}

#[test]
fn the_header_and_lengths_are_checked() {
    let good = adding("", "%uint");
    let with = |word: usize, value: u32| [&good[..4 * word], &value.to_le_bytes(), &good[4 * word + 4..]].concat();
    assert_refused(load(&good[..good.len() - 1]), Code::InvalidArgument, "multiple of 4");
    assert_refused(load(with(1, 0x0001_0700)), Code::InvalidArgument, "version 1.7");
    assert_refused(load(with(3, u32::MAX)), Code::ResourceExhausted, "id bound");
    assert_refused(load(with(5, 17)), Code::InvalidArgument, "word 5 has a length of 0");
    assert_refused(load(with(5, 0xFFFF_0011)), Code::InvalidArgument, "length of 65535");
    let swapped: Vec<u8> = good.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(only_entry(swapped).workgroup_size, [5, 1, 1]);
}

#[test]
fn types_that_double_at_each_level_are_refused() {
    let levels: String = (0..60).map(|n| format!("%t{} = OpTypeStruct %t{n} %t{n}\n", n + 1)).collect();
    assert_refused(load(assemble(&format!("%t0 = OpTypeInt 32 0\n{levels}"))), Code::ResourceExhausted, "members");
}
