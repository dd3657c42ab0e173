//! Whether a marked launch is split, and what its pieces do.

use crate::case::Machine::*;
use crate::case::*;
use crate::seeded::Seeded;
use kernelbind_runtime::plan::{Doubt, Home, Pattern, Step};
use kernelbind_runtime::settings::Pins;
use kernelbind_runtime::{Access, Argument, Memory, Mode, Quirk, Range};
use std::collections::HashMap;

/// Maps one array of floats to another.
fn map(machine: Machine, items: usize) -> Case {
    let case = Case::on(machine, Range::of(items as u64));
    case.with_split(Home::Caller, Access::In, 4, 0).with_split(Home::Caller, Access::Out, 4, 0)
}

fn is_split(case: Case) -> bool {
    case.plan().pieces.is_some()
}

/// Where a wrapped kernel starts and how many steps it is told of, as `CARRIED` reads them.
pub fn carried(grid: &Range, dimensions: usize) -> ([u64; 3], u64) {
    let [x, y, z] = grid.offset;
    assert!(grid.dimensions == 3 && x.max(y).max(z) <= i32::MAX as u64, "{grid:?}");
    match dimensions {
        1 => ([x | (z & 0x7fff) << 31, 0, 0], y | z >> 15 << 31),
        2 => ([x, y, 0], z),
        _ => ([x & 0x7fff, y & 0xffff, z], x >> 15 | y >> 16 << 16),
    }
}

#[test]
fn a_launch_is_split_where_it_must_be_or_gains_by_it() {
    assert!(!is_split(map(Discrete, MIB / 4)) && is_split(map(Discrete, 64 * MIB)));
    assert!(is_split(map(Discrete, MIB / 4).within(MIB)));
    assert!(is_split(map(Discrete, MIB / 4).but(|it| it.device.max_allocation = 1 << 19)));
    assert!(is_split(map(Discrete, MIB / 4).but(|it| it.avoid.bytes = Some(2 * MIB))));
    assert!(!is_split(map(Discrete, 64 * MIB).but(|it| it.launch().split = None)));
    // In place it takes no memory, and traffic in one direction has nothing to overlap with.
    assert!(!is_split(map(Cpu, 64 * MIB).within(MIB)));
    assert!(!is_split(
        map(Discrete, 64 * MIB).but(|it| it.command.operands[1].access = Access::In)
    ));
}

#[test]
fn a_marked_launch_that_stays_whole_says_why() {
    type Change = fn(&mut Case);
    let obstacles: [(Change, &str); 3] = [
        (|it| it.command.mode = Mode::Batch, "it is in a batch"),
        (|it| it.launch().range.offset[0] = 256, "an offset in the last dimension"),
        (|it| it.avoid.wrapper = Some("it is a binary"), "it is a binary"),
    ];
    for (obstacle, words) in obstacles {
        let plan = map(Discrete, 64 * MIB).but(obstacle).plan();
        assert!(plan.pieces.is_none() && plan.obstacle.unwrap().contains(words));
        map(Discrete, 2 * GIB).but(obstacle).is_refused(words);
    }
}

#[test]
fn a_launch_of_which_no_piece_fits_is_refused_with_the_remedy_that_helps() {
    let rows = || Case::on(Discrete, Range::of(8)).with_split(Home::Caller, Access::In, MIB, 0);
    rows().within(MIB).plan();
    rows().within(MIB - 1).is_refused("make the shares, the halo or the work-groups smaller");
    rows()
        .with(Home::Caller, Access::In, 4 * MIB)
        .within(4 * MIB)
        .is_refused("mark those @Split too");
    rows().but(|it| it.device.max_allocation = 1000).is_refused("allocates 1000 at once");
}

#[test]
fn only_a_mark_of_the_users_lets_a_background_call_read_its_inputs_late() {
    let background = |case: Case| case.but(|it| it.command.mode = Mode::Background);
    assert!(background(map(Discrete, 64 * MIB)).plan().pieces.unwrap().detaches);
    let generated = |free, passing| {
        let case = Case::on(Discrete, Range { local: Some([256, 1, 1]), ..Range::of(1 << 20) });
        let case = case.in_tiles(4096).with_split(Home::Caller, Access::InOut, 64 * KIB, 0);
        background(case).but(|it| it.room = (free, passing)).plan().pieces
    };
    assert!(generated(MIB, 255 * MIB).is_none());
    assert!(!generated(64 * MIB, 0).unwrap().detaches);
}

