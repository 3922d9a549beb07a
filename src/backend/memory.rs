//! Blocks of a device's memory, and regions of them.

use super::handles;
use crate::base::Result;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering, fence};

/// Every allocation starts at a multiple of this, which no binding alignment exceeds.
pub const ALIGNMENT: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryClass {
    /// The fastest for the device.
    Device,
    /// Fast for the host to read and write.
    Host,
    /// Written once by the host and read by the device: constants, address tables, small updates.
    Inline,
}

#[derive(Clone, Copy)]
pub struct BlockRequest<'a> {
    pub size: usize,
    pub class: MemoryClass,
    /// What debuggers call it.
    pub name: Option<&'a str>,
    /// Where the device allows, its memory can be given to another API or process.
    pub is_exportable: bool,
    /// The host only reads it, with [`Backend::read`](super::Backend::read), so it need not be coherent.
    pub is_readback: bool,
}

impl BlockRequest<'_> {
    pub fn new(size: usize, class: MemoryClass) -> Self {
        Self { size, class, name: None, is_exportable: false, is_readback: false }
    }
}

/// A use of a buffer that the host may not have made it for. Every block can be a storage buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Transfer,
    Uniform,
    Indirect,
    Texels,
    Address,
}

/// Where the host finds a block. The memory is coherent, unless it is for readback, and stays mapped while the block lasts.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub start: NonNull<u8>,
    /// If not, the host writes it at the speed of the bus, and reads a few bytes a microsecond.
    pub is_cached: bool,
}

// SAFETY: a mapping can be used from any thread.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

pub struct Block {
    pub handle: handles::Buffer,
    pub class: MemoryClass,
    pub mapping: Option<Mapping>,
    /// Its device address, or zero without `bufferDeviceAddress`.
    pub address: u64,
    /// No other block ever has this number, nor any of the next, one for each of its bytes.
    pub id: u64,
    /// It is the host's, and may be the same memory as another such block.
    pub is_imported: bool,
    /// What it cannot be used for, each with the name of the flag that the host left out.
    pub lacks: Vec<(Usage, &'static str)>,
}

/// The first of `count` numbers that no other call gives, and that no host address equals.
pub fn reserve_locations(count: usize) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1 << 62);
    NEXT.fetch_add(count as u64, Ordering::Relaxed)
}

impl Block {
    pub fn new(handle: handles::Buffer, size: usize, class: MemoryClass, mapping: Option<Mapping>) -> Self {
        Self { handle, class, mapping, address: 0, id: reserve_locations(size), is_imported: false, lacks: Vec::new() }
    }

    pub fn allows(&self, usage: Usage) -> bool {
        self.lacks.iter().all(|lacking| lacking.0 != usage)
    }

    pub fn check_usage(&self, usage: Usage) -> Result<()> {
        let Some((_, flag)) = self.lacks.iter().find(|lacking| lacking.0 == usage) else { return Ok(()) };
        fail!(PermissionDenied, "the host's buffer was not made with {flag}, which this needs")
    }
}

/// A part of a block that one buffer has. Dropping `lease` gives it back.
struct Allocation<Lease: ?Sized> {
    block: Arc<Block>,
    _lease: Lease,
}

/// Bytes of an allocation, which it keeps alive.
#[derive(Clone)]
pub struct Region {
    allocation: Arc<Allocation<dyn Send + Sync>>,
    /// From the start of the block.
    pub offset: usize,
    pub length: usize,
}

impl Region {
    /// A new allocation. `lease` is dropped when its last region is.
    pub fn new(block: Arc<Block>, offset: usize, length: usize, lease: impl Send + Sync + 'static) -> Self {
        Self { allocation: Arc::new(Allocation { block, _lease: lease }), offset, length }
    }

    pub fn block(&self) -> &Block {
        &self.allocation.block
    }

    /// A range of the same allocation, counted from the start of the block.
    pub fn at(&self, offset: usize, length: usize) -> Self {
        Self { allocation: self.allocation.clone(), offset, length }
    }

    pub fn part(&self, offset: usize, length: usize) -> Self {
        self.at(self.offset + offset, length)
    }

    pub fn address(&self) -> u64 {
        self.block().address + self.offset as u64
    }

    pub fn end(&self) -> usize {
        self.offset + self.length
    }

    pub fn shares_allocation(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.shares_allocation(other) && self.offset.max(other.offset) < self.end().min(other.end())
    }

    /// Where it starts, among all of the process's memory on any device. Mapped memory goes by its host address, so
    /// that memory which is imported again is seen to be the same.
    pub fn location(&self) -> u64 {
        let block = self.block();
        block.mapping.map_or(block.id, |mapping| mapping.start.addr().get() as u64) + self.offset as u64
    }

    /// Where the host finds it.
    pub fn mapped(&self) -> Result<*mut u8> {
        let mapping = self.block().mapping.ok_or_else(|| error!(Unavailable, "the device cannot map this memory"))?;
        Ok(mapping.start.as_ptr().wrapping_add(self.offset))
    }

    /// Sets its first bytes.
    ///
    /// # Safety
    /// Nothing else is using them.
    pub(super) unsafe fn write_mapped(&self, bytes: &[u8]) -> Result<()> {
        assert!(bytes.len() <= self.length);
        // SAFETY: the mapping has those bytes, and the caller has them to itself.
        unsafe { self.mapped()?.copy_from(bytes.as_ptr(), bytes.len()) };
        // Stores to memory that is not cached wait in the processor until a full fence.
        fence(Ordering::SeqCst);
        Ok(())
    }

    /// Reads its first bytes.
    ///
    /// # Safety
    /// Nothing is writing them.
    pub(super) unsafe fn read_mapped(&self, bytes: &mut [u8]) -> Result<()> {
        assert!(bytes.len() <= self.length);
        let source = self.mapped()?;
        // SAFETY: the mapping has those bytes, and they hold still.
        unsafe {
            match <&mut [u8; 4]>::try_from(&mut *bytes) {
                // `memcpy` would load a word twice, and each load may cross the bus.
                Ok(word) if source.cast::<u32>().is_aligned() => {
                    *word = source.cast::<u32>().read_volatile().to_ne_bytes()
                }
                _ => source.copy_to(bytes.as_mut_ptr(), bytes.len()),
            }
        }
        Ok(())
    }
}
