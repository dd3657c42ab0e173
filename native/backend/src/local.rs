//! Carries out calls in this process.

use kernelbind_runtime::{
    ALLOCATIONS, Allocation, BINDINGS, Binding, Call, DeviceList, Gate, HostMemory, Mode,
    ProgramInfo, Reply, Result, batch, discover, submit, task,
};
use std::sync::Arc;
use std::time::Duration;

/// # Safety
/// As for [`crate::call`].
pub async unsafe fn call(index: usize, call: Call) -> Result<Reply> {
    let device = || &discover().devices[index];
    // The large futures are boxed, or every call would allocate and move one of their size.
    let reply = match call {
        // SAFETY: passed on to the caller.
        Call::Submit { ref command } => unsafe { Box::pin(submit(device(), command)) }.await,
        Call::Devices {} => {
            let devices = discover().devices.iter().map(|it| it.properties.clone()).collect();
            Ok(Reply::of(&DeviceList { devices, skipped: discover().left_out.clone() }))
        }
        Call::Measure {} => Ok(Reply::of(&device().usage())),
        Call::Room { ref claimant } => Ok(Reply::Key { key: device().room(claimant) as u64 }),
        Call::Trim {} => {
            device().trim();
            Ok(Reply::NOTHING)
        }
        Call::Prepare {} => device().prepare().and_then(done),
        Call::Bind { ref code, timed, claimant } => {
            let binding = Box::pin(Binding::new(device(), code, timed, claimant)).await?;
            Ok(Reply::Key { key: BINDINGS.insert(Gate::new(binding)) })
        }
        Call::Kernels { binding } => {
            Ok(Reply::of(&ProgramInfo { kernels: BINDINGS.enter(binding)?.kernels().to_vec() }))
        }
        Call::BuildLog { binding } => {
            let log = BINDINGS.enter(binding)?.build_log.clone();
            Ok(log.map_or(Reply::NOTHING, |log| Reply::Bytes { bytes: log.into_bytes() }))
        }
        Call::Binary { binding } => Ok(Reply::Bytes { bytes: BINDINGS.enter(binding)?.binary()? }),
        Call::Release { binding, identity } => {
            BINDINGS.enter(binding).map(|it| it.release(identity)).and_then(done)
        }
        Call::Unbind { binding } => {
            task::blocking().await;
            done(BINDINGS.dispose(binding))
        }
        Call::Allocate { contents, claimant } => {
            let allocation = Box::pin(Allocation::new(device(), contents, claimant)).await?;
            Ok(Reply::Key { key: ALLOCATIONS.insert(Arc::new(allocation)) })
        }
        Call::Free { allocation } => done(ALLOCATIONS.remove(allocation)),
        Call::Deliver { slot } => Box::pin(batch::deliver(slot)).await,
        Call::Finish {} => Box::pin(batch::finish()).await,
        Call::Abandon {} => Box::pin(batch::abandon()).await,
        Call::Wakeups {} => {
            let mut patience = Duration::from_millis(50);
            let next = || task::next_woken(|_| true, std::mem::take(&mut patience));
            Ok(Reply::of(&std::iter::from_fn(next).collect::<Vec<_>>()))
        }
        Call::Resume {} => unreachable!("a pending call is polled again"),
    };
    if lets_go(&call) {
        device().disposed();
    }
    reply
}

/// Whether it may leave something idle that was in use before it.
pub fn lets_go(call: &Call) -> bool {
    matches!(call, Call::Unbind { .. } | Call::Free { .. } | Call::Finish {} | Call::Abandon {})
        || matches!(call, Call::Submit { command } if command.mode == Mode::Background)
}

fn done<T>(_: T) -> Result<Reply> {
    Ok(Reply::NOTHING)
}

pub fn host_memory(allocation: u64) -> Result<Arc<HostMemory>> {
    Ok(ALLOCATIONS.get(allocation)?.memory().expect("it is a host array").clone())
}
