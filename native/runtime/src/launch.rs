//! A kernel's launch: check it, give each operand a place on the device, and queue it.

use crate::block::Location;
use crate::check::Guarded;
use crate::cl::{Kernel, Op, Raw, Sampler, Value};
use crate::job::{Lap, Mode};
use crate::range::Grid;
use crate::resident::Storage;
use crate::timeline::{Step, now};
use crate::transfer::{self, InFlight, Situation, Target, Transit, in_place};
use crate::{Access, Argument, Caller, Error, Job, Launch, Memory, Operand, Result, Slice, Way};
use opencl_sys::CL_KERNEL_ARG_ADDRESS_CONSTANT;
use std::sync::atomic::Ordering::Relaxed;

/// Where a kernel finds an operand.
#[derive(Clone, Copy)]
pub(crate) enum Seat {
    /// An empty array, or one that is to be used in place and is not pinned yet.
    Nowhere,
    Buffer(Target),
    /// An image, or a sub-buffer that has been made already.
Object(Raw),
}

impl Launch<'_> {
    pub(crate) fn is_constant(&self, operand: &Operand) -> bool {
        let parameter = &self.binding.program.kernels[self.kernel].arguments[operand.argument];
        parameter.address == CL_KERNEL_ARG_ADDRESS_CONSTANT && operand.access == Access::In
    }

    fn is_slice(&self, index: usize) -> bool {
        matches!(&self.operands[index].memory, Memory::Resident(slice) if slice.bytes < slice.resident.bytes)
    }
}

impl Job {
    pub(crate) fn launch(&mut self, launch: &Launch, caller: &dyn Caller) -> Result<()> {
        let Some(grid) = self.validate(launch)? else { return Ok(()) };
        let situation = Situation {
            context: &self.context,
            forced: self.options.way,
            waited_for: self.mode == Mode::Call && !self.options.checked,
            pace: &launch.binding.program.paces[launch.kernel],
            items: grid.items(),
            alignment: launch.binding.program.alignment,
        };
        let way = |operand: &Operand| match &operand.memory {
            Memory::Caller { region, .. } if region.bytes() > 0 => {
                transfer::choose(&situation, region, caller).map(Some)
            }
            _ => Ok(None),
        };
        let mut ways = launch.operands.iter().map(way).collect::<Result<Vec<_>>>()?;
        let backups = self.back_up_outputs(launch, &grid)?;
        loop {
            match self.attempt(launch, &grid, &ways, caller) {
                Ok(true) => break,
                Ok(false) => ways
                    .iter_mut()
                    .filter(|way| **way == Some(Way::InPlace))
                    .for_each(|way| *way = Some(Way::Shared)),
                Err(error) => {
                    for (backup, output, bytes) in backups {
                        // SAFETY: a copy names no host memory, and this job keeps both buffers.
                        unsafe { self.stream.submit(backup.copy_to(output, bytes), None) }?;
                    }
                    return Err(error);
                }
            }
        }
        launch.binding.program.paces[launch.kernel]
            .largest_group
            .fetch_max(grid.group_items(), Relaxed);
        Ok(())
    }

    /// Where only a launch tells whether the driver takes a work-group, outputs are cleared before
    /// the refusal comes. Returns each copy, with its original and their length.
    fn back_up_outputs(
        &mut self,
        launch: &Launch,
        grid: &Grid,
    ) -> Result<Vec<(Target, Target, usize)>> {
        let program = &launch.binding.program;
        let accepted = program.paces[launch.kernel].largest_group.load(Relaxed);
        let mut backups = Vec::new();
        if grid.group_items() <= accepted.max(program.kernels[launch.kernel].max_work_group_size) {
            return Ok(backups);
        }
        for operand in launch.operands.iter().filter(|it| !it.access.reads() && it.bytes() > 0) {
            let output = match &operand.memory {
                Memory::Resident(slice) => self.enter(slice, true).map(|()| slice.on_device())?,
                Memory::Caller { slot, .. } => {
                    let transit = self.transits.get(*slot).and_then(Option::as_ref);
                    transit.filter(|it| it.is_loaded()).map(Transit::target)
                }
            };
            let (Some(output), bytes) = (output, operand.bytes()) else { continue };
            let block = self.context.borrow(Location::Device, bytes)?;
            let backup = Target { mem: block.mem.raw(), at: 0 };
            self.keep(block, bytes);
            // SAFETY: a copy names no host memory, and this job keeps both buffers.
            unsafe { self.stream.submit(output.copy_to(backup, bytes), None) }
                .map_err(Error::retryable)?;
            backups.push((backup, output, bytes));
        }
        Ok(backups)
    }

