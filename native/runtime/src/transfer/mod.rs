//! Moves the caller's memory to the device and back.
//!
//! Each way of transfer is one file that implements `strategy::Strategy`, and `choice` picks among
//! them. A new way needs such a file, a name in `protocol::Way`, and its lines in `choice`.

pub(crate) mod choice;
pub(crate) mod chunked;
pub mod copy;
pub(crate) mod device_copy;
pub(crate) mod duplex;
pub(crate) mod in_place;
pub(crate) mod mapped;
pub(crate) mod pin_backoff;
pub(crate) mod registered;
pub(crate) mod shared;
pub(crate) mod staged;
pub(crate) mod staging;
pub(crate) mod strategy;
