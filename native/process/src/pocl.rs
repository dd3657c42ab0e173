//! Keeps PoCL from aborting when one kernel runs on several threads at once.
//!
//! PoCL keeps variants of a kernel's machine code, for wider ranges and for offsets, and counts
//! each one's users. Before version 6 a launch that ends counts down whichever variant was fetched
//! last, and an assertion ends the process if that one has no users. So a launch counts down only
//! if nothing has been fetched since its own variant. Otherwise the variant is never unloaded.

use std::ffi::{CStr, c_int};
use std::mem::transmute;
use std::sync::OnceLock;

use parking_lot::Mutex;

use crate::library::{Library, Pinned};

const FETCH: &CStr = c"pocl_check_kernel_dlhandle_cache";
const RELEASE: &CStr = c"pocl_release_dlhandle_cache";
/// The minor number of `libpocl.so.2` in PoCL 5.
const LAST_AFFECTED: u32 = 12;

type Fetch = unsafe extern "C" fn(usize, c_int, c_int);
type Release = unsafe extern "C" fn(usize);

static REAL: OnceLock<(Fetch, Release)> = OnceLock::new();
/// The command that fetched last.
static LATEST: Mutex<usize> = Mutex::new(0);

/// Does nothing unless `library` is a device of an affected PoCL.
pub fn mend(library: &Pinned) {
    let (Some(fetch), Some(release)) = (library.symbol(FETCH), library.symbol(RELEASE)) else {
        return;
    };
    let minor = Library::containing(fetch).and_then(|core| {
        let file = core.path().canonicalize().ok()?;
        let version = file.file_name()?.to_str()?.strip_prefix("libpocl.so.2.")?;
        version.split('.').next()?.parse::<u32>().ok()
    });
    if minor.is_none_or(|minor| minor > LAST_AFFECTED) {
        return;
    }
    // SAFETY: these versions give the functions these signatures, and the library is pinned.
    let real = REAL.get_or_init(|| unsafe {
        (transmute::<usize, Fetch>(fetch), transmute::<usize, Release>(release))
    });
    if real.0 as usize == fetch {
        // SAFETY: the stubs have the same signatures, and this copy stays loaded.
        unsafe {
            library.redirect(RELEASE, release_stub as Release as _, None);
            library.redirect(FETCH, fetch_stub as Fetch as _, None);
        }
    }
}

unsafe extern "C" fn fetch_stub(command: usize, users: c_int, specialise: c_int) {
    let mut latest = LATEST.lock();
    *latest = command;
    if let Some((fetch, _)) = REAL.get() {
        // SAFETY: these are the caller's own arguments.
        unsafe { fetch(command, users, specialise) }
    }
}

unsafe extern "C" fn release_stub(command: usize) {
    let latest = LATEST.lock();
    if let Some((_, release)) = REAL.get().filter(|_| *latest == command) {
        // SAFETY: this is the caller's own argument.
        unsafe { release(command) }
    }
}
