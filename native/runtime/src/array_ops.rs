//! Writing, reading, filling and copying residents.

use crate::block::Location;
use crate::cl::Op;
use crate::resident::Storage;
use crate::transfer::{self, Staging, Target, copy};
use crate::{Caller, Error, Job, Region, Result, Slice};

impl Slice {
    /// Where it lies in a buffer that always holds its contents.
    pub(crate) fn on_device(&self) -> Option<Target> {
        match &self.resident.storage {
            Storage::Device(block) | Storage::Coherent(block) => {
                Some(Target { mem: block.mem.raw(), at: self.offset })
            }
            _ => None,
        }
    }

    fn on_host(&self) -> Option<*mut u8> {
        self.resident.memory().map(|memory| memory.start().wrapping_add(self.offset))
    }

    fn check_length(&self, bytes: usize) -> Result<()> {
        let whole = self.bytes == self.resident.bytes;
        if bytes == self.bytes && (whole || !matches!(self.resident.storage, Storage::Image { .. }))
        {
            return Ok(());
        }
        Err(Error::Invalid(format!("{bytes} bytes do not match {}", self.bytes)))
    }
}

impl Job {
    pub(crate) fn write(&mut self, to: &Slice, from: &Region, caller: &dyn Caller) -> Result<()> {
        to.check_length(from.bytes())?;
        self.enter(to, true)?;
        if let Storage::Image { mem, shape, .. } = &to.resident.storage {
            let staging = Staging::new(&self.context, to.bytes)?;
            let start = staging.start();
            self.keep(staging, to.bytes);
            // SAFETY: the staging memory holds the image's bytes, and this job keeps it.
            return unsafe {
                copy::take(caller, from, start)?;
                self.stream.submit(Op::WriteImage { to: mem.raw(), shape, from: start }, None)
            };
        }
        if let Some(address) = to.on_host() {
            self.rest()?;
            // SAFETY: the slice has the region's length, and no queued command uses it.
            return unsafe { copy::take(caller, from, address) };
        }
        let Some(target) = to.on_device().filter(|_| to.bytes > 0) else { return Ok(()) };
        let (way, mut staging) =
            (transfer::choose_for_buffer(&self.context, self.options.way, from), None);
        if way.is_direct() {
            self.rest()?;
        }
        let sent =
            transfer::upload(&mut self.route(caller).0, way, 0, from, target, &mut staging, None);
        self.keep(staging, to.bytes);
        sent
    }

    pub(crate) fn read(&mut self, from: &Slice, to: &Region, caller: &dyn Caller) -> Result<()> {
        from.check_length(to.bytes())?;
        self.enter(from, false)?;
        if let Some(address) = from.on_host() {
            self.rest()?;
            // SAFETY: the slice has the region's length, and no queued command writes it.
            return unsafe { copy::give(caller, to, address) };
        }
        if from.bytes == 0 {
            return Ok(());
        }
        let way = transfer::choose_for_buffer(&self.context, self.options.way, to);
        if let Some(target) = from.on_device().filter(|_| way.is_direct()) {
            self.rest()?;
            return transfer::download(&mut self.route(caller).0, way, 0, target, to, None);
        }
        let staging = Staging::new(&self.context, from.bytes)?;
        let op = match (&from.resident.storage, from.on_device()) {
            (Storage::Image { mem, shape, .. }, _) => {
                Op::ReadImage { from: mem.raw(), shape, to: staging.start() }
            }
            (_, Some(target)) => target.read(staging.start(), from.bytes),
            (_, None) => unreachable!("a resident with bytes lies on the host or on the device"),
        };
        // SAFETY: the staging memory has the slice's length, and the wait ends the command.
        unsafe {
            self.stream.submit(op, None)?;
            self.rest()?;
            copy::give(caller, to, staging.start())
        }
    }

    pub(crate) fn fill(&mut self, to: &Slice, pattern: &[u8]) -> Result<()> {
        const LONGEST_PATTERN: usize = 128;
        let size = pattern.len();
        if size == 0 || !to.bytes.is_multiple_of(size) || !to.offset.is_multiple_of(size) {
            return Err(Error::Invalid(format!("{} bytes cannot be filled by {size}", to.bytes)));
        }
        if to.bytes == 0 {
            return Ok(());
        }
        self.enter(to, true)?;
        // Each step copies what has been filled so far to just behind it.
        let doublings = std::iter::successors(Some(size), |done| Some(done * 2))
            .take_while(|&done| done < to.bytes)
            .map(|done| (done, done.min(to.bytes - done)));
        match (to.on_device(), to.on_host()) {
            (Some(Target { mem, at }), _) if size.is_power_of_two() && size <= LONGEST_PATTERN => {
                // SAFETY: the driver copies the pattern.
                unsafe {
                    self.stream.submit(Op::Fill { to: mem, at, bytes: to.bytes, pattern }, None)
                }
            }
            (_, Some(start)) => {
                self.rest()?;
                // SAFETY: every step lies within the slice, which no queued command uses.
                unsafe {
                    start.copy_from(pattern.as_ptr(), size);
                    doublings.for_each(|(done, bytes)| start.add(done).copy_from(start, bytes));
                }
                Ok(())
            }
            (Some(target), None) => {
                let first = pattern.to_vec();
                let start = first.as_ptr();
                self.keep(first, size);
                // SAFETY: this job keeps the first element, and the copies name no host memory.
                unsafe {
                    self.stream.submit(target.write(start, size), None)?;
                    for (done, bytes) in doublings {
                        self.stream.submit(target.copy_to(target.plus(done), bytes), None)?;
                    }
                }
                Ok(())
            }
            (None, None) => Err(Error::Invalid("an image cannot be filled".into())),
        }
    }

    /// The slices may overlap.
    pub(crate) fn copy(&mut self, from: &Slice, to: &Slice) -> Result<()> {
        to.check_length(from.bytes)?;
        let bytes = from.bytes;
        if bytes == 0 {
            return Ok(());
        }
        self.enter(from, false)?;
        self.enter(to, true)?;
        let op = match (from.on_device(), to.on_device(), from.on_host(), to.on_host()) {
            (Some(from), Some(to), ..) if from.mem == to.mem && from.at.abs_diff(to.at) < bytes => {
                let scratch = self.context.borrow(Location::Device, bytes)?;
                let between = Target { mem: scratch.mem.raw(), at: 0 };
                self.keep(scratch, bytes);
                // SAFETY: a copy names no host memory.
                unsafe { self.stream.submit(from.copy_to(between, bytes), None) }
                    .map_err(Error::retryable)?;
                between.copy_to(to, bytes)
            }
            (Some(from), Some(to), ..) => from.copy_to(to, bytes),
            (.., Some(from), Some(to)) => {
                self.rest()?;
                // SAFETY: both slices have this length, and no queued command uses them.
                unsafe { to.copy_from(from, bytes) };
                return Ok(());
            }
            (Some(from), _, _, Some(to)) => from.read(to, bytes),
            (_, Some(to), Some(from), _) => to.write(from, bytes),
            _ => return Err(Error::Invalid("an image cannot be copied".into())),
        };
        // SAFETY: the command, or else this job's claims, keep both residents.
        unsafe { self.stream.submit(op, None) }
    }
}
