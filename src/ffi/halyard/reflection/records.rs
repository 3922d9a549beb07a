//! What reflection gives C. A field that does not apply is zero, as is every reserved one.

use crate::ffi::prelude::*;

c_enums! {
    halyard_binding_kind_e as halyard_binding_kind_t: u32 {
        HALYARD_BINDING_STORAGE_BUFFER = 0,
        HALYARD_BINDING_UNIFORM_BUFFER = 1,
        HALYARD_BINDING_SAMPLED_IMAGE = 2,
        HALYARD_BINDING_COMBINED_IMAGE = 3,
        HALYARD_BINDING_STORAGE_IMAGE = 4,
        HALYARD_BINDING_SAMPLER = 5,
        HALYARD_BINDING_UNIFORM_TEXELS = 6,
        HALYARD_BINDING_STORAGE_TEXELS = 7,
    }
    halyard_argument_kind_e as halyard_argument_kind_t: u32 {
        // The compiler removed it and did not say what it was.
        HALYARD_ARGUMENT_UNKNOWN = 0,
        HALYARD_ARGUMENT_BUFFER = 1,
        // A scalar, a vector or a struct.
        HALYARD_ARGUMENT_VALUE = 2,
        // A size of workgroup memory.
        HALYARD_ARGUMENT_LOCAL = 3,
        HALYARD_ARGUMENT_IMAGE = 4,
        HALYARD_ARGUMENT_SAMPLER = 5,
        HALYARD_ARGUMENT_TEXELS = 6,
    }
    halyard_place_kind_e as halyard_place_kind_t: u32 {
        // The compiler found it unused.
        HALYARD_PLACE_NONE = 0,
        // Bound at `set` and `binding`.
        HALYARD_PLACE_BINDING = 1,
        // At `offset` in the push constants.
        HALYARD_PLACE_PUSH_CONSTANTS = 2,
        // At `offset` in a buffer that the runtime binds at `set` and `binding`.
        HALYARD_PLACE_BLOCK = 3,
        // The specialisation constant `index`, once divided by `unit`.
        HALYARD_PLACE_SPECIALIZATION = 4,
        // At `index` in the table of buffer addresses.
        HALYARD_PLACE_ADDRESS_TABLE = 5,
    }
    halyard_supplied_kind_e as halyard_supplied_kind_t: u32 {
        // These seven are 32-bit numbers of the launch, for the axis `index`.
        HALYARD_SUPPLIED_LOCAL_SIZE = 0,
        HALYARD_SUPPLIED_ENQUEUED_LOCAL_SIZE = 1,
        HALYARD_SUPPLIED_GLOBAL_OFFSET = 2,
        HALYARD_SUPPLIED_GLOBAL_SIZE = 3,
        HALYARD_SUPPLIED_WORKGROUP_COUNT = 4,
        HALYARD_SUPPLIED_REGION_OFFSET = 5,
        HALYARD_SUPPLIED_REGION_GROUP_OFFSET = 6,
        HALYARD_SUPPLIED_WORK_DIMENSIONS = 7,
        HALYARD_SUPPLIED_SUBGROUP_SIZE = 8,
        // TVM's packGridDimX.
        HALYARD_SUPPLIED_LAST_GROUP_X = 9,
        // These two are buffers that start as `data`.
        HALYARD_SUPPLIED_CONSTANT_DATA = 10,
        HALYARD_SUPPLIED_PROGRAM_VARIABLES = 11,
        // A literal sampler, described by `sampler_mask`.
        HALYARD_SUPPLIED_SAMPLER = 12,
        // These three are OpenCL's numbers for the argument at position `index`.
        HALYARD_SUPPLIED_CHANNEL_ORDER = 13,
        HALYARD_SUPPLIED_CHANNEL_TYPE = 14,
        HALYARD_SUPPLIED_SAMPLER_MASK = 15,
        HALYARD_SUPPLIED_PRINT_BUFFER = 16,
    }
}

#[doc(alias = "halyard_binding_kind_t")]
pub type BindingKindCode = u32;
#[doc(alias = "halyard_argument_kind_t")]
pub type ArgumentKindCode = u32;
#[doc(alias = "halyard_place_kind_t")]
pub type PlaceKindCode = u32;
#[doc(alias = "halyard_supplied_kind_t")]
pub type SuppliedKindCode = u32;

