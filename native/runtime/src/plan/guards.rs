//! A kernel runs on copies of its arrays, set between guards. If it changes a guard it has written
//! outside a copy, and if other guards give other results it has read there.

use super::{At, Home, Location, MAIN, Move, Pattern, Planner, Route, Run, Step, View};
use crate::error::{Error, Result};
use crate::protocol::{Access, Command, Operand, Range};

/// The guard before an array, and the least after it.
pub const GUARD: usize = 64 << 10;
const LONGEST_GUARD: usize = 64 << 20;

type Bytes = std::ops::Range<usize>;

/// What guards are filled with.
#[derive(Clone, Copy, PartialEq)]
pub enum Filling {
    Ones,
    /// Near the copy, its outermost element carried on by this step, as real neighbours often are.
    Edge(u64),
    /// A tiny positive number in every floating type, so that any arithmetic changes it. It differs
    /// for each argument, so that a copy between guards shows.
    Telltale,
    Byte(u8),
}

impl Filling {
    pub const ZEROS: Self = Self::Byte(0);
    /// The plausible come first, so that a stray index or bound shows before it can lead far astray.
    /// The last are huge, hugely negative and no number, for a maximum, a minimum and a weight of zero.
    pub const OTHERS: [Self; 7] = [
        Self::Ones,
        Self::Edge(0),
        Self::Edge(1),
        Self::Telltale,
        Self::Byte(0x7B),
        Self::Byte(0xFE),
        Self::Byte(0xFF),
    ];

    /// A number, and its size.
    pub fn of(self, operand: &Operand) -> (u64, usize) {
        match self {
            Self::Ones => (1, 1 << operand.stride.trailing_zeros().min(3)),
            Self::Edge(_) => (0, 1),
            Self::Telltale => (0x0D6B_0B4D + 0x0101_0101 * (operand.argument as u64 % 32), 4),
            Self::Byte(byte) => (byte.into(), 1),
        }
    }
}

/// The buffer for an operand's copy and its guards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub at: At,
    pub bytes: usize,
    /// Where the kernel's pointer points, and how much of the buffer it is given from there.
    pub(super) lead: usize,
    pub(super) given: usize,
    /// In a trial the frame spans the whole operand, and a piece's bytes lie where they belong. They
    /// come by this route, or else from a buffer.
    pub(super) route: Option<Route>,
    /// Whether the host fills it, which spares the driver a command.
    pub(super) by_host: bool,
    /// How much is guarded at each end, and to each side of the copy and of the middle.
    pub(super) ends: usize,
    pub(super) near: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guards {
    /// By operand.
    pub frames: Vec<Option<Frame>>,
    pub is_trial: bool,
    /// Whether nobody can tell that the kernel has run again.
    pub is_repeatable: bool,
}

impl Planner<'_> {
    /// A kernel cannot write constant memory, and guards would not fit in it.
    pub(super) fn can_be_guarded(&self, index: usize) -> bool {
        let operand = &self.command.operands[index];
        self.facts.homes[index] != Home::Image
            && !(operand.constant && operand.access == Access::In)
    }

    pub(super) fn writes_an_image(&self) -> bool {
        let mut operands = self.command.operands.iter().zip(self.facts.homes);
        operands.any(|(it, home)| *home == Home::Image && it.access.writes())
    }

    /// Long enough for a range that is too large for its array.
    pub(super) fn guard_after(&self, operand: &Operand, grid: &Range) -> usize {
        // Under a small budget, long guards would leave no room for the data.
        let longest = self.command.claimant.budget / 16 / self.command.operands.len();
        let reach = (0..3).map(|d| (grid.global[d] + grid.offset[d]) as usize);
        let reach = reach.fold(operand.stride.max(16), usize::saturating_mul);
        reach.min(longest).clamp(GUARD, LONGEST_GUARD)
    }

    /// Those of checked mode. `data` gives the most bytes that a kernel is given of an operand.
    pub(super) fn guards(&mut self, grid: &Range, data: impl Fn(usize) -> usize) -> Result<Guards> {
        let (command, facts) = (self.command, self.facts);
        if !command.options.checked {
            return Ok(Guards::default());
        }
        let most = facts.device.max_allocation as usize;
        let is_repeatable = facts.kernel.is_some_and(|it| it.is_pure) && !self.writes_an_image();
        let by_host = facts.shares_memory(command.options.way);
        let location = if by_host { Location::Host } else { Location::Device };
        let frame = |(index, operand): (usize, &Operand)| {
            if !self.can_be_guarded(index) {
                return Ok(None);
            }
            if data(index) + 2 * GUARD > most {
                return Err(Error::too_large(data(index) + 2 * GUARD, facts.device));
            }
            let bytes = (GUARD + data(index) + self.guard_after(operand, grid)).min(most) & !7;
            let (at, given) = (self.scratch(location, bytes), bytes - GUARD);
            Ok(Some(Frame {
                at,
                bytes,
                lead: GUARD,
                given,
                route: None,
                by_host,
                ends: bytes,
                near: 0,
            }))
        };
        let frames = command.operands.iter().enumerate().map(frame).collect::<Result<_>>()?;
        Ok(Guards { frames, is_trial: false, is_repeatable })
    }
}

