//! Images and samplers, for kernels' arguments. A format has GLSL's name: r, rg or rgba, then 8, 8_snorm,
//! 8ui, 8i, 16, 16_snorm, 16ui, 16i, 16f, 32ui, 32i or 32f.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;
use crate::program::{Addressing, ImageFormat, SamplerState};

super::handle_type! {
    #[doc(alias = "halyard_image_t")]
    struct ImageHandle(crate::Image) as Image
}

super::handle_type! {
    #[doc(alias = "halyard_sampler_t")]
    struct SamplerHandle(crate::Sampler) as Sampler
}

c_enums! {
    halyard_addressing_e: u32 {
        HALYARD_ADDRESSING_CLAMP_TO_EDGE = 0,
        // Zero, but for an alpha of 1 where the format has none.
        HALYARD_ADDRESSING_CLAMP_TO_BORDER = 1,
        HALYARD_ADDRESSING_REPEAT = 2,
        HALYARD_ADDRESSING_MIRRORED_REPEAT = 3,
    }
    halyard_sampler_flag_bits_t: u32 {
        // Blends neighbouring texels, rather than taking the nearest.
        HALYARD_SAMPLER_LINEAR = 1,
        // Coordinates count texels, rather than running from 0 to 1.
        HALYARD_SAMPLER_UNNORMALIZED = 2,
    }
}

#[doc(alias = "halyard_addressing_t")]
pub type RawAddressing = u32;

#[doc(alias = "halyard_sampler_flags_t")]
pub type SamplerFlags = u32;

/// The format, and the size with any layers last.
pub fn describe(
    format: *const c_char,
    dimensions: usize,
    size: *const u32,
    layers: u32,
) -> Result<(ImageFormat, Vec<u32>)> {
    let format = ImageFormat::from_name(c_text(format, "format")?)?;
    ensure!((1..=3).contains(&dimensions), InvalidArgument, "an image has 1 to 3 dimensions, not {dimensions}");
    Ok((format, slice!(size, dimensions).iter().copied().chain((layers > 0).then_some(layers)).collect()))
}

/// Makes an image of zeros, with 1 to 3 `dimensions` and that many numbers in `size`. With `layers`
/// other than 0, it is an array of that many 1D or 2D images.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_image_create(
    device: *mut Device,
    format: *const c_char,
    dimensions: HostSize,
    size: *const u32,
    layers: u32,
    out_image: *mut *mut ImageHandle,
) -> RawStatus {
    guard_new(out_image, || {
        let (device, (format, size)) = (handle!(device), describe(format, dimensions, size, layers)?);
        ImageHandle::create(slot!(device, host_allocator), crate::Device::of(device)?.image(format, &size, layers > 0)?)
    })
}

/// The bytes in all its texels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_image_byte_length(image: *const ImageHandle) -> HostSize {
    quietly(|| Ok(handle!(image).byte_size()))
}

/// Sets every texel from tightly packed rows, then planes or layers. It follows the work that the
/// device has already started, and returns when it is done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_image_write(
    image: *mut ImageHandle,
    data: *const c_void,
    length: HostSize,
) -> RawStatus {
    guard(|| handle!(image).write(slice!(data.cast::<u8>(), length)))
}

/// Gets every texel, in the order and at the time that halyard_image_write would set them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_image_read(image: *mut ImageHandle, data: *mut c_void, length: HostSize) -> RawStatus {
    guard(|| handle!(image).read(slice_mut!(data.cast::<u8>(), length)))
}

/// Adds a reference. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_image_retain(image: *mut ImageHandle) {
    retain(image)
}

/// Drops a reference. Kernels and recorded commands keep their own. NULL is allowed.
/// Ownership: consumes `image`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_image_release(image: *mut ImageHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(image) }
}

/// Makes a sampler. One that repeats cannot be unnormalised.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_sampler_create(
    device: *mut Device,
    addressing: RawAddressing,
    flags: SamplerFlags,
    out_sampler: *mut *mut SamplerHandle,
) -> RawStatus {
    guard_new(out_sampler, || {
        let device = handle!(device);
        let addressing = match addressing {
            HALYARD_ADDRESSING_CLAMP_TO_EDGE => Addressing::ClampToEdge,
            HALYARD_ADDRESSING_CLAMP_TO_BORDER => Addressing::ClampToBorder,
            HALYARD_ADDRESSING_REPEAT => Addressing::Repeat,
            HALYARD_ADDRESSING_MIRRORED_REPEAT => Addressing::MirroredRepeat,
            _ => fail!(InvalidArgument, "{addressing} is not an addressing mode"),
        };
        let unknown = flags & !(HALYARD_SAMPLER_LINEAR | HALYARD_SAMPLER_UNNORMALIZED);
        ensure!(unknown == 0, InvalidArgument, "{unknown:#x} is not a sampler flag");
        let (normalized, linear) = (flags & HALYARD_SAMPLER_UNNORMALIZED == 0, flags & HALYARD_SAMPLER_LINEAR != 0);
        let sampler = crate::Device::of(device)?.sampler(SamplerState { normalized, addressing, linear })?;
        SamplerHandle::create(slot!(device, host_allocator), sampler)
    })
}

/// Adds a reference. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_sampler_retain(sampler: *mut SamplerHandle) {
    retain(sampler)
}

/// Drops a reference. Kernels and recorded commands keep their own. NULL is allowed.
/// Ownership: consumes `sampler`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_sampler_release(sampler: *mut SamplerHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(sampler) }
}
