//! What everything on one device shares: programs, pooled memory, and lanes for the device's own work.

use crate::block::{Block, Location};
use crate::lanes::Lanes;
use crate::ledger::Usage;
use crate::pool::{Pool, Pooled};
use crate::programs::Programs;
use crate::transfer::{Registrations, Traffic};
use crate::{Device, Error, Properties, Result, cl};
use parking_lot::RwLock;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

pub(crate) struct Context {
    pub device: &'static Device,
    /// Whether kernels see host memory as it is.
    pub coherent: bool,
    pub programs: Programs,
    pool: Arc<Pool>,
    pub registrations: Registrations,
    /// For batches and for work on arrays: without device times, and with them.
    pub lanes: [Lanes; 2],
    /// Never given a kernel, so that a transfer on one is always short.
    pub transfer_lanes: Lanes,
    pub traffic: Traffic,
    /// Shared by commands, and taken whole by one that must have the memory to itself.
    pressure: RwLock<()>,
    lost: OnceLock<Error>,
    pub cl: cl::Context,
}

impl Context {
    pub fn new(device: &'static Device, cl: cl::Context, coherent: bool) -> Self {
        Self {
            device,
            coherent,
            programs: Programs::default(),
            pool: Arc::new(Pool::new(device.properties.global_memory)),
            registrations: Registrations::default(),
            lanes: [Lanes::new(false), Lanes::new(true)],
            transfer_lanes: Lanes::new(false),
            traffic: Traffic::default(),
            pressure: RwLock::new(()),
            lost: OnceLock::new(),
            cl,
        }
    }

    pub fn properties(&self) -> &'static Properties {
        &self.device.properties
    }

    pub fn alive(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |error| Err(self.properties().explain(error.clone())))
    }

    /// Not for use inside [`Self::guarded`], which would take the other's loss for this one's.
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
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.alive()?;
        work()
            .inspect_err(|error| self.note(error))
            .map_err(|error| self.properties().explain(error))
    }

    pub fn note(&self, error: &Error) {
        if matches!(error, Error::Lost { .. }) && self.lost.set(error.clone()).is_ok() {
            log::warn!("{error}");
        }
    }

    /// Runs `work`, which must give back all that it took if it meets a shortage. It then gets a
    /// second try: alone, once the commands under way have ended, and with nothing idle.
    pub fn with_room<T>(&self, mut work: impl FnMut() -> Result<T>) -> Result<T> {
        let shared = self.pressure.read();
        match self.guarded(&mut work) {
            Err(Error::Shortage { .. }) => drop(shared),
            other => return other,
        }
        let _alone = self.pressure.write();
        self.drop_idle_memory();
        self.guarded(work)
    }

    /// A block of at least `bytes` with undefined contents, which goes back to the pool.
    pub fn borrow(&self, location: Location, bytes: usize) -> Result<Pooled> {
        // Oclgrind finds an access past an array's end only if the buffer ends there too.
        let class = if self.properties().is_oclgrind() { 1 } else { Pool::class_of(bytes) };
        let class = class.min(self.properties().max_allocation as usize).max(bytes);
        let block = match self.pool.take(location, class) {
            Some(block) => block,
            None => Block::new(self, location, class).or_else(|error| match error {
                Error::Shortage { .. } => {
                    self.drop_idle_memory();
                    Block::new(self, location, bytes)
                }
                other => Err(other),
            })?,
        };
        Ok(self.pool.lend(block))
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

    fn drop_idle_memory(&self) {
        self.registrations.sweep(None);
        self.pool.sweep(None);
    }

    /// Releases what has been idle since `before`, or all that is idle.
    pub fn sweep(&self, before: Option<Instant>) {
        self.registrations.sweep(before);
        self.pool.sweep(before);
        self.programs.sweep(before);
        self.all_lanes().for_each(|lanes| lanes.sweep(before));
    }

    pub fn count_idle(&self, usage: &mut Usage) {
        self.pool.count_idle(usage);
        self.programs.count_idle(usage);
        self.all_lanes().for_each(|lanes| lanes.count_idle(usage));
    }

    fn all_lanes(&self) -> impl Iterator<Item = &Lanes> {
        self.lanes.iter().chain([&self.transfer_lanes])
    }
}
