//! Records that lie in shared arrays as plain structs, so that a kernel can replace them.

use super::lowering::Lowering;
use super::shapes::{NULL, Parts};
use super::shared::kind_of;
use super::{Flow, refuse};
use crate::front::{Field, JavaType, Method};
use crate::ir::*;
use crate::protocol::Cause;
use rustc_hash::FxHashSet;

const MOST_NESTED: usize = 16;

/// A record as C lays it out.
pub(super) struct Plain {
    class: ClassId,
    fields: Vec<(Field, u32, Option<Plain>)>,
    bytes: u32,
    alignment: u32,
}

/// Where one element lies.
#[derive(Clone, Copy)]
struct Slot {
    args: [Value; 3],
    stride: u32,
    /// Whether numbers of other types may take its bytes, so that accesses must keep their order.
    is_union: bool,
}

impl Lowering<'_, '_, '_> {
    /// None unless it is a record of primitives and such records, whose constructor and accessors
    /// leave those as they are. The host has only these to make and read one with.
    pub fn plain_struct(&mut self, class: ClassId) -> Flow<Option<Plain>> {
        self.plain_within(class, 0)
    }

    fn plain_within(&mut self, class: ClassId, depth: usize) -> Flow<Option<Plain>> {
        if !self.is_record(class)? || depth > MOST_NESTED || !self.is_transparent(class)? {
            return Ok(None);
        }
        let mut plain = Plain { class, fields: Vec::new(), bytes: 0, alignment: 1 };
        for field in self.s.classes.fields(class)?.iter() {
            let (bytes, alignment, inner) = match &field.ty {
                JavaType::Primitive(it) => (it.bytes(), it.bytes(), None),
                JavaType::Class(name) => {
                    let inner = self.s.classes.resolve(name, class)?;
                    let Some(inner) = self.plain_within(inner, depth + 1)? else { return Ok(None) };
                    (inner.bytes, inner.alignment, Some(inner))
                }
            };
            let offset = plain.bytes.next_multiple_of(alignment);
            (plain.bytes, plain.alignment) = (offset + bytes, plain.alignment.max(alignment));
            plain.fields.push((field.clone(), offset, inner));
        }
        plain.bytes = plain.bytes.next_multiple_of(plain.alignment);
        Ok(Some(plain).filter(|it| (1..1 << 16).contains(&it.bytes)))
    }

    fn is_transparent(&mut self, class: ClassId) -> Flow<bool> {
        let (owner, fields) = (self.s.classes.name(class), self.s.classes.fields(class)?);
        let all: String = fields.iter().map(|it| it.ty.descriptor()).collect();
        let descriptor = format!("({all})V");
        let made = Member {
            owner: owner.clone(),
            name: "<init>".into(),
            descriptor: (&*descriptor).into(),
        };
        if self.reaches_static_objects(&made, class, &mut FxHashSet::default()) {
            return Ok(false);
        }
        let mut body = |name: &str, descriptor: String| {
            let member =
                Member { owner: owner.clone(), name: name.into(), descriptor: descriptor.into() };
            let method = self.s.classes.declared(class, &member).ok()??;
            self.s.classes.body(&method).ok()
        };
        let Some(constructor) = body("<init>", descriptor) else { return Ok(false) };
        let params = &constructor.function.blocks[ENTRY].params[1..];
        let stores_as_given = constructor.function.instructions().all(|it| match &it.op {
            Op::Java(Java::With(member) | Java::PutField(member)) if member.owner == owner => {
                fields
                    .iter()
                    .zip(params)
                    .any(|(field, &param)| field.name == member.name && param == it.args[1])
            }
            _ => true,
        });
        Ok(stores_as_given && fields.iter().all(|field| {
            body(&field.name, format!("(){}", field.ty.descriptor())).is_some_and(|accessor| {
                let definitions = accessor.function.definitions();
                let ends = accessor.function.blocks.iter().filter(|it| it.end.exit == Exit::Return);
                ends.map(|it| definitions[it.end.args[0]]).all(|it| {
                    it.is_some_and(|it| matches!(&it.1.op, Op::Java(Java::GetField(read)) if read.name == field.name))
                })
            })
        }))
    }

    /// Only through those can a constructor that is given plain values have an effect, which it
    /// would have again on the host.
    fn reaches_static_objects(
        &mut self,
        member: &Member,
        from: ClassId,
        seen: &mut FxHashSet<Method>,
    ) -> bool {
        let method = self.s.classes.method(member, from).ok();
        let is_new = |it: &Method| !it.member.owner.starts_with("java/") && seen.insert(it.clone());
        let Some(method) = method.filter(is_new) else { return false };
        let Ok(body) = self.s.classes.body(&method) else { return false };
        body.function.instructions().any(|it| match &it.op {
            Op::Java(Java::PutStatic(_)) => true,
            Op::Java(Java::GetStatic(field)) => {
                field.descriptor.len() > 1 && &*field.descriptor != "Ljava/lang/String;"
            }
            Op::Java(
                Java::Invoke(_, callee) | Java::Construct(callee) | Java::Initialise(callee),
            ) => self.reaches_static_objects(callee, method.owner, seen),
            _ => false,
        })
    }

    fn load_at(&mut self, slot: Slot, of: Primitive, offset: u32) -> Value {
        let access = Access::Bytes { of, offset, stride: slot.stride };
        self.compute(
            if slot.is_union { Op::Atomic(Atomic::Get, access) } else { Op::Load(access) },
            &slot.args,
            of.ty(),
        )
    }

    fn store_at(&mut self, slot: Slot, of: Primitive, offset: u32, value: Value) {
        let access = Access::Bytes { of, offset, stride: slot.stride };
        let op = if slot.is_union { Op::Atomic(Atomic::Set, access) } else { Op::Store(access) };
        self.effect(op, &[&slot.args[..], &[value]].concat());
    }

    fn load_struct(&mut self, slot: Slot, plain: &Plain, start: u32) -> Flow<Parts> {
        let mut fields = Vec::new();
        for (field, offset, inner) in &plain.fields {
            fields.push(match (&field.ty, inner) {
                (&JavaType::Primitive(of), _) => {
                    let value = self.load_at(slot, of, start + offset);
                    self.number(value)
                }
                (_, inner) => {
                    self.load_struct(slot, inner.as_ref().expect("it is plain"), start + offset)?
                }
            });
        }
        self.value(plain.class, fields, true)
    }

    fn store_struct(
        &mut self,
        slot: Slot,
        plain: &Plain,
        start: u32,
        record: &Parts,
    ) -> Flow<Parts> {
        let record = self.split(
            record,
            |_, form| Ok(form == NULL),
            |this, is_null, parts| match is_null {
                true => this
                    .fail(Cause::Null, "Cannot store null where a device keeps a record by value"),
                false => Ok(parts),
            },
        )?;
        for (field, offset, inner) in &plain.fields {
            let value = self.get_field(&record, field)?;
            match (&field.ty, inner) {
                (&JavaType::Primitive(of), _) => {
                    self.store_at(slot, of, start + offset, value.values[0])
                }
                (_, inner) => drop(self.store_struct(
                    slot,
                    inner.as_ref().expect("it is plain"),
                    start + offset,
                    &value,
                )?),
            }
        }
        Ok(Parts::VOID)
    }

    fn flat_slot(&mut self, place: u32, record: ClassId, index: Value) -> Flow<(Slot, Plain)> {
        let plain = self.require_plain(record)?;
        let args = [self.buffer(place, Pointee::Bytes, index, plain.bytes), index, self.int(0)];
        Ok((Slot { args, stride: plain.bytes, is_union: false }, plain))
    }

    pub fn load_flat(&mut self, place: u32, record: ClassId, index: Value) -> Flow<Parts> {
        let (slot, plain) = self.flat_slot(place, record, index)?;
        self.load_struct(slot, &plain, 0)
    }

    pub fn store_flat(
        &mut self,
        place: u32,
        record: ClassId,
        index: Value,
        value: &Parts,
    ) -> Flow<Parts> {
        let (slot, plain) = self.flat_slot(place, record, index)?;
        self.store_struct(slot, &plain, 0, value)
    }

    fn require_plain(&mut self, class: ClassId) -> Flow<Plain> {
        match self.plain_struct(class)? {
            Some(plain) => Ok(plain),
            None => refuse(format!(
                "this writes a shared array that may hold {}. A kernel can write only primitives, and \
                 records of primitives or of such records, whose constructors and accessors change no \
                 component and use no static object. Use such a record, or an array for each field.",
                self.s.title(class)
            )),
        }
    }

    /// Each element is a kind, and then room for the largest record. A constant is its kind alone.
    fn inline_slot(&mut self, array: ClassId, handle: Value, index: Value) -> Flow<Slot> {
        let mut bytes = 0;
        for found in self.held(array, None)?.iter().filter(|it| it.constant.is_none()) {
            let class = self.s.classes.add(&found.of);
            if !self.s.classes.fields(class)?.is_empty() || !self.is_record(class)? {
                bytes = bytes.max(self.require_plain(class)?.bytes);
            }
        }
        let stride = 8 + bytes.next_multiple_of(8);
        self.layout(array).0.bytes = stride;
        Ok(Slot { args: [self.pool(), index, handle], stride, is_union: true })
    }

    fn is_record(&mut self, class: ClassId) -> Flow<bool> {
        Ok(self.s.classes.parent_name(class)?.is_some_and(|it| &*it == "java/lang/Record"))
    }

    pub fn load_inline(&mut self, array: ClassId, handle: Value, index: Value) -> Flow<Parts> {
        let (slot, found) = (self.inline_slot(array, handle, index)?, self.held(array, None)?);
        let kind = self.load_at(slot, Primitive::Int, 8);
        self.one_of(kind, &found, true, |this, class| match this.plain_struct(class)? {
            Some(plain) => this.load_struct(slot, &plain, 16),
            None => this.value(class, Vec::new(), true),
        })
    }

    pub fn store_inline(
        &mut self,
        array: ClassId,
        handle: Value,
        index: Value,
        value: &Parts,
    ) -> Flow<Parts> {
        self.s.is_stale |= self.s.facts.inline.insert(array);
        self.note_write(Some(array), false);
        let (slot, found) = (self.inline_slot(array, handle, index)?, self.held(array, None)?);
        self.split(value, |_, form| Ok(form), |this, form, parts| {
            let (data, mut kind) = (this.form(form), 0);
            if let Some(class) = this.class_of(form)? {
                let number = this.s.classes.all[class].number;
                let is_it = |it: &&crate::protocol::Found| match (&it.constant, &data) {
                    (Some(constant), super::shapes::FormData::Shared { place, .. }) => constant.place == *place,
                    (constant, _) => constant.is_none() && it.of.number == number,
                };
                let Some(found) = found.iter().find(is_it) else {
                    this.require_plain(class)?;
                    return refuse(format!(
                        "this stores a {} in a shared {}, whose classes are not known. Make it an \
                         array of that record, or of a sealed type.",
                        this.s.title(class),
                        this.s.title(array)
                    ));
                };
                kind = kind_of(found);
                if let (None, Some(plain)) = (&found.constant, this.plain_struct(class)?) {
                    this.store_struct(slot, &plain, 16, &parts)?;
                }
            }
            let kind = this.int(kind.into());
            this.store_at(slot, Primitive::Int, 8, kind);
            Ok(Parts::VOID)
        })
    }
}
