//! The device's vtable.

pub use super::device_body::HalDevice;

use super::allocator::{self, HalAllocator};
use super::command_buffer::HalCommandBuffer;
use super::layout::{Layout, Set};
use super::{executable, file, queue, semaphore};
use crate::backend::Region;
use crate::base::guard::{guard, guard_new, quietly};
use crate::base::io::file_handle::FileHandle;
use crate::base::loops::Loop;
use crate::base::{Counted, HostAllocator, Object, RawStatus, Ref, Result, StringView, trace};
use crate::device::queue::Worker;
use crate::device::{self, Gpu, Queue};
use crate::hal::buffer::{BufferRelease, EVERY_USAGE};
use crate::hal::channel::{Channel, ChannelParams, ChannelProvider};
use crate::hal::command_buffer::{Event, EventVtable};
use crate::hal::device::*;
use crate::hal::enums::SEMAPHORE_COMPATIBILITY_ALL;
use crate::hal::executable::{ExecutableCache, LayoutBinding, PipelineLayout, SetLayout};
use crate::hal::{Allocator, Buffer, BufferParams, CommandBuffer, Semaphore};
use std::ffi::CStr;
use std::sync::Arc;

impl HalDevice {
    pub fn create(gpu: Arc<Gpu>, identifier: &[u8], host: HostAllocator) -> Result<Ref<Device>> {
        let queue = Queue::new(gpu);
        let allocator = HalAllocator::create(queue.clone(), host)?;
        let worker = Worker::start(queue)?;
        Device::create(
            &VTABLE,
            host,
            Self {
                worker,
                identifier: identifier.into(),
                allocator: allocator.clone().into(),
                own_allocator: allocator,
                channel_provider: None.into(),
                trace_path: None.into(),
            },
        )
    }

    /// A buffer over memory that the host has, which is told when that is let go.
    pub fn wrap_buffer(&self, region: Region, release: BufferRelease) -> Result<Ref<Buffer>> {
        allocator::wrap(&self.own_allocator, BufferParams::new(0, EVERY_USAGE).with_defaults(), region, release)
    }

    /// A device-local buffer that debuggers know by this name.
    pub fn named_buffer(&self, params: BufferParams, size: usize, name: &str) -> Result<Ref<Buffer>> {
        allocator::allocate(&self.own_allocator, params.with_defaults(), size, Some(name))
    }

    pub fn find(device: &Device) -> Option<&Self> {
        Self::of(device).ok()
    }

    pub fn of(device: &Device) -> Result<&Self> {
        // SAFETY: the vtable is this type's.
        unsafe { device.body(&VTABLE) }?.ok_or_else(|| error!(InvalidArgument, "the device belongs to another driver"))
    }
}

static VTABLE: DeviceVtable = DeviceVtable {
    destroy: Some(Object::<Device, HalDevice>::destroy),
    id: Some(id),
    host_allocator: Some(host_allocator),
    device_allocator: Some(device_allocator),
    replace_device_allocator: Some(replace_device_allocator),
    replace_channel_provider: Some(replace_channel_provider),
    trim: Some(trim),
    query_i64: Some(query_i64),
    create_channel: Some(create_channel),
    create_command_buffer: Some(create_command_buffer),
    create_descriptor_set_layout: Some(create_descriptor_set_layout),
    create_event: Some(create_event),
    create_executable_cache: Some(create_executable_cache),
    import_file: Some(import_file),
    create_pipeline_layout: Some(create_pipeline_layout),
    create_semaphore: Some(create_semaphore),
    query_semaphore_compatibility: Some(query_semaphore_compatibility),
    queue_alloca: Some(queue::alloca),
    queue_dealloca: Some(queue::dealloca),
    queue_read: Some(queue::read),
    queue_write: Some(queue::write),
    queue_execute: Some(queue::execute),
    queue_flush: Some(queue::flush),
    wait_semaphores: Some(queue::wait_semaphores),
    profiling_begin: Some(profiling_begin),
    profiling_flush: Some(profiling_flush),
    profiling_end: Some(profiling_end),
};

static EVENT: EventVtable = EventVtable { destroy: Some(Object::<Event, ()>::destroy) };

unsafe extern "C" fn id(device: *mut Device) -> StringView {
    quietly(|| Ok(StringView::new(&this!(device, HalDevice).body.identifier)))
}

unsafe extern "C" fn host_allocator(device: *mut Device) -> HostAllocator {
    quietly(|| Ok(this!(device, HalDevice).allocator))
}

/// This cannot give a status, so a forked child gets the allocator too, and is refused by that.
unsafe extern "C" fn device_allocator(device: *mut Device) -> *mut Allocator {
    quietly(|| {
        let header = arg!(device);
        // SAFETY: the function is installed only in this driver's vtable.
        let this = unsafe { Object::<_, HalDevice>::of(header) };
        // In a child, the lock may be held by a thread that only the parent has.
        let slot = &this.body.allocator;
        let allocator = if this.in_this_process().is_ok() { Some(slot.lock()) } else { slot.try_lock() };
        Ok(allocator.map_or(std::ptr::null_mut(), |allocator| allocator.as_ptr()))
    })
}

