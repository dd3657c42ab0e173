//! Queues a kernel: on one of its job's lanes, or among other threads' small calls.

use super::pocl;
use super::state::Job;
use super::work::Work;
use crate::cl::{Mem, Op, Sampler, Value};
use crate::clock::now;
use crate::context::discovery::discover;
use crate::context::programs::Program;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::memory::pool::Pooled;
use crate::plan::{Location, MAIN, Run, View};
use crate::protocol::{Access, Argument, Label, Mode, Quirk, Range, Span, Step};
use crate::queue::combiner::{Combiner, Round};
use crate::queue::launch_lock::InFlight;
use crate::queue::stream::Stream;
use crate::task;
use opencl_sys::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

/// By device.
pub(super) static COMBINERS: LazyLock<Vec<Combiner<SharedWait>>> =
    LazyLock::new(|| discover().devices.iter().map(|_| Combiner::new()).collect());

/// A kernel with its arguments.
struct Ready {
    program: Arc<Program>,
    kernel: usize,
    grid: Range,
    values: Vec<Value>,
}

impl Ready {
    fn submit(&self, context: &Context, stream: &mut Stream, label: Option<Label>) -> Result<()> {
        let Self { program, kernel, grid, values } = self;
        if let Some(local) =
            grid.local.filter(|_| context.properties().has(Quirk::CompilesEachLocalSize))
        {
            pocl::admit(program, *kernel, local)?;
        }
        let queued = program.with_kernel(&context.cl, *kernel, |kernel| {
            stream.submit(Op::Launch { kernel: kernel.bind(values)?, grid }, label)
        });
        let (items, limit) = (grid.group_items(), program.kernels[*kernel].max_work_group_size);
        match queued {
            Err(Error::Driver {
                status: CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES, ..
            }) if items > limit => Err(Error::Invalid(format!(
                "the local size makes work-groups of {items} items, and this kernel runs {limit} at most"
            ))),
            Ok(()) if items > limit => {
                Ok(_ = program.stats[*kernel].largest_group.fetch_max(items, Relaxed))
            }
            other => other,
        }
    }
}

/// A launch whose duration goes into its kernel's statistics when it has been waited for.
pub(super) struct TimedLaunch {
    program: Arc<Program>,
    kernel: usize,
    since: i64,
    on_mapped_memory: bool,
    /// How many threads share the driver with this one, which stretches the time of its launch.
    competitors: usize,
}

impl TimedLaunch {
    pub fn record(&self) {
        let (stats, nanos) = (&self.program.stats[self.kernel], (now() - self.since) as u64);
        match self.competitors {
            1 => stats.record(nanos, self.on_mapped_memory),
            several => stats.record_contended(nanos, several),
        }
    }
}

impl Job {
    pub fn launch(&mut self, work: &Work, run: &Run) -> Result<()> {
        let ready = self.prepare(work, run)?;
        if let Some((caller, true)) = &self.caller {
            let _blocks = self.sites.iter().filter_map(|site| site.block.clone()).collect();
            let (call, queued) =
                (Arc::new(SmallCall { ready, _blocks, context: self.context.clone() }), now());
            let started = caller.run(&call).ok_or(Error::Replan)?;
            self.spans.push(Span {
                label: Label::WAIT,
                queue: 0,
                times: [queued, queued, queued, started],
            });
            self.has_begun = true;
            return Ok(());
        }
        self.lane(run.lane)?;
        self.in_flight = self.in_flight.take().or_else(|| InFlight::on(&self.context.launch_lock));
        self.may_print |= ready.program.may_print;
        let (since, label) = (now(), work.command.label(Step::Kernel, 0, 0));
        let is_awaited =
            self.mode == Mode::Direct && run.steps.is_none() && work.command.after.is_empty();
        let stream = self.lane(run.lane)?;
        stream.expects_brief = is_awaited
            && task::may_block()
            && ready.program.stats[ready.kernel].suits_mapped_memory();
        ready.submit(&work.context, stream, label)?;
        if run.steps.is_some() && run.lane == MAIN {
            stream.lease.queue.flush()?;
        }
        self.has_begun = true;
        if self.mode != Mode::Batch && !run.is_epilogue && run.steps.is_none() {
            let is_mapped = |site: usize| {
                self.sites[site].block.as_ref().is_some_and(|it| it.location == Location::Mapped)
            };
            let mut operands = work.command.operands.iter().enumerate();
            self.timed_launch = Some(TimedLaunch {
                on_mapped_memory: operands
                    .any(|(site, it)| it.access != Access::Overwrite && is_mapped(site)),
                program: work.program().clone(),
                kernel: work.kernel,
                since,
                competitors: self.caller.as_ref().map_or(1, |(caller, _)| caller.competitors()),
            });
        }
        Ok(())
    }

