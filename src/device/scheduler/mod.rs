//! Spreads work over the back end's queues, and orders it by the bytes that it touches.
//!
//! Work is first *admitted* as a flight, which fixes its place: results are those of running all flights, and all of the
//! host's accesses, in the order of their admission. A flight waits only for the earlier ones that it conflicts with, by
//! a barrier on its own lane and by a semaphore on another. It is then *flushed* to the back end, by its owner or by any
//! thread that needs it, so no thread submits work that was admitted after its own but for other threads' short calls.
//!
//! One lock guards the flights. It is never held while the back end encodes or sleeps, nor while a list is dropped.

mod flights;
mod lock;

pub use flights::{Frontier, Lists, Ticket, Timed};

use super::CommandList;
use super::footprint::{Access, Footprint};
use crate::backend::{Backend, Batch, MAX_QUEUES, Submission};
use crate::base::guard::catch;
use crate::base::time::{self, Time};
use crate::base::{Result, trace};
use flights::{Flights, Lane};
use lock::{Mutex, MutexGuard};
use parking_lot::Condvar;
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// Waking from a sleep in the driver takes 50 to 120 us, too much to add to work shorter than this.
const SPIN: Duration = Duration::from_millis(1);
/// After this much of a spin, other threads are offered the core.
const SELFISH_SPIN: Duration = Duration::from_micros(50);
/// How long a call waits for another thread's to leave its lane, and then for the rest of the threads that shared the
/// last submission. A submission costs the device about 7 us however little it holds.
const WAIT_FOR_LANE: Duration = Duration::from_micros(30);
const WAIT_FOR_GROUP: Duration = Duration::from_micros(4);
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

pub struct Scheduler {
    flights: Mutex<Flights>,
    /// Counts the ends of submissions and of host accesses. Threads that sleep until the next one hold `sleepers`.
    changes: AtomicU64,
    sleepers: parking_lot::Mutex<()>,
    changed: Condvar,
    gauges: [Gauge; MAX_QUEUES],
    /// On a software device, spinning takes time from the work.
    may_spin: bool,
    backend: Arc<dyn Backend>,
}

/// What threads that spin can see of a lane without the lock.
#[derive(Default)]
#[repr(align(64))]
struct Gauge {
    admitted: AtomicU64,
    submitted: AtomicU64,
    /// The back end's latest finished serial, or the largest number once the device is lost.
    completed: AtomicU64,
    /// One thread at a time asks the driver, which may take a lock of its own.
    is_polled: AtomicBool,
}

/// While it lasts, the device leaves some bytes alone.
pub struct HostAccess<'a> {
    scheduler: &'a Scheduler,
    admitted: u64,
}

impl Drop for HostAccess<'_> {
    fn drop(&mut self) {
        let mut flights = self.scheduler.flights.lock();
        flights.host_accesses.retain(|(admitted, _)| *admitted != self.admitted);
        self.scheduler.announce_change();
    }
}

