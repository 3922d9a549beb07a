//! How far a device has got with its submissions, and whether it is lost.

use crate::base::{Code, Error, Result};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Default)]
pub struct Serials {
    submitted: AtomicU64,
    completed: AtomicU64,
    /// A lost device may go on answering some calls, so the first report is kept.
    lost: OnceLock<Error>,
}

pub fn device_lost() -> Error {
    error!(Unavailable, "the device is lost; release it and open another")
}

impl Serials {
    pub fn submitted(&self) -> u64 {
        self.submitted.load(Ordering::Acquire)
    }

    /// The latest that [`poll`](Self::poll) has seen.
    pub fn completed(&self) -> u64 {
        self.completed.load(Ordering::Acquire)
    }

    pub fn check_not_lost(&self) -> Result<()> {
        self.lost.get().cloned().map_or(Ok(()), Err)
    }

    /// Passes on a result from the queue or its counter, where `UNAVAILABLE` means a loss, and remembers that.
    pub fn watch<T>(&self, result: std::result::Result<T, impl Into<Error>>) -> Result<T> {
        result.map_err(Into::into).inspect_err(|error| {
            if error.code() == Code::Unavailable {
                self.lost.get_or_init(|| error.clone());
            }
        })
    }

    /// Gives `submit` the next serial to signal. One thread at a time may call it.
    pub fn advance<E: Into<Error>>(&self, submit: impl FnOnce(u64) -> std::result::Result<(), E>) -> Result<u64> {
        let serial = self.submitted() + 1;
        self.watch(submit(serial))?;
        self.submitted.store(serial, Ordering::Release);
        Ok(serial)
    }

    /// The serial of the latest finished submission, where `read` asks the device's counter.
    pub fn poll<E: Into<Error>>(&self, read: impl FnOnce() -> std::result::Result<u64, E>) -> Result<u64> {
        self.check_not_lost()?;
        match self.watch(read()) {
            // DX12 and some Vulkan drivers answer with the largest value once the device is lost.
            Ok(u64::MAX) => self.watch(Err(device_lost())),
            Ok(value) => Ok(self.completed.fetch_max(value, Ordering::AcqRel).max(value)),
            // Anything short of a loss says nothing about the work, which may still be running.
            Err(_) => self.check_not_lost().map(|()| self.completed()),
        }
    }
}
