//! Real compilers' output.

use super::*;
use crate::program::{Constants, Format, Subgroups};
use serde_json::Value;

/// Each case with `bindings` that should load: its name, its file and its executable.
pub fn cases() -> Vec<(String, Value, Vec<u8>)> {
    let mut found = Vec::new();
    for producer in ["iree", "iree-nvidia", "tvm"] {
        for folder in std::fs::read_dir(corpus(producer)).unwrap().map(|entry| entry.unwrap().path()) {
            let Ok(text) = std::fs::read(folder.join("case.json")) else { continue };
            let case: Value = serde_json::from_slice(&text).unwrap();
            let bytes = std::fs::read(folder.join(case["executable"].as_str().unwrap())).unwrap();
            if case.get("expect_error").is_none() {
                found.push((format!("{producer}/{}", folder.file_name().unwrap().display()), case, bytes));
            }
        }
    }
    assert!(found.len() >= 45, "only {} cases were found", found.len());
    found
}

#[test]
fn reflection_agrees_with_every_case_file() {
    for (name, case, bytes) in cases() {
        let program = load(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(program.format.name(), case["format"], "{name}");
        let entry = &program.entry_points[case["entry"].as_str().map_or(0, |name| program.find(name).unwrap())];
        let given = case["bindings"].as_array().unwrap();
        if entry.address_table.is_none() {
            let found = entry.bindings.iter().map(|it| (it.slot.set.into(), it.slot.binding.into(), it.writes));
            let expected =
                given.iter().map(|it| (it["set"].clone(), it["binding"].clone(), it.get("expect").is_some()));
            assert_eq!(found.collect::<Vec<(Value, Value, _)>>(), expected.collect::<Vec<_>>(), "{name}");
            // TVM pads its last scalar to 8 bytes.
            let pairs = case["constants"].as_array().unwrap().len().div_ceil(2);
            assert_eq!(entry.push_constant_size.div_ceil(8) as usize, pairs, "{name}");
        }
        assert!(entry.features.iter().all(|it| it.starts_with(char::is_lowercase)), "{name}: {:?}", entry.features);
    }
}

#[test]
fn only_kernels_for_nvidia_assume_a_subgroup_size() {
    for (name, _, bytes) in cases() {
        let expected = match name.strip_prefix("iree-nvidia/") {
            Some("reduce-2024" | "reduce-314" | "matmul_coop-314") => Subgroups::Exactly(32),
            Some("softmax-2024" | "softmax-314") => Subgroups::AtLeast(32),
            _ => Subgroups::Unused,
        };
        assert!(load(bytes).unwrap().entry_points.iter().all(|entry| entry.subgroups == expected), "{name}");
    }
}

#[test]
fn a_kernel_that_takes_addresses_has_a_table_and_later_constants() {
    let entry = only_entry(read("iree/bda_dynamic-314/executable.fb"));
    assert_eq!(
        (entry.address_table, entry.constants, entry.push_constant_size),
        (Some(3), Constants::PushAfter(32), 56)
    );
    assert_eq!(feature_list(&entry), "bufferDeviceAddress shaderInt64");
}

#[test]
fn vke1_loads_without_its_header_and_at_any_alignment() {
    let bytes = read("iree/matmul-314/executable.fb");
    assert_eq!(access(&only_entry(&bytes[64..])), "0.0r 0.1r 0.2w");
    assert_eq!(access(&only_entry(&[&[0], &bytes[..]].concat()[1..])), "0.0r 0.1r 0.2w");
}

#[test]
fn a_header_of_another_version_or_size_is_refused() {
    let mut bytes = read("iree/matmul-314/executable.fb");
    assert_refused(load(&bytes[..200]), Code::InvalidArgument, "cut short");
    bytes[4] = 7;
    assert_refused(load(bytes), Code::Unimplemented, "version 7; the version accepted is 0");
}

#[test]
fn metal_is_refused_with_the_flag_to_use() {
    let bytes = cases().iter().find_map(|(name, ..)| std::fs::read(corpus(name).join("metal.fb")).ok()).unwrap();
    assert_refused(load(&bytes), Code::Unimplemented, "--iree-hal-target-device=vulkan");
    let named = Program::load(&bytes, Some(Format::IreeSpirv), &Options::default());
    assert_refused(named, Code::InvalidArgument, "for Metal");
}

#[test]
fn wgsl_with_bytes_is_refused_at_the_place() {
    let source = String::from_utf8(read("tvm/webgpu_int8_dot/kernel.wgsl")).unwrap();
    let (line, column) = source.lines().zip(1..).find_map(|(text, line)| Some((line, text.find("i8>")? + 1))).unwrap();
    assert_refused(load(source), Code::InvalidArgument, &format!("at {line}:{column}:"));
}

#[test]
fn clspv_modules_reflect_as_plain_spirv() {
    let program = load(read("clspv/local_arg/kernel.spv")).unwrap();
    let length = program.entry_points[0].specializations.last().unwrap().id;
    assert_eq!(program.specialized_shape(0, &[(0, 16), (1, 2), (length, 50)].into()).unwrap(), ([16, 2, 1], 200));
}

#[test]
fn damage_never_panics_even_without_validation() {
    let mut options = Options::default();
    let mut state = 1u64;
    for path in ["iree/softmax-2024/executable.fb", "iree/bda_dynamic-314/executable.fb", "clspv/local_arg/kernel.spv"]
    {
        let original = read(path);
        for round in 0..1500 {
            let mut bytes = original.clone();
            for _ in 0..=round % 3 {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                bytes[((state >> 33) as usize % original.len()) & !(round & 1)] = (state >> 24) as u8 >> (round % 4);
            }
            options.set("disable_validation", if round % 8 == 0 { "0" } else { "1" }).unwrap();
            let outcome =
                Program::load(&bytes, None, &options).and_then(|it| it.specialized_shape(0, &[(0, 3)].into()));
            assert!(!matches!(&outcome, Err(error) if error.code() == Code::Internal), "{path}, {round}: {outcome:?}");
        }
    }
}
