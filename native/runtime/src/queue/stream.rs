//! One job's commands on one queue: queueing them, waiting for them, and learning how they ended.

use super::pool::{Lease, PooledQueue, QueuePool};
use super::watchdog;
use crate::cl::{self, BufferOffset, Event, Op};
use crate::clock::now;
use crate::error::{Error, Result};
use crate::protocol::{Label, Quirk, Span};
use opencl_sys::CL_OUT_OF_RESOURCES;
use std::collections::VecDeque;
use std::sync::Arc;

/// Queueing waits for the device beyond this many commands, so that a batch's memory is bounded.
const MOST_OUTSTANDING: usize = 1024;

struct Watched {
    event: Arc<Event>,
    ticket: u64,
    /// With when it was queued, on the host's clock.
    label: Option<(Label, i64)>,
}

/// Dropping a stream waits for its commands, so it must be dropped before the memory they use.
pub(crate) struct Stream {
    watched: VecDeque<Watched>,
    /// What the commands are held back behind, and since when.
    followed: Vec<(Event, i64)>,
    pub lease: Lease,
    pub timed: bool,
    /// Whether every command gets an event. An event costs a fifth of a launch on NVIDIA, whose
    /// `clFinish` reports a failed command; other drivers report it only through its event.
    pub watches_all: bool,
    /// Outputs that must be zeroed before the next launch, with their lengths. They are put off so
    /// that [`Self::clear_outputs`] can overlap with an upload.
    pub uncleared: Vec<(BufferOffset, usize)>,
    /// PoCL fills five times faster with a pattern of one byte than with one of four.
    fills_bytes_faster: bool,
    submitted: u64,
    completed: u64,
    /// One moment on the host's clock and on the device's.
    clocks: Option<(i64, u64)>,
    nanos_per_tick: f64,
    pub spans: Vec<Span>,
}

impl Stream {
    pub fn on(queues: &QueuePool, context: &cl::Context) -> Result<Self> {
        Ok(Self {
            watched: VecDeque::new(),
            lease: queues.lease(context)?,
            followed: Vec::new(),
            timed: queues.timed,
            watches_all: !context.properties.has(Quirk::FinishReportsFailures),
            uncleared: Vec::new(),
            fills_bytes_faster: context.properties.has(Quirk::FillsBytesFaster),
            nanos_per_tick: if context.properties.has(Quirk::MachTicks) {
                125.0 / 3.0
            } else {
                1.0
            },
            submitted: 0,
            completed: 0,
            clocks: None,
            spans: Vec::new(),
        })
    }

    /// Queues a command, and reports a span for it if it has a label. The command has ended once a
    /// wait for it has returned, with or without an error, or the stream has been dropped.
    pub fn submit(&mut self, op: Op, label: Option<Label>) -> Result<()> {
        self.enqueue(op, label, self.watches_all || label.is_some()).map(drop)
    }

    /// Queues and starts a command, and returns a ticket for [`Self::wait_for`].
    pub fn start(&mut self, op: Op) -> Result<u64> {
        let ticket = self.enqueue(op, None, true)?;
        self.lease.queue.flush()?;
        Ok(ticket)
    }

    fn enqueue(&mut self, op: Op, label: Option<Label>, watched: bool) -> Result<u64> {
        let label = label.map(|label| (label, now()));
        let is_timed = watchdog::is_on() && matches!(op, Op::Launch { .. });
        let event = self.lease.queue.enqueue(op, watched || is_timed)?.map(Arc::new);
        event.iter().filter(|_| is_timed).for_each(watchdog::watch_kernel);
        self.submitted += 1;
        self.watched.extend(event.map(|event| Watched { event, ticket: self.submitted, label }));
        if is_timed {
            // Its clock may run from now on, so it must not lie in the queue of an idle batch. A
            // failure shows in the wait.
            _ = self.lease.queue.flush();
        }
        Ok(self.submitted)
    }

    pub fn zero(&mut self, to: &BufferOffset, bytes: usize) -> Result<()> {
        let words = !self.fills_bytes_faster && (to.at | bytes).is_multiple_of(4);
        let pattern: &[u8] = if words { &[0; 4] } else { &[0] };
        // SAFETY: the pattern is static.
        unsafe { self.fill(to, bytes, pattern) }
    }

    /// # Safety
    /// The pattern must last until the next wait.
    pub unsafe fn fill(&mut self, to: &BufferOffset, bytes: usize, pattern: &[u8]) -> Result<()> {
        if Self::driver_can_fill(to, bytes, pattern) {
            return self.submit(Op::Fill { to, bytes, pattern }, None);
        }
        // SAFETY: passed on to the caller.
        self.submit(unsafe { to.write(pattern.as_ptr(), pattern.len().min(bytes)) }, None)?;
        doublings(pattern.len(), bytes)
            .try_for_each(|(done, more)| self.submit(to.copy_to(&to.plus(done), more), None))
    }

