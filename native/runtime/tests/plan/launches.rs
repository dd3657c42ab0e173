//! What is done around a kernel that runs whole.

use crate::case::Machine::*;
use crate::case::*;
use kernelbind_runtime::plan::{At, GUARD, Home, MAIN, Pattern, Step};
use kernelbind_runtime::{Access, Argument, Memory, Mode, Quirk, Range, Way};

const DEVICE: Home = Home::Device { on_host: false };

/// Each kind of place for one operand of [`MIB`] bytes.
fn everywhere(items: u64, access: Access) -> Vec<(String, Case)> {
    let mut cases = Vec::new();
    for machine in MACHINES {
        let case = |home| Case::on(machine, Range::of(items)).with(home, access, MIB);
        for way in
            [Way::InPlace, Way::Shared, Way::Mapped, Way::Staged, Way::Chunked, Way::Registered]
        {
            let mut forced = case(Home::Caller);
            (forced.command.options.way, forced.heap.registrable) = (Some(way), true);
            cases.push((format!("{way:?} on {machine:?}"), forced));
        }
        for home in [DEVICE, Home::Host, Home::Held(Way::Shared), Home::Held(Way::Staged)] {
            cases.push((format!("{home:?} on {machine:?}"), case(home)));
        }
        cases.push((format!("a slice on {machine:?}"), case(DEVICE).but(unaligned)));
    }
    cases
}

fn unaligned(case: &mut Case) {
    case.command.operands[0].memory = Memory::Allocation { key: 1, offset: 4 };
}

/// Where zeros are written, and how many, until a kernel runs.
fn zeroed(steps: &[Step]) -> Vec<(At, usize)> {
    let zeros = |step: &Step| match *step {
        Step::Clear { at, bytes, pattern: Pattern::Zeros, .. } => Some((at, bytes)),
        _ => None,
    };
    steps.iter().take_while(|it| !matches!(it, Step::Launch(_))).filter_map(zeros).collect()
}

#[test]
fn a_kernel_finds_zeros_in_an_output_and_nothing_else_is_cleared() {
    for (name, case) in everywhere(64, Access::Out) {
        let view = case.runs()[0].views[0].unwrap();
        assert_eq!(zeroed(&case.steps()), [(view.at, MIB)], "{name}");
    }
    for access in [Access::In, Access::InOut, Access::Overwrite] {
        for (name, case) in everywhere(64, access) {
            assert_eq!(zeroed(&case.steps()), [], "{access:?}, {name}");
        }
    }
}

#[test]
fn an_empty_range_zeroes_outputs_and_touches_nothing_else() {
    for access in [Access::Out, Access::Overwrite] {
        for (name, case) in everywhere(0, access) {
            let (steps, ways) = (case.steps(), case.plan().ways);
            let [(at, MIB)] = zeroed(&steps)[..] else { panic!("{name}: {steps:?}") };
            let is_own =
                at.site == 0 && (case.homes[0] != Home::Caller || ways[0] == Some(Way::InPlace));
            let is_returned = traffic(&steps).1 == MIB
                || steps.contains(&Step::Copy { from: at, to: At::start_of(0), bytes: MIB });
            assert!(case.runs().is_empty() && (is_own || is_returned), "{name}: {steps:?}");
        }
    }
    for (name, case) in [Access::In, Access::InOut].into_iter().flat_map(|it| everywhere(0, it)) {
        assert_eq!(case.steps(), [Step::Wait(MAIN)], "{name}");
    }
}

#[test]
fn the_host_never_clears_what_a_queued_command_may_use() {
    for home in [Home::Held(Way::Shared), Home::Device { on_host: true }] {
        let case = Case::on(Cpu, Range::of(64)).with(home, Access::Out, KIB);
        let steps = case.but(|it| it.command.mode = Mode::Batch).steps();
        assert!(
            matches!(steps[..], [Step::Clear { lane: Some(MAIN), .. }, Step::Launch(_)]),
            "{steps:?}"
        );
    }
}

