//! What a job can be asked to do.

use crate::context::Context;
use crate::{Binding, Error, Permit, Range, Region, Resident, Result, SamplerMode, Way};
use std::sync::Arc;

pub enum Command<'a> {
    Launch(Launch<'a>),
    Write { to: Slice, from: Region },
    Read { from: Slice, to: Region },
    Fill { to: Slice, pattern: &'a [u8] },
    Copy { from: Slice, to: Slice },
}

impl Command<'_> {
    pub(crate) fn is_timed(&self) -> bool {
        matches!(self, Self::Launch(launch) if launch.binding.lanes.timed)
    }

    /// The one context of all that it uses.
    pub(crate) fn context(&self) -> Result<&Arc<Context>> {
        match self {
            Self::Launch(launch) => {
                for operand in &launch.operands {
                    if let Memory::Resident(slice) = &operand.memory {
                        launch.binding.context.check_same(&slice.resident.context)?;
                    }
                }
                Ok(&launch.binding.context)
            }
            Self::Copy { from, to } => {
                from.resident.context.check_same(&to.resident.context)?;
                Ok(&from.resident.context)
            }
            Self::Write { to: slice, .. }
            | Self::Read { from: slice, .. }
            | Self::Fill { to: slice, .. } => Ok(&slice.resident.context),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The way to move memory wherever it is safe, in place of the runtime's choice.
    pub way: Option<Way>,
    /// Look for writes out of bounds.
    pub checked: bool,
    /// Report a span for each step.
    pub traced: bool,
    /// Identifies the calling thread, so that it tends to get the same lane.
    pub thread: u64,
}

pub struct Launch<'a> {
    pub binding: Permit<Binding>,
    pub kernel: usize,
    /// Marks this launch's spans.
    pub number: u64,
    pub range: Range,
    /// Each piece of memory once, however many arguments name it.
    pub operands: Vec<Operand>,
    pub arguments: Vec<Argument<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    Bytes(&'a [u8]),
    Local(usize),
    /// An index into the launch's operands.
    Operand(usize),
    Sampler(SamplerMode),
}

pub struct Operand {
    pub memory: Memory,
    pub access: Access,
    /// The first argument that names it.
    pub argument: usize,
    /// The size of an element, for reports.
    pub stride: usize,
}

impl Operand {
    pub(crate) fn bytes(&self) -> usize {
        match &self.memory {
            Memory::Caller { region, .. } => region.bytes(),
            Memory::Resident(slice) => slice.bytes,
        }
    }
}

pub enum Memory {
    /// Within one job, the same `slot` means the same region, and its copy on the device is shared.
    Caller {
        slot: usize,
        region: Region,
    },
    Resident(Slice),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    In,
    /// The kernel finds zeros.
    Out,
    InOut,
}

impl Access {
    pub(crate) fn reads(self) -> bool {
        self != Self::Out
    }

    pub(crate) fn writes(self) -> bool {
        self != Self::In
    }
}

/// Bytes of a resident, known to lie within it.
#[derive(Clone)]
pub struct Slice {
    pub(crate) resident: Arc<Resident>,
    pub(crate) offset: usize,
    pub(crate) bytes: usize,
}

impl Slice {
    pub fn new(resident: Arc<Resident>, offset: usize, bytes: usize) -> Result<Self> {
        if offset.checked_add(bytes).is_some_and(|end| end <= resident.bytes) {
            return Ok(Self { resident, offset, bytes });
        }
        let size = resident.bytes;
        Err(Error::Invalid(format!("{bytes} bytes from {offset} do not lie within {size}")))
    }
}
