//! Queues all the pieces of a split launch at once, and waits once. That spares the wait in each
//! round, but needs memory that the bus reaches where it lies, and room for every piece.

use super::command::{Launch, Memory};
use super::enqueue::{self, Object};
use super::placement::Placement;
use super::split_lane::{Lane, Piece, Steps, Work};
use crate::cl::Grid;
use crate::error::Result;
use crate::memory::region::{ManagedHeap, Region};
use crate::protocol::{Label, Place, Span, Step};
use crate::queue::launch_lock::InFlight;
use crate::queue::stream::Stream;
use crate::transfer::duplex::Move;
use crate::transfer::registered;

/// The pieces take turns on this many queues.
const QUEUES: usize = 4;

/// All that can be done for a piece before its arrays are pinned.
struct Ready {
    uploads: Vec<Move>,
    launch: Launch,
    grid: Grid,
    objects: Vec<Object>,
    label: Option<Label>,
    downloads: Vec<Move>,
}

/// Returns false if the pieces have yet to run in rounds.
pub(super) fn run(
    lane: &mut Lane,
    work: &Work,
    steps: impl Iterator<Item = Steps>,
    heap: &dyn ManagedHeap,
) -> Result<bool> {
    let context = lane.job.context.clone();
    let pieces: Vec<_> =
        steps.zip(lane.free.drain(..)).map(|(steps, buffers)| Piece { steps, buffers }).collect();
    let done = context.unless_lost(|| {
        let ready = prepare(lane, work, &pieces, heap)?;
        let queues = &context.queues[usize::from(lane.job.stream.timed)];
        let streams =
            (0..QUEUES).map(|_| Stream::on(queues, &context.cl)).collect::<Result<Vec<_>>>()?;
        let moves = ready[0].uploads.iter().chain(&ready[0].downloads);
        let arrays: Vec<_> = moves.filter(|it| !it.locked).map(|it| (it.whole, it.down)).collect();
        let (mut spans, has_begun) = (Vec::new(), &mut lane.has_begun);
        let submit = |address: &dyn Fn(&Region) -> *mut u8| {
            *has_begun = true;
            submit_all(&ready, streams, address).map(|reported| spans = reported)
        };
        let done = if arrays.is_empty() {
            let _in_flight = InFlight::on(&context.launch_lock);
            submit(&|_| std::ptr::null_mut()).map(|()| true)?
        } else {
            registered::try_pinned(
                &context,
                heap,
                &arrays,
                work.launch.binding.id,
                |address, _| submit(address),
            )?
        };
        lane.job.stream.spans.extend(spans.into_iter().filter(|_| done));
        lane.job.may_print |= work.launch.binding.program.may_print;
        Ok(done)
    });
    lane.free.extend(pieces.into_iter().map(|piece| piece.buffers));
    done
}

fn prepare(
    lane: &mut Lane,
    work: &Work,
    pieces: &[Piece],
    heap: &dyn ManagedHeap,
) -> Result<Vec<Ready>> {
    let (mut ready, mut placements) = (Vec::new(), Vec::new());
    for piece in pieces {
        let launch = lane.launch_of(work, piece);
        let grid = launch.validate()?.expect("a piece has steps");
        if placements.is_empty() {
            let ways = lane.job.ways(&launch, &grid, heap)?;
            placements = lane.job.place_all(&launch, &ways, &mut Vec::new(), heap)?;
        }
        for (operand, placement) in launch.operands.iter().zip(&mut placements) {
            if let Memory::Placed { buffer, .. } = &operand.memory {
                *placement = Placement::Buffer(buffer.clone());
            }
        }
        let objects = launch.arguments.iter().map(|it| lane.job.object(it, &launch, &placements));
        ready.push(Ready {
            objects: objects.collect::<Result<_>>()?,
            uploads: lane.moves(work, Some(piece), Step::Upload),
            downloads: lane.moves(work, Some(piece), Step::Download),
            label: lane.job.label(launch.number, Step::Kernel, 0, 0),
            launch,
            grid,
        });
    }
    lane.job.stream.wait().map(|()| ready)
}

/// `pinned` gives the address of an array that is not native memory.
fn submit_all(
    pieces: &[Ready],
    mut streams: Vec<Stream>,
    pinned: &dyn Fn(&Region) -> *mut u8,
) -> Result<Vec<Span>> {
    let transfer = |stream: &mut Stream, Move { whole, part, buffer, down, label, .. }: &Move| {
        let start = if let Place::Native { address } = whole.place() {
            address as *mut u8
        } else {
            pinned(whole)
        };
        let host = start.wrapping_add(part.start);
        // SAFETY: the memory stays where it is until the streams, which wait when dropped, are gone.
        stream.submit(
            unsafe {
                if *down { buffer.read(host, part.len()) } else { buffer.write(host, part.len()) }
            },
            *label,
        )
    };
    for (index, Ready { uploads, launch, grid, objects, label, downloads }) in
        pieces.iter().enumerate()
    {
        let stream = &mut streams[index % QUEUES];
        uploads.iter().try_for_each(|upload| transfer(stream, upload))?;
        for operand in launch.operands.iter().filter(|it| it.access.zeroes()) {
            if let Memory::Placed { buffer, bytes } = &operand.memory {
                stream.zero(buffer, *bytes)?;
            }
        }
        launch.binding.program.with_kernel(
            &launch.binding.context.cl,
            launch.kernel,
            |kernel| enqueue::submit(stream, kernel, &launch.arguments, objects, grid, *label),
        )?;
        downloads.iter().try_for_each(|download| transfer(stream, download))?;
        stream.lease.queue.flush()?;
    }
    streams.iter_mut().try_for_each(Stream::wait)?;
    Ok(streams.iter_mut().flat_map(|stream| std::mem::take(&mut stream.spans)).collect())
}
