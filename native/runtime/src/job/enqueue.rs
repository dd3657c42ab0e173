//! Sets a kernel's arguments and queues it.

use super::command::Launch;
use super::placement::Placement;
use super::state::{Job, Mode, TimedLaunch};
use crate::cl::{BufferOffset, Grid, Kernel, Mem, Op, Sampler, Value};
use crate::clock::now;
use crate::error::{Error, Result};
use crate::protocol::{Argument, Epilogue, Label, Step};
use crate::queue::launch_lock::InFlight;
use crate::queue::stream::Stream;
use std::sync::Arc;

/// What an argument passes, where that is not in the command as the driver wants it.
pub(super) enum Object {
    None,
    Scalar([u8; 8], usize),
    Mem(Arc<Mem>),
    Sampler(Arc<Sampler>),
}

impl Object {
    /// For an argument that needs no driver object.
    pub fn of_value(argument: &Argument) -> Self {
        match *argument {
            Argument::Scalar { bits, size } => Self::Scalar(bits.to_le_bytes(), size),
            Argument::Shift { .. } => Self::Scalar([0; 8], 8),
            _ => Self::None,
        }
    }
}

/// Queues a kernel. There is one object for each argument.
pub(super) fn submit(
    stream: &mut Stream,
    kernel: &mut Kernel,
    arguments: &[Argument],
    objects: &[Object],
    grid: &Grid,
    label: Option<Label>,
) -> Result<()> {
    let values = arguments.iter().zip(objects).map(|pair| match pair {
        (Argument::Bytes { bytes }, _) => Value::Bytes(bytes),
        (_, Object::Scalar(bytes, size)) => Value::Bytes(&bytes[..*size]),
        (&Argument::Local { bytes }, _) => Value::Local(bytes.max(1)),
        (_, Object::None) => Value::Mem(None),
        (_, Object::Mem(mem)) => Value::Mem(Some(mem)),
        (_, Object::Sampler(sampler)) => Value::Sampler(sampler),
    });
    stream.submit(Op::Launch { kernel: kernel.bind(values)?, grid }, label)
}

impl Job {
    /// Queues the kernel, its epilogue, and the return of the slices that they write in copies.
    pub(super) fn enqueue(
        &mut self,
        launch: &Launch,
        grid: &Grid,
        placements: &[Placement],
    ) -> Result<()> {
        self.enqueue_kernel(launch, grid, placements).map_err(Error::retryable)?;
        self.enqueue_epilogue(launch, placements)?;
        self.return_slices(launch, placements)
    }

    /// The first kernel cannot be taken back, so no failure here allows another try.
    pub(super) fn enqueue_epilogue(
        &mut self,
        launch: &Launch,
        placements: &[Placement],
    ) -> Result<()> {
        let Some(Epilogue { kernel, arguments }) = &launch.epilogue else { return Ok(()) };
        let group = launch.binding.program.kernels[*kernel].required_local.map(|it| it as usize);
        let grid = Grid { dimensions: 1, global: group, local: Some(group), offset: [0; 3] };
        self.submit_kernel(launch, *kernel, arguments, &grid, placements)
            .map_err(Error::not_retryable)
    }

    pub(super) fn enqueue_kernel(
        &mut self,
        launch: &Launch,
        grid: &Grid,
        placements: &[Placement],
    ) -> Result<()> {
        self.submit_kernel(launch, launch.kernel, &launch.arguments, grid, placements)
    }

    fn submit_kernel(
        &mut self,
        launch: &Launch,
        index: usize,
        arguments: &[Argument],
        grid: &Grid,
        placements: &[Placement],
    ) -> Result<()> {
        let program = &launch.binding.program;
        let value = |argument: &Argument| self.object(argument, launch, placements);
        let objects = arguments.iter().map(value).collect::<Result<Vec<_>>>()?;
        self.in_flight = self.in_flight.take().or_else(|| InFlight::on(&self.context.launch_lock));
        self.may_print |= program.may_print;
        if self.mode != Mode::Batch && index == launch.kernel {
            self.timed_launch = Some(TimedLaunch {
                program: program.clone(),
                kernel: launch.kernel,
                since: now(),
                on_mapped_memory: false,
            });
        }
        let label = self.label(launch.number, Step::Kernel, 0, 0);
        let queued = program.with_kernel(&self.context.cl, index, |kernel| {
            submit(&mut self.stream, kernel, arguments, &objects, grid, label)
        });
        queued.map_err(|error| grid.explain(error, &program.kernels[index]))
    }

    /// Makes the object for this launch if need be.
    pub(super) fn object(
        &mut self,
        argument: &Argument,
        launch: &Launch,
        placements: &[Placement],
    ) -> Result<Object> {
        Ok(match *argument {
            Argument::Sampler { mode } => {
                Object::Sampler(self.keep(Sampler::new(&self.context.cl, mode)?, 0))
            }
            Argument::Memory { operand: index } => match &placements[index] {
                Placement::Nowhere => Object::None,
                Placement::Object(mem) => Object::Mem(mem.clone()),
                // Even a slice at offset 0 needs a sub-buffer. Its parent may exceed constant
                // memory, and OpenCL does not let a kernel write a buffer beside one of its
                // sub-buffers.
                Placement::Buffer(BufferOffset { mem, at: 0 }) if !launch.is_slice(index) => {
                    Object::Mem(mem.clone())
                }
                Placement::Buffer(from) => {
                    Object::Mem(self.sub_buffer(from, launch.operands[index].bytes())?)
                }
            },
            _ => Object::of_value(argument),
        })
    }
}
