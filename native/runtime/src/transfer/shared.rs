//! The shared way: one copy, into pooled host memory on which the kernel then works.

use super::copy;
use super::strategy::{Strategy, Transfer, TransferContext};
use crate::clock::now;
use crate::error::Result;
use crate::memory::block::{Block, Location};
use crate::memory::parallel;
use crate::memory::region::ManagedHeap;

pub(super) const SHARED: Shared = Shared(Location::Host);

pub(super) struct Shared(pub Location);

impl Strategy for Shared {
    fn location(&self) -> Location {
        self.0
    }

    fn upload(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()> {
        // SAFETY: the block holds the region's bytes, and no queued command uses it.
        fill(cx, transfer, |heap, to| unsafe { copy::from_region(heap, &transfer.region, to) })
    }

    fn prefetch(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()> {
        let (block, bytes) = (block(transfer), transfer.region.bytes());
        if !driver_may_cache(cx, block) {
            return Ok(());
        }
        // SAFETY: the block holds this many bytes, and the transfer keeps it.
        cx.stream.submit(unsafe { transfer.buffer.read(block.start(), bytes) }, None)
    }

    fn download(&self, cx: &mut TransferContext, transfer: &Transfer) -> Result<()> {
        let start = now();
        // SAFETY: the block holds the region's bytes.
        unsafe { copy::to_region(cx.heap, &transfer.region, block(transfer).start()) }?;
        cx.stream.record_span(transfer.label, start);
        Ok(())
    }
}

/// Fills a block that no queued command uses with zeros.
pub(super) fn zero(cx: &mut TransferContext, transfer: &Transfer) -> Result<()> {
    fill(cx, transfer, |_, to| {
        // SAFETY: the block holds the region's bytes.
        unsafe { parallel::zero(to, transfer.region.bytes()) };
        Ok(())
    })
}

fn fill(
    cx: &mut TransferContext,
    transfer: &Transfer,
    write: impl FnOnce(&dyn ManagedHeap, *mut u8) -> Result<()>,
) -> Result<()> {
    let (block, bytes, start) = (block(transfer), transfer.region.bytes(), now());
    write(cx.heap, block.start())?;
    if driver_may_cache(cx, block) {
        // SAFETY: the block holds this many bytes, and the transfer keeps it.
        cx.stream.submit(unsafe { transfer.buffer.write(block.start(), bytes) }, None)?;
    }
    cx.stream.record_span(transfer.label, start);
    Ok(())
}

fn block(transfer: &Transfer) -> &Block {
    transfer.block.as_ref().expect("a shared transfer has a block of its own")
}

/// A driver may keep its own copy of host memory. Moving a buffer to or from its own address brings
/// the two in line, and copies nothing where they are one.
fn driver_may_cache(cx: &TransferContext, block: &Block) -> bool {
    block.location == Location::Host && !cx.context.coherent
}
