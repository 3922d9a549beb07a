//! Executables, their caches and their layouts.

use crate::base::{ConstByteSpan, HostSize, RawStatus, StringView};

#[doc(alias = "iree_hal_descriptor_type_t")]
pub type DescriptorType = u32;
#[doc(alias = "iree_hal_descriptor_flags_t")]
pub type DescriptorFlags = u32;
#[doc(alias = "iree_hal_descriptor_set_layout_flags_t")]
pub type SetLayoutFlags = u32;
#[doc(alias = "iree_hal_executable_caching_mode_t")]
pub type CachingMode = u32;

#[doc(alias = "iree_hal_descriptor_set_layout_binding_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LayoutBinding {
    pub binding: u32,
    pub r#type: DescriptorType,
    pub flags: DescriptorFlags,
}

/// Start from iree_hal_executable_params_initialize. There is one layout for each entry point;
/// Halyard's executable cache also takes none, and then goes by the code. Constant i gives the
/// specialisation constant with id i its value.
#[doc(alias = "iree_hal_executable_params_t")]
#[repr(C)]
#[derive(Default)]
pub struct ExecutableParams {
    pub caching_mode: CachingMode,
    pub executable_format: StringView,
    pub executable_data: ConstByteSpan,
    pub pipeline_layout_count: HostSize,
    pub pipeline_layouts: *const *mut PipelineLayout,
    pub constant_count: HostSize,
    pub constants: *const u32,
}

#[doc(alias = "iree_hal_descriptor_set_layout_vtable_t")]
#[repr(C)]
pub struct SetLayoutVtable {
    pub destroy: Option<unsafe extern "C" fn(descriptor_set_layout: *mut SetLayout)>,
}

opaque! {
    #[doc(alias = "iree_hal_descriptor_set_layout_t")]
    struct SetLayout(SetLayoutVtable)
}

#[doc(alias = "iree_hal_pipeline_layout_vtable_t")]
#[repr(C)]
pub struct PipelineLayoutVtable {
    pub destroy: Option<unsafe extern "C" fn(pipeline_layout: *mut PipelineLayout)>,
}

opaque! {
    #[doc(alias = "iree_hal_pipeline_layout_t")]
    struct PipelineLayout(PipelineLayoutVtable)
}

#[doc(alias = "iree_hal_executable_vtable_t")]
#[repr(C)]
pub struct ExecutableVtable {
    pub destroy: Option<unsafe extern "C" fn(executable: *mut Executable)>,
}

opaque! {
    #[doc(alias = "iree_hal_executable_t")]
    struct Executable(ExecutableVtable)
}

#[doc(alias = "iree_hal_executable_cache_vtable_t")]
#[repr(C)]
pub struct ExecutableCacheVtable {
    pub destroy: Option<unsafe extern "C" fn(executable_cache: *mut ExecutableCache)>,
    pub can_prepare_format: Option<
        unsafe extern "C" fn(
            executable_cache: *mut ExecutableCache,
            caching_mode: CachingMode,
            executable_format: StringView,
        ) -> bool,
    >,
    pub prepare_executable: Option<
        unsafe extern "C" fn(
            executable_cache: *mut ExecutableCache,
            executable_params: *const ExecutableParams,
            out_executable: *mut *mut Executable,
        ) -> RawStatus,
    >,
}

opaque! {
    #[doc(alias = "iree_hal_executable_cache_t")]
    struct ExecutableCache(ExecutableCacheVtable)
}
