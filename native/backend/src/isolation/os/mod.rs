//! All that is particular to a system: shared memory, waking another process, and starting one.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "none.rs")]
mod system;

pub use system::{Bell, IS_SUPPORTED, SharedMemory, exit, helper_command};

use super::lane::LANES_END;
use std::ops::Range;

/// The size of the shared memory. Only the pages that are used take any.
pub const SHARED_BYTES: usize = if cfg!(windows) { 1 << 35 } else { 1 << 38 };
/// A mapping can start at any multiple of this, on every system.
pub const GRANULE: usize = 64 << 10;

impl SharedMemory {
    /// Gives back the pages beyond the lanes, but for some ranges, which are in order.
    pub fn discard_all_but(&self, kept: impl Iterator<Item = Range<usize>>) {
        let mut from = LANES_END;
        for range in kept.chain(std::iter::once(SHARED_BYTES..SHARED_BYTES)) {
            if from < range.start {
                self.discard(from..range.start);
            }
            from = range.end;
        }
    }
}
