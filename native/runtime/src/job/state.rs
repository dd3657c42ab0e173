//! A call or a batch: its lanes, and all that their commands keep in use.

use super::allocation::Allocation;
use super::ready::{SharedWait, TimedLaunch};
use crate::admission::Claim;
use crate::cl::{BufferOffset, Mem};
use crate::clock::now;
use crate::context::programs::Program;
use crate::context::state::Context;
use crate::error::Result;
use crate::memory::host::HostMemory;
use crate::memory::pool::{Pooled, Staging};
use crate::plan::{At, Home, Lane, MAIN, SIDE};
use crate::protocol::{ImageShape, Label, Mode, Place, Reply, Span, Timeline};
use crate::queue::combiner::Caller;
use crate::queue::launch_lock::InFlight;
use crate::queue::pool::PooledQueue;
use crate::queue::stream::Stream;
use crate::region::Region;
use crate::sync::Mutex;
use crate::{rank, task};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

/// The main lanes of the jobs that others may have to follow, by ticket.
static FOLLOWED: Mutex<BTreeMap<u64, Weak<PooledQueue>>, rank::Jobs> = Mutex::new(BTreeMap::new());

/// What a step's site stands for.
#[derive(Clone, Default)]
pub(super) struct Site {
    pub region: Option<Region>,
    // Declared before `block`, so that a block is back in the pool only when nothing refers to it.
    pub buffer: Option<BufferOffset>,
    /// Where the buffer lies in host memory.
    pub address: Option<usize>,
    /// Whether the driver may keep its own copy of that, which it then has to be told to bring in line.
    pub is_cached: bool,
    /// Whether the buffer has more than the site, so that a kernel needs a sub-buffer of it.
    pub is_slice: bool,
    pub image: Option<(Arc<Mem>, ImageShape)>,
    pub block: Option<Arc<Pooled>>,
    /// What the block held before a kernel wrote it, if only the changes are to come back.
    pub before: Option<Arc<HostMemory>>,
}

impl Site {
    /// Its copy of what the block holds, which is undefined until that is written.
    pub fn before(&mut self) -> Result<Arc<HostMemory>> {
        let bytes = self.block.as_ref().expect("the caller's memory moves to a block").bytes;
        let before = self.before.take().map_or_else(|| HostMemory::new(bytes).map(Arc::new), Ok)?;
        Ok(self.before.insert(before).clone())
    }

    pub fn of(region: Region) -> Self {
        Self { region: Some(region), ..Self::default() }
    }

    pub fn in_allocation(allocation: &Allocation, offset: usize, bytes: usize) -> Self {
        let block = allocation.block.clone();
        let address = block.as_ref().and_then(|it| it.address()).map(|start| start + offset);
        // SAFETY: the site keeps the block, in which these bytes lie.
        let region = |address| unsafe { Region::new(Place::Native { address }, bytes) };
        Self {
            region: address.filter(|_| allocation.home == Home::Host).map(region),
            buffer: block.as_ref().map(|it| it.at(offset)),
            address,
            is_cached: false,
            is_slice: bytes < allocation.bytes,
            image: allocation.image.clone(),
            block,
            before: None,
        }
    }
}

/// Dropping a job waits for its commands, and writes nothing to the caller's memory.
pub(super) struct Job {
    // Fields drop in this order: the lanes wait for their commands before what they use is freed.
    pub lanes: Vec<Option<Stream>>,
    pub sites: Vec<Site>,
    /// By operand and start, what has been fetched and has yet to be downloaded.
    pub fetched: Vec<(usize, usize, Arc<Staging>)>,
    /// What the present command may reserve.
    pub claim: Option<Claim>,
    /// The program and the kernel that run in place of the command's own.
    pub wrapper: Option<(Arc<Program>, usize)>,
    /// For a small call: its place in the crowd, and whether it is to share a wait.
    pub caller: Option<(Caller<SharedWait>, bool)>,
    pub in_flight: Option<InFlight>,
    pub timed_launch: Option<TimedLaunch>,
    /// Whether the present command has done something that a second try would do twice.
    pub has_begun: bool,
    /// The operands that could not be used in place.
    pub not_in_place: Vec<usize>,
    pub may_print: bool,
    pub spans: Vec<Span>,
    /// When the present span began.
    pub since: i64,
    pub timed: bool,
    /// Whether it takes turns with other jobs on one thread, and so must not block that.
    pub takes_turns: bool,
    pub mode: Mode,
    /// The ticket under which others can follow it.
    followed_as: Option<u64>,
    pub context: Arc<Context>,
}

