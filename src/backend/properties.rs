//! What a device can do, and its limits.

use super::workarounds::Workarounds;
use crate::BackendKind;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// On NVIDIA's driver each queue adds 22 ms to opening a device, and more than two run less work in a second.
pub const MAX_QUEUES: usize = 2;

#[derive(Clone, Debug)]
pub struct Properties {
    pub name: String,
    pub kind: BackendKind,
    /// The graphics API, or the WebGPU implementation, that the back end is on.
    pub api: &'static str,
    /// The host made the device, and chose which of its features are on.
    pub is_hosts: bool,
    /// It is a CPU, where spinning takes time from the work.
    pub software: bool,
    pub workarounds: Workarounds,
    /// Device memory is mapped, and fast for the host to read.
    pub unified_memory: bool,
    /// The only memory that the host caches is not coherent, so large reads need a block that [`is_readback`](super::BlockRequest::is_readback).
    pub needs_readback_blocks: bool,
    /// How many queues can run side by side, from 1 to [`MAX_QUEUES`].
    pub queue_count: usize,
    pub has_timestamps: bool,
    /// A binding's length is rounded up to 4 bytes, so a kernel that asks for it may be told too much.
    pub binds_whole_words: bool,
    /// The names that [`EntryPoint::features`](crate::program::EntryPoint::features) uses.
    pub features: BTreeSet<String>,
    pub subgroup_size: u32,
    /// The sizes that a pipeline can ask for.
    pub subgroup_sizes: RangeInclusive<u32>,
    /// The most subgroups in a workgroup, in a pipeline that asks for a size.
    pub max_workgroup_subgroups: u32,
    pub max_workgroup_count: [u32; 3],
    pub max_workgroup_size: [u32; 3],
    pub max_invocations: u32,
    pub max_workgroup_memory: u64,
    pub max_push_constant_size: u32,
    pub max_storage_bindings: usize,
    pub max_uniform_bindings: usize,
    /// Of images, samplers and texel buffers together.
    pub max_image_bindings: usize,
    /// The longest side of an image with 1, 2 and 3 dimensions.
    pub max_image_size: [u32; 3],
    pub max_image_layers: u32,
    pub max_allocation_size: usize,
    pub max_storage_size: usize,
    pub max_uniform_size: usize,
    pub storage_alignment: usize,
    pub uniform_alignment: usize,
    /// What the offsets and length of a [`Command::Copy`](super::Command::Copy) must be multiples of.
    pub copy_alignment: usize,
    /// Whether there is a [`Command::Fill`](super::Command::Fill).
    pub has_fill: bool,
    /// None if host memory cannot be imported.
    pub import_alignment: Option<usize>,
}

impl Properties {
    /// As `halyard devices` prints it.
    pub fn backend(&self) -> String {
        match self.kind {
            BackendKind::Portable => format!("portable, on {}", self.api),
            kind => kind.name().into(),
        }
    }
}
