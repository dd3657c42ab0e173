//! What an operation gives for constants, as the JVM would work it out.

use super::{Arithmetic, Function, Op, Primitive, Relation, Type, Value};
use std::cmp::Ordering;

/// A value that is there already, or a constant, which stands for the operation's result.
pub fn fold(function: &mut Function, op: &Op, args: &[Value], ty: Type) -> Option<Value> {
    let (from, first) = (function.ty(*args.first()?), function.bits(args[0]));
    let second = args.get(1).and_then(|&it| function.bits(it));
    if args.iter().all(|&it| function.bits(it).is_some())
        && let Some(bits) = evaluate(op, from, first?, second.unwrap_or(0))
    {
        return Some(function.constant(ty, bits));
    }
    use Arithmetic::*;
    match (op, first, second) {
        (Op::Select, Some(condition), _) => Some(args[if condition != 0 { 1 } else { 2 }]),
        (Op::Select, ..) if args[1] == args[2] => Some(args[1]),
        (Op::Convert(to), ..) if to.ty() == from && to.bytes() >= 4 => Some(args[0]),
        _ if from.is_floating() => None,
        (Op::Arithmetic(Add | Sub | Or | Xor | Shl | Shr | Ushr), _, Some(0))
        | (Op::Arithmetic(Mul | Div), _, Some(1))
        | (Op::Arithmetic(Mul | And), Some(0), _) => Some(args[0]),
        (Op::Arithmetic(Add | Or | Xor), Some(0), _)
        | (Op::Arithmetic(Mul), Some(1), _)
        | (Op::Arithmetic(Mul | And), _, Some(0)) => Some(args[1]),
        (&Op::Compare(relation, holds), ..) if args[0] == args[1] => {
            Some(function.constant(ty, ((relation != Relation::Less) == holds).into()))
        }
        _ => None,
    }
}

/// The value of a floating constant. Every float is a double too.
pub fn real(ty: Type, bits: i64) -> f64 {
    if ty == Type::Float { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

/// The bits of the nearest number of a floating type.
pub fn bits_of(ty: Type, number: f64) -> i64 {
    if ty == Type::Float { (number as f32).to_bits().into() } else { number.to_bits() as i64 }
}

fn evaluate(op: &Op, ty: Type, a: i64, b: i64) -> Option<i64> {
    let order =
        || if ty.is_floating() { real(ty, a).partial_cmp(&real(ty, b)) } else { Some(a.cmp(&b)) };
    match *op {
        Op::Arithmetic(it) if ty.is_floating() => {
            // A double has so many bits that rounding twice gives a float's own result.
            floating(it, real(ty, a), real(ty, b)).map(|number| bits_of(ty, number))
        }
        Op::Arithmetic(it) => {
            integer(it, ty, a, b).map(|it| if ty == Type::Int { (it as i32).into() } else { it })
        }
        Op::Compare(relation, holds) => {
            let found = order().is_some_and(match relation {
                Relation::Equal => Ordering::is_eq,
                Relation::Less => Ordering::is_lt,
                Relation::AtMost => Ordering::is_le,
            });
            Some((found == holds).into())
        }
        Op::Order(nan) => Some(order().map_or(nan.into(), |it| it as i64)),
        Op::Convert(to) => Some(convert(ty, to, a)),
        Op::Reinterpret => Some(match ty {
            Type::Int => (a as u32).into(),
            Type::Float => (a as i32).into(),
            _ => a,
        }),
        _ => None,
    }
}

fn floating(op: Arithmetic, a: f64, b: f64) -> Option<f64> {
    Some(match op {
        Arithmetic::Add => a + b,
        Arithmetic::Sub => a - b,
        Arithmetic::Mul => a * b,
        Arithmetic::Div => a / b,
        Arithmetic::Neg => -a,
        Arithmetic::Abs => a.abs(),
        _ => return None,
    })
}

fn integer(op: Arithmetic, ty: Type, a: i64, b: i64) -> Option<i64> {
    let count = b & if ty == Type::Int { 31 } else { 63 };
    Some(match op {
        Arithmetic::Add => a.wrapping_add(b),
        Arithmetic::Sub => a.wrapping_sub(b),
        Arithmetic::Mul => a.wrapping_mul(b),
        Arithmetic::Div | Arithmetic::Rem if b == 0 => return None,
        Arithmetic::Div => a.wrapping_div(b),
        Arithmetic::Rem => a.wrapping_rem(b),
        Arithmetic::And => a & b,
        Arithmetic::Or => a | b,
        Arithmetic::Xor => a ^ b,
        Arithmetic::Shl => a << count,
        Arithmetic::Shr => a >> count,
        Arithmetic::Ushr if ty == Type::Int => (a as u32 >> count).into(),
        Arithmetic::Ushr => (a as u64 >> count) as i64,
        Arithmetic::Min => a.min(b),
        Arithmetic::Max => a.max(b),
        Arithmetic::Neg => a.wrapping_neg(),
        Arithmetic::Abs => a.wrapping_abs(),
    })
}

fn convert(from: Type, to: Primitive, bits: i64) -> i64 {
    match to {
        Primitive::Float | Primitive::Double if from.is_floating() => {
            bits_of(to.ty(), real(from, bits))
        }
        Primitive::Float => (bits as f32).to_bits().into(),
        Primitive::Double => (bits as f64).to_bits() as i64,
        Primitive::Long if from.is_floating() => real(from, bits) as i64,
        _ if from.is_floating() => (real(from, bits) as i32).into(),
        Primitive::Long => bits,
        Primitive::Int => (bits as i32).into(),
        Primitive::Short => (bits as i16).into(),
        Primitive::Char => (bits as u16).into(),
        Primitive::Byte => (bits as i8).into(),
        Primitive::Boolean => bits & 1,
    }
}
