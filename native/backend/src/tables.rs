//! The objects that Java holds keys to.

use kernelbind_runtime::{
    Allocation, Binding, Device, Error, Gate, Handles, Job, JobQueue, Permit, Result, discover,
};
use kernelbind_runtime::{rank, sync::Mutex};
use std::sync::{Arc, LazyLock};

/// A job between two native calls.
struct Pending {
    /// Only one thread at a time works on it.
    job: Mutex<Option<Job>, rank::Job>,
    /// Any thread may ask for this, even while the job is being waited for.
    queue: Mutex<JobQueue, rank::JobQueue>,
}

pub static BINDINGS: LazyLock<Handles<Gate<Binding>>> = LazyLock::new(|| Handles::new("binding"));
pub static ALLOCATIONS: LazyLock<Handles<Allocation>> =
    LazyLock::new(|| Handles::new("array or image"));

static JOBS: LazyLock<Handles<Pending>> = LazyLock::new(|| Handles::new("job"));

pub fn device(index: usize) -> &'static Device {
    &discover().devices[index]
}

pub fn binding(key: u64) -> Result<Permit<Binding>> {
    BINDINGS.enter(key)
}

pub fn insert_job(job: Job) -> u64 {
    let queue = Mutex::new(job.queue_in_use());
    JOBS.insert(Arc::new(Pending { job: Mutex::new(Some(job)), queue }))
}

pub fn with_job<T>(key: u64, work: impl FnOnce(&mut Job) -> Result<T>) -> Result<T> {
    let pending = JOBS.get(key)?;
    let mut guard = pending.job.lock();
    let job = guard.as_mut().ok_or(Error::Disposed("job"))?;
    let result = work(job);
    // A batch moves to another queue when a call first wants device times.
    *pending.queue.lock() = job.queue_in_use();
    result
}

/// Gives a job to `end`, unless it has ended. Others can follow it until `end` returns.
pub fn end_job<T>(key: u64, end: impl FnOnce(Job) -> T) -> Option<T> {
    let job = JOBS.get(key).ok()?.job.lock().take();
    let ended = job.map(|job| (job.device(), end(job)));
    JOBS.remove(key);
    let (device, result) = ended?;
    device.disposed();
    Some(result)
}

pub fn queue_of_job(key: u64) -> Option<JobQueue> {
    Some(JOBS.get(key).ok()?.queue.lock().clone())
}
