//! The JVM's two hundred instructions, as a dozen.

use super::descriptor::{Descriptor, JavaType};
use super::reader::Parsed;
use crate::ir::Arithmetic::{self, *};
use crate::ir::Type::{self, Double, Float, Int, Long, Reference};
use crate::ir::{Dispatch, Java, Literal, Member, Op, Primitive, fold};
use crate::refusal::{Refusal, Result};
use Bytecode::*;
use noak::reader::attributes::{ArrayType, RawInstruction as R};
use std::rc::Rc;

pub const LOCKS: &str =
    "a kernel cannot take a lock. Use Atomics, or give each item data of its own.";

#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

/// Targets are offsets.
pub enum Bytecode {
    Constant(Type, i64),
    Load(Type, usize),
    Store(Type, usize),
    Increment(usize, i16),
    /// Takes so many words from the stack, and puts back those with these indices.
    Shuffle(usize, &'static [usize]),
    /// With the types of its operands and its result.
    Compute(Op, Vec<Type>, Option<Type>),
    New(Rc<str>),
    /// With one operand, it compares that with zero.
    If {
        test: Test,
        ty: Type,
        operands: usize,
        target: u32,
    },
    Goto(u32),
    /// The last target is the default.
    Switch(Rc<[i32]>, Vec<u32>),
    Return(Option<Type>),
    Throw,
}

pub(super) fn decode<'a>(class: &Parsed<'a>, at: u32, raw: R<'a>) -> Result<Bytecode> {
    if let Some(found) = variable(&raw).or_else(|| arithmetic(&raw)).or_else(|| control(at, &raw)) {
        return Ok(found);
    }
    let java = |op, operands: &[Type], result| Compute(Op::Java(op), operands.to_vec(), result);
    let load = |ty| java(Java::LoadElement, &[Reference, Int], Some(ty));
    let store = |ty| java(Java::StoreElement, &[Reference, Int, ty], None);
    let array =
        |name: &str, rank| java(Java::NewArray(name.into()), &vec![Int; rank], Some(Reference));
    let field = |index| -> Result<_> {
        let member = class.member(index)?;
        Ok((JavaType::parse(&member.descriptor)?.ty(), member))
    };
    Ok(match raw {
        R::LdC { index } | R::LdCW { index } | R::LdC2W { index } => {
            match class.literal(index, 0)? {
                Literal::Number(ty, bits) => Constant(ty, bits),
                Literal::Text(text) => java(Java::Text(text), &[], Some(Reference)),
                Literal::Class(name) => java(Java::Class(name), &[], Some(Reference)),
                Literal::Dynamic(it) if &*it.name == "$jacocoData" => {
                    java(Java::Probes, &[], Some(Reference))
                }
                _ => refuse(
                    "a kernel cannot load a method handle or a dynamic constant. Call the method.",
                ),
            }
        }
        R::BALoad | R::CALoad | R::SALoad | R::IALoad => load(Int),
        R::LALoad => load(Long),
        R::FALoad => load(Float),
        R::DALoad => load(Double),
        R::AALoad => load(Reference),
        R::BAStore | R::CAStore | R::SAStore | R::IAStore => store(Int),
        R::LAStore => store(Long),
        R::FAStore => store(Float),
        R::DAStore => store(Double),
        R::AAStore => store(Reference),
        R::ArrayLength => java(Java::Length, &[Reference], Some(Int)),
        R::NewArray { atype } => array(array_of(atype), 1),
        R::ANewArray { index } => match class.class_name(index)? {
            name if name.starts_with('[') => array(&format!("[{name}"), 1),
            name => array(&format!("[L{name};"), 1),
        },
        R::MultiANewArray { index, dimensions: rank @ 1.. } => {
            array(&class.class_name(index)?, rank.into())
        }
        R::New { index } => New(class.class_name(index)?),
        R::CheckCast { index } => {
            java(Java::Cast(class.class_name(index)?), &[Reference], Some(Reference))
        }
        R::InstanceOf { index } => {
            java(Java::InstanceOf(class.class_name(index)?), &[Reference], Some(Int))
        }
        R::GetStatic { index } => {
            field(index).map(|(ty, it)| java(Java::GetStatic(it), &[], Some(ty)))?
        }
        R::PutStatic { index } => {
            field(index).map(|(ty, it)| java(Java::PutStatic(it), &[ty], None))?
        }
        R::GetField { index } => {
            field(index).map(|(ty, it)| java(Java::GetField(it), &[Reference], Some(ty)))?
        }
        R::PutField { index } => {
            field(index).map(|(ty, it)| java(Java::PutField(it), &[Reference, ty], None))?
        }
        R::InvokeStatic { index } => invoke(Dispatch::Static, class.member(index)?)?,
        R::InvokeSpecial { index } => invoke(Dispatch::Special, class.member(index)?)?,
        R::InvokeVirtual { index } => invoke(Dispatch::Virtual, class.member(index)?)?,
        R::InvokeInterface { index, .. } => invoke(Dispatch::Virtual, class.member(index)?)?,
        R::InvokeDynamic { index } => match class.literal(index, 0)? {
            Literal::Dynamic(it) => call(Java::Dynamic(it.clone()), &it.descriptor, None)?,
            _ => return Err(Refusal::damaged("a call site is no call site")),
        },
        R::MonitorEnter | R::MonitorExit => refuse(LOCKS),
        R::JSr { .. } | R::JSrW { .. } | R::Ret { .. } | R::RetW { .. } => {
            refuse("this class was compiled for Java 6 or earlier. Compile it again.")
        }
        _ => return Err(Refusal::damaged("an instruction makes no sense")),
    })
}

