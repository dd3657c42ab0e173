//! Checked mode: a kernel runs on copies of its arrays, set between guards.

use crate::block::Location;
use crate::cl::{Op, Raw};
use crate::context::Context;
use crate::launch::Seat;
use crate::range::Grid;
use crate::resident::Storage;
use crate::transfer::Target;
use crate::{Access, Error, Job, Launch, Memory, Operand, Result};

/// The guard before an array, and the least after it.
const GUARD: usize = 64 << 10;
const LONGEST_GUARD: usize = 64 << 20;

struct Copy {
    operand: usize,
    mem: Raw,
    /// With both guards.
    bytes: usize,
}

pub(crate) struct Guarded {
    copies: Vec<Copy>,
    seats: Vec<Seat>,
}

/// A tiny positive number in every floating type, so that arithmetic on it changes it, and
/// different for each argument, so that a copy from one guard to another does too.
fn pattern(operand: &Operand) -> [u8; 4] {
    let shift = (operand.argument % 32) as u8;
    [0x4D + shift, 0x0B + shift, 0x6B + shift, 0x0D + shift]
}

/// A kernel cannot write constant memory, and guards would not fit in it.
fn needs_guards(launch: &Launch, operand: &Operand) -> bool {
    let is_image = matches!(&operand.memory,
        Memory::Resident(slice) if matches!(slice.resident.storage, Storage::Image { .. }));
    !is_image && !launch.is_constant(operand)
}

impl Guarded {
    /// Refuses an array that leaves no room for its guards.
    pub fn check_sizes(context: &Context, launch: &Launch) -> Result<()> {
        let mut guarded = launch.operands.iter().filter(|operand| needs_guards(launch, operand));
        guarded.try_for_each(|operand| context.check_size(operand.bytes() + 2 * GUARD))
    }

    pub fn new(job: &mut Job, launch: &Launch, grid: &Grid, seats: &[Seat]) -> Result<Self> {
        let mut guarded = Self { copies: Vec::new(), seats: seats.to_vec() };
        let most = job.context.properties().max_allocation as usize;
        let reach =
            (0..3).fold(1usize, |items, d| items.saturating_mul(grid.global[d] + grid.offset[d]));
        for (index, operand) in launch.operands.iter().enumerate() {
            if !needs_guards(launch, operand) {
                continue;
            }
            let data = operand.bytes();
            let after = reach.saturating_mul(operand.stride.max(16)).clamp(GUARD, LONGEST_GUARD);
            let bytes = (GUARD + data + after).min(most) & !3;
            let block = job.context.borrow(Location::Device, bytes)?;
            let mem = block.mem.raw();
            job.keep(block, bytes);
            // SAFETY: these name no host memory but the pattern, which the driver copies.
            unsafe {
                job.stream
                    .submit(Op::Fill { to: mem, at: 0, bytes, pattern: &pattern(operand) }, None)?;
                if let Seat::Buffer(original) = seats[index] {
                    job.stream.submit(original.copy_to(Target { mem, at: GUARD }, data), None)?;
                }
            }
            guarded.seats[index] =
                Seat::Object(job.slice(mem, GUARD, bytes - GUARD)?);
            guarded.copies.push(Copy { operand: index, mem, bytes });
        }
        Ok(guarded)
    }

    pub fn seats(&self) -> &[Seat] {
        &self.seats
    }

    /// Waits for the kernel. If it kept the rules, its results are copied to the real `seats`.
    pub fn verify(&self, job: &mut Job, launch: &Launch, seats: &[Seat]) -> Result<()> {
        for copy in &self.copies {
            let operand = &launch.operands[copy.operand];
            let (data, guard) = (GUARD..GUARD + operand.bytes(), pattern(operand));
            let found = read(job, Target { mem: copy.mem, at: 0 }, copy.bytes)?;
            let mut outside = (0..data.start).chain(data.end..copy.bytes);
            if let Some(at) = outside.find(|&at| found[at] != guard[at % 4]) {
                return Err(report(launch, operand, at, "outside"));
            }
            if let (Access::In, Seat::Buffer(original)) = (operand.access, seats[copy.operand]) {
                let before = read(job, original, operand.bytes())?;
                if let Some(at) = before.iter().zip(&found[data]).position(|(a, b)| a != b) {
                    return Err(report(launch, operand, GUARD + at, "to the input"));
                }
            }
        }
        for copy in &self.copies {
            let operand = &launch.operands[copy.operand];
            if let (true, Seat::Buffer(original)) = (operand.access.writes(), seats[copy.operand]) {
                let result = Target { mem: copy.mem, at: GUARD };
                // SAFETY: a copy names no host memory.
                unsafe { job.stream.submit(result.copy_to(original, operand.bytes()), None) }?;
            }
        }
        Ok(())
    }
}

fn read(job: &mut Job, from: Target, bytes: usize) -> Result<Vec<u8>> {
    let mut contents = vec![0; bytes];
    // SAFETY: the wait ends the command, whether or not it fails.
    unsafe { job.stream.submit(from.read(contents.as_mut_ptr(), bytes), None) }?;
    job.stream.wait().map(|()| contents)
}

fn report(launch: &Launch, operand: &Operand, at: usize, place: &str) -> Error {
    let kernel = &launch.binding.program.kernels[launch.kernel];
    let name = match kernel.arguments[operand.argument].name.as_str() {
        "" => format!("argument {}", operand.argument + 1),
        name => format!("'{name}'"),
    };
    let stride = operand.stride.max(1);
    let element = (at as isize - GUARD as isize).div_euclid(stride as isize);
    Error::Check(format!(
        "the kernel {} wrote {place} {name}: first at element {element} (byte offset {}), in an array of {} elements",
        kernel.name,
        element * stride as isize,
        operand.bytes() / stride
    ))
}
