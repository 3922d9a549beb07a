//! The provider that is built in: wgpu-core, on a device of Halyard's own or of a Rust host's.

mod encoder;
mod shader;

use super::provider::{Description, Object, Outcome, Provider, Resource, Shader, Step, TextureShape, Upload, cast};
use crate::BackendKind;
use crate::backend::serials::device_lost;
use crate::backend::wgpu_shared::{capabilities, opening};
use crate::base::guard::catch;
use crate::base::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use wgpu::{ErrorFilter, Features};
use wgpu_hal::{DynExposedAdapter, ExposedAdapter, api};

const WANTED: Features = capabilities::WANTED
    .union(Features::ADDRESS_MODE_CLAMP_TO_BORDER)
    .difference(Features::IMMEDIATES.union(Features::MAPPABLE_PRIMARY_BUFFERS));

pub struct Builtin {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// None for a host's device.
    adapter: Option<wgpu::Adapter>,
    is_lost: Arc<AtomicBool>,
    description: Description,
}

/// wgpu-core does its work at once, and only looks asynchronous.
fn now<T>(future: impl Future<Output = T>) -> Option<T> {
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

fn cannot_open(name: &str, cause: impl std::fmt::Display) -> Error {
    error!(Unavailable, "cannot open {name}: {cause}")
}

/// An instance with no adapters of its own, which checks the counts of indirect dispatches.
fn instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    (descriptor.backends, descriptor.flags) = (wgpu::Backends::empty(), wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    wgpu::Instance::new(descriptor)
}

fn request(features: Features, limits: wgpu::Limits) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        required_features: features,
        required_limits: limits,
        memory_hints: opening::HINTS,
        ..Default::default()
    }
}

fn describe(info: &wgpu::AdapterInfo, features: Features, limits: wgpu::Limits) -> Description {
    let mut properties = capabilities::properties(BackendKind::Webgpu, info, features, &limits);
    properties.api = "wgpu-core";
    Description { properties, features, limits, api: Some(info.backend), allows_overlap: true, timestamp_period: 1.0 }
}

impl Builtin {
    pub fn on_vulkan(exposed: ExposedAdapter<api::Vulkan>) -> Result<Self> {
        let features = exposed.features & (WANTED | Features::PASSTHROUGH_SHADERS);
        // SAFETY: the adapter is wgpu-hal's, and the device is opened from it within its features and limits.
        unsafe {
            let adapter = instance().create_adapter_from_hal(exposed);
            let (info, limits) = (adapter.get_info(), adapter.limits());
            let mut description = describe(&info, features, limits.clone());
            let raw = adapter.as_hal::<api::Vulkan>().ok_or_else(|| cannot_open(&info.name, "it is not of Vulkan"))?;
            let opened = opening::on_vulkan(&raw, features, &limits, &mut description.properties);
            let opened = opened.map_err(|cause| cannot_open(&info.name, cause))?;
            drop(raw);
            let created = adapter.create_device_from_hal(opened, &request(features, limits));
            Ok(Self::own(created.map_err(|cause| cannot_open(&info.name, cause))?, adapter, description))
        }
    }

    pub fn on_other(exposed: DynExposedAdapter) -> Result<Self> {
        let (name, features) = (exposed.info.name.clone(), exposed.features & WANTED);
        let core = instance().as_core().ok_or_else(|| cannot_open(&name, "wgpu has no core"))?;
        // SAFETY: the adapter is wgpu-hal's.
        let adapter = wgpu::Adapter::from_core(unsafe { core.create_adapter_from_hal(exposed) });
        let created = now(adapter.request_device(&request(features, adapter.limits())));
        let created = created.ok_or_else(|| cannot_open(&name, "wgpu did not answer"))?;
        let description = describe(&adapter.get_info(), features, adapter.limits());
        Ok(Self::own(created.map_err(|cause| cannot_open(&name, cause))?, adapter, description))
    }

    fn own((device, queue): (wgpu::Device, wgpu::Queue), adapter: wgpu::Adapter, description: Description) -> Self {
        let this = Self { adapter: Some(adapter), ..Self::new(device, queue, description) };
        let is_lost = this.is_lost.clone();
        this.device.set_device_lost_callback(move |_, _| is_lost.store(true, Ordering::Relaxed));
        this.device.on_uncaptured_error(Arc::new(|cause| log!(Error, "wgpu: {cause}")));
        this
    }

