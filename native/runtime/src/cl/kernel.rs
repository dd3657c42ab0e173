//! Kernel objects, and what the driver says of them.

use super::context::Context;
use super::ffi::Raw;
use super::memory::{Mem, Sampler};
use super::program::Program;
use crate::error::{Error, Result};
use crate::protocol::{ArgumentInfo, KernelInfo, Kind};
use opencl_sys::{
    CL_KERNEL_ARG_ACCESS_QUALIFIER, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
    CL_KERNEL_ARG_INFO_NOT_AVAILABLE, CL_KERNEL_ARG_NAME, CL_KERNEL_ARG_TYPE_NAME,
    CL_KERNEL_ARG_TYPE_QUALIFIER, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE,
    CL_KERNEL_NUM_ARGS, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, CL_KERNEL_PRIVATE_MEM_SIZE,
    CL_KERNEL_WORK_GROUP_SIZE,
};
use std::ffi::CString;
use std::ptr::null;
use std::sync::Arc;

/// What an argument passes.
#[derive(Clone)]
pub(crate) enum Value {
    /// A number in so many low bytes, which may be a null pointer.
    Scalar(u64, usize),
    Bytes(Vec<u8>),
    Local(usize),
    Mem(Arc<Mem>),
    Sampler(Arc<Sampler>),
}

impl Value {
    /// Equal only for equal values. None for those that are not worth comparing.
    fn identity(&self) -> Option<(u64, usize)> {
        match self {
            Self::Scalar(bits, size) => Some((*bits, *size)),
            Self::Mem(mem) => Some((mem.serial(), 0)),
            _ => None,
        }
    }
}

owned!(Handle, clReleaseKernel);

pub(crate) struct Kernel {
    handle: Handle,
    /// What each argument is set to, so that it is not set to the same again.
    arguments: Vec<Option<(u64, usize)>>,
}

/// A kernel that can be launched. OpenCL does not retain a kernel's arguments, so this borrows
/// them.
pub(crate) struct BoundKernel<'a>(&'a Kernel);

impl BoundKernel<'_> {
    pub(super) fn raw(&self) -> opencl_sys::cl_kernel {
        self.0.handle.raw.0
    }
}

impl Kernel {
    pub fn new(context: &Context, program: &Program, name: &str) -> Result<Self> {
        let name = CString::new(name)
            .map_err(|_| Error::Invalid("a kernel's name contains a NUL character".into()))?;
        let raw = create!(clCreateKernel(program.raw(), name.as_ptr()))?;
        let handle = Handle { raw: Raw(raw), _reservation: context.counters.count(Kind::Kernel) };
        Ok(Self { handle, arguments: Vec::new() })
    }

    /// Sets all the arguments.
    pub fn bind<'a>(&'a mut self, values: &'a [Value]) -> Result<BoundKernel<'a>> {
        assert!(values.len() >= self.arguments.len(), "an argument is left from an earlier launch");
        self.arguments.resize(values.len(), None);
        for (index, value) in values.iter().enumerate() {
            if self.arguments[index].take().is_none_or(|set| Some(set) != value.identity()) {
                self.set(index, value)?;
            }
            self.arguments[index] = value.identity();
        }
        Ok(BoundKernel(self))
    }

    fn set(&mut self, index: usize, value: &Value) -> Result<()> {
        let set = |size, start: *const u8| {
            call!(clSetKernelArg(self.handle.raw.0, index as u32, size, start.cast()))
        };
        let number = |bits: u64, size: usize| set(size.min(8), bits.to_le_bytes().as_ptr());
        match value {
            Value::Scalar(bits, size) => number(*bits, *size),
            Value::Bytes(bytes) => set(bytes.len(), bytes.as_ptr()),
            Value::Local(bytes) => set(*bytes.max(&1), null()),
            Value::Mem(mem) => number(mem.raw() as u64, 8),
            Value::Sampler(sampler) => number(sampler.raw() as u64, 8),
        }
    }

    /// The sub-group size that it requires, or zero. None if the driver does not say.
    pub fn required_sub_group(&self, context: &Context) -> Option<usize> {
        const CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: u32 = 0x410A;
        let (raw, device) = (self.handle.raw.0, context.device.id.0.0);
        let name = CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL;
        // Only a driver that counts globals is new enough to have this function.
        let ask = || value!(usize, clGetKernelSubGroupInfo(raw, device, name, 0, null())).ok();
        context.device.counts_globals.then(ask).flatten()
    }

    pub fn describe(
        &self,
        context: &Context,
        name: String,
        has_globals: bool,
    ) -> Result<KernelInfo> {
        let (raw, device) = (self.handle.raw.0, context.device.id.0.0);
        let count = value!(u32, clGetKernelInfo(raw, CL_KERNEL_NUM_ARGS))?;
        let size = |name| value!(u64, clGetKernelWorkGroupInfo(raw, device, name));
        Ok(KernelInfo {
            name,
            has_globals,
            arguments: (0..count).map(|index| self.argument(index)).collect::<Result<_>>()?,
            max_work_group_size: size(CL_KERNEL_WORK_GROUP_SIZE)?,
            local_memory: size(CL_KERNEL_LOCAL_MEM_SIZE)?,
            private_memory: size(CL_KERNEL_PRIVATE_MEM_SIZE)?,
            preferred_multiple: size(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?,
            required_local: value!(
                [u64; 3],
                clGetKernelWorkGroupInfo(raw, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
            )?,
        })
    }

    fn argument(&self, index: u32) -> Result<ArgumentInfo> {
        let raw = self.handle.raw.0;
        let ask = || {
            Ok(ArgumentInfo {
                name: text!(clGetKernelArgInfo(raw, index, CL_KERNEL_ARG_NAME))?,
                type_name: text!(clGetKernelArgInfo(raw, index, CL_KERNEL_ARG_TYPE_NAME))?,
                address: value!(
                    u32,
                    clGetKernelArgInfo(raw, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER)
                )?,
                access: value!(
                    u32,
                    clGetKernelArgInfo(raw, index, CL_KERNEL_ARG_ACCESS_QUALIFIER)
                )?,
                qualifiers: value!(
                    u64,
                    clGetKernelArgInfo(raw, index, CL_KERNEL_ARG_TYPE_QUALIFIER)
                )?,
            })
        };
        match ask() {
            Err(Error::Driver { status: CL_KERNEL_ARG_INFO_NOT_AVAILABLE, .. }) => {
                Ok(ArgumentInfo::default())
            }
            other => other,
        }
    }
}
