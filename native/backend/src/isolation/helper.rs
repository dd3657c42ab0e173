//! Our side of one helper: makes calls, and serves the helper's requests for the caller's memory.

use super::arena::Arena;
use super::lane::{Broken, End, LANE_BYTES, Lane};
use super::messages::{Answer, Held, Part, Question, Spot};
use super::os::{self, Segment};
use super::process::{DAMAGED, Process};
use super::vigil::{Stopwatch, Vigil};
use kernelbind_runtime::task::{self, Task};
use kernelbind_runtime::{
    Call, Error, FailureKind, HostMemory, ManagedHeap, Memory, NoHeap, Operand, Region, Reply,
    Result, copy, settings,
};
use parking_lot::{Condvar, Mutex};
use scopeguard::guard;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

const MOST_LANES: usize = 1024;

/// The caller's memory that a helper may ask for, by number, with whether it may be written.
pub type Regions = BTreeMap<usize, (Region, bool)>;

/// The memory of a call.
struct CallMemory<'a> {
    regions: &'a Regions,
    heap: &'a dyn ManagedHeap,
}

#[derive(Default)]
struct Lanes {
    idle: Vec<Lane>,
    made: usize,
}

/// The process ends when this is dropped.
pub struct Helper {
    pub process: Arc<Process>,
    vigil: Vigil,
    /// The lanes' memory. All the rest is the helper's.
    arena: Arena,
    lanes: Mutex<Lanes>,
    lane_freed: Condvar,
    /// The helper's segments that we have mapped, by their ids.
    mapped: Mutex<BTreeMap<u64, Arc<Segment>>>,
    /// How many it had given up when we last unmapped ours.
    released: AtomicU32,
    /// The tickets of the calls that are pending in it, and whether a thread passes on their wakeups.
    pending: Mutex<(HashSet<u64>, bool)>,
    pub calls: AtomicUsize,
    pub builds: AtomicUsize,
}

pub fn lost(cause: &str) -> Error {
    loss(format!(
        "the device is lost, since its helper process has ended: {cause}. Its device arrays are \
         lost too. Bindings still work unless they have global variables, and the next call starts \
         a new helper"
    ))
}

pub fn loss(message: String) -> Error {
    Error::Reported { kind: FailureKind::Lost, message, status: "CL_DEVICE_NOT_AVAILABLE".into() }
}

fn no_memory(error: io::Error) -> Error {
    Error::Exhausted(format!(
        "no more memory can be shared with the helper process: {error}. The limits are `ulimit -v`, \
         the system's commit limit, and on Linux kernel.shmmax, shmall and shmmni"
    ))
}

fn open_lane(arena: &Arena, process: &Process) -> Result<Lane> {
    let (segment, range) = arena.take(LANE_BYTES).map_err(no_memory)?;
    let lane = Lane::new(segment, range.start, End::Ours).map_err(no_memory)?;
    process.announce(&Spot { segment: lane.segment.id, at: range.start });
    Ok(lane)
}

/// Puts a command's small inputs in the lane's window, which spares the helper a question for each.
fn send_ahead(lane: &Lane, call: &Call, memory: &CallMemory) -> Result<Vec<Part>> {
    let (mut free, mut parts) = (lane.window(), Vec::new());
    let Call::Submit { command } = call else { return Ok(parts) };
    for &Operand { memory: place, bytes, access, .. } in &command.operands {
        if let Memory::Caller { slot, .. } = place
            && access.reads()
            && (1..=free.len()).contains(&bytes)
        {
            let (input, spot) =
                (&memory.regions[&slot].0, Spot { segment: lane.segment.id, at: free.start });
            // SAFETY: the window has room for the input, and the helper waits for its turn.
            unsafe {
                copy::from_region(
                    memory.heap,
                    &input.part(0, bytes),
                    lane.segment.start().add(spot.at),
                )
            }?;
            parts.push(Part { region: slot, offset: 0, bytes, spot, has_before: false });
            free.start += bytes.next_multiple_of(64);
        }
    }
    Ok(parts)
}

impl Helper {
    /// For the use of something that lives in this helper. `what` tells of its loss.
    pub fn check_kept(&self, what: &str) -> Result<()> {
        let ended = |cause| Err(loss(format!("{what}. That helper process has ended: {cause}")));
        self.process.cause().map_or(Ok(()), ended)
    }

    /// An error says why it could not start.
    pub fn start(
        library: &[u8],
        index: usize,
        limit: Duration,
    ) -> std::result::Result<Arc<Self>, String> {
        let process = Process::start(library, index, limit).map_err(|error| error.to_string())?;
        let (vigil, arena, lanes, lane_freed, mapped, released, pending, calls, builds) =
            Default::default();
        let helper = Self {
            process,
            vigil,
            arena,
            lanes,
            lane_freed,
            mapped,
            released,
            pending,
            calls,
            builds,
        };
        let started = helper.call(Call::Devices {}).and_then(|_| {
            (!limit.is_zero()).then(|| open_lane(&helper.arena, &helper.process)).transpose()
        });
        let lane = started
            .map_err(|error| helper.process.cause().map_or(error.to_string(), str::to_owned))?;
        helper.vigil.note_start(lane);
        Ok(Arc::new(helper))
    }

