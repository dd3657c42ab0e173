//! Keeps pins out of the way of a busy collector.
//!
//! Where a pin stalls collection, a thread that needs a collection waits for the pins to end, and
//! after a few such waits it gets `OutOfMemoryError`. Pins that follow each other without a gap can
//! cause that, so none is taken for a while after each collection.

use crate::clock::now;
use crate::region::ManagedHeap;
use crate::settings::{Pins, heap_config};
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

const SHORT_PAUSE: i64 = 2_000_000;
/// For when collections follow each other this closely, as they do when the heap is nearly full.
const LONG_PAUSE: i64 = 100_000_000;

static COLLECTIONS: AtomicU64 = AtomicU64::new(0);
static NOTICED: AtomicI64 = AtomicI64::new(-LONG_PAUSE);
static QUIET_UNTIL: AtomicI64 = AtomicI64::new(0);

pub(super) fn may_pin(heap: &dyn ManagedHeap) -> bool {
    heap_config().pins == Pins::Free || heap.collections().is_some_and(may_pin_after)
}

pub(super) fn may_pin_after(collections: u64) -> bool {
    if heap_config().pins == Pins::Free {
        return true;
    }
    let time = now();
    if COLLECTIONS.fetch_max(collections, Relaxed) < collections {
        let busy = time - NOTICED.swap(time, Relaxed) < LONG_PAUSE;
        QUIET_UNTIL.store(time + if busy { LONG_PAUSE } else { SHORT_PAUSE }, Relaxed);
    }
    time >= QUIET_UNTIL.load(Relaxed)
}
