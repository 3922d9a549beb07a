//! `webgpu-wgsl-fb`, with the identifier `WGSL` or `WGS1`.

use super::{check_entry_count, root, without_header};
use crate::base::Result;
use crate::program::contents::{Contents, Export, Piece};
use crate::program::generated::{wgs1, wgsl::Executable};
use crate::program::{Constants, Format, Slot};

pub fn read(bytes: &[u8]) -> Result<Contents<'_>> {
    let executable = root::<Executable>(bytes, "WGSL")?;
    let indices = executable.module_indices().unwrap_or_default();
    check_entry_count(indices.len())?;
    let modules = executable.modules().into_iter().flatten();
    let pieces = modules.map(|module| Piece::Wgsl(module.code().unwrap_or_default().as_bytes()));
    let exports = indices.iter().enumerate().map(|(ordinal, module)| Export {
        symbol: format!("d{ordinal}"),
        module: module as usize,
        constants: Constants::Uniform(Slot::CONSTANTS),
        ..Export::default()
    });
    Ok(Contents { format: Format::IreeWgsl, pieces: pieces.collect(), exports: Some(exports.collect()) })
}

/// Its kernels may have their constants in that uniform buffer, or in a `var<immediate>`.
pub fn read_wgs1(bytes: &[u8]) -> Result<Contents<'_>> {
    let executable = root::<wgs1::Executable>(without_header(bytes, "WGS1")?, "WGS1")?;
    let (exports, modules) = (executable.exports().unwrap_or_default(), executable.modules().unwrap_or_default());
    check_entry_count(exports.len())?;
    let exports = exports.iter().map(|export| Export {
        symbol: export.name().unwrap_or_default().into(),
        module: export.module_index() as usize,
        constants: Constants::Uniform(Slot::CONSTANTS),
        ..Export::default()
    });
    let pieces = modules.iter().map(|module| Piece::Wgsl(module.code().unwrap_or_default().as_bytes()));
    Ok(Contents { format: Format::IreeWgsl, pieces: pieces.collect(), exports: Some(exports.collect()) })
}
