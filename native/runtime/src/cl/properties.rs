//! Asks the driver what a device is.

use super::platform::{DeviceId, PlatformId};
use crate::error::{Error, Result};
use crate::protocol::{DeviceKind, Properties};
use crate::quirks;
use opencl_sys::{self as cl, cl_context, cl_mem, cl_program};
use std::ffi::c_void;
use std::mem::transmute;

const MAX_GLOBAL_VARIABLE_SIZE: u32 = 0x104D;
const PCI_BUS_INFO: u32 = 0x410F;

type CreateBufferNv =
    unsafe extern "system" fn(cl_context, u64, u64, usize, *mut c_void, *mut i32) -> cl_mem;
type CreateProgramWithIl =
    unsafe extern "system" fn(cl_context, *const u8, usize, *mut i32) -> cl_program;

/// A device that can be used, with the extension functions that it offers.
pub(crate) struct DeviceInfo {
    pub id: DeviceId,
    pub(super) platform: PlatformId,
    /// Whether it gives the size of a program's global variables.
    pub(super) counts_globals: bool,
    /// Makes buffers that are known to lie in host memory.
    pub(super) create_buffer_nv: Option<CreateBufferNv>,
    /// Loads SPIR-V where only the extension offers that.
    pub(super) create_program_with_il: Option<CreateProgramWithIl>,
}

impl DeviceInfo {
    /// An error says why the device cannot be used.
    pub fn query(platform: PlatformId, id: DeviceId) -> Result<(Self, Properties)> {
        let mut properties = properties(platform, id)?;
        properties.quirks = quirks::of(&properties);
        let counts_globals = id.ulong(MAX_GLOBAL_VARIABLE_SIZE).is_ok_and(|bytes| bytes > 0);
        if properties.offers("cl_khr_pci_bus_info") {
            let pack = |parts: [u32; 4]| parts.iter().fold(0, |all, &it| all << 12 | u64::from(it));
            let parts = value!([u32; 4], clGetDeviceInfo(id.0.0, PCI_BUS_INFO));
            properties.pci_address = parts.map_or(u64::MAX, pack);
        }
        let find = |extension, name| {
            properties
                .offers(extension)
                .then(|| platform.extension(name))
                .filter(|it| !it.is_null())
        };
        // SAFETY: the extension gives the function this signature.
        let create_buffer_nv = find("cl_nv_create_buffer", c"clCreateBufferNV")
            .map(|it| unsafe { transmute::<*mut c_void, CreateBufferNv>(it) });
        // SAFETY: as above.
        let create_program_with_il = find("cl_khr_il_program", c"clCreateProgramWithILKHR")
            .map(|it| unsafe { transmute::<*mut c_void, CreateProgramWithIl>(it) });
        let info = Self { id, platform, counts_globals, create_buffer_nv, create_program_with_il };
        Ok((info, properties))
    }
}

fn properties(platform: PlatformId, id: DeviceId) -> Result<Properties> {
    let version = id.text(cl::CL_DEVICE_VERSION)?;
    let platform_version = platform.text(cl::CL_PLATFORM_VERSION)?;
    if let Some(old) = [&version, &platform_version].into_iter().find(|text| !is_recent(text)) {
        return Err(Error::Invalid(format!("it offers \"{old}\", and OpenCL 1.2 is needed")));
    }
    if id.uint(cl::CL_DEVICE_AVAILABLE)? == 0 {
        return Err(Error::Invalid("its driver says that it is not available".into()));
    }
    if id.uint(cl::CL_DEVICE_ENDIAN_LITTLE)? == 0 {
        return Err(Error::Invalid("it is big-endian".into()));
    }
    let item_sizes = list!(u64, clGetDeviceInfo(id.0.0, cl::CL_DEVICE_MAX_WORK_ITEM_SIZES))?;
    let floats = id.ulong(cl::CL_DEVICE_SINGLE_FP_CONFIG)?;
    Ok(Properties {
        name: id.text(cl::CL_DEVICE_NAME)?,
        vendor: id.text(cl::CL_DEVICE_VENDOR)?,
        version,
        driver_version: id.text(cl::CL_DRIVER_VERSION)?,
        platform: platform.text(cl::CL_PLATFORM_NAME)?,
        platform_vendor: platform.text(cl::CL_PLATFORM_VENDOR)?,
        platform_version,
        extensions: id.text(cl::CL_DEVICE_EXTENSIONS)?,
        kind: match id.ulong(cl::CL_DEVICE_TYPE)? {
            bits if bits & cl::CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            bits if bits & cl::CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
            bits if bits & cl::CL_DEVICE_TYPE_ACCELERATOR != 0 => DeviceKind::Accelerator,
            _ => DeviceKind::Other,
        },
        compute_units: id.uint(cl::CL_DEVICE_MAX_COMPUTE_UNITS)?.into(),
        max_work_group_size: id.ulong(cl::CL_DEVICE_MAX_WORK_GROUP_SIZE)?,
        max_work_item_sizes: std::array::from_fn(|d| item_sizes.get(d).copied().unwrap_or(1)),
        global_memory: id.ulong(cl::CL_DEVICE_GLOBAL_MEM_SIZE)?,
        local_memory: id.ulong(cl::CL_DEVICE_LOCAL_MEM_SIZE)?,
        constant_memory: id.ulong(cl::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
        max_allocation: id.ulong(cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
        alignment: u64::from(id.uint(cl::CL_DEVICE_MEM_BASE_ADDR_ALIGN)? / 8).max(1),
        images: id.uint(cl::CL_DEVICE_IMAGE_SUPPORT)? != 0,
        unified_memory: id.uint(cl::CL_DEVICE_HOST_UNIFIED_MEMORY).is_ok_and(|shared| shared != 0),
        subnormals: floats & cl::CL_FP_DENORM != 0,
        exact_division: floats & cl::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
        pci_address: u64::MAX,
        quirks: Vec::new(),
    })
}

/// Whether "OpenCL <major>.<minor> …" is 1.2 or later.
fn is_recent(version: &str) -> bool {
    let number = version.split_whitespace().nth(1).and_then(|number| number.split_once('.'));
    let parsed = number.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
    parsed.is_some_and(|version: (u32, u32)| version >= (1, 2))
}

#[cfg(test)]
mod tests {
    use super::is_recent;

    #[test]
    fn only_versions_from_1_2_are_recent() {
        assert!(is_recent("OpenCL 1.2 CUDA") && is_recent("OpenCL 3.0"));
        assert!(!is_recent("OpenCL 1.1 Mesa") && !is_recent("nonsense"));
    }
}
