//! The managed arrays that a driver has page-locked, and those that may be next.
//!
//! The registered way of transfer, which alone uses these, says when a registration can be trusted.

use super::host::PAGE;
use crate::cl::{self, Mem};
use crate::error::Result;
use crate::protocol::Kind;
use crate::rank;
use crate::sync::Mutex;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

const MOST_ARRAYS: usize = 256;

const MOST_BYTES: usize = 2 << 30;

/// Registering costs several transfers, so an array must first have made this many. The number
/// doubles each time that a registration of it is lost.
const USES_BEFORE_REGISTERING: u32 = 2;

/// The addresses that some driver has locked, in the whole process.
static EXTENTS: Mutex<Vec<Arc<Extent>>, rank::LockedExtents> = Mutex::new(Vec::new());

pub(crate) struct Extent {
    pub bytes: Range<usize>,
    /// The number of collections before the array was last seen here.
    pub seen: AtomicU64,
}

/// Lists an extent until the driver has let go of it.
struct ListedExtent(Arc<Extent>);

impl ListedExtent {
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

impl Drop for ListedExtent {
    fn drop(&mut self) {
        EXTENTS.lock().retain(|extent| !Arc::ptr_eq(extent, &self.0));
    }
}

/// No command ever uses the buffer: making it is what locks the pages.
pub(crate) struct Registration {
    _mem: Mem,
    pub extent: Arc<Extent>,
}

impl Registration {
    /// Gives none if there is no room, or another registration is in the way.
    ///
    /// # Safety
    /// The bytes must be pinned now.
    pub unsafe fn new(
        context: &cl::Context,
        start: *mut u8,
        bytes: usize,
        collections: u64,
    ) -> Result<Option<Arc<Self>>> {
        let Some(listed) = ListedExtent::new(start as usize..start as usize + bytes, collections)
        else {
            return Ok(None);
        };
        let extent = listed.0.clone();
        let made = context.counters.reserve(Kind::PinnedArray, bytes).and_then(|reservation| {
            // SAFETY: the array is pinned now, and no command runs on this buffer.
            unsafe { Mem::over(context, start, bytes, reservation) }?.keeping(listed)
        });
        match made {
            Ok(mem) => Ok(Some(Arc::new(Self { _mem: mem, extent }))),
            Err(error) => error.into_shortage().map(|_| None),
        }
    }
}

struct TrackedArray {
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
pub(crate) struct Registrations(Mutex<HashMap<u64, TrackedArray>, rank::Registrations>);

impl Registrations {
    /// Counts a transfer of the array. Gives `None` while it is too early to register it, and after
    /// that its registration, if it has one yet.
    pub fn count_use(&self, identity: u64, owner: u64) -> Option<Option<Arc<Registration>>> {
        let mut arrays = self.0.lock();
        if arrays.len() >= MOST_ARRAYS && !arrays.contains_key(&identity) {
            return None;
        }
        let used = Instant::now();
        let new = TrackedArray {
            registration: None,
            wait: USES_BEFORE_REGISTERING,
            losses: 0,
            owner,
            used,
        };
        let known = arrays.entry(identity).or_insert(new);
        (known.owner, known.used, known.wait) = (owner, used, known.wait.saturating_sub(1));
        (known.wait == 0).then(|| known.registration.clone())
    }

    /// Stores the array's registration after a transfer. `None` means that it has been lost.
    pub fn update(&self, identity: u64, registration: Option<Arc<Registration>>) {
        let mut arrays = self.0.lock();
        let Some(known) = arrays.get_mut(&identity) else { return };
        if registration.is_none() {
            known.losses = (known.losses + 1).min(10);
            known.wait = USES_BEFORE_REGISTERING << known.losses;
        }
        let former = std::mem::replace(&mut known.registration, registration);
        drop(arrays);
        drop(former);
    }

    fn forget(&self, unwanted: impl Fn(u64, &TrackedArray) -> bool) {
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

#[cfg(test)]
mod tests {
    use super::{ListedExtent, PAGE};

    #[test]
    fn an_array_shares_a_page_only_with_a_registration_that_is_known_to_be_fresh() {
        let first = ListedExtent::new(PAGE..2 * PAGE + 8, 7).expect("nothing is in the way");
        assert!(ListedExtent::new(2 * PAGE..3 * PAGE, 7).is_none(), "the same bytes");
        assert!(ListedExtent::new(2 * PAGE + 8..3 * PAGE, 8).is_none(), "a collection has run");
        assert!(ListedExtent::new(2 * PAGE + 8..3 * PAGE, 7).is_some());
        assert!(ListedExtent::new(3 * PAGE..4 * PAGE, 8).is_some());
        drop(first);
        assert!(ListedExtent::new(2 * PAGE..3 * PAGE, 8).is_some());
    }
}
