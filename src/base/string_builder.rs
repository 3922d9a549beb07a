//! Text that grows in the caller's memory.

use super::{HostAllocator, HostSize, Result, StringView};
use std::ffi::c_char;

/// With an allocator it grows; with fixed storage it fills up; with neither it only counts.
#[doc(alias = "iree_string_builder_t")]
#[repr(C)]
#[derive(Default)]
pub struct StringBuilder {
    pub allocator: HostAllocator,
    pub buffer: *mut c_char,
    pub size: HostSize,
    pub capacity: HostSize,
}

const GROWTH_STEP: usize = 128;

impl StringBuilder {
    fn only_counts(&self) -> bool {
        self.allocator.is_null() && self.buffer.is_null()
    }

    pub fn view(&self) -> Result<StringView> {
        Ok(if self.buffer.is_null() {
            StringView::default()
        } else {
            StringView::new(slice!(self.buffer.cast::<u8>(), self.size))
        })
    }

    pub fn reserve(&mut self, capacity: usize) -> Result<()> {
        if capacity <= self.capacity {
            return Ok(());
        }
        ensure!(
            !self.allocator.is_null(),
            ResourceExhausted,
            "the builder holds {} bytes and cannot grow to {capacity}",
            self.capacity
        );
        let rounded = capacity.checked_next_multiple_of(GROWTH_STEP).unwrap_or(capacity);
        let capacity = rounded.max(self.capacity.saturating_mul(2));
        // SAFETY: the buffer is null or this allocator's.
        self.buffer = unsafe { self.allocator.reallocate(self.buffer.cast(), capacity) }?.cast();
        self.capacity = capacity;
        self.commit(0)
    }

    /// Makes room for `count` more bytes and a terminator, and gives all the room there is.
    pub fn spare(&mut self, count: usize) -> Result<&mut [u8]> {
        self.reserve(self.size.saturating_add(count).saturating_add(1))?;
        Ok(slice_mut!(self.buffer.wrapping_add(self.size).cast::<u8>(), self.capacity - self.size - 1))
    }

    /// Takes `count` bytes of the spare room into the text.
    pub fn commit(&mut self, count: usize) -> Result<()> {
        let size = self.size.saturating_add(count);
        if !self.only_counts() {
            ensure!(
                size < self.capacity,
                OutOfRange,
                "{size} bytes and a terminator exceed the capacity of {}",
                self.capacity
            );
            out!(self.buffer.wrapping_add(size)).put(0);
        }
        self.size = size;
        Ok(())
    }

    /// Extends the text by `count` bytes for the caller to fill; null when only counting.
    pub fn extend(&mut self, count: usize) -> Result<*mut u8> {
        let start = if self.only_counts() { std::ptr::null_mut() } else { self.spare(count)?.as_mut_ptr() };
        self.commit(count).map(|()| start)
    }

    pub fn append(&mut self, text: impl AsRef<[u8]>) -> Result<()> {
        let text = text.as_ref();
        let start = self.extend(text.len())?;
        if !start.is_null() {
            slice_mut!(start, text.len()).copy_from_slice(text);
        }
        Ok(())
    }

    pub fn reset(&mut self) -> Result<()> {
        self.size = 0;
        if self.capacity > 0 { self.commit(0) } else { Ok(()) }
    }

    /// Hands the text over, leaving the builder empty. Empty text is null.
    pub fn take(&mut self) -> *mut c_char {
        let buffer = std::mem::take(&mut self.buffer);
        self.capacity = 0;
        if std::mem::take(&mut self.size) > 0 {
            return buffer;
        }
        // SAFETY: the buffer is null, this allocator's, or fixed storage beside a null allocator.
        unsafe { self.allocator.free(buffer.cast()) };
        std::ptr::null_mut()
    }

    pub fn deinitialize(&mut self) {
        self.size = 0;
        self.take();
        *self = Self::default();
    }
}
