//! Finding the blob in the `.so` or `.tar` that `export_library` writes. Nothing in them is run.

use crate::base::Result;
use crate::program::format::{Foreign, is_gzip};
use crate::program::limits;
use object::{Object, ObjectSection, ObjectSymbol};
use std::io::Read;

/// How the blob's symbol ends, newest first. A system library puts its own prefix before it.
const SYMBOLS: [&str; 3] = ["__tvm_ffi__library_bin", "__tvm_ffi_library_bin", "__tvm_dev_mblob"];

/// The blob in an ELF library or object file.
pub fn in_object(bytes: &[u8]) -> Result<&[u8]> {
    find(bytes)?.ok_or_else(|| {
        error!(
            Unimplemented,
            "this ELF file has no symbol `{}` or `{}`, so is not a TVM library with kernels for Vulkan or WebGPU",
            SYMBOLS[0],
            SYMBOLS[2]
        )
    })
}

fn find(bytes: &[u8]) -> Result<Option<&[u8]>> {
    let damaged = |cause| error!(InvalidArgument, "the ELF file is cut short or damaged: {cause}");
    let file = object::File::parse(bytes).map_err(damaged)?;
    let mut scanned = 0;
    for symbol in file.dynamic_symbols().chain(file.symbols()) {
        let Some(section) = symbol.section_index() else { continue };
        let name = symbol.name_bytes().map_err(damaged)?;
        // Any number of symbols can share one long name.
        scanned += name.len();
        limits::check("the total length of the ELF symbols' names", scanned, 8 * bytes.len())?;
        let name = String::from_utf8_lossy(name);
        ensure!(name != "iree_hal_executable_library_query", Unimplemented, "this is {}", Foreign::Cpu);
        if SYMBOLS.iter().any(|end| name.ends_with(end)) {
            let data = file.section_by_index(section).and_then(|it| it.data_range(symbol.address(), symbol.size()));
            let outside = || error!(InvalidArgument, "the ELF symbol `{name}` lies outside its section");
            return data.map_err(damaged)?.ok_or_else(outside).map(Some);
        }
    }
    Ok(None)
}

/// The blob in a tar archive of object files, compressed or not.
pub fn in_archive(bytes: &[u8]) -> Result<Vec<u8>> {
    let damaged = |cause| error!(InvalidArgument, "the archive is cut short or damaged: {cause}");
    let mut unpacked = Vec::new();
    if is_gzip(bytes) {
        flate2::read::GzDecoder::new(bytes)
            .take(limits::BYTES as u64 + 1)
            .read_to_end(&mut unpacked)
            .map_err(damaged)?;
        ensure!(
            unpacked.len() <= limits::BYTES,
            ResourceExhausted,
            "the archive unpacks to over {} bytes",
            limits::BYTES
        );
    }
    let tar = if is_gzip(bytes) { &unpacked[..] } else { bytes };
    // Members are taken where they lie, so a sparse one cannot claim more than the archive holds.
    for entry in tar::Archive::new(tar).entries().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        let member = tar.get(entry.raw_file_position() as usize..).and_then(|rest| rest.get(..entry.size() as usize));
        if let Some(member) = member.filter(|member| member.starts_with(&object::elf::ELFMAG))
            && let Some(blob) = find(member)?
        {
            return Ok(blob.to_vec());
        }
    }
    fail!(
        Unimplemented,
        "no ELF object in the archive holds a TVM module with kernels for Vulkan or WebGPU; \
         export_library must be run with the host target llvm"
    )
}
