//! Specialises each method for what its arguments can be, and takes objects apart.
//!
//! A method is copied once for each list of its arguments' [`Shape`]s, so calls find their targets and
//! pointers their address spaces without any inlining. No reference is left afterwards.

mod arrays;
mod atomics;
mod calls;
mod choice;
mod dynamic;
mod homes;
mod identity;
mod intrinsics;
mod lowering;
mod objects;
mod records;
mod shapes;
mod shared;
mod substitutes;
mod texts;

use crate::front::{AccessFlags, Body, Classes, Descriptor, Field, JavaType, Method, simple};
use crate::ir::*;
use crate::protocol::{FieldName, Layout, Origin, Question, Request};
use crate::refusal::{MOST_CALLS_DEEP, Refusal, Result};
use index_vec::IndexVec;
use indexmap::IndexMap;
use lowering::Lowering;
use rustc_hash::{FxHashMap, FxHashSet};
use shapes::{Forms, Shape};
use std::rc::Rc;

/// A method may be entered again with other shapes, as a loop that takes a lambda is when it nests.
const MOST_REENTRIES: usize = 12;

/// Why there is no value: the block has been ended, as by a throw, or the code is refused.
enum Stop {
    Ended,
    Refused(Refusal),
}

type Flow<T> = std::result::Result<T, Stop>;

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

fn refuse<T>(reason: impl Into<String>) -> Flow<T> {
    Err(Refusal::new(reason).into())
}

fn confused<T>() -> Flow<T> {
    Err(Refusal::damaged("an instruction does not fit its operand").into())
}

/// A method, for some shapes of its arguments.
struct Instance {
    function: FunctionId,
    /// None if it never returns.
    result: Option<Shape>,
    /// For each of the result's values, the constant that it always is.
    constants: Vec<Option<i64>>,
}

/// What holds for the whole kernel, and only grows. When it does, the work is done again.
#[derive(Default)]
struct Facts {
    /// The classes whose objects change or are compared, and so must lie in memory.
    in_memory: FxHashSet<ClassId>,
    /// What their fields can hold. With no field, it is the elements of an item's arrays.
    members: FxHashMap<(ClassId, usize), Shape>,
    /// The classes of pooled arrays that are written, so that their records lie in them.
    inline: FxHashSet<ClassId>,
    /// The class of the lambdas that each call site makes.
    lambdas: FxHashMap<(ClassId, *const Dynamic), ClassId>,
    places: FxHashMap<u32, shared::Place>,
    /// The fields for which each item has memory of its own.
    own: IndexMap<Origin, Field>,
    /// The fields that are assigned in pooled objects, and so are read only there.
    assigned: FxHashSet<FieldName>,
    forms: Forms,
    /// How many instructions have been made.
    work: usize,
}

struct Specialiser<'a, 'h> {
    classes: &'a mut Classes<'h>,
    request: &'a Request,
    facts: &'a mut Facts,
    is_stale: bool,
    instances: FxHashMap<(Method, Vec<Shape>), Option<Rc<Instance>>>,
    active: Vec<Method>,
    functions: IndexVec<FunctionId, Function>,
    inputs: Inputs,
    /// Those that have been laid out, each with where its members start.
    structs: IndexMap<ClassId, (Struct, Vec<usize>)>,
    layouts: IndexMap<ClassId, (Layout, Vec<Field>)>,
}

pub fn kernel(classes: &mut Classes, request: &Request) -> Result<Program> {
    let owner = classes.add(&request.owner);
    let (name, descriptor) = (request.name.as_str().into(), request.descriptor.as_str().into());
    let method = classes.method(&Member { owner: classes.name(owner), name, descriptor }, owner)?;
    if method.is(AccessFlags::STATIC) != request.is_static {
        return Err(Refusal::damaged("the kernel is another kind of method in it"));
    }
    let mut facts = Facts::default();
    loop {
        let in_memory = facts.in_memory.len();
        let mut round = Specialiser {
            classes,
            request,
            facts: &mut facts,
            is_stale: false,
            instances: FxHashMap::default(),
            active: Vec::new(),
            functions: IndexVec::new(),
            inputs: Inputs::default(),
            structs: IndexMap::new(),
            layouts: IndexMap::new(),
        };
        let outcome = round.entry(&method);
        if !round.is_stale {
            outcome?;
            let Specialiser { functions, inputs, structs, layouts, .. } = round;
            let structs = structs.into_iter().map(|(class, it)| (class, it.0)).collect();
            let layouts = layouts.into_values().map(|it| it.0).collect();
            return Ok(Program { functions, inputs, structs, layouts });
        }
        if facts.in_memory.len() > in_memory {
            // Some of what they could hold are values no longer.
            facts.members.clear();
        }
    }
}

impl Specialiser<'_, '_> {
    /// A kernel has no parameters, but inputs. An instance method's first is its receiver.
    fn entry(&mut self, method: &Method) -> Result<()> {
        let body = self.body(method)?;
        let mut declared = Descriptor::parse(&method.member.descriptor)?.parameters;
        if !self.request.is_static {
            declared.insert(0, JavaType::Class(self.request.owner.name.as_str().into()));
        }
        self.active.push(method.clone());
        let (function, _) = Lowering::lower(self, method, &body.function, |this| {
            let names =
                body.function.blocks[ENTRY].params.iter().map(|&it| &body.function.values[it].name);
            let names: Vec<_> = (names.zip(0..))
                .map(|(name, index)| name.clone().unwrap_or_else(|| format!("arg{index}").into()))
                .collect();
            let parameters = this.parameters(&declared, &names)?;
            this.start_own().map(|()| parameters)
        })?;
        self.functions.push(function);
        Ok(())
    }

    fn instance(&mut self, method: &Method, shapes: Vec<Shape>) -> Result<Rc<Instance>> {
        let key = (method.clone(), shapes);
        let known = self.instances.get(&key);
        if let Some(Some(instance)) = known {
            return Ok(instance.clone());
        }
        if known.is_some() || self.active.iter().filter(|it| *it == method).count() > MOST_REENTRIES
        {
            return Err(Refusal::new(format!(
                "{} calls itself, and a kernel cannot use recursion. Write a loop, with a small \
                 array as its stack if it needs one.",
                method.title()
            )));
        }
        if self.active.len() >= MOST_CALLS_DEEP {
            return Err(Refusal::new(format!(
                "calls nest deeper than the limit of {MOST_CALLS_DEEP}. Join some of the methods."
            )));
        }
        let body = self.body(method)?;
        self.instances.insert(key.clone(), None);
        self.active.push(method.clone());
        let (function, (result, constants)) =
            Lowering::lower(self, method, &body.function, |this| {
                Ok(key.1.iter().map(|shape| this.params(ENTRY, shape)).collect())
            })?;
        self.active.pop();
        let instance =
            Rc::new(Instance { function: self.functions.push(function), result, constants });
        self.instances.insert(key, Some(instance.clone()));
        Ok(instance)
    }

    fn body(&mut self, method: &Method) -> Result<Rc<Body>> {
        let is_first_use = method.is(AccessFlags::STATIC) || &*method.member.name == "<init>";
        if is_first_use && !method.member.owner.starts_with("java/") {
            self.classes
                .ask(Question::Initialise { number: self.classes.all[method.owner].number })?;
        }
        self.classes.body(method)
    }

    fn title(&self, class: ClassId) -> String {
        simple(&self.classes.name(class))
    }
}