    /// Gives no grid where there is nothing to run.
    fn validate(&self, launch: &Launch) -> Result<Option<Grid>> {
        let (kernel, device) =
            (&launch.binding.program.kernels[launch.kernel], self.context.properties());
        for operand in &launch.operands {
            if let Memory::Caller { region, .. } = &operand.memory {
                self.context.check_size(region.bytes())?;
            }
        }
        if self.options.checked {
            Guarded::check_sizes(&self.context, launch)?;
        }
        let local = |argument: &Argument| {
            if let Argument::Local(bytes) = argument { *bytes as u64 } else { 0 }
        };
        let given = launch.arguments.iter().map(local).fold(0, u64::saturating_add);
        if given.saturating_add(kernel.local_memory) > device.local_memory {
            return Err(Error::Invalid(format!(
                "the call needs {given} bytes of local memory for its arguments and {} for the kernel \
                 itself, and {} has {}; use smaller work-groups or tiles",
                kernel.local_memory, device.name, device.local_memory
            )));
        }
        launch.range.resolve(kernel, (launch.binding.program.fingerprint, launch.kernel), device)
    }

    /// Returns false, with nothing done, if an array can no longer be used in place. After an error
    /// the job has no more of the caller's memory than before.
    fn attempt(
        &mut self,
        launch: &Launch,
        grid: &Grid,
        ways: &[Option<Way>],
        caller: &dyn Caller,
    ) -> Result<bool> {
        let mut fresh = Vec::new();
        let seats = self.seat_all(launch, ways, &mut fresh, caller);
        self.stream.uncleared.clear();
        let outcome = seats.map_err(Error::retryable).and_then(|seats| {
            if ways.contains(&Some(Way::InPlace)) {
                in_place::launch(self, launch, grid, ways, seats, caller)
            } else if self.options.checked {
                self.fire_checked(launch, grid, &seats).map(|()| true)
            } else {
                self.fire(launch, grid, &seats).map(|()| true)
            }
        });
        if !matches!(outcome, Ok(true)) {
            for slot in fresh {
                let unused = self.transits[slot].take();
                self.keep(unused, 0);
            }
            return outcome;
        }
        for operand in launch.operands.iter().filter(|operand| operand.access.writes()) {
            let label =
                self.label(launch.number, Step::Download, operand.argument, operand.bytes());
            if let Memory::Caller { slot, .. } = operand.memory
                && let Some(Some(transit)) = self.transits.get_mut(slot)
            {
                transit.mark_written(label);
            }
        }
        if let Some(lap) = &mut self.lap {
            lap.on_mapped_memory = ways.contains(&Some(Way::Mapped));
        }
        Ok(true)
    }

