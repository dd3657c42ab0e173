//! Runs a launch in pieces, which each device takes as fast as it can.

use super::allocation::Storage;
use super::command::{Command, Launch, Memory, Operand, Slice};
use super::pieces::Planner;
use super::split_burst;
use super::split_lane::{Lane, Work};
use super::state::{Job, JobQueue, Mode};
use crate::clock::now;
use crate::error::{Error, Result};
use crate::memory::host::HostMemory;
use crate::memory::region::{ManagedHeap, Region};
use crate::protocol::{Options, Place, Span};
use crate::transfer::copy;
use std::time::Duration;

/// How long the thread sleeps while each of several devices is busy.
const POLL: Duration = Duration::from_micros(100);

pub(super) struct Pipeline {
    // Dropped first, which waits for the commands that use the rest.
    lanes: Vec<Lane>,
    work: Work,
    stop: Option<Region>,
    host_arrays: Vec<Slice>,
    /// Gathers a scratch operand's pieces for the epilogue.
    scratch: Vec<HostMemory>,
}

impl Pipeline {
    /// Takes the buffers for a command's pieces. Gives none if it is to run whole.
    pub fn of(
        command: &Command,
        mode: Mode,
        options: Options,
        after: &[JobQueue],
        heap: &dyn ManagedHeap,
    ) -> Result<Option<Self>> {
        let Command::Launch(launch @ Launch { split: Some(split), .. }) = command else {
            return Ok(None);
        };
        let Some(grid) = launch.grid()? else { return Ok(None) };
        let context = &launch.binding.context;
        let ways = context
            .unless_lost(|| Job::new(context, false, mode, options)?.ways(launch, &grid, heap))?;
        let Some(pieces) = Planner::new(launch, split, &grid, options).plan(&ways)? else {
            return Ok(None);
        };
        let mut pipeline = Self {
            lanes: Vec::new(),
            work: Work::new(launch, split, grid, pieces),
            stop: split.stop,
            host_arrays: Vec::new(),
            scratch: Vec::new(),
        };
        pipeline.make_regions()?;
        for target in &split.targets {
            pipeline.lanes.push(Lane::new(target, &pipeline.work, options)?);
        }
        pipeline.lanes[0].job.after = after.to_vec();
        Ok(Some(pipeline))
    }

    /// Makes regions of the host arrays and the split scratch, so that they move as other memory does.
    fn make_regions(&mut self) -> Result<()> {
        let Work { launch, pieces, locked, .. } = &mut self.work;
        let slot = |operand: &Operand| {
            if let Memory::Region { slot, .. } = operand.memory { slot } else { 0 }
        };
        let first_free = launch.operands.iter().map(slot).max().unwrap_or(0) + 1;
        for (index, operand) in launch.operands.iter_mut().enumerate() {
            let start = match &operand.memory {
                Memory::Allocation(slice)
                    if matches!(slice.allocation.storage, Storage::Host(_)) =>
                {
                    self.host_arrays.push(slice.clone());
                    locked.push(index);
                    slice.on_host().expect("a host array lies on the host")
                }
                Memory::Scratch(bytes) if pieces.shares.iter().any(|it| it.operand == index) => {
                    self.scratch.push(HostMemory::new(*bytes)?);
                    self.scratch[self.scratch.len() - 1].start()
                }
                _ => continue,
            };
            // SAFETY: the pipeline keeps this memory until its lanes have ended.
            let region =
                unsafe { Region::new(Place::Native { address: start.addr() }, operand.bytes()) };
            operand.memory = Memory::Region { slot: first_free + index, region };
        }
        Ok(())
    }

    pub fn run(mut self, heap: &dyn ManagedHeap) -> Result<Vec<Span>> {
        let start = now();
        let outcome = self.run_pieces(heap).and_then(|()| self.complete(heap));
        let launch = &self.work.launch;
        launch.binding.program.stats[launch.kernel].record((now() - start) as u64, false);
        let has_begun = self.lanes.iter().any(|lane| lane.has_begun);
        outcome.map_err(|error| if has_begun { error.not_retryable() } else { error })
    }

    fn run_pieces(&mut self, heap: &dyn ManagedHeap) -> Result<()> {
        self.check_not_stopped(heap)?;
        self.lanes[0].await_earlier_jobs(&self.host_arrays)?;
        let (all, each) = (self.work.steps, self.work.pieces.steps);
        let mut pieces = (0..all.div_ceil(each))
            .map(|piece| piece * each..all.min((piece + 1) * each))
            .peekable();
        if self.work.pieces.in_a_burst
            && split_burst::run(&mut self.lanes[0], &self.work, pieces.clone(), heap)?
        {
            return Ok(());
        }
        let alone = self.lanes.len() == 1;
        while pieces.peek().is_some() || self.lanes.iter().any(Lane::has_work) {
            self.check_not_stopped(heap)?;
            let mut moved = false;
            for lane in &mut self.lanes {
                if (lane.has_work() || pieces.peek().is_some())
                    && (alone || lane.job.stream.has_caught_up())
                {
                    lane.advance(&self.work, &mut pieces, heap)?;
                    moved = true;
                }
            }
            if !moved {
                std::thread::sleep(POLL);
            }
        }
        Ok(())
    }

    fn check_not_stopped(&self, heap: &dyn ManagedHeap) -> Result<()> {
        let mut stopped = 0;
        if let Some(flag) = &self.stop {
            // SAFETY: the part is one byte long.
            unsafe { copy::from_region(heap, &flag.part(0, 1), &raw mut stopped) }?;
        }
        if stopped == 0 {
            Ok(())
        } else {
            Err(Error::Invalid("the call has been cancelled".into()))
        }
    }

    fn complete(&mut self, heap: &dyn ManagedHeap) -> Result<Vec<Span>> {
        self.lanes[0].run_epilogue(&self.work, heap)?;
        let mut spans = Vec::new();
        for Lane { job, .. } in &mut self.lanes {
            spans.extend(job.context.clone().unless_lost(|| job.complete(heap))?);
        }
        Ok(spans)
    }
}
