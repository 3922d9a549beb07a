//! The names of formats, and telling them apart by their bytes.

use super::Format;
use crate::base::{Code, Error, Result};

impl Format {
    /// Every format that can be loaded.
    pub const ALL: [Self; 5] = [Self::IreeSpirv, Self::IreeSpirvBda, Self::IreeWgsl, Self::Spirv, Self::Wgsl];

    /// Its name, as in `iree_hal_executable_params_t` and case files.
    pub fn name(self) -> &'static str {
        match self {
            Self::IreeSpirv => "vulkan-spirv-fb",
            Self::IreeSpirvBda => "vulkan-spirv-bda-v1",
            Self::IreeWgsl => "webgpu-wgsl-fb",
            Self::Spirv => "spirv",
            Self::Wgsl => "wgsl",
        }
    }

    /// The format with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }
}

/// The reader that some bytes need.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reader {
    Spve,
    Vke1,
    WgslContainer,
    Spirv,
    Wgsl,
}

enum Signature {
    Known(Reader, &'static str),
    Unsupported(&'static str),
    None,
}

fn signature(bytes: &[u8]) -> Signature {
    match bytes {
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => {
            return Signature::Known(Reader::Spirv, "bare SPIR-V (format `spirv`)");
        }
        [b'P', b'K', 3, 4, ..] => {
            return Signature::Unsupported(
                "a ZIP archive; if it is a .vmfb, `unzip FILE '*.fb'` gives its executables",
            );
        }
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => return Signature::Unsupported("UTF-16 text; save WGSL as UTF-8"),
        _ => {}
    }
    // A comment can spell an identifier too, but text has no NUL.
    if !bytes.iter().take(16).any(|&byte| byte == 0) {
        return Signature::None;
    }
    for identifier in bytes.chunks_exact(4).take(2) {
        return match identifier {
            b"SPVE" => Signature::Known(Reader::Spve, "an IREE executable for Vulkan (format `vulkan-spirv-fb`)"),
            b"VKE1" => Signature::Known(Reader::Vke1, "an IREE executable for Vulkan (format `vulkan-spirv-fb`)"),
            b"WGSL" => {
                Signature::Known(Reader::WgslContainer, "an IREE executable for WebGPU (format `webgpu-wgsl-fb`)")
            }
            b"MTLE" | b"MTL1" => Signature::Unsupported(
                "an IREE executable for Metal; compile for Vulkan instead, with --iree-hal-target-device=vulkan \
                 (--iree-hal-target-backends=vulkan-spirv in 2024's compiler)",
            ),
            b"WGS1" => Signature::Unsupported("IREE's WebGPU container `WGS1`; the version accepted is `WGSL`"),
            _ => continue,
        };
    }
    Signature::None
}

pub(super) fn choose_reader(bytes: &[u8], format: Option<Format>) -> Result<Reader> {
    ensure!(!bytes.is_empty(), InvalidArgument, "the executable is empty");
    let Some(format) = format else {
        return match signature(bytes) {
            Signature::Known(reader, _) => Ok(reader),
            Signature::Unsupported(what) => Err(Error::new(Code::Unimplemented, format_args!("this is {what}"))),
            Signature::None if bytes.iter().take(16).all(|&byte| byte != 0) => Ok(Reader::Wgsl),
            Signature::None => fail!(
                InvalidArgument,
                "the bytes, which start with {}, are in no known format; there are {}",
                hex::encode(&bytes[..bytes.len().min(8)]),
                crate::base::text::list(Format::ALL.map(Format::name))
            ),
        };
    };
    let name = format.name();
    let (readers, expected): (&[Reader], _) = match format {
        Format::IreeSpirv | Format::IreeSpirvBda => (&[Reader::Spve, Reader::Vke1], "the identifier `SPVE` or `VKE1`"),
        Format::IreeWgsl => (&[Reader::WgslContainer], "the identifier `WGSL`"),
        Format::Spirv => (&[Reader::Spirv], "SPIR-V's magic number"),
        Format::Wgsl => (&[Reader::Wgsl], "text"),
    };
    match signature(bytes) {
        Signature::Known(reader, _) if readers.contains(&reader) => Ok(reader),
        Signature::Known(_, what) | Signature::Unsupported(what) => {
            fail!(InvalidArgument, "the format is given as `{name}`, but this is {what}")
        }
        Signature::None if format == Format::Wgsl => Ok(Reader::Wgsl),
        Signature::None => {
            fail!(InvalidArgument, "the format is given as `{name}`, but these {} bytes lack {expected}", bytes.len())
        }
    }
}
