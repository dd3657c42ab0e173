//! Lets a user's kernel run on a piece of its data, unchanged. A second kernel moves each pointer
//! back by the piece's start and calls it, and macros correct all that it is told of its range.

use super::programs::Program;
use super::state::Context;
use crate::error::{Error, Result};
use crate::plan::{CARRIED, Variant};
use crate::protocol::{ArgumentInfo, Code, Form, KernelInfo, Quirk};
use opencl_sys as cl;
use std::sync::Arc;

/// A program and the index of the wrapper in it, or else why the kernel can only run whole.
pub(crate) type Wrapper = std::result::Result<(Arc<Program>, usize), &'static str>;

/// Is zero, since a wrapper is launched in three dimensions. No compiler can know that, and so none
/// can assume anything of an offset to which it has been added.
const UNKNOWN_ZERO: &str = "(size_t) (get_work_dim() - 3) * 0x9e3779b97f4a7c15UL";

const NAME: &str = "kernelbind_piece";

const CORRECTED: [&str; 7] = [
    "global_offset",
    "global_id",
    "global_size",
    "num_groups",
    "group_id",
    "global_linear_id",
    "work_dim",
];

/// `kernelbind_start` gives where the launch starts in a dimension, and `kernelbind_steps` the
/// whole size of the last. Both read the launch's offsets, which any function can.
const CORRECTIONS: &str = "
size_t kernelbind_global_offset(uint d) { return d == LAST ? FIRST : d > LAST ? 0 : kernelbind_start(d); }
size_t kernelbind_global_id(uint d) { return get_global_id(d) - get_global_offset(d) + kernelbind_start(d) + (d == LAST ? FIRST : 0); }
size_t kernelbind_global_size(uint d) { return d == LAST ? kernelbind_steps() : get_global_size(d); }
size_t kernelbind_num_groups(uint d) { return kernelbind_global_size(d) / get_local_size(d); }
size_t kernelbind_group_id(uint d) { return get_group_id(d) + (d == LAST ? kernelbind_start(d) / get_local_size(d) : 0); }
size_t kernelbind_index(uint d) { return kernelbind_global_id(d) - kernelbind_global_offset(d); }
size_t kernelbind_global_linear_id(void) {
  return (kernelbind_index(2) * kernelbind_global_size(1) + kernelbind_index(1)) * kernelbind_global_size(0) + kernelbind_index(0);
}
uint kernelbind_work_dim(void) { return DIMENSIONS; }
";

impl ArgumentInfo {
    fn is_local(&self) -> bool {
        self.address == cl::CL_KERNEL_ARG_ADDRESS_LOCAL
    }

    /// After the kernel's own arguments, the wrapper takes a shift for each of these.
    pub(crate) fn is_shifted(&self) -> bool {
        self.address != cl::CL_KERNEL_ARG_ADDRESS_PRIVATE
            && !self.is_local()
            && self.image().is_none()
    }

    /// The access qualifier of an image.
    fn image(&self) -> Option<&str> {
        match self.access {
            cl::CL_KERNEL_ARG_ACCESS_READ_ONLY => Some("__read_only"),
            cl::CL_KERNEL_ARG_ACCESS_WRITE_ONLY => Some("__write_only"),
            cl::CL_KERNEL_ARG_ACCESS_READ_WRITE => Some("__read_write"),
            _ => None,
        }
    }
}

