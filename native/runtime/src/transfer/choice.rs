//! Chooses the way in which a region moves.

use super::chunked::Chunked;
use super::registered::{self, Registered};
use super::staged::{self, Staged};
use super::strategy::{LaunchInfo, Strategy};
use super::{in_place, mapped, shared};
use crate::context::state::Context;
use crate::error::Result;
use crate::memory::region::{ManagedHeap, Region};
use crate::protocol::{Access, Quirk, Way};

/// Below this, wrapping an array in a buffer costs more than copying it.
const LEAST_IN_PLACE: usize = 64 << 10;

pub(crate) fn strategy(way: Way) -> &'static dyn Strategy {
    match way {
        // In place, nothing moves. An array that turns out not to allow it is shared.
        Way::InPlace | Way::Shared => &shared::SHARED,
        Way::Mapped => &mapped::MAPPED,
        Way::Staged => &Staged,
        Way::Chunked => &Chunked,
        Way::Registered => &Registered,
    }
}

/// The way for a kernel's argument, whose address the kernel may take to have this `alignment`.
pub(crate) fn choose(
    launch: &LaunchInfo,
    region: &Region,
    access: Access,
    alignment: usize,
    heap: &dyn ManagedHeap,
) -> Result<Way> {
    let device = launch.context.properties();
    let wants_in_place =
        launch.forced.map_or(region.bytes() >= LEAST_IN_PLACE, |way| way == Way::InPlace);
    if wants_in_place && in_place::is_safe(launch, region, alignment, heap)? {
        return Ok(Way::InPlace);
    }
    Ok(match launch.forced {
        Some(Way::Mapped) if mapped::is_safe(launch) => Way::Mapped,
        Some(Way::Shared) => Way::Shared,
        Some(way @ (Way::Staged | Way::Chunked | Way::Registered)) => {
            choose_for_buffer(launch.context, Some(way), region)
        }
        _ if launch.context.coherent || device.unified_memory && !device.is_cpu() => Way::Shared,
        _ if mapped::is_safe(launch) && mapped::pays(launch, region.bytes(), access) => Way::Mapped,
        _ => choose_for_buffer(launch.context, None, region),
    })
}

/// The way between the caller's memory and a buffer in the device's own.
pub(crate) fn choose_for_buffer(context: &Context, forced: Option<Way>, region: &Region) -> Way {
    // Other drivers may cache the memory under a buffer, or give each buffer device memory. PoCL
    // does neither, which lets the tests force this way where there is no GPU.
    let registers = context.properties().has(Quirk::LocksHostMemory)
        || forced == Some(Way::Registered)
            && context.properties().has(Quirk::NeverCachesHostMemory);
    match forced {
        Some(way @ (Way::Staged | Way::Chunked)) => way,
        _ if registers && registered::is_safe(region) => Way::Registered,
        _ if region.bytes() <= staged::MOST_BYTES => Way::Staged,
        _ => Way::Chunked,
    }
}
