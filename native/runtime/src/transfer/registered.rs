//! The registered way: the driver page-locks an array that is used again and again, and the bus
//! then reaches it with no copy.
//!
//! A registration holds the pages that lay under the array when it was made. It is right only as
//! long as the array has never left them, for the collector may give pages back and later map
//! others at the same address. So:
//!
//! - it is used only under a fresh pin, for the same array at the same address;
//! - the result counts only if at most one collection has run since the array was last seen there,
//!   for one collection cannot move it away and back. That is checked after the transfer. A stale
//!   registration reaches only pages that the process no longer maps, so it is harmless, and the
//!   transfer is repeated another way;
//! - no array is registered where it would share a page with a registration that may be stale, and
//!   no other heap address is ever given to a GPU's driver.

use super::pin_backoff;
use crate::context::state::Context;
use crate::error::Result;
use crate::memory::registrations::Registration;
use crate::protocol::Place;
use crate::queue::launch_lock::LaunchPause;
use crate::region::{ManagedHeap, Region};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

struct Array {
    identity: u64,
    bytes: usize,
    registration: Option<Arc<Registration>>,
    /// The most collections that there may have been once the transfer is over.
    allowed: u64,
    /// False once the registration is known to be stale, or cannot be made.
    usable: bool,
}

fn identity(region: &Region) -> u64 {
    if let Place::Managed { identity, .. } = region.place() { identity } else { 0 }
}

/// Runs `transfers` while some arrays are pinned and registered. Each comes with whether it is
/// written. Returns false if they did not run, or ran on pages that may no longer be the arrays'.
pub(crate) fn try_pinned(
    context: &Context,
    heap: &dyn ManagedHeap,
    uses: &[(Region, bool)],
    owner: u64,
    transfers: impl FnOnce(&dyn Fn(&Region) -> *mut u8, LaunchPause) -> Result<()>,
) -> Result<bool> {
    let Some(before) = heap.collections().filter(|&count| pin_backoff::may_pin_after(count)) else {
        return Ok(false);
    };
    let mut regions = uses.to_vec();
    regions.sort_by_key(|(region, written)| (identity(region), !written));
    regions.dedup_by_key(|(region, _)| identity(region));
    let count_use = |(region, _): &(Region, bool)| {
        let registration = context.registrations.count_use(identity(region), owner)?;
        let allowed =
            registration.as_ref().map_or(before, |known| known.extent.seen.load(Relaxed) + 1);
        Some(Array {
            identity: identity(region),
            bytes: region.bytes(),
            registration,
            allowed,
            usable: before <= allowed,
        })
    };
    let mut arrays: Vec<_> = regions.iter().filter_map(count_use).collect();
    if arrays.len() < regions.len() {
        return Ok(false);
    }
    let mut moved = Ok(false);
    if arrays.iter().all(|array| array.usable) {
        let Some(pause) = context.launch_lock.try_pause() else { return Ok(false) };
        let mut once = Some((transfers, pause));
        heap.with_pinned(&regions, &mut |addresses| {
            let Some((transfers, pause)) = once.take() else { return };
            moved = register(context, &mut arrays, addresses, before).and_then(|usable| {
                let address = |region: &Region| {
                    addresses[arrays.partition_point(|it| it.identity < identity(region))]
                };
                if usable { transfers(&address, pause).map(|()| true) } else { Ok(false) }
            });
        })?;
    }
    let after = heap.collections().unwrap_or(u64::MAX);
    let mut sound = true;
    for Array { identity, registration, allowed, usable, .. } in arrays {
        let fresh = usable && moved.is_ok() && after <= allowed;
        sound &= fresh;
        if let (true, Ok(true), Some(registration)) = (fresh, &moved, &registration) {
            registration.extent.seen.fetch_max(before, Relaxed);
        }
        if !fresh || registration.is_some() {
            context.registrations.update(identity, registration.filter(|_| fresh));
        }
    }
    moved.map(|moved| moved && sound)
}

/// Returns whether every array, which is pinned at its address, now has a registration there.
fn register(
    context: &Context,
    arrays: &mut [Array],
    addresses: &[*mut u8],
    collections: u64,
) -> Result<bool> {
    for (array, &start) in arrays.iter_mut().zip(addresses) {
        if array.registration.is_none() {
            // SAFETY: the array is pinned.
            array.registration =
                unsafe { Registration::new(&context.cl, start, array.bytes, collections) }?;
        }
        array.usable =
            array.registration.as_ref().is_some_and(|it| it.extent.bytes.start == start.addr());
    }
    Ok(arrays.iter().all(|array| array.usable))
}
