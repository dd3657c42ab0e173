//! Stands in for `isolation` on a system that has no helpers.

use kernelbind_runtime::{Call, HostMemory, Reply, Restart, Result};
use std::sync::Arc;
use std::time::Duration;

pub(crate) enum Isolated {}

impl Isolated {
    pub fn host_memory(&self, _: u64) -> Result<Arc<HostMemory>> {
        match *self {}
    }

    pub async unsafe fn call(&self, _: Call) -> Result<Reply> {
        match *self {}
    }
}

pub(crate) fn device(_: usize) -> Option<Isolated> {
    None
}

pub fn isolate(_: usize, _: Duration, _: Option<Vec<u8>>) -> Option<usize> {
    None
}

pub fn forget(_: usize) {}

pub fn take_restart() -> Option<Restart> {
    None
}
