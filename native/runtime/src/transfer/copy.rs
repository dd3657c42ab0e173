//! Copies between the caller's memory and ours.

use super::{pinning, team};
use crate::settings::{Pins, embedder};
use crate::{Caller, Element, Place, Region, Result};

/// The most that is copied at once without a pin, since no collection can start meanwhile.
const PIECE: usize = 1 << 20;
/// The most that is copied under one pin, where a pin holds up other threads.
const PINNED_PIECE: usize = 16 << 20;

/// # Safety
/// `to` must have room for the region, and nothing else may use it meanwhile.
pub(crate) unsafe fn take(caller: &dyn Caller, region: &Region, to: *mut u8) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe { exchange(caller, region, to, false) }
}

/// # Safety
/// `from` must hold as many bytes as the region.
pub(crate) unsafe fn give(caller: &dyn Caller, region: &Region, from: *const u8) -> Result<()> {
    // SAFETY: passed on to the caller; `from` is only read.
    unsafe { exchange(caller, region, from.cast_mut(), true) }
}

unsafe fn exchange(
    caller: &dyn Caller,
    region: &Region,
    ours: *mut u8,
    outward: bool,
) -> Result<()> {
    let copy = |theirs: *mut u8, ours: *mut u8, bytes| {
        let (from, to) = if outward { (ours, theirs) } else { (theirs, ours) };
        // SAFETY: `theirs` is a native or pinned region of `bytes`, and `ours` is the caller's word.
        unsafe { team::copy(from, to, bytes) }
    };
    let element = match region.place() {
        Place::Native { address } => {
            copy(address as *mut u8, ours, region.bytes());
            return Ok(());
        }
        Place::Managed { element, .. } => element,
    };
    let mut at = 0;
    while at < region.bytes() {
        let (left, ours) = (region.bytes() - at, ours.wrapping_add(at));
        let pins =
            element != Element::Boolean && is_worth_a_pin(left) && pinning::is_welcome(caller);
        let part = region.part(at, left.min(if pins { PINNED_PIECE } else { PIECE }));
        if pins {
            caller.pinned(&[(part, outward)], &mut |theirs| copy(theirs[0], ours, part.bytes()))?;
        } else if outward {
            // SAFETY: the part lies within the region, and so within `ours`.
            unsafe { caller.write(&part, ours) }?;
        } else {
            // SAFETY: as above.
            unsafe { caller.read(&part, ours) }?;
        }
        at += part.bytes();
    }
    Ok(())
}

/// A pin lets several threads copy, and one thread copy faster than the JVM does.
fn is_worth_a_pin(bytes: usize) -> bool {
    let least = match embedder().pins {
        Pins::Free => 2 << 10,
        Pins::Stall if team::size() >= 4 => 1 << 20,
        Pins::Stall => 8 << 20,
    };
    bytes >= least && !embedder().pins_copy
}
