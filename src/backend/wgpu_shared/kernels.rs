//! A kernel in naga's IR, and the checks and binding types that follow from it.

use super::capabilities;
use crate::BackendKind;
use crate::backend::resources::texture_format;
use crate::backend::{CompileRequest, Properties, Workaround};
use crate::base::Result;
use crate::program::{
    Binding, BindingKind, EntryPoint, ImageFormat, ImageType, Module, ScalarKind, Slot, Subgroups, wgsl,
};
use crate::translate::ir;
use crate::translate::portable::{aliasing, lower, stand_in_format};
use naga::{AddressSpace, GlobalVariable, ImageClass, StorageAccess, TypeInner};
use wgpu_types::{self as wgt, BindingType, BufferBindingType, StorageTextureAccess, TextureViewDimension};

/// The kernel's code, with only what it uses.
pub fn translate(request: &CompileRequest, properties: &Properties) -> Result<naga::Module> {
    for Binding { slot, kind, .. } in &request.program.entry_points[request.entry].bindings {
        let lacking = match *kind {
            BindingKind::UniformTexels(_) | BindingKind::StorageTexels(_) => "texel buffers",
            BindingKind::CombinedImage(_) => "combined images and samplers",
            _ => continue,
        };
        fail!(
            Unavailable,
            "the {} back end has no {lacking}, and the kernel has one at {slot}",
            properties.kind.name()
        );
    }
    let mut module = lower(request.program, request.entry, request.values, false)?.0.module;
    if request.needs_one_invocation {
        module.entry_points[0].workgroup_size = [1; 3];
    }
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    check_workgroup_memory(&module, 1, properties).map(|()| module)
}

/// Each variable takes a multiple of `unit` bytes.
pub fn check_workgroup_memory(module: &naga::Module, unit: u64, properties: &Properties) -> Result<()> {
    let memory: u64 =
        sizes_in(module, AddressSpace::WorkGroup).map(|size| u64::from(size).next_multiple_of(unit)).sum();
    let limit = properties.max_workgroup_memory;
    ensure!(
        memory <= limit,
        OutOfRange,
        "with its integers held in 32 bits, the kernel has {memory} bytes of workgroup memory; \
         the device's limit is {limit}"
    );
    Ok(())
}

/// The size of each variable in that space.
pub fn sizes_in(module: &naga::Module, space: AddressSpace) -> impl Iterator<Item = u32> {
    let variables = module.global_variables.iter().filter(move |(_, variable)| variable.space == space);
    variables.map(|(_, variable)| module.types[variable.ty].inner.size(module.to_ctx()))
}

pub fn is_wgsl(request: &CompileRequest) -> bool {
    matches!(request.program.modules[request.program.entry_points[request.entry].module], Module::Wgsl(_))
}

/// Whether the kernel takes its workgroup counts, and the driver gives those only to a direct dispatch.
pub fn needs_direct_counts(module: &naga::Module, properties: &Properties) -> bool {
    let counts = Some(naga::Binding::BuiltIn(naga::BuiltIn::NumWorkGroups));
    let takes_counts = |argument: &naga::FunctionArgument| match &module.types[argument.ty].inner {
        TypeInner::Struct { members, .. } => members.iter().any(|member| member.binding == counts),
        _ => argument.binding == counts,
    };
    properties.workarounds.has(Workaround::NoIndirectCounts)
        && module.entry_points[0].function.arguments.iter().any(takes_counts)
}

pub fn check_constant_size(size: u32, properties: &Properties) -> Result<()> {
    let limit = properties.max_push_constant_size;
    ensure!(size <= limit, OutOfRange, "the kernel has {size} bytes of push constants; the device's limit is {limit}");
    Ok(())
}

/// Refuses what the device's features do not cover.
pub fn validate(
    module: &naga::Module,
    features: wgt::Features,
    properties: &Properties,
) -> Result<naga::valid::ModuleInfo> {
    wgsl::validate_with(module, capabilities::of_naga(features)).map_err(|cause| {
        error!(Unavailable, "{} cannot run the kernel: {}", properties.name, wgsl::explain(cause.as_inner()))
    })
}

/// Refuses what would mean something else under one of the three interfaces.
pub fn check_for_api(
    request: &CompileRequest,
    module: &naga::Module,
    api: wgt::Backend,
    kind: BackendKind,
) -> Result<()> {
    let entry = &request.program.entry_points[request.entry];
    let reads_own_writes = entry.bindings.iter().any(|binding| binding.reads && binding.writes);
    let has_immediates = sizes_in(module, AddressSpace::Immediate).next().is_some();
    let lacking = match api {
        wgt::Backend::Vulkan
            if is_wgsl(request) && has_immediates && entry.features.contains("storagePushConstant16") =>
        {
            "16-bit numbers in `var<immediate>` (storagePushConstant16)"
        }
        wgt::Backend::Vulkan => return Ok(()),
        wgt::Backend::Dx12 if wgsl::has_packed_uniforms(module) => "`uniform_buffer_standard_layout`",
        _ if reads_own_writes && ir::barriers::has_subgroup_barrier(module) => "a subgroup barrier that orders buffers",
        _ => return aliasing::refuse(request.program, request.entry, "MSL and HLSL"),
    };
    fail!(Unavailable, "the kernel needs {lacking}, which the {} back end lacks on {api:?}", kind.name())
}

