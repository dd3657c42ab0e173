//! Counts the driver objects and bytes that one device holds. Idle ones must fit the budget too.

use crate::admission::MemoryQueue;
use crate::error::{Error, Result};
use crate::protocol::{KINDS, Kind, Tally, Usage};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Default)]
pub(crate) struct Counters {
    pub memory: MemoryQueue,
    objects: [AtomicU64; KINDS],
    bytes: [AtomicU64; KINDS],
    made: AtomicU64,
    total: AtomicU64,
    peak: AtomicU64,
}

impl Counters {
    /// Counts an object that holds no memory worth counting.
    pub fn count(&'static self, kind: Kind) -> Reservation {
        self.objects[kind as usize].fetch_add(1, Relaxed);
        Reservation { counters: self, kind, bytes: 0, serial: self.made.fetch_add(1, Relaxed) }
    }

    /// Counts an object of `bytes`, if the budget has room for it.
    pub fn reserve(&'static self, kind: Kind, bytes: usize) -> Result<Reservation> {
        let (bytes, budget) = (bytes as u64, self.memory.budget() as u64);
        let within = |total: u64| total.checked_add(bytes).filter(|&sum| sum <= budget);
        let before = self
            .total
            .fetch_update(Relaxed, Relaxed, within)
            .map_err(|total| Error::over_budget(bytes as usize, total as usize, budget as usize))?;
        self.peak.fetch_max(before + bytes, Relaxed);
        self.bytes[kind as usize].fetch_add(bytes, Relaxed);
        let mut reservation = self.count(kind);
        reservation.bytes = bytes;
        Ok(reservation)
    }

    pub fn usage(&self) -> Usage {
        Usage {
            held: std::array::from_fn(|kind| Tally {
                objects: self.objects[kind].load(Relaxed),
                bytes: self.bytes[kind].load(Relaxed),
            }),
            peak_bytes: self.peak.load(Relaxed),
            ..Usage::default()
        }
    }
}

/// Keeps one object and its bytes counted until it is dropped.
pub(crate) struct Reservation {
    counters: &'static Counters,
    kind: Kind,
    bytes: u64,
    pub serial: u64,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.counters.objects[self.kind as usize].fetch_sub(1, Relaxed);
        if self.bytes > 0 {
            self.counters.bytes[self.kind as usize].fetch_sub(self.bytes, Relaxed);
            self.counters.total.fetch_sub(self.bytes, Relaxed);
        }
    }
}
