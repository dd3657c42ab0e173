//! What every way of transfer must do, and what it is given to do it with.

use super::staging::Staging;
use crate::cl::BufferOffset;
use crate::context::kernel_stats::KernelStats;
use crate::context::state::Context;
use crate::error::Result;
use crate::memory::block::Location;
use crate::memory::pool::Pooled;
use crate::memory::region::{ManagedHeap, Region};
use crate::protocol::{Label, Way};
use crate::queue::stream::Stream;

/// The parts of a job that a transfer works with.
pub(crate) struct TransferContext<'a> {
    pub context: &'a Context,
    pub heap: &'a dyn ManagedHeap,
    pub stream: &'a mut Stream,
    /// Whether the job has a kernel in flight that a pin must not wait for.
    pub in_flight: bool,
}

impl TransferContext<'_> {
    /// A stream on which nothing waits behind a kernel.
    pub fn side_stream(&self) -> Result<Stream> {
        Stream::on(&self.context.transfer_queues, &self.context.cl)
    }
}

/// A region and the buffer that it moves to or from. Even after an error, its memory must be kept
/// until the job's stream has been waited for.
pub(crate) struct Transfer {
    pub region: Region,
    // Declared before `block`, so that a block is back in the pool only when nothing refers to it.
    pub buffer: BufferOffset,
    /// The block of `buffer`, unless that belongs to an allocation.
    pub block: Option<Pooled>,
    pub staging: Option<Staging>,
    /// Whether the results have been queued to arrive in `staging`.
    pub prefetched: bool,
    /// The id of the binding that it is for, or zero.
    pub owner: u64,
    /// Of the span for the next upload or download.
    pub label: Option<Label>,
}

impl Transfer {
    pub fn new(region: Region, buffer: BufferOffset) -> Self {
        let (block, staging, label) = Default::default();
        Self { region, buffer, block, staging, prefetched: false, owner: 0, label }
    }
}

pub(crate) trait Strategy: Sync {
    /// Where the buffer that kernels are given must lie.
    fn location(&self) -> Location {
        Location::Device
    }

    /// Whether it runs to its end on a queue of its own, outside the job's order. The job must then
    /// wait for its earlier commands on the buffer first, and `prefetch` is optional.
    fn is_direct(&self) -> bool {
        false
    }

    /// Moves the region to the buffer, or takes a copy and queues the move.
    fn upload(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()>;

    /// Queues the move of the results to host memory, after which `download` needs no driver.
    fn prefetch(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()>;

    /// Writes the region, once the job's stream has been waited for.
    fn download(&self, cx: &mut TransferContext, transfer: &Transfer) -> Result<()>;
}

/// What the choice of a way for a kernel's argument depends on.
pub(crate) struct LaunchInfo<'a> {
    pub context: &'a Context,
    pub forced: Option<Way>,
    /// Whether the calling thread stays until the kernel has ended.
    pub waited_for: bool,
    pub stats: &'a KernelStats,
    pub items: usize,
}
