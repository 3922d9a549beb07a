//! Lowers commands into one Vulkan command buffer.

use super::Shared;
use super::descriptors::Info;
use super::hazards::{Barrier, Hazards, Stage};
use super::memory::buffer;
use super::pipeline::Pipeline;
use super::timestamps::Timestamps;
use crate::base::Result;
use crate::driver::backend::native;
use crate::driver::command_list::{Command, CommandList, Dispatch, Grid};
use ash::vk;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Arc;

const SETS_PER_POOL: u32 = 256;
const DESCRIPTORS_PER_SET: u32 = 8;

/// A command buffer with pools of its own, so that it can be reset whole.
pub struct Encoder {
    shared: Arc<Shared>,
    pool: vk::CommandPool,
    pub raw: vk::CommandBuffer,
    /// For pipelines that do not push their descriptors.
    descriptor_pools: Vec<vk::DescriptorPool>,
    /// How many more sets and descriptors the last pool holds.
    room: (u32, u32),
    bound: vk::Pipeline,
    /// If dispatches are timed, where that goes and how many timestamps there are so far.
    pub timestamps: Option<(Arc<Timestamps>, u32)>,
}

impl Drop for Encoder {
    fn drop(&mut self) {
        self.free_descriptors();
        // SAFETY: no submission uses an encoder that is dropped.
        unsafe { self.shared.device.destroy_command_pool(self.pool, None) }
    }
}

