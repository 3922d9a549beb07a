//! The functions of `halyard/halyard.h`.

mod builder;
mod builtins;
mod cache;
mod clspv;
mod device;
mod enums;
pub(super) mod image;
mod kernel;
mod metal;
mod model;
mod msl;
pub(super) mod options;
mod reflection;
mod source;
mod stream;
mod timing;
mod translate;
mod webgpu;
mod webgpu_host;

/// Gives a Rust value a counted C handle, in memory from the caller's allocator.
macro_rules! handle_type {
    ($(#[$attribute:meta])* struct $name:ident($body:ty) as $kind:ident) => {
        $(#[$attribute])*
        #[repr(C)]
        pub struct $name(crate::base::object::RefCount, u32);

        // SAFETY: it is a count and a tag.
        unsafe impl crate::base::Counted for $name {
            const KIND: crate::base::Kind = crate::base::Kind::$kind;

            unsafe fn destroy(this: *mut Self) {
                // SAFETY: `create` makes every such handle.
                unsafe { crate::base::Object::<Self, $body>::destroy(this) }
            }

            fn check_process(&self) -> crate::Result<()> {
                // SAFETY: `create` makes every such handle.
                unsafe { crate::base::Object::<Self, $body>::of(self) }.in_this_process().map(drop)
            }
        }

        impl $name {
            pub fn create(allocator: crate::base::HostAllocator, body: $body) -> crate::Result<crate::base::Ref<Self>> {
                crate::base::Object::create(allocator, |_| Self(0.into(), 0), body)
            }
        }

        impl std::ops::Deref for $name {
            type Target = $body;

            fn deref(&self) -> &$body {
                // SAFETY: `create` makes every such handle.
                unsafe { &crate::base::Object::<Self, $body>::of(self).body }
            }
        }
    };
}
pub(super) use handle_type;
