//! The scheduler's state: the work that has been admitted and may not have finished, and the host's own accesses.

use crate::backend::{MAX_QUEUES, Timer};
use crate::base::{Error, Result};
use crate::device::CommandList;
use crate::device::footprint::{Access, Footprint};
use smallvec::SmallVec;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

pub type Lists = SmallVec<[Arc<CommandList>; 1]>;

/// A flight, by its place on its lane. Numbers count from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    pub lane: usize,
    pub number: u64,
}

/// A number for each lane, which stands for that flight and all before it there.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Frontier(pub [u64; MAX_QUEUES]);

impl Frontier {
    /// It covers every flight.
    pub const END: Self = Self([u64::MAX; _]);

    pub fn include(&mut self, other: impl Into<Self>) {
        self.0.iter_mut().zip(other.into().0).for_each(|(own, other)| *own = other.max(*own));
    }

    pub fn covers(&self, other: Self) -> bool {
        self.0.iter().zip(other.0).all(|(&own, other)| own >= other)
    }

    pub fn tickets(self) -> impl Iterator<Item = Ticket> {
        self.0.into_iter().enumerate().filter(|&(_, number)| number > 0).map(|(lane, number)| Ticket { lane, number })
    }
}

impl From<Ticket> for Frontier {
    fn from(ticket: Ticket) -> Self {
        Self(std::array::from_fn(|lane| if lane == ticket.lane { ticket.number } else { 0 }))
    }
}

/// A list that was submitted with timestamps.
pub struct Timed {
    pub list: Arc<CommandList>,
    pub timer: Timer,
    pub submitted: Instant,
}

/// Lists that run one after another.
pub struct Flight {
    /// Empty once they have been taken for submission. Their owner keeps them until they finish.
    pub lists: Lists,
    pub footprint: Arc<Footprint>,
    /// On each lane, the latest earlier flight that it conflicts with.
    pub after: Frontier,
    /// Its place among all flights and host accesses.
    pub admitted: u64,
    /// The back end's serial that finishes it, once it is submitted.
    pub serial: u64,
    pub is_timed: bool,
    /// A thread is blocked until it finishes. Such flights may share a submission.
    pub is_call: bool,
}

/// The flights of one of the back end's queues. Each is in turn admitted, taken, submitted and finished.
#[derive(Default)]
pub struct Lane {
    /// Those that have not finished.
    pub flights: VecDeque<Flight>,
    pub finished: u64,
    pub submitted: u64,
    /// More than `submitted` while a thread is in the back end.
    pub taken: u64,
    /// How many flights shared the latest submission.
    pub last_group: u64,
    /// The latest flight that waits for the host's own work.
    gated: u64,
}

impl Lane {
    pub fn admitted(&self) -> u64 {
        self.finished + self.flights.len() as u64
    }

    pub fn is_gated(&self) -> bool {
        self.gated > self.finished
    }

    /// None once it has finished.
    pub fn flight(&self, number: u64) -> Option<&Flight> {
        self.flights.get(number.checked_sub(self.finished + 1)? as usize)
    }

    /// The flights after the first `skipped`.
    pub fn after(&mut self, skipped: u64) -> impl Iterator<Item = &mut Flight> {
        self.flights.range_mut((skipped - self.finished) as usize..)
    }

    pub fn finish_through(&mut self, serial: u64) {
        while self.finished < self.submitted && self.flights.pop_front_if(|flight| flight.serial <= serial).is_some() {
            self.finished += 1;
        }
    }
}

#[derive(Default)]
pub struct Flights {
    pub lanes: SmallVec<[Lane; MAX_QUEUES]>,
    /// Copies that threads are making through mappings, each with its place among the flights.
    pub host_accesses: Vec<(u64, Access)>,
    /// Counts flights and host accesses.
    pub admitted: u64,
    /// For the few flights that failed or were timed, until their owners ask.
    pub outcomes: BTreeMap<Ticket, Result<Vec<Timed>>>,
    pub lost: Option<Error>,
}

impl Flights {
    /// On each lane, the latest flight whose footprint is wanted.
    pub fn latest(&self, is_wanted: impl Fn(&Footprint) -> bool) -> Frontier {
        let mut latest = Frontier::default();
        for (lane, number) in self.lanes.iter().zip(&mut latest.0) {
            let position = lane.flights.iter().rposition(|flight| is_wanted(&flight.footprint));
            *number = position.map_or(0, |position| lane.finished + 1 + position as u64);
        }
        latest
    }

