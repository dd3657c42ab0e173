//! Reads and sets what a signal does.

use std::ffi::{CStr, c_int, c_void};

use libc::sigaction;

/// The signals that a driver may not take: the JVM's, and the rest of those that LLVM claims.
pub const GUARDED: [c_int; 16] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGILL,
    libc::SIGTRAP,
    libc::SIGABRT,
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGUSR1,
    libc::SIGSEGV,
    libc::SIGUSR2,
    libc::SIGPIPE,
    libc::SIGTERM,
    libc::SIGXCPU,
    libc::SIGXFSZ,
    libc::SIGSYS,
];

pub fn get(signal: c_int) -> sigaction {
    // SAFETY: `sigaction` is plain data, and a null action only queries.
    unsafe {
        let mut action = std::mem::zeroed();
        sigaction(signal, std::ptr::null(), &mut action);
        action
    }
}

/// # Safety
/// The action's handler must match its flags and stay loaded.
pub unsafe fn set(signal: c_int, action: &sigaction) {
    // SAFETY: the caller vouches for the handler.
    unsafe { sigaction(signal, action, std::ptr::null_mut()) };
}

pub fn is_function(action: &sigaction) -> bool {
    ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction)
}

/// Whether the handler is part of the JVM.
pub fn is_jvms(action: &sigaction) -> bool {
    // SAFETY: `dladdr` takes any address, and the name is read only after it has been filled in.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(action.sa_sigaction as *const c_void, &mut info) != 0
            && !info.dli_fname.is_null()
            && CStr::from_ptr(info.dli_fname).to_string_lossy().contains("libjvm.")
    }
}
