//! Questions about a reference itself: its class, and whether it is another.

use super::lowering::Lowering;
use super::shapes::{Form, FormData, NULL, Parts};
use super::{Flow, refuse};
use crate::front::dotted;
use crate::ir::*;
use crate::protocol::Cause;

impl Lowering<'_, '_, '_> {
    /// None for null.
    pub fn class_of(&mut self, form: Form) -> Flow<Option<ClassId>> {
        match self.form(form) {
            FormData::Class(_) => self.resolve("java/lang/Class").map(Some),
            FormData::Probes => self.resolve("[Z").map(Some),
            other => Ok(other.class()),
        }
    }

    pub fn is_instance(&mut self, form: Form, class: ClassId) -> Flow<bool> {
        Ok(match self.class_of(form)? {
            Some(own) => self.s.classes.extends(own, class)?,
            None => false,
        })
    }

    pub fn instance_of(&mut self, object: &Parts, class: ClassId) -> Flow<Parts> {
        let key = |this: &mut Self, form| this.is_instance(form, class);
        self.split(object, key, |this, is_it, _| this.int_parts(is_it.into()))
    }

    pub fn cast(&mut self, object: &Parts, class: ClassId) -> Flow<Parts> {
        self.require(object, class, Cause::Cast)
    }

    /// Fails unless the object is null or of the class.
    pub fn require(&mut self, object: &Parts, class: ClassId, cause: Cause) -> Flow<Parts> {
        let stranger = |this: &mut Self, form| {
            if this.is_instance(form, class)? { Ok(None) } else { this.class_of(form) }
        };
        self.split(object, stranger, |this, stranger, parts| {
            let Some(stranger) = stranger else { return Ok(parts) };
            let [from, to] = [stranger, class].map(|it| dotted(&this.s.classes.name(it)));
            let is_cast = cause == Cause::Cast;
            this.fail(
                cause,
                if is_cast { format!("class {from} cannot be cast to class {to}") } else { from },
            )
        })
    }

    /// Whether the form is one certain object, which no other such form is.
    fn is_unique(&self, form: Form) -> bool {
        match self.form(form) {
            FormData::Null | FormData::Class(_) => true,
            FormData::Shared { place, .. } => self.s.facts.places[&place].constant.is_some(),
            _ => false,
        }
    }

    pub fn same(&mut self, a: &Parts, b: &Parts) -> Flow<Parts> {
        let is_null = |it: &Parts| it.shape.forms() == [NULL];
        let mut all = a.shape.forms().iter().chain(b.shape.forms());
        if is_null(a) || is_null(b) || all.all(|&it| self.is_unique(it)) {
            if !a.shape.forms().iter().any(|it| b.shape.forms().contains(it)) {
                return self.int_parts(0);
            }
            let (a, b) = (self.tag(a), self.tag(b));
            let same = self.compare(Relation::Equal, a, b);
            return Ok(self.number(same));
        }
        self.split(
            a,
            |_, form| Ok(form),
            |this, first, a| {
                let class = this.class_of(first)?;
                let rival =
                    |this: &mut Self, form| Ok((this.class_of(form)? == class).then_some(form));
                this.split(b, rival, |this, second, b| match second {
                    Some(second) => this.same_of_a_class((first, &a), (second, &b)),
                    None => this.int_parts(0),
                })
            },
        )
    }

    fn same_of_a_class(&mut self, a: (Form, &Parts), b: (Form, &Parts)) -> Flow<Parts> {
        use FormData::*;
        if self.is_unique(a.0) && self.is_unique(b.0) {
            return self.int_parts((a.0 == b.0).into());
        }
        let (x, y) = match (self.form(a.0), self.form(b.0)) {
            (Class(_) | Probes, _) | (_, Class(_) | Probes) => {
                return refuse(
                    "this compares a class with one that a field holds. Use instanceof, or an array by ordinal.",
                );
            }
            (Text(..), _) | (_, Text(..)) => {
                return Self::refuse_text();
            }
            // Wherever the JDK asks this of a value, it goes on to ask `equals`.
            (Value { is_copy: true, .. }, _) | (_, Value { is_copy: true, .. })
                if self.s.classes.name(self.from).starts_with("java/util/") =>
            {
                return self.int_parts(0);
            }
            (Value { class, is_copy: true, .. }, _) | (_, Value { class, is_copy: true, .. }) => {
                return refuse(format!(
                    "this compares two {} objects with ==, and a device keeps only their values. \
                     Compare those, or use equals.",
                    self.s.title(class)
                ));
            }
            (Value { class, .. }, Value { .. }) => {
                self.keep_in_memory(class);
                // Neither way may be left out of this round, whose work is thrown away.
                let unknown = self.out.value(Type::Int);
                return Ok(self.number(unknown));
            }
            (Private(_) | Array(..), _) if a.0 == b.0 => (a.1.values[0], b.1.values[0]),
            (Value { .. } | Private(_) | Array(..), _)
            | (_, Value { .. } | Private(_) | Array(..)) => {
                return self.int_parts(0);
            }
            (Row { .. }, _) | (_, Row { .. }) => {
                return refuse(
                    "this compares rows with ==, and a device has copies of them. Compare their indices.",
                );
            }
            (first, second) => (self.identity(&first, a.1), self.identity(&second, b.1)),
        };
        let same = self.compare(Relation::Equal, x, y);
        Ok(self.number(same))
    }
}
