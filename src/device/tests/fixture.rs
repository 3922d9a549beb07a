//! A fake device with some memory, and commands for it that a host can model.

use crate::Options;
use crate::backend::fake::{Fake, Random, objects};
use crate::backend::{Command, Grid, MemoryClass, Pipeline, Region};
use crate::base::{Result, time};
use crate::device::memory::{Bound, Slice};
use crate::device::queue::{self, Order, Semaphore, Timepoint, Work, Worker};
use crate::device::record::Resource;
use crate::device::{CommandList, Gpu, Queue, Recorder};
use crate::program::{Program, Slot, SpecValues};
use std::ops::Range;
use std::sync::Arc;

pub const SIZE: usize = 256;

const SOURCE: &str = "
    @group(0) @binding(0) var<storage> source: array<u32>;
    @group(0) @binding(1) var<storage, read_write> result: array<u32>;
    var<immediate> salt: u32;
    @compute @workgroup_size(1) fn main() { result[0] += source[0] + salt; }";

#[derive(Clone, Debug)]
pub enum Action {
    Fill(Range<usize>, u8),
    Copy(Range<usize>, usize),
    /// It reads both ranges, and writes the second.
    Dispatch(Range<usize>, Range<usize>, u32),
}

pub struct Fixture {
    pub fake: Arc<Fake>,
    pub queue: Arc<Queue>,
    /// It starts as zeros.
    pub memory: Region,
    pub pipeline: Arc<Pipeline>,
    _worker: Worker,
}

pub fn random_range(random: &mut Random) -> Range<usize> {
    let longest = if random.below(8) == 0 { 16 } else { 3 };
    let length = 4 * (1 + random.below(longest));
    let start = 4 * random.below((SIZE - length) / 4 + 1);
    start..start + length
}

impl Action {
    pub fn random(random: &mut Random) -> Self {
        let (one, other) = (random_range(random), random_range(random));
        let can_copy = other.start + one.len() <= SIZE && one.start.abs_diff(other.start) >= one.len();
        match random.below(4) {
            0 => Self::Fill(one, random.below(256) as u8),
            1 if can_copy => Self::Copy(one, other.start),
            _ => Self::Dispatch(one, other, random.below(1 << 30) as u32),
        }
    }

    pub fn apply(&self, model: &mut [u8]) {
        match self.clone() {
            Self::Fill(target, byte) => model[target].fill(byte),
            Self::Copy(source, target) => model.copy_within(source, target),
            Self::Dispatch(source, target, salt) => {
                let output = objects::kernel(&[&salt.to_le_bytes(), &model[source], &model[target.clone()]].concat());
                model[target].iter_mut().zip(output).for_each(|(place, byte)| *place = byte);
            }
        }
    }
}

pub fn barriers(list: &CommandList) -> usize {
    list.commands.items.iter().filter(|command| matches!(command, Command::Barrier)).count()
}

impl Fixture {
    pub fn new() -> Self {
        Self::on(Fake::new(0, true, true))
    }

    pub fn on(fake: Arc<Fake>) -> Self {
        let gpu = Gpu::new(fake.clone(), Options::default());
        let program = Arc::new(Program::load(SOURCE.as_bytes(), None, &gpu.options).unwrap());
        let pipeline = gpu.compile(&program, 0, &SpecValues::new()).unwrap();
        // In host memory, fills and copies are commands on any device.
        let memory =
            gpu.allocate(if gpu.properties().software { MemoryClass::Device } else { MemoryClass::Host }, SIZE);
        let queue = Queue::new(gpu);
        Self { fake, memory: memory.unwrap(), pipeline, _worker: Worker::start(queue.clone()).unwrap(), queue }
    }

    pub fn part(&self, range: &Range<usize>) -> Region {
        self.memory.part(range.start, range.len())
    }

    pub fn record(&self, recorder: &mut Recorder, action: &Action) {
        match action {
            Action::Fill(target, byte) => recorder.fill(&self.part(target), &[*byte]),
            Action::Copy(source, to) => recorder.copy(&self.part(source), &self.memory.part(*to, source.len())),
            Action::Dispatch(source, target, salt) => {
                let bound = [source, target].map(|range| Resource::Buffer(Bound::own(self.part(range))));
                let find = |slot: Slot| bound.get(slot.binding as usize);
                recorder.dispatch(&self.pipeline, find, &salt.to_le_bytes(), Grid::Counts([1; 3]))
            }
        }
        .unwrap()
    }

    /// With a barrier after each command.
    pub fn list(&self, actions: &[Action], is_reusable: bool) -> Arc<CommandList> {
        let mut recorder = Recorder::new(self.queue.gpu.clone(), is_reusable);
        for action in actions {
            self.record(&mut recorder, action);
            recorder.barrier();
        }
        recorder.finish()
    }

    /// Gives the timepoint of its end.
    pub fn submit(&self, order: Order, waits: &[Timepoint], actions: &[Action]) -> Timepoint {
        let (done, work) = (Timepoint::new(&Semaphore::new(0), 1), Work::Lists([self.list(actions, false)].into()));
        self.queue.submit(order, waits.into(), [done.clone()].into_iter().collect(), work);
        done
    }

    pub fn read_by(&self, range: Range<usize>, deadline: time::Time) -> Result<Vec<u8>> {
        let mut bytes = vec![0; range.len()];
        self.queue.read(Slice::own(&self.part(&range)), &mut bytes, deadline).map(|()| bytes)
    }

    pub fn read(&self, range: Range<usize>) -> Vec<u8> {
        self.read_by(range, patience()).unwrap()
    }

    pub fn hold(&self, is_held: [bool; 2]) {
        self.fake.state().is_held = is_held;
    }
}

impl Drop for Fixture {
    /// The worker waits for running work.
    fn drop(&mut self) {
        self.hold([false; 2]);
    }
}

/// A deadline that only a hang reaches.
pub fn patience() -> time::Time {
    time::deadline_after(60_000_000_000)
}

/// A deadline by which work that can finish very probably has.
pub fn briefly() -> time::Time {
    time::deadline_after(30_000_000)
}

pub fn finish(done: &Timepoint) -> Result<()> {
    queue::finish(done, patience())
}
