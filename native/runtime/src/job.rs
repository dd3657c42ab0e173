//! A call, a background call or a batch: commands on one lane, and all that they keep in use.

use crate::context::Context;
use crate::programs::Program;
use crate::resident::Claim;
use crate::stream::Stream;
use crate::timeline::{Label, Span, Step, now};
use crate::transfer::{InFlight, Route, Transit};
use crate::{Binding, Caller, Command, Device, Error, Options, Permit, Result, Slice};
use std::ops::RangeBounds;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A batch waits for the device rather than keep more than this for commands that it has queued.
const MOST_SPENT: usize = 256;
const MOST_SPENT_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Call,
    Background,
    Batch,
}

/// The launch whose pace the job's end will tell.
pub(crate) struct Lap {
    pub program: Arc<Program>,
    pub kernel: usize,
    pub since: i64,
    pub on_mapped_memory: bool,
}

/// Dropping a job waits for its commands, and writes nothing to the caller's memory.
pub struct Job {
    // Fields drop in this order: the stream comes to rest before anything that it uses goes.
    pub(crate) stream: Stream,
    /// The caller's memory on the device, by slot.
    pub(crate) transits: Vec<Option<Transit>>,
    /// What queued commands use, and nothing else will.
    spent: Vec<Box<dyn Send>>,
    spent_bytes: usize,
    claims: Vec<Claim>,
    pub(crate) in_flight: Option<InFlight>,
    pub(crate) lap: Option<Lap>,
    pub(crate) may_print: bool,
    pub(crate) mode: Mode,
    pub(crate) options: Options,
    id: u64,
    pub(crate) context: Arc<Context>,
    permit: Option<Permit<Binding>>,
}

impl Job {
    /// Carries out a command to its end.
    pub fn run(command: &Command, options: Options, caller: &dyn Caller) -> Result<Vec<Span>> {
        let context = command.context()?;
        context.with_room(|| {
            let mut job = Self::new(context, command, Mode::Call, options)?;
            job.add(command, caller)?;
            job.complete(caller).map_err(Error::for_good)
        })
    }

    /// Starts a command, which has taken its inputs on return. Its binding's disposal waits for it.
    pub fn begin(command: Command, options: Options, caller: &dyn Caller) -> Result<Self> {
        let context = command.context()?;
        let mut job = context.with_room(|| {
            let mut job = Self::new(context, &command, Mode::Background, options)?;
            // Nothing will call `clFinish` for it.
            job.stream.watches_all = true;
            job.add(&command, caller)?;
            job.stream.detach()?;
            Ok(job)
        })?;
        if let Command::Launch(launch) = command {
            job.permit = Some(launch.binding);
        }
        Ok(job)
    }

    /// An empty batch on the context of `first`, which is yet to be queued.
    pub fn batch(first: &Command, options: Options) -> Result<Self> {
        let context = first.context()?;
        context.with_room(|| Self::new(context, first, Mode::Batch, options))
    }

    /// Adds a command to a batch. After an error other than a refusal or a shortage, the batch
    /// must be dropped.
    pub fn queue(
        &mut self,
        command: &Command,
        options: Options,
        caller: &dyn Caller,
    ) -> Result<()> {
        self.context.check_same(command.context()?)?;
        self.options = options;
        self.context.clone().with_room(|| {
            if self.spent.len() > MOST_SPENT || self.spent_bytes > MOST_SPENT_BYTES {
                self.rest()?;
            }
            self.stream.throttle()?;
            self.time_if(command.is_timed())?;
            match self.add(command, caller) {
                Err(shortage @ Error::Shortage { .. }) => {
                    self.rest()?;
                    self.transits.iter_mut().flatten().for_each(Transit::shed_staging);
                    Err(shortage)
                }
                other => other,
            }
        })
    }

    /// Waits for the job's commands and hands over their results.
    pub fn finish(mut self, caller: &dyn Caller) -> Result<Vec<Span>> {
        self.context.clone().guarded(|| self.complete(caller)).map_err(Error::for_good)
    }

    /// Hands over what a batch has written to one slot, ahead of the others.
    pub fn deliver_early(&mut self, slot: usize, caller: &dyn Caller) -> Result<()> {
        let delivered = self.context.clone().guarded(|| {
            self.each_transit(slot..=slot, caller, |transit, route| transit.fetch(route, true))?;
            self.rest()?;
            self.each_transit(slot..=slot, caller, Transit::deliver)?;
            drop(self.transits.get_mut(slot).map(Option::take));
            Ok(())
        });
        delivered.map_err(Error::for_good)
    }

