//! The file of one of IREE's compiled modules: its tables, and the executables in it.

use super::format::{self, Reader, Signature};
use super::generated::vmfb::Module;
use super::{Format, iree, limits};
use crate::base::{Result, text};
use std::io::Cursor;

/// An executable in a `.vmfb`. One that was compiled for several targets is there once for each.
#[derive(Clone, Debug)]
pub struct Embedded {
    /// Its name. In a module that is not a ZIP archive, that of its first entry point, or else
    /// `executable` and its position.
    pub name: String,
    /// IREE's name for its format, which need not be one that can be loaded.
    pub format: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// How the names of IREE's formats begin, as they appear in the names of archive members.
const TARGETS: [&str; 10] = [
    "_vulkan_spirv_",
    "_webgpu_wgsl_",
    "_metal_msl_",
    "_cuda_nvptx_",
    "_rocm_hsaco_",
    "_amdgcn_",
    "_embedded_elf_",
    "_system_elf_",
    "_system_dylib_",
    "_vmvx_bytecode_",
];

/// The executables in a `.vmfb`, or none if the bytes are something else.
pub fn executables(bytes: &[u8]) -> Result<Option<Vec<Embedded>>> {
    if !is_vmfb(bytes) {
        return Ok(None);
    }
    limits::check("the .vmfb's size in bytes", bytes.len(), limits::VMFB_BYTES)?;
    let members = if bytes.starts_with(b"PK") { zip_members(bytes)? } else { rodata(bytes)? };
    let (mut found, mut total) = (Vec::new(), 0);
    for (member, bytes) in members {
        let Some(by_bytes) = format_of(bytes) else { continue };
        total += bytes.len();
        limits::check("the executables' total size in bytes", total, limits::BYTES)?;
        let stem = member.rsplit_once('.').map_or(member.as_str(), |(stem, _)| stem);
        let (name, format) = match TARGETS.iter().filter_map(|target| stem.rfind(target)).max() {
            Some(at) => (stem[..at].into(), stem[at + 1..].replace('_', "-").replace("x86-64", "x86_64")),
            None if member == "module.fb" => continue,
            None if stem.is_empty() => {
                (first_symbol(bytes).unwrap_or(format!("executable{}", found.len())), by_bytes.into())
            }
            None => (stem.into(), by_bytes.into()),
        };
        found.push(Embedded { name, format, bytes: bytes.to_vec() });
    }
    Ok(Some(found))
}

/// Whether bytes start as a `.vmfb` does. The first 16 are enough.
pub fn is_vmfb(bytes: &[u8]) -> bool {
    matches!(format::signature(bytes), Signature::Known(Reader::Vmfb))
}

/// Constants lie among the executables, so only the bytes tell which is which.
fn format_of(bytes: &[u8]) -> Option<&'static str> {
    match format::signature(bytes) {
        Signature::Known(Reader::Vke1) => Some(iree::read_vke1(bytes).map_or(Format::IreeSpirv, |it| it.format).name()),
        Signature::Known(Reader::WgslContainer | Reader::Wgs1) | Signature::Version([b'W', ..]) => {
            Some(Format::IreeWgsl.name())
        }
        Signature::Known(Reader::Spve) | Signature::Version(_) => Some(Format::IreeSpirv.name()),
        Signature::Known(Reader::Elf) => Some("embedded-elf"),
        Signature::Known(Reader::Vmfb) => Some("vmvx-bytecode-fb"),
        Signature::Foreign(foreign) => Some(foreign.format()),
        _ => None,
    }
}

/// Refuses an executable that is not what its program says it is, as in a download that ends in zeros.
pub(crate) fn check_executable(bytes: &[u8], format: &[u8]) -> Result<()> {
    let Some(format) = str::from_utf8(format).ok().and_then(Format::from_name) else { return Ok(()) };
    let is_whole = match format::signature(bytes) {
        Signature::Known(Reader::Vke1 | Reader::Spve) => first_symbol(bytes).is_some(),
        Signature::Known(_) | Signature::Version(_) => true,
        _ => false,
    };
    let (length, name) = (bytes.len(), format.name());
    ensure!(is_whole, InvalidArgument, "the .vmfb is damaged: its {name} executable of {length} bytes holds no kernel");
    Ok(())
}

fn first_symbol(bytes: &[u8]) -> Option<String> {
    let contents = iree::read_spve(bytes).or_else(|_| iree::read_vke1(bytes)).ok()?;
    Some(contents.exports?.into_iter().next()?.symbol)
}

