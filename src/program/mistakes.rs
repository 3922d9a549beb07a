//! Files that people give by mistake, called what they are.

use crate::base::{Error, Result};

/// Words that only another language has at the start of a line, and what to do about it. The first that is found counts.
const LANGUAGES: [(&[&str], &str); 7] = [
    (&["#version"], "GLSL source; load it from a .comp file, or compile it with halyard_source_compile"),
    (&["[shader("], "Slang source; load it from a .slang file, or compile it with halyard_source_compile"),
    (
        &["[numthreads"],
        "HLSL or Slang source; load it from a .hlsl or .slang file, or compile it with halyard_source_compile",
    ),
    (&["#include <metal_stdlib>"], "Metal source, which cannot be loaded"),
    (
        &["__kernel", "kernel void"],
        "OpenCL C source; load it from a .cl file, or compile it with halyard_source_compile",
    ),
    (&["__global__", "extern \"C\" __global__"], "CUDA source, which cannot be loaded"),
    (&["OpCapability"], "SPIR-V assembly; assemble it with spirv-as"),
];

/// Refuses what stands in a file's place after a download that went wrong.
pub fn check(bytes: &[u8]) -> Result<()> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]).to_lowercase();
    let start = start.trim_start_matches('\u{FEFF}').trim_start();
    ensure!(
        !start.starts_with("version https://git-lfs."),
        InvalidArgument,
        "this is a Git LFS pointer, not the file that it stands for; fetch that with `git lfs pull`"
    );
    ensure!(
        !start.starts_with("<!doctype html") && !start.starts_with("<html"),
        InvalidArgument,
        "this is a web page (HTML); download the raw file, not the page that shows it"
    );
    Ok(())
}

/// By its byte-order mark, or by eight characters of ASCII.
pub fn is_utf16(bytes: &[u8]) -> bool {
    let is_ascii = |read: fn([u8; 2]) -> u16| {
        bytes.len() >= 16 && bytes.as_chunks().0[..8].iter().all(|&pair| matches!(read(pair), 9..=13 | 32..=126))
    };
    matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) || is_ascii(u16::from_le_bytes) || is_ascii(u16::from_be_bytes)
}

/// `cause`, unless the text that could not be loaded is in another language.
pub fn explain(bytes: &[u8], cause: Error) -> Error {
    let text = String::from_utf8_lossy(bytes);
    let lines = text.trim_start_matches('\u{FEFF}').lines().map(str::trim_start);
    let has = |words: &[&str]| lines.clone().any(|line| words.iter().any(|word| line.starts_with(word)));
    let language = LANGUAGES.iter().find(|(words, _)| has(words)).filter(|_| !text.contains("@compute"));
    language.map_or(cause, |(_, what)| error!(InvalidArgument, "this is {what}"))
}

/// Refuses what is given by mistake for text in UTF-8: a Git LFS pointer, a web page, or UTF-16.
pub fn check_text(bytes: &[u8]) -> Result<()> {
    ensure!(!is_utf16(bytes), InvalidArgument, "this is UTF-16 text; save it as UTF-8");
    check(bytes)
}
