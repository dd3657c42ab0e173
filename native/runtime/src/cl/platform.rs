//! Platforms and devices, which are never created or released.

use super::ffi::Raw;
use crate::error::{Error, Result};
use opencl_sys::{CL_DEVICE_NOT_FOUND, CL_DEVICE_TYPE_ALL};
use std::ffi::c_void;
use std::ptr::null_mut;

const NO_PLATFORM: i32 = -1001;

#[derive(Clone, Copy, Debug)]
pub(crate) struct PlatformId(pub(super) Raw);

#[derive(Clone, Copy, Debug)]
pub(crate) struct DeviceId(pub(super) Raw);

/// Lists handles by asking for their number first. `none` is the status that means an empty list.
fn handles(
    none: i32,
    ask: impl Fn(u32, *mut *mut c_void, *mut u32) -> Result<()>,
) -> Result<Vec<Raw>> {
    let mut count = 0;
    match ask(0, null_mut(), &raw mut count) {
        Err(Error::Driver { status, .. }) if status == none => return Ok(Vec::new()),
        other => other?,
    }
    let mut handles = vec![null_mut(); count as usize];
    if count > 0 {
        ask(count, handles.as_mut_ptr(), null_mut())?;
    }
    Ok(handles.into_iter().map(Raw).collect())
}

impl PlatformId {
    pub fn all() -> Result<Vec<Self>> {
        let all = handles(NO_PLATFORM, |room, to, count| call!(clGetPlatformIDs(room, to, count)))?;
        Ok(all.into_iter().map(Self).collect())
    }

    pub fn devices(self) -> Result<Vec<DeviceId>> {
        let all = handles(CL_DEVICE_NOT_FOUND, |room, to, count| {
            call!(clGetDeviceIDs(self.0.0, CL_DEVICE_TYPE_ALL, room, to, count))
        })?;
        Ok(all.into_iter().map(DeviceId).collect())
    }

    pub fn text(self, name: u32) -> Result<String> {
        text!(clGetPlatformInfo(self.0.0, name))
    }

    /// Null if the platform has no such function.
    pub(super) fn extension(self, name: &std::ffi::CStr) -> *mut c_void {
        api!(clGetExtensionFunctionAddressForPlatform(self.0.0, name.as_ptr())).unwrap_or_default()
    }
}

impl DeviceId {
    pub fn text(self, name: u32) -> Result<String> {
        text!(clGetDeviceInfo(self.0.0, name))
    }

    /// A `cl_uint` or a `cl_bool`.
    pub fn uint(self, name: u32) -> Result<u32> {
        value!(u32, clGetDeviceInfo(self.0.0, name))
    }

    /// A `cl_ulong`, a bit field, or a `size_t`: only 64-bit hosts are supported.
    pub fn ulong(self, name: u32) -> Result<u64> {
        value!(u64, clGetDeviceInfo(self.0.0, name))
    }
}
