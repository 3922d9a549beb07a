//! What is generated is loaded again, which validates it and reflects on it.

use super::*;
use crate::program::spirv::words;
use crate::program::tests::{access, assemble, cases, glsl, load, many_kernels, only_entry, wgsl_container};
use crate::program::{Constants, EntryPoint, Program, Slot};
use rspirv::spirv::Op;

const TARGET: VulkanTarget = VulkanTarget {
    max_push_constant_size: 128,
    checked: false,
    keep_uniform_constants: false,
    zero_initializes_workgroups: false,
    distrusts_read_only: false,
};

pub fn translate(program: &Program, entry: usize, change: impl FnOnce(&mut VulkanTarget)) -> VulkanCode {
    let mut target = TARGET;
    change(&mut target);
    vulkan_code(program, entry, &[].into(), &target).unwrap()
}

fn reflect(code: &VulkanCode) -> EntryPoint {
    only_entry(bytemuck::cast_slice(&code.words))
}

fn count(code: &VulkanCode, op: Op) -> usize {
    words::instructions(&code.words).filter(|instruction| words::opcode(instruction) == Some(op)).count()
}

/// The generated code must be the same kernel, and need nothing that was not announced.
pub fn assert_faithful(name: &str, program: &Program, entry: usize) {
    let code = translate(program, entry, |_| ());
    let (before, after) = (&program.entry_points[entry], reflect(&code));
    let moved = before.bindings.iter().zip(&code.bindings).map(|(it, new)| (0, new.unwrap(), it.kind, it.writes));
    let found = after.bindings.iter().map(|it| (it.slot.set, it.slot.binding, it.kind, it.writes));
    assert_eq!(found.collect::<Vec<_>>(), moved.collect::<Vec<_>>(), "{name}");
    assert_eq!(
        (&after.symbol, after.workgroup_size, after.workgroup_memory, after.push_constant_size),
        (&code.symbol, before.workgroup_size, before.workgroup_memory, code.push_constant_size),
        "{name}"
    );
    assert!(after.features.is_subset(&before.features), "{name}: {:?} in {:?}", after.features, before.features);
}

#[test]
fn a_subgroup_barrier_is_valid_for_vulkan() {
    let source = "fn wait() { if true { subgroupBarrier(); } } @compute @workgroup_size(8) fn main() { wait(); }";
    assert_faithful("barrier", &load(source).unwrap(), 0);
}

#[test]
fn every_corpus_kernel_keeps_its_interface() {
    for (name, _, bytes) in cases() {
        assert_faithful(&name, &load(bytes).unwrap(), 0);
    }
}

#[test]
fn wgsl_needs_only_the_features_that_it_announces() {
    for (held, body) in [
        ("u32", "o[0] = dot4U8Packed(o[1], pack4xU8(vec4(o[2]))) + pack2x16float(vec2(f32(o[3])));"),
        ("u32", "o[0] = subgroupBroadcast(o[1], 1u) + subgroupBallot(subgroupAny(o[2] > 0)).x + quadSwapX(o[3]);"),
        ("u32", "o[0] = subgroupBroadcastFirst(o[1]) + subgroupShuffleUp(o[1], 1u);"),
        ("f16", "o[0] = subgroupAdd(o[1]);"),
        ("f32", "o[0] = quantizeToF16(o[1]);"),
        ("i64", "o[0] = o[1] / o[2];"),
        ("atomic<u64>", "atomicMax(&o[0], 1lu);"),
        ("atomic<f32>", "atomicAdd(&o[0], 1); atomicStore(&o[1], atomicLoad(&o[2]));"),
    ] {
        let source = format!(
            "enable f16; @group(2) @binding(9) var<storage, read_write> o: array<{held}>;
            @compute @workgroup_size(4) fn main() {{ {body} }}"
        );
        assert_faithful(body, &load(source).unwrap(), 0);
    }
}

#[test]
fn sparse_sets_and_aliases_are_renumbered_in_place() {
    let bytes = glsl(
        "vulkan1.2",
        "layout(set = 3, binding = 1) buffer A { float a[]; }; layout(set = 3, binding = 1) buffer Alias { uint b[]; };
        layout(set = 0, binding = 0) buffer Unused { float u; }; layout(set = 1, binding = 40) buffer C { float c; };
        void main() { a[b[0]] = c; }",
    );
    let code = translate(&load(&bytes).unwrap(), 0, |_| ());
    assert_eq!((code.words.len() * 4, access(&reflect(&code))), (bytes.len(), "0.0r 0.1rw".into()));
}

