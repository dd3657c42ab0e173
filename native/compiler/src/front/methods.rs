//! Which method a call means, and its body.

use super::bytecode::LOCKS;
use super::classes::{Classes, Definition, about, missing};
use super::descriptor::{dotted, simple};
use super::ssa::{self, Body};
use crate::ir::{ClassId, Member};
use crate::passes::prune;
use crate::protocol::Frame;
use crate::refusal::{Refusal, Result};
use noak::AccessFlags;
use std::rc::Rc;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Method {
    pub owner: ClassId,
    /// With the name of the class that declares it.
    pub member: Rc<Member>,
    index: usize,
    flags: u16,
}

impl Method {
    pub fn is(&self, flags: AccessFlags) -> bool {
        self.flags & flags.bits() != 0
    }

    pub fn title(&self) -> String {
        format!("{}.{}", simple(&self.member.owner), self.member.name)
    }
}

impl Classes<'_> {
    pub fn declared(&mut self, owner: ClassId, member: &Member) -> Result<Option<Method>> {
        if self.all[owner].name.starts_with('[') {
            return Ok(None);
        }
        let Definition::File(file) = self.definition(owner)? else { return Ok(None) };
        let key = (member.name.clone(), member.descriptor.clone());
        Ok(file.outline.methods.get(&key).map(|&(index, flags)| {
            let member =
                Rc::new(Member { owner: self.name(owner), name: key.0, descriptor: key.1 });
            Method { owner, member, index, flags: flags.bits() }
        }))
    }

    /// The method that a call names.
    pub fn method(&mut self, member: &Member, from: ClassId) -> Result<Method> {
        let class = self.resolve(&member.owner, from)?;
        if let Some(found) = self.declared(class, member)? {
            return Ok(found);
        }
        let ancestry = self.ancestry(class, &[])?;
        for &owner in &ancestry {
            if let Some(found) = self.declared(owner, member)? {
                return Ok(found);
            }
        }
        self.inherited(&ancestry, member)?.ok_or_else(|| missing("method", member))
    }

    /// The method that runs for an object of a class. For a lambda's own, that is abstract.
    pub fn select(&mut self, named: &Method, class: ClassId) -> Result<Method> {
        if named.is(AccessFlags::PRIVATE | AccessFlags::FINAL) || named.owner == class {
            return Ok(named.clone());
        }
        let is_objects =
            matches!(&*named.member.name, "equals" | "hashCode" | "toString" | "clone");
        let ancestry =
            self.ancestry(class, if is_objects { &[] } else { &["java/lang/Object"] })?;
        let above = ancestry.iter().position(|&it| it == named.owner);
        let mut found = above.map(|_| named.clone());
        for &owner in ancestry[..above.unwrap_or(ancestry.len())].iter().rev() {
            let Some(own) = self.declared(owner, &named.member)? else { continue };
            let is_seen = above.is_none()
                || found.as_ref().is_some_and(|it| {
                    it.is(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
                        || self.package(it.owner) == self.package(owner)
                });
            if is_seen && !own.is(AccessFlags::PRIVATE | AccessFlags::STATIC) {
                found = Some(own);
            }
        }
        if found.is_none() {
            found = self.inherited(&ancestry, &named.member)?;
        }
        Ok(found.unwrap_or_else(|| named.clone()))
    }

    fn package(&self, class: ClassId) -> (u32, Option<&str>) {
        (self.all[class].loader, self.all[class].name.rsplit_once('/').map(|it| it.0))
    }

    /// The most specific of the interfaces' methods, and one with a body if there is a choice.
    fn inherited(&mut self, classes: &[ClassId], member: &Member) -> Result<Option<Method>> {
        let mut all = Vec::new();
        for owner in self.interfaces(classes)? {
            let own = self.declared(owner, member)?;
            all.extend(own.filter(|it| !it.is(AccessFlags::PRIVATE | AccessFlags::STATIC)));
        }
        let mut specific = Vec::new();
        for method in &all {
            let mut is_hidden = false;
            for other in all.iter().filter(|it| it.owner != method.owner) {
                is_hidden |= self.extends(other.owner, method.owner)?;
            }
            specific.extend((!is_hidden).then_some(method));
        }
        Ok(specific.into_iter().min_by_key(|it| it.is(AccessFlags::ABSTRACT)).cloned())
    }

    pub fn body(&mut self, method: &Method) -> Result<Rc<Body>> {
        if let Some(known) = self.bodies.get(method) {
            return Ok(known.clone());
        }
        let (member, title) = (&method.member, method.title());
        if method.is(AccessFlags::SYNCHRONIZED) {
            return Err(Refusal::new(format!("{title} is synchronized, and {LOCKS}")));
        }
        if title == "Object.hashCode" {
            return Err(Refusal::new(
                "only the JVM knows the hash code of an enum or a plain object. Use an EnumMap, or \
                 keys that are numbers or records."
                    .to_owned(),
            ));
        }
        if method.is(AccessFlags::NATIVE) {
            return Err(Refusal::new(format!(
                "{title} is a native method, and only those of Math run on a device. Call it before \
                 the kernel, and pass its result."
            )));
        }
        let (Definition::File(file), false) =
            (self.definition(method.owner)?, method.is(AccessFlags::ABSTRACT))
        else {
            return Err(missing("body of", member));
        };
        self.sites.methods.push(Frame {
            owner: dotted(&member.owner),
            method: member.name.to_string(),
            file: file.outline.source.to_string(),
            line: 0,
            wrapper: String::new(),
        });
        let is_static = method.is(AccessFlags::STATIC);
        let built = file
            .code(method.index)
            .and_then(|it| ssa::build(&it, member, is_static, &mut self.sites));
        let mut body = built.map_err(|it| about(&member.owner, it))?;
        prune::parameters(&mut body.function);
        Ok(self.bodies.entry(method.clone()).or_insert(Rc::new(body)).clone())
    }
}
