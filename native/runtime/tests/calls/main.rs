//! Real calls on the first device, with no JVM. `./dev test` also runs these under valgrind.

mod heap;
mod rig;

use heap::{Fault, Heap};
use kernelbind_runtime::*;
use opencl_sys::{CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_UNSIGNED_INT8};
use rig::{BYTES, Flight, LENGTH, Rig, command};
use std::panic::{AssertUnwindSafe, catch_unwind};

const WAYS: [Way; 6] =
    [Way::InPlace, Way::Shared, Way::Mapped, Way::Staged, Way::Chunked, Way::Registered];

fn on_heap(heap: &Heap, slot: usize) -> Memory {
    Memory::Caller { slot, place: heap.place(slot) }
}

fn all_of(key: u64) -> Memory {
    Memory::Allocation { key, offset: 0 }
}

fn multiples(factor: i32) -> Vec<i32> {
    (0..LENGTH as i32).map(|index| index * factor).collect()
}

fn two_arrays() -> Heap {
    Heap::of(&[&multiples(1), &multiples(2)])
}

fn by(way: Way) -> Options {
    Options { way: Some(way), traced: true, ..Options::default() }
}

fn copy(from: Memory, to: Memory, options: Options) -> Command {
    command(Action::Copy { rect: None }, &[(from, Access::In), (to, Access::Overwrite)], options)
}

impl Rig {
    /// Adds the heap's first array to its second.
    fn add_arrays(&self, heap: &Heap, mode: Mode, options: Options) -> Command {
        Command { mode, ..self.add(on_heap(heap, 0), on_heap(heap, 1), options) }
    }
}

#[test]
fn each_way_serves_calls_background_calls_and_batches() {
    let rig = Rig::new();
    for options in WAYS.map(by).into_iter().chain([Options { checked: true, ..by(Way::Staged) }]) {
        let heap = two_arrays();
        let add = |mode| rig.add_arrays(&heap, mode, options);
        assert!(matches!(rig.run(add(Mode::Direct), &heap), Ok(Reply::Bytes { .. })), "no spans");
        let mut parked = rig.begin(add(Mode::Direct), &heap);
        parked.task.may_block = false;
        parked.end().unwrap();
        let mut background = rig.begin(add(Mode::Background), &heap).until(Need::Detach);
        background.task.may_block = false;
        background.end().unwrap();
        let finish = Flight::new(&heap, batch::finish());
        for number in 0..2 {
            let queued = Command { number, ..add(Mode::Batch) };
            rig.begin(queued, &heap).under(finish.task.ticket).end().unwrap();
        }
        assert!(heap.array(1) == multiples(5), "{options:?}");
        finish.end().unwrap();
        assert!(heap.array(0) == multiples(1) && heap.array(1) == multiples(7), "{options:?}");
    }
}

#[test]
fn a_job_that_is_dropped_writes_nothing() {
    let (rig, heap) = (Rig::new(), two_arrays());
    for way in WAYS {
        let add = |mode| rig.begin(rig.add_arrays(&heap, mode, by(way)), &heap);
        drop(add(Mode::Background).until(Need::Detach));
        let abandon = Flight::new(&heap, batch::abandon());
        add(Mode::Batch).under(abandon.task.ticket).end().unwrap();
        abandon.end().unwrap();
        assert!(heap.array(1) == multiples(2), "{way:?}");
    }
}

#[test]
fn an_error_or_a_panic_at_any_access_to_the_callers_memory_leaves_nothing_in_use() {
    let (rig, heap) = (Rig::new(), two_arrays());
    for (way, fault) in WAYS.into_iter().flat_map(|way| [(way, Fault::Error), (way, Fault::Panic)])
    {
        for passes in 0.. {
            heap.fail_after(passes, fault);
            let call = || rig.run(rig.add_arrays(&heap, Mode::Direct, by(way)), &heap);
            match (catch_unwind(AssertUnwindSafe(call)), fault) {
                (Ok(Ok(_)), _) if passes > 0 => break,
                (Ok(Err(Error::HeapAccess)), Fault::Error) | (Err(_), Fault::Panic) => {}
                (other, _) => panic!("{way:?}, {fault:?} after {passes}: {other:?}"),
            }
            rig.assert_at_rest(&format!("{way:?}, {fault:?} after {passes}"));
        }
    }
}

