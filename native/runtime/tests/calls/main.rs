//! Real calls on the first device, with no JVM. `./dev test` also runs these under valgrind.

mod heap;

use heap::{Fault, Heap};
use kernelbind_runtime::settings::{self, HeapConfig, Pins};
use kernelbind_runtime::{
    Access, Allocation, Argument, Binding, Code, Command, Device, Error, Form, Gate, ImageShape,
    Job, Kind, Launch, Memory, Operand, Options, Range, Slice, Way, discover,
};
use opencl_sys::{CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_UNSIGNED_INT8};
use parking_lot::{Mutex, MutexGuard};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

const SOURCE: &str = "kernel void add(global const int* in, global int* sum) {
  sum[get_global_id(0)] += in[get_global_id(0)];
}";
/// Enough for more chunks than the chunked way has slabs.
const LENGTH: usize = 50 << 10;
const BYTES: usize = 4 * LENGTH;
const WAYS: [Way; 6] =
    [Way::InPlace, Way::Shared, Way::Mapped, Way::Staged, Way::Chunked, Way::Registered];

/// One test's sole use of the device, which must hold nothing at the end.
struct Rig {
    device: &'static Device,
    binding: Arc<Gate<Binding>>,
    _turn: MutexGuard<'static, ()>,
}

impl Rig {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock();
        settings::set_heap_config(HeapConfig {
            pins: Pins::Free,
            registrable: true,
            ..HeapConfig::default()
        });
        settings::limit(Some(3_600_000), u64::MAX);
        let found = discover();
        let device = found.devices.first().unwrap_or_else(|| panic!("{:?}", found.left_out));
        let code =
            Code { form: Form::Source, bytes: SOURCE.into(), options: String::new(), alignment: 4 };
        Self { device, binding: Gate::new(Binding::new(device, &code, true).unwrap()), _turn: turn }
    }

    fn add(&self, input: Memory, sum: Memory) -> Command {
        let operand = |memory, access, argument| Operand {
            memory,
            access,
            argument,
            stride: 4,
            constant: false,
        };
        Command::Launch(Launch {
            epilogue: None,
            split: None,
            binding: self.binding.clone().enter().unwrap(),
            kernel: 0,
            number: 0,
            range: Range { local: Some([64, 1, 1]), ..Range::of(LENGTH as u64) },
            operands: vec![operand(input, Access::In, 0), operand(sum, Access::InOut, 1)],
            arguments: vec![Argument::Memory { operand: 0 }, Argument::Memory { operand: 1 }],
        })
    }

    /// Adds the heap's first array to its second.
    fn add_arrays(&self, heap: &Heap) -> Command {
        self.add(on_heap(heap, 0), on_heap(heap, 1))
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.binding.close();
        self.device.trim();
        let held = self.device.usage().held;
        assert!(std::thread::panicking() || held == [Default::default(); _], "{held:?}");
    }
}

fn on_heap(heap: &Heap, slot: usize) -> Memory {
    Memory::Region { slot, region: heap.region(slot) }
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

#[test]
fn each_way_serves_calls_background_calls_and_batches() {
    let rig = Rig::new();
    for options in WAYS.map(by).into_iter().chain([Options { checked: true, ..by(Way::Staged) }]) {
        let heap = two_arrays();
        let spans = Job::run(&rig.add_arrays(&heap), options, &[], &heap).unwrap();
        assert!(!spans.is_empty());
        Job::begin(rig.add_arrays(&heap), options, &[], &heap).unwrap().finish(&heap).unwrap();
        let command = rig.add_arrays(&heap);
        let mut batch = Job::batch(&command, options).unwrap();
        batch.queue(&command, options, &[], &heap).unwrap();
        batch.queue(&command, options, &[], &heap).unwrap();
        batch.finish(&heap).unwrap();
        assert!(heap.array(0) == multiples(1) && heap.array(1) == multiples(6), "{options:?}");
    }
}

#[test]
fn a_job_that_is_dropped_writes_nothing() {
    let (rig, heap) = (Rig::new(), two_arrays());
    for way in WAYS {
        drop(Job::begin(rig.add_arrays(&heap), by(way), &[], &heap).unwrap());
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
            let call = AssertUnwindSafe(|| Job::run(&rig.add_arrays(&heap), by(way), &[], &heap));
            match (catch_unwind(call), fault) {
                (Ok(Ok(_)), _) if passes > 0 => break,
                (Ok(Err(Error::HeapAccess)), Fault::Error) | (Err(_), Fault::Panic) => {}
                (other, _) => panic!("{way:?}, {fault:?} after {passes}: {other:?}"),
            }
            rig.device.trim();
            let held = rig.device.usage().held;
            for kind in [Kind::Buffer, Kind::HostBuffer, Kind::PinnedArray, Kind::Event] {
                assert_eq!(held[kind as usize].objects, 0, "{kind:?}, {way:?} after {passes}");
            }
        }
    }
}

#[test]
fn allocations_are_written_filled_copied_and_read_and_outlive_their_owner_in_a_job() {
    let rig = Rig::new();
    for (on_host, way) in [(false, Way::Shared), (false, Way::Chunked), (true, Way::Staged)] {
        let heap = two_arrays();
        let [input, sum] = [(); 2].map(|()| {
            let array = Allocation::array(rig.device, BYTES, on_host, true, Some(way)).unwrap();
            Slice::new(Arc::new(array), 0, BYTES).unwrap()
        });
        let run = |command| Job::run(&command, by(way), &[], &heap).unwrap();
        run(Command::Write { to: sum.clone(), from: heap.region(0) });
        run(Command::Copy { from: sum.clone(), to: input.clone() });
        run(Command::Fill { to: sum.clone(), pattern: vec![0; 4] });
        let add = rig.add(Memory::Allocation(input), Memory::Allocation(sum.clone()));
        let job = Job::begin(add, by(way), &[], &heap).unwrap();
        let read = Command::Read { from: sum, to: heap.region(1) };
        Job::run(&read, by(way), &[job.queue_in_use()], &heap).unwrap();
        job.finish(&heap).unwrap();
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
    let image = Allocation::image(rig.device, shape);
    if !rig.device.properties.images {
        return assert!(matches!(image, Err(Error::Invalid(_))));
    }
    let image = Slice::new(Arc::new(image.unwrap()), 0, BYTES).unwrap();
    let run = |command| Job::run(&command, Options::default(), &[], &heap).unwrap();
    run(Command::Write { to: image.clone(), from: heap.region(0) });
    run(Command::Read { from: image, to: heap.region(1) });
    assert!(heap.array(1) == multiples(1));
}

#[test]
fn a_call_that_meets_a_shortage_has_no_effect_and_can_be_made_again() {
    let (rig, heap) = (Rig::new(), two_arrays());
    for way in [Way::Shared, Way::Staged, Way::Chunked] {
        let call = || Job::run(&rig.add_arrays(&heap), by(way), &[], &heap);
        rig.device.drop_idle_memory();
        settings::limit(Some(3_600_000), BYTES as u64);
        assert!(matches!(call(), Err(Error::Shortage { .. })), "{way:?}");
        settings::limit(Some(3_600_000), 2 * BYTES as u64);
        call().unwrap();
    }
    assert!(heap.array(1) == multiples(5));
}
