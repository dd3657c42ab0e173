//! Small calls, which go through the device's combiner while several threads make them.
//!
//! A call is small if all its memory is the caller's and would go the mapped way. Its kernel then
//! touches only copies that are the call's own, so it is safe to run twice.

use super::command::{Launch, Memory, Operand};
use super::enqueue::{self, Object};
use crate::cl::Grid;
use crate::clock::now;
use crate::context::discovery::discover;
use crate::context::programs::Program;
use crate::context::state::Context;
use crate::error::Result;
use crate::memory::block::Location;
use crate::memory::pool::Pooled;
use crate::memory::region::{ManagedHeap, Region};
use crate::protocol::{Argument, Label, Options, Span, Way};
use crate::queue::combiner::{Caller, Combiner, Round};
use crate::queue::launch_lock::InFlight;
use crate::queue::stream::Stream;
use crate::transfer::{copy, mapped};
use std::sync::{Arc, LazyLock};

static COMBINERS: LazyLock<Vec<Combiner<SharedWait>>> =
    LazyLock::new(|| discover().devices.iter().map(|_| Combiner::new()).collect());

/// A launch that is small.
pub(super) struct SmallCall<'a> {
    launch: &'a Launch,
    forced: bool,
    pub caller: Caller<SharedWait>,
}

/// All that the dispatcher needs, and that must last until the kernel has ended.
pub(super) struct Prepared {
    program: Arc<Program>,
    kernel: usize,
    grid: Grid,
    arguments: Vec<Argument>,
    /// By operand. None for an empty one.
    blocks: Vec<Option<Pooled>>,
    context: Arc<Context>,
}

fn region(operand: &Operand) -> Option<&Region> {
    match &operand.memory {
        Memory::Region { region, .. } => Some(region),
        _ => None,
    }
}

impl<'a> SmallCall<'a> {
    pub fn of(launch: &'a Launch, options: Options) -> Option<Self> {
        let (context, forced) = (&launch.binding.context, options.way == Some(Way::Mapped));
        let fits = |operand| region(operand).is_some_and(|it| it.bytes() <= mapped::MOST_BYTES);
        let small = (forced || options.way.is_none() && !context.coherent)
            && mapped::is_coherent(context)
            && !(options.checked || options.traced)
            && launch.binding.program.is_pure
            && launch.epilogue.is_none()
            && launch.operands.iter().all(fits)
            && !launch.arguments.iter().any(|it| matches!(it, Argument::Sampler { .. }));
        small.then(|| Self { launch, forced, caller: COMBINERS[context.device_index].enter() })
    }

    /// Gives nothing, having written nothing, if the call has to be made alone. Unless it
    /// `may_allocate`, it makes no call to the driver on this thread.
    pub fn combine(&self, heap: &dyn ManagedHeap, may_allocate: bool) -> Result<Option<Vec<Span>>> {
        let Some(prepared) = self.prepare(heap, may_allocate)? else { return Ok(None) };
        let (prepared, queued) = (Arc::new(prepared), now());
        let Some(started) = self.caller.run(&prepared) else { return Ok(None) };
        for (operand, block) in self.launch.operands.iter().zip(&prepared.blocks) {
            if let (true, Some(region), Some(block)) =
                (operand.access.writes(), region(operand), block)
            {
                // SAFETY: the block holds the region's bytes, and the kernel has ended.
                unsafe { copy::to_region(heap, region, block.start()) }?;
            }
        }
        Ok(Some(vec![Span {
            label: Label::WAIT,
            queue: 0,
            times: [queued, queued, queued, started],
        }]))
    }

    fn prepare(&self, heap: &dyn ManagedHeap, may_allocate: bool) -> Result<Option<Prepared>> {
        let launch = self.launch;
        let (context, program) = (&launch.binding.context, &launch.binding.program);
        let stats = &program.stats[launch.kernel];
        if self.caller.is_stalled() || !(self.forced || stats.suits_combining()) {
            return Ok(None);
        }
        let Some(grid) = launch.validate()? else { return Ok(None) };
        let mut blocks = Vec::with_capacity(launch.operands.len());
        for operand in &launch.operands {
            let Some(region) = region(operand).filter(|it| it.bytes() > 0) else {
                blocks.push(None);
                continue;
            };
            let bytes = region.bytes();
            let block = if !(self.forced || mapped::suits(grid.items(), bytes)) {
                None
            } else if may_allocate {
                Some(context.borrow(Location::Mapped, bytes)?)
            } else {
                context.borrow_idle(Location::Mapped, bytes)
            };
            let Some(block) = block else { return Ok(None) };
            // SAFETY: the block holds the region's bytes, and is this call's alone.
            unsafe {
                if operand.access.reads() {
                    copy::from_region(heap, region, block.start())?;
                } else if operand.access.zeroes() {
                    block.start().write_bytes(0, bytes);
                }
            }
            blocks.push(Some(block));
        }
        Ok(Some(Prepared {
            program: program.clone(),
            kernel: launch.kernel,
            grid,
            arguments: launch.arguments.clone(),
            blocks,
            context: context.clone(),
        }))
    }
}

pub(super) struct SharedWait {
    // Fields drop in this order: the stream waits for its commands before what they use is freed.
    stream: Stream,
    _in_flight: Option<InFlight>,
    calls: Vec<Arc<Prepared>>,
    context: Arc<Context>,
}

impl Round for SharedWait {
    type Call = Prepared;

    fn open(first: &Prepared) -> Result<Self> {
        let context = first.context.clone();
        let stream = context.unless_lost(|| Stream::on(&context.queues[0], &context.cl))?;
        let _in_flight = InFlight::on(&context.launch_lock);
        Ok(Self { stream, _in_flight, calls: Vec::new(), context })
    }

    fn add(&mut self, call: Arc<Prepared>) -> Result<()> {
        self.context.check_same(&call.context)?;
        let object = |argument: &Argument| match *argument {
            Argument::Memory { operand } => {
                call.blocks[operand].as_ref().map_or(Object::None, |it| Object::Mem(it.mem.clone()))
            }
            _ => Object::of_value(argument),
        };
        let objects: Vec<_> = call.arguments.iter().map(object).collect();
        self.calls.push(call.clone());
        self.context.unless_lost(|| {
            call.program.with_kernel(&self.context.cl, call.kernel, |kernel| {
                enqueue::submit(
                    &mut self.stream,
                    kernel,
                    &call.arguments,
                    &objects,
                    &call.grid,
                    None,
                )
            })
        })
    }

    fn finish(mut self) -> Result<()> {
        let start = now();
        self.context.unless_lost(|| self.stream.wait())?;
        let each = (now() - start) as u64 / self.calls.len().max(1) as u64;
        let mut kernels: Vec<_> =
            self.calls.iter().map(|call| &call.program.stats[call.kernel]).collect();
        kernels.sort_by_key(|stats| std::ptr::from_ref(*stats));
        kernels.dedup_by_key(|stats| std::ptr::from_ref(*stats));
        kernels.iter().for_each(|stats| stats.record_round(each));
        Ok(())
    }
}
