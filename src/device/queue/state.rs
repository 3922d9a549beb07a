//! What a queue's lock guards.

use super::job::{Job, Order};
use super::semaphore::{ForeignSemaphore, Semaphore, Subscription, Timepoints};
use crate::device::scheduler::{Frontier, Ticket};
use smallvec::SmallVec;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// A job that is waiting for semaphores.
pub struct Parked {
    pub job: Job,
    /// How many of its waits have not been heard of.
    pub unmet: usize,
    pub subscriptions: SmallVec<[(Arc<Semaphore>, Subscription); 1]>,
}

impl Parked {
    /// Stops listening, since a semaphore that never rises would keep its listener for ever.
    pub fn into_job(self) -> Job {
        self.subscriptions.into_iter().for_each(|(semaphore, subscription)| semaphore.forget(subscription));
        self.job
    }
}

/// What is left to do, outside the lock, for a job that has started running.
pub struct Start {
    pub ticket: Option<Ticket>,
    pub frontier: Frontier,
    pub signals: Timepoints,
}

/// A foreign semaphore, and one of ours that the worker keeps level with it. Parked jobs listen to ours. A shared
/// semaphore, which also rises unannounced, is its own mirror.
#[derive(Clone)]
pub struct Mirror {
    pub foreign: Arc<dyn ForeignSemaphore>,
    pub own: Arc<Semaphore>,
}

#[derive(Default)]
pub struct State {
    /// By a number that counts them.
    pub parked: BTreeMap<u64, Parked>,
    pub parked_count: u64,
    /// By their foreign semaphores' identities.
    pub mirrors: BTreeMap<usize, Mirror>,
    pub running: Running,
    /// For the worker.
    pub host_jobs: VecDeque<Job>,
    pub starts: VecDeque<Start>,
    /// The thread that is retiring jobs.
    pub retirer: Option<usize>,
    /// Set when the worker has stopped looking for work by itself.
    pub worker_is_parked: bool,
    /// Set by each start, so that the worker can tell a busy queue from an idle one.
    pub was_used: bool,
    pub is_closed: bool,
}

/// The running jobs of each order, oldest first. Only the queue's own order stays when it has none.
#[derive(Default)]
pub struct Running {
    orders: BTreeMap<Order, VecDeque<Job>>,
    started: u64,
}

impl Running {
    /// The frontier of an order's latest job, which that of the next must cover.
    pub fn latest(&self, order: Order) -> Frontier {
        self.orders.get(&order).and_then(VecDeque::back).map(|job| job.frontier).unwrap_or_default()
    }

    pub fn push(&mut self, mut job: Job) {
        self.started += 1;
        job.started = self.started;
        self.orders.entry(job.order).or_default().push_back(job);
    }

    /// All that the device waits for by itself.
    pub fn gated(&self) -> Timepoints {
        self.orders.values().flatten().flat_map(|job| job.gated.iter().cloned()).collect()
    }

    /// How many jobs an order has, and the frontier of its oldest.
    pub fn backlog(&self, order: Order) -> Option<(usize, Frontier)> {
        let jobs = self.orders.get(&order)?;
        Some((jobs.len(), jobs.front()?.frontier))
    }

    /// The oldest job that `is_wanted`, among those that are the first of their orders.
    fn oldest_where(&self, is_wanted: impl Fn(&Job) -> bool) -> Option<&Job> {
        self.orders.values().filter_map(VecDeque::front).filter(|job| is_wanted(job)).min_by_key(|job| job.started)
    }

    pub fn oldest(&self) -> Option<Frontier> {
        self.oldest_where(|_| true).map(|job| job.frontier)
    }

    /// A job's frontier covers those of the jobs that it follows, so they come out before it.
    pub fn pop_finished(&mut self, finished: Frontier) -> Option<Job> {
        let order = self.oldest_where(|job| finished.covers(job.frontier))?.order;
        let jobs = self.orders.get_mut(&order)?;
        let job = jobs.pop_front();
        match jobs.is_empty() {
            true if order == Order::QUEUE => jobs.shrink_to(1024),
            true => drop(self.orders.remove(&order)),
            false => {}
        }
        job
    }
}