#[test]
fn a_kernel_does_not_carry_its_neighbours() {
    let (few, many) = (load(many_kernels(3)).unwrap(), load(many_kernels(300)).unwrap());
    assert_eq!(translate(&many, 99, |_| ()).words.len(), translate(&few, 2, |_| ()).words.len());
    assert_faithful("k299", &many, 299);

    let clspv = load(std::fs::read(crate::program::tests::corpus("clspv/two_kernels_a/kernel.spv")).unwrap()).unwrap();
    assert_faithful("first", &clspv, 0);
    assert_faithful("second", &clspv, 1);
}

#[test]
fn uniform_constants_are_pushed_when_they_can_be() {
    let pushed = |vectors: u32, value: &str, keep: bool| {
        let source = format!(
            "struct Block {{ words: array<vec4u, {vectors}> }} @group(3) @binding(0) var<uniform> c: Block;
            @group(1) @binding(4) var<storage, read_write> o: array<u32>;
            fn value() -> u32 {{ return {value}; }} @compute @workgroup_size(1) fn d0() {{ o[0] = value(); }}"
        );
        let program = load(wgsl_container(&[&source], &[0])).unwrap();
        let code = translate(&program, 0, |target| target.keep_uniform_constants = keep);
        let after = reflect(&code);
        assert_eq!(after.push_constant_size, code.push_constant_size);
        (code.bindings, code.constants, code.push_constant_size, after.bindings.len())
    };
    let kept = (vec![Some(0), Some(1)], Constants::Uniform(Slot { set: 3, binding: 0 }), 0, 2);
    assert_eq!(pushed(8, "c.words[7u][2u] + c.words[0].x", false), (vec![Some(0), None], Constants::Push, 128, 1));
    assert_eq!(pushed(8, "c.words[7].z", true), kept);
    assert_eq!(pushed(9, "c.words[7].z", false), kept);
    assert_eq!(pushed(8, "c.words[o[1]].z", false), kept);
}

#[test]
fn checks_are_optional_and_defined_results_are_not() {
    let program = load(
        "@group(0) @binding(0) var<storage, read_write> o: array<u32>; var<workgroup> tile: array<u32, 8>;
        @compute @workgroup_size(1) fn main() { for (var i = 0u; i < o[0]; i++) { o[i] = tile[i] / o[1]; } }",
    )
    .unwrap();
    let (plain, checked) = (translate(&program, 0, |_| ()), translate(&program, 0, |target| target.checked = true));
    assert_eq!((count(&plain, Op::ArrayLength), count(&plain, Op::ExtInst)), (0, 0));
    assert_eq!((count(&checked, Op::ArrayLength), count(&checked, Op::ExtInst)), (3, 4));
    assert_eq!((count(&plain, Op::Select), count(&plain, Op::ControlBarrier)), (1, 1));

    let native = translate(&program, 0, |target| target.zero_initializes_workgroups = true);
    assert_eq!(count(&native, Op::ControlBarrier), 0);
    assert!(reflect(&native).features.contains("shaderZeroInitializeWorkgroupMemory"));
}

/// How many loops get a bound, and how many indices a clamp, under `checked`.
fn checks(body: &str) -> (usize, usize) {
    let source = format!(
        "var<private> n: u32; var<private> a: array<u32, 16>; fn change(p: ptr<function, u32>) {{ *p = n; }}
        @compute @workgroup_size(4, 2) fn main(@builtin(local_invocation_id) id: vec3u) {{ {body} }}"
    );
    let program = load(source).unwrap();
    let [plain, checked] = [false, true].map(|on| translate(&program, 0, |target| target.checked = on));
    let added = |op| count(&checked, op) - count(&plain, op);
    (added(Op::ULessThan) / 2, added(Op::ExtInst))
}

#[test]
fn a_loop_that_must_end_and_an_index_that_must_fit_are_not_checked() {
    for body in [
        "for (var k = 0u; k < 4; k++) { for (var j = 0; j <= 3; j++) { a[k * 4 + u32(j)] = n; } }",
        "for (var k = id.x; k < 16; k += 4) { a[k] = a[n % 16] + a[n & 15] + a[min(n, 15)] + a[n >> 28]; }",
        "for (var k = 8u; k > 0; k >>= 1) { a[k + id.y * 7] = 1; }",
        "let last = 15; for (var k = last; k >= 0; k--) { a[k] = 1; }",
        "var k = 0u; while k < n { k++; }",
    ] {
        assert_eq!(checks(body), (0, 0), "{body}");
    }
}

