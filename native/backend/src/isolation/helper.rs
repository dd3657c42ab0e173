//! Our side of one helper: makes calls, and serves the helper's requests for the caller's memory.

use super::lane::{Broken, End, LANES_END, Lane, MOST_LANES};
use super::messages::{Answer, Part, Question};
use super::os::{GRANULE, SHARED_BYTES, SharedMemory};
use super::process::{DAMAGED, Process};
use crate::call::{Call, Reply};
use kernelbind_runtime::{
    Error, FailureKind, HostMemory, ManagedHeap, NoHeap, Region, Result, copy, settings,
};
use parking_lot::{Condvar, Mutex};
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

/// The caller's memory that a helper may ask for, by number, with whether it may be written.
pub type Regions = HashMap<usize, (Region, bool)>;

/// The memory of a call.
pub struct CallMemory<'a> {
    pub regions: &'a Regions,
    /// Those that the helper is likely to read.
    pub inputs: &'a [usize],
    pub heap: &'a dyn ManagedHeap,
}

#[derive(Default)]
struct Lanes {
    idle: Vec<Lane>,
    made: usize,
}

/// The process ends when this is dropped.
pub struct Helper {
    pub process: Arc<Process>,
    memory: Arc<SharedMemory>,
    lanes: Mutex<Lanes>,
    lane_freed: Condvar,
    /// The ends of the host arrays that we have mapped, by their starts.
    mapped: Mutex<BTreeMap<usize, usize>>,
    pub calls: AtomicUsize,
    pub builds: AtomicUsize,
}

pub fn lost(cause: &str) -> Error {
    loss(format!(
        "the device is lost, since its helper process has ended: {cause}. Its device arrays are \
         lost too. Bindings still work, and the next call starts a new helper"
    ))
}

fn loss(message: String) -> Error {
    Error::Reported { kind: FailureKind::Lost, message, status: "CL_DEVICE_NOT_AVAILABLE".into() }
}

impl Helper {
    /// For the use of an array that was made in this helper.
    pub fn check_arrays(&self) -> Result<()> {
        self.process.cause().map_or(Ok(()), |cause| {
            Err(loss(format!(
                "it is given an array or image of an earlier helper, whose device arrays are lost; \
                 dispose of it, and make it again. That helper process has ended: {cause}"
            )))
        })
    }
    /// An error says why it could not start.
    pub fn start(
        library: &[u8],
        index: usize,
        limit: Duration,
    ) -> std::result::Result<Arc<Self>, String> {
        let memory = Arc::new(
            SharedMemory::create()
                .map_err(|error| format!("there is no shared memory: {error}"))?,
        );
        let (process, _program) =
            Process::start(library, index, limit, &memory).map_err(|error| error.to_string())?;
        let (lanes, lane_freed, mapped, calls, builds) = Default::default();
        let helper = Self { process, memory, lanes, lane_freed, mapped, calls, builds };
        match helper.call(Call::Devices, None) {
            Ok(_) => Ok(Arc::new(helper)),
            Err(error) => Err(helper.process.cause().map_or(error.to_string(), str::to_owned)),
        }
    }

    pub fn check_alive(&self) -> Result<()> {
        self.process.cause().map_or(Ok(()), |cause| Err(lost(cause)))
    }

    pub fn call(&self, call: Call, memory: Option<CallMemory>) -> Result<Reply> {
        let none = Regions::new();
        let memory = memory.unwrap_or(CallMemory { regions: &none, inputs: &[], heap: &NoHeap });
        self.calls.fetch_add(1, Relaxed);
        let answer = self.ask(&memory, |lane| {
            let (linger_millis, budget) = settings::limits();
            Ok(Question::Call {
                call,
                inputs: self.send_ahead(lane, &memory)?,
                linger_millis,
                budget,
            })
        })?;
        if let Answer::Reply { reply, .. } = answer { Ok(reply) } else { Err(self.end(DAMAGED)) }
    }

    pub fn tell(&self, question: Question) -> Result<Answer> {
        self.ask(&CallMemory { regions: &Regions::new(), inputs: &[], heap: &NoHeap }, |_| {
            Ok(question)
        })
    }

    /// Maps a host array. The mapping outlasts the helper, since Java's views of it may.
    pub fn map(self: &Arc<Self>, allocation: u64, bytes: usize) -> Result<HostMemory> {
        let Answer::Held { held, at } = self.tell(Question::Hold { allocation })? else {
            return Err(self.end(DAMAGED));
        };
        let hold = Hold { helper: Arc::downgrade(self), held, at };
        if !(self.contains(at, bytes) && at >= LANES_END && at.is_multiple_of(GRANULE)) {
            return Err(self.end(DAMAGED));
        }
        self.mapped.lock().insert(at, at + bytes.next_multiple_of(GRANULE));
        let mapping = self
            .memory
            .map(at, bytes)
            .map_err(|error| Error::Exhausted(format!("a host array cannot be mapped: {error}")))?;
        // SAFETY: the mapping has these bytes, and the helper does not reuse them while they are held.
        Ok(unsafe { HostMemory::over(mapping.start(), bytes, (mapping, hold)) })
    }

