//! Waits briefly without sleeping, since being woken costs as much as a small call.

use crate::clock::now;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// A yield that takes this long has given the core to another thread, so cores are short.
const SLOW_YIELD_NANOS: i64 = 100_000;
const BACKOFF_NANOS: i64 = 2_000_000;

/// Longer than a small call.
const BETWEEN_YIELDS_NANOS: i64 = 30_000;
const LOOKS_FOR_A_CLOCK: usize = 16;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
static NOT_BEFORE: AtomicI64 = AtomicI64::new(0);

/// Whether `done` came true within `nanos`. It returns at once unless there are cores to spare
/// beside the `threads` that may be doing the same.
pub fn until(done: impl Fn() -> bool, nanos: i64, threads: usize) -> bool {
    if done() {
        return true;
    }
    let start = now();
    let (mut time, mut yielded) = (start, start);
    while threads < *CORES && time >= NOT_BEFORE.load(Relaxed) && time <= start + nanos {
        if (0..LOOKS_FOR_A_CLOCK).any(|_| {
            std::hint::spin_loop();
            done()
        }) {
            return true;
        }
        time = now();
        // A yield can take microseconds, in which the news would go unseen.
        if time > yielded + BETWEEN_YIELDS_NANOS {
            std::thread::yield_now();
            yielded = now();
            if yielded > time + SLOW_YIELD_NANOS {
                NOT_BEFORE.store(yielded + BACKOFF_NANOS, Relaxed);
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    #[test]
    fn nothing_spins_without_a_spare_core() {
        let looks = Cell::new(0);
        let done = || looks.replace(looks.get() + 1) > 0;
        assert!(!super::until(done, i64::MAX / 2, *super::CORES));
        assert_eq!(looks.get(), 1);
    }
}