    pub fn device(&self) -> &'static Device {
        self.context.device
    }

    fn new(context: &Arc<Context>, first: &Command, mode: Mode, options: Options) -> Result<Self> {
        static IDS: AtomicU64 = AtomicU64::new(0);
        let lanes = match first {
            Command::Launch(launch) if mode != Mode::Batch => &launch.binding.lanes,
            _ => &context.lanes[usize::from(first.is_timed())],
        };
        Ok(Self {
            stream: Stream::on(lanes, context, options.thread).map_err(Error::retryable)?,
            transits: Vec::new(),
            spent: Vec::new(),
            spent_bytes: 0,
            claims: Vec::new(),
            in_flight: None,
            lap: None,
            may_print: false,
            mode,
            options,
            id: IDS.fetch_add(1, Relaxed),
            context: context.clone(),
            permit: None,
        })
    }

    fn add(&mut self, command: &Command, caller: &dyn Caller) -> Result<()> {
        match command {
            Command::Launch(launch) => self.launch(launch, caller),
            Command::Write { to, from } => self.write(to, from, caller),
            Command::Read { from, to } => self.read(from, to, caller),
            Command::Fill { to, pattern } => self.fill(to, pattern),
            Command::Copy { from, to } => self.copy(from, to),
        }
    }

    /// Moves a batch to a lane with device times, when the first call that wants them comes.
    fn time_if(&mut self, timed: bool) -> Result<()> {
        if timed && !self.stream.timed {
            self.rest()?;
            let mut stream =
                Stream::on(&self.context.lanes[1], &self.context, self.options.thread)?;
            stream.spans = std::mem::take(&mut self.stream.spans);
            self.stream = stream;
        }
        Ok(())
    }

    fn complete(&mut self, caller: &dyn Caller) -> Result<Vec<Span>> {
        let all_or_nothing = self.mode == Mode::Batch;
        self.each_transit(.., caller, |transit, route| transit.fetch(route, all_or_nothing))?;
        self.rest()?;
        if let Some(Lap { program, kernel, since, on_mapped_memory }) = self.lap.take() {
            program.paces[kernel].record((now() - since) as u64, on_mapped_memory);
        }
        self.each_transit(.., caller, Transit::deliver)?;
        Ok(std::mem::take(&mut self.stream.spans))
    }

    fn each_transit(
        &mut self,
        slots: impl RangeBounds<usize>,
        caller: &dyn Caller,
        step: impl Fn(&mut Transit, &mut Route) -> Result<()>,
    ) -> Result<()> {
        let (mut route, transits) = self.route(caller);
        let chosen = transits.iter_mut().enumerate().filter(|(slot, _)| slots.contains(slot));
        chosen.flat_map(|(_, transit)| transit).try_for_each(|transit| step(transit, &mut route))
    }

    pub(crate) fn route<'a>(
        &'a mut self,
        caller: &'a dyn Caller,
    ) -> (Route<'a>, &'a mut Vec<Option<Transit>>) {
        let (context, stream, thread) = (&self.context, &mut self.stream, self.options.thread);
        let in_flight = self.in_flight.is_some();
        (Route { context, caller, stream, thread, in_flight }, &mut self.transits)
    }

    /// Waits for what is queued, and lets go of what only that needed.
    pub(crate) fn rest(&mut self) -> Result<()> {
        self.stream.wait()?;
        self.in_flight = None;
        self.spent.clear();
        self.spent_bytes = 0;
        if std::mem::take(&mut self.may_print) {
            self.stream.lane.queue.finish()?;
            kernelbind_process::stdout::flush();
        }
        Ok(())
    }

    /// Keeps `thing`, which holds `bytes`, until the commands queued so far have ended, or those
    /// queued before the next wait.
    pub(crate) fn keep(&mut self, thing: impl Send + 'static, bytes: usize) {
        self.spent.push(Box::new(thing));
        self.spent_bytes += bytes;
    }

    /// Takes this job's turn on a resident.
    pub(crate) fn enter(&mut self, slice: &Slice, writes: bool) -> Result<()> {
        slice.resident.order(self.id, writes, &mut self.stream)?;
        if self.mode != Mode::Call {
            self.claims.extend(slice.resident.claim(self.id, writes, &self.stream));
        }
        Ok(())
    }

    pub(crate) fn label(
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
    /// A job that is given up may be the only one to learn that its kernel has cost the device.
    fn drop(&mut self) {
        if let Err(error) = self.stream.wait() {
            self.context.note(&error);
        }
    }
}
