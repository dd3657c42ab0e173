//! Redirects the imports through which drivers take over the process.

use std::ffi::c_int;

use libc::sigaction;
use parking_lot::Mutex;

use super::action::{self, GUARDED};
use super::division;
use crate::resident::library::Library;

/// How the files start that are, or contain, LLVM or a CPU driver. A GPU driver proper is left
/// alone, as it may have a real use for a signal.
const INTRUSIVE: [&str; 10] = [
    "libLLVM",
    "libclang",
    "libpocl",
    "libintelocl",
    "libcommon_clang",
    "libopencl-clang",
    "liboclgrind",
    "libMesaOpenCL",
    "libRusticlOpenCL",
    "libamd_comgr",
];

/// Redirects the libraries that have been loaded since the last call: their exit handlers and known
/// faults always, their signal handlers if `signals` is set.
pub fn redirect_new(signals: bool) {
    static DONE: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let mut done = DONE.lock();
    let new = Library::matching(|it| {
        !done.contains(&it.base) && INTRUSIVE.iter().any(|name| it.is_named(name))
    });
    for library in new.into_iter().filter_map(Library::pin) {
        log::debug!("shielding the JVM from {}", library.path().display());
        crate::exit::stay_ahead_of(&library);
        crate::pocl::mend(&library);
        if signals {
            // SAFETY: the stub has the signature of `sigaction`, and this copy is resident.
            unsafe { library.redirect(c"sigaction", sigaction_stub as *const (), None) };
        }
        done.push(library.base);
    }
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
