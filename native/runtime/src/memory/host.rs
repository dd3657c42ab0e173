//! Host memory that the runtime allocates itself.

use crate::error::{Error, Result};
use std::alloc::Layout;
use std::ptr::NonNull;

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