/// Nothing follows it.
fn refuse(reason: &'static str) -> Bytecode {
    Compute(Op::Java(Java::Refuse(reason)), Vec::new(), None)
}

fn invoke(dispatch: Dispatch, member: Rc<Member>) -> Result<Bytecode> {
    let receiver = (dispatch != Dispatch::Static).then_some(Reference);
    let op = match &*member.name {
        "$jacocoInit" => Java::Probes,
        "<init>" if dispatch == Dispatch::Special => Java::Initialise(member.clone()),
        _ => Java::Invoke(dispatch, member.clone()),
    };
    call(op, &member.descriptor, receiver)
}

fn call(op: Java, descriptor: &str, receiver: Option<Type>) -> Result<Bytecode> {
    let Descriptor { parameters, result } = Descriptor::parse(descriptor)?;
    let operands = receiver.into_iter().chain(parameters.iter().map(JavaType::ty)).collect();
    Ok(Compute(Op::Java(op), operands, result.map(|it| it.ty())))
}

fn array_of(element: ArrayType) -> &'static str {
    match element {
        ArrayType::Boolean => "[Z",
        ArrayType::Byte => "[B",
        ArrayType::Char => "[C",
        ArrayType::Short => "[S",
        ArrayType::Int => "[I",
        ArrayType::Long => "[J",
        ArrayType::Float => "[F",
        ArrayType::Double => "[D",
    }
}

fn variable(raw: &R) -> Option<Bytecode> {
    Some(match *raw {
        R::ILoad { index } => Load(Int, index.into()),
        R::ILoadW { index } => Load(Int, index.into()),
        R::ILoad0 => Load(Int, 0),
        R::ILoad1 => Load(Int, 1),
        R::ILoad2 => Load(Int, 2),
        R::ILoad3 => Load(Int, 3),
        R::IStore { index } => Store(Int, index.into()),
        R::IStoreW { index } => Store(Int, index.into()),
        R::IStore0 => Store(Int, 0),
        R::IStore1 => Store(Int, 1),
        R::IStore2 => Store(Int, 2),
        R::IStore3 => Store(Int, 3),
        R::LLoad { index } => Load(Long, index.into()),
        R::LLoadW { index } => Load(Long, index.into()),
        R::LLoad0 => Load(Long, 0),
        R::LLoad1 => Load(Long, 1),
        R::LLoad2 => Load(Long, 2),
        R::LLoad3 => Load(Long, 3),
        R::LStore { index } => Store(Long, index.into()),
        R::LStoreW { index } => Store(Long, index.into()),
        R::LStore0 => Store(Long, 0),
        R::LStore1 => Store(Long, 1),
        R::LStore2 => Store(Long, 2),
        R::LStore3 => Store(Long, 3),
        R::FLoad { index } => Load(Float, index.into()),
        R::FLoadW { index } => Load(Float, index.into()),
        R::FLoad0 => Load(Float, 0),
        R::FLoad1 => Load(Float, 1),
        R::FLoad2 => Load(Float, 2),
        R::FLoad3 => Load(Float, 3),
        R::FStore { index } => Store(Float, index.into()),
        R::FStoreW { index } => Store(Float, index.into()),
        R::FStore0 => Store(Float, 0),
        R::FStore1 => Store(Float, 1),
        R::FStore2 => Store(Float, 2),
        R::FStore3 => Store(Float, 3),
        R::DLoad { index } => Load(Double, index.into()),
        R::DLoadW { index } => Load(Double, index.into()),
        R::DLoad0 => Load(Double, 0),
        R::DLoad1 => Load(Double, 1),
        R::DLoad2 => Load(Double, 2),
        R::DLoad3 => Load(Double, 3),
        R::DStore { index } => Store(Double, index.into()),
        R::DStoreW { index } => Store(Double, index.into()),
        R::DStore0 => Store(Double, 0),
        R::DStore1 => Store(Double, 1),
        R::DStore2 => Store(Double, 2),
        R::DStore3 => Store(Double, 3),
        R::ALoad { index } => Load(Reference, index.into()),
        R::ALoadW { index } => Load(Reference, index.into()),
        R::ALoad0 => Load(Reference, 0),
        R::ALoad1 => Load(Reference, 1),
        R::ALoad2 => Load(Reference, 2),
        R::ALoad3 => Load(Reference, 3),
        R::AStore { index } => Store(Reference, index.into()),
        R::AStoreW { index } => Store(Reference, index.into()),
        R::AStore0 => Store(Reference, 0),
        R::AStore1 => Store(Reference, 1),
        R::AStore2 => Store(Reference, 2),
        R::AStore3 => Store(Reference, 3),
        R::IInc { index, value } => Increment(index.into(), value.into()),
        R::IIncW { index, value } => Increment(index.into(), value),
        R::Nop => Shuffle(0, &[]),
        R::Pop => Shuffle(1, &[]),
        R::Pop2 => Shuffle(2, &[]),
        R::Dup => Shuffle(1, &[0, 0]),
        R::DupX1 => Shuffle(2, &[1, 0, 1]),
        R::DupX2 => Shuffle(3, &[2, 0, 1, 2]),
        R::Dup2 => Shuffle(2, &[0, 1, 0, 1]),
        R::Dup2X1 => Shuffle(3, &[1, 2, 0, 1, 2]),
        R::Dup2X2 => Shuffle(4, &[2, 3, 0, 1, 2, 3]),
        R::Swap => Shuffle(2, &[1, 0]),
        _ => return None,
    })
}

