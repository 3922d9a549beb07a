//! What the imports work with during one call.

use super::arguments::Arguments;
use crate::base::mapped::MappedFile;
use crate::base::views::check_range;
use crate::base::{Counted, Result, Timeout};
use crate::driver::transfer;
use crate::hal;
use crate::hal::executable::PipelineLayout;
use crate::model::objects::bytes::{Bytes, Segments};
use crate::model::objects::commands::{Command, CommandBuffer, Operand};
use crate::model::objects::executable::{self, Source};
use crate::model::objects::heap::Heap;
use crate::model::objects::value::{Object, Value};
use crate::model::parameters::{PIECE, Parameters};
use crate::model::timeline::CallSequence;
use crate::model::vm::Results;

pub type Handler = fn(&mut Context, &mut Arguments) -> Result<Results>;

/// An import's full name, the signatures that IREE has given it, and what it does for them.
pub type Row = (&'static str, &'static [&'static str], Handler);

pub struct Context<'a> {
    pub device: &'a hal::Device,
    /// Has room for any constants and sets.
    pub layout: &'a PipelineLayout,
    pub parameters: &'a Parameters,
    pub segments: &'a Segments<'a>,
    /// The file that the segments lie in, while it is being loaded.
    pub file: Option<&'a MappedFile>,
    pub heap: &'a Heap,
    pub timeline: CallSequence<'a>,
    /// The call's own arguments, so that messages can name them.
    pub inputs: &'a [Value],
    pub uncompiled: Vec<Source<'a>>,
    /// A device or format that the program asked for in vain, unless it has found another since.
    pub refused_target: Option<String>,
}

pub fn nothing(outcome: Result<()>) -> Result<Results> {
    outcome.map(|()| Results::new())
}

pub fn number(value: impl Into<u64>) -> Result<Results> {
    Ok([Value::Number(value.into())].into_iter().collect())
}

pub fn object(object: impl Into<Option<Object>>) -> Result<Results> {
    Ok([Value::Reference(object.into())].into_iter().collect())
}

impl Context<'_> {
    /// A name or a label. Only its start is read, since nothing longer can match anything.
    pub fn text(&self, bytes: &Bytes) -> Result<String> {
        const LONGEST: usize = 1 << 16;
        Ok(String::from_utf8_lossy(&bytes.read(self.segments, 0, bytes.len(self.segments).min(LONGEST))?).into())
    }

    pub fn compile_executables(&mut self) -> Result<()> {
        if self.uncompiled.is_empty() {
            return Ok(());
        }
        executable::compile_all(self.device, &std::mem::take(&mut self.uncompiled))
    }

    /// Queues one command after all the work so far.
    pub fn submit(&mut self, command: Command) -> Result<()> {
        let commands = CommandBuffer::begin(self.device, self.heap, false, 0)?;
        commands.record(command, self.layout)?;
        commands.finish()?;
        self.timeline.submit(&commands.handle, &[])
    }

    /// Writes to a buffer that no work is using. Weights' pages are let go as they are copied, so they are
    /// never in the host's memory twice.
    pub fn upload(&self, bytes: &[u8], target: &hal::Buffer, offset: usize) -> Result<()> {
        self.timeline.refuse_capture("uploads data of its own")?;
        check_range("the buffer", offset, bytes.len(), target.byte_length)?;
        for (index, piece) in bytes.chunks(PIECE).enumerate() {
            transfer::upload(self.device, piece, target, offset + index * PIECE, Timeout::INFINITE)?;
            self.file.inspect(|file| file.evict(piece));
        }
        Ok(())
    }

    /// Writes to a buffer after all the work so far.
    pub fn write(&mut self, bytes: &[u8], target: &hal::Buffer, offset: usize) -> Result<()> {
        if self.timeline.blocks {
            return self.timeline.drain().and_then(|()| self.upload(bytes, target, offset));
        }
        check_range("the buffer", offset, bytes.len(), target.byte_length)?;
        bytes.chunks(PIECE).enumerate().try_for_each(|(index, piece)| {
            let target = Operand::direct(target, offset + index * PIECE, piece.len());
            self.submit(Command::Update { bytes: piece.into(), target })
        })
    }

    /// Reads a buffer after all the work so far.
    pub fn read(&self, source: &hal::Buffer, offset: usize, length: usize) -> Result<Vec<u8>> {
        check_range("the buffer", offset, length, source.byte_length)?;
        self.timeline.drain()?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length).map_err(|_| error!(ResourceExhausted, "no memory for {length} bytes"))?;
        bytes.resize(length, 0);
        transfer::download(self.device, source, offset, &mut bytes, Timeout::INFINITE).map(|()| bytes)
    }

    /// What messages call a tensor's buffer: the argument that it came in, or else `label`.
    pub fn name_of(&self, buffer: &hal::Buffer, label: &str) -> String {
        let holds_it = |input: &Value| match input.object() {
            Some(Object::View(view)) => view.buffer.as_ptr() == buffer.as_ptr(),
            Some(Object::Buffer(given)) => given.as_ptr() == buffer.as_ptr(),
            _ => false,
        };
        self.inputs
            .iter()
            .position(holds_it)
            .map_or_else(|| format!("`{label:.80}`"), |index| format!("argument {index}"))
    }
}
