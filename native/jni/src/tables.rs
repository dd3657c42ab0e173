//! The objects that Java holds keys to.

use kernelbind_runtime::{
    Allocation, Binding, Device, Error, Gate, Handles, HostMemory, Job, Permit, Result, discover,
};
use kernelbind_runtime::{rank, sync::Mutex};
use std::sync::{Arc, LazyLock};

/// A job between two native calls. Only one thread at a time has its key.
type Pending = Mutex<Option<Job>, rank::Job>;

pub static BINDINGS: LazyLock<Handles<Gate<Binding>>> = LazyLock::new(|| Handles::new("binding"));
pub static ALLOCATIONS: LazyLock<Handles<Allocation>> =
    LazyLock::new(|| Handles::new("array or image"));
/// Host memory that Java has views of.
pub static VIEWED: LazyLock<Handles<HostMemory>> = LazyLock::new(|| Handles::new("array"));
static JOBS: LazyLock<Handles<Pending>> = LazyLock::new(|| Handles::new("job"));

pub fn device(index: i32) -> &'static Device {
    &discover().devices[index as usize]
}

pub fn binding(key: i64) -> Result<Permit<Binding>> {
    BINDINGS.enter(key as u64)
}

pub fn insert_job(job: Job) -> i64 {
    JOBS.insert(Arc::new(Mutex::new(Some(job)))) as i64
}

pub fn with_job<T>(key: i64, work: impl FnOnce(&mut Job) -> Result<T>) -> Result<T> {
    let pending = JOBS.get(key as u64)?;
    let mut pending = pending.lock();
    work(pending.as_mut().ok_or(Error::Disposed("job"))?)
}

pub fn take_job(key: i64) -> Option<Job> {
    JOBS.remove(key as u64)?.lock().take()
}
