//! Reflection on WGSL, and its limits.

use super::*;
use crate::program::{Subgroups, limits};
use crate::translate::tests::translate;

fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "{declarations} @group(0) @binding(0) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(1) fn main() {{ let x = o[1]; {body} }}"
    )
}

#[test]
fn each_kernel_has_what_its_calls_use() {
    let program = load(
        "enable f16;
        struct Headed { head: vec3f, rest: array<vec4f> }
        @group(1) @binding(5) var<storage, read_write> a: Headed;
        @group(0) @binding(2) var<storage, read_write> counter: atomic<u32>;
        @group(0) @binding(3) var<storage, read_write> halves: array<f16>;
        var<workgroup> tile: array<vec3f, 10>;
        var<immediate> n: vec2u;
        fn deep() { atomicAdd(&counter, n.x); tile[0] = a.head; }
        @compute @workgroup_size(8, 4) fn first() { deep(); }
        @fragment fn shade() {}
        @compute @workgroup_size(1) fn second() { halves[0] = 1; }",
    );
    let [first, second] = program.unwrap().entry_points.try_into().unwrap();
    assert_eq!((access(&first), access(&second)), ("0.2rw 1.5r".into(), "0.3w".into()));
    assert_eq!((first.bindings[1].min_size, first.workgroup_memory, first.push_constant_size), (16, 160, 8));
    assert_eq!((first.workgroup_size, first.features.len()), ([8, 4, 1], 0));
    assert!(second.features.contains("shaderFloat16"));
}

#[test]
fn errors_have_the_same_place_however_the_file_is_saved() {
    let unknown = "//  WGSL\n@compute @workgroup_size(1) fn main() {\n  let é = nothing;\n}";
    let invalid = "@group(0) @binding(0) var<storage> a: u32;\n@compute @workgroup_size(1) fn main() {\n  a = 1u;\n}";
    for (source, place) in [(unknown, "at 3:11: "), (invalid, "at 3:3: ")] {
        assert_refused(load(source), Code::InvalidArgument, place);
        assert_refused(load(format!("\u{FEFF}{}\0", source.replace('\n', "\r\n"))), Code::InvalidArgument, place);
    }
}

#[test]
fn code_that_cannot_be_run_is_refused() {
    assert_refused(load("fn helper() {}"), Code::InvalidArgument, "no compute entry point");
}

#[test]
fn overrides_are_numbered_and_applied() {
    let program = load(
        "override width: u32; @id(0) override height = 2; override twice = width * 2;
        var<workgroup> tile: array<f32, twice + 1>;
        @compute @workgroup_size(width, height) fn main() { tile[0] = 1; }
        @compute @workgroup_size(height) fn other() {}",
    )
    .unwrap();
    let entry = &program.entry_points[0];
    let constants: Vec<_> = entry.specializations.iter().map(|it| (it.id, it.name.as_str(), it.default)).collect();
    assert_eq!(constants, [(0, "height", Some(2)), (1, "width", None), (2, "twice", None)]);
    assert_eq!((entry.workgroup_size, program.entry_points[1].workgroup_size), ([0, 2, 1], [2, 1, 1]));
    assert_refused(program.specialized_shape(0, &[].into()), Code::InvalidArgument, "`width` (id 1)");
    assert_eq!(program.specialized_shape(0, &[(1, 8), (0, 3)].into()).unwrap(), ([8, 3, 1], 68));
    assert_eq!(program.specialized_shape(1, &[(1, 8)].into()).unwrap(), ([2, 1, 1], 0));
    assert_refused(program.specialized_shape(1, &[(0, -1i32 as u64)].into()), Code::InvalidArgument, "negative");
}

#[test]
fn subgroup_operations_are_found_with_or_without_the_directive() {
    for directive in ["", "enable subgroups;", "enable f16, subgroups;"] {
        let entry = only_entry(kernel(directive, "o[0] = subgroupShuffleXor(x, 8u);"));
        assert_eq!(
            (feature_list(&entry), entry.subgroups),
            ("subgroupBasic subgroupShuffle".into(), Subgroups::AtLeast(16))
        );
    }
}

/// Programs in which something is chained `length` times.
fn chains(length: usize) -> [String; 4] {
    [
        kernel("", &format!("o[0] = x{};", " + x".repeat(length))),
        kernel("", &format!("o[0] = x{};", " + array<u32, 1>(x)[0]".repeat(length / 2))),
        kernel("", &format!("o[0] = vec2(x){}.x;", ".yx".repeat(length))),
        kernel("", &format!("if x == 0 {{}}{}", " else if x == 1 { o[0] = 1; }".repeat(length))),
    ]
}

#[test]
fn chains_up_to_the_limit_need_no_stack_from_the_caller() {
    let work = || {
        for source in chains(limits::WGSL_CHAIN - 16) {
            assert!(translate(&load(source).unwrap(), 0, |_| ()).words.len() > limits::WGSL_CHAIN);
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

fn declarations(count: usize, link: &str, last: &str) -> String {
    let links = (0..count).map(|n| link.replace('#', &n.to_string()).replace('$', &(n + 1).to_string()));
    links.collect::<String>() + &last.replace('#', &count.to_string())
}

#[test]
fn declarations_chain_up_to_the_limit() {
    let count = limits::WGSL_DECLARATIONS - 8;
    for (link, last, body) in [
        ("const c# = c$;", "const c# = 1u;", "o[0] = c0;"),
        ("override c# = c$;", "override c# = 1u;", "o[0] = c0;"),
        ("fn f#() { f$(); }", "fn f#() { o[0] = 1; }", "f0();"),
    ] {
        let program = load(kernel(&declarations(count, link, last), body)).unwrap();
        assert_eq!(translate(&program, 0, |_| ()).bindings, [Some(0)]);
    }
}

#[test]
fn what_passes_a_limit_is_refused() {
    for source in chains(2 * limits::WGSL_CHAIN + 2) {
        assert_refused(load(source), Code::ResourceExhausted, "chain of operators");
    }
    assert_refused(load(kernel("", &"(".repeat(100_000))), Code::ResourceExhausted, "brackets");
    assert_refused(load(declarations(40_000, "const c# = c$;", "")), Code::ResourceExhausted, "declarations");
    let nested = declarations(30_000, "struct S# { s: S$ }", "struct S# { s: u32 }");
    assert_refused(load(nested), Code::ResourceExhausted, "nesting of WGSL types");
    let doubling = declarations(20, "struct S# { a: S$, b: S$ }", "struct S# { a: u32 }");
    assert_refused(load(doubling), Code::ResourceExhausted, "members in one type");
    assert_refused(load(kernel("", &"o[0] = x;".repeat(40_000))), Code::ResourceExhausted, "tokens in one function");
    let templates = format!("alias A = {}u32{};", "array<".repeat(40_000), ", 1>".repeat(40_000));
    assert_refused(load(templates), Code::ResourceExhausted, "brackets");
}

#[test]
fn long_tables_and_comments_are_not_chains() {
    let table = format!("/* /* */ {} */ const t = array({});", "(+".repeat(20_000), "-1.5 * 2.0 + 0.5, ".repeat(2000));
    assert_eq!(access(&only_entry(kernel(&table, "o[0] = u32(t[x]);"))), "0.0rw");
}