impl Guards {
    pub fn framed(&self) -> impl Iterator<Item = (usize, &Frame)> {
        self.frames.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)))
    }

    /// Where a launch's copy of an operand lies in its frame, and where the operand would begin.
    pub fn copy(&self, index: usize, run: &Run) -> (Bytes, isize) {
        let lead = self.frames[index].map_or(0, |it| it.lead);
        let (shift, bytes) = run.views[index].map_or((0, 0), |it| (it.shift, it.bytes));
        let start = lead + if self.is_trial { shift } else { 0 };
        (start..start + bytes, start as isize - shift as isize)
    }

    /// The parts of a frame that are filled, in order.
    pub fn guarded(&self, index: usize, runs: &[Run]) -> Vec<Bytes> {
        let Some(Frame { bytes, ends, near, .. }) = self.frames[index] else { return Vec::new() };
        let copies = runs.iter().map(|run| self.copy(index, run).0);
        let mut parts: Vec<_> = copies
            .chain(std::iter::once(bytes / 2..bytes / 2))
            .map(|it| it.start.saturating_sub(near)..it.end + near)
            .chain([0..ends, bytes.saturating_sub(ends)..bytes])
            .map(|it| it.start & !7..it.end.next_multiple_of(8).min(bytes))
            .collect();
        parts.sort_by_key(|it| it.start);
        parts.dedup_by(|next, part| {
            let joins = next.start <= part.end;
            part.end = if joins { part.end.max(next.end) } else { part.end };
            joins
        });
        parts
    }

    /// Fills some bytes of a frame, and the few more that complete the pattern.
    pub fn fill(&self, index: usize, part: Bytes, (number, size): (u64, usize)) -> Option<Step> {
        let frame = self.frames[index].filter(|_| !part.is_empty())?;
        let start = part.start / size * size;
        Some(Step::Clear {
            at: frame.at.plus(start),
            bytes: part.end.next_multiple_of(size) - start,
            pattern: Pattern::Guard(number, size),
            lane: Some(MAIN).filter(|_| !frame.by_host),
        })
    }

    /// Makes the copies, and launches the kernel on them.
    pub fn on_copies(&self, command: &Command, run: &Run) -> Vec<Step> {
        let (mut steps, mut framed) = (Vec::new(), run.clone());
        for (operand, frame) in self.framed() {
            let (copy, origin) = self.copy(operand, run);
            let (at, bytes) = (frame.at.plus(copy.start), copy.len());
            steps.extend(run.views[operand].and_then(|own| match frame.route {
                _ if self.is_trial && !command.operands[operand].access.reads() => {
                    self.fill(operand, copy, (0, 1))
                }
                Some(route) => {
                    let (start, lane, label) = (own.shift, MAIN, None);
                    Some(Step::Upload(Move { operand, start, bytes, at, route, lane, label }))
                }
                None => Some(Step::Copy { from: own.at, to: at, bytes }),
            }));
            let (at, shift) = (frame.at.plus(frame.lead), origin.abs_diff(frame.lead as isize));
            framed.views[operand] = Some(View { at, bytes: frame.given, shift });
        }
        steps.push(Step::Launch(framed));
        steps
    }

    /// Adds a launch. If it has guards and keeps the rules, its results are copied to its own views.
    pub fn launch(&self, steps: &mut Vec<Step>, command: &Command, run: Run) {
        if self.framed().next().is_none() {
            return steps.push(Step::Launch(run));
        }
        steps.push(Step::Check(Box::new(self.clone()), vec![run.clone()]));
        steps.extend(self.framed().filter_map(|(index, frame)| {
            let own = run.views[index].filter(|_| command.operands[index].access.writes())?;
            Some(Step::Copy { from: frame.at.plus(frame.lead), to: own.at, bytes: own.bytes })
        }));
    }
}
