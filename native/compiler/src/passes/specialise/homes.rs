//! Fields that the host gives to each item, or to each work-group.

use super::lowering::Lowering;
use super::shapes::{FormData, Parts};
use super::{Flow, confused, refuse};
use crate::front::{Field, JavaType};
use crate::ir::*;
use crate::protocol::{Answer, Home, Origin, Question, Role};
use crate::refusal::MOST_PRIVATE_BYTES;

impl Lowering<'_, '_, '_> {
    pub fn home(&mut self, field: &Field) -> Flow<(Home, u32)> {
        let field = self.s.classes.field_name(field);
        match *self.s.classes.ask(Question::Locate { field })? {
            Answer::Placed { home, length } => Ok((home, length)),
            _ => confused(),
        }
    }

    /// Reads a static field, or one of the object at a place.
    pub fn read_field(&mut self, origin: Origin, field: &Field, is_frozen: bool) -> Flow<Parts> {
        let (home, length) = self.home(field)?;
        match (home, &field.ty) {
            (Home::Item, &JavaType::Primitive(of)) if self.s.facts.own.contains_key(&origin) => {
                let (pointer, zero) = (self.own_memory(origin, field, of, 1)?, self.int(0));
                let value =
                    self.compute(Op::Load(Access::Element), &[pointer, zero, zero], of.ty());
                Ok(self.number(value))
            }
            (Home::Item, JavaType::Class(name)) => {
                let Some(JavaType::Primitive(of)) = JavaType::element_of(name) else {
                    return refuse(format!(
                        "each item is to have its own {}, which is no array of primitives. Make it one.",
                        field.name
                    ));
                };
                let class = self.s.classes.resolve(name, field.owner)?;
                let values =
                    vec![self.own_memory(origin, field, of, length)?, self.int(length.into())];
                self.single(FormData::Array(class, Space::Private, Pointee::Primitive(of)), values)
            }
            _ => {
                let found = self.visit(origin, &field.ty, &field.name, is_frozen)?;
                for &form in found.shape.forms().iter().filter(|_| home == Home::Group) {
                    if let FormData::Shared { place, .. } = self.form(form) {
                        self.s.facts.places.entry(place).or_default().is_local = true;
                    }
                }
                Ok(found)
            }
        }
    }

    /// A number stays an argument of the kernel until it is found to be assigned.
    pub fn assign_own(&mut self, origin: Origin, field: &Field, value: &Parts) -> Flow<()> {
        let JavaType::Primitive(of) = field.ty else { return confused() };
        self.s.is_stale |= !self.s.facts.own.contains_key(&origin);
        let (pointer, zero) = (self.own_memory(origin, field, of, 1)?, self.int(0));
        self.effect(Op::Store(Access::Element), &[pointer, zero, zero, value.values[0]]);
        Ok(())
    }

    /// Gives each of the item's own numbers the host's value.
    pub fn start_own(&mut self) -> Flow<()> {
        for (origin, field) in self.s.facts.own.clone() {
            if let JavaType::Primitive(_) = field.ty {
                let value = self.visit(origin.clone(), &field.ty, &field.name, false)?;
                self.assign_own(origin, &field, &value)?;
            }
        }
        Ok(())
    }

    fn own_memory(
        &mut self,
        origin: Origin,
        field: &Field,
        of: Primitive,
        length: u32,
    ) -> Flow<Value> {
        let (number, _) = self.s.facts.own.insert_full(origin, field.clone());
        let (inputs, pointee) = (&mut self.s.inputs, Pointee::Primitive(of));
        let index =
            inputs.add((Role::Own, 0, number as u32), &format!("own_{}", field.name), pointee);
        inputs.0[index].0.bytes = length.max(1).saturating_mul(of.bytes());
        let all = inputs.0.values().filter(|it| it.0.role == Role::Own);
        if all.map(|it| u64::from(it.0.bytes)).sum::<u64>() > MOST_PRIVATE_BYTES {
            return refuse(format!(
                "with {}, an item's own fields take more than the limit of {MOST_PRIVATE_BYTES} bytes. \
                 Make them smaller, or use an array with a part for each item.",
                field.name
            ));
        }
        Ok(self.out.floating(Type::Pointer(Space::Private, pointee), Source::Input(index)))
    }
}
