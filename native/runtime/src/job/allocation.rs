//! An array or image that outlives a call.

use crate::cl::Mem;
use crate::context::device::Device;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::memory::block::Location;
use crate::memory::host::HostMemory;
use crate::memory::pool::Pooled;
use crate::protocol::{ImageShape, Way};
use crate::queue::stream::Stream;
use std::sync::Arc;

pub(crate) enum Storage {
    Empty,
    /// In the device's own memory.
    Device(Pooled),
    /// In host memory that kernels use as it is.
    Coherent(Pooled),
    /// In host memory, from which each launch moves it.
    Host(Pooled),
    Image {
        mem: Arc<Mem>,
        shape: ImageShape,
        _backing: Option<Pooled>,
    },
}

pub struct Allocation {
    pub(crate) storage: Storage,
    pub(crate) bytes: usize,
    pub(crate) context: Arc<Context>,
}

impl Allocation {
    /// With `on_host` it lies in host memory, whatever the device. Unless it is `zeroed`, it holds
    /// whatever its memory held before.
    pub fn array(
        device: &'static Device,
        bytes: usize,
        on_host: bool,
        zeroed: bool,
        way: Option<Way>,
    ) -> Result<Self> {
        let context = device.context()?;
        context.check_size(bytes)?;
        let coherent = context.coherent && way.is_none_or(Way::shares_memory);
        let storage = context.unless_lost(|| {
            if bytes == 0 {
                return Ok(Storage::Empty);
            }
            if on_host || coherent {
                let block = context.borrow(Location::Host, bytes)?;
                if zeroed {
                    // SAFETY: the block is ours alone, and holds at least this many bytes.
                    unsafe { block.start().write_bytes(0, bytes) };
                }
                return Ok(if coherent { Storage::Coherent(block) } else { Storage::Host(block) });
            }
            let block = context.borrow(Location::Device, bytes)?;
            if !zeroed {
                return Ok(Storage::Device(block));
            }
            let mut stream = Stream::on(&context.queues[0], &context.cl)?;
            let cleared = stream.zero(&block.at(0), bytes).and_then(|()| stream.wait());
            drop(stream);
            cleared.map(|()| Storage::Device(block)).map_err(Error::retryable)
        })?;
        Ok(Self::new(context, storage, bytes))
    }

    pub(crate) fn new(context: Arc<Context>, storage: Storage, bytes: usize) -> Self {
        Self { storage, bytes, context }
    }

    /// The host memory that it lies in. A holder keeps that memory, but no driver object.
    pub fn memory(&self) -> Option<&Arc<HostMemory>> {
        match &self.storage {
            Storage::Coherent(block) | Storage::Host(block) => block.memory(),
            _ => None,
        }
    }
}
