use super::memory_stream::MemoryStream;
use super::stream::{Stream, StreamMode};
use crate::base::enums::*;
use crate::base::object::{self, RefCount};
use crate::base::views::check_range;
use crate::base::{ByteSpan, Counted, HostAllocator, Kind, Ref, Result};
use std::ffi::c_void;

#[doc(alias = "iree_io_file_access_t")]
pub type FileAccess = u32;
#[doc(alias = "iree_io_file_handle_type_t")]
pub type FileHandleType = u32;

#[doc(alias = "iree_io_file_handle_primitive_value_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FilePrimitiveValue {
    pub host_allocation: ByteSpan,
}

#[doc(alias = "iree_io_file_handle_primitive_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FilePrimitive {
    pub r#type: FileHandleType,
    pub value: FilePrimitiveValue,
}

#[doc(alias = "iree_io_file_handle_release_fn_t")]
pub type FileReleaseFn = Option<unsafe extern "C" fn(user_data: *mut c_void, handle_primitive: FilePrimitive)>;

#[doc(alias = "iree_io_file_handle_release_callback_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FileRelease {
    r#fn: FileReleaseFn,
    user_data: *mut c_void,
}

/// Has IREE's private layout, since a host's own copy of IREE makes these too.
/// cbindgen:no-export
#[doc(alias = "iree_io_file_handle_t")]
#[repr(C)]
pub struct FileHandle {
    ref_count: RefCount,
    tag: u32,
    allocator: HostAllocator,
    pub access: FileAccess,
    pub primitive: FilePrimitive,
    release: FileRelease,
}

const _: () = assert!(size_of::<FileHandle>() == 72);

// SAFETY: it begins with a count and a tag.
unsafe impl Counted for FileHandle {
    const KIND: Kind = Kind::FileHandle;

    unsafe fn destroy(this: *mut Self) {
        // SAFETY: the handle is still whole, and the callback is the one given for its primitive.
        unsafe {
            let Self { allocator, primitive, release, .. } = *this;
            if let Some(function) = release.r#fn {
                function(release.user_data, primitive);
            }
            object::free(this, allocator);
        }
    }
}

impl FileHandle {
    pub fn wrap(
        access: FileAccess,
        primitive: FilePrimitive,
        release: FileRelease,
        allocator: HostAllocator,
    ) -> Result<Ref<Self>> {
        let memory = allocator.allocate(size_of::<Self>())?.cast::<Self>();
        // SAFETY: new memory of the right size.
        unsafe {
            memory.write(Self { ref_count: 0.into(), tag: 0, allocator, access, primitive, release });
            Ok(Ref::adopt(memory))
        }
    }

    pub fn contents(&self) -> Result<ByteSpan> {
        let kind = self.primitive.r#type;
        ensure!(
            kind == IO_FILE_HANDLE_TYPE_HOST_ALLOCATION,
            Unimplemented,
            "file handle type {kind} is not host memory"
        );
        Ok(self.primitive.value.host_allocation)
    }

    pub fn open(&self, mode: StreamMode, offset: u64, allocator: HostAllocator) -> Result<Ref<Stream>> {
        let (contents, offset) = (self.contents()?, offset as usize);
        check_range("the file", offset, 0, contents.data_length)?;
        let writes = mode & IO_STREAM_MODE_WRITABLE != 0;
        ensure!(!writes || self.access & IO_FILE_ACCESS_WRITE != 0, PermissionDenied, "the file is not writable");
        MemoryStream::create(mode, self.retain(), contents.part(offset, contents.data_length - offset), allocator)
    }
}
