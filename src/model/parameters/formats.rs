//! Lists the parameters in a file, whose first bytes tell its format. Types and shapes are not kept: to
//! a compiled model a parameter is only bytes.

use super::entry::Entry;
use super::irpa;
use crate::base::Result;
use crate::base::views::check_range;
use crate::model::bytecode::operands::little_endian;
use crate::model::limits;
use gguf_rs_lib::format::{GGUFTensorType, Metadata, TensorInfo};

pub fn read(file: &[u8]) -> Result<Vec<(String, Entry)>> {
    crate::program::mistakes::check(file)?;
    match file {
        _ if file.starts_with(irpa::MAGIC) => irpa::read(file),
        [b'G', b'G', b'U', b'F', ..] => gguf(file),
        [_, _, _, _, 0, 0, 0, 0, b'{', ..] => safetensors(file),
        _ => fail!(
            InvalidArgument,
            "the file, which starts with \"{}\", is not .irpa, .safetensors or GGUF",
            file[..file.len().min(32)].escape_ascii()
        ),
    }
}

fn safetensors(file: &[u8]) -> Result<Vec<(String, Entry)>> {
    let (header_bytes, metadata) = safetensors::SafeTensors::read_metadata(file)
        .map_err(|cause| error!(InvalidArgument, "the .safetensors file is cut short or damaged: {cause}"))?;
    let tensors = metadata.tensors();
    limits::check("the number of parameters", tensors.len(), limits::PARAMETERS)?;
    // The data follows the header and its 8-byte length.
    let data = 8 + header_bytes;
    let stored = |(start, end): (usize, usize)| Entry::Stored(data + start..data + end);
    Ok(tensors.into_iter().map(|(name, tensor)| (name, stored(tensor.data_offsets))).collect())
}

/// The library's whole-file reader takes only version 3, whose little-endian layout is that of version 2.
fn gguf(file: &[u8]) -> Result<Vec<(String, Entry)>> {
    let damaged = |cause| error!(InvalidArgument, "the GGUF file is cut short or damaged: {cause}");
    let Some((header, mut rest)) = file.split_at_checked(24) else {
        fail!(InvalidArgument, "the GGUF file has {} bytes, too few for its header", file.len())
    };
    let [version, count, metadata_count] = [4..8, 8..16, 16..24].map(|field| little_endian(&header[field]));
    ensure!(matches!(version, 2 | 3), Unimplemented, "GGUF version {version} is not 2 or 3, or is big-endian");
    limits::check("the number of parameters", count as usize, limits::PARAMETERS)?;
    let alignment =
        Metadata::read_from(&mut rest, metadata_count).and_then(|it| it.tensor_alignment()).map_err(damaged)?;
    let tensors = (0..count).map(|_| TensorInfo::read_from(&mut rest).map_err(damaged)).collect::<Result<Vec<_>>>()?;
    let data = (file.len() - rest.len()).next_multiple_of(alignment.max(1));
    let entry = |tensor: TensorInfo| {
        let element_type = GGUFTensorType::from_u32(tensor.tensor_type).map_err(damaged)?;
        let length = tensor.checked_element_count().and_then(|count| element_type.checked_calculate_size(count));
        let Some(length) = length.map(|length| length as usize) else {
            fail!(Unimplemented, "the size of `{}`, whose type is {element_type:?}, cannot be worked out", tensor.name)
        };
        let start = data.saturating_add(tensor.offset as usize);
        check_range("the GGUF file", start, length, file.len())?;
        Ok((tensor.name, Entry::Stored(start..start + length)))
    };
    tensors.into_iter().map(entry).collect()
}
