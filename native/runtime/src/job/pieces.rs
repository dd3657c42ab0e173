//! Decides whether a launch that may be split is, and how large its pieces are.

use super::allocation::Storage;
use super::command::{Launch, Memory, Operand, Split};
use crate::cl::Grid;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::protocol::{Access, Options, Share, Way};
use crate::settings::{Pins, heap_config};
use std::ops::Range;

/// One piece goes up, one runs and one comes down.
const STAGES: usize = 3;
/// About what the bus moves in the time that one more piece costs: in rounds, and in a burst.
const ROUND_OVERHEAD_BYTES: usize = 512 << 10;
const BURST_OVERHEAD_BYTES: usize = 256 << 10;
/// With fewer, the rounds that fill and drain the pipeline take back what the others gain.
const LEAST_ROUNDS: usize = 6;
const LARGEST_PIECE: usize = 64 << 20;
/// On a CPU, a piece should still be in a cache when the kernel and the download come to it.
const CACHE_FOR_A_CORE: usize = 2 << 20;
/// Enough for a faster device to take more, and for checked mode to see many edges.
const PIECES_FOR_A_DEVICE: u64 = 16;
const LEAST_SHARED_NANOS: u64 = 1_000_000;
/// Fewer than this in a piece leave compute units idle.
const ITEMS_FOR_A_UNIT: usize = 256;

pub(super) struct Pieces {
    /// The operands that move piece by piece.
    pub shares: Vec<Share>,
    /// The steps of each piece but the last.
    pub steps: u64,
    /// How many pieces a device holds at once.
    pub depth: usize,
    /// Whether they can all be queued at once.
    pub in_a_burst: bool,
}

impl Share {
    /// The bytes that some steps use of an operand of `length` bytes.
    pub(super) fn window(&self, steps: &Range<u64>, length: usize) -> Range<usize> {
        let at = |step: u64| (step as usize).saturating_mul(self.bytes).min(length);
        at(steps.start.saturating_sub(self.halo))..at(steps.end.saturating_add(self.halo))
    }

    /// The most that a piece of this many steps needs, with room to keep its alignment.
    pub(super) fn buffer_bytes(&self, steps: u64, launch: &Launch) -> usize {
        let operand = &launch.operands[self.operand];
        let alignment = launch.alignment(operand);
        let padding = if self.bytes.is_multiple_of(alignment) { 0 } else { alignment };
        self.window(&(0..steps.saturating_add(self.halo)), operand.bytes()).len() + padding
    }
}

/// Whether a device's pieces lie in host memory that its kernels work on.
pub(super) fn shares_memory(context: &Context, options: Options) -> bool {
    context.coherent && options.way.is_none_or(Way::shares_memory)
}

fn lies_on_device(operand: &Operand) -> bool {
    matches!(&operand.memory, Memory::Allocation(slice) if !matches!(slice.allocation.storage, Storage::Host(_)))
}

pub(super) struct Planner<'a> {
    launch: &'a Launch,
    split: &'a Split,
    grid: &'a Grid,
    options: Options,
    shares: Vec<Share>,
}

impl<'a> Planner<'a> {
    pub fn new(launch: &'a Launch, split: &'a Split, grid: &'a Grid, options: Options) -> Self {
        let moves = |share: &Share| {
            let operand = &launch.operands[share.operand];
            operand.bytes() > 0 && !lies_on_device(operand)
        };
        let shares = split.layout.shares.iter().copied().filter(moves).collect();
        Self { launch, split, grid, options, shares }
    }

    /// Gives none if the launch is to run whole. `ways` are those that it would then take.
    pub fn plan(self, ways: &[Option<Way>]) -> Result<Option<Pieces>> {
        let (launch, all) = (self.launch, self.split.layout.steps);
        let contexts = || self.split.targets.iter().map(|target| &target.binding.context);
        let copied = |index: &usize| {
            ways[*index] != Some(Way::InPlace) && !lies_on_device(&launch.operands[*index])
        };
        let needed: usize =
            (0..ways.len()).filter(copied).map(|index| launch.operands[index].bytes()).sum();
        let largest = self.operands().map(Operand::bytes).max().unwrap_or(0);
        let fits = needed <= launch.binding.context.room()
            && largest as u64 <= launch.binding.context.properties().max_allocation;
        let in_place = self.shares.iter().all(|it| {
            !copied(&it.operand) || matches!(launch.operands[it.operand].memory, Memory::Scratch(_))
        });
        let in_a_burst = fits && self.suits_a_burst(ways);
        let wanted = self.worthwhile_pieces(in_place, in_a_burst);
        if self.bytes(|_| true) == 0 || fits && (wanted < 2 || all <= self.granule()) {
            return Ok(None);
        }
        let whole = |(index, operand): (usize, &Operand)| {
            let stays =
                !lies_on_device(operand) && self.shares.iter().all(|it| it.operand != index);
            if stays { operand.bytes() } else { 0 }
        };
        let whole: usize = launch.operands.iter().enumerate().map(whole).sum();
        let room = contexts().map(|it| it.room()).min().unwrap_or(0).saturating_sub(whole);
        let most = contexts().map(|it| it.properties().max_allocation).min().unwrap_or(0) as usize;

        // A quarter of the room stays free for other threads. Staging takes as much as a stage does.
        let overlaps =
            self.split.targets.len() > 1 || !shares_memory(&launch.binding.context, self.options);
        let limit = (room / 4 * 3 / (STAGES + 1)).min(LARGEST_PIECE).min(most);
        let mut steps = all.div_ceil(wanted.max(1)).next_multiple_of(self.granule());
        while steps > self.granule() && self.piece_bytes(steps) > limit {
            let fewer = (steps as f64 * limit as f64 / self.piece_bytes(steps) as f64) as u64;
            steps = (fewer.min(steps - 1) / self.granule()).max(1) * self.granule();
        }
        // A driver that chooses the work-groups does best with a round number.
        if steps > 512 * self.granule() {
            steps = steps.next_multiple_of(256 * self.granule());
        }
        let bytes = self.piece_bytes(steps);
        if bytes > room || self.shares.iter().any(|it| it.buffer_bytes(steps, launch) > most) {
            return if fits { Ok(None) } else { Err(self.refusal(bytes, whole, room, most)) };
        }
        let count = all.div_ceil(steps) as usize;
        let in_a_burst = in_a_burst && count * bytes <= room / 2;
        let stages = if overlaps && bytes <= room / (STAGES + 1) { STAGES } else { 1 };
        let depth = if in_a_burst { count } else { stages };
        Ok(Some(Pieces { shares: self.shares, steps, depth, in_a_burst }))
    }

