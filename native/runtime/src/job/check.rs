//! Checked mode: a kernel runs on copies of its arrays, set between guards.

use super::allocation::Storage;
use super::command::{Launch, Memory, Operand};
use super::placement::Placement;
use super::state::Job;
use crate::cl::{BufferOffset, Grid};
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::protocol::Access;

/// The guard before an array, and the least after it.
const GUARD: usize = 64 << 10;
const LONGEST_GUARD: usize = 64 << 20;

struct Copy {
    operand: usize,
    start: BufferOffset,
    /// With both guards.
    bytes: usize,
}

pub(super) struct Guarded {
    copies: Vec<Copy>,
    placements: Vec<Placement>,
}

/// What a guard is filled with. It is a tiny positive number in every floating type, so that any
/// arithmetic changes it. It differs for each argument, so that a copy between guards shows too.
fn pattern(operand: &Operand) -> [u8; 4] {
    let shift = (operand.argument % 32) as u8;
    [0x4D + shift, 0x0B + shift, 0x6B + shift, 0x0D + shift]
}

/// A kernel cannot write constant memory, and guards would not fit in it.
fn needs_guards(operand: &Operand) -> bool {
    let is_image = matches!(&operand.memory,
        Memory::Allocation(slice) if matches!(slice.allocation.storage, Storage::Image { .. }));
    !(is_image || operand.constant && operand.access == Access::In)
}

impl Guarded {
    /// Refuses an array that leaves no room for its guards.
    pub fn check_sizes(context: &Context, launch: &Launch) -> Result<()> {
        let mut guarded = launch.operands.iter().filter(|operand| needs_guards(operand));
        guarded.try_for_each(|operand| context.check_size(operand.bytes() + 2 * GUARD))
    }

    pub fn new(
        job: &mut Job,
        launch: &Launch,
        grid: &Grid,
        placements: &[Placement],
    ) -> Result<Self> {
        let mut guarded = Self { copies: Vec::new(), placements: placements.to_vec() };
        let most = job.context.properties().max_allocation as usize;
        // Under a small budget, long guards would leave no room for the data.
        let longest = LONGEST_GUARD.min(job.context.budget() / 16 / launch.operands.len().max(1));
        let reach =
            (0..3).fold(1usize, |items, d| items.saturating_mul(grid.global[d] + grid.offset[d]));
        for (index, operand) in launch.operands.iter().enumerate() {
            if !needs_guards(operand) {
                continue;
            }
            let data = operand.bytes();
            let after = reach.saturating_mul(operand.stride.max(16)).min(longest).max(GUARD);
            let bytes = (GUARD + data + after).min(most) & !3;
            let start = job.scratch(bytes)?;
            job.fill_buffer(&start, bytes, &pattern(operand))?;
            let array = start.plus(GUARD);
            if let Placement::Buffer(original) = &placements[index] {
                job.stream.submit(original.copy_to(&array, data), None)?;
            }
            guarded.placements[index] = Placement::Object(job.sub_buffer(&array, bytes - GUARD)?);
            guarded.copies.push(Copy { operand: index, start, bytes });
        }
        Ok(guarded)
    }

    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    /// Waits for the kernel. If it kept the rules, its results are copied to the real `placements`.
    pub fn verify(&self, job: &mut Job, launch: &Launch, placements: &[Placement]) -> Result<()> {
        for copy in &self.copies {
            let operand = &launch.operands[copy.operand];
            let (data, guard) = (GUARD..GUARD + operand.bytes(), pattern(operand));
            let found = read(job, &copy.start, copy.bytes)?;
            let mut outside = (0..data.start).chain(data.end..copy.bytes);
            if let Some(at) = outside.find(|&at| found[at] != guard[at % 4]) {
                return Err(report(launch, operand, at, "outside"));
            }
            if let (Access::In, Placement::Buffer(original)) =
                (operand.access, &placements[copy.operand])
            {
                let before = read(job, original, operand.bytes())?;
                if let Some(at) = before.iter().zip(&found[data]).position(|(a, b)| a != b) {
                    return Err(report(launch, operand, GUARD + at, "to the input"));
                }
            }
        }
        for copy in &self.copies {
            let operand = &launch.operands[copy.operand];
            if let (true, Placement::Buffer(original)) =
                (operand.access.writes(), &placements[copy.operand])
            {
                job.stream
                    .submit(copy.start.plus(GUARD).copy_to(original, operand.bytes()), None)?;
            }
        }
        Ok(())
    }
}

fn read(job: &mut Job, from: &BufferOffset, bytes: usize) -> Result<Vec<u8>> {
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
    let length = operand.bytes() / stride;
    let element = (at as isize - GUARD as isize).div_euclid(stride as isize);
    Error::Check(format!(
        "the kernel{} wrote {place} {name}: first at element {element} (byte offset {}), \
         in an array of {length} element{}",
        kernel.name_in_source().map_or(String::new(), |name| format!(" {name}")),
        element * stride as isize,
        if length == 1 { "" } else { "s" }
    ))
}
