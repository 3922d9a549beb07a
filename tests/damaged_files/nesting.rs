//! Code that nests far more deeply than any compiler's.

use crate::assembly::{kernel, repeat, wgsl};
use crate::{assert_refused, load, on_small_stack};
use halyard::program::limits;
use halyard::translate::{msl, portable};
use halyard::{Code, Options};

const DEEP: usize = 50_000;

fn selections(depth: usize) -> Vec<u8> {
    let open = repeat(0..depth, "OpSelectionMerge %end# None\nOpBranchConditional %true %in# %end#\n%in# = OpLabel");
    kernel("", &(open + &repeat((0..depth).rev(), "OpBranch %end#\n%end# = OpLabel")))
}

fn loops(depth: usize) -> Vec<u8> {
    let open = "OpBranch %top#\n%top# = OpLabel\nOpLoopMerge %end# %next# None
        OpBranchConditional %true %in# %end#\n%in# = OpLabel";
    let close = "OpBranch %next#\n%next# = OpLabel\nOpBranch %top#\n%end# = OpLabel";
    kernel("", &(repeat(0..depth, open) + &repeat((0..depth).rev(), close)))
}

fn calls(depth: usize) -> Vec<u8> {
    let function =
        |body| format!("%f# = OpFunction %void None %kernel\n%l# = OpLabel\n{body}\nOpReturn\nOpFunctionEnd");
    let chain = repeat(0..depth, &function("%r# = OpFunctionCall %void %f$")) + &repeat(depth..=depth, &function(""));
    kernel(&chain, "%first = OpFunctionCall %void %f0")
}

fn types(depth: usize, level: &str) -> Vec<u8> {
    let levels = repeat(0..depth, level);
    let variable = format!("%pointer = OpTypePointer Private %t{depth}\n%variable = OpVariable %pointer Private");
    kernel(&format!("%t0 = OpTypeFloat 32\n{levels}{variable}"), "%value = OpCopyObject %pointer %variable")
}

#[test]
fn deep_wgsl_is_refused() {
    let nest = |open: &str, inner: &str, close: &str| open.repeat(DEEP) + inner + &close.repeat(DEEP);
    for body in [nest("{", "", "}"), nest("if true {", "", "}"), format!("x = {};", nest("abs(", "x", ")"))] {
        assert_refused(wgsl("", &body), Code::ResourceExhausted, "nesting of brackets");
    }
    for body in ["~", "*&", "x == "].map(|link| format!("x = {};", nest(link, "x", ""))) {
        assert_refused(wgsl("", &body), Code::ResourceExhausted, "chain of operators");
    }
    let nested_type = format!("alias A = {};", nest("array<", "u32", ",1>"));
    assert_refused(wgsl(&nested_type, ""), Code::ResourceExhausted, "nesting of brackets");
    assert_refused(wgsl(&"/*".repeat(DEEP), ""), Code::InvalidArgument, "WGSL");
}

#[test]
fn deep_spirv_is_refused() {
    for code in [selections(DEEP), loops(DEEP)] {
        assert_refused(code, Code::ResourceExhausted, "nesting of SPIR-V control flow");
    }
    assert_refused(calls(DEEP), Code::ResourceExhausted, "nesting of SPIR-V calls");
    assert_refused(kernel("", &repeat(0..DEEP, "OpBranch %b#\n%b# = OpLabel")), Code::ResourceExhausted, "blocks");
    for level in ["%t$ = OpTypeArray %t# %one", "%t$ = OpTypeStruct %t#", "%t$ = OpTypePointer Private %t#"] {
        assert_refused(types(DEEP, level), Code::ResourceExhausted, "nesting of SPIR-V types");
    }
}

#[test]
fn constructs_that_follow_one_another_are_not_nested() {
    let switch =
        "OpSelectionMerge %end# None\nOpSwitch %one %end# # %in#\n%in# = OpLabel\nOpBranch %end#\n%end# = OpLabel";
    assert!(load(&kernel("", &repeat(0..2 * limits::SPIRV_NESTING, switch))).is_ok());
}

#[test]
fn spirv_at_the_limits_loads_and_is_translated_or_refused() {
    let arrays = types(limits::TYPE_DEPTH - 1, "%t$ = OpTypeArray %t# %one");
    for code in
        [selections(limits::SPIRV_NESTING), loops(limits::SPIRV_NESTING / 2), arrays, calls(limits::SPIRV_CALLS - 2)]
    {
        on_small_stack(|| {
            let (program, options) = (load(&code).unwrap(), Options::default());
            let errors =
                [portable::to_wgsl(&program, 0, &options).err(), msl::from_program(&program, 0, &options).err()];
            errors.into_iter().flatten().for_each(|error| assert_ne!(error.code(), Code::Internal, "{error}"));
        });
    }
}
