//! A buffer, with the host memory behind it if it has any.

use super::host::HostMemory;
use crate::cl::{self, BufferOffset, Mem, Queue};
use crate::error::Result;
use crate::protocol::Kind;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    /// In the device's memory.
    Device,
    /// In our own host memory, which a GPU's driver page-locks and a CPU's uses as it is.
    Host,
    /// In the driver's host memory, which kernels reach across the bus. It stays mapped.
    Mapped,
}

impl Location {
    pub fn kind(self) -> Kind {
        if self == Self::Device { Kind::Buffer } else { Kind::HostBuffer }
    }
}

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

    /// Where the block lies in host memory.
    ///
    /// # Panics
    /// If it lies on the device.
    pub fn start(&self) -> *mut u8 {
        match &self.backing {
            Backing::None => panic!("a block on the device has no address"),
            Backing::Own(memory) => memory.start(),
            Backing::Mapped(start, _) => *start as *mut u8,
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
