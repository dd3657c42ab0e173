//! Measurements of a kernel's latest calls, which guide the choices for its next one.

use crate::thresholds::INSTANT_NANOS;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// After a call that was slow on mapped memory, this many calls avoid it.
const PENALTY: u32 = 64;
/// After a call that takes longer, one call for each 10 µs of it is made alone, up to a limit.
const LONG_NANOS: u64 = 5_000_000;
const MOST_ALONE: u64 = 20_000;

/// How many shared waits in a row may be slow before the kernel is blamed. A busy host makes a
/// whole round slow now and then.
const SLOW_ROUNDS_TOLERATED: u32 = 16;
const ALONE_AFTER_SLOW_ROUNDS: u32 = 1024;

pub(crate) struct KernelStats {
    latest_nanos: AtomicU64,
    penalty: AtomicU32,
    /// The latest shared waits that were slow.
    slow_in_a_row: AtomicU32,
    /// How many calls are still to be made alone.
    alone: AtomicU32,
    /// How many operations it has lately done in a millisecond under a pin, or zero.
    pub pinned_pace: AtomicU64,
    /// The largest work-group that the driver has accepted.
    pub largest_group: AtomicU64,
    /// The latest variant of it that PoCL is known to have compiled.
    pub variant: AtomicU64,
}

impl Default for KernelStats {
    fn default() -> Self {
        Self {
            latest_nanos: AtomicU64::new(u64::MAX),
            penalty: AtomicU32::new(0),
            slow_in_a_row: AtomicU32::new(0),
            alone: AtomicU32::new(0),
            pinned_pace: AtomicU64::new(0),
            largest_group: AtomicU64::new(0),
            variant: AtomicU64::new(0),
        }
    }
}

impl KernelStats {
    /// Notes the time from launch to completion. Racing updates may be lost: this only advises.
    pub fn record(&self, nanos: u64, on_mapped_memory: bool) {
        self.latest_nanos.store(nanos, Relaxed);
        let penalty = self.penalty.load(Relaxed).saturating_sub(1);
        let slowed = on_mapped_memory && nanos > INSTANT_NANOS;
        self.penalty.store(if slowed { PENALTY } else { penalty }, Relaxed);
        // A kernel that is long now and then would stall a round each time, and then run twice.
        let deserved = if nanos > LONG_NANOS { (nanos / 10_000).min(MOST_ALONE) as u32 } else { 0 };
        self.alone.store(self.alone.load(Relaxed).saturating_sub(1).max(deserved), Relaxed);
    }

    /// Notes a call that competed with others for the driver. That stretches its time by a factor
    /// which is only roughly known, so it counts against the kernel only if it is very long.
    pub fn record_contended(&self, nanos: u64, competitors: usize) {
        let share = nanos / competitors as u64;
        let latest = self.latest_nanos.load(Relaxed);
        self.record(if share > LONG_NANOS { share } else { share.min(latest) }, false);
    }

    pub fn latest_nanos(&self) -> u64 {
        self.latest_nanos.load(Relaxed)
    }

    /// Notes a call's share of a wait. Whose kernel took the time shows only when each runs alone.
    pub fn record_round(&self, nanos: u64) {
        let slow = if nanos > INSTANT_NANOS / 2 { self.slow_in_a_row.load(Relaxed) + 1 } else { 0 };
        self.slow_in_a_row.store(slow % SLOW_ROUNDS_TOLERATED, Relaxed);
        if slow == SLOW_ROUNDS_TOLERATED {
            self.alone.store(ALONE_AFTER_SLOW_ROUNDS, Relaxed);
        }
    }

    /// Whether the kernel is brief enough for others' calls to wait behind it.
    pub fn suits_combining(&self) -> bool {
        self.suits_mapped_memory() && self.alone.load(Relaxed) == 0
    }

    /// Whether the kernel does so little that it can afford to reach across the bus.
    pub fn suits_mapped_memory(&self) -> bool {
        self.latest_nanos.load(Relaxed) <= INSTANT_NANOS && self.penalty.load(Relaxed) == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_that_mapped_memory_slows_is_kept_off_it_for_a_while() {
        let stats = KernelStats::default();
        assert!(!stats.suits_mapped_memory());
        stats.record(20_000, false);
        assert!(stats.suits_mapped_memory());
        stats.record(900_000, true);
        for _ in 0..PENALTY {
            assert!(!stats.suits_mapped_memory());
            stats.record(20_000, false);
        }
        assert!(stats.suits_mapped_memory());
    }

    #[test]
    fn a_wait_for_the_driver_is_not_held_against_a_brief_kernel() {
        let stats = KernelStats::default();
        stats.record(20_000, true);
        stats.record_contended(9_000_000, 64);
        assert!(stats.suits_combining());
        stats.record_contended(900_000_000, 64);
        assert!(!stats.suits_combining());
    }

    #[test]
    fn a_kernel_that_was_long_or_slowed_its_rounds_runs_alone_for_a_while() {
        let alone_after = |mishap: fn(&KernelStats)| {
            let stats = KernelStats::default();
            stats.record(20_000, true);
            mishap(&stats);
            (0..)
                .take_while(|_| !stats.suits_combining())
                .map(|_| stats.record(20_000, false))
                .count()
        };
        assert_eq!(alone_after(|stats| stats.record_round(900_000)), 0);
        assert_eq!(alone_after(|stats| (0..16).for_each(|_| stats.record_round(900_000))), 1024);
        assert_eq!(alone_after(|stats| stats.record(10_000_000, false)), 1000);
    }
}
