//! The choices that are made when SPIR-V is written from naga's IR.

/// Who zeroes workgroup memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Zeroing {
    Nobody,
    Driver,
    Kernel,
}

pub struct Settings {
    pub checked: bool,
    pub zeroing: Zeroing,
    /// The kernel was WGSL, which defines a shift by any count.
    pub wraps_shifts: bool,
    /// Its buffers may overlap.
    pub is_aliased: bool,
    /// Images of these formats really have none.
    pub unknown_formats: Vec<rspirv::spirv::ImageFormat>,
}
