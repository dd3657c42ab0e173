//! One kernel with all that it calls, once it is specialised.

use super::{ClassId, Function, FunctionId, Op, Pointee, Primitive, Site, Type};
use crate::protocol::{Input, Layout, Role};
use index_vec::IndexVec;
use indexmap::IndexMap;

pub struct Program {
    /// Each comes after those that it calls, so the kernel is the last.
    pub functions: IndexVec<FunctionId, Function>,
    pub inputs: Inputs,
    pub structs: IndexMap<ClassId, Struct>,
    pub layouts: Vec<Layout>,
}

pub struct Struct {
    pub name: String,
    pub members: Vec<(String, Type)>,
}

/// By role, place and level, each with what it is or points to.
#[derive(Default)]
pub struct Inputs(pub IndexMap<(Role, u32, u32), (Input, Pointee)>);

impl Inputs {
    /// Gives its index.
    pub fn add(&mut self, key: (Role, u32, u32), name: &str, of: Pointee) -> usize {
        let (role, place, level) = key;
        let entry = self.0.entry(key);
        let index = entry.index();
        entry.or_insert_with(|| {
            let bytes = if let Pointee::Primitive(it) = of { it.bytes() } else { 1 };
            let name = name.into();
            (
                Input {
                    role,
                    place,
                    level,
                    name,
                    bytes,
                    access: String::new(),
                    is_read: false,
                    is_written: false,
                    is_atomic: false,
                },
                of,
            )
        });
        index
    }

    pub fn add_int(&mut self, role: Role, name: &str) -> usize {
        self.add((role, 0, 0), name, Pointee::Primitive(Primitive::Int))
    }
}

impl Program {
    pub fn kernel(&self) -> FunctionId {
        self.functions.last_idx()
    }

    /// The functions that the kernel leads to, in order. The kernel is the last.
    pub fn reached(&self) -> Vec<FunctionId> {
        let mut is_reached = IndexVec::<FunctionId, _>::from_vec(vec![false; self.functions.len()]);
        is_reached[self.kernel()] = true;
        for (id, function) in self.functions.iter_enumerated().rev() {
            if is_reached[id] {
                function.callees().for_each(|callee| is_reached[callee] = true);
            }
        }
        self.functions.indices().filter(|&id| is_reached[id]).collect()
    }

    /// Some calls that lead to a function, from it outwards.
    pub fn calls_to(&self, mut callee: FunctionId) -> Vec<Site> {
        let mut sites = Vec::new();
        for id in self.reached() {
            let mut all = self.functions[id].instructions();
            if let Some(call) = all.find(|it| it.op == Op::Call(callee)) {
                sites.push(call.at);
                callee = id;
            }
        }
        sites
    }

    pub fn bytes(&self, pointee: Pointee) -> u64 {
        let bytes = |ty: Type| if matches!(ty, Type::Int | Type::Float) { 4 } else { 8 };
        match pointee {
            Pointee::Primitive(it) => it.bytes().into(),
            Pointee::Bytes => 1,
            Pointee::Struct(class) => {
                self.structs[&class].members.iter().map(|it| bytes(it.1)).sum::<u64>().max(4)
            }
        }
    }
}
