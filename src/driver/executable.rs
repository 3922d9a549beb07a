//! Executables: a program with a pipeline for each of its entry points.

use super::layout::Layout;
use crate::backend::Pipeline;
use crate::base::guard::{guard_new, quietly};
use crate::base::{Counted, HostAllocator, Object, RawStatus, Ref, Result, StringView, text, trace};
use crate::device::{Gpu, executable};
use crate::hal::executable::*;
use crate::program::{EntryPoint, Format, Program};
use std::sync::Arc;

pub struct HalExecutable {
    pub entries: Vec<Entry>,
}

/// Starts as `iree_hal_webgpu_entry_point_t` does.
#[repr(C)]
pub struct Entry {
    /// A real `WGPUComputePipeline` on a host's webgpu.h. Elsewhere it only tells pipelines apart.
    handle: usize,
    layout: Ref<PipelineLayout>,
    pub pipeline: Arc<Pipeline>,
}

static EXECUTABLE: ExecutableVtable = ExecutableVtable { destroy: Some(Object::<Executable, HalExecutable>::destroy) };

impl HalExecutable {
    pub fn of(executable: &Executable) -> Result<&Self> {
        // SAFETY: the vtable is this type's.
        unsafe { executable.body(&EXECUTABLE) }?
            .ok_or_else(|| error!(InvalidArgument, "the executable belongs to another driver"))
    }

    pub fn pipeline(&self, ordinal: i64) -> Result<&Arc<Pipeline>> {
        let entry = usize::try_from(ordinal).ok().and_then(|ordinal| self.entries.get(ordinal));
        Ok(&entry
            .ok_or_else(|| {
                error!(OutOfRange, "there is no entry point {ordinal}; the executable has {}", self.entries.len())
            })?
            .pipeline)
    }

    /// With `layouts_required`, giving none is a count like any other.
    pub fn load(
        gpu: &Gpu,
        params: &ExecutableParams,
        format: Format,
        layouts_required: bool,
        allocator: HostAllocator,
    ) -> Result<Ref<Executable>> {
        let ExecutableParams { pipeline_layouts, pipeline_layout_count, constants, constant_count, .. } = *params;
        let layouts = slice!(pipeline_layouts, pipeline_layout_count);
        let count = Some(layouts.len()).filter(|&count| layouts_required || count > 0);
        let program = {
            let _span = trace::span(|| format!("read {}", format.name()));
            Program::load_counted(params.executable_data.bytes()?, Some(format), count, &gpu.options)?
        };
        Self::compile(gpu, Arc::new(program), layouts, slice!(constants, constant_count), allocator)
    }

    /// `layouts` is empty, or has one for each entry point.
    pub fn compile(
        gpu: &Gpu,
        program: Arc<Program>,
        layouts: &[*mut PipelineLayout],
        constants: &[u32],
        allocator: HostAllocator,
    ) -> Result<Ref<Executable>> {
        executable::check_dispatchable(&program, constants.len())?;
        let layout_for = |(index, entry): (usize, &EntryPoint)| match layouts.get(index) {
            Some(&pipeline_layout) => Layout::of(handle!(pipeline_layout))?
                .check_fits(entry)
                .and_then(|()| Ok(arg!(pipeline_layout).retain())),
            None => Layout::infer(entry, allocator),
        };
        let layouts = program.entry_points.iter().enumerate().map(layout_for).collect::<Result<Vec<_>>>()?;
        let pipelines = executable::compile(gpu, &program, constants)?;
        let entry = |(pipeline, layout): (Arc<Pipeline>, _)| {
            let real = gpu.webgpu().ok().and_then(|webgpu| webgpu.host_pipeline(&pipeline));
            Entry { handle: real.unwrap_or(Arc::as_ptr(&pipeline).addr()), layout, pipeline }
        };
        let entries = pipelines.into_iter().zip(layouts).map(entry).collect();
        Executable::create(&EXECUTABLE, allocator, Self { entries })
    }
}

static CACHE: ExecutableCacheVtable = ExecutableCacheVtable {
    destroy: Some(Object::<ExecutableCache, Arc<Gpu>>::destroy),
    can_prepare_format: Some(can_prepare_format),
    prepare_executable: Some(prepare_executable),
};

pub fn create_cache(gpu: Arc<Gpu>, allocator: HostAllocator) -> Result<Ref<ExecutableCache>> {
    ExecutableCache::create(&CACHE, allocator, gpu)
}

unsafe extern "C" fn can_prepare_format(cache: *mut ExecutableCache, _: CachingMode, format: StringView) -> bool {
    quietly(|| Ok(this!(cache, Arc<Gpu>).body.can_load(&format.lossy())))
}

unsafe extern "C" fn prepare_executable(
    cache: *mut ExecutableCache,
    params: *const ExecutableParams,
    out: *mut *mut Executable,
) -> RawStatus {
    guard_new(out, || {
        let (this, params) = (this!(cache, Arc<Gpu>), arg!(params));
        let name = params.executable_format.lossy();
        let format = Format::from_name(&name).ok_or_else(|| {
            error!(
                Unimplemented,
                "executable format `{name}` is not one of {}",
                text::list(Format::ALL.iter().map(|format| format.name()))
            )
        })?;
        HalExecutable::load(&this.body, params, format, false, this.allocator)
    })
}
