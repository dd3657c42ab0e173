//! Programs and kernels.

use std::ffi::{CStr, CString, c_char};

use super::{call, create};
use crate::cl::{self, Handle, Opaque, Status};
use crate::ledger::Kind::{Context, Kernel, Program};
use crate::state::state;

pub const CREATE_WITH_IL_KHR: &str = "clCreateProgramWithILKHR";

/// These options, those that earlier builds have left behind, and those of a modest device.
unsafe fn disguised(options: *const c_char) -> Option<CString> {
    if options.is_null() {
        return None;
    }
    let disguise = &mut state().disguise;
    // SAFETY: OpenCL asks for a C string.
    let given = unsafe { CStr::from_ptr(options) }.to_string_lossy();
    let mut more = Vec::new();
    if let Some(kept) = &mut disguise.lasting_options {
        kept.extend(
            ["-w", "-Werror"].into_iter().filter(|it| given.split(' ').any(|word| word == *it)),
        );
        more.extend(kept.iter().copied());
    }
    if disguise.denied_to_floats & cl::FP_DENORM != 0 {
        more.push("-cl-denorms-are-zero");
    }
    CString::new(format!("{given} {}", more.join(" "))).ok().filter(|_| !more.is_empty())
}

/// The extension's function, which does what OpenCL 2.1's does.
pub unsafe extern "C" fn create_with_il_khr(
    context: Handle,
    code: Opaque,
    length: usize,
    status: *mut Status,
) -> Handle {
    // SAFETY: these are the application's arguments.
    unsafe {
        let driver = || clCreateProgramWithIL::next(context, code, length, status);
        create(CREATE_WITH_IL_KHR, Program, Some((Context, context)), status, driver)
    }
}

hooks! {
    26 fn clCreateProgramWithSource(
        context: Handle, count: u32, texts: *const *const c_char, lengths: *const usize,
        status: *mut Status,
    ) -> Handle {
        create(NAME, Program, Some((Context, context)), status, || {
            let Some(preamble) = state().disguise.preamble() else {
                return next(context, count, texts, lengths, status);
            };
            let texts = [&[preamble.as_ptr().cast()], cl::list(count, texts)].concat();
            let mut lengths = [&[preamble.len()], cl::list(count, lengths)].concat();
            lengths.resize(texts.len(), 0);
            next(context, texts.len() as u32, texts.as_ptr(), lengths.as_ptr(), status)
        })
    }

    27 fn clCreateProgramWithBinary(
        context: Handle, count: u32, devices: Opaque, lengths: Opaque, binaries: Opaque,
        statuses: Opaque, status: *mut Status,
    ) -> Handle {
        let driver = || next(context, count, devices, lengths, binaries, statuses, status);
        create(NAME, Program, Some((Context, context)), status, driver)
    }

    138 fn clCreateProgramWithIL(
        context: Handle, code: Opaque, length: usize, status: *mut Status,
    ) -> Handle {
        if state().disguise.il_extension {
            cl::put(status, cl::INVALID_OPERATION);
            return 0;
        }
        let driver = || next(context, code, length, status);
        create(NAME, Program, Some((Context, context)), status, driver)
    }

    97 fn clCreateProgramWithBuiltInKernels(
        context: Handle, count: u32, devices: Opaque, names: Opaque, status: *mut Status,
    ) -> Handle {
        let driver = || next(context, count, devices, names, status);
        create(NAME, Program, Some((Context, context)), status, driver)
    }

    30 fn clBuildProgram(
        program: Handle, count: u32, devices: Opaque, options: *const c_char, notify: Opaque,
        data: Opaque,
    ) -> Status {
        let changed = disguised(options);
        let options = changed.as_deref().map_or(options, CStr::as_ptr);
        call(NAME, &[(Program, program)], || next(program, count, devices, options, notify, data))
    }

    98 fn clCompileProgram(
        program: Handle, count: u32, devices: Opaque, options: Opaque, header_count: u32,
        headers: Opaque, names: Opaque, notify: Opaque, data: Opaque,
    ) -> Status {
        call(NAME, &[(Program, program)], || {
            next(program, count, devices, options, header_count, headers, names, notify, data)
        })
    }

    99 fn clLinkProgram(
        context: Handle, count: u32, devices: Opaque, options: Opaque, input_count: u32,
        inputs: Opaque, notify: Opaque, data: Opaque, status: *mut Status,
    ) -> Handle {
        create(NAME, Program, Some((Context, context)), status, || {
            next(context, count, devices, options, input_count, inputs, notify, data, status)
        })
    }

    32 fn clGetProgramInfo(it: Handle, name: u32, size: usize, to: Opaque, out: Opaque) -> Status {
        call(NAME, &[(Program, it)], || next(it, name, size, to, out))
    }

    33 fn clGetProgramBuildInfo(
        it: Handle, device: Handle, name: u32, size: usize, to: Opaque, out: Opaque,
    ) -> Status {
        call(NAME, &[(Program, it)], || next(it, device, name, size, to, out))
    }

    34 fn clCreateKernel(program: Handle, name: Opaque, status: *mut Status) -> Handle {
        create(NAME, Kernel, Some((Program, program)), status, || next(program, name, status))
    }

    35 fn clCreateKernelsInProgram(
        program: Handle, room: u32, kernels: *mut Handle, count_out: *mut u32,
    ) -> Status {
        call(NAME, &[(Program, program)], || {
            let mut count = 0;
            let status = next(program, room, kernels, &mut count);
            if status == cl::SUCCESS {
                cl::put(count_out, count);
                for &kernel in cl::list(count.min(room), kernels) {
                    state().ledger.add(NAME, Kernel, kernel, program);
                }
            }
            status
        })
    }

    38 fn clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const Handle) -> Status {
        call(NAME, &[(Kernel, kernel)], || {
            let wide = size == size_of::<Handle>() && !value.is_null();
            let handle = wide.then(|| value.read_unaligned());
            let noted = state().ledger.set_argument(kernel, index, handle);
            noted.err().unwrap_or_else(|| next(kernel, index, size, value))
        })
    }

    39 fn clGetKernelInfo(it: Handle, name: u32, size: usize, to: Opaque, out: Opaque) -> Status {
        call(NAME, &[(Kernel, it)], || next(it, name, size, to, out))
    }

    101 fn clGetKernelArgInfo(
        it: Handle, index: u32, name: u32, size: usize, to: Opaque, out: Opaque,
    ) -> Status {
        call(NAME, &[(Kernel, it)], || {
            let hidden = state().disguise.no_argument_info;
            if hidden { cl::KERNEL_ARG_INFO_NOT_AVAILABLE } else { next(it, index, name, size, to, out) }
        })
    }
}
