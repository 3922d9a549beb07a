//! A buffer with a shape and an element type.

use super::elements::{self, ElementType};
use super::enums::*;
use super::mapping::Mapping;
use super::shape::{self, Dim, Encoding, MAX_RANK, Shape};
use super::{Allocator, Buffer, BufferParams, Device, WHOLE_BUFFER, transfer};
use crate::base::object::{self, RefCount};
use crate::base::{ByteSpan, Counted, HostAllocator, Kind, RawStatus, Ref, Result, Timeout};
use std::ffi::c_void;

/// Fills `mapping->contents`, which it borrows.
#[doc(alias = "iree_hal_buffer_view_generator_callback_t")]
pub type Generator = Option<unsafe extern "C" fn(mapping: *mut Mapping, user_data: *mut c_void) -> RawStatus>;

/// Has IREE's private layout: the dimensions follow it.
/// cbindgen:no-export
#[doc(alias = "iree_hal_buffer_view_t")]
#[repr(C)]
pub struct BufferView {
    ref_count: RefCount,
    tag: u32,
    allocator: HostAllocator,
    pub buffer: Ref<Buffer>,
    pub element_type: ElementType,
    pub encoding: Encoding,
    pub byte_length: usize,
    rank: usize,
}

const _: () = assert!(size_of::<BufferView>() == 56);

// SAFETY: it begins with a count and a tag.
unsafe impl Counted for BufferView {
    const KIND: Kind = Kind::BufferView;

    unsafe fn destroy(this: *mut Self) {
        // SAFETY: the view is handed over, and came from its allocator.
        unsafe { object::free(this, this.read().allocator) }
    }
}

impl BufferView {
    pub fn create(buffer: &Buffer, shape: Shape, allocator: HostAllocator) -> Result<Ref<Self>> {
        let Shape { dims, element_type, encoding } = shape;
        let byte_length = shape::product(dims, elements::size(element_type))?;
        let memory = allocator.allocate_with_tail::<Self, Dim>(dims.len())?;
        let (buffer, rank) = (buffer.retain(), dims.len());
        // SAFETY: new memory, measured for the view and its dimensions.
        unsafe {
            memory.write(Self {
                ref_count: 0.into(),
                tag: 0,
                allocator,
                buffer,
                element_type,
                encoding,
                byte_length,
                rank,
            });
            memory.add(1).cast::<Dim>().copy_from_nonoverlapping(dims.as_ptr(), rank);
            Ok(Ref::adopt(memory))
        }
    }

    fn tail(&self) -> *mut Dim {
        self.as_ptr().wrapping_add(1).cast()
    }

    pub fn shape(&self) -> Shape<'_> {
        // SAFETY: `rank` dimensions follow the view.
        let dims = unsafe { std::slice::from_raw_parts(self.tail(), self.rank) };
        Shape { dims, element_type: self.element_type, encoding: self.encoding }
    }

    pub fn reshape(&self, dims: &[Dim]) -> Result<()> {
        let old = self.shape().dims;
        ensure!(
            dims.len() == old.len() && shape::product(dims, 1)? == shape::product(old, 1)?,
            InvalidArgument,
            "{} cannot become {}: the rank and the element count must stay the same",
            shape::format(old),
            shape::format(dims)
        );
        // SAFETY: the rank is the same, and a view is changed by one thread at a time.
        unsafe { self.tail().copy_from(dims.as_ptr(), self.rank) };
        Ok(())
    }

    /// Without initial data, no device is needed.
    pub fn allocate(
        device: Option<&Device>,
        allocator: &Allocator,
        shape: Shape,
        params: BufferParams,
        data: &[u8],
    ) -> Result<Ref<Self>> {
        let size = shape.byte_size()?;
        let buffer = allocator.allocate(params, size)?;
        if !data.is_empty() {
            let device = device.ok_or_else(|| error!(InvalidArgument, "device is NULL, and initial data needs one"))?;
            transfer::upload(device, &data[..data.len().min(size)], &buffer, 0, Timeout::INFINITE)?;
        }
        Self::create(&buffer, shape, allocator.host_allocator()?)
    }

    /// Has `generate` write straight into the buffer where mapping it is cheap.
    pub fn generate(
        device: Option<&Device>,
        allocator: &Allocator,
        shape: Shape,
        params: BufferParams,
        generate: impl FnOnce(&mut Mapping) -> Result<()>,
    ) -> Result<Ref<Self>> {
        let (params, size) = (params.with_defaults(), shape.byte_size()?);
        let mappable = BufferParams {
            r#type: params.r#type | MEMORY_TYPE_HOST_VISIBLE,
            usage: params.usage | BUFFER_USAGE_MAPPING,
            ..params
        };
        let (compatibility, mappable, _) = allocator.compatibility(mappable, size)?;
        if compatibility & (BUFFER_COMPATIBILITY_ALLOCATABLE | BUFFER_COMPATIBILITY_LOW_PERFORMANCE)
            == BUFFER_COMPATIBILITY_ALLOCATABLE
        {
            let view = Self::allocate(device, allocator, shape, mappable, &[])?;
            return view.buffer.with_mapping(MEMORY_ACCESS_DISCARD_WRITE, 0, size, generate).map(|()| view.clone());
        }
        let mut data = Vec::new();
        data.try_reserve_exact(size).map_err(|_| error!(ResourceExhausted, "the host has no {size} bytes to give"))?;
        data.resize(size, 0);
        generate(&mut Mapping { contents: ByteSpan::new(&mut data), ..Mapping::default() })?;
        Self::allocate(device, allocator, shape, params, &data)
    }

    pub fn parse(value: &[u8], device: Option<&Device>, allocator: &Allocator) -> Result<Ref<Self>> {
        let [dims, element_type, data] = shape::split_tensor(value)?;
        let (dims, element_type) = (shape::parse(dims)?, elements::parse_type(element_type)?);
        ensure!(dims.len() <= MAX_RANK, ResourceExhausted, "rank {} is over the limit of {MAX_RANK}", dims.len());
        let shape = Shape { dims: &dims, element_type, encoding: ENCODING_TYPE_DENSE_ROW_MAJOR };
        let params = BufferParams::new(MEMORY_TYPE_DEVICE_LOCAL, BUFFER_USAGE_DEFAULT);
        Self::generate(device, allocator, shape, params, |mapping| {
            // SAFETY: the buffer is new, and is mapped for writing.
            elements::parse_all(data, element_type, unsafe { mapping.contents.bytes_mut() }?)
        })
    }

    pub fn format(&self, element_limit: usize) -> Result<String> {
        let dims = self.shape().dims;
        let data = self.buffer.reading(0, WHOLE_BUFFER, |data| {
            super::printing::format_all(data, dims, self.element_type, element_limit)
        })?;
        Ok(format!("{}={data}", shape::format_with_type(dims, self.element_type)))
    }
}
