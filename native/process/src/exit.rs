//! Lets the process exit at any moment.
//!
//! `exit` runs the drivers' static destructors while other threads may still be compiling or
//! launching, and those threads then crash. So a handler of ours runs first. It refuses new work,
//! waits for the drivers to go idle, and lets the exit go on. Only if they are still busy
//! after [`PATIENCE`] does it end the process there, with its status and with C's streams flushed,
//! and then the remaining exit handlers do not run.
//!
//! That last step needs glibc, and other Unix systems only wait. Windows stops all other threads
//! before it runs any destructor.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub const PATIENCE: Duration = Duration::from_secs(2);

/// The number of [`Busy`] values, with [`EXITING`] on top.
static STATE: AtomicUsize = AtomicUsize::new(0);
const EXITING: usize = 1 << (usize::BITS - 1);

static FINISH_QUEUES: OnceLock<fn()> = OnceLock::new();

/// Gives the function that waits for all queued commands. It runs once no [`Busy`] is left, and
/// must not ask for one.
pub fn finish_queues_with(finish: fn()) {
    FINISH_QUEUES.get_or_init(|| finish);
}

/// Whether any thread is in a driver just now.
pub fn is_busy() -> bool {
    STATE.load(Ordering::Relaxed) != 0
}

/// Held for the length of a call into a driver.
#[derive(Debug)]
#[must_use]
pub struct Busy(());

impl Busy {
    /// Never returns once the process has begun to exit.
    #[inline]
    pub fn enter() -> Busy {
        if STATE.fetch_add(1, Ordering::Acquire) & EXITING != 0 {
            STATE.fetch_sub(1, Ordering::Release);
            loop {
                std::thread::sleep(Duration::from_secs(3600));
            }
        }
        Busy(())
    }
}

impl Drop for Busy {
    #[inline]
    fn drop(&mut self) {
        STATE.fetch_sub(1, Ordering::Release);
    }
}

/// Stops new work, and tells the first caller whether the drivers failed to go idle.
#[cfg(unix)]
fn stays_busy() -> bool {
    if STATE.fetch_or(EXITING, Ordering::AcqRel) & EXITING != 0 {
        return false;
    }
    let (rested, wait) = std::sync::mpsc::channel();
    let _ = std::thread::Builder::new().spawn(move || {
        while STATE.load(Ordering::Acquire) != EXITING {
            std::thread::sleep(Duration::from_millis(1));
        }
        FINISH_QUEUES.get().inspect(|finish| finish());
        rested.send(())
    });
    wait.recv_timeout(PATIENCE).is_err()
}

/// Puts our exit handler ahead of those registered so far.
///
/// A registration cannot be taken back, and drivers make theirs early, so only the first calls act.
#[cfg(unix)]
pub(crate) fn move_to_front() {
    static LEFT: AtomicUsize = AtomicUsize::new(64);
    if LEFT.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok() {
        handler::register();
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) use handler::stay_ahead_of;

/// Without glibc's `on_exit` there is no handler worth keeping ahead.
#[cfg(all(target_os = "linux", not(target_env = "gnu")))]
pub(crate) fn stay_ahead_of(_: &crate::library::Pinned) {}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod handler {
    use std::ffi::{c_int, c_void};
    use std::mem::transmute;
    use std::ptr::null_mut;
    use std::sync::Once;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use crate::library::{Library, Pinned};

    type Exit = unsafe extern "C" fn(c_int) -> !;
    type AtExit = unsafe extern "C" fn(*mut c_void, *mut c_void, *mut c_void) -> c_int;

    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
        fn __cxa_atexit(
            destructor: *mut c_void,
            object: *mut c_void,
            library: *mut c_void,
        ) -> c_int;
        fn fcloseall() -> c_int;
    }

    static FORMER_EXIT: AtomicUsize = AtomicUsize::new(0);
    static FORMER_AT_EXIT: AtomicUsize = AtomicUsize::new(0);

    /// `System.exit` and `halt` reach us through the JVM's import of `exit`, before any handler,
    /// even those of a compiler that a driver is loading just then. The handler is for the other
    /// ways out, such as the end of `main`.
    pub fn register() {
        static JVM: Once = Once::new();
        JVM.call_once(|| {
            if let Some(jvm) = Library::jvm() {
                // SAFETY: the stub has the signature of `exit`, and this copy stays loaded.
                unsafe { jvm.redirect(c"exit", exit_stub as Exit as _, Some(&FORMER_EXIT)) };
            }
        });
        // SAFETY: the handler ignores its argument, and this copy stays loaded.
        unsafe { on_exit(leave_if_busy, null_mut()) };
    }

    /// Follows each destructor that `driver` registers from now on with our handler. Compilers
    /// register some in the middle of their first build. Call it once for each library.
    pub fn stay_ahead_of(driver: &Pinned) {
        // SAFETY: the stub has the signature of `__cxa_atexit`, and this copy stays loaded.
        unsafe {
            driver.redirect(c"__cxa_atexit", at_exit_stub as AtExit as _, Some(&FORMER_AT_EXIT))
        };
    }

    extern "C" fn leave_if_busy(status: c_int, _: *mut c_void) {
        if super::stays_busy() {
            // SAFETY: these are the last two steps of `exit` itself.
            unsafe {
                fcloseall();
                libc::_exit(status);
            }
        }
    }

    unsafe extern "C" fn exit_stub(status: c_int) -> ! {
        leave_if_busy(status, null_mut());
        // SAFETY: the former target of an import of `exit` has its signature.
        unsafe {
            transmute::<usize, Option<Exit>>(FORMER_EXIT.load(Ordering::Acquire))
                .unwrap_or(libc::exit)(status)
        }
    }

    unsafe extern "C" fn at_exit_stub(
        destructor: *mut c_void,
        object: *mut c_void,
        library: *mut c_void,
    ) -> c_int {
        // SAFETY: the former target of an import of `__cxa_atexit` has its signature, and gets the
        // caller's arguments. Our handler ignores its own.
        unsafe {
            let former = transmute::<usize, Option<AtExit>>(FORMER_AT_EXIT.load(Ordering::Acquire));
            let result = former.unwrap_or(__cxa_atexit)(destructor, object, library);
            on_exit(leave_if_busy, null_mut());
            result
        }
    }
}

#[cfg(all(unix, not(all(target_os = "linux", target_env = "gnu"))))]
mod handler {
    pub fn register() {
        // SAFETY: this copy stays loaded, so the handler stays valid.
        unsafe { libc::atexit(wait_for_work) };
    }

    extern "C" fn wait_for_work() {
        super::stays_busy();
    }
}
