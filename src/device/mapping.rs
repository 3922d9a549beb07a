//! Mappings of a buffer that the host cannot use directly. Each is a copy in staging memory.

use super::Queue;
use super::memory::Slice;
use crate::backend::{MemoryClass, Region};
use crate::base::{Result, time};
use parking_lot::Mutex;

/// One buffer's open mappings.
#[derive(Default)]
pub struct StagedMappings(Mutex<Vec<Staged>>);

#[derive(Clone)]
struct Staged {
    /// In the buffer.
    offset: usize,
    memory: Region,
    intent: Intent,
}

/// What the host does through a mapping.
#[derive(Clone, Copy)]
pub struct Intent {
    pub reads: bool,
    pub writes: bool,
    /// It sets every byte, so the buffer's own are not fetched.
    pub discards: bool,
}

/// Moves staging memory to the buffer's range, or back.
fn exchange(queue: &Queue, range: Slice, memory: &Region, is_upload: bool) -> Result<()> {
    let (source, target) = if is_upload { (Slice::own(memory), range) } else { (range, Slice::own(memory)) };
    queue.copy(source, target, time::FUTURE)
}

impl StagedMappings {
    /// Maps a range of the buffer, and gives the host's address of it.
    pub fn open(&self, queue: &Queue, range: Slice, intent: Intent) -> Result<*mut u8> {
        let memory = queue.gpu.allocate(MemoryClass::Host, range.length)?;
        let address = memory.mapped()?;
        if !intent.discards {
            exchange(queue, range, &memory, false)?;
        }
        self.0.lock().push(Staged { offset: range.offset, memory, intent });
        Ok(address)
    }

    pub fn close(&self, queue: &Queue, range: Slice, address: *mut u8) -> Result<()> {
        let closed = self.0.lock().extract_if(.., |staged| staged.memory.mapped().ok() == Some(address)).next();
        closed.filter(|staged| staged.intent.writes).map_or(Ok(()), |it| exchange(queue, range, &it.memory, true))
    }

    /// Moves a range between the buffer and its open mappings. IREE's vtable does not say which mapping is meant, so each
    /// that covers the range is, the latest last.
    pub fn synchronize(&self, queue: &Queue, range: Slice, is_upload: bool) -> Result<()> {
        let is_meant = |staged: &&Staged| {
            let covers =
                staged.offset <= range.offset && range.offset + range.length <= staged.offset + staged.memory.length;
            covers && if is_upload { staged.intent.writes } else { staged.intent.reads }
        };
        let open: Vec<_> = self.0.lock().iter().filter(is_meant).cloned().collect();
        open.iter().try_for_each(|it| {
            exchange(queue, range, &it.memory.part(range.offset - it.offset, range.length), is_upload)
        })
    }
}