    fn new(device: wgpu::Device, queue: wgpu::Queue, description: Description) -> Self {
        let description = Description { timestamp_period: queue.get_timestamp_period(), ..description };
        Self { device, queue, adapter: None, is_lost: Arc::default(), description }
    }

    /// Its handlers of errors and of loss stay the host's.
    #[cfg(feature = "wgpu-31")]
    pub fn of_host(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let mut description = describe(&device.adapter_info(), device.features() & WANTED, device.limits());
        description.properties.is_hosts = true;
        description.properties.features.remove("shaderSubgroupExtendedTypes");
        Self::new(device.clone(), queue.clone(), description)
    }

    #[cfg(feature = "wgpu-31")]
    pub fn describe(buffer: &wgpu::Buffer) -> super::provider::HostBuffer {
        super::provider::HostBuffer {
            raw: Arc::new(buffer.clone()),
            size: buffer.size() as usize,
            usage: buffer.usage(),
        }
    }

    fn check_not_lost(&self) -> Result<()> {
        if self.is_lost.load(Ordering::Relaxed) { Err(device_lost()) } else { Ok(()) }
    }

    /// Runs `body`, and gives the first error that wgpu reports meanwhile on this thread.
    fn scoped<T>(&self, body: impl FnOnce() -> T) -> Result<T> {
        let [internal, memory, validation] = [ErrorFilter::Internal, ErrorFilter::OutOfMemory, ErrorFilter::Validation]
            .map(|filter| self.device.push_error_scope(filter));
        let value = body();
        let [validation, memory, internal] = [validation, memory, internal].map(|scope| now(scope.pop()).flatten());
        self.check_not_lost()?;
        match memory.or(validation).or(internal) {
            None => Ok(value),
            Some(wgpu::Error::OutOfMemory { .. }) => fail!(ResourceExhausted, "the device is out of memory"),
            Some(cause) => fail!(InvalidArgument, "WebGPU refuses this: {}", cause.to_string().trim()),
        }
    }

    fn create<T: Send + Sync + 'static>(&self, create: impl FnOnce(&wgpu::Device) -> T) -> Result<Object> {
        self.scoped(|| Arc::new(create(&self.device)) as Object)
    }

    fn poll_with(&self, kind: wgpu::PollType) -> Result<()> {
        // wgpu panics if it finds the device lost.
        catch(|| Ok(self.device.poll(kind).ok())).map_err(|_| device_lost())?;
        self.check_not_lost()
    }
}

impl Provider for Builtin {
    fn description(&self) -> &Description {
        &self.description
    }

