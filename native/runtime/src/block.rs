//! A buffer, with the host memory behind it if it has any.

use crate::cl::Mem;
use crate::context::Context;
use crate::lanes::Lane;
use crate::ledger::Kind;
use crate::{Error, Result};
use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::Arc;

pub(crate) const PAGE: usize = 4096;

/// Page-aligned host memory with undefined contents.
pub struct HostMemory {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: this only owns the allocation; whoever uses the address orders the accesses.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub(crate) fn new(bytes: usize) -> Result<Self> {
        let lacking = || Error::shortage(format!("the host has no {bytes} bytes to give"));
        let layout = Layout::from_size_align(bytes.max(1), PAGE).map_err(|_| lacking())?;
        let layout = layout.pad_to_align();
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { std::alloc::alloc(layout) }).ok_or_else(lacking)?;
        Ok(Self { start, layout })
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    /// The address of a range.
    ///
    /// # Panics
    /// If the range does not lie within this memory.
    pub fn at(&self, offset: usize, bytes: usize) -> *mut u8 {
        assert!(offset.checked_add(bytes).is_some_and(|end| end <= self.layout.size()));
        self.start().wrapping_add(offset)
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: allocated in `new` with this layout.
        unsafe { std::alloc::dealloc(self.start(), self.layout) }
    }
}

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

enum Backing {
    None,
    Own(Arc<HostMemory>),
    /// The address, and the lane that will unmap it.
    Mapped(usize, Arc<Lane>),
}

pub(crate) struct Block {
    pub mem: Mem,
    pub location: Location,
    pub bytes: usize,
    backing: Backing,
}

impl Block {
    pub fn new(context: &Context, location: Location, bytes: usize) -> Result<Self> {
        let (mem, backing) = Self::allocate(context, location, bytes).map_err(Error::retryable)?;
        Ok(Self { mem, location, bytes, backing })
    }

    fn allocate(context: &Context, location: Location, bytes: usize) -> Result<(Mem, Backing)> {
        let cl = &context.cl;
        let entry = cl.ledger.reserve(location.kind(), bytes)?;
        Ok(match location {
            Location::Device => (Mem::on_device(cl, bytes, entry)?, Backing::None),
            Location::Host => {
                let memory = Arc::new(HostMemory::new(bytes)?);
                // SAFETY: the buffer keeps the memory until the driver is done with it.
                let mem = unsafe { Mem::over(cl, memory.start(), bytes, entry) }?;
                (mem.keeping(memory.clone())?, Backing::Own(memory))
            }
            Location::Mapped => {
                let mem = Mem::on_host(cl, context.properties().create_buffer_nv, bytes, entry)?;
                let lane = context.transfer_lanes.lease(cl, 0)?.shared();
                let start = lane.queue.map(&mem, bytes)?;
                (mem, Backing::Mapped(start as usize, lane))
            }
        })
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
        if let Backing::Mapped(start, lane) = &self.backing {
            // A buffer that stays mapped is never freed by some drivers, so try twice.
            let unmap = || lane.queue.unmap(&self.mem, *start as *mut u8);
            if let Err(error) = unmap().or_else(|_| unmap()) {
                log::warn!("{error}");
            }
        }
    }
}
