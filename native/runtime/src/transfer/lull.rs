//! Keeps a pin from waiting for a kernel, where a pin stalls the collector.
//!
//! A driver may hold a transfer back behind a kernel on another queue, and nothing tells how long a
//! kernel will run. So a pinned transfer is queued only in a lull, when no kernel is in flight.
//!
//! Each side announces itself and then looks for the other, so they cannot both go ahead. Launches
//! give way, which brings the lull about. The waits are too short to be worth parking for.

use crate::context::Context;
use crate::settings::{Pins, embedder};
use crate::timeline::now;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI64, AtomicUsize};
use std::time::Duration;

/// A kernel that has not ended this long after its launch is not waited for.
const PATIENCE_NANOS: i64 = 500_000;

/// The kernels in flight on one context. They are counted only where that matters.
#[derive(Default)]
pub(crate) struct Traffic {
    /// Jobs with a kernel queued.
    jobs: AtomicUsize,
    latest_launch: AtomicI64,
    /// Transfers that have a lull, or wait for one.
    transfers: AtomicUsize,
    /// Launches that have given way for long enough.
    overdue: AtomicUsize,
}

impl Traffic {
    /// Gives brief kernels the time to end.
    pub(super) fn lull(&self) -> Option<Lull<'_>> {
        if self.overdue.load(Relaxed) > 0 {
            return None;
        }
        self.transfers.fetch_add(1, SeqCst);
        let lull = Lull(self);
        while self.jobs.load(SeqCst) > 0 {
            if now() > self.latest_launch.load(Relaxed) + PATIENCE_NANOS {
                return None;
            }
            std::thread::yield_now();
        }
        Some(lull)
    }

    fn launch(&self) {
        let start = now();
        while !self.try_launch() {
            if now() > start + 2 * PATIENCE_NANOS {
                return self.insist();
            }
            std::thread::yield_now();
        }
    }

    /// Registering a large array takes milliseconds, and a pin may wait for a collection.
    fn insist(&self) {
        self.overdue.fetch_add(1, Relaxed);
        while !self.try_launch() {
            std::thread::sleep(Duration::from_micros(100));
        }
        self.overdue.fetch_sub(1, Relaxed);
    }

    fn try_launch(&self) -> bool {
        if self.transfers.load(SeqCst) > 0 {
            return false;
        }
        self.jobs.fetch_add(1, SeqCst);
        if self.transfers.load(SeqCst) > 0 {
            self.jobs.fetch_sub(1, SeqCst);
            return false;
        }
        self.latest_launch.store(now(), Relaxed);
        true
    }
}

/// No kernel is queued until this is dropped.
pub(super) struct Lull<'a>(&'a Traffic);

impl Drop for Lull<'_> {
    fn drop(&mut self) {
        self.0.transfers.fetch_sub(1, SeqCst);
    }
}

/// Counts a job's kernels as in flight until it is dropped.
pub(crate) struct InFlight(Arc<Context>);

impl InFlight {
    pub fn on(context: &Arc<Context>) -> Option<Self> {
        (embedder().pins == Pins::Stall && embedder().registrable).then(|| {
            context.traffic.launch();
            Self(context.clone())
        })
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.traffic.jobs.fetch_sub(1, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_that_goes_on_denies_the_lull_and_holds_up_no_launch() {
        let traffic = Traffic::default();
        assert!(traffic.lull().is_some());
        traffic.launch();
        assert!(traffic.lull().is_none());
        traffic.launch();
        assert_eq!(traffic.jobs.load(SeqCst), 2);
    }

    #[test]
    fn a_launch_waits_for_one_lull_and_not_for_a_chain_of_them() {
        let traffic = Traffic::default();
        let lull = traffic.lull();
        std::thread::scope(|scope| {
            scope.spawn(|| traffic.launch());
            while traffic.lull().is_some() {
                std::thread::yield_now();
            }
            assert_eq!(traffic.jobs.load(SeqCst), 0);
            drop(lull);
        });
        assert_eq!(traffic.jobs.load(SeqCst), 1);
    }
}
