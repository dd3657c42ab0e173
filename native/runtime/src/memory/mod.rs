//! Memory: our own host memory, buffers and their pool.

pub(crate) mod block;
pub(crate) mod coherence;
pub(crate) mod host;
pub(crate) mod parallel;
pub(crate) mod pool;
pub(crate) mod registrations;
