//! Turns a request's keys into the objects that they name.

use crate::tables::{self, ALLOCATIONS};
use kernelbind_runtime::{
    Action, Command, Launch, Memory, MemoryRef, Operand, OperandRef, Region, RegionRef, Result,
    Slice, SliceRef, Split, SplitRef, Target, TargetRef,
};

/// # Safety
/// The action's regions must satisfy [`Region::new`].
pub unsafe fn command(action: Action) -> Result<Command> {
    // SAFETY: promised by the caller.
    let region = |it: RegionRef| unsafe { Region::new(it.place, it.bytes) };

    let operand = |OperandRef { memory, access, argument, stride, constant }| {
        let memory = match memory {
            MemoryRef::Host { slot, region: it } => Memory::Region { slot, region: region(it) },
            MemoryRef::Device { slice: it } => Memory::Allocation(slice(it)?),
            MemoryRef::Scratch { bytes } => Memory::Scratch(bytes),
        };
        Ok(Operand { memory, access, argument, stride, constant })
    };
    let target = |TargetRef { binding, kernel, items }| {
        Ok(Target { binding: tables::binding(binding)?, kernel, items })
    };
    let resolve_split = |SplitRef { layout, targets, stop }| {
        let targets = targets.into_iter().map(target).collect::<Result<_>>();
        targets.map(|targets| Box::new(Split { layout, targets, stop: stop.map(region) }))
    };
    Ok(match action {
        Action::Launch { binding, kernel, number, range, arguments, operands, epilogue, split } => {
            let binding = tables::binding(binding)?;
            let operands = operands.into_iter().map(operand).collect::<Result<_>>()?;
            Command::Launch(Launch {
                binding,
                kernel,
                number,
                range,
                operands,
                arguments,
                epilogue,
                split: split.map(resolve_split).transpose()?,
            })
        }
        Action::Write { to, from } => Command::Write { to: slice(to)?, from: region(from) },
        Action::Read { from, to } => Command::Read { from: slice(from)?, to: region(to) },
        Action::WriteRect { to, rect, from } => {
            Command::WriteRect { to: slice(to)?, rect, from: region(from) }
        }
        Action::ReadRect { from, rect, to } => {
            Command::ReadRect { from: slice(from)?, rect, to: region(to) }
        }
        Action::Fill { to, pattern } => Command::Fill { to: slice(to)?, pattern },
        Action::Copy { from, to } => Command::Copy { from: slice(from)?, to: slice(to)? },
    })
}

pub fn slice(it: SliceRef) -> Result<Slice> {
    Slice::new(ALLOCATIONS.get(it.allocation)?, it.offset, it.bytes)
}