    fn prepare(&mut self, work: &Work, run: &Run) -> Result<Ready> {
        let launch = work.command.launch().expect("only a launch has a kernel");
        let (program, kernel, arguments) = match (&launch.epilogue, &self.wrapper) {
            (Some(epilogue), _) if run.is_epilogue => {
                (work.program().clone(), epilogue.kernel, &epilogue.arguments)
            }
            (_, Some((program, kernel))) => (program.clone(), *kernel, &launch.arguments),
            _ => (work.program().clone(), work.kernel, &launch.arguments),
        };
        let shift =
            |operand: usize| Value::Scalar(run.views[operand].map_or(0, |it| it.shift as u64), 8);
        let mut values = Vec::with_capacity(program.kernels[kernel].arguments.len());
        for argument in arguments {
            values.push(match *argument {
                Argument::Scalar { bits, size } => Value::Scalar(bits, size),
                Argument::Bytes { ref bytes } => Value::Bytes(bytes.clone()),
                Argument::Local { bytes } => Value::Local(bytes),
                Argument::Null {} => Value::Scalar(0, 8),
                Argument::Shift { operand } => shift(operand),
                Argument::Start {} => Value::Scalar(run.steps.as_ref().map_or(0, |it| it.start), 8),
                Argument::Memory { operand } => match run.views[operand] {
                    Some(view) => Value::Mem(self.object(view, run)?),
                    None => Value::Scalar(0, 8),
                },
                Argument::Sampler { mode } => {
                    let sampler = Arc::new(Sampler::new(&self.context.cl, mode)?);
                    Value::Sampler(self.lane(run.lane)?.keep(sampler, 0))
                }
            });
        }
        if self.wrapper.is_some() {
            let parameters = arguments.iter().zip(&work.program().kernels[work.kernel].arguments);
            values.extend(parameters.filter(|(_, it)| it.is_shifted()).map(|(argument, _)| {
                match *argument {
                    Argument::Memory { operand } => shift(operand),
                    _ => Value::Scalar(0, 8),
                }
            }));
        }
        Ok(Ready { program, kernel, grid: run.grid, values })
    }

    /// Even a slice at offset 0 needs a sub-buffer. Its parent may exceed constant memory, and OpenCL
    /// does not let a kernel write a buffer beside one of its sub-buffers.
    fn object(&mut self, view: View, run: &Run) -> Result<Arc<Mem>> {
        let site = &self.sites[view.at.site];
        if let Some((image, _)) = &site.image {
            return Ok(image.clone());
        }
        let from = self.buffer(view.at);
        if from.at == 0 && !site.is_slice {
            return Ok(from.mem);
        }
        let part = Mem::slice(&self.context.cl, &from.mem, from.at, view.bytes)?;
        Ok(self.lane(run.lane)?.keep(Arc::new(part), 0))
    }
}

/// All that the dispatcher needs, and that must last until the kernel has ended.
pub(super) struct SmallCall {
    ready: Ready,
    _blocks: Vec<Arc<Pooled>>,
    context: Arc<Context>,
}

pub(super) struct SharedWait {
    // Fields drop in this order: the stream waits for its commands before what they use is freed.
    stream: Stream,
    _in_flight: Option<InFlight>,
    calls: Vec<Arc<SmallCall>>,
    context: Arc<Context>,
}

impl Round for SharedWait {
    type Call = SmallCall;

    fn open(first: &SmallCall) -> Result<Self> {
        let context = first.context.clone();
        let stream = context.noting(Stream::on(&context.queues[0], &context.cl))?;
        let _in_flight = InFlight::on(&context.launch_lock);
        Ok(Self { stream, _in_flight, calls: Vec::new(), context })
    }

    fn add(&mut self, call: Arc<SmallCall>) -> Result<()> {
        self.context.check_same(&call.context)?;
        self.calls.push(call.clone());
        self.context.noting(call.ready.submit(&self.context, &mut self.stream, None))
    }

    fn finish(mut self) -> Result<()> {
        let start = now();
        self.context.noting(self.stream.wait(&mut Vec::new()))?;
        let each = (now() - start) as u64 / self.calls.len().max(1) as u64;
        let mut kernels: Vec<_> =
            self.calls.iter().map(|it| &it.ready.program.stats[it.ready.kernel]).collect();
        kernels.sort_by_key(|stats| std::ptr::from_ref(*stats));
        kernels.dedup_by_key(|stats| std::ptr::from_ref(*stats));
        kernels.iter().for_each(|stats| stats.record_round(each));
        Ok(())
    }
}
