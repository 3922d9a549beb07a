//! An open device, without a queue: what a `WGPUDevice` stands for.

use super::memory::Pool;
use super::scheduler::Scheduler;
use crate::backend::adapters::{self, Adapter};
use crate::backend::vulkan::{HostDevice, Sharing, Vulkan};
use crate::backend::webgpu::{self, Webgpu};
use crate::backend::{ALIGNMENT, Backend, BlockRequest, MemoryClass, Pipeline, Properties, Region};
use crate::base::helpers::{self, Helpers};
use crate::base::process::{INHERITED, Process};
use crate::base::{Code, Error, Result, trace};
use crate::program::{Format, Program};
use crate::{BackendKind, Options};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

pub struct Gpu {
    /// The threads that compile and transfer through the driver. First, so that they end before the driver is unloaded.
    pub helpers: Helpers,
    /// A number that is never reused and never dereferenced, so a stale or foreign handle is refused.
    pub handle: usize,
    /// Its `WGPUDevice`: the host's if it is on one, and otherwise `handle`.
    pub webgpu_handle: usize,
    pub options: Options,
    /// The back end's, kept here because recording reads them all the time.
    properties: Properties,
    /// The kernels that fill and copy, each compiled when it is first needed.
    pub(super) builtins: [OnceCell<Arc<Pipeline>>; 2],
    /// Each program's own variables, which outlast any one of its kernels.
    pub variables: Mutex<Vec<(Weak<Program>, Region)>>,
    process: Process,
    pool: Arc<Pool>,
    pub(super) scheduler: Scheduler,
    pub(super) backend: Arc<dyn Backend>,
}

/// By their handles, each with its `WGPUDevice`.
static OPEN: Mutex<BTreeMap<usize, (usize, Weak<Gpu>)>> = Mutex::new(BTreeMap::new());

impl Gpu {
    pub fn open(options: Options) -> Result<Arc<Self>> {
        Self::open_among(adapters::enumerate, options)
    }

    /// Opens the one of `list`'s devices that the options choose.
    pub fn open_among(list: impl FnOnce() -> Result<Vec<Adapter>> + Send, options: Options) -> Result<Arc<Self>> {
        let _span = trace::span(|| "open device".into());
        let backend = helpers::on_new_thread(|| {
            let mut found = list()?;
            found.swap_remove(adapters::choose(&found, &options)?).open(&options)
        });
        Ok(Self::new(backend.map_err(blame_fork)?.into(), options))
    }

    /// # Safety
    /// As for [`Vulkan::wrap`].
    pub unsafe fn wrap_vulkan(host: HostDevice, options: Options) -> Result<Arc<Self>> {
        // SAFETY: the caller's contract.
        Ok(Self::new(Arc::new(unsafe { Vulkan::wrap(host, &options) }?), options))
    }

    pub fn new(backend: Arc<dyn Backend>, options: Options) -> Arc<Self> {
        /// Odd, so no handle is a real pointer.
        static NEXT_HANDLE: AtomicUsize = AtomicUsize::new(0x4A1_0001);
        let handle = NEXT_HANDLE.fetch_add(2, Ordering::Relaxed);
        let mut properties = backend.properties().clone();
        log!(Info, "opened {}; back end: {}", properties.name, properties.backend());
        let stated = options.subgroup_size.filter(|size| properties.subgroup_sizes.contains(size));
        properties.subgroup_size = stated.unwrap_or(properties.subgroup_size);
        properties.unified_memory &= !options.force.is_discrete();
        let host = (&*backend as &dyn Any).downcast_ref().and_then(Webgpu::provider::<webgpu::Host>);
        let webgpu_handle = host.map_or(handle, webgpu::Host::device);
        let gpu = Arc::new(Self {
            helpers: Helpers::new(),
            handle,
            webgpu_handle,
            options,
            properties,
            builtins: Default::default(),
            variables: Mutex::default(),
            process: Process::current(),
            pool: Arc::default(),
            scheduler: Scheduler::new(backend.clone()),
            backend,
        });
        OPEN.lock().insert(handle, (webgpu_handle, Arc::downgrade(&gpu)));
        gpu
    }

