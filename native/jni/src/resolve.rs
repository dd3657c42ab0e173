//! Turns a request's keys into the objects that they name.

use crate::tables::{self, ALLOCATIONS};
use kernelbind_runtime::{
    Action, Command, Launch, Memory, MemoryRef, Operand, OperandRef, Region, RegionRef, Result,
    Slice, SliceRef,
};

/// # Safety
/// The action's regions must satisfy [`Region::new`].
pub unsafe fn command(action: Action) -> Result<Command> {
    // SAFETY: promised by the caller.
    let region = |it: RegionRef| unsafe { Region::new(it.place, it.bytes) };
    let slice = |it: SliceRef| Slice::new(ALLOCATIONS.get(it.allocation)?, it.offset, it.bytes);
    let operand = |OperandRef { memory, access, argument, stride }| {
        let memory = match memory {
            MemoryRef::Host { slot, region: it } => Memory::Region { slot, region: region(it) },
            MemoryRef::Device { slice: it } => Memory::Allocation(slice(it)?),
        };
        Ok(Operand { memory, access, argument, stride })
    };
    Ok(match action {
        Action::Launch { binding, kernel, number, range, arguments, operands } => {
            let binding = tables::binding(binding as i64)?;
            let operands = operands.into_iter().map(operand).collect::<Result<_>>()?;
            Command::Launch(Launch { binding, kernel, number, range, operands, arguments })
        }
        Action::Write { to, from } => Command::Write { to: slice(to)?, from: region(from) },
        Action::Read { from, to } => Command::Read { from: slice(from)?, to: region(to) },
        Action::Fill { to, pattern } => Command::Fill { to: slice(to)?, pattern },
        Action::Copy { from, to } => Command::Copy { from: slice(from)?, to: slice(to)? },
    })
}