#[test]
fn a_background_call_has_taken_its_inputs_when_it_detaches_and_writes_only_later() {
    for (name, case) in everywhere(64, Access::InOut) {
        let steps = case.but(|it| it.command.mode = Mode::Background).steps();
        let (before, after) =
            steps.split_at(steps.iter().position(|it| *it == Step::Detach).unwrap());
        assert!(
            !before.iter().any(|it| matches!(it, Step::Download(_) | Step::Wait(MAIN))),
            "{name}"
        );
        assert!(!after.iter().any(|it| matches!(it, Step::Upload(_) | Step::Launch(_))), "{name}");
    }
}

#[test]
fn a_call_on_resident_data_is_a_launch_and_a_wait() {
    let case = Case::on(Discrete, Range::of(64)).with(DEVICE, Access::InOut, MIB);
    assert!(matches!(case.steps()[..], [Step::Launch(_), Step::Wait(MAIN)]));
    assert_eq!(case.with(Home::Nowhere, Access::Out, 0).runs()[0].views[1], None);
}

#[test]
fn an_output_is_saved_if_only_the_launch_can_tell_whether_it_is_refused() {
    let undo = |items| {
        let range = Range { local: Some([items, 1, 1]), ..Range::of(1024) };
        let case = Case::on(Discrete, range).with(DEVICE, Access::Out, KIB);
        case.but(|it| it.device.quirks.push(Quirk::UnderstatesKernelGroups)).plan().undo
    };
    assert_eq!(undo(256), []);
    assert_eq!(undo(512), [Step::Copy { from: At::start_of(1), to: At::start_of(0), bytes: KIB }]);
}

#[test]
fn a_checked_kernel_writes_nothing_of_the_callers_before_it_is_verified() {
    let case = Case::on(Discrete, Range::of(64)).with(DEVICE, Access::InOut, KIB);
    let steps = case.but(|it| it.command.options.checked = true).steps();
    let [.., Step::Check(guards, _), Step::Copy { from, to, .. }, _] = &steps[..] else {
        panic!("{steps:?}")
    };
    assert_eq!((guards.frames[0].unwrap().at.plus(GUARD), to.site), (*from, 0));
    assert!(!steps.iter().any(|it| matches!(it, Step::Launch(_))));
}

#[test]
fn only_a_call_that_is_safe_to_run_twice_shares_a_wait() {
    let small = || Case::on(Discrete, Range::of(64)).with(Home::Caller, Access::InOut, KIB);
    assert!(small().plan().may_combine);
    let obstacles: [fn(&mut Case); 7] = [
        |it| it.is_pure = false,
        |it| it.homes[0] = DEVICE,
        |it| it.command.after.push(1),
        |it| it.command.mode = Mode::Background,
        |it| it.command.options.checked = true,
        |it| it.command.operands[0].bytes = MIB,
        |it| it.avoid.combining = true,
    ];
    for (index, obstacle) in obstacles.into_iter().enumerate() {
        assert!(!small().but(obstacle).plan().may_combine, "obstacle {index}");
    }
}

#[test]
fn what_no_state_of_the_device_allows_is_refused_with_a_remedy() {
    let case = || Case::on(Discrete, Range::of(64));
    case().with(Home::Caller, Access::In, 5 * GIB).is_refused("argument 1 has 5368709120 bytes");
    case().with(Home::Caller, Access::Out, 5 * GIB).is_refused("mark it @Split");
    let local = |bytes| {
        case()
            .but(|it| it.kernel.local_memory = 8 << 10)
            .but(|it| it.launch().arguments.push(Argument::Local { bytes }))
    };
    local(40 * KIB).plan();
    local(40 * KIB + 1).is_refused("use smaller work-groups");
    local(usize::MAX).is_refused("local memory");
}
