//! What the OpenCL loader calls to put the witness in front of the drivers.

use std::sync::OnceLock;

use crate::cl::{self, Opaque, Status};
use crate::hooks;

/// The dispatch table behind us, and ours.
static TABLES: OnceLock<[Vec<usize>; 2]> = OnceLock::new();

/// The function that the witness stands in front of.
pub fn next(index: usize) -> usize {
    TABLES.get().expect("the loader initialises a layer before it calls it")[0][index]
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    name: u32,
    size: usize,
    value: Opaque,
    size_out: *mut usize,
) -> Status {
    if name != cl::LAYER_API_VERSION {
        return cl::INVALID_VALUE;
    }
    // SAFETY: the loader passes the usual pointers of a query.
    unsafe { cl::answer(&100u32.to_ne_bytes(), size, value, size_out) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    count: u32,
    target: *const usize,
    count_out: *mut u32,
    table_out: *mut *const usize,
) -> Status {
    // SAFETY: the loader passes a table of `count` functions.
    let theirs = unsafe { cl::list(count, target) }.to_vec();
    let mut ours = theirs.clone();
    for hook in hooks::all() {
        let Some(entry) = ours.get_mut(hook.index) else {
            return cl::INVALID_VALUE;
        };
        *entry = hook.function as usize;
    }
    let table = ours.as_ptr();
    // A second loader in the process has other drivers behind it, and is turned away.
    if TABLES.set([theirs, ours]).is_err() {
        return cl::INVALID_VALUE;
    }
    crate::hub::join_if_helper();
    // SAFETY: the loader passes places for both results. The table now lives for ever.
    unsafe {
        cl::put(count_out, count);
        cl::put(table_out, table);
    }
    cl::SUCCESS
}
