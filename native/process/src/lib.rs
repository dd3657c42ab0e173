//! Shares a process with OpenCL drivers, which behave as if they had it to themselves.
//!
//! | Module | Keeps a driver from |
//! |---|---|
//! | `signals` | replacing the JVM's signal handlers |
//! | [`exit`] | crashing the process as it exits |
//! | [`stay_loaded`] | calling into a library that the JVM has unloaded |
//! | `pocl`, `stacks`, [`maps`] | aborting, where PoCL would |
//! | [`oclgrind`] | keeping a kernel's faults to itself |
//!
//! `library` and `imports` are the means: they find a loaded library, and redirect its calls.
//! `loader` starts another process that finds the same drivers.

#[cfg(target_os = "linux")]
mod drivers;
pub mod exit;
#[cfg(target_os = "linux")]
mod imports;
#[cfg(target_os = "linux")]
mod library;
#[cfg(target_os = "linux")]
pub mod loader;
pub mod maps;
pub mod oclgrind;
#[cfg(target_os = "linux")]
mod pocl;
#[cfg(unix)]
mod signals;
#[cfg(target_os = "linux")]
mod stacks;
pub mod stay_loaded;
pub mod stdout;
#[cfg(target_os = "linux")]
mod vendors;

use std::path::PathBuf;
use std::sync::OnceLock;

/// Which parts of the process are guarded against drivers. By default none is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Guards {
    pub signals: bool,
    pub exit: bool,
}

static GUARDS: OnceLock<Guards> = OnceLock::new();

/// Must come before any driver starts. The first choice stands.
pub fn guard(guards: Guards) {
    GUARDS.get_or_init(|| guards);
}

/// Runs `work`, in which a driver may start up. Any number of threads may call it at once.
#[cfg(unix)]
pub fn starting_driver<T>(work: impl FnOnce() -> T) -> T {
    let guards = *GUARDS.get_or_init(Guards::default);
    let prepare = || {
        #[cfg(target_os = "linux")]
        drivers::redirect_new(guards);
        if guards.exit {
            exit::move_to_front();
        }
    };

    let _restore = guards.signals.then(signals::Restore::new);
    // Loading a driver already runs its code, so an exit must be safe before that.
    prepare();
    #[cfg(target_os = "linux")]
    let _stacks = {
        vendors::preload();
        stacks::Enlarged::for_pocl()
    };
    prepare();
    let result = work();
    prepare();
    result
}

/// Runs `work`. Windows has no signal handlers, and stops other threads before it exits.
#[cfg(not(unix))]
pub fn starting_driver<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// The library that provides OpenCL to the whole process, if one does. Tools such as Oclgrind
/// preload theirs. A loader that is opened beside it would mix its handles with theirs.
pub fn preloaded_opencl() -> Option<PathBuf> {
    #[cfg(target_os = "linux")]
    {
        // SAFETY: the name is a C string.
        let function = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"clGetPlatformIDs".as_ptr()) };
        library::Library::containing(function as usize).map(|library| library.path().into())
    }
    #[cfg(not(target_os = "linux"))]
    None
}
