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
use crate::clock::now;
use crate::error::Result;
use crate::memory::region::Region;
use crate::memory::registrations::Registration;
use crate::protocol::Element;
use crate::protocol::Place;
use crate::settings::heap_config;
use std::sync::atomic::Ordering::Relaxed;

pub(super) struct Registered;

impl Strategy for Registered {
    fn is_direct(&self) -> bool {
        true
    }

    fn upload(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()> {
        match try_move(cx, transfer, false)? {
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
        match try_move(cx, transfer, true) {
            Ok(true) => return Ok(()),
            Ok(false) => {}
            Err(error) if transfer.prefetched => cx.context.note_if_lost(&error),
            Err(error) => return Err(error),
        }
        Chunked.download(cx, transfer)
    }
}

pub(super) fn is_safe(region: &Region) -> bool {
    let known = matches!(region.place(),
        Place::Managed { whole: true, identity: 1.., element, .. } if element != Element::Boolean);
    known && heap_config().registrable && !heap_config().pins_copy
}

/// Moves the region to or from the buffer. Returns false if that has yet to be done another way.
fn try_move(cx: &mut TransferContext, transfer: &Transfer, down: bool) -> Result<bool> {
    let (Transfer { region, buffer, owner, label, .. }, began) = (transfer, now());
    let (context, heap, bytes) = (cx.context, cx.heap, region.bytes());
    let Place::Managed { identity, .. } = region.place() else { return Ok(false) };
    if cx.in_flight {
        return Ok(false);
    }
    let Some(before) = heap.collections().filter(|&count| pin_backoff::may_pin_after(count)) else {
        return Ok(false);
    };
    let Some(mut registration) = context.registrations.count_use(identity, *owner) else {
        return Ok(false);
    };
    // The most collections that there may have been once the transfer is over.
    let allowed = registration.as_ref().map_or(before, |known| known.extent.seen.load(Relaxed) + 1);
    let mut moved = Ok(false);
    if before <= allowed {
        let stream = cx.side_stream()?;
        let Some(pause) = context.launch_lock.try_pause() else { return Ok(false) };
        let mut once = Some((stream, pause));
        heap.with_pinned(&[(*region, down)], &mut |addresses| {
            let (start, Some((mut stream, pause))) = (addresses[0], once.take()) else { return };
            moved = (|| {
                if registration.is_none() {
                    // SAFETY: the array is pinned.
                    registration = unsafe { Registration::new(&context.cl, start, bytes, before) }?;
                }
                if registration.as_ref().is_none_or(|it| it.extent.bytes.start != start as usize) {
                    return Ok(false);
                }
                // SAFETY: the stream waits when it is dropped, which is before the pin ends.
                let op = unsafe {
                    if down { buffer.read(start, bytes) } else { buffer.write(start, bytes) }
                };
                stream.submit(op, None)?;
                stream.lease.queue.flush()?;
                drop(pause);
                cx.stream.clear_outputs()?;
                stream.wait().map(|()| true)
            })();
        })?;
    }
    let sound =
        matches!(moved, Ok(true)) && heap.collections().is_some_and(|after| after <= allowed);
    let registration = registration.filter(|_| sound);
    if let Some(registration) = &registration {
        registration.extent.seen.fetch_max(before, Relaxed);
    }
    context.registrations.update(identity, registration);
    if sound {
        cx.stream.record_span(*label, began);
    }
    moved.map(|_| sound)
}
