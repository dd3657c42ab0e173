//! Decides whether a launch that may be split is, how large its pieces are, and what they all need.

use super::guards::Guards;
use super::launch::Placed;
use super::{At, Home, KernelFacts, Location, MAIN, Planner, Step, Variant, View, moves, rounds};
use crate::error::{Error, Result};
use crate::protocol::{
    self, Access, Argument, Launch, Memory, Mode, Operand, Quirk, Range, Share, Way,
};
use crate::settings::Pins;
use crate::thresholds::*;

/// One piece goes up, one runs and one comes down.
const STAGES: usize = 3;

pub struct Pieces {
    /// The steps of the launch, and of each piece but the last.
    pub all: u64,
    pub each: u64,
    /// Whether a background call lets its caller go on before them.
    pub detaches: bool,
    /// Whether they can all be queued at once.
    pub in_a_burst: bool,
    /// What follows the last.
    pub ending: Vec<Step>,
    pub(super) grid: Range,
    /// The operands that move piece by piece, and how.
    pub(super) shares: Vec<(usize, Share, Option<Way>)>,
    /// Those of them that each piece uses where they are, if it can be sure not to wait for long.
    pub(super) in_place: Vec<usize>,
    /// For each piece that a device holds at once, a buffer for each share.
    pub(super) buffers: Vec<Vec<At>>,
    /// Those of the other operands.
    pub(super) views: Vec<Option<View>>,
    pub(super) guards: Guards,
}

impl Share {
    /// The bytes that some of `all` steps use of an operand of `length` bytes. The margins go with
    /// the first and the last.
    pub(super) fn window(
        &self,
        steps: &std::ops::Range<u64>,
        all: u64,
        length: usize,
    ) -> std::ops::Range<usize> {
        let at = |share: u64| (share as usize).saturating_mul(self.bytes).min(length);
        let start = if steps.start == 0 && self.tail < 0 { 0 } else { steps.start + self.margin };
        let tail = if steps.end == all { u64::try_from(self.tail).unwrap_or(u64::MAX) } else { 0 };
        let end = (steps.end + self.margin).saturating_add(tail);
        at(start.saturating_sub(self.halo))..at(end.saturating_add(self.halo))
    }
}

impl Launch {
    pub(super) fn tiles(&self) -> u64 {
        self.split.as_ref().map_or(0, |it| it.tiles)
    }

    fn is_marked(&self) -> bool {
        self.split.as_ref().is_some_and(|it| it.is_marked)
    }

    /// Refuses it for its size. The remedy is about marks, so it is left out where the caller has
    /// worked out the shares of a user's kernel, and knows what stands in their way.
    pub(super) fn too_large(&self, cause: String, remedy: &str) -> Error {
        let is_inferred = self.split.as_ref().is_some_and(|it| !it.is_marked && it.tiles == 0);
        Error::Invalid(if is_inferred { cause } else { format!("{cause}; {remedy}") })
    }

    pub(crate) fn steps(&self) -> u64 {
        if self.tiles() > 0 { self.tiles() } else { self.range.global[self.range.dimensions - 1] }
    }

    /// The bytes of an operand that a run has been given.
    pub(crate) fn window(
        &self,
        operand: &Operand,
        view: Option<View>,
        steps: Option<&std::ops::Range<u64>>,
    ) -> std::ops::Range<usize> {
        match (operand.share, steps) {
            (Some(share), Some(steps)) if view.is_some_and(|it| it.bytes < operand.bytes) => {
                share.window(steps, self.steps(), operand.bytes)
            }
            _ => 0..operand.bytes,
        }
    }

    pub(crate) fn names(&self, index: usize) -> bool {
        self.arguments
            .iter()
            .any(|it| matches!(it, Argument::Memory { operand } if *operand == index))
    }
}

