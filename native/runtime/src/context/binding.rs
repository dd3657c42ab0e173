//! One user's share of a built program.

use super::device::Device;
use super::programs::Program;
use super::state::Context;
use crate::cl;
use crate::error::{Error, Result};
use crate::protocol::{Code, KernelInfo};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Binding {
    /// What the compiler said, unless the binding shares an earlier build.
    pub build_log: Option<String>,
    /// Whether its calls have device times.
    pub(crate) timed: bool,
    pub(crate) program: Arc<Program>,
    /// Marks the registrations that go with this binding. Never zero.
    pub(crate) id: u64,
    pub(crate) context: Arc<Context>,
}

impl Binding {
    /// Builds `code`, or shares an earlier build. With `timed`, its calls have device times.
    pub fn new(device: &'static Device, code: &Code, timed: bool) -> Result<Self> {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let context = device.context()?;
        let build = || context.programs.get(&context.cl, code).map_err(Error::retryable);
        let (program, build_log) = context.unless_lost(build)?;
        Ok(Self { build_log, timed, program, id: IDS.fetch_add(1, Relaxed), context })
    }

    /// In the order of the indices that launches use.
    pub fn kernels(&self) -> &[KernelInfo] {
        &self.program.kernels
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        self.context.unless_lost(|| cl::on_compiler_stack(|| self.program.cl.binary()))
    }

    /// Frees what is held for the managed array with this identity.
    pub fn release(&self, identity: u64) {
        self.context.registrations.forget_array(identity);
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        self.context.registrations.forget_owner(self.id);
    }
}
