//! One copy of this library serves every class loader.
//!
//! The JVM ties a native library to one class loader and unloads it with that loader. Ours cannot
//! go: signal handlers, exit handlers, driver callbacks and threads point into it. So each loader
//! loads a copy of its own, the oldest copy of a build stays for the life of the process, and the
//! others only forward to it. They touch no thread-local storage and start nothing, so they unload
//! cleanly. Nothing here may log or take a `parking_lot` lock, since both use that storage.
//!
//! Outside Linux every copy stays, which costs its size for each class loader.

use std::ffi::c_void;

#[cfg(target_os = "linux")]
use crate::library;

/// Registers the native methods for the class loader that is loading, given the `JavaVM`.
pub type Register = unsafe extern "system" fn(*mut c_void) -> i32;

/// Returns the function `own` as it lies in the copy that stays, which may be this one.
#[cfg(target_os = "linux")]
pub fn in_lasting_copy(own: Register) -> Register {
    let address = own as usize;
    let Some(this) = library::Library::containing(address) else {
        return own;
    };
    // Load order never changes and the winner never leaves, so racing copies agree without a lock.
    match this.copies().into_iter().find_map(library::Library::pin) {
        // SAFETY: the copy has the same code as this one, so the same function lies at the same
        // distance from its base, and it is relocated and never unloaded.
        Some(lasting) => unsafe {
            std::mem::transmute::<usize, Register>(address - this.base + lasting.base)
        },
        None => own,
    }
}

/// Keeps this copy for the life of the process and returns `own`.
#[cfg(all(unix, not(target_os = "linux")))]
pub fn in_lasting_copy(own: Register) -> Register {
    // SAFETY: `Dl_info` is plain data, and its name is read only after `dladdr` has filled it in.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(own as *const c_void, &mut info) != 0 {
            libc::dlopen(info.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
    own
}

/// Keeps this copy for the life of the process and returns `own`.
#[cfg(windows)]
pub fn in_lasting_copy(own: Register) -> Register {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut *mut c_void) -> i32;
    }
    let mut module = std::ptr::null_mut();
    // SAFETY: with `FROM_ADDRESS` the second argument is only compared with the modules' ranges.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, own as *const c_void, &mut module) };
    own
}
