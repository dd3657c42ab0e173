//! Copies between the caller's memory and ours.

use super::pin_backoff;
use crate::error::Result;
use crate::memory::parallel;
pub use crate::memory::parallel::copy as bytes;
use crate::plan::can_be_pinned;
use crate::protocol::Place;
use crate::region::{ManagedHeap, Region};
use crate::settings::{Pins, heap_config};

/// The most that is copied at once without a pin, since no collection can start meanwhile.
const PIECE: usize = 1 << 20;
/// The most that is copied under one pin, which may hold up other threads, or by the caller itself.
const LONG_PIECE: usize = 16 << 20;

/// # Safety
/// `to` must have room for the region, and nothing else may use it meanwhile.
pub unsafe fn from_region(heap: &dyn ManagedHeap, region: &Region, to: *mut u8) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe { exchange(heap, region, to, None, false) }
}

/// An element that is the same in `before` is left alone.
///
/// # Safety
/// `from` and `before` must hold as many bytes as the region.
pub unsafe fn to_region(
    heap: &dyn ManagedHeap,
    region: &Region,
    from: *const u8,
    before: Option<*const u8>,
) -> Result<()> {
    // SAFETY: passed on to the caller; `from` is only read.
    unsafe { exchange(heap, region, from.cast_mut(), before, true) }
}

unsafe fn exchange(
    heap: &dyn ManagedHeap,
    region: &Region,
    ours: *mut u8,
    before: Option<*const u8>,
    outward: bool,
) -> Result<()> {
    let unit =
        if let Place::Managed { element, .. } = region.place() { element.bytes() } else { 1 };
    // SAFETY: `theirs` is a native or pinned region of `count` bytes, and our caller vouches for the rest.
    let copy = |theirs: *mut u8, ours: *mut u8, before, count| unsafe {
        match before {
            Some(before) => parallel::copy_changes(ours, before, theirs, count, unit),
            None if outward => bytes(ours, theirs, count),
            None => bytes(theirs, ours, count),
        }
    };
    if let Place::Native { address } = region.place() {
        copy(address as *mut u8, ours, before, region.bytes());
        return Ok(());
    }
    let mut at = 0;
    while at < region.bytes() {
        let (left, ours) = (region.bytes() - at, ours.wrapping_add(at));
        let before = before.map(|it| it.wrapping_add(at));
        let pins =
            can_be_pinned(region.place()) && is_worth_a_pin(left) && pin_backoff::may_pin(heap);
        let long = pins || region.is_indirect();
        let part = region.part(at, left.min(if long { LONG_PIECE } else { PIECE }));
        if pins {
            heap.with_pinned(&[(part, outward)], &mut |theirs| {
                copy(theirs[0], ours, before, part.bytes())
            })?;
        } else if outward {
            // SAFETY: the part lies within the region, and so within `ours`.
            unsafe { heap.write(&part, ours, before) }?;
        } else {
            // SAFETY: as above.
            unsafe { heap.read(&part, ours) }?;
        }
        at += part.bytes();
    }
    Ok(())
}

/// Under a pin several threads can copy, and even one is faster than the JVM's own copy.
fn is_worth_a_pin(bytes: usize) -> bool {
    let least = match heap_config().pins {
        Pins::Free => 2 << 10,
        Pins::Stall => 512 << 10,
    };
    bytes >= least && !heap_config().pins_copy
}
