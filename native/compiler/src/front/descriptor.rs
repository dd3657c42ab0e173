//! The types in descriptors, and the names of classes.

use crate::ir::{Primitive, Type};
use crate::refusal::{Refusal, Result};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum JavaType {
    Primitive(Primitive),
    /// By its name in a class file, which for an array is its descriptor.
    Class(Rc<str>),
}

pub struct Descriptor {
    pub parameters: Vec<JavaType>,
    pub result: Option<JavaType>,
}

impl JavaType {
    pub fn parse(mut text: &str) -> Result<Self> {
        Self::take(&mut text).filter(|_| text.is_empty()).ok_or_else(malformed)
    }

    /// None unless the class is one of arrays.
    pub fn element_of(class: &str) -> Option<Self> {
        Self::parse(class.strip_prefix('[')?).ok()
    }

    pub fn ty(&self) -> Type {
        if let Self::Primitive(it) = self { it.ty() } else { Type::Reference }
    }

    pub fn descriptor(&self) -> String {
        match self {
            Self::Primitive(it) => ["Z", "B", "C", "S", "I", "J", "F", "D"][*it as usize].into(),
            Self::Class(name) if name.starts_with('[') => name.to_string(),
            Self::Class(name) => format!("L{name};"),
        }
    }

    fn take(text: &mut &str) -> Option<Self> {
        let rank = text.bytes().take_while(|&it| it == b'[').count();
        let (element, end) = match text.as_bytes().get(rank)? {
            b'Z' => (Self::Primitive(Primitive::Boolean), rank),
            b'B' => (Self::Primitive(Primitive::Byte), rank),
            b'C' => (Self::Primitive(Primitive::Char), rank),
            b'S' => (Self::Primitive(Primitive::Short), rank),
            b'I' => (Self::Primitive(Primitive::Int), rank),
            b'J' => (Self::Primitive(Primitive::Long), rank),
            b'F' => (Self::Primitive(Primitive::Float), rank),
            b'D' => (Self::Primitive(Primitive::Double), rank),
            b'L' => text.find(';').map(|end| (Self::Class(text[rank + 1..end].into()), end))?,
            _ => return None,
        };
        let (whole, rest) = text.split_at(end + 1);
        *text = rest;
        Some(if rank == 0 { element } else { Self::Class(whole.into()) })
    }
}

impl Descriptor {
    pub fn parse(text: &str) -> Result<Self> {
        let (mut rest, mut parameters) =
            (text.strip_prefix('(').ok_or_else(malformed)?, Vec::new());
        while !rest.starts_with(')') {
            parameters.push(JavaType::take(&mut rest).ok_or_else(malformed)?);
        }
        let result = if rest == ")V" { None } else { Some(JavaType::parse(&rest[1..])?) };
        Ok(Self { parameters, result })
    }
}

fn malformed() -> Refusal {
    Refusal::damaged("a descriptor is malformed")
}

/// As `Class.getName` gives it.
pub fn dotted(class: &str) -> String {
    class.replace('/', ".")
}

/// As Java's source has it.
pub fn simple(class: &str) -> String {
    match JavaType::element_of(class) {
        Some(JavaType::Primitive(it)) => format!("{it:?}[]").to_lowercase(),
        Some(JavaType::Class(it)) => simple(&it) + "[]",
        None => class.rsplit('/').next().unwrap_or(class).replace('$', "."),
    }
}
