//! Finds the devices, once, and says why any was left out.

use super::device::Device;
use crate::cl::{DeviceInfo, PlatformId};
use crate::error::Error;
use opencl_sys as cl;
use std::sync::OnceLock;

pub struct Discovery {
    pub devices: Vec<Device>,
    /// One sentence for each library, platform or device that could not be used.
    pub left_out: Vec<String>,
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
            match DeviceInfo::query(platform, id) {
                Ok((info, properties)) => {
                    self.devices.push(Device::new(self.devices.len(), info, properties))
                }
                Err(why) => {
                    let device = id.text(cl::CL_DEVICE_NAME).unwrap_or_else(|_| "unnamed".into());
                    self.left_out.push(format!("the device \"{device}\" of \"{name}\": {why}"));
                }
            }
        }
    }
}
