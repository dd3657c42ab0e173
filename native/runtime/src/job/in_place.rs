//! Runs a kernel on the caller's own memory, which stays pinned until the kernel has ended.

use super::command::{Launch, Memory};
use super::placement::Placement;
use super::state::Job;
use crate::cl::{BufferOffset, Grid, Mem};
use crate::clock::now;
use crate::error::{Error, Result};
use crate::memory::parallel;
use crate::memory::region::ManagedHeap;
use crate::protocol::{Kind, Step, Way};

/// Runs the kernel to its end. Returns false, having done nothing, if an array has moved to an
/// address that the kernel cannot take.
pub(super) fn launch(
    job: &mut Job,
    launch: &Launch,
    grid: &Grid,
    ways: &[Option<Way>],
    mut placements: Vec<Placement>,
    heap: &dyn ManagedHeap,
) -> Result<bool> {
    let (mut indices, mut regions) = (Vec::new(), Vec::new());
    for (index, operand) in launch.operands.iter().enumerate() {
        if let (Memory::Region { region, .. }, Some(Way::InPlace)) = (&operand.memory, ways[index])
        {
            indices.push(index);
            regions.push((*region, operand.access.writes()));
        }
    }
    let mut outcome = Ok(false);
    heap.with_pinned(&regions, &mut |addresses| {
        let aligned = |(&index, &address): (&usize, &*mut u8)| {
            address.addr().is_multiple_of(launch.alignment(&launch.operands[index]))
        };
        if indices.iter().zip(addresses).all(aligned) {
            let places: Vec<_> = indices.iter().copied().zip(addresses.iter().copied()).collect();
            let ran = run(&mut WaitOnDrop(job), launch, grid, &places, &mut placements);
            // These two steps release the buffers over the caller's memory while it is still
            // pinned.
            placements.clear();
            outcome = ran.and(job.wait_idle()).map(|()| true);
        }
    })?;
    outcome
}

/// Waits for the job's commands when dropped, so that not even a panic unpins memory in use.
struct WaitOnDrop<'a>(&'a mut Job);

impl Drop for WaitOnDrop<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.0.stream.wait() {
            self.0.context.note_if_lost(&error);
        }
    }
}

fn run(
    job: &mut WaitOnDrop,
    launch: &Launch,
    grid: &Grid,
    places: &[(usize, *mut u8)],
    placements: &mut [Placement],
) -> Result<()> {
    let job = &mut *job.0;
    for &(index, address) in places {
        let (operand, reservation) =
            (&launch.operands[index], job.context.cl.counters.count(Kind::PinnedArray));
        if operand.access.reads() {
            let label = job.label(launch.number, Step::Upload, operand.argument, operand.bytes());
            job.stream.record_span(label, now());
        } else if operand.access.zeroes() {
            // SAFETY: the region is pinned and writable.
            unsafe { parallel::zero(address, operand.bytes()) };
        }
        // SAFETY: the region stays pinned until the job's commands have ended.
        let mem = unsafe { Mem::over(&job.context.cl, address, operand.bytes(), reservation) }
            .map_err(Error::retryable)?;
        placements[index] = Placement::Buffer(BufferOffset::start_of(job.keep(mem, 0)));
    }
    job.enqueue(launch, grid, placements)?;
    for &(index, address) in places {
        let operand = &launch.operands[index];
        // A driver that finds the address poorly aligned works on a copy, which this brings back.
        if let (true, Placement::Buffer(target)) = (operand.access.writes(), &placements[index]) {
            let label = job.label(launch.number, Step::Download, operand.argument, operand.bytes());
            // SAFETY: as above.
            unsafe { job.stream.submit(target.read(address, operand.bytes()), label) }?;
        }
    }
    job.stream.wait()
}
