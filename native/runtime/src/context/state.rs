//! What everything on one device shares: programs, pooled memory and queues.

use super::programs::Programs;
use crate::admission::{Claim, MemoryQueue, Request};
use crate::cl;
use crate::error::{Error, Result};
use crate::memory::block::{Block, MapQueue};
use crate::memory::host::HostMemory;
use crate::memory::pool::{Pool, Pooled, Staging};
use crate::memory::registrations::Registrations;
use crate::plan::Location;
use crate::protocol::{Properties, Quirk, Usage};
use crate::queue::launch_lock::LaunchLock;
use crate::queue::pool::QueuePool;
use crate::thresholds::MOST_LOCKED;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

pub(crate) struct Context {
    /// Which of the discovered devices it belongs to.
    pub device_index: usize,
    /// Whether kernels see host memory as it is.
    pub coherent: bool,
    pub programs: Programs,
    pool: Arc<Pool>,
    pub registrations: Registrations,
    /// For all jobs: without device times, and with them.
    pub queues: [QueuePool; 2],
    /// Never given a kernel, so that a transfer on one is always short.
    pub transfer_queues: QueuePool,
    pub launch_lock: Arc<LaunchLock>,
    lost: OnceLock<Error>,
    pub cl: Arc<cl::Context>,
}

impl Context {
    pub fn new(device_index: usize, cl: cl::Context, coherent: bool) -> Self {
        Self {
            device_index,
            coherent,
            programs: Programs::default(),
            pool: Arc::new(Pool::new(cl.properties.global_memory)),
            registrations: Registrations::default(),
            queues: [QueuePool::new(false), QueuePool::new(true)],
            transfer_queues: QueuePool::new(false),
            launch_lock: Arc::default(),
            lost: OnceLock::new(),
            cl: Arc::new(cl),
        }
    }

    pub fn properties(&self) -> &'static Properties {
        self.cl.properties
    }

    pub fn alive(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |error| Err(error.clone().on(self.properties())))
    }

    /// Do not give its error to [`Self::noting`]: if `other` is lost, this context would be
    /// marked as lost too.
    pub fn check_same(&self, other: &Self) -> Result<()> {
        if std::ptr::eq(self, other) {
            return Ok(());
        }
        // A device has a second context only once the first is lost.
        self.alive().and(other.alive())?;
        Err(Error::Invalid(format!(
            "one call or batch cannot use both {} and {}",
            self.properties().name,
            other.properties().name
        )))
    }

    /// Notes a loss that some work has met.
    pub fn noting<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|error| self.note_if_lost(error)).map_err(|it| it.on(self.properties()))
    }

    pub fn note_if_lost(&self, error: &Error) {
        if matches!(error, Error::Lost { .. }) && self.lost.set(error.clone()).is_ok() {
            log::warn!("{error}");
        }
    }

    pub fn memory(&self) -> &'static MemoryQueue {
        &self.cl.counters.memory
    }

    /// Makes something that may need memory, once there is room for its `bytes`.
    pub async fn admit<T>(
        &self,
        mut request: Request,
        bytes: usize,
        mut make: impl AsyncFnMut(Claim) -> Result<T>,
    ) -> Result<T> {
        loop {
            let claim = request.take(bytes, async || Ok(())).await?;
            self.alive()?;
            match self.noting(make(claim).await) {
                Err(error) => request.turned_down(error)?,
                made => return made,
            }
            self.drop_idle_memory();
        }
    }

    /// A block of at least `bytes` with undefined contents, which goes back to the pool.
    pub fn borrow(
        &self,
        location: Location,
        bytes: usize,
        mut claim: Claim,
    ) -> Result<Arc<Pooled>> {
        let class = Pool::class_of(bytes).min(self.properties().max_allocation as usize).max(bytes);
        let rounds = !self.properties().has(Quirk::ChecksBounds) && claim.grow(class - bytes);
        let class = if rounds { class } else { bytes };
        let map_queue = || Ok(self.transfer_queues.lease(&self.cl)?.shared() as MapQueue);
        let create = || Block::new(&self.cl, location, class, map_queue);
        let block = match self.pool.take(location, class) {
            Some(block) => block,
            None => create().or_else(|error| {
                error.into_shortage()?;
                self.drop_idle_memory();
                create()
            })?,
        };
        Ok(self.pool.lend(block, claim))
    }

    /// Page-locked if an empty `claim` can grow by that much, so that no transfer fails for want of it.
    pub fn staging(&self, bytes: usize, mut claim: Claim) -> Result<Staging> {
        let locked = (bytes <= MOST_LOCKED && claim.grow(bytes)).then(|| {
            let block = self.borrow(Location::Host, bytes, claim);
            block.map(Some).or_else(|error| error.into_shortage().map(|_| None))
        });
        let block = locked.transpose()?.flatten();
        let memory = match block.as_ref().and_then(|block| block.memory()) {
            Some(memory) => memory.clone(),
            None => Arc::new(HostMemory::new(bytes)?),
        };
        Ok(Staging { memory, _block: block })
    }

    pub fn drop_idle_memory(&self) {
        self.sweep_memory(None);
    }

    /// Releases the memory that has been idle since `before`, or all that is idle.
    pub fn sweep_memory(&self, before: Option<Instant>) {
        self.registrations.sweep(before);
        self.pool.sweep(before);
    }

    /// Releases what has been idle since `before`, or all that is idle.
    pub fn sweep(&self, before: Option<Instant>) {
        self.sweep_memory(before);
        self.programs.sweep(before);
        self.queue_pools().for_each(|queues| queues.sweep(before));
    }

    pub fn count_idle(&self, usage: &mut Usage) {
        self.pool.count_idle(usage);
        self.programs.count_idle(usage);
        self.queue_pools().for_each(|queues| queues.count_idle(usage));
    }

    fn queue_pools(&self) -> impl Iterator<Item = &QueuePool> {
        self.queues.iter().chain([&self.transfer_queues])
    }
}
