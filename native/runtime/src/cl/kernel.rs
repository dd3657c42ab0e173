//! Kernel objects, and what the driver says of them.

use super::{Context, Program, Raw};
use crate::ledger::Kind;
use crate::{Error, Result};
use opencl_sys::{
    CL_KERNEL_ARG_ACCESS_QUALIFIER, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
    CL_KERNEL_ARG_INFO_NOT_AVAILABLE, CL_KERNEL_ARG_NAME, CL_KERNEL_ARG_TYPE_NAME,
    CL_KERNEL_ARG_TYPE_QUALIFIER, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE,
    CL_KERNEL_NUM_ARGS, CL_KERNEL_WORK_GROUP_SIZE,
};
use std::ffi::CString;
use std::ptr::null;

#[derive(Clone, Debug)]
pub struct KernelInfo {
    pub name: String,
    pub arguments: Vec<ArgumentInfo>,
    pub max_work_group_size: u64,
    /// Bytes of local memory that the kernel takes before any argument.
    pub local_memory: u64,
    /// The kernel's `reqd_work_group_size`, or zeros.
    pub required_local: [u64; 3],
}

/// The raw `CL_KERNEL_ARG_*` values. All are empty where the driver has none.
#[derive(Clone, Debug, Default)]
pub struct ArgumentInfo {
    pub name: String,
    pub type_name: String,
    pub address: u32,
    pub access: u32,
    pub qualifiers: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Bytes(&'a [u8]),
    Local(usize),
    /// A memory object or a sampler; none for a null pointer.
    Object(Option<Raw>),
}

owned!(Kernel, clReleaseKernel);

impl Kernel {
    pub fn new(context: &Context, program: &Program, name: &str) -> Result<Self> {
        let name = CString::new(name)
            .map_err(|_| Error::Invalid("a kernel's name contains a NUL character".into()))?;
        let raw = create!(clCreateKernel(program.raw(), name.as_ptr()))?;
        Ok(Self { raw: Raw(raw), _entry: context.ledger.count(Kind::Kernel) })
    }

    pub fn set(&mut self, index: usize, value: Value) -> Result<()> {
        let handle = match value {
            Value::Object(Some(object)) => object.0,
            _ => std::ptr::null_mut(),
        };
        let (size, start) = match value {
            Value::Bytes(bytes) => (bytes.len(), bytes.as_ptr().cast()),
            Value::Local(bytes) => (bytes, null()),
            Value::Object(_) => (size_of_val(&handle), (&raw const handle).cast()),
        };
        call!(clSetKernelArg(self.raw.0, index as u32, size, start))
    }

    pub fn describe(&self, context: &Context, name: String) -> Result<KernelInfo> {
        let (raw, device) = (self.raw.0, context.device.0.0);
        let count = value!(u32, clGetKernelInfo(raw, CL_KERNEL_NUM_ARGS))?;
        let size = |name| value!(u64, clGetKernelWorkGroupInfo(raw, device, name));
        Ok(KernelInfo {
            name,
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
        let raw = self.raw.0;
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

    pub(super) fn raw(&self) -> opencl_sys::cl_kernel {
        self.raw.0
    }
}
