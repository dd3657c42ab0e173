//! A batch or a loan: one job, which goes on from one call of its ticket to the next.

use super::allocation::Allocation;
use super::state::{Job, Site};
use super::work::Work;
use crate::context::device::Device;
use crate::error::{Error, Result};
use crate::ledger::Use;
use crate::plan::{self, Delivery, Home, MAIN, Plan};
use crate::protocol::{Action, Claimant, Command, Memory, Mode, Reply, Step, Way};
use crate::queue::launch_lock::InFlight;
use crate::sync::Mutex;
use crate::thresholds::MOST_KEPT;
use crate::{cl, rank, task};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

/// By ticket, while no call is working on them.
static OPEN: Mutex<BTreeMap<u64, Box<Batch>>, rank::Jobs> = Mutex::new(BTreeMap::new());

struct Batch {
    // Dropped first, which waits for the commands that use the rest.
    job: Job,
    /// By slot, the caller's memory that has a copy on the device, and the sum of their bytes.
    held: BTreeMap<usize, Held>,
    bytes: usize,
    /// By address. Each is kept by the main lane until that is next waited for.
    used: HashMap<usize, Weak<Kept>>,
    claimant: Claimant,
}

/// Their owners may dispose of allocations while commands are still queued.
struct Kept(#[expect(dead_code, reason = "it is only kept")] Arc<Allocation>);

struct Held {
    site: Site,
    way: Way,
    /// Once a kernel has written it.
    delivery: Option<Delivery>,
}

impl Held {
    fn read_back(&mut self, job: &mut Job, bytes: usize) -> Result<()> {
        let (lane, from) = (job.lane(MAIN)?, self.site.buffer.clone().expect("it has a block"));
        let before = lane.keep(self.site.before()?, 0);
        // SAFETY: the lane keeps the memory until it has been waited for.
        let queued = unsafe { lane.submit(from.read(before.at(0, bytes), bytes), None) };
        queued.inspect_err(|_| self.site.before = None)
    }
}

fn take() -> Option<Box<Batch>> {
    OPEN.lock().remove(&task::ticket())
}

fn put_back(batch: Box<Batch>) {
    OPEN.lock().insert(task::ticket(), batch);
}

/// A command that is refused leaves the batch as it was. After any other error it must be abandoned.
///
/// # Safety
/// As for `submit`.
pub(super) async unsafe fn add(device: &'static Device, command: &Command) -> Result<Reply> {
    let mut allocations = Vec::new();
    // SAFETY: passed on to the caller.
    let (mut work, sites) = unsafe { Work::of(device, command, |it| allocations.push(it)) }?;
    let mut batch = match take() {
        Some(batch) => batch,
        None if command.number > 0 => return Err(Error::Disposed("batch")),
        None => {
            let job = Job::new(&work.context, Mode::Batch, work.is_timed());
            Box::new(Batch {
                job,
                held: BTreeMap::new(),
                bytes: 0,
                used: HashMap::new(),
                claimant: command.claimant,
            })
        }
    };
    let reply = batch.add(&mut work, sites, allocations).await;
    put_back(batch);
    reply
}

/// Waits for what is queued. If the batch holds this slot, that is written and leaves it.
pub async fn deliver(slot: usize) -> Result<Reply> {
    let mut batch = take().ok_or(Error::Disposed("batch"))?;
    let held = batch.held.remove_entry(&slot);
    let reply = batch.deliver(held.into_iter().collect()).await;
    put_back(batch);
    reply
}

pub async fn finish() -> Result<Reply> {
    let mut batch = take().ok_or(Error::Disposed("batch"))?;
    let held = std::mem::take(&mut batch.held);
    held.values().flat_map(|it| &it.site.block).for_each(|block| block.pass());
    batch.deliver(held).await
}

/// An error says that what the batch had queued has failed.
pub async fn abandon() -> Result<Reply> {
    let Some(mut batch) = take() else { return Ok(Reply::NOTHING) };
    batch.job.settle().await.map(|()| Reply::NOTHING)
}

impl Batch {
    async fn add(
        &mut self,
        work: &mut Work<'_>,
        mut sites: Vec<Site>,
        allocations: Vec<Arc<Allocation>>,
    ) -> Result<Reply> {
        let (job, command) = (&mut self.job, work.command);
        job.context.check_same(&work.context)?;
        job.context.alive()?;
        // It moves to a queue with device times when the first call that wants them comes.
        let moves = work.is_timed() && !job.timed;
        if moves || job.lanes.iter().flatten().any(|lane| lane.is_full()) {
            job.settle().await.map_err(Error::midway)?;
            job.lanes.retain(|_| !moves);
            job.timed |= moves;
        }
        for (index, operand) in
            command.operands.iter().enumerate().filter(|_| command.launch().is_some())
        {
            if let Memory::Caller { slot, .. } = operand.memory
                && let Some(held) = self.held.get_mut(&slot)
            {
                // So far it has only been read, so the device still has what went up.
                if operand.is_sparse() && held.delivery.is_none() && held.site.before.is_none() {
                    held.read_back(job, operand.bytes)?;
                }
                (work.homes[index], sites[index]) = (Home::Held(held.way), held.site.clone());
            }
        }
        job.sites = sites;
        let outcome = job.carry_out(work, self.bytes).await;
        let reply = outcome.and_then(|plan| self.keep(work, &plan, allocations));
        if reply.is_err() {
            self.job.settle().await.map_err(Error::midway)?;
        }
        (self.job.sites, self.job.claim) = (Vec::new(), None);
        reply
    }

    /// Keeps what a command that has been queued still needs.
    fn keep(
        &mut self,
        work: &Work,
        plan: &Plan,
        allocations: Vec<Arc<Allocation>>,
    ) -> Result<Reply> {
        let (job, command) = (&mut self.job, work.command);
        job.lane(MAIN)?;
        let sites = std::mem::take(&mut job.sites);
        let lane = job.lane(MAIN)?;
        for allocation in allocations {
            let kept = self.used.entry(Arc::as_ptr(&allocation).addr()).or_default();
            if kept.strong_count() == 0 {
                *kept = Arc::downgrade(&lane.keep(Arc::new(Kept(allocation)), 0));
            }
        }
        if let Action::Lend {} = command.action {
            lane.expect_foreign_commands();
            let buffers: Vec<_> =
                sites.into_iter().map(|site| site.buffer.map(|it| it.mem)).collect();
            let loan = cl::lend(&work.context.cl, &lane.lease.queue, &buffers);
            job.in_flight = InFlight::on(&work.context.launch_lock);
            return Ok(Reply::of(&loan));
        }
        for (index, site) in sites.into_iter().enumerate() {
            match (command.operands.get(index), plan.ways.get(index)) {
                (Some(operand), Some(&Some(way))) => {
                    let Memory::Caller { slot, .. } = operand.memory else { continue };
                    self.bytes += if work.homes[index] == Home::Caller { operand.bytes } else { 0 };
                    let held = self.held.entry(slot).or_insert(Held { site, way, delivery: None });
                    let label = command.label(Step::Download, operand.argument, operand.bytes);
                    if operand.access.writes() {
                        held.site.before.take_if(|_| !operand.is_sparse());
                        // Only the host can tell what has changed.
                        let is_compared = held.site.before.is_some() && way == Way::Registered;
                        let way = if is_compared { Way::Staged } else { way };
                        held.delivery = Some(Delivery { slot, bytes: operand.bytes, way, label });
                    }
                }
                _ if work.homes.get(index).is_some_and(|&home| home != Home::Scratch) => {}
                _ => drop(site.block.map(|block| lane.keep(block.clone(), block.bytes))),
            }
        }
        if self.used.len() > 2 * MOST_KEPT {
            self.used.retain(|_, kept| kept.strong_count() > 0);
        }
        Ok(Reply::NOTHING)
    }

    async fn deliver(&mut self, held: BTreeMap<usize, Held>) -> Result<Reply> {
        let (job, mut deliveries) = (&mut self.job, Vec::new());
        for Held { site, delivery, .. } in held.into_values() {
            self.bytes -= site.region.map_or(0, |it| it.bytes());
            deliveries.extend(delivery.map(|it| Delivery { slot: job.sites.len(), ..it }));
            job.sites.push(site);
        }
        job.claim = job.context.memory().request(self.claimant, Use::Passing).try_take(0).ok();
        let outcome = match job.context.alive() {
            Ok(()) => job.execute(None, &plan::deliver(&deliveries)).await,
            lost => lost,
        };
        let settled = job.settle().await;
        (job.sites, job.fetched) = Default::default();
        job.context.noting(outcome).and(settled).map_err(Error::midway)?;
        Ok(job.timeline())
    }
}
