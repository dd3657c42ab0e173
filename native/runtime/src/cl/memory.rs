//! Buffers, images and samplers.

use super::context::Context;
use super::ffi::{Raw, check, enter_driver};
use crate::accounting::Reservation;
use crate::error::{Error, Result};
use crate::protocol::{ImageShape, Kind, SamplerMode};
use opencl_sys::{
    CL_BUFFER_CREATE_TYPE_REGION, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR,
    cl_buffer_region, cl_image_desc, cl_image_format, cl_mem,
};
use std::ffi::c_void;
use std::ptr::null_mut;

owned!(Mem, clReleaseMemObject);
owned!(Sampler, clReleaseSampler);

impl Mem {
    /// A buffer in the device's own memory.
    pub fn on_device(context: &Context, bytes: usize, reservation: Reservation) -> Result<Self> {
        let raw = create!(clCreateBuffer(context.raw(), CL_MEM_READ_WRITE, bytes, null_mut()))?;
        Ok(Self { raw: Raw(raw), _reservation: reservation })
    }

    /// A buffer that the driver places in host memory, where kernels then reach it. Without
    /// NVIDIA's extension that is only a hint.
    pub fn on_host(context: &Context, bytes: usize, reservation: Reservation) -> Result<Self> {
        const CL_MEM_LOCATION_HOST_NV: u64 = 1;
        let raw = if let Some(create) = context.device.create_buffer_nv {
            let _call = enter_driver();
            let (flags, location, mut status) = (CL_MEM_READ_WRITE, CL_MEM_LOCATION_HOST_NV, 0);
            // SAFETY: the context is alive, and no host memory is named.
            let raw = unsafe {
                create(context.raw(), flags, location, bytes, null_mut(), &raw mut status)
            };
            check("clCreateBufferNV", status)?;
            raw
        } else {
            let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
            create!(clCreateBuffer(context.raw(), flags, bytes, null_mut()))?
        };
        Ok(Self { raw: Raw(raw), _reservation: reservation })
    }

    /// A buffer over existing host memory, which a GPU's driver page-locks.
    ///
    /// # Safety
    /// The memory must be valid now, and whenever a command on this buffer or a slice of it runs.
    pub unsafe fn over(
        context: &Context,
        start: *mut u8,
        bytes: usize,
        reservation: Reservation,
    ) -> Result<Self> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
        let raw = create!(clCreateBuffer(context.raw(), flags, bytes, start.cast()))?;
        Ok(Self { raw: Raw(raw), _reservation: reservation })
    }

    /// Keeps `value` until the driver has destroyed this object, which may be after its release.
    pub fn keeping<T: Send + 'static>(self, value: T) -> Result<Self> {
        unsafe extern "C" fn let_go<T>(_: cl_mem, value: *mut c_void) {
            // SAFETY: the driver calls this once, with the box made below.
            drop(unsafe { Box::from_raw(value.cast::<T>()) });
        }
        let value = Box::into_raw(Box::new(value));
        match call!(clSetMemObjectDestructorCallback(self.raw.0, Some(let_go::<T>), value.cast())) {
            Ok(()) => Ok(self),
            Err(error) => {
                drop(self);
                // SAFETY: the driver refused the box, so it is still ours.
                drop(unsafe { Box::from_raw(value) });
                Err(error)
            }
        }
    }

    pub fn slice(context: &Context, parent: &Mem, origin: usize, size: usize) -> Result<Self> {
        let region = cl_buffer_region { origin, size };
        let kind = CL_BUFFER_CREATE_TYPE_REGION;
        let raw = create!(clCreateSubBuffer(parent.raw(), 0, kind, (&raw const region).cast()))?;
        Ok(Self { raw: Raw(raw), _reservation: context.counters.count(Kind::Buffer) })
    }

    /// `backing` holds the pixels of a 1D buffer image.
    pub fn image(context: &Context, shape: &ImageShape, backing: Option<&Mem>) -> Result<Self> {
        let bytes = if backing.is_some() { 0 } else { shape.bytes() };
        let reservation = context.counters.reserve(Kind::Image, bytes)?;
        let format = cl_image_format {
            image_channel_order: shape.order,
            image_channel_data_type: shape.channel,
        };
        let description = cl_image_desc {
            image_type: shape.kind,
            image_width: shape.width,
            image_height: shape.height,
            image_depth: shape.depth,
            image_array_size: shape.depth,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: backing.map_or(null_mut(), |buffer| buffer.raw.0),
        };
        let raw = create!(clCreateImage(
            context.raw(),
            CL_MEM_READ_WRITE,
            &raw const format,
            &raw const description,
            null_mut()
        ))?;
        Ok(Self { raw: Raw(raw), _reservation: reservation })
    }

    /// Unlike its handle, this is never another buffer's or image's too.
    pub(super) fn serial(&self) -> u64 {
        self._reservation.serial
    }

    pub(super) fn raw(&self) -> *mut c_void {
        self.raw.0
    }
}

impl Context {
    /// Refuses a format that the device does not list, since some drivers abort on one.
    pub fn check_format(&self, shape: &ImageShape) -> Result<()> {
        let (raw, flags, mut count) = (self.raw(), CL_MEM_READ_WRITE, 0);
        call!(clGetSupportedImageFormats(raw, flags, shape.kind, 0, null_mut(), &raw mut count))?;
        let mut formats = vec![[0u32; 2]; count as usize];
        if count > 0 {
            let to = formats.as_mut_ptr().cast();
            call!(clGetSupportedImageFormats(raw, flags, shape.kind, count, to, null_mut()))?;
        }
        if formats.contains(&[shape.order, shape.channel]) {
            return Ok(());
        }
        Err(Error::Invalid(
            "the device has no image of this shape and format; RGBA is the most widely offered"
                .into(),
        ))
    }
}

impl Sampler {
    pub fn new(context: &Context, mode: SamplerMode) -> Result<Self> {
        let SamplerMode { normalized, addressing, filter } = mode;
        let raw = create!(clCreateSampler(context.raw(), normalized.into(), addressing, filter))?;
        Ok(Self { raw: Raw(raw), _reservation: context.counters.count(Kind::Sampler) })
    }

    pub(super) fn raw(&self) -> *mut c_void {
        self.raw.0
    }
}
