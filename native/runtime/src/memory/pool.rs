//! Idle blocks, kept so that a call allocates nothing.

use super::block::Block;
use super::host::HostMemory;
use crate::admission::Claim;
use crate::plan::Location;
use crate::protocol::Usage;
use crate::rank;
use crate::sync::Mutex;
use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

const SMALLEST_CLASS: usize = 256;
const MOST_BLOCKS: usize = 256;
const MOST_BYTES: u64 = 2 << 30;

/// Changes whenever the blocks that are on loan can no longer be trusted.
static EPOCH: AtomicU64 = AtomicU64::new(0);

/// For when a queue cannot be waited for, so that its kernels may still run. No block that is on
/// loan now is used again: it is released, and the driver keeps it for as long as it needs it.
pub(crate) fn distrust_loans() {
    EPOCH.fetch_add(1, Relaxed);
}

pub(crate) struct Pool {
    idle: Mutex<Idle, rank::BlockPool>,
    capacity: usize,
}

#[derive(Default)]
struct Idle {
    /// The longest idle first, each with when a sweep first found it.
    blocks: VecDeque<(Block, Option<Instant>)>,
    bytes: usize,
}

impl Idle {
    fn remove(&mut self, index: usize) -> Option<Block> {
        let (block, _) = self.blocks.remove(index)?;
        self.bytes -= block.bytes;
        Some(block)
    }
}

impl Pool {
    pub fn new(device_memory: u64) -> Self {
        Self { idle: Mutex::default(), capacity: (device_memory / 4).min(MOST_BYTES) as usize }
    }

    /// Rounds a size up to its five leading bits, so that blocks can be reused and waste a
    /// sixteenth at most.
    pub fn class_of(bytes: usize) -> usize {
        let bytes = bytes.max(SMALLEST_CLASS);
        bytes.next_multiple_of((1 << (bytes.ilog2() - 4)).max(SMALLEST_CLASS))
    }

    /// The most recently used block of this class, which is the likeliest to be in a cache.
    pub fn take(&self, location: Location, class: usize) -> Option<Block> {
        let mut idle = self.idle.lock();
        let fits = |(block, _): &(Block, _)| block.location == location && block.bytes == class;
        let index = idle.blocks.iter().rposition(fits)?;
        idle.remove(index)
    }

    pub fn lend(self: &Arc<Self>, block: Block, claim: Claim) -> Arc<Pooled> {
        let (pool, epoch) = (self.clone(), EPOCH.load(Relaxed));
        Arc::new(Pooled { block: Some(block), pool, epoch, claim: Mutex::new(claim) })
    }

    fn put(&self, block: Block) {
        if block.bytes > self.capacity {
            return;
        }
        let mut evicted = Vec::new();
        let mut idle = self.idle.lock();
        idle.bytes += block.bytes;
        idle.blocks.push_back((block, None));
        while idle.bytes > self.capacity || idle.blocks.len() > MOST_BLOCKS {
            evicted.extend(idle.remove(0));
        }
        drop(idle);
    }

    pub fn sweep(&self, before: Option<Instant>) {
        let mut evicted = Vec::new();
        let mut idle = self.idle.lock();
        let now = Some(Instant::now());
        idle.blocks.iter_mut().for_each(|(_, found)| *found = found.or(now));
        while idle.blocks.front().is_some_and(|(_, found)| before.is_none() || *found <= before) {
            evicted.extend(idle.remove(0));
        }
        drop(idle);
    }

    pub fn count_idle(&self, usage: &mut Usage) {
        for (block, _) in &self.idle.lock().blocks {
            usage.add_idle(block.location.kind(), block.bytes);
        }
    }
}

/// A block on loan. Whoever holds it must keep it until the device has finished with it.
pub(crate) struct Pooled {
    block: Option<Block>,
    pool: Arc<Pool>,
    epoch: u64,
    claim: Mutex<Claim, rank::BlockPool>,
}

impl Pooled {
    /// From now on only a call in flight holds it.
    pub fn pass(&self) {
        self.claim.lock().pass();
    }
}

/// Host memory for a transfer to pass through, with its block if it is page-locked.
pub(crate) struct Staging {
    pub memory: Arc<HostMemory>,
    pub _block: Option<Arc<Pooled>>,
}

impl Deref for Pooled {
    type Target = Block;

    fn deref(&self) -> &Block {
        self.block.as_ref().expect("present until dropped")
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        // Host memory that something else still refers to must not be handed out again. Two
        // references are the block's own and its buffer's.
        let unshared = |block: &Block| block.memory().is_none_or(|it| Arc::strong_count(it) <= 2);
        if let Some(block) = self.block.take().filter(unshared)
            && self.epoch == EPOCH.load(Relaxed)
        {
            self.pool.put(block);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Pool;

    #[test]
    fn a_class_holds_its_request_and_wastes_little() {
        for bytes in (0..40).flat_map(|shift| [(1usize << shift) - 1, 1 << shift, (3 << shift) + 1])
        {
            let class = Pool::class_of(bytes);
            assert!(class >= bytes && class - bytes <= (bytes / 16).max(256), "{bytes}: {class}");
            assert_eq!(Pool::class_of(class), class);
        }
    }
}
