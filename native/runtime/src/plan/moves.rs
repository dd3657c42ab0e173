//! Chooses the way in which the caller's memory moves, and gives each way its steps.

use super::{At, Facts, KernelFacts, Location, MAIN, Move, Pin, Planner, Route, SIDE, Step};
use crate::protocol::{
    self, Access, Element, Label, Memory, Mode, Operand, Place, Quirk, Range, Way,
};
use crate::settings::Pins;
use crate::thresholds::*;

impl Way {
    pub(super) fn location(self) -> Location {
        match self {
            Self::InPlace | Self::Shared => Location::Host,
            Self::Mapped => Location::Mapped,
            _ => Location::Device,
        }
    }
}

impl Operand {
    /// What a kernel may assume of its address.
    pub(crate) fn alignment(&self, of_program: usize) -> usize {
        of_program.max(if self.stride.is_multiple_of(8) { 8 } else { 1 })
    }
}

impl Planner<'_> {
    /// The way for a kernel's argument.
    pub(super) fn choose(&self, index: usize, kernel: &KernelFacts, grid: &Range) -> Way {
        let (facts, operand, options) =
            (self.facts, &self.command.operands[index], self.command.options);
        let stays = self.command.mode == Mode::Direct && !options.checked;
        let least = if facts.may_block { LEAST_IN_PLACE } else { LEAST_IN_PLACE_ELSEWHERE };
        let wants_in_place = options.way.map_or(operand.bytes >= least, |way| way == Way::InPlace);
        let is_brief =
            self.command.launch().is_some_and(|it| it.steps() <= self.steps_under_a_pin());
        // The pin spans the kernel, and one that gives a copy writes back the whole array.
        let can_stay = match operand.memory {
            Memory::Caller { place: Place::Native { address }, .. } => {
                address.is_multiple_of(operand.alignment(kernel.alignment))
            }
            Memory::Caller { place: place @ Place::Managed { whole, .. }, .. } => {
                (facts.heap.pins == Pins::Free || is_brief)
                    && can_be_pinned(place)
                    && (whole && operand.written.is_none() || !facts.heap.pins_copy)
            }
            _ => false,
        };
        // So does a driver that works on a copy.
        let can_stay =
            can_stay && (!operand.is_sparse() || facts.device.has(Quirk::NeverCachesHostMemory));
        // Every access crosses the bus, so a table that many items read must not be mapped. What is
        // only overwritten crosses once, whatever the kernel.
        let maps_well = operand.bytes <= MOST_MAPPED
            && (operand.access == Access::Overwrite
                || grid.items() <= 4 * operand.bytes.max(1024) && kernel.suits_mapped_memory);
        match options.way {
            _ if stays
                && facts.coherent
                && wants_in_place
                && can_stay
                && !facts.avoid.in_place.contains(&index) =>
            {
                Way::InPlace
            }
            Some(Way::Mapped) if stays && facts.maps => Way::Mapped,
            Some(Way::Shared) => Way::Shared,
            Some(Way::Staged | Way::Chunked | Way::Registered) => {
                to_device(facts, options.way, operand)
            }
            _ if facts.coherent || facts.is_integrated() => Way::Shared,
            _ if stays && facts.maps && maps_well => Way::Mapped,
            _ => to_device(facts, None, operand),
        }
    }

    /// How many steps are brief enough to run in place although a pin stalls the collector.
    pub(super) fn steps_under_a_pin(&self) -> u64 {
        let (facts, options) = (self.facts, self.command.options);
        let may_pin = facts.heap.pins == Pins::Stall
            && !facts.heap.pins_copy
            && facts.device.has(Quirk::NeverCachesHostMemory)
            && facts.coherent
            && facts.may_block
            && facts.devices == 1
            && self.command.mode == Mode::Direct
            && !options.checked
            && options.way.is_none_or(|way| way == Way::InPlace);
        let split = self.command.launch().and_then(|it| it.split.as_ref()).filter(|_| may_pin);
        let (sure, pace) = (
            MOST_PINNED_WORK * facts.device.compute_units,
            facts.kernel.map_or(0, |it| it.pinned_pace),
        );
        let work = pace.saturating_mul(PINNED_MILLIS).clamp(sure, MOST_PINNED_GAIN * sure);
        split.and_then(|it| work.checked_div(it.step_cost)).unwrap_or(0)
    }

    /// The move of a whole operand, or of all that is to come back of it.
    pub(super) fn whole(&self, index: usize, at: At, step: protocol::Step) -> Move {
        let Operand { bytes, argument, .. } = self.command.operands[index];
        let label = self.command.label(step, argument, bytes);
        let all =
            Move { operand: index, start: 0, bytes, at, route: Route::Direct, lane: MAIN, label };
        if step == protocol::Step::Download {
            all.written(&self.command.operands[index])
        } else {
            all
        }
    }
}

