//! The in-place way: on a CPU device the kernel works on the caller's memory itself.
//!
//! The pin spans the kernel, so managed arrays go this way only where a pin holds up nobody.
//! Nothing moves, so this way has no `Strategy`: the launch itself is in `job/in_place.rs`.

use super::strategy::LaunchInfo;
use crate::error::Result;
use crate::memory::region::{ManagedHeap, Region};

use crate::protocol::Place;
use crate::settings::{Pins, heap_config};

pub(super) fn is_safe(
    launch: &LaunchInfo,
    region: &Region,
    alignment: usize,
    heap: &dyn ManagedHeap,
) -> Result<bool> {
    if !launch.waited_for || !launch.context.coherent {
        return Ok(false);
    }
    let address = match region.place() {
        Place::Native { address } => address,
        Place::Managed { whole, .. } => {
            // A copied pin writes back the whole array.
            if heap_config().pins != Pins::Free
                || !region.can_be_pinned()
                || heap_config().pins_copy && !whole
            {
                return Ok(false);
            }
            let mut address = 0;
            heap.with_pinned(&[(*region, false)], &mut |addresses| {
                address = addresses[0] as usize
            })?;
            address
        }
    };
    Ok(address.is_multiple_of(alignment))
}