    /// NVIDIA's counts the patterns in 32 bits.
    pub fn driver_can_fill(to: &BufferOffset, bytes: usize, pattern: &[u8]) -> bool {
        let size = pattern.len();
        size.is_power_of_two() && size <= 128 && (to.at + bytes) / size <= i32::MAX as usize
    }

    /// Best called while the thread waits for an upload, when it costs nothing.
    pub fn clear_outputs(&mut self) -> Result<()> {
        while let Some((to, bytes)) = self.uncleared.pop() {
            self.zero(&to, bytes)?;
        }
        Ok(())
    }

    /// Holds back later commands until `other` has done all that it has been given so far. If it is
    /// `reported`, the next wait gives that time a span.
    pub fn follow(&mut self, other: &PooledQueue, reported: bool) -> Result<()> {
        if other.queue.id == self.lease.queue.id {
            // The queue keeps the order, but without a command of ours the next wait would not
            // wait.
            return self.submit(Op::Marker, None);
        }
        let marker = other.queue.mark()?;
        self.submit(Op::Barrier(&marker), None)?;
        self.followed.extend(reported.then(|| (marker, now())));
        Ok(())
    }

    /// Starts what is queued, so that it can be waited for apart from later users of the queue.
    pub fn detach(&mut self) -> Result<()> {
        if self.last_is_watched() {
            return self.lease.queue.flush();
        }
        self.start(Op::Marker).map(drop)
    }

    /// Makes the next wait cover whatever others put on the queue until then.
    pub fn expect_foreign_commands(&mut self) {
        self.submitted += 1;
    }

    /// Lets the device catch up if it is far behind.
    pub fn throttle(&mut self) -> Result<()> {
        if self.watched.len() < MOST_OUTSTANDING {
            return Ok(());
        }
        self.wait_for(self.watched[MOST_OUTSTANDING / 2].ticket)
    }

    /// Reports a step that the host carried out or waited for since `start`.
    pub fn record_span(&mut self, label: Option<Label>, start: i64) {
        let queue = self.lease.queue.id;
        let span = |label| Span { label, queue, times: [start, start, start, now()] };
        self.spans.extend(label.map(span));
    }

    fn last_is_watched(&self) -> bool {
        self.watched.back().is_some_and(|last| last.ticket == self.submitted)
    }

    /// Whether a wait would be brief. Only a stream that watches all its commands can tell.
    pub fn has_caught_up(&self) -> bool {
        self.watched.back().is_none_or(|last| !last.event.status().is_ok_and(|status| status > 0))
    }

    /// Waits for everything that has been queued.
    pub fn wait(&mut self) -> Result<()> {
        self.wait_for(self.submitted)
    }

    pub fn wait_for(&mut self, ticket: u64) -> Result<()> {
        if ticket <= self.completed {
            return Ok(());
        }
        if let Some(&(_, since)) = self.followed.first() {
            // A failure shows in the wait below.
            self.followed.drain(..).for_each(|(marker, _)| _ = marker.wait());
            self.record_span(Some(Label::WAIT), since);
        }
        let waited = match self.watched.iter().rfind(|watched| watched.ticket == ticket) {
            Some(watched) => watched.event.wait(),
            None => self.lease.queue.finish(),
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
                let ticks = done.event.times()?;
                let (host, device) = *self.clocks.get_or_insert((queued, ticks[0]));
                let since =
                    |tick: u64| tick.wrapping_sub(device) as i64 as f64 * self.nanos_per_tick;
                let times = ticks.map(|tick| host.wrapping_add(since(tick) as i64));
                self.spans.push(Span { label, queue: self.lease.queue.id, times });
            } else {
                self.record_span(Some(label), queued);
            }
        }
        self.completed = ticket;
        Ok(())
    }

    /// Drains the queue after a failed wait, and finds the most telling error.
    fn abandon(&mut self, error: Error) -> Error {
        let drained = self.lease.queue.quiesce();
        let failed = self.watched.drain(..).find_map(|watched| watched.event.outcome().err());
        self.completed = self.submitted;
        match drained {
            Err(lost @ Error::Lost { .. }) => lost,
            // Some drivers answer every call with this once a kernel has faulted.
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
            && let Err(error) = self.lease.queue.quiesce()
        {
            log::warn!("{error}");
        }
    }
}

/// Each step copies so many bytes from the start to just behind what is done.
pub(crate) fn doublings(size: usize, bytes: usize) -> impl Iterator<Item = (usize, usize)> {
    std::iter::successors(Some(size), |done| Some(done * 2))
        .take_while(move |&done| done < bytes)
        .map(move |done| (done, done.min(bytes - done)))
}