    /// Reserves all the device memory first, so that staging memory cannot crowd it out.
    fn seat_all(
        &mut self,
        launch: &Launch,
        ways: &[Option<Way>],
        fresh: &mut Vec<usize>,
        caller: &dyn Caller,
    ) -> Result<Vec<Seat>> {
        for (operand, way) in launch.operands.iter().zip(ways) {
            let way = way.filter(|&way| way != Way::InPlace);
            if let (&Memory::Caller { slot, region }, Some(way)) = (&operand.memory, way) {
                if self.transits.len() <= slot {
                    self.transits.resize_with(slot + 1, || None);
                }
                if self.transits[slot].is_none() {
                    self.transits[slot] =
                        Some(Transit::reserve(&self.context, way, region, launch.binding.id)?);
                    fresh.push(slot);
                }
            }
        }
        let mut seats = vec![Seat::Nowhere; ways.len()];
        // Outputs first, so that they can be cleared during an upload.
        for reads in [false, true] {
            for (operand, seat) in launch.operands.iter().zip(&mut seats) {
                if operand.access.reads() == reads {
                    *seat = self.seat(launch, operand, caller)?;
                }
            }
        }
        self.stream.clear_outputs()?;
        Ok(seats)
    }

    fn seat(&mut self, launch: &Launch, operand: &Operand, caller: &dyn Caller) -> Result<Seat> {
        let label = self.label(launch.number, Step::Upload, operand.argument, operand.bytes());
        let slice = match &operand.memory {
            Memory::Resident(slice) => slice,
            Memory::Caller { slot, .. } => {
                let (mut route, transits) = self.route(caller);
                let Some(Some(transit)) = transits.get_mut(*slot) else { return Ok(Seat::Nowhere) };
                transit.load(&mut route, operand.access, label)?;
                return Ok(Seat::Buffer(transit.target()));
            }
        };
        self.enter(slice, operand.access.writes())?;
        let target = match &slice.resident.storage {
            Storage::Image { mem, .. } => return Ok(Seat::Object(mem.raw())),
            Storage::Empty => return Ok(Seat::Nowhere),
            _ if slice.bytes == 0 => return Ok(Seat::Nowhere),
            Storage::Device(block) | Storage::Coherent(block) => {
                Target { mem: block.mem.raw(), at: slice.offset }
            }
            Storage::Host(block) => {
                let target = if self.shares_host_arrays(slice) {
                    Target { mem: block.mem.raw(), at: 0 }
                } else {
                    let scratch = self.context.borrow(Location::Device, slice.bytes)?;
                    let mem = scratch.mem.raw();
                    self.keep(scratch, slice.bytes);
                    Target { mem, at: 0 }
                };
                if operand.access.reads() {
                    // SAFETY: the command, or else this job's claim, keeps the resident.
                    unsafe {
                        self.stream.submit(
                            target.write(block.start().add(slice.offset), slice.bytes),
                            label,
                        )
                    }?;
                }
                target
            }
        };
        if !operand.access.reads() {
            self.stream.zero(target.mem, target.at, slice.bytes)?;
        }
        Ok(Seat::Buffer(target))
    }

    /// On a GPU with unified memory, moving a whole host array to its own buffer copies nothing.
    fn shares_host_arrays(&self, slice: &Slice) -> bool {
        let device = self.context.properties();
        device.unified_memory
            && !device.is_cpu()
            && slice.offset == 0
            && self.options.way.is_none_or(Way::shares_memory)
    }

    /// Queues the kernel, and after it the return of the host arrays that it writes.
    pub(crate) fn fire(&mut self, launch: &Launch, grid: &Grid, seats: &[Seat]) -> Result<()> {
        self.enqueue(launch, grid, seats).map_err(Error::retryable)?;
        self.return_host_arrays(launch, seats)
    }

    fn fire_checked(&mut self, launch: &Launch, grid: &Grid, seats: &[Seat]) -> Result<()> {
        let guarded = Guarded::new(self, launch, grid, seats).map_err(Error::retryable)?;
        self.enqueue(launch, grid, guarded.seats()).map_err(Error::retryable)?;
        guarded.verify(self, launch, seats).map_err(Error::for_good)?;
        self.return_host_arrays(launch, seats)
    }

