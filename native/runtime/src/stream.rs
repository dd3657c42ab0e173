//! One job's commands on one lane: queueing them, waiting for them, and learning how they ended.

use crate::cl::{Event, Op, Raw};
use crate::context::Context;
use crate::lanes::{Lane, Lanes, Lease};
use crate::timeline::{Label, Span, now};
use crate::{Error, Result};
use opencl_sys::CL_OUT_OF_RESOURCES;
use std::collections::VecDeque;

/// Queueing waits for the device beyond this many commands, so that a batch's memory is bounded.
const MOST_OUTSTANDING: usize = 1024;

struct Watched {
    event: Event,
    ticket: u64,
    /// With when it was queued, on the host's clock.
    label: Option<(Label, i64)>,
}

/// Dropping a stream waits for its commands, so it must be dropped before the memory they use.
pub(crate) struct Stream {
    watched: VecDeque<Watched>,
    pub lane: Lease,
    pub timed: bool,
    /// Whether every command gets an event. An event costs a fifth of a launch on NVIDIA, whose
    /// `clFinish` reports a failed command; other drivers tell only the event.
    pub watches_all: bool,
    /// The outputs of the launch that is being prepared, with their lengths, that
    /// [`Self::clear_outputs`] has yet to see to.
    pub uncleared: Vec<(Raw, usize)>,
    /// PoCL does, five times over.
    fills_bytes_faster: bool,
    submitted: u64,
    completed: u64,
    /// The host's clock less the device's.
    clock_offset: Option<i64>,
    pub spans: Vec<Span>,
}

impl Stream {
    pub fn on(lanes: &Lanes, context: &Context, thread: u64) -> Result<Self> {
        Ok(Self {
            watched: VecDeque::new(),
            lane: lanes.lease(&context.cl, thread)?,
            timed: lanes.timed,
            watches_all: !context.properties().is_nvidia(),
            uncleared: Vec::new(),
            fills_bytes_faster: context.properties().is_pocl(),
            submitted: 0,
            completed: 0,
            clock_offset: None,
            spans: Vec::new(),
        })
    }

