//! What `invokedynamic` stands for: lambdas, joined strings, switches on types, and records' methods.

use super::calls::BOXES;
use super::lowering::Lowering;
use super::shapes::{FormData, NULL, Parts};
use super::{Flow, confused, refuse};
use crate::front::{Descriptor, Field, JavaType, Lambda, simple};
use crate::ir::*;
use std::rc::Rc;

impl Lowering<'_, '_, '_> {
    pub fn dynamic(&mut self, site: &Rc<Dynamic>, args: Vec<Parts>) -> Flow<Parts> {
        match (&*site.bootstrap.owner, &*site.name, &args[..]) {
            ("java/lang/invoke/LambdaMetafactory", ..) => self.new_lambda(site, args),
            ("java/lang/invoke/StringConcatFactory", ..) => {
                self.joined_text(&site.arguments, &args)
            }
            ("java/lang/runtime/SwitchBootstraps", _, [object, start])
                if start.shape.forms().is_empty() =>
            {
                match Descriptor::parse(&site.descriptor)?.parameters.first() {
                    Some(ty @ JavaType::Primitive(_)) => {
                        let one = self.int(1);
                        self.first_match(&site.arguments, start.values[0], |_, label| {
                            covers(label, ty).map(|()| one)
                        })
                    }
                    _ => self.type_switch(&site.arguments, object, start.values[0]),
                }
            }
            ("java/lang/runtime/ObjectMethods", "toString", _) => self.unknown_text(),
            ("java/lang/runtime/ObjectMethods", "hashCode", [record]) => self.record_hash(record),
            ("java/lang/runtime/ObjectMethods", "equals", [record, other]) => {
                self.record_equals(record, other)
            }
            (owner, ..) => refuse(format!(
                "this call is linked at run time by {}, which a kernel cannot do. Call a method directly.",
                simple(owner)
            )),
        }
    }

    fn new_lambda(&mut self, site: &Rc<Dynamic>, captured: Vec<Parts>) -> Flow<Parts> {
        let key = (self.from, Rc::as_ptr(site));
        if !self.s.facts.lambdas.contains_key(&key) {
            let Descriptor { parameters, result } = Descriptor::parse(&site.descriptor)?;
            let (Some(Literal::Handle(dispatch, target)), Some(JavaType::Class(main))) =
                (site.arguments.get(1), result)
            else {
                return confused();
            };
            let mut interfaces = vec![self.resolve(&main)?];
            for (index, argument) in site.arguments.iter().enumerate() {
                match argument {
                    Literal::Class(marker) => interfaces.push(self.resolve(marker)?),
                    Literal::Number(_, flags) if index == 3 && flags & 1 != 0 => {
                        interfaces.push(self.resolve("java/io/Serializable")?);
                    }
                    _ => {}
                }
            }
            let (target, dispatch) = (target.clone(), Some(*dispatch));
            let lambda =
                Lambda { target, dispatch, captured: parameters, interfaces, is_own: true };
            self.s.facts.lambdas.insert(key, self.s.classes.add_lambda(self.from, lambda));
        }
        self.value(self.s.facts.lambdas[&key], captured, true)
    }

    /// Gives the index of the first label from `start` on that the object matches, or -1 for null.
    fn type_switch(&mut self, labels: &[Literal], object: &Parts, start: Value) -> Flow<Parts> {
        self.split(
            object,
            |_, form| Ok(form),
            |this, form, parts| {
                if form == NULL {
                    return this.int_parts(-1);
                }
                this.first_match(labels, start, |this, label| this.matches(label, form, &parts))
            },
        )
    }

    fn first_match(
        &mut self,
        labels: &[Literal],
        start: Value,
        mut matches: impl FnMut(&mut Self, &Literal) -> Flow<Value>,
    ) -> Flow<Parts> {
        let mut found = self.int(labels.len() as i64);
        for (index, label) in labels.iter().enumerate().rev() {
            let (index, matches) = (self.int(index as i64), matches(self, label)?);
            let is_open = self.compare(Relation::AtMost, start, index);
            let is_it = self.arithmetic(Arithmetic::And, matches, is_open);
            found = self.compute(Op::Select, &[is_it, index, found], Type::Int);
        }
        Ok(self.number(found))
    }

    fn matches(&mut self, label: &Literal, form: usize, parts: &Parts) -> Flow<Value> {
        let data = self.form(form);
        let name = match data {
            FormData::Shared { place, .. } => {
                self.s.facts.places[&place].constant.clone().map(|it| it.text)
            }
            _ => None,
        };
        let matches = match label {
            Literal::Class(class) => {
                self.resolve(class).and_then(|it| self.is_instance(form, it))?
            }
            Literal::Number(Type::Int, key) => {
                let (key, number) = (self.int(*key), self.unboxed(&data, parts)?);
                let number = number.filter(|&it| self.out.ty(it) == Type::Int);
                return Ok(if let Some(it) = number {
                    self.compare(Relation::Equal, it, key)
                } else {
                    self.int(0)
                });
            }
            Literal::Text(_) if matches!(data, FormData::Text(..)) => return Self::refuse_text(),
            Literal::Text(text) => name.as_deref() == Some(text),
            // An enum's constant, as the calls that describe it and its class.
            Literal::Dynamic(constant) => match &constant.arguments[..] {
                [_, Literal::Dynamic(class), Literal::Text(text)] => {
                    let Some(Literal::Text(class)) = class.arguments.last() else {
                        return confused();
                    };
                    let class = self.resolve(&class.replace('.', "/"))?;
                    self.is_instance(form, class)? && name.as_deref() == Some(text)
                }
                _ => return refuse("a kernel cannot switch on this label. Use an if."),
            },
            _ => return refuse("a kernel cannot switch on this label. Use an if."),
        };
        Ok(self.int(matches.into()))
    }

    /// Calls the static method of this name that the component's box has, or else that `Objects` has.
    fn on_component(&mut self, field: &Field, names: [&str; 2], args: Vec<Parts>) -> Flow<Value> {
        let (owner, name, ty) = match field.ty {
            JavaType::Primitive(of) => (
                BOXES.iter().find(|it| it.0 == of).expect("each has a box").1,
                names[0],
                field.ty.descriptor(),
            ),
            JavaType::Class(_) => ("java/util/Objects", names[1], "Ljava/lang/Object;".into()),
        };
        let descriptor =
            format!("({}){}", ty.repeat(args.len()), if name == "equals" { "Z" } else { "I" });
        let member =
            Member { owner: owner.into(), name: name.into(), descriptor: descriptor.into() };
        Ok(self.invoke(Dispatch::Static, &member, self.from, args)?.values[0])
    }

    fn record_hash(&mut self, record: &Parts) -> Flow<Parts> {
        let (mut hash, factor) = (self.int(0), self.int(31));
        for field in self.s.classes.fields(self.from)?.iter() {
            let component = self.get_field(record, field)?;
            let own = self.on_component(field, ["hashCode"; 2], vec![component])?;
            hash = self.arithmetic(Arithmetic::Mul, hash, factor);
            hash = self.arithmetic(Arithmetic::Add, hash, own);
        }
        Ok(self.number(hash))
    }

    fn record_equals(&mut self, record: &Parts, other: &Parts) -> Flow<Parts> {
        let class = self.from;
        self.split(
            other,
            |this, form| this.is_instance(form, class),
            |this, is_alike, other| {
                let (mut equal, zero) = (this.int(is_alike.into()), this.int(0));
                for field in this.s.classes.fields(class)?.iter().filter(|_| is_alike) {
                    let both = vec![this.get_field(record, field)?, this.get_field(&other, field)?];
                    let mut own = this.on_component(field, ["compare", "equals"], both)?;
                    if let JavaType::Primitive(_) = field.ty {
                        own = this.compare(Relation::Equal, own, zero);
                    }
                    equal = this.arithmetic(Arithmetic::And, equal, own);
                }
                Ok(this.number(equal))
            },
        )
    }
}

/// Record patterns that share a primitive component switch on it, with its own type as each label.
fn covers(label: &Literal, ty: &JavaType) -> Flow<()> {
    match label {
        Literal::Dynamic(class)
            if &*class.bootstrap.name == "primitiveClass" && *class.name == ty.descriptor() =>
        {
            Ok(())
        }
        _ => refuse("a kernel cannot switch on this label. Use an if."),
    }
}
