//! The classes that a kernel names, and their fields.

use super::descriptor::{JavaType, dotted};
use super::methods::Method;
use super::reader::ClassFile;
use super::ssa::Body;
use crate::Host;
use crate::ir::{ClassId, Dispatch, Member, Sites};
use crate::protocol::{Answer, ClassName, FieldName, Frame, Question};
use crate::refusal::{Refusal, Result};
use index_vec::IndexVec;
use noak::AccessFlags;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// No class lies deeper below `Object`, unless a damaged file makes it its own ancestor.
const MOST_ANCESTORS: usize = 256;

pub struct Class {
    pub name: Rc<str>,
    /// The host's. A lambda that the kernel makes has that of the class which makes it.
    pub number: u32,
    pub loader: u32,
    pub is_throwable: bool,
    definition: Option<Definition>,
    fields: Option<Rc<[Field]>>,
}

#[derive(Clone)]
pub(super) enum Definition {
    File(Rc<ClassFile>),
    Lambda(Rc<Lambda>),
}

pub struct Lambda {
    pub target: Rc<Member>,
    /// None if only the target's own flags tell.
    pub dispatch: Option<Dispatch>,
    pub captured: Vec<JavaType>,
    pub interfaces: Vec<ClassId>,
    /// Whether the kernel makes it, so that the host does not know its class.
    pub is_own: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub owner: ClassId,
    pub name: Rc<str>,
    pub ty: JavaType,
    pub is_synthetic: bool,
}

pub struct Classes<'h> {
    host: &'h mut dyn Host,
    pub all: IndexVec<ClassId, Class>,
    pub sites: Sites,
    by_number: FxHashMap<u32, ClassId>,
    by_name: FxHashMap<(u32, Rc<str>), ClassId>,
    answers: FxHashMap<Question, Rc<Answer>>,
    pub(super) bodies: FxHashMap<Method, Rc<Body>>,
}

pub fn unexpected() -> Refusal {
    Refusal::new("the compiler's host has answered another question.")
}

impl<'h> Classes<'h> {
    pub fn new(host: &'h mut dyn Host) -> Self {
        Self {
            host,
            all: IndexVec::new(),
            sites: Sites::default(),
            by_number: FxHashMap::default(),
            by_name: FxHashMap::default(),
            answers: FxHashMap::default(),
            bodies: FxHashMap::default(),
        }
    }

    /// The host is asked each question once.
    pub fn ask(&mut self, question: Question) -> Result<Rc<Answer>> {
        let entry = self.answers.entry(question);
        let answer = entry.or_insert_with_key(|it| Rc::new(self.host.answer(it))).clone();
        if let Answer::Unknown { reason } = &*answer {
            Err(Refusal::new(reason))
        } else {
            Ok(answer)
        }
    }

    pub fn is_true(&mut self, question: Question) -> Result<bool> {
        Ok(*self.ask(question)? == Answer::Flag { value: true })
    }

    pub fn add(&mut self, class: &ClassName) -> ClassId {
        *self.by_number.entry(class.number).or_insert_with(|| {
            let &ClassName { number, loader, is_throwable, ref name } = class;
            let name = name.as_str().into();
            self.all.push(Class {
                name,
                number,
                loader,
                is_throwable,
                definition: None,
                fields: None,
            })
        })
    }

    pub fn add_lambda(&mut self, maker: ClassId, lambda: Lambda) -> ClassId {
        let Class { number, loader, ref name, .. } = self.all[maker];
        let (name, definition) =
            (format!("{name}$Lambda").into(), Some(Definition::Lambda(lambda.into())));
        self.all.push(Class { name, number, loader, is_throwable: false, definition, fields: None })
    }

    pub fn name(&self, class: ClassId) -> Rc<str> {
        self.all[class].name.clone()
    }

