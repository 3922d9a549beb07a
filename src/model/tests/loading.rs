//! What is refused at load, and what the message says.

use super::assembler::Assembly;
use super::{assert_refused, load};
use crate::{Code, ModelInfo, Result};

fn verify(source: &str, change: impl FnOnce(&mut Assembly)) -> Result<ModelInfo> {
    let mut assembly = Assembly::new(source);
    change(&mut assembly);
    ModelInfo::read(&assembly.to_vmfb())
}

const EMPTY: &str = "func main v_v \n return";

#[test]
fn an_unknown_version_is_named_with_those_supported() {
    for version in [14, 18] {
        let message = format!("has version {version}.0; those supported are 15 to 17");
        assert_refused(verify(EMPTY, |it| it.version = version), Code::Unimplemented, &message);
    }
    let newer = verify(EMPTY, |it| it.dependencies.push(("hal", 8)));
    assert_refused(newer, Code::Unimplemented, "needs version 8 of `hal`, and the latest supported is 7");
}

#[test]
fn an_unknown_import_is_named_with_those_supported() {
    for (import, message) in [
        ("hal.fence.signal:v_v", "`hal.fence.signal` with the signature `v_v`; those supported are `r_v`"),
        ("hal.fence.melt:v_v", "unknown; the nearest supported are `hal.fence.await`"),
        ("hal.channel.create:v_v", "collectives are not supported"),
        ("custom.call:v_v", "the module `custom`; those supported are `hal`"),
        ("hal_loader.load:v_v", "--iree-hal-target-backends=vulkan-spirv"),
        ("?check.expect_more:v_v", "`check.expect_more`"),
    ] {
        let source = format!("func main v_v \n {import} \n return");
        assert_refused(verify(&source, |_| ()), Code::Unimplemented, message);
    }
}

#[test]
fn an_unknown_opcode_is_named_with_its_place() {
    for (bytes, name) in [(&[0x89][..], "0x89"), (&[0xE0, 0x3F], "0xE03F"), (&[0xE1, 0x41], "0xE141")] {
        let verified = verify(EMPTY, |it| drop(it.functions[0].code.splice(1..1, bytes.iter().copied())));
        assert_refused(verified.clone(), Code::Unimplemented, &format!("opcode {name} is unknown; those supported"));
        assert_refused(verified, Code::Unimplemented, "at byte 1");
    }
}

#[test]
fn code_that_could_go_astray_is_refused() {
    for (body, message) in [
        ("zero.i32 %x", "last block does not end"),
        ("zero.i32 %x \n next: \n return", "the block before does not end"),
        ("zero.i32 &x \n return", "a reference register stands where a number is needed"),
        ("null %x \n return", "a number register stands where a reference is needed"),
        ("global.load.i64 60 %x \n return", "there is no global byte 67; there are 64"),
        ("global.load.ref 4 ? &x \n return", "there is no global 4; there are 4"),
        ("call hal.fence.join:CrD_r - -> &x \n return", "is variadic"),
    ] {
        assert_refused(verify(&format!("func main v_v \n {body}"), |_| ()), Code::InvalidArgument, message);
    }
    assert_refused(
        verify("func main v_i \n return", |_| ()),
        Code::InvalidArgument,
        "0 results where the signature has 1",
    );

    let patched = |body: &str, at: usize, byte: u8| {
        verify(&format!("func main v_v \n {body}"), |it| it.functions[0].code[at] = byte)
    };
    assert_refused(
        patched("br next \n next: \n return", 2, 1),
        Code::InvalidArgument,
        "goes to byte 1, which is no block",
    );
    assert_refused(patched("zero.i32 %x \n return", 2, 2), Code::InvalidArgument, "no register 2; there are 2");
    assert_refused(patched("zero.i64 %x \n return", 2, 1), Code::InvalidArgument, "in the odd register 1");
    assert_refused(patched("rodata a &x \n return", 2, 1), Code::InvalidArgument, "no constant 1; there are 1");
    assert_refused(patched("call main \n return", 2, 1), Code::InvalidArgument, "no function 1; there are 1");
    assert_refused(patched("return", 2, 9), Code::InvalidArgument, "runs past the end of the function");
}

#[test]
fn an_initialiser_that_never_ends_is_stopped() {
    let endless = Assembly::new("func __init v_v \n br turn \n turn: \n br turn");
    assert_refused(load(&endless), Code::ResourceExhausted, "the limit is 67108864");
}
