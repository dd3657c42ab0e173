//! Libraries' methods for which other code in Java is translated.

use super::lowering::Lowering;
use super::shapes::Parts;
use super::{Flow, confused};
use crate::front::JavaType;
use crate::ir::*;
use std::rc::Rc;

/// Its path from the package of the API.
const SUBSTITUTES: &str = "internal/translation/Substitutes";
const CONSTANTS: &str = "[Ljava/lang/Enum;";

impl Lowering<'_, '_, '_> {
    pub fn substitute(
        &mut self,
        member: &Member,
        from: ClassId,
        args: &[Parts],
    ) -> Option<Flow<Parts>> {
        let owner = self.api_class(&member.owner).unwrap_or(&member.owner);
        Some(match (owner, &*member.name, args) {
            ("java/util/DualPivotQuicksort", "sort", [array, .., start, end]) => {
                self.own("sort", "(Ljava/lang/Object;II)V", &[array, start, end])
            }
            ("jdk/internal/util/ArraysSupport", "mismatch", _) => {
                let zero = self.int(0);
                let zero = self.number(zero);
                let args = match args {
                    [a, b, length] => vec![a, &zero, b, &zero, length],
                    all => all.iter().collect(),
                };
                self.own("mismatch", "(Ljava/lang/Object;ILjava/lang/Object;II)I", &args)
            }
            // Their own code compares the key's class with one that a field holds.
            ("java/util/EnumMap", "isValidKey", [map, key]) => {
                self.field_of(map, owner, "keyUniverse", CONSTANTS).and_then(|all| {
                    self.own("isAmong", "(Ljava/lang/Object;[Ljava/lang/Enum;)Z", &[key, &all])
                })
            }
            ("java/util/RegularEnumSet", "contains", [set, key]) => {
                self.field_of(set, owner, "universe", CONSTANTS).and_then(|all| {
                    let bits = self.field_of(set, owner, "elements", "J")?;
                    self.own("isIn", "(Ljava/lang/Object;[Ljava/lang/Enum;J)Z", &[key, &all, &bits])
                })
            }
            (SUBSTITUTES, "get" | "set", [array, index, boxed @ ..]) => {
                self.boxed_element(array, index.values[0], boxed.first())
            }
            // It first asks whether the two are the same object, which only a NaN would notice.
            ("scala/runtime/BoxesRunTime", "equals", [a, b])
                if !(self.may_be_floating(a) && self.may_be_floating(b)) =>
            {
                let (owner, descriptor) = (member.owner.clone(), member.descriptor.clone());
                let rest = Member { owner, name: "equals2".into(), descriptor };
                self.invoke(Dispatch::Static, &rest, from, args.to_vec())
            }
            // What its cache would be filled with.
            ("scala/reflect/ClassTag$", "apply", [_, class]) => {
                let owner: Rc<str> = "scala/reflect/ClassTag$cache$".into();
                let (name, descriptor) = ("MODULE$".into(), format!("L{owner};").into());
                let cache = self.get_static(&Member { owner: owner.clone(), name, descriptor });
                let descriptor = member.descriptor.clone();
                let compute = Member { owner, name: "computeTag".into(), descriptor };
                cache.and_then(|it| {
                    self.invoke(Dispatch::Virtual, &compute, from, vec![it, class.clone()])
                })
            }
            _ => return None,
        })
    }

    /// Steps inside the JDK's maps that only make them faster.
    pub fn substitute_step(&mut self, op: &Java) -> Option<Flow<Parts>> {
        match op {
            // A bin that has become a tree is still a list too, which needs no recursion.
            Java::InstanceOf(name) if &**name == "java/util/HashMap$TreeNode" => {
                Some(self.int_parts(0))
            }
            // Each kernel makes the view anew, rather than keep it in the map.
            Java::GetField(member) if self.is_kept_view(member) => Some(Ok(self.null())),
            Java::PutField(member) if self.is_kept_view(member) => Some(Ok(Parts::VOID)),
            _ => None,
        }
    }

    fn is_kept_view(&mut self, member: &Member) -> bool {
        matches!(&*member.name, "keySet" | "values" | "entrySet")
            && self.s.classes.field(member, self.from, false).is_ok_and(|field| {
                matches!(
                    self.s.classes.name(field.owner).strip_prefix("java/util/"),
                    Some("AbstractMap" | "HashMap" | "TreeMap" | "EnumMap")
                )
            })
    }

    fn own(&mut self, name: &str, descriptor: &str, args: &[&Parts]) -> Flow<Parts> {
        let owner = format!("{}/{SUBSTITUTES}", self.s.request.api).into();
        let member = Member { owner, name: name.into(), descriptor: descriptor.into() };
        let kernels = self.s.classes.add(&self.s.request.owner);
        self.invoke(Dispatch::Static, &member, kernels, args.iter().copied().cloned().collect())
    }

    fn field_of(&mut self, object: &Parts, owner: &str, name: &str, ty: &str) -> Flow<Parts> {
        let member = Member { owner: owner.into(), name: name.into(), descriptor: ty.into() };
        let field = self.s.classes.field(&member, self.from, false)?;
        self.get_field(object, &field)
    }

    /// Stores the box's number if there is one, and else loads a box.
    fn boxed_element(&mut self, array: &Parts, index: Value, boxed: Option<&Parts>) -> Flow<Parts> {
        self.each_form(array, "use the array", |this, form, array| {
            let name = this.s.classes.name(form.class().map_or_else(confused, Ok)?);
            let Some(JavaType::Primitive(of)) = JavaType::element_of(&name) else {
                return confused();
            };
            let Some(boxed) = boxed else {
                return this.load_element(&array, index).and_then(|it| this.boxed(of, &it));
            };
            this.each_form(boxed, "unbox", |this, form, parts| {
                let number = this.unboxed(&form, &parts)?.map_or_else(confused, Ok)?;
                this.store_element(&array, index, &this.number(number))
            })
        })
    }

    fn may_be_floating(&self, object: &Parts) -> bool {
        let mut classes = object.shape.forms().iter().filter_map(|&it| self.form(it).class());
        classes
            .any(|it| matches!(&*self.s.classes.name(it), "java/lang/Float" | "java/lang/Double"))
    }
}
