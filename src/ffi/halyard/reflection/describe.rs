//! From the [`Program`](crate::program::Program) form to C's records.

use super::records::*;
use crate::ffi::prelude::*;
use crate::program::{
    Addressing, Argument, ArgumentKind, Binding, BindingKind, Constants, EntryPoint, Place, SamplerState, Scalar,
    ScalarKind, Slot, Specialization, Subgroups, Supplied, Supply,
};

fn element_type(Scalar { kind, bytes }: Scalar) -> ElementType {
    let numerical = match kind {
        ScalarKind::Bool => NUMERICAL_TYPE_BOOLEAN,
        ScalarKind::Signed => NUMERICAL_TYPE_INTEGER_SIGNED,
        ScalarKind::Unsigned => NUMERICAL_TYPE_INTEGER_UNSIGNED,
        ScalarKind::Float => NUMERICAL_TYPE_FLOAT_IEEE,
    };
    u32::from(numerical) << 24 | (u32::from(bytes) * 8)
}

fn sampler_mask(state: SamplerState) -> u32 {
    let addressing = match state.addressing {
        Addressing::Unspecified => 0,
        Addressing::ClampToEdge => 2,
        Addressing::ClampToBorder => 4,
        Addressing::Repeat => 6,
        Addressing::MirroredRepeat => 8,
    };
    u32::from(state.normalized) | addressing | if state.linear { 0x20 } else { 0x10 }
}

impl From<Place> for PlaceRecord {
    fn from(place: Place) -> Self {
        let of = |kind| Self { kind, ..Self::default() };
        match place {
            Place::Binding(Slot { set, binding }) => Self { set, binding, ..of(HALYARD_PLACE_BINDING) },
            Place::Push(offset) => Self { offset, ..of(HALYARD_PLACE_PUSH_CONSTANTS) },
            Place::Block(Slot { set, binding }, offset) => Self { set, binding, offset, ..of(HALYARD_PLACE_BLOCK) },
            Place::Specialization { id, unit } => Self { index: id, unit, ..of(HALYARD_PLACE_SPECIALIZATION) },
            Place::AddressTable(index) => Self { index, ..of(HALYARD_PLACE_ADDRESS_TABLE) },
            Place::Dropped => of(HALYARD_PLACE_NONE),
        }
    }
}

impl From<&EntryPoint> for EntryPointRecord {
    fn from(entry: &EntryPoint) -> Self {
        let (min_subgroup_size, required_subgroup_size) = match entry.subgroups {
            Subgroups::Unused => (0, 0),
            Subgroups::AtLeast(size) => (size, 0),
            Subgroups::Exactly(size) => (size, size),
        };
        let constants = match entry.constants {
            Constants::Push => Place::Push(0),
            Constants::PushAfter(offset) => Place::Push(offset),
            Constants::Uniform(slot) => Place::Block(slot, 0),
        };
        Self {
            name: StringView::of(&entry.name),
            workgroup_size: entry.workgroup_size,
            required_workgroup_size: entry.required_workgroup_size.unwrap_or_default(),
            workgroup_memory_size: entry.workgroup_memory,
            push_constant_size: entry.push_constant_size,
            min_subgroup_size,
            required_subgroup_size,
            address_count: entry.address_table.unwrap_or(0),
            constants_place: constants.into(),
            binding_count: entry.bindings.len(),
            specialization_count: entry.specializations.len(),
            argument_count: entry.arguments.len(),
            supplied_value_count: entry.supplied.len(),
            feature_count: entry.features.len(),
            ..Self::default()
        }
    }
}

impl From<&Binding> for BindingRecord {
    fn from(binding: &Binding) -> Self {
        let (kind, image) = match binding.kind {
            BindingKind::StorageBuffer => (HALYARD_BINDING_STORAGE_BUFFER, None),
            BindingKind::UniformBuffer => (HALYARD_BINDING_UNIFORM_BUFFER, None),
            BindingKind::SampledImage(image) => (HALYARD_BINDING_SAMPLED_IMAGE, Some(image)),
            BindingKind::CombinedImage(image) => (HALYARD_BINDING_COMBINED_IMAGE, Some(image)),
            BindingKind::StorageImage(image) => (HALYARD_BINDING_STORAGE_IMAGE, Some(image)),
            BindingKind::Sampler => (HALYARD_BINDING_SAMPLER, None),
            BindingKind::UniformTexels(image) => (HALYARD_BINDING_UNIFORM_TEXELS, Some(image)),
            BindingKind::StorageTexels(image) => (HALYARD_BINDING_STORAGE_TEXELS, Some(image)),
        };
        let format = image.and_then(|image| image.format).map(|format| format.to_string()).unwrap_or_default();
        Self {
            name: StringView::of(&binding.name),
            kind,
            set: binding.slot.set,
            binding: binding.slot.binding,
            reads: binding.reads,
            writes: binding.writes,
            image_dimensions: image.map_or(0, |image| image.dimensions),
            image_arrayed: image.is_some_and(|image| image.arrayed),
            min_size: binding.min_size,
            texel_type: image.map_or(0, |image| element_type(Scalar { kind: image.texel, bytes: 4 })),
            image_format: std::array::from_fn(|at| format.as_bytes().get(at).map_or(0, |&byte| byte as c_char)),
            ..Self::default()
        }
    }
}

