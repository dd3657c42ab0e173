//! Writing, reading, filling and copying allocations.

use super::allocation::Storage;
use super::command::Slice;
use super::state::Job;
use crate::cl::{BufferOffset, HostPointer, Op, Pixels};
use crate::error::{Error, Result};
use crate::memory::region::{ManagedHeap, Region};
use crate::queue::stream::{Stream, doublings};
use crate::transfer::staging::Staging;
use crate::transfer::strategy::Transfer;
use crate::transfer::{choice, copy};
use std::sync::Arc;

impl Job {
    pub(super) fn write(
        &mut self,
        to: &Slice,
        from: &Region,
        heap: &dyn ManagedHeap,
    ) -> Result<()> {
        to.check_length(from.bytes())?;
        self.use_allocation(to)?;
        if let Storage::Image { mem, shape, .. } = &to.allocation.storage {
            let staging = Staging::lasting(&self.context, to.bytes)?;
            let start = self.keep(staging, to.bytes).start();
            // SAFETY: the staging memory holds the image's bytes, and this job keeps it.
            return unsafe {
                copy::from_region(heap, from, start)?;
                let from = HostPointer::new(start);
                self.stream
                    .submit(Op::WriteImage { to: mem, pixels: Pixels::all(shape), from }, None)
            };
        }
        if let Some(address) = to.on_host() {
            self.wait_idle()?;
            // SAFETY: the slice has the region's length, and no queued command uses it.
            return unsafe { copy::from_region(heap, from, address) };
        }
        let Some(target) = to.on_device().filter(|_| to.bytes > 0) else { return Ok(()) };
        let strategy =
            choice::strategy(choice::choose_for_buffer(&self.context, self.options.way, from));
        if strategy.is_direct() {
            self.wait_idle()?;
        }
        let mut transfer = Transfer::new(*from, target);
        let sent = strategy.upload(&mut self.transfers(heap).0, &mut transfer);
        self.keep(transfer.staging, to.bytes);
        sent
    }

    pub(super) fn read(&mut self, from: &Slice, to: &Region, heap: &dyn ManagedHeap) -> Result<()> {
        from.check_length(to.bytes())?;
        self.use_allocation(from)?;
        if let Some(address) = from.on_host() {
            self.wait_idle()?;
            // SAFETY: the slice has the region's length, and no queued command writes it.
            return unsafe { copy::to_region(heap, to, address) };
        }
        if from.bytes == 0 {
            return Ok(());
        }
        let strategy =
            choice::strategy(choice::choose_for_buffer(&self.context, self.options.way, to));
        if let Some(target) = from.on_device().filter(|_| strategy.is_direct()) {
            self.wait_idle()?;
            return strategy.download(&mut self.transfers(heap).0, &Transfer::new(*to, target));
        }
        let (staging, target) = (Staging::new(&self.context, from.bytes)?, from.on_device());
        // SAFETY: the staging memory has the slice's length, and the wait ends the command.
        unsafe {
            let op = match (&from.allocation.storage, &target) {
                (Storage::Image { mem, shape, .. }, _) => Op::ReadImage {
                    from: mem,
                    pixels: Pixels::all(shape),
                    to: HostPointer::new(staging.start()),
                },
                (_, Some(target)) => target.read(staging.start(), from.bytes),
                (_, None) => unreachable!("an allocation lies on the host or on the device"),
            };
            self.stream.submit(op, None)?;
            self.wait_idle()?;
            copy::to_region(heap, to, staging.start())
        }
    }

    pub(super) fn fill(&mut self, to: &Slice, pattern: &[u8]) -> Result<()> {
        let size = pattern.len();
        if size == 0 || !to.bytes.is_multiple_of(size) || !to.offset.is_multiple_of(size) {
            return Err(Error::Invalid(format!("{} bytes cannot be filled by {size}", to.bytes)));
        }
        if to.bytes == 0 {
            return Ok(());
        }
        self.use_allocation(to)?;

        match (to.on_device(), to.on_host()) {
            (Some(target), host)
                if host.is_none() || Stream::driver_can_fill(&target, to.bytes, pattern) =>
            {
                self.fill_buffer(&target, to.bytes, pattern)
            }
            (_, Some(start)) => {
                self.wait_idle()?;
                // SAFETY: every step lies within the slice, which no queued command uses.
                unsafe {
                    start.copy_from(pattern.as_ptr(), size);
                    doublings(size, to.bytes)
                        .for_each(|(done, bytes)| start.add(done).copy_from(start, bytes));
                }
                Ok(())
            }
            _ => Err(Error::Invalid("an image cannot be filled".into())),
        }
    }

    pub(super) fn fill_buffer(
        &mut self,
        to: &BufferOffset,
        bytes: usize,
        pattern: &[u8],
    ) -> Result<()> {
        let pattern = self.keep(pattern.to_vec(), pattern.len());
        // SAFETY: this job keeps the pattern.
        unsafe { self.stream.fill(to, bytes, &pattern) }
    }

    /// The slices may overlap.
    pub(super) fn copy(&mut self, from: &Slice, to: &Slice) -> Result<()> {
        to.check_length(from.bytes)?;
        let bytes = from.bytes;
        if bytes == 0 {
            return Ok(());
        }
        self.use_allocation(from)?;
        self.use_allocation(to)?;
        let overlap = |a: &BufferOffset, b: &BufferOffset| {
            Arc::ptr_eq(&a.mem, &b.mem) && a.at.abs_diff(b.at) < bytes
        };
        let sides = (from.on_device(), to.on_device(), from.on_host(), to.on_host());
        let op = match &sides {
            (Some(from), Some(to), ..) if overlap(from, to) => {
                let between = self.scratch(bytes)?;
                self.stream
                    .submit(from.copy_to(&between, bytes), None)
                    .map_err(Error::retryable)?;
                return self.stream.submit(between.copy_to(to, bytes), None);
            }
            (Some(from), Some(to), ..) => from.copy_to(to, bytes),
            (.., Some(from), Some(to)) => {
                self.wait_idle()?;
                // SAFETY: both slices have this length, and no queued command uses them.
                unsafe { to.copy_from(*from, bytes) };
                return Ok(());
            }
            // SAFETY: the command, or else this job's claims, keep both allocations.
            (Some(from), _, _, Some(to)) => unsafe { from.read(*to, bytes) },
            // SAFETY: as above.
            (_, Some(to), Some(from), _) => unsafe { to.write(*from, bytes) },
            _ => return Err(Error::Invalid("an image cannot be copied".into())),
        };
        self.stream.submit(op, None)
    }
}
