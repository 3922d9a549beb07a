//! The three formats of parameter files. ctests/model/README.md says what each file there holds.

use super::assert_refused;
use crate::{Code, Parameters, Result};

const FILES: [&str; 3] = ["weights.irpa", "weights.safetensors", "weights.gguf"];

fn contents(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/ctests/model/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The file's name has no extension, so its bytes decide.
fn open(bytes: &[u8]) -> Result<Parameters> {
    let (file, parameters) = (tempfile::NamedTempFile::new().unwrap(), Parameters::new());
    std::fs::write(&file, bytes).unwrap();
    parameters.add_file("model", file.path()).map(|()| parameters)
}

fn floats(parameters: &Parameters, key: &str) -> Result<Vec<f32>> {
    let mut values = vec![0.0; parameters.byte_length("model", key)? / 4];
    parameters.read("model", key, bytemuck::cast_slice_mut(&mut values)).map(|()| values)
}

fn assert_whole(parameters: &Parameters) {
    assert_eq!(floats(parameters, "scale").unwrap(), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(floats(parameters, "shift").unwrap(), [0.5; 4]);
}

#[test]
fn each_format_gives_the_same_bytes() {
    FILES.iter().for_each(|name| assert_whole(&open(&contents(name)).unwrap()));
    let mut version_2 = contents("weights.gguf");
    version_2[4] = 2;
    assert_whole(&open(&version_2).unwrap());
}

#[test]
fn a_file_that_is_cut_short_is_refused_unless_it_lost_only_padding() {
    for bytes in FILES.map(contents) {
        for length in (0..bytes.len()).step_by(3) {
            match open(&bytes[..length]) {
                Ok(parameters) => assert_whole(&parameters),
                Err(error) => assert_ne!(error.code(), Code::Internal, "{error}"),
            }
        }
    }
}

#[test]
fn a_count_past_the_limit_is_refused_at_once() {
    for (name, offset) in [("weights.irpa", 32), ("weights.gguf", 8)] {
        let mut bytes = contents(name);
        bytes[offset..][..8].copy_from_slice(&(1u64 << 60).to_le_bytes());
        assert_refused(open(&bytes), Code::ResourceExhausted, "the limit is 1048576");
    }
}

#[test]
fn archives_may_be_chained_but_not_repeat_a_key() {
    let (mut first, second) = (contents("weights.irpa"), contents("../corpus/models/irpa-3.14/weights.irpa"));
    let length = first.len() as u64;
    first[16..24].copy_from_slice(&length.to_le_bytes());
    let chained = open(&[first.clone(), second].concat()).unwrap();
    assert_whole(&chained);
    assert_eq!(chained.byte_length("model", "fc2.weight").unwrap(), 32 * 8 * 4);
    assert_refused(open(&[first, contents("weights.irpa")].concat()), Code::AlreadyExists, "twice");
}

#[test]
fn another_kind_of_file_is_named_or_quoted() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\n";
    assert_refused(open(pointer), Code::InvalidArgument, "a Git LFS pointer");
    assert_refused(open(b"epoch,loss\n1,0.25\n2,0.125\n"), Code::InvalidArgument, "starts with \"epoch,loss");
}
