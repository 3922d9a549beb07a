//! The header that every HAL object begins with.

use crate::base::object::RefCount;
use std::ffi::c_void;

/// The start of every HAL object. `reserved` is padding in IREE; leave it zero.
#[doc(alias = "iree_hal_resource_t")]
#[repr(C)]
pub struct Resource {
    ref_count: RefCount,
    reserved: u32,
    pub vtable: *const c_void,
}

// SAFETY: the count is atomic and the vtable constant; IREE states each object's own thread rules.
unsafe impl Sync for Resource {}

impl Resource {
    pub fn new<V>(vtable: *const V) -> Self {
        Self { ref_count: 1.into(), reserved: 0, vtable: vtable.cast() }
    }
}

#[doc(alias = "iree_hal_resource_vtable_t")]
#[repr(C)]
#[allow(dead_code, reason = "for hosts that hold objects of any kind")]
pub struct ResourceVtable {
    destroy: Option<unsafe extern "C" fn(resource: *mut Resource)>,
}

/// Gives a type whose first field is `resource` its vtable and its reference counting.
macro_rules! has_vtable {
    ($name:ident, $vtable:ident, $kind:ident, $last_release:expr) => {
        #[allow(dead_code, reason = "not every kind of object needs every method")]
        impl $name {
            pub fn vtable(&self) -> &$vtable {
                // SAFETY: an object's vtable is of its kind, and outlives it.
                unsafe { &*self.resource.vtable.cast() }
            }

            /// Calls the vtable's `destroy`.
            ///
            /// # Safety
            /// Nothing uses `this` afterwards.
            pub unsafe fn destroy_now(this: *mut Self) {
                // SAFETY: the vtable is this object's.
                unsafe { (*this).vtable().destroy.inspect(|destroy| destroy(this)) };
            }

            /// The Rust value behind an object, if it was made with `vtable`. One that came through `fork` is refused.
            ///
            /// # Safety
            /// Every object with that vtable is an `Object<Self, T>`.
            pub unsafe fn body<T>(&self, vtable: &'static $vtable) -> $crate::base::Result<Option<&T>> {
                if !std::ptr::eq(self.vtable(), vtable) {
                    return Ok(None);
                }
                // SAFETY: the caller's contract.
                Ok(Some(&unsafe { $crate::base::Object::<Self, T>::of(self) }.in_this_process()?.body))
            }
        }

        // SAFETY: a resource begins with a count and a tag.
        unsafe impl $crate::base::Counted for $name {
            const KIND: $crate::base::Kind = $crate::base::Kind::$kind;

            unsafe fn destroy(this: *mut Self) {
                let last_release: unsafe fn(*mut Self) = $last_release;
                // SAFETY: the caller's contract.
                unsafe { last_release(this) }
            }
        }
    };
}

/// An object that C sees only through a pointer.
macro_rules! opaque {
    ($(#[$attribute:meta])* struct $name:ident($vtable:ident)) => {
        $(#[$attribute])*
        #[repr(C)]
        pub struct $name {
            resource: $crate::hal::Resource,
        }

        has_vtable!($name, $vtable, $name, $name::destroy_now);

        impl $name {
            /// An object with this vtable and `body`, in memory from `allocator`.
            #[allow(dead_code, reason = "Halyard's device makes no channels")]
            pub fn create<T>(
                vtable: &'static $vtable,
                allocator: $crate::base::HostAllocator,
                body: T,
            ) -> $crate::base::Result<$crate::base::Ref<Self>> {
                $crate::base::Object::create(allocator, |_| Self::header(vtable), body)
            }

            pub fn header(vtable: &'static $vtable) -> Self {
                Self { resource: $crate::hal::Resource::new(vtable) }
            }
        }
    };
}

/// The object that a vtable function was called on, whose type the vtable guarantees.
macro_rules! this {
    ($header:expr, $body:ty) => {{
        let header = arg!($header);
        // SAFETY: the function is installed only in the vtable of objects with this body.
        unsafe { $crate::base::Object::<_, $body>::of(header) }.in_this_process()?
    }};
}
