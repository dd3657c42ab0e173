//! Times kernels and builds, in a process that may be ended when one overruns.
//!
//! Drivers do not say when a kernel really gets the device. But whatever waits, waits for something
//! older. So only the oldest that has been started is charged for the time that passes.

use crate::cl::Event;
use crate::rank;
use crate::sync::Mutex;
use opencl_sys::{CL_QUEUED, CL_RUNNING, CL_SUBMITTED};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::Thread;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Kernel,
    Build,
}

struct Timed<T> {
    work: Weak<T>,
    spent: Duration,
}

struct Watched {
    kernels: VecDeque<Timed<Event>>,
    /// Those that had no other before them, and so need no event to show that they have started.
    lone_kernels: VecDeque<Timed<()>>,
    builds: VecDeque<Timed<()>>,
}

static WATCHED: Mutex<Watched, rank::Watchdog> = Mutex::new(Watched {
    kernels: VecDeque::new(),
    lone_kernels: VecDeque::new(),
    builds: VecDeque::new(),
});
/// Changes only under the lock, which a question to the driver may hold for long.
static TIMING: AtomicBool = AtomicBool::new(false);
static THREAD: OnceLock<Thread> = OnceLock::new();
/// Counts the questions about kernels and the driver's answers, so it is odd while one is open.
static EXCHANGES: AtomicUsize = AtomicUsize::new(0);

/// `overran` must end the process.
pub fn start(limit: Duration, overran: fn(Work) -> !) {
    let tick = (limit / 10).clamp(Duration::from_millis(1), Duration::from_millis(50));

    let backstop = spawn(move || watch_questions(limit, tick, overran));
    let watch = move || loop {
        let start = Instant::now();
        std::thread::sleep(tick);
        // A process that was stopped has run nothing meanwhile.
        let elapsed = start.elapsed().min(4 * tick);
        let mut watched = WATCHED.lock();
        let ask = |event: &Event| {
            EXCHANGES.fetch_add(1, Relaxed);
            backstop.unpark();
            let status = event.status();
            EXCHANGES.fetch_add(1, Relaxed);
            status.ok()
        };
        let lone = oldest(&mut watched.lone_kernels).map(|it| it.charge(elapsed));
        if lone.unwrap_or_else(|| watched.charge_kernel(elapsed, ask)) > limit {
            overran(Work::Kernel);
        }
        if oldest(&mut watched.builds).is_some_and(|it| it.charge(elapsed) > limit) {
            overran(Work::Build);
        }
        if lone.is_none() && watched.kernels.is_empty() && watched.builds.is_empty() {
            TIMING.store(false, Relaxed);
            drop(watched);
            std::thread::park();
        }
    };
    THREAD.get_or_init(|| spawn(watch));
}

/// Mesa's driver gives no status of a kernel while that runs, so an answer may take as long.
fn watch_questions(limit: Duration, tick: Duration, overran: fn(Work) -> !) {
    loop {
        std::thread::park();
        let (question, mut waited) = (EXCHANGES.load(Relaxed), Duration::ZERO);
        while question % 2 == 1 && EXCHANGES.load(Relaxed) == question {
            if waited > limit {
                overran(Work::Kernel);
            }
            std::thread::sleep(tick);
            waited += tick;
        }
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Thread {
    let thread = std::thread::Builder::new().name("kernelbind-watchdog".into()).spawn(work);
    thread.expect("the watchdog cannot start").thread().clone()
}

impl Watched {
    /// Returns all that it has been charged.
    fn charge_kernel(
        &mut self,
        elapsed: Duration,
        ask: impl Fn(&Event) -> Option<i32>,
    ) -> Duration {
        let mut statuses = Vec::new();
        self.kernels.retain(|timed| {
            let status = timed.work.upgrade().and_then(|event| ask(&event)).filter(|&it| it > 0);
            statuses.extend(status);
            status.is_some()
        });
        // Not every driver reports a kernel as running, and Mesa's not even as submitted.
        let oldest = |status| statuses.iter().position(|&it| it == status);
        oldest(CL_RUNNING)
            .or_else(|| oldest(CL_SUBMITTED))
            .or_else(|| oldest(CL_QUEUED))
            .map_or(Duration::ZERO, |index| self.kernels[index].charge(elapsed))
    }
}

/// The oldest work that has not ended.
fn oldest<T>(list: &mut VecDeque<Timed<T>>) -> Option<&mut Timed<T>> {
    while list.pop_front_if(|timed| timed.work.strong_count() == 0).is_some() {}
    list.front_mut()
}

impl<T> Timed<T> {
    fn charge(&mut self, elapsed: Duration) -> Duration {
        self.spent += elapsed;
        self.spent
    }
}

/// Whether a kernel or a build is under way, or was a moment ago.
pub fn is_timing() -> bool {
    TIMING.load(Relaxed)
}

pub(crate) fn is_on() -> bool {
    THREAD.get().is_some()
}

pub(crate) fn watch_kernel(event: &Arc<Event>) {
    watch(event, |watched| &mut watched.kernels);
}

/// The kernel lasts until the result is dropped. None if it may have to wait for another.
pub(crate) fn watch_lone_kernel() -> Option<Arc<()>> {
    let mut watched = WATCHED.lock();
    if oldest(&mut watched.kernels).is_some() || oldest(&mut watched.lone_kernels).is_some() {
        return None;
    }
    drop(watched);
    let kernel = Arc::new(());
    watch(&kernel, |watched| &mut watched.lone_kernels);
    Some(kernel)
}

/// The build lasts until the result is dropped.
pub(crate) fn watch_build() -> Arc<()> {
    let build = Arc::new(());
    watch(&build, |watched| &mut watched.builds);
    build
}

fn watch<T>(work: &Arc<T>, list: fn(&mut Watched) -> &mut VecDeque<Timed<T>>) {
    let Some(thread) = THREAD.get() else { return };
    let mut watched = WATCHED.lock();
    list(&mut watched).push_back(Timed { work: Arc::downgrade(work), spent: Duration::ZERO });
    if !TIMING.swap(true, Relaxed) {
        thread.unpark();
    }
}
