//! How memory moves, for launches and for copies.

use crate::case::Machine::*;
use crate::case::*;
use kernelbind_runtime::plan::{At, Home, Location, MAIN, Step};
use kernelbind_runtime::settings::Pins;
use kernelbind_runtime::{Access, Action, Element, Memory, Mode, Place, Range, Rect, Way};

fn array(machine: Machine, bytes: usize) -> Case {
    Case::on(machine, Range::of(1024)).with(Home::Caller, Access::InOut, bytes)
}

fn way(case: Case) -> Way {
    case.plan().ways[0].unwrap()
}

fn lying(place: Place) -> impl FnOnce(&mut Case) {
    move |it| it.command.operands[0].memory = Memory::Caller { slot: 0, place }
}

fn managed(element: Element, whole: bool) -> Place {
    Place::Managed { index: 0, element, offset: 0, whole, identity: 1, indirect: false }
}

#[test]
fn the_way_follows_from_the_device_and_the_size() {
    let ways = |machine| [4 * KIB, 256 * KIB, 64 * MIB].map(|bytes| way(array(machine, bytes)));
    assert_eq!(ways(Cpu), [Way::Shared, Way::InPlace, Way::InPlace]);
    assert_eq!(ways(Integrated), [Way::Shared; 3]);
    assert_eq!(ways(Discrete), [Way::Mapped, Way::Staged, Way::Chunked]);
    assert_eq!(array(Cpu, MIB).plan().bytes(), 0);
    assert_eq!(array(Discrete, MIB).plan().bytes(), MIB);
}

#[test]
fn nothing_is_used_in_place_where_that_could_do_harm() {
    let obstacles: [fn(&mut Case); 9] = [
        |it| it.heap.pins = Pins::Stall,
        |it| it.command.mode = Mode::Background,
        |it| it.command.mode = Mode::Batch,
        |it| it.command.options.checked = true,
        |it| it.avoid.in_place.push(0),
        |it| lying(managed(Element::Boolean, true))(it),
        |it| lying(Place::indirect(0))(it),
        |it| lying(Place::Native { address: 4098 })(it),
        |it| {
            it.heap.pins_copy = true;
            lying(managed(Element::Float, false))(it)
        },
    ];
    for (index, obstacle) in obstacles.into_iter().enumerate() {
        let forced = array(Cpu, MIB).but(|it| it.command.options.way = Some(Way::InPlace));
        assert_eq!(way(forced.but(obstacle)), Way::Shared, "obstacle {index}");
    }
    let native = array(Cpu, MIB).but(lying(Place::Native { address: 4096 }));
    assert_eq!(way(native.but(|it| it.heap.pins = Pins::Stall)), Way::InPlace);
    assert_eq!(way(array(Cpu, 256 * KIB).but(|it| it.may_block = false)), Way::Shared);
}

#[test]
fn a_table_that_many_items_read_is_not_mapped() {
    let busy = |access| Case::on(Discrete, Range::of(1 << 20)).with(Home::Caller, access, 4 * KIB);
    assert_eq!([Access::In, Access::Overwrite].map(busy).map(way), [Way::Staged, Way::Mapped]);
}

#[test]
fn only_a_whole_known_array_is_registered() {
    let known = || array(Discrete, 64 * MIB).but(|it| it.heap.registrable = true);
    assert_eq!(way(known()), Way::Registered);
    assert_eq!(way(known().but(lying(managed(Element::Float, false)))), Way::Chunked);
    assert_eq!(way(known().but(lying(managed(Element::Boolean, true)))), Way::Chunked);
    assert_eq!(way(known().but(|it| it.heap.pins_copy = true)), Way::Chunked);
    assert_eq!(way(known().but(|it| it.device.quirks.clear())), Way::Chunked);
}

#[test]
fn each_way_moves_each_byte_once_and_only_as_the_access_needs() {
    let bytes = 9 * MIB + 4;
    for forced in [Way::Shared, Way::Mapped, Way::Staged, Way::Chunked, Way::Registered] {
        for access in [Access::In, Access::Out, Access::InOut, Access::Overwrite] {
            let mut case = Case::on(Discrete, Range::of(64)).with(Home::Caller, access, bytes);
            (case.command.options.way, case.heap.registrable) = (Some(forced), true);
            assert_eq!(case.plan().ways, [Some(forced)]);
            let (mut up, mut down, mut has_run) = (0, 0, false);
            for step in case.steps() {
                let (next, part) = match step {
                    Step::Upload(part) if !has_run => (&mut up, part),
                    Step::Fetch(part) if has_run => (&mut down, part),
                    _ => {
                        has_run |= matches!(step, Step::Launch(_));
                        continue;
                    }
                };
                assert_eq!((part.start, part.at.offset), (*next, *next));
                *next += part.bytes;
            }
            let expected = [access.reads(), access.writes()].map(|it| usize::from(it) * bytes);
            assert_eq!([up, down], expected, "{forced:?}, {access:?}");
        }
    }
}

fn copy(from: Home, to: Home, bytes: [usize; 2], rect: Option<Rect>) -> Case {
    let case = Case::on(Discrete, Range::of(1)).with(from, Access::In, bytes[0]);
    case.with(to, Access::Overwrite, bytes[1]).but(|it| it.command.action = Action::Copy { rect })
}

const DEVICE: Home = Home::Device { on_host: false };

#[test]
fn a_copy_onto_itself_goes_through_scratch_memory() {
    let shifted = |offset| {
        let target = Memory::Allocation { key: 1, offset };
        copy(DEVICE, DEVICE, [100; 2], None)
            .but(|it| it.command.operands[1].memory = target)
            .steps()
    };
    let step = |from, to| Step::Copy { from: At::start_of(from), to: At::start_of(to), bytes: 100 };
    let scratch = Step::Reserve { site: 2, location: Location::Device, bytes: 100 };
    assert_eq!(shifted(99), [scratch, step(0, 2), step(2, 1), Step::Wait(MAIN)]);
    assert_eq!(shifted(100), [step(0, 1), Step::Wait(MAIN)]);
}

#[test]
fn a_write_that_bypasses_the_queue_waits_for_it_first() {
    for (to, bytes) in
        [(Home::Host, KIB), (Home::Device { on_host: true }, KIB), (DEVICE, 64 * MIB)]
    {
        let write =
            copy(Home::Caller, to, [bytes; 2], None).but(|it| it.command.mode = Mode::Batch);
        assert_eq!(write.steps()[0], Step::Wait(MAIN), "{to:?}");
    }
}

#[test]
fn copies_fills_and_loans_that_make_no_sense_are_refused() {
    copy(Home::Caller, DEVICE, [8, 12], None).is_refused("8 bytes do not match 12");
    copy(Home::Image, DEVICE, [8; 2], None).is_refused("an image cannot be copied");
    let rect = |x| Some(Rect { origin: [x, 0, 0], size: [4, 2, 1], within: [8, 2, 1] });
    assert_eq!(traffic(&copy(Home::Caller, DEVICE, [8, 16], rect(4)).steps()), (8, 0));
    copy(Home::Caller, DEVICE, [8, 16], rect(5)).is_refused("do not match");
    copy(Home::Caller, DEVICE, [8, 16], rect(u64::MAX)).is_refused("do not match");
    let lone = |home, action| {
        Case::on(Discrete, Range::of(1))
            .with(home, Access::InOut, 10)
            .but(|it| it.command.action = action)
    };
    lone(DEVICE, Action::Fill { pattern: vec![0; 4] }).is_refused("cannot be filled by 4");
    lone(Home::Host, Action::Lend {}).is_refused("borrow a DeviceArray");
}
