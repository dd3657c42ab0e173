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

use super::{Route, Target, pinning};
use crate::block::PAGE;
use crate::cl::Mem;
use crate::context::Context;
use crate::ledger::Kind;
use crate::settings::embedder;
use crate::{Element, Error, Place, Region, Result};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

const MOST_ARRAYS: usize = 256;
const MOST_BYTES: usize = 2 << 30;
/// Registering costs several transfers, so an array must first have made this many. The number
/// doubles each time that a registration of it is lost.
const PATIENCE: u32 = 2;

/// The addresses that some driver has locked, in the whole process.
static EXTENTS: Mutex<Vec<Arc<Extent>>> = Mutex::new(Vec::new());

struct Extent {
    bytes: Range<usize>,
    /// The number of collections before the array was last seen here.
    seen: AtomicU64,
}

/// Lists an extent until the driver has let go of it.
struct Listed(Arc<Extent>);

impl Listed {
    fn new(bytes: Range<usize>, collections: u64) -> Option<Self> {
        let overlap = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && b.start < a.end;
        let pages = bytes.start / PAGE * PAGE..bytes.end.next_multiple_of(PAGE);
        let in_the_way = |other: &Arc<Extent>| {
            overlap(&other.bytes, &bytes)
                || overlap(&other.bytes, &pages) && other.seen.load(Relaxed) != collections
        };
        let mut extents = EXTENTS.lock();
        let locked: usize = extents.iter().map(|extent| extent.bytes.len()).sum();
        if locked + bytes.len() > MOST_BYTES || extents.iter().any(in_the_way) {
            return None;
        }
        let extent = Arc::new(Extent { bytes, seen: collections.into() });
        extents.push(extent.clone());
        Some(Self(extent))
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        EXTENTS.lock().retain(|extent| !Arc::ptr_eq(extent, &self.0));
    }
}

/// No command ever uses the buffer: making it is what locks the pages.
struct Registration {
    _mem: Mem,
    extent: Arc<Extent>,
}

