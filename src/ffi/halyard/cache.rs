//! The cache of validation verdicts, translations, clspv's output and drivers' pipelines. It is off
//! until the option `cache_dir` or these callbacks are set.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use super::options::OptionsHandle;
use crate::cache::{self, Kind, Store};
use crate::ffi::prelude::*;
use std::ffi::CString;
use std::sync::Arc;

c_enums! {
    halyard_cache_kind_e as halyard_cache_kind_t: u32 {
        HALYARD_CACHE_KIND_VERDICT = 0,
        HALYARD_CACHE_KIND_TRANSLATION = 1,
        HALYARD_CACHE_KIND_CLSPV = 2,
        HALYARD_CACHE_KIND_PIPELINE = 3,
    }
}

#[doc(alias = "halyard_cache_kind_t")]
pub type CacheKind = u32;

/// Gives the bytes stored under `name`, in memory from `allocator`, which the library frees. For a
/// miss, leave `*out_data` empty. A failure counts as a miss.
#[doc(alias = "halyard_cache_load_fn_t")]
pub type CacheLoadFn = Option<
    unsafe extern "C" fn(
        user_data: *mut c_void,
        name: *const c_char,
        allocator: HostAllocator,
        out_data: *mut ByteSpan,
    ) -> RawStatus,
>;

/// Keeps a copy of `data` under `name`, which is safe as a file name. A failure is only logged.
#[doc(alias = "halyard_cache_store_fn_t")]
pub type CacheStoreFn =
    Option<unsafe extern "C" fn(user_data: *mut c_void, name: *const c_char, data: ConstByteSpan) -> RawStatus>;

#[doc(alias = "halyard_cache_counts_t")]
#[repr(C)]
pub struct CacheCounts {
    hits: u64,
    /// Entries that were missing, damaged or unreadable.
    misses: u64,
    stores: u64,
}

#[derive(Debug)]
struct Callbacks {
    load: CacheLoadFn,
    store: CacheStoreFn,
    user_data: *mut c_void,
}

// SAFETY: the host is told that the callbacks run on any thread.
unsafe impl Send for Callbacks {}
// SAFETY: as above.
unsafe impl Sync for Callbacks {}

impl Store for Callbacks {
    fn load(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let (name, mut data) = (CString::new(name).map_err(std::io::Error::from)?, ByteSpan::default());
        take!(callback!(self.load, self.user_data, name.as_ptr(), HostAllocator::SYSTEM, &mut data))?;
        let bytes = data.bytes().ok().filter(|bytes| bytes.len() <= cache::MAX_ENTRY).map(<[u8]>::to_vec);
        // SAFETY: the callback took it from this allocator.
        unsafe { HostAllocator::SYSTEM.free(data.data.cast()) };
        Ok(bytes)
    }

    fn store(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let name = CString::new(name).map_err(std::io::Error::from)?;
        take!(callback!(self.store, self.user_data, name.as_ptr(), ConstByteSpan::new(bytes)))
    }
}

/// Has the host keep the cache's entries, instead of a folder. Two NULLs undo that. The library
/// checks what `load` gives it, so the host need not.
/// Ownership: `user_data` must outlive everything that is made with these options.
/// Threads: any. The callbacks run on any thread, several at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_options_set_cache_callbacks(
    options: *mut OptionsHandle,
    load: CacheLoadFn,
    store: CacheStoreFn,
    user_data: *mut c_void,
) -> RawStatus {
    guard(|| {
        ensure!(load.is_some() == store.is_some(), InvalidArgument, "give both `load` and `store`, or neither");
        handle!(options).lock().cache_store = load.map(|_| Arc::new(Callbacks { load, store, user_data }) as _);
        Ok(())
    })
}

/// What this process has asked of the cache so far, for one kind of entry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_cache_counts(kind: CacheKind, out_counts: *mut CacheCounts) -> RawStatus {
    guard(|| {
        let known = Kind::ALL
            .get(kind as usize)
            .ok_or_else(|| error!(InvalidArgument, "cache kind {kind} is not below {}", Kind::ALL.len()))?;
        let cache::Counts { hits, misses, stores } = cache::counts(*known);
        out!(out_counts).set(CacheCounts { hits, misses, stores })
    })
}