    pub fn resolve(&mut self, name: &str, from: ClassId) -> Result<ClassId> {
        let key = (self.all[from].loader, name.into());
        if let Some(&known) = self.by_name.get(&key) {
            return Ok(known);
        }
        let answer =
            self.ask(Question::Resolve { name: name.into(), from: self.all[from].number })?;
        let Answer::Named { found } = &*answer else { return Err(unexpected()) };
        let class = self.add(found);
        self.by_name.insert(key, class);
        Ok(class)
    }

    pub fn extends(&mut self, child: ClassId, parent: ClassId) -> Result<bool> {
        if child == parent || &*self.all[parent].name == "java/lang/Object" {
            return Ok(true);
        }
        if let Some(Definition::Lambda(lambda)) = self.all[child].definition.clone()
            && lambda.is_own
        {
            let mut all = lambda.interfaces.iter().map(|&it| self.extends(it, parent));
            return all.find(|it| !matches!(it, Ok(false))).unwrap_or(Ok(false));
        }
        let (child, parent) = (self.all[child].number, self.all[parent].number);
        self.is_true(Question::Extends { child, parent })
    }

    pub(super) fn definition(&mut self, class: ClassId) -> Result<Definition> {
        if let Some(known) = &self.all[class].definition {
            return Ok(known.clone());
        }
        let name = self.name(class);
        let definition =
            match self.host.answer(&Question::Define { number: self.all[class].number }) {
                Answer::File { bytes } => {
                    let read = ClassFile::read(bytes, &name);
                    Definition::File(Rc::new(read.map_err(|it| about(&name, it))?))
                }
                Answer::Lambda { owner, name, descriptor, captured, interfaces } => {
                    let (owner, name, descriptor) = (owner.into(), name.into(), descriptor.into());
                    Definition::Lambda(Rc::new(Lambda {
                        target: Rc::new(Member { owner, name, descriptor }),
                        dispatch: None,
                        captured: captured
                            .iter()
                            .map(|it| JavaType::parse(it))
                            .collect::<Result<_>>()?,
                        interfaces: interfaces.iter().map(|it| self.add(it)).collect(),
                        is_own: false,
                    }))
                }
                Answer::Unknown { reason } => return Err(Refusal::new(reason)),
                _ => return Err(unexpected()),
            };
        Ok(self.all[class].definition.insert(definition).clone())
    }

    pub fn lambda(&mut self, class: ClassId) -> Result<Option<Rc<Lambda>>> {
        if self.all[class].name.starts_with('[') {
            return Ok(None);
        }
        Ok(if let Definition::Lambda(it) = self.definition(class)? { Some(it) } else { None })
    }

    /// The name of the class that it extends.
    pub fn parent_name(&mut self, class: ClassId) -> Result<Option<Rc<str>>> {
        let is_array = self.all[class].name.starts_with('[');
        Ok(match (!is_array).then(|| self.definition(class)).transpose()? {
            Some(Definition::File(file)) => file.outline.parent.clone(),
            _ => Some("java/lang/Object".into()),
        })
    }

    /// The class and those that it extends, up to the first that `ends` names.
    pub(super) fn ancestry(&mut self, class: ClassId, ends: &[&str]) -> Result<Vec<ClassId>> {
        let mut found = vec![class];
        while let Some(name) = self.parent_name(found[found.len() - 1])? {
            if ends.contains(&&*name) {
                break;
            }
            found.push(self.resolve(&name, found[found.len() - 1])?);
            if found.len() > MOST_ANCESTORS {
                return Err(about(&name, Refusal::damaged("it extends itself")));
            }
        }
        Ok(found)
    }

    /// Every interface that some classes implement, each once.
    pub(super) fn interfaces(&mut self, classes: &[ClassId]) -> Result<Vec<ClassId>> {
        let mut found: indexmap::IndexSet<_> = classes.iter().copied().collect();
        let mut next = 0;
        while let Some(&class) = found.get_index(next) {
            next += 1;
            if self.all[class].name.starts_with('[') {
                continue;
            }
            match self.definition(class)? {
                Definition::Lambda(lambda) => found.extend(&lambda.interfaces),
                Definition::File(file) => {
                    for name in &file.outline.interfaces {
                        found.insert(self.resolve(name, class)?);
                    }
                }
            }
        }
        Ok(found.into_iter().skip(classes.len()).collect())
    }

