//! The thread that releases idle objects. It runs only while some device has a context.

use crate::memory::parallel;
use crate::sync::Mutex;
use crate::{rank, settings};
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_millis(250);
/// Even with no lingering, an open binding keeps its memory this long between calls.
const SHORTEST_IDLE: Duration = Duration::from_millis(250);

/// What the reaper needs of a device.
pub(super) trait Sweep: Sync {
    /// Releases what has been idle since `before`, or all that is idle.
    fn sweep(&self, before: Option<Instant>);

    fn has_context(&self) -> bool;
}

struct Reaper {
    devices: Vec<&'static dyn Sweep>,
    running: bool,
}

static REAPER: Mutex<Reaper, rank::Reaper> =
    Mutex::new(Reaper { devices: Vec::new(), running: false });

/// To be called once the device has a context.
pub(super) fn watch(device: &'static dyn Sweep) {
    let mut reaper = REAPER.lock();
    if !reaper.devices.iter().any(|&known| std::ptr::addr_eq(known, device)) {
        reaper.devices.push(device);
    }
    if !reaper.running {
        let thread = std::thread::Builder::new().name("kernelbind-reaper".into()).spawn(run);
        reaper.running =
            thread.inspect_err(|error| log::warn!("no reaper thread: {error}")).is_ok();
    }
}

fn run() {
    loop {
        std::thread::sleep(PERIOD);
        if let Some(before) = Instant::now().checked_sub(settings::linger().max(SHORTEST_IDLE)) {
            let devices = REAPER.lock().devices.clone();
            devices.iter().for_each(|device| device.sweep(Some(before)));
        }
        let mut reaper = REAPER.lock();
        if !reaper.devices.iter().any(|device| device.has_context()) {
            parallel::stop_threads();
            reaper.running = false;
            return;
        }
    }
}
