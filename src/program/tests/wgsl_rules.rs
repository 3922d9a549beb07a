//! What WGSL is refused, what gets a warning, and where the messages point.

use super::*;
use crate::program::Subgroups;

/// The body is on line 3, from column 1.
fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "{declarations} @group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {{
{body} }}"
    )
}

fn warnings(declarations: &str, body: &str) -> Vec<String> {
    load(kernel(declarations, body)).unwrap().warnings().map(String::from).collect()
}

#[test]
fn errors_point_at_the_users_text_after_passes_have_changed_it() {
    for (body, wanted) in [
        ("let a = 1 + 2 * 3; /* é */ o[a] = nothing;", "at 3:35: no definition"),
        ("var v = vec4(0x1p3); v.zx = vec2(1); v.x = vec2(1, 2).nope;", "at 3:44: invalid field accessor `nope`"),
        ("let a = 1; a = 2;", "at 3:12: "),
        ("let a = 1; let a = 2;", "at 3:16: redefinition"),
        ("{ const a = 1; } o[0] = a + 1;", "at 3:25: no definition"),
        ("o[0] = 1 + 7 / (2 - 2);", "at 3:12: a constant expression divides by zero"),
        ("o[0] = i / (2 - 2);", "Division by zero"),
        ("o[0] = 3u << 31;", "at 3:8: a constant expression shifts 3 left by 31"),
        ("const a = bitcast<f32>(0x7f800000u);", "at 3:11: "),
        ("var v = vec2(1); v.xx = v;", "at 3:18: "),
        ("var a: array<i32, 2>; put(&a[i]);", "at 3:28: expected `ptr<function, u32>`"),
        ("o[0] = 1 +;", "at 3:11: "),
    ] {
        let source = kernel("enable subgroups; fn put(p: ptr<function, u32>) { *p = 1; }", body);
        assert_refused(load(source), Code::InvalidArgument, wanted);
    }
    let open_ended = kernel("fn f(n: u32) -> u32 { loop { if n > 1 { break; } return 1; } }", "o[0] = f(i);");
    assert_refused(load(open_ended), Code::InvalidArgument, "`return` expression");
}

#[test]
fn what_the_standard_rejects_and_halyard_runs_gets_a_warning() {
    let wait = "fn wait(n: u32) { if n > 0 { storageBarrier(); } }";
    for (declarations, body, wanted) in [
        ("enable subgroups;", "o[0] = u32(f16(i));", "at 3:12: the standard needs `enable f16;`"),
        ("", "o[0] = subgroupAdd(i);", "at 3:8: the standard needs `enable subgroups;`"),
        (
            "enable subgroups;",
            "let lane = 1u; o[0] = subgroupBroadcast(i, lane);",
            "at 3:44: the standard needs a `const`",
        ),
        ("", "o[0] = i << 1 | i;", "at 3:15: the standard needs parentheses"),
        ("", "o[0] = u32(f32(i) < bitcast<f32>(0x7f800000u));", "at 3:21: a constant expression comes to inf"),
        ("", "if i < 3 { workgroupBarrier(); }", "at 3:12: only some"),
        ("", "if i < 3 { return; } workgroupBarrier();", "at 3:22: only some"),
        ("", "for (var k = 0u; k < o[0]; k++) { workgroupBarrier(); }", "only some"),
        ("", "var n = 0u; loop { workgroupBarrier(); if n > 3 { break; } n += i; }", "only some"),
        (wait, "wait(i);", "at 1:30: only some"),
        (wait, "if i == 0 { wait(1); }", "at 1:30: only some"),
    ] {
        let found = warnings(declarations, body);
        assert!(matches!(&found[..], [only] if only.contains(wanted)), "{body}: {found:?}");
    }
}

