//! Measurements of a kernel's latest calls, which guide the choices for its next one.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// For a kernel this brief, queueing transfers costs more than reaching across the bus.
const INSTANT_NANOS: u64 = 80_000;
/// After a call that was slow on mapped memory, this many calls avoid it.
const PENALTY: u32 = 64;

pub(crate) struct KernelStats {
    latest_nanos: AtomicU64,
    penalty: AtomicU32,
    /// The largest work-group that the driver has accepted.
    pub largest_group: AtomicU64,
}

impl Default for KernelStats {
    fn default() -> Self {
        Self {
            latest_nanos: AtomicU64::new(u64::MAX),
            penalty: AtomicU32::new(0),
            largest_group: AtomicU64::new(0),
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
}
