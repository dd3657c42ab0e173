//! Kernelbind's runtime: it owns every driver object, and carries out the commands that the bridge
//! gives it. Nothing here knows about the JVM.
//!
//! Each layer is a folder, and uses only those below it. `tests/layers.rs` checks that.
//!
//! | Layer | Holds |
//! |---|---|
//! | `job` | [`submit`] takes a [`Command`]'s steps, on [`Allocation`]s and on the caller's [`Region`]s |
//! | `transfer` | Reaching a region |
//! | `context` | A [`Device`], its one working context, and each [`Binding`] built in it |
//! | `queue` | Pools of command queues, one job's commands on a queue, and learning of their end |
//! | `memory` | Host memory, buffers and their pool |
//! | `cl` | OpenCL, behind types that each own one handle |
//! | `plan` | The steps for a command |
//!
//! The single files beside them use no layer. The lock order is in [`rank`].

mod accounting;
mod admission;
mod cl;
mod clock;
mod context;
mod encoding;
mod error;
mod gate;
mod handles;
mod job;
pub mod ledger;
mod memory;
pub mod plan;
pub mod protocol;
mod queue;
mod quirks;
pub mod rank;
mod region;
pub mod settings;
pub mod sync;
pub mod task;
mod thresholds;
mod transfer;

pub use clock::now;
pub use context::binding::Binding;
pub use context::device::{Device, KeptContext};
pub use context::discovery::{Discovery, discover};
pub use encoding::Message;
pub use error::{Error, Result};
pub use gate::{Gate, Permit};
pub use handles::Handles;
pub use job::allocation::Allocation;
pub use job::batch;
pub use job::schedule::submit;
pub use job::work::{ALLOCATIONS, BINDINGS};
pub use memory::host::HostMemory;
pub use protocol::*;
pub use queue::{spin, watchdog};
pub use region::{ManagedHeap, NoHeap, Region};
pub use transfer::copy;
