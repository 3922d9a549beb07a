//! Tests of loading, and the helpers that the tests of translation share.

mod arguments;
mod clspv;
mod containers;
mod corpus;
mod naga_faults;
mod spirv;
mod tvm;
mod vmfb;
mod wgsl;
mod wgsl_rules;

use super::{ArgumentKind, EntryPoint, Place, Program, Scalar, ScalarKind, Slot};
use crate::{Code, Options, Result};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use containers::wgsl_container;
pub use corpus::cases;

pub fn corpus(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("ctests/corpus").join(path)
}

fn read(path: &str) -> Vec<u8> {
    std::fs::read(corpus(path)).unwrap()
}

/// The name, folder and contents of each of a producer's case files of this name.
fn case_files(producer: &str, file: &str) -> Vec<(String, PathBuf, Value)> {
    let case = |entry: std::fs::DirEntry| {
        let case = serde_json::from_slice(&std::fs::read(entry.path().join(file)).ok()?).unwrap();
        Some((entry.file_name().into_string().unwrap(), entry.path(), case))
    };
    std::fs::read_dir(corpus(producer)).unwrap().filter_map(|entry| case(entry.unwrap())).collect()
}

/// Each of a case's `args` must be of the kind and size that the kernel takes there.
fn assert_takes(name: &str, entry: &EntryPoint, case: &Value) {
    let given = case["args"].as_array().unwrap();
    assert_eq!(entry.arguments.len(), given.len(), "{name}");
    for (argument, given) in entry.arguments.iter().zip(given) {
        let has = |key| given.get(key).is_some();
        let fits = match argument.kind {
            ArgumentKind::Value { size, .. } if has("bytes") => {
                given["bytes"].as_str().unwrap().len() == 2 * size as usize
            }
            ArgumentKind::Value { size, elements } => {
                let (ty, count) = (
                    given["scalar"]["type"].as_str().unwrap(),
                    given["scalar"]["value"].as_array().map_or(1, Vec::len),
                );
                let is_same_kind =
                    elements.is_none_or(|(scalar, _)| (scalar.kind == ScalarKind::Float) == ty.starts_with('f'));
                is_same_kind && ty[1..].parse::<usize>().unwrap() * count == 8 * size as usize
            }
            ArgumentKind::Buffer => (has("input") || has("expect")) && !has("image"),
            ArgumentKind::Image => has("image"),
            ArgumentKind::Local => has("local_bytes"),
            _ => false,
        };
        assert!(fits && argument.place != Place::Dropped, "{name}: {argument:?} is given {given}");
    }
}

fn place(place: Place) -> String {
    match place {
        Place::Binding(Slot { set, binding }) => format!("{set}.{binding}"),
        Place::Push(offset) => format!("push {offset}"),
        Place::Block(Slot { set, binding }, offset) => format!("block {set}.{binding}+{offset}"),
        Place::Specialization { id, unit } => format!("spec {id}/{unit}"),
        other => format!("{other:?}").to_lowercase(),
    }
}

/// Each argument as its name, its type's name, its kind and its place.
fn arguments(entry: &EntryPoint) -> Vec<String> {
    let kind = |kind| match kind {
        ArgumentKind::Value { elements: Some((Scalar { kind, bytes }, count)), .. } => {
            format!("{count}x{}{}", ["b", "i", "u", "f"][kind as usize], 8 * bytes)
        }
        ArgumentKind::Value { size, .. } => format!("{size} bytes"),
        other => format!("{other:?}").to_lowercase(),
    };
    entry
        .arguments
        .iter()
        .map(|it| format!("{}: {} {} {}", it.name, it.type_name, kind(it.kind), place(it.place)))
        .collect()
}

fn supplied(entry: &EntryPoint) -> Vec<String> {
    entry.supplied.iter().map(|it| format!("{:?} {}", it.value, place(it.place))).collect()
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