/// Where a value goes. A buffer whose place is among bytes is passed by its 64-bit address.
#[doc(alias = "halyard_place_t")]
#[repr(C)]
#[derive(Default)]
pub struct PlaceRecord {
    pub kind: PlaceKindCode,
    pub set: u32,
    pub binding: u32,
    pub offset: u32,
    pub index: u32,
    pub unit: u32,
}

/// One kernel. Sizes are those with specialisation constants at their defaults.
#[doc(alias = "halyard_entry_point_info_t")]
#[repr(C)]
#[derive(Default)]
pub struct EntryPointRecord {
    pub name: StringView,
    /// An axis is 0 if it waits for an override's value.
    pub workgroup_size: [u32; 3],
    /// OpenCL's reqd_work_group_size, or zeros.
    pub required_workgroup_size: [u32; 3],
    pub workgroup_memory_size: u64,
    /// Bytes, from offset 0.
    pub push_constant_size: u32,
    /// The least subgroup size that it is right with; 0 if it assumes nothing of subgroups.
    pub min_subgroup_size: u32,
    /// The only subgroup size that it is right with, or 0.
    pub required_subgroup_size: u32,
    /// How many buffers it takes through a table of addresses.
    pub address_count: u32,
    /// Where the constants of iree_hal_command_buffer_push_constants begin.
    pub constants_place: PlaceRecord,
    pub binding_count: HostSize,
    pub specialization_count: HostSize,
    pub argument_count: HostSize,
    pub supplied_value_count: HostSize,
    pub feature_count: HostSize,
    pub reserved: [u64; 8],
}

/// A resource that a kernel uses.
#[doc(alias = "halyard_binding_info_t")]
#[repr(C)]
#[derive(Default)]
pub struct BindingRecord {
    /// May be empty.
    pub name: StringView,
    pub kind: BindingKindCode,
    pub set: u32,
    pub binding: u32,
    /// What the code does, rather than what it declares.
    pub reads: bool,
    pub writes: bool,
    /// For an image: 1, 2 or 3.
    pub image_dimensions: u8,
    pub image_arrayed: bool,
    /// The least size of a buffer: its fixed part.
    pub min_size: u64,
    /// What an image's texels are read as: FLOAT_32, SINT_32 or UINT_32.
    pub texel_type: ElementType,
    /// GLSL's name, such as "rgba32f", if the code gives one. NUL-terminated.
    pub image_format: [c_char; 20],
    pub reserved: [u64; 4],
}

/// A specialisation constant or a WGSL override.
#[doc(alias = "halyard_specialization_info_t")]
#[repr(C)]
#[derive(Default)]
pub struct SpecializationRecord {
    /// May be empty.
    pub name: StringView,
    pub id: u32,
    /// A boolean has 32 bits.
    pub element_type: ElementType,
    /// The bits of the default, in the constant's own type.
    pub default_bits: u64,
    pub has_default: bool,
    pub reserved: [u64; 4],
}

/// One of a kernel's parameters.
#[doc(alias = "halyard_argument_info_t")]
#[repr(C)]
#[derive(Default)]
pub struct ArgumentRecord {
    pub name: StringView,
    /// As its source language writes it; may be empty.
    pub type_name: StringView,
    pub kind: ArgumentKindCode,
    /// A value's bytes.
    pub size: u32,
    /// These two are given for a value that is known to be a scalar or a vector.
    pub element_type: ElementType,
    pub element_count: u32,
    pub place: PlaceRecord,
    pub reserved: [u64; 4],
}

/// A value that the runtime gives a kernel.
#[doc(alias = "halyard_supplied_value_info_t")]
#[repr(C)]
#[derive(Default)]
pub struct SuppliedRecord {
    pub kind: SuppliedKindCode,
    /// An axis or an argument's position: see the kinds.
    pub index: u32,
    /// Bytes in the number or the buffer.
    pub size: u64,
    pub data: ConstByteSpan,
    pub place: PlaceRecord,
    /// OpenCL C's CLK_ flags: 1 for normalised coordinates; addressing none 0, clamp to edge 2,
    /// clamp 4, repeat 6 or mirrored repeat 8; and filter nearest 0x10 or linear 0x20.
    pub sampler_mask: u32,
    pub reserved: [u64; 4],
}
