//! Carries out [`Call`]s, in which objects go by keys. `local` gives them to the runtime. For an
//! isolated device, [`isolation`] takes them to a helper process, where `local` does the same.

#[cfg_attr(not(any(target_os = "linux", windows)), path = "no_isolation.rs")]
pub mod isolation;
mod local;

use kernelbind_runtime::task::Task;
use kernelbind_runtime::{Call, Error, FailureKind, HostMemory, Reply, Result, rank, sync::Mutex};
use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Once};

struct Pending(Pin<Box<dyn Future<Output = Result<Reply>>>>);

// SAFETY: one thread at a time polls a call. While it is pending it holds no lock and no pin, and its
// raw pointers are to memory that any thread may use.
unsafe impl Send for Pending {}

static PENDING: Mutex<BTreeMap<u64, Pending>, rank::Jobs> = Mutex::new(BTreeMap::new());

/// `device` is a place in the list of devices, or a number from [`isolation::isolate`].
///
/// # Safety
/// The call's regions must satisfy `Region::new`, on the heap of this task and of each that resumes it.
pub unsafe fn call(device: usize, call: Call, task: &Task) -> Reply {
    // SAFETY: passed on to the caller.
    guarded(|| unsafe { poll(device, call, task) })
}

/// Gives an error or a panic as a reply.
fn guarded(work: impl FnOnce() -> Result<Reply>) -> Reply {
    let (kind, message, status) = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(reply)) => return reply,
        Ok(Err(error)) => (error.kind(), error.to_string(), error.status()),
        Err(panic) => (FailureKind::Internal, describe_panic(&*panic), None),
    };
    Reply::Failure { kind, message, status: status.unwrap_or_default() }
}

unsafe fn poll(device: usize, call: Call, task: &Task) -> Result<Reply> {
    let goes_back = matches!(call, Call::Resume {} | Call::Abandon {});
    let pending = goes_back.then(|| PENDING.lock().remove(&task.ticket)).flatten();
    // SAFETY: passed on to the caller.
    let mut future = unsafe {
        match (call, isolation::device(device)) {
            (Call::Resume {}, _) => pending.ok_or(Error::Disposed("call"))?.0,
            (call, Some(isolated)) => Box::pin(async move { isolated.call(call).await }),
            (call, None) => Box::pin(local::call(device, call)),
        }
    };
    let reply = task.poll(future.as_mut());
    if let Ok(Reply::Pending { .. }) = reply {
        PENDING.lock().insert(task.ticket, Pending(future));
    }
    reply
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

fn describe_panic(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    format!("the native library panicked: {text}")
}
