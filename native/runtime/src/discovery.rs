//! Finds the devices, once, and says why any was left out.

use crate::cl::{CreateBufferNv, DeviceId, PlatformId};
use crate::{Device, Error, Result};
use opencl_sys as cl;
use std::sync::OnceLock;

pub struct Discovery {
    pub devices: Vec<Device>,
    /// One sentence for each library, platform or device that could not be used.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Properties {
    pub name: String,
    pub vendor: String,
    pub version: String,
    pub driver_version: String,
    pub platform: String,
    pub platform_vendor: String,
    pub platform_version: String,
    pub extensions: String,
    /// The `CL_DEVICE_TYPE` bits.
    pub kind: u64,
    pub compute_units: u64,
    pub max_work_group_size: u64,
    pub max_work_item_sizes: [u64; 3],
    pub global_memory: u64,
    pub local_memory: u64,
    pub constant_memory: u64,
    pub max_allocation: u64,
    /// Bytes to which the start of a sub-buffer must be aligned.
    pub alignment: u64,
    pub images: bool,
    pub unified_memory: bool,
    pub pci_address: Option<[u32; 4]>,
    /// Makes buffers that are known to lie in host memory.
    pub(crate) create_buffer_nv: Option<CreateBufferNv>,
    /// Loads SPIR-V where only the extension offers that.
    pub(crate) create_program_with_il: Option<crate::cl::CreateProgramWithIl>,
}

impl Properties {
    pub(crate) fn is_cpu(&self) -> bool {
        self.kind & cl::CL_DEVICE_TYPE_CPU != 0
    }

    pub(crate) fn is_pocl(&self) -> bool {
        self.platform == "Portable Computing Language"
    }

    pub(crate) fn is_oclgrind(&self) -> bool {
        self.platform == "Oclgrind"
    }

    pub(crate) fn is_nvidia(&self) -> bool {
        self.platform == "NVIDIA CUDA"
    }

    pub(crate) fn explain(&self, error: Error) -> Error {
        if self.is_nvidia() { error.on_nvidia() } else { error }
    }

    fn offers(&self, extension: &str) -> bool {
        self.extensions.split_whitespace().any(|name| name == extension)
    }
}

pub fn discover() -> &'static Discovery {
    static FOUND: OnceLock<Discovery> = OnceLock::new();
    FOUND.get_or_init(|| {
        let mut found = Discovery { devices: Vec::new(), left_out: Vec::new() };
        kernelbind_process::starting_driver(|| found.search());
        found.left_out.iter().for_each(|reason| log::info!("{reason}"));
        found
    })
}

impl Discovery {
    fn search(&mut self) {
        match PlatformId::all() {
            Ok(platforms) if platforms.is_empty() => {
                self.left_out.push("the OpenCL loader found no platform".into());
            }
            Ok(platforms) => platforms.into_iter().for_each(|platform| self.add(platform)),
            Err(Error::Driver { status: cl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED, .. }) => {
                self.left_out.push("no OpenCL library could be loaded".into());
            }
            Err(error) => self.left_out.push(format!("no platform could be listed: {error}")),
        }
    }

    fn add(&mut self, platform: PlatformId) {
        let name = platform.text(cl::CL_PLATFORM_NAME).unwrap_or_else(|_| "unnamed".into());
        let devices = match platform.devices() {
            Ok(devices) if devices.is_empty() => Err("has no device".to_owned()),
            other => other.map_err(|error| format!("does not answer: {error}")),
        };
        let devices = match devices {
            Ok(devices) => devices,
            Err(why) => return self.left_out.push(format!("the platform \"{name}\" {why}")),
        };
        for id in devices {
            match examine(platform, id) {
                Ok(properties) => self.devices.push(Device::new(platform, id, properties)),
                Err(why) => {
                    let device = id.text(cl::CL_DEVICE_NAME).unwrap_or_else(|_| "unnamed".into());
                    self.left_out.push(format!("the device \"{device}\" of \"{name}\": {why}"));
                }
            }
        }
    }
}

fn examine(platform: PlatformId, id: DeviceId) -> Result<Properties> {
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
    let item_sizes = id.max_work_item_sizes()?;
    let mut properties = Properties {
        name: id.text(cl::CL_DEVICE_NAME)?,
        vendor: id.text(cl::CL_DEVICE_VENDOR)?,
        version,
        driver_version: id.text(cl::CL_DRIVER_VERSION)?,
        platform: platform.text(cl::CL_PLATFORM_NAME)?,
        platform_vendor: platform.text(cl::CL_PLATFORM_VENDOR)?,
        platform_version,
        extensions: id.text(cl::CL_DEVICE_EXTENSIONS)?,
        kind: id.ulong(cl::CL_DEVICE_TYPE)?,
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
        pci_address: None,
        create_buffer_nv: None,
        create_program_with_il: None,
    };
    if properties.offers("cl_khr_il_program") {
        properties.create_program_with_il = platform.create_program_with_il();
    }
    if properties.offers("cl_nv_create_buffer") {
        properties.create_buffer_nv = platform.create_buffer_nv();
    }
    if properties.offers("cl_khr_pci_bus_info") {
        properties.pci_address = id.pci_address().ok();
    }
    Ok(properties)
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
