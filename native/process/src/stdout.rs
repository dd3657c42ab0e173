//! The C library's standard output, which a kernel's `printf` writes to.

/// Sends on what is buffered. Flushing every stream would wait for a thread that reads `stdin`.
pub fn flush() {
    // SAFETY: the C library keeps this stream for the life of the process.
    unsafe { libc::fflush(stream()) };
}

#[cfg(unix)]
unsafe fn stream() -> *mut libc::FILE {
    unsafe extern "C" {
        #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
        static stdout: *mut libc::FILE;
    }
    // SAFETY: the C library sets it before any of our code runs.
    unsafe { stdout }
}

#[cfg(windows)]
unsafe fn stream() -> *mut libc::FILE {
    unsafe extern "C" {
        fn __acrt_iob_func(descriptor: u32) -> *mut libc::FILE;
    }
    // SAFETY: 1 is a standard stream's number.
    unsafe { __acrt_iob_func(1) }
}