pub(super) fn build(
    context: &Context,
    program: &Program,
    index: usize,
    variant: Variant,
) -> Result<Wrapper> {
    let Variant { dimensions, offset, keeps_offsets, is_silenced } = variant;
    let (kernel, code) = (&program.kernels[index], &program.code);
    let source = String::from_utf8_lossy(&code.bytes);
    let sub_group =
        program.with_kernel(&context.cl, index, |it| Ok(it.required_sub_group(&context.cl)))?;
    let obstacles = [
        (code.form != Form::Source, "its program was compiled beforehand"),
        (
            program.has_globals,
            "its program may have global variables, which pieces would not share",
        ),
        (
            kernel.local_memory > 0 && !context.properties().has(Quirk::CalledKernelsHaveLocals),
            "it declares local variables; take the memory as a Local argument",
        ),
        (
            sub_group.is_none()
                && source.contains("sub_group")
                && code.may_name(&["reqd_sub_group"])
                && context.properties().offers("cl_intel_required_subgroup_size"),
            "it may require a size of sub-group, and the driver does not say which",
        ),
        (
            ["pop_macro", "ctaid", "envreg"].iter().any(|word| source.contains(word)),
            "it may read its range by a way that cannot be corrected",
        ),
    ];
    if let Some((_, reason)) = obstacles.into_iter().find(|(applies, _)| *applies) {
        return Ok(Err(reason));
    }
    let zero =
        if context.properties().has(Quirk::AssumesSmallOffsets) { UNKNOWN_ZERO } else { "0" };
    let last = if keeps_offsets { 3 } else { dimensions - 1 };
    let each = |line: fn(&str) -> String| CORRECTED.map(line).concat();
    let text: [&str; _] = [
        &format!("size_t kernelbind_offset(uint d) {{ return get_global_offset(d) + {zero}; }}\n"),
        CARRIED[last],
        &CORRECTIONS
            .replace("LAST", &last.to_string())
            .replace("FIRST", &offset.to_string())
            .replace("DIMENSIONS", &dimensions.to_string()),
        if is_silenced { "#undef printf\n#define printf (int) sizeof\n" } else { "" },
        &each(|name| format!("#undef get_{name}\n#define get_{name} kernelbind_{name}\n")),
        &source,
        "\n",
        // The compiler itself says whether the source has left the corrections as they were.
        &each(|name| {
            format!(
                "#define kernelbind_{name} 7\n#if get_{name} != 7\n#define kernelbind_undone\n#endif\n"
            )
        }),
        "#ifndef kernelbind_undone\n",
        &text_of(kernel, sub_group.unwrap_or(0)),
        "\n#endif\n",
    ];
    match context.programs.get(&context.cl, &Code { bytes: text.concat().into(), ..code.clone() }) {
        Ok((built, _)) => {
            let index = built.kernels.iter().position(|it| it.name == NAME);
            Ok(index
                .map(|index| (built, index))
                .ok_or("it redefines a function that asks about the range"))
        }
        Err(Error::Build(_)) => Ok(Err("the compiler does not let another kernel call it")),
        Err(error) => Err(error),
    }
}

fn text_of(kernel: &KernelInfo, sub_group: usize) -> String {
    let (mut parameters, mut shifts, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
    for (index, argument) in kernel.arguments.iter().enumerate() {
        let name = format!("kernelbind_{index}");
        let is_constant = argument.address == cl::CL_KERNEL_ARG_ADDRESS_CONSTANT;
        let space = if is_constant { "__constant" } else { "__global" };
        if argument.is_shifted() {
            parameters.push(format!("{space} char *{name}"));
            shifts.push(format!("long {name}_shift"));
            arguments.push(format!("({space} void *)({name} - {name}_shift)"));
        } else if argument.is_local() {
            // NVIDIA aligns local memory only as its type needs, and needs no more than this.
            parameters.push(format!("__local int4 *{name}"));
            arguments.push(format!("(__local void *){name}"));
        } else {
            parameters.push(format!(
                "{} {} {name}",
                argument.image().unwrap_or(""),
                argument.type_name
            ));
            arguments.push(name);
        }
    }
    let mut attributes = String::new();
    let [x, y, z] = kernel.required_local;
    if x > 0 {
        attributes += &format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) ");
    }
    if sub_group > 0 {
        attributes += &format!("__attribute__((intel_reqd_sub_group_size({sub_group}))) ");
    }
    let (parameters, arguments) = ([parameters, shifts].concat().join(", "), arguments.join(", "));
    let callee = kernel.name_in_source().unwrap_or(&kernel.name);
    format!("__kernel {attributes}void {NAME}({parameters}) {{ {callee}({arguments}); }}")
}
