//! The one clock on which the runtime gives times.

use std::sync::LazyLock;
use std::time::Instant;

/// Nanoseconds on the runtime's monotonic clock.
pub fn now() -> i64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_nanos() as i64
}
