//! The shared way: one copy, into pooled host memory on which the kernel then works.

use super::{Route, Target, copy};
use crate::block::{Block, Location};
use crate::timeline::{Label, now};
use crate::{Region, Result};

/// A driver may cache host memory. Moving a buffer to or from its own address tells it to
/// bring the two in line, and copies nothing where they are one.
fn needs_telling(route: &Route, block: &Block) -> bool {
    block.location == Location::Host && !route.context.coherent
}

/// Fills an idle block that lies in host memory with the region, or with zeros.
pub(super) fn upload(
    route: &mut Route,
    from: Option<&Region>,
    block: &Block,
    bytes: usize,
    label: Option<Label>,
) -> Result<()> {
    let start = now();
    // SAFETY: the block holds at least `bytes`, and its transit keeps it.
    unsafe {
        match from {
            Some(region) => copy::take(route.caller, region, block.start())?,
            None => super::team::zero(block.start(), bytes),
        }
        if needs_telling(route, block) {
            route
                .stream
                .submit(Target { mem: block.mem.raw(), at: 0 }.write(block.start(), bytes), None)?;
        }
    }
    route.stream.note(label, start);
    Ok(())
}

pub(super) fn fetch(route: &mut Route, block: &Block, bytes: usize) -> Result<()> {
    if !needs_telling(route, block) {
        return Ok(());
    }
    // SAFETY: the block holds at least `bytes`, and its transit keeps it.
    unsafe {
        route.stream.submit(Target { mem: block.mem.raw(), at: 0 }.read(block.start(), bytes), None)
    }
}
