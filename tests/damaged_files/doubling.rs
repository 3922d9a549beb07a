//! A few lines that would come to gigabytes if they were written out.

use crate::assembly::{kernel, repeat, wgsl};
use crate::{assert_refused, load};
use halyard::translate::portable::to_wgsl;
use halyard::{Code, Options};

#[test]
fn wgsl_constants_that_double_are_refused() {
    for (first, level) in [
        ("const c0 = 1;", "const c$ = array(c#, c#);"),
        ("const c0 = array(1u);", "const c$ = array(array(c#[0], c#[0]));"),
    ] {
        let [forwards, backwards] =
            [repeat(0..28, level), repeat((0..28).rev(), level)].map(|all| first.to_owned() + &all);
        for source in [wgsl(&forwards, ""), wgsl(&backwards, ""), wgsl("", &forwards)] {
            assert_refused(source, Code::ResourceExhausted, "values in constants");
        }
    }
}

#[test]
fn tables_made_from_tables_and_long_formulas_load() {
    let table = |name, from: &str| format!("const {name} = array({});", repeat(0..256, &format!("{from}[#],")));
    let tables = format!("const a = array({});", repeat(0..256, "#,")) + &table("b", "a") + &table("c", "b");
    let formulas = "const f0 = 1;".to_owned() + &repeat(0..100, "const f$ = f# * f#;");
    load(wgsl(&(tables + &formulas), "x = c[x] + f100;").as_bytes()).unwrap();
}

#[test]
fn spirv_constants_that_double_are_refused() {
    let first = "%two = OpConstant %uint 2\n%t0 = OpTypeFloat 32\n%c0 = OpConstant %t0 1\n".to_owned();
    let levels = repeat(0..28, "%t$ = OpTypeArray %t# %two\n%c$ = OpConstantComposite %t$ %c# %c#");
    assert_refused(kernel(&(first + &levels), ""), Code::ResourceExhausted, "values in one constant");
}

#[test]
fn changing_one_element_of_a_huge_array_value_is_not_translated() {
    let array = "%n = OpConstant %uint 200000000\n%array = OpTypeArray %uint %n\n%zeros = OpConstantNull %array";
    let program = load(&kernel(array, "%changed = OpCompositeInsert %array %one %zeros 5")).unwrap();
    let error = to_wgsl(&program, 0, &Options::default()).unwrap_err();
    assert!(error.code() == Code::ResourceExhausted && error.message().contains("200000000 parts"), "{error}");
}

#[test]
fn a_uniform_array_of_gigabytes_is_refused() {
    let source = wgsl("@group(0) @binding(0) var<uniform> u: array<mat2x2f, 100000000>;", "let copy = u;");
    assert_refused(source, Code::ResourceExhausted, "uniform variable's size");
}

#[test]
fn a_table_that_is_copied_again_and_again_is_not_translated() {
    let table = "%n = OpConstant %uint 10000\n%array = OpTypeArray %uint %n\n%local = OpTypePointer Function %array\n";
    let changed = repeat(0..1000, "%c$ = OpSpecConstantOp %array CompositeInsert %one %c# #");
    let variable = "%variable = OpVariable %local Function\n".to_owned();
    for (constants, uses, words) in [
        (format!("%c0 = OpConstantNull %array\n{changed}"), "OpStore %variable %c1000".into(), "operations on"),
        (
            format!("%c = OpConstantComposite %array {}", "%one ".repeat(10000)),
            "OpStore %variable %c\n".repeat(1000),
            "at each use",
        ),
    ] {
        let program = load(&kernel(&(table.to_owned() + &constants), &(variable.clone() + &uses))).unwrap();
        let error = to_wgsl(&program, 0, &Options::default()).unwrap_err();
        assert!(error.code() == Code::ResourceExhausted && error.message().contains(words), "{error}");
    }
}

#[test]
fn kernels_that_each_need_the_whole_module_specialised_are_counted() {
    let module = |size| {
        let kernels = repeat(0..5000, &format!("fn f#() {{}} @compute @workgroup_size({size}) fn k#() {{}}"));
        format!("override n = 4;\n{kernels}")
    };
    assert_eq!(load(module("n").as_bytes()).unwrap().entry_points[4999].workgroup_size, [4, 1, 1]);
    assert_refused(module("n * 2"), Code::ResourceExhausted, "over all entry points");
}
