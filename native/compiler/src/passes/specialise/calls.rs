//! Calls: which method runs for each form of the receiver, lambdas, and boxes.

use super::lowering::Lowering;
use super::shapes::{FormData, Parts};
use super::{Flow, Stop, confused};
use crate::front::{AccessFlags, Descriptor, JavaType, Lambda, Method, simple};
use crate::ir::*;
use crate::protocol::{Cause, Question};

pub(super) const BOXES: [(Primitive, &str); 8] = [
    (Primitive::Boolean, "java/lang/Boolean"),
    (Primitive::Byte, "java/lang/Byte"),
    (Primitive::Char, "java/lang/Character"),
    (Primitive::Short, "java/lang/Short"),
    (Primitive::Int, "java/lang/Integer"),
    (Primitive::Long, "java/lang/Long"),
    (Primitive::Float, "java/lang/Float"),
    (Primitive::Double, "java/lang/Double"),
];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Target {
    Nothing,
    Stranger(ClassId),
    Method(Method),
    Lambda(ClassId),
}

impl Lowering<'_, '_, '_> {
    pub fn invoke(
        &mut self,
        dispatch: Dispatch,
        member: &Member,
        from: ClassId,
        args: Vec<Parts>,
    ) -> Flow<Parts> {
        if let Some(result) = self.intrinsic(member, from, &args) {
            return result;
        }
        let named = self.s.classes.method(member, from)?;
        if named.is(AccessFlags::STATIC) != (dispatch == Dispatch::Static) {
            return confused();
        }
        if dispatch == Dispatch::Static {
            return self.call(&named, args);
        }
        let target = |this: &mut Self, form| {
            let Some(class) = this.class_of(form)? else { return Ok(Target::Nothing) };
            if !this.s.classes.extends(class, named.owner)? {
                return Ok(Target::Stranger(class));
            }
            let is_virtual = dispatch == Dispatch::Virtual;
            let method =
                if is_virtual { this.s.classes.select(&named, class)? } else { named.clone() };
            let is_own =
                method.is(AccessFlags::ABSTRACT) && this.s.classes.lambda(class)?.is_some();
            Ok(if is_own { Target::Lambda(class) } else { Target::Method(method) })
        };
        self.split(&args[0], target, |this, target, receiver| {
            let args = [&[receiver], &args[1..]].concat();
            match target {
                Target::Nothing => {
                    let method = format!("{}.{}", simple(&member.owner), member.name);
                    this.fail(
                        Cause::Null,
                        format!("Cannot invoke \"{method}\" because the reference is null"),
                    )
                }
                Target::Stranger(_) => this.cast(&args[0], named.owner).and_then(|_| confused()),
                Target::Lambda(class) => this.call_lambda(class, member, args),
                Target::Method(method) => match this.intrinsic(&method.member, from, &args) {
                    Some(result) => result,
                    None => this.call(&method, args),
                },
            }
        })
    }

    pub fn call(&mut self, method: &Method, args: Vec<Parts>) -> Flow<Parts> {
        if self.is_omitted(method)? {
            return Ok(Parts::VOID);
        }
        let values = args.iter().flat_map(|it| &it.values).copied().collect();
        let instance = self.s.instance(method, args.into_iter().map(|it| it.shape).collect())?;
        let types = self.s.functions[instance.function].results.clone();
        let results =
            self.out.push(self.block, Op::Call(instance.function), values, &types, self.at);
        let shape = instance.result.clone().ok_or(Stop::Ended)?;
        let known = results.into_iter().zip(&instance.constants).zip(types);
        let values =
            known.map(|((value, bits), ty)| bits.map_or(value, |it| self.out.constant(ty, it)));
        Ok(Parts { shape, values: values.collect() })
    }

    fn is_omitted(&mut self, method: &Method) -> Flow<bool> {
        let Member { name, descriptor, .. } = &*method.member;
        let owner = self.s.classes.all[method.owner].number;
        let question =
            Question::Omits { owner, name: name.to_string(), descriptor: descriptor.to_string() };
        Ok(descriptor.ends_with('V') && self.s.classes.is_true(question)?)
    }

    fn call_lambda(&mut self, class: ClassId, called: &Member, args: Vec<Parts>) -> Flow<Parts> {
        let lambda = self.s.classes.lambda(class)?.expect("it has been found to be one");
        let Lambda { target, dispatch, captured, .. } = &*lambda;
        let (outer, mut inner) =
            (Descriptor::parse(&called.descriptor)?, Descriptor::parse(&target.descriptor)?);
        let is_new = &*target.name == "<init>";
        let dispatch = match dispatch {
            Some(known) => *known,
            None if is_new => Dispatch::Special,
            None if self.s.classes.method(target, class)?.is(AccessFlags::STATIC) => {
                Dispatch::Static
            }
            None => Dispatch::Virtual,
        };
        if is_new {
            inner.result = Some(JavaType::Class(target.owner.clone()));
        } else if dispatch != Dispatch::Static {
            inner.parameters.insert(0, JavaType::Class(target.owner.clone()));
        }
        let fields = self.s.classes.fields(class)?;
        let mut given =
            fields.iter().map(|it| self.get_field(&args[0], it)).collect::<Flow<Vec<_>>>()?;
        self.name_captured(target, class, &given);
        given.extend_from_slice(&args[1..]);
        if given.len() != inner.parameters.len() {
            return confused();
        }
        let pairs = captured.iter().chain(&outer.parameters).zip(&inner.parameters);
        let adapted =
            given.iter().zip(pairs).map(|(it, (had, wanted))| self.adapt(it, had, wanted, class));
        let adapted = adapted.collect::<Flow<_>>()?;
        let result = match is_new {
            true => self.construct(target, class, adapted)?,
            false => self.invoke(dispatch, target, class, adapted)?,
        };
        match (&inner.result, &outer.result) {
            (Some(had), Some(wanted)) => self.adapt(&result, had, wanted, class),
            _ => Ok(Parts::VOID),
        }
    }

    /// A lambda's fields are only numbered, but its method may know what the variables were called.
    fn name_captured(&mut self, target: &Member, class: ClassId, captured: &[Parts]) {
        let Ok(body) = self.s.classes.method(target, class).and_then(|it| self.s.classes.body(&it))
        else {
            return;
        };
        for (parts, &param) in captured.iter().zip(&body.function.blocks[ENTRY].params) {
            let Some(name) = &body.function.values[param].name else { continue };
            for &form in parts.shape.forms() {
                if let FormData::Shared { place, .. } = self.form(form)
                    && let Some(known) =
                        self.s.facts.places.get_mut(&place).filter(|it| it.name.starts_with("arg$"))
                {
                    known.name = name.clone();
                }
            }
        }
    }

    /// Boxes, unboxes, widens or casts, as a lambda does between its interface and its target.
    fn adapt(
        &mut self,
        value: &Parts,
        had: &JavaType,
        wanted: &JavaType,
        from: ClassId,
    ) -> Flow<Parts> {
        match (had, wanted) {
            _ if had == wanted => Ok(value.clone()),
            (JavaType::Class(_), JavaType::Class(name)) => {
                let class = self.s.classes.resolve(name, from)?;
                self.cast(value, class)
            }
            (&JavaType::Primitive(of), JavaType::Class(_)) => self.boxed(of, value),
            (JavaType::Primitive(_), &JavaType::Primitive(to)) => {
                Ok(self.convert(value.values[0], to))
            }
            (JavaType::Class(_), &JavaType::Primitive(to)) => {
                self.each_form(value, "unbox", |this, form, parts| {
                    let number = this.unboxed(&form, &parts)?;
                    let number = number
                        .map_or_else(|| this.fail(Cause::Cast, "the object is no number"), Ok)?;
                    Ok(this.convert(number, to))
                })
            }
        }
    }

    fn convert(&mut self, mut value: Value, to: Primitive) -> Parts {
        if to.bytes() < 4 {
            value = self.compute(Op::Convert(Primitive::Int), &[value], Type::Int);
        }
        let converted = self.compute(Op::Convert(to), &[value], to.ty());
        self.number(converted)
    }

    pub fn boxed(&mut self, of: Primitive, value: &Parts) -> Flow<Parts> {
        let name = BOXES.iter().find(|it| it.0 == of).expect("each has a box").1;
        if of == Primitive::Boolean {
            // These two are constants, whose identity is kept.
            let descriptor = "(Z)Ljava/lang/Boolean;".into();
            let member = Member { owner: name.into(), name: "valueOf".into(), descriptor };
            return self.invoke(Dispatch::Static, &member, self.from, vec![value.clone()]);
        }
        let class = self.resolve(name)?;
        self.value(class, vec![value.clone()], true)
    }

    /// None unless it is a box.
    pub fn unboxed(&mut self, form: &FormData, parts: &Parts) -> Flow<Option<Value>> {
        let is_box = |class: &ClassId| BOXES.iter().any(|it| *it.1 == *self.s.classes.name(*class));
        let Some(class) = form.class().filter(is_box) else { return Ok(None) };
        let fields = self.s.classes.fields(class)?;
        let Some(field) = fields.first() else { return confused() };
        Ok(Some(self.get_field(parts, field)?.values[0]))
    }
}
