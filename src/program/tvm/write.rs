//! Writing today's bare blob.

use super::DataType;
use crate::base::{Context, Result};
use std::collections::HashSet;

/// A SPIR-V kernel with TVM's function info.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// Its name. Its code has an entry point of that name, or else `main`.
    pub name: String,
    /// Its code.
    pub words: Vec<u32>,
    /// Its parameters' types, buffers first: `handle`, `int32`, `float32` and so on. With none, a
    /// loader takes the arguments from the code.
    pub arg_types: Vec<String>,
    /// What TVM's runtime is given to launch it, such as `blockIdx.x`.
    pub launch_tags: Vec<String>,
    /// Its scalars are in a uniform buffer after its buffers, rather than in push constants.
    pub scalars_in_uniform: bool,
}

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, value: usize) -> &mut Self {
        self.0.extend((value as u64).to_le_bytes());
        self
    }

    fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.number(bytes.as_ref().len()).0.extend(bytes.as_ref());
        self
    }

    fn words(&mut self, words: &[u32]) -> &mut Self {
        self.number(words.len()).0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        self
    }
}

/// A module of kind `vulkan`, as TVM's `ModulePackImportsToTensor` gives it.
pub fn write_module(kernels: &[Kernel]) -> Result<Vec<u8>> {
    ensure!(!kernels.is_empty(), InvalidArgument, "a module needs at least one kernel");
    let (mut payload, mut names) = (Writer::default(), HashSet::new());
    payload.bytes("vulkan").number(kernels.len());
    for Kernel { name, arg_types, launch_tags, .. } in kernels {
        ensure!(names.insert(name), InvalidArgument, "there are two kernels named `{name}`");
        payload.bytes(name).bytes(name).number(arg_types.len());
        for ty in arg_types {
            let DataType { code, bits, lanes } = DataType::parse(ty).context(|| format!("in kernel `{name}`"))?;
            payload.0.extend([[code, bits], lanes.to_le_bytes()].as_flattened());
        }
        payload.number(launch_tags.len());
        for tag in launch_tags {
            payload.bytes(tag);
        }
        payload.words(&vec![0; arg_types.len()]);
    }
    payload.number(kernels.len());
    for kernel in kernels {
        let mut shader = Writer(u32::from(kernel.scalars_in_uniform).to_le_bytes().into());
        payload.bytes(&kernel.name).bytes(&shader.words(&kernel.words).0);
    }

    // The import tree: the host's code, which imports this module.
    let mut modules = Writer::default();
    modules.number(3).number(0).number(1).number(1).number(1).number(1);
    modules.bytes("_lib").bytes("vulkan").bytes(payload.0);
    Ok(std::mem::take(&mut Writer::default().bytes(modules.0).0))
}
