//! The fake device's memory, and the commands that it runs on it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

pub struct Buffer(pub Box<[AtomicU8]>);

/// Every kernel does the same: see [`kernel`].
pub struct Pipeline;

#[derive(Clone)]
pub struct Span(pub Arc<Buffer>, pub Range<usize>);

#[derive(Clone)]
pub enum Step {
    Barrier,
    Fill(Span, u32),
    Copy { source: Span, target: Span },
    Dispatch { constants: Vec<u8>, reads: Vec<Span>, writes: Vec<Span> },
}

/// What a kernel writes to each binding, given its constants followed by all that it reads.
pub fn kernel(input: &[u8]) -> impl Iterator<Item = u8> + use<> {
    let hash = *blake3::hash(input).as_bytes();
    hash.into_iter().cycle()
}

impl Span {
    pub fn read(&self) -> Vec<u8> {
        self.0.0[self.1.clone()].iter().map(|byte| byte.load(Ordering::Relaxed)).collect()
    }

    pub fn write(&self, bytes: impl IntoIterator<Item = u8>) {
        self.0.0[self.1.clone()].iter().zip(bytes).for_each(|(place, byte)| place.store(byte, Ordering::Relaxed));
    }
}

impl Step {
    pub fn run(&self) {
        match self {
            Self::Barrier => {}
            Self::Fill(target, word) => target.write(word.to_le_bytes().into_iter().cycle()),
            Self::Copy { source, target } => target.write(source.read()),
            Self::Dispatch { constants, reads, writes } => {
                let input: Vec<_> = constants.iter().copied().chain(reads.iter().flat_map(Span::read)).collect();
                writes.iter().for_each(|target| target.write(kernel(&input)));
            }
        }
    }
}