    pub fn check_alive(&self) -> Result<()> {
        self.process.cause().map_or(Ok(()), |cause| Err(lost(cause)))
    }

    /// Makes a call of our own, which has no memory, and waits for it.
    pub fn call(&self, mut call: Call) -> Result<Reply> {
        static TICKETS: AtomicU64 = AtomicU64::new(u64::MAX);
        let task = Task {
            ticket: TICKETS.fetch_sub(1, Relaxed),
            may_block: true,
            cancelled: false,
            heap: &NoHeap,
        };
        loop {
            match self.poll(call, &task, &Regions::new())? {
                Reply::Pending { nanos, .. } => {
                    std::thread::sleep(Duration::from_nanos(nanos.min(10_000_000) as u64))
                }
                reply => return Ok(reply),
            }
            call = Call::Resume {};
        }
    }

    /// Makes the current task's call, which is pending here whenever it is there.
    pub async fn forward(self: &Arc<Self>, call: Call, regions: &Regions) -> Result<Reply> {
        let mut reply = task::with(|task| self.poll(call, task, regions));
        let mut _listening = None;
        while let Ok(Reply::Pending { need, nanos }) = reply {
            _listening.get_or_insert_with(|| self.listen(task::ticket()));
            task::pause(need, nanos).await;
            reply = task::with(|task| self.poll(Call::Resume {}, task, regions));
        }
        reply
    }

    fn poll(&self, call: Call, task: &Task, regions: &Regions) -> Result<Reply> {
        let Task { ticket, may_block, cancelled, heap } = *task;
        let (memory, linger_millis) = (CallMemory { regions, heap }, settings::linger_millis());
        self.calls.fetch_add(1, Relaxed);
        self.ask(&memory, |lane| {
            let inputs = send_ahead(lane, &call, &memory)?;
            Ok(Question::Call { call, inputs, linger_millis, ticket, may_block, cancelled })
        })
    }

    /// Has the wakeups of a ticket passed on, until the result is dropped.
    fn listen(self: &Arc<Self>, ticket: u64) -> impl Sized {
        let (tickets, is_listened_to) = &mut *self.pending.lock();
        tickets.insert(ticket);
        if !*is_listened_to {
            let (helper, thread) =
                (self.clone(), std::thread::Builder::new().name("kernelbind-wakeups".into()));
            *is_listened_to = thread.spawn(move || helper.pass_on_wakeups()).is_ok();
            assert!(*is_listened_to, "a thread cannot start");
        }
        guard(ticket, |ticket| _ = self.pending.lock().0.remove(&ticket))
    }

    pub fn is_listened_to(&self) -> bool {
        self.pending.lock().1
    }

    /// If the helper has ended, every call is woken to find that out.
    fn pass_on_wakeups(&self) {
        loop {
            let woken = self.call(Call::Wakeups {}).ok().and_then(|it| it.decode::<Vec<u64>>());
            let (tickets, is_listened_to) = &mut *self.pending.lock();
            let woken = woken.unwrap_or_else(|| tickets.iter().copied().collect());
            woken.into_iter().filter(|it| tickets.contains(it)).for_each(task::wake);
            *is_listened_to = !tickets.is_empty() && self.check_alive().is_ok();
            if !*is_listened_to {
                return tickets.iter().copied().for_each(task::wake);
            }
        }
    }

    pub fn tell(&self, question: Question) -> Result<Reply> {
        self.ask(&CallMemory { regions: &Regions::new(), heap: &NoHeap }, |_| Ok(question))
    }

    /// Maps a host array. The mapping outlasts the helper, since Java's views of it may.
    pub fn map(self: &Arc<Self>, allocation: u64, bytes: usize) -> Result<HostMemory> {
        let reply = self.tell(Question::Hold { allocation })?;
        let Held { key: held, spot } = reply.decode().ok_or_else(|| self.end(DAMAGED))?;
        let hold = guard(Arc::downgrade(self), move |helper| {
            helper.upgrade().map(|helper| helper.tell(Question::LetGo { held }));
        });
        let segment = self.segment(spot.segment)?;
        let start = self.address(&segment, spot, bytes)?;
        // SAFETY: the segment has these bytes, and the helper does not reuse them while they are held.
        Ok(unsafe { HostMemory::over(start, bytes, (segment, hold)) })
    }

