//! What `inspect` reports, in the shape of its JSON.

use super::model::Model;
use crate::array::{scalar_name, scalar_text};
use crate::input::Member;
use crate::run::ADDRESSING;
use halyard::program::{self, ArgumentKind, BindingKind, Constants, Format, Program, Slot, Subgroups, Supply};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
pub struct Vmfb<'a> {
    pub format: &'a str,
    #[serde(flatten)]
    pub model: Option<Model<'a>>,
    pub executables: Vec<Executable<'a>>,
}

#[derive(Serialize)]
pub struct Executable<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    pub format: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub entry_points: Vec<EntryPoint<'a>>,
}

#[derive(Serialize)]
pub struct EntryPoint<'a> {
    pub name: &'a str,
    pub ordinal: usize,
    pub workgroup_size: [u32; 3],
    pub required_workgroup_size: Option<[u32; 3]>,
    pub workgroup_memory: u64,
    pub push_constant_size: u32,
    pub constants: Place,
    pub uses_subgroups: bool,
    pub min_subgroup_size: Option<u32>,
    pub required_subgroup_size: Option<u32>,
    pub features: Vec<&'a str>,
    pub arguments: Vec<Argument<'a>>,
    pub bindings: Vec<Binding<'a>>,
    pub specializations: Vec<Specialization<'a>>,
    pub supplied: Vec<Supplied>,
}

#[derive(Serialize)]
pub struct Argument<'a> {
    pub name: &'a str,
    pub kind: &'a str,
    #[serde(rename = "type")]
    pub type_name: &'a str,
    pub size: Option<u32>,
    pub element: Option<String>,
    pub count: Option<u32>,
    pub place: Place,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<BlockMember>,
}

#[derive(Serialize)]
pub struct BlockMember {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub offset: usize,
    pub size: usize,
    pub element: Option<String>,
    pub count: Option<u32>,
    pub is_address: bool,
}

#[derive(Serialize)]
pub struct Binding<'a> {
    pub set: u32,
    pub binding: u32,
    pub name: &'a str,
    pub kind: &'a str,
    pub access: &'a str,
    pub min_size: u64,
    pub image: Option<Image>,
}

#[derive(Serialize)]
pub struct Image {
    pub dimensions: u8,
    pub arrayed: bool,
    pub texel: String,
    pub format: Option<String>,
}

#[derive(Serialize)]
pub struct Specialization<'a> {
    pub id: u32,
    pub name: &'a str,
    #[serde(rename = "type")]
    pub type_name: String,
    pub default: Option<Value>,
}

#[derive(Serialize)]
pub struct Supplied {
    pub value: &'static str,
    #[serde(flatten)]
    pub details: Value,
    pub place: Place,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Place {
    Binding { set: u32, binding: u32 },
    PushConstants { offset: u32 },
    Block { set: u32, binding: u32, offset: u32 },
    Specialization { id: u32, unit: u32 },
    AddressTable { index: u32 },
    None,
}

impl<'a> From<&'a Program> for Executable<'a> {
    fn from(program: &'a Program) -> Self {
        let mut entry_points: Vec<EntryPoint> = program.entry_points.iter().enumerate().map(Into::into).collect();
        // Only these formats have blocks that people declare, and reading them takes a pass over each kernel.
        let has_blocks = |entry: &&mut EntryPoint| {
            matches!(program.format, Format::Spirv | Format::Wgsl)
                && (entry.push_constant_size > 0
                    || entry.bindings.iter().any(|binding| binding.kind == "uniform_buffer"))
        };
        for entry in entry_points.iter_mut().filter(has_blocks) {
            let Ok(members) = program.members(entry.ordinal) else { continue };
            for (position, argument) in entry.arguments.iter_mut().enumerate() {
                argument.members = members.of(position).into_iter().map(Into::into).collect();
            }
        }
        Self { name: None, format: program.format.name(), error: None, entry_points }
    }
}

impl<'a> From<&'a Member> for Executable<'a> {
    fn from(Member { name, format, program }: &'a Member) -> Self {
        match program {
            Ok(program) => Self { name: Some(name), ..program.into() },
            Err(error) => Self { name: Some(name), format, error: Some(error.message()), entry_points: Vec::new() },
        }
    }
}

impl<'a> From<(usize, &'a program::EntryPoint)> for EntryPoint<'a> {
    fn from((ordinal, entry): (usize, &'a program::EntryPoint)) -> Self {
        let (min_subgroup_size, required_subgroup_size) = match entry.subgroups {
            Subgroups::Unused => (None, None),
            Subgroups::AtLeast(size) => (Some(size), None),
            Subgroups::Exactly(size) => (Some(size), Some(size)),
        };
        Self {
            name: &entry.name,
            ordinal,
            workgroup_size: entry.workgroup_size,
            required_workgroup_size: entry.required_workgroup_size,
            workgroup_memory: entry.workgroup_memory,
            push_constant_size: entry.push_constant_size,
            constants: match entry.constants {
                Constants::Push => Place::PushConstants { offset: 0 },
                Constants::PushAfter(offset) => Place::PushConstants { offset },
                Constants::Uniform(Slot { set, binding }) => Place::Block { set, binding, offset: 0 },
            },
            uses_subgroups: entry.subgroups != Subgroups::Unused,
            min_subgroup_size,
            required_subgroup_size,
            features: entry.features.iter().map(String::as_str).collect(),
            arguments: entry.arguments.iter().map(Into::into).collect(),
            bindings: entry.bindings.iter().map(Into::into).collect(),
            specializations: entry.specializations.iter().map(Into::into).collect(),
            supplied: entry.supplied.iter().map(Into::into).collect(),
        }
    }
}

