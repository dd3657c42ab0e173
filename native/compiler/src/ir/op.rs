//! Types and operations.

use super::{ClassId, FunctionId};
use crate::protocol::{Cause, FieldName};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Int,
    Long,
    Float,
    Double,
    Reference,
    Pointer(Space, Pointee),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Private,
    Local,
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pointee {
    Primitive(Primitive),
    /// An object of this class, or an element if it is a class of arrays.
    Struct(ClassId),
    /// Bytes in which anything may lie.
    Bytes,
}

/// Each has Java's meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
    Min,
    Max,
    Neg,
    Abs,
}

/// None of them holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    Less,
    AtMost,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, borsh::BorshSerialize, borsh::BorshDeserialize,
)]
pub enum Query {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    Groups,
}

/// What must hold, or else the item fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// Takes an index and a length.
    Index,
    Divisor,
    Size,
    /// Takes an index into this input, the bytes of an element, and the piece's shift and extent.
    Share(usize),
}

/// An access takes a pointer, an index and a start, and then what it stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Element,
    /// Of the struct at the index.
    Member(usize),
    /// At `start + offset + index * stride` bytes.
    Bytes {
        of: Primitive,
        offset: u32,
        stride: u32,
    },
}

/// All but `Set` give what was there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Get,
    Set,
    Add,
    Swap,
    CompareExchange,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Java(Java),
    Arithmetic(Arithmetic),
    /// The same on integers, where it is known not to overflow.
    Exact(Arithmetic),
    /// Gives 1 if whether the relation holds is as stated, and else 0.
    Compare(Relation, bool),
    /// Gives -1, 0 or 1, and this for a NaN.
    Order(i8),
    Convert(Primitive),
    Reinterpret,
    /// A function of OpenCL's, whose operands and result have one type.
    Builtin(&'static str),
    /// Takes a condition and two values.
    Select,
    /// Takes a dimension.
    Query(Query),
    Check(Check),
    Load(Access),
    Store(Access),
    Atomic(Atomic, Access),
    /// Takes a length, and perhaps an own array that has it. Private memory starts as zeros.
    Allocate,
    /// Takes a pointer to local memory and a length, of which each item zeroes its share.
    Clear,
    Barrier,
    Call(FunctionId),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Exit {
    #[default]
    Unreachable,
    Jump,
    /// Takes the first edge unless its operand is zero.
    Branch,
    /// Has an edge for each key, and a last one for all else.
    Switch(Rc<[i32]>),
    Return,
    /// Of a reference.
    Throw,
    Fail(Rc<Failure>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub cause: Cause,
    pub subject: u32,
    pub text: String,
    pub fields: Vec<FieldName>,
}

/// A field or a method, by the names in a class file.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub owner: Rc<str>,
    pub name: Rc<str>,
    pub descriptor: Rc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dispatch {
    Static,
    Special,
    Virtual,
}

/// An argument of a bootstrap method.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Number(Type, i64),
    Text(Rc<str>),
    Class(Rc<str>),
    Handle(Dispatch, Rc<Member>),
    MethodType,
    Dynamic(Rc<Dynamic>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Dynamic {
    pub bootstrap: Rc<Member>,
    pub name: Rc<str>,
    pub descriptor: Rc<str>,
    pub arguments: Vec<Literal>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Java {
    Text(Rc<str>),
    Class(Rc<str>),
    /// The array in which a coverage tool notes what has run.
    Probes,
    Refuse(&'static str),
    GetStatic(Rc<Member>),
    PutStatic(Rc<Member>),
    GetField(Rc<Member>),
    PutField(Rc<Member>),
    /// Sets a field of the object that is being constructed, and gives that as it is then.
    With(Rc<Member>),
    /// Runs a further constructor on the object that is being constructed, and gives it likewise.
    Initialise(Rc<Member>),
    Construct(Rc<Member>),
    Invoke(Dispatch, Rc<Member>),
    Dynamic(Rc<Dynamic>),
    /// Takes a length for each dimension that is made.
    NewArray(Rc<str>),
    Length,
    LoadElement,
    StoreElement,
    Cast(Rc<str>),
    InstanceOf(Rc<str>),
    Same,
}

impl Primitive {
    /// How it is held in a variable.
    pub fn ty(self) -> Type {
        match self {
            Self::Long => Type::Long,
            Self::Float => Type::Float,
            Self::Double => Type::Double,
            _ => Type::Int,
        }
    }

    pub fn bytes(self) -> u32 {
        match self {
            Self::Boolean | Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double => 8,
        }
    }
}

impl Type {
    pub fn is_floating(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub fn is_wide(self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }

    pub fn is_private(self) -> bool {
        matches!(self, Self::Pointer(Space::Private, _))
    }
}

impl Op {
    /// Whether it only gives a result, which depends on its operands alone.
    pub fn is_pure(&self) -> bool {
        use Op::*;
        matches!(self, Arithmetic(_) | Exact(_) | Compare(..) | Order(_) | Convert(_))
            || matches!(self, Reinterpret | Builtin(_) | Select | Query(_))
    }

    /// Whether it reads, and whether it writes, the memory that its first operand points to.
    pub fn effects(&self) -> (bool, bool) {
        match self {
            Self::Load(_) | Self::Atomic(Atomic::Get, _) => (true, false),
            Self::Store(_) | Self::Atomic(Atomic::Set, _) => (false, true),
            Self::Atomic(..) => (true, true),
            _ => (false, false),
        }
    }
}

impl Failure {
    pub fn of(cause: Cause, text: impl Into<String>) -> Self {
        Self { cause, subject: 0, text: text.into(), fields: Vec::new() }
    }
}
