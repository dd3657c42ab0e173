//! The driver, behind types that each own one handle. Nothing outside calls OpenCL or sees a
//! handle: a command borrows the objects that it names, so only host pointers need `unsafe`.
//!
//! Only OpenCL 1.2 is used, except for SPIR-V. A release that fails is logged and never panics.

#[macro_use]
mod ffi;

mod context;
mod event;
mod kernel;
mod loan;
mod memory;
mod op;
mod platform;
mod program;
mod properties;
mod ptx;
mod ptx_signs;
mod queue;

pub(crate) use context::Context;
pub(crate) use event::Event;
pub(crate) use ffi::serialize_calls;
pub(crate) use kernel::{Kernel, Value};
pub(crate) use loan::lend;
pub(crate) use memory::{Mem, Sampler};
pub(crate) use op::{BufferOffset, HostPointer, Op, Pixels, Target};
pub(crate) use platform::PlatformId;
pub(crate) use program::{Program, on_compiler_stack};
pub(crate) use properties::DeviceInfo;
pub(crate) use queue::Queue;
