//! `vulkan-spirv-fb` and `vulkan-spirv-bda-v1` with the identifier `VKE1`.

use super::{check_entry_count, root, without_header, word_bytes};
use crate::base::{Context, Result};
use crate::program::contents::{Contents, Export, Piece};
use crate::program::generated::vke1::{Executable, Pipeline};
use crate::program::{Constants, Format, limits};

/// The push constants that the runtime fills for a kernel that takes addresses.
const ROOT_BYTES: u32 = 32;

pub fn read(bytes: &[u8]) -> Result<Contents<'_>> {
    let executable = root::<Executable>(without_header(bytes, "VKE1")?, "VKE1")?;
    let pipelines = executable.pipelines().unwrap_or_default();
    check_entry_count(pipelines.len())?;
    let exports = (pipelines.iter().enumerate())
        .map(|(ordinal, pipeline)| export(pipeline).context(|| format!("in entry point {ordinal}")))
        .collect::<Result<Vec<_>>>()?;
    let by_address = exports.iter().any(|export| export.address_table.is_some());
    let pieces = executable.modules().into_iter().flatten().map(|module| Piece::Spirv(word_bytes(module.words())));
    Ok(Contents {
        format: if by_address { Format::IreeSpirvBda } else { Format::IreeSpirv },
        pieces: pieces.collect(),
        exports: Some(exports),
    })
}

fn export(pipeline: Pipeline) -> Result<Export> {
    let (constants, address_table) = match pipeline.abi() {
        0 => (Constants::Push, None),
        1 => (Constants::PushAfter(ROOT_BYTES), Some(address_count(pipeline)?)),
        abi => fail!(Unimplemented, "the dispatch ABI is {abi}; those accepted are 0 (descriptors) and 1 (bda)"),
    };
    Ok(Export {
        symbol: pipeline.name().unwrap_or_default().into(),
        module: pipeline.module_index() as usize,
        subgroup_size: pipeline.subgroup_size(),
        constants,
        address_table,
    })
}

fn address_count(pipeline: Pipeline) -> Result<u32> {
    let Some(layout) = pipeline.addresses() else { fail!(InvalidArgument, "the bda dispatch layout is missing") };
    for (field, value, accepted) in [
        ("version", layout.version(), 1),
        ("root offset", layout.root_offset(), 0),
        ("root length", layout.root_length(), ROOT_BYTES),
        ("constants offset", layout.constants_offset(), ROOT_BYTES),
        ("table entry kind", layout.entry_kind().into(), 0),
    ] {
        ensure!(value == accepted, Unimplemented, "the bda layout's {field} is {value}; only {accepted} is accepted");
    }
    limits::check("the number of buffers in the address table", layout.binding_count() as usize, limits::ADDRESSES)?;
    Ok(layout.binding_count())
}
