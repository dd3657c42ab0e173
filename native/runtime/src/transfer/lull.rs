//! Keeps a pin from waiting for a kernel, where a pin stalls the collector.
//!
//! A driver may hold a transfer back behind a kernel on another queue, and nothing tells how long a
//! kernel will run. So a pinned transfer is queued only in a lull, when no kernel is in flight.

use crate::context::Context;
use crate::settings::{Pins, embedder};
use crate::timeline::now;
use parking_lot::RwLock;
use std::sync::Arc;

/// Longer than this, waiting for a lull costs more than a copy.
const PATIENCE_NANOS: i64 = 300_000;

#[derive(Clone, Copy, Default)]
struct State {
    /// Jobs with a kernel queued.
    jobs: usize,
    latest_launch: i64,
}

/// The kernels in flight on one context. They are counted only where that matters.
#[derive(Default)]
pub(crate) struct Traffic(RwLock<State>);

impl Traffic {
    /// Gives brief kernels the time to end. Returns whether they did.
    pub(super) fn await_lull(&self) -> bool {
        let start = now();
        loop {
            let state = *self.0.read();
            if state.jobs == 0 || now() > start.min(state.latest_launch) + PATIENCE_NANOS {
                return state.jobs == 0;
            }
            std::thread::yield_now();
        }
    }

    /// Runs `work` if there is a lull, and lets no kernel be queued meanwhile.
    pub(super) fn in_lull<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let state = self.0.read();
        (state.jobs == 0).then(work)
    }
}

/// Counts a job's kernels as in flight until it is dropped.
pub(crate) struct InFlight(Arc<Context>);

impl InFlight {
    pub fn on(context: &Arc<Context>) -> Option<Self> {
        (embedder().pins == Pins::Stall && embedder().registrable).then(|| {
            let mut state = context.traffic.0.write();
            *state = State { jobs: state.jobs + 1, latest_launch: now() };
            Self(context.clone())
        })
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.traffic.0.write().jobs -= 1;
    }
}
