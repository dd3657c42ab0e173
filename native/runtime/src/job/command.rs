//! What a job can be asked to do.

use super::allocation::{Allocation, Storage};
use crate::cl::BufferOffset;
use crate::context::binding::Binding;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::gate::Permit;
use crate::memory::region::Region;
use crate::protocol::{Access, Argument, Range};
use opencl_sys::CL_KERNEL_ARG_ADDRESS_CONSTANT;
use std::sync::Arc;

pub enum Command {
    Launch(Launch),
    Write { to: Slice, from: Region },
    Read { from: Slice, to: Region },
    Fill { to: Slice, pattern: Vec<u8> },
    Copy { from: Slice, to: Slice },
}

impl Command {
    pub(crate) fn is_timed(&self) -> bool {
        matches!(self, Self::Launch(launch) if launch.binding.queues.timed)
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
}

impl Launch {
    pub(crate) fn is_constant(&self, operand: &Operand) -> bool {
        let parameter = &self.binding.program.kernels[self.kernel].arguments[operand.argument];
        parameter.address == CL_KERNEL_ARG_ADDRESS_CONSTANT && operand.access == Access::In
    }

    pub(crate) fn is_slice(&self, index: usize) -> bool {
        matches!(&self.operands[index].memory, Memory::Allocation(slice) if slice.bytes < slice.allocation.bytes)
    }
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
            Memory::Region { region, .. } => region.bytes(),
            Memory::Allocation(slice) => slice.bytes,
        }
    }
}

pub enum Memory {
    /// Within one job, the same `slot` means the same region, and its copy on the device is shared.
    Region {
        slot: usize,
        region: Region,
    },
    Allocation(Slice),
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
