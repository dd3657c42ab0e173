//! Writing and reading a rectangle of an array or an image.

use super::allocation::Storage;
use super::command::Slice;
use super::state::Job;
use crate::cl::{HostPointer, Op, Pixels};
use crate::error::{Error, Result};
use crate::memory::region::{ManagedHeap, Region};
use crate::protocol::Rect;
use crate::transfer::copy;
use crate::transfer::staging::Staging;

impl Job {
    pub(super) fn write_rect(
        &mut self,
        to: &Slice,
        rect: &Rect,
        from: &Region,
        heap: &dyn ManagedHeap,
    ) -> Result<()> {
        if !rect.check(to, from)? {
            return Ok(());
        }
        self.use_allocation(to)?;
        let staging = Staging::lasting(&self.context, from.bytes())?;
        let packed = self.keep(staging, from.bytes());
        // SAFETY: the staging memory holds the rectangle's bytes, and this job keeps it. The rows lie
        // within the slice, and are written only once no queued command uses it.
        unsafe {
            copy::from_region(heap, from, packed.start())?;
            if let Some(block) = to.on_host() {
                self.wait_idle()?;
                for (at, row) in rect.rows() {
                    block.add(at).copy_from(packed.start().add(row), rect.size[0] as usize);
                }
                return Ok(());
            }
            let (from, buffer) = (HostPointer::new(packed.start()), to.on_device());
            let op = match (&to.allocation.storage, &buffer) {
                (Storage::Image { mem, shape, .. }, _) => {
                    Op::WriteImage { to: mem, pixels: Pixels::of(rect, shape), from }
                }
                (_, Some(to)) => Op::WriteRect { to, rect, from },
                (_, None) => unreachable!("an allocation lies on the host or on the device"),
            };
            self.stream.submit(op, None)
        }
    }

    pub(super) fn read_rect(
        &mut self,
        from: &Slice,
        rect: &Rect,
        to: &Region,
        heap: &dyn ManagedHeap,
    ) -> Result<()> {
        if !rect.check(from, to)? {
            return Ok(());
        }
        self.use_allocation(from)?;
        let staging = Staging::new(&self.context, to.bytes())?;
        let packed = self.keep(staging, to.bytes());
        // SAFETY: the staging memory holds the rectangle's bytes, and the wait ends the command. The
        // rows lie within the slice, and are read only once no queued command writes it.
        unsafe {
            if let Some(block) = from.on_host() {
                self.wait_idle()?;
                for (at, row) in rect.rows() {
                    packed.start().add(row).copy_from(block.add(at), rect.size[0] as usize);
                }
            } else {
                let (to, buffer) = (HostPointer::new(packed.start()), from.on_device());
                let op = match (&from.allocation.storage, &buffer) {
                    (Storage::Image { mem, shape, .. }, _) => {
                        Op::ReadImage { from: mem, pixels: Pixels::of(rect, shape), to }
                    }
                    (_, Some(from)) => Op::ReadRect { from, rect, to },
                    (_, None) => unreachable!("an allocation lies on the host or on the device"),
                };
                self.stream.submit(op, None)?;
                self.wait_idle()?;
            }
            copy::to_region(heap, to, packed.start())
        }
    }
}

impl Rect {
    /// Refuses a rectangle that leaves the slice or does not fill the region. False if it is empty.
    fn check(&self, slice: &Slice, region: &Region) -> Result<bool> {
        let bytes = |size: [u64; 3]| size.into_iter().fold(1, u64::saturating_mul);
        let inside = (0..3).all(|d| self.origin[d].saturating_add(self.size[d]) <= self.within[d]);
        if inside
            && bytes(self.within) == slice.bytes as u64
            && bytes(self.size) == region.bytes() as u64
        {
            return Ok(region.bytes() > 0);
        }
        Err(Error::Invalid(format!("{self:?} does not match its memory")))
    }

    /// Where each row starts in the whole block, and in memory that holds the rectangle alone.
    fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        let Self { origin: [x, y, z], size: [width, height, depth], within } = *self;
        (0..height * depth).map(move |row| {
            let line = (z + row / height) * within[1] + y + row % height;
            ((line * within[0] + x) as usize, (row * width) as usize)
        })
    }
}
