//! A call, a background call or a batch: commands on one queue, and all that they keep in use.

use super::allocation::Allocation;
use super::command::Slice;
use crate::cl::{BufferOffset, Mem};
use crate::clock::now;
use crate::context::binding::Binding;
use crate::context::programs::Program;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::gate::Permit;
use crate::memory::block::Location;
use crate::memory::region::ManagedHeap;
use crate::protocol::{Label, Options, Span, Step};
use crate::queue::launch_lock::InFlight;
use crate::queue::pool::PooledQueue;
use crate::queue::stream::Stream;
use crate::transfer::device_copy::DeviceCopy;
use crate::transfer::strategy::TransferContext;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Call,
    Background,
    Batch,
}

/// A launch whose duration goes into its kernel's statistics when the job ends.
pub(super) struct TimedLaunch {
    pub program: Arc<Program>,
    pub kernel: usize,
    pub since: i64,
    pub on_mapped_memory: bool,
}

type Deferred = Box<dyn FnOnce(&dyn ManagedHeap) -> Result<Vec<Span>> + Send>;

/// Where a job's commands are queued, so that another job can be held back behind them.
#[derive(Clone)]
pub struct JobQueue(Weak<PooledQueue>);

/// Dropping a job waits for its commands, and writes nothing to the caller's memory.
pub struct Job {
    // Fields drop in this order: the stream waits for its commands before what they use is freed.
    pub(super) stream: Stream,
    /// The caller's memory on the device, by slot.
    pub(super) copies: Vec<Option<DeviceCopy>>,
    /// What only the queued commands still need.
    pub(super) retained: Vec<Arc<dyn Send + Sync>>,
    pub(super) retained_bytes: usize,
    /// By address. Their owners may dispose of them while commands are still queued.
    allocations: HashMap<usize, Arc<Allocation>>,
    /// The jobs that the present command must follow, until it first uses an allocation.
    pub(super) after: Vec<JobQueue>,
    pub(super) in_flight: Option<InFlight>,
    pub(super) timed_launch: Option<TimedLaunch>,
    /// How many threads share the driver with this one, which stretches the time of its launch.
    pub(super) competitors: usize,
    pub(super) may_print: bool,
    pub(super) mode: Mode,
    pub(super) options: Options,
    pub(super) context: Arc<Context>,
    /// What a background call does only when it is finished.
    pub(super) deferred: Option<Deferred>,
    pub(super) permit: Option<Permit<Binding>>,
}

impl Job {
    pub(super) fn new(
        context: &Arc<Context>,
        timed: bool,
        mode: Mode,
        options: Options,
    ) -> Result<Self> {
        let queues = &context.queues[usize::from(timed)];
        Ok(Self {
            stream: Stream::on(queues, &context.cl).map_err(Error::retryable)?,
            copies: Vec::new(),
            retained: Vec::new(),
            retained_bytes: 0,
            allocations: HashMap::new(),
            after: Vec::new(),
            in_flight: None,
            timed_launch: None,
            competitors: 1,
            may_print: false,
            mode,
            options,
            context: context.clone(),
            deferred: None,
            permit: None,
        })
    }

    pub(super) fn transfers<'a>(
        &'a mut self,
        heap: &'a dyn ManagedHeap,
    ) -> (TransferContext<'a>, &'a mut Vec<Option<DeviceCopy>>) {
        let (context, stream) = (&self.context, &mut self.stream);
        let in_flight = self.in_flight.is_some();
        (TransferContext { context, heap, stream, in_flight }, &mut self.copies)
    }

    /// Waits for what is queued, and lets go of what only that needed.
    pub(super) fn wait_idle(&mut self) -> Result<()> {
        self.stream.wait()?;
        self.in_flight = None;
        self.retained.clear();
        self.retained_bytes = 0;
        if std::mem::take(&mut self.may_print) {
            self.stream.lease.queue.finish()?;
            kernelbind_process::stdout::flush();
        }
        Ok(())
    }

    /// Waits for what is queued, and writes the caller's memory.
    pub(super) fn complete(&mut self, heap: &dyn ManagedHeap) -> Result<Vec<Span>> {
        let all_or_nothing = self.mode == Mode::Batch;
        self.each_copy(0..usize::MAX, heap, |copy, cx| copy.prefetch(cx, all_or_nothing))?;
        self.wait_idle()?;
        if let Some(TimedLaunch { program, kernel, since, on_mapped_memory }) =
            self.timed_launch.take()
        {
            let (stats, nanos) = (&program.stats[kernel], (now() - since) as u64);
            match self.competitors {
                1 => stats.record(nanos, on_mapped_memory),
                several => stats.record_contended(nanos, several),
            }
        }
        self.each_copy(0..usize::MAX, heap, DeviceCopy::download)?;
        Ok(std::mem::take(&mut self.stream.spans))
    }

    pub(super) fn each_copy(
        &mut self,
        slots: Range<usize>,
        heap: &dyn ManagedHeap,
        step: impl Fn(&mut DeviceCopy, &mut TransferContext) -> Result<()>,
    ) -> Result<()> {
        let (mut cx, copies) = self.transfers(heap);
        let chosen = copies.iter_mut().skip(slots.start).take(slots.len());
        chosen.flatten().try_for_each(|copy| step(copy, &mut cx))
    }

    /// Keeps `thing`, which holds `bytes`, until the next [`Self::wait_idle`].
    pub(super) fn keep<T: Send + Sync + 'static>(&mut self, thing: T, bytes: usize) -> Arc<T> {
        let thing = Arc::new(thing);
        self.retained.push(thing.clone());
        self.retained_bytes += bytes;
        thing
    }

    /// A buffer on the device with undefined contents, which is the job's until it next waits.
    pub(super) fn scratch(&mut self, bytes: usize) -> Result<BufferOffset> {
        let block = self.context.borrow(Location::Device, bytes)?;
        Ok(self.keep(block, bytes).at(0))
    }

    /// A sub-buffer, which is the job's until it next waits.
    pub(super) fn sub_buffer(&mut self, from: &BufferOffset, bytes: usize) -> Result<Arc<Mem>> {
        let part = Mem::slice(&self.context.cl, &from.mem, from.at, bytes)?;
        Ok(self.keep(part, 0))
    }

    pub fn queue_in_use(&self) -> JobQueue {
        JobQueue(Arc::downgrade(&self.stream.lease.shared()))
    }

    /// To be called before each use of an allocation.
    pub(super) fn use_allocation(&mut self, slice: &Slice) -> Result<()> {
        let mut queues: Vec<_> = self.after.drain(..).filter_map(|it| it.0.upgrade()).collect();
        queues.sort_by_key(|it| it.queue.id);
        queues.dedup_by_key(|it| it.queue.id);
        queues.iter().try_for_each(|it| self.stream.follow(it, self.mode != Mode::Batch))?;
        if self.mode != Mode::Call {
            let allocation = &slice.allocation;
            self.allocations
                .entry(Arc::as_ptr(allocation).addr())
                .or_insert_with(|| allocation.clone());
        }
        Ok(())
    }

    pub(super) fn label(
        &self,
        call: u64,
        step: Step,
        argument: usize,
        bytes: usize,
    ) -> Option<Label> {
        self.options.traced.then_some(Label { call, step, argument, bytes })
    }
}

impl Drop for Job {
    /// If a kernel faults and its job is abandoned, only this wait learns that the device is lost.
    fn drop(&mut self) {
        if let Err(error) = self.stream.wait() {
            self.context.note_if_lost(&error);
        }
    }
}
