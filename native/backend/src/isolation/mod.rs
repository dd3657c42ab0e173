//! Isolated devices, whose driver runs in a helper process.
//!
//! | Side | Module | Job |
//! |---|---|---|
//! | Ours | `device` | Translates keys and regions, and keeps bindings from one helper to the next |
//! | Ours | `supervisor` | Starts, replaces and ends helpers |
//! | Ours | `helper`, `process` | One helper: its calls, and its process |
//! | Ours | `vigil` | Ends a helper that does not start, or has frozen |
//! | Both | `lane`, `messages`, `arena` | Shared memory, and messages through it |
//! | Helper | `server` | Runs the calls, with all its host memory in the shared memory |
//! | Both | `os` | All that is particular to a system |
//!
//! The helper reaches the caller's memory only by asking for it, as a `ManagedHeap`. So the runtime
//! there chooses its ways of transfer as it does anywhere.

mod arena;
mod device;
mod helper;
mod lane;
mod messages;
mod os;
mod process;
mod server;
mod supervisor;
mod vigil;

use device::Isolated;
use kernelbind_runtime::Restart;
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use supervisor::{LIBRARY, RESTARTS};

/// Numbers from here on are those of isolated devices.
const FIRST: usize = 1 << 16;

static DEVICES: RwLock<BTreeMap<usize, Arc<Isolated>>> = RwLock::new(BTreeMap::new());

/// Gives the number of a new device, which is the one at `index` in a helper of its own. The first
/// call must bring the library. A limit of zero is none.
pub fn isolate(index: usize, limit: Duration, library: Option<Vec<u8>>) -> Option<usize> {
    static NEXT: AtomicUsize = AtomicUsize::new(FIRST);
    _ = library.map(|bytes| LIBRARY.set(bytes));
    let number = NEXT.fetch_add(1, Relaxed);
    DEVICES.write().insert(number, Isolated::new(index, limit));
    Some(number)
}

/// Ends an isolated device that nothing can reach any more.
pub fn forget(device: usize) {
    let forgotten = DEVICES.write().remove(&device);
    drop(forgotten);
}

/// The oldest restart that nobody has taken yet.
pub fn take_restart() -> Option<Restart> {
    RESTARTS.lock().pop_front()
}

pub(crate) fn device(number: usize) -> Option<Arc<Isolated>> {
    // What is released after its device has been forgotten finds a device with nothing open.
    (number >= FIRST).then(|| {
        DEVICES.read().get(&number).cloned().unwrap_or_else(|| Isolated::new(0, Duration::ZERO))
    })
}
