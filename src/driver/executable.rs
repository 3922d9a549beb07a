//! Executables: a program with a pipeline for each of its entry points.

use super::layout::Layout;
use super::pipeline::Pipeline;
use super::{Gpu, unassisted};
use crate::base::guard::{guard_new, quietly};
use crate::base::{Counted, HostAllocator, Object, RawStatus, Ref, Result, StringView, text, threads, trace};
use crate::hal::executable::*;
use crate::program::{EntryPoint, Format, Program, ScalarKind, SpecValues};
use std::sync::Arc;

pub struct Loaded {
    pub entries: Vec<Entry>,
}

/// Has the layout of `iree_hal_webgpu_entry_point_t`, whose pipeline handle is opaque.
#[repr(C)]
pub struct Entry {
    pub pipeline: Arc<Pipeline>,
    layout: Ref<PipelineLayout>,
}

static EXECUTABLE: ExecutableVtable = ExecutableVtable { destroy: Some(Object::<Executable, Loaded>::destroy) };

pub fn can_load(gpu: &Gpu, format: &str) -> bool {
    match Format::from_name(format) {
        // A model that has both forms must not pick the one that cannot run.
        Some(Format::IreeSpirvBda) => gpu.properties().features.contains("bufferDeviceAddress"),
        known => known.is_some(),
    }
}

impl Loaded {
    pub fn of(executable: &Executable) -> Result<&Self> {
        // SAFETY: the vtable is this type's.
        unsafe { executable.body(&EXECUTABLE) }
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
        for entry in &program.entry_points {
            if entry.hides_supplied {
                unassisted::check_needs_nothing_supplied(entry, constants.len())?;
            }
            super::layout::check_buffers_only(entry)?;
        }
        let layout_for = |(index, entry): (usize, &EntryPoint)| match layouts.get(index) {
            Some(&pipeline_layout) => Layout::of(handle!(pipeline_layout))?
                .check_fits(entry)
                .and_then(|()| Ok(arg!(pipeline_layout).retain())),
            None => Layout::infer(entry, allocator),
        };
        let layouts = program.entry_points.iter().enumerate().map(layout_for).collect::<Result<Vec<_>>>()?;
        let pipelines = threads::map_in_parallel(layouts.len(), |index| {
            Pipeline::compile(gpu, &program, index, &specialize(&program.entry_points[index], constants)?)
        })?;
        let entries = pipelines.into_iter().zip(layouts).map(|(pipeline, layout)| Entry { pipeline, layout }).collect();
        Executable::create(&EXECUTABLE, allocator, Self { entries })
    }
}

/// Executable constant i is the value of the specialisation constant with id i.
fn specialize(entry: &EntryPoint, constants: &[u32]) -> Result<SpecValues> {
    let mut values = SpecValues::new();
    for constant in &entry.specializations {
        let Some(&word) = constants.get(constant.id as usize) else { continue };
        ensure!(
            constant.scalar.bytes <= 4,
            InvalidArgument,
            "specialisation constant {} has {} bytes, and an executable constant only 4",
            constant.id,
            constant.scalar.bytes
        );
        values.insert(
            constant.id,
            if constant.scalar.kind == ScalarKind::Bool { (word != 0).into() } else { word.into() },
        );
    }
    unassisted::settle_required_size(entry, &mut values)?;
    Ok(values)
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
    quietly(|| Ok(can_load(&this!(cache, Arc<Gpu>).body, &format.lossy())))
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
        Loaded::load(&this.body, params, format, false, this.allocator)
    })
}