impl From<&Specialization> for SpecializationRecord {
    fn from(constant: &Specialization) -> Self {
        Self {
            name: StringView::of(&constant.name),
            id: constant.id,
            element_type: element_type(constant.scalar),
            default_bits: constant.default.unwrap_or(0),
            has_default: constant.default.is_some(),
            ..Self::default()
        }
    }
}

impl From<&Argument> for ArgumentRecord {
    fn from(argument: &Argument) -> Self {
        let (kind, size, elements) = match argument.kind {
            ArgumentKind::Value { size, elements } => (HALYARD_ARGUMENT_VALUE, size, elements),
            ArgumentKind::Buffer => (HALYARD_ARGUMENT_BUFFER, 0, None),
            ArgumentKind::Local => (HALYARD_ARGUMENT_LOCAL, 0, None),
            ArgumentKind::Image => (HALYARD_ARGUMENT_IMAGE, 0, None),
            ArgumentKind::Sampler => (HALYARD_ARGUMENT_SAMPLER, 0, None),
            ArgumentKind::Texels => (HALYARD_ARGUMENT_TEXELS, 0, None),
            ArgumentKind::Unknown => (HALYARD_ARGUMENT_UNKNOWN, 0, None),
        };
        Self {
            name: StringView::of(&argument.name),
            type_name: StringView::of(&argument.type_name),
            kind,
            size,
            element_type: elements.map_or(0, |(scalar, _)| element_type(scalar)),
            element_count: elements.map_or(0, |(_, count)| count),
            place: argument.place.into(),
            ..Self::default()
        }
    }
}

impl From<&Supplied> for SuppliedRecord {
    fn from(supplied: &Supplied) -> Self {
        let of = |kind| Self { kind, place: supplied.place.into(), ..Self::default() };
        let number = |kind, index: usize| Self { index: index as u32, size: 4, ..of(kind) };
        let buffer = |kind, data: &[u8]| Self { size: data.len() as u64, data: ConstByteSpan::new(data), ..of(kind) };
        match supplied.value {
            Supply::LocalSize(axis) => number(HALYARD_SUPPLIED_LOCAL_SIZE, axis),
            Supply::EnqueuedLocalSize(axis) => number(HALYARD_SUPPLIED_ENQUEUED_LOCAL_SIZE, axis),
            Supply::GlobalOffset(axis) => number(HALYARD_SUPPLIED_GLOBAL_OFFSET, axis),
            Supply::GlobalSize(axis) => number(HALYARD_SUPPLIED_GLOBAL_SIZE, axis),
            Supply::WorkgroupCount(axis) => number(HALYARD_SUPPLIED_WORKGROUP_COUNT, axis),
            Supply::RegionOffset(axis) => number(HALYARD_SUPPLIED_REGION_OFFSET, axis),
            Supply::RegionGroupOffset(axis) => number(HALYARD_SUPPLIED_REGION_GROUP_OFFSET, axis),
            Supply::WorkDimensions => number(HALYARD_SUPPLIED_WORK_DIMENSIONS, 0),
            Supply::SubgroupSize => number(HALYARD_SUPPLIED_SUBGROUP_SIZE, 0),
            Supply::LastGroupX => number(HALYARD_SUPPLIED_LAST_GROUP_X, 0),
            Supply::ConstantData(ref data) => buffer(HALYARD_SUPPLIED_CONSTANT_DATA, data),
            Supply::ProgramVariables { ref data, .. } => buffer(HALYARD_SUPPLIED_PROGRAM_VARIABLES, data),
            Supply::Sampler(state) => Self { sampler_mask: sampler_mask(state), ..of(HALYARD_SUPPLIED_SAMPLER) },
            Supply::ChannelOrder(position) => number(HALYARD_SUPPLIED_CHANNEL_ORDER, position),
            Supply::ChannelType(position) => number(HALYARD_SUPPLIED_CHANNEL_TYPE, position),
            Supply::SamplerMask(position) => number(HALYARD_SUPPLIED_SAMPLER_MASK, position),
            Supply::PrintBuffer(size) => Self { size: size.into(), ..of(HALYARD_SUPPLIED_PRINT_BUFFER) },
        }
    }
}
