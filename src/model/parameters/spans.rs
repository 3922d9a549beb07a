//! The tables in which a program lists the parameters that it wants.

use crate::base::Result;
use crate::base::views::check_range;
use crate::model::bytecode::operands::little_endian;
use crate::model::limits;

/// A range of a parameter, and its place in a buffer.
pub struct Span {
    pub key: String,
    pub parameter_offset: usize,
    pub buffer_offset: usize,
    pub length: usize,
}

/// Each of `table` is two 32-bit integers: a key's offset and length in `text`.
pub fn keys(table: &[u8], text: &[u8]) -> Result<Vec<String>> {
    let entries = table.as_chunks::<8>().0;
    limits::check("the number of parameters", entries.len(), limits::PARAMETERS)?;
    let key = |entry: &[u8; 8]| {
        let (offset, length) = (little_endian(&entry[..4]) as usize, little_endian(&entry[4..]) as usize);
        limits::check("the length of a parameter's name", length, limits::KEY_BYTES)?;
        check_range("the parameters' names", offset, length, text.len())?;
        Ok(String::from_utf8_lossy(&text[offset..][..length]).into_owned())
    };
    entries.iter().map(key).collect()
}

/// Each of `spans` is three 64-bit integers, in the order of [`Span`]'s fields.
pub fn read(table: &[u8], text: &[u8], spans: &[u8]) -> Result<Vec<Span>> {
    let (keys, (entries, rest)) = (keys(table, text)?, spans.as_chunks::<24>());
    ensure!(
        rest.is_empty() && entries.len() <= keys.len(),
        InvalidArgument,
        "a table of {} bytes is not a span for each of {} keys",
        spans.len(),
        keys.len()
    );
    let span = |(key, entry): (String, &[u8; 24])| {
        let [parameter_offset, buffer_offset, length] = [0, 8, 16].map(|at| little_endian(&entry[at..][..8]) as usize);
        Span { key, parameter_offset, buffer_offset, length }
    };
    Ok(keys.into_iter().zip(entries).map(span).collect())
}
