//! A buffer, with the host memory behind it if it has any.

use super::host::HostMemory;
use crate::cl::{self, BufferOffset, Mem, Queue};
use crate::error::Result;
use crate::plan::Location;
use std::sync::Arc;

/// The queue that maps a block, and later unmaps it.
pub(crate) type MapQueue = Arc<dyn AsRef<Queue> + Send + Sync>;

enum Backing {
    None,
    Own(Arc<HostMemory>),
    /// The address, and the queue that will unmap it.
    Mapped(usize, MapQueue),
}

pub(crate) struct Block {
    pub mem: Arc<Mem>,
    pub location: Location,
    pub bytes: usize,
    backing: Backing,
}

impl Block {
    /// `map_queue` is called only for a mapped block.
    pub fn new(
        cl: &cl::Context,
        location: Location,
        bytes: usize,
        map_queue: impl FnOnce() -> Result<MapQueue>,
    ) -> Result<Self> {
        let reservation = cl.counters.reserve(location.kind(), bytes)?;
        let (mem, backing) = match location {
            Location::Device => (Mem::on_device(cl, bytes, reservation)?, Backing::None),
            Location::Host => {
                let memory = Arc::new(HostMemory::new(bytes)?);
                // SAFETY: the buffer keeps the memory until the driver is done with it.
                let mem = unsafe { Mem::over(cl, memory.start(), bytes, reservation) }?;
                (mem.keeping(memory.clone())?, Backing::Own(memory))
            }
            Location::Mapped => {
                let (mem, queue) = (Mem::on_host(cl, bytes, reservation)?, map_queue()?);
                let start = (*queue).as_ref().map(&mem, bytes)?;
                (mem, Backing::Mapped(start as usize, queue))
            }
        };
        Ok(Self { mem: Arc::new(mem), location, bytes, backing })
    }

    pub fn at(&self, offset: usize) -> BufferOffset {
        BufferOffset { mem: self.mem.clone(), at: offset }
    }

    /// Where the block lies in host memory, if it does.
    pub fn address(&self) -> Option<usize> {
        match &self.backing {
            Backing::None => None,
            Backing::Own(memory) => Some(memory.start() as usize),
            Backing::Mapped(start, _) => Some(*start),
        }
    }

    pub fn memory(&self) -> Option<&Arc<HostMemory>> {
        match &self.backing {
            Backing::Own(memory) => Some(memory),
            _ => None,
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Backing::Mapped(start, queue) = &self.backing {
            // SAFETY: `new` mapped this address, and nothing uses a block that is being dropped.
            let unmap = || unsafe { (**queue).as_ref().unmap(&self.mem, *start as *mut u8) };
            // Some drivers never free a buffer that stays mapped, so try twice.
            if let Err(error) = unmap().or_else(|_| unmap()) {
                log::warn!("{error}");
            }
        }
    }
}
