//! The one intermediate form: functions in SSA, whose blocks take parameters.
//!
//! The front end's functions hold [`Op::Java`] and references. Specialising leaves neither.

pub mod cfg;
pub mod fold;
mod op;
mod program;
mod sites;
pub mod validate;

pub use op::*;
pub use program::*;
pub use sites::*;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use std::rc::Rc;

define_index_type! { pub struct Value = u32; }
define_index_type! { pub struct Block = u32; }
define_index_type! { pub struct FunctionId = u32; }
define_index_type! { pub struct ClassId = u32; }

pub const ENTRY: Block = Block::from_raw_unchecked(0);

/// Only a computed value is defined in a block. The others can be used anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Computed,
    /// An integer with its sign, or the bits of a floating number. Zero is also null.
    Constant(i64),
    /// By its index among the program's.
    Input(usize),
}

#[derive(Clone)]
pub struct ValueData {
    pub ty: Type,
    pub source: Source,
    pub name: Option<Rc<str>>,
}

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    pub args: Vec<Value>,
    pub results: Vec<Value>,
    pub at: Site,
}

#[derive(Clone)]
pub struct Edge {
    pub to: Block,
    pub args: Vec<Value>,
}

#[derive(Clone, Default)]
pub struct End {
    pub exit: Exit,
    pub args: Vec<Value>,
    pub edges: Vec<Edge>,
    pub at: Site,
}

#[derive(Clone, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub body: Vec<Instruction>,
    pub end: End,
}

/// Its parameters are those of its first block, to which no edge leads.
#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    pub values: IndexVec<Value, ValueData>,
    pub blocks: IndexVec<Block, BlockData>,
    pub results: Vec<Type>,
    floating: FxHashMap<(Type, Source), Value>,
}

impl End {
    pub fn jump(to: Block, args: Vec<Value>, at: Site) -> Self {
        Self { exit: Exit::Jump, args: Vec::new(), edges: vec![Edge { to, args }], at }
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.args.iter().chain(self.edges.iter().flat_map(|edge| &edge.args)).copied()
    }

    /// The index of the edge that a branch or a switch takes for this number.
    pub fn choice(exit: &Exit, number: i64) -> usize {
        match exit {
            Exit::Switch(keys) => {
                keys.iter().position(|&key| i64::from(key) == number).unwrap_or(keys.len())
            }
            _ => usize::from(number == 0),
        }
    }
}

impl BlockData {
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.body.iter().flat_map(|it| it.args.iter().copied()).chain(self.end.uses())
    }

    pub fn definitions(&self) -> impl Iterator<Item = Value> {
        self.params.iter().chain(self.body.iter().flat_map(|it| &it.results)).copied()
    }

    pub fn replace_uses(&mut self, mut replace: impl FnMut(Value) -> Value) {
        let in_body = self.body.iter_mut().flat_map(|it| &mut it.args);
        let on_edges = self.end.edges.iter_mut().flat_map(|edge| &mut edge.args);
        for value in in_body.chain(&mut self.end.args).chain(on_edges) {
            *value = replace(*value);
        }
    }
}

impl Function {
    pub fn new(name: String) -> Self {
        let mut function = Self { name, ..Self::default() };
        function.block();
        function
    }

    pub fn block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn value(&mut self, ty: Type) -> Value {
        self.values.push(ValueData { ty, source: Source::Computed, name: None })
    }

    pub fn param(&mut self, block: Block, ty: Type) -> Value {
        let value = self.value(ty);
        self.blocks[block].params.push(value);
        value
    }

    /// The one value that stands for a constant or an input.
    pub fn floating(&mut self, ty: Type, source: Source) -> Value {
        let make = || self.values.push(ValueData { ty, source, name: None });
        *self.floating.entry((ty, source)).or_insert_with(make)
    }

    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.floating(ty, Source::Constant(bits))
    }

    pub fn bits(&self, value: Value) -> Option<i64> {
        if let Source::Constant(bits) = self.values[value].source { Some(bits) } else { None }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// A value keeps the first name that it is given.
    pub fn name(&mut self, value: Value, name: Option<&Rc<str>>) {
        let data = &mut self.values[value];
        if data.name.is_none() && data.source == Source::Computed {
            data.name = name.cloned();
        }
    }

    /// Adds an instruction to a block, and gives its results.
    pub fn push(
        &mut self,
        block: Block,
        op: Op,
        args: Vec<Value>,
        types: &[Type],
        at: Site,
    ) -> Vec<Value> {
        let results: Vec<_> = types.iter().map(|&ty| self.value(ty)).collect();
        self.blocks[block].body.push(Instruction { op, args, results: results.clone(), at });
        results
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.body)
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.instructions().filter_map(|it| if let Op::Call(id) = it.op { Some(id) } else { None })
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| 1 + block.body.len()).sum()
    }

    /// For each value that an instruction gives, that and its block.
    pub fn definitions(&self) -> IndexVec<Value, Option<(Block, &Instruction)>> {
        let mut found = IndexVec::from_vec(vec![None; self.values.len()]);
        for (block, data) in self.blocks.iter_enumerated() {
            for instruction in &data.body {
                instruction.results.iter().for_each(|&it| found[it] = Some((block, instruction)));
            }
        }
        found
    }
}
