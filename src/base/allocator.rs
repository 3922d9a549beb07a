//! Host memory, from whichever allocator the caller gave.

use super::enums::*;
use super::guard::guard;
use super::{HostSize, RawStatus, Result, StringView};
use std::ffi::c_void;
use std::ptr;

#[doc(alias = "iree_allocator_command_t")]
pub type AllocatorCommand = u32;

#[doc(alias = "iree_allocator_alloc_params_t")]
#[repr(C)]
pub struct AllocParams {
    pub byte_length: HostSize,
}

#[doc(alias = "iree_allocator_ctl_fn_t")]
pub type AllocatorControl = Option<
    unsafe extern "C" fn(
        this: *mut c_void,
        command: AllocatorCommand,
        params: *const c_void,
        inout_ptr: *mut *mut c_void,
    ) -> RawStatus,
>;

/// A source of host memory. One given to a device is also called from the library's own threads.
/// cbindgen:field-names=[self, ctl]
#[doc(alias = "iree_allocator_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct HostAllocator {
    this: *mut c_void,
    ctl: AllocatorControl,
}

// SAFETY: IREE requires the allocators of shared objects to be thread-safe.
unsafe impl Send for HostAllocator {}
// SAFETY: as above.
unsafe impl Sync for HostAllocator {}

/// What every allocator must align to.
pub const MIN_ALIGNMENT: usize = 16;
const POINTER: usize = size_of::<usize>();

impl HostAllocator {
    pub const SYSTEM: Self = Self { this: ptr::null_mut(), ctl: Some(system_control) };
    pub const NULL: Self = Self { this: ptr::null_mut(), ctl: None };

    pub fn is_null(self) -> bool {
        self.ctl.is_none()
    }

    fn request(self, command: AllocatorCommand, byte_length: usize, mut memory: *mut c_void) -> Result<*mut c_void> {
        ensure!(!self.is_null(), InvalidArgument, "the host allocator is null; pass iree_allocator_system()");
        let params = AllocParams { byte_length };
        take!(callback!(self.ctl, self.this, command, (&raw const params).cast(), &mut memory))?;
        ensure!(!memory.is_null(), ResourceExhausted, "the host allocator gave NULL for {byte_length} bytes");
        Ok(memory)
    }

    /// Zeroed memory.
    pub fn allocate(self, size: usize) -> Result<*mut c_void> {
        self.request(ALLOCATOR_COMMAND_CALLOC, size, ptr::null_mut())
    }

    pub fn allocate_uninitialized(self, size: usize) -> Result<*mut c_void> {
        self.request(ALLOCATOR_COMMAND_MALLOC, size, ptr::null_mut())
    }

    /// Zeroed memory for a `T` followed by `count` values of `E`.
    pub fn allocate_with_tail<T, E>(self, count: usize) -> Result<*mut T> {
        let size = count.checked_mul(size_of::<E>()).and_then(|tail| tail.checked_add(size_of::<T>()));
        let size = size.ok_or_else(|| error!(OutOfRange, "{count} elements do not fit in the address space"))?;
        Ok(self.allocate(size)?.cast())
    }

