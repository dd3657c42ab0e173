//! What everything on one device shares: programs, pooled memory and queues.

use super::programs::Programs;
use crate::cl;
use crate::error::{Error, Result};
use crate::memory::block::{Block, Location, MapQueue};
use crate::memory::pool::{Pool, Pooled};
use crate::memory::registrations::Registrations;
use crate::protocol::{Kind, Properties, Quirk, Usage};
use crate::queue::launch_lock::LaunchLock;
use crate::queue::pool::QueuePool;
use crate::settings;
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

    /// Do not call this inside [`Self::unless_lost`]: if `other` is lost, this context would be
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

    /// Runs `work` unless the context is lost, and notes a loss that it meets.
    pub fn unless_lost<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.alive()?;
        work()
            .inspect_err(|error| self.note_if_lost(error))
            .map_err(|error| error.on(self.properties()))
    }

    pub fn note_if_lost(&self, error: &Error) {
        if matches!(error, Error::Lost { .. }) && self.lost.set(error.clone()).is_ok() {
            log::warn!("{error}");
        }
    }

    /// A block of at least `bytes` with undefined contents, which goes back to the pool.
    pub fn borrow(&self, location: Location, bytes: usize) -> Result<Pooled> {
        let class = self.class_of(bytes);
        let map_queue = || Ok(self.transfer_queues.lease(&self.cl)?.shared() as MapQueue);
        let create =
            |bytes| Block::new(&self.cl, location, bytes, map_queue).map_err(Error::retryable);
        let block = match self.pool.take(location, class) {
            Some(block) => block,
            None => create(class).or_else(|error| match error {
                Error::Shortage { .. } => {
                    self.drop_idle_memory();
                    create(bytes)
                }
                other => Err(other),
            })?,
        };
        Ok(self.pool.lend(block))
    }

    /// As [`Self::borrow`], if that needs no new block.
    pub fn borrow_idle(&self, location: Location, bytes: usize) -> Option<Pooled> {
        self.pool.take(location, self.class_of(bytes)).map(|block| self.pool.lend(block))
    }

    fn class_of(&self, bytes: usize) -> usize {
        let class =
            if self.properties().has(Quirk::ChecksBounds) { 1 } else { Pool::class_of(bytes) };
        class.min(self.properties().max_allocation as usize).max(bytes)
    }

    /// Refuses an allocation that the device cannot make, however empty it is.
    pub fn check_size(&self, bytes: usize) -> Result<()> {
        let Properties { name, max_allocation, .. } = self.properties();
        if bytes as u64 <= *max_allocation {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "{bytes} bytes are more than the {max_allocation} that {name} allocates in one piece; \
             split the data"
        )))
    }

    /// The most bytes that may be held.
    pub fn budget(&self) -> usize {
        settings::budget().min(self.properties().global_memory) as usize
    }

    /// The part of the budget that is free, or would be once idle memory has been dropped.
    pub fn room(&self) -> usize {
        let mut usage = self.cl.counters.usage();
        self.pool.count_idle(&mut usage);
        let in_use = |kind: Kind| {
            usage.held[kind as usize].bytes.saturating_sub(usage.idle[kind as usize].bytes) as usize
        };
        self.budget()
            .saturating_sub([Kind::Buffer, Kind::HostBuffer, Kind::Image].map(in_use).iter().sum())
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
