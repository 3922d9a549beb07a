//! A program's fences.
//!
//! All of a call's work runs in the order that the program queued it, so a fence needs no semaphore. It
//! only records whether the work that signals it has been queued. A wait for one that has not would
//! never end, since nothing else can signal it, and is refused.

use super::heap::{Charge, Heap};
use crate::base::{Error, Result};
use crate::model::limits;
use std::sync::{Arc, OnceLock};

/// Empty until its signal is queued, or it fails.
type Timepoint = Arc<OnceLock<Result<()>>>;

pub struct Fence {
    timepoints: Vec<Timepoint>,
    _charge: Option<Charge>,
}

impl Fence {
    pub fn unsignalled() -> Self {
        Self { timepoints: vec![Timepoint::default()], _charge: None }
    }

    /// Leaves out what is already signalled, so that a loop which joins fences does not grow them.
    pub fn join<'a>(heap: &Heap, fences: impl IntoIterator<Item = &'a Self>) -> Result<Self> {
        let mut timepoints = Vec::new();
        for fence in fences {
            timepoints.extend(fence.timepoints.iter().filter(|point| !matches!(point.get(), Some(Ok(())))).cloned());
            limits::check("the number of unsignalled fences in a join", timepoints.len(), limits::JOINED_FENCES)?;
        }
        Ok(Self { _charge: Some(heap.charge(size_of_val(&timepoints[..]))?), timepoints })
    }

    /// The first outcome stays.
    pub fn conclude(&self, outcome: Result<()>) {
        for point in &self.timepoints {
            point.get_or_init(|| outcome.clone());
        }
    }

    /// Whether its signal has been queued, or else why it failed.
    pub fn is_queued(&self) -> Result<bool> {
        self.timepoints
            .iter()
            .try_fold(true, |all, point| Ok::<_, Error>(point.get().cloned().transpose()?.is_some() && all))
    }

    pub fn check_queued(&self) -> Result<()> {
        ensure!(self.is_queued()?, FailedPrecondition, "the program waits for a fence that nothing is going to signal");
        Ok(())
    }
}
