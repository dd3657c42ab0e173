//! A command with the objects that its keys name, and the facts about them.

use super::allocation::Allocation;
use super::state::Site;
use crate::context::binding::Binding;
use crate::context::device::Device;
use crate::context::programs::Program;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::gate::{Gate, Permit};
use crate::handles::Handles;
use crate::plan::{Avoid, Facts, Home, KernelFacts};
use crate::protocol::{Command, Memory, Operand, Quirk};
use crate::region::Region;
use crate::{settings, task};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

pub static BINDINGS: LazyLock<Handles<Gate<Binding>>> = LazyLock::new(|| Handles::new("binding"));
pub static ALLOCATIONS: LazyLock<Handles<Allocation>> =
    LazyLock::new(|| Handles::new("array or image"));

/// A command on one device. Disposing of its binding waits for it.
pub(super) struct Work<'a> {
    pub command: &'a Command,
    pub context: Arc<Context>,
    pub binding: Option<Permit<Binding>>,
    pub kernel: usize,
    pub homes: Vec<Home>,
}

impl<'a> Work<'a> {
    /// Gives the operands' sites too, and each of their allocations to `found`.
    ///
    /// # Safety
    /// The command's regions must satisfy [`Region::new`].
    pub unsafe fn of(
        device: &'static Device,
        command: &'a Command,
        mut found: impl FnMut(Arc<Allocation>),
    ) -> Result<(Self, Vec<Site>)> {
        let binding = command.launch().map(|launch| BINDINGS.enter(launch.binding)).transpose()?;
        let mut context = binding.as_ref().map(|binding| binding.context.clone());
        let (mut homes, mut sites) = (
            Vec::with_capacity(command.operands.len()),
            Vec::with_capacity(command.operands.len()),
        );
        for &Operand { memory, bytes, .. } in &command.operands {
            let (home, site) = match memory {
                Memory::Caller { place, .. } => {
                    // SAFETY: passed on to the caller.
                    (Home::Caller, Site::of(unsafe { Region::new(place, bytes) }))
                }
                Memory::Scratch {} => (Home::Scratch, Site::default()),
                Memory::Allocation { key, offset } => {
                    let allocation = ALLOCATIONS.get(key)?;
                    context
                        .get_or_insert_with(|| allocation.context.clone())
                        .check_same(&allocation.context)?;
                    let size = allocation.bytes;
                    if offset.checked_add(bytes).is_none_or(|end| end > size)
                        || allocation.home == Home::Image && bytes < size
                    {
                        return Err(Error::Invalid(format!(
                            "{bytes} bytes from {offset} do not match {size}"
                        )));
                    }
                    let pair = (allocation.home, Site::in_allocation(&allocation, offset, bytes));
                    found(allocation);
                    pair
                }
            };
            homes.push(if bytes == 0 { Home::Nowhere } else { home });
            sites.push(site);
        }
        let context = context.map_or_else(|| device.context(), Ok)?;
        let kernel = command.launch().map_or(0, |launch| launch.kernel);
        Ok((Self { command, context, binding, kernel, homes }, sites))
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.binding.as_ref().expect("a launch has a binding").program
    }

    pub fn facts(&self, avoid: Avoid, devices: usize) -> Facts<'_> {
        let (context, launch) = (&self.context, self.command.launch());
        let is_marked = launch.is_some_and(|launch| launch.split.is_some());
        let kernel = launch.map(|launch| {
            let (program, stats) = (self.program(), &self.program().stats[self.kernel]);
            KernelFacts {
                info: &program.kernels[self.kernel],
                epilogue_group: launch
                    .epilogue
                    .as_ref()
                    .map_or(0, |it| program.kernels[it.kernel].required_local[0]),
                alignment: program.code.alignment,
                is_pure: !program.may_print && !program.has_globals,
                may_use_groups: program.may_use_groups,
                may_ask_size: program.may_ask_size,
                latest_nanos: stats.latest_nanos(),
                pinned_pace: stats.pinned_pace.load(Relaxed),
                suits_mapped_memory: stats.suits_mapped_memory(),
                suits_combining: stats.suits_combining(),
                largest_group: stats.largest_group.load(Relaxed),
            }
        });
        Facts {
            device: context.properties(),
            coherent: context.coherent,
            maps: context.cl.places_buffers_on_host()
                || context.coherent && context.properties().has(Quirk::NeverCachesHostMemory),
            heap: *settings::heap_config(),
            may_block: task::may_block(),
            room: if is_marked { context.memory().room(&self.command.claimant) } else { (0, 0) },
            homes: &self.homes,
            kernel,
            devices,
            helps_with: None,
            avoid,
        }
    }
}
