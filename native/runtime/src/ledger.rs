//! Counts the driver objects and bytes that one device holds, and enforces the budget.

use crate::{Error, Result, settings};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The order is shared with Java's `Usage.Kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Context,
    Queue,
    Program,
    Kernel,
    Buffer,
    HostBuffer,
    PinnedArray,
    Image,
    Sampler,
    Event,
}

const KINDS: usize = Kind::Event as usize + 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub objects: u64,
    pub bytes: u64,
}

/// A snapshot, indexed by [`Kind`]. What is idle is part of what is held.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub held: [Tally; KINDS],
    pub idle: [Tally; KINDS],
    pub peak_bytes: u64,
}

impl Usage {
    pub(crate) fn add_idle(&mut self, kind: Kind, bytes: usize) {
        self.idle[kind as usize].objects += 1;
        self.idle[kind as usize].bytes += bytes as u64;
    }
}

#[derive(Default)]
pub(crate) struct Ledger {
    objects: [AtomicU64; KINDS],
    bytes: [AtomicU64; KINDS],
    total: AtomicU64,
    peak: AtomicU64,
}

impl Ledger {
    /// Counts an object that holds no memory worth counting.
    pub fn count(&'static self, kind: Kind) -> Entry {
        self.objects[kind as usize].fetch_add(1, Relaxed);
        Entry { ledger: self, kind, bytes: 0 }
    }

    /// Counts an object of `bytes`, if the budget has room for it.
    pub fn reserve(&'static self, kind: Kind, bytes: usize) -> Result<Entry> {
        let (bytes, budget) = (bytes as u64, settings::budget());
        let within = |total: u64| total.checked_add(bytes).filter(|&sum| sum <= budget);
        let before = self.total.fetch_update(Relaxed, Relaxed, within).map_err(|total| {
            Error::shortage(format!(
                "{bytes} more bytes do not fit beside {total} in the budget of {budget} \
                 (kernelbind.memory)"
            ))
        })?;
        self.peak.fetch_max(before + bytes, Relaxed);
        self.bytes[kind as usize].fetch_add(bytes, Relaxed);
        let mut entry = self.count(kind);
        entry.bytes = bytes;
        Ok(entry)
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

/// One object's line in the ledger, struck out when dropped.
pub(crate) struct Entry {
    ledger: &'static Ledger,
    kind: Kind,
    bytes: u64,
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.ledger.objects[self.kind as usize].fetch_sub(1, Relaxed);
        if self.bytes > 0 {
            self.ledger.bytes[self.kind as usize].fetch_sub(self.bytes, Relaxed);
            self.ledger.total.fetch_sub(self.bytes, Relaxed);
        }
    }
}
