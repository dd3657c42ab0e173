//! What gates, handles and lanes synchronise with. The model checks compile those three against
//! another module of this name.

pub(crate) use parking_lot::{Condvar, Mutex};
pub(crate) use std::sync::atomic::AtomicUsize;
