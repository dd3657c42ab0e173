//! Keeps drivers away from the JVM's signal handlers.
//!
//! CPU drivers, and the LLVM inside them, replace the handlers that the JVM needs for null checks,
//! safepoints and integer division. Putting the handlers back afterwards is too late for a busy
//! JVM. So on Linux the drivers are loaded early and their `sigaction` is pointed at a stub
//! ([`drivers`]). The one handler that a driver does need, which lets a kernel divide by zero, runs
//! behind the JVM's ([`division`]). Whatever gets past the stub, and everything on other Unix
//! systems, is put back afterwards ([`restore`]). Windows has no such handlers.

use std::sync::atomic::{AtomicBool, Ordering};

#[cfg(unix)]
mod action;
#[cfg(target_os = "linux")]
mod division;
#[cfg(target_os = "linux")]
mod drivers;
#[cfg(unix)]
mod restore;
#[cfg(target_os = "linux")]
mod vendors;

static ENABLED: AtomicBool = AtomicBool::new(true);

/// Lets drivers do as they like with signals. It does not undo an earlier [`shielded`].
pub fn disable() {
    ENABLED.store(false, Ordering::Relaxed);
}

/// Runs `work`, in which a driver may start up, and keeps the JVM's signal handlers and its exit
/// safe from that driver. Any number of threads may call it; no lock is held while `work` runs.
#[cfg(unix)]
pub fn shielded(work: &mut dyn FnMut()) {
    let signals = ENABLED.load(Ordering::Relaxed);
    let prepare = || {
        #[cfg(target_os = "linux")]
        drivers::redirect_new(signals);
        crate::exit::move_to_front();
    };
    let _busy = crate::exit::Busy::enter();
    let _restore = signals.then(restore::Guard::new);
    // Loading a driver already runs its code, so an exit must be safe before that.
    crate::exit::move_to_front();
    #[cfg(target_os = "linux")]
    if signals {
        vendors::preload();
    }
    prepare();
    work();
    prepare();
}

/// Runs `work`.
#[cfg(not(unix))]
pub fn shielded(work: &mut dyn FnMut()) {
    work();
}
