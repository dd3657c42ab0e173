//! A bounded pool of command queues, each with the kernel objects used on it.
//!
//! Leasing never waits: when every queue is taken, the least loaded is shared. So no holder of a
//! queue, however long it keeps it, can block another thread.

use crate::cl::{self, Kernel, Queue};
use crate::error::Result;
use crate::protocol::{Kind, Usage};
use crate::rank;
use crate::sync::{AtomicUsize, Mutex};
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

const MOST_QUEUES: usize = 8;

pub(crate) struct PooledQueue {
    /// By the kernel's index, made on first use. Locked from setting arguments to queueing.
    pub kernels: Mutex<Vec<Option<Kernel>>, rank::Kernels>,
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
    last_thread: u64,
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
}

impl QueuePool {
    pub fn new(timed: bool) -> Self {
        Self { members: Mutex::default(), timed }
    }

    /// A free queue if there can be one, and of those the one that `thread` had last.
    pub fn lease(&self, context: &cl::Context, thread: u64) -> Result<Lease> {
        let mut members = self.members.lock();
        let cost = |&index: &usize| (members[index].load(), members[index].last_thread != thread);
        let best = (0..members.len()).min_by_key(cost);
        let index = match best {
            Some(best) if members[best].load() == 0 || members.len() == MOST_QUEUES => best,
            _ => {
                let queue = Queue::new(context, self.timed)?;
                let pooled =
                    Arc::new(PooledQueue { kernels: Mutex::default(), queue, leases: 0.into() });
                members.push(Member { pooled, last_thread: thread, idle_since: None });
                members.len() - 1
            }
        };
        let member = &mut members[index];
        (member.last_thread, member.idle_since) = (thread, None);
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
