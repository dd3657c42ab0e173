//! Waits briefly without sleeping, since being woken costs as much as a small call.

use crate::clock::now;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// A yield that takes this long has given the core to another thread, so cores are short.
const SLOW_YIELD_NANOS: i64 = 100_000;
const BACKOFF_NANOS: i64 = 2_000_000;

const LOOKS_BETWEEN_YIELDS: usize = 500;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
static NOT_BEFORE: AtomicI64 = AtomicI64::new(0);

/// Whether `done` came true within `nanos`. It returns at once unless there are cores to spare
/// beside the `threads` that may be doing the same.
pub fn until(done: impl Fn() -> bool, nanos: i64, threads: usize) -> bool {
    let start = now();
    let mut time = start;
    while !done() {
        if threads >= *CORES || time < NOT_BEFORE.load(Relaxed) || time > start + nanos {
            return false;
        }
        // A yield can take microseconds, in which the news would go unseen.
        if (0..LOOKS_BETWEEN_YIELDS).any(|_| {
            std::hint::spin_loop();
            done()
        }) {
            return true;
        }
        std::thread::yield_now();
        let before = std::mem::replace(&mut time, now());
        if time > before + SLOW_YIELD_NANOS {
            NOT_BEFORE.store(time + BACKOFF_NANOS, Relaxed);
        }
    }
    true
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
