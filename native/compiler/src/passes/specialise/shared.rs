//! The host's data: constants, what lies at places, and the pool.

use super::lowering::Lowering;
use super::shapes::{FormData, Parts};
use super::{Flow, confused, refuse};
use crate::front::{Field, JavaType};
use crate::ir::*;
use crate::protocol::{Answer, Constant, Found, Layout, Offset, Origin, Question, Role};
use std::rc::Rc;

#[derive(Clone, Default)]
pub(super) struct Place {
    pub name: Rc<str>,
    pub constant: Option<Constant>,
    /// Whether it is an array that a compiler has written, and nothing changes.
    pub is_frozen: bool,
    /// Whether it is a parameter's array of plain records.
    pub is_flat: bool,
    /// Whether each work-group has an array of its own, of the same lengths.
    pub is_local: bool,
}

const INT: Pointee = Pointee::Primitive(Primitive::Int);

impl Lowering<'_, '_, '_> {
    /// Each parameter's place has its index, and so has the input that stands for it.
    pub fn parameters(&mut self, types: &[JavaType], names: &[Rc<str>]) -> Flow<Vec<Parts>> {
        for ((ty, name), place) in types.iter().zip(names).zip(0..) {
            let mut is_flat = false;
            let (role, of) = match ty {
                JavaType::Primitive(it) => (Role::Number, Pointee::Primitive(*it)),
                JavaType::Class(class) => match (innermost(class), JavaType::element_of(class)) {
                    (Some(it), _) => (Role::Buffer, Pointee::Primitive(it)),
                    (_, Some(JavaType::Class(element))) => {
                        is_flat =
                            self.resolve(&element).and_then(|it| self.plain_struct(it))?.is_some();
                        if is_flat { (Role::Buffer, Pointee::Bytes) } else { (Role::Kind, INT) }
                    }
                    _ => (Role::Kind, INT),
                },
            };
            self.s.inputs.add((role, place, 0), name, of);
            self.s
                .facts
                .places
                .insert(place, Place { name: name.clone(), is_flat, ..Place::default() });
        }
        let all = types.iter().zip(names).zip(0..);
        all.map(|((ty, name), index)| self.visit(Origin::Parameter { index }, ty, name, false))
            .collect()
    }

    pub fn get_static(&mut self, member: &Member) -> Flow<Parts> {
        if &*member.name == "$jacocoData" {
            return self.single(FormData::Probes, Vec::new());
        }
        Self::refuse_services(member)?;
        let field = self.s.classes.field(member, self.from, true)?;
        let origin = Origin::Global { field: self.s.classes.field_name(&field) };
        self.read_field(origin, &field, field.is_synthetic)
    }

    pub fn visit_field(&mut self, parent: u32, field: &Field) -> Flow<Parts> {
        let origin = Origin::Member { parent, field: self.s.classes.field_name(field) };
        self.read_field(origin, field, false)
    }

    pub fn visit(
        &mut self,
        origin: Origin,
        ty: &JavaType,
        name: &str,
        is_frozen: bool,
    ) -> Flow<Parts> {
        let answer = self.s.classes.ask(Question::Visit { origin })?;
        let (place, found, may_be_null) = match (&*answer, ty) {
            (&Answer::Bits { bits }, JavaType::Primitive(it)) => {
                let constant = self.out.constant(it.ty(), bits);
                return Ok(self.number(constant));
            }
            (Answer::Objects { place, found, may_be_null }, _) => (*place, found, *may_be_null),
            _ => return confused(),
        };
        self.s
            .facts
            .places
            .entry(place)
            .or_insert_with(|| Place { name: name.into(), ..Place::default() });
        if let &JavaType::Primitive(it) = ty {
            let value = self.input(Role::Number, place, 0, Pointee::Primitive(it));
            return Ok(self.number(value));
        }
        for constant in found.iter().filter_map(|it| it.constant.as_ref()) {
            let known = self
                .s
                .facts
                .places
                .entry(constant.place)
                .or_insert_with(|| Place { name: name.into(), ..Place::default() });
            (known.constant, known.is_frozen) =
                (Some(constant.clone()), known.is_frozen || is_frozen);
        }
        let is_open = found.len() + usize::from(may_be_null) > 1;
        let kind = if is_open { self.input(Role::Kind, place, 0, INT) } else { self.int(0) };
        self.one_of(kind, found, may_be_null, |this, class| {
            this.single(FormData::Shared { class, place }, Vec::new())
        })
    }

    /// Takes the way for an object's kind. `other` gives any object that is not a constant.
    pub fn one_of(
        &mut self,
        kind: Value,
        found: &[Found],
        may_be_null: bool,
        mut other: impl FnMut(&mut Self, ClassId) -> Flow<Parts>,
    ) -> Flow<Parts> {
        let all: Vec<_> =
            may_be_null.then_some(None).into_iter().chain(found.iter().map(Some)).collect();
        let ways: Vec<_> = all.iter().map(|it| vec![it.map_or(0, kind_of)]).collect();
        self.select(kind, &ways, |this, way| {
            let Some(Found { of, constant }) = all[way] else { return Ok(this.null()) };
            let class = this.s.classes.add(of);
            let is_string = &*of.name == "java/lang/String";
            match constant {
                Some(it) if is_string => this.text(&it.text),
                None if is_string => this.unknown_text(),
                Some(Constant { mirrored: Some(it), .. }) => {
                    let mirrored = this.s.classes.add(it);
                    this.single(FormData::Class(mirrored), Vec::new())
                }
                Some(it) => {
                    let place = || Place { name: it.text.as_str().into(), ..Place::default() };
                    this.s.facts.places.entry(it.place).or_insert_with(place).constant =
                        Some(it.clone());
                    this.single(FormData::Shared { class, place: it.place }, Vec::new())
                }
                None => other(this, class),
            }
        })
    }

    pub fn input(&mut self, role: Role, place: u32, level: u32, of: Pointee) -> Value {
        let name = &self.s.facts.places[&place].name;
        let name = match role {
            Role::Number | Role::Buffer | Role::Group => name.to_string(),
            _ => format!("{name}_{role:?}").to_lowercase(),
        };
        let ty = match of {
            _ if role == Role::Group => Type::Pointer(Space::Local, of),
            Pointee::Primitive(it) if role != Role::Buffer => it.ty(),
            _ => Type::Pointer(Space::Global, of),
        };
        self.out.floating(ty, Source::Input(self.s.inputs.add((role, place, level), &name, of)))
    }

    pub fn pool(&mut self) -> Value {
        let index = self.s.inputs.add((Role::Pool, 0, 0), "pool", Pointee::Bytes);
        self.out.floating(Type::Pointer(Space::Global, Pointee::Bytes), Source::Input(index))
    }

    /// Whether the reference is one of several objects of a class, as in a walk along a list. Places
    /// for what those refer to might never end.
    pub fn is_followed(&self, object: &Parts) -> bool {
        let mut classes = rustc_hash::FxHashSet::default();
        object.shape.forms().iter().any(|&form| match self.form(form) {
            FormData::Shared { class, place } => !self.is_enum(place) && !classes.insert(class),
            _ => false,
        })
    }

    fn is_enum(&self, place: u32) -> bool {
        self.s.facts.places[&place].constant.as_ref().is_some_and(|it| !it.text.is_empty())
    }

    /// Equal for the same shared object, and for no other.
    pub fn identity(&mut self, form: &FormData, parts: &Parts) -> Value {
        match *form {
            FormData::Shared { place, .. } => self.input(Role::Identity, place, 0, INT),
            _ => parts.values[0],
        }
    }

    /// Where a shared object lies in the pool.
    pub fn handle(&mut self, form: &FormData, parts: &Parts) -> Flow<Value> {
        match *form {
            FormData::Shared { place, .. } => drop(self.s.classes.ask(Question::Pool { place })?),
            FormData::Pooled(_) => {}
            _ => return confused(),
        }
        Ok(self.identity(form, parts))
    }

    pub fn layout(&mut self, class: ClassId) -> &mut (Layout, Vec<Field>) {
        let (holder, is_array) =
            (self.s.classes.all[class].number, self.s.classes.name(class).starts_with('['));
        self.s.layouts.entry(class).or_insert_with(|| {
            let bytes = if is_array { 0 } else { 4 };
            (
                Layout { holder, bytes, fields: Vec::new(), is_written: false, only_adds: true },
                Vec::new(),
            )
        })
    }

    /// A field gets its place in the pooled objects when it is first used.
    pub fn field_access(&mut self, class: ClassId, field: &Field) -> Access {
        let of = if let JavaType::Primitive(it) = field.ty { it } else { Primitive::Int };
        let name = self.s.classes.field_name(field);
        let (layout, fields) = self.layout(class);
        let index = fields.iter().position(|it| it == field).unwrap_or_else(|| {
            let offset = layout.bytes.next_multiple_of(of.bytes());
            layout.bytes = offset + of.bytes();
            layout.fields.push(Offset { field: name, offset });
            fields.push(field.clone());
            fields.len() - 1
        });
        Access::Bytes { of, offset: layout.fields[index].offset, stride: 0 }
    }

    pub fn pooled_field(&mut self, class: ClassId, handle: Value, field: &Field) -> Flow<Parts> {
        let (access, pool, zero) = (self.field_access(class, field), self.pool(), self.int(0));
        if let JavaType::Primitive(it) = field.ty {
            let value = self.compute(Op::Load(access), &[pool, zero, handle], it.ty());
            return Ok(self.number(value));
        }
        let inner = self.compute(Op::Load(access), &[pool, zero, handle], Type::Int);
        self.follow(class, Some(field), inner)
    }

    /// What a field of a pooled class, or its elements, may hold beside null.
    pub fn held(&mut self, holder: ClassId, field: Option<&Field>) -> Flow<Vec<Found>> {
        self.layout(holder);
        let (holder, field) =
            (self.s.classes.all[holder].number, field.map(|it| self.s.classes.field_name(it)));
        match &*self.s.classes.ask(Question::Follow { holder, field })? {
            Answer::Objects { found, .. } => Ok(found.clone()),
            _ => refuse("the compiler's host has answered another question."),
        }
    }

    pub fn follow(&mut self, holder: ClassId, field: Option<&Field>, handle: Value) -> Flow<Parts> {
        let found = self.held(holder, field)?;
        let kind = match &found[..] {
            // Any offset but zero is then of the one kind.
            [_] => handle,
            _ => self.pooled_int(handle, 0),
        };
        self.one_of(kind, &found, true, |this, class| {
            this.single(FormData::Pooled(class), vec![handle])
        })
    }

    pub fn pooled_int(&mut self, handle: Value, offset: u32) -> Value {
        let args = [self.pool(), self.int(0), handle];
        self.compute(
            Op::Load(Access::Bytes { of: Primitive::Int, offset, stride: 0 }),
            &args,
            Type::Int,
        )
    }
}

pub(super) fn kind_of(found: &Found) -> i32 {
    found.constant.as_ref().map_or(found.of.number as i32 + 1, |it| !(it.place as i32))
}

/// The primitive in an array, or in its innermost rows.
pub(super) fn innermost(class: &str) -> Option<Primitive> {
    match JavaType::element_of(class)? {
        JavaType::Primitive(it) => Some(it),
        JavaType::Class(rows) => innermost(&rows),
    }
}
