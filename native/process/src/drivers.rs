//! Redirects the imports through which drivers take over the process.

use parking_lot::Mutex;

use crate::library::Library;
use crate::{Guards, exit, oclgrind, pocl, signals};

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

/// Redirects the libraries that have been loaded since the last call.
pub fn redirect_new(guards: Guards) {
    static DONE: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let mut done = DONE.lock();
    let new = Library::matching(|it| {
        !done.contains(&it.base) && INTRUSIVE.iter().any(|name| it.is_named(name))
    });
    for library in new.into_iter().filter_map(Library::pin) {
        log::debug!("shielding the JVM from {}", library.path().display());
        pocl::mend(&library);
        oclgrind::listen(&library);
        if guards.exit {
            exit::stay_ahead_of(&library);
        }
        if guards.signals {
            signals::stub::install(&library);
        }
        done.push(library.base);
    }
}
