//! Making images.

use super::allocation::{Allocation, Storage};
use crate::cl::{HostPointer, Mem, Op, Pixels};
use crate::context::device::Device;
use crate::context::state::Context;
use crate::error::{Error, Result};
use crate::memory::block::Location;
use crate::memory::host::HostMemory;
use crate::protocol::ImageShape;
use crate::queue::stream::Stream;
use opencl_sys as cl;
use std::sync::Arc;

impl Allocation {
    /// An image of zeros.
    pub fn image(device: &'static Device, shape: ImageShape) -> Result<Self> {
        check_limits(device, &shape)?;
        let context = device.context()?;
        context.check_size(shape.bytes())?;
        let storage = context.unless_lost(|| create(&context, shape).map_err(Error::retryable))?;
        Ok(Self::new(context, storage, shape.bytes()))
    }
}

fn create(context: &Context, shape: ImageShape) -> Result<Storage> {
    context.cl.check_format(&shape)?;
    let backing = (shape.kind == cl::CL_MEM_OBJECT_IMAGE1D_BUFFER)
        .then(|| context.borrow(Location::Device, shape.bytes()))
        .transpose()?;
    let mem = Mem::image(&context.cl, &shape, backing.as_ref().map(|block| &*block.mem))?;
    let zeros = HostMemory::new(shape.bytes())?;
    let mut stream = Stream::on(&context.queues[0], &context.cl)?;
    // SAFETY: the host memory holds the image's bytes, and outlives the stream.
    unsafe {
        zeros.start().write_bytes(0, shape.bytes());
        let from = HostPointer::new(zeros.start());
        stream.submit(Op::WriteImage { to: &mem, pixels: Pixels::all(&shape), from }, None)?;
    }
    stream.wait()?;
    Ok(Storage::Image { mem: Arc::new(mem), shape, _backing: backing })
}

fn check_limits(device: &Device, shape: &ImageShape) -> Result<()> {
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
    Ok(())
}
