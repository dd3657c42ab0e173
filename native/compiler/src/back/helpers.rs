//! The small functions and macros that give C Java's meaning. A kernel gets those that it uses.

use super::names;
use crate::ir::Type;
use indexmap::IndexMap;

#[derive(Default)]
pub struct Helpers(IndexMap<String, String>);

/// In each, `NAME` is its name, `OWN` OpenCL's function, `TYPE` a type of C, and `BITS` the integer of that size.
fn template(name: &str) -> &'static str {
    match name {
        "add" => "#define NAME(a, b) ((TYPE) ((uTYPE) (a) + (uTYPE) (b)))",
        "sub" => "#define NAME(a, b) ((TYPE) ((uTYPE) (a) - (uTYPE) (b)))",
        "mul" => "#define NAME(a, b) ((TYPE) ((uTYPE) (a) * (uTYPE) (b)))",
        "shl" => "#define NAME(a, b) ((TYPE) ((uTYPE) (a) << (b)))",
        "ushr" => "#define NAME(a, b) ((TYPE) ((uTYPE) (a) >> (b)))",
        "widen" => "#define NAME(a) ((((a) + 128) & 511) - 128)",
        // No compiler can see that it is zero.
        "zero" => "#define NAME ((int) get_work_dim() >> 2)",
        "id" => {
            "#define NAME(d) ((int) (get_global_offset(d) + get_group_id(d) * get_local_size(d) + get_local_id(d)))"
        }
        "div" => "static TYPE NAME(TYPE a, TYPE b) { return b == -1 ? (TYPE) -(uTYPE) a : a / b; }",
        "rem" => "static TYPE NAME(TYPE a, TYPE b) { return b == -1 ? 0 : a % b; }",
        // These divide by neither 0 nor -1, whatever they are given.
        "guarded_div" => {
            "static TYPE NAME(TYPE a, TYPE b) {\n  \
             return (b == -1 ? (TYPE) -(uTYPE) a : a) / ((uTYPE) b + 1 + J_zero <= 1 ? 1 : b);\n}"
        }
        "guarded_rem" => {
            "static TYPE NAME(TYPE a, TYPE b) { return a % ((uTYPE) b + 1 + J_zero <= 1 ? 1 : b); }"
        }
        "abs" => "static TYPE NAME(TYPE a) { return a < 0 ? (TYPE) -(uTYPE) a : a; }",
        "opaque_abs" => "static TYPE NAME(TYPE a) { return a < 0 ? J_TYPE_sub(J_zero, a) : a; }",
        "min" => {
            "static TYPE NAME(TYPE a, TYPE b) {\n  \
             return a == b ? as_TYPE(as_BITS(a) | as_BITS(b)) : a < b || a != a ? a : b;\n}"
        }
        "max" => {
            "static TYPE NAME(TYPE a, TYPE b) {\n  \
             return a == b ? as_TYPE(as_BITS(a) & as_BITS(b)) : a > b || a != a ? a : b;\n}"
        }
        "pow" => {
            "static TYPE NAME(TYPE a, TYPE b) {\n  \
             return b != b || (fabs(a) == 1 && isinf(b)) ? (TYPE) NAN : pow(a, b);\n}"
        }
        // PoCL's own convert any number to an int. Where that is a constant which does not fit, its
        // compiler takes the code around it for unreachable.
        "floor" | "ceil" | "rint" => {
            "static TYPE NAME(TYPE a) { return fabs(a) < (sizeof a == 4 ? 0x1p23f : 0x1p52f) ? OWN(a) : a; }"
        }
        "exp" | "expm1" | "sinh" | "cosh" | "tanh" => {
            "static TYPE NAME(TYPE a) { return a == a ? OWN(a) : a; }"
        }
        "quick_exp" => include_str!("quick_exp.cl"),
        "quick_log" => include_str!("quick_log.cl"),
        // The compiler knows nothing of the number afterwards, and so leaves it in its own register.
        "apart" => {
            "#ifdef __x86_64__\n#define NAME(a) __asm__(\"\" : \"+x\"(a))\n#else\n#define NAME(a)\n#endif"
        }
        "order" => {
            "static int NAME(TYPE a, TYPE b, int nan) { return a < b ? -1 : a > b ? 1 : a == b ? 0 : nan; }"
        }
        // Were a fraction cast too, Intel's compiler would make -0.0 of `(double) (int) -0.5`.
        "to_int" => {
            "static int NAME(TYPE a) {\n  \
             return a >= 0x1p31f ? INT_MAX : a <= -0x1p31f ? INT_MIN : fabs(a) >= 1 ? (int) a : 0;\n}"
        }
        "to_long" => {
            "static long NAME(TYPE a) {\n  \
             return a >= 0x1p63f ? LONG_MAX : a <= -0x1p63f ? LONG_MIN : fabs(a) >= 1 ? (long) a : 0;\n}"
        }
        // Doubles are always rounded exactly, and rounding one to a float spoils nothing here. The
        // volatile keeps a compiler from seeing that, and going back to floats.
        "exact_div" => {
            "static float NAME(float a, float b) { volatile double wide = a; return (float) (wide / b); }"
        }
        "exact_sqrt" => {
            "static float NAME(float a) { volatile double wide = a; return (float) sqrt(wide); }"
        }
        "add_global" | "add_local" => {
            "static TYPE NAME(volatile SPACE BITS *cell, TYPE more) {\n  \
             BITS seen = ATOMIC_add(cell, 0), old;\n  \
             do seen = ATOMIC_cmpxchg(cell, old = seen, as_BITS(as_TYPE(seen) + more)); while (seen != old);\n  \
             return as_TYPE(old);\n}"
        }
        "fail" => {
            "#define NAME(height, fault, a, b) \\\n  \
             { item->trace[height] = fault; item->values[0] = a; item->values[1] = b; goto failed; }"
        }
        "unwind" => "#define NAME(height, fault) { item->trace[height] = fault; goto failed; }",
        "doubles" => "#pragma OPENCL EXTENSION cl_khr_fp64 : enable",
        "long_atomics" => "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable",
        _ => unreachable!("there is no helper {name}"),
    }
}

