//! The staged way: one copy into page-locked memory, and one command in the job's own order.

use super::copy;
use super::staging::Staging;
use super::strategy::{Strategy, Transfer, TransferContext};
use crate::error::Result;

/// Above this, overlapping the copy with the bus is worth the chunked way's several waits.
pub(super) const MOST_BYTES: usize = 4 << 20;
/// From here on the bus should work while the host copies the next argument.
const LEAST_FLUSHED: usize = 512 << 10;

pub(super) struct Staged;

impl Strategy for Staged {
    fn upload(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()> {
        cx.stream.clear_outputs()?;
        let (staging, bytes) = (staging(cx, transfer)?, transfer.region.bytes());
        // SAFETY: the staging memory holds the region's bytes, and the transfer keeps it.
        unsafe {
            copy::from_region(cx.heap, &transfer.region, staging)?;
            cx.stream.submit(transfer.buffer.write(staging, bytes), transfer.label)?;
        }
        if bytes >= LEAST_FLUSHED { cx.stream.lease.queue.flush() } else { Ok(()) }
    }

    /// Reuses the upload's staging memory if there is one, which is safe as the queue runs in
    /// order.
    fn prefetch(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()> {
        transfer.prefetched = true;
        let (label, staging) = (transfer.label.take(), staging(cx, transfer)?);
        // SAFETY: the staging memory holds the region's bytes, and the transfer keeps it.
        cx.stream.submit(unsafe { transfer.buffer.read(staging, transfer.region.bytes()) }, label)
    }

    fn download(&self, cx: &mut TransferContext, transfer: &Transfer) -> Result<()> {
        let staging = transfer.staging.as_ref().expect("the results have been prefetched");
        // SAFETY: the staging memory holds the region's bytes.
        unsafe { copy::to_region(cx.heap, &transfer.region, staging.start()) }
    }
}

fn staging(cx: &TransferContext, transfer: &mut Transfer) -> Result<*mut u8> {
    Ok(match &mut transfer.staging {
        Some(staging) => staging.start(),
        none => none.insert(Staging::lasting(cx.context, transfer.region.bytes())?).start(),
    })
}
