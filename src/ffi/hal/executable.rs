//! Layouts, executables and their caches.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Describes a set of bindings.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_descriptor_set_layout_create(
    device: *mut Device,
    flags: SetLayoutFlags,
    binding_count: HostSize,
    bindings: *const LayoutBinding,
    out_descriptor_set_layout: *mut *mut SetLayout,
) -> RawStatus {
    guard_new(out_descriptor_set_layout, || {
        slice!(bindings, binding_count);
        create_by_slot!(handle!(device), create_descriptor_set_layout, flags, binding_count, bindings)
    })
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_descriptor_set_layout_retain(descriptor_set_layout: *mut SetLayout) {
    retain(descriptor_set_layout)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_descriptor_set_layout_release(descriptor_set_layout: *mut SetLayout) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(descriptor_set_layout) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `descriptor_set_layout`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_descriptor_set_layout_destroy(descriptor_set_layout: *mut SetLayout) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(descriptor_set_layout) }
}

/// Describes an entry point's sets and its count of 32-bit constants.
/// Ownership: release the result, which holds the set layouts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_pipeline_layout_create(
    device: *mut Device,
    push_constants: HostSize,
    set_layout_count: HostSize,
    set_layouts: *const *mut SetLayout,
    out_pipeline_layout: *mut *mut PipelineLayout,
) -> RawStatus {
    guard_new(out_pipeline_layout, || {
        slice!(set_layouts, set_layout_count);
        create_by_slot!(handle!(device), create_pipeline_layout, push_constants, set_layout_count, set_layouts)
    })
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_pipeline_layout_retain(pipeline_layout: *mut PipelineLayout) {
    retain(pipeline_layout)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_pipeline_layout_release(pipeline_layout: *mut PipelineLayout) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(pipeline_layout) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `pipeline_layout`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_pipeline_layout_destroy(pipeline_layout: *mut PipelineLayout) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(pipeline_layout) }
}

/// Makes a cache, through which executables are loaded.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_executable_cache_create(
    device: *mut Device,
    identifier: StringView,
    r#loop: Loop,
    out_executable_cache: *mut *mut ExecutableCache,
) -> RawStatus {
    guard_new(out_executable_cache, || create_by_slot!(handle!(device), create_executable_cache, identifier, r#loop))
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_executable_cache_retain(executable_cache: *mut ExecutableCache) {
    retain(executable_cache)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_executable_cache_release(executable_cache: *mut ExecutableCache) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(executable_cache) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `executable_cache`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_executable_cache_destroy(executable_cache: *mut ExecutableCache) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(executable_cache) }
}

/// Whether it loads this format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_executable_cache_can_prepare_format(
    executable_cache: *mut ExecutableCache,
    caching_mode: CachingMode,
    executable_format: StringView,
) -> bool {
    quietly(|| Ok(slot!(handle!(executable_cache), can_prepare_format, caching_mode, executable_format)))
}

/// Validates and compiles an executable.
/// Ownership: release the result. Halyard's copies the data and holds the layouts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_executable_cache_prepare_executable(
    executable_cache: *mut ExecutableCache,
    executable_params: *const ExecutableParams,
    out_executable: *mut *mut Executable,
) -> RawStatus {
    guard_new(out_executable, || {
        create_by_slot!(handle!(executable_cache), prepare_executable, arg!(executable_params))
    })
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_executable_params_initialize(out_executable_params: *mut ExecutableParams) {
    let caching_mode = EXECUTABLE_CACHING_MODE_ALLOW_PERSISTENT_CACHING | EXECUTABLE_CACHING_MODE_ALLOW_OPTIMIZATION;
    optional_out!(out_executable_params).put(ExecutableParams { caching_mode, ..ExecutableParams::default() })
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_executable_retain(executable: *mut Executable) {
    retain(executable)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_executable_release(executable: *mut Executable) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(executable) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `executable`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_executable_destroy(executable: *mut Executable) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(executable) }
}
