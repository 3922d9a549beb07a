//! The targets for models and their parameter files, and their seeds.

#[path = "../src/model/tests/assembler.rs"]
#[allow(dead_code, reason = "the examples are for the library's own tests")]
mod assembler;

use crate::seeds::{self, Seeds};
use crate::targets::{attempt, scratch};
use halyard::{Device, Model, ModelInfo, ModelValue, Options, Parameters, Result, program};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

/// Any module is verified and described. One without kernels is also run: kernels are trusted, and may never end.
pub fn bytecode(bytes: &[u8]) -> Result<()> {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::open(&Options::default()).unwrap());
    let info = ModelInfo::read(bytes)?;
    if attempt(program::executables(bytes))?.flatten().is_none_or(|kernels| !kernels.is_empty()) {
        return Ok(());
    }
    let parameters = Parameters::new();
    ["w", "state"].iter().try_for_each(|key| parameters.add("model", key, &[7; 6]))?;
    let mut model = Model::load(&DEVICE, bytes, &parameters)?;
    for function in info.functions.iter().take(16) {
        let inputs = vec![ModelValue::Integer(1); function.inputs.len()];
        let outputs = attempt(model.call(Some(&function.name), &inputs, Some(Duration::from_millis(2))))?;
        drop((outputs, attempt(model.try_clone())?));
    }
    Ok(())
}

/// Compilers' modules, and each test of the opcodes and imports as a module of its own.
pub fn bytecode_seeds() -> Seeds {
    let mut seeds = seeds::files(&["vmfb"]);
    for source in [include_str!("../src/model/tests/opcodes.asm"), include_str!("../src/model/tests/imports.asm")] {
        let (tests, helpers): (Vec<_>, Vec<_>) = source.split("\n\n").partition(|part| part.starts_with("test "));
        let helpers: Vec<_> = helpers.into_iter().filter(|part| part.starts_with("func ")).collect();
        let assemble = |test| assembler::Assembly::new(&format!("{test}\n{}", helpers.join("\n"))).to_vmfb();
        seeds.extend(tests.into_iter().map(assemble));
    }
    seeds
}

/// The parameters of an accepted file can be read.
pub fn parameters(bytes: &[u8]) -> Result<()> {
    static FILE: LazyLock<PathBuf> = LazyLock::new(|| scratch("parameters").join("fuzzed"));
    std::fs::write(&*FILE, bytes).unwrap();
    let parameters = Parameters::new();
    parameters.add_file("", &FILE)?;
    for key in ["scale", "shift", "quantised", "fc1.weight", "fc2.weight"] {
        let Some(length) = attempt(parameters.byte_length("", key))? else { continue };
        let read = parameters.read("", key, &mut vec![0; length.min(1 << 16)]);
        ensure!(read.is_ok(), Internal, "`{key}` is listed, and cannot be read: {read:?}");
    }
    Ok(())
}

pub fn parameters_seeds() -> Seeds {
    seeds::files(&["irpa", "safetensors", "gguf"])
}
