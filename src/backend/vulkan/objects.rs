//! Vulkan's objects, each destroyed when it is dropped.
//!
//! One is made with null handles, which are then filled in, so that an early return frees what exists by then.

use super::device::SharedDevice;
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
    }
    |this, device| {
        device.destroy_buffer(this.raw, None);
        device.free_memory(this.memory, None);
        this.shared.window_used.fetch_sub(this.window_bytes, Ordering::Relaxed);
    }
}

object! {
    Image {
        raw: vk::Image,
        memory: vk::DeviceMemory,
        view: vk::ImageView,
    }
    |this, device| {
        device.destroy_image_view(this.view, None);
        device.destroy_image(this.raw, None);
        device.free_memory(this.memory, None);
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
