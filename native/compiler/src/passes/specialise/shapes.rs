//! What a reference may be, and the numbers that stand for it.

use crate::ir::{ClassId, Pointee, Space, Type, Value};
use crate::refusal::{MOST_PARTS, Refusal, Result};
use indexmap::IndexMap;
use std::rc::Rc;

/// A [`FormData`] by its number, which is also its tag on the device.
pub type Form = usize;

/// So memory that starts as zeros holds nulls.
pub const NULL: Form = 0;

/// One thing that a reference can be.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum FormData {
    Null,
    /// An object that never changes, as its fields. A `copy` has lost the identity that it had.
    Value {
        class: ClassId,
        fields: Rc<[Shape]>,
        is_copy: bool,
    },
    /// A pointer to an item's own object.
    Private(ClassId),
    /// A pointer and a length.
    Array(ClassId, Space, Pointee),
    /// The host's object at a place, for which nothing need be held.
    Shared {
        class: ClassId,
        place: u32,
    },
    /// The number of a row, at some level, of the rectangular array at a place.
    Row {
        class: ClassId,
        place: u32,
        level: u32,
    },
    /// An offset in the pool.
    Pooled(ClassId),
    /// A string or its builder, of which only the constant text is known.
    Text(ClassId, Rc<str>),
    Class(ClassId),
    Probes,
}

/// With several forms, a reference is a tag and then the values of each in turn.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    Number(Type),
    Forms(Rc<[Form]>),
}

/// A Java value, taken apart.
#[derive(Clone, PartialEq)]
pub struct Parts {
    pub shape: Shape,
    pub values: Vec<Value>,
}

pub struct Forms(IndexMap<FormData, Vec<Type>, rustc_hash::FxBuildHasher>);

impl Default for Forms {
    fn default() -> Self {
        Self([(FormData::Null, Vec::new())].into_iter().collect())
    }
}

impl FormData {
    pub fn class(&self) -> Option<ClassId> {
        match *self {
            Self::Value { class, .. } | Self::Shared { class, .. } | Self::Row { class, .. } => {
                Some(class)
            }
            Self::Private(class) | Self::Array(class, ..) | Self::Pooled(class) => Some(class),
            Self::Text(class, _) => Some(class),
            Self::Null | Self::Class(_) | Self::Probes => None,
        }
    }
}

impl Shape {
    pub fn of(form: Form) -> Self {
        Self::Forms([form].into())
    }

    pub fn forms(&self) -> &[Form] {
        if let Self::Forms(forms) = self { forms } else { &[] }
    }

    /// The least shape that holds each of these, which are all numbers or all references.
    pub fn join<'a>(shapes: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut forms = Vec::new();
        for shape in shapes {
            let Self::Forms(more) = shape else { return shape.clone() };
            forms.extend(more.iter());
        }
        forms.sort_unstable();
        forms.dedup();
        Self::Forms(forms.into())
    }
}

impl Parts {
    pub const VOID: Self = Self { shape: Shape::Void, values: Vec::new() };
}

impl Forms {
    pub fn get(&self, form: Form) -> &FormData {
        self.0.get_index(form).expect("it has been added").0
    }

    pub fn own_types(&self, form: Form) -> &[Type] {
        &self.0[form]
    }

    pub fn add(&mut self, data: FormData) -> Result<Form> {
        if let Some(known) = self.0.get_index_of(&data) {
            return Ok(known);
        }
        let types = match data {
            FormData::Value { ref fields, .. } => {
                fields.iter().flat_map(|it| self.types(it)).collect()
            }
            FormData::Private(class) => vec![Type::Pointer(Space::Private, Pointee::Struct(class))],
            FormData::Array(_, space, pointee) => vec![Type::Pointer(space, pointee), Type::Int],
            FormData::Row { .. } | FormData::Pooled(_) => vec![Type::Int],
            _ => Vec::new(),
        };
        if types.len() > MOST_PARTS {
            return Err(Refusal::new(format!(
                "this object holds others with no bound, or more than {MOST_PARTS} numbers. Keep \
                 such data in an array."
            )));
        }
        Ok(self.0.insert_full(data, types).0)
    }

    pub fn types(&self, shape: &Shape) -> Vec<Type> {
        let tag = match shape {
            Shape::Number(ty) => Some(*ty),
            _ => (shape.forms().len() > 1).then_some(Type::Int),
        };
        tag.into_iter()
            .chain(shape.forms().iter().flat_map(|&it| self.own_types(it).iter().copied()))
            .collect()
    }

    /// Cuts the values of several things into each one's.
    pub fn cut(&self, shapes: &[Shape], mut values: &[Value]) -> Vec<Parts> {
        let take = |shape: &Shape| {
            let own = values.split_off(..self.types(shape).len()).expect("each has its values");
            Parts { shape: shape.clone(), values: own.to_vec() }
        };
        shapes.iter().map(take).collect()
    }
}
