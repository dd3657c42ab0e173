//! The thread that drains the idle caches. It runs only while some device has a context.

use crate::{Device, discover, settings};
use parking_lot::Mutex;
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_millis(250);
/// Without lingering, disposal drains; open bindings still keep their memory between calls.
const SHORTEST_IDLE: Duration = Duration::from_millis(250);

static RUNNING: Mutex<bool> = Mutex::new(false);

/// To be called after a context has been put in its device's slot.
pub(crate) fn ensure_running() {
    let mut running = RUNNING.lock();
    if !*running {
        let thread = std::thread::Builder::new().name("kernelbind-reaper".into()).spawn(run);
        *running = thread.inspect_err(|error| log::warn!("no reaper thread: {error}")).is_ok();
    }
}

fn run() {
    let devices = &discover().devices;
    loop {
        std::thread::sleep(PERIOD);
        if let Some(before) = Instant::now().checked_sub(settings::linger().max(SHORTEST_IDLE)) {
            devices.iter().for_each(|device| device.sweep(Some(before)));
        }
        let mut running = RUNNING.lock();
        if !devices.iter().any(Device::has_context) {
            crate::transfer::dismiss_team();
            *running = false;
            return;
        }
    }
}
