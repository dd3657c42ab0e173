//! The chunked way: a large region passes through a ring of page-locked slabs, so that the host's
//! copying and the bus overlap. An array is pinned only while one slab is copied.

use super::copy;
use super::staged::Staged;
use super::staging::Staging;
use super::strategy::{Strategy, Transfer, TransferContext};
use crate::cl::BufferOffset;
use crate::clock::now;
use crate::error::Result;
use crate::memory::region::Region;

const SLABS: usize = 3;
const SMALLEST_SLAB: usize = 64 << 10;
const LARGEST_SLAB: usize = 8 << 20;

pub(super) struct Chunked;

impl Strategy for Chunked {
    fn is_direct(&self) -> bool {
        true
    }

    fn upload(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()> {
        let start = now();
        cx.stream.clear_outputs()?;
        upload(cx, &transfer.region, &transfer.buffer)?;
        cx.stream.record_span(transfer.label, start);
        Ok(())
    }

    fn prefetch(&self, cx: &mut TransferContext, transfer: &mut Transfer) -> Result<()> {
        Staged.prefetch(cx, transfer)
    }

    fn download(&self, cx: &mut TransferContext, transfer: &Transfer) -> Result<()> {
        if transfer.prefetched {
            return Staged.download(cx, transfer);
        }
        let start = now();
        download(cx, &transfer.buffer, &transfer.region)?;
        cx.stream.record_span(transfer.label, start);
        Ok(())
    }
}

struct Ring {
    slabs: Vec<Staging>,
    slab_bytes: usize,
    bytes: usize,
}

impl Ring {
    fn new(cx: &TransferContext, bytes: usize) -> Result<Self> {
        let slab_bytes = (bytes / 4).next_power_of_two().clamp(SMALLEST_SLAB, LARGEST_SLAB);
        let slabs = (0..SLABS.min(bytes.div_ceil(slab_bytes)))
            .map(|_| Staging::new(cx.context, slab_bytes));
        Ok(Self { slabs: slabs.collect::<Result<_>>()?, slab_bytes, bytes })
    }

    fn chunks(&self) -> usize {
        self.bytes.div_ceil(self.slab_bytes)
    }

    /// A chunk's offset, length and slab.
    fn chunk(&self, index: usize) -> (usize, usize, *mut u8) {
        let at = index * self.slab_bytes;
        (at, self.slab_bytes.min(self.bytes - at), self.slabs[index % SLABS].start())
    }
}

fn upload(cx: &TransferContext, from: &Region, to: &BufferOffset) -> Result<()> {
    let ring = Ring::new(cx, from.bytes())?;
    let (mut stream, mut tickets) = (cx.side_stream()?, [0; SLABS]);
    for index in 0..ring.chunks() {
        let (at, bytes, slab) = ring.chunk(index);
        stream.wait_for(tickets[index % SLABS])?;
        // SAFETY: the slab holds a chunk, its last command has ended, and it outlives the stream.
        unsafe {
            copy::from_region(cx.heap, &from.part(at, bytes), slab)?;
            tickets[index % SLABS] = stream.start(to.plus(at).write(slab, bytes))?;
        }
    }
    stream.wait()
}

fn download(cx: &TransferContext, from: &BufferOffset, to: &Region) -> Result<()> {
    let ring = Ring::new(cx, to.bytes())?;
    let (mut stream, mut tickets) = (cx.side_stream()?, [0; SLABS]);
    for index in 0..ring.chunks() + SLABS {
        if let Some(arrived) = index.checked_sub(SLABS) {
            let (at, bytes, slab) = ring.chunk(arrived);
            stream.wait_for(tickets[index % SLABS])?;
            // SAFETY: the slab holds the chunk.
            unsafe { copy::to_region(cx.heap, &to.part(at, bytes), slab) }?;
        }
        if index < ring.chunks() {
            let (at, bytes, slab) = ring.chunk(index);
            // SAFETY: the slab has been emptied, and it outlives the stream.
            tickets[index % SLABS] = unsafe { stream.start(from.plus(at).read(slab, bytes)) }?;
        }
    }
    Ok(())
}