/// Booleans cannot, since a kernel may store any byte in one.
pub(crate) fn can_be_pinned(place: Place) -> bool {
    !matches!(
        place,
        Place::Managed { indirect: true, .. } | Place::Managed { element: Element::Boolean, .. }
    )
}

/// The way between the caller's memory and a buffer in the device's own.
pub(super) fn to_device(facts: &Facts, forced: Option<Way>, operand: &Operand) -> Way {
    // Other drivers may cache the memory under a buffer, or give each buffer device memory. Where
    // one does neither, the tests can force this way with no GPU.
    let registers = facts.device.has(Quirk::LocksHostMemory)
        || forced == Some(Way::Registered) && facts.device.has(Quirk::NeverCachesHostMemory);
    let is_known = matches!(operand.memory,
        Memory::Caller { place: place @ Place::Managed { whole: true, identity: 1.., .. }, .. } if can_be_pinned(place));
    match forced {
        Some(way @ (Way::Staged | Way::Chunked)) => way,
        // Only the host can tell what has changed.
        _ if operand.is_sparse() => staged_or_chunked(operand.bytes),
        _ if registers && is_known && facts.heap.registrable && !facts.heap.pins_copy => {
            Way::Registered
        }
        _ => staged_or_chunked(operand.bytes),
    }
}

fn staged_or_chunked(bytes: usize) -> Way {
    if bytes <= MOST_STAGED { Way::Staged } else { Way::Chunked }
}

/// Whether it runs on side lanes, so that earlier commands on the buffer must have been waited for.
pub(super) fn is_outside_the_order(way: Way) -> bool {
    matches!(way, Way::Chunked | Way::Registered)
}

/// Adds steps that the host carries out or waits for, with one span for them all.
pub(super) fn timed(
    steps: &mut Vec<Step>,
    label: Option<Label>,
    inner: impl IntoIterator<Item = Step>,
) {
    steps.extend(label.map(|_| Step::Span(None)));
    steps.extend(inner);
    steps.extend(label.map(|_| Step::Span(label)));
}

/// The steps in `meanwhile` are taken from there, if they cost nothing during this upload.
pub(super) fn upload(steps: &mut Vec<Step>, all: Move, way: Way, meanwhile: &mut Vec<Step>) {
    let bare = Move { label: None, ..all };
    match way {
        Way::InPlace => timed(steps, all.label, []),
        Way::Shared | Way::Mapped => {
            timed(steps, all.label, [Step::Upload(bare.by(Route::Copy, MAIN))])
        }
        Way::Staged => {
            steps.append(meanwhile);
            steps.push(Step::Upload(all.by(Route::Staged, MAIN)));
        }
        Way::Chunked => {
            steps.append(meanwhile);
            let each = chunks(bare).flat_map(|chunk| [Step::Wait(chunk.lane), Step::Upload(chunk)]);
            timed(steps, all.label, each.chain(SIDE.map(Step::Wait)));
        }
        Way::Registered => {
            let mut otherwise = Vec::new();
            upload(&mut otherwise, all, staged_or_chunked(all.bytes), &mut meanwhile.clone());
            let first = std::iter::once(Step::Upload(bare.by(Route::Direct, SIDE[0])));
            steps.push(registered(all, first.chain(meanwhile.drain(..)), otherwise));
        }
    }
}