    /// One of the helper's segments, mapped now if need be.
    fn segment(&self, id: u64) -> Result<Arc<Segment>> {
        if let Some(segment) = self.mapped.lock().get(&id) {
            return Ok(segment.clone());
        }
        let open = || Segment::open(id, Some(self.process.id));
        let mut opened = open();
        if opened.as_ref().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied) {
            self.tell(Question::Admit { segment: id, user: os::user() })?;
            opened = open();
        }
        let segment = opened.map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory => no_memory(error),
            _ => self.end(&format!("the memory that it shares with the JVM is gone: {error}")),
        })?;
        Ok(self.mapped.lock().entry(id).or_insert(Arc::new(segment)).clone())
    }

    fn address(&self, segment: &Segment, spot: Spot, bytes: usize) -> Result<*mut u8> {
        let fits = spot.at.checked_add(bytes).is_some_and(|end| end <= segment.bytes);
        fits.then(|| segment.start().wrapping_add(spot.at)).ok_or_else(|| self.end(DAMAGED))
    }

    fn ask(
        &self,
        memory: &CallMemory,
        question: impl FnOnce(&Lane) -> Result<Question>,
    ) -> Result<Reply> {
        let mut lane = self.take_lane()?;
        let answer =
            question(&lane).and_then(|question| self.converse(&mut lane, question, memory));
        self.lanes.lock().idle.push(lane);
        self.lane_freed.notify_one();
        answer
    }

    fn take_lane(&self) -> Result<Lane> {
        let mut lanes = self.lanes.lock();
        while lanes.idle.is_empty() && lanes.made == MOST_LANES {
            self.lane_freed.wait(&mut lanes);
        }
        self.check_alive().inspect_err(|_| _ = self.lane_freed.notify_one())?;
        let mut lane = match lanes.idle.pop() {
            Some(lane) => lane,
            None => {
                let lane = open_lane(&self.arena, &self.process)?;
                lanes.made += 1;
                lane
            }
        };
        lane.count = (lanes.made - lanes.idle.len()) as u32;
        Ok(lane)
    }

    fn converse(
        &self,
        lane: &mut Lane,
        mut question: Question,
        memory: &CallMemory,
    ) -> Result<Reply> {
        let mut failed = None;
        loop {
            let copied = match self.exchange(lane, &question)? {
                Answer::Read { part } => self.copy(lane, &[part], memory, false),
                Answer::Write { parts } => self.copy(lane, &parts, memory, true),
                Answer::Reply { reply: Reply::Failure { kind, message, status }, .. } => {
                    return Err(match kind {
                        // The remedy after the semicolon is for a driver in the JVM's own process.
                        FailureKind::Lost => {
                            let cause = message.split(';').next().unwrap_or_default();
                            self.end(cause.trim_start_matches("the device is lost since "))
                        }
                        // The helper knows that a copy has failed, but not why.
                        _ => failed.unwrap_or(Error::Reported { kind, message, status }),
                    });
                }
                Answer::Reply { reply, outputs, waits } => {
                    let copied = self.copy(lane, &outputs, memory, true);
                    if waits {
                        // The call has ended well, whatever becomes of the helper now.
                        _ = self.exchange(lane, &Question::Done { well: true });
                    }
                    return copied.map(|()| reply);
                }
            };
            question = Question::Done { well: copied.is_ok() };
            failed = failed.or(copied.err());
        }
    }

    fn exchange(&self, lane: &mut Lane, question: &Question) -> Result<Answer> {
        let waited = Stopwatch::default();
        let alive = || self.vigil.goes_on(&self.process, &waited);
        let answer = lane.send(question, &alive).and_then(|()| lane.receive(&alive));
        let released = lane.their_count();
        if self.released.load(Relaxed) != released {
            self.released.store(released, Relaxed);
            // Those that the helper still has are mapped again when it next names them.
            self.mapped.lock().retain(|_, segment| Arc::strong_count(segment) > 1);
        }
        answer.map_err(|broken| match broken {
            Broken::Damaged => self.end(DAMAGED),
            Broken::Abandoned => self.end("it died"),
        })
    }

    /// Copies nothing unless every part lies within what the helper has been given, and is mapped.
    fn copy(&self, lane: &Lane, parts: &[Part], memory: &CallMemory, inward: bool) -> Result<()> {
        let mut segments = Vec::new();
        let mut locate = |&Part { region, offset, bytes, spot, has_before }: &Part| {
            let fits = |(region, writable): &&(Region, bool)| {
                (*writable || !inward)
                    && offset.checked_add(bytes).is_some_and(|end| end <= region.bytes())
            };
            let (region, _) =
                memory.regions.get(&region).filter(fits).ok_or_else(|| self.end(DAMAGED))?;
            let mut segment = &lane.segment;
            if spot.segment != segment.id {
                segments.push(self.segment(spot.segment)?);
                segment = &segments[segments.len() - 1];
            }
            let shared = self.address(segment, spot, bytes * (1 + usize::from(has_before)))?;
            let before = has_before.then_some(shared.wrapping_add(bytes).cast_const());
            Ok((region.part(offset, bytes), shared, before))
        };
        parts.iter().try_for_each(|part| locate(part).map(drop))?;
        parts.iter().try_for_each(|part| {
            let (part, shared, before) = locate(part)?;
            // SAFETY: the segment has these bytes, and stays mapped.
            unsafe {
                if inward {
                    copy::to_region(memory.heap, &part, shared, before)
                } else {
                    copy::from_region(memory.heap, &part, shared)
                }
            }
        })
    }

    fn end(&self, why: &str) -> Error {
        self.process.kill(why);
        lost(self.process.cause().unwrap_or(why))
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.process.kill("it was no longer needed");
        self.process.await_end();
    }
}
