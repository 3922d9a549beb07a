//! The list of driver factories. It has IREE's private layout and lock, because a host with its
//! own copy of IREE passes us that copy's registry.

use super::driver::Driver;
use crate::base::{HostAllocator, HostSize, RawStatus, Ref, Result, StringView, text};
use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering};

#[doc(alias = "iree_hal_driver_info_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DriverInfo {
    pub driver_name: StringView,
    pub full_name: StringView,
}

/// What `enumerate` gives stays the factory's.
/// cbindgen:field-names=[self, enumerate, try_create]
#[doc(alias = "iree_hal_driver_factory_t")]
#[repr(C)]
pub struct Factory {
    pub this: *mut c_void,
    pub enumerate: Option<
        unsafe extern "C" fn(
            this: *mut c_void,
            out_driver_info_count: *mut HostSize,
            out_driver_infos: *mut *const DriverInfo,
        ) -> RawStatus,
    >,
    pub try_create: Option<
        unsafe extern "C" fn(
            this: *mut c_void,
            driver_name: StringView,
            host_allocator: HostAllocator,
            out_driver: *mut *mut Driver,
        ) -> RawStatus,
    >,
}

// SAFETY: IREE requires factories to be thread-safe.
unsafe impl Sync for Factory {}

impl Factory {
    fn drivers(&self) -> Result<&[DriverInfo]> {
        let (mut count, mut infos) = (0, std::ptr::null());
        take!(callback!(self.enumerate, self.this, &mut count, &mut infos))?;
        Ok(slice!(infos, count))
    }
}

/// cbindgen:no-export
#[doc(alias = "iree_hal_driver_registry_t")]
#[repr(C)]
pub struct Registry {
    pub allocator: HostAllocator,
    lock: AtomicU32,
    list: UnsafeCell<List>,
}

/// cbindgen:no-export
#[repr(C)]
struct List {
    count: usize,
    factories: [*const Factory; 16],
}

const _: () = assert!(size_of::<Registry>() == 160);
const MAX_FACTORIES: usize = 15;
/// The lock word's other bits count the holder and the waiters.
const LOCKED: u32 = 1 << 31;

// SAFETY: the list is only reached under the lock.
unsafe impl Sync for Registry {}

pub static DEFAULT: Registry = Registry::new(HostAllocator::NULL);

struct Locked<'a>(&'a Registry);

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        let others_wait = self.0.lock.fetch_sub(LOCKED | 1, Ordering::Release) != LOCKED | 1;
        if others_wait {
            // IREE's waiters sleep on the word.
            #[cfg(target_os = "linux")]
            // SAFETY: the word is live, and waking has no other effect.
            unsafe {
                libc::syscall(libc::SYS_futex, self.0.lock.as_ptr(), libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG, 1)
            };
        }
    }
}

impl Registry {
    pub const fn new(allocator: HostAllocator) -> Self {
        Self {
            allocator,
            lock: AtomicU32::new(0),
            list: UnsafeCell::new(List { count: 0, factories: [std::ptr::null(); 16] }),
        }
    }

    fn with_list<T>(&self, body: impl FnOnce(&mut List) -> Result<T>) -> Result<T> {
        self.lock.fetch_add(1, Ordering::Relaxed);
        while self.lock.fetch_or(LOCKED, Ordering::Acquire) & LOCKED != 0 {
            std::thread::sleep(std::time::Duration::from_micros(50));
        }
        let _locked = Locked(self);
        // SAFETY: the lock is held.
        body(unsafe { &mut *self.list.get() })
    }

    pub fn register(&self, factory: &Factory) -> Result<()> {
        self.with_list(|list| {
            ensure!(list.position(factory).is_none(), AlreadyExists, "the factory is already registered");
            ensure!(
                list.count < MAX_FACTORIES,
                ResourceExhausted,
                "the registry is full at its limit of {MAX_FACTORIES} factories"
            );
            list.factories[list.count] = factory;
            list.count += 1;
            Ok(())
        })
    }

    pub fn unregister(&self, factory: &Factory) -> Result<()> {
        self.with_list(|list| {
            let index = list.position(factory).ok_or_else(|| error!(NotFound, "the factory is not registered"))?;
            list.factories.copy_within(index + 1.., index);
            list.count -= 1;
            Ok(())
        })
    }

    pub fn enumerate(&self, allocator: HostAllocator) -> Result<(usize, *mut DriverInfo)> {
        self.with_list(|list| {
            let infos: Vec<_> = list.drivers()?.into_iter().map(|(_, info)| info).collect();
            Ok((infos.len(), allocator.copy_with_strings(&infos, |info| [&mut info.driver_name, &mut info.full_name])?))
        })
    }

    /// The factory registered last wins.
    pub fn create(&self, name: StringView, allocator: HostAllocator) -> Result<Ref<Driver>> {
        self.with_list(|list| {
            let drivers = list.drivers()?;
            let Some((factory, _)) = drivers.iter().rfind(|(_, info)| info.driver_name.bytes() == name.bytes()) else {
                let known = text::list(drivers.iter().map(|(_, info)| info.driver_name.lossy()));
                fail!(NotFound, "no driver `{}` is registered; there are {known}", name.lossy())
            };
            let mut driver = std::ptr::null_mut();
            take!(callback!(factory.try_create, factory.this, name, allocator, &mut driver))?;
            // SAFETY: on success the factory has given us a reference.
            unsafe { Ref::from_raw(driver) }
                .ok_or_else(|| error!(Internal, "the factory reported success and gave no driver"))
        })
    }
}

impl List {
    fn position(&self, factory: &Factory) -> Option<usize> {
        self.factories[..self.count].iter().position(|&known| std::ptr::eq(known, factory))
    }

    fn drivers(&self) -> Result<Vec<(&Factory, DriverInfo)>> {
        let mut drivers = Vec::new();
        for &factory in &self.factories[..self.count] {
            let factory = arg!(factory);
            drivers.extend(factory.drivers()?.iter().map(|&info| (factory, info)));
        }
        Ok(drivers)
    }
}
