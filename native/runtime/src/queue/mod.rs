//! Command queues: leasing one, queueing on it, and waiting for it.

pub(crate) mod combiner;
pub(crate) mod launch_lock;
pub(crate) mod pool;
pub mod spin;
pub(crate) mod stream;
pub mod watchdog;
pub(crate) mod watcher;
