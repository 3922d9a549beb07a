//! Lowers commands into one Vulkan command buffer.

use super::barriers::{Barrier, Barriers, Stage};
use super::descriptors::Info;
use super::device::SharedDevice;
use super::memory::buffer;
use super::objects::{CommandBuffer, Pipeline};
use super::timing::Timestamps;
use crate::backend::{Command, Commands, DebugGroups, Dispatch, Grid};
use crate::base::Result;
use ash::vk;
use smallvec::SmallVec;
use std::sync::Arc;

const SETS_PER_POOL: u32 = 256;
const DESCRIPTORS_PER_SET: u32 = 8;

impl CommandBuffer {
    pub fn new(shared: &Arc<SharedDevice>) -> Result<Self> {
        let mut this = Self::empty(shared);
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(shared.family);
        // SAFETY: the family is the device's own.
        unsafe {
            this.pool = shared.device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(this.pool).command_buffer_count(1);
            this.raw = shared.device.allocate_command_buffers(&info)?[0];
        }
        Ok(this)
    }

    /// Empties it.
    ///
    /// # Safety
    /// No submission is using it.
    pub unsafe fn reset(&mut self) -> Result<()> {
        let device = &self.shared.device;
        // SAFETY: the caller's contract.
        unsafe {
            self.descriptor_pools.drain(..).for_each(|pool| device.destroy_descriptor_pool(pool, None));
            Ok(device.reset_command_pool(self.pool, Default::default())?)
        }
    }
}

/// A command buffer that is recording.
pub struct Encoder {
    buffer: CommandBuffer,
    pub barriers: Barriers,
    /// Those that are open.
    pub groups: DebugGroups,
    /// What the last descriptor pool still holds.
    sets_left: u32,
    descriptors_left: u32,
    bound: vk::Pipeline,
    /// If dispatches are timed, where that goes and how many timestamps there are so far.
    timestamps: Option<(Arc<Timestamps>, u32)>,
}

pub fn encode_reusable(shared: &Arc<SharedDevice>, commands: &Commands) -> Result<CommandBuffer> {
    let mut encoder = Encoder::begin(CommandBuffer::new(shared)?, vk::CommandBufferUsageFlags::SIMULTANEOUS_USE)?;
    encoder.barriers = Barriers::unknown();
    commands.items.iter().try_for_each(|command| encoder.record(commands, command))?;
    if commands.writes_for_host {
        encoder.show_to_host();
    }
    encoder.end()
}

impl Encoder {
    /// `buffer` is new, or has been reset.
    pub fn begin(buffer: CommandBuffer, usage: vk::CommandBufferUsageFlags) -> Result<Self> {
        let info = vk::CommandBufferBeginInfo::default().flags(usage);
        // SAFETY: whoever owns a command buffer is its only user.
        unsafe { buffer.shared.device.begin_command_buffer(buffer.raw, &info) }?;
        let (barriers, bound) = (Barriers::default(), vk::Pipeline::null());
        Ok(Self {
            buffer,
            barriers,
            groups: DebugGroups::default(),
            sets_left: 0,
            descriptors_left: 0,
            bound,
            timestamps: None,
        })
    }

    /// Has the dispatches that follow timed.
    pub fn time(&mut self, timestamps: &Arc<Timestamps>) {
        // SAFETY: the command buffer is recording, and the pool has that many queries.
        unsafe {
            self.buffer.shared.device.cmd_reset_query_pool(self.buffer.raw, timestamps.pool, 0, timestamps.count)
        };
        self.timestamps = Some((timestamps.clone(), 0));
    }

