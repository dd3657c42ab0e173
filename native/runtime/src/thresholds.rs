//! The sizes and times, found by measuring, at which one way of doing a thing overtakes another.

/// Below this, wrapping an array in a buffer costs more than copying it.
pub const LEAST_IN_PLACE: usize = 64 << 10;
/// The same where the call must first be handed to a thread that may block.
pub const LEAST_IN_PLACE_ELSEWHERE: usize = 1 << 20;
/// Where a pin stalls the collector, each core may be given this many operations under one. That is a
/// few milliseconds.
pub const MOST_PINNED_WORK: u64 = 1 << 23;
/// A kernel that has proved quicker, as one with vectors is, is given what takes it this long, up to
/// so many times as much.
pub const PINNED_MILLIS: u64 = 4;
pub const MOST_PINNED_GAIN: u64 = 8;
/// With more operations than this for a byte, copying the bytes hardly shows.
pub const LIGHT_WORK: u64 = 32;
/// Above this, a kernel that reaches across the bus is slower than a transfer.
pub const MOST_MAPPED: usize = 64 << 10;
/// For a kernel this brief, queueing transfers costs more than reaching across the bus.
pub const INSTANT_NANOS: u64 = 80_000;
/// Above this, overlapping the copy with the bus is worth the chunked way's several waits.
pub const MOST_STAGED: usize = 4 << 20;
/// From here on the bus should work while the host copies the next argument.
pub const LEAST_FLUSHED: usize = 512 << 10;
pub const SMALLEST_CHUNK: usize = 64 << 10;
pub const LARGEST_CHUNK: usize = 8 << 20;
/// Page-locking more than this for one transfer costs more than it saves.
pub const MOST_LOCKED: usize = 64 << 20;

/// About what the bus moves in the time that one more piece costs: in rounds, and in a burst.
pub const ROUND_OVERHEAD: usize = 512 << 10;
pub const BURST_OVERHEAD: usize = 256 << 10;
/// With fewer, the rounds that fill and drain the pipeline take back what the others gain.
pub const LEAST_ROUNDS: usize = 6;
pub const LARGEST_PIECE: usize = 64 << 20;
/// On a CPU, a piece should still be in a cache when the kernel and the download come to it.
pub const CACHE_FOR_A_CORE: usize = 2 << 20;
/// Enough for a faster device to take more, and for checked mode to see many edges.
pub const PIECES_FOR_A_DEVICE: u64 = 16;
/// A briefer call is not worth sharing among devices.
pub const LEAST_SHARED_NANOS: u64 = 1_000_000;
/// Fewer than this in a piece leave compute units idle.
pub const ITEMS_FOR_A_UNIT: usize = 256;
/// About how many items each piece of a trial has.
pub const TRIED_ITEMS: u64 = 1024;
/// A trial guards this much at each end of an operand, which for most is all of it.
pub const GUARDED_END: usize = 128 << 20;

/// A batch waits for the device rather than keep more objects or bytes for what it has queued.
pub const MOST_KEPT: usize = 1024;
pub const MOST_KEPT_BYTES: usize = 64 << 20;