#[test]
fn barriers_that_every_invocation_reaches_get_none() {
    let declarations = "@group(0) @binding(1) var<storage> n: u32; var<workgroup> w: u32;
        fn wait(n: u32, unused: u32) { if n > 0 { storageBarrier(); } }";
    for body in [
        "if i < 3 { o[i] = 1; } workgroupBarrier();",
        "for (var k = i; k < n; k += 8) { if o[k] == 0 { break; } } workgroupBarrier();",
        "if group.x > n { return; } for (var k = 0u; k < n; k++) { workgroupBarrier(); }",
        "if workgroupUniformLoad(&w) > 0 { wait(arrayLength(&o), i); }",
    ] {
        assert_eq!(warnings(declarations, body), [""; 0], "{body}");
    }
}

#[test]
fn only_an_override_that_guards_a_lane_lifts_the_subgroup_check() {
    let declarations =
        "enable subgroups; override n = 1u; fn swap(x: u32) -> u32 { return subgroupShuffleXor(x, 16); }";
    for (body, least) in [
        ("o[0] = swap(i) * n;", 32),
        ("if n > 1 { o[1] = 1; } o[0] = swap(i);", 32),
        ("if i >= n { return; } o[0] = swap(i);", 32),
        ("let mask = 8u; o[0] = subgroupShuffleXor(i, mask) * n;", 16),
        ("if n > 16 { o[0] = swap(i); } o[1] = subgroupShuffleXor(i, 2);", 4),
        ("if n < 32 { return; } o[0] = swap(i);", 1),
        ("o[0] = subgroupShuffleXor(i, n);", 1),
    ] {
        assert_eq!(only_entry(kernel(declarations, body)).subgroups, Subgroups::AtLeast(least), "{body}");
    }
}

#[test]
fn only_a_specialisation_constant_that_guards_a_lane_lifts_the_subgroup_check() {
    for (body, least) in [
        ("if (WIDE) o = 1; o = swap(o);", 32),
        ("if (WIDE) o = swap(o); o = subgroupShuffleXor(o, 2);", 4),
        ("if (!WIDE) return; o = swap(o);", 1),
    ] {
        let source = format!(
            "#extension GL_KHR_shader_subgroup_shuffle : require
            layout(constant_id = 0) const bool WIDE = true; layout(binding = 0) buffer B {{ uint o; }};
            uint swap(uint x) {{ return subgroupShuffleXor(x, 16); }} void main() {{ {body} }}"
        );
        assert_eq!(only_entry(glsl("vulkan1.1", &source)).subgroups, Subgroups::AtLeast(least), "{body}");
    }
}

#[test]
fn passes_that_copy_code_have_limits() {
    let chain = |link: &dyn Fn(usize) -> String| (0..40).map(link).collect::<String>();
    let aliases = chain(&|n| format!("alias A{} = array<A{n}, 1 + u32(A{n}()[0] == A{n}()[0])>;", n + 1));
    assert_refused(
        load(kernel(&format!("alias A0 = array<u32, 1>; {aliases}"), "")),
        Code::ResourceExhausted,
        "aliases",
    );

    let wide = |n| format!("struct S{} {{ {} }}", n + 1, (0..15).map(|m| format!("m{m}: S{n},")).collect::<String>());
    let calls = |n| (0..15).map(|m| format!("f{n}(&p.m{m});")).collect::<String>();
    let functions = |n| format!("fn f{}(p: ptr<private, S{}>) {{ {} }}", n + 1, n + 1, calls(n));
    let declarations: String = (0..3).map(|n| wide(n) + &functions(n)).collect();
    let leaf = format!("struct S0 {{ a: u32 }} fn f0(p: ptr<private, S0>) {{ {} }}", "p.a += 1;".repeat(500));
    let source = kernel(&format!("{leaf} {declarations} var<private> all: array<S3, 1>;"), "f3(&all[0]);");
    assert_refused(load(source), Code::ResourceExhausted, "each place that they are passed");
}

#[test]
fn a_list_of_comparisons_is_read_in_linear_time() {
    let list = "i < n, ".repeat(200);
    assert_eq!(access(&only_entry(kernel("", &format!("let n = o[1]; o[0] = u32(array({list})[i]);")))), "0.0rw");
}
