//! The context, from which every other object is made.

use super::ffi::Raw;
use super::properties::DeviceInfo;
use crate::accounting::Counters;
use crate::error::Result;
use crate::protocol::{Kind, Properties};
use opencl_sys::CL_CONTEXT_PLATFORM;
use std::ptr::null_mut;

owned!(Handle, clReleaseContext);

pub(crate) struct Context {
    handle: Handle,
    pub(super) device: &'static DeviceInfo,
    pub properties: &'static Properties,
    pub counters: &'static Counters,
}

impl Context {
    pub fn new(
        device: &'static DeviceInfo,
        properties: &'static Properties,
        counters: &'static Counters,
    ) -> Result<Self> {
        let platform = [CL_CONTEXT_PLATFORM, device.platform.0.0 as isize, 0];
        let raw = create!(clCreateContext(
            platform.as_ptr(),
            1,
            &raw const device.id.0.0,
            None,
            null_mut()
        ))?;
        let handle = Handle { raw: Raw(raw), _reservation: counters.count(Kind::Context) };
        Ok(Self { handle, device, properties, counters })
    }

    /// Whether [`Mem::on_host`](super::memory::Mem::on_host) is more than a hint to the driver.
    pub fn places_buffers_on_host(&self) -> bool {
        self.device.create_buffer_nv.is_some()
    }

    pub(super) fn raw(&self) -> opencl_sys::cl_context {
        self.handle.raw.0
    }
}
