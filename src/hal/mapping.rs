//! The host's access to a buffer's bytes.

use super::Buffer;
use super::buffer::{
    MemoryAccess, WHOLE_BUFFER, check_access, check_memory_type, check_pattern, check_usage, range_within,
};
use super::enums::*;
use crate::base::{ByteSpan, Counted, DeviceSize, Ref, Result};

#[doc(alias = "iree_hal_mapping_mode_t")]
pub type MappingMode = u32;

/// cbindgen:no-export
#[doc(alias = "iree_hal_buffer_mapping_impl_t")]
#[repr(C)]
#[derive(Default)]
pub struct MappingState {
    byte_offset: DeviceSize,
    pub access: MemoryAccess,
    /// C's one-bit `is_persistent`. Only on Windows does it share a word with the reserved flags.
    #[cfg(windows)]
    bits: u32,
    #[cfg(not(windows))]
    bits: u16,
    #[cfg(not(windows))]
    reserved_flags: u32,
    /// For the buffer's implementation.
    pub private: *mut std::ffi::c_void,
}

/// Mapped bytes. `impl` is the library's.
#[doc(alias = "iree_hal_buffer_mapping_t")]
#[repr(C)]
#[derive(Default)]
pub struct Mapping {
    pub contents: ByteSpan,
    pub buffer: *mut Buffer,
    pub r#impl: MappingState,
}

impl Mapping {
    pub fn unmap(&mut self) -> Result<()> {
        let Some(buffer) = optional!(self.buffer) else { return Ok(()) };
        // SAFETY: a scoped mapping holds a reference.
        let _held = (self.r#impl.bits & 1 == 0).then(|| unsafe { Ref::from_raw(self.buffer) });
        let result = call_slot!(buffer, unmap_range, self.r#impl.byte_offset, self.contents.data_length, self);
        *self = Self::default();
        result
    }

    fn range(&self, access: MemoryAccess, offset: usize, length: usize) -> Result<(usize, usize)> {
        if self.r#impl.access & MEMORY_ACCESS_ANY == 0 {
            check_access(self.r#impl.access, access)?;
        }
        range_within(self.r#impl.byte_offset, self.contents.data_length, offset, length)
    }

    pub fn invalidate(&self, offset: usize, length: usize) -> Result<()> {
        let (offset, length) = self.range(MEMORY_ACCESS_READ, offset, length)?;
        call_slot!(handle!(self.buffer), invalidate_range, offset, length)
    }

    pub fn flush(&self, offset: usize, length: usize) -> Result<()> {
        let (offset, length) = self.range(MEMORY_ACCESS_WRITE, offset, length)?;
        call_slot!(handle!(self.buffer), flush_range, offset, length)
    }

    pub fn subspan(&self, access: MemoryAccess, offset: usize, length: usize) -> Result<ByteSpan> {
        let (_, length) = self.range(access, offset, length)?;
        Ok(self.contents.part(offset, length))
    }
}

impl Buffer {
    pub fn map(&self, mode: MappingMode, access: MemoryAccess, offset: usize, length: usize) -> Result<Mapping> {
        // Whoever may write may also discard what was there.
        let may_discard = if self.allowed_access & MEMORY_ACCESS_WRITE != 0 { MEMORY_ACCESS_DISCARD } else { 0 };
        check_access(self.allowed_access | may_discard, access)?;
        let persistent = mode & MAPPING_MODE_PERSISTENT != 0;
        if persistent {
            check_memory_type(self.memory_type, MEMORY_TYPE_HOST_VISIBLE)?;
            check_usage(self.allowed_usage, BUFFER_USAGE_MAPPING_PERSISTENT)?;
        }
        let (byte_offset, length) = self.range(offset, length)?;
        let state = MappingState { byte_offset, access, bits: persistent.into(), ..MappingState::default() };
        let mut mapping = Mapping { contents: ByteSpan::default(), buffer: self.as_ptr(), r#impl: state };
        call_slot!(self, map_range, mode, access, byte_offset, length, &mut mapping)?;
        if !persistent {
            self.retain().into_raw();
        }
        Ok(mapping)
    }

    /// Maps a range for the length of `body`, and makes what it wrote visible.
    pub fn with_mapping<T>(
        &self,
        access: MemoryAccess,
        offset: usize,
        length: usize,
        body: impl FnOnce(&mut Mapping) -> Result<T>,
    ) -> Result<T> {
        let mut mapping = self.map(MAPPING_MODE_SCOPED, access, offset, length)?;
        let needs_flush = access & MEMORY_ACCESS_WRITE != 0 && self.memory_type & MEMORY_TYPE_HOST_COHERENT == 0;
        let result = body(&mut mapping)
            .and_then(|value| if needs_flush { mapping.flush(0, WHOLE_BUFFER).map(|()| value) } else { Ok(value) });
        let unmapped = mapping.unmap();
        result.and_then(|value| unmapped.map(|()| value))
    }

    pub fn reading<T>(&self, offset: usize, length: usize, body: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        self.with_mapping(MEMORY_ACCESS_READ, offset, length, |mapping| body(mapping.contents.bytes()?))
    }

    fn overwriting(&self, offset: usize, length: usize, body: impl FnOnce(&mut [u8])) -> Result<()> {
        if length == 0 {
            return Ok(());
        }
        self.with_mapping(MEMORY_ACCESS_DISCARD_WRITE, offset, length, |mapping| {
            // SAFETY: the mapping is writable, and the caller has the range to itself.
            unsafe { mapping.contents.bytes_mut() }.map(body)
        })
    }

    pub fn map_read(&self, offset: usize, target: &mut [u8]) -> Result<()> {
        if target.is_empty() {
            return Ok(());
        }
        self.reading(offset, target.len(), |bytes| {
            target.copy_from_slice(bytes);
            Ok(())
        })
    }

    pub fn map_write(&self, offset: usize, source: &[u8]) -> Result<()> {
        self.overwriting(offset, source.len(), |bytes| bytes.copy_from_slice(source))
    }

    pub fn map_fill(&self, offset: usize, length: usize, pattern: &[u8]) -> Result<()> {
        let (offset, length) = if length == 0 { (0, 0) } else { (offset, self.range(offset, length)?.1) };
        check_pattern(pattern.len(), offset, length)?;
        let run = pattern.repeat(length.min(4096) / pattern.len());
        self.overwriting(offset, length, |bytes| {
            bytes.chunks_mut(run.len()).for_each(|chunk| chunk.copy_from_slice(&run[..chunk.len()]));
        })
    }

    /// How many bytes a copy moves, once both ranges are known to be good.
    pub fn copy_length(&self, offset: usize, target: &Self, target_offset: usize, length: usize) -> Result<usize> {
        let length = self.range(offset, length)?.1.min(target.range(target_offset, length)?.1);
        self.check_disjoint(offset, target, target_offset, length).map(|()| length)
    }

    pub fn map_copy(&self, offset: usize, target: &Self, target_offset: usize, length: usize) -> Result<()> {
        if length == 0 {
            return Ok(());
        }
        let length = self.copy_length(offset, target, target_offset, length)?;
        self.reading(offset, length, |bytes| target.map_write(target_offset, bytes))
    }
}
