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

use super::chunked::Chunked;
use super::pin_backoff;
use super::staged::{self, Staged};
use super::strategy::{Strategy, Transfer, TransferContext};
use crate::cl::BufferOffset;
use crate::clock::now;
use crate::context::state::Context;
use crate::error::Result;
use crate::memory::region::{ManagedHeap, Region};
use crate::memory::registrations::Registration;
use crate::protocol::Place;
use crate::queue::launch_lock::LaunchPause;
use crate::settings::heap_config;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub(super) struct Registered;

impl Strategy for Registered {
    fn is_direct(&self) -> bool {
        true
    }

    fn upload(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()> {
        match try_whole(cx, transfer, false)? {
            true => Ok(()),
            false if transfer.region.bytes() <= staged::MOST_BYTES => Staged.upload(cx, transfer),
            false => Chunked.upload(cx, transfer),
        }
    }

    fn prefetch(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()> {
        Staged.prefetch(cx, transfer)
    }

    /// Even after a prefetch, a second trip over the bus is quicker than a copy. The prefetched
    /// results are still there if that trip fails.
    fn download(&self, cx: &mut TransferContext, transfer: &Transfer) -> Result<()> {
        match try_whole(cx, transfer, true) {
            Ok(true) => return Ok(()),
            Ok(false) => {}
            Err(error) if transfer.prefetched => cx.context.note_if_lost(&error),
            Err(error) => return Err(error),
        }
        Chunked.download(cx, transfer)
    }
}

pub(super) fn is_safe(region: &Region) -> bool {
    let known = matches!(region.place(), Place::Managed { whole: true, identity: 1.., .. });
    known && region.can_be_pinned() && heap_config().registrable && !heap_config().pins_copy
}

fn try_whole(cx: &mut TransferContext, transfer: &Transfer, down: bool) -> Result<bool> {
    let (Transfer { region, buffer, owner, label, .. }, began) = (transfer, now());
    let moved =
        try_move(cx, &[Part { array: region, bytes: 0..region.bytes(), buffer, down }], *owner)?;
    cx.stream.record_span(label.filter(|_| moved), began);
    Ok(moved)
}

/// Some bytes of a whole array, and the buffer that they move to or from.
pub(super) struct Part<'a> {
    pub array: &'a Region,
    pub bytes: Range<usize>,
    pub buffer: &'a BufferOffset,
    pub down: bool,
}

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

/// Moves all the parts at once. Returns false if that has yet to be done another way.
pub(super) fn try_move(cx: &mut TransferContext, parts: &[Part], owner: u64) -> Result<bool> {
    if cx.in_flight {
        return Ok(false);
    }
    let stream_for =
        |down| parts.iter().any(|it| it.down == down).then(|| cx.side_stream()).transpose();
    let streams = [stream_for(false)?, stream_for(true)?];
    let uses: Vec<_> = parts.iter().map(|part| (*part.array, part.down)).collect();
    try_pinned(cx.context, cx.heap, &uses, owner, |address, pause| {
        let mut streams = streams;
        for Part { array, bytes, buffer, down } in parts {
            let (host, bytes) = (address(array).wrapping_add(bytes.start), bytes.len());
            // SAFETY: a stream waits when it is dropped, which is before the pin ends.
            let op =
                unsafe { if *down { buffer.read(host, bytes) } else { buffer.write(host, bytes) } };
            let stream = streams[usize::from(*down)].as_mut().expect("one for each direction");
            stream.submit(op, None)?;
            stream.lease.queue.flush()?;
        }
        drop(pause);
        cx.stream.clear_outputs()?;
        streams.iter_mut().flatten().try_for_each(|stream| stream.wait())
    })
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
