//! The helper's own side: a thread for each lane, which carries out its calls.

use super::arena::Arena;
use super::lane::{End, Lane};
use super::messages::{Answer, Held, Part, Question, Setup, Spot};
use super::os::{self, Segment};
use crate::{describe_panic, guarded, local, start_logging};
use borsh::BorshDeserialize;
use kernelbind_runtime::task::Task;
use kernelbind_runtime::{
    Error, Handles, HostMemory, ManagedHeap, Place, Region, Reply, Result, copy, settings, watchdog,
};
use std::cell::RefCell;
use std::io::Read;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// The statuses with which a helper ends itself.
pub const KERNEL_OVERRAN: i32 = 124;
pub const BUILD_OVERRAN: i32 = 125;
pub const LANE_DAMAGED: i32 = 126;

/// Outputs reach the caller only once the call has ended well, unless there are more than this.
const MOST_HELD_BACK: usize = 512 << 20;

static HELD: LazyLock<Handles<HostMemory>> = LazyLock::new(|| Handles::new("array"));

/// The helper's `main`. It is told of each new lane through `input`, and ends with that.
pub fn serve(mut input: impl Read) -> ! {
    start_logging();
    let started = catch_unwind(AssertUnwindSafe(|| {
        let Ok(Setup { device, limit_millis, key }) = Setup::deserialize_reader(&mut input) else {
            return;
        };
        let arena: &Arena = Box::leak(Box::new(Arena::new(key)));
        HostMemory::take_from(Box::new(|bytes| arena.allocate(bytes)));
        if limit_millis > 0 {
            watchdog::start(Duration::from_millis(limit_millis), |work| {
                os::exit(if work == watchdog::Work::Build { BUILD_OVERRAN } else { KERNEL_OVERRAN })
            });
        }
        let mut latest: Option<Arc<Segment>> = None;
        while let Ok(Spot { segment: id, at }) = Spot::deserialize_reader(&mut input) {
            let segment = latest.take().filter(|it| it.id == id).unwrap_or_else(|| {
                Arc::new(Segment::open(id, None).expect("the shared memory cannot be opened"))
            });
            let lane = Lane::new(latest.insert(segment).clone(), at, End::Helper)
                .expect("a lane cannot be opened");
            let thread =
                std::thread::Builder::new().name("kernelbind-lane".into()).stack_size(8 << 20);
            thread.spawn(move || serve_lane(device, arena, lane)).expect("a thread cannot start");
        }
    }));
    os::exit(started.map_or_else(
        |panic| {
            eprintln!("{}", describe_panic(&*panic));
            1
        },
        |()| 0,
    ))
}

fn serve_lane(device: usize, arena: &'static Arena, lane: Lane) {
    let caller = Caller {
        arena,
        lane: RefCell::new(lane),
        inputs: RefCell::default(),
        outputs: RefCell::default(),
    };
    let mut question = caller.receive();
    loop {
        let reply = guarded(|| caller.answer(device, question));
        let mut outputs = caller.outputs.take();
        if matches!(reply, Reply::Failure { .. }) {
            outputs = Outputs::default();
        }
        let waits = !outputs.elsewhere.is_empty();
        question = caller.ask(&Answer::Reply { reply, outputs: outputs.parts, waits });
    }
}

#[derive(Default)]
struct Outputs {
    parts: Vec<Part>,
    /// The bytes of the lane's window that they take.
    in_window: usize,
    elsewhere: Vec<HostMemory>,
    bytes: usize,
}

/// The thread at the other end of a lane.
struct Caller {
    arena: &'static Arena,
    lane: RefCell<Lane>,
    inputs: RefCell<Vec<Part>>,
    outputs: RefCell<Outputs>,
}

impl Caller {
    fn receive(&self) -> Question {
        self.lane.borrow_mut().receive(&|| true).unwrap_or_else(|_| os::exit(LANE_DAMAGED))
    }

    fn ask(&self, answer: &Answer) -> Question {
        self.lane.borrow_mut().count = self.arena.released.load(Relaxed);
        self.lane.borrow_mut().send(answer, &|| true).unwrap_or_else(|_| os::exit(LANE_DAMAGED));
        self.receive()
    }

    fn request(&self, answer: &Answer) -> Result<()> {
        if matches!(self.ask(answer), Question::Done { well: true }) {
            Ok(())
        } else {
            Err(Error::HeapAccess)
        }
    }