fn arithmetic(raw: &R) -> Option<Bytecode> {
    let real = |ty, number| Constant(ty, fold::bits_of(ty, number));
    let binary = |op: Arithmetic, a, b| Compute(Op::Arithmetic(op), vec![a, b], Some(a));
    let convert = |from, to: Primitive| Compute(Op::Convert(to), vec![from], Some(to.ty()));
    let order = |ty, nan| Compute(Op::Order(nan), vec![ty, ty], Some(Int));
    Some(match *raw {
        R::AConstNull => Constant(Reference, 0),
        R::IConstM1 => Constant(Int, -1),
        R::IConst0 => Constant(Int, 0),
        R::IConst1 => Constant(Int, 1),
        R::IConst2 => Constant(Int, 2),
        R::IConst3 => Constant(Int, 3),
        R::IConst4 => Constant(Int, 4),
        R::IConst5 => Constant(Int, 5),
        R::BIPush { value } => Constant(Int, value.into()),
        R::SIPush { value } => Constant(Int, value.into()),
        R::LConst0 => Constant(Long, 0),
        R::LConst1 => Constant(Long, 1),
        R::FConst0 => real(Float, 0.0),
        R::FConst1 => real(Float, 1.0),
        R::FConst2 => real(Float, 2.0),
        R::DConst0 => real(Double, 0.0),
        R::DConst1 => real(Double, 1.0),
        R::IAdd => binary(Add, Int, Int),
        R::ISub => binary(Sub, Int, Int),
        R::IMul => binary(Mul, Int, Int),
        R::IDiv => binary(Div, Int, Int),
        R::IRem => binary(Rem, Int, Int),
        R::INeg => Compute(Op::Arithmetic(Neg), vec![Int], Some(Int)),
        R::IAnd => binary(And, Int, Int),
        R::IOr => binary(Or, Int, Int),
        R::IXor => binary(Xor, Int, Int),
        R::IShL => binary(Shl, Int, Int),
        R::IShR => binary(Shr, Int, Int),
        R::IUShR => binary(Ushr, Int, Int),
        R::I2L => convert(Int, Primitive::Long),
        R::I2F => convert(Int, Primitive::Float),
        R::I2D => convert(Int, Primitive::Double),
        R::LAdd => binary(Add, Long, Long),
        R::LSub => binary(Sub, Long, Long),
        R::LMul => binary(Mul, Long, Long),
        R::LDiv => binary(Div, Long, Long),
        R::LRem => binary(Rem, Long, Long),
        R::LNeg => Compute(Op::Arithmetic(Neg), vec![Long], Some(Long)),
        R::LAnd => binary(And, Long, Long),
        R::LOr => binary(Or, Long, Long),
        R::LXor => binary(Xor, Long, Long),
        R::LShL => binary(Shl, Long, Int),
        R::LShR => binary(Shr, Long, Int),
        R::LUShR => binary(Ushr, Long, Int),
        R::L2I => convert(Long, Primitive::Int),
        R::L2F => convert(Long, Primitive::Float),
        R::L2D => convert(Long, Primitive::Double),
        R::FAdd => binary(Add, Float, Float),
        R::FSub => binary(Sub, Float, Float),
        R::FMul => binary(Mul, Float, Float),
        R::FDiv => binary(Div, Float, Float),
        R::FRem => binary(Rem, Float, Float),
        R::FNeg => Compute(Op::Arithmetic(Neg), vec![Float], Some(Float)),
        R::F2I => convert(Float, Primitive::Int),
        R::F2L => convert(Float, Primitive::Long),
        R::F2D => convert(Float, Primitive::Double),
        R::DAdd => binary(Add, Double, Double),
        R::DSub => binary(Sub, Double, Double),
        R::DMul => binary(Mul, Double, Double),
        R::DDiv => binary(Div, Double, Double),
        R::DRem => binary(Rem, Double, Double),
        R::DNeg => Compute(Op::Arithmetic(Neg), vec![Double], Some(Double)),
        R::D2I => convert(Double, Primitive::Int),
        R::D2L => convert(Double, Primitive::Long),
        R::D2F => convert(Double, Primitive::Float),
        R::I2B => convert(Int, Primitive::Byte),
        R::I2C => convert(Int, Primitive::Char),
        R::I2S => convert(Int, Primitive::Short),
        R::LCmp => order(Long, 0),
        R::FCmpG => order(Float, 1),
        R::FCmpL => order(Float, -1),
        R::DCmpG => order(Double, 1),
        R::DCmpL => order(Double, -1),
        _ => return None,
    })
}

