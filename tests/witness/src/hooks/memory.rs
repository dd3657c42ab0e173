//! Buffers and images, and the device's memory that they take.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::objects::clReleaseMemObject;
use super::{call, create};
use crate::cl::{self, Handle, Opaque, Status};
use crate::ledger::Kind::{self, Buffer, Context, Image, SubBuffer};
use crate::state::state;

pub const CREATE_BUFFER_NV: &str = "clCreateBufferNV";
/// NVIDIA's own function, or zero.
static REAL_CREATE_BUFFER_NV: AtomicUsize = AtomicUsize::new(0);

/// Makes a buffer or an image, and takes it back if the device is said to have no room for it.
unsafe fn allocate(
    name: &'static str,
    kind: Kind,
    context: Handle,
    flags: u64,
    status: *mut Status,
    driver: impl FnOnce() -> Handle,
) -> Handle {
    // SAFETY: `status` is the application's.
    let handle = unsafe { create(name, kind, Some((Context, context)), status, driver) };
    if handle == 0 {
        return 0;
    }
    let bytes = size_info(clGetMemObjectInfo::next, handle, cl::MEM_SIZE);
    let mut state = state();
    if let Some(object) = state.ledger.objects.get_mut(&handle) {
        object.bytes = bytes;
    }
    let limit = state.disguise.everywhere().and_then(|it| it.allocation);
    let outcome = match limit {
        Some(limit) if bytes > limit => Err(cl::INVALID_BUFFER_SIZE),
        _ if state.faults.lazy && flags & cl::MEM_COPY_HOST_PTR == 0 => Ok(()),
        _ => state.touch(name, handle),
    };
    let Err(refusal) = outcome else {
        if flags & cl::MEM_COPY_HOST_PTR != 0 {
            state.traffic.up += bytes;
        }
        return handle;
    };
    state.ledger.objects.remove(&handle);
    let tally = &mut state.ledger.tallies[kind as usize];
    tally.created = tally.created.saturating_sub(1);
    drop(state);
    // SAFETY: nobody else has seen the object, and `status` is the application's.
    unsafe {
        clReleaseMemObject::next(handle);
        cl::put(status, refusal);
    }
    0
}

type Query = unsafe fn(Handle, u32, usize, Opaque, Opaque) -> Status;

fn size_info(query: Query, memory: Handle, name: u32) -> u64 {
    let mut value = 0usize;
    // SAFETY: the callers have a live object, and ask for a `size_t`.
    unsafe { query(memory, name, size_of::<usize>(), (&raw mut value).cast(), null_mut()) };
    value as u64
}

/// The bytes in one pixel of a live image.
pub fn pixel_size(image: Handle) -> u64 {
    size_info(clGetImageInfo::next, image, cl::IMAGE_ELEMENT_SIZE)
}

/// What to hand out for `clCreateBufferNV`, given the driver's function or zero.
pub fn wrap_create_buffer_nv(real: usize) -> usize {
    if real != 0 {
        REAL_CREATE_BUFFER_NV.store(real, Ordering::Release);
    } else if !state().disguise.nv_buffers {
        return 0;
    }
    create_buffer_nv as CreateBufferNv as usize
}

type CreateBufferNv = unsafe extern "C" fn(Handle, u64, u64, usize, Opaque, *mut Status) -> Handle;

unsafe extern "C" fn create_buffer_nv(
    context: Handle,
    flags: u64,
    nv_flags: u64,
    size: usize,
    host: Opaque,
    status: *mut Status,
) -> Handle {
    let real = REAL_CREATE_BUFFER_NV.load(Ordering::Acquire);
    let in_host = if flags & cl::MEM_USE_HOST_PTR == 0 { cl::MEM_ALLOC_HOST_PTR } else { 0 };
    // SAFETY: the driver's function has this signature, and gets the application's arguments.
    unsafe {
        allocate(CREATE_BUFFER_NV, Buffer, context, flags, status, || {
            match std::mem::transmute::<usize, Option<CreateBufferNv>>(real) {
                Some(real) => real(context, flags, nv_flags, size, host, status),
                None => clCreateBuffer::next(context, flags | in_host, size, host, status),
            }
        })
    }
}

hooks! {
    14 fn clCreateBuffer(
        context: Handle, flags: u64, size: usize, host: Opaque, status: *mut Status,
    ) -> Handle {
        let copied = state().disguise.caching && flags & cl::MEM_USE_HOST_PTR != 0;
        let real = if copied { flags ^ cl::MEM_USE_HOST_PTR | cl::MEM_COPY_HOST_PTR } else { flags };
        allocate(NAME, Buffer, context, flags, status, || next(context, real, size, host, status))
    }

    82 fn clCreateSubBuffer(
        parent: Handle, flags: u64, kind: u32, region: Opaque, status: *mut Status,
    ) -> Handle {
        let driver = || next(parent, flags, kind, region, status);
        create(NAME, SubBuffer, Some((Buffer, parent)), status, driver)
    }

    96 fn clCreateImage(
        context: Handle, flags: u64, format: Opaque, shape: Opaque, host: Opaque,
        status: *mut Status,
    ) -> Handle {
        let driver = || next(context, flags, format, shape, host, status);
        allocate(NAME, Image, context, flags, status, driver)
    }

    19 fn clGetSupportedImageFormats(
        context: Handle, flags: u64, kind: u32, room: u32, to: Opaque, count: Opaque,
    ) -> Status {
        call(NAME, &[(Context, context)], || next(context, flags, kind, room, to, count))
    }

    20 fn clGetMemObjectInfo(it: Handle, name: u32, size: usize, to: Opaque, out: Opaque) -> Status {
        call(NAME, &[(Buffer, it)], || next(it, name, size, to, out))
    }

    21 fn clGetImageInfo(it: Handle, name: u32, size: usize, to: Opaque, out: Opaque) -> Status {
        call(NAME, &[(Image, it)], || next(it, name, size, to, out))
    }

    83 fn clSetMemObjectDestructorCallback(it: Handle, notify: Opaque, data: Opaque) -> Status {
        call(NAME, &[(Buffer, it)], || next(it, notify, data))
    }
}
