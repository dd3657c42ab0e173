//! The mapped way: the kernel reaches across the bus to a small buffer that stays mapped, so the
//! launch is the call's only command. The copying is that of [`super::shared`].

use super::shared::Shared;
use super::strategy::LaunchInfo;
use crate::memory::block::Location;

pub(super) const MAPPED: Shared = Shared(Location::Mapped);

const MOST_BYTES: usize = 64 << 10;

/// OpenCL leaves a kernel's use of a mapped buffer undefined. It is coherent where the buffer is
/// known to lie in host memory.
pub(super) fn is_safe(launch: &LaunchInfo) -> bool {
    let context = launch.context;
    launch.waited_for
        && (context.cl.places_buffers_on_host()
            || context.properties().is_pocl() && context.coherent)
}

/// Every access crosses the bus, so a table that many items read must not go this way.
pub(super) fn pays(launch: &LaunchInfo, bytes: usize) -> bool {
    bytes <= MOST_BYTES && launch.items <= 4 * bytes.max(1024) && launch.stats.suits_mapped_memory()
}