#[test]
fn a_burst_needs_pieces_that_are_safe_to_run_again() {
    let bursts = |change: fn(&mut Case)| {
        let case = map(Discrete, 64 * MIB).but(|it| it.heap.registrable = true);
        case.but(change).plan().pieces.unwrap().in_a_burst
    };
    assert!(bursts(|_| ()));
    assert!(!bursts(|it| it.is_pure = false));
    assert!(!bursts(|it| it.command.operands[1].access = Access::InOut));
    assert!(!bursts(|it| it.heap.pins = Pins::Stall));
}

#[test]
fn a_launch_that_fits_in_place_is_not_split_into_one_that_does_not_fit() {
    let mut case = map(Cpu, 16 * MIB).with(Home::Caller, Access::In, GIB).within(256 * MIB);
    case.avoid.in_place = vec![0, 1];
    assert!(case.plan().bytes() <= 256 * MIB, "{}", case.plan().bytes());
}

#[test]
fn pieces_of_billions_of_items_have_offsets_that_every_driver_keeps() {
    let ranges = [&[5_000_000_000][..], &[(1 << 33) + 7], &[70_000, 70_000], &[8, 8, 80_000_000]];
    for (machine, sizes) in MACHINES.into_iter().flat_map(|it| ranges.map(|sizes| (it, sizes))) {
        let row = sizes[..sizes.len() - 1].iter().product::<u64>() as usize;
        let case = Case::on(machine, range(sizes)).with_split(Home::Caller, Access::InOut, row, 0);
        assert!(check(&case) > 1, "{sizes:?} on {machine:?}");
    }
}

#[test]
fn a_generated_kernel_is_told_its_start_by_an_argument_beyond_narrow_offsets() {
    let old = |tiles: u64| {
        let case = Case::on(Discrete, Range { local: Some([256, 1, 1]), ..Range::of(256 * tiles) });
        case.in_tiles(tiles).with_split(Home::Caller, Access::InOut, 256, 0)
    };
    for run in old(1 << 22).runs() {
        assert_eq!(run.grid.offset, [256 * run.steps.unwrap().start, 0, 0]);
    }
    old(20_000_000).is_refused("its module is too old");
    let new = old(20_000_000).but(|it| it.launch().arguments.push(Argument::Start {}));
    assert!(check(&new) > 1 && new.runs().iter().all(|run| run.grid.offset == [0; 3]));
}

#[test]
fn work_groups_that_reach_into_a_further_dimension_do_not_confuse_the_pieces() {
    let mut case = map(Discrete, MIB).within(MIB);
    (case.launch().range.rounded_up, case.kernel.required_local) = (true, [8, 8, 1]);
    let items = case.runs().iter().map(|it| it.grid.global.iter().product::<u64>()).sum::<u64>();
    assert_eq!(items, 8 << 20);
}

#[test]
fn bytes_moved_grow_linearly_beside_an_unaligned_slice() {
    for (machine, items) in MACHINES.into_iter().flat_map(|it| [(it, MIB), (it, 10 * MIB)]) {
        let slice = Home::Device { on_host: machine == Cpu };
        let mut case = map(machine, items).with_split(slice, Access::InOut, 4, 0).within(items * 5);
        case.command.operands[2].memory = Memory::Allocation { key: 1, offset: 4 };
        (case.heap.pins, case.room.0) = (Pins::Stall, items * 9 / 2);
        let steps = case.steps();
        let copied = |step: &Step| if let Step::Copy { bytes, .. } = step { *bytes } else { 0 };
        assert!(case.runs().len() > 10 && case.plan().bytes() <= case.room.0, "{machine:?}");
        assert_eq!(traffic(&steps), (4 * items, 4 * items));
        assert_eq!(steps.iter().map(copied).sum::<usize>(), 8 * items);
    }
}

#[test]
fn a_launch_in_doubt_is_tried_run_whole_or_refused() {
    let plan = |doubt: &Doubt, budget| {
        let case = map(Discrete, 64 * MIB).within(budget);
        case.but(|it| it.avoid.doubt = Some(doubt.clone())).try_plan()
    };
    let broken = Doubt::Broken("it strays".into());
    assert!(map(Discrete, 64 * MIB).plan().needs_trust && !map(Discrete, KIB).plan().needs_trust);
    assert!(plan(&Doubt::Untried, GIB).unwrap().is_trial);
    assert!(plan(&Doubt::Fickle { is_brief: true }, MIB).unwrap().is_trial);
    for whole in [&Doubt::Fickle { is_brief: true }, &broken].map(|doubt| plan(doubt, GIB).unwrap())
    {
        assert!(!whole.is_trial && whole.pieces.is_none());
    }
    assert_eq!(plan(&broken, MIB).err().unwrap().to_string(), "it strays");
}