impl Planner<'_> {
    /// The operands that would move in pieces.
    pub(super) fn shares(&self) -> impl Iterator<Item = (usize, &Operand, Share)> + Clone {
        let moves = |index: usize| {
            matches!(self.facts.homes[index], Home::Caller | Home::Host | Home::Scratch)
        };
        let operands = self.command.operands.iter().enumerate();
        operands
            .filter(move |(index, _)| moves(*index))
            .filter_map(|(index, it)| Some((index, it, it.share?)))
    }

    /// The caller's bytes in the split operands that are chosen.
    fn shared_bytes(&self, chosen: impl Fn(usize, &Operand) -> bool) -> usize {
        let counts =
            |index: usize, it| self.facts.homes[index] != Home::Scratch && chosen(index, it);
        self.shares().filter(|&(index, it, _)| counts(index, it)).map(|(_, it, _)| it.bytes).sum()
    }

    /// The most that a piece of this many steps needs of an operand, with room to keep its alignment.
    fn buffer_bytes(&self, operand: &Operand, share: Share, steps: u64) -> usize {
        let alignment = operand.alignment(self.facts.kernel.map_or(1, |it| it.alignment));
        let padding = if share.bytes.is_multiple_of(alignment) { 0 } else { alignment };
        let around =
            u64::try_from(share.tail).map_or(share.halo.max(share.margin), |it| share.halo + it);
        let shares = steps.saturating_add(around.saturating_mul(2));
        (shares as usize).saturating_mul(share.bytes).min(operand.bytes) + padding
    }

    fn piece_bytes(&self, steps: u64) -> usize {
        self.shares().map(|(_, operand, share)| self.buffer_bytes(operand, share, steps)).sum()
    }

    /// What the operands that are chosen take, if none of them is used in place.
    fn needed(&self, chosen: impl Fn(usize, &Operand) -> bool) -> usize {
        let is_copied = |index: usize| match self.facts.homes[index] {
            Home::Device { .. } => self.is_unaligned(index),
            home => matches!(home, Home::Caller | Home::Host | Home::Scratch),
        };
        let operands = self.command.operands.iter().enumerate();
        operands
            .filter(|&(index, it)| is_copied(index) && chosen(index, it))
            .map(|(_, it)| it.bytes)
            .sum()
    }

    /// What pieces may take. With others' calls in flight, it is better to wait for a fair part.
    pub(super) fn room(&self) -> usize {
        let (free, passing) = self.facts.room;
        free.max((free + passing) / 4)
            .min(self.facts.avoid.bytes.map_or(usize::MAX, |bytes| bytes / 2))
    }

    /// What it can have by waiting for others' calls.
    pub(super) fn room_in_time(&self) -> usize {
        let (free, passing) = self.facts.room;
        if self.facts.avoid.bytes.is_none() { free + passing } else { self.room() }
    }

    pub(super) fn fits_whole(&self, room: usize) -> bool {
        let most = self.facts.device.max_allocation as usize;
        self.needed(|index, _| self.plan.ways[index] != Some(Way::InPlace)) <= room
            && self.shares().all(|(_, it, _)| it.bytes <= most)
    }

    /// Gives none if the launch is to run whole.
    pub(super) fn steps_in_a_piece(
        &mut self,
        launch: &Launch,
        kernel: &KernelFacts,
        grid: &Range,
    ) -> Result<Option<u64>> {
        if self.facts.helps_with.is_some() {
            return Ok(self.facts.helps_with);
        }
        self.plan.obstacle = self.obstacle(launch, grid);
        if self.plan.obstacle.is_some() || self.shared_bytes(|_, _| true) == 0 {
            return Ok(None);
        }
        let (all, granule) = (launch.steps(), self.granule(launch, kernel, grid));
        // Only a mark tells the caller that a background call goes on reading its inputs. Pieces of
        // any other would keep the caller waiting, so it rather waits for room.
        let is_eager = !launch.is_marked() && self.command.mode == Mode::Background;
        let fits = self.fits_whole(if is_eager { self.room_in_time() } else { self.room() });
        let wanted = if is_eager { 1 } else { self.worthwhile_pieces(launch, kernel, grid, fits) };
        let (whole, least) = (self.whole_bytes(), self.piece_bytes(granule));
        if fits && (wanted < 2 || all <= granule || whole + least > self.room()) {
            return Ok(None);
        }
        let (budget, most) =
            (self.command.claimant.budget, self.facts.device.max_allocation as usize);
        // Where not even the smallest piece has room now, it waits for enough to be quick.
        let room = Some(self.room().saturating_sub(whole)).filter(|&room| room >= least);
        let room = room.unwrap_or(budget.saturating_sub(whole) / 8);
        // A quarter of the room stays free for other threads. Staging takes as much as a stage does.
        let limit = (room / 4 * 3 / (STAGES + 1)).min(LARGEST_PIECE).min(most);
        let mut steps = all.div_ceil(wanted.max(1)).next_multiple_of(granule);
        while steps > granule && self.piece_bytes(steps) > limit {
            let fewer = (steps as f64 * limit as f64 / self.piece_bytes(steps) as f64) as u64;
            steps = (fewer.min(steps - 1) / granule).max(1) * granule;
        }
        // A driver that chooses the work-groups does best with a round number.
        if steps > 512 * granule {
            steps -= steps % (256 * granule);
        }
        let piece = format_args!("the smallest piece of this call needs {least} bytes");
        let is_beyond = |(_, it, share)| self.buffer_bytes(it, share, steps) > most;
        let (cause, remedy) = if self.shares().any(is_beyond) {
            let name = &self.facts.device.name;
            (format!("{piece}, and {name} allocates {most} at once"), "make the shares smaller")
        } else if least + whole > budget {
            let remedy = if whole > least {
                "mark those @Split too, and take a returned array as a @Split @Out parameter"
            } else {
                "make the shares, the halo or the work-groups smaller"
            };
            let cause = format!(
                "{piece} beside {whole} for its whole arguments, and the budget is {budget} \
                 (kernelbind.memory)"
            );
            (cause, remedy)
        } else {
            return Ok(Some(steps));
        };
        if fits { Ok(None) } else { Err(launch.too_large(cause, remedy)) }
    }

    /// What stays on the device throughout. A reduction's partial values end up there too.
    pub(super) fn whole_bytes(&self) -> usize {
        self.needed(|index, it| it.share.is_none() || !self.facts.homes[index].is_on_the_host())
    }

    fn obstacle(&self, launch: &Launch, grid: &Range) -> Option<&'static str> {
        let is_told_its_start = launch.arguments.iter().any(|it| matches!(it, Argument::Start {}));
        if self.command.mode == Mode::Batch {
            Some("it is in a batch")
        } else if grid.dimensions > launch.range.dimensions {
            Some("its work-groups have more dimensions than its range")
        } else if grid.offset[grid.dimensions - 1] > 0 && self.shares().next().is_none() {
            Some("the offset in its range's last dimension leaves the shares unclear")
        } else if launch.tiles() == 0 && self.writes_an_image() {
            Some("it writes an image, so its marks cannot be tried")
        } else if launch.tiles() == 0 {
            self.facts.avoid.wrapper.or_else(|| rounds::obstacle(grid))
        } else {
            (!is_told_its_start
                && self.facts.device.has(Quirk::NarrowRanges)
                && grid.global[0] > i32::MAX as u64)
                .then_some("its module is too old for so many elements; write that again")
        }
    }

    /// A piece has a multiple of this many steps, so that it holds whole work-groups.
    pub(super) fn granule(&self, launch: &Launch, kernel: &KernelFacts, grid: &Range) -> u64 {
        let local = rounds::local_size(launch, kernel, grid).filter(|_| launch.tiles() == 0);
        local.map_or(1, |local| local[launch.range.dimensions - 1])
    }

    /// How many pieces would be fastest if memory were no concern.
    fn worthwhile_pieces(
        &self,
        launch: &Launch,
        kernel: &KernelFacts,
        grid: &Range,
        fits: bool,
    ) -> u64 {
        let (facts, options) = (self.facts, self.command.options);
        let units = facts.device.compute_units.max(1) as usize;
        if options.checked || facts.devices > 1 && kernel.latest_nanos > LEAST_SHARED_NANOS {
            return PIECES_FOR_A_DEVICE * facts.devices as u64;
        }
        let pieces = if self.shared_bytes(|index, _| self.plan.ways[index] != Some(Way::InPlace))
            == 0
        {
            1
        } else if !self.pinned_shares(launch).is_empty() {
            // Pieces are rounded up to whole work-groups.
            let (all, most) = (launch.steps(), self.steps_under_a_pin());
            let each = most.saturating_sub(self.granule(launch, kernel, grid)).max(1);
            return if all <= most { 1 } else { all.div_ceil(each) };
        } else if facts.shares_memory(options.way) {
            self.shared_bytes(|_, _| true) / (CACHE_FOR_A_CORE * units)
        } else {
            // Only traffic in both directions can overlap.
            let (up, down) = (
                self.shared_bytes(|_, it| it.access.reads()),
                self.shared_bytes(|_, it| it.access.writes()),
            );
            match (up.min(down) / ROUND_OVERHEAD).isqrt() {
                _ if fits && self.suits_a_burst(kernel) => (up.min(down) / BURST_OVERHEAD).isqrt(),
                rounds @ LEAST_ROUNDS.. => rounds,
                _ => 1,
            }
        };
        // One item of a generated kernel for a CPU does the work of a whole group.
        let is_lone = launch.tiles() > 0 && grid.group_items() == 1;
        pieces.min(grid.items() / units / if is_lone { 1 } else { ITEMS_FOR_A_UNIT }) as u64
    }

    /// The operands that are better pinned for each piece than copied.
    fn pinned_shares(&self, launch: &Launch) -> Vec<usize> {
        let cost = launch.split.as_ref().map_or(0, |it| it.step_cost);
        let bytes: usize = self.shares().map(|(.., share)| share.bytes).sum();
        let is_light =
            self.steps_under_a_pin() > 0 && cost <= LIGHT_WORK.saturating_mul(bytes as u64);
        let can_stay = |operand: &Operand| matches!(operand.memory, Memory::Caller { place, .. } if moves::can_be_pinned(place));
        self.shares().filter(|it| is_light && can_stay(it.1)).map(|it| it.0).collect()
    }

    /// The bus must reach every piece where it lies. A registered array then stays pinned across
    /// kernels, and if its registration proves stale, the pieces must be safe to run again.
    fn suits_a_burst(&self, kernel: &KernelFacts) -> bool {
        let (facts, ways) = (self.facts, &self.plan.ways);
        let suits = |(index, operand): (usize, &Operand)| match facts.homes[index] {
            Home::Caller if operand.share.is_some() => {
                ways[index] == Some(Way::Registered) && facts.heap.pins == Pins::Free
            }
            Home::Host if operand.share.is_some() => true,
            _ => !operand.access.writes(),
        };
        let is_repeatable =
            kernel.is_pure && self.shares().all(|(_, it, _)| it.access != Access::InOut);
        facts.devices == 1
            && !self.command.options.checked
            && self.command.operands.iter().enumerate().all(suits)
            && (is_repeatable || self.shares().all(|(index, ..)| ways[index].is_none()))
    }

    pub(super) fn in_pieces(
        &mut self,
        launch: &Launch,
        kernel: &KernelFacts,
        grid: Range,
        each: u64,
    ) -> Result<()> {
        let (command, facts, all) = (self.command, self.facts, launch.steps());
        let on_host = facts.shares_memory(command.options.way);
        let (bytes, room) =
            (self.piece_bytes(each), self.room().saturating_sub(self.whole_bytes()));
        let count = all.div_ceil(each) as usize;
        let in_a_burst = self.suits_a_burst(kernel) && count.saturating_mul(bytes) <= room / 2;
        let overlaps = (facts.devices > 1 || !on_host) && bytes <= room / (STAGES + 1);
        let depth = if in_a_burst {
            count
        } else if overlaps {
            STAGES
        } else {
            1
        };
        let way = |index: usize, operand| match facts.homes[index] {
            _ if on_host => Some(Way::Shared),
            Home::Caller => Some(moves::to_device(facts, command.options.way, operand)),
            Home::Host => None,
            _ => Some(Way::Staged),
        };
        let shares: Vec<_> =
            self.shares().map(|(index, it, share)| (index, share, way(index, it))).collect();
        let mut sizes = vec![None; command.operands.len()];
        for &(index, share, _) in &shares {
            (sizes[index], self.plan.ways[index]) =
                (Some(self.buffer_bytes(&command.operands[index], share, each)), None);
        }
        // A pin cannot span the pieces, and the first device alone runs the epilogue.
        let is_placed = |index: usize| {
            sizes[index].is_none() && (facts.helps_with.is_none() || launch.names(index))
        };
        for (index, way) in self.plan.ways.iter_mut().enumerate() {
            *way = way
                .filter(|_| is_placed(index))
                .map(|way| if way == Way::InPlace { Way::Shared } else { way });
        }
        let Placed { mut views, mut returns } = self.place(Some(&grid), is_placed)?;
        let location = if on_host { Location::Host } else { Location::Device };
        let mut set =
            || sizes.iter().flatten().map(|&bytes| self.scratch(location, bytes)).collect();
        let buffers = (0..depth).map(|_| set()).collect();
        let guards =
            self.guards(&grid, |index| sizes[index].unwrap_or(command.operands[index].bytes))?;
        self.plan.steps.push(Step::Wait(MAIN));
        self.plan.wrapper = (launch.tiles() == 0).then(|| Variant::of(&launch.range));
        let mut ending = Vec::new();
        if facts.helps_with.is_none() {
            for &(index, ..) in
                shares.iter().filter(|(index, ..)| facts.homes[*index] == Home::Scratch)
            {
                let bytes = command.operands[index].bytes;
                let at = self.reserve(index, Location::Device, bytes);
                moves::upload(
                    &mut ending,
                    self.whole(index, at, protocol::Step::Upload),
                    Way::Staged,
                    &mut Vec::new(),
                );
                views[index] = Some(View { at, bytes, shift: 0 });
            }
            ending.extend(self.epilogue(kernel, &views));
        }
        ending.append(&mut returns);
        self.end(&mut ending, false);
        let detaches = command.mode == Mode::Background && launch.is_marked();
        let pieces = Pieces {
            all,
            in_place: if each <= self.steps_under_a_pin() {
                self.pinned_shares(launch)
            } else {
                Vec::new()
            },
            each,
            detaches,
            in_a_burst,
            ending,
            grid,
            shares,
            buffers,
            views,
            guards,
        };
        self.plan.pieces = Some(Box::new(pieces));
        Ok(())
    }
}
