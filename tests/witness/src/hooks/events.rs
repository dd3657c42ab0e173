//! Waiting, and what events report.

use super::{call, create};
use crate::cl::{self, Handle, Opaque, Status};
use crate::ledger::Kind::{Context, Event, Queue};
use crate::ledger::Use;
use crate::state::state;

/// A call through which the application learns that work has ended. If it meets a lasting fault the
/// application may take the device for dead, so `drain` first makes sure that nothing still runs.
fn wait(
    name: &'static str,
    uses: &[Use],
    drain: impl FnOnce() -> Status,
    driver: impl FnOnce() -> Status,
) -> Status {
    let Err(refusal) = state().admit(name, uses) else {
        return driver();
    };
    if refusal.lasting {
        drain();
    }
    refusal.status
}

type Notify = unsafe extern "C" fn(Handle, Status, Opaque);

/// A callback on an event whose command is said to fail.
struct Failing {
    notify: Notify,
    data: Opaque,
    error: Status,
}

unsafe extern "C" fn notify_failure(event: Handle, _: Status, failing: Opaque) {
    // SAFETY: this is the box that was registered, and the driver calls back once.
    unsafe {
        let failing = Box::from_raw(failing.cast::<Failing>());
        (failing.notify)(event, failing.error, failing.data);
    }
}

hooks! {
    46 fn clFlush(queue: Handle) -> Status {
        call(NAME, &[(Queue, queue)], || next(queue))
    }

    47 fn clFinish(queue: Handle) -> Status {
        wait(NAME, &[(Queue, queue)], || next(queue), || next(queue))
    }

    41 fn clWaitForEvents(count: u32, list: *const Handle) -> Status {
        let events = cl::list(count, list);
        let uses: Vec<Use> = events.iter().map(|&event| (Event, event)).collect();
        wait(NAME, &uses, || next(count, list), || match next(count, list) {
            cl::SUCCESS if state().any_failed(events) => {
                cl::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
            }
            status => status,
        })
    }

    42 fn clGetEventInfo(
        event: Handle, name: u32, size: usize, to: *mut Status, out: Opaque,
    ) -> Status {
        wait(NAME, &[(Event, event)], || clWaitForEvents::next(1, &event), || {
            let status = next(event, name, size, to, out);
            if status == cl::SUCCESS
                && name == cl::EVENT_COMMAND_EXECUTION_STATUS
                && !to.is_null()
                && to.read_unaligned() == cl::SUCCESS
                && let Some(error) = state().error_of(event)
            {
                cl::put(to, error);
            }
            status
        })
    }

    45 fn clGetEventProfilingInfo(
        event: Handle, name: u32, size: usize, to: Opaque, out: Opaque,
    ) -> Status {
        call(NAME, &[(Event, event)], || {
            if state().any_failed(&[event]) {
                return cl::PROFILING_INFO_NOT_AVAILABLE;
            }
            let (status, time) = (next(event, name, size, to, out), to.cast::<u64>());
            if let Some(tick) = state().disguise.tick.filter(|_| status == cl::SUCCESS && !to.is_null()) {
                cl::put(time, time.read_unaligned() / tick);
            }
            status
        })
    }

    81 fn clSetEventCallback(
        event: Handle, when: Status, notify: Option<Notify>, data: Opaque,
    ) -> Status {
        call(NAME, &[(Event, event)], || {
            let (Some(error), Some(notify)) = (state().error_of(event), notify) else {
                return next(event, when, notify, data);
            };
            let failing = Box::into_raw(Box::new(Failing { notify, data, error }));
            let status = next(event, when, Some(notify_failure), failing.cast());
            if status != cl::SUCCESS {
                drop(Box::from_raw(failing));
            }
            status
        })
    }

    84 fn clCreateUserEvent(context: Handle, status: *mut Status) -> Handle {
        create(NAME, Event, Some((Context, context)), status, || next(context, status))
    }

    85 fn clSetUserEventStatus(event: Handle, status: Status) -> Status {
        call(NAME, &[(Event, event)], || next(event, status))
    }
}
