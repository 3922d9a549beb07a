//! Flag words as text: `A|B|10h`.

use super::{Result, StringView, numbers, text};
use std::ffi::c_char;

/// A name for a group of bits. Groups come before the single bits that they hold.
#[doc(alias = "iree_bitfield_string_mapping_t")]
#[repr(C)]
pub struct BitName {
    bits: u32,
    string: StringView,
}

pub const fn name(bits: u32, string: &'static str) -> BitName {
    BitName { bits, string: StringView::of(string) }
}

/// Room for one formatted flag word.
#[doc(alias = "iree_bitfield_string_temp_t")]
#[repr(C)]
pub struct TextBuffer {
    buffer: [c_char; 128],
}

impl TextBuffer {
    pub fn hold(&mut self, text: &str) -> StringView {
        let buffer: &mut [u8] = bytemuck::cast_slice_mut(&mut self.buffer);
        if text::copy_terminated(text.as_bytes(), buffer) {
            StringView::new(&buffer[..text.len()])
        } else {
            StringView::of("(error)")
        }
    }
}

pub fn format(mut value: u32, names: &[BitName]) -> String {
    let mut parts = Vec::new();
    for name in names {
        if value & name.bits == name.bits {
            value &= !name.bits;
            parts.push(name.string.lossy());
        }
    }
    if value != 0 {
        parts.push(format!("{value:X}h").into());
    }
    parts.join("|")
}

pub fn parse(value: &[u8], names: &[BitName]) -> Result<u32> {
    let parts = value.split(|&byte| byte == b'|').map(text::trim).filter(|part| !part.is_empty());
    parts.map(|part| parse_part(part, names)).try_fold(0, |all, bits| Ok(all | bits?))
}

fn parse_part(part: &[u8], names: &[BitName]) -> Result<u32> {
    let named = names.iter().find(|name| name.string.bytes().eq_ignore_ascii_case(part)).map(|name| name.bits);
    let number = || match part.strip_suffix(b"h") {
        Some(digits) => u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok(),
        None => numbers::integer(part)?.try_into().ok(),
    };
    named.or_else(number).ok_or_else(|| {
        let known = text::list(names.iter().map(|name| name.string.lossy()));
        error!(InvalidArgument, "`{}` is neither a number nor one of {known}", String::from_utf8_lossy(part))
    })
}
