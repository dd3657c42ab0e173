//! In-order command queues and their events.

use super::{Context, ImageShape, Kernel, Mem, Raw};
use crate::ledger::{Kind, Ledger};
use crate::range::Grid;
use crate::{Error, Result};
use opencl_sys::{
    CL_EVENT_COMMAND_EXECUTION_STATUS, CL_MAP_READ, CL_MAP_WRITE, CL_PROFILING_COMMAND_END,
    CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_SUBMIT,
    CL_QUEUE_PROFILING_ENABLE,
};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A command. None of them blocks.
pub(crate) enum Op<'a> {
    Write {
        to: Raw,
        at: usize,
        bytes: usize,
        from: *const u8,
    },
    Read {
        from: Raw,
        at: usize,
        bytes: usize,
        to: *mut u8,
    },
    Fill {
        to: Raw,
        at: usize,
        bytes: usize,
        pattern: &'a [u8],
    },
    Copy {
        from: Raw,
        from_at: usize,
        to: Raw,
        to_at: usize,
        bytes: usize,
    },
    WriteImage {
        to: Raw,
        shape: &'a ImageShape,
        from: *const u8,
    },
    ReadImage {
        from: Raw,
        shape: &'a ImageShape,
        to: *mut u8,
    },
    Launch {
        kernel: &'a Kernel,
        grid: &'a Grid,
    },
    /// Completes when all that precedes it has.
    Marker,
    /// Holds back what follows until the event has completed.
    Barrier(&'a Event),
}

owned!(Handle, clReleaseCommandQueue);
owned!(Event, clReleaseEvent);

/// Every queue there is, so that an exit can wait for their commands.
static QUEUES: Mutex<BTreeMap<u64, Raw>> = Mutex::new(BTreeMap::new());

/// Goes past the gate that stops all other calls, and so no queue is released meanwhile.
fn finish_all() {
    for queue in QUEUES.lock().values() {
        _ = super::library().map(|library| library.clFinish(queue.0));
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        QUEUES.lock().remove(&self.id);
    }
}

pub(crate) struct Queue {
    handle: Handle,
    ledger: &'static Ledger,
    /// Unique in the process, and never zero.
    pub id: u64,
}

