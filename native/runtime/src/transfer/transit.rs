//! One piece of the caller's memory, for as long as a job has it on the device.

use super::{Route, Staging, Target, Way, copy, registered, shared, staged};
use crate::block::Location;
use crate::context::Context;
use crate::pool::Pooled;
use crate::timeline::{Label, now};
use crate::{Access, Region, Result};

pub(crate) struct Transit {
    region: Region,
    way: Way,
    /// The binding that brought it.
    owner: u64,
    /// What kernels are given.
    block: Pooled,
    staging: Option<Staging>,
    loaded: bool,
    written: bool,
    /// Whether what the kernels wrote goes to the staging memory.
    fetched: bool,
    /// Of the download.
    label: Option<Label>,
}

impl Transit {
    pub fn reserve(context: &Context, way: Way, region: Region, owner: u64) -> Result<Self> {
        let location = match way {
            Way::InPlace | Way::Shared => Location::Host,
            Way::Mapped => Location::Mapped,
            Way::Staged | Way::Chunked | Way::Registered => Location::Device,
        };
        let block = context.borrow(location, region.bytes())?;
        Ok(Self {
            region,
            way,
            owner,
            block,
            staging: None,
            loaded: false,
            written: false,
            fetched: false,
            label: None,
        })
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded
    }

    pub fn target(&self) -> Target {
        Target { mem: self.block.mem.raw(), at: 0 }
    }

    /// Gives the next kernel what it must find: zeros, or the contents, which go up only once.
    pub fn load(&mut self, route: &mut Route, access: Access, label: Option<Label>) -> Result<()> {
        let (first, target, bytes) = (!self.loaded, self.target(), self.region.bytes());
        self.loaded = true;
        match (access.reads(), self.block.location) {
            (true, _) if !first => Ok(()),
            (true, Location::Device) => super::upload(
                route,
                self.way,
                self.owner,
                &self.region,
                target,
                &mut self.staging,
                label,
            ),
            (true, _) => shared::upload(route, Some(&self.region), &self.block, bytes, label),
            (false, Location::Host | Location::Mapped) if first => {
                shared::upload(route, None, &self.block, bytes, None)
            }
            (false, _) => {
                route.stream.uncleared.push((target.mem, bytes));
                Ok(())
            }
        }
    }

    /// For when the stream is at rest and nothing has been fetched.
    pub fn shed_staging(&mut self) {
        self.staging = None;
    }

    pub fn mark_written(&mut self, label: Option<Label>) {
        (self.written, self.label) = (true, label);
    }

    /// Queues what must follow the kernels. With `all_the_way`, [`Self::deliver`] will not depend on
    /// the driver, so that a failure cannot leave some arrays written and others not.
    pub fn fetch(&mut self, route: &mut Route, all_the_way: bool) -> Result<()> {
        let (target, bytes) = (self.target(), self.region.bytes());
        match self.block.location {
            _ if !self.written => Ok(()),
            Location::Device if self.way.is_direct() && !all_the_way => Ok(()),
            Location::Device => {
                self.fetched = true;
                staged::fetch(route, target, bytes, &mut self.staging, self.label.take())
            }
            _ => shared::fetch(route, &self.block, bytes),
        }
    }

    /// Writes the caller's memory, once what was fetched has arrived.
    pub fn deliver(&mut self, route: &mut Route) -> Result<()> {
        if !self.written {
            return Ok(());
        }
        if self.way.is_direct() && !self.fetched {
            return super::download(
                route,
                self.way,
                self.owner,
                self.target(),
                &self.region,
                self.label,
            );
        }
        // A second trip over the bus is quicker than a copy, which is still there if the trip fails.
        if self.way == Way::Registered {
            match registered::transfer(route, self.owner, &self.region, self.target(), true) {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                Err(error) => route.context.note(&error),
            }
        }
        let start = now();
        let from = self.staging.as_ref().map_or_else(|| self.block.start(), Staging::start);
        // SAFETY: both the staging memory and the block hold at least the region's bytes.
        unsafe { copy::give(route.caller, &self.region, from) }?;
        route.stream.note(self.label, start);
        Ok(())
    }
}
