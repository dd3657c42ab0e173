//! Platforms and devices, as the disguise has them.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use super::{call, memory};
use crate::cl::{self, Handle, Opaque, Status};
use crate::disguise::{self, Decoy};
use crate::ledger::Kind::Kernel;
use crate::state::state;

/// The decoy platform's handle is this address. It never reaches a driver.
static DECOY: usize = 0;

fn decoy_handle() -> Handle {
    &raw const DECOY as Handle
}

fn as_decoy(platform: Handle) -> Option<Decoy> {
    (platform == decoy_handle()).then(|| state().disguise.decoy.unwrap_or(Decoy::Empty))
}

/// Runs a query twice, for its size and for its value, and answers with an edited value.
unsafe fn edited(
    query: impl Fn(usize, Opaque, *mut usize) -> Status,
    edit: impl FnOnce(Vec<u8>) -> Vec<u8>,
    (size, to, size_out): (usize, Opaque, *mut usize),
) -> Status {
    let mut length = 0;
    let mut status = query(0, null_mut(), &mut length);
    let mut real = vec![0u8; length];
    if status == cl::SUCCESS && length > 0 {
        status = query(length, real.as_mut_ptr().cast(), null_mut());
    }
    if status != cl::SUCCESS {
        return status;
    }
    // SAFETY: these are the application's arguments to the query.
    unsafe { cl::answer(&edit(real), size, to, size_out) }
}

/// Runs a listing twice, for its length and for its items.
fn listed(list: impl Fn(u32, *mut Handle, *mut u32) -> Status) -> Result<Vec<Handle>, Status> {
    let check = |status| {
        if status == cl::SUCCESS { Ok(()) } else { Err(status) }
    };
    let mut count = 0;
    check(list(0, null_mut(), &mut count))?;
    let mut items = vec![0; count as usize];
    if count > 0 {
        check(list(count, items.as_mut_ptr(), null_mut()))?;
    }
    Ok(items)
}

unsafe fn answer_list(items: &[Handle], room: u32, to: *mut Handle, count: *mut u32) -> Status {
    // SAFETY: the application has room for `room` items, or passes null.
    unsafe {
        if !to.is_null() {
            to.copy_from(items.as_ptr(), items.len().min(room as usize));
        }
        cl::put(count, items.len() as u32);
    }
    cl::SUCCESS
}

/// Hands out an extension function, wrapped if it makes objects.
unsafe fn extension(
    function: &'static str,
    name: *const c_char,
    driver: impl FnOnce() -> usize,
) -> usize {
    if state().admit(function, &[]).is_err() {
        return 0;
    }
    let real = driver();
    // SAFETY: the application passes a C string, or null.
    match (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_str()) {
        Some(Ok(memory::CREATE_BUFFER_NV)) => memory::wrap_create_buffer_nv(real),
        Some(Ok(super::programs::CREATE_WITH_IL_KHR))
            if real != 0 || state().disguise.il_extension =>
        {
            super::programs::create_with_il_khr as *const () as usize
        }
        _ => real,
    }
}

hooks! {
    0 fn clGetPlatformIDs(room: u32, to: *mut Handle, count: *mut u32) -> Status {
        call(NAME, &[], || {
            let disguise = state().disguise.clone();
            if disguise.no_platforms {
                cl::put(count, 0);
                return cl::PLATFORM_NOT_FOUND;
            }
            if disguise.decoy.is_none() {
                return next(room, to, count);
            }
            let mut all = listed(|room, to, count| next(room, to, count)).unwrap_or_default();
            all.insert(0, decoy_handle());
            answer_list(&all, room, to, count)
        })
    }

    1 fn clGetPlatformInfo(
        platform: Handle, name: u32, size: usize, to: Opaque, out: *mut usize,
    ) -> Status {
        call(NAME, &[], || match as_decoy(platform) {
            Some(Decoy::Failing) => cl::OUT_OF_HOST_MEMORY,
            Some(Decoy::Empty) => {
                let text = if name == cl::PLATFORM_VERSION { "OpenCL 1.2 decoy" } else { "Decoy" };
                cl::answer(&disguise::text(text), size, to, out)
            }
            None => edited(
                |size, to, out| next(platform, name, size, to, out),
                |real| state().disguise.platform_info(name, real),
                (size, to, out),
            ),
        })
    }

    2 fn clGetDeviceIDs(
        platform: Handle, kinds: u64, room: u32, to: *mut Handle, count: *mut u32,
    ) -> Status {
        call(NAME, &[], || {
            let list = |kinds| listed(|room, to, count| next(platform, kinds, room, to, count));
            let all = match as_decoy(platform) {
                Some(Decoy::Failing) => Err(cl::OUT_OF_HOST_MEMORY),
                Some(Decoy::Empty) => Err(cl::DEVICE_NOT_FOUND),
                None => list(cl::DEVICE_TYPE_ALL),
            };
            let mut devices = match all {
                Ok(devices) => devices,
                Err(status) => return status,
            };
            let really_wanted = list(kinds).unwrap_or_default();
            let disguise = &mut state().disguise;
            for device in &devices {
                if !disguise.devices.contains(device) {
                    disguise.devices.push(*device);
                }
            }
            devices.retain(|device| {
                if disguise.gpu && disguise.covers(*device) {
                    kinds & (cl::DEVICE_TYPE_GPU | cl::DEVICE_TYPE_DEFAULT) != 0
                } else {
                    really_wanted.contains(device)
                }
            });
            answer_list(&devices, room, to, count);
            if devices.is_empty() { cl::DEVICE_NOT_FOUND } else { cl::SUCCESS }
        })
    }

    3 fn clGetDeviceInfo(
        device: Handle, name: u32, size: usize, to: Opaque, out: *mut usize,
    ) -> Status {
        let edit = |real| {
            let disguise = &state().disguise;
            if disguise.covers(device) { disguise.device_info(name, real) } else { real }
        };
        let query = |size, to, out| next(device, name, size, to, out);
        call(NAME, &[], || edited(query, edit, (size, to, out)))
    }

    40 fn clGetKernelWorkGroupInfo(
        kernel: Handle, device: Handle, name: u32, size: usize, to: Opaque, out: *mut usize,
    ) -> Status {
        let edit = |real| {
            let disguise = &state().disguise;
            if disguise.covers(device) { disguise.work_group_info(name, real) } else { real }
        };
        let query = |size, to, out| next(kernel, device, name, size, to, out);
        call(NAME, &[(Kernel, kernel)], || edited(query, edit, (size, to, out)))
    }

    65 fn clGetExtensionFunctionAddress(name: *const c_char) -> usize {
        extension(NAME, name, || next(name))
    }

    107 fn clGetExtensionFunctionAddressForPlatform(
        platform: Handle, name: *const c_char,
    ) -> usize {
        extension(NAME, name, || if as_decoy(platform).is_some() { 0 } else { next(platform, name) })
    }
}
