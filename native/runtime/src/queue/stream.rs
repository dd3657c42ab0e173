//! One job's commands on one queue: queueing them, waiting for them, and learning how they ended.

use super::pool::{Lease, PooledQueue, QueuePool};
use super::{spin, watchdog, watcher};
use crate::cl::{self, BufferOffset, Event, Op};
use crate::clock::now;
use crate::error::{Error, Result};
use crate::memory::pool::{self, Staging};
use crate::protocol::{Label, Properties, Quirk, Span};
use crate::thresholds::{INSTANT_NANOS, MOST_KEPT, MOST_KEPT_BYTES};
use kernelbind_process::oclgrind;
use opencl_sys::CL_OUT_OF_RESOURCES;
use std::any::Any;
use std::sync::Arc;

struct Watched {
    event: Arc<Event>,
    /// With when it was queued, on the host's clock.
    label: Option<(Label, i64)>,
}

/// Dropping a stream waits for its commands, so it must be dropped before the memory they use.
pub(crate) struct Stream {
    watched: Vec<Watched>,
    /// What the commands are held back behind, and since when.
    followed: Vec<(Arc<Event>, i64)>,
    /// What only the queued commands still need, and its bytes.
    kept: Vec<Arc<dyn Any + Send + Sync>>,
    kept_bytes: usize,
    pub lease: Lease,
    device: &'static Properties,
    timed: bool,
    /// Whether every command gets an event, which costs a fifth of a launch on NVIDIA.
    pub watches_all: bool,
    /// Whether a launch is likely to be brief, and is waited for at once.
    pub expects_brief: bool,
    /// Whether anything has been queued since the last wait, and whether the latest has an event.
    is_busy: bool,
    ends_in_event: bool,
    /// One moment on the host's clock and on the device's.
    clocks: Option<(i64, u64)>,
    /// The first that Oclgrind has found since the last wait.
    fault: Option<String>,
}

impl Stream {
    pub fn on(queues: &QueuePool, context: &cl::Context) -> Result<Self> {
        Ok(Self {
            watched: Vec::new(),
            followed: Vec::new(),
            kept: Vec::new(),
            kept_bytes: 0,
            lease: queues.lease(context)?,
            device: context.properties,
            timed: queues.timed,
            watches_all: !context.properties.has(Quirk::FinishReportsFailures),
            expects_brief: false,
            is_busy: false,
            ends_in_event: false,
            clocks: None,
            fault: None,
        })
    }

    /// Queues a command, and reports a span for it if it has a label. The command has ended once a
    /// wait has returned, with or without an error, or the stream has been dropped.
    pub fn submit(&mut self, op: Op, label: Option<Label>) -> Result<()> {
        let label = label.map(|label| (label, now()));
        let mut is_limited = watchdog::is_on() && matches!(op, Op::Launch { .. });
        let mut watched = self.watches_all || label.is_some() || matches!(op, Op::Marker);
        if is_limited
            && !watched
            && self.expects_brief
            && let Some(timed) = watchdog::watch_lone_kernel()
        {
            self.kept.push(timed);
            is_limited = false;
        }
        watched |= is_limited;
        let is_simulated = matches!(op, Op::Launch { .. }) && self.device.has(Quirk::ChecksBounds);
        let watch = is_simulated.then(oclgrind::Watch::begin);
        let event = self.lease.queue.enqueue(op, watched)?.map(Arc::new);
        (self.is_busy, self.ends_in_event) = (true, watched);
        if let Some(event) = event.as_ref().filter(|_| is_limited) {
            watchdog::watch_kernel(event);
            // Its clock may run from now on, so it must not lie in the queue of an idle batch. A
            // failure shows in the wait.
            _ = self.lease.queue.flush();
        }
        if let Some(watch) = watch {
            // A failure shows in the wait.
            _ = self.lease.queue.finish();
            self.fault = self.fault.take().or(watch.fault());
        }
        self.watched.extend(event.map(|event| Watched { event, label }));
        Ok(())
    }

    pub fn fill(&mut self, to: &BufferOffset, bytes: usize, pattern: &[u8]) -> Result<()> {
        let words = !self.device.has(Quirk::FillsBytesFaster) && (to.at | bytes).is_multiple_of(4);
        let pattern = if pattern == [0] && words { &[0; 4] } else { pattern };
        // NVIDIA's driver counts the patterns in 32 bits.
        let size = pattern.len();
        if size.is_power_of_two() && size <= 128 && (to.at + bytes) / size <= i32::MAX as usize {
            return self.submit(Op::Fill { to, bytes, pattern }, None);
        }
        let pattern = self.keep(Arc::new(pattern.to_vec()), size);
        // SAFETY: the stream keeps the pattern.
        self.submit(unsafe { to.write(pattern.as_ptr(), size.min(bytes)) }, None)?;
        doublings(size, bytes)
            .try_for_each(|(done, more)| self.submit(to.copy_to(&to.plus(done), more), None))
    }

