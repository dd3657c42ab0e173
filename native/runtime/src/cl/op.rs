//! The commands that a queue takes. Each borrows the objects that it names, and the driver retains
//! them once it is queued.

use super::event::Event;
use super::kernel::BoundKernel;
use super::memory::Mem;
use crate::protocol::ImageShape;
use std::sync::Arc;

/// A range as the driver takes it.
pub(crate) struct Grid {
    pub dimensions: u32,
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
    pub offset: [usize; 3],
}

/// Host memory that a command reads or writes.
pub(crate) struct HostPointer(pub(super) *mut std::ffi::c_void);

impl HostPointer {
    /// # Safety
    /// The memory must hold all the bytes that the command moves, and stay valid until the command
    /// has ended.
    pub unsafe fn new(start: *const u8) -> Self {
        Self(start.cast_mut().cast())
    }
}

/// Queueing one never blocks.
pub(crate) enum Op<'a> {
    Write { to: &'a BufferOffset, bytes: usize, from: HostPointer },
    Read { from: &'a BufferOffset, bytes: usize, to: HostPointer },
    Fill { to: &'a BufferOffset, bytes: usize, pattern: &'a [u8] },
    Copy { from: &'a BufferOffset, to: &'a BufferOffset, bytes: usize },
    WriteImage { to: &'a Mem, shape: &'a ImageShape, from: HostPointer },
    ReadImage { from: &'a Mem, shape: &'a ImageShape, to: HostPointer },
    Launch { kernel: BoundKernel<'a>, grid: &'a Grid },
    // A marker completes when all that precedes it has.
    Marker,
    // A barrier holds back what follows until the event has completed.
    Barrier(&'a Event),
}

/// A position in a buffer, which it keeps alive.
#[derive(Clone)]
pub(crate) struct BufferOffset {
    pub mem: Arc<Mem>,
    pub at: usize,
}

impl BufferOffset {
    pub fn start_of(mem: Arc<Mem>) -> Self {
        Self { mem, at: 0 }
    }

    pub fn plus(&self, bytes: usize) -> Self {
        Self { mem: self.mem.clone(), at: self.at + bytes }
    }

    /// # Safety
    /// As for [`HostPointer::new`].
    pub unsafe fn write(&self, from: *const u8, bytes: usize) -> Op<'_> {
        // SAFETY: passed on to the caller.
        Op::Write { to: self, bytes, from: unsafe { HostPointer::new(from) } }
    }

    /// # Safety
    /// As for [`HostPointer::new`].
    pub unsafe fn read(&self, to: *mut u8, bytes: usize) -> Op<'_> {
        // SAFETY: passed on to the caller.
        Op::Read { from: self, bytes, to: unsafe { HostPointer::new(to) } }
    }

    pub fn copy_to<'a>(&'a self, to: &'a Self, bytes: usize) -> Op<'a> {
        Op::Copy { from: self, to, bytes }
    }
}
