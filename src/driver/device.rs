//! The HAL device: a [`Gpu`] with a queue and an allocator.

use super::allocator::DeviceAllocator;
use super::command_buffer::Commands;
use super::layout::{Layout, Set};
use super::timeline::Timeline;
use super::worker::Worker;
use super::{Gpu, Queue, device_queue, executable, file};
use crate::base::guard::{guard, guard_new, quietly};
use crate::base::io::file_handle::FileHandle;
use crate::base::loops::Loop;
use crate::base::{Counted, HostAllocator, Object, RawStatus, Ref, Result, StringView, trace};
use crate::hal::channel::{Channel, ChannelParams, ChannelProvider};
use crate::hal::command_buffer::{Event, EventVtable};
use crate::hal::device::*;
use crate::hal::enums::SEMAPHORE_COMPATIBILITY_ALL;
use crate::hal::executable::{ExecutableCache, LayoutBinding, PipelineLayout, SetLayout};
use crate::hal::{Allocator, CommandBuffer, Semaphore};
use parking_lot::Mutex;
use std::ffi::CStr;
use std::path::PathBuf;
use std::sync::Arc;

pub struct Opened {
    /// First, so that the queue has emptied before the rest goes.
    worker: Worker,
    identifier: Vec<u8>,
    allocator: Mutex<Ref<Allocator>>,
    channel_provider: Mutex<Option<Ref<ChannelProvider>>>,
    /// Where the trace that profiling began is to go.
    trace_path: Mutex<Option<PathBuf>>,
}

impl Opened {
    pub fn create(gpu: Arc<Gpu>, identifier: &[u8], host: HostAllocator) -> Result<Ref<Device>> {
        let queue = Queue::new(gpu);
        let allocator = DeviceAllocator::create(queue.clone(), host)?.into();
        let worker = Worker::start(queue)?;
        Device::create(
            &VTABLE,
            host,
            Self {
                worker,
                identifier: identifier.into(),
                allocator,
                channel_provider: None.into(),
                trace_path: None.into(),
            },
        )
    }

    pub fn of(device: &Device) -> Result<&Self> {
        // SAFETY: the vtable is this type's.
        unsafe { device.body(&VTABLE) }.ok_or_else(|| error!(InvalidArgument, "the device belongs to another driver"))
    }

    pub fn queue(&self) -> &Arc<Queue> {
        &self.worker.queue
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.queue().gpu
    }
}

static VTABLE: DeviceVtable = DeviceVtable {
    destroy: Some(Object::<Device, Opened>::destroy),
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
    queue_alloca: Some(device_queue::alloca),
    queue_dealloca: Some(device_queue::dealloca),
    queue_read: Some(device_queue::read),
    queue_write: Some(device_queue::write),
    queue_execute: Some(device_queue::execute),
    queue_flush: Some(device_queue::flush),
    wait_semaphores: Some(device_queue::wait_semaphores),
    profiling_begin: Some(profiling_begin),
    profiling_flush: Some(profiling_flush),
    profiling_end: Some(profiling_end),
};

static EVENT: EventVtable = EventVtable { destroy: Some(Object::<Event, ()>::destroy) };

unsafe extern "C" fn id(device: *mut Device) -> StringView {
    quietly(|| Ok(StringView::new(&this!(device, Opened).body.identifier)))
}

unsafe extern "C" fn host_allocator(device: *mut Device) -> HostAllocator {
    quietly(|| Ok(this!(device, Opened).allocator))
}

unsafe extern "C" fn device_allocator(device: *mut Device) -> *mut Allocator {
    quietly(|| Ok(this!(device, Opened).body.allocator.lock().as_ptr()))
}

unsafe extern "C" fn replace_device_allocator(device: *mut Device, new_allocator: *mut Allocator) {
    quietly(|| {
        *this!(device, Opened).body.allocator.lock() = handle!(new_allocator).retain();
        Ok(())
    })
}

unsafe extern "C" fn replace_channel_provider(device: *mut Device, new_provider: *mut ChannelProvider) {
    quietly(|| {
        *this!(device, Opened).body.channel_provider.lock() = optional!(new_provider).map(Counted::retain);
        Ok(())
    })
}

unsafe extern "C" fn trim(device: *mut Device) -> RawStatus {
    guard(|| dispatch!(arg!(device).allocator()?, trim))
}

unsafe extern "C" fn query_i64(
    device: *mut Device,
    category: StringView,
    key: StringView,
    out_value: *mut i64,
) -> RawStatus {
    guard(|| {
        let (category, key) = (category.lossy(), key.lossy());
        let value = this!(device, Opened).body.gpu().query(&category, &key);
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
        let this = this!(device, Opened);
        let allocator = this.body.allocator.lock().clone();
        Commands::create(this.body.gpu(), allocator, this.allocator, mode, categories, affinity, binding_capacity)
    })
}

unsafe extern "C" fn create_descriptor_set_layout(
    device: *mut Device,
    _: u32,
    count: usize,
    bindings: *const LayoutBinding,
    out: *mut *mut SetLayout,
) -> RawStatus {
    guard_new(out, || Set::create(slice!(bindings, count), this!(device, Opened).allocator))
}

unsafe extern "C" fn create_event(device: *mut Device, out: *mut *mut Event) -> RawStatus {
    guard_new(out, || Event::create(&EVENT, this!(device, Opened).allocator, ()))
}

unsafe extern "C" fn create_executable_cache(
    device: *mut Device,
    _: StringView,
    _: Loop,
    out: *mut *mut ExecutableCache,
) -> RawStatus {
    guard_new(out, || {
        let this = this!(device, Opened);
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
    guard_new(out, || file::import(handle!(handle), access, this!(device, Opened).allocator))
}

unsafe extern "C" fn create_pipeline_layout(
    device: *mut Device,
    constant_count: usize,
    set_count: usize,
    set_layouts: *const *mut SetLayout,
    out: *mut *mut PipelineLayout,
) -> RawStatus {
    guard_new(out, || Layout::create(constant_count, slice!(set_layouts, set_count), this!(device, Opened).allocator))
}

unsafe extern "C" fn create_semaphore(device: *mut Device, value: u64, out: *mut *mut Semaphore) -> RawStatus {
    guard_new(out, || Timeline::create(value, this!(device, Opened).allocator))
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
            *this!(device, Opened).body.trace_path.lock() = Some(path.into_owned().into());
        }
        Ok(())
    })
}

/// A trace is one JSON document, so it is written whole at the end.
unsafe extern "C" fn profiling_flush(_: *mut Device) -> RawStatus {
    RawStatus::default()
}

unsafe extern "C" fn profiling_end(device: *mut Device) -> RawStatus {
    guard(|| this!(device, Opened).body.trace_path.lock().take().map_or(Ok(()), |path| trace::end(&path)))
}