impl Registration {
    fn new(
        context: &Context,
        start: *mut u8,
        bytes: usize,
        collections: u64,
    ) -> Result<Option<Arc<Self>>> {
        let Some(listed) = Listed::new(start as usize..start as usize + bytes, collections) else {
            return Ok(None);
        };
        let extent = listed.0.clone();
        let made = context.cl.ledger.reserve(Kind::PinnedArray, bytes).and_then(|entry| {
            // SAFETY: the array is pinned now, and no command runs on this buffer.
            unsafe { Mem::over(&context.cl, start, bytes, entry) }?.keeping(listed)
        });
        match made.map_err(Error::retryable) {
            Ok(mem) => Ok(Some(Arc::new(Self { _mem: mem, extent }))),
            Err(Error::Shortage { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

struct Known {
    registration: Option<Arc<Registration>>,
    /// Transfers to go before it is registered.
    wait: u32,
    losses: u32,
    owner: u64,
    used: Instant,
}

/// The arrays that one context has seen more than once, by identity. Registrations are dropped
/// outside the lock.
#[derive(Default)]
pub(crate) struct Registrations(Mutex<HashMap<u64, Known>>);

impl Registrations {
    /// Whether the array should go this way now, and if so its registration, if it has one.
    fn visit(&self, identity: u64, owner: u64) -> Option<Option<Arc<Registration>>> {
        let mut arrays = self.0.lock();
        if arrays.len() >= MOST_ARRAYS && !arrays.contains_key(&identity) {
            return None;
        }
        let used = Instant::now();
        let new = Known { registration: None, wait: PATIENCE, losses: 0, owner, used };
        let known = arrays.entry(identity).or_insert(new);
        (known.owner, known.used, known.wait) = (owner, used, known.wait.saturating_sub(1));
        (known.wait == 0).then(|| known.registration.clone())
    }

    fn settle(&self, identity: u64, registration: Option<Arc<Registration>>) {
        let mut arrays = self.0.lock();
        let Some(known) = arrays.get_mut(&identity) else { return };
        if registration.is_none() {
            known.losses = (known.losses + 1).min(10);
            known.wait = PATIENCE << known.losses;
        }
        let former = std::mem::replace(&mut known.registration, registration);
        drop(arrays);
        drop(former);
    }

    fn forget(&self, unwanted: impl Fn(u64, &Known) -> bool) {
        let forgotten: Vec<_> =
            self.0.lock().extract_if(|identity, known| unwanted(*identity, known)).collect();
        drop(forgotten);
    }

    pub fn forget_array(&self, identity: u64) {
        self.forget(|other, _| other == identity);
    }

    pub fn forget_owner(&self, owner: u64) {
        self.forget(|_, known| known.owner == owner);
    }

    pub fn sweep(&self, before: Option<Instant>) {
        self.forget(|_, known| before.is_none_or(|before| known.used <= before));
    }
}

pub(super) fn is_safe(region: &Region) -> bool {
    let known = matches!(region.place(),
        Place::Managed { whole: true, identity: 1.., element, .. } if element != Element::Boolean);
    known && embedder().registrable && !embedder().pins_copy
}

/// Moves the region to or from the buffer. Returns false if that has yet to be done another way.
pub(super) fn transfer(
    route: &mut Route,
    owner: u64,
    region: &Region,
    buffer: Target,
    down: bool,
) -> Result<bool> {
    let (context, caller, bytes) = (route.context, route.caller, region.bytes());
    let Place::Managed { identity, .. } = region.place() else { return Ok(false) };
    if route.in_flight {
        return Ok(false);
    }
    let Some(before) = caller.collections().filter(|&count| pinning::is_welcome_after(count))
    else {
        return Ok(false);
    };
    let Some(mut registration) = context.registrations.visit(identity, owner) else {
        return Ok(false);
    };
    // The most collections that there may have been once the transfer is over.
    let allowed = registration.as_ref().map_or(before, |known| known.extent.seen.load(Relaxed) + 1);
    let mut moved = Ok(false);
    if before <= allowed {
        let stream = route.side_stream()?;
        let Some(lull) = context.traffic.lull() else { return Ok(false) };
        let mut once = Some((stream, lull));
        caller.pinned(&[(*region, down)], &mut |addresses| {
            let (start, Some((mut stream, lull))) = (addresses[0], once.take()) else { return };
            moved = (|| {
                if registration.is_none() {
                    registration = Registration::new(context, start, bytes, before)?;
                }
                if registration.as_ref().is_none_or(|it| it.extent.bytes.start != start as usize) {
                    return Ok(false);
                }
                let op = if down { buffer.read(start, bytes) } else { buffer.write(start, bytes) };
                // SAFETY: the stream is dropped, and so at rest, before the pin ends.
                unsafe { stream.submit(op, None) }?;
                stream.lane.queue.flush()?;
                drop(lull);
                route.stream.clear_outputs()?;
                stream.wait().map(|()| true)
            })();
        })?;
    }
    let sound =
        matches!(moved, Ok(true)) && caller.collections().is_some_and(|after| after <= allowed);
    let registration = registration.filter(|_| sound);
    if let Some(registration) = &registration {
        registration.extent.seen.fetch_max(before, Relaxed);
    }
    context.registrations.settle(identity, registration);
    moved.map(|_| sound)
}

#[cfg(test)]
mod tests {
    use super::{Listed, PAGE};

    #[test]
    fn an_array_shares_a_page_only_with_a_registration_that_is_known_to_be_fresh() {
        let first = Listed::new(PAGE..2 * PAGE + 8, 7).expect("nothing is in the way");
        assert!(Listed::new(2 * PAGE..3 * PAGE, 7).is_none(), "the same bytes");
        assert!(Listed::new(2 * PAGE + 8..3 * PAGE, 8).is_none(), "a collection has run");
        assert!(Listed::new(2 * PAGE + 8..3 * PAGE, 7).is_some());
        assert!(Listed::new(3 * PAGE..4 * PAGE, 8).is_some());
        drop(first);
        assert!(Listed::new(2 * PAGE..3 * PAGE, 8).is_some());
    }
}
