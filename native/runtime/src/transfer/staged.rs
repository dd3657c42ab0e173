//! The staged way: one copy into page-locked memory, and one command in the job's own order.

use super::{Route, Target, copy};
use crate::block::{HostMemory, Location};
use crate::context::Context;
use crate::pool::Pooled;
use crate::timeline::Label;
use crate::{Error, Region, Result};

/// Locking more than this for one transfer costs more than it saves.
const MOST_LOCKED: usize = 64 << 20;
/// From here on the bus should work while the host copies the next argument.
const LEAST_FLUSHED: usize = 512 << 10;

/// Host memory for a transfer to pass through.
pub(crate) enum Staging {
    Locked(Pooled),
    Plain(HostMemory),
}

impl Staging {
    /// Page-locked if the budget has room, so that no transfer fails for want of it.
    pub fn new(context: &Context, bytes: usize) -> Result<Self> {
        if bytes > MOST_LOCKED {
            return Self::plain(bytes);
        }
        match context.borrow(Location::Host, bytes) {
            Err(Error::Shortage { .. }) => Self::plain(bytes),
            other => other.map(Self::Locked),
        }
    }

    pub fn plain(bytes: usize) -> Result<Self> {
        HostMemory::new(bytes).map(Self::Plain)
    }

    pub fn start(&self) -> *mut u8 {
        match self {
            Self::Locked(block) => block.start(),
            Self::Plain(memory) => memory.start(),
        }
    }
}

fn ensure(context: &Context, staging: &mut Option<Staging>, bytes: usize) -> Result<*mut u8> {
    Ok(match staging {
        Some(staging) => staging.start(),
        none => none.insert(Staging::new(context, bytes)?).start(),
    })
}

pub(super) fn upload(
    route: &mut Route,
    from: &Region,
    to: Target,
    staging: &mut Option<Staging>,
    label: Option<Label>,
) -> Result<()> {
    let start = ensure(route.context, staging, from.bytes())?;
    // SAFETY: the staging memory holds the region's bytes, and our caller keeps it.
    unsafe {
        copy::take(route.caller, from, start)?;
        route.stream.submit(to.write(start, from.bytes()), label)?;
    }
    if from.bytes() >= LEAST_FLUSHED { route.stream.lane.queue.flush() } else { Ok(()) }
}

/// Uses the upload's staging memory if there is one: the queue runs in order.
pub(super) fn fetch(
    route: &mut Route,
    from: Target,
    bytes: usize,
    staging: &mut Option<Staging>,
    label: Option<Label>,
) -> Result<()> {
    let start = ensure(route.context, staging, bytes)?;
    // SAFETY: the staging memory holds this many bytes, and our caller keeps it.
    unsafe { route.stream.submit(from.read(start, bytes), label) }
}
