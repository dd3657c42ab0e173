//! A bounded set of queues, each with the kernel objects used on it.
//!
//! Leasing never waits: when every lane is taken, the least loaded is shared. So no holder of a
//! lane, however long it keeps it, can block another thread.

use crate::Result;
use crate::cl::{self, Kernel, Queue};
use crate::ledger::{Kind, Usage};
use crate::sync::{AtomicUsize, Mutex};
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

const MOST_LANES: usize = 8;

pub(crate) struct Lane {
    /// By the kernel's index, made on first use. Locked from setting arguments to queueing.
    pub kernels: Mutex<Vec<Option<Kernel>>>,
    pub queue: Queue,
    leases: AtomicUsize,
}

struct Member {
    lane: Arc<Lane>,
    last_thread: u64,
    /// Since when sweeps have found no new lease.
    idle_since: Option<Instant>,
}

impl Member {
    fn load(&self) -> usize {
        self.lane.leases.load(Relaxed)
    }
}

pub(crate) struct Lanes {
    members: Mutex<Vec<Member>>,
    /// Whether the queues record device times.
    pub timed: bool,
}

impl Lanes {
    pub fn new(timed: bool) -> Self {
        Self { members: Mutex::default(), timed }
    }

    /// A free lane if there can be one, and of those the one that `thread` had last.
    pub fn lease(&self, context: &cl::Context, thread: u64) -> Result<Lease> {
        let mut members = self.members.lock();
        let rank = |&index: &usize| (members[index].load(), members[index].last_thread != thread);
        let best = (0..members.len()).min_by_key(rank);
        let index = match best {
            Some(best) if members[best].load() == 0 || members.len() == MOST_LANES => best,
            _ => {
                let queue = Queue::new(context, self.timed)?;
                let lane = Arc::new(Lane { kernels: Mutex::default(), queue, leases: 0.into() });
                members.push(Member { lane, last_thread: thread, idle_since: None });
                members.len() - 1
            }
        };
        let member = &mut members[index];
        (member.last_thread, member.idle_since) = (thread, None);
        member.lane.leases.fetch_add(1, Relaxed);
        Ok(Lease(member.lane.clone()))
    }

    pub fn sweep(&self, before: Option<Instant>) {
        let expired = |member: &mut Member| {
            Arc::strong_count(&member.lane) == 1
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

pub(crate) struct Lease(Arc<Lane>);

impl Lease {
    /// A reference that keeps the lane alive without counting as load.
    pub fn shared(&self) -> Arc<Lane> {
        self.0.clone()
    }
}

impl Deref for Lease {
    type Target = Lane;

    fn deref(&self) -> &Lane {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.leases.fetch_sub(1, Relaxed);
    }
}
