//! A program's command buffers.

use super::executable::Executable;
use super::heap::{Charge, Heap};
use crate::base::{Counted, Ref, Result, StringView};
use crate::driver::device::HalDevice;
use crate::hal::command_buffer::TableEntry;
use crate::hal::enums::*;
use crate::hal::executable::PipelineLayout;
use crate::hal::{self, BufferRef, device::AFFINITY_ANY};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::ffi::CString;
use std::sync::Arc;

/// A range of a buffer or, without one, of a slot in the binding table.
#[derive(Clone)]
pub struct Operand {
    pub buffer: Option<Ref<hal::Buffer>>,
    pub slot: u32,
    pub offset: usize,
    pub length: usize,
}

#[derive(Clone)]
pub enum Command {
    Barrier,
    BeginGroup(CString),
    EndGroup,
    Fill {
        target: Operand,
        pattern: SmallVec<[u8; 8]>,
    },
    Update {
        bytes: Vec<u8>,
        target: Operand,
    },
    Copy {
        source: Operand,
        target: Operand,
    },
    Constants {
        offset: usize,
        words: Vec<u32>,
    },
    /// Each operand comes with its binding's number.
    Bind {
        set: u32,
        bindings: Vec<(u32, Operand)>,
    },
    Dispatch {
        executable: Arc<Executable>,
        entry: usize,
        counts: [u32; 3],
    },
    DispatchIndirect {
        executable: Arc<Executable>,
        entry: usize,
        counts: Operand,
    },
}

pub struct CommandBuffer {
    pub handle: Ref<hal::CommandBuffer>,
    pub is_reusable: bool,
    pub slot_count: usize,
    /// The compiler lets commands run side by side that bind all of one buffer and use different parts of it, which the
    /// validation layers report as a race. A software device gains nothing from it, so there each waits for the last.
    is_serial: bool,
    recorded: Mutex<Recorded>,
}

struct Recorded {
    /// Kept if the buffer is reusable, so that a model's clone can record them again with its own state.
    commands: Vec<Command>,
    is_finished: bool,
    charge: Charge,
}

/// About what the device keeps for each command, or for each of a command's bindings.
const COMMAND_BYTES: usize = 128;

impl Operand {
    pub fn direct(buffer: &hal::Buffer, offset: usize, length: usize) -> Self {
        Self { buffer: Some(buffer.retain()), slot: 0, offset, length }
    }

    fn pointer(&self) -> *mut hal::Buffer {
        self.buffer.as_ref().map_or(std::ptr::null_mut(), |buffer| buffer.as_ptr())
    }

    fn reference(&self, binding: u32) -> Result<BufferRef> {
        BufferRef::new(self.pointer(), self.offset, self.length).placed(binding, self.slot)
    }

    pub fn table_entry(&self) -> TableEntry {
        TableEntry { buffer: self.pointer(), offset: self.offset, length: self.length }
    }
}

impl Command {
    pub fn operands_mut(&mut self) -> Vec<&mut Operand> {
        match self {
            Self::Fill { target, .. } | Self::Update { target, .. } => vec![target],
            Self::Copy { source, target } => vec![source, target],
            Self::Bind { bindings, .. } => bindings.iter_mut().map(|(_, operand)| operand).collect(),
            Self::DispatchIndirect { counts, .. } => vec![counts],
            Self::Barrier | Self::BeginGroup(_) | Self::EndGroup | Self::Constants { .. } | Self::Dispatch { .. } => {
                Vec::new()
            }
        }
    }

    fn does_work(&self) -> bool {
        !matches!(
            self,
            Self::Barrier | Self::BeginGroup(_) | Self::EndGroup | Self::Constants { .. } | Self::Bind { .. }
        )
    }

    fn size(&self) -> usize {
        match self {
            Self::Update { bytes, .. } => COMMAND_BYTES + bytes.len(),
            Self::Bind { bindings, .. } => COMMAND_BYTES * (1 + bindings.len()),
            _ => COMMAND_BYTES,
        }
    }
}

impl CommandBuffer {
    /// One that is ready for commands. The device checks each of them, so the HAL's own checks are left out.
    pub fn begin(device: &hal::Device, heap: &Heap, is_reusable: bool, slot_count: usize) -> Result<Self> {
        let recorded = Recorded { commands: Vec::new(), is_finished: false, charge: heap.charge(COMMAND_BYTES)? };
        let mode = COMMAND_BUFFER_MODE_UNVALIDATED | if is_reusable { 0 } else { COMMAND_BUFFER_MODE_ONE_SHOT };
        let handle = device.command_buffer(mode, COMMAND_CATEGORY_ANY, AFFINITY_ANY, slot_count)?;
        handle.begin()?;
        let is_serial = HalDevice::of(device)?.gpu().properties().software;
        Ok(Self { handle, is_reusable, slot_count, is_serial, recorded: recorded.into() })
    }

    /// `layout` has room for any constants and sets.
    pub fn record(&self, command: Command, layout: &PipelineLayout) -> Result<()> {
        let (handle, mut recorded) = (&self.handle, self.recorded.lock());
        recorded.charge.grow(command.size())?;
        if self.is_serial && command.does_work() {
            handle.full_barrier()?;
        }
        match &command {
            Command::Barrier => handle.full_barrier(),
            Command::BeginGroup(name) => {
                handle.begin_debug_group(StringView::new(name.as_bytes()), Default::default(), std::ptr::null())
            }
            Command::EndGroup => handle.end_debug_group(),
            Command::Fill { target, pattern } => handle.fill(target.reference(0)?, pattern),
            Command::Update { bytes, target } => handle.update_from(bytes, target.reference(0)?),
            Command::Copy { source, target } => handle.copy(source.reference(0)?, target.reference(0)?),
            Command::Constants { offset, words } => handle.push_constants(layout, *offset, bytemuck::cast_slice(words)),
            Command::Bind { set, bindings } => {
                let references = bindings.iter().map(|(binding, operand)| operand.reference(*binding));
                handle.push_descriptor_set(layout, *set, &references.collect::<Result<SmallVec<[_; 8]>>>()?)
            }
            Command::Dispatch { executable, entry, counts } => {
                handle.dispatch(&executable.compiled()?.handle, *entry as i32, *counts)
            }
            Command::DispatchIndirect { executable, entry, counts } => {
                handle.dispatch_indirect(&executable.compiled()?.handle, *entry as i32, counts.reference(0)?)
            }
        }?;
        if self.is_reusable {
            recorded.commands.push(command);
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<()> {
        self.handle.end()?;
        self.recorded.lock().is_finished = true;
        Ok(())
    }

    /// The commands of one that is reusable and finished.
    pub fn commands(&self) -> Option<Vec<Command>> {
        let recorded = self.recorded.lock();
        (self.is_reusable && recorded.is_finished).then(|| recorded.commands.clone())
    }
}
