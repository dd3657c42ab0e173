//! Command queues: leasing one, queueing on it, and waiting for it.

pub(crate) mod combiner;
pub(crate) mod launch_lock;
pub(crate) mod pool;
pub(crate) mod spin;
pub(crate) mod stream;
