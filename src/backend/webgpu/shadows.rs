//! Host memory that stands in for a mapping of a buffer.
//!
//! The shadow is the truth and the buffer a cache of it. A submission uploads the ranges that it uses, and reads back
//! those that it writes before it counts as finished. Until then the buffer has the newer bytes, which no upload replaces.

use crate::base::Result;
use memmap2::{MmapMut, MmapRaw};
use parking_lot::Mutex;
use std::ops::Range;

pub struct Shadow {
    memory: MmapRaw,
    /// What submitted work writes and has not been read back.
    pending: Mutex<Vec<Range<usize>>>,
}

impl Shadow {
    /// It starts as zeros.
    pub fn new(size: usize) -> Result<Self> {
        let memory = MmapMut::map_anon(size)
            .map_err(|cause| error!(ResourceExhausted, "{size} bytes of host memory: {cause}"))?;
        Ok(Self { memory: memory.into(), pending: Mutex::default() })
    }

    pub fn start(&self) -> *mut u8 {
        self.memory.as_mut_ptr()
    }

    /// # Safety
    /// The host leaves the range alone meanwhile, as it must for work that has been submitted.
    pub unsafe fn bytes(&self, range: Range<usize>) -> &[u8] {
        assert!(range.start <= range.end && range.end <= self.memory.len());
        // SAFETY: the range is inside the memory, and the caller's contract.
        unsafe { std::slice::from_raw_parts(self.start().add(range.start), range.len()) }
    }

    /// The parts of `range` for which the shadow is the newer.
    pub fn settled(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let (mut pending, mut parts, mut at) = (self.pending.lock(), Vec::new(), range.start);
        pending.sort_unstable_by_key(|written| written.start);
        for written in pending.iter().chain([&(range.end..range.end)]) {
            parts.extend(Some(at..written.start.min(range.end)).filter(|part| !part.is_empty()));
            at = at.max(written.end);
        }
        parts
    }

    pub fn expect(&self, range: Range<usize>) {
        self.pending.lock().push(range);
    }

    /// Takes what the device wrote to a range that was expected.
    pub fn receive(&self, range: &Range<usize>, bytes: &[u8]) {
        assert!(bytes.len() == range.len() && range.end <= self.memory.len());
        // SAFETY: the range is inside the memory, and the host leaves it alone until its submission has finished.
        unsafe { self.start().add(range.start).copy_from(bytes.as_ptr(), bytes.len()) };
        let mut pending = self.pending.lock();
        pending.iter().position(|written| written == range).map(|index| pending.swap_remove(index));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_device_has_written_is_not_uploaded_over_until_it_is_read_back() {
        let shadow = Shadow::new(64).unwrap();
        [24..32, 8..16, 12..20, 56..64].into_iter().for_each(|range| shadow.expect(range));
        assert_eq!(shadow.settled(4..40), [4..8, 20..24, 32..40]);
        shadow.receive(&(8..16), &[7; 8]);
        assert_eq!(shadow.settled(4..28), [4..12, 20..24]);
        // SAFETY: nothing else has the shadow.
        assert_eq!(unsafe { shadow.bytes(6..10) }, [0, 0, 7, 7]);
    }
}
