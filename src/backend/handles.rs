//! Each back end's own objects, by kind. Dropping one frees it, which happens only once no submission uses it.

#[cfg(test)]
use super::fake::objects as fake;
use super::portable::objects as portable;
use super::vulkan::objects as vulkan;
use super::webgpu::objects as webgpu;
use std::sync::Arc;

/// Declares an enum with a variant for each back end that has such an object, and a method to get at each.
macro_rules! handle {
    ($name:ident { $($(#[$only:meta])? $variant:ident $method:ident: $type:ty,)* }) => {
        pub enum $name {
            $($(#[$only])? $variant($type),)*
        }

        impl $name {$(
            $(#[$only])?
            pub(super) fn $method(&self) -> &$type {
                #[allow(irrefutable_let_patterns, reason = "only one back end may have this kind")]
                let Self::$variant(object) = self else {
                    unreachable!("objects are checked against their device when they are recorded")
                };
                object
            }
        )*}
    };
}

handle!(Buffer {
    Vulkan vulkan: vulkan::Buffer,
    Portable portable: Arc<portable::Buffer>,
    Webgpu webgpu: Arc<webgpu::Buffer>,
    #[cfg(test)] Fake fake: Arc<fake::Buffer>,
});

handle!(Image {
    Vulkan vulkan: vulkan::Image,
    Portable portable: portable::Texture,
    Webgpu webgpu: webgpu::Texture,
});

handle!(Sampler {
    Vulkan vulkan: vulkan::Sampler,
    Portable portable: portable::Sampler,
    Webgpu webgpu: webgpu::Sampler,
});

handle!(Texels {
    Vulkan vulkan: vulkan::Texels,
});

handle!(Semaphore {
    Vulkan vulkan: vulkan::Semaphore,
});

handle!(Pipeline {
    Vulkan vulkan: vulkan::Pipeline,
    Portable portable: Arc<portable::Pipeline>,
    Webgpu webgpu: Box<webgpu::Pipeline>,
    #[cfg(test)] Fake fake: fake::Pipeline,
});

handle!(Encoded {
    Vulkan vulkan: vulkan::CommandBuffer,
    #[cfg(test)] Fake fake: Vec<fake::Step>,
});
