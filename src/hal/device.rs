//! Devices and their queues.

use super::allocator::AllocatorPool;
use super::buffer::MemoryAccess;
use super::channel::{Channel, ChannelParams, ChannelProvider};
use super::command_buffer::{BindingTable, Category, CommandMode, Event, TransferCommand};
use super::enums::*;
use super::executable::*;
use super::semaphore::{SemaphoreCompatibility, WaitMode};
use super::{Allocator, Buffer, BufferParams, CommandBuffer, Semaphore, SemaphoreList};
use crate::base::io::file_handle::FileHandle;
use crate::base::loops::Loop;
use crate::base::{Counted, DeviceSize, HostAllocator, HostSize, RawStatus, Ref, Result, StringView, Timeout};
use std::ffi::c_char;

#[doc(alias = "iree_hal_queue_affinity_t")]
pub type QueueAffinity = u64;
#[doc(alias = "iree_hal_device_feature_t")]
#[allow(dead_code, reason = "IREE declares it and uses it nowhere")]
pub type DeviceFeature = u32;
#[doc(alias = "iree_hal_device_profiling_mode_t")]
pub type ProfilingMode = u32;
#[doc(alias = "iree_hal_external_file_flags_t")]
pub type FileFlags = u32;
#[doc(alias = "iree_hal_file_mode_t")]
#[allow(dead_code, reason = "IREE declares it and uses it nowhere")]
pub type FileMode = u32;

pub const AFFINITY_ANY: QueueAffinity = QueueAffinity::MAX;

#[doc(alias = "iree_hal_device_profiling_options_t")]
#[repr(C)]
pub struct ProfilingOptions {
    pub mode: ProfilingMode,
    pub file_path: *const c_char,
}

#[doc(alias = "iree_hal_file_vtable_t")]
#[repr(C)]
pub struct FileVtable {
    pub destroy: Option<unsafe extern "C" fn(file: *mut File)>,
}

opaque! {
    #[doc(alias = "iree_hal_file_t")]
    struct File(FileVtable)
}

