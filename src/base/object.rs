//! Reference-counted objects that C and Rust share.
//!
//! Each begins with a 32-bit count. IREE leaves the four bytes after it as padding; Halyard's own
//! objects keep a tag there, so a handle of the wrong kind is refused instead of called.

use super::process::{INHERITED, Process};
use super::{HostAllocator, Result};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicI32, Ordering, fence};

#[doc(alias = "iree_atomic_ref_count_t")]
pub type RefCount = AtomicI32;

macro_rules! kinds {
    ($($variant:ident $name:literal)*) => {
        #[derive(Clone, Copy)]
        pub enum Kind { $($variant,)* }
        const KIND_NAMES: &[&str] = &[$($name,)*];
    };
}

kinds! {
    Allocator "an allocator" Buffer "a buffer" BufferView "a buffer view" Channel "a channel"
    ChannelProvider "a channel provider" CommandBuffer "a command buffer" Device "a device" Driver "a driver"
    Event "an event" Executable "an executable" ExecutableCache "an executable cache" Fence "a fence" File "a file"
    FileHandle "a file handle" PipelineLayout "a pipeline layout" Semaphore "a semaphore"
    SetLayout "a descriptor set layout" Stream "a stream" Options "an options object" Builtins "a built-in executable"
    Program "a program" Kernel "a kernel" Builder "a module builder" Image "an image" Sampler "a sampler"
    MslRequest "an MSL request" Model "a model" Parameters "a set of parameters"
    WorkStream "a halyard_stream_t" Graph "a graph" Symbols "Vulkan's symbols" Advice "advice on a device"
}

impl Kind {
    /// Whether Halyard's objects of this kind rely on a device's threads or its driver.
    const fn is_on_device(self) -> bool {
        use Kind::*;
        matches!(self, Allocator | Buffer | CommandBuffer | Device | Executable | ExecutableCache | Semaphore)
            || matches!(self, Builtins | Graph | Image | Kernel | Model | Sampler | WorkStream)
    }
}

const TAG_BASE: u32 = 0xA17A_2D00;

/// A type whose values begin with a count and a tag.
///
/// # Safety
/// The type is `repr(C)`, and its first eight bytes are a [`RefCount`] and four bytes for the tag.
pub unsafe trait Counted: Sized {
    const KIND: Kind;

    /// Ends an object whose count has reached zero.
    ///
    /// # Safety
    /// Nothing uses `this` afterwards.
    unsafe fn destroy(this: *mut Self);

    /// Refuses an object that is on a device of the parent process. Objects with a vtable leave this to its functions.
    fn check_process(&self) -> Result<()> {
        Ok(())
    }

    /// A pointer to the whole object. A reference covers only the header, and cannot be freed through, so this takes
    /// the provenance that was exposed when the object was made.
    fn as_ptr(&self) -> *mut Self {
        ptr::with_exposed_provenance_mut(ptr::from_ref(self).addr())
    }

    fn retain(&self) -> Ref<Self> {
        count(self).fetch_add(1, Ordering::Relaxed);
        // SAFETY: it has the address of a reference.
        Ref(unsafe { NonNull::new_unchecked(self.as_ptr()) })
    }
}

fn count<T: Counted>(object: &T) -> &RefCount {
    // SAFETY: `Counted`'s layout.
    unsafe { &*object.as_ptr().cast() }
}

fn tag<T: Counted>(object: *mut T) -> *mut u32 {
    object.cast::<u32>().wrapping_add(1)
}

/// Whether Halyard made the object.
pub fn is_ours<T: Counted>(object: &T) -> bool {
    // SAFETY: `Counted`'s layout.
    unsafe { tag(object.as_ptr()).read() == TAG_BASE + T::KIND as u32 }
}

/// Objects that the host made carry no tag, and are taken at their word.
pub fn check_kind<'a, T: Counted>(object: &'a T, name: &str) -> Result<&'a T> {
    // SAFETY: `Counted`'s layout.
    let kind = unsafe { tag(object.as_ptr()).read() }.wrapping_sub(TAG_BASE) as usize;
    match KIND_NAMES.get(kind) {
        Some(actual) if kind != T::KIND as usize => {
            fail!(InvalidArgument, "{name} is {actual}, not {}", KIND_NAMES[T::KIND as usize])
        }
        _ => object.check_process().map(|()| object),
    }
}

/// One reference to a counted object.
pub struct Ref<T: Counted>(NonNull<T>);

// SAFETY: counts are atomic, and IREE's objects may be handed between threads.
unsafe impl<T: Counted> Send for Ref<T> {}
// SAFETY: as above.
unsafe impl<T: Counted> Sync for Ref<T> {}

impl<T: Counted> Ref<T> {
    /// # Safety
    /// `object` is null or carries a reference that the caller owns.
    pub unsafe fn from_raw(object: *mut T) -> Option<Self> {
        NonNull::new(object).map(Self)
    }

    /// Gives a new object its tag and its first reference.
    ///
    /// # Safety
    /// `object` is initialised and not yet shared.
    pub unsafe fn adopt(object: *mut T) -> Self {
        object.expose_provenance();
        // SAFETY: the caller's contract.
        unsafe {
            count(&*object).store(1, Ordering::Relaxed);
            tag(object).write(TAG_BASE + T::KIND as u32);
            Self(NonNull::new_unchecked(object))
        }
    }