unsafe extern "C" fn replace_device_allocator(device: *mut Device, new_allocator: *mut Allocator) {
    quietly(|| {
        *this!(device, HalDevice).body.allocator.lock() = handle!(new_allocator).retain();
        Ok(())
    })
}

unsafe extern "C" fn replace_channel_provider(device: *mut Device, new_provider: *mut ChannelProvider) {
    quietly(|| {
        *this!(device, HalDevice).body.channel_provider.lock() = optional!(new_provider).map(Counted::retain);
        Ok(())
    })
}

unsafe extern "C" fn trim(device: *mut Device) -> RawStatus {
    guard(|| call_slot!(arg!(device).allocator()?, trim))
}

unsafe extern "C" fn query_i64(
    device: *mut Device,
    category: StringView,
    key: StringView,
    out_value: *mut i64,
) -> RawStatus {
    guard(|| {
        let (category, key) = (category.lossy(), key.lossy());
        let value = this!(device, HalDevice).body.gpu().query(&category, &key);
        out!(out_value)
            .set(value.ok_or_else(|| error!(NotFound, "the device has no key `{key}` in category `{category}`"))?)
    })
}

unsafe extern "C" fn create_channel(
    _: *mut Device,
    _: QueueAffinity,
    _: ChannelParams,
    out: *mut *mut Channel,
) -> RawStatus {
    guard_new(out, || fail!(Unimplemented, "Halyard's device has no collective channels"))
}

unsafe extern "C" fn create_command_buffer(
    device: *mut Device,
    mode: u32,
    categories: u32,
    affinity: QueueAffinity,
    binding_capacity: usize,
    out: *mut *mut CommandBuffer,
) -> RawStatus {
    guard_new(out, || {
        let this = this!(device, HalDevice);
        let allocator = this.body.allocator.lock().clone();
        HalCommandBuffer::create(
            this.body.gpu(),
            allocator,
            this.allocator,
            mode,
            categories,
            affinity,
            binding_capacity,
        )
    })
}

unsafe extern "C" fn create_descriptor_set_layout(
    device: *mut Device,
    _: u32,
    count: usize,
    bindings: *const LayoutBinding,
    out: *mut *mut SetLayout,
) -> RawStatus {
    guard_new(out, || Set::create(slice!(bindings, count), this!(device, HalDevice).allocator))
}

unsafe extern "C" fn create_event(device: *mut Device, out: *mut *mut Event) -> RawStatus {
    guard_new(out, || Event::create(&EVENT, this!(device, HalDevice).allocator, ()))
}

unsafe extern "C" fn create_executable_cache(
    device: *mut Device,
    _: StringView,
    _: Loop,
    out: *mut *mut ExecutableCache,
) -> RawStatus {
    guard_new(out, || {
        let this = this!(device, HalDevice);
        executable::create_cache(this.body.gpu().clone(), this.allocator)
    })
}

unsafe extern "C" fn import_file(
    device: *mut Device,
    _: QueueAffinity,
    access: u16,
    handle: *mut FileHandle,
    _: FileFlags,
    out: *mut *mut File,
) -> RawStatus {
    guard_new(out, || file::import(handle!(handle), access, this!(device, HalDevice).allocator))
}

unsafe extern "C" fn create_pipeline_layout(
    device: *mut Device,
    constant_count: usize,
    set_count: usize,
    set_layouts: *const *mut SetLayout,
    out: *mut *mut PipelineLayout,
) -> RawStatus {
    guard_new(out, || {
        Layout::create(constant_count, slice!(set_layouts, set_count), this!(device, HalDevice).allocator)
    })
}

unsafe extern "C" fn create_semaphore(device: *mut Device, value: u64, out: *mut *mut Semaphore) -> RawStatus {
    guard_new(out, || {
        let this = this!(device, HalDevice);
        semaphore::wrap(device::queue::Semaphore::new(value), this.body.queue(), this.allocator)
    })
}

/// The queue waits for and signals any driver's semaphores.
unsafe extern "C" fn query_semaphore_compatibility(_: *mut Device, _: *mut Semaphore) -> u32 {
    SEMAPHORE_COMPATIBILITY_ALL
}

unsafe extern "C" fn profiling_begin(device: *mut Device, options: *const ProfilingOptions) -> RawStatus {
    guard(|| {
        let file_path = arg!(options).file_path;
        // SAFETY: a C string, by the boundary's contract.
        let path = if file_path.is_null() { c"" } else { unsafe { CStr::from_ptr(file_path) } }.to_string_lossy();
        if !path.is_empty() {
            trace::begin()?;
            *this!(device, HalDevice).body.trace_path.lock() = Some(path.into_owned().into());
        }
        Ok(())
    })
}

/// A trace is one JSON document, so it is written whole at the end.
unsafe extern "C" fn profiling_flush(_: *mut Device) -> RawStatus {
    RawStatus::default()
}

unsafe extern "C" fn profiling_end(device: *mut Device) -> RawStatus {
    guard(|| this!(device, HalDevice).body.trace_path.lock().take().map_or(Ok(()), |path| trace::end(&path)))
}
