//! Kernelbind's runtime: it owns every driver object and carries out the whole of a call.
//!
//! A [`Device`] has at most one working context, which holds what is shared and slow to make. A
//! [`Binding`] is a built program with its lanes, and a [`Resident`] is an array or image that
//! outlives a call. A [`Job`] runs [`Command`]s on them, moving the [`Caller`]'s memory by the
//! ways in `transfer`. Nothing here knows about the JVM.
//!
//! # Lock order
//!
//! A thread takes these from the top down, and pins the caller's memory only after the first four:
//!
//! 1. a device's `cleaning` lock, then its `slot`;
//! 2. a context's `pressure` lock;
//! 3. a program's build slot;
//! 4. a lull in a context's `traffic`, which a launch waits out with no managed memory pinned;
//! 5. the leaves, under which nothing else is taken: handle tables, gates, the pool, the program
//!    map, a lane set, a lane's kernels, a resident's pending uses, registrations, their extents.
//!
//! Only a leaf may be taken while pinned. That cannot deadlock, since whoever holds a leaf never
//! calls the [`Caller`], and so never waits for a collection.

mod array_ops;
mod binding;
mod block;
mod caller;
mod check;
mod cl;
mod coherence;
mod command;
mod context;
mod device;
mod discovery;
mod error;
mod gate;
mod handles;
mod image;
mod job;
mod lanes;
mod launch;
mod ledger;
mod pace;
mod pool;
mod programs;
mod range;
mod reaper;
mod resident;
pub mod settings;
mod stream;
mod sync;
mod timeline;
mod transfer;
mod variants;

pub use binding::Binding;
pub use block::HostMemory;
pub use caller::{Caller, Element, Place, Region};
pub use cl::{ArgumentInfo, Form, ImageShape, KernelInfo, SamplerMode};
pub use command::{Access, Argument, Command, Launch, Memory, Operand, Options, Slice};
pub use device::Device;
pub use discovery::{Discovery, Properties, discover};
pub use error::{Error, Result};
pub use gate::{Gate, Permit};
pub use handles::Handles;
pub use job::Job;
pub use ledger::{Kind, Tally, Usage};
pub use programs::Code;
pub use range::Range;
pub use resident::Resident;
pub use timeline::{Span, Step, now};
pub use transfer::Way;