    pub fn into_raw(self) -> *mut T {
        std::mem::ManuallyDrop::new(self).0.as_ptr()
    }
}

impl<T: Counted> Deref for Ref<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: this reference keeps the object alive.
        unsafe { self.0.as_ref() }
    }
}

impl<T: Counted> Clone for Ref<T> {
    fn clone(&self) -> Self {
        self.retain()
    }
}

impl<T: Counted> Drop for Ref<T> {
    fn drop(&mut self) {
        if count(&**self).fetch_sub(1, Ordering::Release) == 1 {
            fence(Ordering::Acquire);
            // SAFETY: that was the last reference.
            unsafe { T::destroy(self.0.as_ptr()) }
        }
    }
}

/// A counted object of any kind, borrowed. Layers that know no C types keep objects alive through it.
#[derive(Clone, Copy)]
pub struct AnyObject<'a> {
    count: NonNull<RefCount>,
    release: unsafe fn(NonNull<RefCount>),
    lifetime: PhantomData<&'a RefCount>,
}

// SAFETY: as for `Ref`.
unsafe impl Send for AnyObject<'_> {}
// SAFETY: as above.
unsafe impl Sync for AnyObject<'_> {}

/// One reference to such an object.
pub struct AnyRef(AnyObject<'static>);

impl<'a> AnyObject<'a> {
    pub fn new<T: Counted>(object: &'a T) -> Self {
        // SAFETY: it has the address of a reference.
        let count = unsafe { NonNull::new_unchecked(object.as_ptr()) }.cast();
        Self { count, release: |count| drop(Ref::<T>(count.cast())), lifetime: PhantomData }
    }

    pub fn retain(self) -> AnyRef {
        // SAFETY: the object is alive, and begins with its count.
        unsafe { self.count.as_ref() }.fetch_add(1, Ordering::Relaxed);
        AnyRef(AnyObject { count: self.count, release: self.release, lifetime: PhantomData })
    }
}

impl AnyRef {
    pub fn object(&self) -> AnyObject<'_> {
        self.0
    }

    pub fn is(&self, object: AnyObject) -> bool {
        self.0.count == object.count
    }
}

impl Clone for AnyRef {
    fn clone(&self) -> Self {
        self.0.retain()
    }
}

impl Drop for AnyRef {
    fn drop(&mut self) {
        // SAFETY: this is one reference, and `release` is for the object's type.
        unsafe { (self.0.release)(self.0.count) }
    }
}

/// Frees an object's memory, wiping the tag so that whatever is allocated there next has none.
///
/// # Safety
/// `object` came from `allocator`, and is not used afterwards.
pub unsafe fn free<T: Counted>(object: *mut T, allocator: HostAllocator) {
    // SAFETY: the caller's contract.
    unsafe {
        tag(object).write_volatile(0);
        allocator.free(object.cast());
    }
}

/// A Rust value behind a C header, in memory from the caller's allocator.
#[repr(C)]
pub struct Object<H, T> {
    pub header: H,
    pub allocator: HostAllocator,
    /// For an object on a device, the process that has the device.
    process: Option<Process>,
    pub body: T,
}

impl<H: Counted, T> Object<H, T> {
    /// `header` is given the address that it will live at, for headers that point to themselves.
    pub fn create(allocator: HostAllocator, header: impl FnOnce(*mut H) -> H, body: T) -> Result<Ref<H>> {
        Self::create_for(H::KIND.is_on_device().then(Process::current), allocator, header, body)
    }

    /// As `create`, for an object that needs no device although others of its kind do.
    pub fn create_on_host(allocator: HostAllocator, header: impl FnOnce(*mut H) -> H, body: T) -> Result<Ref<H>> {
        Self::create_for(None, allocator, header, body)
    }

    fn create_for(
        process: Option<Process>,
        allocator: HostAllocator,
        header: impl FnOnce(*mut H) -> H,
        body: T,
    ) -> Result<Ref<H>> {
        let memory = allocator.allocate_uninitialized(size_of::<Self>())?.cast::<Self>();
        // SAFETY: the memory is new and has the size of `Self`, whose alignment is a pointer's.
        unsafe {
            const { assert!(align_of::<Self>() <= super::allocator::MIN_ALIGNMENT) };
            memory.write(Self { header: header(memory.cast()), allocator, process, body });
            Ok(Ref::adopt(memory.cast()))
        }
    }

    /// # Safety
    /// `header` was made by `create` with this `T`.
    pub unsafe fn of(header: &H) -> &Self {
        // SAFETY: the caller's contract.
        unsafe { &*header.as_ptr().cast() }
    }

    /// Refuses an object that is on a device of the parent process.
    pub fn in_this_process(&self) -> Result<&Self> {
        ensure!(self.process.is_none_or(Process::is_current), FailedPrecondition, "{INHERITED}");
        Ok(self)
    }

    /// A vtable's `destroy`. A forked child leaves alone what is on its parent's device.
    ///
    /// # Safety
    /// As for `of`, and nothing uses the object afterwards.
    pub unsafe extern "C" fn destroy(header: *mut H) {
        let this = header.cast::<Self>();
        super::guard::quietly(|| {
            // SAFETY: the caller's contract. The header stays readable for release callbacks.
            unsafe {
                let allocator = (*this).in_this_process()?.allocator;
                (&raw mut (*this).body).drop_in_place();
                free(header, allocator);
            }
            Ok(())
        })
    }
}