    pub fn from_webgpu_handle(handle: usize) -> Result<Arc<Self>> {
        ensure!(handle != 0, InvalidArgument, "the WGPUDevice is NULL");
        let gpu = OPEN.lock().values().rev().filter(|open| open.0 == handle).find_map(|open| open.1.upgrade());
        let gpu = gpu.ok_or_else(|| error!(InvalidArgument, "WGPUDevice {handle:#x} is not one of Halyard's, or was released; get one from halyard_webgpu_device_create, or give the host's to halyard_webgpu_device_register first"))?;
        ensure!(gpu.process.is_current(), FailedPrecondition, "{INHERITED}");
        Ok(gpu)
    }

    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// Refuses a device on another back end.
    pub fn vulkan(&self) -> Result<Sharing<'_>> {
        self.backend_as::<Vulkan>(BackendKind::Vulkan).map(|vulkan| vulkan.sharing(self.handle))
    }

    /// As `vulkan`.
    pub fn webgpu(&self) -> Result<&Webgpu> {
        self.backend_as(BackendKind::Webgpu)
    }

    fn backend_as<T: Backend>(&self, kind: BackendKind) -> Result<&T> {
        let (wanted, found) = (kind.name(), self.properties.kind.name());
        let backend = (&*self.backend as &dyn Any).downcast_ref();
        backend.ok_or_else(|| {
            error!(FailedPrecondition, "this needs the {wanted} back end, and the device is on the {found} one")
        })
    }

    fn check_allocation(&self, length: usize) -> Result<()> {
        let limit = self.properties.max_allocation_size;
        ensure!(length <= limit, ResourceExhausted, "a buffer of {length} bytes is over the device's limit of {limit}");
        Ok(())
    }

    pub fn allocate(&self, class: MemoryClass, length: usize) -> Result<Region> {
        // The webgpu back end promises that new memory is zeros, and that no binding is near another buffer's bytes.
        if self.properties.kind == BackendKind::Webgpu && class != MemoryClass::Inline {
            return self.allocate_alone(BlockRequest::new(length, class));
        }
        self.allocate_pooled(class, length)
    }

    /// As `allocate`, for memory that no user's kernel is given, so that it may hold anything.
    pub(super) fn allocate_pooled(&self, class: MemoryClass, length: usize) -> Result<Region> {
        self.check_allocation(length)?;
        self.pool.allocate(&*self.backend, class, length)
    }

    /// Memory that a copy writes once, and the host then reads.
    pub(super) fn allocate_readback(&self, length: usize) -> Result<Region> {
        /// Below this, reading memory that is not cached takes less time than making a block.
        const LEAST_BLOCK: usize = 64 << 10;
        if self.properties.needs_readback_blocks && length >= LEAST_BLOCK {
            return self
                .allocate_alone(BlockRequest { is_readback: true, ..BlockRequest::new(length, MemoryClass::Host) });
        }
        self.allocate_pooled(MemoryClass::Host, length)
    }

    /// As `allocate`, with a block to itself.
    pub fn allocate_alone(&self, request: BlockRequest) -> Result<Region> {
        self.check_allocation(request.size)?;
        let size = request.size.max(1).next_multiple_of(ALIGNMENT);
        let block = self.pool.create_block(&*self.backend, BlockRequest { size, ..request })?;
        Ok(Region::new(Arc::new(block), 0, request.size, ()))
    }

    /// A region over the host's memory.
    ///
    /// # Safety
    /// The `length` bytes at `memory` outlive the region.
    pub unsafe fn import(&self, memory: *mut u8, length: usize) -> Result<Region> {
        let page = self.properties.import_alignment;
        let page = page.ok_or_else(|| error!(Unavailable, "this device cannot use host memory"))?;
        ensure!(length > 0, Unavailable, "an empty range cannot be imported");
        let alignment = self.properties.storage_alignment.max(16);
        ensure!(
            memory.addr().is_multiple_of(alignment),
            Unavailable,
            "the memory at {memory:p} is not aligned to {alignment} bytes"
        );
        let lead = memory.addr() % page;
        let size = (lead + length).next_multiple_of(page);
        self.check_allocation(size)?;
        // SAFETY: drivers import whole pages. Those that hold the range's ends are mapped, like the rest.
        let block = unsafe { self.backend.import_block(memory.wrapping_sub(lead), size) }?;
        Ok(Region::new(Arc::new(block), lead, length, ()))
    }

    /// Frees what is kept only for reuse.
    pub fn trim(&self) {
        self.pool.trim();
        self.scheduler.trim();
        self.backend.trim();
    }

    pub fn can_load(&self, format: &str) -> bool {
        match Format::from_name(format) {
            // A model that has both forms must not pick the one that cannot run.
            Some(Format::IreeSpirvBda) => self.properties.features.contains("bufferDeviceAddress"),
            known => known.is_some(),
        }
    }

    /// The size that a kernel may be told it runs with. The other back ends than Vulkan know only a range.
    pub fn certain_subgroup_size(&self) -> Result<u32> {
        let Properties { name, kind, subgroup_size, subgroup_sizes, .. } = self.properties();
        let (least, most) = (subgroup_sizes.start(), subgroup_sizes.end());
        ensure!(
            *kind == BackendKind::Vulkan || least == most || self.options.subgroup_size == Some(*subgroup_size),
            Unavailable,
            "the kernel must be told the subgroup size, and {name} may use any from {least} to {most} on the {} \
             back end; if you know which, state that with the option `subgroup_size`",
            kind.name()
        );
        Ok(*subgroup_size)
    }

    /// The answer to `iree_hal_device_query_i64`.
    pub fn query(&self, category: &str, key: &str) -> Option<i64> {
        let properties = self.properties();
        Some(match (category, key) {
            ("hal.executable.format", _) => self.can_load(key).into(),
            ("hal.device" | "hal.dispatch", "concurrency") => 1,
            ("halyard.feature", _) => properties.features.contains(key).into(),
            ("halyard", _) => self.facts().into_iter().find(|fact| fact.0 == key)?.1 as i64,
            _ => return None,
        })
    }

    fn facts(&self) -> [(&'static str, u64); 15] {
        let properties = self.properties();
        [
            ("portable", (properties.kind == BackendKind::Portable).into()),
            ("webgpu", (properties.kind == BackendKind::Webgpu).into()),
            ("software", properties.software.into()),
            ("subgroup_size", properties.subgroup_size.into()),
            ("min_subgroup_size", (*properties.subgroup_sizes.start()).into()),
            ("max_subgroup_size", (*properties.subgroup_sizes.end()).into()),
            ("max_workgroup_count_x", properties.max_workgroup_count[0].into()),
            ("max_workgroup_count_y", properties.max_workgroup_count[1].into()),
            ("max_workgroup_count_z", properties.max_workgroup_count[2].into()),
            ("max_workgroup_invocations", properties.max_invocations.into()),
            ("max_workgroup_memory", properties.max_workgroup_memory),
            ("max_push_constant_size", properties.max_push_constant_size.into()),
            ("max_allocation_size", properties.max_allocation_size as u64),
            ("max_binding_size", properties.max_storage_size as u64),
            ("binding_alignment", properties.storage_alignment as u64),
        ]
    }

    pub fn describe(&self) -> String {
        let (Properties { name, api, features, .. }, backend) = (self.properties(), self.properties.backend());
        let facts: String = self.facts().iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
        let features: Vec<_> = features.iter().map(String::as_str).collect();
        let workarounds = self.properties.workarounds.describe();
        format!(
            "name: {name}\nback end: {backend}\nthrough: {api}\n{workarounds}{facts}features: {}\n",
            features.join(" ")
        )
    }
}

/// NVIDIA's driver opens no device in a child whose parent had one open, and does not say why.
fn blame_fork(error: Error) -> Error {
    let open: Vec<_> = OPEN.lock().values().filter_map(|open| open.1.upgrade()).collect();
    if !matches!(error.code(), Code::Internal | Code::Unavailable) || open.iter().all(|gpu| gpu.process.is_current()) {
        return error;
    }
    error!(
        Unavailable,
        "{}, in a process that was forked while a device was open; fork before opening one, or call exec in the child",
        error.message()
    )
}

impl Drop for Gpu {
    fn drop(&mut self) {
        OPEN.lock().remove(&self.handle);
    }
}