#[test]
fn a_loop_that_may_not_end_and_an_index_that_may_not_fit_are_checked() {
    for (body, wanted) in [
        ("for (var k = 0u; k <= 16; k++) { a[k] = 1; }", (0, 1)),
        ("for (var k = -1; k < 16; k++) { a[k] = 1; }", (0, 1)),
        ("for (var k = 0u; k < 16; k++) { a[k - 1] = a[id.x * 6]; }", (0, 2)),
        ("var k = 0u; while k < 16 { k++; a[k] = 1; }", (0, 1)),
        ("var k = 0u; for (; k < 16; k++) {} a[k] = 1;", (0, 1)),
        ("for (var k = 0u; k <= n; k++) {}", (1, 0)),
        ("for (var k = 0u; k < n; k += 2) {}", (1, 0)),
        ("for (var k = 0u; k < 16; k += n) {}", (1, 0)),
        ("for (var k = 4u; k >= 0; k--) {}", (1, 0)),
        ("for (var k = 0u; k < 16; k++) { k = n; a[k] = 1; }", (1, 1)),
        ("for (var k = 0u; k < 16; k++) { change(&k); a[k] = 1; }", (1, 1)),
        ("var k = 0u; while k < 16 { if n > 0 { continue; } k++; }", (1, 0)),
        ("var k = 0u; while k < 16 { if n > 0 { k++; } }", (1, 0)),
        ("var k = 0u; let first = k; while k < 16 { k = first + 1; }", (1, 0)),
    ] {
        assert_eq!(checks(body), wanted, "{body}");
    }
}

#[test]
fn overrides_are_applied_to_wgsl() {
    let program = load("@id(7) override n: u32; @compute @workgroup_size(n, 2) fn main() {}").unwrap();
    assert_eq!(
        reflect(&vulkan_code(&program, 0, &[(7, 24), (8, 1)].into(), &TARGET).unwrap()).workgroup_size,
        [24, 2, 1]
    );
    assert!(vulkan_code(&program, 0, &[].into(), &TARGET).unwrap_err().message().contains("`n`"));
}

#[test]
fn only_a_loop_that_updates_in_place_loses_its_read_only_hints() {
    let hints = |body: &str, distrusts_read_only| {
        let source = format!(
            "@group(0) @binding(0) var<storage> a: array<f32>;
             @group(0) @binding(1) var<storage, read_write> c: array<f32>;
             @group(0) @binding(2) var image: texture_storage_2d<r32float, read>;
             @compute @workgroup_size(1) fn main() {{ c[1] = textureLoad(image, vec2u()).x; {body} }}"
        );
        let code = translate(&load(&source).unwrap(), 0, |target| target.distrusts_read_only = distrusts_read_only);
        assert_eq!(reflect(&code).bindings.len(), 3);
        let hint = rspirv::spirv::Decoration::NonWritable as u32;
        words::instructions(&code.words).filter(|it| words::opcode(it) == Some(Op::Decorate) && it[2] == hint).count()
    };
    let in_place = "for (var k = 0; k < 9; k++) { c[0] += a[k]; }";
    assert_eq!((hints(in_place, false), hints(in_place, true)), (2, 1));
    assert_eq!(hints("c[0] += a[0];", true), 2);
    assert_eq!(hints("for (var k = 0; k < 9; k++) { c[k] = a[k]; }", true), 2);
}

#[test]
fn a_convolution_that_loses_its_hints_keeps_its_sum_in_a_register() {
    let file = include_bytes!("../../ctests/corpus/iree/conv2d-314/executable.fb");
    let program = Program::load(file, None, &crate::Options::default()).unwrap();
    let [plain, changed] = [false, true].map(|on| translate(&program, 0, |target| target.distrusts_read_only = on));
    assert_eq!(reflect(&changed).bindings.len(), 3);
    // The sum, and whether it has been assigned. The corpus's `.forced` tests check the values.
    assert_eq!(count(&changed, Op::Variable), count(&plain, Op::Variable) + 2);
}

