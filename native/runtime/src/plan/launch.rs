//! A kernel's launch: give each operand a place on the device, run, and bring the results back.

use super::{
    At, Home, KernelFacts, Location, MAIN, Pattern, Pin, Planner, Run, Step, Variant, View, moves,
};
use crate::error::{Error, Result};
use crate::protocol::Step::{Download, Upload};
use crate::protocol::{Access, Argument, Launch, Memory, Mode, Quirk, Range, Way};
use crate::thresholds::MOST_MAPPED;

/// See [`Quirk::AssumesSmallOffsets`].
pub(crate) const SMALL: u64 = 65_535;

/// What the operands that stay whole need, around the kernel.
#[derive(Default)]
pub(super) struct Placed {
    pub views: Vec<Option<View>>,
    /// They follow the kernel.
    pub returns: Vec<Step>,
}

/// The one place that says an output starts as zeros. What would have been overwritten does too, if
/// no kernel runs.
pub(super) fn clear(access: Access, runs: bool, view: View, lane: Option<usize>) -> Option<Step> {
    (access == Access::Out || access == Access::Overwrite && !runs).then_some(Step::Clear {
        at: view.at,
        bytes: view.bytes,
        pattern: Pattern::Zeros,
        lane,
    })
}

impl Planner<'_> {
    pub(super) fn launch(&mut self, launch: &Launch) -> Result<()> {
        let (command, facts) = (self.command, self.facts);
        let kernel = facts.kernel.as_ref().expect("a launch has a kernel");
        self.check_local_memory(launch, kernel)?;
        let is_users = launch.tiles() == 0;
        let fixes_groups = launch.split.is_some() && is_users && kernel.may_use_groups;
        let grid = launch.range.resolve(kernel.info, facts.device, fixes_groups)?;
        let way = |(index, home): (usize, &Home)| match *home {
            // With nothing to run, only what starts as zeros changes.
            _ if grid.is_none() && command.operands[index].access.reads() => None,
            Home::Caller => Some(self.choose(index, kernel, &grid.unwrap_or(launch.range))),
            Home::Held(way) => Some(way),
            _ => None,
        };
        self.plan.ways = facts.homes.iter().enumerate().map(way).collect();
        if let Some(grid) = grid.filter(|_| launch.split.is_some()) {
            let each = self.steps_in_a_piece(launch, kernel, &grid)?;
            if self.as_promised(launch, kernel, grid, each)? {
                return Ok(());
            }
        }
        let is_told_wrong = |grid: &Range| grid.global.iter().any(|&size| size > u32::MAX.into());
        let needs_size = is_users
            && kernel.may_ask_size
            && facts.device.has(Quirk::NarrowRanges)
            && grid.as_ref().is_some_and(is_told_wrong);
        let is_misread = |grid: &Range| {
            grid.global.iter().all(|&it| it < SMALL) && grid.offset.iter().any(|&it| it >= SMALL)
        };
        let keeps_offsets = facts.device.has(Quirk::AssumesSmallOffsets)
            && facts.avoid.wrapper.is_none()
            && grid.as_ref().is_some_and(is_misread);
        let plain = Variant::of(&launch.range);
        self.plan.wrapper = match keeps_offsets {
            true => Some(Variant { offset: 0, keeps_offsets, ..plain }),
            false => needs_size.then_some(plain),
        };
        let Placed { views, mut returns } = self.place(grid.as_ref(), |_| true)?;
        let mut run = Vec::new();
        if let Some(grid) = grid {
            let guards = self.guards(&grid, |index| views[index].map_or(0, |it| it.bytes))?;
            let grid = self.plan.wrapper.map_or(Ok(grid), |by| self.wrapped_whole(&grid, by))?;
            let epilogue = self.epilogue(kernel, &views);
            guards.launch(
                &mut run,
                command,
                Run { is_epilogue: false, grid, views, steps: None, lane: MAIN },
            );
            run.extend(epilogue);
        }
        run.append(&mut returns);
        self.run_in_place_or_not(run, grid.is_some());
        let mut steps = std::mem::take(&mut self.plan.steps);
        self.end(&mut steps, command.mode == Mode::Background);
        self.plan.steps = steps;
        self.judge_smallness(launch, kernel, grid.is_some());
        Ok(())
    }

    fn check_local_memory(&self, launch: &Launch, kernel: &KernelFacts) -> Result<()> {
        let local =
            |it: &Argument| if let Argument::Local { bytes } = it { *bytes as u64 } else { 0 };
        let given = launch.arguments.iter().map(local).fold(0, u64::saturating_add);
        let (own, device) = (kernel.info.local_memory, self.facts.device);
        if given.saturating_add(own) <= device.local_memory {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "the call needs {given} bytes of local memory for its arguments and {own} for the kernel \
             itself, and {} has {}; use smaller work-groups or tiles",
            device.name, device.local_memory
        )))
    }

    /// Places the operands that are chosen, and fills them. With no grid, no kernel is to run.
    pub(super) fn place(
        &mut self,
        grid: Option<&Range>,
        chosen: impl Fn(usize) -> bool,
    ) -> Result<Placed> {
        let (operands, runs) = (&self.command.operands, grid.is_some());
        let mut placed = Placed { views: vec![None; operands.len()], returns: Vec::new() };
        let mut clears = Vec::new();
        // Outputs first, so that they can be cleared during an upload.
        for reads in [false, true].into_iter().filter(|&reads| runs || !reads) {
            for (index, operand) in operands.iter().enumerate() {
                if operand.access.reads() == reads
                    && chosen(index)
                    && self.facts.homes[index] != Home::Nowhere
                {
                    self.check_size(index)?;
                    let at = self.place_one(index, &mut clears, &mut placed.returns);
                    let view = View { at, bytes: operand.bytes, shift: 0 };
                    placed.views[index] = Some(view);
                    let is_new = self.facts.homes[index] == Home::Caller;
                    match self.plan.ways[index] {
                        Some(Way::InPlace) => {}
                        Some(Way::Shared | Way::Mapped) if is_new => {
                            self.plan.steps.extend(clear(operand.access, runs, view, None));
                        }
                        _ => clears.extend(clear(operand.access, runs, view, Some(MAIN))),
                    }
                    if operand.access == Access::Out && !is_new && at.site == index {
                        self.back_up(view, grid);
                    }
                }
            }
        }
        self.plan.steps.append(&mut clears);
        Ok(placed)
    }

    fn place_one(&mut self, index: usize, clears: &mut Vec<Step>, returns: &mut Vec<Step>) -> At {
        let (facts, operand, own) =
            (self.facts, &self.command.operands[index], At::start_of(index));
        let (bytes, reads, writes) =
            (operand.bytes, operand.access.reads(), operand.access.writes());
        let offset =
            if let Memory::Allocation { offset, .. } = operand.memory { offset } else { 0 };
        match (facts.homes[index], self.plan.ways[index]) {
            (Home::Caller, Some(way)) => {
                if way != Way::InPlace {
                    self.reserve(index, way.location(), bytes);
                }
                let all = self.whole(index, own, Upload);
                if reads {
                    moves::upload(&mut self.plan.steps, all, way, clears);
                }
                own
            }
            (Home::Scratch, _) => self.reserve(index, Location::Device, bytes),
            (Home::Device { .. }, _) if self.is_unaligned(index) => {
                let copy = self.scratch(Location::Device, bytes);
                self.plan.steps.extend(reads.then_some(Step::Copy { from: own, to: copy, bytes }));
                returns.extend(writes.then_some(Step::Copy { from: copy, to: own, bytes }));
                copy
            }
            (Home::Host, _) => {
                let shares = facts.is_integrated()
                    && offset == 0
                    && self.command.options.way.is_none_or(Way::shares_memory);
                let at = if shares { own } else { self.scratch(Location::Device, bytes) };
                let (up, down) = (self.whole(index, at, Upload), self.whole(index, at, Download));
                self.plan.steps.extend(reads.then_some(Step::Upload(up)));
                returns.extend(writes.then_some(Step::Fetch(down)));
                at
            }
            _ => own,
        }
    }

    /// Whether no sub-buffer can start where an operand does, so that the kernel gets a copy.
    pub(super) fn is_unaligned(&self, index: usize) -> bool {
        matches!(self.command.operands[index].memory, Memory::Allocation { offset, .. }
            if !offset.is_multiple_of(self.facts.device.alignment as usize))
    }

    /// Refuses what the device cannot allocate, however empty it is.
    fn check_size(&self, index: usize) -> Result<()> {
        let (operand, device) = (&self.command.operands[index], self.facts.device);
        if operand.bytes as u64 <= device.max_allocation {
            return Ok(());
        }
        let cause = format!(
            "{} has {} bytes, which are more than the {} that {} allocates in one piece",
            self.facts.kernel.expect("a launch has a kernel").info.argument(operand.argument),
            operand.bytes,
            device.max_allocation,
            device.name,
        );
        let launch = self.command.launch().expect("only a launch places operands");
        Err(match self.plan.obstacle {
            Some(reason) => Error::Invalid(format!("{cause}; it cannot be split, since {reason}")),
            None => launch.too_large(cause, "split the data, or mark it @Split"),
        })
    }

    /// For a work-group above the kernel's stated limit, only the launch tells whether the driver
    /// accepts it, and by then an output has been cleared. So it is copied first.
    fn back_up(&mut self, View { at, bytes, .. }: View, grid: Option<&Range>) {
        let accepted =
            self.facts.kernel.map_or(0, |it| it.largest_group.max(it.info.max_work_group_size));
        if grid.is_some_and(|grid| grid.group_items() > accepted) {
            let copy = self.scratch(Location::Device, bytes);
            self.plan.steps.push(Step::Copy { from: at, to: copy, bytes });
            self.plan.undo.push(Step::Copy { from: copy, to: at, bytes });
        }
    }

    pub(super) fn epilogue(&self, kernel: &KernelFacts, views: &[Option<View>]) -> Option<Step> {
        let group = Some(kernel.epilogue_group).filter(|&items| items > 0)?;
        let grid = Range { local: Some([group, 1, 1]), ..Range::of(group) };
        Some(Step::Launch(Run {
            is_epilogue: true,
            grid,
            views: views.to_vec(),
            steps: None,
            lane: MAIN,
        }))
    }

    /// What is in place stays pinned until the kernel has ended.
    fn run_in_place_or_not(&mut self, mut run: Vec<Step>, runs: bool) {
        let ways = &self.plan.ways;
        if !ways.contains(&Some(Way::InPlace)) {
            return self.plan.steps.append(&mut run);
        }
        let operands: Vec<_> =
            (0..ways.len()).filter(|&index| ways[index] == Some(Way::InPlace)).collect();
        let mut steps = Vec::new();
        for &index in &operands {
            let (operand, at) = (&self.command.operands[index], At::start_of(index));
            steps.extend(clear(
                operand.access,
                runs,
                View { at, bytes: operand.bytes, shift: 0 },
                None,
            ));
            // A driver that finds the address poorly aligned works on a copy, which this brings back.
            run.extend(
                (runs && operand.access.writes())
                    .then(|| Step::Fetch(self.whole(index, at, Download))),
            );
        }
        steps.extend(run.into_iter().chain([Step::Wait(MAIN)]));
        self.plan.steps.push(Step::Pinned {
            pin: Pin::InPlace,
            operands,
            steps,
            otherwise: Vec::new(),
        });
    }

    /// Adds the wait and the downloads, which a batch leaves until it is finished.
    pub(super) fn end(&self, steps: &mut Vec<Step>, detaches: bool) {
        if self.command.mode == Mode::Batch {
            return;
        }
        let written = |(index, way): (usize, &Option<Way>)| {
            let way = way.filter(|_| self.command.operands[index].access.writes())?;
            Some((self.whole(index, At::start_of(index), Download), way))
        };
        let outputs = self.plan.ways.iter().enumerate().filter_map(written);
        outputs.clone().for_each(|(all, way)| moves::fetch(steps, all, way, false));
        steps.extend(detaches.then_some(Step::Detach).into_iter().chain([Step::Wait(MAIN)]));
        outputs.for_each(|(all, way)| moves::download(steps, all, way, false));
    }

    /// A kernel that touches only mapped copies, which are the call's own, is safe to run twice.
    fn judge_smallness(&mut self, launch: &Launch, kernel: &KernelFacts, runs: bool) {
        let (command, facts, options) = (self.command, self.facts, self.command.options);
        let is_callers = |home: &Home| matches!(home, Home::Caller | Home::Nowhere);
        self.plan.is_small = options.way.map_or(!facts.coherent, |way| way == Way::Mapped)
            && facts.maps
            && command.mode == Mode::Direct
            && facts.homes.iter().all(is_callers)
            && command.operands.iter().all(|it| it.bytes <= MOST_MAPPED)
            && command.after.is_empty();
        self.plan.may_combine = self.plan.is_small
            && runs
            && self.plan.ways.iter().flatten().all(|&way| way == Way::Mapped)
            && kernel.is_pure
            && kernel.suits_combining
            && !(options.traced || options.checked || facts.avoid.combining)
            && self.plan.wrapper.is_none()
            && launch.epilogue.is_none()
            && !launch.arguments.iter().any(|it| matches!(it, Argument::Sampler { .. }));
    }
}
