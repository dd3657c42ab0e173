//! Keeps drivers away from the JVM's signal handlers.
//!
//! CPU drivers, and the LLVM inside them, replace the handlers that the JVM needs for null checks,
//! safepoints and integer division. Putting the handlers back afterwards is too late for a busy
//! JVM. So on Linux the drivers are loaded early and their `sigaction` is pointed at a [`stub`].
//! The one handler that a driver does need, which lets a kernel divide by zero, runs behind the
//! JVM's ([`division`]). Whatever gets past the stub, and everything on other Unix systems, is put
//! back afterwards ([`Restore`]).

mod action;
#[cfg(target_os = "linux")]
mod division;
mod restore;
#[cfg(target_os = "linux")]
pub mod stub;

pub use restore::Restore;
