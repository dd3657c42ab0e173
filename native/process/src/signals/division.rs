//! Shares `SIGFPE` between the JVM and a driver.
//!
//! The JVM turns the signal into `ArithmeticException`. A CPU driver steps over the instruction, as
//! a kernel's integer division by zero must not trap. The driver would step over Java's divisions
//! too, so the JVM is asked first. Until a driver offers a handler, the signal is left alone.

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::sync::atomic::{AtomicUsize, Ordering};

use libc::{SA_RESETHAND, SA_RESTART, SA_SIGINFO, SIGFPE, sigaction, siginfo_t};

use super::action;
use crate::library::Library;

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
/// `JVM_handle_linux_signal`. The last argument says whether to abort on a signal it does not know.
type JvmHandler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void, c_int) -> c_int;

/// A [`JvmHandler`], or zero when the JVM sees the signal before we do.
static JVM: AtomicUsize = AtomicUsize::new(0);
/// The driver's [`Handler`], or zero.
static DRIVER: AtomicUsize = AtomicUsize::new(0);
/// The [`Handler`] that the dispatcher displaced, or zero.
static DISPLACED: AtomicUsize = AtomicUsize::new(0);

pub fn is_dispatcher(action: &sigaction) -> bool {
    action.sa_sigaction == dispatch as Handler as usize
}

/// The action that a driver is told is in force. It passes on to it what it does not handle.
pub fn visible() -> sigaction {
    match DRIVER.load(Ordering::Acquire) {
        0 => calling(give_up as Handler as usize),
        driver => calling(driver),
    }
}

/// Takes note of a handler that a driver wants for `SIGFPE`.
pub fn offer(wanted: &sigaction) {
    // Only a lasting handler that gets the context can resume a kernel. LLVM's only report crashes.
    let resumes = wanted.sa_flags & (SA_SIGINFO | SA_RESETHAND) == SA_SIGINFO;
    if resumes && action::is_function(wanted) && wanted.sa_sigaction != give_up as Handler as usize
    {
        DRIVER.store(wanted.sa_sigaction, Ordering::Release);
    }
    if DRIVER.load(Ordering::Acquire) != 0 {
        install();
    }
}

fn install() {
    let current = action::get(SIGFPE);
    if is_dispatcher(&current) {
        return;
    }
    // libjsig keeps the JVM's handler in force and hidden, and has it call ours. Asking the JVM
    // again from there would never end.
    // SAFETY: the name is a C string.
    let libjsig =
        !unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"JVM_get_signal_action".as_ptr()) }.is_null();
    if !libjsig || action::is_jvms(&current) {
        let Some(jvm) = Library::jvm().and_then(|it| it.symbol(c"JVM_handle_linux_signal")) else {
            log::warn!("this JVM cannot share SIGFPE: a kernel must not divide an integer by zero");
            return;
        };
        JVM.store(jvm, Ordering::Release);
    }
    if action::is_function(&current) && current.sa_flags & SA_SIGINFO != 0 {
        DISPLACED.store(current.sa_sigaction, Ordering::Release);
    }
    let dispatcher =
        sigaction { sa_mask: current.sa_mask, ..calling(dispatch as Handler as usize) };
    // SAFETY: `dispatch` takes the three arguments of `SA_SIGINFO`, and this copy stays loaded.
    unsafe { action::set(SIGFPE, &dispatcher) };
}

fn calling(handler: usize) -> sigaction {
    // SAFETY: `sigaction` is plain data, and all zeros is an empty mask.
    let mut action: sigaction = unsafe { std::mem::zeroed() };
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action
}

unsafe extern "C" fn dispatch(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: each static holds zero or a function of the type that it documents, in a library
    // that stays loaded, and the arguments are the kernel's.
    unsafe {
        let jvm = transmute::<usize, Option<JvmHandler>>(JVM.load(Ordering::Acquire));
        if jvm.is_none_or(|jvm| jvm(signal, info, context, 0) == 0) {
            let driver = transmute::<usize, Option<Handler>>(DRIVER.load(Ordering::Acquire));
            driver.unwrap_or(give_up)(signal, info, context);
        }
    }
}

/// Lets a signal that nobody wants do what it would have done without us.
unsafe extern "C" fn give_up(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: as in `dispatch`. With the default action back, the instruction traps again.
    unsafe {
        match transmute::<usize, Option<Handler>>(DISPLACED.load(Ordering::Acquire)) {
            Some(displaced) => displaced(signal, info, context),
            None => action::set(signal, &calling(libc::SIG_DFL)),
        }
    }
}
