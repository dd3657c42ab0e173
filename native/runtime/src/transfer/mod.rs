//! Moves the caller's memory to the device and back. The choice of a [`Way`] is made here, and
//! each way has a module.

mod chunked;
pub(crate) mod copy;
pub(crate) mod in_place;
mod lull;
mod mapped;
mod pinning;
mod registered;
mod shared;
mod staged;
mod team;
mod transit;

pub(crate) use lull::{InFlight, Traffic};
pub(crate) use registered::Registrations;
pub(crate) use staged::Staging;
pub(crate) use team::dismiss_team;
pub(crate) use transit::Transit;

use crate::cl::{Op, Raw};
use crate::context::Context;
use crate::pace::Pace;
use crate::stream::Stream;
use crate::timeline::{Label, now};
use crate::{Caller, Region, Result};
use std::sync::Arc;

/// Below this, wrapping an array in a buffer costs more than copying it.
const LEAST_IN_PLACE: usize = 64 << 10;
/// Above this, overlapping the copy with the bus is worth several waits.
const MOST_STAGED: usize = 4 << 20;

/// The order is shared with Java's `Settings.WAYS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    InPlace,
    Shared,
    Mapped,
    Staged,
    Chunked,
    Registered,
}

impl Way {
    /// Whether the kernel works on host memory that is also the device's.
    pub(crate) fn shares_memory(self) -> bool {
        matches!(self, Self::InPlace | Self::Shared)
    }

    /// Whether the transfer runs to its end on a lane of its own, outside the job's order.
    pub(crate) fn is_direct(self) -> bool {
        matches!(self, Self::Chunked | Self::Registered)
    }
}

/// What the choice of a way for a kernel's argument depends on.
pub(crate) struct Situation<'a> {
    pub context: &'a Context,
    pub forced: Option<Way>,
    /// Whether the calling thread stays until the kernel has ended.
    pub waited_for: bool,
    pub pace: &'a Pace,
    pub items: usize,
    /// What the kernel may assume of the address.
    pub alignment: usize,
}

pub(crate) fn choose(situation: &Situation, region: &Region, caller: &dyn Caller) -> Result<Way> {
    let device = situation.context.properties();
    let wants_in_place =
        situation.forced.map_or(region.bytes() >= LEAST_IN_PLACE, |way| way == Way::InPlace);
    if wants_in_place && in_place::is_safe(situation, region, caller)? {
        return Ok(Way::InPlace);
    }
    Ok(match situation.forced {
        Some(Way::Mapped) if mapped::is_safe(situation) => Way::Mapped,
        Some(Way::Shared) => Way::Shared,
        Some(way @ (Way::Staged | Way::Chunked | Way::Registered)) => {
            choose_for_buffer(situation.context, Some(way), region)
        }
        _ if situation.context.coherent || device.unified_memory && !device.is_cpu() => Way::Shared,
        _ if mapped::is_safe(situation) && mapped::pays(situation, region.bytes()) => Way::Mapped,
        _ => choose_for_buffer(situation.context, None, region),
    })
}

/// The way between the caller's memory and a buffer in the device's own.
pub(crate) fn choose_for_buffer(context: &Context, forced: Option<Way>, region: &Region) -> Way {
    // Other drivers may cache the memory under a buffer, or give each buffer device memory. PoCL
    // does neither, which lets the tests force this way where there is no GPU.
    let registers = context.properties().is_nvidia()
        || forced == Some(Way::Registered) && context.properties().is_pocl();
    match forced {
        Some(way @ (Way::Staged | Way::Chunked)) => way,
        _ if registers && registered::is_safe(region) => Way::Registered,
        _ if region.bytes() <= MOST_STAGED => Way::Staged,
        _ => Way::Chunked,
    }
}

/// What a transfer works with.
pub(crate) struct Route<'a> {
    pub context: &'a Arc<Context>,
    pub caller: &'a dyn Caller,
    pub stream: &'a mut Stream,
    pub thread: u64,
    /// Whether the job has a kernel in flight that a pin must not wait for.
    pub in_flight: bool,
}

impl Route<'_> {
    /// A stream on which nothing waits behind a kernel.
    fn side_stream(&self) -> Result<Stream> {
        Stream::on(&self.context.transfer_lanes, self.context, self.thread)
    }
}

/// A position in a buffer.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub mem: Raw,
    pub at: usize,
}

impl Target {
    pub fn plus(self, bytes: usize) -> Self {
        Self { at: self.at + bytes, ..self }
    }

    pub fn write(self, from: *const u8, bytes: usize) -> Op<'static> {
        Op::Write { to: self.mem, at: self.at, bytes, from }
    }

    pub fn read(self, to: *mut u8, bytes: usize) -> Op<'static> {
        Op::Read { from: self.mem, at: self.at, bytes, to }
    }

    pub fn copy_to(self, to: Self, bytes: usize) -> Op<'static> {
        Op::Copy { from: self.mem, from_at: self.at, to: to.mem, to_at: to.at, bytes }
    }
}

/// Takes the region's contents for a buffer. Whatever is left in `staging`, even after an error,
/// must be kept until the route's stream has come to rest. `owner` is the binding, if any.
pub(crate) fn upload(
    route: &mut Route,
    way: Way,
    owner: u64,
    from: &Region,
    to: Target,
    staging: &mut Option<Staging>,
    label: Option<Label>,
) -> Result<()> {
    let start = now();
    if way != Way::Registered || !registered::transfer(route, owner, from, to, false)? {
        route.stream.clear_outputs()?;
        if way != Way::Chunked && (way == Way::Staged || from.bytes() <= MOST_STAGED) {
            return staged::upload(route, from, to, staging, label);
        }
        chunked::upload(route, from, to)?;
    }
    route.stream.note(label, start);
    Ok(())
}

/// Brings a buffer that no queued command writes into the region, by a direct way.
pub(crate) fn download(
    route: &mut Route,
    way: Way,
    owner: u64,
    from: Target,
    to: &Region,
    label: Option<Label>,
) -> Result<()> {
    let start = now();
    if way != Way::Registered || !registered::transfer(route, owner, to, from, true)? {
        chunked::download(route, from, to)?;
    }
    route.stream.note(label, start);
    Ok(())
}