impl Encoder {
    pub fn new(shared: &Arc<Shared>) -> Result<Self> {
        // SAFETY: the family is the device's own, and `this` frees the pool on an early return.
        unsafe {
            let pool = shared
                .device
                .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(shared.family), None)?;
            let (raw, descriptor_pools, room, bound) = Default::default();
            let mut this = Self { shared: shared.clone(), pool, raw, descriptor_pools, room, bound, timestamps: None };
            this.raw = shared.device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
            )?[0];
            Ok(this)
        }
    }

    fn free_descriptors(&mut self) {
        self.room = (0, 0);
        for pool in self.descriptor_pools.drain(..) {
            // SAFETY: no submission uses this encoder.
            unsafe { self.shared.device.destroy_descriptor_pool(pool, None) }
        }
    }

    /// Replaces what the command buffer held, which no submission may be using, with some of `list`.
    pub fn encode(&mut self, list: &CommandList, range: Range<usize>, hazards: &mut Hazards) -> Result<()> {
        let shared = self.shared.clone();
        let (device, raw) = (&shared.device, self.raw);
        let usage = if list.reusable {
            vk::CommandBufferUsageFlags::SIMULTANEOUS_USE
        } else {
            vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT
        };
        self.free_descriptors();
        self.bound = vk::Pipeline::null();
        // SAFETY: the recorder has checked every range and alignment, and the list keeps what it
        // refers to until the submission is retired.
        unsafe {
            device.begin_command_buffer(raw, &vk::CommandBufferBeginInfo::default().flags(usage))?;
            if let Some((timestamps, _)) = &self.timestamps {
                device.cmd_reset_query_pool(raw, timestamps.pool, 0, timestamps.count);
            }
            for command in &list.commands[range.clone()] {
                match command {
                    Command::Barrier => hazards.separate(),
                    Command::Fill(target, word) => {
                        self.enter(Stage::Transfer, hazards);
                        device.cmd_fill_buffer(raw, buffer(target), target.offset as u64, target.length as u64, *word);
                    }
                    Command::Copy { source, target } => {
                        self.enter(Stage::Transfer, hazards);
                        let region = vk::BufferCopy {
                            src_offset: source.offset as u64,
                            dst_offset: target.offset as u64,
                            size: target.length as u64,
                        };
                        device.cmd_copy_buffer(raw, buffer(source), buffer(target), &[region]);
                    }
                    Command::ClearImage(image) | Command::CopyToImage(_, image) | Command::CopyFromImage(image, _) => {
                        self.enter(Stage::Transfer, hazards);
                        super::images::transfer(device, raw, image, command);
                    }
                    Command::Dispatch(dispatch) => self.dispatch(list, dispatch, hazards)?,
                }
            }
            if range.end == list.commands.len() && list.writes_mapped_memory {
                hazards.separate();
                self.enter(Stage::Host, hazards);
            }
            Ok(device.end_command_buffer(raw)?)
        }
    }

    /// Readies a command buffer that no submission is using for `encode`.
    pub fn reset(&mut self) -> Result<()> {
        self.timestamps = None;
        // SAFETY: the caller's contract.
        Ok(unsafe { self.shared.device.reset_command_pool(self.pool, Default::default()) }?)
    }

    fn enter(&self, stage: Stage, hazards: &mut Hazards) {
        if let Some(Barrier { source, target }) = hazards.enter(stage) {
            let memory = vk::MemoryBarrier::default().src_access_mask(source.1).dst_access_mask(target.1);
            // SAFETY: the command buffer is recording, and each access belongs to its stage.
            unsafe {
                self.shared.device.cmd_pipeline_barrier(
                    self.raw,
                    source.0,
                    target.0,
                    Default::default(),
                    &[memory],
                    &[],
                    &[],
                )
            }
        }
    }

    fn dispatch(&mut self, list: &CommandList, dispatch: &Dispatch, hazards: &mut Hazards) -> Result<()> {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let pipeline = native::<Pipeline>(&dispatch.pipeline.native);
        let set = if pipeline.pushes_descriptors || pipeline.descriptors.is_empty() {
            vk::DescriptorSet::null()
        } else {
            self.allocate_set(pipeline)?
        };
        let descriptors = &list.bindings[dispatch.bindings.clone()];
        let infos: SmallVec<[_; 8]> = descriptors.iter().map(|descriptor| Info::new(descriptor, descriptors)).collect();
        let writes: SmallVec<[_; 8]> = (pipeline.descriptors.iter().zip(&infos))
            .map(|(&(number, kind), info)| {
                info.fill(vk::WriteDescriptorSet::default().dst_set(set).dst_binding(number).descriptor_type(kind))
            })
            .collect();
        let constants = &list.constants[dispatch.constants.clone()];
        if matches!(dispatch.grid, Grid::Indirect(_)) {
            self.enter(Stage::Indirect, hazards);
        }
        self.enter(Stage::Compute, hazards);
        self.stamp();

        let (device, raw) = (&self.shared.device, self.raw);
        // SAFETY: as in `encode`; the writes and constants have the pipeline's own layout.
        unsafe {
            if std::mem::replace(&mut self.bound, pipeline.raw) != pipeline.raw {
                device.cmd_bind_pipeline(raw, COMPUTE, pipeline.raw);
            }
            if pipeline.pushes_descriptors {
                self.shared.push_descriptors.cmd_push_descriptor_set(raw, COMPUTE, pipeline.layout, 0, &writes);
            } else if !writes.is_empty() {
                device.update_descriptor_sets(&writes, &[]);
                device.cmd_bind_descriptor_sets(raw, COMPUTE, pipeline.layout, 0, &[set], &[]);
            }
            if !constants.is_empty() {
                device.cmd_push_constants(raw, pipeline.layout, vk::ShaderStageFlags::COMPUTE, 0, constants);
            }
            match &dispatch.grid {
                Grid::Counts([x, y, z]) => device.cmd_dispatch(raw, *x, *y, *z),
                Grid::Indirect(counts) => device.cmd_dispatch_indirect(raw, buffer(counts), counts.offset as u64),
            }
        }
        self.stamp();
        Ok(())
    }

    fn stamp(&mut self) {
        if let Some((timestamps, used)) = &mut self.timestamps {
            // SAFETY: the pool has been reset, and has two queries for each dispatch.
            unsafe {
                self.shared.device.cmd_write_timestamp(
                    self.raw,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    timestamps.pool,
                    *used,
                )
            };
            *used += 1;
        }
    }

    fn allocate_set(&mut self, pipeline: &Pipeline) -> Result<vk::DescriptorSet> {
        let (device, count) = (&self.shared.device, pipeline.descriptors.len() as u32);
        // SAFETY: a pool is asked only for what it has room for.
        unsafe {
            if self.room.0 == 0 || self.room.1 < count {
                let descriptor_count = count.max(SETS_PER_POOL * DESCRIPTORS_PER_SET);
                // From samplers to storage buffers: every type that a kernel can have.
                let sizes: [_; 8] = std::array::from_fn(|ty| vk::DescriptorPoolSize {
                    ty: vk::DescriptorType::from_raw(ty as i32),
                    descriptor_count,
                });
                self.descriptor_pools.push(device.create_descriptor_pool(
                    &vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes),
                    None,
                )?);
                self.room = (SETS_PER_POOL, descriptor_count);
            }
            self.room = (self.room.0 - 1, self.room.1 - count);
            let (pool, layouts) = (self.descriptor_pools[self.descriptor_pools.len() - 1], [pipeline.set_layout]);
            Ok(device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
            )?[0])
        }
    }
}