impl From<program::Place> for Place {
    fn from(place: program::Place) -> Self {
        match place {
            program::Place::Binding(Slot { set, binding }) => Self::Binding { set, binding },
            program::Place::Push(offset) => Self::PushConstants { offset },
            program::Place::Block(Slot { set, binding }, offset) => Self::Block { set, binding, offset },
            program::Place::Specialization { id, unit } => Self::Specialization { id, unit },
            program::Place::AddressTable(index) => Self::AddressTable { index },
            program::Place::Dropped => Self::None,
        }
    }
}

impl<'a> From<&'a program::Argument> for Argument<'a> {
    fn from(argument: &'a program::Argument) -> Self {
        let (kind, size, elements) = match argument.kind {
            ArgumentKind::Value { size, elements } => ("value", Some(size), elements),
            ArgumentKind::Buffer => ("buffer", None, None),
            ArgumentKind::Local => ("local", None, None),
            ArgumentKind::Image => ("image", None, None),
            ArgumentKind::Sampler => ("sampler", None, None),
            ArgumentKind::Texels => ("texels", None, None),
            ArgumentKind::Unknown => ("unknown", None, None),
        };
        let (element, count) = elements.map(|(scalar, count)| (scalar_name(scalar), count)).unzip();
        let place = argument.place.into();
        Self {
            name: &argument.name,
            kind,
            type_name: &argument.type_name,
            size,
            element,
            count,
            place,
            members: Vec::new(),
        }
    }
}

impl<'a> From<&'a program::Binding> for Binding<'a> {
    fn from(found: &'a program::Binding) -> Self {
        let (kind, image) = match found.kind {
            BindingKind::StorageBuffer => ("storage_buffer", None),
            BindingKind::UniformBuffer => ("uniform_buffer", None),
            BindingKind::SampledImage(image) => ("sampled_image", Some(image)),
            BindingKind::CombinedImage(image) => ("combined_image", Some(image)),
            BindingKind::StorageImage(image) => ("storage_image", Some(image)),
            BindingKind::Sampler => ("sampler", None),
            BindingKind::UniformTexels(image) => ("uniform_texels", Some(image)),
            BindingKind::StorageTexels(image) => ("storage_texels", Some(image)),
        };
        let image = image.map(|image| Image {
            dimensions: image.dimensions,
            arrayed: image.arrayed,
            texel: scalar_name(program::Scalar { kind: image.texel, bytes: 4 }),
            format: image.format.map(|format| format.to_string()),
        });
        let access = [["none", "write"], ["read", "read_write"]][usize::from(found.reads)][usize::from(found.writes)];
        let Slot { set, binding } = found.slot;
        Self { set, binding, name: &found.name, kind, access, min_size: found.min_size, image }
    }
}

impl<'a> From<&'a program::Specialization> for Specialization<'a> {
    fn from(constant: &'a program::Specialization) -> Self {
        // JSON has no infinity or NaN, so they stay text.
        let text = constant.default.map(|bits| scalar_text(constant.scalar, bits));
        let default = text.map(|text| text.parse().unwrap_or(Value::String(text)));
        Self { id: constant.id, name: &constant.name, type_name: scalar_name(constant.scalar), default }
    }
}

impl From<&program::Supplied> for Supplied {
    fn from(supplied: &program::Supplied) -> Self {
        let (value, details) = match &supplied.value {
            Supply::LocalSize(axis) => ("local_size", json!({"axis": axis})),
            Supply::EnqueuedLocalSize(axis) => ("enqueued_local_size", json!({"axis": axis})),
            Supply::GlobalOffset(axis) => ("global_offset", json!({"axis": axis})),
            Supply::GlobalSize(axis) => ("global_size", json!({"axis": axis})),
            Supply::WorkgroupCount(axis) => ("workgroup_count", json!({"axis": axis})),
            Supply::RegionOffset(axis) => ("region_offset", json!({"axis": axis})),
            Supply::RegionGroupOffset(axis) => ("region_group_offset", json!({"axis": axis})),
            Supply::WorkDimensions => ("work_dimensions", json!({})),
            Supply::SubgroupSize => ("subgroup_size", json!({})),
            Supply::LastGroupX => ("last_group_x", json!({})),
            Supply::ConstantData(data) => ("constant_data", json!({"size": data.len()})),
            Supply::ProgramVariables { data, .. } => ("program_variables", json!({"size": data.len()})),
            Supply::Sampler(state) => {
                let addressing = ADDRESSING.iter().find(|row| row.1 == state.addressing).map(|row| row.0);
                ("sampler", json!({"normalized": state.normalized, "addressing": addressing, "linear": state.linear}))
            }
            Supply::ChannelOrder(position) => ("channel_order", json!({"argument": position})),
            Supply::ChannelType(position) => ("channel_type", json!({"argument": position})),
            Supply::SamplerMask(position) => ("sampler_mask", json!({"argument": position})),
            Supply::PrintBuffer(size) => ("print_buffer", json!({"size": size})),
        };
        Self { value, details, place: supplied.place.into() }
    }
}

impl From<program::Member> for BlockMember {
    fn from(program::Member { name, type_name, offset, size, elements, is_address, .. }: program::Member) -> Self {
        let (element, count) = elements.map(|(scalar, count)| (scalar_name(scalar), count)).unzip();
        Self { name, type_name, offset, size, element, count, is_address }
    }
}
