//! Reaches the caller's memory: by copying it, or by having the driver page-lock it.

pub mod copy;
pub(crate) mod pin_backoff;
pub(crate) mod registered;