    fn ask(
        &self,
        memory: &CallMemory,
        question: impl FnOnce(&Lane) -> Result<Question>,
    ) -> Result<Answer> {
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
        let lane = match lanes.idle.pop() {
            Some(lane) => lane,
            None => {
                let lane = Lane::new(self.memory.clone(), lanes.made, End::Ours)
                    .map_err(|error| Error::Exhausted(error.to_string()))?;
                lanes.made += 1;
                self.process.announce_lane(lane.index);
                lane
            }
        };
        lane.note_calls(lanes.made - lanes.idle.len());
        Ok(lane)
    }

    /// Puts small inputs in the lane's window, which spares the helper a question for each.
    fn send_ahead(&self, lane: &Lane, memory: &CallMemory) -> Result<Vec<Part>> {
        let (mut free, mut parts) = (lane.window(), Vec::new());
        for &region in memory.inputs {
            let bytes = memory.regions[&region].0.bytes();
            if bytes > 0 && bytes <= free.len() {
                parts.push(Part { region, offset: 0, bytes, at: free.start });
                self.copy(&parts[parts.len() - 1..], memory, false)?;
                free.start += bytes.next_multiple_of(64);
            }
        }
        Ok(parts)
    }

    fn converse(
        &self,
        lane: &mut Lane,
        mut question: Question,
        memory: &CallMemory,
    ) -> Result<Answer> {
        loop {
            let copied = match self.exchange(lane, &question)? {
                Answer::Read { part } => self.copy(&[part], memory, false),
                Answer::Write { parts } => self.copy(&parts, memory, true),
                Answer::Failure { kind: FailureKind::Lost, message, .. } => {
                    // The remedy after the semicolon is for a driver in the JVM's own process.
                    return Err(self.end(
                        message
                            .split(';')
                            .next()
                            .unwrap_or_default()
                            .trim_start_matches("the device is lost since "),
                    ));
                }
                Answer::Failure { kind, message, status } => {
                    return Err(Error::Reported { kind, message, status });
                }
                answer => {
                    let Answer::Reply { outputs, waits, .. } = &answer else { return Ok(answer) };
                    let copied = self.copy(outputs, memory, true);
                    if *waits {
                        // The call has ended well, whatever becomes of the helper now.
                        _ = self.exchange(lane, &Question::Done { well: true });
                    }
                    return copied.map(|()| answer);
                }
            };
            question = Question::Done { well: copied.is_ok() };
        }
    }

    fn exchange(&self, lane: &mut Lane, question: &Question) -> Result<Answer> {
        let alive = || self.process.cause().is_none();
        lane.send(question, &alive).and_then(|()| lane.receive(&alive)).map_err(|broken| {
            match broken {
                Broken::Damaged => self.end(DAMAGED),
                Broken::Abandoned => self.end("it died"),
            }
        })
    }

    /// Copies nothing unless every part lies within what the helper has been given.
    fn copy(&self, parts: &[Part], memory: &CallMemory, inward: bool) -> Result<()> {
        let is_allowed = |&Part { region, offset, bytes, at }: &Part| {
            let fits = |&(region, writable): &(Region, bool)| {
                (writable || !inward)
                    && offset.checked_add(bytes).is_some_and(|end| end <= region.bytes())
            };
            memory.regions.get(&region).is_some_and(fits) && self.contains(at, bytes)
        };
        if !parts.iter().all(is_allowed) {
            return Err(self.end(DAMAGED));
        }
        parts.iter().try_for_each(|&Part { region, offset, bytes, at }| {
            let (part, shared) = (
                memory.regions[&region].0.part(offset, bytes),
                self.memory.start().wrapping_add(at),
            );
            // SAFETY: the shared memory has these bytes, and cannot shrink.
            unsafe {
                if inward {
                    copy::to_region(memory.heap, &part, shared)
                } else {
                    copy::from_region(memory.heap, &part, shared)
                }
            }
        })
    }

    fn contains(&self, at: usize, bytes: usize) -> bool {
        at.checked_add(bytes).is_some_and(|end| end <= SHARED_BYTES)
            && self.memory.commit(at..at + bytes).is_ok()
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
        self.memory.discard_all_but(self.mapped.lock().iter().map(|(&start, &end)| start..end));
    }
}

/// Keeps the helper from reusing a host array's memory.
struct Hold {
    helper: Weak<Helper>,
    held: u64,
    at: usize,
}

impl Drop for Hold {
    fn drop(&mut self) {
        if let Some(helper) = self.helper.upgrade() {
            helper.mapped.lock().remove(&self.at);
            _ = helper.tell(Question::LetGo { held: self.held });
        }
    }
}
