//! Finds out whether a CPU device works on host memory itself. Most do, but OpenCL lets a driver
//! keep a copy of its own, and those that forward to another machine or to Direct3D must.

use super::host::{HostMemory, PAGE};
use crate::cl::{self, BufferOffset, Mem, Queue};
use crate::error::Result;
use crate::protocol::Kind;
use std::sync::Arc;

/// Whether the device sees what the host writes, and the host what the device writes, with no
/// command to tell either.
pub(crate) fn probe(context: &cl::Context) -> Result<bool> {
    const HALF: usize = PAGE / 2;
    let (queue, memory) = (Queue::new(context, false)?, Arc::new(HostMemory::new(PAGE)?));
    let start = memory.start();
    // SAFETY: the buffer keeps the page, which the host touches only while no command runs.
    unsafe {
        start.write_bytes(0, PAGE);
        let reservation = context.counters.count(Kind::HostBuffer);
        let buffer = Mem::over(context, start, PAGE, reservation)?.keeping(memory.clone())?;
        let from = BufferOffset::start_of(Arc::new(buffer));
        let to = from.plus(HALF);
        // A driver may take its copy as late as the first use, so it is asked twice.
        for mark in [1, 2] {
            start.write_bytes(mark, HALF);
            let copy = from.copy_to(&to, HALF);
            let copied = queue.enqueue(copy, true)?.expect("a watched command has an event");
            queue.quiesce().and_then(|()| copied.outcome())?;
            if start.add(HALF).read_volatile() != mark {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
