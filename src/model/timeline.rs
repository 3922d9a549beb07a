//! One call's work on the device. Each submission waits for the one before it, on one semaphore.
//!
//! IREE's compiler queues work in an order that satisfies all of its fences, and the device holds back only work that
//! touches the same bytes. So this loses nothing, and allocations, joins and barriers need no submission at all.

use crate::base::time::Time;
use crate::base::{Code, Counted, Error, Ref, Result, Timeout};
use crate::device::CommandList;
use crate::driver::command_buffer::HalCommandBuffer;
use crate::driver::device::HalDevice;
use crate::hal::command_buffer::{BindingTable, TableEntry};
use crate::hal::device::AFFINITY_ANY;
use crate::hal::{self, Semaphore, SemaphoreList};
use std::cell::RefCell;
use std::sync::Arc;

/// How far a call that may block runs ahead of the device. Each submission holds its buffers' memory.
const SUBMISSIONS_AHEAD: u64 = 16;

/// A value on a call's semaphore.
#[derive(Clone)]
pub struct Timepoint {
    semaphore: Ref<Semaphore>,
    value: u64,
}

pub struct CallSequence<'a> {
    device: &'a hal::Device,
    /// The latest submission's signal.
    pub end: Timepoint,
    deadline: Time,
    /// False for a queued call, which waits for the device only when it needs a value from it.
    pub blocks: bool,
    /// Where the work goes instead of to the device, if a stream is capturing it.
    pub capture: Option<&'a Capture>,
}

pub type Capture = RefCell<Vec<Arc<CommandList>>>;

impl Timepoint {
    /// Whether it has been reached, or else why it never will be.
    pub fn is_reached(&self) -> Result<bool> {
        Ok(self.semaphore.query()? >= self.value)
    }

    fn with_list<T>(&self, body: impl FnOnce(SemaphoreList) -> T) -> T {
        body(SemaphoreList::of(&[self.semaphore.as_ptr()], &[self.value]))
    }

    /// Has `signals` signalled when this is reached, or failed with it.
    pub fn then_signal(&self, device: &hal::Device, signals: SemaphoreList) -> Result<()> {
        self.with_list(|waits| device.execute(AFFINITY_ANY, waits, signals, &[], std::ptr::null()))
    }

    /// A failure gives its own cause, where the semaphore's wait would only say that it was aborted.
    pub fn wait(&self, deadline: Time) -> Result<()> {
        let Err(error) = self.semaphore.wait(self.value, Timeout::at(deadline)) else { return Ok(()) };
        self.is_reached()?;
        ensure!(
            error.code() != Code::DeadlineExceeded,
            DeadlineExceeded,
            "the deadline passed while the device worked"
        );
        Err(error)
    }
}

impl<'a> CallSequence<'a> {
    pub fn new(device: &'a hal::Device, deadline: Time, blocks: bool) -> Result<Self> {
        Ok(Self {
            device,
            end: Timepoint { semaphore: device.semaphore(0)?, value: 0 },
            deadline,
            blocks,
            capture: None,
        })
    }

    /// Holds all later work back until these are reached. It comes before any work is submitted.
    pub fn start_after(&mut self, earlier: Option<&Timepoint>, waits: SemaphoreList) -> Result<()> {
        let earlier = earlier.map(|point| (&*point.semaphore, point.value));
        let (semaphores, values): (Vec<_>, Vec<_>) =
            waits.points()?.chain(earlier).map(|(semaphore, value)| (semaphore.as_ptr(), value)).unzip();
        if values.is_empty() { Ok(()) } else { self.advance(SemaphoreList::of(&semaphores, &values), None, &[]) }
    }

    pub fn submit(&mut self, commands: &hal::CommandBuffer, table: &[TableEntry]) -> Result<()> {
        if let Some(capture) = self.capture {
            let commands = HalCommandBuffer::of(commands, HalDevice::of(self.device)?.gpu())?;
            let mut list = commands.list(table, true)?;
            commands.lock().mark_submitted()?;
            list.make_reusable();
            capture.borrow_mut().push(list);
            return Ok(());
        }
        if self.blocks && self.end.value > SUBMISSIONS_AHEAD {
            Timepoint { value: self.end.value - SUBMISSIONS_AHEAD, ..self.end.clone() }.wait(self.deadline)?;
        }
        self.end.clone().with_list(|waits| self.advance(waits, Some(commands), table))
    }

    fn advance(
        &mut self,
        waits: SemaphoreList,
        commands: Option<&hal::CommandBuffer>,
        table: &[TableEntry],
    ) -> Result<()> {
        let next = Timepoint { value: self.end.value + 1, ..self.end.clone() };
        let (commands, table) = (commands.map(Counted::as_ptr), BindingTable::of(table));
        next.with_list(|signals| self.device.execute(AFFINITY_ANY, waits, signals, commands.as_slice(), &table))?;
        self.end = next;
        Ok(())
    }

    /// The end of the call's work, which a call that blocks has waited for.
    pub fn finish(&self) -> Result<Timepoint> {
        if self.blocks { self.drain() } else { Ok(()) }.map(|()| self.end.clone())
    }

    /// Fails the work that has not started. What is running still comes before any later call's.
    pub fn cancel(&self, cause: &Error) {
        self.end.semaphore.fail(cause.clone()).ok();
    }

    /// A replay repeats only what the device does.
    pub fn refuse_capture(&self, action: &str) -> Result<()> {
        ensure!(self.capture.is_none(), FailedPrecondition, "a stream cannot capture a function that {action}");
        Ok(())
    }

    /// Waits for all the work so far.
    pub fn drain(&self) -> Result<()> {
        self.refuse_capture("reads a value from the device")?;
        self.end.wait(self.deadline)
    }

    /// As `drain`, giving false if the program's own deadline comes before the call's and passes.
    pub fn drain_until(&self, deadline: Time) -> Result<bool> {
        self.refuse_capture("waits for the device")?;
        match self.end.wait(deadline.min(self.deadline)) {
            Err(error) if error.code() == Code::DeadlineExceeded && deadline < self.deadline => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }
}