impl Queue {
    pub fn new(context: &Context, timed: bool) -> Result<Self> {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let properties = if timed { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        let raw = create!(clCreateCommandQueue(context.raw(), context.device.0.0, properties))?;
        let handle = Handle { raw: Raw(raw), _entry: context.ledger.count(Kind::Queue) };
        let id = IDS.fetch_add(1, Relaxed);
        QUEUES.lock().insert(id, handle.raw);
        kernelbind_process::exit::finish_queues_with(finish_all);
        Ok(Self { handle, ledger: context.ledger, id })
    }

    /// Queues a command, and returns its event if `watched`.
    ///
    /// # Safety
    /// The objects named must be alive now, and any host memory that the command or its objects
    /// refer to must stay valid until it has ended.
    pub unsafe fn enqueue(&self, op: Op, watched: bool) -> Result<Option<Event>> {
        let (q, mut raw) = (self.handle.raw.0, null_mut());
        let event = if watched { &raw mut raw } else { null_mut() };
        let origin = [0usize; 3];
        match op {
            Op::Write { to, at, bytes, from } => {
                call!(clEnqueueWriteBuffer(q, to.0, 0, at, bytes, from.cast(), 0, null(), event))
            }
            Op::Read { from, at, bytes, to } => {
                call!(clEnqueueReadBuffer(q, from.0, 0, at, bytes, to.cast(), 0, null(), event))
            }
            Op::Fill { to, at, bytes, pattern } => {
                let (start, size) = (pattern.as_ptr().cast(), pattern.len());
                call!(clEnqueueFillBuffer(q, to.0, start, size, at, bytes, 0, null(), event))
            }
            Op::Copy { from, from_at, to, to_at, bytes } => {
                call!(clEnqueueCopyBuffer(q, from.0, to.0, from_at, to_at, bytes, 0, null(), event))
            }
            Op::WriteImage { to, shape, from } => {
                let (region, from) = (shape.region(), from.cast_mut().cast());
                let (at, size) = (origin.as_ptr(), region.as_ptr());
                call!(clEnqueueWriteImage(q, to.0, 0, at, size, 0, 0, from, 0, null(), event))
            }
            Op::ReadImage { from, shape, to } => {
                let (region, to) = (shape.region(), to.cast());
                let (at, size) = (origin.as_ptr(), region.as_ptr());
                call!(clEnqueueReadImage(q, from.0, 0, at, size, 0, 0, to, 0, null(), event))
            }
            Op::Launch { kernel, grid } => call!(clEnqueueNDRangeKernel(
                q,
                kernel.raw(),
                grid.dimensions,
                grid.offset.as_ptr(),
                grid.global.as_ptr(),
                grid.local.as_ref().map_or(null(), |local| local.as_ptr()),
                0,
                null(),
                event
            )),
            Op::Marker => call!(clEnqueueMarkerWithWaitList(q, 0, null(), event)),
            Op::Barrier(after) => {
                call!(clEnqueueBarrierWithWaitList(q, 1, &raw const after.raw.0, event))
            }
        }?;
        Ok(watched.then(|| Event { raw: Raw(raw), _entry: self.ledger.count(Kind::Event) }))
    }

    /// An event that completes when all that has been queued so far has.
    pub fn mark(&self) -> Result<Event> {
        // SAFETY: a marker names no object and no memory.
        let marker = unsafe { self.enqueue(Op::Marker, true) }?;
        self.flush()?;
        Ok(marker.expect("a watched command has an event"))
    }

    pub fn map(&self, mem: &Mem, bytes: usize) -> Result<*mut u8> {
        let (q, mem, flags) = (self.handle.raw.0, mem.raw().0, CL_MAP_READ | CL_MAP_WRITE);
        let start = create!(clEnqueueMapBuffer(q, mem, 1, flags, 0, bytes, 0, null(), null_mut()))?;
        Ok(start.cast())
    }

    pub fn unmap(&self, mem: &Mem, start: *mut u8) -> Result<()> {
        let (q, mem) = (self.handle.raw.0, mem.raw().0);
        call!(clEnqueueUnmapMemObject(q, mem, start.cast(), 0, null(), null_mut()))?;
        self.quiesce()
    }

    pub fn flush(&self) -> Result<()> {
        call!(clFlush(self.handle.raw.0))
    }

    pub fn finish(&self) -> Result<()> {
        call!(clFinish(self.handle.raw.0))
    }

    /// Waits until the driver has stopped using our memory, when a wait may fail. A queue that
    /// refuses three times over is taken to run nothing more.
    pub fn quiesce(&self) -> Result<()> {
        self.finish().or_else(|_| self.finish()).or_else(|_| self.finish())
    }
}

impl Event {
    pub fn wait(&self) -> Result<()> {
        call!(clWaitForEvents(1, &raw const self.raw.0))
    }

    /// The error that the command ended with, if any.
    pub fn outcome(&self) -> Result<()> {
        match value!(i32, clGetEventInfo(self.raw.0, CL_EVENT_COMMAND_EXECUTION_STATUS))? {
            status if status < 0 => Err(Error::driver("a command on the device", status)),
            _ => Ok(()),
        }
    }

    /// Queued, submitted, started and ended, in nanoseconds on the device's clock.
    pub fn times(&self) -> Result<[u64; 4]> {
        let at = |name| value!(u64, clGetEventProfilingInfo(self.raw.0, name));
        Ok([
            at(CL_PROFILING_COMMAND_QUEUED)?,
            at(CL_PROFILING_COMMAND_SUBMIT)?,
            at(CL_PROFILING_COMMAND_START)?,
            at(CL_PROFILING_COMMAND_END)?,
        ])
    }
}
