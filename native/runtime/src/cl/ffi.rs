//! Loads the OpenCL library and calls it. Every call goes through the macros here.

/// Calls an OpenCL function. Evaluates to an error if the library lacks it.
macro_rules! api {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::cl::ffi::library().and_then(|library| {
            let _call = $crate::cl::ffi::enter_driver();
            library.$name($($argument),*).ok_or($crate::error::Error::driver(
                stringify!($name),
                cl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE,
            ))
        })
    };
}

/// Calls a function that returns a status.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        api!($name($($argument),*)).and_then(|status| $crate::cl::ffi::check(stringify!($name), status))
    };
}

/// Calls a function that returns an object and takes a pointer to the status last.
macro_rules! create {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        api!($name($($argument,)* &raw mut status))
            .and_then(|object| $crate::cl::ffi::check(stringify!($name), status).map(|()| object))
    }};
}

/// Asks a `clGet…Info` function for a plain value of fixed size.
macro_rules! value {
    ($type:ty, $name:ident($($argument:expr),*)) => {{
        let mut value = <$type>::default();
        call!($name($($argument,)* size_of::<$type>(), (&raw mut value).cast(), std::ptr::null_mut()))
            .map(|()| value)
    }};
}

/// Asks a `clGet…Info` function for a list of plain values.
macro_rules! list {
    ($type:ty, $name:ident($($argument:expr),*)) => {{
        let mut size = 0usize;
        call!($name($($argument,)* 0, std::ptr::null_mut(), &raw mut size)).and_then(|()| {
            let mut list = vec![<$type>::default(); size.div_ceil(size_of::<$type>())];
            if size > 0 {
                call!($name($($argument,)* size, list.as_mut_ptr().cast(), std::ptr::null_mut()))?;
            }
            Ok(list)
        })
    }};
}

/// Asks a `clGet…Info` function for a string.
macro_rules! text {
    ($name:ident($($argument:expr),*)) => {
        list!(u8, $name($($argument),*)).map(|bytes| {
            String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().to_owned()
        })
    };
}

/// Declares a type that owns one reference to a driver object.
macro_rules! owned {
    ($(#[$doc:meta])* $type:ident, $release:ident) => {
        $(#[$doc])*
        pub(crate) struct $type {
            raw: $crate::cl::ffi::Raw,
            _reservation: $crate::accounting::Reservation,
        }

        impl Drop for $type {
            fn drop(&mut self) {
                if let Err(error) = call!($release(self.raw.0)) {
                    log::warn!("{error}");
                }
            }
        }
    };
}

use crate::error::{Error, Result};
use crate::rank::{self, Held};
use kernelbind_process::exit::Busy;
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use std::ffi::c_void;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A driver's handle. It can outlive its object, so it never leaves `cl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Raw(pub *mut c_void);

// SAFETY: OpenCL objects may be used from any thread. The one call that is not thread-safe,
// `clSetKernelArg`, takes `&mut Kernel`.
unsafe impl Send for Raw {}
// SAFETY: as above.
unsafe impl Sync for Raw {}

pub(super) fn library() -> Result<&'static cl3::OpenClRuntime> {
    static PRELOADED: LazyLock<Option<cl3::OpenClRuntime>> = LazyLock::new(|| {
        // SAFETY: the library is loaded already, and the table has OpenCL's own signatures.
        unsafe { cl3::OpenClRuntime::load(kernelbind_process::preloaded_opencl()?) }.ok()
    });
    PRELOADED.as_ref().or_else(|| cl3::load_library().as_ref().ok()).ok_or_else(|| {
        Error::driver("loading the OpenCL library", cl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED)
    })
}

static ONE_AT_A_TIME: AtomicBool = AtomicBool::new(false);

/// From now on only one thread at a time calls OpenCL, for a driver that is not thread-safe.
pub(crate) fn serialize_calls() {
    ONE_AT_A_TIME.store(true, Relaxed);
}

/// To be held for the length of each call into the driver.
pub(super) fn enter_driver() -> (Held<rank::Driver>, Option<ReentrantMutexGuard<'static, ()>>, Busy)
{
    static LOCK: ReentrantMutex<()> = ReentrantMutex::new(());
    (Held::acquire(), ONE_AT_A_TIME.load(Relaxed).then(|| LOCK.lock()), Busy::enter())
}

pub(super) fn check(call: &'static str, status: i32) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(Error::driver(call, status)) }
}
