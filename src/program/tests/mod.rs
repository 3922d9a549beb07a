//! Tests of loading, and the helpers that the tests of translation share.

mod containers;
mod corpus;
mod spirv;
mod wgsl;

use super::{EntryPoint, Program};
use crate::{Code, Options, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use containers::wgsl_container;
pub use corpus::cases;

pub fn corpus(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("ctests/corpus").join(path)
}

pub fn load(bytes: impl AsRef<[u8]>) -> Result<Program> {
    Program::load(bytes.as_ref(), None, &Options::default())
}

#[track_caller]
pub fn only_entry(bytes: impl AsRef<[u8]>) -> EntryPoint {
    let [entry] = load(bytes).unwrap().entry_points.try_into().unwrap();
    entry
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, code: Code, words: &str) {
    let error = result.err().expect("it was accepted");
    assert!(error.code() == code && error.message().contains(words), "wanted {code:?} with {words:?}, got {error}");
}

/// Each binding as `set.binding`, with `r` and `w` for its access.
pub fn access(entry: &EntryPoint) -> String {
    let describe = |it: &super::Binding| {
        let (reads, writes) = (if it.reads { "r" } else { "" }, if it.writes { "w" } else { "" });
        format!("{}.{}{reads}{writes}", it.slot.set, it.slot.binding)
    };
    entry.bindings.iter().map(describe).collect::<Vec<_>>().join(" ")
}

pub fn feature_list(entry: &EntryPoint) -> String {
    Vec::from_iter(entry.features.iter().cloned()).join(" ")
}

fn compile(tool: &str, arguments: &[&str], source: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.comp"), source).unwrap();
    let ran = Command::new(tool).current_dir(&folder).args(arguments).args(["in.comp", "-o", "out.spv"]).output();
    let ran = ran.unwrap_or_else(|cause| panic!("cannot run {tool}: {cause}"));
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()));
    std::fs::read(folder.path().join("out.spv")).unwrap()
}

pub fn glsl(environment: &str, source: &str) -> Vec<u8> {
    compile("glslangValidator", &["--target-env", environment], &format!("#version 450\n{source}"))
}

pub fn assemble(source: &str) -> Vec<u8> {
    compile("spirv-as", &["--target-env", "spv1.3"], source)
}

/// `count` kernels in one module. Kernel `kN` stores N, through a shared function, at set 1, binding N.
pub fn many_kernels(count: usize) -> Vec<u8> {
    let each = |line: &str| (0..count).map(|n| line.replace('#', &n.to_string()) + "\n").collect::<String>();
    assemble(
        &[
            "OpCapability Shader\nOpCapability VariablePointersStorageBuffer\nOpMemoryModel Logical GLSL450\n",
            &each("OpEntryPoint GLCompute %k# \"k#\""),
            &each("OpExecutionMode %k# LocalSize 1 1 1"),
            &each("OpDecorate %v# DescriptorSet 1\nOpDecorate %v# Binding #"),
            "OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0
            %void = OpTypeVoid\n%uint = OpTypeInt 32 0\n%block = OpTypeStruct %uint
            %buffer = OpTypePointer StorageBuffer %block\n%word = OpTypePointer StorageBuffer %uint
            %kernel = OpTypeFunction %void\n%setter = OpTypeFunction %void %buffer %uint\n",
            &each("%v# = OpVariable %buffer StorageBuffer\n%c# = OpConstant %uint #"),
            "%set = OpFunction %void None %setter\n%to = OpFunctionParameter %buffer\n%value = OpFunctionParameter %uint
            %start = OpLabel\n%at = OpAccessChain %word %to %c0\nOpStore %at %value\nOpReturn\nOpFunctionEnd\n",
            &each(
                "%k# = OpFunction %void None %kernel\n%l# = OpLabel\n%r# = OpFunctionCall %void %set %v# %c#
                OpReturn\nOpFunctionEnd",
            ),
        ]
        .concat(),
    )
}
