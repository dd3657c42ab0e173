//! The one way in which handles leave this layer: as numbers, for another library.

use super::context::Context;
use super::memory::Mem;
use super::queue::Queue;
use crate::protocol::Loan;
use std::sync::Arc;

/// The caller must keep the objects for as long as the loan lasts.
pub(crate) fn lend(context: &Context, queue: &Queue, buffers: &[Option<Arc<Mem>>]) -> Loan {
    Loan {
        platform: context.device.platform.0.0 as u64,
        device: context.device.id.0.0 as u64,
        context: context.raw() as u64,
        queue: queue.raw() as u64,
        buffers: buffers.iter().map(|it| it.as_ref().map_or(0, |mem| mem.raw() as u64)).collect(),
    }
}
