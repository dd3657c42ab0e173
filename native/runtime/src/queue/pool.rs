//! A pool of command queues.
//!
//! Each job gets a queue to itself, since on a shared one it would wait behind commands that it has
//! nothing to do with. Leasing never waits: only past a generous limit is the least loaded shared.

use crate::cl::{self, Queue};
use crate::error::Result;
use crate::protocol::{Kind, Usage};
use crate::rank;
use crate::sync::{AtomicUsize, Mutex};
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

const MOST_QUEUES: usize = 1024;

pub(crate) struct PooledQueue {
    pub queue: Queue,
    leases: AtomicUsize,
}

impl AsRef<Queue> for PooledQueue {
    fn as_ref(&self) -> &Queue {
        &self.queue
    }
}

struct Member {
    pooled: Arc<PooledQueue>,
    /// Since when sweeps have found no new lease.
    idle_since: Option<Instant>,
}

impl Member {
    fn load(&self) -> usize {
        self.pooled.leases.load(Relaxed)
    }
}

pub(crate) struct QueuePool {
    members: Mutex<Vec<Member>, rank::QueuePool>,
    /// Whether the queues record device times.
    pub timed: bool,
    pub most: usize,
}

impl QueuePool {
    pub fn new(timed: bool) -> Self {
        Self { members: Mutex::default(), timed, most: MOST_QUEUES }
    }

    /// The first free queue, so that those which a burst has left behind fall idle.
    pub fn lease(&self, context: &cl::Context) -> Result<Lease> {
        let mut members = self.members.lock();
        let index = match members.iter().position(|member| member.load() == 0) {
            Some(free) => free,
            None if members.len() == self.most => {
                (0..self.most).min_by_key(|&index| members[index].load()).unwrap_or(0)
            }
            None => {
                let queue = Queue::new(context, self.timed)?;
                let pooled = Arc::new(PooledQueue { queue, leases: 0.into() });
                members.push(Member { pooled, idle_since: None });
                members.len() - 1
            }
        };
        let member = &mut members[index];
        member.idle_since = None;
        member.pooled.leases.fetch_add(1, Relaxed);
        Ok(Lease(member.pooled.clone()))
    }

    pub fn sweep(&self, before: Option<Instant>) {
        let expired = |member: &mut Member| {
            Arc::strong_count(&member.pooled) == 1
                && before.is_none_or(|at| *member.idle_since.get_or_insert_with(Instant::now) <= at)
        };
        let evicted: Vec<_> = self.members.lock().extract_if(.., expired).collect();
        drop(evicted);
    }

    pub fn count_idle(&self, usage: &mut Usage) {
        for _ in self.members.lock().iter().filter(|member| member.load() == 0) {
            usage.add_idle(Kind::Queue, 0);
        }
    }
}

pub(crate) struct Lease(Arc<PooledQueue>);

impl Lease {
    /// A reference that keeps the queue alive without counting as load.
    pub fn shared(&self) -> Arc<PooledQueue> {
        self.0.clone()
    }
}

impl Deref for Lease {
    type Target = PooledQueue;

    fn deref(&self) -> &PooledQueue {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.leases.fetch_sub(1, Relaxed);
    }
}
