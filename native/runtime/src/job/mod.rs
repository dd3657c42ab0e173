//! Carries out plans. `schedule` says when a plan's steps are taken, and `execute` takes them.

pub(crate) mod allocation;
pub mod batch;
pub(crate) mod execute;
pub(crate) mod image;
pub(crate) mod kernel;
pub(crate) mod pinned;
pub(crate) mod pocl;
pub(crate) mod ready;
pub(crate) mod schedule;
pub(crate) mod split;
pub(crate) mod state;
pub(crate) mod verify;
pub(crate) mod work;
