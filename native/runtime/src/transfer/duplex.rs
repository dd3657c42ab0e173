//! Moves parts of regions up and down at the same time, for the pieces of a split launch.

use super::registered::{self, Part};
use super::staging::Staging;
use super::strategy::TransferContext;
use super::{choice, copy};
use crate::cl::BufferOffset;
use crate::clock::now;
use crate::context::state::Context;
use crate::error::Result;
use crate::memory::region::Region;
use crate::protocol::{Label, Place, Way};
use std::ops::Range;

pub(crate) struct Move {
    pub whole: Region,
    pub part: Range<usize>,
    pub buffer: BufferOffset,
    /// Where the buffer lies, if kernels work on it in host memory.
    pub buffer_on_host: Option<*mut u8>,
    /// Whether the region is page-locked for this device.
    pub locked: bool,
    pub down: bool,
    pub label: Option<Label>,
}

impl Move {
    pub fn may_be_registered(&self, context: &Context, forced: Option<Way>) -> bool {
        self.buffer_on_host.is_none()
            && choice::choose_for_buffer(context, forced, &self.whole) == Way::Registered
    }

    fn region(&self) -> Region {
        self.whole.part(self.part.start, self.part.len())
    }
}

/// Returns once all have ended. No queued command may use the buffers. `owner` is the binding's id.
pub(crate) fn exchange(
    cx: &mut TransferContext,
    forced: Option<Way>,
    owner: u64,
    moves: Vec<Move>,
) -> Result<()> {
    if moves.is_empty() {
        return Ok(());
    }
    let start = now();
    let (direct, mut rest): (Vec<_>, Vec<_>) =
        moves.iter().partition(|it| it.may_be_registered(cx.context, forced));
    let parts: Vec<_> = direct
        .iter()
        .map(|it| Part {
            array: &it.whole,
            bytes: it.part.clone(),
            buffer: &it.buffer,
            down: it.down,
        })
        .collect();
    if !parts.is_empty() && !registered::try_move(cx, &parts, owner)? {
        rest.extend(direct);
    }
    // Downloads are queued first, so that the bus works while the host copies the uploads.
    rest.sort_by_key(|it| !it.down);
    let mut staged = Vec::new();
    let mut streams = [cx.side_stream()?, cx.side_stream()?];
    for transfer in rest {
        let (region, Move { buffer, down, .. }) = (transfer.region(), transfer);
        // SAFETY: every address is that of as many bytes as the region has. The staging memory was
        // declared before the streams, which wait for their commands when they are dropped.
        unsafe {
            let host = match (transfer.buffer_on_host, region.place()) {
                (Some(ours), _) if *down => {
                    copy::to_region(cx.heap, &region, ours)?;
                    continue;
                }
                (Some(ours), _) => {
                    copy::from_region(cx.heap, &region, ours)?;
                    continue;
                }
                (None, Place::Native { address }) if transfer.locked => address as *mut u8,
                (None, _) => {
                    let staging = Staging::new(cx.context, region.bytes())?;
                    let host = staging.start();
                    staged.push((staging, down.then_some(region)));
                    if !down {
                        copy::from_region(cx.heap, &region, host)?;
                    }
                    host
                }
            };
            let op = if *down {
                buffer.read(host, region.bytes())
            } else {
                buffer.write(host, region.bytes())
            };
            streams[usize::from(*down)].submit(op, None)?;
        }
        streams[usize::from(*down)].lease.queue.flush()?;
    }
    streams[1].wait()?;
    for (staging, region) in &staged {
        if let Some(region) = region {
            // SAFETY: the staging memory holds the region's bytes.
            unsafe { copy::to_region(cx.heap, region, staging.start()) }?;
        }
    }
    streams[0].wait()?;
    moves.iter().for_each(|it| streams[usize::from(it.down)].record_span(it.label, start));
    streams.iter_mut().for_each(|stream| cx.stream.spans.append(&mut stream.spans));
    Ok(())
}
