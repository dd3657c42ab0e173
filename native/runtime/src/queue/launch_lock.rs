//! Keeps a pin from waiting for a kernel, where a pin stalls the collector.
//!
//! A driver may hold a transfer back behind a kernel on another queue, and nothing tells how long a
//! kernel will run. So a pinned transfer is queued only while launches are paused and no kernel is
//! in flight.
//!
//! A transfer and a launch each raise their own counter and then read the other's, so they cannot
//! both go ahead. On a clash the launch backs off. The waits are too short to be worth parking for.

use crate::clock::now;
use crate::rank::{self, Held};
use crate::settings::{Pins, heap_config};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI64, AtomicUsize};
use std::time::Duration;

/// A kernel that has not ended this long after its launch is not waited for.
const BRIEF_KERNEL_NANOS: i64 = 500_000;

/// The kernels in flight on one context. They are counted only where a pin stalls the collector.
#[derive(Default)]
pub(crate) struct LaunchLock {
    /// Jobs with a kernel queued.
    jobs: AtomicUsize,
    latest_launch: AtomicI64,
    /// Transfers that have paused launches.
    transfers: AtomicUsize,
    /// Launches that have waited so long that no new pause may begin.
    overdue: AtomicUsize,
}

impl LaunchLock {
    /// Pauses launches and gives brief kernels the time to end. Fails if a kernel goes on.
    pub fn try_pause(&self) -> Option<LaunchPause<'_>> {
        if self.overdue.load(Relaxed) > 0 {
            return None;
        }
        self.transfers.fetch_add(1, SeqCst);
        let pause = LaunchPause { lock: self, _rank: Held::acquire() };
        while self.jobs.load(SeqCst) > 0 {
            if now() > self.latest_launch.load(Relaxed) + BRIEF_KERNEL_NANOS {
                return None;
            }
            std::thread::yield_now();
        }
        Some(pause)
    }

    fn launch(&self) {
        let _rank = Held::<rank::LaunchPause>::acquire();
        let start = now();
        while !self.try_launch() {
            if now() > start + 2 * BRIEF_KERNEL_NANOS {
                return self.launch_overdue();
            }
            std::thread::yield_now();
        }
    }

    /// Sleeps, since a pause can be long: registering a large array takes milliseconds, and a pin
    /// may wait for a collection.
    fn launch_overdue(&self) {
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
pub(crate) struct LaunchPause<'a> {
    lock: &'a LaunchLock,
    _rank: Held<rank::LaunchPause>,
}

impl Drop for LaunchPause<'_> {
    fn drop(&mut self) {
        self.lock.transfers.fetch_sub(1, SeqCst);
    }
}

/// Counts a job's kernels as in flight until it is dropped.
pub(crate) struct InFlight(Arc<LaunchLock>);

impl InFlight {
    /// For the thread that has paused all other launches.
    pub fn during_pause(lock: &Arc<LaunchLock>) -> Self {
        lock.jobs.fetch_add(1, SeqCst);
        lock.latest_launch.store(now(), Relaxed);
        Self(lock.clone())
    }

    /// Waits for any pause to end. Gives none where pins stall nobody.
    pub fn on(lock: &Arc<LaunchLock>) -> Option<Self> {
        (heap_config().pins == Pins::Stall).then(|| {
            lock.launch();
            Self(lock.clone())
        })
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.jobs.fetch_sub(1, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_that_goes_on_denies_the_pause_and_holds_up_no_launch() {
        let launch_lock = LaunchLock::default();
        assert!(launch_lock.try_pause().is_some());
        launch_lock.launch();
        assert!(launch_lock.try_pause().is_none());
        launch_lock.launch();
        assert_eq!(launch_lock.jobs.load(SeqCst), 2);
    }

    #[test]
    fn a_launch_waits_for_one_pause_and_not_for_a_chain_of_them() {
        let launch_lock = LaunchLock::default();
        let pause = launch_lock.try_pause();
        std::thread::scope(|scope| {
            scope.spawn(|| launch_lock.launch());
            let pause_until_refused = || {
                while launch_lock.try_pause().is_some() {
                    std::thread::yield_now();
                }
            };
            scope.spawn(pause_until_refused).join().unwrap();
            assert_eq!(launch_lock.jobs.load(SeqCst), 0);
            drop(pause);
        });
        assert_eq!(launch_lock.jobs.load(SeqCst), 1);
    }
}
