//! The in-place way: on a CPU device the kernel works on the caller's memory itself.
//!
//! The pin spans the kernel, so managed arrays go this way only where a pin holds up nobody.

use super::{Situation, Target, Way, team};
use crate::cl::Mem;
use crate::launch::Seat;
use crate::ledger::Kind;
use crate::range::Grid;
use crate::settings::{Pins, embedder};
use crate::timeline::{Step, now};
use crate::{Caller, Element, Error, Job, Launch, Memory, Place, Region, Result};

pub(super) fn is_safe(situation: &Situation, region: &Region, caller: &dyn Caller) -> Result<bool> {
    if !situation.waited_for || !situation.context.coherent {
        return Ok(false);
    }
    let address = match region.place() {
        Place::Native { address } => address,
        Place::Managed { element, whole, .. } => {
            // A kernel may store any byte in a boolean, and a copied pin writes back the whole array.
            if embedder().pins != Pins::Free
                || element == Element::Boolean
                || embedder().pins_copy && !whole
            {
                return Ok(false);
            }
            let mut address = 0;
            caller.pinned(&[(*region, false)], &mut |addresses| address = addresses[0] as usize)?;
            address
        }
    };
    Ok(address.is_multiple_of(situation.alignment))
}

/// Runs the kernel to its end. Returns false, having done nothing, if an array has moved to an
/// address that the kernel cannot take.
pub(crate) fn launch(
    job: &mut Job,
    launch: &Launch,
    grid: &Grid,
    ways: &[Option<Way>],
    mut seats: Vec<Seat>,
    caller: &dyn Caller,
) -> Result<bool> {
    let (mut indices, mut regions) = (Vec::new(), Vec::new());
    for (index, operand) in launch.operands.iter().enumerate() {
        if let (Memory::Caller { region, .. }, Some(Way::InPlace)) = (&operand.memory, ways[index])
        {
            indices.push(index);
            regions.push((*region, operand.access.writes()));
        }
    }
    let mut outcome = Ok(false);
    caller.pinned(&regions, &mut |addresses| {
        if addresses
            .iter()
            .all(|&address| (address as usize).is_multiple_of(launch.binding.program.alignment))
        {
            let places: Vec<_> = indices.iter().copied().zip(addresses.iter().copied()).collect();
            let ran = run(&mut Resting(job), launch, grid, &places, &mut seats);
            // Releases the buffers over the caller's memory, while that is still held.
            outcome = ran.and(job.rest()).map(|()| true);
        }
    })?;
    outcome
}

/// Waits for the job's commands when dropped, so that not even a panic unpins memory in use.
struct Resting<'a>(&'a mut Job);

impl Drop for Resting<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.0.stream.wait() {
            self.0.context.note(&error);
        }
    }
}

fn run(
    job: &mut Resting,
    launch: &Launch,
    grid: &Grid,
    places: &[(usize, *mut u8)],
    seats: &mut [Seat],
) -> Result<()> {
    let job = &mut *job.0;
    for &(index, address) in places {
        let (operand, entry) =
            (&launch.operands[index], job.context.cl.ledger.count(Kind::PinnedArray));
        if operand.access.reads() {
            let label = job.label(launch.number, Step::Upload, operand.argument, operand.bytes());
            job.stream.note(label, now());
        } else {
            // SAFETY: the region is held and writable.
            unsafe { team::zero(address, operand.bytes()) };
        }
        // SAFETY: the region is held until the job has come to rest.
        let mem = unsafe { Mem::over(&job.context.cl, address, operand.bytes(), entry) }
            .map_err(Error::retryable)?;
        seats[index] = Seat::Buffer(Target { mem: mem.raw(), at: 0 });
        job.keep(mem, 0);
    }
    job.fire(launch, grid, seats)?;
    for &(index, address) in places {
        let operand = &launch.operands[index];
        // A driver that finds the address poorly aligned works on a copy, which this brings back.
        if let (true, Seat::Buffer(target)) = (operand.access.writes(), seats[index]) {
            let label = job.label(launch.number, Step::Download, operand.argument, operand.bytes());
            // SAFETY: as above.
            unsafe { job.stream.submit(target.read(address, operand.bytes()), label) }?;
        }
    }
    job.stream.wait()
}
