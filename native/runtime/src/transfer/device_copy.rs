//! A job's copy of one region on the device, from its first use by a kernel to its download.

use super::strategy::{Strategy, Transfer, TransferContext};
use super::{choice, shared};
use crate::cl::BufferOffset;
use crate::context::state::Context;
use crate::error::Result;
use crate::memory::block::Location;
use crate::memory::region::Region;
use crate::protocol::{Access, Label, Way};

pub(crate) struct DeviceCopy {
    strategy: &'static dyn Strategy,
    transfer: Transfer,
    loaded: bool,
    written: bool,
}

impl DeviceCopy {
    /// Takes a buffer for the region, and moves nothing yet. `owner` is the binding's id.
    pub fn reserve(context: &Context, way: Way, region: Region, owner: u64) -> Result<Self> {
        let strategy = choice::strategy(way);
        let block = context.borrow(strategy.location(), region.bytes())?;
        let mut transfer = Transfer::new(region, block.at(0));
        (transfer.block, transfer.owner) = (Some(block), owner);
        Ok(Self { strategy, transfer, loaded: false, written: false })
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded
    }

    /// What kernels are given.
    pub fn buffer(&self) -> BufferOffset {
        self.transfer.buffer.clone()
    }

    /// Gives the next kernel what it must find: zeros, or the contents, which go up only once.
    pub fn load(
        &mut self,
        cx: &mut TransferContext,
        access: Access,
        label: Option<Label>,
    ) -> Result<()> {
        let first = !std::mem::replace(&mut self.loaded, true);
        match (access.reads(), first) {
            (true, true) => {
                self.transfer.label = label;
                self.strategy.upload(cx, &mut self.transfer)
            }
            (true, false) => Ok(()),
            (false, _) if !access.zeroes() => Ok(()),
            (false, true) if self.strategy.location() != Location::Device => {
                shared::zero(cx, &self.transfer)
            }
            (false, _) => {
                cx.stream.uncleared.push((self.buffer(), self.transfer.region.bytes()));
                Ok(())
            }
        }
    }

    /// Only for when the stream has been waited for, and nothing has been prefetched.
    pub fn release_staging(&mut self) {
        self.transfer.staging = None;
    }

    /// `label` is for the download.
    pub fn mark_written(&mut self, label: Option<Label>) {
        (self.written, self.transfer.label) = (true, label);
    }

    /// Queues what must follow the kernels. With `always`, [`Self::download`] will not depend on
    /// the driver, so that a failure cannot leave some arrays written and others not.
    pub fn prefetch(&mut self, cx: &mut TransferContext, always: bool) -> Result<()> {
        let needed = self.written && (always || !self.strategy.is_direct());
        if needed { self.strategy.prefetch(cx, &mut self.transfer) } else { Ok(()) }
    }

    /// Writes the caller's memory, once the stream has been waited for.
    pub fn download(&mut self, cx: &mut TransferContext) -> Result<()> {
        if self.written { self.strategy.download(cx, &self.transfer) } else { Ok(()) }
    }
}
