//! What the embedding program decides, for the whole process.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// What pinning the caller's managed memory does to the rest of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pins {
    /// Other threads cannot collect until the pin ends, so it must never span a kernel.
    Stall,
    /// Nobody is held up.
    Free,
}

/// How the managed heap behaves.
#[derive(Clone, Copy, Debug)]
pub struct HeapConfig {
    pub pins: Pins,
    /// A pin gives a copy of the whole array, as under `-Xcheck:jni`.
    pub pins_copy: bool,
    /// Memory moves, and pages are given back, only through collections that the caller counts.
    pub registrable: bool,
}

impl Default for HeapConfig {
    fn default() -> Self {
        Self { pins: Pins::Stall, pins_copy: false, registrable: false }
    }
}

static HEAP_CONFIG: OnceLock<HeapConfig> = OnceLock::new();
const DEFAULT_LINGER: Duration = Duration::from_secs(3);
const UNSET: u64 = u64::MAX;
static LINGER_MILLIS: AtomicU64 = AtomicU64::new(UNSET);

/// Only the first call has an effect.
pub fn set_heap_config(config: HeapConfig) {
    HEAP_CONFIG.get_or_init(|| config);
}

/// Sets how long idle objects are kept.
pub fn set_linger(millis: Option<u64>) {
    LINGER_MILLIS.store(millis.unwrap_or(UNSET), Relaxed);
}

pub fn heap_config() -> &'static HeapConfig {
    HEAP_CONFIG.get_or_init(HeapConfig::default)
}

/// What [`set_linger`] was last given. A linger that has been set is kept to exactly.
pub fn linger_millis() -> Option<u64> {
    Some(LINGER_MILLIS.load(Relaxed)).filter(|&millis| millis != UNSET)
}

pub fn linger() -> Duration {
    linger_millis().map_or(DEFAULT_LINGER, Duration::from_millis)
}
