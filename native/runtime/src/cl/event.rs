//! Events, which tell when and how a command ended.

use super::ffi::Raw;
use crate::accounting::Counters;
use crate::error::{Error, Result};
use crate::protocol::Kind;
use opencl_sys::{
    CL_EVENT_COMMAND_EXECUTION_STATUS, CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_QUEUED,
    CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_SUBMIT,
};

owned!(Event, clReleaseEvent);

impl Event {
    pub(super) fn new(raw: Raw, counters: &'static Counters) -> Self {
        Self { raw, _reservation: counters.count(Kind::Event) }
    }

    pub(super) fn raw(&self) -> opencl_sys::cl_event {
        self.raw.0
    }

    pub fn wait(&self) -> Result<()> {
        call!(clWaitForEvents(1, &raw const self.raw.0))
    }

    /// Above zero until the command has ended, and below if it has failed.
    pub fn status(&self) -> Result<i32> {
        value!(i32, clGetEventInfo(self.raw.0, CL_EVENT_COMMAND_EXECUTION_STATUS))
    }

    /// False too if the driver will not say, since a wait then fails at once.
    pub fn is_running(&self) -> bool {
        self.status().is_ok_and(|status| status > 0)
    }

    /// The error that the command ended with, if any.
    pub fn outcome(&self) -> Result<()> {
        match self.status()? {
            status if status < 0 => Err(Error::driver("a command on the device", status)),
            _ => Ok(()),
        }
    }

    /// Queued, submitted, started and ended, in ticks of the device's clock.
    pub fn times(&self) -> Result<[u64; 4]> {
        let at = |name| value!(u64, clGetEventProfilingInfo(self.raw.0, name));
        Ok([
            at(CL_PROFILING_COMMAND_QUEUED)?,
            at(CL_PROFILING_COMMAND_SUBMIT)?,
            at(CL_PROFILING_COMMAND_START)?,
            at(CL_PROFILING_COMMAND_END)?,
        ])
    }
}
