//! Gives a kernel its arguments, and has it queued.

use super::ready::{Ready, SmallCall, TimedLaunch};
use super::state::Job;
use super::work::Work;
use crate::cl::{Mem, Sampler, Value};
use crate::clock::now;
use crate::context::programs::Program;
use crate::error::{Error, Result};
use crate::plan::{Home, Location, MAIN, Run, View};
use crate::protocol::{Access, Argument, Label, Mode, Span, Step};
use crate::queue::launch_lock::InFlight;
use crate::queue::watchdog;
use crate::task;
use std::sync::Arc;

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
        // The time guides how the caller's memory moves, and how the watchdog looks at the kernel.
        let is_timed = self.mode != Mode::Batch
            && !run.is_epilogue
            && run.steps.is_none()
            && (watchdog::is_on()
                || work.homes.iter().any(|it| !matches!(it, Home::Device { .. })));
        let (since, label) = (is_timed.then(now), work.command.label(Step::Kernel, 0, 0));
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
        if let Some(since) = since {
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

    /// The program and the index of the kernel that a run launches.
    pub fn kernel_of(&self, work: &Work, run: &Run) -> (Arc<Program>, usize) {
        let epilogue = work.command.launch().and_then(|it| it.epilogue.as_ref());
        match (epilogue, &self.wrapper) {
            (Some(epilogue), _) if run.is_epilogue => (work.program().clone(), epilogue.kernel),
            (_, Some(wrapper)) => wrapper.clone(),
            _ => (work.program().clone(), work.kernel),
        }
    }

    fn prepare(&mut self, work: &Work, run: &Run) -> Result<Ready> {
        let launch = work.command.launch().expect("only a launch has a kernel");
        let (program, kernel) = self.kernel_of(work, run);
        let epilogue = launch.epilogue.as_ref().filter(|_| run.is_epilogue);
        let arguments = epilogue.map_or(&launch.arguments, |it| &it.arguments);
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
                Argument::Window { operand, is_start } => {
                    let (operand, view) = (&work.command.operands[operand], run.views[operand]);
                    let window = launch.window(operand, view, run.steps.as_ref());
                    Value::Scalar(if is_start { window.start } else { window.len() } as u64, 8)
                }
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