fn registered(all: Move, moves: impl IntoIterator<Item = Step>, otherwise: Vec<Step>) -> Step {
    let mut steps = Vec::new();
    timed(&mut steps, all.label, moves.into_iter().chain([Step::Wait(SIDE[0])]));
    Step::Pinned { pin: Pin::Registered, operands: vec![all.operand], steps, otherwise }
}

/// The side lanes take turns, so that the host's copying and the bus overlap.
fn chunks(all: Move) -> impl Iterator<Item = Move> + Clone {
    let size = (all.bytes / 4).next_power_of_two().clamp(SMALLEST_CHUNK, LARGEST_CHUNK);
    (0..all.bytes).step_by(size).zip(SIDE.into_iter().cycle()).map(move |(start, lane)| {
        let (bytes, at) = (size.min(all.bytes - start), all.at.plus(start));
        Move { start: all.start + start, bytes, at, ..all.by(Route::Staged, lane) }
    })
}

/// Adds what must follow the kernels. With `always`, the download will not depend on the driver.
pub(super) fn fetch(steps: &mut Vec<Step>, all: Move, way: Way, always: bool) {
    match way {
        Way::InPlace => {}
        Way::Shared | Way::Mapped => {
            steps.push(Step::Fetch(Move { label: None, ..all.by(Route::Copy, MAIN) }))
        }
        _ if always || way == Way::Staged => steps.push(Step::Fetch(all.by(Route::Staged, MAIN))),
        _ => {}
    }
}

/// Adds what writes the caller's memory, after [`fetch`] and a wait.
pub(super) fn download(steps: &mut Vec<Step>, all: Move, way: Way, always: bool) {
    let bare = Move { label: None, ..all };
    match way {
        Way::InPlace => {}
        Way::Shared | Way::Mapped => {
            timed(steps, all.label, [Step::Download(bare.by(Route::Copy, MAIN))])
        }
        // Even after a fetch, a second trip over the bus is quicker than a copy.
        Way::Registered => {
            let mut otherwise = Vec::new();
            download(&mut otherwise, all, Way::Chunked, always);
            let moves = [Step::Fetch(bare.by(Route::Direct, SIDE[0]))];
            steps.push(registered(if always { bare } else { all }, moves, otherwise));
        }
        Way::Chunked if !always => {
            let mut ahead = chunks(bare).map(Step::Fetch);
            let first: Vec<_> = ahead.by_ref().take(SIDE.len()).collect();
            let arrive = |it: Move| {
                [Step::Wait(it.lane), Step::Download(it)].into_iter().chain(ahead.next())
            };
            timed(steps, all.label, first.into_iter().chain(chunks(bare).flat_map(arrive)));
        }
        _ => steps.push(Step::Download(bare.by(Route::Staged, MAIN))),
    }
}

/// A slot that a batch has written. The site of that number has its region and its buffer.
#[derive(Clone, Copy)]
pub struct Delivery {
    pub slot: usize,
    pub bytes: usize,
    pub way: Way,
    pub label: Option<Label>,
}

/// Waits for a batch and writes these slots: all of them, or after a failure of the driver none.
pub fn deliver(deliveries: &[Delivery]) -> Vec<Step> {
    let all = |&Delivery { slot, bytes, label, .. }: &Delivery| {
        let at = At::start_of(slot);
        Move { operand: slot, start: 0, bytes, at, route: Route::Direct, lane: MAIN, label }
    };
    let mut steps = Vec::new();
    deliveries.iter().for_each(|it| fetch(&mut steps, all(it), it.way, true));
    steps.push(Step::Wait(MAIN));
    deliveries.iter().for_each(|it| download(&mut steps, all(it), it.way, true));
    steps
}