#[doc(alias = "iree_hal_device_vtable_t")]
#[repr(C)]
pub struct DeviceVtable {
    pub destroy: Option<unsafe extern "C" fn(device: *mut Device)>,
    pub id: Option<unsafe extern "C" fn(device: *mut Device) -> StringView>,
    pub host_allocator: Option<unsafe extern "C" fn(device: *mut Device) -> HostAllocator>,
    pub device_allocator: Option<unsafe extern "C" fn(device: *mut Device) -> *mut Allocator>,
    pub replace_device_allocator: Option<unsafe extern "C" fn(device: *mut Device, new_allocator: *mut Allocator)>,
    pub replace_channel_provider: Option<unsafe extern "C" fn(device: *mut Device, new_provider: *mut ChannelProvider)>,
    pub trim: Option<unsafe extern "C" fn(device: *mut Device) -> RawStatus>,
    pub query_i64: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            category: StringView,
            key: StringView,
            out_value: *mut i64,
        ) -> RawStatus,
    >,
    pub create_channel: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            queue_affinity: QueueAffinity,
            params: ChannelParams,
            out_channel: *mut *mut Channel,
        ) -> RawStatus,
    >,
    pub create_command_buffer: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            mode: CommandMode,
            command_categories: Category,
            queue_affinity: QueueAffinity,
            binding_capacity: HostSize,
            out_command_buffer: *mut *mut CommandBuffer,
        ) -> RawStatus,
    >,
    pub create_descriptor_set_layout: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            flags: SetLayoutFlags,
            binding_count: HostSize,
            bindings: *const LayoutBinding,
            out_descriptor_set_layout: *mut *mut SetLayout,
        ) -> RawStatus,
    >,
    pub create_event: Option<unsafe extern "C" fn(device: *mut Device, out_event: *mut *mut Event) -> RawStatus>,
    pub create_executable_cache: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            identifier: StringView,
            r#loop: Loop,
            out_executable_cache: *mut *mut ExecutableCache,
        ) -> RawStatus,
    >,
    pub import_file: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            queue_affinity: QueueAffinity,
            access: MemoryAccess,
            handle: *mut FileHandle,
            flags: FileFlags,
            out_file: *mut *mut File,
        ) -> RawStatus,
    >,
    pub create_pipeline_layout: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            push_constants: HostSize,
            set_layout_count: HostSize,
            set_layouts: *const *mut SetLayout,
            out_pipeline_layout: *mut *mut PipelineLayout,
        ) -> RawStatus,
    >,
    pub create_semaphore: Option<
        unsafe extern "C" fn(device: *mut Device, initial_value: u64, out_semaphore: *mut *mut Semaphore) -> RawStatus,
    >,
    pub query_semaphore_compatibility:
        Option<unsafe extern "C" fn(device: *mut Device, semaphore: *mut Semaphore) -> SemaphoreCompatibility>,
    pub queue_alloca: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            queue_affinity: QueueAffinity,
            wait_semaphore_list: SemaphoreList,
            signal_semaphore_list: SemaphoreList,
            pool: AllocatorPool,
            params: BufferParams,
            allocation_size: DeviceSize,
            out_buffer: *mut *mut Buffer,
        ) -> RawStatus,
    >,
    pub queue_dealloca: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            queue_affinity: QueueAffinity,
            wait_semaphore_list: SemaphoreList,
            signal_semaphore_list: SemaphoreList,
            buffer: *mut Buffer,
        ) -> RawStatus,
    >,
    pub queue_read: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            queue_affinity: QueueAffinity,
            wait_semaphore_list: SemaphoreList,
            signal_semaphore_list: SemaphoreList,
            source_file: *mut File,
            source_offset: u64,
            target_buffer: *mut Buffer,
            target_offset: DeviceSize,
            length: DeviceSize,
            flags: u32,
        ) -> RawStatus,
    >,
    pub queue_write: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            queue_affinity: QueueAffinity,
            wait_semaphore_list: SemaphoreList,
            signal_semaphore_list: SemaphoreList,
            source_buffer: *mut Buffer,
            source_offset: DeviceSize,
            target_file: *mut File,
            target_offset: u64,
            length: DeviceSize,
            flags: u32,
        ) -> RawStatus,
    >,
    pub queue_execute: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            queue_affinity: QueueAffinity,
            wait_semaphore_list: SemaphoreList,
            signal_semaphore_list: SemaphoreList,
            command_buffer_count: HostSize,
            command_buffers: *const *mut CommandBuffer,
            binding_tables: *const BindingTable,
        ) -> RawStatus,
    >,
    pub queue_flush: Option<unsafe extern "C" fn(device: *mut Device, queue_affinity: QueueAffinity) -> RawStatus>,
    pub wait_semaphores: Option<
        unsafe extern "C" fn(
            device: *mut Device,
            wait_mode: WaitMode,
            semaphore_list: SemaphoreList,
            timeout: Timeout,
        ) -> RawStatus,
    >,
    pub profiling_begin:
        Option<unsafe extern "C" fn(device: *mut Device, options: *const ProfilingOptions) -> RawStatus>,
    pub profiling_flush: Option<unsafe extern "C" fn(device: *mut Device) -> RawStatus>,
    pub profiling_end: Option<unsafe extern "C" fn(device: *mut Device) -> RawStatus>,
}

opaque! {
    #[doc(alias = "iree_hal_device_t")]
    struct Device(DeviceVtable)
}

impl Device {
    pub fn allocator(&self) -> Result<&Allocator> {
        let device_allocator = slot!(self, device_allocator);
        Ok(arg!(device_allocator))
    }

    pub fn host_allocator(&self) -> Result<HostAllocator> {
        Ok(slot!(self, host_allocator))
    }

    pub fn semaphore(&self, value: u64) -> Result<Ref<Semaphore>> {
        create_by_slot!(self, create_semaphore, value)
    }

