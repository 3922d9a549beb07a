//! The provider that is a host's webgpu.h, such as Dawn's or wgpu-native's. Halyard links to neither.

mod encoder;
mod functions;
mod library;
mod types;

use super::provider::{
    Description, HostBuffer, Object, Outcome, Provider, Resource, Shader, Step, TextureShape, Upload,
};
use crate::BackendKind;
use crate::backend::serials::device_lost;
use crate::backend::wgpu_shared::capabilities;
use crate::base::Result;
use crate::translate::portable::write_wgsl;
use functions::Functions;
use library::{Library, LockFunction, callback, on_done, raw};
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;
use types::*;
use wgpu_types as wgt;

/// webgpu.h has no way to wait that every implementation has, so a waiting thread looks this often.
const NAP: Duration = Duration::from_micros(20);
const ENTRY_POINT: &str = "main";

pub struct HostDevice {
    pub instance: Handle,
    /// It may be null.
    pub adapter: Handle,
    pub device: Handle,
    pub resolve: unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void,
    /// The functions that lock and unlock.
    pub lock: Option<(LockFunction, LockFunction)>,
    pub user_data: *mut c_void,
}

pub struct Host {
    library: Arc<Library>,
    description: Description,
}

impl Host {
    /// # Safety
    /// The handles are alive, and the functions are what they are given as.
    pub unsafe fn new(HostDevice { instance, adapter, device, resolve, lock, user_data }: HostDevice) -> Result<Self> {
        // SAFETY: the caller's contract. The library has its three references before it can be dropped.
        unsafe {
            let call = Functions::load(|name| resolve(user_data, name.as_ptr()))?;
            let mut library = Library {
                call,
                instance,
                device,
                queue: null_mut(),
                host_lock: (lock, user_data),
                lock: Default::default(),
            };
            library.queue = library.locked(|| {
                (library.call.InstanceAddRef)(instance);
                (library.call.DeviceAddRef)(device);
                (library.call.DeviceGetQueue)(device)
            });
            let mut description = library.locked(|| describe(&library, adapter))?;
            // The standard's timestamps are nanoseconds, and wgpu-native's are ticks.
            let period = resolve(user_data, c"wgpuQueueGetTimestampPeriod".as_ptr());
            if let Some(period) =
                std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn(Handle) -> f32>>(period)
            {
                description.timestamp_period = library.locked(|| period(library.queue));
            }
            Ok(Self { library: Arc::new(library), description })
        }
    }

    /// The address of its `WGPUDevice`.
    pub fn device(&self) -> usize {
        self.library.device.expose_provenance()
    }

    /// One of this provider's objects, as the host knows it.
    pub fn pointer(object: &Object) -> *mut c_void {
        raw(object)
    }

    /// # Safety
    /// `buffer` is a live one of this implementation's.
    pub unsafe fn describe(&self, buffer: Handle) -> HostBuffer {
        let (library, call) = (&self.library, &self.library.call);
        // SAFETY: the caller's contract, and the reference that is added is the one that is owned.
        library.locked(|| unsafe {
            (call.BufferAddRef)(buffer);
            HostBuffer {
                raw: library.own(buffer, call.BufferRelease).expect("a live buffer is not null"),
                size: (call.BufferGetSize)(buffer) as usize,
                usage: wgt::BufferUsagesWebGPU::from_bits_truncate((call.BufferGetUsage)(buffer) as u32).into(),
            }
        })
    }
}

/// # Safety
/// The library is locked, and the adapter is null or alive.
unsafe fn describe(Library { call, device, .. }: &Library, adapter: Handle) -> Result<Description> {
    let (mut limits, mut found) = (Limits::default(), AdapterInfo::default());
    let mut info = wgt::AdapterInfo::new(wgt::DeviceType::Other, wgt::Backend::BrowserWebGpu);
    info.name = "the host's WebGPU device".into();
    // SAFETY: the caller's contract.
    let features = unsafe {
        ensure!(
            (call.DeviceGetLimits)(*device, &mut limits) == SUCCESS,
            InvalidArgument,
            "the WGPUDevice does not give its limits"
        );
        if !adapter.is_null() && (call.AdapterGetInfo)(adapter, &mut found) == SUCCESS {
            info.name = Some(found.device.read()).filter(|name| !name.is_empty()).unwrap_or(info.name);
            if found.kind == ADAPTER_CPU {
                info.device_type = wgt::DeviceType::Cpu;
            }
            if let [least @ 1..=128, most] = found.subgroup_sizes {
                (info.subgroup_min_size, info.subgroup_max_size) = (least, most.max(least));
            }
            (call.AdapterInfoFreeMembers)(found);
        }
        FEATURES
            .iter()
            .filter(|row| (call.DeviceHasFeature)(*device, row.0) != 0)
            .fold(wgt::Features::empty(), |all, row| all | row.1)
    };
    let limits = limits.to_wgpu();
    let mut properties = capabilities::properties(BackendKind::Webgpu, &info, features, &limits);
    (properties.api, properties.is_hosts) = ("the host's webgpu.h", true);
    Ok(Description { properties, features, limits, api: None, allows_overlap: false, timestamp_period: 1.0 })
}

