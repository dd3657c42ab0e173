//! Keeps pins out of the way of a busy collector.
//!
//! Where a pin stalls collection, a thread that needs one is put off until the pins have ended,
//! and after being put off a few times it is told that the heap is full. Pins that follow each
//! other without a gap can do that, so there are none for a while after each collection.

use crate::Caller;
use crate::settings::{Pins, embedder};
use crate::timeline::now;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

const SHORT_PAUSE: i64 = 2_000_000;
/// For when collections follow each other this closely, as they do when the heap is nearly full.
const LONG_PAUSE: i64 = 100_000_000;

static COLLECTIONS: AtomicU64 = AtomicU64::new(0);
static NOTICED: AtomicI64 = AtomicI64::new(-LONG_PAUSE);
static QUIET_UNTIL: AtomicI64 = AtomicI64::new(0);

pub(super) fn is_welcome(caller: &dyn Caller) -> bool {
    embedder().pins == Pins::Free || caller.collections().is_some_and(is_welcome_after)
}

pub(super) fn is_welcome_after(collections: u64) -> bool {
    if embedder().pins == Pins::Free {
        return true;
    }
    let time = now();
    if COLLECTIONS.fetch_max(collections, Relaxed) < collections {
        let busy = time - NOTICED.swap(time, Relaxed) < LONG_PAUSE;
        QUIET_UNTIL.store(time + if busy { LONG_PAUSE } else { SHORT_PAUSE }, Relaxed);
    }
    time >= QUIET_UNTIL.load(Relaxed)
}
