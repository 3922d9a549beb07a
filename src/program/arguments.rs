//! What a kernel is called with, and where each value goes.

use super::{SamplerState, Scalar, Slot};
use std::sync::Arc;

/// One of a kernel's parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    /// Its name, which no other argument has. Where the file gives none, it is `arg` and its position.
    pub name: String,
    /// Its type as its source language would write it; may be empty.
    pub type_name: String,
    /// What the caller gives.
    pub kind: ArgumentKind,
    /// Where that goes. A buffer whose place is among bytes is passed by its 64-bit address.
    pub place: Place,
}

/// What an argument is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// A range of a buffer.
    Buffer,
    /// Bytes: a scalar, a vector or a struct.
    Value {
        /// How many.
        size: u32,
        /// The element type and count, if it is known to be a scalar or a vector.
        elements: Option<(Scalar, u32)>,
    },
    /// A size in bytes of workgroup memory.
    Local,
    /// An image, with a sampler if its binding is a combined one.
    Image,
    /// A sampler.
    Sampler,
    /// A range of a buffer, read as texels.
    Texels,
    /// The compiler removed it and did not say what it was. Anything may be given, or nothing.
    Unknown,
}

/// Where a value goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// It is bound here, if the code uses the slot.
    Binding(Slot),
    /// At this byte of the push constants, counted from their very start.
    Push(u32),
    /// At this byte of a buffer that the runtime makes and binds at the slot.
    Block(Slot, u32),
    /// It is this specialisation constant's value, once divided by `unit`.
    Specialization {
        /// The constant's id.
        id: u32,
        /// For workgroup memory the size of an element; otherwise 1.
        unit: u32,
    },
    /// At this index of the [address table](super::EntryPoint::address_table).
    AddressTable(u32),
    /// Nowhere: the compiler found it unused.
    Dropped,
}

/// A value that the runtime gives a kernel, unseen by its caller.
#[derive(Clone, Debug, PartialEq)]
pub struct Supplied {
    /// Which.
    pub value: Supply,
    /// Where it goes. A buffer whose place is among bytes is passed by its 64-bit address.
    pub place: Place,
}

/// What the runtime can supply. Numbers are 32-bit; those of the launch are for one axis, 0 to 2.
#[derive(Clone, Debug, PartialEq)]
pub enum Supply {
    /// The workgroup size of this dispatch.
    LocalSize(usize),
    /// The workgroup size that was asked for, which a range's last groups may fall short of.
    EnqueuedLocalSize(usize),
    /// The first global id of the whole range.
    GlobalOffset(usize),
    /// How many invocations the whole range has.
    GlobalSize(usize),
    /// How many workgroups the whole range has.
    WorkgroupCount(usize),
    /// The first global id of this dispatch, where a range takes several.
    RegionOffset(usize),
    /// The first workgroup of this dispatch.
    RegionGroupOffset(usize),
    /// How many axes the range has.
    WorkDimensions,
    /// The device's subgroup size.
    SubgroupSize,
    /// The index of the last workgroup along x. A kernel with this numbers its groups
    /// `z * count_x + x` and skips those past it, so a long x can be folded into z.
    LastGroupX,
    /// A read-only buffer with these contents.
    ConstantData(Arc<[u8]>),
    /// A writable buffer that starts with these contents, and is shared by a program's kernels.
    ProgramVariables {
        /// The first contents.
        data: Arc<[u8]>,
        /// Addresses to patch in: where an object is, and where a pointer to it is and its size.
        relocations: Vec<[u32; 3]>,
    },
    /// A sampler.
    Sampler(SamplerState),
    /// OpenCL's channel order of the image argument at this position.
    ChannelOrder(usize),
    /// OpenCL's channel data type of the image argument at this position.
    ChannelType(usize),
    /// OpenCL's mask of the sampler argument at this position. The code then normalises coordinates
    /// itself, so the sampler that is bound must take normalised ones whatever the mask says.
    SamplerMask(usize),
    /// A zeroed buffer of this many bytes, for records of [`PrintFormat`]s.
    PrintBuffer(u32),
}

/// One of a program's `printf` formats, or a string that one prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrintFormat {
    /// The text.
    pub text: String,
    /// The size in bytes of each argument in a record.
    pub argument_sizes: Vec<u32>,
}
