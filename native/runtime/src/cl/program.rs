//! Built programs.

use super::context::Context;
use super::ffi::{Raw, check, enter_driver};
use super::{ptx, ptx_signs};
use crate::error::{Error, Result};
use crate::protocol::{Code, Form, Kind, Quirk};
use opencl_sys::{
    CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS, CL_INVALID_PROGRAM_EXECUTABLE,
    CL_PROGRAM_BINARIES, CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BUILD_LOG, CL_PROGRAM_KERNEL_NAMES,
    CL_PROGRAM_NUM_KERNELS,
};
use std::ffi::CString;
use std::ptr::null_mut;

const GLOBAL_VARIABLE_TOTAL_SIZE: u32 = 0x1185;

owned!(Program, clReleaseProgram);

/// A compiler recurses as deeply as the source nests, and a Java thread may have 256 KiB of stack.
pub(crate) fn on_compiler_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let builder = std::thread::Builder::new().name("kernelbind-build".into()).stack_size(64 << 20);
    std::thread::scope(|scope| match builder.spawn_scoped(scope, work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(Error::shortage(format!("the compiler's thread cannot start: {error}"))),
    })
}

impl Program {
    /// Gives the compiler's log too.
    pub fn build(context: &Context, code: &Code) -> Result<(Self, String)> {
        let mut program = Self::compile(context, code.form, &code.bytes, &code.options)?;
        let log = program.log(context)?;
        if context.properties.has(Quirk::BinaryIsPtx)
            && let Some(mended) = ptx_signs::told_apart(&program.binary()?)
        {
            program = Self::compile(context, Form::Binary, &mended, &code.options)?;
        }
        Ok((program, log))
    }

    fn compile(context: &Context, form: Form, code: &[u8], options: &str) -> Result<Self> {
        // Oclgrind cannot run all that its optimiser makes, nor see a fault that is optimised away.
        let plain =
            if context.properties.has(Quirk::ChecksBounds) { " -cl-opt-disable" } else { "" };
        let flags = CString::new(format!("-cl-kernel-arg-info{plain} {options}").trim_end())
            .map_err(|_| Error::Invalid("a build option contains a NUL character".into()))?;
        let program = Self::create(context, form, code)?;
        let (raw, device) = (program.raw.0, context.device.id.0.0);
        match call!(clBuildProgram(raw, 1, &raw const device, flags.as_ptr(), None, null_mut())) {
            Ok(()) => Ok(program),
            Err(Error::Driver { status: CL_BUILD_PROGRAM_FAILURE, .. }) => {
                let log = program.log(context)?;
                if form == Form::Source
                    && log.contains("ptxas")
                    && let Some(mended) =
                        program.binary().ok().and_then(|it| ptx::without_empty_lists(&it))
                {
                    return Self::compile(context, Form::Binary, &mended, options);
                }
                Err(Error::Build(log))
            }
            Err(Error::Driver { status: CL_INVALID_BUILD_OPTIONS, .. }) => {
                let log = program.log(context)?;
                Err(Error::Build(format!("CL_INVALID_BUILD_OPTIONS: \"{options}\"\n{log}")))
            }
            Err(error) => Err(error),
        }
    }

    fn create(context: &Context, form: Form, code: &[u8]) -> Result<Self> {
        // Some drivers read source up to a NUL whatever its length is said to be.
        let terminated = [code, b"\0"].concat();
        let (start, length) = (terminated.as_ptr(), code.len());
        let raw = match form {
            Form::Source => create!(clCreateProgramWithSource(
                context.raw(),
                1,
                (&raw const start).cast(),
                &raw const length
            )),
            Form::Binary => create!(clCreateProgramWithBinary(
                context.raw(),
                1,
                &raw const context.device.id.0.0,
                &raw const length,
                &raw const start,
                null_mut()
            )),
            Form::Spirv => match context.device.create_program_with_il {
                Some(create) => {
                    let (_call, mut status) = (enter_driver(), 0);
                    // SAFETY: the context is alive, and the code has this length.
                    let raw = unsafe { create(context.raw(), start, length, &raw mut status) };
                    check("clCreateProgramWithILKHR", status).map(|()| raw)
                }
                None => create!(clCreateProgramWithIL(context.raw(), start.cast(), length)),
            },
        }?;
        Ok(Self { raw: Raw(raw), _reservation: context.counters.count(Kind::Program) })
    }

    fn log(&self, context: &Context) -> Result<String> {
        text!(clGetProgramBuildInfo(self.raw.0, context.device.id.0.0, CL_PROGRAM_BUILD_LOG))
    }

    /// In alphabetical order, so that a kernel has the same index in every build.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        // Count first: NVIDIA's driver overruns its own memory if asked for an empty list of names.
        let names = match value!(usize, clGetProgramInfo(self.raw.0, CL_PROGRAM_NUM_KERNELS)) {
            // Intel's CPU runtime gives this error in place of a count of zero.
            Ok(0) | Err(Error::Driver { status: CL_INVALID_PROGRAM_EXECUTABLE, .. }) => {
                return Ok(Vec::new());
            }
            count => {
                count.and_then(|_| text!(clGetProgramInfo(self.raw.0, CL_PROGRAM_KERNEL_NAMES)))?
            }
        };
        let mut names: Vec<_> =
            names.split(';').filter(|name| !name.is_empty()).map(str::to_owned).collect();
        names.sort();
        Ok(names)
    }

    /// Whether it may have global variables, and whether it may print.
    pub fn effects(&self, context: &Context, code: &Code) -> Result<(bool, bool)> {
        if context.properties.has(Quirk::BinaryIsPtx) {
            let ptx = String::from_utf8_lossy(&self.binary()?).into_owned();
            return Ok((ptx::has_globals(&ptx), ptx.contains("printf")));
        }
        Ok((self.has_globals(context, code.form, &code.options)?, code.may_name(&["printf"])))
    }

    /// Where the driver cannot tell, any program may, if its version of the language allows them.
    fn has_globals(&self, context: &Context, form: Form, options: &str) -> Result<bool> {
        let (raw, device) = (self.raw.0, context.device.id.0.0);
        let asked = form == Form::Spirv || options.replace("-cl-std=CL1", "").contains("-cl-std=");
        if !context.device.counts_globals {
            return Ok(asked);
        }
        Ok((asked || context.properties.has(Quirk::DefaultsToC3))
            && value!(usize, clGetProgramBuildInfo(raw, device, GLOBAL_VARIABLE_TOTAL_SIZE))? > 0)
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        let size = value!(usize, clGetProgramInfo(self.raw.0, CL_PROGRAM_BINARY_SIZES))?;
        let mut binary = vec![0u8; size];
        let mut start = binary.as_mut_ptr();
        call!(clGetProgramInfo(
            self.raw.0,
            CL_PROGRAM_BINARIES,
            size_of_val(&start),
            (&raw mut start).cast(),
            null_mut()
        ))?;
        Ok(binary)
    }

    pub(super) fn raw(&self) -> opencl_sys::cl_program {
        self.raw.0
    }
}
