//! Queues and semaphores. A queue call never makes its caller wait for a semaphore.
//!
//! A job goes through these states:
//!
//! ```text
//!            each wait is reached, or is promised by           its frontier has finished, and
//!            work that is running on this queue                it is the first of its order
//! parked ────────────────────────────────────────► running ───────────────────────────────► retired
//!   │  └───► waiting for the worker (host jobs) ──────────────────────────────────────────►   ▲
//!   └───── a wait failed, the device was lost or the queue was closed ────────────────────────┘
//! ```
//!
//! A job whose waits are met is never parked. A running job has been admitted to the scheduler, and once it has been
//! flushed it *promises* its signals, which lets the jobs that wait for them start behind it. Retiring drops its work and
//! then signals or fails its semaphores. One thread at a time retires: one that waits, or else the worker.
//!
//! A semaphore that is *shared* with the host's own device work never parks a job. The job starts at once, between
//! *gates* at which the device waits and signals, so that the host can submit what follows it as soon as the call returns.
//!
//! # Locks
//!
//! The queue's lock comes first. A semaphore's or the scheduler's may be taken under it, and nothing under those. No lock
//! is held while the host's code runs, which dropping a job's work or a foreign semaphore can do. A semaphore never calls
//! its listeners: it adds them to a list of notices, which are delivered in a loop, so a chain of any length uses no stack.

mod job;
mod jobs;
mod semaphore;
mod shared;
mod state;
mod timing;
mod waiting;
mod worker;

pub use job::{Order, Work};
pub use jobs::{Queue, finish};
pub use semaphore::{AnySemaphore, ForeignSemaphore, Progress, Semaphore, Timepoint, Timepoints};
pub use timing::DispatchTime;
pub use waiting::wait;
pub use worker::Worker;
