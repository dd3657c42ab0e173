//! Carries out [`Call`]s, in which objects go by keys. `local` gives them to the runtime. For an
//! isolated device, [`isolation`] takes them to a helper process, where `local` does the same.

mod call;
pub mod isolation;
pub mod kept_contexts;
mod local;
mod resolve;
mod tables;

pub use call::{Call, Reply};
use kernelbind_runtime::{HostMemory, ManagedHeap, Result};
use std::any::Any;
use std::sync::{Arc, Once};

/// `device` is a place in the list of devices, or a number from [`isolation::isolate`].
///
/// # Safety
/// The call's regions must satisfy `Region::new`, on this heap.
pub unsafe fn call(device: usize, call: Call, heap: &dyn ManagedHeap) -> Result<Reply> {
    // SAFETY: passed on to the caller.
    unsafe {
        match isolation::device(device) {
            Some(isolated) => isolated.call(call, heap),
            None => local::call(device, call, heap),
        }
    }
}

/// The memory of a host array, as this process sees it.
pub fn host_memory(device: usize, allocation: u64) -> Result<Arc<HostMemory>> {
    match isolation::device(device) {
        Some(isolated) => isolated.host_memory(allocation),
        None => local::host_memory(allocation),
    }
}

/// Nothing is printed unless `KERNELBIND_LOG` asks for it, not even a panic.
pub fn start_logging() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        env_logger::init_from_env(env_logger::Env::new().filter_or("KERNELBIND_LOG", "off"));
        std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    });
}

pub fn describe_panic(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    format!("the native library panicked: {text}")
}
