//! Looks at what a kernel has done to its copy of an operand, in checked mode.

use super::state::Job;
use super::work::Work;
use crate::error::{Error, Result};
use crate::plan::{At, GUARD, MAIN, View};

impl Job {
    /// `length` is that of the copy with its guards.
    pub fn verify(
        &mut self,
        work: &Work,
        index: usize,
        copy: View,
        length: usize,
        original: Option<At>,
    ) -> Result<()> {
        let (data, guard) = (GUARD..GUARD + copy.bytes, work.command.operands[index].guard());
        let found = self.read(At::start_of(copy.at.site), length)?;
        let mut outside = (0..data.start).chain(data.end..length);
        if let Some(at) = outside.find(|&at| found[at] != guard[at % 4]) {
            return Err(self.report(
                work,
                index,
                (copy.shift + at) as isize - GUARD as isize,
                "outside",
            ));
        }
        let before = original.map(|at| self.read(at, copy.bytes)).transpose()?.unwrap_or_default();
        match before.iter().zip(&found[data]).position(|(a, b)| a != b) {
            Some(at) => Err(self.report(work, index, (copy.shift + at) as isize, "to the input")),
            None => Ok(()),
        }
    }

    fn read(&mut self, from: At, bytes: usize) -> Result<Vec<u8>> {
        let (mut contents, from) = (vec![0; bytes], self.buffer(from));
        // SAFETY: the wait ends the command, whether or not it fails.
        unsafe { self.lane(MAIN)?.submit(from.read(contents.as_mut_ptr(), bytes), None) }?;
        self.wait(MAIN).map(|()| contents)
    }

    /// `at` counts from the operand's first byte.
    fn report(&self, work: &Work, index: usize, at: isize, place: &str) -> Error {
        let (kernel, operand) =
            (&work.program().kernels[work.kernel], &work.command.operands[index]);
        let stride = operand.stride.max(1);
        let (length, element) = (operand.bytes / stride, at.div_euclid(stride as isize));
        let piece = self.piece.as_ref().map(|steps| {
            format!(
                ". That is in the piece for steps {} to {} of a split call, whose split arguments \
                 hold only those steps' shares",
                steps.start,
                steps.end - 1
            )
        });
        Error::Check(format!(
            "the kernel{} wrote {place} {}: first at element {element} (byte offset {}), \
             in an array of {length} element{}{}",
            kernel.name_in_source().map_or(String::new(), |name| format!(" {name}")),
            kernel.argument(operand.argument),
            element * stride as isize,
            if length == 1 { "" } else { "s" },
            piece.unwrap_or_default()
        ))
    }
}
