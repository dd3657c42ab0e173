//! When each step of a call ran, on one clock.

use std::sync::LazyLock;
use std::time::Instant;

/// Nanoseconds on the runtime's monotonic clock.
pub fn now() -> i64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_nanos() as i64
}

/// The order is shared with Java's `Profile.Event.Kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Upload,
    Kernel,
    Download,
}

/// Which step of which call something is.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    /// The number that the caller gave the launch.
    pub call: u64,
    pub step: Step,
    /// The index of the argument that is moved.
    pub argument: usize,
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub label: Label,
    pub queue: u64,
    /// Queued, submitted, started and ended.
    pub times: [i64; 4],
}
