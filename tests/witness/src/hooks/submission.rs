//! What happens to every command on its way into a queue.

use super::commands::clEnqueueMarkerWithWaitList;
use super::events::clFinish;
use crate::cl::{self, Handle, Status};
use crate::faults::Refusal;
use crate::ledger::{Kind, Use};
use crate::state::{State, state};

pub struct Command<'a> {
    name: &'static str,
    queue: Handle,
    waits_for: &'a [Handle],
    event: *mut Handle,
    uses: Vec<Use>,
    blocking: bool,
    skippable: bool,
}

impl Command<'_> {
    /// # Safety
    /// The arguments must be those of a `clEnqueue…` call that outlasts the result.
    pub unsafe fn new(
        name: &'static str,
        queue: Handle,
        count: u32,
        list: *const Handle,
        event: *mut Handle,
    ) -> Self {
        // SAFETY: the caller's promise.
        let waits_for = unsafe { cl::list(count, list) };
        let events = waits_for.iter().map(|&event| (Kind::Event, event));
        let uses = events.chain([(Kind::Queue, queue)]).collect();
        Command { name, queue, waits_for, event, uses, blocking: false, skippable: true }
    }

    pub fn on(mut self, kind: Kind, objects: &[Handle]) -> Self {
        self.uses.extend(objects.iter().map(|&object| (kind, object)));
        self
    }

    pub fn blocking(self, blocking: u32) -> Self {
        Command { blocking: blocking != 0, ..self }
    }

    /// The command runs even when its event is to report an error, since a marker cannot stand in.
    pub fn unskippable(self) -> Self {
        Command { skippable: false, ..self }
    }

    /// Sends the command to `driver`, unless a fault has other plans.
    pub fn submit(self, driver: impl FnOnce() -> Status) -> Status {
        self.submit_then(driver, || ())
    }

    /// The same, and calls `accepted` if the command is really going to run.
    pub fn submit_then(self, driver: impl FnOnce() -> Status, accepted: impl FnOnce()) -> Status {
        let admitted = self.admit(&mut state());
        let doom = match admitted {
            Ok(doom) => doom,
            Err(refusal) => {
                if self.blocking && refusal.lasting {
                    // SAFETY: only a call whose objects are all alive meets a lasting fault.
                    unsafe { clFinish::next(self.queue) };
                }
                return refusal.status;
            }
        };
        let skipped = doom.is_some() && self.skippable;
        let status = if skipped { self.stand_in() } else { driver() };
        if status != cl::SUCCESS {
            return status;
        }
        if !self.event.is_null() {
            // SAFETY: the driver has just stored an event there.
            let event = unsafe { self.event.read() };
            state().ledger.add(self.name, Kind::Event, event, self.queue).error = doom;
        }
        if !skipped {
            accepted();
        }
        status
    }

    /// Gives the error that the command's event is to end with, if any.
    fn admit(&self, state: &mut State) -> Result<Option<Status>, Refusal> {
        state.admit(self.name, &self.uses)?;
        for &(kind, object) in &self.uses {
            let touched = match kind {
                Kind::Kernel => state.ledger.arguments(object)?,
                Kind::Buffer | Kind::Image => vec![object],
                _ => continue,
            };
            touched.into_iter().try_for_each(|memory| state.touch(self.name, memory))?;
        }
        match state.doom(self.name, self.waits_for) {
            // No event would be looked at. What came before has ended when a blocking call returns.
            Some(status) if self.blocking || self.event.is_null() => {
                Err(Refusal { status, lasting: true })
            }
            doom => Ok(doom),
        }
    }

    fn stand_in(&self) -> Status {
        let list =
            if self.waits_for.is_empty() { std::ptr::null() } else { self.waits_for.as_ptr() };
        // SAFETY: the queue, the events and the place for the new one are the command's own.
        unsafe {
            clEnqueueMarkerWithWaitList::next(
                self.queue,
                self.waits_for.len() as u32,
                list,
                self.event,
            )
        }
    }
}
