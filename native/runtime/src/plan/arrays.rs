//! Writing, reading, copying, filling and lending allocations.

use super::{At, Home, Location, MAIN, Move, Pattern, Planner, Route, Step, moves};
use crate::error::{Error, Result};
use crate::protocol::Step::{Download, Upload};
use crate::protocol::{Memory, Mode, Rect, Way};

impl Planner<'_> {
    pub(super) fn copy(&mut self, rect: Option<&Rect>) -> Result<()> {
        let ([from, to], &[source, target]) = (&self.command.operands[..], self.facts.homes) else {
            return Err(Error::Invalid("a copy needs two operands".into()));
        };
        let is_up = matches!(from.memory, Memory::Caller { .. });
        let (block, part) = if is_up { (to.bytes, from.bytes) } else { (from.bytes, to.bytes) };
        if !rect.map_or(block == part, |rect| rect.fits(block, part)) {
            return Err(Error::Invalid(format!("{part} bytes do not match {block} in {rect:?}")));
        }
        let (first, second) = (At::start_of(0), At::start_of(1));
        let on_host = |home| matches!(home, Home::Host | Home::Device { on_host: true });
        // A rectangle and an image are always staged.
        let way = |home, operand| match home {
            _ if rect.is_some() || home == Home::Image => Way::Staged,
            _ if on_host(home) => Way::Shared,
            _ => moves::to_device(self.facts, self.command.options.way, operand),
        };
        let (up, down) = (self.whole(0, second, Upload), self.whole(1, first, Download));
        let mut steps = Vec::new();
        match (source, target) {
            (Home::Nowhere, _) | (_, Home::Nowhere) => {}
            (Home::Caller, _) => {
                let way = way(target, from);
                steps.extend(
                    (on_host(target) || moves::is_outside_the_order(way))
                        .then_some(Step::Wait(MAIN)),
                );
                moves::upload(&mut steps, up, way, &mut Vec::new());
            }
            (_, Home::Caller) => {
                let way = way(source, to);
                steps.extend((source == Home::Host).then_some(Step::Wait(MAIN)));
                moves::fetch(&mut steps, down, way, false);
                steps.push(Step::Wait(MAIN));
                moves::download(&mut steps, down, way, false);
            }
            (Home::Device { .. }, Home::Device { .. }) => match (from.memory, to.memory) {
                (
                    Memory::Allocation { key, offset },
                    Memory::Allocation { key: other, offset: there },
                ) if key == other && offset.abs_diff(there) < part => {
                    let between = self.scratch(Location::Device, part);
                    steps.push(Step::Copy { from: first, to: between, bytes: part });
                    steps.push(Step::Copy { from: between, to: second, bytes: part });
                }
                _ => steps.push(Step::Copy { from: first, to: second, bytes: part }),
            },
            (Home::Host, Home::Host) => {
                steps.extend([Step::Wait(MAIN), Step::Upload(Move { route: Route::Copy, ..up })]);
            }
            (Home::Host, Home::Device { .. }) => steps.push(Step::Upload(up)),
            (Home::Device { .. }, Home::Host) => steps.push(Step::Fetch(down)),
            _ => return Err(Error::Invalid("an image cannot be copied".into())),
        }
        self.add_and_wait(steps);
        Ok(())
    }

    pub(super) fn fill(&mut self, pattern: &[u8]) -> Result<()> {
        let (bytes, size) = (self.command.operands[0].bytes, pattern.len());
        let fill = |lane| Step::Clear { at: At::start_of(0), bytes, pattern: Pattern::Given, lane };
        match self.facts.homes[0] {
            Home::Nowhere => {}
            Home::Device { .. } if bytes.is_multiple_of(size) => {
                self.add_and_wait([fill(Some(MAIN))])
            }
            Home::Host if bytes.is_multiple_of(size) => {
                self.add_and_wait([Step::Wait(MAIN), fill(None)])
            }
            home => {
                return Err(Error::Invalid(format!(
                    "{home:?} of {bytes} bytes cannot be filled by {size}"
                )));
            }
        }
        Ok(())
    }

    /// The jobs that it follows must be done with the arrays first.
    pub(super) fn lend(&mut self) -> Result<()> {
        if self.facts.homes.contains(&Home::Host) {
            let fault = "on this device a host array has no buffer that kernels use";
            return Err(Error::Invalid(format!("{fault}; borrow a DeviceArray")));
        }
        self.plan.steps.push(Step::Wait(MAIN));
        Ok(())
    }

    fn add_and_wait(&mut self, steps: impl IntoIterator<Item = Step>) {
        self.plan.steps.extend(steps);
        self.plan.steps.extend((self.command.mode != Mode::Batch).then_some(Step::Wait(MAIN)));
    }
}

impl Rect {
    /// Whether it lies within a block of so many bytes, and has as many as the part.
    fn fits(&self, block: usize, part: usize) -> bool {
        let bytes = |size: [u64; 3]| size.into_iter().fold(1, u64::saturating_mul) as usize;
        (0..3).all(|d| self.origin[d].saturating_add(self.size[d]) <= self.within[d])
            && (bytes(self.within), bytes(self.size)) == (block, part)
    }

    /// Where each row starts in the whole block, and in memory that holds the rectangle alone.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        let Self { origin: [x, y, z], size: [width, height, depth], within } = *self;
        (0..height * depth).map(move |row| {
            let line = (z + row / height) * within[1] + y + row % height;
            ((line * within[0] + x) as usize, (row * width) as usize)
        })
    }
}
