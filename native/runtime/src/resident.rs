//! An array or image that outlives a call, and the order of the jobs that use it.

use crate::block::{HostMemory, Location};
use crate::cl::{ImageShape, Mem};
use crate::context::Context;
use crate::lanes::Lane;
use crate::pool::Pooled;
use crate::stream::Stream;
use crate::{Device, Error, Result, Way};
use parking_lot::Mutex;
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
        mem: Mem,
        shape: ImageShape,
        _backing: Option<Pooled>,
    },
}

/// A job that has returned to its caller with commands on the resident still queued.
struct Use {
    job: u64,
    lane: Arc<Lane>,
    writes: bool,
}

pub struct Resident {
    pub(crate) storage: Storage,
    pub(crate) bytes: usize,
    pending: Mutex<Vec<Use>>,
    pub(crate) context: Arc<Context>,
}

impl Resident {
    /// An array of zeros. With `on_host` it lies in host memory, whatever the device.
    pub fn array(
        device: &'static Device,
        bytes: usize,
        on_host: bool,
        way: Option<Way>,
    ) -> Result<Self> {
        let context = device.context()?;
        context.check_size(bytes)?;
        let coherent = context.coherent && way.is_none_or(Way::shares_memory);
        let storage = context.with_room(|| {
            if bytes == 0 {
                return Ok(Storage::Empty);
            }
            if on_host || coherent {
                let block = context.borrow(Location::Host, bytes)?;
                // SAFETY: the block is ours alone, and holds at least this many bytes.
                unsafe { block.start().write_bytes(0, bytes) };
                return Ok(if coherent { Storage::Coherent(block) } else { Storage::Host(block) });
            }
            let block = context.borrow(Location::Device, bytes)?;
            let mut stream = Stream::on(&context.lanes[0], &context, 0)?;
            let cleared = stream.zero(block.mem.raw(), 0, bytes).and_then(|()| stream.wait());
            drop(stream);
            cleared.map(|()| Storage::Device(block)).map_err(Error::retryable)
        })?;
        Ok(Self::new(context, storage, bytes))
    }

    pub(crate) fn new(context: Arc<Context>, storage: Storage, bytes: usize) -> Self {
        Self { storage, bytes, pending: Mutex::default(), context }
    }

    pub fn device(&self) -> &'static Device {
        self.context.device
    }

    /// The host memory that it lies in. A holder keeps that memory, but no driver object.
    pub fn memory(&self) -> Option<&Arc<HostMemory>> {
        match &self.storage {
            Storage::Coherent(block) | Storage::Host(block) => block.memory(),
            _ => None,
        }
    }

    /// Holds back `stream` behind the queued uses by other jobs that conflict with this one.
    pub(crate) fn order(&self, job: u64, writes: bool, stream: &mut Stream) -> Result<()> {
        let pending = self.pending.lock();
        let conflicting = pending.iter().filter(|it| it.job != job && (writes || it.writes));
        let mut lanes: Vec<_> = conflicting.map(|it| it.lane.clone()).collect();
        drop(pending);
        lanes.sort_by_key(|lane| lane.queue.id);
        lanes.dedup_by_key(|lane| lane.queue.id);
        lanes.iter().try_for_each(|lane| stream.follow(lane))
    }

    /// Notes that `job` has commands queued on `stream`. Gives a claim the first time.
    pub(crate) fn claim(
        self: &Arc<Self>,
        job: u64,
        writes: bool,
        stream: &Stream,
    ) -> Option<Claim> {
        let mut pending = self.pending.lock();
        let lane = stream.lane.shared();
        if let Some(known) = pending.iter_mut().find(|it| it.job == job) {
            (known.lane, known.writes) = (lane, known.writes || writes);
            return None;
        }
        pending.push(Use { job, lane, writes });
        Some(Claim { resident: self.clone(), job })
    }
}

/// Keeps a resident alive, and others in order behind the job, until it is dropped.
pub(crate) struct Claim {
    resident: Arc<Resident>,
    job: u64,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let ended = self.resident.pending.lock().extract_if(.., |it| it.job == self.job).next();
        drop(ended);
    }
}
