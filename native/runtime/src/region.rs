//! The memory that a call is given, and the means to reach it.

use crate::error::{Error, Result};
use crate::protocol::Place;
use crate::rank::{self, Held};

#[derive(Clone, Copy, Debug)]
pub struct Region {
    place: Place,
    bytes: usize,
}

impl Region {
    /// # Safety
    /// The bytes must exist, and be writable if a command writes them, until the job that is given
    /// the region has ended.
    pub unsafe fn new(place: Place, bytes: usize) -> Self {
        Self { place, bytes }
    }

    pub fn place(&self) -> Place {
        self.place
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_indirect(&self) -> bool {
        matches!(self.place, Place::Managed { indirect: true, .. })
    }

    /// # Panics
    /// If the part does not lie within the region.
    pub fn part(&self, from: usize, bytes: usize) -> Self {
        assert!(from.checked_add(bytes).is_some_and(|end| end <= self.bytes));
        let mut place = self.place;
        match &mut place {
            Place::Native { address } => *address += from,
            Place::Managed { offset, whole, .. } => {
                *offset += from;
                *whole &= bytes == self.bytes;
            }
        }
        Self { place, bytes }
    }
}

/// Reaches the managed arrays of the thread that is calling. Native regions never come here.
pub trait ManagedHeap {
    /// Copies the region out, with no pin.
    ///
    /// # Safety
    /// `to` must have room for the region.
    unsafe fn read(&self, region: &Region, to: *mut u8) -> Result<()>;

    /// Copies into the region, with no pin. Booleans become 0 or 1. An element that is the same in
    /// `before` is left alone.
    ///
    /// # Safety
    /// `from` and `before` must hold as many bytes as the region.
    unsafe fn write(
        &self,
        region: &Region,
        from: *const u8,
        before: Option<*const u8>,
    ) -> Result<()>;

    /// Holds the regions still while `work` runs with their addresses. Each comes with whether it
    /// will be written. `work` must not use this heap.
    fn pinned(&self, regions: &[(Region, bool)], work: &mut dyn FnMut(&[*mut u8])) -> Result<()>;

    /// How many collections there have been, if that is known.
    fn collections(&self) -> Option<u64>;
}

/// For calls that have no managed memory.
pub struct NoHeap;

impl ManagedHeap for NoHeap {
    unsafe fn read(&self, _: &Region, _: *mut u8) -> Result<()> {
        Err(Error::HeapAccess)
    }

    unsafe fn write(&self, _: &Region, _: *const u8, _: Option<*const u8>) -> Result<()> {
        Err(Error::HeapAccess)
    }

    fn pinned(&self, _: &[(Region, bool)], _: &mut dyn FnMut(&[*mut u8])) -> Result<()> {
        Err(Error::HeapAccess)
    }

    fn collections(&self) -> Option<u64> {
        None
    }
}

impl dyn ManagedHeap + '_ {
    /// [`ManagedHeap::pinned`], with the pin's place in the lock order checked.
    pub(crate) fn with_pinned(
        &self,
        regions: &[(Region, bool)],
        work: &mut dyn FnMut(&[*mut u8]),
    ) -> Result<()> {
        let managed = regions.iter().any(|(it, _)| matches!(it.place, Place::Managed { .. }));
        let _rank = managed.then(Held::<rank::Pin>::acquire);
        self.pinned(regions, work)
    }
}
