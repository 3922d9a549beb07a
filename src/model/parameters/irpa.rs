//! IREE's parameter archives. The fields are packed, so each is read by its offset.

use super::entry::Entry;
use crate::base::{Context, Result};
use crate::model::bytecode::operands::little_endian;
use crate::model::limits;
use std::ops::Range;

pub const MAGIC: &[u8] = b"IRPA";
const HEADER_BYTES: usize = 88;
const ENTRY_HEADER_BYTES: usize = 60;
const ENTRY_ALIGNMENT: usize = 16;

/// A part of the file.
#[derive(Clone)]
struct Part<'a> {
    file: &'a [u8],
    name: &'static str,
    range: Range<usize>,
}

impl<'a> Part<'a> {
    fn bytes(&self) -> &'a [u8] {
        &self.file[self.range.clone()]
    }

    fn part(&self, name: &'static str, offset: usize, length: usize) -> Result<Self> {
        let (outer, size) = (self.name, self.range.len());
        ensure!(
            offset <= size && length <= size - offset,
            InvalidArgument,
            "the archive is cut short or damaged: {name} is {length} bytes at {offset} in {outer}, which has {size}"
        );
        let start = self.range.start + offset;
        Ok(Self { file: self.file, name, range: start..start + length })
    }

    fn integer(&self, offset: usize, size: usize) -> Result<usize> {
        Ok(little_endian(self.part("a field", offset, size)?.bytes()) as usize)
    }

    /// The part of `outer` whose offset and length are the two fields at `offset`.
    fn refers_to(&self, name: &'static str, offset: usize, outer: &Self) -> Result<Self> {
        outer.part(name, self.integer(offset, 8)?, self.integer(offset + 8, 8)?)
    }
}

/// A file is a chain of archives, each of which gives the distance to the next.
pub fn read(file: &[u8]) -> Result<Vec<(String, Entry)>> {
    let (mut archive, mut found) = (Part { file, name: "the file", range: 0..file.len() }, Vec::new());
    // Archives could share their entries and names, and make the work the square of the file's size.
    let mut unread = file.len();
    loop {
        let header = archive.part("the header", 0, HEADER_BYTES)?;
        ensure!(
            header.bytes().starts_with(MAGIC),
            InvalidArgument,
            "the header at {} lacks `IRPA`",
            header.range.start
        );
        let (major, minor) = (header.integer(4, 2)?, header.integer(6, 2)?);
        ensure!(
            major == 0 && minor == 0,
            Unimplemented,
            "the archive has version {major}.{minor}; only 0.0 is supported"
        );
        let (next, count) = (header.integer(16, 8)?, header.integer(32, 8)?);
        limits::check("the number of parameters", found.len().saturating_add(count), limits::PARAMETERS)?;
        let entries = header.refers_to("the table of entries", 40, &archive)?;
        let names = header.refers_to("the table of names", 56, &archive)?;
        let data = header.refers_to("the data", 72, &archive)?;
        let mut offset = 0;
        for index in 0..count {
            let size = entries.integer(offset, 8)?;
            ensure!(
                size >= ENTRY_HEADER_BYTES,
                InvalidArgument,
                "entry {index} has {size} bytes, too few for any kind"
            );
            let named =
                entry(&entries.part("an entry", offset, size)?, &names, &data).context(|| format!("entry {index}"))?;
            let left = unread.checked_sub(ENTRY_HEADER_BYTES + named.as_ref().map_or(0, |(name, _)| name.len()));
            unread = left.ok_or_else(|| error!(InvalidArgument, "the archive's entries and names overlap"))?;
            found.extend(named);
            offset = (offset + size).next_multiple_of(ENTRY_ALIGNMENT);
        }
        if next == 0 {
            return Ok(found);
        }
        ensure!(next >= HEADER_BYTES, InvalidArgument, "the next header, {next} bytes on, overlaps this one");
        archive = archive.part("the next archive", next, archive.range.len().saturating_sub(next))?;
    }
}

fn entry(fields: &Part, names: &Part, data: &Part) -> Result<Option<(String, Entry)>> {
    let kind = fields.integer(8, 4)?;
    if kind == 0 {
        return Ok(None);
    }
    let name = fields.refers_to("the name", 20, names)?.bytes();
    limits::check("the length of a parameter's name", name.len(), limits::KEY_BYTES)?;
    let name = String::from_utf8_lossy(name).into_owned();
    let entry = match kind {
        1 => {
            let (length, size) = (fields.integer(60, 8)?, fields.integer(84, 1)?);
            ensure!(
                matches!(size, 1 | 2 | 4 | 8 | 16) && length.is_multiple_of(size),
                InvalidArgument,
                "`{name}` repeats {size} bytes to fill {length}"
            );
            Entry::Repeated { pattern: fields.part("the pattern", 68, size)?.bytes().into(), length }
        }
        2 => Entry::Stored(fields.refers_to("the parameter", 60, data)?.range),
        3 => fail!(Unimplemented, "`{name}` is kept in another file; merge them with iree-convert-parameters"),
        _ => fail!(Unimplemented, "`{name}` is of kind {kind}; those supported are 0 to 2"),
    };
    Ok(Some((name, entry)))
}
