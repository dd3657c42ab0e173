//! Commands, the allocations that they work on, and the jobs that carry them out.

pub(crate) mod allocation;
pub(crate) mod array_ops;
pub(crate) mod check;
pub(crate) mod command;
pub(crate) mod enqueue;
pub(crate) mod image;
pub(crate) mod in_place;
pub(crate) mod launch;
pub(crate) mod loan;
pub(crate) mod pieces;
pub(crate) mod placement;
pub(crate) mod pocl;
pub(crate) mod range;
pub(crate) mod rect;
pub(crate) mod run;
pub(crate) mod small_call;
pub(crate) mod split;
pub(crate) mod split_burst;
pub(crate) mod split_lane;
pub(crate) mod state;
