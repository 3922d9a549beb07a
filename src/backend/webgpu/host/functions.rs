//! The functions of webgpu.h that Halyard calls.
//!
//! wgpu-native aborts in several others, among them `wgpuGetProcAddress`, `wgpuInstanceWaitAny`, `wgpuBufferGetMapState`,
//! `wgpuDeviceGetAdapterInfo` and every `SetLabel`. They must never be added here.

use super::types::*;
use crate::base::Result;
use std::ffi::{CStr, CString, c_void};

pub type Release = unsafe extern "C" fn(Handle);

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case, reason = "each has its name in webgpu.h, without `wgpu`")]
        pub struct Functions {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Functions {
            /// # Safety
            /// `resolve` gives null, or the function with that name.
            #[allow(clippy::missing_transmute_annotations, reason = "each field has its type")]
            pub unsafe fn load(resolve: impl Fn(&CStr) -> *mut c_void) -> Result<Self> {
                let find = |name: &str| {
                    let found = resolve(&CString::new(format!("wgpu{name}")).unwrap_or_default());
                    ensure!(!found.is_null(), NotFound, "the resolver has no `wgpu{name}`, which the stable webgpu.h has");
                    Ok(found)
                };
                // SAFETY: the caller's contract.
                Ok(unsafe { Self { $($name: std::mem::transmute(find(stringify!($name))?),)* } })
            }
        }
    };
}

functions! {
    InstanceAddRef(Handle);
    InstanceProcessEvents(Handle);
    InstanceRelease(Handle);
    AdapterGetInfo(Handle, &mut AdapterInfo) -> u32;
    AdapterInfoFreeMembers(AdapterInfo);
    DeviceAddRef(Handle);
    DeviceGetLimits(Handle, &mut Limits) -> u32;
    DeviceHasFeature(Handle, u32) -> u32;
    DeviceGetQueue(Handle) -> Handle;
    DevicePushErrorScope(Handle, u32);
    DevicePopErrorScope(Handle, Callback) -> u64;
    DeviceCreateBuffer(Handle, &BufferDescriptor) -> Handle;
    DeviceCreateTexture(Handle, &TextureDescriptor) -> Handle;
    DeviceCreateSampler(Handle, &SamplerDescriptor) -> Handle;
    DeviceCreateShaderModule(Handle, &Head) -> Handle;
    DeviceCreateBindGroupLayout(Handle, &LayoutDescriptor) -> Handle;
    DeviceCreatePipelineLayout(Handle, &PipelineLayoutDescriptor) -> Handle;
    DeviceCreateComputePipeline(Handle, &PipelineDescriptor) -> Handle;
    DeviceCreateBindGroup(Handle, &GroupDescriptor) -> Handle;
    DeviceCreateQuerySet(Handle, &QuerySetDescriptor) -> Handle;
    DeviceCreateCommandEncoder(Handle, &Head) -> Handle;
    DeviceRelease(Handle);
    QueueWriteBuffer(Handle, Handle, u64, *const u8, usize);
    QueueWriteTexture(Handle, &TexelTexture, *const u8, usize, &TexelLayout, &[u32; 3]);
    QueueSubmit(Handle, usize, *const Handle);
    QueueOnSubmittedWorkDone(Handle, Callback) -> u64;
    QueueRelease(Handle);
    BufferAddRef(Handle);
    BufferGetSize(Handle) -> u64;
    BufferGetUsage(Handle) -> u64;
    BufferMapAsync(Handle, u64, usize, usize, Callback) -> u64;
    BufferGetConstMappedRange(Handle, usize, usize) -> *const u8;
    BufferUnmap(Handle);
    BufferDestroy(Handle);
    BufferRelease(Handle);
    TextureCreateView(Handle, &ViewDescriptor) -> Handle;
    TextureRelease(Handle);
    TextureViewRelease(Handle);
    SamplerRelease(Handle);
    ShaderModuleRelease(Handle);
    BindGroupLayoutRelease(Handle);
    PipelineLayoutRelease(Handle);
    ComputePipelineRelease(Handle);
    BindGroupRelease(Handle);
    QuerySetRelease(Handle);
    CommandEncoderCopyBufferToBuffer(Handle, Handle, u64, Handle, u64, u64);
    CommandEncoderClearBuffer(Handle, Handle, u64, u64);
    CommandEncoderCopyTextureToBuffer(Handle, &TexelTexture, &TexelBuffer, &[u32; 3]);
    CommandEncoderResolveQuerySet(Handle, Handle, u32, u32, Handle, u64);
    CommandEncoderPushDebugGroup(Handle, Text);
    CommandEncoderPopDebugGroup(Handle);
    CommandEncoderBeginComputePass(Handle, &PassDescriptor) -> Handle;
    CommandEncoderFinish(Handle, &Head) -> Handle;
    CommandEncoderRelease(Handle);
    CommandBufferRelease(Handle);
    ComputePassEncoderSetPipeline(Handle, Handle);
    ComputePassEncoderSetBindGroup(Handle, u32, Handle, usize, *const u32);
    ComputePassEncoderDispatchWorkgroups(Handle, u32, u32, u32);
    ComputePassEncoderDispatchWorkgroupsIndirect(Handle, Handle, u64);
    ComputePassEncoderEnd(Handle);
    ComputePassEncoderRelease(Handle);
}
