//! Recorded work that is ready to submit. It keeps alive all that it refers to.

use super::footprint::{Access, Footprint};
use crate::backend::handles::Encoded;
use crate::backend::{Backend, Commands, Gate, Region};
use crate::base::{AnyRef, Result};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

/// The fields are in the order that they must drop: the back end's form before what it refers to, and imported memory
/// before its owner is told.
pub struct CommandList {
    /// The back end's form of a reusable list, if it has one.
    pub(super) encoded: OnceCell<Option<Arc<Encoded>>>,
    pub(super) commands: SpareCommands,
    pub(super) footprint: Arc<Footprint>,
    pub(super) is_reusable: bool,
    /// Run on the host each time the list has finished, before its semaphores are signalled.
    pub(super) afterwards: Vec<Box<dyn Fn() -> Result<()> + Send + Sync>>,
    /// Memory that was allocated for the list.
    pub(super) scratch: Vec<Region>,
    /// Other memory that it needs, and that no command holds.
    pub(super) regions: Vec<Region>,
    /// Whatever else an encoded form that has no commands refers to.
    pub(super) source: Option<Arc<dyn Send + Sync>>,
    /// The caller's buffers.
    pub(super) owners: Vec<AnyRef>,
}

impl CommandList {
    pub(super) fn new(is_reusable: bool) -> Self {
        static NOTHING: OnceLock<Arc<Footprint>> = OnceLock::new();
        Self {
            encoded: OnceCell::new(),
            // A reusable list may live for ever, and would keep a large array from the others.
            commands: SpareCommands(
                SPARE.try_lock().and_then(|mut spare| spare.pop_if(|_| !is_reusable)).unwrap_or_default(),
            ),
            footprint: NOTHING.get_or_init(Arc::default).clone(),
            is_reusable,
            afterwards: Vec::new(),
            scratch: Vec::new(),
            regions: Vec::new(),
            source: None,
            owners: Vec::new(),
        }
    }

    pub(super) fn of_gate(gate: Gate) -> Arc<Self> {
        let signalled = gate.signals.iter().map(|(timeline, _)| timeline.location);
        let accesses: Vec<_> = signalled.map(|at| Access { range: at..at + 1, is_write: true }).collect();
        let commands = SpareCommands(Commands { gate: Some(Box::new(gate)), ..Commands::default() });
        Arc::new(Self { commands, footprint: Arc::new(Footprint::of(&accesses)), ..Self::new(false) })
    }

    /// Has a list that was recorded to run once, and that nothing else holds, encoded only once however often it runs.
    pub fn make_reusable(self: &mut Arc<Self>) {
        if let Some(list) = Arc::get_mut(self) {
            list.is_reusable |= list.afterwards.is_empty();
        }
    }

    /// Whether the device has anything to do for it.
    pub fn has_work(&self) -> bool {
        !self.commands.items.is_empty() || self.source.is_some()
    }

    /// A reusable list is encoded the first time that this is asked for.
    pub(super) fn encoded(&self, backend: &dyn Backend) -> Result<Option<&Arc<Encoded>>> {
        if self.is_reusable {
            self.encoded.get_or_try_init(|| backend.encode(&self.commands).map(|encoded| encoded.map(Arc::new)))?;
        }
        Ok(self.encoded.get().and_then(Option::as_ref))
    }

    pub(super) fn run_afterwards(&self) -> Result<()> {
        self.afterwards.iter().try_for_each(|work| work())
    }
}

/// Commands whose arrays are kept for the next list, so that recording neither allocates nor faults pages in.
pub struct SpareCommands(Commands);

/// Nothing waits for this lock, which a queue's thread may have been holding when the host forked.
static SPARE: Mutex<Vec<Commands>> = Mutex::new(Vec::new());
const MAX_SPARE: usize = 16;
const MAX_SPARE_COMMANDS: usize = 1 << 14;

impl Drop for SpareCommands {
    fn drop(&mut self) {
        self.0.clear();
        if let Some(mut spare) = SPARE.try_lock()
            && spare.len() < MAX_SPARE
            && (1..=MAX_SPARE_COMMANDS).contains(&self.0.items.capacity())
        {
            spare.push(std::mem::take(&mut self.0));
        }
    }
}

impl std::ops::Deref for SpareCommands {
    type Target = Commands;

    fn deref(&self) -> &Commands {
        &self.0
    }
}

impl std::ops::DerefMut for SpareCommands {
    fn deref_mut(&mut self) -> &mut Commands {
        &mut self.0
    }
}