    fn format_features(&self, format: wgpu::TextureFormat) -> wgpu::TextureFormatFeatures {
        let features = self.description.features;
        let adapter =
            self.adapter.as_ref().filter(|_| features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES));
        adapter.map_or_else(
            || format.guaranteed_format_features(features),
            |adapter| adapter.get_texture_format_features(format),
        )
    }

    fn create_buffer(&self, size: usize, usage: wgpu::BufferUsages, label: Option<&str>) -> Result<Object> {
        self.create(|device| {
            device.create_buffer(&wgpu::BufferDescriptor { label, size: size as u64, usage, mapped_at_creation: false })
        })
    }

    fn destroy_buffer(&self, buffer: &Object) {
        cast::<wgpu::Buffer>(buffer).destroy();
    }

    fn identity(&self, buffer: &Object) -> usize {
        // SAFETY: only its address is used.
        unsafe { cast::<wgpu::Buffer>(buffer).as_core() }.map_or(0, |core| Arc::as_ptr(&core).addr())
    }

    fn create_texture(&self, shape: &TextureShape, usage: wgpu::TextureUsages) -> Result<[Object; 2]> {
        let texture = self.create(|device| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: shape.size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: shape.dimension.compatible_texture_dimension(),
                format: shape.format,
                usage,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        })?;
        let view = wgpu::TextureViewDescriptor { dimension: Some(shape.dimension), ..Default::default() };
        Ok([texture.clone(), self.create(|_| cast::<wgpu::Texture>(&texture).create_view(&view))?])
    }

    fn create_sampler(&self, addressing: wgpu::AddressMode, filter: wgpu::FilterMode) -> Result<Object> {
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u: addressing,
            address_mode_v: addressing,
            address_mode_w: addressing,
            mag_filter: filter,
            min_filter: filter,
            border_color: (addressing == wgpu::AddressMode::ClampToBorder).then_some(wgpu::SamplerBorderColor::Zero),
            ..Default::default()
        };
        self.create(|device| device.create_sampler(&descriptor))
    }

    fn create_layout(&self, entries: &[wgpu::BindGroupLayoutEntry]) -> Result<Object> {
        self.create(|device| device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries }))
    }

    fn create_pipeline(&self, shader: Shader, layouts: &[Object]) -> Result<Object> {
        let (label, layouts) =
            (shader.label.clone(), layouts.iter().map(|layout| Some(cast(layout))).collect::<Vec<_>>());
        let module = self.scoped(|| shader::create(&self.device, &self.description, shader))??;
        let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &layouts, immediate_size: 0 };
        self.create(|device| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&label),
                layout: Some(&device.create_pipeline_layout(&layout)),
                module: &module,
                entry_point: Some(shader::ENTRY_POINT),
                compilation_options: Default::default(),
                cache: None,
            })
        })
    }

    fn create_group(&self, layout: &Object, entries: &[(u32, Resource)]) -> Result<Object> {
        let entries = entries.iter().map(|(binding, resource)| wgpu::BindGroupEntry {
            binding: *binding,
            resource: match *resource {
                Resource::Buffer { buffer, offset, length } => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer: cast(buffer),
                    offset: offset as u64,
                    size: wgpu::BufferSize::new(length as u64),
                }),
                Resource::View(view) => wgpu::BindingResource::TextureView(cast(view)),
                Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(cast(sampler)),
            },
        });
        let entries = &entries.collect::<Vec<_>>();
        self.create(|device| {
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: cast(layout), entries })
        })
    }

    fn create_timestamps(&self, count: u32) -> Result<Object> {
        self.create(|device| {
            device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count })
        })
    }

    fn submit(&self, uploads: &[Upload], steps: &[Step]) -> Result<Object> {
        let commands = self.scoped(|| {
            uploads.iter().for_each(|upload| encoder::upload(&self.queue, upload));
            encoder::encode(&self.device, steps)
        })?;
        Ok(Arc::new(self.scoped(|| self.queue.submit([commands]))?.ok_or_else(device_lost)?))
    }

    fn when_done(&self) -> Outcome {
        let (outcome, is_lost) = (Outcome::default(), self.is_lost.clone());
        let set = outcome.clone();
        self.queue.on_submitted_work_done(move || {
            drop(set.set(if is_lost.load(Ordering::Relaxed) { Err(device_lost()) } else { Ok(()) }))
        });
        outcome
    }

    fn map(&self, buffer: &Object, length: usize) -> Outcome {
        let outcome = Outcome::default();
        let set = outcome.clone();
        let done = move |mapped: std::result::Result<(), _>| drop(set.set(mapped.map_err(|_| device_lost())));
        if self.scoped(|| cast::<wgpu::Buffer>(buffer).map_async(wgpu::MapMode::Read, ..length as u64, done)).is_err() {
            outcome.get_or_init(|| Err(device_lost()));
        }
        outcome
    }

    fn read(&self, buffer: &Object, length: usize, read: &mut dyn FnMut(&[u8])) -> Result<()> {
        let buffer = cast::<wgpu::Buffer>(buffer);
        read(&buffer.get_mapped_range(..length as u64).map_err(|_| device_lost())?);
        self.scoped(|| buffer.unmap()).map_err(|_| device_lost())
    }

    fn poll(&self) -> Result<()> {
        self.poll_with(wgpu::PollType::Poll)
    }

    fn wait(&self, token: &Object, limit: Duration) -> Result<()> {
        let submission_index = Some(cast::<wgpu::SubmissionIndex>(token).clone());
        self.poll_with(wgpu::PollType::Wait { submission_index, timeout: Some(limit) })
    }
}
