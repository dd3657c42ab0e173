//! In-order command queues.

use super::context::Context;
use super::event::Event;
use super::ffi::{Raw, library};
use super::memory::Mem;
use super::op::{Op, Target};
use crate::accounting::Counters;
use crate::error::Result;
use crate::protocol::{Kind, Rect};
use crate::rank;
use crate::sync::Mutex;
use opencl_sys::{CL_MAP_READ, CL_MAP_WRITE, CL_QUEUE_PROFILING_ENABLE};
use std::collections::BTreeMap;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

owned!(Handle, clReleaseCommandQueue);

static ORIGIN: [usize; 3] = [0; 3];

/// Every queue there is, so that an exit can wait for their commands.
static QUEUES: Mutex<BTreeMap<u64, Raw>, rank::AllQueues> = Mutex::new(BTreeMap::new());

/// Runs at exit, when `enter_driver` stops every other call. So it must not use the macros, and no
/// queue can be released meanwhile.
fn finish_all() {
    for queue in QUEUES.lock().values() {
        _ = library().map(|library| library.clFinish(queue.0));
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        QUEUES.lock().remove(&self.id);
    }
}

pub(crate) struct Queue {
    handle: Handle,
    /// What commands that could not be waited for may still use.
    stranded: Mutex<Vec<Arc<dyn Send + Sync>>, rank::Driver>,
    counters: &'static Counters,
    /// Unique in the process, and never zero.
    pub id: u64,
}

impl Queue {
    pub fn new(context: &Context, timed: bool) -> Result<Self> {
        static IDS: AtomicU64 = AtomicU64::new(1);
        let properties = if timed { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        let raw = create!(clCreateCommandQueue(context.raw(), context.device.id.0.0, properties))?;
        let handle = Handle { raw: Raw(raw), _reservation: context.counters.count(Kind::Queue) };
        let id = IDS.fetch_add(1, Relaxed);
        QUEUES.lock().insert(id, handle.raw);
        kernelbind_process::exit::finish_queues_with(finish_all);
        Ok(Self { handle, stranded: Mutex::default(), counters: context.counters, id })
    }

    /// Queues a command, and returns its event if `watched`.
    pub fn enqueue(&self, op: Op, watched: bool) -> Result<Option<Event>> {
        let (q, mut raw) = (self.handle.raw.0, null_mut());
        let event = if watched { &raw mut raw } else { null_mut() };
        /// Adds the arguments that all commands share. Of two functions, `down` takes the first.
        macro_rules! enqueue {
            ($name:ident($($argument:expr),*)) => {
                call!($name(q, $($argument,)* 0, null(), event))
            };
            ($down:ident, $read:ident | $write:ident $arguments:tt) => {
                if $down { enqueue!($read $arguments) } else { enqueue!($write $arguments) }
            };
        }
        match op {
            Op::Transfer { target: Target::Bytes(place, bytes), host, down } => {
                let (mem, at) = (place.mem.raw(), place.at);
                enqueue!(
                    down,
                    clEnqueueReadBuffer | clEnqueueWriteBuffer(mem, 0, at, bytes, host.0)
                )
            }
            Op::Transfer { target: Target::Rect(place, rect), host, down } => {
                let (mem, (at, size, row, plane)) = (place.mem.raw(), rect.in_buffer(place.at));
                let (at, zeros, size) = (at.as_ptr(), ORIGIN.as_ptr(), size.as_ptr());
                enqueue! {
                    down,
                    clEnqueueReadBufferRect
                        | clEnqueueWriteBufferRect(mem, 0, at, zeros, size, row, plane, 0, 0, host.0)
                }
            }
            Op::Transfer { target: Target::Image(image, pixels), host, down } => {
                let (mem, at, size) = (image.raw(), pixels.origin.as_ptr(), pixels.size.as_ptr());
                enqueue!(
                    down,
                    clEnqueueReadImage | clEnqueueWriteImage(mem, 0, at, size, 0, 0, host.0)
                )
            }
            Op::Fill { to, bytes, pattern } => {
                let (start, size) = (pattern.as_ptr().cast(), pattern.len());
                enqueue!(clEnqueueFillBuffer(to.mem.raw(), start, size, to.at, bytes))
            }
            Op::Copy { from, to, bytes } => {
                enqueue!(clEnqueueCopyBuffer(from.mem.raw(), to.mem.raw(), from.at, to.at, bytes))
            }
            Op::Launch { kernel, grid } => enqueue!(clEnqueueNDRangeKernel(
                kernel.raw(),
                grid.dimensions as u32,
                if grid.offset == [0; 3] { null() } else { grid.offset.as_ptr().cast() },
                grid.global.as_ptr().cast(),
                grid.local.as_ref().map_or(null(), |local| local.as_ptr().cast())
            )),
            Op::Marker => enqueue!(clEnqueueMarkerWithWaitList()),
            Op::Barrier(after) => call!(clEnqueueBarrierWithWaitList(q, 1, &after.raw(), event)),
        }?;
        Ok(watched.then(|| Event::new(Raw(raw), self.counters)))
    }

    /// An event that completes when all that has been queued so far has.
    pub fn mark(&self) -> Result<Event> {
        let marker = self.enqueue(Op::Marker, true)?;
        self.flush()?;
        Ok(marker.expect("a watched command has an event"))
    }

    pub fn map(&self, mem: &Mem, bytes: usize) -> Result<*mut u8> {
        let (q, mem, flags) = (self.handle.raw.0, mem.raw(), CL_MAP_READ | CL_MAP_WRITE);
        let start = create!(clEnqueueMapBuffer(q, mem, 1, flags, 0, bytes, 0, null(), null_mut()))?;
        Ok(start.cast())
    }

    /// # Safety
    /// `start` must come from [`Self::map`] of this buffer, and not be used afterwards.
    pub unsafe fn unmap(&self, mem: &Mem, start: *mut u8) -> Result<()> {
        let (q, mem) = (self.handle.raw.0, mem.raw());
        call!(clEnqueueUnmapMemObject(q, mem, start.cast(), 0, null(), null_mut()))?;
        self.quiesce()
    }

    pub(super) fn raw(&self) -> opencl_sys::cl_command_queue {
        self.handle.raw.0
    }

    /// Keeps something until the queue has been released.
    pub fn outlive(&self, thing: Arc<dyn Send + Sync>) {
        self.stranded.lock().push(thing);
    }

    pub fn flush(&self) -> Result<()> {
        call!(clFlush(self.handle.raw.0))
    }

    pub fn finish(&self) -> Result<()> {
        call!(clFinish(self.handle.raw.0))
    }

    /// Waits until the driver has stopped using our memory, even if a wait fails. After an error it
    /// may still be using it.
    pub fn quiesce(&self) -> Result<()> {
        let finished = self.finish().or_else(|_| self.finish()).or_else(|_| self.finish());
        finished.or_else(|error| self.mark().and_then(|marker| marker.wait()).map_err(|_| error))
    }
}

impl Rect {
    /// The origin, size, row pitch and plane pitch, for a block that starts at a byte of a buffer.
    fn in_buffer(&self, start: usize) -> ([usize; 3], [usize; 3], usize, usize) {
        let [origin, size, within] =
            [self.origin, self.size, self.within].map(|it| it.map(|n| n as usize));
        let (row, plane) = (within[0], within[0] * within[1]);
        let first = start + origin[0] + origin[1] * row + origin[2] * plane;
        ([first % row, first % plane / row, first / plane], size, row, plane)
    }
}