    pub fn finished(&self) -> Frontier {
        Frontier(std::array::from_fn(|lane| self.lanes.get(lane).map_or(0, |lane| lane.finished)))
    }

    /// `follows` is what the caller's semaphores put before it. Footprints keep that order wherever it matters, but for
    /// the host's own work, which has none. So it counts only at a gate, and behind one.
    pub fn admit(
        &mut self,
        lists: Lists,
        footprint: Arc<Footprint>,
        follows: Frontier,
        is_timed: bool,
        is_call: bool,
    ) -> Ticket {
        let mut after = self.latest(|earlier| earlier.conflicts_with(&footprint));
        let mut gates = lists.iter().filter_map(|list| list.commands.gate.as_ref()).peekable();
        if gates.peek().is_some() || self.lanes.iter().any(Lane::is_gated) {
            follows.tickets().filter(|it| it.number > self.lanes[it.lane].finished).for_each(|it| after.include(it));
        }
        let lane = self.choose_lane(after);
        if gates.any(|gate| !gate.waits.is_empty()) {
            self.lanes[lane].gated = self.lanes[lane].admitted() + 1;
        }
        self.admitted += 1;
        let flight = Flight { lists, footprint, after, admitted: self.admitted, serial: 0, is_timed, is_call };
        self.lanes[lane].flights.push_back(flight);
        Ticket { lane, number: self.lanes[lane].admitted() }
    }

    /// Work follows the latest that it conflicts with, since a barrier is cheaper than a semaphore. Other work joins calls
    /// that are gathering on a lane with nothing running, or takes an idle lane, or else the one that has been busy for
    /// the shortest time. It avoids a lane that waits for the host.
    fn choose_lane(&self, after: Frontier) -> usize {
        let admitted = |ticket: &Ticket| self.lanes[ticket.lane].flight(ticket.number).map(|flight| flight.admitted);
        let merit = |index: &usize| match (&self.lanes[*index], self.lanes[*index].flights.front()) {
            (lane, _) if lane.is_gated() => 0,
            (lane, Some(oldest)) if oldest.is_call && lane.taken == lane.finished => u64::MAX,
            (_, Some(oldest)) => oldest.admitted,
            (_, None) => u64::MAX - 1,
        };
        let conflicting = after.tickets().max_by_key(admitted).map(|ticket| ticket.lane);
        conflicting.or_else(|| (0..self.lanes.len()).rev().max_by_key(merit)).unwrap_or(0)
    }

    /// Another lane with a flight that this one must follow, and that has not been submitted.
    fn unsubmitted_before(&self, flight: &Flight, lane: usize) -> Option<usize> {
        let is_unsubmitted = |it: &Ticket| it.lane != lane && self.lanes[it.lane].submitted < it.number;
        flight.after.tickets().find(is_unsubmitted).map(|ticket| ticket.lane)
    }

    fn waits_for_host(&self, flight: &Flight) -> bool {
        let mut earlier = self.host_accesses.iter().filter(|(admitted, _)| *admitted < flight.admitted);
        earlier.any(|(_, access)| flight.footprint.conflicts_with_access(access))
    }

    /// The lane whose next flight should be submitted so that `lane`, which has one, can go on. None if that is up to
    /// another thread.
    pub fn next_to_submit(&self, mut lane: usize) -> Option<usize> {
        // Each turn comes to an older flight.
        loop {
            let Lane { taken, submitted, .. } = self.lanes[lane];
            let flight = self.lanes[lane].flight(taken + 1).filter(|_| taken == submitted)?;
            match self.unsubmitted_before(flight, lane) {
                Some(other) => lane = other,
                None => return (!self.waits_for_host(flight)).then_some(lane),
            }
        }
    }

    /// How many flights can go in the lane's next submission.
    pub fn group_size(&self, lane: usize) -> u64 {
        let waiting = (self.lanes[lane].taken + 1..).map_while(|number| self.lanes[lane].flight(number));
        let can_share = |flight: &&Flight| {
            flight.is_call
                && !flight.is_timed
                && self.unsubmitted_before(flight, lane).is_none()
                && !self.waits_for_host(flight)
        };
        waiting.take_while(can_share).count().max(1) as u64
    }
}
