//! Acts as another native library in the same process would.

use std::ffi::{CString, c_int, c_void};
use std::ptr::null_mut;

unsafe extern "C" {
    static stdin: *mut libc::FILE;
    fn flockfile(stream: *mut libc::FILE);
    fn __cxa_atexit(handler: *const c_void, argument: *mut c_void, library: *mut c_void) -> c_int;
}

pub fn print_at_exit(text: &str) -> Option<()> {
    let text = CString::new(text).ok()?.into_raw();
    // SAFETY: `puts` takes the one pointer that a handler is given, and the text is never freed.
    (unsafe { __cxa_atexit(libc::puts as _, text.cast(), null_mut()) } == 0).then_some(())
}

pub fn become_user(user: u32) -> Option<()> {
    // SAFETY: it takes only a number.
    (unsafe { libc::setuid(user) } == 0).then_some(())
}

pub fn hold_stdin() {
    let (locked, wait) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        // SAFETY: the C library keeps this stream for the life of the process.
        unsafe { flockfile(stdin) };
        _ = locked.send(());
        loop {
            std::thread::park();
        }
    });
    _ = wait.recv();
}
