//! Gives each operand of a launch a place on the device, and fills it.

use super::allocation::Storage;
use super::command::{Launch, Memory, Operand, Slice};
use super::state::Job;
use crate::cl::{BufferOffset, Mem};
use crate::error::Result;
use crate::memory::region::ManagedHeap;
use crate::protocol::{Step, Way};
use crate::transfer::device_copy::DeviceCopy;
use std::sync::Arc;

/// Where a kernel finds an operand.
#[derive(Clone)]
pub(super) enum Placement {
    /// An empty array, or one that is to be used in place and is not pinned yet.
    Nowhere,
    Buffer(BufferOffset),
    /// An image, or a sub-buffer that has been made already.
    Object(Arc<Mem>),
}

impl Job {
    /// Reserves all the device memory first, so that staging memory cannot crowd it out. `fresh`
    /// gets the slots of the device copies that this makes.
    pub(super) fn place_all(
        &mut self,
        launch: &Launch,
        ways: &[Option<Way>],
        fresh: &mut Vec<usize>,
        heap: &dyn ManagedHeap,
    ) -> Result<Vec<Placement>> {
        for (operand, way) in launch.operands.iter().zip(ways) {
            let way = way.filter(|&way| way != Way::InPlace);
            if let (&Memory::Region { slot, region }, Some(way)) = (&operand.memory, way) {
                if self.copies.len() <= slot {
                    self.copies.resize_with(slot + 1, || None);
                }
                if self.copies[slot].is_none() {
                    self.copies[slot] =
                        Some(DeviceCopy::reserve(&self.context, way, region, launch.binding.id)?);
                    fresh.push(slot);
                }
            }
        }
        let mut placements = vec![Placement::Nowhere; ways.len()];
        // Outputs first, so that they can be cleared during an upload.
        for reads in [false, true] {
            for (operand, placement) in launch.operands.iter().zip(&mut placements) {
                if operand.access.reads() == reads {
                    *placement = self.place(launch, operand, heap)?;
                }
            }
        }
        self.stream.clear_outputs()?;
        Ok(placements)
    }

    fn place(
        &mut self,
        launch: &Launch,
        operand: &Operand,
        heap: &dyn ManagedHeap,
    ) -> Result<Placement> {
        let label = self.label(launch.number, Step::Upload, operand.argument, operand.bytes());
        let slice = match &operand.memory {
            Memory::Allocation(slice) => slice,
            Memory::Scratch(bytes) => return self.scratch(*bytes).map(Placement::Buffer),
            Memory::Placed { buffer, bytes } => {
                if operand.access.zeroes() {
                    self.stream.zero(buffer, *bytes)?;
                }
                return Ok(Placement::Buffer(buffer.clone()));
            }
            Memory::Region { slot, .. } => {
                let (mut cx, copies) = self.transfers(heap);
                let Some(Some(copy)) = copies.get_mut(*slot) else { return Ok(Placement::Nowhere) };
                copy.load(&mut cx, operand.access, label)?;
                return Ok(Placement::Buffer(copy.buffer()));
            }
        };
        self.use_allocation(slice)?;
        let target = match &slice.allocation.storage {
            Storage::Image { mem, .. } => return Ok(Placement::Object(mem.clone())),
            Storage::Empty => return Ok(Placement::Nowhere),
            _ if slice.bytes == 0 => return Ok(Placement::Nowhere),
            Storage::Device(block) | Storage::Coherent(block) if slice.is_aligned() => {
                block.at(slice.offset)
            }
            // No sub-buffer can start there, so the kernel gets a copy.
            Storage::Device(block) | Storage::Coherent(block) => {
                let (own, copy) = (block.at(slice.offset), self.scratch(slice.bytes)?);
                if operand.access.reads() {
                    self.stream.submit(own.copy_to(&copy, slice.bytes), None)?;
                }
                copy
            }
            Storage::Host(block) => {
                let target = if self.shares_host_arrays(slice) {
                    block.at(0)
                } else {
                    self.scratch(slice.bytes)?
                };
                if operand.access.reads() {
                    // SAFETY: the command, or else this job, keeps the allocation.
                    let op = unsafe { target.write(block.start().add(slice.offset), slice.bytes) };
                    self.stream.submit(op, label)?;
                }
                target
            }
        };
        if operand.access.zeroes() {
            self.stream.zero(&target, slice.bytes)?;
        }
        Ok(Placement::Buffer(target))
    }

    /// On a GPU with unified memory, moving a whole host array to its own buffer copies nothing.
    fn shares_host_arrays(&self, slice: &Slice) -> bool {
        let device = self.context.properties();
        device.unified_memory
            && !device.is_cpu()
            && slice.offset == 0
            && self.options.way.is_none_or(Way::shares_memory)
    }

    /// Queues the return of the slices that the kernel has written in a copy.
    pub(super) fn return_slices(
        &mut self,
        launch: &Launch,
        placements: &[Placement],
    ) -> Result<()> {
        for (operand, placement) in
            launch.operands.iter().zip(placements).filter(|(it, _)| it.access.writes())
        {
            let (Memory::Allocation(slice), Placement::Buffer(target)) =
                (&operand.memory, placement)
            else {
                continue;
            };
            if let Some(own) = slice.on_device().filter(|_| !slice.is_aligned()) {
                self.stream.submit(target.copy_to(&own, slice.bytes), None)?;
            } else if let Storage::Host(block) = &slice.allocation.storage {
                let label =
                    self.label(launch.number, Step::Download, operand.argument, slice.bytes);
                // SAFETY: the command, or else this job, keeps the allocation.
                let op = unsafe { target.read(block.start().add(slice.offset), slice.bytes) };
                self.stream.submit(op, label)?;
            }
        }
        Ok(())
    }
}
