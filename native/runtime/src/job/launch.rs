//! A kernel's launch: check it, give each operand a place on the device, and queue it.

use super::check::Guarded;
use super::command::{Launch, Memory, Operand};
use super::in_place;
use super::placement::Placement;
use super::state::{Job, Mode};
use crate::cl::{BufferOffset, Grid};
use crate::error::{Error, Result};
use crate::memory::region::ManagedHeap;
use crate::protocol::{Access, Step, Way};
use crate::transfer::choice;
use crate::transfer::device_copy::DeviceCopy;
use crate::transfer::strategy::LaunchInfo;
use std::sync::atomic::Ordering::Relaxed;

impl Job {
    pub(super) fn launch(&mut self, launch: &Launch, heap: &dyn ManagedHeap) -> Result<()> {
        if self.options.checked {
            Guarded::check_sizes(&self.context, launch)?;
        }
        let Some(grid) = launch.validate()? else { return Ok(()) };
        let mut ways = self.ways(launch, &grid, heap)?;
        let backups = self.back_up_outputs(launch, &grid)?;
        loop {
            match self.attempt(launch, &grid, &ways, heap) {
                Ok(true) => break,
                Ok(false) => ways
                    .iter_mut()
                    .filter(|way| **way == Some(Way::InPlace))
                    .for_each(|way| *way = Some(Way::Shared)),
                Err(error) => {
                    for (backup, output, bytes) in backups {
                        self.stream.submit(backup.copy_to(&output, bytes), None)?;
                    }
                    return Err(error);
                }
            }
        }
        launch.binding.program.stats[launch.kernel]
            .largest_group
            .fetch_max(grid.group_items(), Relaxed);
        Ok(())
    }

    /// How each operand in the caller's memory would move.
    pub(super) fn ways(
        &self,
        launch: &Launch,
        grid: &Grid,
        heap: &dyn ManagedHeap,
    ) -> Result<Vec<Option<Way>>> {
        let info = LaunchInfo {
            context: &self.context,
            forced: self.options.way,
            waited_for: self.mode == Mode::Call && !self.options.checked,
            stats: &launch.binding.program.stats[launch.kernel],
            items: grid.items(),
        };
        let way = |operand: &Operand| match &operand.memory {
            Memory::Region { region, .. } if region.bytes() > 0 => {
                choice::choose(&info, region, operand.access, launch.alignment(operand), heap)
                    .map(Some)
            }
            _ => Ok(None),
        };
        launch.operands.iter().map(way).collect()
    }

    /// For a work-group above the kernel's stated limit, only the launch tells whether the driver
    /// accepts it, and by then the outputs have been zeroed. So they are copied first, to be
    /// restored after a refusal. Returns each copy, with its original and their length.
    fn back_up_outputs(
        &mut self,
        launch: &Launch,
        grid: &Grid,
    ) -> Result<Vec<(BufferOffset, BufferOffset, usize)>> {
        let program = &launch.binding.program;
        let accepted = program.stats[launch.kernel].largest_group.load(Relaxed);
        let mut backups = Vec::new();
        if grid.group_items() <= accepted.max(program.kernels[launch.kernel].max_work_group_size) {
            return Ok(backups);
        }
        for operand in launch.operands.iter().filter(|it| it.access.zeroes() && it.bytes() > 0) {
            let output = match &operand.memory {
                Memory::Allocation(slice) => {
                    self.use_allocation(slice).map(|()| slice.on_device())?
                }
                Memory::Region { slot, .. } => {
                    let copy = self.copies.get(*slot).and_then(Option::as_ref);
                    copy.filter(|it| it.is_loaded()).map(DeviceCopy::buffer)
                }
                Memory::Scratch(_) | Memory::Placed { .. } => None,
            };
            let (Some(output), bytes) = (output, operand.bytes()) else { continue };
            let backup = self.scratch(bytes)?;
            self.stream.submit(output.copy_to(&backup, bytes), None).map_err(Error::retryable)?;
            backups.push((backup, output, bytes));
        }
        Ok(backups)
    }

    /// Returns false, with nothing done, if an array can no longer be used in place. After an error
    /// the job holds no device copy that it did not hold before.
    fn attempt(
        &mut self,
        launch: &Launch,
        grid: &Grid,
        ways: &[Option<Way>],
        heap: &dyn ManagedHeap,
    ) -> Result<bool> {
        let mut fresh = Vec::new();
        let placements = self.place_all(launch, ways, &mut fresh, heap);
        self.stream.uncleared.clear();
        let outcome = placements.map_err(Error::retryable).and_then(|placements| {
            if ways.contains(&Some(Way::InPlace)) {
                in_place::launch(self, launch, grid, ways, placements, heap)
            } else if self.options.checked {
                self.enqueue_checked(launch, grid, &placements).map(|()| true)
            } else {
                self.enqueue(launch, grid, &placements).map(|()| true)
            }
        });
        if !matches!(outcome, Ok(true)) {
            for slot in fresh {
                let unused = self.copies[slot].take();
                self.keep(unused, 0);
            }
            return outcome;
        }
        for operand in launch.operands.iter().filter(|operand| operand.access.writes()) {
            let label =
                self.label(launch.number, Step::Download, operand.argument, operand.bytes());
            if let Memory::Region { slot, .. } = operand.memory
                && let Some(Some(copy)) = self.copies.get_mut(slot)
            {
                copy.mark_written(label);
            }
        }
        if let Some(timed_launch) = &mut self.timed_launch {
            timed_launch.on_mapped_memory = ways
                .iter()
                .zip(&launch.operands)
                .any(|(way, it)| *way == Some(Way::Mapped) && it.access != Access::Overwrite);
        }
        Ok(true)
    }

    fn enqueue_checked(
        &mut self,
        launch: &Launch,
        grid: &Grid,
        placements: &[Placement],
    ) -> Result<()> {
        let guarded = Guarded::new(self, launch, grid, placements).map_err(Error::retryable)?;
        self.enqueue_kernel(launch, grid, guarded.placements()).map_err(Error::retryable)?;
        self.enqueue_epilogue(launch, guarded.placements())?;
        guarded.verify(self, launch, placements).map_err(Error::not_retryable)?;
        self.return_slices(launch, placements)
    }
}