impl Scheduler {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        let lanes = (0..backend.properties().queue_count).map(|_| Lane::default()).collect();
        Self {
            flights: Flights { lanes, ..Flights::default() }.into(),
            sleepers: parking_lot::Mutex::default(),
            changed: Condvar::new(),
            changes: AtomicU64::new(0),
            gauges: Default::default(),
            may_spin: !backend.properties().software,
            backend,
        }
    }

    /// The caller keeps the lists until the flight has finished, sees that it is flushed, and takes its outcome.
    pub fn admit(&self, lists: Lists, follows: Frontier, is_timed: bool) -> Ticket {
        let footprint = match &lists[..] {
            [only] => only.footprint.clone(),
            several => Arc::new(Footprint::union(several.iter().map(|list| &*list.footprint))),
        };
        self.flights.lock().admit(lists, footprint, follows, is_timed, false)
    }

    /// Whether any flight waits for the host's own work.
    pub fn is_gated(&self) -> bool {
        self.flights.lock().lanes.iter().any(Lane::is_gated)
    }

    /// Returns once the flight has been submitted, and says whether that succeeded.
    pub fn flush(&self, ticket: Ticket) -> bool {
        let mut flights = self.flights.lock();
        self.flush_locked(&mut flights, ticket);
        flights.outcomes.get(&ticket).is_none_or(Result::is_ok)
    }

    /// What came of submitting a flight.
    pub fn take_outcome(&self, ticket: Ticket) -> Result<Vec<Timed>> {
        self.flights.lock().outcomes.remove(&ticket).unwrap_or(Ok(Vec::new()))
    }

    /// Runs a list, and blocks until it has finished. Threads that do so at the same time share submissions.
    pub fn call(&self, list: &Arc<CommandList>, is_timed: bool) -> Result<Vec<Timed>> {
        let mut flights = self.flights.lock();
        let ticket = flights.admit([list.clone()].into(), list.footprint.clone(), Frontier::default(), is_timed, true);
        self.gauges[ticket.lane].admitted.store(ticket.number, Ordering::Relaxed);
        if self.may_spin {
            self.gather(&mut flights, ticket);
        }
        let mut may_spin = true;
        while !self.wait_locked(&mut flights, ticket, LONGEST_SLEEP, std::mem::take(&mut may_spin)) {}
        let outcome = flights.outcomes.remove(&ticket).unwrap_or(Ok(Vec::new()));
        flights.lost.clone().map_or(outcome, Err)
    }

    /// Gives other threads' calls a moment to join this one. A thread that is alone never waits here.
    fn gather(&self, flights: &mut MutexGuard<Flights>, Ticket { lane, number }: Ticket) {
        let (gauge, state) = (&self.gauges[lane], &flights.lanes[lane]);
        let is_behind_call = state.flight(number - 1).is_some_and(|flight| flight.is_call);
        let (is_first, group) = (state.taken == number - 1, state.last_group);
        let is_submitted = |number| gauge.submitted.load(Ordering::Relaxed) >= number;
        if is_behind_call && !is_first {
            // The first of the group submits it.
            MutexGuard::unlocked(flights, || spin_until(3 * WAIT_FOR_LANE, || is_submitted(number)));
        } else if is_behind_call || group > 1 {
            MutexGuard::unlocked(flights, || {
                let is_free = || is_submitted(number - 1) && self.has_completed(lane, self.backend.submitted(lane));
                spin_until(WAIT_FOR_LANE, || !is_behind_call || is_free());
                spin_until(WAIT_FOR_GROUP, || gauge.admitted.load(Ordering::Relaxed) >= number - 1 + group);
            });
        }
    }

    /// The flights that have finished. An error means that the device is lost, and that all have.
    pub fn poll(&self) -> Result<Frontier> {
        let mut flights = self.flights.lock();
        (0..flights.lanes.len()).for_each(|lane| self.refresh(&mut flights, lane));
        flights.lost.clone().map_or(Ok(flights.finished()), Err)
    }

    /// Blocks until the flights have finished, or about `limit` has passed, and says which.
    pub fn wait(&self, frontier: Frontier, limit: Duration, may_spin: bool) -> bool {
        let mut flights = self.flights.lock();
        frontier.tickets().all(|ticket| self.wait_locked(&mut flights, ticket, limit, may_spin))
    }

    /// Waits for the work that conflicts with `access`, and then keeps more of it from starting. None if other threads
    /// have admitted more meanwhile, since they might go on doing so for ever.
    pub fn begin_host_access(&self, access: Access, deadline: Time) -> Result<Option<HostAccess<'_>>> {
        let mut flights = self.flights.lock();
        let conflicts = |flights: &Flights| flights.latest(|footprint| footprint.conflicts_with_access(&access));
        let earlier = conflicts(&flights);
        for ticket in earlier.tickets() {
            let mut may_spin = true;
            loop {
                let limit = time::remaining(deadline).unwrap_or_default().min(LONGEST_SLEEP);
                if self.wait_locked(&mut flights, ticket, limit, std::mem::take(&mut may_spin)) {
                    break;
                }
                ensure!(!limit.is_zero(), DeadlineExceeded, "the time ran out while submitted work used the bytes");
            }
        }
        flights.lost.clone().map_or(Ok(()), Err)?;
        if earlier != Frontier::default() && conflicts(&flights) != Frontier::default() {
            return Ok(None);
        }
        flights.admitted += 1;
        let admitted = flights.admitted;
        flights.host_accesses.push((admitted, access.clone()));
        while flights.host_accesses.iter().any(|(other, used)| *other < admitted && used.conflicts_with(&access)) {
            self.await_change(&mut flights);
        }
        Ok(Some(HostAccess { scheduler: self, admitted }))
    }

    pub fn trim(&self) {
        self.flights.lock().lanes.iter_mut().for_each(|lane| lane.flights.shrink_to_fit());
    }

    fn wait_locked(&self, flights: &mut MutexGuard<Flights>, ticket: Ticket, limit: Duration, may_spin: bool) -> bool {
        self.flush_locked(flights, ticket);
        let Some(serial) = flights.lanes[ticket.lane].flight(ticket.number).map(|it| it.serial) else { return true };
        MutexGuard::unlocked(flights, || {
            let spin = if may_spin && self.may_spin { SPIN.min(limit) } else { Duration::ZERO };
            if !spin_until(spin, || self.has_completed(ticket.lane, serial)) && limit > spin {
                self.backend.wait(ticket.lane, serial, limit - spin);
            }
        });
        match self.gauges[ticket.lane].completed.load(Ordering::Acquire) {
            completed if (serial..u64::MAX).contains(&completed) => {
                flights.lanes[ticket.lane].finish_through(completed)
            }
            _ => self.refresh(flights, ticket.lane),
        }
        flights.lanes[ticket.lane].finished >= ticket.number
    }

    fn has_completed(&self, lane: usize, serial: u64) -> bool {
        let Gauge { completed, is_polled, .. } = &self.gauges[lane];
        if !is_polled.load(Ordering::Relaxed) && !is_polled.swap(true, Ordering::Acquire) {
            completed.store(self.backend.completed(lane).unwrap_or(u64::MAX), Ordering::Release);
            is_polled.store(false, Ordering::Release);
        }
        completed.load(Ordering::Acquire) >= serial
    }

    fn refresh(&self, flights: &mut Flights, lane: usize) {
        if flights.lanes[lane].finished < flights.lanes[lane].submitted {
            let completed = self.backend.completed(lane).inspect_err(|cause| flights.lost = Some(cause.clone()));
            flights.lanes[lane].finish_through(completed.unwrap_or(u64::MAX));
        }
    }

    fn flush_locked(&self, flights: &mut MutexGuard<Flights>, ticket: Ticket) {
        while flights.lanes[ticket.lane].submitted < ticket.number {
            match flights.next_to_submit(ticket.lane) {
                Some(lane) => self.submit_next(flights, lane),
                None => self.await_change(flights),
            }
        }
    }

    fn submit_next(&self, flights: &mut MutexGuard<Flights>, lane: usize) {
        let (count, Lane { taken, finished, .. }) = (flights.group_size(lane), &flights.lanes[lane]);
        let (first, finished) = (*taken, *finished);
        let (mut after, mut is_timed, mut lists) = (Frontier::default(), false, SmallVec::<[_; 8]>::new());
        for flight in flights.lanes[lane].after(first).take(count as usize) {
            let follows = flight.after.0[lane] > finished;
            lists.extend(flight.lists.drain(..).enumerate().map(|(index, list)| (list, follows || index > 0)));
            after.include(flight.after);
            is_timed |= flight.is_timed;
        }
        let mut waits = [0; MAX_QUEUES];
        for other in after.tickets().filter(|other| other.lane != lane) {
            waits[other.lane] = flights.lanes[other.lane].flight(other.number).map_or(0, |flight| flight.serial);
        }
        (flights.lanes[lane].taken, flights.lanes[lane].last_group) = (first + count, count);

        let mut timed = Vec::new();
        let outcome = MutexGuard::unlocked(flights, || {
            let lists = lists;
            catch(|| self.submit(lane, waits, &lists, is_timed.then_some(&mut timed)))
        });

        let serial = self.backend.submitted(lane);
        flights.lanes[lane].after(first).take(count as usize).for_each(|flight| flight.serial = serial);
        flights.lanes[lane].submitted = first + count;
        self.gauges[lane].submitted.store(first + count, Ordering::Relaxed);
        for number in (first + 1..=first + count).filter(|_| outcome.is_err() || is_timed) {
            flights.outcomes.insert(Ticket { lane, number }, outcome.clone().map(|()| std::mem::take(&mut timed)));
        }
        self.announce_change();
    }

    /// Each list comes with whether it needs a barrier before it.
    fn submit(
        &self,
        queue: usize,
        waits: [u64; MAX_QUEUES],
        lists: &[(Arc<CommandList>, bool)],
        timed: Option<&mut Vec<Timed>>,
    ) -> Result<()> {
        let count = || lists.iter().map(|(list, _)| list.commands.items.len()).sum::<usize>();
        let _span = trace::span(|| format!("submit {} commands", count()));
        let mut batches = SmallVec::<[_; 8]>::new();
        for (list, needs_barrier) in lists {
            let encoded = list.encoded(&*self.backend)?.map(|encoded| &**encoded);
            batches.push(Batch { commands: &list.commands, encoded, needs_barrier: *needs_barrier });
        }
        // SAFETY: lists are checked against their device, and their owners keep them until their flights have finished.
        unsafe {
            let Some(timed) = timed else {
                return self.backend.submit(&Submission { queue, waits, batches: &batches });
            };
            for (batch, (list, _)) in batches.into_iter().zip(lists) {
                if list.commands.dispatches().next().is_none() {
                    self.backend.submit(&Submission { queue, waits, batches: &[batch] })?;
                    continue;
                }
                let (submitted, batches) = (Instant::now(), &[Batch { encoded: None, ..batch }]);
                let timer = self.backend.submit_timed(&Submission { queue, waits, batches })?;
                timed.push(Timed { list: list.clone(), timer, submitted });
            }
        }
        Ok(())
    }

    /// Call it with the lock held.
    fn announce_change(&self) {
        let _sleepers = self.sleepers.lock();
        self.changes.fetch_add(1, Ordering::Relaxed);
        self.changed.notify_all();
    }

    fn await_change(&self, flights: &mut MutexGuard<Flights>) {
        let seen = self.changes.load(Ordering::Relaxed);
        let has_changed = || self.changes.load(Ordering::Relaxed) != seen;
        MutexGuard::unlocked(flights, || {
            if !spin_until(if self.may_spin { SELFISH_SPIN } else { Duration::ZERO }, has_changed) {
                self.changed.wait_while(&mut self.sleepers.lock(), |()| !has_changed());
            }
        });
    }
}

/// Says whether `is_done` came true within `limit`.
fn spin_until(limit: Duration, is_done: impl Fn() -> bool) -> bool {
    let mut start = None;
    while !is_done() {
        match start.get_or_insert_with(Instant::now).elapsed() {
            spent if spent >= limit => return false,
            spent if spent < SELFISH_SPIN => std::hint::spin_loop(),
            _ => std::thread::yield_now(),
        }
    }
    true
}