    fn declared_fields(&mut self, owner: ClassId, is_static: bool) -> Result<Vec<Field>> {
        let field =
            |name, ty: &JavaType, is_synthetic| Field { owner, name, ty: ty.clone(), is_synthetic };
        Ok(match self.definition(owner)? {
            Definition::Lambda(lambda) => {
                let numbered = lambda.captured.iter().zip(1..).filter(|_| !is_static);
                numbered
                    .map(|(ty, number)| field(format!("arg${number}").into(), ty, true))
                    .collect()
            }
            Definition::File(file) => (file.outline.fields.iter())
                .filter(|it| it.2.contains(AccessFlags::STATIC) == is_static)
                .map(|(name, ty, flags)| {
                    field(name.clone(), ty, flags.contains(AccessFlags::SYNTHETIC))
                })
                .collect(),
        })
    }

    /// Those of an object. An exception of the JDK's has only its message, which comes first.
    pub fn fields(&mut self, class: ClassId) -> Result<Rc<[Field]>> {
        if let Some(known) = &self.all[class].fields {
            return Ok(known.clone());
        }
        let (mut fields, mut owners) = (Vec::new(), Vec::new());
        if self.all[class].is_throwable {
            let ty = JavaType::Class("java/lang/String".into());
            fields.push(Field { owner: class, name: "<message>".into(), ty, is_synthetic: true });
        }
        if !self.is_jdk_throwable(class) {
            owners = self.ancestry(class, &["java/lang/Object", "java/lang/Record"])?;
            owners.retain(|&it| !self.is_jdk_throwable(it));
        }
        for owner in owners.into_iter().rev() {
            fields.extend(self.declared_fields(owner, false)?);
        }
        Ok(self.all[class].fields.insert(fields.into()).clone())
    }

    pub fn is_jdk_throwable(&self, class: ClassId) -> bool {
        self.all[class].is_throwable && self.all[class].name.starts_with("java/")
    }

    pub fn field(&mut self, member: &Member, from: ClassId, is_static: bool) -> Result<Field> {
        let (class, ty) =
            (self.resolve(&member.owner, from)?, JavaType::parse(&member.descriptor)?);
        let is_it = |field: &Field| field.name == member.name && field.ty == ty;
        let mut found = if is_static {
            self.declared_fields(class, true)?.into_iter().find(is_it)
        } else {
            self.fields(class)?.iter().rfind(|it| is_it(it)).cloned()
        };
        if is_static && found.is_none() {
            for owner in self.ancestry(class, &["java/lang/Object"])? {
                for owner in [owner].into_iter().chain(self.interfaces(&[owner])?) {
                    found = found.or(self.declared_fields(owner, true)?.into_iter().find(is_it));
                }
            }
        }
        found.ok_or_else(|| missing("field", member))
    }

    /// The frame at a line that its file has. An exception keeps the JVM's line instead.
    pub fn in_source(&self, frame: Frame) -> Frame {
        let line = self.all.iter().find_map(|class| match &class.definition {
            Some(Definition::File(file)) if dotted(&class.name) == frame.owner => {
                file.outline.inlined_at(frame.line)
            }
            _ => None,
        });
        Frame { line: line.unwrap_or(frame.line), ..frame }
    }

    pub fn field_name(&self, field: &Field) -> FieldName {
        FieldName { owner: self.all[field.owner].number, name: field.name.to_string() }
    }
}

pub(super) fn missing(what: &str, member: &Member) -> Refusal {
    Refusal::new(format!(
        "the {what} {}.{} is not there for a kernel. Compile the code against the classes that it runs with.",
        dotted(&member.owner),
        member.name
    ))
}

/// Says which class's file a refusal is about.
pub(super) fn about(class: &str, refusal: Refusal) -> Refusal {
    Refusal { reason: format!("in {}, {}", dotted(class), refusal.reason), ..refusal }
}
