//! A job from start to end: as a call, as a background call, or as a batch.
//!
//! Each command comes with the jobs that it must follow on the device. One that meets a shortage has
//! had no effect and holds nothing, so the caller may make room and give it again.

use super::command::Command;
use super::small_call::SmallCall;
use super::split::Pipeline;
use super::state::{Job, JobQueue, Mode};
use crate::context::device::Device;
use crate::context::discovery::discover;
use crate::error::{Error, Result};
use crate::memory::region::ManagedHeap;
use crate::protocol::{Options, Span};
use crate::queue::stream::Stream;
use crate::transfer::device_copy::DeviceCopy;

/// A batch waits for the device rather than keep more than this for commands that it has queued.
const MOST_RETAINED: usize = 256;
const MOST_RETAINED_BYTES: usize = 64 << 20;

fn small_call<'a>(
    command: &'a Command,
    options: Options,
    after: &[JobQueue],
) -> Option<SmallCall<'a>> {
    match command {
        Command::Launch(launch) if after.is_empty() => SmallCall::of(launch, options),
        _ => None,
    }
}

impl Job {
    /// Carries out a command to its end.
    pub fn run(
        command: &Command,
        options: Options,
        after: &[JobQueue],
        heap: &dyn ManagedHeap,
    ) -> Result<Vec<Span>> {
        let context = command.context()?;
        if let Some(pipeline) = Pipeline::of(command, Mode::Call, options, after, heap)? {
            return pipeline.run(heap);
        }
        context.unless_lost(|| {
            let small = small_call(command, options, after);
            if let Some(small) = small.as_ref().filter(|it| it.caller.has_company())
                && let Some(spans) = small.combine(heap, true)?
            {
                return Ok(spans);
            }
            let mut job = Self::new(context, command.is_timed(), Mode::Call, options)?;
            job.competitors = small.as_ref().map_or(1, |it| it.caller.competitors());
            job.add(command, after, heap)?;
            job.complete(heap).map_err(Error::not_retryable)
        })
    }

    /// As [`Self::run`], for a thread that must not wait for more than a few milliseconds. Gives
    /// nothing, having written nothing, if that cannot be promised.
    pub fn try_run(
        command: &Command,
        options: Options,
        after: &[JobQueue],
        heap: &dyn ManagedHeap,
    ) -> Result<Option<Vec<Span>>> {
        let Some(small) = small_call(command, options, after) else { return Ok(None) };
        command.context()?.unless_lost(|| small.combine(heap, false))
    }

    /// Starts a command in the background. Its inputs have been copied by the time this returns,
    /// unless it runs in pieces, which [`Self::finish`] does. Disposing of its binding waits for the job.
    pub fn begin(
        command: Command,
        options: Options,
        after: &[JobQueue],
        heap: &dyn ManagedHeap,
    ) -> Result<Self> {
        let context = command.context()?;
        let pipeline = Pipeline::of(&command, Mode::Background, options, after, heap)?;
        let mut job = context.unless_lost(|| {
            let mut job = Self::new(context, command.is_timed(), Mode::Background, options)?;
            if let Some(pipeline) = pipeline {
                job.deferred = Some(Box::new(|heap| pipeline.run(heap)));
                return Ok(job);
            }
            // It will be waited for by its events, so only they can report a failure.
            job.stream.watches_all = true;
            job.add(&command, after, heap)?;
            job.stream.detach()?;
            Ok(job)
        })?;
        if let Command::Launch(launch) = command {
            job.permit = Some(launch.binding);
        }
        Ok(job)
    }

    /// An empty batch. `first` only decides its context and queue, and has yet to be added.
    pub fn batch(first: &Command, options: Options) -> Result<Self> {
        let context = first.context()?;
        context.unless_lost(|| Self::new(context, first.is_timed(), Mode::Batch, options))
    }

    /// Adds a command to a batch. After an error other than a refusal or a shortage, the batch
    /// must be dropped.
    pub fn queue(
        &mut self,
        command: &Command,
        options: Options,
        after: &[JobQueue],
        heap: &dyn ManagedHeap,
    ) -> Result<()> {
        self.context.check_same(command.context()?)?;
        self.options = options;
        self.context.clone().unless_lost(|| {
            if self.retained.len() > MOST_RETAINED || self.retained_bytes > MOST_RETAINED_BYTES {
                self.wait_idle()?;
            }
            self.stream.throttle()?;
            self.time_if(command.is_timed())?;
            match self.add(command, after, heap) {
                Err(shortage @ Error::Shortage { .. }) => {
                    self.wait_idle()?;
                    self.copies.iter_mut().flatten().for_each(DeviceCopy::release_staging);
                    Err(shortage)
                }
                other => other,
            }
        })
    }

    /// Waits for the job's commands and hands over their results.
    pub fn finish(mut self, heap: &dyn ManagedHeap) -> Result<Vec<Span>> {
        match self.deferred.take() {
            Some(deferred) => deferred(heap),
            None => self.context.clone().unless_lost(|| self.complete(heap)),
        }
        .map_err(Error::not_retryable)
    }

    /// Hands over what a batch has written to one slot, ahead of the others, and its spans so far.
    pub fn deliver_early(&mut self, slot: usize, heap: &dyn ManagedHeap) -> Result<Vec<Span>> {
        let delivered = self.context.clone().unless_lost(|| {
            self.each_copy(slot..slot + 1, heap, |copy, cx| copy.prefetch(cx, true))?;
            self.wait_idle()?;
            self.each_copy(slot..slot + 1, heap, DeviceCopy::download)?;
            drop(self.copies.get_mut(slot).map(Option::take));
            Ok(std::mem::take(&mut self.stream.spans))
        });
        delivered.map_err(Error::not_retryable)
    }

    pub fn device(&self) -> &'static Device {
        &discover().devices[self.context.device_index]
    }

    fn add(&mut self, command: &Command, after: &[JobQueue], heap: &dyn ManagedHeap) -> Result<()> {
        self.after = after.to_vec();
        match command {
            Command::Launch(launch) => self.launch(launch, heap),
            Command::Write { to, from } => self.write(to, from, heap),
            Command::Read { from, to } => self.read(from, to, heap),
            Command::Fill { to, pattern } => self.fill(to, pattern),
            Command::Copy { from, to } => self.copy(from, to),
            Command::WriteRect { to, rect, from } => self.write_rect(to, rect, from, heap),
            Command::ReadRect { from, rect, to } => self.read_rect(from, rect, to, heap),
        }
    }

    /// Moves a batch to a queue with device times, when the first call that wants them comes.
    fn time_if(&mut self, timed: bool) -> Result<()> {
        if timed && !self.stream.timed {
            self.wait_idle()?;
            let mut stream = Stream::on(&self.context.queues[1], &self.context.cl)?;
            stream.spans = std::mem::take(&mut self.stream.spans);
            self.stream = stream;
        }
        Ok(())
    }
}
