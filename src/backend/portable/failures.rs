//! Finds the submissions that failed. wgpu-hal's fence on Metal rises whether or not a command buffer succeeded.

use crate::base::Result;
use parking_lot::Mutex;
use std::collections::VecDeque;

/// Asked once its command buffer has finished, it gives the API's reason if that failed.
pub type Outcome = Box<dyn Fn() -> Option<String> + Send>;

/// The submissions whose outcomes have not been seen, oldest first, by serial.
#[derive(Default)]
pub struct Failures(Mutex<VecDeque<(u64, Outcome)>>);

impl Failures {
    /// Call it before the submission, so that no thread can see the serial reached first.
    pub fn watch(&self, serial: u64, outcome: Outcome) {
        self.0.lock().push_back((serial, outcome));
    }

    /// Passes on the fence's value, unless a submission up to it has failed. Later work has by then read what that one
    /// should have written, so the device counts as lost.
    pub fn check(&self, reached: u64) -> Result<u64> {
        let mut pending = self.0.lock();
        while let Some((_, outcome)) = pending.front().filter(|(serial, _)| *serial <= reached) {
            if let Some(reason) = outcome() {
                fail!(
                    Unavailable,
                    "the device is lost, since a command buffer failed: {reason}; release it and open another"
                );
            }
            pending.pop_front();
        }
        Ok(reached)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::serials::Serials;

    #[test]
    fn a_failed_command_buffer_is_never_counted_as_completed() {
        let (failures, serials) = (Failures::default(), Serials::default());
        failures.watch(1, Box::new(|| None));
        failures.watch(2, Box::new(|| Some("a page fault".into())));
        failures.watch(3, Box::new(|| panic!("it has not finished")));
        assert_eq!(serials.poll(|| failures.check(1)).unwrap(), 1);
        assert!(serials.poll(|| failures.check(2)).unwrap_err().message().contains("a page fault"));
        assert_eq!(serials.completed(), 1);
        // Another thread, which read the fence before the loss was noted, finds it too.
        assert!(failures.check(2).is_err() && serials.check_not_lost().is_err());
    }
}