    /// The bus must reach every piece where it lies. A registered array then stays pinned across
    /// kernels, and if its registration proves stale, the pieces must be safe to run again.
    fn suits_a_burst(&self, ways: &[Option<Way>]) -> bool {
        let suits = |(index, operand): (usize, &Operand)| match self
            .shares
            .iter()
            .any(|it| it.operand == index)
        {
            false => !operand.access.writes(),
            true if ways[index] == Some(Way::Registered) => heap_config().pins == Pins::Free,
            true => matches!(operand.memory, Memory::Allocation(_)),
        };
        let repeatable = self.launch.binding.program.is_pure
            && self.operands().all(|it| it.access != Access::InOut);
        self.split.targets.len() == 1
            && !self.options.checked
            && self.launch.operands.iter().enumerate().all(suits)
            && (repeatable || self.shares.iter().all(|it| ways[it.operand].is_none()))
    }

    /// How many pieces would be fastest if memory were no concern.
    fn worthwhile_pieces(&self, in_place: bool, in_a_burst: bool) -> u64 {
        let (binding, devices) = (&self.launch.binding, self.split.targets.len() as u64);
        let units = binding.context.properties().compute_units.max(1) as usize;
        let is_long = binding.program.stats[self.launch.kernel].latest_nanos() > LEAST_SHARED_NANOS;
        if self.options.checked || devices > 1 && is_long {
            return PIECES_FOR_A_DEVICE * devices;
        }
        let pieces = if in_place {
            1
        } else if shares_memory(&binding.context, self.options) {
            self.bytes(|_| true) / (CACHE_FOR_A_CORE * units)
        } else {
            // Only traffic in both directions can overlap.
            let both_ways =
                self.bytes(|it| it.access.reads()).min(self.bytes(|it| it.access.writes()));
            match (both_ways / ROUND_OVERHEAD_BYTES).isqrt() {
                _ if in_a_burst => (both_ways / BURST_OVERHEAD_BYTES).isqrt(),
                rounds @ LEAST_ROUNDS.. => rounds,
                _ => 1,
            }
        };
        let items = if self.split.targets[0].items == 1 && self.split.layout.extra.is_empty() {
            // One item of a generated kernel for a CPU does the work of a whole group.
            self.grid.items() * ITEMS_FOR_A_UNIT
        } else {
            self.grid.items()
        };
        pieces.min(items / (ITEMS_FOR_A_UNIT * units)) as u64
    }

    /// A piece has a multiple of this many steps, so that it holds whole work-groups.
    fn granule(&self) -> u64 {
        let range = &self.launch.range;
        let required =
            self.launch.binding.program.kernels[self.launch.kernel].required_local[0] != 0;
        let fixed =
            self.grid.local.filter(|_| required || range.local.is_some() || range.rounded_up);
        fixed
            .map_or(1, |local| local[range.dimensions - 1] as u64 / self.split.targets[0].items)
            .max(1)
    }

    fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.shares.iter().map(|share| &self.launch.operands[share.operand])
    }

    /// The caller's bytes in the split operands that are chosen.
    fn bytes(&self, chosen: impl Fn(&Operand) -> bool) -> usize {
        let counts = |it: &&Operand| chosen(it) && !matches!(it.memory, Memory::Scratch(_));
        self.operands().filter(counts).map(Operand::bytes).sum()
    }

    fn piece_bytes(&self, steps: u64) -> usize {
        self.shares.iter().map(|share| share.buffer_bytes(steps, self.launch)).sum()
    }

    fn refusal(&self, bytes: usize, whole: usize, room: usize, most: usize) -> Error {
        let context = &self.launch.binding.context;
        let piece = format!("the smallest piece of this call needs {bytes} bytes");
        if bytes <= room {
            let name = &context.properties().name;
            Error::Invalid(format!(
                "{piece}, and {name} allocates {most} at once; make the shares smaller"
            ))
        } else if bytes + whole > context.budget() {
            let remedy = if whole > bytes {
                "mark those @Split too, and take a returned array as a @Split @Out parameter"
            } else {
                "make the shares, the halo or the work-groups smaller"
            };
            Error::Invalid(format!(
                "{piece} beside {whole} for its whole arguments, and the budget is {} \
                 (kernelbind.memory); {remedy}",
                context.budget()
            ))
        } else {
            Error::shortage(format!("{piece}, and {room} are free"))
        }
    }
}