    fn return_host_arrays(&mut self, launch: &Launch, seats: &[Seat]) -> Result<()> {
        for (operand, seat) in
            launch.operands.iter().zip(seats).filter(|(it, _)| it.access.writes())
        {
            if let (Memory::Resident(slice), Seat::Buffer(target)) = (&operand.memory, seat)
                && let Storage::Host(block) = &slice.resident.storage
            {
                let label =
                    self.label(launch.number, Step::Download, operand.argument, slice.bytes);
                // SAFETY: the command, or else this job's claim, keeps the resident.
                unsafe {
                    self.stream
                        .submit(target.read(block.start().add(slice.offset), slice.bytes), label)
                }?;
            }
        }
        Ok(())
    }

    fn enqueue(&mut self, launch: &Launch, grid: &Grid, seats: &[Seat]) -> Result<()> {
        let (binding, program) = (&launch.binding, &launch.binding.program);
        let value = |argument: &Argument<'_>| self.object(argument, launch, seats);
        let objects = launch.arguments.iter().map(value).collect::<Result<Vec<_>>>()?;
        self.in_flight = self.in_flight.take().or_else(|| InFlight::on(&self.context));
        // A batch's lane belongs to no binding, so it borrows a binding's kernel objects.
        let borrowed = (self.mode == Mode::Batch)
            .then(|| binding.lanes.lease(&self.context.cl, self.options.thread))
            .transpose()?;
        let lane = borrowed.as_ref().unwrap_or(&self.stream.lane).shared();
        let mut kernels = lane.kernels.lock();
        kernels.resize_with(program.kernels.len(), || None);
        let kernel = match &mut kernels[launch.kernel] {
            Some(kernel) => kernel,
            none => none.insert(Kernel::new(
                &self.context.cl,
                &program.cl,
                &program.kernels[launch.kernel].name,
            )?),
        };
        for (index, (argument, object)) in launch.arguments.iter().zip(objects).enumerate() {
            kernel.set(
                index,
                match *argument {
                    Argument::Bytes(bytes) => Value::Bytes(bytes),
                    Argument::Local(bytes) => Value::Local(bytes.max(1)),
                    _ => Value::Object(object),
                },
            )?;
        }
        self.may_print |= program.may_print;
        if self.mode != Mode::Batch {
            self.lap = Some(Lap {
                program: program.clone(),
                kernel: launch.kernel,
                since: now(),
                on_mapped_memory: false,
            });
        }
        let label = self.label(launch.number, Step::Kernel, 0, 0);
        // SAFETY: the command or this job keeps every object that the arguments name.
        let queued = unsafe { self.stream.submit(Op::Launch { kernel, grid }, label) };
        queued.map_err(|error| grid.explain(error, &program.kernels[launch.kernel]))
    }

    /// The driver object that an argument passes, made for this launch if need be.
    fn object(
        &mut self,
        argument: &Argument,
        launch: &Launch,
        seats: &[Seat],
    ) -> Result<Option<Raw>> {
        Ok(match *argument {
            Argument::Bytes(_) | Argument::Local(_) => None,
            Argument::Sampler(mode) => {
                let sampler = Sampler::new(&self.context.cl, mode)?;
                let raw = sampler.raw();
                self.keep(sampler, 0);
                Some(raw)
            }
            Argument::Operand(index) => match seats[index] {
                Seat::Nowhere => None,
                Seat::Object(mem) => Some(mem),
                // A slice never goes as its parent, which may exceed constant memory, and which
                // OpenCL does not let a kernel write beside one of its sub-buffers.
                Seat::Buffer(Target { mem, at: 0 }) if !launch.is_slice(index) => Some(mem),
                Seat::Buffer(Target { mem, at }) => {
                    Some(self.slice(mem, at, launch.operands[index].bytes())?)
                }
            },
        })
    }

    /// A sub-buffer of `mem`, which this job keeps.
    pub(crate) fn slice(&mut self, mem: Raw, at: usize, bytes: usize) -> Result<Raw> {
        let part = crate::cl::Mem::slice(&self.context.cl, mem, at, bytes)?;
        let raw = part.raw();
        self.keep(part, 0);
        Ok(raw)
    }
}
