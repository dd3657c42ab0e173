//! A stand-in for a managed heap, which can fail or panic when it is reached.

use kernelbind_runtime::{Element, Error, ManagedHeap, Place, Region, Result};
use std::cell::Cell;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Error,
    Panic,
}

pub struct Heap {
    arrays: Vec<Vec<Cell<i32>>>,
    /// With how many accesses pass before it.
    fault: Cell<Option<(Fault, usize)>>,
}

impl Heap {
    pub fn of(arrays: &[&[i32]]) -> Self {
        let arrays = arrays.iter().map(|it| it.iter().copied().map(Cell::new).collect()).collect();
        Self { arrays, fault: Cell::new(None) }
    }

    pub fn fail_after(&self, accesses: usize, fault: Fault) {
        self.fault.set(Some((fault, accesses)));
    }

    pub fn array(&self, index: usize) -> Vec<i32> {
        self.arrays[index].iter().map(Cell::get).collect()
    }

    pub fn place(&self, index: usize) -> Place {
        let identity = self.arrays[index].as_ptr() as u64;
        Place::Managed {
            index,
            element: Element::Int,
            offset: 0,
            whole: true,
            identity,
            indirect: false,
        }
    }

    fn reach(&self, region: &Region) -> Result<*mut u8> {
        match self.fault.take() {
            Some((Fault::Error, 0)) => return Err(Error::HeapAccess),
            Some((Fault::Panic, 0)) => std::panic::resume_unwind(Box::new("a planned panic")),
            later => self.fault.set(later.map(|(fault, passes)| (fault, passes - 1))),
        }
        let Place::Managed { index, offset, .. } = region.place() else {
            panic!("native memory came to the caller")
        };
        assert!(offset + region.bytes() <= 4 * self.arrays[index].len());
        Ok(self.arrays[index].as_ptr().cast::<u8>().cast_mut().wrapping_add(offset))
    }
}

impl ManagedHeap for Heap {
    unsafe fn read(&self, region: &Region, to: *mut u8) -> Result<()> {
        // SAFETY: `reach` checks the region, and the runtime vouches for `to`.
        self.reach(region).map(|from| unsafe { to.copy_from(from, region.bytes()) })
    }

    unsafe fn write(
        &self,
        region: &Region,
        from: *const u8,
        before: Option<*const u8>,
    ) -> Result<()> {
        assert!(before.is_none());
        // SAFETY: `reach` checks the region, and the runtime vouches for `from`.
        self.reach(region).map(|to| unsafe { to.copy_from(from, region.bytes()) })
    }

    fn pinned(&self, regions: &[(Region, bool)], work: &mut dyn FnMut(&[*mut u8])) -> Result<()> {
        let addresses = regions.iter().map(|(region, _)| self.reach(region));
        work(&addresses.collect::<Result<Vec<_>>>()?);
        Ok(())
    }

    fn collections(&self) -> Option<u64> {
        Some(0)
    }
}
