//! Kernelbind's runtime: it owns every driver object, and carries out the commands that the bridge
//! gives it. Nothing here knows about the JVM.
//!
//! Each layer is a folder, and uses only those below it. `tests/layers.rs` checks that.
//!
//! | Layer | Holds |
//! |---|---|
//! | `job` | A [`Job`] runs [`Command`]s on [`Allocation`]s and on the caller's [`Region`]s |
//! | `transfer` | The [`Way`]s to move a region to the device and back |
//! | `context` | A [`Device`], its one working context, and each [`Binding`] built in it |
//! | `queue` | Pools of command queues, and one job's commands on a queue |
//! | `memory` | Regions, host memory, buffers and their pool |
//! | `cl` | OpenCL, behind types that each own one handle |
//!
//! The single files beside them use no layer. The lock order is in [`rank`].

mod accounting;
mod cl;
mod clock;
mod context;
mod encoding;
mod error;
mod gate;
mod handles;
mod job;
mod memory;
pub mod protocol;
mod queue;
mod quirks;
pub mod rank;
pub mod settings;
pub mod sync;
mod transfer;

pub use clock::now;
pub use context::binding::Binding;
pub use context::device::Device;
pub use context::device::KeptContext;
pub use context::discovery::{Discovery, discover};
pub use encoding::Message;
pub use error::{Error, Result};
pub use gate::{Gate, Permit};
pub use handles::Handles;
pub use job::allocation::Allocation;
pub use job::command::{Command, Launch, Memory, Operand, Slice, Split, Target};
pub use job::state::{Job, JobQueue};
pub use memory::host::HostMemory;
pub use memory::region::NoHeap;
pub use memory::region::{ManagedHeap, Region};
pub use protocol::*;
pub use queue::spin;
pub use queue::watchdog;
pub use transfer::copy;