    /// Records one of `list`'s commands.
    pub fn record(&mut self, list: &Commands, command: &Command) -> Result<()> {
        match command {
            Command::Barrier => self.barriers.separate(),
            Command::Groups(groups) => self.enter_groups(groups),
            Command::Dispatch(dispatch) => return self.dispatch(list, dispatch),
            _ => self.enter(Stage::Transfer),
        }
        let (device, raw) = (&self.buffer.shared.device, self.buffer.raw);
        // SAFETY: the command buffer is recording, and every range and alignment has been checked.
        unsafe {
            match command {
                Command::Fill(target, word) => {
                    device.cmd_fill_buffer(raw, buffer(target), target.offset as u64, target.length as u64, *word)
                }
                Command::Copy { source, target } => {
                    let region = vk::BufferCopy {
                        src_offset: source.offset as u64,
                        dst_offset: target.offset as u64,
                        size: target.length as u64,
                    };
                    device.cmd_copy_buffer(raw, buffer(source), buffer(target), &[region]);
                }
                Command::ClearImage(image) | Command::CopyToImage(_, image) | Command::CopyFromImage(image, _) => {
                    super::images::transfer(device, raw, image, command)
                }
                Command::Barrier | Command::Groups(_) | Command::Dispatch(_) => {}
            }
        }
        Ok(())
    }

    /// Lets the host read all that has been written so far.
    pub fn show_to_host(&mut self) {
        self.barriers.separate();
        self.enter(Stage::Host);
    }

    pub fn enter_groups(&mut self, groups: &DebugGroups) {
        let (ended, begun) = self.groups.change_to(groups);
        // SAFETY: the command buffer is recording, and has that many groups open.
        unsafe { super::debug::change_groups(&self.buffer.shared, self.buffer.raw, ended, begun) }
    }

    pub fn end(mut self) -> Result<CommandBuffer> {
        self.enter_groups(&DebugGroups::default());
        // SAFETY: the command buffer is recording.
        unsafe { self.buffer.shared.device.end_command_buffer(self.buffer.raw) }?;
        Ok(self.buffer)
    }

    fn enter(&mut self, stage: Stage) {
        let Some(Barrier { source, target }) = self.barriers.enter(stage) else { return };
        let memory = [vk::MemoryBarrier::default().src_access_mask(source.access).dst_access_mask(target.access)];
        let (device, raw) = (&self.buffer.shared.device, self.buffer.raw);
        // SAFETY: the command buffer is recording, and each access belongs to its stage.
        unsafe { device.cmd_pipeline_barrier(raw, source.stages, target.stages, Default::default(), &memory, &[], &[]) }
    }

    fn dispatch(&mut self, list: &Commands, dispatch: &Dispatch) -> Result<()> {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let pipeline = dispatch.pipeline.handle.vulkan();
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
            self.enter(Stage::Indirect);
        }
        self.enter(Stage::Compute);
        self.stamp();

        let (device, raw) = (&self.buffer.shared.device, self.buffer.raw);
        // SAFETY: as in `record`; the writes and constants have the pipeline's own layout.
        unsafe {
            if std::mem::replace(&mut self.bound, pipeline.raw) != pipeline.raw {
                device.cmd_bind_pipeline(raw, COMPUTE, pipeline.raw);
            }
            if pipeline.pushes_descriptors {
                self.buffer.shared.push_descriptors.cmd_push_descriptor_set(raw, COMPUTE, pipeline.layout, 0, &writes);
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
                self.buffer.shared.device.cmd_write_timestamp(
                    self.buffer.raw,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    timestamps.pool,
                    *used,
                )
            };
            *used += 1;
        }
    }

    fn allocate_set(&mut self, pipeline: &Pipeline) -> Result<vk::DescriptorSet> {
        let (device, count) = (&self.buffer.shared.device, pipeline.descriptors.len() as u32);
        // SAFETY: a pool is asked only for what it has room for.
        unsafe {
            if self.sets_left == 0 || self.descriptors_left < count {
                let descriptor_count = count.max(SETS_PER_POOL * DESCRIPTORS_PER_SET);
                // From samplers to storage buffers: every type that a kernel can have.
                let sizes: [_; 8] = std::array::from_fn(|ty| vk::DescriptorPoolSize {
                    ty: vk::DescriptorType::from_raw(ty as i32),
                    descriptor_count,
                });
                self.buffer.descriptor_pools.push(device.create_descriptor_pool(
                    &vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes),
                    None,
                )?);
                (self.sets_left, self.descriptors_left) = (SETS_PER_POOL, descriptor_count);
            }
            self.sets_left -= 1;
            self.descriptors_left -= count;
            let (pool, layouts) =
                (self.buffer.descriptor_pools[self.buffer.descriptor_pools.len() - 1], [pipeline.set_layout]);
            Ok(device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
            )?[0])
        }
    }
}
