//! Starts an isolated device's helper when one is needed, and ends it when it is idle or has grown.

use super::helper::{Helper, loss};
use super::messages::Question;
use kernelbind_runtime::{Call, Error, Restart, Result, settings};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

/// Drivers keep something for each program that they build, and only a new process gives that back.
const MOST_BUILDS: usize = 64;
const TICK: Duration = Duration::from_millis(250);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MOST_RESTARTS_KEPT: usize = 4096;

/// The bytes of this library, which is also the helper's program.
pub static LIBRARY: OnceLock<Vec<u8>> = OnceLock::new();
/// One for each helper that has replaced another.
pub static RESTARTS: Mutex<VecDeque<Restart>> = Mutex::new(VecDeque::new());

/// Holds a helper for something that would be lost with it.
#[derive(Clone)]
pub struct Anchor {
    pub helper: Arc<Helper>,
    _counted: Arc<()>,
}

impl Anchor {
    fn is_unused(&self) -> bool {
        Arc::strong_count(&self.helper) == 1 + usize::from(self.helper.is_listened_to())
    }
}

impl Deref for Anchor {
    type Target = Helper;

    fn deref(&self) -> &Helper {
        &self.helper
    }
}

#[derive(Default)]
struct State {
    current: Option<Anchor>,
    /// Why the last helper ended, unless it was idle.
    cause: Option<String>,
    /// The starts that have failed in a row, and until when the last one's error stands.
    failed: Option<(u32, Instant, Error)>,
}

pub struct Supervisor {
    index: usize,
    limit: Duration,
    state: Mutex<State>,
    /// The bindings that are open, which keep a helper as they would a context.
    pub bindings: AtomicUsize,
}

impl Supervisor {
    pub fn new(index: usize, limit: Duration) -> Arc<Self> {
        Arc::new(Self { index, limit, state: Mutex::default(), bindings: 0.into() })
    }

    pub fn running(&self) -> Option<Arc<Helper>> {
        let state = self.state.lock();
        state.current.as_ref().filter(|it| it.check_alive().is_ok()).map(|it| it.helper.clone())
    }

    /// The helper to use, started now if need be.
    pub fn helper(self: &Arc<Self>) -> Result<Anchor> {
        // Dropped after the lock. Calls in flight keep a helper that has been replaced until they end.
        let mut replaced = None;
        let mut state = self.state.lock();
        if let Some(current) = &state.current {
            let has_grown = current.builds.load(Relaxed) >= MOST_BUILDS
                && Arc::strong_count(&current._counted) == 1;
            let cause = current
                .process
                .cause()
                .or(has_grown.then_some("its driver had grown with each program that it built"));
            let Some(cause) = cause else { return Ok(current.clone()) };
            state.cause = Some(cause.to_owned());
            replaced = state.current.take();
        }
        let started = self.start(&mut state);
        drop((state, replaced));
        started
    }

    fn start(self: &Arc<Self>, state: &mut State) -> Result<Anchor> {
        if let Some((_, _, error)) =
            state.failed.as_ref().filter(|(_, until, _)| Instant::now() < *until)
        {
            return Err(error.clone());
        }
        let failures = state.failed.take().map_or(0, |(count, ..)| count);
        let library = LIBRARY.get().expect("the first device has brought it");
        let helper = Helper::start(library, self.index, self.limit).map_err(|why| {
            let error = loss(format!("the device's helper process cannot start: {why}"));
            let until = Instant::now() + FIRST_PAUSE * (1 << failures.min(7));
            state.failed = Some((failures + 1, until, error.clone()));
            error
        })?;
        if let Some(cause) = state.cause.take() {
            let mut restarts = RESTARTS.lock();
            restarts.truncate(MOST_RESTARTS_KEPT);
            restarts.push_back(Restart { device: self.index, cause });
        }
        let (supervisor, watched) = (Arc::downgrade(self), Arc::downgrade(&helper));
        let thread = std::thread::Builder::new().name("kernelbind-idle".into());
        _ = thread
            .spawn(move || watch(&supervisor, &watched))
            .inspect_err(|error| log::warn!("{error}"));
        Ok(state.current.insert(Anchor { helper, _counted: Arc::new(()) }).clone())
    }

    /// Ends the helper if it is dead, or if nothing is open on it.
    pub fn end_if_unused(&self) {
        let mut state = self.state.lock();
        let unused = |it: &mut Anchor| {
            it.check_alive().is_err() || it.is_unused() && self.bindings.load(Relaxed) == 0
        };
        let Some(ended) = state.current.take_if(unused) else { return };
        state.cause = ended.process.cause().map(str::to_owned);
        drop(state);
        if ended.call(Call::Trim {}).is_ok() {
            ended.process.dismiss();
        }
    }
}

fn watch(supervisor: &Weak<Supervisor>, helper: &Weak<Helper>) {
    let (mut calls, mut since, mut shrunk) = (0, Instant::now(), true);
    loop {
        std::thread::sleep(TICK);
        let (Some(supervisor), Some(helper)) = (supervisor.upgrade(), helper.upgrade()) else {
            return;
        };
        if std::mem::replace(&mut calls, helper.calls.load(Relaxed)) != calls {
            (since, shrunk) = (Instant::now(), false);
        }
        // By then the helper has released its own idle memory.
        if since.elapsed() > settings::linger() + 4 * TICK && !std::mem::replace(&mut shrunk, true)
        {
            _ = helper.tell(Question::Shrink);
        }
        let is_dead = helper.check_alive().is_err();
        let is_current = supervisor
            .state
            .lock()
            .current
            .as_ref()
            .is_some_and(|it| Arc::ptr_eq(&it.helper, &helper));
        drop(helper);
        if !is_current {
            return;
        }
        if is_dead || since.elapsed() > settings::linger() {
            supervisor.end_if_unused();
        }
    }
}