impl Job {
    pub fn new(context: &Arc<Context>, mode: Mode, timed: bool) -> Self {
        Self {
            lanes: Vec::new(),
            sites: Vec::new(),
            fetched: Vec::new(),
            claim: None,
            wrapper: None,
            caller: None,
            in_flight: None,
            timed_launch: None,
            has_begun: false,
            not_in_place: Vec::new(),
            may_print: false,
            spans: Vec::new(),
            since: 0,
            timed,
            takes_turns: false,
            mode,
            followed_as: None,
            context: context.clone(),
        }
    }

    /// Leases a queue at a lane's first use.
    pub fn lane(&mut self, lane: Lane) -> Result<&mut Stream> {
        if self.lanes.len() <= lane {
            self.lanes.reserve_exact(lane + 1 - self.lanes.len());
            self.lanes.resize_with(lane + 1, || None);
        }
        if self.lanes[lane].is_none() {
            let context = &self.context;
            let queues = if SIDE.contains(&lane) {
                &context.transfer_queues
            } else {
                &context.queues[usize::from(self.timed)]
            };
            let stream = self.lanes[lane].insert(Stream::on(queues, &context.cl)?);
            // It will be waited for by its events, so only they can report a failure.
            stream.watches_all |= lane == MAIN && self.mode == Mode::Background;
            if lane == MAIN && self.mode != Mode::Direct && !self.takes_turns {
                let ticket = *self.followed_as.insert(task::ticket());
                FOLLOWED.lock().insert(ticket, Arc::downgrade(&stream.lease.shared()));
            }
        }
        Ok(self.lanes[lane].as_mut().expect("it has just been leased"))
    }

    /// Holds back its commands behind those that some jobs have queued so far.
    pub fn follow(&mut self, jobs: &[u64]) -> Result<()> {
        for ticket in jobs {
            let queue = FOLLOWED.lock().get(ticket).and_then(Weak::upgrade);
            let reported = self.mode != Mode::Batch;
            queue.map(|queue| self.lane(MAIN)?.follow(&queue, reported)).transpose()?;
        }
        Ok(())
    }

    pub fn buffer(&self, at: At) -> BufferOffset {
        self.sites[at.site].buffer.as_ref().expect("the site has a buffer").plus(at.offset)
    }

    /// Returns once a wait for a lane would be brief, if this thread may not block.
    pub async fn ready(&mut self, lane: Lane) {
        if let Some(Some(stream)) = self.lanes.get_mut(lane)
            && !SIDE.contains(&lane)
            && (self.takes_turns || !task::may_block())
        {
            stream.ready(self.mode == Mode::Direct && !self.takes_turns, &mut self.spans).await;
        }
    }

    /// Waits for what is queued on a lane, and lets go of what only that needed.
    pub fn wait(&mut self, lane: Lane) -> Result<()> {
        let Some(Some(stream)) = self.lanes.get_mut(lane) else { return Ok(()) };
        // What the device reports late may be an earlier command's failure.
        stream.wait(&mut self.spans).inspect_err(|_| self.has_begun |= !SIDE.contains(&lane))?;
        if !SIDE.contains(&lane) && self.may_print {
            stream.lease.queue.finish()?;
            kernelbind_process::stdout::flush();
        }
        if lane == MAIN {
            (self.in_flight, self.may_print) = (None, false);
            self.timed_launch.take().inspect(|it| it.record());
        } else {
            self.lanes[lane] = None;
        }
        Ok(())
    }

    /// Waits for every lane. That is the only way to learn of a loss after a job is given up.
    pub fn wait_for_all(&mut self) -> Result<()> {
        let outcome =
            (0..self.lanes.len()).rev().map(|lane| self.wait(lane)).fold(Ok(()), Result::and);
        self.in_flight = None;
        self.context.noting(outcome)
    }

    /// Takes its spans. If those are only waits, it gives their sum, which needs no Java array.
    pub fn timeline(&mut self) -> Reply {
        let spans = std::mem::take(&mut self.spans);
        if spans.is_empty() {
            Reply::NOTHING
        } else if spans.iter().all(|it| it.label == Label::WAIT) {
            Reply::Key {
                key: spans.iter().map(|it| (it.times[3] - it.times[0]).max(0) as u64).sum(),
            }
        } else {
            Reply::of(&Timeline { now: now(), spans })
        }
    }

    /// As [`Self::wait_for_all`], on any thread.
    pub async fn settle(&mut self) -> Result<()> {
        self.timed_launch = None;
        self.ready(MAIN).await;
        self.wait_for_all()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        _ = self.wait_for_all();
        self.followed_as.map(|ticket| FOLLOWED.lock().remove(&ticket));
    }
}
