//! The names of formats, and telling them apart by their bytes.

use super::{Format, mistakes, tvm};
use crate::base::{Error, Result, text};

impl Format {
    /// Every format that can be loaded.
    pub const ALL: [Self; 7] =
        [Self::IreeSpirv, Self::IreeSpirvBda, Self::IreeWgsl, Self::Spirv, Self::Wgsl, Self::Tvm, Self::Clspv];

    /// Its name, as in `iree_hal_executable_params_t` and case files.
    pub fn name(self) -> &'static str {
        match self {
            Self::IreeSpirv => "vulkan-spirv-fb",
            Self::IreeSpirvBda => "vulkan-spirv-bda-v1",
            Self::IreeWgsl => "webgpu-wgsl-fb",
            Self::Spirv => "spirv",
            Self::Wgsl => "wgsl",
            Self::Tvm => "tvm",
            Self::Clspv => "clspv",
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
    Wgs1,
    Spirv,
    Wgsl,
    Vmfb,
    Elf,
    Archive,
    TvmBlob,
    TvmFile,
}

impl Reader {
    fn description(self) -> &'static str {
        match self {
            Self::Spve | Self::Vke1 => "an IREE executable for Vulkan (format `vulkan-spirv-fb`)",
            Self::WgslContainer | Self::Wgs1 => "an IREE executable for WebGPU (format `webgpu-wgsl-fb`)",
            Self::Spirv => "bare SPIR-V (format `spirv`)",
            Self::Wgsl => "text (format `wgsl`)",
            Self::Vmfb => "a .vmfb, which holds executables",
            Self::Elf => "an ELF file: a TVM library (format `tvm`), or an IREE executable for the CPU",
            Self::Archive => "an archive, as TVM writes them (format `tvm`)",
            Self::TvmBlob | Self::TvmFile => "a TVM module (format `tvm`)",
        }
    }
}

/// What else IREE compiles for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Foreign {
    Metal,
    Cuda,
    Hip,
    Cpu,
}

impl Foreign {
    pub fn format(self) -> &'static str {
        ["metal-msl-fb", "cuda-nvptx-fb", "rocm-hsaco-fb", "embedded-elf"][self as usize]
    }
}

const FOREIGN_NAMES: [&str; 4] = ["Metal", "CUDA", "ROCm", "the CPU"];
const CURE: &str = "compile for Vulkan instead, with --iree-hal-target-device=vulkan \
                    (--iree-hal-target-backends=vulkan-spirv in 2024's compiler)";

impl std::fmt::Display for Foreign {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "an IREE executable for {}; {CURE}", FOREIGN_NAMES[*self as usize])
    }
}

/// The refusal of a model that asks for a device, an executable format or a module with this name.
pub(crate) fn cure_for_target(name: &str) -> Error {
    if Format::from_name(name) == Some(Format::IreeSpirvBda) {
        return error!(
            Unavailable,
            "the model's kernels (`{name}`) need bufferDeviceAddress, which the device lacks; compile it with \
             --iree-vulkan-dispatch-abi=descriptors"
        );
    }
    let prefixes: [&[&str]; 4] = [
        &["metal"],
        &["cuda"],
        &["rocm", "hip", "amd"],
        &["local", "embedded-", "system-", "static", "vmvx", "hal_inline", "hal_loader"],
    ];
    let foreign = prefixes.iter().position(|prefixes| prefixes.iter().any(|prefix| name.starts_with(prefix)));
    let target = foreign.map_or("another kind of device", |foreign| FOREIGN_NAMES[foreign]);
    error!(Unimplemented, "the model was compiled for {target} (`{name:.80}`); {CURE}")
}

pub(super) enum Signature {
    Known(Reader),
    Foreign(Foreign),
    /// One of IREE's containers, in a version that is not known.
    Version([u8; 4]),
    Unsupported(&'static str),
    None,
}

impl Signature {
    pub fn description(&self) -> Option<String> {
        Some(match self {
            Self::Known(reader) => reader.description().into(),
            Self::Foreign(foreign) => foreign.to_string(),
            Self::Version(identifier @ [b'W', ..]) => {
                format!(
                    "IREE's WebGPU container `{}`; the versions accepted are `WGSL` and `WGS1`",
                    identifier.escape_ascii()
                )
            }
            Self::Version(identifier) => format!(
                "IREE's Vulkan container `{}`; the versions accepted are `SPVE` and `VKE1`",
                identifier.escape_ascii()
            ),
            Self::Unsupported(what) => (*what).into(),
            Self::None => return None,
        })
    }
}

pub(super) fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1F, 0x8B, 8])
}