fn control(at: u32, raw: &R) -> Option<Bytecode> {
    let to = |offset: i32| at.wrapping_add_signed(offset);
    let branch =
        |test, ty, operands, offset: i16| If { test, ty, operands, target: to(offset.into()) };
    let switch = |pairs: Vec<(i32, i32)>, default| {
        let targets = pairs.iter().map(|it| it.1).chain([default]).map(to).collect();
        Switch(pairs.iter().map(|it| it.0).collect(), targets)
    };
    Some(match *raw {
        R::IfEq { offset } => branch(Test::Eq, Int, 1, offset),
        R::IfICmpEq { offset } => branch(Test::Eq, Int, 2, offset),
        R::IfNe { offset } => branch(Test::Ne, Int, 1, offset),
        R::IfICmpNe { offset } => branch(Test::Ne, Int, 2, offset),
        R::IfLt { offset } => branch(Test::Lt, Int, 1, offset),
        R::IfICmpLt { offset } => branch(Test::Lt, Int, 2, offset),
        R::IfGe { offset } => branch(Test::Ge, Int, 1, offset),
        R::IfICmpGe { offset } => branch(Test::Ge, Int, 2, offset),
        R::IfGt { offset } => branch(Test::Gt, Int, 1, offset),
        R::IfICmpGt { offset } => branch(Test::Gt, Int, 2, offset),
        R::IfLe { offset } => branch(Test::Le, Int, 1, offset),
        R::IfICmpLe { offset } => branch(Test::Le, Int, 2, offset),
        R::IfNull { offset } => branch(Test::Eq, Reference, 1, offset),
        R::IfNonNull { offset } => branch(Test::Ne, Reference, 1, offset),
        R::IfACmpEq { offset } => branch(Test::Eq, Reference, 2, offset),
        R::IfACmpNe { offset } => branch(Test::Ne, Reference, 2, offset),
        R::Goto { offset } => Goto(to(offset.into())),
        R::GotoW { offset } => Goto(to(offset)),
        R::LookupSwitch(ref it) => {
            switch(it.pairs().map(|it| (it.key(), it.offset())).collect(), it.default_offset())
        }
        R::TableSwitch(ref it) => {
            // The reader's own pairs do not end if the last key is the largest int.
            let pairs = (it.low()..=it.high()).zip(it.pairs());
            switch(pairs.map(|(key, it)| (key, it.offset())).collect(), it.default_offset())
        }
        R::IReturn => Return(Some(Int)),
        R::LReturn => Return(Some(Long)),
        R::FReturn => Return(Some(Float)),
        R::DReturn => Return(Some(Double)),
        R::AReturn => Return(Some(Reference)),
        R::Return => Return(None),
        R::AThrow => Throw,
        _ => return None,
    })
}
