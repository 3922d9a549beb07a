//! Vulkan's objects, each destroyed when it is dropped.
//!
//! One is made with null handles, which are then filled in, so that an early return frees what exists by then.

use super::device::SharedDevice;
use crate::base::Result;
use ash::vk;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// Declares an object with its device and other fields, a constructor that leaves those at their defaults, and how to
/// destroy it.
macro_rules! object {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* } |$this:ident, $device:ident| $destroy:expr) => {
        $(#[$doc])*
        pub struct $name {
            pub shared: Arc<SharedDevice>,
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $name {
            pub fn empty(shared: &Arc<SharedDevice>) -> Self {
                Self { shared: shared.clone(), $($field: Default::default(),)* }
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                let ($this, $device) = (&*self, &self.shared.device);
                // SAFETY: no submission uses an object that is dropped, and Vulkan ignores null handles.
                unsafe { $destroy }
            }
        }
    };
}

object! {
    Buffer {
        raw: vk::Buffer,
        memory: vk::DeviceMemory,
        /// Its share of [`SharedDevice::window_used`].
        window_bytes: u64,
        /// The size of its memory, if that can be exported, or else zero.
        exportable_size: u64,
        usage: vk::BufferUsageFlags,
        borrows_raw: bool,
        borrows_memory: bool,
        /// The host must invalidate its mapping before it reads.
        is_incoherent: bool,
    }
    |this, device| {
        if !this.borrows_raw {
            device.destroy_buffer(this.raw, None);
        }
        if !this.borrows_memory {
            this.shared.free(this.memory);
        }
        this.shared.window_used.fetch_sub(this.window_bytes, Ordering::Relaxed);
    }
}

object! {
    Image {
        raw: vk::Image,
        memory: vk::DeviceMemory,
        view: vk::ImageView,
        usage: vk::ImageUsageFlags,
        borrows_raw: bool,
    }
    |this, device| {
        device.destroy_image_view(this.view, None);
        if !this.borrows_raw {
            device.destroy_image(this.raw, None);
        }
        this.shared.free(this.memory);
    }
}

object! {
    /// A timeline semaphore.
    Semaphore {
        raw: vk::Semaphore,
        is_exportable: bool,
        borrows_raw: bool,
    }
    |this, device| if !this.borrows_raw {
        device.destroy_semaphore(this.raw, None)
    }
}

impl Semaphore {
    pub fn value(&self) -> Result<u64> {
        // SAFETY: the semaphore is this device's.
        Ok(unsafe { self.shared.device.get_semaphore_counter_value(self.raw) }?)
    }

    pub fn signal(&self, value: u64) -> Result<()> {
        let info = vk::SemaphoreSignalInfo::default().semaphore(self.raw).value(value);
        // SAFETY: the semaphore is this device's.
        Ok(unsafe { self.shared.device.signal_semaphore(&info) }?)
    }
}

object! {
    /// A border colour is a real or an integer, and must match the image, so there is a sampler for each.
    Sampler {
        for_reals: vk::Sampler,
        for_integers: vk::Sampler,
    }
    |this, device| {
        device.destroy_sampler(this.for_reals, None);
        device.destroy_sampler(this.for_integers, None);
    }
}

object! {
    Texels {
        view: vk::BufferView,
    }
    |this, device| device.destroy_buffer_view(this.view, None)
}

object! {
    Pipeline {
        raw: vk::Pipeline,
        layout: vk::PipelineLayout,
        set_layout: vk::DescriptorSetLayout,
        /// Each one's binding and type, in the order of a dispatch's bindings.
        descriptors: Vec<(u32, vk::DescriptorType)>,
        pushes_descriptors: bool,
    }
    |this, device| {
        device.destroy_pipeline(this.raw, None);
        device.destroy_pipeline_layout(this.layout, None);
        device.destroy_descriptor_set_layout(this.set_layout, None);
    }
}

object! {
    /// A command buffer with pools of its own, so that it can be reset whole.
    CommandBuffer {
        raw: vk::CommandBuffer,
        pool: vk::CommandPool,
        /// For pipelines that do not push their descriptors.
        descriptor_pools: Vec<vk::DescriptorPool>,
    }
    |this, device| {
        this.descriptor_pools.iter().for_each(|&pool| device.destroy_descriptor_pool(pool, None));
        device.destroy_command_pool(this.pool, None);
    }
}