/// Text can spell an identifier too, but has no NUL.
fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(16).any(|&byte| byte == 0)
}

/// Whether the bytes start as a compiled file of some kind does.
pub(crate) fn has_signature(bytes: &[u8]) -> bool {
    !matches!(signature(bytes), Signature::None | Signature::Unsupported(_))
}

pub(super) fn signature(bytes: &[u8]) -> Signature {
    if let Some(signature) = bytes.as_chunks().0.iter().take(2).find_map(iree_identifier).filter(|_| is_binary(bytes)) {
        return signature;
    }
    Signature::Known(match bytes {
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => Reader::Spirv,
        [b'P', b'K', 3, 4, ..] => Reader::Vmfb,
        [_, _, _, _, _, _, _, 0, b'I', b'R', b'E', b'E', ..] => Reader::Vmfb,
        [0x7F, b'E', b'L', b'F', ..] => Reader::Elf,
        _ if is_gzip(bytes) || bytes.get(257..262) == Some(b"ustar") && bytes[..257].contains(&0) => Reader::Archive,
        _ if bytes.starts_with(&tvm::FILE_MAGIC) => Reader::TvmFile,
        _ if tvm::is_blob(bytes) => Reader::TvmBlob,
        _ if mistakes::is_utf16(bytes) => return Signature::Unsupported("UTF-16 text; save WGSL as UTF-8"),
        _ => return Signature::None,
    })
}

fn iree_identifier(identifier: &[u8; 4]) -> Option<Signature> {
    Some(match identifier {
        b"SPVE" => Signature::Known(Reader::Spve),
        b"VKE1" => Signature::Known(Reader::Vke1),
        b"WGSL" => Signature::Known(Reader::WgslContainer),
        b"WGS1" => Signature::Known(Reader::Wgs1),
        [b'V', b'K', b'E', b'0'..=b'9'] | [b'W', b'G', b'S', b'0'..=b'9'] => Signature::Version(*identifier),
        b"MTLE" | [b'M', b'T', b'L', b'0'..=b'9'] => Signature::Foreign(Foreign::Metal),
        b"CUDA" | [b'C', b'D', b'A', b'0'..=b'9'] => Signature::Foreign(Foreign::Cuda),
        b"ROCM" | [b'H', b'I', b'P', b'0'..=b'9'] => Signature::Foreign(Foreign::Hip),
        _ => return None,
    })
}

pub(super) fn choose_reader(bytes: &[u8], format: Option<Format>) -> Result<Reader> {
    ensure!(!bytes.is_empty(), InvalidArgument, "the executable is empty");
    let signature = signature(bytes);
    let Some(format) = format else {
        return match (&signature, signature.description()) {
            (Signature::Known(reader), _) => Ok(*reader),
            (_, Some(what)) => fail!(Unimplemented, "this is {what}"),
            _ if !is_binary(bytes) => Ok(Reader::Wgsl),
            _ => fail!(
                InvalidArgument,
                "the bytes, which start with {}, are in no known format; there are {}",
                hex::encode(&bytes[..bytes.len().min(8)]),
                text::list(Format::ALL.map(Format::name))
            ),
        };
    };
    let name = format.name();
    let (readers, expected): (&[Reader], _) = match format {
        Format::IreeSpirv | Format::IreeSpirvBda => (&[Reader::Spve, Reader::Vke1], "the identifier `SPVE` or `VKE1`"),
        Format::IreeWgsl => (&[Reader::WgslContainer, Reader::Wgs1], "the identifier `WGSL` or `WGS1`"),
        Format::Spirv | Format::Clspv => (&[Reader::Spirv], "SPIR-V's magic number"),
        Format::Wgsl => (&[Reader::Wgsl], "text"),
        Format::Tvm => {
            (&[Reader::TvmBlob, Reader::TvmFile, Reader::Elf, Reader::Archive], "the start of a TVM module or library")
        }
    };
    match (&signature, signature.description()) {
        (Signature::Known(reader), _) if readers.contains(reader) => Ok(*reader),
        (_, Some(what)) => fail!(InvalidArgument, "the format is given as `{name}`, but this is {what}"),
        _ if format == Format::Wgsl => Ok(Reader::Wgsl),
        _ => {
            mistakes::check(bytes)?;
            let lack = error!(
                InvalidArgument,
                "the format is given as `{name}`, but these {} bytes lack {expected}",
                bytes.len()
            );
            Err(mistakes::explain(bytes, lack))
        }
    }
}
