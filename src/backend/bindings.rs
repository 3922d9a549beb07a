//! What a command list's dispatches bind.
//!
//! Thousands of bindings usually share a few allocations, and counting a reference for each was the
//! largest cost of recording. So the bindings are uncounted copies, and each allocation is held once.

use super::memory::Region;
use super::resources::{Image, Sampler, Texels};
use std::mem::ManuallyDrop;
use std::sync::Arc;

/// Enough to catch a working set, at a cost that does not grow with it.
const RECENT: usize = 8;

/// What a dispatch has at one binding. The layers above know more about a buffer than its region.
#[derive(Clone)]
pub enum Descriptor<Buffer = Region> {
    Buffer(Buffer),
    Image(Arc<Image>),
    Sampler(Arc<Sampler>),
    Combined(Arc<Image>, Arc<Sampler>),
    Texels(Arc<Texels>),
}

#[derive(Default)]
pub struct Bindings {
    copies: Vec<ManuallyDrop<Descriptor>>,
    /// Holds every object that a copy points to.
    owners: Vec<Descriptor>,
}

impl Bindings {
    pub fn push(&mut self, descriptor: Descriptor) {
        // SAFETY: the copy is never dropped, and goes no later than the original.
        self.copies.push(ManuallyDrop::new(unsafe { std::ptr::read(&descriptor) }));
        self.owners.push(descriptor);
    }

    /// Pushes the first `length` bytes of `region`.
    pub fn push_buffer(&mut self, region: &Region, length: usize) {
        let holds = |owner: &Descriptor| matches!(owner, Descriptor::Buffer(held) if held.shares_allocation(region));
        if !self.owners.iter().rev().take(RECENT).any(holds) {
            self.owners.push(Descriptor::Buffer(region.clone()));
        }
        // SAFETY: the copy is never dropped, and an owner holds its allocation for as long as it lasts.
        let mut copy = unsafe { std::ptr::read(region) };
        copy.length = length;
        self.copies.push(ManuallyDrop::new(Descriptor::Buffer(copy)));
    }

    pub fn replace(&mut self, index: usize, region: &Region) {
        self.push_buffer(region, region.length);
        self.copies.swap_remove(index);
    }

    pub fn clear(&mut self) {
        self.copies.clear();
        self.owners.clear();
    }
}

impl std::ops::Deref for Bindings {
    type Target = [Descriptor];

    fn deref(&self) -> &[Descriptor] {
        // SAFETY: `ManuallyDrop` is transparent.
        unsafe { std::slice::from_raw_parts(self.copies.as_ptr().cast(), self.copies.len()) }
    }
}
