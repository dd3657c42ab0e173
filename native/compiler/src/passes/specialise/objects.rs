//! Making objects, and their fields. An object is a value until it is found to change.

use super::lowering::Lowering;
use super::shapes::{FormData, NULL, Parts, Shape};
use super::{Flow, confused, refuse};
use crate::front::{Field, JavaType};
use crate::ir::*;
use crate::protocol::{Home, Origin};

impl Lowering<'_, '_, '_> {
    pub fn construct(
        &mut self,
        member: &Member,
        from: ClassId,
        mut args: Vec<Parts>,
    ) -> Flow<Parts> {
        let class = self.s.classes.resolve(&member.owner, from)?;
        if self.is_text(class) {
            return self.new_text(class, &args);
        }
        Self::refuse_services(member)?;
        let fresh = self.fresh(class)?;
        args.insert(0, fresh);
        self.initialise(member, from, args)
    }

    /// An object whose fields are zeros.
    fn fresh(&mut self, class: ClassId) -> Flow<Parts> {
        if self.s.facts.in_memory.contains(&class) {
            let one = self.int(1);
            let pointer = self.allocate(Space::Private, Pointee::Struct(class), one)?;
            return self.single(FormData::Private(class), vec![pointer]);
        }
        let zero = |this: &mut Self, field: &Field| match field.ty.ty() {
            Type::Reference => this.null(),
            ty => Parts { shape: Shape::Number(ty), values: vec![this.out.constant(ty, 0)] },
        };
        let fields = self.s.classes.fields(class)?.iter().map(|it| zero(self, it)).collect();
        self.value(class, fields, false)
    }

    pub fn value(&mut self, class: ClassId, fields: Vec<Parts>, is_copy: bool) -> Flow<Parts> {
        let values = fields.iter().flat_map(|it| &it.values).copied().collect();
        let fields = fields.into_iter().map(|it| it.shape).collect();
        self.single(FormData::Value { class, fields, is_copy }, values)
    }

    /// Gives the object as the constructor leaves it.
    pub fn initialise(
        &mut self,
        member: &Member,
        from: ClassId,
        mut args: Vec<Parts>,
    ) -> Flow<Parts> {
        if matches!(&*member.owner, "java/lang/Object" | "java/lang/Record" | "java/lang/Number") {
            return Ok(args.swap_remove(0));
        }
        let owner = self.s.classes.resolve(&member.owner, from)?;
        if self.s.classes.is_jdk_throwable(owner) {
            return self.set_message(&args[0], &args[1..]);
        }
        let method = self.s.classes.method(member, from)?;
        if self.s.classes.body(&method)?.leaks_this {
            for &form in args[0].shape.forms() {
                if let FormData::Value { class, .. } = self.form(form) {
                    self.keep_in_memory(class);
                }
            }
        }
        self.call(&method, args)
    }

    pub fn keep_in_memory(&mut self, class: ClassId) {
        self.s.is_stale |= self.s.facts.in_memory.insert(class);
    }

    pub fn allocate(&mut self, space: Space, pointee: Pointee, length: Value) -> Flow<Value> {
        if let Pointee::Struct(class) = pointee {
            self.members(class)?;
        }
        let model = self.measured.get(&length).filter(|_| space == Space::Private);
        let args: Vec<_> = [length].into_iter().chain(model.copied()).collect();
        Ok(self.compute(Op::Allocate, &args, Type::Pointer(space, pointee)))
    }

    fn position(&mut self, class: ClassId, field: &Field) -> Flow<usize> {
        let found = self.s.classes.fields(class)?.iter().position(|it| it == field);
        found.map_or_else(confused, Ok)
    }

    pub fn get_field(&mut self, object: &Parts, field: &Field) -> Flow<Parts> {
        let is_followed = self.is_followed(object);
        let is_assigned = self.s.facts.assigned.contains(&self.s.classes.field_name(field));
        self.each_form(object, &format!("read field \"{}\"", field.name), |this, form, parts| {
            let Some(class) = form.class().filter(|_| !matches!(form, FormData::Text(..))) else {
                return Self::refuse_text();
            };
            let index = this.position(class, field)?;
            if let Some(cell) = this.atomic_cell(&form, &parts, field)? {
                return this.atomic(Atomic::Get, cell, &[]);
            }
            match form {
                FormData::Value { fields, .. } => {
                    Ok(this.s.facts.forms.cut(&fields, &parts.values).swap_remove(index))
                }
                FormData::Private(_) => {
                    let zero = this.int(0);
                    this.load_member(class, index, parts.values[0], zero)
                }
                _ if &*field.name == "<message>" => this.unknown_text(),
                FormData::Shared { place, .. }
                    if !is_assigned && (!is_followed || field.ty.ty() != Type::Reference) =>
                {
                    this.visit_field(place, field)
                }
                _ => {
                    let handle = this.handle(&form, &parts)?;
                    this.pooled_field(class, handle, field)
                }
            }
        })
    }

    /// Gives the object. A value can change only `at_first`, within its constructor.
    pub fn put_field(
        &mut self,
        object: &Parts,
        field: &Field,
        value: &Parts,
        at_first: bool,
    ) -> Flow<Parts> {
        let is_number = field.ty.ty() != Type::Reference;
        self.each_form(object, &format!("assign field \"{}\"", field.name), |this, form, parts| {
            if let Some(cell) = this.atomic_cell(&form, &parts, field)? {
                return this.atomic(Atomic::Set, cell, &value.values).map(|_| parts);
            }
            match form {
                FormData::Value { class, fields, is_copy } if at_first => {
                    let mut all = this.s.facts.forms.cut(&fields, &parts.values);
                    all[this.position(class, field)?] = value.clone();
                    return this.value(class, all, is_copy);
                }
                FormData::Value { class, is_copy: false, .. } => this.keep_in_memory(class),
                FormData::Private(class) => {
                    let (index, zero) = (this.position(class, field)?, this.int(0));
                    this.store_member(class, index, parts.values[0], zero, value)?;
                }
                FormData::Shared { place, .. }
                    if is_number && this.home(field)?.0 == Home::Item =>
                {
                    let origin =
                        Origin::Member { parent: place, field: this.s.classes.field_name(field) };
                    this.assign_own(origin, field, value)?;
                }
                FormData::Pooled(class) if is_number && this.home(field)?.0 == Home::All => {
                    this.s.is_stale |=
                        this.s.facts.assigned.insert(this.s.classes.field_name(field));
                    let args = [this.pool(), this.int(0), parts.values[0], value.values[0]];
                    let access = this.field_access(class, field);
                    this.note_write(Some(class), false);
                    this.effect(Op::Store(access), &args);
                }
                FormData::Pooled(_) if !is_number => {
                    return refuse(format!(
                        "this writes the field {}.{}, and a kernel can write only the primitive \
                         fields of the objects in an array. Use such fields, or an array of records.",
                        this.s.title(field.owner),
                        field.name
                    ));
                }
                _ => return Self::shared_write(&this.s.title(field.owner), &field.name),
            }
            Ok(parts)
        })
    }

    pub fn shared_write(owner: &str, name: &str) -> Flow<Parts> {
        refuse(format!(
            "this writes the field {owner}.{name}, which all items share. Write an element of an \
             array, use Atomics, or make the object inside the kernel."
        ))
    }

    fn member_shape(&self, class: ClassId, index: usize, ty: &JavaType) -> Shape {
        match ty.ty() {
            Type::Reference => {
                self.s.facts.members.get(&(class, index)).cloned().unwrap_or(Shape::of(NULL))
            }
            ty => Shape::Number(ty),
        }
    }

    /// The name and shape of each field of an item's object, or of the element of its array.
    fn members(&mut self, class: ClassId) -> Flow<Vec<Shape>> {
        let declared: Vec<_> = match JavaType::element_of(&self.s.classes.name(class)) {
            Some(element) => vec![("element".into(), element)],
            None => self
                .s
                .classes
                .fields(class)?
                .iter()
                .map(|it| (it.name.clone(), it.ty.clone()))
                .collect(),
        };
        let shapes: Vec<_> =
            declared.iter().zip(0..).map(|(it, at)| self.member_shape(class, at, &it.1)).collect();
        let (mut members, mut starts) = (Vec::new(), Vec::new());
        for ((name, _), shape) in declared.iter().zip(&shapes) {
            starts.push(members.len());
            members.extend(
                self.s.facts.forms.types(shape).into_iter().map(|ty| (name.to_string(), ty)),
            );
        }
        self.s.structs.insert(class, (Struct { name: self.s.title(class), members }, starts));
        Ok(shapes)
    }

    pub fn load_member(
        &mut self,
        class: ClassId,
        member: usize,
        pointer: Value,
        index: Value,
    ) -> Flow<Parts> {
        let (shape, zero) = (self.members(class)?.swap_remove(member), self.int(0));
        let types =
            self.s.facts.forms.types(&shape).into_iter().zip(self.s.structs[&class].1[member]..);
        let load =
            |(ty, at)| self.compute(Op::Load(Access::Member(at)), &[pointer, index, zero], ty);
        Ok(Parts { values: types.map(load).collect(), shape })
    }

    pub fn store_member(
        &mut self,
        class: ClassId,
        member: usize,
        pointer: Value,
        index: Value,
        value: &Parts,
    ) -> Flow<Parts> {
        let (had, zero) = (self.members(class)?.swap_remove(member), self.int(0));
        let shape = Shape::join([&had, &value.shape]);
        if shape != had {
            self.s.facts.members.insert((class, member), shape.clone());
            self.s.is_stale = true;
        }
        for (value, at) in
            self.reshape(value, &shape).values.into_iter().zip(self.s.structs[&class].1[member]..)
        {
            self.effect(Op::Store(Access::Member(at)), &[pointer, index, zero, value]);
        }
        Ok(Parts::VOID)
    }
}
