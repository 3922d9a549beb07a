//! `vulkan-spirv-fb` with the identifier `SPVE`, in both of its layouts.

use super::{check_entry_count, root, word_bytes};
use crate::base::Result;
use crate::program::Format;
use crate::program::contents::{Contents, Export, Piece};
use crate::program::generated::spve::{EarlyExecutable, Executable};

pub fn read(bytes: &[u8]) -> Result<Contents<'_>> {
    // The layouts agree on the types of their first three fields.
    let early = root::<EarlyExecutable>(bytes, "SPVE")?;
    let (names, sizes) = (early.names().unwrap_or_default(), early.subgroup_sizes().unwrap_or_default());
    let count = names.len();
    check_entry_count(count)?;

    let (pieces, indices) = if early.words().and_then(|words| words.iter().next()) == Some(rspirv::spirv::MAGIC_NUMBER)
    {
        (vec![Piece::Spirv(word_bytes(early.words()))], vec![0; count])
    } else {
        let executable = root::<Executable>(bytes, "SPVE")?;
        let pieces = executable.modules().into_iter().flatten().map(|module| Piece::Spirv(word_bytes(module.words())));
        (pieces.collect(), executable.module_indices().into_iter().flatten().collect())
    };
    ensure!(indices.len() == count, InvalidArgument, "there are {count} names but {} module indices", indices.len());
    ensure!(
        sizes.is_empty() || sizes.len() == count,
        InvalidArgument,
        "there are {count} names but {} subgroup sizes",
        sizes.len()
    );

    let export = |ordinal| Export {
        symbol: names.get(ordinal).into(),
        module: indices[ordinal] as usize,
        subgroup_size: if sizes.is_empty() { 0 } else { sizes.get(ordinal) },
        ..Export::default()
    };
    Ok(Contents { format: Format::IreeSpirv, pieces, exports: Some((0..count).map(export).collect()) })
}
