//! The fault that each of `wgsl/passes` works around, in naga alone.
//!
//! When a new naga fails one of these, the pass that it names can go. The values that the passes give are checked by
//! the cases in `ctests/translate/cases`.

use super::load;
use crate::program::spirv::words;
use naga::back::{msl, spv, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use rspirv::spirv::Op;

fn kernel(declarations: &str, parameters: &str, body: &str) -> String {
    format!(
        "{declarations} @group(0) @binding(0) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(2, 2) fn main({parameters}) {{ let x = o[1]; {body} }}"
    )
}

fn read(source: &str) -> Option<(naga::Module, ModuleInfo)> {
    let ir = naga::front::wgsl::parse_str(source).ok()?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&ir).ok()?;
    Some((ir, info))
}

/// None if naga panics.
fn spirv(declarations: &str, body: &str) -> Option<Vec<u32>> {
    let (ir, info) = read(&kernel(declarations, "", body)).unwrap();
    let options = spv::Options { lang_version: (1, 3), ..Default::default() };
    std::panic::catch_unwind(|| spv::write_vec(&ir, &info, &options, None).unwrap()).ok()
}

fn metal(declarations: &str, body: &str) -> String {
    let (ir, info) = read(&kernel(declarations, "", body)).unwrap();
    let options = msl::Options { lang_version: (3, 0), fake_missing_bindings: true, ..Default::default() };
    msl::write_string(&ir, &info, &options, &Default::default()).unwrap().0
}

fn count(module: &[u32], op: Op) -> usize {
    words::instructions(module).filter(|line| words::opcode(line) == Some(op)).count()
}

#[test]
fn naga_refuses_what_each_pass_provides() {
    for (pass, declarations, parameters, body) in [
        ("constants", "const C = bitcast<u32>(1f);", "", "o[0] = C;"),
        ("constants", "", "", "o[0] = u32(mix(2.0, 4.0, 0.5));"),
        ("constants", "", "", "let zero = 0u; o[0] = x / zero;"),
        ("directives", "enable subgroups;", "", ""),
        ("directives", "requires subgroup_id;", "", ""),
        ("divisors", "", "", "o[0] = (vec2(x) / vec2(x, 0)).x;"),
        ("frexp", "enable f16;", "", "let exponent: i32 = frexp(f16(x)).exp;"),
        ("linear_indices", "", "@builtin(workgroup_index) i: u32", ""),
        ("pointers", "fn f(p: ptr<storage, u32, read_write>) { *p = 1; }", "", "f(&o[0]);"),
        ("returns", "fn f() -> u32 { loop { return 1; } }", "", "o[0] = f();"),
        ("subgroups", "", "", "o[0] = u32(subgroupElect());"),
        ("subgroups", "", "", "o[0] = subgroupBroadcast(x, 1);"),
        ("swizzles", "", "", "var v = vec3(x); v.zx = vec2(1u);"),
        ("syntax/print", "", "", "@diagnostic(off, derivative_uniformity) if x == 0 {}"),
        ("syntax/tokens", "", "", "o[0] = u32(i32(x)--4);"),
        ("validation", "", "@builtin(subgroup_invocation_id) lane: u32", ""),
        ("validation", "@group(0) @binding(1) var<uniform> u: array<u32, 4>;", "", "o[0] = u[x];"),
    ] {
        let source = kernel(declarations, parameters, body);
        assert!(read(&source).is_none(), "naga no longer needs `{pass}` for {source}");
        load(source).unwrap();
    }
}

#[test]
fn naga_writes_invalid_spirv_where_a_pass_mends_it() {
    for (pass, declarations, body) in [
        ("aliases", "alias Pair = array<u32, 2>;", "var a: array<u32, 2>; a = Pair(x, x); o[0] = a[x];"),
        ("constants", "", "var v = vec4(vec2u(), 7, 8); o[0] = v[x];"),
        ("frexp", "enable f16;", "o[0] = u32(frexp(f16(x)).exp);"),
        ("ir/barriers", "", "subgroupBarrier();"),
        ("vulkan/layouts", "var<workgroup> w: array<u32, 2>;", "o[0] = w[x];"),
        (
            "vulkan/mending",
            "@group(0) @binding(1) var t: texture_storage_2d_array<r32uint, write>;",
            "o[0] = textureNumLayers(t);",
        ),
    ] {
        let module = spirv(declarations, body).unwrap();
        assert!(load(bytemuck::cast_slice(&module)).is_err(), "naga no longer needs `{pass}`");
        crate::translate::tests::translate(&load(kernel(declarations, "", body)).unwrap(), 0, |_| ());
    }
}

#[test]
fn naga_panics_on_a_pointer_to_an_element() {
    assert!(spirv("fn f(p: ptr<function, u32>) { *p = 1; }", "var a: array<u32, 2>; f(&a[x]);").is_none());
}

#[test]
fn naga_forgets_the_alignment_of_a_nested_structure() {
    let (ir, _) = read("struct Inner { @align(16) a: u32 } struct Outer { first: u32, inner: Inner }").unwrap();
    let outer = ir.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Outer")).unwrap().1;
    assert!(matches!(&outer.inner, naga::TypeInner::Struct { members, .. } if members[1].offset == 4));
}

#[test]
fn naga_leaves_shifts_unmasked_and_zeroes_with_one_store() {
    assert_eq!(count(&spirv("", "o[0] = 1u << x;").unwrap(), Op::BitwiseAnd), 0);
    assert_eq!(count(&spirv("var<workgroup> w: array<u32, 4096>;", "o[0] = w[x];").unwrap(), Op::LoopMerge), 0);
}

#[test]
fn naga_writes_wgsl_without_layouts_and_with_types_that_have_no_name() {
    let declarations = "struct Wide { @size(12) a: u32 } var<private> w: Wide;";
    let (ir, info) = read(&kernel(declarations, "", "var parts = modf(f32(w.a));")).unwrap();
    let text = wgsl::write_string(&ir, &info, wgsl::WriterFlags::empty()).unwrap();
    assert!(!text.contains("@size") && text.contains("_modf_result"), "{text}");
}

#[test]
fn naga_writes_msl_that_ir_metal_must_prepare_for() {
    let twice = metal("", "o[0] = dot4U8Packed(x, x);");
    let declarations: Vec<_> = twice.lines().filter(|line| line.contains("as_type<packed_uchar4>")).collect();
    assert!(matches!(declarations[..], [first, second] if first == second), "{twice}");
    assert!(
        metal("@group(0) @binding(1) var<storage, read_write> v: vec3u;", "v = vec3(x);").contains("v = metal::uint3(")
    );
    assert!(metal("enable f16;", "o[0] = u32(modf(f16(x)).whole);").contains("naga_modf(float arg)"));
    assert!(metal("", "subgroupBarrier();").contains("simdgroup_barrier(metal::mem_flags::mem_threadgroup)"));
}

#[test]
fn the_parsers_own_tokens_misread_hexadecimal_floats() {
    let misread = wgsl_parse::parse_str("const a = 0x1p4;").unwrap().to_string();
    assert!(!misread.contains("16"), "wgsl-parse may no longer need `syntax/tokens`: {misread}");
}
