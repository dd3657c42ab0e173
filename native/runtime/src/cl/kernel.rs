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
    CL_KERNEL_NUM_ARGS, CL_KERNEL_WORK_GROUP_SIZE,
};
use std::ffi::CString;
use std::ptr::null;

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Bytes(&'a [u8]),
    Local(usize),
    /// None for a null pointer.
    Mem(Option<&'a Mem>),
    Sampler(&'a Sampler),
}

owned!(Handle, clReleaseKernel);

pub(crate) struct Kernel {
    handle: Handle,
    /// How many arguments have ever been set.
    arguments_set: usize,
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
        Ok(Self { handle, arguments_set: 0 })
    }

    /// Sets all the arguments.
    pub fn bind<'a>(
        &'a mut self,
        values: impl Iterator<Item = Value<'a>>,
    ) -> Result<BoundKernel<'a>> {
        let mut count = 0;
        for value in values {
            self.set(count, value)?;
            count += 1;
            self.arguments_set = self.arguments_set.max(count);
        }
        assert!(count == self.arguments_set, "an argument is left over from an earlier launch");
        Ok(BoundKernel(self))
    }

    fn set(&mut self, index: usize, value: Value) -> Result<()> {
        let object = match value {
            Value::Mem(Some(mem)) => mem.raw(),
            Value::Sampler(sampler) => sampler.raw(),
            _ => std::ptr::null_mut(),
        };
        let (size, start) = match value {
            Value::Bytes(bytes) => (bytes.len(), bytes.as_ptr().cast()),
            Value::Local(bytes) => (bytes, null()),
            Value::Mem(_) | Value::Sampler(_) => (size_of_val(&object), (&raw const object).cast()),
        };
        call!(clSetKernelArg(self.handle.raw.0, index as u32, size, start))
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
