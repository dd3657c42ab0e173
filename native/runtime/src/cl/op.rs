//! The commands that a queue takes. Each borrows the objects that it names, and the driver retains
//! them once it is queued.

use super::event::Event;
use super::kernel::BoundKernel;
use super::memory::Mem;
use crate::protocol::{ImageShape, Range, Rect};
use opencl_sys::CL_MEM_OBJECT_IMAGE1D_ARRAY;
use std::sync::Arc;

/// Part of an image, as the driver takes it.
pub(crate) struct Pixels {
    pub(super) origin: [usize; 3],
    pub(super) size: [usize; 3],
}

impl Pixels {
    pub fn all(shape: &ImageShape) -> Self {
        let size = if shape.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY {
            [shape.width, shape.depth, 1]
        } else {
            [shape.width, shape.height, shape.depth]
        };
        Self { origin: [0; 3], size }
    }

    pub fn of(rect: &Rect, shape: &ImageShape) -> Self {
        let count = |[x, y, z]: [u64; 3]| [x as usize / shape.pixel_bytes, y as usize, z as usize];
        Self { origin: count(rect.origin), size: count(rect.size) }
    }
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

/// The device's side of a transfer. The host's side holds these bytes alone, with no gaps.
pub(crate) enum Target<'a> {
    Bytes(&'a BufferOffset, usize),
    Rect(&'a BufferOffset, &'a Rect),
    Image(&'a Mem, Pixels),
}

/// Queueing one never blocks.
pub(crate) enum Op<'a> {
    // From the host to the device, or if `down` the other way.
    Transfer { target: Target<'a>, host: HostPointer, down: bool },
    Fill { to: &'a BufferOffset, bytes: usize, pattern: &'a [u8] },
    Copy { from: &'a BufferOffset, to: &'a BufferOffset, bytes: usize },
    Launch { kernel: BoundKernel<'a>, grid: &'a Range },
    // A marker completes when all that precedes it has.
    Marker,
    // A barrier holds back what follows until the event has completed.
    Barrier(&'a Event),
}

/// A position in a buffer, which it keeps alive.
#[derive(Clone)]
pub(crate) struct BufferOffset {
    pub(crate) mem: Arc<Mem>,
    pub(crate) at: usize,
}

impl BufferOffset {
    pub(crate) fn start_of(mem: Arc<Mem>) -> Self {
        Self { mem, at: 0 }
    }

    pub(crate) fn plus(&self, bytes: usize) -> Self {
        Self { mem: self.mem.clone(), at: self.at + bytes }
    }

    /// # Safety
    /// As for [`HostPointer::new`].
    pub(crate) unsafe fn write(&self, from: *const u8, bytes: usize) -> Op<'_> {
        // SAFETY: passed on to the caller.
        let host = unsafe { HostPointer::new(from) };
        Op::Transfer { target: Target::Bytes(self, bytes), host, down: false }
    }

    /// # Safety
    /// As for [`HostPointer::new`].
    pub(crate) unsafe fn read(&self, to: *mut u8, bytes: usize) -> Op<'_> {
        // SAFETY: passed on to the caller.
        let host = unsafe { HostPointer::new(to) };
        Op::Transfer { target: Target::Bytes(self, bytes), host, down: true }
    }

    pub(crate) fn copy_to<'a>(&'a self, to: &'a Self, bytes: usize) -> Op<'a> {
        Op::Copy { from: self, to, bytes }
    }
}
