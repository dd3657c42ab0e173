//! Checked mode: a kernel runs on copies of its arrays, set between guards.

use super::{At, Home, Location, MAIN, Pattern, Planner, Run, Step, View};
use crate::error::{Error, Result};
use crate::protocol::{Access, Command, Operand, Range};

/// The guard before an array, and the least after it.
pub const GUARD: usize = 64 << 10;
const LONGEST_GUARD: usize = 64 << 20;

/// For each operand that has them, the buffer for its copy and guards, and its length.
#[derive(Default)]
pub(super) struct Guards(Vec<Option<(At, usize)>>);

impl Operand {
    /// What its guards are filled with. It is a tiny positive number in every floating type, so that
    /// any arithmetic changes it. It differs for each argument, so that a copy between guards shows.
    pub(crate) fn guard(&self) -> [u8; 4] {
        let shift = (self.argument % 32) as u8;
        [0x4D + shift, 0x0B + shift, 0x6B + shift, 0x0D + shift]
    }
}

/// `data` gives the most bytes that a kernel is given of an operand.
pub(super) fn reserve(
    planner: &mut Planner,
    grid: &Range,
    data: impl Fn(usize) -> usize,
) -> Result<Guards> {
    let (command, facts) = (planner.command, planner.facts);
    let most = facts.device.max_allocation as usize;
    // Under a small budget, long guards would leave no room for the data.
    let longest = LONGEST_GUARD.min(command.claimant.budget / 16 / command.operands.len().max(1));
    let reach = (0..3)
        .fold(1usize, |items, d| items.saturating_mul((grid.global[d] + grid.offset[d]) as usize));
    let guard = |(index, operand): (usize, &Operand)| {
        // A kernel cannot write constant memory, and guards would not fit in it.
        if facts.homes[index] == Home::Image || operand.constant && operand.access == Access::In {
            return Ok(None);
        }
        if data(index) + 2 * GUARD > most {
            return Err(Error::too_large(data(index) + 2 * GUARD, facts.device));
        }
        let after = reach.saturating_mul(operand.stride.max(16)).min(longest).max(GUARD);
        let bytes = (GUARD + data(index) + after).min(most) & !3;
        Ok(Some((planner.scratch(Location::Device, bytes), bytes)))
    };
    command.operands.iter().enumerate().map(guard).collect::<Result<_>>().map(Guards)
}

impl Guards {
    /// Adds a launch. If it has guards and keeps the rules, its results are copied to its own views.
    pub fn launch(&self, steps: &mut Vec<Step>, command: &Command, mut run: Run) {
        let (mut checks, mut returns) = (Vec::new(), Vec::new());
        for (index, &(start, length)) in
            self.0.iter().enumerate().filter_map(|(i, it)| Some((i, it.as_ref()?)))
        {
            let (operand, own, at) =
                (&command.operands[index], run.views[index], start.plus(GUARD));
            let copy = View { at, ..own.unwrap_or(View { at, bytes: 0, shift: 0 }) };
            let pattern = Pattern::Guard(operand.guard());
            steps.push(Step::Clear { at: start, bytes: length, pattern, lane: Some(MAIN) });
            steps.extend(own.map(|own| Step::Copy { from: own.at, to: at, bytes: own.bytes }));
            run.views[index] = Some(View { bytes: length - GUARD, ..copy });
            let original = own.filter(|_| !operand.access.writes()).map(|it| it.at);
            checks.push(Step::Verify { operand: index, copy, bytes: length, original });
            let written = own.filter(|_| operand.access.writes());
            returns.extend(written.map(|own| Step::Copy {
                from: at,
                to: own.at,
                bytes: own.bytes,
            }));
        }
        steps.push(Step::Launch(run));
        steps.extend(
            (!checks.is_empty())
                .then_some(Step::Wait(MAIN))
                .into_iter()
                .chain(checks)
                .chain(returns),
        );
    }
}
