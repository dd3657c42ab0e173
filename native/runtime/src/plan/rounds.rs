//! The steps of a split launch's pieces: round by round, or all in one burst.

use super::launch::clear;
use super::{
    At, BURST, Facts, KernelFacts, Lane, MAIN, Move, Pieces, Pin, Planner, Route, Run, SIDE, Step,
    View,
};
use crate::error::{Error, Result};
use crate::protocol::Step::{Download, Upload};
use crate::protocol::{self, Argument, Command, Launch, Range, Way};
use crate::settings::Pins;

type Steps = std::ops::Range<u64>;

/// A wrapped kernel is launched in three dimensions, whose offsets carry where it starts and the
/// size of the whole call. Each has 31 bits. This reads what [`carry`] writes, for ranges of one, two
/// and three dimensions. The last entry is for offsets that are the range's own.
pub const CARRIED: [&str; 4] = [
    "size_t kernelbind_start(uint d) { return d == 0 ? kernelbind_offset(0) | (ulong) (kernelbind_offset(2) & 0x7fff) << 31 : 0; }
size_t kernelbind_steps(void) { return kernelbind_offset(1) | (ulong) (kernelbind_offset(2) >> 15) << 31; }",
    "size_t kernelbind_start(uint d) { return d < 2 ? kernelbind_offset(d) : 0; }
size_t kernelbind_steps(void) { return kernelbind_offset(2); }",
    "size_t kernelbind_start(uint d) { return kernelbind_offset(d) & (d == 0 ? 0x7fff : d == 1 ? 0xffff : 0x7fffffff); }
size_t kernelbind_steps(void) { return kernelbind_offset(0) >> 15 | kernelbind_offset(1) >> 16 << 16; }",
    "size_t kernelbind_start(uint d) { return kernelbind_offset(d); }
size_t kernelbind_steps(void) { return 0; }",
];

/// The offsets for a launch that starts at `start` in the last dimension, unless they cannot hold that.
fn carry(whole: &Range, start: u64) -> Option<[u64; 3]> {
    let (size, [x, y, _], low) =
        (whole.global[whole.dimensions - 1], whole.offset, i32::MAX as u64);
    match whole.dimensions {
        1 => (size < 1 << 46).then_some([start & low, size & low, start >> 31 | size >> 31 << 15]),
        2 => (x.max(size) <= low).then_some([x, start, size]),
        _ => (x < 1 << 15 && y < 1 << 16 && size <= low).then_some([
            x | (size & 0xffff) << 15,
            y | size >> 16 << 16,
            start,
        ]),
    }
}

/// All that a kernel's wrapper is built for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variant {
    pub dimensions: usize,
    /// The range's offset in the last of those, unless the launch has it.
    pub offset: u64,
    /// Whether the launch's offsets are the range's own, and carry nothing else.
    pub keeps_offsets: bool,
    /// Whether it must not print, as in a trial.
    pub is_silenced: bool,
}

impl Variant {
    pub(super) fn of(&Range { dimensions, offset, .. }: &Range) -> Self {
        Self {
            dimensions,
            offset: offset[dimensions - 1],
            keeps_offsets: false,
            is_silenced: false,
        }
    }
}

/// Why no wrapper can give a kernel the view of this range.
pub(super) fn obstacle(whole: &Range) -> Option<&'static str> {
    // Each offset in the last dimension needs a wrapper of its own.
    if whole.offset[whole.dimensions - 1] > 255 {
        return Some("its range has an offset in the last dimension of more than 255");
    }
    carry(whole, 0)
        .is_none()
        .then_some("its range has too large an offset, or too many rows or planes")
}

/// The local size of the whole call, unless nothing can depend on it.
pub(super) fn local_size(launch: &Launch, kernel: &KernelFacts, whole: &Range) -> Option<[u64; 3]> {
    let is_given = launch.range.local.is_some()
        || launch.range.rounded_up
        || kernel.info.required_local[0] != 0;
    whole.local.filter(|_| is_given || kernel.may_use_groups)
}

impl Planner<'_> {
    /// For a range so large, or so far off, that only a wrapper can tell the kernel of it.
    pub(super) fn wrapped_whole(&self, whole: &Range, by: Variant) -> Result<Range> {
        match (self.facts.avoid.wrapper.or_else(|| obstacle(whole)), carry(whole, 0)) {
            _ if by.keeps_offsets => Ok(Range { dimensions: 3, ..*whole }),
            (None, Some(offset)) => Ok(Range { dimensions: 3, offset, ..*whole }),
            (reason, _) => Err(Error::Invalid(format!(
                "{} tells a kernel a size of {} at most, and that cannot be corrected, since {}",
                self.facts.device.name,
                u32::MAX,
                reason.unwrap_or_default()
            ))),
        }
    }
}

impl Pieces {
    /// Whether a kernel is given the same work-groups on this device as on another.
    pub(crate) fn has_groups_of(&self, other: &Self, facts: &Facts, command: &Command) -> bool {
        let local = |it: &Self| local_size(command.launch()?, facts.kernel.as_ref()?, &it.grid);
        self.grid.global == other.grid.global && local(self) == local(other)
    }
}

