//! Host memory for a transfer to pass through.

use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::memory::block::Location;
use crate::memory::host::HostMemory;
use crate::memory::pool::Pooled;

/// Locking more than this for one transfer costs more than it saves.
const MOST_LOCKED: usize = 64 << 20;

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

    /// For memory that an open batch may keep. Threads that take turns on the budget count only
    /// their arrays, so no more than a little of it may go to staging.
    pub fn lasting(context: &Context, bytes: usize) -> Result<Self> {
        if bytes > context.budget() / 64 { Self::plain(bytes) } else { Self::new(context, bytes) }
    }

    fn plain(bytes: usize) -> Result<Self> {
        HostMemory::new(bytes).map(Self::Plain)
    }

    pub fn start(&self) -> *mut u8 {
        match self {
            Self::Locked(block) => block.start(),
            Self::Plain(memory) => memory.start(),
        }
    }
}
