//! Names and types in C. A user's name keeps its letters and gets a number, so it is no word of C's.

use super::Unit;
use crate::ir::*;
use crate::protocol::Role;
use rustc_hash::FxHashMap;

const LONGEST: usize = 40;

#[derive(Clone, Default)]
pub struct Names(FxHashMap<String, usize>);

impl Names {
    pub fn fresh(&mut self, wanted: &str) -> String {
        let base = variable(wanted);
        let count = self.0.entry(base.clone()).or_default();
        *count += 1;
        format!("{base}_{count}")
    }
}

/// Only what may stand in an identifier.
pub fn plain(name: &str) -> String {
    name.chars().take(LONGEST).map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect()
}

/// It starts with a small letter, as no macro of OpenCL's with a number at its end does.
fn variable(name: &str) -> String {
    let mut name = plain(name).trim_start_matches(|it: char| !it.is_ascii_alphabetic()).to_owned();
    if !name.contains(|it: char| it.is_ascii_lowercase()) {
        name.make_ascii_lowercase();
    }
    name.get_mut(..1).map(str::make_ascii_lowercase);
    if name.is_empty() { "v".into() } else { name }
}

pub fn primitive(it: Primitive) -> &'static str {
    ["uchar", "char", "ushort", "short", "int", "long", "float", "double"][it as usize]
}

pub fn number(ty: Type) -> &'static str {
    match ty {
        Type::Long => "long",
        Type::Float => "float",
        Type::Double => "double",
        _ => "int",
    }
}

pub fn space(ty: Type) -> &'static str {
    match ty {
        Type::Pointer(Space::Global, _) => "global ",
        Type::Pointer(Space::Local, _) => "local ",
        _ => "",
    }
}

impl Unit<'_> {
    pub fn pointee(&self, pointee: Pointee) -> String {
        match pointee {
            Pointee::Primitive(it) => primitive(it).into(),
            Pointee::Bytes => "uchar".into(),
            Pointee::Struct(class) => {
                let (index, _, declared) =
                    self.program.structs.get_full(&class).expect("it has been laid out");
                self.global("S", index, &declared.name)
            }
        }
    }

    pub fn member(&self, class: ClassId, index: usize) -> String {
        format!("{}_{index}", variable(&self.program.structs[&class].members[index].0))
    }

    pub fn declare(&self, ty: Type, name: &str) -> String {
        match ty {
            Type::Pointer(_, pointee) => format!("{}{} *{name}", space(ty), self.pointee(pointee)),
            _ => format!("{} {name}", number(ty)),
        }
    }

    pub fn declare_input(&self, index: usize) -> String {
        let ((input, pointee), name) = (&self.program.inputs.0[index], &self.input_names[index]);
        match (input.role, *pointee) {
            (Role::Buffer | Role::Pool | Role::Record, Pointee::Primitive(Primitive::Double))
            | (Role::Number, Pointee::Primitive(Primitive::Double))
                if !self.request.target.has_doubles =>
            {
                // Nothing uses it, or else the kernel would have been refused.
                if input.role == Role::Number {
                    format!("long {name}")
                } else {
                    format!("global long *{name}")
                }
            }
            (Role::Buffer | Role::Pool | Role::Record, _) => {
                self.declare(Type::Pointer(Space::Global, *pointee), name)
            }
            (Role::Local | Role::Group, _) => {
                self.declare(Type::Pointer(Space::Local, *pointee), name)
            }
            (Role::Own, _) => self.declare(Type::Pointer(Space::Private, *pointee), name),
            _ => format!("{} {name}", self.pointee(*pointee)),
        }
    }
}
