//! The context, from which every other object is made.

use super::{DeviceId, PlatformId, Raw};
use crate::Result;
use crate::ledger::{Kind, Ledger};
use opencl_sys::CL_CONTEXT_PLATFORM;
use std::ptr::null_mut;

owned!(Handle, clReleaseContext);

pub(crate) struct Context {
    handle: Handle,
    pub(super) device: DeviceId,
    pub(super) create_program_with_il: Option<super::CreateProgramWithIl>,
    pub ledger: &'static Ledger,
}

impl Context {
    pub fn new(
        platform: PlatformId,
        device: DeviceId,
        create_program_with_il: Option<super::CreateProgramWithIl>,
        ledger: &'static Ledger,
    ) -> Result<Self> {
        let properties = [CL_CONTEXT_PLATFORM, platform.0.0 as isize, 0];
        let raw = create!(clCreateContext(
            properties.as_ptr(),
            1,
            &raw const device.0.0,
            None,
            null_mut()
        ))?;
        let handle = Handle { raw: Raw(raw), _entry: ledger.count(Kind::Context) };
        Ok(Self { handle, device, create_program_with_il, ledger })
    }

    pub(super) fn raw(&self) -> opencl_sys::cl_context {
        self.handle.raw.0
    }
}
