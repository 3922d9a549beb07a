//! A back end for tests, which completes, delays and fails work on command.
//!
//! It runs one command at a time, chosen by a seed from all those on any queue that no barrier or semaphore holds back.
//! So it takes every liberty that a GPU may, and a missing barrier gives wrong bytes.

pub mod objects;

use super::serials::device_lost;
use super::{
    Abilities, Backend, Block, BlockRequest, Command, Commands, CompileRequest, Compiled, Descriptor, ImageShape,
    MAX_QUEUES, Mapping, MemoryClass, Properties, Region, Submission, Timer, handles,
};
use crate::base::Result;
use crate::program::{ImageFormat, SamplerState};
use objects::{Buffer, Span, Step};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::time::Duration;

/// A xorshift generator.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self((seed + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % limit
    }
}

pub struct Fake {
    state: Mutex<State>,
    changed: Condvar,
    properties: Properties,
}

pub struct State {
    /// A queue that is held runs nothing.
    pub is_held: [bool; MAX_QUEUES],
    pub fails_next_submission: bool,
    pub is_lost: bool,
    /// How many there have been.
    pub submitted: [u64; MAX_QUEUES],
    pub encodings: usize,
    completed: [u64; MAX_QUEUES],
    pending: [VecDeque<Pending>; MAX_QUEUES],
    random: Random,
}

struct Pending {
    waits: [u64; MAX_QUEUES],
    steps: Vec<Step>,
}

fn span(region: &Region) -> Span {
    Span(region.block().handle.fake().clone(), region.offset..region.end())
}

fn steps(list: &Commands) -> Vec<Step> {
    let step = |command: &Command| match command {
        Command::Barrier => Step::Barrier,
        Command::Fill(target, word) => Step::Fill(span(target), *word),
        Command::Copy { source, target } => Step::Copy { source: span(source), target: span(target) },
        Command::Dispatch(dispatch) => {
            let objects::Pipeline = dispatch.pipeline.handle.fake();
            let (mut reads, mut writes) = (Vec::new(), Vec::new());
            for (binding, bound) in dispatch.pipeline.bindings.iter().zip(&list.bindings[dispatch.bindings.clone()]) {
                let Descriptor::Buffer(region) = bound else { panic!("the fake device has only buffers") };
                reads.extend(binding.reads.then(|| span(region)));
                writes.extend(binding.writes.then(|| span(region)));
            }
            Step::Dispatch { constants: list.constants[dispatch.constants.clone()].into(), reads, writes }
        }
        _ => panic!("the fake device has no images"),
    };
    list.items.iter().map(step).collect()
}

impl State {
    /// The submission and position of each step that may run now.
    fn runnable(&self, queue: usize) -> Vec<(usize, usize)> {
        let mut found = Vec::new();
        let may_start = |pending: &&Pending| pending.waits.iter().zip(self.completed).all(|(&wait, done)| done >= wait);
        for (index, pending) in self.pending[queue].iter().take_while(may_start).enumerate() {
            for (position, step) in pending.steps.iter().enumerate() {
                match step {
                    Step::Barrier if found.is_empty() => return vec![(index, position)],
                    Step::Barrier => return found,
                    _ => found.push((index, position)),
                }
            }
        }
        found
    }

    /// Runs one step, and says whether there was one.
    fn advance(&mut self) -> bool {
        let queues = (0..MAX_QUEUES).filter(|&queue| !self.is_held[queue]);
        let choices: Vec<_> =
            queues.flat_map(|queue| self.runnable(queue).into_iter().map(move |it| (queue, it))).collect();
        if choices.is_empty() {
            return false;
        }
        let (queue, (index, position)) = choices[self.random.below(choices.len())];
        self.pending[queue][index].steps.remove(position).run();
        while self.pending[queue].pop_front_if(|pending| pending.steps.is_empty()).is_some() {
            self.completed[queue] += 1;
        }
        true
    }
}

impl Fake {
    /// Without `unified_memory` nothing is mapped, as on WebGPU. A device that is not `software` has threads spin.
    pub fn new(seed: u64, unified_memory: bool, software: bool) -> Arc<Self> {
        let state = State {
            is_held: [false; _],
            fails_next_submission: false,
            is_lost: false,
            submitted: [0; _],
            encodings: 0,
            completed: [0; _],
            pending: Default::default(),
            random: Random::new(seed),
        };
        let properties = Properties {
            name: "a fake".into(),
            kind: crate::BackendKind::Vulkan,
            api: "nothing",
            is_hosts: false,
            software,
            workarounds: Default::default(),
            needs_readback_blocks: false,
            max_workgroup_subgroups: u32::MAX,
            unified_memory,
            queue_count: MAX_QUEUES,
            has_timestamps: false,
            binds_whole_words: false,
            features: Default::default(),
            subgroup_size: 32,
            subgroup_sizes: 32..=32,
            max_workgroup_count: [65_535; 3],
            max_workgroup_size: [256; 3],
            max_invocations: 256,
            max_workgroup_memory: 16 << 10,
            max_push_constant_size: 128,
            max_storage_bindings: 8,
            max_uniform_bindings: 8,
            max_image_bindings: 0,
            max_image_size: [0; 3],
            max_image_layers: 0,
            max_allocation_size: 64 << 20,
            max_storage_size: 64 << 20,
            max_uniform_size: 64 << 10,
            storage_alignment: 4,
            uniform_alignment: 4,
            copy_alignment: 1,
            has_fill: true,
            import_alignment: None,
        };
        Arc::new(Self { state: state.into(), changed: Condvar::new(), properties })
    }

