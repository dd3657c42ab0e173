//! Ends a helper that has stopped working. Its own watchdog times kernels and builds, but cannot
//! notice that it has frozen itself. The threads that wait for answers keep this watch, so it costs
//! nothing while calls are brief or there are none.

use super::lane::{Broken, Lane};
use super::messages::{Answer, Question};
use super::process::{DAMAGED, Process};
use parking_lot::Mutex;
use std::cell::Cell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const BETWEEN_PULSES: Duration = Duration::from_millis(100);
/// What a pulse may take beyond the limit, since a busy machine may not run the helper at once.
const GRACE: Duration = Duration::from_secs(1);
/// A driver that is well may need many seconds to start, or to lock a large array's pages.
const SLOWEST_DRIVER: Duration = Duration::from_secs(60);

/// Must be read often. It leaves out the time for which this process was stopped, as the helper
/// may have been too.
#[derive(Default)]
pub struct Stopwatch(Cell<Option<(Instant, Duration)>>);

impl Stopwatch {
    fn read(&self) -> Duration {
        let now = Instant::now();
        let (before, total) = self.0.get().unwrap_or((now, Duration::ZERO));
        let total = total + (now - before).min(BETWEEN_PULSES);
        self.0.set(Some((now, total)));
        total
    }
}

struct Pulse {
    lane: Lane,
    taken: Instant,
    is_stuck: bool,
}

/// It is set once the helper has started, and has a pulse if that has a limit.
#[derive(Default)]
pub struct Vigil(OnceLock<Option<Mutex<Pulse>>>);

impl Vigil {
    pub fn note_start(&self, lane: Option<Lane>) {
        let pulse = |lane| Mutex::new(Pulse { lane, taken: Instant::now(), is_stuck: false });
        self.0.get_or_init(|| lane.map(pulse));
    }

    /// Whether an answer may still come.
    pub fn goes_on(&self, process: &Process, waited: &Stopwatch) -> bool {
        let (time, most) = (waited.read(), process.limit.max(SLOWEST_DRIVER));
        match self.0.get() {
            None if time > most => process.kill(&format!("it was not ready after {most:?}")),
            Some(Some(pulse)) if time > BETWEEN_PULSES => {
                if !pulse.lock().finds_stuck(process) {
                    waited.0.take();
                } else if time > most {
                    process.kill(&format!("its driver was stuck in a call for {most:?}"));
                }
            }
            _ => {}
        }
        process.cause().is_none()
    }
}

impl Pulse {
    fn finds_stuck(&mut self, process: &Process) -> bool {
        if self.taken.elapsed() > BETWEEN_PULSES {
            let (waited, limit) = (Stopwatch::default(), process.limit);
            let goes_on = || process.cause().is_none() && waited.read() < limit + GRACE;
            let sent = self.lane.send(&Question::Pulse, &goes_on);
            match sent.and_then(|()| self.lane.receive(&goes_on)) {
                Ok(Answer::Reply { reply, .. }) => self.is_stuck = reply.key() == 1,
                Err(Broken::Abandoned) => {
                    process.kill(&format!("it was frozen for more than its limit of {limit:?}"));
                }
                _ => process.kill(DAMAGED),
            }
            self.taken = Instant::now();
        }
        self.is_stuck
    }
}