    /// Keeps `thing`, which holds `bytes`, until the next wait.
    pub fn keep<T: Send + Sync + 'static>(&mut self, thing: Arc<T>, bytes: usize) -> Arc<T> {
        self.kept.push(thing.clone());
        self.kept_bytes += bytes;
        thing
    }

    /// Whether it should wait before it takes more, so that its memory is bounded.
    pub fn is_full(&self) -> bool {
        self.kept.len() + self.watched.len() > MOST_KEPT || self.kept_bytes > MOST_KEPT_BYTES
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
        self.followed.extend(reported.then(|| (Arc::new(marker), now())));
        Ok(())
    }

    /// Makes the next wait cover whatever others put on the queue until then.
    pub fn expect_foreign_commands(&mut self) {
        (self.is_busy, self.ends_in_event) = (true, false);
    }

    /// Returns, without blocking, once [`Self::wait`] would be brief. A failure shows in that. If
    /// the end `is_near`, looking for it here spares two threads a wakeup.
    pub async fn ready(&mut self, is_near: bool, spans: &mut Vec<Span>) {
        let has_event =
            |stream: &mut Self| stream.ends_in_event || stream.submit(Op::Marker, None).is_ok();
        if !self.is_busy || !has_event(self) || self.lease.queue.flush().is_err() {
            return;
        }
        for (marker, _) in &self.followed {
            watcher::ended(marker).await;
        }
        self.report_wait(spans);
        let last = &self.watched[self.watched.len() - 1].event;
        let spins = is_near && !self.device.is_cpu() && !self.device.has(Quirk::StatusBlocks);
        if !(spins && spin::until(|| !last.is_running(), INSTANT_NANOS as i64, 1)) {
            watcher::ended(last).await;
        }
    }

    fn report_wait(&mut self, spans: &mut Vec<Span>) {
        if let Some(&(_, since)) = self.followed.first() {
            // A failure shows in the stream's own wait.
            self.followed.drain(..).for_each(|(marker, _)| _ = marker.wait());
            spans.push(Span::since(Label::WAIT, self.lease.queue.id, since));
        }
    }

    /// Waits for everything that has been queued, and lets go of what only that needed.
    pub fn wait(&mut self, spans: &mut Vec<Span>) -> Result<()> {
        let mut waited = Ok(());
        if self.is_busy {
            self.report_wait(spans);
            waited = match self.watched.last().filter(|_| self.watches_all && self.ends_in_event) {
                Some(last) => last.event.wait(),
                None => self.lease.queue.finish(),
            };
            waited = waited.and_then(|()| self.retire(spans)).map_err(|error| self.abandon(error));
        }
        self.watched.clear();
        self.kept.clear();
        (self.is_busy, self.kept_bytes) = (false, 0);
        waited.and(self.fault.take().map(Error::Check).map_or(Ok(()), Err))
    }

    fn retire(&mut self, spans: &mut Vec<Span>) -> Result<()> {
        let queue = self.lease.queue.id;
        let nanos_per_tick = if self.device.has(Quirk::MachTicks) { 125.0 / 3.0 } else { 1.0 };
        for Watched { event, label } in &self.watched {
            // NVIDIA may report a later command as ended while this one still lacks its times.
            if event.status()? != 0 {
                event.outcome().and_then(|()| event.wait())?;
            }
            let Some((label, queued)) = *label else { continue };
            let mut span = Span::since(label, queue, queued);
            if self.timed {
                let ticks = event.times().or_else(|_| event.wait().and_then(|()| event.times()))?;
                let (host, device) = *self.clocks.get_or_insert((queued, ticks[0]));
                let since = |tick: u64| tick.wrapping_sub(device) as i64 as f64 * nanos_per_tick;
                span.times = ticks.map(|tick| host.wrapping_add(since(tick) as i64));
            }
            spans.push(span);
        }
        Ok(())
    }

    /// Drains the queue after a failed wait, and finds the most telling error.
    fn abandon(&mut self, error: Error) -> Error {
        let drained = self.drain();
        let failed = self.watched.iter().find_map(|watched| watched.event.outcome().err());
        match drained {
            Err(lost @ Error::Lost { .. }) => lost,
            // Some drivers answer every call with this once a kernel has faulted.
            Err(Error::Driver { call, status: status @ CL_OUT_OF_RESOURCES }) => {
                Error::Lost { call, status, permanent: false }
            }
            _ => failed.unwrap_or(error),
        }
    }

    /// If even this fails, the commands may still run, so their memory is given to nobody else.
    fn drain(&mut self) -> Result<()> {
        self.lease.queue.quiesce().inspect_err(|_| {
            pool::distrust_loans();
            let staging = self.kept.iter().filter_map(|it| it.downcast_ref::<Staging>());
            staging.for_each(|it| self.lease.queue.outlive(it.memory.clone()));
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.is_busy
            && let Err(error) = self.drain()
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