/// wgpu cannot ask for a size, and only Metal says which it chose.
pub fn check_subgroup_size(request: &CompileRequest, chosen: Option<u32>, kind: BackendKind) -> Result<()> {
    let Some(needed) = request.subgroup_size else { return Ok(()) };
    let is_exact = matches!(request.program.entry_points[request.entry].subgroups, Subgroups::Exactly(_));
    ensure!(
        chosen.is_some_and(|chosen| chosen == needed || (chosen > needed && !is_exact)),
        Unavailable,
        "the kernel needs a subgroup size of {}{needed}, and the {} back end cannot ask this device for one; \
         if you know which it uses, state that with the option `subgroup_size`",
        if is_exact { "" } else { "at least " },
        kind.name()
    );
    Ok(())
}

/// The place among `bindings` of the one that a variable stands for.
pub fn index_of(place: &naga::ResourceBinding, bindings: &[&Binding]) -> Result<usize> {
    let slot = Slot { set: place.group, binding: place.binding };
    let index = bindings.binary_search_by_key(&slot, |binding| binding.slot);
    index.map_err(|_| error!(Internal, "the translated kernel uses {slot}, and the original does not"))
}

/// A variable's type in a layout. `allows` says whether the device can use a storage image of that format in that way.
pub fn binding_type(
    variable: &GlobalVariable,
    module: &naga::Module,
    (entry, binding): (&EntryPoint, &Binding),
    kind: BackendKind,
    allows: impl Fn(ImageFormat, StorageTextureAccess) -> bool,
) -> Result<BindingType> {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    Ok(match (variable.space, &module.types[variable.ty].inner, binding.kind) {
        (AddressSpace::Storage { access }, _, BindingKind::StorageBuffer) => {
            buffer(BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) })
        }
        (AddressSpace::Uniform, _, BindingKind::UniformBuffer) => buffer(BufferBindingType::Uniform),
        (_, TypeInner::Sampler { .. }, BindingKind::Sampler) => {
            BindingType::Sampler(wgt::SamplerBindingType::Filtering)
        }
        (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }, BindingKind::StorageImage(image)) => {
            let format = image.format.map_or_else(|| stand_in_format(entry, image.texel).map(|it| it.1), Ok)?;
            let (access, action) = match access {
                _ if access.contains(StorageAccess::ATOMIC) => (StorageTextureAccess::Atomic, "atomically change"),
                StorageAccess::LOAD => (StorageTextureAccess::ReadOnly, "read"),
                StorageAccess::STORE => (StorageTextureAccess::WriteOnly, "write"),
                _ => (StorageTextureAccess::ReadWrite, "both read and write"),
            };
            let is_allowed = image.format.is_none() || allows(format, access);
            ensure!(is_allowed, Unavailable, "the device cannot {action} a storage image of format {format}");
            let view_dimension = view_dimension(image.dimensions, image.arrayed, kind)?;
            BindingType::StorageTexture { access, format: texture_format(format), view_dimension }
        }
        (_, TypeInner::Image { .. }, BindingKind::SampledImage(ImageType { texel, dimensions, arrayed, .. })) => {
            let sample_type = match texel {
                ScalarKind::Signed => wgt::TextureSampleType::Sint,
                ScalarKind::Unsigned => wgt::TextureSampleType::Uint,
                _ => wgt::TextureSampleType::Float {
                    filterable: entry.bindings.iter().any(|it| it.kind == BindingKind::Sampler),
                },
            };
            BindingType::Texture {
                sample_type,
                view_dimension: view_dimension(dimensions, arrayed, kind)?,
                multisampled: false,
            }
        }
        (.., other) => fail!(Internal, "translation changed what {} holds from {other:?}", binding.slot),
    })
}

/// Declares every storage buffer writable. One buffer cannot be read-only and writable in one dispatch, and inputs often
/// share theirs with outputs.
pub fn make_writable(module: &mut naga::Module) {
    for (_, variable) in module.global_variables.iter_mut() {
        if let AddressSpace::Storage { access } = &mut variable.space {
            *access |= StorageAccess::LOAD | StorageAccess::STORE;
        }
    }
}

pub fn view_dimension(dimensions: u8, arrayed: bool, kind: BackendKind) -> Result<TextureViewDimension> {
    Ok(match (dimensions, arrayed) {
        (1, false) => TextureViewDimension::D1,
        (2, false) => TextureViewDimension::D2,
        (2, true) => TextureViewDimension::D2Array,
        (3, false) => TextureViewDimension::D3,
        _ => fail!(Unavailable, "the {} back end has no {dimensions}D images with layers", kind.name()),
    })
}
