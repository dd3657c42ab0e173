//! One thread's channel to the other process, in shared memory. The two ends take turns.
//!
//! A wild kernel can write over any of it. So a message is copied out before it is looked at, and
//! must have the right number and checksum.

use super::messages::Spot;
use super::os::{Bell, Segment};
use kernelbind_runtime::{Message, spin};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

/// A short message shares a cache line with the header, and so crosses between cores with it.
const HEADER_BYTES: usize = size_of::<Header>();
const BODY_BYTES: usize = (64 << 10) - HEADER_BYTES;
/// A lane has one of these for small inputs, and one for small outputs.
const WINDOW_BYTES: usize = 160 << 10;
pub const LANE_BYTES: usize = HEADER_BYTES + BODY_BYTES + 2 * WINDOW_BYTES;
const SPIN_NANOS: i64 = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Ours,
    Helper,
}

#[repr(C)]
struct Header {
    /// The number of the latest part that either end has sent.
    number: AtomicU32,
    asleep: [AtomicU32; 2],
    /// The bytes of the message from this part on.
    left: AtomicU32,
    checksum: AtomicU32,
    /// Each end's [`Lane::count`].
    counts: [AtomicU32; 2],
}

pub enum Broken {
    Damaged,
    Abandoned,
}

pub struct Lane {
    pub segment: Arc<Segment>,
    /// Goes with each message. Ours is of the calls under way, which tells whether there are cores to
    /// spin on. The helper's is of the segments that it has given up.
    pub count: u32,
    at: usize,
    end: End,
    number: u32,
    bells: [Bell; 2],
}

impl Lane {
    pub fn new(segment: Arc<Segment>, at: usize, end: End) -> std::io::Result<Self> {
        assert!(at + LANE_BYTES <= segment.bytes, "a lane lies within its segment");
        let bell = |end: End| Bell::new(Spot { segment: segment.id, at: at + end as usize });
        let bells = [bell(End::Ours)?, bell(End::Helper)?];
        Ok(Self { segment, count: 0, at, end, number: 0, bells })
    }

    fn header(&self) -> &Header {
        // SAFETY: the lane's memory is mapped and aligned, and any bits are valid atomics.
        unsafe { &*self.segment.start().add(self.at).cast() }
    }

    fn body(&self) -> *mut u8 {
        self.segment.start().wrapping_add(self.at + HEADER_BYTES)
    }

    /// Where in the segment this end may put the caller's bytes.
    pub fn window(&self) -> Range<usize> {
        let start = self.at + LANE_BYTES - (1 + self.end as usize) * WINDOW_BYTES;
        start..start + WINDOW_BYTES
    }

    /// The other end's count, as it was at its latest message.
    pub fn their_count(&self) -> u32 {
        self.header().counts[1 - self.end as usize].load(Relaxed)
    }

    /// `goes_on` is asked now and then whether there is anybody to wait for.
    pub fn send(
        &mut self,
        message: &impl Message,
        goes_on: &dyn Fn() -> bool,
    ) -> Result<(), Broken> {
        let bytes = message.encode();
        for start in (0..bytes.len()).step_by(BODY_BYTES) {
            if start > 0 {
                self.await_turn(goes_on)?;
            }
            let (left, header) = (bytes.len() - start, self.header());
            let part = &bytes[start..start + left.min(BODY_BYTES)];
            let checksum = checksum(self.number.wrapping_add(1), left, part);
            // The other end takes the cache line back whenever it looks, so the stores come together.
            // SAFETY: the body has room for a part.
            unsafe { self.body().copy_from(part.as_ptr(), part.len()) };
            header.left.store(left as u32, Relaxed);
            header.checksum.store(checksum, Relaxed);
            header.counts[self.end as usize].store(self.count, Relaxed);
            self.pass_turn();
        }
        Ok(())
    }

    pub fn receive<T: Message>(&mut self, goes_on: &dyn Fn() -> bool) -> Result<T, Broken> {
        let mut bytes = Vec::new();
        loop {
            self.await_turn(goes_on)?;
            let (start, left) = (bytes.len(), self.header().left.load(Relaxed) as usize);
            bytes.resize(start + left.min(BODY_BYTES), 0);
            // SAFETY: the body holds a part.
            unsafe { self.body().copy_to(bytes[start..].as_mut_ptr(), bytes.len() - start) };
            if self.header().checksum.load(Relaxed) != checksum(self.number, left, &bytes[start..])
            {
                return Err(Broken::Damaged);
            }
            if left <= BODY_BYTES {
                return T::decode(&bytes).ok_or(Broken::Damaged);
            }
            self.pass_turn();
        }
    }

    fn pass_turn(&mut self) {
        self.number = self.number.wrapping_add(1);
        self.header().number.store(self.number, SeqCst);
        if self.header().asleep[1 - self.end as usize].load(SeqCst) != 0 {
            self.ring();
        }
    }

    fn ring(&self) {
        self.bells[1 - self.end as usize].ring(&self.header().number);
    }

    fn await_turn(&mut self, goes_on: &dyn Fn() -> bool) -> Result<(), Broken> {
        // An idle helper sleeps for good. We look up, in case it has died or a flag was overwritten.
        let patience = (self.end == End::Ours).then_some(Duration::from_millis(20));
        let (header, own) = (self.header(), self.end as usize);
        let moved = || header.number.load(SeqCst) != self.number;
        let threads = 2 * header.counts[End::Ours as usize].load(Relaxed).max(1) as usize;
        if !spin::until(moved, SPIN_NANOS, threads) {
            header.asleep[own].store(1, SeqCst);
            while !moved() {
                if !goes_on() {
                    return Err(Broken::Abandoned);
                }
                self.bells[own].wait(&header.number, self.number, patience);
                if patience.is_some() && !moved() {
                    self.ring();
                }
            }
            header.asleep[own].store(0, Relaxed);
        }
        let number = header.number.load(SeqCst);
        self.number = self.number.wrapping_add(1);
        if number == self.number { Ok(()) } else { Err(Broken::Damaged) }
    }
}

fn checksum(number: u32, left: usize, part: &[u8]) -> u32 {
    crc32fast::hash(part) ^ number.wrapping_mul(0x9E37_79B1) ^ (left as u32).rotate_left(16)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn pair() -> (Lane, Lane) {
        let segment = Arc::new(Segment::create(2 * LANE_BYTES, 0).unwrap());
        let lane = |end| Lane::new(segment.clone(), LANE_BYTES, end).unwrap();
        (lane(End::Ours), lane(End::Helper))
    }

    #[test]
    fn a_message_of_many_parts_arrives_whole() {
        let ((mut ours, mut theirs), long) = (pair(), "abc".repeat(100_000));
        std::thread::scope(|scope| {
            scope.spawn(|| assert!(theirs.send(&long, &|| true).is_ok()));
            assert!(ours.receive::<String>(&|| true).is_ok_and(|found| found == long));
        });
    }

    #[test]
    fn whatever_is_overwritten_is_noticed() {
        for at in [0, 12, 14, 16, HEADER_BYTES, HEADER_BYTES + 9] {
            let (mut ours, mut theirs) = pair();
            assert!(theirs.send(&"some text".to_owned(), &|| true).is_ok());
            // SAFETY: the byte lies within the lane.
            unsafe { *theirs.body().sub(HEADER_BYTES).add(at) ^= 0x40 };
            assert!(matches!(ours.receive::<String>(&|| true), Err(Broken::Damaged)), "byte {at}");
        }
    }
}