    /// For a test to read or change. Threads that wait for the device look again afterwards.
    pub fn state(&self) -> MutexGuard<'_, State> {
        let state = self.state.lock();
        self.changed.notify_all();
        state
    }
}

impl Backend for Fake {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn create_block(&self, BlockRequest { size, class, .. }: BlockRequest) -> Result<Block> {
        let buffer = Arc::new(Buffer(std::iter::repeat_with(AtomicU8::default).take(size).collect()));
        let mapping = Mapping { start: NonNull::from(&*buffer.0).cast(), is_cached: true };
        Ok(Block::new(handles::Buffer::Fake(buffer), size, class, self.properties.unified_memory.then_some(mapping)))
    }

    unsafe fn import_block(&self, _: *mut u8, _: usize) -> Result<Block> {
        fail!(Unavailable, "the fake device imports nothing")
    }

    unsafe fn write(&self, target: &Region, bytes: &[u8]) -> Result<()> {
        assert!(self.properties.unified_memory || target.block().class != MemoryClass::Device);
        span(target).write(bytes.iter().copied());
        Ok(())
    }

    unsafe fn read(&self, source: &Region, bytes: &mut [u8]) -> Result<()> {
        assert!(self.properties.unified_memory || source.block().class != MemoryClass::Device);
        bytes.copy_from_slice(&span(source).read());
        Ok(())
    }

    fn create_image(&self, _: &ImageShape) -> Result<(handles::Image, Abilities)> {
        fail!(Unavailable, "the fake device has no images")
    }

    fn create_sampler(&self, _: SamplerState) -> Result<handles::Sampler> {
        fail!(Unavailable, "the fake device has no samplers")
    }

    fn create_texels(&self, _: &Region, _: ImageFormat) -> Result<(handles::Texels, Abilities)> {
        fail!(Unavailable, "the fake device has no texel buffers")
    }

    fn compile(&self, request: &CompileRequest) -> Result<Compiled> {
        let entry = request.program.entry_point(request.entry)?;
        let handle = handles::Pipeline::Fake(objects::Pipeline);
        Ok(Compiled {
            handle,
            constants: entry.constants,
            push_constant_size: entry.push_constant_size,
            needs_direct_counts: false,
        })
    }

    fn encode(&self, commands: &Commands) -> Result<Option<handles::Encoded>> {
        self.state().encodings += 1;
        Ok(Some(handles::Encoded::Fake([vec![Step::Barrier], steps(commands)].concat())))
    }

    unsafe fn submit(&self, submission: &Submission) -> Result<()> {
        let mut state = self.state();
        ensure!(
            !std::mem::take(&mut state.fails_next_submission),
            ResourceExhausted,
            "the fake device is out of memory"
        );
        assert!(submission.waits.iter().zip(state.submitted).all(|(&wait, submitted)| wait <= submitted));
        let mut all = Vec::new();
        for batch in submission.batches {
            all.extend(batch.needs_barrier.then_some(Step::Barrier));
            all.extend(batch.encoded.map_or_else(|| steps(batch.commands), |encoded| encoded.fake().clone()));
        }
        state.pending[submission.queue].push_back(Pending { waits: submission.waits, steps: all });
        state.submitted[submission.queue] += 1;
        Ok(())
    }

    unsafe fn submit_timed(&self, _: &Submission) -> Result<Timer> {
        fail!(Unavailable, "the fake device has no timestamps")
    }

    fn submitted(&self, queue: usize) -> u64 {
        self.state.lock().submitted[queue]
    }

    fn completed(&self, queue: usize) -> Result<u64> {
        let mut state = self.state.lock();
        if state.random.below(4) == 0 && state.advance() {
            self.changed.notify_all();
        }
        if state.is_lost { Err(device_lost()) } else { Ok(state.completed[queue]) }
    }

    fn wait(&self, queue: usize, serial: u64, timeout: Duration) {
        let mut state = self.state();
        while state.completed[queue] < serial && !state.is_lost {
            if !state.advance() {
                self.changed.wait_for(&mut state, timeout);
                return;
            }
        }
    }

    fn trim(&self) {}
}
