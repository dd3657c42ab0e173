//! Devices, and what all the work on one device shares.

pub(crate) mod binding;
pub(crate) mod device;
pub(crate) mod discovery;
pub(crate) mod kernel_stats;
pub(crate) mod programs;
pub(crate) mod state;
pub(crate) mod trust;
pub(crate) mod wrapper;