#[test]
fn any_trial_spans_its_operands_within_the_room_and_writes_only_its_frames() {
    for seed in 0..1000 {
        let case = any_case(&mut Seeded::new(seed)).but(|it| it.avoid.doubt = Some(Doubt::Untried));
        let Ok(plan) = case.try_plan() else { continue };
        assert!(plan.pieces.is_none(), "seed {seed}");
        let Some(Step::Check(guards, runs)) = plan.steps.last() else { continue };
        assert!(plan.bytes() <= case.room.0, "seed {seed}");
        for step in runs.iter().flat_map(|run| guards.on_copies(&case.command, run)) {
            let Step::Launch(run) = step else { continue };
            for (index, operand) in case.command.operands.iter().enumerate() {
                let (view, frame) = (run.views[index].unwrap(), guards.frames[index]);
                assert!(view.shift == 0 && view.bytes >= operand.bytes, "seed {seed}");
                assert!(
                    frame.is_some_and(|it| it.at.site == view.at.site) || !operand.access.writes()
                );
            }
        }
    }
}

fn any_case(random: &mut Seeded) -> Case {
    let most = random.pick(&[5, 300, 20_000]);
    let (steps, group) = (1 + random.below(most), random.pick(&[1, 4, 7]));
    let mut range = range(&[3, 5, steps][random.below(3) as usize..]);
    let last = range.dimensions - 1;
    range.offset[0] = if last > 0 { random.below(100) } else { 0 };
    if random.below(2) == 0 {
        let local = std::array::from_fn(|d| if d == last { group } else { 1 });
        (range.local, range.rounded_up) = (Some(local), true);
    }
    let mut case = Case::on(random.pick(&MACHINES), range);
    (case.may_use_groups, case.alignment) = (random.below(2) == 0, random.pick(&[4, 16, 128]));
    (case.heap.registrable, case.heap.pins) =
        (random.below(2) == 0, random.pick(&[Pins::Free, Pins::Stall]));
    case.command.mode = random.pick(&[Mode::Direct, Mode::Background]);
    for _ in 0..=random.below(3) {
        let access = random.pick(&[Access::In, Access::Out, Access::InOut, Access::Overwrite]);
        let home = if case.machine == Cpu {
            Home::Caller
        } else {
            random.pick(&[Home::Caller, Home::Host])
        };
        let (bytes, halo) = (random.pick(&[1, 12, 64, 4100]), random.pick(&[0, 1, 9]));
        case = case.with_split(home, access, bytes, if access.writes() { 0 } else { halo });
        case.command.operands.last_mut().unwrap().bytes -= random.below(bytes as u64) as usize;
    }
    let shared: usize = case.command.operands.iter().map(|it| it.bytes).sum();
    let whole = random.pick(&[4, 100 * KIB]);
    let budget = random.pick(&[0, whole]) + 3 * shared / random.pick(&[1, 4, 40, 200]);
    case.with(Home::Caller, Access::In, whole).within(budget)
}

#[test]
fn any_pieces_do_the_work_of_the_whole_in_the_room_they_are_given() {
    let mut split = 0;
    for seed in 0..1000 {
        let case = any_case(&mut Seeded::new(seed));
        let Ok(plan) = case.try_plan() else { continue };
        println!("seed {seed}");
        if plan.pieces.is_some() {
            check(&case);
            split += 1;
        }
    }
    assert!(split > 300, "{split}");
}

