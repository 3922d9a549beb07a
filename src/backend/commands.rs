//! Work in the few forms that every back end can run. It owns all that it refers to.

use super::bindings::Bindings;
use super::memory::Region;
use super::resources::{Image, Pipeline, Timeline};
use std::ffi::CStr;
use std::ops::Range;
use std::sync::Arc;

#[derive(Default)]
pub struct Commands {
    /// Those with no barrier between them may run in any order, or at once.
    pub items: Vec<Command>,
    /// What the dispatches bind and push, kept apart so that a dispatch allocates nothing.
    pub bindings: Bindings,
    pub constants: Vec<u8>,
    /// The host may read what they write without a further copy.
    pub writes_for_host: bool,
    /// A list that has one has no items.
    pub gate: Option<Box<Gate>>,
}

/// Where a queue meets the host's own work: what follows waits for `waits`, and `signals` wait for what came before.
#[derive(Default)]
pub struct Gate {
    pub waits: Vec<(Arc<Timeline>, u64)>,
    pub signals: Vec<(Arc<Timeline>, u64)>,
}

/// The names of the debug groups that commands are in, outermost first.
#[derive(Clone, Default, PartialEq)]
pub struct DebugGroups(pub Vec<Arc<CStr>>);

impl DebugGroups {
    /// Becomes `next`, and gives how many groups that ends, and the groups that it then begins.
    pub fn change_to<'a>(&mut self, next: &'a Self) -> (usize, &'a [Arc<CStr>]) {
        let kept = self.0.iter().zip(&next.0).take_while(|(old, new)| Arc::ptr_eq(old, new)).count();
        (std::mem::replace(self, next.clone()).0.len() - kept, &next.0[kept..])
    }
}

impl Commands {
    pub fn dispatches(&self) -> impl Iterator<Item = &Dispatch> {
        self.items.iter().filter_map(|command| match command {
            Command::Dispatch(dispatch) => Some(dispatch),
            _ => None,
        })
    }

    /// Empties it, and keeps its arrays.
    pub fn clear(&mut self) {
        self.items.clear();
        self.bindings.clear();
        self.constants.clear();
        self.writes_for_host = false;
        self.gate = None;
    }
}

pub enum Command {
    /// What follows waits for what came before. The back end works out which accesses are involved.
    Barrier,
    /// Names what follows, for debuggers. A list ends outside every group.
    Groups(DebugGroups),
    /// The region is aligned to 4 bytes.
    Fill(Region, u32),
    Copy {
        source: Region,
        target: Region,
    },
    Dispatch(Dispatch),
    /// Readies a new image, and zeroes it.
    ClearImage(Arc<Image>),
    /// The region holds every texel, tightly packed.
    CopyToImage(Region, Arc<Image>),
    CopyFromImage(Arc<Image>, Region),
}

pub struct Dispatch {
    pub pipeline: Arc<Pipeline>,
    /// In the order of the pipeline's bindings.
    pub bindings: Range<usize>,
    pub constants: Range<usize>,
    pub grid: Grid,
}

#[derive(Clone)]
pub enum Grid {
    Counts([u32; 3]),
    /// Three 32-bit counts, read when the dispatch runs.
    Indirect(Region),
}
