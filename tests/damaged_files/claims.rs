//! Small files that claim to be huge. Memory is measured, since a claim that is believed may still fit.

use crate::assembly::{kernel, named_kernel};
use crate::{assert_refused, corpus, load, on_small_stack};
use halyard::program::limits;
use halyard::translate::portable::to_wgsl;
use halyard::{Code, Options};
use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

static LARGEST: AtomicUsize = AtomicUsize::new(0);

struct Measured;

// SAFETY: every call is passed to the system's allocator as it is.
unsafe impl GlobalAlloc for Measured {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.fetch_max(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Measured = Measured;

fn assert_no_claim_was_believed() {
    let largest = LARGEST.load(Ordering::Relaxed);
    assert!(largest <= 4 * limits::BYTES, "{largest} bytes were allocated at once");
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_huge_length_is_never_believed() {
    let files = [
        "tvm/vulkan_vadd_dyn/module.tvmbin",
        "tvm/webgpu_vadd_dyn/module.tvmbin",
        "tvm/vulkan_vadd_dyn/module.so",
        "iree/f16-2024/executable.fb",
        "iree/f16-314/executable.fb",
        "clspv/atomic_add/kernel.spv",
        "vmfb/bare-314.vmfb",
        "vmfb/cpu-314.vmfb",
    ];
    for file in files {
        let original = std::fs::read(corpus(file)).unwrap();
        // Lengths are in the headers and directories at either end.
        for at in (0..original.len() - 7).filter(|at| *at < 300 || original.len() - at < 300) {
            for claim in [&(1u64 << 60).to_le_bytes()[..], &0x7FFF_FFFF_u32.to_le_bytes()] {
                let mut bytes = original.clone();
                bytes[at..][..claim.len()].copy_from_slice(claim);
                let error = on_small_stack(|| load(&bytes).err());
                assert!(error.as_ref().is_none_or(|error| error.code() != Code::Internal), "{file} at {at}: {error:?}");
            }
        }
    }
    assert_no_claim_was_believed();
}

#[test]
fn a_tvm_module_of_two_to_the_sixty_bytes_is_cut_short() {
    let mut bytes = std::fs::read(corpus("tvm/vulkan_vadd_dyn/module.tvmbin")).unwrap();
    let kind = bytes.windows(6).position(|window| window == b"vulkan").unwrap();
    bytes[kind + 6..][..8].copy_from_slice(&(1u64 << 60).to_le_bytes());
    assert_refused(bytes, Code::InvalidArgument, "cut short");
}

#[test]
fn an_archive_member_that_claims_gigabytes_is_cut_short() {
    for kind in [tar::EntryType::Regular, tar::EntryType::GNULongName, tar::EntryType::XHeader] {
        for size in [6 << 30, 1 << 60, u64::MAX - 100] {
            let mut header = tar::Header::new_gnu();
            header.set_entry_type(kind);
            header.set_size(size);
            header.set_cksum();
            let archive = [&header.as_bytes()[..], &[1; 2048]].concat();
            assert_refused(gzip(&archive), Code::InvalidArgument, "cut short");
            assert_refused(archive, Code::InvalidArgument, "cut short");
        }
    }
    assert_no_claim_was_believed();
}

#[test]
fn an_archive_that_unpacks_to_gigabytes_is_refused() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut megabyte = || {
        encoder.write_all(&vec![0; 1 << 20]).and_then(|()| encoder.flush()).unwrap();
        std::mem::take(encoder.get_mut())
    };
    // After a flush, the same blocks give the same zeros again.
    let (first, next) = (megabyte(), megabyte());
    assert_refused([first, next.repeat(4 << 10)].concat(), Code::ResourceExhausted, "unpacks to over");
    assert_no_claim_was_believed();
}

#[test]
fn a_block_too_large_to_address_is_not_translated() {
    let translate = |kind: &str, outer: u32, inner: u32| {
        let notes = format!(
            "OpDecorate %block {kind}\nOpDecorate %buffer DescriptorSet 0\nOpDecorate %buffer Binding 0
            OpMemberDecorate %block 0 Offset {outer}\nOpMemberDecorate %inner 0 Offset {inner}"
        );
        let types = "%inner = OpTypeStruct %uint\n%block = OpTypeStruct %inner\n%zero = OpConstant %uint 0
            %to_block = OpTypePointer Uniform %block\n%to_uint = OpTypePointer Uniform %uint
            %buffer = OpVariable %to_block Uniform
            %to_shared = OpTypePointer Workgroup %uint\n%shared = OpVariable %to_shared Workgroup";
        let body =
            "%place = OpAccessChain %to_uint %buffer %zero %zero\n%value = OpLoad %uint %place\nOpStore %shared %value";
        to_wgsl(&load(&named_kernel(&notes, types, body)).unwrap(), 0, &Options::default())
    };
    let wgsl = translate("Block", 4096, 4).unwrap();
    assert!(wgsl.contains("array<vec4<u32>, 257>"), "{wgsl}");
    // The last two offsets add up to 0 in 32 bits.
    for (kind, outer, inner) in [("Block", 4 << 20, 0), ("Block", 1 << 31, 1 << 31), ("BufferBlock", 1 << 31, 1 << 31)]
    {
        let error = translate(kind, outer, inner).unwrap_err();
        assert!(error.code() == Code::Unimplemented && error.message().contains("over the limit of"), "{error}");
    }
}

#[test]
fn a_variable_too_large_to_lay_out_is_not_translated() {
    for class in ["Workgroup", "Private", "Function"] {
        let translate = |length: u32| {
            let variable = format!("%variable = OpVariable %to_pair {class}");
            let (global, local) = if class == "Function" { ("", &*variable) } else { (&*variable, "") };
            let types = format!(
                "%length = OpConstant %uint {length}\n%array = OpTypeArray %uint %length
                %pair = OpTypeStruct %array %array
                %to_pair = OpTypePointer {class} %pair\n%to_uint = OpTypePointer {class} %uint\n{global}"
            );
            let body = format!("{local}\n%place = OpAccessChain %to_uint %variable %one %one\nOpStore %place %one");
            to_wgsl(&load(&kernel(&types, &body)).unwrap(), 0, &Options::default())
        };
        assert!(translate(77).unwrap().contains("array<u32, 77>"));
        // With the first length, each array fits and the pair does not.
        for length in [1 << 28, 1 << 30, u32::MAX] {
            let error = translate(length).unwrap_err();
            assert!(error.code() == Code::Unimplemented && error.message().contains("limit of 2147483647"), "{error}");
        }
    }
}