// Each `unsafe` below rests on the same facts: the library is locked during the call, the objects are its own, and the
// descriptors have webgpu.h's layouts and outlast the call.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Provider for Host {
    fn description(&self) -> &Description {
        &self.description
    }

    fn create_buffer(&self, size: usize, usage: wgt::BufferUsages, label: Option<&str>) -> Result<Object> {
        let (call, head) = (&self.library.call, label.map(Head::named).unwrap_or_default());
        let descriptor =
            BufferDescriptor { head, usage: usage.buffer_usages_webgpu.bits().into(), size: size as u64, is_mapped: 0 };
        unsafe { self.library.create(call.BufferRelease, |device| (call.DeviceCreateBuffer)(device, &descriptor)) }
    }

    fn destroy_buffer(&self, buffer: &Object) {
        self.library.locked(|| unsafe { (self.library.call.BufferDestroy)(raw(buffer)) });
    }

    fn identity(&self, buffer: &Object) -> usize {
        raw(buffer).addr()
    }

    fn create_texture(&self, shape: &TextureShape, usage: wgt::TextureUsages) -> Result<[Object; 2]> {
        let (library, call, size) = (&self.library, &self.library.call, extent(shape.size));
        let (format, (dimension, view_dimension), usage) =
            (format(shape.format), dimensions(shape.dimension), usage.bits().into());
        let (head, view_formats) = (Head::default(), List::of(&[]));
        let descriptor =
            TextureDescriptor { head, usage, dimension, size, format, mip_levels: 1, samples: 1, view_formats };
        let texture =
            unsafe { library.create(call.TextureRelease, |device| (call.DeviceCreateTexture)(device, &descriptor)) }?;
        let layers = [0, if shape.dimension == wgt::TextureViewDimension::D2Array { size[2] } else { 1 }];
        let (head, aspect) = (Head::default(), ASPECT_ALL);
        // With no usage of its own a view has its texture's. wgpu-native drops storage from one that is given.
        let descriptor =
            ViewDescriptor { head, format, dimension: view_dimension, mip_levels: [0, 1], layers, aspect, usage: 0 };
        let view = unsafe {
            library.create(call.TextureViewRelease, |_| (call.TextureCreateView)(raw(&texture), &descriptor))
        }?;
        Ok([texture, view])
    }

    fn create_sampler(&self, addressing: wgt::AddressMode, filter: wgt::FilterMode) -> Result<Object> {
        // webgpu.h numbers both as wgpu does, but from 1.
        let (call, addressing, filter) = (&self.library.call, [addressing as u32 + 1; 3], filter as u32 + 1);
        let (head, filters) = (Head::default(), [filter, filter, 1]);
        let descriptor =
            SamplerDescriptor { head, addressing, filters, lod_clamp: [0.0; 2], compare: 0, anisotropy: 1 };
        unsafe { self.library.create(call.SamplerRelease, |device| (call.DeviceCreateSampler)(device, &descriptor)) }
    }

    fn create_layout(&self, entries: &[wgt::BindGroupLayoutEntry]) -> Result<Object> {
        let (call, entries) = (&self.library.call, entries.iter().map(LayoutEntry::of).collect::<Vec<_>>());
        let descriptor = LayoutDescriptor { head: Head::default(), entries: List::of(&entries) };
        unsafe {
            self.library
                .create(call.BindGroupLayoutRelease, |device| (call.DeviceCreateBindGroupLayout)(device, &descriptor))
        }
    }

    fn create_pipeline(&self, Shader { module, label, .. }: Shader, layouts: &[Object]) -> Result<Object> {
        let (library, call) = (&self.library, &self.library.call);
        let (text, layouts) = (write_wgsl(module, ENTRY_POINT)?, layouts.iter().map(raw).collect::<Vec<_>>());
        let source =
            WgslSource { chain: Chain { next: null_mut(), kind: SHADER_SOURCE_WGSL }, code: Text::of(text.as_bytes()) };
        let head = Head { next: (&raw const source).cast(), ..Head::named(&label) };
        let module = unsafe {
            library.create(call.ShaderModuleRelease, |device| (call.DeviceCreateShaderModule)(device, &head))
        }?;
        let descriptor =
            PipelineLayoutDescriptor { head: Head::default(), layouts: List::of(&layouts), immediate_size: 0 };
        let layout = unsafe {
            library.create(call.PipelineLayoutRelease, |device| (call.DeviceCreatePipelineLayout)(device, &descriptor))
        }?;
        let descriptor = PipelineDescriptor {
            head: Head::named(&label),
            layout: raw(&layout),
            next_of_stage: null_mut(),
            module: raw(&module),
            // With no name, WebGPU takes the only one that there is.
            entry_point: Text::NONE,
            constants: List::of(&[]),
        };
        unsafe {
            library
                .create(call.ComputePipelineRelease, |device| (call.DeviceCreateComputePipeline)(device, &descriptor))
        }
    }

    fn create_group(&self, layout: &Object, entries: &[(u32, Resource)]) -> Result<Object> {
        let entry = |&(binding, ref resource): &(u32, Resource)| match *resource {
            Resource::Buffer { buffer, offset, length } => GroupEntry {
                binding,
                buffer: raw(buffer),
                offset: offset as u64,
                size: length as u64,
                ..Default::default()
            },
            Resource::View(view) => GroupEntry { binding, view: raw(view), ..Default::default() },
            Resource::Sampler(sampler) => GroupEntry { binding, sampler: raw(sampler), ..Default::default() },
        };
        let (call, entries) = (&self.library.call, entries.iter().map(entry).collect::<Vec<_>>());
        let descriptor = GroupDescriptor { head: Head::default(), layout: raw(layout), entries: List::of(&entries) };
        unsafe {
            self.library.create(call.BindGroupRelease, |device| (call.DeviceCreateBindGroup)(device, &descriptor))
        }
    }

    fn create_timestamps(&self, count: u32) -> Result<Object> {
        let (call, descriptor) =
            (&self.library.call, QuerySetDescriptor { head: Head::default(), kind: QUERY_TIMESTAMP, count });
        unsafe { self.library.create(call.QuerySetRelease, |device| (call.DeviceCreateQuerySet)(device, &descriptor)) }
    }

    fn submit(&self, uploads: &[Upload], steps: &[Step]) -> Result<Object> {
        let (library, call) = (&self.library, &self.library.call);
        // wgpu-native aborts if it is given commands that are not valid, so their scope ends before they are submitted.
        let commands = unsafe {
            library.create(call.CommandBufferRelease, |_| {
                uploads.iter().for_each(|upload| encoder::upload(library, upload));
                encoder::encode(library, steps)
            })
        }?;
        library.scoped(|| unsafe { (call.QueueSubmit)(library.queue, 1, &raw(&commands)) })?;
        Ok(Arc::new(()))
    }

    fn when_done(&self) -> Outcome {
        let (library, (outcome, callback)) = (&self.library, callback(on_done as _));
        library.locked(|| unsafe { (library.call.QueueOnSubmittedWorkDone)(library.queue, callback) });
        outcome
    }

    fn map(&self, buffer: &Object, length: usize) -> Outcome {
        let (library, (outcome, callback)) = (&self.library, callback(on_done as _));
        if library
            .scoped(|| unsafe { (library.call.BufferMapAsync)(raw(buffer), MAP_READ, 0, length, callback) })
            .is_err()
        {
            outcome.get_or_init(|| Err(device_lost()));
        }
        outcome
    }

    fn read(&self, buffer: &Object, length: usize, read: &mut dyn FnMut(&[u8])) -> Result<()> {
        let call = &self.library.call;
        self.library.locked(|| unsafe {
            let start = (call.BufferGetConstMappedRange)(raw(buffer), 0, length);
            if start.is_null() {
                return Err(device_lost());
            }
            read(std::slice::from_raw_parts(start, length));
            (call.BufferUnmap)(raw(buffer));
            Ok(())
        })
    }

    fn poll(&self) -> Result<()> {
        self.library.locked(|| unsafe { (self.library.call.InstanceProcessEvents)(self.library.instance) });
        Ok(())
    }

    fn wait(&self, _: &Object, limit: Duration) -> Result<()> {
        std::thread::sleep(limit.min(NAP));
        Ok(())
    }
}