/// The integer of a type's size, and how the names of its atomic functions start.
pub fn bits(ty: Type) -> (&'static str, &'static str) {
    if ty.is_wide() { ("long", "atom") } else { ("int", "atomic") }
}

impl Helpers {
    /// Gives its name in C.
    pub fn typed(&mut self, helper: &str, ty: Type) -> String {
        self.add(helper, format!("J_{}_{helper}", names::number(ty)), ty)
    }

    pub fn plain(&mut self, helper: &str) -> String {
        self.add(helper, format!("J_{helper}"), Type::Int)
    }

    fn add(&mut self, helper: &str, name: String, ty: Type) -> String {
        if !self.0.contains_key(&name) {
            let space = if helper.ends_with("local") { "local" } else { "global" };
            let text = template(helper).replace("NAME", &name).replace("TYPE", names::number(ty));
            let text = text
                .replace("BITS", bits(ty).0)
                .replace("ATOMIC", bits(ty).1)
                .replace("SPACE", space)
                .replace("OWN", helper);
            // An extension comes before all that needs it.
            self.0.shift_insert(
                if text.starts_with("#pragma") { 0 } else { self.0.len() },
                name.clone(),
                text,
            );
        }
        name
    }

    /// Other kernels of the program may have some of them too.
    pub fn text(&self) -> String {
        let once = |(name, text): (&String, &String)| match text.starts_with('#') {
            true => format!("{text}\n"),
            false => format!("#ifndef {name}\n#define {name} {name}\n{text}\n#endif\n"),
        };
        self.0.iter().map(once).collect()
    }
}
