//! `webgpu-wgsl-fb`.

use super::{check_entry_count, root};
use crate::base::Result;
use crate::program::generated::wgsl::Executable;
use crate::program::load::{Contents, Export, Piece};
use crate::program::{Constants, Format, Slot};

/// WebGPU had no push constants, so IREE's compiler reads them from a uniform buffer here.
const CONSTANTS: Slot = Slot { set: 3, binding: 0 };

pub fn read(bytes: &[u8]) -> Result<Contents<'_>> {
    let executable = root::<Executable>(bytes, "WGSL")?;
    let indices = executable.module_indices().unwrap_or_default();
    check_entry_count(indices.len())?;
    let modules = executable.modules().into_iter().flatten();
    let pieces = modules.map(|module| Piece::Wgsl(module.code().unwrap_or_default().as_bytes()));
    let exports = indices.iter().enumerate().map(|(ordinal, module)| Export {
        symbol: format!("d{ordinal}"),
        module: module as usize,
        constants: Constants::Uniform(CONSTANTS),
        ..Export::default()
    });
    Ok(Contents { format: Format::IreeWgsl, pieces: pieces.collect(), exports: Some(exports.collect()) })
}
