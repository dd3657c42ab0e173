//! Making images.

use crate::cl::{HostPointer, Mem, Op, Pixels, Target};
use crate::context::device::Device;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::memory::host::HostMemory;
use crate::memory::pool::Staging;
use crate::protocol::ImageShape;
use crate::queue::stream::Stream;
use opencl_sys as cl;
use std::sync::Arc;

pub(super) fn needs_a_buffer(shape: &ImageShape) -> bool {
    shape.kind == cl::CL_MEM_OBJECT_IMAGE1D_BUFFER
}

/// An image of zeros.
pub(super) fn create(context: &Context, shape: &ImageShape, backing: Option<&Mem>) -> Result<Mem> {
    context.cl.check_format(shape)?;
    let mem = Mem::image(&context.cl, shape, backing)?;
    let zeros = Staging { memory: Arc::new(HostMemory::new(shape.bytes())?), _block: None };
    let mut stream = Stream::on(&context.transfer_queues, &context.cl)?;
    let start = stream.keep(Arc::new(zeros), 0).memory.start();
    // SAFETY: the host memory holds the image's bytes, and the stream keeps it.
    unsafe {
        start.write_bytes(0, shape.bytes());
        let (target, host) = (Target::Image(&mem, Pixels::all(shape)), HostPointer::new(start));
        stream.submit(Op::Transfer { target, host, down: false }, None)?;
    }
    stream.wait(&mut Vec::new()).map(|()| mem)
}

/// Returns its bytes.
pub(super) fn check_limits(device: &Device, shape: &ImageShape) -> Result<usize> {
    let name = &device.properties.name;
    if !device.properties.images {
        return Err(Error::Invalid(format!("{name} has no images; use an array")));
    }
    let (width, height, depth) = match shape.kind {
        cl::CL_MEM_OBJECT_IMAGE3D => (
            cl::CL_DEVICE_IMAGE3D_MAX_WIDTH,
            cl::CL_DEVICE_IMAGE3D_MAX_HEIGHT,
            cl::CL_DEVICE_IMAGE3D_MAX_DEPTH,
        ),
        kind => (
            if kind == cl::CL_MEM_OBJECT_IMAGE1D_BUFFER {
                cl::CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
            } else {
                cl::CL_DEVICE_IMAGE2D_MAX_WIDTH
            },
            cl::CL_DEVICE_IMAGE2D_MAX_HEIGHT,
            cl::CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,
        ),
    };
    for (what, size, limit) in [
        ("width", shape.width, width),
        ("height", shape.height, height),
        ("depth or number of layers", shape.depth, depth),
    ] {
        let limit = device.info.id.ulong(limit)?.max(1);
        if size as u64 > limit {
            return Err(Error::Invalid(format!("the {what} is {size}, and {name} allows {limit}")));
        }
    }
    Ok(shape.bytes())
}