/// Follows the steps of a launch in pieces, and gives their number.
fn check(case: &Case) -> usize {
    let (launch, operands) = (case.command.launch().unwrap(), &case.command.operands);
    let (tiles, last) = (launch.split.as_ref().unwrap().tiles, launch.range.dimensions - 1);
    let all = if tiles > 0 { tiles } else { launch.range.global[last] };
    let group = launch.range.local.map_or(1, |local| local[last]);
    let items = launch.range.global[last].next_multiple_of(group);
    assert!(case.plan().bytes() <= case.room.0, "{} in {}", case.plan().bytes(), case.room.0);
    // By site: its size, what it holds for the next kernel, and what the latest has left in it.
    let (mut sizes, mut ready, mut results) = (HashMap::new(), HashMap::new(), HashMap::new());
    let (mut next, mut run_items, mut count, mut returned) = (0, 0, 0, vec![0; operands.len()]);
    for step in case.steps() {
        match step {
            Step::Reserve { site, bytes, .. } => {
                assert!(bytes as u64 <= case.device.max_allocation);
                sizes.insert(site, bytes);
            }
            Step::Upload(it) if operands[it.operand].share.is_some() => {
                assert!(it.start + it.bytes <= operands[it.operand].bytes);
                assert!(!results.contains_key(&it.at.site), "a result is overwritten");
                let held = (
                    Some((it.operand, it.start - it.at.offset)),
                    it.at.offset..it.at.offset + it.bytes,
                );
                assert_eq!(ready.insert(it.at.site, held), None, "an input is overwritten");
            }
            Step::Clear { at, bytes, pattern: Pattern::Zeros, .. } => {
                ready.insert(at.site, (None, at.offset..at.offset + bytes));
            }
            Step::Launch(run) => {
                let steps = run.steps.unwrap();
                assert!(steps.start == next && steps.end > next, "{steps:?} after {next}");
                if tiles == 0 {
                    let mut start = launch.range.offset;
                    start[last] = next;
                    assert_eq!(carried(&run.grid, last + 1), (start, items));
                    assert_eq!(run_items, next);
                }
                assert!(launch.range.local.is_none() || run.grid.local == launch.range.local);
                for (index, operand) in operands.iter().enumerate() {
                    let (Some(share), Some(view)) = (operand.share, run.views[index]) else {
                        continue;
                    };
                    let byte = |step: u64| (step as usize * share.bytes).min(operand.bytes);
                    let from = byte(steps.start.saturating_sub(share.halo)) - view.shift;
                    let to = byte(steps.end + share.halo) - view.shift;
                    assert!(to == view.bytes && view.at.offset + to <= sizes[&view.at.site]);
                    assert!(view.shift.is_multiple_of(case.alignment));
                    let expected = match operand.access {
                        Access::Out => Some((None, 0..to)),
                        Access::Overwrite => None,
                        _ => Some((Some((index, view.shift)), from..to)),
                    };
                    assert_eq!(ready.remove(&view.at.site), expected);
                    if operand.access.writes() {
                        assert_eq!(
                            results.insert(view.at.site, (index, view.shift, from..to)),
                            None
                        );
                    }
                }
                (next, run_items, count) =
                    (steps.end, run_items + run.grid.global[last], count + 1);
            }
            Step::Fetch(it) => {
                let bytes = it.at.offset..it.at.offset + it.bytes;
                assert_eq!(
                    results.remove(&it.at.site),
                    Some((it.operand, it.start - it.at.offset, bytes))
                );
                assert_eq!(it.start, returned[it.operand]);
                returned[it.operand] += it.bytes;
            }
            _ => {}
        }
    }
    assert_eq!((next, run_items), (all, items));
    let written = operands.iter().map(|it| usize::from(it.access.writes()) * it.bytes);
    assert_eq!(returned, written.collect::<Vec<_>>());
    count
}

#[test]
fn where_pins_stall_only_brief_work_runs_in_place() {
    let costing = |items, cost| {
        map(Cpu, items).but(|it| {
            it.heap.pins = Pins::Stall;
            it.device.quirks.push(Quirk::NeverCachesHostMemory);
            it.launch().split.as_mut().unwrap().step_cost = cost;
        })
    };
    let copies = |case: &Case| case.steps().iter().any(|it| matches!(it, Step::Upload(_)));
    let large = costing(64 * MIB, 8);
    let most = (1 << 23) * large.device.compute_units / 8;
    assert!(!copies(&large) && large.runs().iter().all(|it| it.grid.global[0] <= most));
    assert_eq!(large.runs().iter().map(|it| it.grid.global[0]).sum::<u64>(), 64 << 20);
    assert!(!copies(&costing(MIB / 4, 8)) && !is_split(costing(MIB / 4, 8)));
    // A kernel that has proved quick gets longer pieces, but only so much longer.
    let longest = |pace| {
        let case = costing(128 * MIB, 64).but(|it| it.pinned_pace = pace);
        case.runs().iter().map(|it| it.grid.global[0]).max().unwrap() * 8
    };
    assert!(longest(1) <= most && (2 * most..=3 * most).contains(&longest(6 * most)));
    assert!((7 * most..=8 * most).contains(&longest(u64::MAX)));
    // Work that has no bound, or that is heavy.
    assert!(copies(&costing(64 * MIB, 0)) && copies(&costing(64 * MIB, 10_000)));
}

#[test]
fn a_share_with_a_tail_leaves_the_rest_where_it_is() {
    let case = Case::on(Discrete, Range::of(MIB as u64)).with_split(Home::Caller, Access::In, 4, 1);
    let case = case.within(MIB).but(|it| {
        let operand = &mut it.command.operands[0];
        let share = operand.share.as_mut().unwrap();
        (share.margin, share.tail, operand.bytes) = (MIB as u64, 3, 16 * MIB);
    });
    let moved = case.steps().into_iter().filter_map(|it| match it {
        Step::Upload(part) => Some((part.start, part.start + part.bytes)),
        _ => None,
    });
    let all = moved.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    assert_eq!(all, Some((4 * MIB - 4, 8 * MIB + 16)));
}
