//! Tries the promise of a user's marks before pieces rely on it: a few small pieces run on copies,
//! in frames that span the whole operands, so that no index of the whole call leads out of them.

use super::guards::{Frame, GUARD, Guards};
use super::{
    At, Doubt, KernelFacts, Location, MAIN, Planner, Route, Run, Step, Variant, View, rounds,
};
use crate::error::{Error, Result};
use crate::protocol::{Launch, Range, Way};
use crate::thresholds::{GUARDED_END, TRIED_ITEMS};

impl Planner<'_> {
    /// Plans a launch that may run in pieces of `each` steps, or its trial. Gives false if it is to
    /// run whole.
    pub(super) fn as_promised(
        &mut self,
        launch: &Launch,
        kernel: &KernelFacts,
        grid: Range,
        each: Option<u64>,
    ) -> Result<bool> {
        let (facts, checked) = (self.facts, self.command.options.checked);
        let could_split = || self.plan.obstacle.is_none() && self.shares().count() > 0;
        self.plan.needs_trust = (each.is_some() || checked && could_split())
            && launch.split.as_ref().is_some_and(|it| it.tiles == 0 && !it.is_safe)
            && facts.helps_with.is_none();
        let Some(doubt) = facts.avoid.doubt.as_ref().filter(|_| self.plan.needs_trust) else {
            let pieces = each.map(|each| self.in_pieces(launch, kernel, grid, each));
            return Ok(pieces.transpose()?.is_some());
        };
        self.plan.needs_trust = false;
        let can_be_whole = !checked && self.fits_whole(self.room_in_time());
        match doubt {
            Doubt::Broken(_) if can_be_whole => Ok(false),
            Doubt::Broken(report) => Err(Error::Check(report.clone())),
            Doubt::Fickle { .. } if can_be_whole && facts.devices == 1 => Ok(false),
            _ => {
                let is_brief = *doubt == Doubt::Fickle { is_brief: true };
                self.trial(launch, kernel, &grid, each, is_brief).map(|()| true)
            }
        }
    }

    fn trial(
        &mut self,
        launch: &Launch,
        kernel: &KernelFacts,
        grid: &Range,
        each: Option<u64>,
        is_brief: bool,
    ) -> Result<()> {
        let (command, facts, all) = (self.command, self.facts, launch.steps());
        let mut shares = vec![None; command.operands.len()];
        self.shares().for_each(|(index, _, share)| shares[index] = Some(share));
        // There an untouched frame costs only address space, however long it is.
        let by_host = facts.coherent && facts.device.is_cpu();
        let (most, whole) = (facts.device.max_allocation as usize, self.whole_bytes());
        let mut room = if by_host { 0 } else { self.room().saturating_sub(whole) / 2 };
        let mut guards = Guards { frames: Vec::new(), is_trial: true, is_repeatable: true };
        for (index, operand) in command.operands.iter().enumerate() {
            let has_guards = self.can_be_guarded(index);
            let is_copied = has_guards && (command.options.checked || operand.access.writes());
            guards.frames.push((is_copied || shares[index].is_some()).then(|| {
                let lead = if has_guards { GUARD } else { 0 };
                let after = if is_copied && command.options.checked {
                    self.guard_after(operand, grid)
                } else {
                    lead
                };
                let bytes = (lead + operand.bytes + after).next_multiple_of(8);
                let buffer = if by_host { bytes.min(most) } else { bytes };
                let at = if bytes <= room.min(most) {
                    room -= bytes;
                    self.scratch(Location::Device, bytes)
                } else {
                    self.plan.steps.push(Step::Spread { site: self.sites, bytes, by_host });
                    self.sites += 1;
                    At::start_of(self.sites - 1)
                };
                let route = facts.homes[index].is_on_the_host().then_some(if by_host {
                    Route::Copy
                } else {
                    Route::Staged
                });
                let near = GUARD + 4 * shares[index].map_or(0, |it| it.bytes);
                let ends = after + if is_brief { near } else { GUARDED_END };
                Frame { at, bytes, lead, given: buffer - lead, route, by_host, ends, near }
            }));
        }
        for (way, frame) in self.plan.ways.iter_mut().zip(&guards.frames) {
            let copied = |way| if way == Way::InPlace { Way::Shared } else { way };
            *way = way.filter(|_| frame.is_none()).map(copied);
        }
        let views = self.place(Some(grid), |index| guards.frames[index].is_none())?.views;
        let run = |steps: std::ops::Range<u64>| {
            let mut views = views.clone();
            for (index, _) in guards.framed() {
                let bytes = command.operands[index].bytes;
                let part = shares[index].map_or(0..bytes, |it| it.window(&steps, all, bytes));
                let view = View { at: At::start_of(index), bytes: part.len(), shift: part.start };
                views[index] = Some(view).filter(|_| bytes > 0);
            }
            let grid = rounds::piece_of(launch, facts, grid, &steps)?;
            Ok(Run { is_epilogue: false, grid, views, steps: Some(steps), lane: MAIN })
        };
        // Both ends, the least piece there can be, and the first seam.
        let granule = self.granule(launch, kernel, grid);
        let items = grid.items() as u64 / grid.global[grid.dimensions - 1];
        let few = ((TRIED_ITEMS / items).min(all / 4) / granule).max(1) * granule;
        let (seam, last) = (each.unwrap_or(2 * few), all.saturating_sub(few) / granule * granule);
        let places = [0..few, few..few + granule, seam..seam + few, last..all];
        let places = places.into_iter().map(|it| it.start..it.end.min(all));
        let runs = places.filter(|it| !it.is_empty()).map(run).collect::<Result<_>>()?;
        self.plan.steps.push(Step::Check(Box::new(guards), runs));
        let wrapper = Variant { is_silenced: !kernel.is_pure, ..Variant::of(&launch.range) };
        (self.plan.wrapper, self.plan.is_trial) = (Some(wrapper), true);
        Ok(())
    }
}