    /// Queues a command, and reports a span for it if it has a label.
    ///
    /// # Safety
    /// As for [`crate::cl::Queue::enqueue`]. The command has ended once a wait for it has returned,
    /// with or without an error, or the stream has been dropped.
    pub unsafe fn submit(&mut self, op: Op, label: Option<Label>) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.enqueue(op, label, self.watches_all || label.is_some()) }.map(drop)
    }

    /// Queues and starts a command, and returns a ticket for [`Self::wait_for`].
    ///
    /// # Safety
    /// As for [`Self::submit`].
    pub unsafe fn start(&mut self, op: Op) -> Result<u64> {
        // SAFETY: passed on to the caller.
        let ticket = unsafe { self.enqueue(op, None, true) }?;
        self.lane.queue.flush()?;
        Ok(ticket)
    }

    unsafe fn enqueue(&mut self, op: Op, label: Option<Label>, watched: bool) -> Result<u64> {
        let label = label.map(|label| (label, now()));
        // SAFETY: passed on to the caller.
        let event = unsafe { self.lane.queue.enqueue(op, watched) }?;
        self.submitted += 1;
        self.watched.extend(event.map(|event| Watched { event, ticket: self.submitted, label }));
        Ok(self.submitted)
    }

    /// Queues the clearing of part of a buffer that outlives the command.
    pub fn zero(&mut self, to: Raw, at: usize, bytes: usize) -> Result<()> {
        let words = !self.fills_bytes_faster && (at | bytes).is_multiple_of(4);
        let pattern: &[u8] = if words { &[0; 4] } else { &[0] };
        // SAFETY: the driver copies the pattern.
        unsafe { self.submit(Op::Fill { to, at, bytes, pattern }, None) }
    }

    /// Best called while the thread waits for an upload, when it costs nothing.
    pub fn clear_outputs(&mut self) -> Result<()> {
        while let Some((to, bytes)) = self.uncleared.pop() {
            self.zero(to, 0, bytes)?;
        }
        Ok(())
    }

    /// Holds back later commands until `other` has done all that it has been given so far.
    pub fn follow(&mut self, other: &Lane) -> Result<()> {
        if other.queue.id == self.lane.queue.id {
            // Makes the next wait a real one, even if nothing else is queued.
            // SAFETY: a marker names no memory.
            return unsafe { self.submit(Op::Marker, None) };
        }
        // SAFETY: a barrier names no memory.
        unsafe { self.submit(Op::Barrier(&other.queue.mark()?), None) }
    }

    /// Starts what is queued, so that it can be waited for apart from later users of the lane.
    pub fn detach(&mut self) -> Result<()> {
        if self.last_is_watched() {
            return self.lane.queue.flush();
        }
        // SAFETY: a marker names no memory.
        unsafe { self.start(Op::Marker) }.map(drop)
    }

    /// Lets the device catch up if it is far behind.
    pub fn throttle(&mut self) -> Result<()> {
        if self.watched.len() < MOST_OUTSTANDING {
            return Ok(());
        }
        self.wait_for(self.watched[MOST_OUTSTANDING / 2].ticket)
    }

    /// Reports a step that the host carried out or waited for since `start`.
    pub fn note(&mut self, label: Option<Label>, start: i64) {
        let queue = self.lane.queue.id;
        let span = |label| Span { label, queue, times: [start, start, start, now()] };
        self.spans.extend(label.map(span));
    }

    fn last_is_watched(&self) -> bool {
        self.watched.back().is_some_and(|last| last.ticket == self.submitted)
    }

    /// Waits for everything that has been queued.
    pub fn wait(&mut self) -> Result<()> {
        self.wait_for(self.submitted)
    }

    pub fn wait_for(&mut self, ticket: u64) -> Result<()> {
        if ticket <= self.completed {
            return Ok(());
        }
        let waited = match self.watched.iter().rfind(|watched| watched.ticket == ticket) {
            Some(watched) => watched.event.wait(),
            None => self.lane.queue.finish(),
        };
        waited.and_then(|()| self.retire(ticket)).map_err(|error| self.abandon(error))
    }

    fn retire(&mut self, ticket: u64) -> Result<()> {
        while let Some(done) = self.watched.pop_front_if(|watched| watched.ticket <= ticket) {
            done.event.outcome()?;
            let Some((label, queued)) = done.label else { continue };
            if self.timed {
                // NVIDIA may report a later command as ended while this one still lacks its times.
                if done.ticket != ticket {
                    done.event.wait()?;
                }
                let times = done.event.times()?.map(|time| time as i64);
                let offset = *self.clock_offset.get_or_insert(queued.wrapping_sub(times[0]));
                let times = times.map(|time| time.wrapping_add(offset));
                self.spans.push(Span { label, queue: self.lane.queue.id, times });
            } else {
                self.note(Some(label), queued);
            }
        }
        self.completed = ticket;
        Ok(())
    }

    /// Brings the queue to rest after a failed wait, and finds the most telling error.
    fn abandon(&mut self, error: Error) -> Error {
        let rested = self.lane.queue.quiesce();
        let failed = self.watched.drain(..).find_map(|watched| watched.event.outcome().err());
        self.completed = self.submitted;
        match rested {
            Err(lost @ Error::Lost { .. }) => lost,
            // How some drivers go on answering after a kernel has faulted.
            Err(Error::Driver { call, status: status @ CL_OUT_OF_RESOURCES }) => {
                Error::Lost { call, status, permanent: false }
            }
            _ => failed.unwrap_or(error),
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.completed < self.submitted
            && let Err(error) = self.lane.queue.quiesce()
        {
            log::warn!("{error}");
        }
    }
}
