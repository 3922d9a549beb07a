//! IREE's executable containers, which are flatbuffers.

mod spve;
mod vke1;
mod wgsl;

pub(super) use spve::read as read_spve;
pub(super) use vke1::read as read_vke1;
pub(super) use wgsl::read as read_wgsl;

use super::limits;
use crate::base::{Error, Result};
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
    // Offsets may all point to one large vector. Shared vtables are counted again too, hence the factor.
    let max_apparent_size = length.saturating_mul(8).saturating_add(1 << 20);
    let options = VerifierOptions { max_apparent_size, ..Default::default() };
    flatbuffers::root_with_opts::<T>(&options, bytes).map_err(|cause| match cause {
        InvalidFlatbuffer::ApparentSizeTooLarge => error!(
            ResourceExhausted,
            "the flatbuffer's {length} bytes refer to the same data again and again; \
             the limit is {max_apparent_size} bytes in all"
        ),
        _ => verification_error(cause),
    })
}

pub(super) fn verification_error(cause: InvalidFlatbuffer) -> Error {
    let words: Vec<_> = cause.to_string().split_whitespace().map(String::from).collect();
    error!(InvalidArgument, "flatbuffer verification failed: {}", words.join(" "))
}

fn word_bytes(words: Option<Vector<'_, u32>>) -> &[u8] {
    words.map_or(&[], |words| words.bytes())
}

fn check_entry_count(count: usize) -> Result<()> {
    limits::check("the number of entry points", count, limits::ENTRY_POINTS)
}
