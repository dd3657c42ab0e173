//! A kernel that is ready to be queued: alone, or in a round of other threads' small calls.

use super::pocl;
use crate::cl::{Op, Value};
use crate::clock::now;
use crate::context::discovery::discover;
use crate::context::programs::Program;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::memory::pool::Pooled;
use crate::protocol::{Label, Quirk, Range};
use crate::queue::combiner::{Combiner, Round};
use crate::queue::launch_lock::InFlight;
use crate::queue::stream::Stream;
use opencl_sys::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

/// By device.
pub(super) static COMBINERS: LazyLock<Vec<Combiner<SharedWait>>> =
    LazyLock::new(|| discover().devices.iter().map(|_| Combiner::new()).collect());

/// A kernel with its arguments.
pub(super) struct Ready {
    pub program: Arc<Program>,
    pub kernel: usize,
    pub grid: Range,
    pub values: Vec<Value>,
}

impl Ready {
    pub fn submit(
        &self,
        context: &Context,
        stream: &mut Stream,
        label: Option<Label>,
    ) -> Result<()> {
        let Self { program, kernel, grid, values } = self;
        if context.properties().has(Quirk::CompilesEachLocalSize) {
            pocl::admit(program, *kernel, grid)?;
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
    pub program: Arc<Program>,
    pub kernel: usize,
    pub since: i64,
    pub on_mapped_memory: bool,
    /// How many threads share the driver with this one, which stretches the time of its launch.
    pub competitors: usize,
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

/// All that the dispatcher needs, and that must last until the kernel has ended.
pub(super) struct SmallCall {
    pub ready: Ready,
    pub _blocks: Vec<Arc<Pooled>>,
    pub context: Arc<Context>,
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
