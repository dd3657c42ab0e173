//! The `sigaction` that drivers are given.

use std::ffi::c_int;

use libc::sigaction;

use super::action::{self, GUARDED};
use super::division;
use crate::library::Pinned;

pub fn install(driver: &Pinned) {
    // SAFETY: the stub has the signature of `sigaction`, and this copy stays loaded.
    unsafe { driver.redirect(c"sigaction", sigaction_stub as *const (), None) };
}

/// Reports success for a guarded signal and installs nothing.
unsafe extern "C" fn sigaction_stub(
    signal: c_int,
    new: *const sigaction,
    old: *mut sigaction,
) -> c_int {
    if !GUARDED.contains(&signal) {
        // SAFETY: these are the caller's own arguments to `sigaction`.
        return unsafe { sigaction(signal, new, old) };
    }
    let divides = signal == libc::SIGFPE;
    let before = if divides { division::visible() } else { action::get(signal) };
    // SAFETY: by the contract of `sigaction`, each pointer is null or valid.
    unsafe {
        if divides && !new.is_null() {
            division::offer(&*new);
        }
        if !old.is_null() {
            old.write(before);
        }
    }
    0
}
