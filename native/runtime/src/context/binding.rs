//! One user's share of a built program.

use super::device::Device;
use super::programs::Program;
use super::state::Context;
use super::wrapper::{self, Wrapper};
use crate::error::Result;
use crate::ledger::Use;
use crate::plan::Variant;
use crate::protocol::{Claimant, Code, KernelInfo};
use crate::sync::Mutex;
use crate::{cl, rank, task};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Binding {
    /// What the compiler said, unless the binding shares an earlier build.
    pub build_log: Option<String>,
    /// Whether its calls have device times.
    pub(crate) timed: bool,
    pub(crate) program: Arc<Program>,
    /// By kernel. Each is built at its first use.
    wrappers: Mutex<HashMap<(usize, Variant), Wrapper>, rank::Wrappers>,
    /// Marks the registrations that go with this binding. Never zero.
    pub(crate) id: u64,
    pub(crate) context: Arc<Context>,
}

impl Binding {
    /// Builds `code`, or shares an earlier build. With `timed`, its calls have device times.
    pub async fn new(
        device: &'static Device,
        code: &Code,
        timed: bool,
        claimant: Claimant,
    ) -> Result<Self> {
        static IDS: AtomicU64 = AtomicU64::new(1);
        task::blocking().await;
        let context = device.context()?;
        let request = context.memory().request(claimant, Use::Passing);
        let build = async |_| context.programs.get(&context.cl, code);
        let (program, build_log) = context.admit(request, 0, build).await?;
        let (wrappers, id) = (Mutex::default(), IDS.fetch_add(1, Relaxed));
        Ok(Self { build_log, timed, program, wrappers, id, context })
    }

    /// In the order of the indices that launches use.
    pub fn kernels(&self) -> &[KernelInfo] {
        &self.program.kernels
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        self.context.alive()?;
        self.context.noting(cl::on_compiler_stack(|| self.program.cl.binary()))
    }

    /// Frees what is held for the managed array with this identity.
    pub fn release(&self, identity: u64) {
        self.context.registrations.forget_array(identity);
    }

    pub(crate) async fn wrapper(&self, kernel: usize, variant: Variant) -> Result<Wrapper> {
        if let Some(known) = self.wrappers.lock().get(&(kernel, variant)) {
            return Ok(known.clone());
        }
        task::blocking().await;
        let built = wrapper::build(&self.context, &self.program, kernel, variant)?;
        Ok(self.wrappers.lock().entry((kernel, variant)).or_insert(built).clone())
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        self.context.registrations.forget_owner(self.id);
    }
}
