//! WebGPU's vertex formats, by name.

use crate::base::{Result, text};
use wgpu_types::VertexFormat::{self, *};

#[rustfmt::skip]
const FORMATS: [VertexFormat; 41] = [
    Uint8, Uint8x2, Uint8x4, Sint8, Sint8x2, Sint8x4, Unorm8, Unorm8x2, Unorm8x4, Snorm8, Snorm8x2, Snorm8x4,
    Uint16, Uint16x2, Uint16x4, Sint16, Sint16x2, Sint16x4, Unorm16, Unorm16x2, Unorm16x4, Snorm16, Snorm16x2, Snorm16x4,
    Float16, Float16x2, Float16x4, Float32, Float32x2, Float32x3, Float32x4,
    Uint32, Uint32x2, Uint32x3, Uint32x4, Sint32, Sint32x2, Sint32x3, Sint32x4, Unorm10_10_10_2, Unorm8x4Bgra,
];

pub fn name(format: VertexFormat) -> String {
    format!("{format:?}").replace('_', "-").replace("Bgra", "-bgra").to_lowercase()
}

pub fn format(wanted: &str) -> Result<VertexFormat> {
    let found = FORMATS.into_iter().find(|&format| name(format) == wanted);
    found.ok_or_else(|| error!(InvalidArgument, "`{wanted}` is not a vertex format: {}", text::list(FORMATS.map(name))))
}