struct Piece {
    steps: Steps,
    /// Which of the sets of buffers it lies in.
    set: usize,
}

/// One device's pieces. In each round one goes up, one runs and one comes down.
pub struct Stages<'a> {
    command: &'a Command,
    facts: &'a Facts<'a>,
    pieces: &'a Pieces,
    free: Vec<usize>,
    uploaded: Option<Piece>,
    running: Option<Piece>,
}

impl<'a> Stages<'a> {
    pub fn new(command: &'a Command, facts: &'a Facts, pieces: &'a Pieces) -> Self {
        let free = (0..pieces.buffers.len()).collect();
        Self { command, facts, pieces, free, uploaded: None, running: None }
    }

    /// The steps of the next round, if there is one. `take` gives the number of a piece that nobody
    /// has taken. A round ends with a wait for its kernel.
    pub fn next(&mut self, take: impl FnOnce() -> u64) -> Result<Option<Vec<Step>>> {
        if !self.pieces.in_place.is_empty() {
            return self.piece(take(), 0).map(|piece| self.in_place(&piece)).transpose();
        }
        let done = std::mem::replace(&mut self.running, self.uploaded.take());
        self.uploaded = self.free.pop().and_then(|set| self.piece(take(), set));
        let (mut steps, mut moves) = (Vec::new(), Vec::new());
        if let Some(piece) = &self.running {
            self.launch(&mut steps, piece, MAIN, &[])?;
        }
        moves.extend(done.iter().flat_map(|piece| self.moves(piece, Download)));
        moves.extend(self.uploaded.iter().flat_map(|piece| self.moves(piece, Upload)));
        if done.is_none() && self.running.is_none() && self.uploaded.is_none() {
            return Ok(None);
        }
        self.free.extend(done.map(|piece| piece.set));
        let spans: Vec<_> =
            moves.iter().filter_map(|(it, ..)| it.label).map(Some).map(Step::Span).collect();
        let (registered, others): (Vec<_>, Vec<_>) =
            moves.into_iter().partition(|(.., way)| *way == Some(Way::Registered));
        // Here a pin stalls the collector, so none is taken beside a kernel.
        steps.extend(
            (!registered.is_empty() && self.facts.heap.pins == Pins::Stall)
                .then_some(Step::Wait(MAIN)),
        );
        steps.push(Step::Span(None));
        if !registered.is_empty() {
            let direct: Vec<_> = registered.iter().map(|&(it, down, _)| (it, down, None)).collect();
            let operands = registered.iter().map(|(it, ..)| it.operand).collect();
            steps.push(Step::Pinned {
                pin: Pin::Registered,
                operands,
                steps: exchange(&direct),
                otherwise: exchange(&registered),
            });
        }
        steps.extend(exchange(&others).into_iter().chain(spans).chain([Step::Wait(MAIN)]));
        Ok(Some(steps))
    }

    /// One piece, with its arrays pinned, or else on copies.
    fn in_place(&self, piece: &Piece) -> Result<Vec<Step>> {
        let operands = self.pieces.in_place.clone();
        let copies = |step, are_pinned: bool| {
            let chosen =
                self.moves(piece, step).filter(|it| operands.contains(&it.0.operand) == are_pinned);
            exchange(&chosen.collect::<Vec<_>>())
        };
        let (mut steps, mut otherwise) = (Vec::new(), copies(Upload, true));
        self.launch(&mut steps, piece, MAIN, &operands)?;
        self.launch(&mut otherwise, piece, MAIN, &[])?;
        steps.push(Step::Wait(MAIN));
        otherwise.extend([Step::Wait(MAIN)].into_iter().chain(copies(Download, true)));
        let (before, after) = (copies(Upload, false), copies(Download, false));
        let middle = vec![Step::Pinned { pin: Pin::InPlace, operands, steps, otherwise }];
        Ok([before, middle, after].concat())
    }

