//! Takes steps while some of the caller's memory stays where it is.

use super::pocl;
use super::state::{Job, Site};
use super::work::Work;
use crate::cl::{BufferOffset, Mem};
use crate::clock::now;
use crate::error::{Error, Result};
use crate::plan::{Move, Pin, Run, Step};
use crate::protocol::{Kind, Place};
use crate::queue::launch_lock::{InFlight, LaunchPause};
use crate::region::Region;
use crate::settings::{Pins, heap_config};
use crate::task;
use crate::thresholds::MOST_PINNED_WORK;
use crate::transfer::registered;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// How a try to run in place has ended. Unless it is done, nothing has happened.
enum InPlace {
    Done,
    /// Where a pin stalls the collector, it must not wait behind another's kernel.
    Busy,
    /// Nor for the driver's compiler.
    Uncompiled,
    /// These operands lie at an address which the kernel cannot take.
    Misaligned(Vec<usize>),
}

/// Ends all use of the pinned memory when it is dropped, so that not even a panic unpins it in use.
struct Pinning<'a> {
    job: &'a mut Job,
    steps: &'a [Step],
    /// The operands' sites as they were.
    sites: Vec<(usize, Site)>,
}

impl Drop for Pinning<'_> {
    fn drop(&mut self) {
        for step in self.steps {
            if let Step::Wait(lane) = step {
                let outcome = self.job.wait(*lane);
                _ = self.job.context.noting(outcome);
            }
        }
        self.sites.drain(..).rev().for_each(|(index, site)| self.job.sites[index] = site);
    }
}

impl Job {
    pub fn pinned(
        &mut self,
        work: Option<&Work>,
        pin: Pin,
        operands: &[usize],
        steps: &[Step],
        otherwise: &[Step],
    ) -> Result<()> {
        // No queue can be leased under a pin.
        for step in steps {
            if let Step::Wait(lane) | Step::Clear { lane: Some(lane), .. } = step {
                self.lane(*lane)?;
            }
        }
        let is_written = |index: usize| match pin {
            Pin::InPlace => work.is_some_and(|work| work.command.operands[index].access.writes()),
            Pin::Registered => steps
                .iter()
                .any(|it| matches!(it, Step::Fetch(Move { operand, .. }) if *operand == index)),
        };
        let region = |&index: &usize| {
            (self.sites[index].region.expect("the site has a region"), is_written(index))
        };
        let regions: Vec<_> = operands.iter().map(region).collect();
        let (context, spans) = (self.context.clone(), self.spans.len());
        if pin == Pin::InPlace {
            let work = work.expect("only a launch is in place");
            let unfit = match self.try_in_place(work, operands, &regions, steps)? {
                InPlace::Done => return Ok(()),
                InPlace::Busy | InPlace::Uncompiled => operands.to_vec(),
                InPlace::Misaligned(operands) => operands,
            };
            if otherwise.is_empty() {
                self.not_in_place.extend(unfit);
                return Err(Error::Replan);
            }
            return otherwise.iter().try_for_each(|step| self.take(Some(work), step));
        }
        let owner = work.and_then(|work| work.binding.as_ref()).map_or(0, |binding| binding.id);
        // Where a pin stalls the collector, it must not wait behind a kernel.
        let is_barred = self.in_flight.is_some();
        let run = |address: &dyn Fn(&Region) -> *mut u8, pause: LaunchPause| {
            let pinning =
                self.pin(operands, regions.iter().map(|(region, _)| address(region)), steps);
            let mut pause = Some(pause);
            steps.iter().try_for_each(|step| {
                // Launches may go on as soon as the transfers have been queued.
                pause.take_if(|_| {
                    matches!(step, Step::Clear { .. } | Step::Launch(_) | Step::Wait(_))
                });
                pinning.job.take(work, step)
            })
        };
        let moved = if is_barred {
            Ok(false)
        } else {
            task::with(|task| registered::try_pinned(&context, task.heap, &regions, owner, run))
        };
        match context.noting(moved) {
            Ok(true) => return Ok(()),
            Err(error) if otherwise.is_empty() || error.status().is_none() => return Err(error),
            _ if otherwise.is_empty() => return Err(Error::Replan),
            _ => self.spans.truncate(spans),
        }
        otherwise.iter().try_for_each(|step| self.take(work, step))
    }

