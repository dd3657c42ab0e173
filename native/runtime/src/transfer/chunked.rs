//! The chunked way: a large region passes through a ring of page-locked slabs, so that the host's
//! copying and the bus overlap. An array is pinned only while one slab is copied.

use super::{Route, Staging, Target, copy};
use crate::{Region, Result};

const SLABS: usize = 3;
const SMALLEST_SLAB: usize = 64 << 10;
const LARGEST_SLAB: usize = 8 << 20;

struct Ring {
    slabs: Vec<Staging>,
    slab_bytes: usize,
    bytes: usize,
}

impl Ring {
    fn new(route: &Route, bytes: usize) -> Result<Self> {
        let slab_bytes = (bytes / 4).next_power_of_two().clamp(SMALLEST_SLAB, LARGEST_SLAB);
        let slabs = (0..SLABS.min(bytes.div_ceil(slab_bytes)))
            .map(|_| Staging::new(route.context, slab_bytes));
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

pub(super) fn upload(route: &Route, from: &Region, to: Target) -> Result<()> {
    let ring = Ring::new(route, from.bytes())?;
    let (mut stream, mut tickets) = (route.side_stream()?, [0; SLABS]);
    for index in 0..ring.chunks() {
        let (at, bytes, slab) = ring.chunk(index);
        stream.wait_for(tickets[index % SLABS])?;
        // SAFETY: the slab holds a chunk, its last command has ended, and it outlives the stream.
        unsafe {
            copy::take(route.caller, &from.part(at, bytes), slab)?;
            tickets[index % SLABS] = stream.start(to.plus(at).write(slab, bytes))?;
        }
    }
    stream.wait()
}

pub(super) fn download(route: &Route, from: Target, to: &Region) -> Result<()> {
    let ring = Ring::new(route, to.bytes())?;
    let (mut stream, mut tickets) = (route.side_stream()?, [0; SLABS]);
    for index in 0..ring.chunks() + SLABS {
        if let Some(arrived) = index.checked_sub(SLABS) {
            let (at, bytes, slab) = ring.chunk(arrived);
            stream.wait_for(tickets[index % SLABS])?;
            // SAFETY: the slab holds the chunk.
            unsafe { copy::give(route.caller, &to.part(at, bytes), slab) }?;
        }
        if index < ring.chunks() {
            let (at, bytes, slab) = ring.chunk(index);
            // SAFETY: the slab has been emptied, and it outlives the stream.
            tickets[index % SLABS] = unsafe { stream.start(from.plus(at).read(slab, bytes)) }?;
        }
    }
    Ok(())
}
