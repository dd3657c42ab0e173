//! All that is particular to a system: shared memory, waking another process, and starting one.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{Bell, Child, exit, spawn, user};

/// Memory that another process can map by its id. It goes with the last process that has it. The
/// system sets all of it aside as it is made, so no later touch can fail.
pub struct Segment {
    pub id: u64,
    pub bytes: usize,
    mapping: system::Mapping,
}

impl Segment {
    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.mapping.address)
    }
}
