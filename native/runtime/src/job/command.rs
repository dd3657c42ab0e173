//! What a job can be asked to do.

use super::allocation::{Allocation, Storage};
use crate::cl::{BufferOffset, Grid};
use crate::context::binding::Binding;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::gate::Permit;
use crate::memory::region::Region;
use crate::protocol::{Access, Argument, Epilogue, Layout, Range, Rect};

use std::sync::Arc;

pub enum Command {
    Launch(Launch),
    Write { to: Slice, from: Region },
    Read { from: Slice, to: Region },
    Fill { to: Slice, pattern: Vec<u8> },
    Copy { from: Slice, to: Slice },
    WriteRect { to: Slice, rect: Rect, from: Region },
    ReadRect { from: Slice, rect: Rect, to: Region },
}

impl Command {
    pub(crate) fn is_timed(&self) -> bool {
        matches!(self, Self::Launch(launch) if launch.binding.timed)
    }

    /// Refuses a command whose binding and allocations are not all of one context.
    pub(crate) fn context(&self) -> Result<&Arc<Context>> {
        match self {
            Self::Launch(launch) => {
                for operand in &launch.operands {
                    if let Memory::Allocation(slice) = &operand.memory {
                        launch.binding.context.check_same(&slice.allocation.context)?;
                    }
                }
                Ok(&launch.binding.context)
            }
            Self::Copy { from, to } => {
                from.allocation.context.check_same(&to.allocation.context)?;
                Ok(&from.allocation.context)
            }
            Self::Write { to: slice, .. }
            | Self::Read { from: slice, .. }
            | Self::WriteRect { to: slice, .. }
            | Self::ReadRect { from: slice, .. }
            | Self::Fill { to: slice, .. } => Ok(&slice.allocation.context),
        }
    }
}

pub struct Launch {
    pub binding: Permit<Binding>,
    pub kernel: usize,
    /// Marks this launch's spans.
    pub number: u64,
    pub range: Range,
    /// Each piece of memory once, however many arguments name it.
    pub operands: Vec<Operand>,
    pub arguments: Vec<Argument>,
    pub epilogue: Option<Epilogue>,
    pub split: Option<Box<Split>>,
}

/// Allows a launch to run in pieces.
pub struct Split {
    pub layout: Layout,
    pub targets: Vec<Target>,
    /// One byte, which is set to stop the launch.
    pub stop: Option<Region>,
}

/// The kernel that runs pieces on one device.
#[derive(Clone)]
pub struct Target {
    pub binding: Permit<Binding>,
    pub kernel: usize,
    /// The items that one step has in the last dimension.
    pub items: u64,
}

impl Launch {
    /// Gives no grid where there is nothing to run.
    pub(crate) fn validate(&self) -> Result<Option<Grid>> {
        let (context, program) = (&self.binding.context, &self.binding.program);
        let (kernel, device) = (&program.kernels[self.kernel], context.properties());
        for operand in &self.operands {
            if let Memory::Region { region, .. } = &operand.memory {
                context.check_size(region.bytes())?;
            }
        }
        let local = |argument: &Argument| {
            if let Argument::Local { bytes } = argument { *bytes as u64 } else { 0 }
        };
        let given = self.arguments.iter().map(local).fold(0, u64::saturating_add);
        if given.saturating_add(kernel.local_memory) > device.local_memory {
            return Err(Error::Invalid(format!(
                "the call needs {given} bytes of local memory for its arguments and {} for the kernel \
             itself, and {} has {}; use smaller work-groups or tiles",
                kernel.local_memory, device.name, device.local_memory
            )));
        }
        self.grid()
    }

    pub(crate) fn grid(&self) -> Result<Option<Grid>> {
        let (program, device) = (&self.binding.program, self.binding.context.properties());
        self.range.resolve(
            &program.kernels[self.kernel],
            (program.fingerprint, self.kernel),
            device,
        )
    }

    /// What the kernel may assume of an operand's address.
    pub(crate) fn alignment(&self, operand: &Operand) -> usize {
        self.binding.program.alignment.max(if operand.stride.is_multiple_of(8) { 8 } else { 1 })
    }

    pub(crate) fn is_slice(&self, index: usize) -> bool {
        matches!(&self.operands[index].memory, Memory::Allocation(slice) if slice.bytes < slice.allocation.bytes)
    }
}

#[derive(Clone)]
pub struct Operand {
    pub memory: Memory,
    pub access: Access,
    /// The first argument that names it.
    pub argument: usize,
    /// The size of an element, for reports.
    pub stride: usize,
    /// Whether the kernel takes it as `constant`.
    pub constant: bool,
}

impl Operand {
    pub(crate) fn bytes(&self) -> usize {
        match &self.memory {
            Memory::Region { region, .. } => region.bytes(),
            Memory::Allocation(slice) => slice.bytes,
            Memory::Scratch(bytes) | Memory::Placed { bytes, .. } => *bytes,
        }
    }
}

#[derive(Clone)]
pub enum Memory {
    /// Within one job, the same `slot` means the same region, and its copy on the device is shared.
    Region {
        slot: usize,
        region: Region,
    },
    Allocation(Slice),
    /// This many bytes on the device, for one launch.
    Scratch(usize),
    /// A piece of a split operand, in a buffer of its own.
    Placed {
        buffer: BufferOffset,
        bytes: usize,
    },
}

/// Bytes of an allocation, known to lie within it.
#[derive(Clone)]
pub struct Slice {
    pub(crate) allocation: Arc<Allocation>,
    pub(crate) offset: usize,
    pub(crate) bytes: usize,
}

impl Slice {
    pub fn new(allocation: Arc<Allocation>, offset: usize, bytes: usize) -> Result<Self> {
        if offset.checked_add(bytes).is_some_and(|end| end <= allocation.bytes) {
            return Ok(Self { allocation, offset, bytes });
        }
        let size = allocation.bytes;
        Err(Error::Invalid(format!("{bytes} bytes from {offset} do not lie within {size}")))
    }

    /// None for an image, and for host memory that each launch has to move.
    pub(crate) fn on_device(&self) -> Option<BufferOffset> {
        match &self.allocation.storage {
            Storage::Device(block) | Storage::Coherent(block) => Some(block.at(self.offset)),
            _ => None,
        }
    }

    /// Whether a kernel can be given the slice where it lies.
    pub(crate) fn is_aligned(&self) -> bool {
        self.offset.is_multiple_of(self.allocation.context.properties().alignment as usize)
    }

    pub(crate) fn on_host(&self) -> Option<*mut u8> {
        self.allocation.memory().map(|memory| memory.start().wrapping_add(self.offset))
    }

    pub(crate) fn check_length(&self, bytes: usize) -> Result<()> {
        let whole = self.bytes == self.allocation.bytes;
        if bytes == self.bytes
            && (whole || !matches!(self.allocation.storage, Storage::Image { .. }))
        {
            return Ok(());
        }
        Err(Error::Invalid(format!("{bytes} bytes do not match {}", self.bytes)))
    }
}
