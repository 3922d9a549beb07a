//! The description of one kernel.

use super::{Argument, ImageType, PrintFormat, Scalar, Slot, Supplied};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// One kernel.
#[derive(Clone, Debug, Default)]
pub struct EntryPoint {
    /// What users call it.
    pub name: String,
    /// Its name in the code.
    pub symbol: String,
    /// Its code's index in [`Program::modules`](super::Program::modules).
    pub module: usize,
    /// The workgroup size, with specialisation constants at their defaults. An axis is 0 if it
    /// waits for an override's value.
    pub workgroup_size: [u32; 3],
    /// The resources that it uses, in order of set and binding.
    pub bindings: Vec<Binding>,
    /// Bytes of push constants that its code declares, from offset 0.
    pub push_constant_size: u32,
    /// Where the constants of `iree_hal_command_buffer_push_constants` go.
    pub constants: Constants,
    /// How many buffers it takes as a table of 64-bit addresses, whose own address is the first 8
    /// bytes of the push constants. They are bound as set 0, from binding 0.
    pub address_table: Option<u32>,
    /// The specialisation constants or overrides of its module.
    pub specializations: Vec<Specialization>,
    /// Bytes of workgroup memory, with specialisation constants at their defaults.
    pub workgroup_memory: u64,
    /// What the device must have, by Vulkan's names: see [`features`](super::features).
    pub features: BTreeSet<String>,
    /// What it assumes of subgroups.
    pub subgroups: Subgroups,
    /// Its parameters, in order.
    pub arguments: Vec<Argument>,
    /// What the runtime gives it besides.
    pub supplied: Vec<Supplied>,
    /// True if the kernel needs values that a plain HAL dispatch cannot supply.
    pub hides_supplied: bool,
    /// The one workgroup size that it may be launched with, where that could otherwise be chosen.
    pub required_workgroup_size: Option<[u32; 3]>,
    /// What its print records refer to, by id.
    pub print_formats: Arc<BTreeMap<u32, PrintFormat>>,
}

/// A resource that a kernel uses.
#[derive(Clone, Debug)]
pub struct Binding {
    /// Where it is bound.
    pub slot: Slot,
    /// Its name in the code; may be empty.
    pub name: String,
    /// What must be bound there.
    pub kind: BindingKind,
    /// Whether the code may read it.
    pub reads: bool,
    /// Whether the code may write it. This is what it does, not what it declares.
    pub writes: bool,
    /// Whether the code asks for the length of its array.
    pub measures: bool,
    /// The least size of a buffer: its fixed part, without any runtime-sized array.
    pub min_size: u64,
}

/// What a binding holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    /// A storage buffer.
    StorageBuffer,
    /// A uniform buffer.
    UniformBuffer,
    /// An image that is read, with or without a sampler.
    SampledImage(ImageType),
    /// An image and its sampler in one binding.
    CombinedImage(ImageType),
    /// An image that may be written.
    StorageImage(ImageType),
    /// A sampler.
    Sampler,
    /// A buffer that is read as texels.
    UniformTexels(ImageType),
    /// A buffer that may be written as texels.
    StorageTexels(ImageType),
}

/// Where a kernel looks for HAL constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Constants {
    /// In the push constants, from offset 0.
    #[default]
    Push,
    /// In the push constants, after this many bytes that the runtime fills.
    PushAfter(u32),
    /// In this uniform buffer, which is one of the kernel's bindings, tightly packed.
    Uniform(Slot),
}

/// What a kernel assumes of subgroups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Subgroups {
    /// It has no subgroup operations.
    #[default]
    Unused,
    /// It works with any size from this one up.
    AtLeast(u32),
    /// It is right only with this size.
    Exactly(u32),
}

/// A SPIR-V specialisation constant or a WGSL override.
#[derive(Clone, Debug)]
pub struct Specialization {
    /// Its number. An override without `@id` is given the lowest that is free.
    pub id: u32,
    /// Its name in the code; may be empty.
    pub name: String,
    /// Its type.
    pub scalar: Scalar,
    /// The bits of its default, if it has one that is a plain value.
    pub default: Option<u64>,
}

/// Values for specialisation constants: the id, and the bits in the constant's own type.
pub type SpecValues = BTreeMap<u32, u64>;