#[test]
fn allocations_are_written_filled_copied_and_read_and_outlive_their_owner_in_a_job() {
    let rig = Rig::new();
    for (on_host, way) in [(false, Way::Shared), (false, Way::Chunked), (true, Way::Staged)] {
        let (heap, options) = (two_arrays(), by(way));
        let contents = Contents::Array { bytes: BYTES, on_host, zeroed: true, way: Some(way) };
        let [input, sum] = [(); 2].map(|()| rig.allocate(contents).unwrap());
        let run = |command| rig.run(command, &heap).unwrap();
        run(copy(on_heap(&heap, 0), all_of(sum), options));
        run(copy(all_of(sum), all_of(input), options));
        run(command(
            Action::Fill { pattern: vec![0; 4] },
            &[(all_of(sum), Access::Overwrite)],
            options,
        ));
        let add =
            Command { mode: Mode::Background, ..rig.add(all_of(input), all_of(sum), options) };
        let job = rig.begin(add, &heap).until(Need::Detach);
        ALLOCATIONS.remove(input);
        run(Command {
            after: vec![job.task.ticket],
            ..copy(all_of(sum), on_heap(&heap, 1), options)
        });
        ALLOCATIONS.remove(sum);
        job.end().unwrap();
        assert!(heap.array(1) == multiples(1), "{way:?}");
    }
}

#[test]
fn an_image_keeps_its_pixels() {
    let (rig, heap) = (Rig::new(), two_arrays());
    let shape = ImageShape {
        kind: CL_MEM_OBJECT_IMAGE2D,
        order: CL_RGBA,
        channel: CL_UNSIGNED_INT8,
        pixel_bytes: 4,
        width: 256,
        height: LENGTH / 256,
        depth: 1,
    };
    let image = rig.allocate(Contents::Image { shape });
    if !rig.device.properties.images {
        return assert!(matches!(image, Err(Error::Invalid(_))));
    }
    let image = image.unwrap();
    rig.run(copy(on_heap(&heap, 0), all_of(image), Options::default()), &heap).unwrap();
    rig.run(copy(all_of(image), on_heap(&heap, 1), Options::default()), &heap).unwrap();
    ALLOCATIONS.remove(image);
    assert!(heap.array(1) == multiples(1));
}

#[test]
fn a_call_that_meets_a_shortage_has_no_effect_and_can_be_made_again() {
    let (rig, heap) = (Rig::new(), two_arrays());
    for way in [Way::Shared, Way::Staged, Way::Chunked] {
        let call = |budget| {
            let mut add = rig.add_arrays(&heap, Mode::Direct, by(way));
            add.claimant.budget = budget;
            rig.run(add, &heap)
        };
        assert!(matches!(call(BYTES), Err(Error::Shortage { .. })), "{way:?}");
        let other =
            rig.allocate(Contents::Reserve { bytes: 1, number: 1, is_turn: false }).unwrap();
        assert!(matches!(call(2 * BYTES), Err(Error::Shortage { .. })), "{way:?}");
        ALLOCATIONS.remove(other);
        call(2 * BYTES).unwrap();
    }
    assert!(heap.array(1) == multiples(5));
}

#[test]
fn a_call_waits_in_line_for_the_memory_of_one_in_flight_and_is_woken() {
    let (rig, heap) = (Rig::new(), two_arrays());
    let [first, second] = [Mode::Background, Mode::Direct].map(|mode| {
        let mut add = rig.add_arrays(&heap, mode, by(Way::Staged));
        add.claimant.budget = 3 * BYTES;
        rig.begin(add, &heap)
    });
    let (first, second) = (first.until(Need::Detach), second.until(Need::Room));
    first.end().unwrap();
    assert!(task::next_woken(|it| it == second.task.ticket, std::time::Duration::ZERO).is_some());
    second.end().unwrap();
    assert!(heap.array(1) == multiples(4));
}
