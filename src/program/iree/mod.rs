//! IREE's executable containers, which are flatbuffers.

mod spve;
mod vke1;
mod wgsl;

pub(super) use spve::read as read_spve;
pub(super) use vke1::read as read_vke1;
pub(super) use wgsl::{read as read_wgsl, read_wgs1};

use super::limits;
use crate::base::Result;
use flatbuffers::{Follow, InvalidFlatbuffer, Vector, Verifiable, VerifierOptions};

/// The root table of a flatbuffer, all of which has been verified.
fn root<'a, T: Follow<'a> + Verifiable + 'a>(bytes: &'a [u8], identifier: &str) -> Result<T::Inner> {
    let length = bytes.len();
    ensure!(length >= 16, InvalidArgument, "the executable has {length} bytes; a flatbuffer has at least 16");
    ensure!(
        &bytes[4..8] == identifier.as_bytes(),
        InvalidArgument,
        "flatbuffer verification failed: bytes 4 to 8 are not the identifier `{identifier}`"
    );
    verified(bytes, flatbuffers::root_with_opts::<T>)
}

/// Runs one of the library's verifiers, with a limit on its work.
pub(super) fn verified<'a, T>(
    bytes: &'a [u8],
    verify: impl FnOnce(&VerifierOptions, &'a [u8]) -> std::result::Result<T, InvalidFlatbuffer>,
) -> Result<T> {
    // Offsets may all point to one large vector. Shared vtables are counted again too, hence the factor.
    let (length, max_apparent_size) = (bytes.len(), bytes.len().saturating_mul(8).saturating_add(1 << 20));
    verify(&VerifierOptions { max_apparent_size, ..Default::default() }, bytes).map_err(|cause| match cause {
        InvalidFlatbuffer::ApparentSizeTooLarge => error!(
            ResourceExhausted,
            "the flatbuffer's {length} bytes refer to the same data again and again; \
             the limit is {max_apparent_size} bytes in all"
        ),
        _ => {
            let words: Vec<_> = cause.to_string().split_whitespace().map(String::from).collect();
            error!(InvalidArgument, "flatbuffer verification failed: {}", words.join(" "))
        }
    })
}

/// From 3.9, the flatbuffer follows the identifier, a version and its size.
fn without_header<'a>(bytes: &'a [u8], identifier: &str) -> Result<&'a [u8]> {
    const HEADER_BYTES: usize = 64;
    if !bytes.starts_with(identifier.as_bytes()) {
        return Ok(bytes);
    }
    let Some((header, rest)) = bytes.split_at_checked(HEADER_BYTES) else {
        fail!(InvalidArgument, "the executable has {} bytes; its header alone has {HEADER_BYTES}", bytes.len());
    };
    let version = u32::from_le(bytemuck::pod_read_unaligned(&header[4..8]));
    ensure!(version == 0, Unimplemented, "the `{identifier}` header has version {version}; the version accepted is 0");
    let size = u64::from_le(bytemuck::pod_read_unaligned(&header[8..16]));
    usize::try_from(size).ok().and_then(|size| rest.get(..size)).ok_or_else(|| {
        error!(
            InvalidArgument,
            "the executable is cut short: its header promises {size} bytes, and {} follow",
            rest.len()
        )
    })
}

fn word_bytes(words: Option<Vector<'_, u32>>) -> &[u8] {
    words.map_or(&[], |words| words.bytes())
}

fn check_entry_count(count: usize) -> Result<()> {
    limits::check("the number of entry points", count, limits::ENTRY_POINTS)
}