    fn answer(&self, device: usize, question: Question) -> Result<Reply> {
        match question {
            Question::Call { call, inputs, linger_millis, ticket, may_block, cancelled } => {
                settings::set_linger(linger_millis);
                self.inputs.replace(inputs);
                let task = Task { ticket, may_block, cancelled, heap: self };
                // SAFETY: every region is indirect, and the other end checks each use of one.
                return unsafe { crate::poll(device, call, &task) };
            }
            Question::Hold { allocation } => {
                let memory = local::host_memory(allocation)?;
                return Ok(Reply::of(&Held {
                    spot: self.spot_of(&memory),
                    key: HELD.insert(memory),
                }));
            }
            Question::LetGo { held } => drop(HELD.remove(held)),
            Question::Shrink => self.arena.shrink(),
            Question::Admit { segment, user } => Segment::admit(segment, user),
            Question::Pulse => {
                let is_stuck = kernelbind_process::exit::is_busy() && !watchdog::is_timing();
                return Ok(Reply::Key { key: is_stuck.into() });
            }
            Question::Done { .. } => {}
        }
        Ok(Reply::NOTHING)
    }

    /// Shared memory for some bytes: in the window if they fit behind the outputs, or else new.
    fn room(&self, bytes: usize) -> Result<(Spot, *mut u8, Option<HostMemory>)> {
        let lane = self.lane.borrow();
        let Range { start, end } = lane.window();
        let at = start + self.outputs.borrow().in_window;
        if at + bytes <= end {
            let spot = Spot { segment: lane.segment.id, at };
            return Ok((spot, lane.segment.start().wrapping_add(at), None));
        }
        let memory = HostMemory::new(bytes)?;
        Ok((self.spot_of(&memory), memory.at(0, bytes), Some(memory)))
    }

    fn spot_of(&self, memory: &HostMemory) -> Spot {
        self.arena.spot_of(memory.at(0, 0)).expect("all host memory is shared")
    }
}

fn part_of(region: &Region, spot: Spot) -> Part {
    let Place::Managed { index, offset, .. } = region.place() else {
        unreachable!("native memory is not on the heap")
    };
    Part { region: index, offset, bytes: region.bytes(), spot, has_before: false }
}

impl ManagedHeap for Caller {
    unsafe fn read(&self, region: &Region, to: *mut u8) -> Result<()> {
        let wanted = part_of(region, Spot::default());
        let sent = self
            .inputs
            .borrow()
            .iter()
            .find(|it| it.region == wanted.region)
            .map(|it| it.spot.at + wanted.offset);
        let fetch = |spot| self.request(&Answer::Read { part: Part { spot, ..wanted } });
        let (from, _memory) = if let Some(at) = sent {
            (self.lane.borrow().segment.start().wrapping_add(at), None)
        } else if let Some(spot) = self.arena.spot_of(to) {
            return fetch(spot);
        } else {
            let (spot, from, memory) = self.room(wanted.bytes)?;
            fetch(spot)?;
            (from, memory)
        };
        // SAFETY: the shared memory holds the region's bytes there, and `to` has room for them.
        unsafe { copy::bytes(from, to, wanted.bytes) };
        Ok(())
    }

    unsafe fn write(
        &self,
        region: &Region,
        from: *const u8,
        before: Option<*const u8>,
    ) -> Result<()> {
        if self.outputs.borrow().bytes >= MOST_HELD_BACK {
            let Outputs { parts, elsewhere: _memory, .. } = self.outputs.take();
            self.request(&Answer::Write { parts })?;
        }
        let bytes = region.bytes() * (1 + usize::from(before.is_some()));
        let (spot, to, memory) = self.room(bytes)?;
        for (index, from) in [from].into_iter().chain(before).enumerate() {
            // SAFETY: each holds the region's bytes, and the shared memory has room for them all.
            unsafe { copy::bytes(from, to.add(index * region.bytes()), region.bytes()) };
        }
        let outputs = &mut *self.outputs.borrow_mut();
        outputs.parts.push(Part { has_before: before.is_some(), ..part_of(region, spot) });
        outputs.bytes += bytes;
        outputs.in_window += if memory.is_none() { bytes.next_multiple_of(64) } else { 0 };
        outputs.elsewhere.extend(memory);
        Ok(())
    }

    fn pinned(&self, _: &[(Region, bool)], _: &mut dyn FnMut(&[*mut u8])) -> Result<()> {
        unreachable!("an indirect region is never pinned")
    }

    fn collections(&self) -> Option<u64> {
        None
    }
}