    /// Queues every piece and waits once, which spares the wait in each round. If the arrays cannot
    /// be registered, these steps void the plan, and the pieces have yet to run in rounds.
    pub fn burst(&self) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for (piece, lane) in
            (0..).map_while(|set| self.piece(set as u64, set)).zip(BURST.into_iter().cycle())
        {
            let direct =
                |step| self.moves(&piece, step).map(move |(it, ..)| it.by(Route::Direct, lane));
            steps.extend(direct(Upload).map(Step::Upload));
            self.launch(&mut steps, &piece, lane, &[])?;
            steps.extend(direct(Download).map(Step::Fetch));
        }
        steps.extend(BURST.map(Step::Wait));
        let operands: Vec<_> =
            self.pieces.shares.iter().filter(|(.., way)| way.is_some()).map(|it| it.0).collect();
        Ok(if operands.is_empty() {
            steps
        } else {
            vec![Step::Pinned { pin: Pin::Registered, operands, steps, otherwise: Vec::new() }]
        })
    }

    fn piece(&self, number: u64, set: usize) -> Option<Piece> {
        let Pieces { all, each, .. } = *self.pieces;
        let start = number.saturating_mul(each);
        (start < all).then(|| Piece { steps: start..all.min(start + each), set })
    }

    /// For each share: its operand, where the kernel finds it, the padding before its bytes that keeps
    /// them as aligned as in the whole operand, and its way.
    fn windows(&self, piece: &Piece) -> impl Iterator<Item = (usize, View, usize, Option<Way>)> {
        let (steps, alignment) =
            (piece.steps.clone(), self.facts.kernel.map_or(1, |it| it.alignment));
        self.pieces.shares.iter().zip(&self.pieces.buffers[piece.set]).map(
            move |(&(index, share, way), &at)| {
                let operand = &self.command.operands[index];
                let bytes = share.window(&steps, self.pieces.all, operand.bytes);
                let padding = bytes.start % operand.alignment(alignment);
                (
                    index,
                    View { at, bytes: padding + bytes.len(), shift: bytes.start - padding },
                    padding,
                    way,
                )
            },
        )
    }

    /// Each comes with whether it is a download, and its way.
    fn moves(
        &self,
        piece: &Piece,
        step: protocol::Step,
    ) -> impl Iterator<Item = (Move, bool, Option<Way>)> {
        self.windows(piece).filter_map(move |(operand, view, padding, way)| {
            let (protocol::Operand { access, argument, .. }, down) =
                (self.command.operands[operand], step == Download);
            let (start, bytes, at) =
                (view.shift + padding, view.bytes - padding, view.at.plus(padding));
            let label = self.command.label(step, argument, bytes);
            let all = Move { operand, start, bytes, at, route: Route::Direct, lane: MAIN, label };
            let part = if down { all.written(&self.command.operands[operand]) } else { all };
            let is_moved = part.bytes > 0 && if down { access.writes() } else { access.reads() };
            is_moved.then_some((part, down, way))
        })
    }

    fn launch(
        &self,
        steps: &mut Vec<Step>,
        piece: &Piece,
        lane: Lane,
        pinned: &[usize],
    ) -> Result<()> {
        let mut views = self.pieces.views.clone();
        for (index, mut view, padding, way) in self.windows(piece) {
            views[index] = Some(view);
            if pinned.contains(&index) {
                let (all, bytes) = (At::start_of(index), self.command.operands[index].bytes);
                views[index] = Some(View { at: all, bytes, shift: 0 });
                view = View {
                    at: all.plus(view.shift + padding),
                    bytes: view.bytes - padding,
                    ..view
                };
            }
            // One command fewer wakes a CPU driver's threads once less.
            let lane = Some(lane).filter(|_| way != Some(Way::Shared));
            steps.extend(clear(self.command.operands[index].access, true, view, lane));
        }
        let launch = self.command.launch().expect("only a launch is split");
        let run = Run {
            is_epilogue: false,
            grid: piece_of(launch, self.facts, &self.pieces.grid, &piece.steps)?,
            views,
            steps: Some(piece.steps.clone()),
            lane,
        };
        self.pieces.guards.launch(steps, self.command, run);
        Ok(())
    }
}

/// The range that is launched for some steps of the whole.
pub(super) fn piece_of(
    launch: &Launch,
    facts: &Facts,
    whole: &Range,
    steps: &Steps,
) -> Result<Range> {
    let (kernel, last) = (facts.kernel.expect("a launch has a kernel"), whole.dimensions - 1);
    let items = if launch.tiles() > 0 { whole.group_items() } else { 1 };
    let end = if steps.end == launch.steps() { whole.global[last] } else { steps.end * items };
    let mut piece = Range { local: local_size(launch, &kernel, whole), offset: [0; 3], ..*whole };
    piece.global[last] = end - steps.start * items;
    let mut piece = piece.resolve(kernel.info, facts.device, false)?.expect("a piece has steps");
    if launch.tiles() == 0 {
        (piece.dimensions, piece.offset) =
            (3, carry(whole, steps.start).expect("there is no obstacle"));
    } else if !launch.arguments.iter().any(|it| matches!(it, Argument::Start {})) {
        piece.offset[0] = steps.start * items;
    }
    Ok(piece)
}

/// Moves up and down at the same time. Downloads are queued first, so that the bus works while the
/// host copies the uploads.
fn exchange(moves: &[(Move, bool, Option<Way>)]) -> Vec<Step> {
    let route = |way| match way {
        None => Route::Direct,
        Some(Way::Shared) => Route::Copy,
        Some(_) => Route::Staged,
    };
    let those = |wanted: bool| {
        let chosen = moves.iter().filter(move |(_, down, _)| *down == wanted);
        chosen.map(move |&(it, _, way)| Move {
            label: None,
            ..it.by(route(way), SIDE[usize::from(wanted)])
        })
    };
    let queued = those(true).map(Step::Fetch).chain(those(false).map(Step::Upload));
    let arrived = those(true).map(Step::Download);
    queued.chain([Step::Wait(SIDE[1])]).chain(arrived).chain([Step::Wait(SIDE[0])]).collect()
}
