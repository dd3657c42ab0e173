//! Reference counting for every kind of object, and contexts, queues and samplers.

use super::{call, create};
use crate::cl::{self, Handle, Opaque, Status};
use crate::ledger::Kind::{Buffer, Context, Event, Kernel, Program, Queue, Sampler};
use crate::ledger::Use;
use crate::state::state;

unsafe fn retain(name: &'static str, object: Use, next: unsafe fn(Handle) -> Status) -> Status {
    // SAFETY: `call` has found the object alive.
    let status = call(name, &[object], || unsafe { next(object.1) });
    if status == cl::SUCCESS {
        state().ledger.retain(object.1);
    }
    status
}

/// A fault changes only what a release reports, since its caller has no way to try again.
unsafe fn release(name: &'static str, object: Use, next: unsafe fn(Handle) -> Status) -> Status {
    let mut state = state();
    let fault = match state.inspect(name, &[object]) {
        Ok(fault) => fault,
        Err(dead) => return dead,
    };
    // The ledger goes first, because the driver may reuse the address at once.
    let faults = state.faults_ever;
    state.ledger.release(object.1, faults);
    drop(state);
    // SAFETY: the object was alive, and this reference has kept it so.
    let status = unsafe { next(object.1) };
    fault.map_or(status, |it| it.status)
}

hooks! {
    6 fn clRetainContext(it: Handle) -> Status { retain(NAME, (Context, it), next) }
    7 fn clReleaseContext(it: Handle) -> Status { release(NAME, (Context, it), next) }
    10 fn clRetainCommandQueue(it: Handle) -> Status { retain(NAME, (Queue, it), next) }
    11 fn clReleaseCommandQueue(it: Handle) -> Status { release(NAME, (Queue, it), next) }
    17 fn clRetainMemObject(it: Handle) -> Status { retain(NAME, (Buffer, it), next) }
    18 fn clReleaseMemObject(it: Handle) -> Status { release(NAME, (Buffer, it), next) }
    23 fn clRetainSampler(it: Handle) -> Status { retain(NAME, (Sampler, it), next) }
    24 fn clReleaseSampler(it: Handle) -> Status { release(NAME, (Sampler, it), next) }
    28 fn clRetainProgram(it: Handle) -> Status { retain(NAME, (Program, it), next) }
    29 fn clReleaseProgram(it: Handle) -> Status { release(NAME, (Program, it), next) }
    36 fn clRetainKernel(it: Handle) -> Status { retain(NAME, (Kernel, it), next) }
    37 fn clReleaseKernel(it: Handle) -> Status { release(NAME, (Kernel, it), next) }
    43 fn clRetainEvent(it: Handle) -> Status { retain(NAME, (Event, it), next) }
    44 fn clReleaseEvent(it: Handle) -> Status { release(NAME, (Event, it), next) }

    4 fn clCreateContext(
        properties: Opaque, count: u32, devices: Opaque, notify: Opaque, data: Opaque,
        status: *mut Status,
    ) -> Handle {
        let driver = || next(properties, count, devices, notify, data, status);
        create(NAME, Context, None, status, driver)
    }

    5 fn clCreateContextFromType(
        properties: Opaque, kind: u64, notify: Opaque, data: Opaque, status: *mut Status,
    ) -> Handle {
        create(NAME, Context, None, status, || next(properties, kind, notify, data, status))
    }

    8 fn clGetContextInfo(it: Handle, name: u32, size: usize, to: Opaque, out: Opaque) -> Status {
        call(NAME, &[(Context, it)], || next(it, name, size, to, out))
    }

    9 fn clCreateCommandQueue(
        context: Handle, device: Handle, properties: u64, status: *mut Status,
    ) -> Handle {
        let driver = || next(context, device, properties, status);
        create(NAME, Queue, Some((Context, context)), status, driver)
    }

    123 fn clCreateCommandQueueWithProperties(
        context: Handle, device: Handle, properties: Opaque, status: *mut Status,
    ) -> Handle {
        let driver = || next(context, device, properties, status);
        create(NAME, Queue, Some((Context, context)), status, driver)
    }

    12 fn clGetCommandQueueInfo(
        it: Handle, name: u32, size: usize, to: Opaque, out: Opaque,
    ) -> Status {
        call(NAME, &[(Queue, it)], || next(it, name, size, to, out))
    }

    22 fn clCreateSampler(
        context: Handle, normalized: u32, addressing: u32, filter: u32, status: *mut Status,
    ) -> Handle {
        let driver = || next(context, normalized, addressing, filter, status);
        create(NAME, Sampler, Some((Context, context)), status, driver)
    }

    25 fn clGetSamplerInfo(it: Handle, name: u32, size: usize, to: Opaque, out: Opaque) -> Status {
        call(NAME, &[(Sampler, it)], || next(it, name, size, to, out))
    }
}