fn zip_members(bytes: &[u8]) -> Result<Vec<(String, &[u8])>> {
    let damaged = |cause| error!(InvalidArgument, "the ZIP archive is cut short or damaged: {cause}");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    ensure!(
        archive.index_for_name("module.fb").is_some(),
        InvalidArgument,
        "this ZIP archive has no `module.fb`, so is not a .vmfb"
    );
    let count = archive.len();
    let member = |index| {
        let member = archive.by_index_raw(index).map_err(damaged)?;
        let name = member.name().to_string();
        let is_stored = member.compression() == zip::CompressionMethod::Stored;
        ensure!(is_stored, Unimplemented, "`{name}` in the .vmfb is compressed, which IREE's compiler never does");
        let data = range(bytes, member.data_start(), member.compressed_size());
        let data = data.ok_or_else(|| error!(InvalidArgument, "`{name}` runs past the end of the .vmfb"))?;
        Ok((name, data))
    };
    (0..count).map(member).collect()
}

/// A model's verified tables, and its constant segments.
pub(crate) fn open(bytes: &[u8]) -> Result<(Module<'_>, Vec<&[u8]>)> {
    if !is_vmfb(bytes) {
        let what = format::signature(bytes).description().unwrap_or_else(|| match bytes {
            [] => "empty".into(),
            _ => format!("something that starts with \"{}\"", bytes[..bytes.len().min(32)].escape_ascii()),
        });
        fail!(InvalidArgument, "this is not a .vmfb but {what}; `halyard compile` makes one from ONNX or MLIR");
    }
    // Reading the archive's directory, which comes last, also finds a download that was cut short.
    let members = if bytes.starts_with(b"PK") { zip_members(bytes)? } else { Vec::new() };
    let module = members.iter().find(|(name, _)| name == "module.fb").map_or(bytes, |&(_, module)| module);
    tables(bytes, module.as_ptr().addr() - bytes.as_ptr().addr())
}

/// At `start`, a flatbuffer follows its size. Large data comes after it, from the file's next multiple of 64.
fn tables(bytes: &[u8], start: usize) -> Result<(Module<'_>, Vec<&[u8]>)> {
    let rest = &bytes[start..];
    let size = rest.first_chunk().map_or(0, |&size| u32::from_le_bytes(size));
    let flatbuffer = range(rest, 0, 4 + u64::from(size)).ok_or_else(|| {
        let left = rest.len().saturating_sub(4);
        error!(InvalidArgument, "the .vmfb is cut short: it promises {size} bytes, and {left} follow")
    })?;
    let module = iree::verified(flatbuffer, flatbuffers::size_prefixed_root_with_opts::<Module>)?;
    let outside = bytes.get((start + flatbuffer.len()).next_multiple_of(64)..).unwrap_or_default();
    let segments = module.segments().into_iter().flatten().enumerate().map(|(index, segment)| {
        let data = segment.inside().map(|data| data.bytes()).or(range(outside, segment.offset(), segment.length()));
        data.ok_or_else(|| error!(InvalidArgument, "data segment {index} runs past the end of the .vmfb"))
    });
    Ok((module, segments.collect::<Result<_>>()?))
}

fn rodata(bytes: &[u8]) -> Result<Vec<(String, &[u8])>> {
    Ok(tables(bytes, 0)?.1.into_iter().map(|segment| (String::new(), segment)).collect())
}

fn range(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}

/// The executable with this name, or the only one. Of its variants, the one that most devices run.
pub(super) fn choose<'a>(all: &'a [Embedded], name: Option<&str>, format: Option<Format>) -> Result<&'a Embedded> {
    ensure!(!all.is_empty(), NotFound, "the .vmfb has no executable; its program may need no kernel");
    let describe = |it: &Embedded| format!("{} ({})", it.name, it.format);
    let rank = |it: &&Embedded| match Format::from_name(&it.format) {
        own @ Some(_) if own == format => 0,
        Some(Format::IreeSpirv) => 1,
        Some(_) => 2,
        None => 3,
    };
    let named = || all.iter().filter(|it| name.is_none_or(|name| name == it.name));
    let Some(best) = named().min_by_key(rank) else {
        let (name, all) = (name.unwrap_or_default(), text::list(all.iter().map(describe)));
        fail!(NotFound, "the .vmfb has no executable `{name}`; it has {all}");
    };
    if Format::from_name(&best.format).is_none() {
        let foreign = match format::signature(&best.bytes) {
            Signature::Foreign(foreign) => foreign,
            Signature::Known(Reader::Elf | Reader::Vmfb) => format::Foreign::Cpu,
            _ => fail!(
                Unimplemented,
                "`{}` in the .vmfb has the format `{}`, which cannot be loaded",
                best.name,
                best.format
            ),
        };
        fail!(Unimplemented, "`{}` in the .vmfb is {foreign}", best.name);
    }
    let loadable = || named().filter(|it| Format::from_name(&it.format).is_some());
    let mut names: Vec<_> = loadable().map(|it| &it.name).collect();
    names.dedup();
    ensure!(names.len() == 1, InvalidArgument, "the .vmfb has several executables; name one of {}", text::list(names));
    Ok(best)
}
