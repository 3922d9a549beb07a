//! Tensors, which are the HAL's buffer views: their types, and their way to and from the host.

use crate::base::{Ref, Result, Timeout};
use crate::driver::transfer;
use crate::hal::buffer_view::BufferView;
use crate::hal::enums::*;
use crate::hal::shape::{self, MAX_RANK, Shape};
use crate::hal::{self, BufferParams, elements};
use std::fmt;

/// The type of a tensor's elements, or of a scalar.
///
/// The integer types `I8` to `I64` are signless, as a compiled model's are: the same bits stand for signed and
/// unsigned values, and a model that wants one takes the signed or unsigned type too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ElementType(u32);

/// The 8-bit floats that IREE gained after the frozen headers, by their numerical types.
const SMALL_FLOATS: [(&str, u32); 5] =
    [("f8E5M2", 0x24), ("f8E4M3FN", 0x25), ("f8E5M2FNUZ", 0x26), ("f8E4M3FNUZ", 0x27), ("f8E8M0FNU", 0x28)];

#[allow(missing_docs, reason = "the names say it all")]
impl ElementType {
    /// One byte each, 0 or 1.
    pub const BOOL: Self = Self(ELEMENT_TYPE_BOOL_8);
    pub const I8: Self = Self(ELEMENT_TYPE_INT_8);
    pub const I16: Self = Self(ELEMENT_TYPE_INT_16);
    pub const I32: Self = Self(ELEMENT_TYPE_INT_32);
    pub const I64: Self = Self(ELEMENT_TYPE_INT_64);
    pub const U8: Self = Self(ELEMENT_TYPE_UINT_8);
    pub const U16: Self = Self(ELEMENT_TYPE_UINT_16);
    pub const U32: Self = Self(ELEMENT_TYPE_UINT_32);
    pub const U64: Self = Self(ELEMENT_TYPE_UINT_64);
    pub const F16: Self = Self(ELEMENT_TYPE_FLOAT_16);
    pub const BF16: Self = Self(ELEMENT_TYPE_BFLOAT_16);
    pub const F32: Self = Self(ELEMENT_TYPE_FLOAT_32);
    pub const F64: Self = Self(ELEMENT_TYPE_FLOAT_64);
    /// A pair of `F32`s.
    pub const COMPLEX64: Self = Self(ELEMENT_TYPE_COMPLEX_FLOAT_64);
    /// A pair of `F64`s.
    pub const COMPLEX128: Self = Self(ELEMENT_TYPE_COMPLEX_FLOAT_128);
}

impl ElementType {
    /// Any type, by its `iree_hal_element_type_t`.
    pub const fn from_code(code: u32) -> Self {
        Self(code)
    }

    /// Its `iree_hal_element_type_t`.
    pub const fn code(self) -> u32 {
        self.0
    }

    /// The type that MLIR calls this, as in `f32`, `ui8`, `i1` or `complex<f32>`.
    pub fn from_name(name: &str) -> Option<Self> {
        match (name, SMALL_FLOATS.iter().find(|row| row.0 == name)) {
            (_, Some((_, numerical_type))) => Some(Self(numerical_type << 24 | 8)),
            ("complex<f32>", _) => Some(Self::COMPLEX64),
            ("complex<f64>", _) => Some(Self::COMPLEX128),
            _ => elements::parse_type(name.as_bytes()).ok().map(Self),
        }
    }

    /// How many bits an element takes. Those of fewer than 8 are packed, from each byte's low end.
    pub fn bits(self) -> usize {
        elements::bits(self.0)
    }

    fn numerical_type(self) -> u8 {
        (self.0 >> 24) as u8
    }

    /// Whether it is an integer of any sign, or a boolean.
    pub fn is_integer(self) -> bool {
        self.numerical_type() & 0xF0 == NUMERICAL_TYPE_INTEGER
    }

    /// Whether it is an integer that may stand for a signed or an unsigned one.
    pub fn is_signless(self) -> bool {
        self.numerical_type() == NUMERICAL_TYPE_INTEGER
    }

    /// Whether a model that wants this type takes `given`. Opaque elements stand for any of their size.
    pub fn accepts(self, given: Self) -> bool {
        let differs_in_sign = self.is_integer() && given.is_integer() && (self.is_signless() || given.is_signless());
        let is_opaque = given.numerical_type() == NUMERICAL_TYPE_UNKNOWN;
        self == given || (self.bits() == given.bits() && (is_opaque || (differs_in_sign && self != Self::BOOL)))
    }

    pub(crate) fn bytes_in(self, shape: &[usize]) -> Result<usize> {
        Ok(shape::product(shape, self.bits())?.div_ceil(8))
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (*self, SMALL_FLOATS.iter().find(|row| row.1 == self.0 >> 24)) {
            (_, Some((name, _))) => f.write_str(name),
            (Self::COMPLEX64 | Self::COMPLEX128, _) => write!(f, "complex<f{}>", self.bits() / 2),
            _ => f.write_str(&elements::format_type(self.0)),
        }
    }
}

impl fmt::Debug for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Memory that a kernel or a transfer can do anything with.
pub fn allocate(device: &hal::Device, memory_type: u32, usage: u32, length: usize) -> Result<Ref<hal::Buffer>> {
    let params = BufferParams::new(memory_type, usage | BUFFER_USAGE_TRANSFER | BUFFER_USAGE_DISPATCH);
    device.allocator()?.allocate(params, length)
}

pub fn view(
    device: &hal::Device,
    buffer: &hal::Buffer,
    element: ElementType,
    dims: &[usize],
) -> Result<Ref<BufferView>> {
    ensure!(dims.len() <= MAX_RANK, ResourceExhausted, "rank {} is over the limit of {MAX_RANK}", dims.len());
    let shape = Shape { dims, element_type: element.0, encoding: ENCODING_TYPE_DENSE_ROW_MAJOR };
    BufferView::create(buffer, shape, device.host_allocator()?)
}

/// As in `tensor<4x8xf32>`.
pub fn describe(element: ElementType, dims: &[usize]) -> String {
    format!("tensor<{}{element}>", dims.iter().take(MAX_RANK).map(|dim| format!("{dim}x")).collect::<String>())
}

pub fn element_of(view: &BufferView) -> ElementType {
    ElementType(view.element_type)
}

pub fn byte_length(view: &BufferView) -> Result<usize> {
    element_of(view).bytes_in(view.shape().dims)
}

fn check_length(element: ElementType, dims: &[usize], given: usize) -> Result<()> {
    let needed = element.bytes_in(dims)?;
    ensure!(given == needed, InvalidArgument, "{} has {needed} bytes, and the array {given}", describe(element, dims));
    Ok(())
}

pub fn create(device: &hal::Device, element: ElementType, dims: &[usize], data: &[u8]) -> Result<Ref<BufferView>> {
    ensure!(element.bits() > 0, InvalidArgument, "element type {:#x} has no bits", element.0);
    check_length(element, dims, data.len())?;
    let buffer = allocate(device, MEMORY_TYPE_DEVICE_LOCAL, 0, data.len())?;
    transfer::upload(device, data, &buffer, 0, Timeout::INFINITE)?;
    view(device, &buffer, element, dims)
}

pub fn read(device: &hal::Device, tensor: &BufferView, data: &mut [u8]) -> Result<()> {
    check_length(element_of(tensor), tensor.shape().dims, data.len())?;
    transfer::download(device, &tensor.buffer, 0, data, Timeout::INFINITE)
}