    pub fn command_buffer(
        &self,
        mode: CommandMode,
        categories: Category,
        affinity: QueueAffinity,
        binding_capacity: usize,
    ) -> Result<Ref<CommandBuffer>> {
        if mode & COMMAND_BUFFER_MODE_ALLOW_INLINE_EXECUTION != 0 {
            ensure!(
                mode & COMMAND_BUFFER_MODE_ONE_SHOT != 0,
                InvalidArgument,
                "an inline command buffer must be one-shot"
            );
            ensure!(
                binding_capacity == 0,
                InvalidArgument,
                "an inline command buffer has no binding table; its capacity is {binding_capacity}"
            );
        }
        create_by_slot!(self, create_command_buffer, mode, categories, affinity, binding_capacity)
    }

    pub fn transfer_commands(
        &self,
        mode: CommandMode,
        affinity: QueueAffinity,
        transfers: &[TransferCommand],
    ) -> Result<Ref<CommandBuffer>> {
        let commands = self.command_buffer(mode, COMMAND_CATEGORY_TRANSFER, affinity, 0)?;
        commands.begin()?;
        transfers.iter().try_for_each(|transfer| commands.transfer(transfer))?;
        commands.end().map(|()| commands.clone())
    }

    /// `tables` is null, or has one table for each command buffer.
    pub fn execute(
        &self,
        affinity: QueueAffinity,
        waits: SemaphoreList,
        signals: SemaphoreList,
        command_buffers: &[*mut CommandBuffer],
        tables: *const BindingTable,
    ) -> Result<()> {
        let given = slice!(tables, if tables.is_null() { 0 } else { command_buffers.len() });
        for (index, &command_buffer) in command_buffers.iter().enumerate() {
            let commands = handle!(command_buffer);
            let inline = commands.mode & COMMAND_BUFFER_MODE_ALLOW_INLINE_EXECUTION != 0;
            ensure!(
                !inline || waits.count == 0,
                InvalidArgument,
                "command buffer {index} is inline, and so cannot wait for semaphores"
            );
            commands.check_table(given.get(index))?;
        }
        let first = if command_buffers.is_empty() { std::ptr::null() } else { command_buffers.as_ptr() };
        call_slot!(self, queue_execute, affinity, waits, signals, command_buffers.len(), first, tables)
    }

    pub fn queue_transfer(
        &self,
        affinity: QueueAffinity,
        waits: SemaphoreList,
        signals: SemaphoreList,
        transfer: TransferCommand,
    ) -> Result<()> {
        let inline = if waits.count == 0 { COMMAND_BUFFER_MODE_ALLOW_INLINE_EXECUTION } else { 0 };
        let commands = self.transfer_commands(COMMAND_BUFFER_MODE_ONE_SHOT | inline, affinity, &[transfer])?;
        self.execute(affinity, waits, signals, &[commands.as_ptr()], std::ptr::null())
    }
}

/// A fixed number of places for devices, which it holds references to.
#[doc(alias = "iree_hal_device_list_t")]
#[repr(C)]
pub struct DeviceList {
    host_allocator: HostAllocator,
    capacity: HostSize,
    count: HostSize,
    devices: [*mut Device; 0],
}

impl DeviceList {
    pub fn allocate(capacity: usize, host_allocator: HostAllocator) -> Result<*mut Self> {
        let list = host_allocator.allocate_with_tail::<Self, *mut Device>(capacity)?;
        out!(list).put(Self { host_allocator, capacity, count: 0, devices: [] });
        Ok(list)
    }

    pub fn devices(&self) -> Result<&[*mut Device]> {
        Ok(slice!(self.devices.as_ptr(), self.count))
    }

    pub fn push(&mut self, device: &Device) -> Result<()> {
        ensure!(self.count < self.capacity, ResourceExhausted, "the list is full at its capacity of {}", self.capacity);
        out!(self.devices.as_mut_ptr().wrapping_add(self.count)).put(device.retain().into_raw());
        self.count += 1;
        Ok(())
    }

    /// # Safety
    /// Nothing uses the list afterwards.
    pub unsafe fn free(&mut self) -> Result<()> {
        // SAFETY: the list owns its references and came from its allocator.
        unsafe {
            self.devices()?.iter().for_each(|&device| drop(Ref::from_raw(device)));
            self.host_allocator.free(std::ptr::from_mut(self).cast());
        }
        Ok(())
    }
}
