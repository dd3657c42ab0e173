//! An array, an image or a reserve that outlives a call.

use super::image;
use crate::admission::{Claim, Reserve};
use crate::cl::Mem;
use crate::context::device::Device;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::ledger::Use;
use crate::memory::host::HostMemory;
use crate::memory::pool::Pooled;
use crate::plan::{Home, Location};
use crate::protocol::{Claimant, Contents, ImageShape, Way};
use crate::queue::stream::Stream;
use crate::task;
use std::sync::Arc;

pub struct Allocation {
    pub(crate) home: Home,
    pub(crate) bytes: usize,
    /// An array's memory, or that of an image over a buffer.
    pub(crate) block: Option<Arc<Pooled>>,
    pub(crate) image: Option<(Arc<Mem>, ImageShape)>,
    /// What is claimed beside the block.
    _claim: Option<Claim>,
    _reserve: Option<Reserve>,
    pub(crate) context: Arc<Context>,
}

impl Allocation {
    pub async fn new(
        device: &'static Device,
        contents: Contents,
        claimant: Claimant,
    ) -> Result<Self> {
        let (bytes, kind) = match contents {
            Contents::Array { bytes, .. } => (bytes, Use::Lasting),
            Contents::Image { shape } => (image::check_limits(device, &shape)?, Use::Lasting),
            Contents::Reserve { bytes, is_turn: false, .. } => (bytes, Use::Reserved),
            Contents::Reserve { bytes, is_turn: true, .. } => (bytes, Use::Turn),
        };
        if kind == Use::Lasting && bytes as u64 > device.properties.max_allocation {
            return Err(Error::too_large(bytes, &device.properties));
        }
        let context = device.context()?;
        let make = async |claim| Self::make(&context, &contents, bytes, claim).await;
        context.admit(context.memory().request(claimant, kind), bytes, make).await
    }

    async fn make(
        context: &Arc<Context>,
        contents: &Contents,
        bytes: usize,
        mut claim: Claim,
    ) -> Result<Self> {
        let (block, image, _claim, _reserve) = Default::default();
        let mut made = Self {
            home: Home::Nowhere,
            bytes,
            block,
            image,
            _claim,
            _reserve,
            context: context.clone(),
        };
        match *contents {
            Contents::Reserve { number, .. } => made._reserve = Some(claim.into_reserve(number)),
            Contents::Image { shape } => {
                if image::needs_a_buffer(&shape) {
                    made.block =
                        Some(context.borrow(Location::Device, bytes, claim.split(bytes))?);
                }
                let mem = image::create(context, &shape, made.block.as_ref().map(|it| &*it.mem))?;
                (made.home, made.image, made._claim) =
                    (Home::Image, Some((Arc::new(mem), shape)), Some(claim));
            }
            Contents::Array { bytes: 0, .. } => {}
            Contents::Array { on_host, zeroed, way, .. } => {
                let coherent = context.coherent && way.is_none_or(Way::shares_memory);
                let location = if on_host || coherent { Location::Host } else { Location::Device };
                let block = made.block.insert(context.borrow(location, bytes, claim)?);
                made.home = if on_host && !coherent {
                    Home::Host
                } else {
                    Home::Device { on_host: coherent }
                };
                match block.address() {
                    _ if !zeroed => {}
                    // SAFETY: the block is ours alone, and holds at least this many bytes.
                    Some(start) => unsafe { (start as *mut u8).write_bytes(0, bytes) },
                    None => {
                        let mut stream = Stream::on(&context.queues[0], &context.cl)?;
                        stream.fill(&block.at(0), bytes, &[0])?;
                        if !task::may_block() {
                            stream.ready(true, &mut Vec::new()).await;
                        }
                        stream.wait(&mut Vec::new())?;
                    }
                }
            }
        }
        Ok(made)
    }

    /// The host memory that it lies in. A holder keeps that memory, but no driver object.
    pub fn memory(&self) -> Option<&Arc<HostMemory>> {
        self.block.as_ref()?.memory()
    }
}

impl Drop for Allocation {
    /// An open batch keeps the allocation itself, so whatever else keeps its block is in flight.
    fn drop(&mut self) {
        if let Some(block) = self.block.as_ref().filter(|block| Arc::strong_count(block) > 1) {
            block.pass();
        }
    }
}
