//! Gives out the helper's host memory from the shared memory, where the JVM can reach it.

use super::lane::LANES_END;
use super::os::{GRANULE, SHARED_BYTES, SharedMemory};
use kernelbind_runtime::HostMemory;
use parking_lot::Mutex;
use range_alloc::RangeAllocator;
use std::ops::Range;
use std::sync::Arc;

pub struct Arena {
    pub memory: Arc<SharedMemory>,
    ranges: Mutex<RangeAllocator<usize>>,
}

struct Allocated(&'static Arena, Range<usize>);

impl Drop for Allocated {
    fn drop(&mut self) {
        self.0.ranges.lock().free_range(self.1.clone());
    }
}

impl Arena {
    pub fn new(memory: Arc<SharedMemory>) -> Self {
        Self { memory, ranges: Mutex::new(RangeAllocator::new(LANES_END..SHARED_BYTES)) }
    }

    pub fn allocate(&'static self, bytes: usize) -> Option<HostMemory> {
        let bytes = bytes.max(1).checked_next_multiple_of(GRANULE)?;
        let allocated = Allocated(self, self.ranges.lock().allocate_range(bytes).ok()?);
        self.memory.commit(allocated.1.clone()).ok()?;
        // SAFETY: the range is mapped, and nobody else's until `allocated` is dropped.
        Some(unsafe {
            HostMemory::over(self.memory.start().add(allocated.1.start), bytes, allocated)
        })
    }

    /// Where an address lies in the shared memory, if it does.
    pub fn offset_of(&self, address: *const u8) -> Option<usize> {
        address.addr().checked_sub(self.memory.start().addr()).filter(|&at| at < SHARED_BYTES)
    }

    /// Free memory keeps its pages until this, since taking them anew costs more than a transfer.
    pub fn shrink(&self) {
        let ranges = self.ranges.lock();
        self.memory.discard_all_but(ranges.allocated_ranges());
    }
}