#[test]
fn only_scans_of_bytes_are_widened() {
    for (bits, conversions) in [(8, 1), (16, 0)] {
        let module = assemble(&format!(
            r#"OpCapability Shader
            OpCapability Int8
            OpCapability Int16
            %glsl = OpExtInstImport "GLSL.std.450"
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main"
            OpExecutionMode %main LocalSize 1 1 1
            %void = OpTypeVoid
            %signature = OpTypeFunction %void
            %byte = OpTypeInt 8 1
            %scanned = OpTypeInt {bits} 0
            %one = OpConstant %scanned 1
            %main = OpFunction %void None %signature
            %start = OpLabel
            %found = OpExtInst %scanned %glsl FindILsb %one
            OpReturn
            OpFunctionEnd"#
        ));
        let mut code = translate(&load(&module).unwrap(), 0, |_| ());
        super::bit_scans::widen(&mut code.words).unwrap();
        // The `hardware.nvidia` tests check the values.
        assert_eq!([Op::UConvert, Op::SConvert].map(|op| count(&code, op)), [conversions; 2]);
        assert_eq!(reflect(&code).workgroup_size, [1; 3]);
    }
}

#[test]
fn invocations_that_would_all_add_to_one_element_add_once() {
    let kernel = |built_in: &str, update: &str| {
        assemble(&format!(
            r#"OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main" %id
            OpExecutionMode %main LocalSize 1 1 64
            OpDecorate %id BuiltIn {built_in}
            OpDecorate %block Block
            OpMemberDecorate %block 0 Offset 0
            OpDecorate %sum DescriptorSet 0
            OpDecorate %sum Binding 0
            %void = OpTypeVoid  %function = OpTypeFunction %void  %uint = OpTypeInt 32 0  %ids = OpTypeVector %uint 3
            %0 = OpConstant %uint 0  %1 = OpConstant %uint 1  %block = OpTypeStruct %uint
            %to_ids = OpTypePointer Input %ids  %id = OpVariable %to_ids Input  %to_uint = OpTypePointer StorageBuffer %uint
            %to_block = OpTypePointer StorageBuffer %block  %sum = OpVariable %to_block StorageBuffer
            %main = OpFunction %void None %function  %start = OpLabel  %place = OpAccessChain %to_uint %sum %0
            {update}
            OpReturn OpFunctionEnd"#
        ))
    };
    let are_identical = |code: Vec<u8>| {
        redundant::has_identical_invocations(&Program::load(&code, None, &crate::Options::default()).unwrap(), 0)
            .unwrap()
    };
    let add = "%old = OpLoad %uint %place  %new = OpIAdd %uint %old %1  OpStore %place %new";
    assert!(are_identical(kernel("WorkgroupId", add)));
    assert!(!are_identical(kernel("LocalInvocationId", add)));
    assert!(!are_identical(kernel("WorkgroupId", "%old = OpAtomicIAdd %uint %place %1 %0 %1")));

    for portable in [false, true] {
        let options = crate::Options { portable, ..Default::default() };
        let (device, mut sum) = (crate::Device::open(&options).unwrap(), [0; 4]);
        let program = Program::load(&kernel("WorkgroupId", add), None, &options).unwrap();
        let (mut kernel, buffer) = (crate::Kernel::new(&device, program.into(), 0).unwrap(), device.buffer(4).unwrap());
        buffer.clear().unwrap();
        kernel.set(0, crate::Value::Buffer(&buffer)).unwrap();
        kernel.run(crate::Launch::Groups([1; 3])).unwrap();
        buffer.read(0, &mut sum).unwrap();
        assert_eq!(u32::from_le_bytes(sum), 1);
    }
}

#[test]
fn translated_text_says_which_subgroup_size_it_needs_and_leaves_users_names_alone() {
    let source = "@group(0) @binding(0) var<storage, read_write> o: u32; fn my_subgroupBallot() -> u32 { return 1; }
        @compute @workgroup_size(64) fn main() { o = subgroupBroadcast(my_subgroupBallot(), 63u); }";
    let (program, options) = (load(source).unwrap(), crate::Options::default());
    let wgsl = portable::to_wgsl(&program, 0, &options).unwrap();
    for text in [&wgsl, &msl::from_program(&program, 0, &options).unwrap().source] {
        assert!(text.starts_with("// This kernel is right only with subgroups of at least 64."), "{text}");
    }
    load(wgsl).unwrap();
}
