//! wgpu-hal's objects, freed when they are dropped.

use super::device::SharedDevice;
use std::ops::Deref;
use std::sync::Arc;
use wgpu_hal::{self as hal, DynDevice};

pub trait Destroy {
    /// # Safety
    /// `device` made the object, and no submission uses it.
    unsafe fn destroy(self: Box<Self>, device: &dyn DynDevice);
}

macro_rules! destroyed_by {
    ($($object:ident $method:ident,)*) => {$(
        impl Destroy for dyn hal::$object {
            unsafe fn destroy(self: Box<Self>, device: &dyn DynDevice) {
                // SAFETY: the caller's contract.
                unsafe { device.$method(self) }
            }
        }
    )*};
}

destroyed_by! {
    DynBindGroup destroy_bind_group,
    DynBindGroupLayout destroy_bind_group_layout,
    DynBuffer destroy_buffer,
    DynComputePipeline destroy_compute_pipeline,
    DynFence destroy_fence,
    DynPipelineLayout destroy_pipeline_layout,
    DynQuerySet destroy_query_set,
    DynSampler destroy_sampler,
    DynShaderModule destroy_shader_module,
    DynTexture destroy_texture,
    DynTextureView destroy_texture_view,
}

pub struct Owned<T: Destroy + ?Sized> {
    /// Only `drop` takes it.
    object: Option<Box<T>>,
    shared: Arc<SharedDevice>,
}

impl SharedDevice {
    /// Takes charge of an object that this device made.
    pub(super) fn own<T: Destroy + ?Sized>(self: &Arc<Self>, object: Box<T>) -> Owned<T> {
        Owned { object: Some(object), shared: self.clone() }
    }
}

impl<T: Destroy + ?Sized> Owned<T> {
    pub fn device(&self) -> &dyn DynDevice {
        &*self.shared.device
    }
}

impl<T: Destroy + ?Sized> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.object.as_deref().expect("it is only taken on drop")
    }
}

impl<T: Destroy + ?Sized> Drop for Owned<T> {
    fn drop(&mut self) {
        if let Some(object) = self.object.take() {
            // SAFETY: lists and encoders keep what they use until their submission has finished.
            unsafe { object.destroy(self.device()) }
        }
    }
}