    /// A copy of `bytes` with a NUL after it.
    pub fn copy_terminated(self, bytes: &[u8]) -> Result<*mut u8> {
        let memory = self.allocate(bytes.len() + 1)?.cast::<u8>();
        // SAFETY: the allocation is new and large enough.
        unsafe { memory.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(memory)
    }

    /// One allocation that holds `items` and the text that `strings` finds in each.
    pub fn copy_with_strings<T: Copy>(
        self,
        items: &[T],
        strings: fn(&mut T) -> [&mut StringView; 2],
    ) -> Result<*mut T> {
        let text: usize =
            items.iter().map(|&(mut item)| strings(&mut item).map(|s| s.bytes().len()).iter().sum::<usize>()).sum();
        let memory = self.allocate(size_of_val(items) + text + 1)?.cast::<T>();
        // SAFETY: the allocation was measured for the items and, after them, their text.
        unsafe {
            let mut cursor = memory.add(items.len()).cast::<u8>();
            for (index, &(mut item)) in items.iter().enumerate() {
                for view in strings(&mut item) {
                    let copy = std::slice::from_raw_parts_mut(cursor, view.bytes().len());
                    copy.copy_from_slice(view.bytes());
                    cursor = cursor.add(copy.len());
                    *view = StringView::new(copy);
                }
                memory.add(index).write(item);
            }
        }
        Ok(memory)
    }

    /// # Safety
    /// `memory` is null or a live allocation of this allocator.
    pub unsafe fn reallocate(self, memory: *mut c_void, size: usize) -> Result<*mut c_void> {
        self.request(ALLOCATOR_COMMAND_REALLOC, size, memory)
    }

    /// # Safety
    /// As for `reallocate`.
    pub unsafe fn free(self, mut memory: *mut c_void) {
        if let (Some(control), false) = (self.ctl, memory.is_null()) {
            // SAFETY: the caller's contract. A failure to free has nobody to report to.
            drop(take!(unsafe { control(self.this, ALLOCATOR_COMMAND_FREE, ptr::null(), &mut memory) }));
        }
    }

    /// Memory whose byte at `offset` is aligned, with the start of the real allocation in the word
    /// before it, as IREE has it. A null `old` gives zeroed memory; otherwise its contents carry over.
    ///
    /// # Safety
    /// `old` is null or a live result of this function on this allocator.
    pub unsafe fn reallocate_aligned(
        self,
        old: *mut c_void,
        size: usize,
        alignment: usize,
        offset: usize,
    ) -> Result<*mut c_void> {
        let alignment = alignment.max(MIN_ALIGNMENT);
        ensure!(size > 0, InvalidArgument, "an allocation must have at least 1 byte");
        ensure!(alignment.is_power_of_two(), InvalidArgument, "alignment {alignment} is not a power of two");
        let total = size.checked_add(alignment + 2 * POINTER);
        let total = total.ok_or_else(|| error!(OutOfRange, "{size} bytes do not fit in the address space"))?;
        let lead = |base: *mut u8| {
            let earliest = base.addr() + POINTER;
            POINTER + (earliest.wrapping_add(offset).wrapping_neg() & (alignment - 1))
        };
        // SAFETY: `total` leaves room for the largest lead, `size` bytes and the word before them.
        unsafe {
            let base = if old.is_null() {
                self.allocate(total)?.cast::<u8>()
            } else {
                let old_base = *base_slot(old);
                let old_lead = old.addr() - old_base.addr();
                ensure!(
                    old_lead == lead(old_base.cast()),
                    InvalidArgument,
                    "alignment and offset differ from the first allocation's"
                );
                let base = self.reallocate(old_base, total)?.cast::<u8>();
                base.add(lead(base)).copy_from(base.add(old_lead), size);
                base
            };
            let aligned = base.add(lead(base)).cast();
            *base_slot(aligned) = base.cast();
            Ok(aligned)
        }
    }

    /// # Safety
    /// As for `reallocate_aligned`.
    pub unsafe fn free_aligned(self, memory: *mut c_void) {
        if !memory.is_null() {
            // SAFETY: the caller's contract.
            unsafe { self.free(*base_slot(memory)) }
        }
    }
}

fn base_slot(aligned: *mut c_void) -> *mut *mut c_void {
    aligned.map_addr(|address| (address & !(POINTER - 1)) - POINTER).cast()
}

/// The size that an allocating command asks for.
///
/// # Safety
/// `params` is what came with `command`.
pub unsafe fn requested_size(command: AllocatorCommand, params: *const c_void) -> Result<usize> {
    ensure!(command <= ALLOCATOR_COMMAND_REALLOC, Unimplemented, "allocator command {command} is unknown");
    let size = arg!(params.cast::<AllocParams>()).byte_length;
    ensure!(size > 0, InvalidArgument, "an allocation must have at least 1 byte");
    Ok(size)
}

/// # Safety
/// The arguments follow the allocator protocol.
pub unsafe extern "C" fn system_control(
    _: *mut c_void,
    command: AllocatorCommand,
    params: *const c_void,
    inout_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| {
        let result = out!(inout_ptr);
        // SAFETY: for FREE and REALLOC, `inout_ptr` holds null or memory from the C heap.
        unsafe {
            if command == ALLOCATOR_COMMAND_FREE {
                libc::free(*inout_ptr);
                return result.set(ptr::null_mut());
            }
            let size = requested_size(command, params)?;
            let memory = match command {
                _ if size > isize::MAX as usize => ptr::null_mut(),
                ALLOCATOR_COMMAND_CALLOC => libc::calloc(1, size),
                ALLOCATOR_COMMAND_REALLOC => libc::realloc(*inout_ptr, size),
                _ => libc::malloc(size),
            };
            ensure!(!memory.is_null(), ResourceExhausted, "the system has no {size} bytes to give");
            result.set(memory)
        }
    })
}
