//! Submitting a command buffer that has a binding table.
//!
//! The ranges in the table decide the descriptors and the barriers. When a table names the same memory as a recent
//! one, which it does whenever the pool hands a range out again, the list that was encoded for it is used again.

use super::player::{Call, Operand, Player, Table};
use crate::backend::Region;
use crate::backend::handles::Encoded;
use crate::base::Result;
use crate::device::footprint::Footprint;
use crate::device::memory::Slice;
use crate::device::{CommandList, Gpu};
use smallvec::SmallVec;
use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

const RECENT_TABLES: usize = 16;

pub struct Replays {
    /// The latest first, each with its encoding if it has come twice.
    recent: VecDeque<(Key, Option<Encoding>)>,
    calls: Arc<Vec<Call>>,
    /// Those that the calls use.
    slots: Vec<u32>,
}

type Key = SmallVec<[SlotKey; 8]>;

#[derive(PartialEq)]
struct SlotKey {
    /// By its block's id, which no later block has.
    start: u64,
    length: usize,
    is_writable: bool,
}

/// It keeps none of the table's memory, which the host is free to release.
struct Encoding {
    encoded: Arc<Encoded>,
    footprint: Arc<Footprint>,
    scratch: Vec<Region>,
}

impl SlotKey {
    fn of(slice: &Slice) -> Self {
        let start = slice.whole.block().id + (slice.whole.offset + slice.offset) as u64;
        Self { start, length: slice.length, is_writable: slice.is_writable }
    }
}

impl Replays {
    pub fn new(calls: Vec<Call>) -> Self {
        let operands = calls.iter().flat_map(|call| match call {
            Call::Fill(it, _) | Call::Update(_, it) | Call::Bind(_, it) | Call::DispatchIndirect(_, it) => {
                [Some(it), None]
            }
            Call::Copy(source, target) => [Some(source), Some(target)],
            Call::Barrier
            | Call::BeginGroup(_)
            | Call::EndGroup
            | Call::Constants(..)
            | Call::Dispatch(..)
            | Call::Prepared(_) => [None, None],
        });
        let slots = operands.filter_map(|operand| match operand? {
            Operand::Slot { slot, .. } => Some(*slot),
            Operand::Buffer(_) => None,
        });
        Self {
            slots: slots.collect::<BTreeSet<_>>().into_iter().collect(),
            calls: calls.into(),
            recent: VecDeque::new(),
        }
    }

    pub fn play(&self, gpu: &Arc<Gpu>, table: &Table, is_reusable: bool) -> Result<Arc<CommandList>> {
        let mut player = Player::new(gpu, is_reusable);
        self.calls.iter().try_for_each(|call| player.play(call, table))?;
        Ok(player.recorder.finish())
    }

    pub fn list(&mut self, gpu: &Arc<Gpu>, table: &Table) -> Result<Arc<CommandList>> {
        let slices = self.slots.iter().map(|&slot| table(slot)).collect::<Result<SmallVec<[_; 8]>>>()?;
        let key: Key = slices.iter().map(SlotKey::of).collect();
        let known = self.recent.iter().position(|(recent, _)| *recent == key).and_then(|at| self.recent.remove(at));
        let (list, encoding) = match known.map(|(_, encoding)| encoding) {
            // Most tables come once, and a list that is encoded in pieces starts sooner.
            None => (self.play(gpu, table, false)?, None),
            Some(None) => {
                let list = self.play(gpu, table, true)?;
                let encoding = Encoding::of(gpu, &list)?;
                (list, encoding)
            }
            Some(Some(encoding)) => (self.reuse(&encoding, &slices), Some(encoding)),
        };
        self.recent.truncate(RECENT_TABLES - 1);
        self.recent.push_front((key, encoding));
        Ok(list)
    }

    fn reuse(&self, encoding: &Encoding, slices: &[Slice]) -> Arc<CommandList> {
        Arc::new(CommandList {
            encoded: Some(encoding.encoded.clone()).into(),
            footprint: encoding.footprint.clone(),
            scratch: encoding.scratch.clone(),
            regions: slices.iter().map(|slice| slice.region()).collect(),
            source: Some(self.calls.clone()),
            owners: slices.iter().filter_map(|slice| Some(slice.owner?.retain())).collect(),
            ..CommandList::new(true)
        })
    }
}

impl Encoding {
    /// None where the back end cannot reuse commands, or the host has work to do after each run.
    fn of(gpu: &Gpu, list: &CommandList) -> Result<Option<Self>> {
        if !list.afterwards.is_empty() {
            return Ok(None);
        }
        let encoded = list.encoded(&*gpu.backend)?.cloned();
        Ok(encoded.map(|encoded| Self { encoded, footprint: list.footprint.clone(), scratch: list.scratch.clone() }))
    }
}
