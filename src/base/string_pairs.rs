//! Key-value lists, such as a device's parameters.

use super::{HostAllocator, HostSize, Result, StringView};
use std::ffi::c_char;

/// cbindgen:no-export
#[doc(alias = "iree_string_pair_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct StringPair {
    pub key: StringView,
    pub value: StringView,
}

/// A growing list of pairs, and the strings that it has been asked to own.
#[doc(alias = "iree_string_pair_builder_t")]
#[repr(C)]
#[derive(Default)]
pub struct StringPairBuilder {
    allocator: HostAllocator,
    pairs: *mut StringPair,
    pairs_size: HostSize,
    pairs_capacity: HostSize,
    temp_strings: *mut *mut c_char,
    temp_strings_size: HostSize,
    temp_strings_capacity: HostSize,
}

fn push<T>(
    allocator: HostAllocator,
    items: &mut *mut T,
    size: &mut usize,
    capacity: &mut usize,
    item: T,
) -> Result<()> {
    // SAFETY: `items` is null or this allocator's, and has room for `capacity` elements.
    unsafe {
        if size == capacity {
            let grown = (*capacity * 2).max(8);
            *items = allocator.reallocate(items.cast(), grown * size_of::<T>())?.cast();
            *capacity = grown;
        }
        items.add(*size).write(item);
    }
    *size += 1;
    Ok(())
}

impl StringPairBuilder {
    pub fn new(allocator: HostAllocator) -> Self {
        Self { allocator, ..Self::default() }
    }

    pub fn add(&mut self, pair: StringPair) -> Result<()> {
        push(self.allocator, &mut self.pairs, &mut self.pairs_size, &mut self.pairs_capacity, pair)
    }

    /// A copy of `text` that lives as long as the builder.
    pub fn own(&mut self, text: &[u8]) -> Result<StringView> {
        let Self { allocator, temp_strings, temp_strings_size, temp_strings_capacity, .. } = self;
        push(*allocator, temp_strings, temp_strings_size, temp_strings_capacity, std::ptr::null_mut())?;
        let copy = allocator.copy_terminated(text)?;
        out!(temp_strings.wrapping_add(*temp_strings_size - 1)).put(copy.cast());
        Ok(StringView::new(slice!(copy, text.len())))
    }

    pub fn deinitialize(&mut self) -> Result<()> {
        let owned = slice!(self.temp_strings, self.temp_strings_size).iter().map(|text| text.cast());
        for memory in owned.chain([self.pairs.cast(), self.temp_strings.cast()]) {
            // SAFETY: each came from this allocator, and the list of strings goes last.
            unsafe { self.allocator.free(memory) };
        }
        *self = Self::new(self.allocator);
        Ok(())
    }
}