    /// Makes each operand's region one that the driver can reach.
    fn pin<'a>(
        &'a mut self,
        operands: &[usize],
        addresses: impl Iterator<Item = *mut u8>,
        steps: &'a [Step],
    ) -> Pinning<'a> {
        let sites = operands.iter().map(|&index| (index, self.sites[index].clone())).collect();
        for (&index, address) in operands.iter().zip(addresses) {
            let place = Place::Native { address: address.addr() };
            // SAFETY: the region is pinned there until the site has been put back.
            self.sites[index].region =
                self.sites[index].region.map(|it| unsafe { Region::new(place, it.bytes()) });
        }
        Pinning { job: self, steps, sites }
    }

    fn try_in_place(
        &mut self,
        work: &Work,
        operands: &[usize],
        regions: &[(Region, bool)],
        steps: &[Step],
    ) -> Result<InPlace> {
        let lock = self.context.launch_lock.clone();
        let is_managed = regions.iter().any(|it| matches!(it.0.place(), Place::Managed { .. }));
        let runs = || {
            steps.iter().filter_map(|it| if let Step::Launch(run) = it { Some(run) } else { None })
        };
        let mut pause = None;
        if is_managed && heap_config().pins == Pins::Stall {
            let is_compiled = |run: &Run| {
                let (program, kernel) = self.kernel_of(work, run);
                pocl::is_known(&program, kernel, &run.grid)
            };
            if !runs().all(is_compiled) {
                return Ok(InPlace::Uncompiled);
            }
            pause = lock.try_pause();
            if pause.is_none() {
                return Ok(InPlace::Busy);
            }
            self.in_flight = Some(InFlight::during_pause(&lock));
        }
        let (mut outcome, since) = (Ok(InPlace::Done), now());
        let mut run = |addresses: &[*mut u8]| {
            outcome = self.in_place(work, operands, addresses, steps, pause.take());
        };
        task::with(|task| task.heap.with_pinned(regions, &mut run))?;
        if let (Ok(InPlace::Done), Some(run)) = (&outcome, runs().next()) {
            work.note_pace(run, (now() - since) as u64);
        }
        outcome
    }

    fn in_place(
        &mut self,
        work: &Work,
        operands: &[usize],
        addresses: &[*mut u8],
        steps: &[Step],
        mut pause: Option<LaunchPause>,
    ) -> Result<InPlace> {
        let alignment =
            |index: usize| work.command.operands[index].alignment(work.program().code.alignment);
        let places = || operands.iter().copied().zip(addresses.iter().copied());
        let unfit = places().filter(|(index, at)| !at.addr().is_multiple_of(alignment(*index)));
        let misaligned: Vec<_> = unfit.map(|it| it.0).collect();
        if !misaligned.is_empty() {
            return Ok(InPlace::Misaligned(misaligned));
        }
        let pinning = self.pin(operands, addresses.iter().copied(), steps);
        for (index, address) in places() {
            let (cl, bytes) = (&work.context.cl, work.command.operands[index].bytes);
            // SAFETY: the region stays pinned until the job's commands have ended.
            let mem =
                unsafe { Mem::over(cl, address, bytes, cl.counters.count(Kind::PinnedArray)) }?;
            let site = &mut pinning.job.sites[index];
            (site.buffer, site.address) =
                (Some(BufferOffset::start_of(Arc::new(mem))), Some(address.addr()));
        }
        steps.iter().try_for_each(|step| {
            pause.take_if(|_| matches!(step, Step::Wait(_)));
            pinning.job.take(Some(work), step)
        })?;
        Ok(InPlace::Done)
    }
}

impl Work<'_> {
    /// Learns from a run under a pin, unless it did too little to tell.
    fn note_pace(&self, run: &Run, nanos: u64) -> Option<()> {
        let launch = self.command.launch()?;
        let count = run.steps.as_ref().map_or(launch.steps(), |it| it.end - it.start);
        let work = count.saturating_mul(launch.split.as_ref()?.step_cost);
        let pace = work.saturating_mul(1_000_000).checked_div(nanos)?;
        (work >= MOST_PINNED_WORK / 2)
            .then(|| self.program().stats[self.kernel].pinned_pace.store(pace, Relaxed))
    }
}
