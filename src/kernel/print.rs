//! Brings a kernel's print records to the host.
//!
//! A reusable command buffer may be running again before the host has read its last run. So each
//! run ends by appending its records to a ring, from which the host takes one run at a time.

use super::printf::{self, Formats};
use crate::backend::Grid;
use crate::backend::MemoryClass;
use crate::backend::Pipeline;
use crate::backend::Region;
use crate::base::Result;
use crate::device::memory::Bound;
use crate::device::record::Resource;
use crate::device::{Gpu, Recorder};
use crate::program::{Format, Program, SpecValues};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// How many full buffers a reusable command buffer may be ahead of the host.
const RUNS_AHEAD: usize = 4;
const MAX_BYTES: u32 = 256 << 20;

pub type Sink = Arc<dyn Fn(&str) + Send + Sync>;

pub fn to_stdout() -> Sink {
    use std::io::Write;
    Arc::new(|text| {
        let mut out = std::io::stdout().lock();
        // As with printf, output that has nowhere to go does not fail the kernel.
        out.write_all(text.as_bytes()).and_then(|()| out.flush()).ok();
    })
}

pub struct Drain {
    pipeline: Arc<Pipeline>,
    /// Of the kernel's buffer, counting the one that says how many are used.
    words: usize,
}

impl Drain {
    pub fn new(gpu: &Gpu, bytes: u32) -> Result<Self> {
        ensure!((8..=MAX_BYTES).contains(&bytes), OutOfRange, "a print buffer has 8 to {MAX_BYTES} bytes, not {bytes}");
        let program = Arc::new(Program::load(include_bytes!("drain.wgsl"), Some(Format::Wgsl), &gpu.options)?);
        let pipeline = gpu.compile(&program, 0, &SpecValues::new())?;
        Ok(Self { pipeline, words: bytes as usize / 4 })
    }
}

pub struct Printer {
    pub drain: Arc<Drain>,
    pub formats: Arc<Formats>,
    pub sink: Sink,
}

impl Printer {
    /// Records `dispatch`, which is given the buffer to print to, and all that delivers its output.
    pub fn around(
        &self,
        recorder: &mut Recorder,
        dispatch: impl FnOnce(&mut Recorder, &Region) -> Result<()>,
    ) -> Result<()> {
        let words = self.drain.words;
        let ring_words = words.next_power_of_two() * if recorder.is_reusable() { RUNS_AHEAD } else { 1 };
        let records = recorder.gpu.allocate(MemoryClass::Device, words * 4)?;
        let ring = recorder.gpu.allocate(MemoryClass::Host, 4 + ring_words * 4)?;
        slice_mut!(ring.mapped()?, 4).fill(0);
        // A record that does not fit is counted but not written, and must not be taken for format 0.
        recorder.fill(&records.part(4, records.length - 4), &[0xFF])?;
        recorder.fill(&records.part(0, 4), &[0])?;
        recorder.barrier();
        dispatch(recorder, &records)?;
        recorder.barrier();
        let bound = [records, ring.clone()].map(|region| Resource::Buffer(Bound::own(region)));
        recorder.dispatch(&self.drain.pipeline, |slot| bound.get(slot.binding as usize), &[], Grid::Counts([1; 3]))?;

        let (formats, sink, tail) = (self.formats.clone(), self.sink.clone(), Mutex::new(0));
        recorder.afterwards(move || {
            let (run, overflowed) = take_run(&ring, &mut tail.lock(), words)?;
            printf::decode(&run, overflowed, &formats, &*sink);
            Ok(())
        });
        Ok(())
    }
}

/// The records of the oldest run, and whether it had more than fitted.
fn take_run(ring: &Region, tail: &mut u32, capacity: usize) -> Result<(Vec<u32>, bool)> {
    // Atomic, since a later run may be writing other parts.
    let memory = slice!(ring.mapped()?.cast::<AtomicU32>(), ring.length / 4);
    let (head, words, start) = (&memory[0], &memory[1..], *tail);
    let word = |index: usize| words[(start as usize + index) % words.len()].load(Ordering::Acquire);
    let claimed = word(0) as usize;
    let run: Vec<_> = (1..=claimed.min(capacity - 1)).map(word).collect();
    ensure!(
        head.load(Ordering::Acquire).wrapping_sub(start) as usize <= words.len(),
        DataLoss,
        "a command buffer printed over {} bytes before they could be read; record it again, and wait for it \
         between submissions",
        words.len() * 4
    );
    *tail = start.wrapping_add(run.len() as u32 + 1);
    Ok((run, claimed >= capacity))
}
