//! IREE's compiled modules, and the executables that cannot be run.

use super::*;
use crate::program::{Format, executables};

fn named(file: &str, name: Option<&str>, format: Option<Format>) -> Result<Program> {
    Program::load_file(&corpus(&format!("vmfb/{file}.vmfb")), name, format, &Options::default())
}

fn listing(file: &str) -> Vec<String> {
    let found = executables(&read(&format!("vmfb/{file}.vmfb"))).unwrap().unwrap();
    found.iter().map(|it| format!("{} {}", it.name, it.format)).collect()
}

#[test]
fn executables_are_listed_and_picked_by_name() {
    for file in ["two-2024", "two-314"] {
        assert_eq!(listing(file), ["two_dispatch_0 vulkan-spirv-fb", "two_dispatch_1 vulkan-spirv-fb"]);
        let second = named(file, Some("two_dispatch_1"), None).unwrap();
        assert_eq!(second.entry_points[0].name, "two_dispatch_1_matmul_4x4x4_f32");
        assert_refused(named(file, None, None), Code::InvalidArgument, "one of `two_dispatch_0`, `two_dispatch_1`");
        assert_refused(named(file, Some("third"), None), Code::NotFound, "`two_dispatch_0 (vulkan-spirv-fb)`");
    }
}

#[test]
fn a_bare_module_has_the_same_executables_named_by_their_kernels() {
    for era in ["2024", "314"] {
        let [bare, zip] =
            ["bare", "two"].map(|kind| executables(&read(&format!("vmfb/{kind}-{era}.vmfb"))).unwrap().unwrap());
        assert!(bare.iter().map(|it| &it.bytes).eq(zip.iter().map(|it| &it.bytes)));
        assert_eq!(bare[0].name, "two_dispatch_0_matmul_4x4x8_f32");
    }
}

#[test]
fn of_two_variants_the_one_with_descriptors_is_taken_unless_the_other_is_asked_for() {
    assert_eq!(listing("both-abis-314")[..2], ["two_dispatch_0 vulkan-spirv-bda-v1", "two_dispatch_0 vulkan-spirv-fb"]);
    let format = |given| named("both-abis-314", Some("two_dispatch_0"), given).unwrap().format;
    assert_eq!([format(None), format(Some(Format::IreeSpirvBda))], [Format::IreeSpirv, Format::IreeSpirvBda]);
}

#[test]
fn other_targets_are_refused_with_the_flag_to_use() {
    for (file, format, target) in [
        ("metal-314", "metal-msl-fb", "Metal"),
        ("cuda-314", "cuda-nvptx-fb", "CUDA"),
        ("cpu-314", "embedded-elf-x86_64", "the CPU"),
    ] {
        let wanted =
            format!("executable for {target}; compile for Vulkan instead, with --iree-hal-target-device=vulkan");
        assert_refused(named(file, None, None), Code::Unimplemented, &wanted);
        let first = executables(&read(&format!("vmfb/{file}.vmfb"))).unwrap().unwrap().remove(0);
        assert_eq!(first.format, format);
        assert_refused(load(first.bytes), Code::Unimplemented, &wanted);
    }
}

#[test]
fn an_unknown_container_version_is_refused_with_those_accepted() {
    let mut bytes = executables(&read("vmfb/two-314.vmfb")).unwrap().unwrap().remove(0).bytes;
    assert!(executables(&bytes).unwrap().is_none());
    assert_refused(
        Program::load_named(&bytes, Some("one"), None, &Options::default()),
        Code::InvalidArgument,
        "only a .vmfb",
    );
    bytes[3] = b'2';
    assert_refused(load(bytes), Code::Unimplemented, "`VKE2`; the versions accepted are `SPVE` and `VKE1`");
}

#[test]
fn a_truncated_module_is_refused() {
    for file in ["vmfb/two-314.vmfb", "vmfb/bare-314.vmfb"] {
        let bytes = read(file);
        for length in (12..bytes.len() - 64).step_by(61) {
            assert_refused(executables(&bytes[..length]), Code::InvalidArgument, "");
        }
    }
}
