//! Orders a list's commands by the bytes that they touch.
//!
//! The caller's barriers cut a list into epochs. A command must wait for one of an earlier epoch only if they conflict:
//! they touch the same byte, and one of them writes it. So each command gets the lowest level that is above all of
//! those, and barriers go only between levels. Commands of one epoch never wait for each other, as the caller asked, but
//! those that conflict keep their order.

use crate::backend::{Command, Commands, DebugGroups};
use crate::device::footprint::{Access, Footprint, collect_accesses};
use std::cell::RefCell;
use std::mem::replace;
use std::ops::Range;

/// Commands move only within a window of this many commands and accesses, so each costs a bounded time.
const WINDOW: usize = 1024;
/// A thread keeps its working arrays unless they have grown past this.
const MAX_KEPT: usize = 1 << 14;

/// A command that does work.
pub struct Step {
    pub epoch: usize,
    /// In the array of all accesses.
    pub accesses: Range<usize>,
}

/// Reorders the commands, and replaces their barriers.
pub fn order(list: &mut Commands) -> Footprint {
    thread_local!(static ARRAYS: RefCell<(Vec<Step>, Vec<Access>)> = RefCell::default());
    // A host may record while its thread is ending.
    let (mut steps, mut accesses) = ARRAYS.try_with(RefCell::take).unwrap_or_default();
    let mut epoch = 0;
    for command in &list.items {
        let first = accesses.len();
        collect_accesses(list, command, &mut accesses);
        match command {
            Command::Barrier => epoch += 1,
            Command::Groups(_) => {}
            _ => steps.push(Step { epoch, accesses: first..accesses.len() }),
        }
    }
    if !is_settled(&steps, &accesses) {
        regroup(&mut list.items, levels(&steps, &accesses));
    }
    let footprint = Footprint::of(&accesses);
    if steps.capacity().max(accesses.capacity()) <= MAX_KEPT {
        steps.clear();
        accesses.clear();
        ARRAYS.try_with(|arrays| arrays.replace((steps, accesses))).ok();
    }
    footprint
}

/// Sorts the steps by their levels. Each stays in its debug groups.
fn regroup(items: &mut Vec<Command>, levels: Vec<usize>) {
    let (mut groups, mut leveled, mut levels) =
        (vec![DebugGroups::default()], Vec::with_capacity(levels.len()), levels.into_iter());
    for command in items.drain(..) {
        match command {
            Command::Barrier => {}
            Command::Groups(entered) => groups.push(entered),
            step => leveled.push((levels.next().unwrap_or_default(), groups.len() - 1, step)),
        }
    }
    leveled.sort_by_key(|(level, ..)| *level);
    let (mut current_level, mut current_group) = (0, 0);
    for (level, group, command) in leveled {
        items.extend((replace(&mut current_level, level) != level).then_some(Command::Barrier));
        items.extend((replace(&mut current_group, group) != group).then(|| Command::Groups(groups[group].clone())));
        items.push(command);
    }
    items.extend((current_group != 0).then(|| Command::Groups(DebugGroups::default())));
}

/// Whether it is quick to see that nothing can change: there is one epoch, or each command waits for the one before.
fn is_settled(steps: &[Step], accesses: &[Access]) -> bool {
    const FEW: usize = 8;
    let first_few = |step: &Step| accesses[step.accesses.clone()].iter().take(FEW);
    let is_link = |pair: &[Step]| {
        pair[0].epoch < pair[1].epoch
            && first_few(&pair[0]).any(|earlier| first_few(&pair[1]).any(|later| earlier.conflicts_with(later)))
    };
    steps.first().map(|step| step.epoch) == steps.last().map(|step| step.epoch) || steps.windows(2).all(is_link)
}

/// Each step's level.
pub fn levels(mut steps: &[Step], accesses: &[Access]) -> Vec<usize> {
    let mut levels = Vec::with_capacity(steps.len());
    // The highest level so far, and an epoch that none of that level's commands is earlier than.
    let (mut top, mut top_epoch) = (0, steps.first().map_or(0, |step| step.epoch));
    while let Some(first) = steps.first() {
        let fitting = steps.iter().take(WINDOW).take_while(|step| step.accesses.end - first.accesses.start <= WINDOW);
        let (window, rest) = steps.split_at(fitting.count().max(1));
        // What earlier windows touched is forgotten, so this one follows them unless it has their epoch.
        if !levels.is_empty() && window[window.len() - 1].epoch != top_epoch {
            (top, top_epoch) = (top + 1, first.epoch);
        }
        let (base, mut marks) = (top, Marks::new(window, accesses));
        for step in window {
            levels.push(base + marks.place(step, accesses));
            top = top.max(levels[levels.len() - 1]);
        }
        steps = rest;
    }
    levels
}

/// The latest use of a segment: its level plus one in the high half, and in the low half the complement of its epoch's
/// number in the window. So the greatest mark has the highest level and, within that, the earliest epoch.
type Mark = u32;

/// What a window's commands have done to each segment between the ends of their ranges.
struct Marks {
    ends: Vec<u64>,
    written: Vec<Mark>,
    /// Read or written.
    used: Vec<Mark>,
    /// The latest step's epoch, and its number in the window.
    epoch: usize,
    epoch_number: u16,
    /// The segments of the step in hand, each with whether it writes them.
    spans: Vec<(Range<usize>, bool)>,
}

impl Marks {
    fn new(window: &[Step], accesses: &[Access]) -> Self {
        let all = &accesses[window[0].accesses.start..window[window.len() - 1].accesses.end];
        let mut ends: Vec<_> = all.iter().flat_map(|access| [access.range.start, access.range.end]).collect();
        ends.sort_unstable();
        ends.dedup();
        let (written, used) = (vec![0; ends.len()], vec![0; ends.len()]);
        Self { ends, written, used, epoch: window[0].epoch, epoch_number: 0, spans: Vec::new() }
    }

    /// Gives the next step its level in the window, and marks what it touches.
    fn place(&mut self, step: &Step, accesses: &[Access]) -> usize {
        self.epoch_number += u16::from(replace(&mut self.epoch, step.epoch) != step.epoch);
        let segment = |location| self.ends.partition_point(|&end| end < location);
        let span = |access: &Access| (segment(access.range.start)..segment(access.range.end), access.is_write);
        self.spans.clear();
        self.spans.extend(accesses[step.accesses.clone()].iter().map(span));

        let conflicts = self.spans.iter().map(|(span, is_write)| {
            let marks = if *is_write { &self.used } else { &self.written };
            marks[span.clone()].iter().fold(0, |latest, &mark| latest.max(mark))
        });
        let latest = conflicts.max().unwrap_or(0);
        let is_of_this_epoch = latest != 0 && latest as u16 == !self.epoch_number;
        let level = (latest >> 16) - u32::from(is_of_this_epoch);

        let mark = (level + 1) << 16 | u32::from(!self.epoch_number);
        let raise = |marks: &mut [Mark]| marks.iter_mut().for_each(|old| *old = mark.max(*old));
        for (span, is_write) in &self.spans {
            raise(&mut self.used[span.clone()]);
            if *is_write {
                raise(&mut self.written[span.clone()]);
            }
        }
        level as usize
    }
}
