//! Finds out whether a CPU device works on host memory itself. Most do, but OpenCL lets a driver
//! keep a copy of its own, and those that forward to another machine or to Direct3D must.

use crate::Result;
use crate::block::{HostMemory, PAGE};
use crate::cl::{Context, Mem, Op, Queue};
use crate::ledger::Kind;
use std::sync::Arc;

/// Whether the device sees what the host writes, and the host what the device writes, with no
/// command to tell either.
pub(crate) fn probe(context: &Context) -> Result<bool> {
    const HALF: usize = PAGE / 2;
    let (queue, memory) = (Queue::new(context, false)?, Arc::new(HostMemory::new(PAGE)?));
    let start = memory.start();
    // SAFETY: the buffer keeps the page, which the host touches only while no command runs.
    unsafe {
        start.write_bytes(0, PAGE);
        let entry = context.ledger.count(Kind::HostBuffer);
        let buffer = Mem::over(context, start, PAGE, entry)?.keeping(memory.clone())?;
        let mem = buffer.raw();
        // A driver may take its copy as late as the first use, so it is asked twice.
        for mark in [1, 2] {
            start.write_bytes(mark, HALF);
            let copy = Op::Copy { from: mem, from_at: 0, to: mem, to_at: HALF, bytes: HALF };
            let copied = queue.enqueue(copy, true)?.expect("a watched command has an event");
            queue.quiesce().and_then(|()| copied.outcome())?;
            if start.add(HALF).read_volatile() != mark {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
