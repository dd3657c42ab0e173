//! Orders the jobs that use one allocation. Jobs run on different queues, so one must be held back
//! behind another if either of them writes.

use crate::error::Result;
use crate::queue::pool::PooledQueue;
use crate::queue::stream::Stream;
use crate::rank;
use crate::sync::Mutex;
use std::sync::Arc;

/// A job that has returned to its caller with commands on the allocation still queued.
struct Use {
    job: u64,
    queue: Arc<PooledQueue>,
    writes: bool,
}

#[derive(Default)]
pub(super) struct PendingJobs(Mutex<Vec<Use>, rank::PendingJobs>);

impl PendingJobs {
    /// Holds back `stream` behind the other jobs that conflict with this one.
    pub fn order(&self, job: u64, writes: bool, stream: &mut Stream) -> Result<()> {
        let pending = self.0.lock();
        let conflicting = pending.iter().filter(|it| it.job != job && (writes || it.writes));
        let mut queues: Vec<_> = conflicting.map(|it| it.queue.clone()).collect();
        drop(pending);
        queues.sort_by_key(|it| it.queue.id);
        queues.dedup_by_key(|it| it.queue.id);
        queues.iter().try_for_each(|it| stream.follow(it))
    }

    /// Notes that `job` has commands queued on `stream`. Returns true the first time.
    pub fn add(&self, job: u64, writes: bool, stream: &Stream) -> bool {
        let (mut pending, queue) = (self.0.lock(), stream.lease.shared());
        if let Some(known) = pending.iter_mut().find(|it| it.job == job) {
            (known.queue, known.writes) = (queue, known.writes || writes);
            return false;
        }
        pending.push(Use { job, queue, writes });
        true
    }

    pub fn remove(&self, job: u64) {
        let ended = self.0.lock().extract_if(.., |it| it.job == job).next();
        drop(ended);
    }
}
