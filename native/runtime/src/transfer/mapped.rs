//! The mapped way: the kernel reaches across the bus to a small buffer that stays mapped, so the
//! launch is the call's only command. The copying is that of [`super::shared`].

use super::shared::Shared;
use super::strategy::LaunchInfo;
use crate::context::state::Context;
use crate::memory::block::Location;
use crate::protocol::{Access, Quirk};

pub(super) const MAPPED: Shared = Shared(Location::Mapped);

pub(crate) const MOST_BYTES: usize = 64 << 10;

/// OpenCL leaves a kernel's use of a mapped buffer undefined. It is coherent where the buffer is
/// known to lie in host memory.
pub(crate) fn is_coherent(context: &Context) -> bool {
    context.cl.places_buffers_on_host()
        || context.properties().has(Quirk::NeverCachesHostMemory) && context.coherent
}

pub(super) fn is_safe(launch: &LaunchInfo) -> bool {
    launch.waited_for && is_coherent(launch.context)
}

/// Every access crosses the bus, so a table that many items read must not go this way.
pub(crate) fn suits(items: usize, bytes: usize) -> bool {
    bytes <= MOST_BYTES && items <= 4 * bytes.max(1024)
}

/// What is only overwritten crosses the bus once, whatever the kernel.
pub(super) fn pays(launch: &LaunchInfo, bytes: usize, access: Access) -> bool {
    access == Access::Overwrite && bytes <= MOST_BYTES
        || suits(launch.items, bytes) && launch.stats.suits_mapped_memory()
}
