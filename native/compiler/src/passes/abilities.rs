//! Refuses what a device cannot do as the JVM does.

use crate::ir::*;
use crate::protocol::Target;
use crate::refusal::{Refusal, Result};

pub fn check(program: &Program, target: &Target) -> Result<()> {
    for id in program.reached() {
        let function = &program.functions[id];
        for instruction in function.instructions() {
            if let Some(lack) = lack(function, instruction, target) {
                let sites = [instruction.at].into_iter().chain(program.calls_to(id)).collect();
                return Err(Refusal { reason: format!("{} {lack}", target.device), sites });
            }
        }
    }
    Ok(())
}

fn lack(function: &Function, instruction: &Instruction, target: &Target) -> Option<&'static str> {
    let Instruction { op, args, results, .. } = instruction;
    let has = |ty: Type| args.iter().chain(results).any(|&it| function.ty(it) == ty);
    let is_exact = has(Type::Float) && !target.fast_math;
    match op {
        _ if has(Type::Double) && !target.has_doubles => Some(
            "has no doubles. Use float, as in (float) Math.sqrt(f) and 0.5f, or another device.",
        ),
        Op::Atomic(Atomic::Add | Atomic::Swap | Atomic::CompareExchange, _)
            if function.ty(args[3]).is_wide() && !target.has_long_atomics =>
        {
            Some("has no atomics of 64 bits. Use int or float, or another device.")
        }
        Op::Arithmetic(_) | Op::Builtin(_) | Op::Compare(..) | Op::Order(_) | Op::Convert(_)
            if is_exact && !target.has_subnormals =>
        {
            Some(
                "takes the smallest floats for zero, so it cannot give the JVM's bits. Use fastMath(), or another device.",
            )
        }
        Op::Arithmetic(Arithmetic::Div) | Op::Builtin("sqrt")
            if is_exact && !target.has_exact_division && !target.has_doubles =>
        {
            Some("does not round this as the JVM does. Use fastMath(), or another device.")
        }
        Op::Arithmetic(Arithmetic::Rem) | Op::Builtin("fma" | "remainder")
            if has(Type::Double) && !target.fast_math && !target.has_exact_doubles =>
        {
            Some("does not round this as the JVM does. Use fastMath(), or another device.")
        }
        _ => None,
    }
}
