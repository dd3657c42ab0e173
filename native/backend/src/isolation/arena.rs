//! Gives out shared memory, from segments that are made as they are needed.
//!
//! A system has only so many segments, so each new one has room to spare, in proportion to the rest.

use super::messages::Spot;
use super::os::Segment;
use kernelbind_runtime::HostMemory;
use parking_lot::Mutex;
use range_alloc::RangeAllocator;
use std::io::Result;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A multiple of the page size of every system.
const GRANULE: usize = 64 << 10;
const LEAST_SPARE: usize = 2 << 20;

type Pool = (Arc<Segment>, RangeAllocator<usize>);

#[derive(Default)]
pub struct Arena {
    /// For [`Segment::create`].
    key: u32,
    pools: Mutex<Vec<Pool>>,
    /// Counts the segments that it has given up, which the other process must then give up too.
    pub released: AtomicU32,
}

impl Arena {
    pub fn new(key: u32) -> Self {
        Self { key, ..Self::default() }
    }

    /// Takes some bytes for good.
    pub fn take(&self, bytes: usize) -> Result<(Arc<Segment>, Range<usize>)> {
        let bytes = bytes.clamp(1, usize::MAX / 16).next_multiple_of(GRANULE);
        let pools = &mut *self.pools.lock();
        let total: usize = pools.iter().map(|(segment, _)| segment.bytes).sum();
        let spare = (total / 8).max(LEAST_SPARE).next_multiple_of(GRANULE);
        // A small array would keep the whole of a large segment.
        let suits = |(segment, _): &&mut Pool| segment.bytes <= (8 * bytes).max(2 * spare);
        let part = |(segment, ranges): &mut Pool| {
            ranges.allocate_range(bytes).ok().map(|range| (segment.clone(), range))
        };
        if let Some(found) = pools.iter_mut().filter(suits).find_map(part) {
            return Ok(found);
        }
        self.release_unused(pools, bytes);
        let segment = Segment::create(bytes + spare, self.key).or_else(|_| {
            self.release_unused(pools, usize::MAX);
            Segment::create(bytes, self.key)
        })?;
        let ranges = RangeAllocator::new(0..segment.bytes);
        pools.push((Arc::new(segment), ranges));
        Ok(pools.last_mut().and_then(part).expect("a new segment has room"))
    }

    fn release_unused(&self, pools: &mut Vec<Pool>, below: usize) {
        let unused = pools.extract_if(.., |(it, ranges)| ranges.is_empty() && it.bytes < below);
        self.released.fetch_add(unused.count() as u32, Relaxed);
    }

    pub fn allocate(&'static self, bytes: usize) -> Option<HostMemory> {
        let (segment, range) = self.take(bytes).inspect_err(|error| log::warn!("{error}")).ok()?;
        let (start, bytes) = (segment.start().wrapping_add(range.start), range.len());
        let owner = scopeguard::guard((segment.id, range), |(id, range)| {
            let mut pools = self.pools.lock();
            let pool = pools.iter_mut().find(|(segment, _)| segment.id == id);
            pool.expect("a segment in use is kept").1.free_range(range);
        });
        // SAFETY: the range is mapped, and nobody else's until its owner is dropped.
        Some(unsafe { HostMemory::over(start, bytes, owner) })
    }

    /// Where an address lies in the shared memory, if it does.
    pub fn spot_of(&self, address: *const u8) -> Option<Spot> {
        self.pools.lock().iter().find_map(|(segment, _)| {
            let at = address.addr().checked_sub(segment.start().addr())?;
            (at < segment.bytes).then_some(Spot { segment: segment.id, at })
        })
    }

    /// Free memory keeps its pages until this, since taking them anew costs more than a transfer.
    pub fn shrink(&self) {
        let pools = &mut *self.pools.lock();
        self.release_unused(pools, usize::MAX);
        for (segment, ranges) in pools {
            let mut from = 0;
            for used in ranges.allocated_ranges().chain(Some(segment.bytes..segment.bytes)) {
                segment.discard(from..used.start);
                from = used.end;
            }
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn mapped(arena: &Arena) -> Vec<usize> {
        arena.pools.lock().iter().map(|(segment, _)| segment.bytes).collect()
    }

    #[test]
    fn many_arrays_take_few_segments_and_little_more_than_their_bytes() {
        let arena: &Arena = Box::leak(Box::default());
        let arrays: Vec<_> = (0..4096).map(|_| arena.allocate(1 << 18).unwrap()).collect();
        assert!(mapped(arena).len() < 50);
        assert!(mapped(arena).iter().sum::<usize>() < 5 << 28);
        drop(arrays);
        arena.shrink();
        assert_eq!(mapped(arena), []);
    }

    #[test]
    fn ever_larger_arrays_leave_nothing_behind_and_a_small_one_keeps_no_large_segment() {
        let arena: &Arena = Box::leak(Box::default());
        (1..=256).for_each(|mebibytes| drop(arena.allocate(mebibytes << 20).unwrap()));
        assert_eq!(mapped(arena).len(), 1);
        assert!(arena.released.load(Relaxed) < 40);
        let _small = arena.allocate(1).unwrap();
        arena.shrink();
        assert!(mapped(arena).iter().sum::<usize>() < 40 << 20);
    }
}
