//! Host memory that the runtime allocates itself.

use crate::error::{Error, Result};
use std::sync::OnceLock;

pub(crate) const PAGE: usize = 4096;

type Source = Box<dyn Fn(usize) -> Option<HostMemory> + Send + Sync>;

static SOURCE: OnceLock<Source> = OnceLock::new();

/// Page-aligned host memory with undefined contents.
pub struct HostMemory {
    start: *mut u8,
    bytes: usize,
    _owner: Box<dyn Send>,
}

// SAFETY: this only owns the allocation; whoever uses the address orders the accesses.
unsafe impl Send for HostMemory {}
// SAFETY: as above, and the owner is only ever dropped.
unsafe impl Sync for HostMemory {}

#[repr(align(4096))]
struct Page {
    _bytes: [u8; PAGE],
}

impl HostMemory {
    pub fn new(bytes: usize) -> Result<Self> {
        let memory =
            SOURCE.get().map_or_else(|| Self::from_allocator(bytes), |source| source(bytes));
        memory.ok_or_else(|| Error::shortage(format!("the host has no {bytes} bytes to give")))
    }

    /// From now on, all new memory comes from `source`. Only the first call has an effect.
    pub fn take_from(source: Source) {
        SOURCE.get_or_init(|| source);
    }

    /// # Safety
    /// The bytes must be page-aligned, and stay valid until `owner` is dropped.
    pub unsafe fn over(start: *mut u8, bytes: usize, owner: impl Send + 'static) -> Self {
        Self { start, bytes, _owner: Box::new(owner) }
    }

    fn from_allocator(bytes: usize) -> Option<Self> {
        let mut pages = Vec::<Page>::new();
        pages.try_reserve_exact(bytes.div_ceil(PAGE).max(1)).ok()?;
        // SAFETY: the vector owns this many pages, which stay where they are when it is moved.
        Some(unsafe { Self::over(pages.as_mut_ptr().cast(), pages.capacity() * PAGE, pages) })
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start
    }

    /// The address of a range.
    ///
    /// # Panics
    /// If the range does not lie within this memory.
    pub fn at(&self, offset: usize, bytes: usize) -> *mut u8 {
        assert!(offset.checked_add(bytes).is_some_and(|end| end <= self.bytes));
        self.start.wrapping_add(offset)
    }
}
