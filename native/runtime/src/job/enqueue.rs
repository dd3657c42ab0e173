//! Sets a kernel's arguments and queues it.

use super::command::Launch;
use super::placement::Placement;
use super::state::{Job, Mode, TimedLaunch};
use crate::cl::{BufferOffset, Grid, Kernel, Mem, Op, Sampler, Value};
use crate::clock::now;
use crate::error::{Error, Result};
use crate::protocol::{Argument, Label, Step};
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
    /// Queues the kernel, and after it the return of the host arrays that it writes.
    pub(super) fn enqueue(
        &mut self,
        launch: &Launch,
        grid: &Grid,
        placements: &[Placement],
    ) -> Result<()> {
        self.enqueue_kernel(launch, grid, placements).map_err(Error::retryable)?;
        self.return_host_arrays(launch, placements)
    }

    pub(super) fn enqueue_kernel(
        &mut self,
        launch: &Launch,
        grid: &Grid,
        placements: &[Placement],
    ) -> Result<()> {
        let program = &launch.binding.program;
        let value = |argument: &Argument| self.object(argument, launch, placements);
        let objects = launch.arguments.iter().map(value).collect::<Result<Vec<_>>>()?;
        self.in_flight = self.in_flight.take().or_else(|| InFlight::on(&self.context.launch_lock));
        self.may_print |= program.may_print;
        if self.mode != Mode::Batch {
            self.timed_launch = Some(TimedLaunch {
                program: program.clone(),
                kernel: launch.kernel,
                since: now(),
                on_mapped_memory: false,
            });
        }
        let label = self.label(launch.number, Step::Kernel, 0, 0);
        let queued = program.with_kernel(&self.context.cl, launch.kernel, |kernel| {
            submit(&mut self.stream, kernel, &launch.arguments, &objects, grid, label)
        });
        queued.map_err(|error| grid.explain(error, &program.kernels[launch.kernel]))
    }

    /// Makes the object for this launch if need be.
    fn object(
        &mut self,
        argument: &Argument,
        launch: &Launch,
        placements: &[Placement],
    ) -> Result<Object> {
        Ok(match *argument {
            Argument::Bytes { .. } | Argument::Local { .. } | Argument::Scalar { .. } => {
                Object::of_value(argument)
            }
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
        })
    }
}
