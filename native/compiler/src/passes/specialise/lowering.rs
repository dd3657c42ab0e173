//! Copies one method's blocks, until the shapes of their parameters have stopped growing.

use super::shapes::{Form, FormData, NULL, Parts, Shape};
use super::{Flow, Specialiser, Stop, confused, refuse};
use crate::front::{Method, simple};
use crate::ir::cfg::Cfg;
use crate::ir::*;
use crate::protocol::Cause;
use crate::refusal::{MOST_INSTRUCTIONS, Refusal, Result};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub(super) struct Lowering<'s, 'a, 'h> {
    pub s: &'s mut Specialiser<'a, 'h>,
    /// The class whose code this is.
    pub from: ClassId,
    pub out: Function,
    pub block: Block,
    pub at: Site,
    /// For the lengths of an item's own arrays that were made elsewhere, those arrays.
    pub measured: FxHashMap<Value, Value>,
}

/// The shape of what a function returns, if it does, and which of its values are constants.
pub(super) type Returned = (Option<Shape>, Vec<Option<i64>>);

/// The state of one walk over a method.
struct Walk<'m> {
    method: &'m Function,
    known: IndexVec<Value, Option<Parts>>,
    /// For each block, the blocks that are to jump to it, with their arguments.
    waiting: IndexVec<Block, Vec<(Block, Vec<Parts>)>>,
    /// For each block that has been copied, the copy and its parameters' shapes.
    copies: IndexVec<Block, Option<(Block, Vec<Shape>)>>,
    returns: Vec<(Block, Parts)>,
}

impl<'s, 'a, 'h> Lowering<'s, 'a, 'h> {
    pub fn lower(
        s: &'s mut Specialiser<'a, 'h>,
        method: &Method,
        body: &Function,
        arguments: impl Fn(&mut Self) -> Flow<Vec<Parts>>,
    ) -> Result<(Function, Returned)> {
        let (cfg, start) = (Cfg::of(body), body.blocks[ENTRY].end.at);
        let (out, measured) = Default::default();
        let mut this = Self { s, from: method.owner, out, block: ENTRY, at: start, measured };
        // What edges back have brought to each block in earlier walks.
        let mut brought: FxHashMap<Block, Vec<Shape>> = FxHashMap::default();
        loop {
            (this.out, this.block, this.at) = (Function::new(body.name.clone()), ENTRY, start);
            this.measured.clear();
            let mut walk = Walk {
                method: body,
                known: body.values.iter().map(|_| None).collect(),
                waiting: body.blocks.iter().map(|_| Vec::new()).collect(),
                copies: body.blocks.iter().map(|_| None).collect(),
                returns: Vec::new(),
            };
            let mut outcome =
                arguments(&mut this).map(|it| walk.waiting[ENTRY].push((this.block, it)));
            for &block in &cfg.order {
                if let Err(Stop::Refused(refusal)) = outcome {
                    return Err(refusal.at(this.at));
                }
                outcome = this.copy(&mut walk, block, brought.get(&block));
            }
            if let Err(Stop::Refused(refusal)) = outcome {
                return Err(refusal.at(this.at));
            }
            if this.close_loops(&mut walk, &mut brought) {
                let result = this.merge(walk.returns).ok();
                let values = result.as_ref().map_or(Vec::new(), |it| it.values.clone());
                let constants = values.iter().map(|&it| this.out.bits(it)).collect();
                this.out.results = values.iter().map(|&it| this.out.ty(it)).collect();
                if result.is_some() {
                    this.end(Exit::Return, values, 0);
                }
                return Ok((this.out, (result.map(|it| it.shape), constants)));
            }
        }
    }

    /// Gives false if an edge back brings more than its block was made for.
    fn close_loops(&mut self, walk: &mut Walk, brought: &mut FxHashMap<Block, Vec<Shape>>) -> bool {
        let mut is_closed = true;
        for (block, edges) in walk.waiting.iter_enumerated().filter(|it| !it.1.is_empty()) {
            let shapes = joined(edges, walk.copies[block].as_ref().map(|it| &it.1));
            match &walk.copies[block] {
                Some((copy, own)) if *own == shapes => self.connect(edges, *copy, own),
                _ => {
                    brought.insert(block, shapes);
                    is_closed = false;
                }
            }
        }
        is_closed
    }

    fn connect(&mut self, edges: &[(Block, Vec<Parts>)], to: Block, shapes: &[Shape]) {
        for (from, args) in edges {
            let args =
                args.iter().zip(shapes).flat_map(|(it, shape)| self.reshape(it, shape).values);
            let args = args.collect();
            self.out.blocks[*from].end = End::jump(to, args, self.at);
        }
    }

    fn copy(&mut self, walk: &mut Walk, block: Block, brought: Option<&Vec<Shape>>) -> Flow<()> {
        let (data, mut edges) =
            (&walk.method.blocks[block], std::mem::take(&mut walk.waiting[block]));
        if edges.is_empty() && brought.is_none() {
            return Ok(());
        }
        let shapes = joined(&edges, brought);
        let params =
            if edges.len() == 1 && data.params.is_empty() | (block == ENTRY) && brought.is_none() {
                // A block of its own all the same, since an edge may yet lead back here.
                let (from, args) = edges.remove(0);
                self.block = self.out.block();
                self.out.blocks[from].end = End::jump(self.block, Vec::new(), self.at);
                args
            } else {
                self.block = self.out.block();
                self.connect(&edges, self.block, &shapes);
                shapes.iter().map(|shape| self.params(self.block, shape)).collect()
            };
        walk.copies[block] = Some((self.block, shapes));
        data.params.iter().zip(params).for_each(|(&param, parts)| self.bind(walk, param, parts));
        for instruction in &data.body {
            self.at = instruction.at;
            let args = self.operands(walk, &instruction.args)?;
            let ty = instruction.results.first().map(|&it| walk.method.ty(it));
            let result = self.operation(&instruction.op, args, ty)?;
            match (ty, &result.shape) {
                (None, _) => continue,
                (Some(Type::Reference), Shape::Forms(_)) => {}
                (Some(ty), Shape::Number(found)) if ty == *found => {}
                _ => return confused(),
            }
            self.bind(walk, instruction.results[0], result);
        }
        self.at = data.end.at;
        self.s.facts.work += 1 + data.body.len() + self.out.blocks[self.block].params.len();
        if self.s.facts.work.max(self.out.values.len()) > MOST_INSTRUCTIONS {
            return Err(Refusal::too_large().into());
        }
        self.exit(walk, &data.end)
    }

    fn exit(&mut self, walk: &mut Walk, end: &End) -> Flow<()> {
        let mut args = self.operands(walk, &end.args)?;
        let taken = match end.exit {
            Exit::Jump => vec![(0, self.block)],
            Exit::Branch | Exit::Switch(_) => self.choose(end.exit.clone(), args[0].values[0]),
            Exit::Return => {
                walk.returns.push((self.block, args.pop().unwrap_or(Parts::VOID)));
                Vec::new()
            }
            Exit::Throw => return self.throw(&args[0]),
            _ => Vec::new(),
        };
        for (index, block) in taken {
            let args = self.operands(walk, &end.edges[index].args)?;
            walk.waiting[end.edges[index].to].push((block, args));
        }
        Ok(())
    }

    fn bind(&mut self, walk: &mut Walk, value: Value, parts: Parts) {
        parts
            .values
            .iter()
            .for_each(|&it| self.out.name(it, walk.method.values[value].name.as_ref()));
        walk.known[value] = Some(parts);
    }

    fn operands(&mut self, walk: &Walk, values: &[Value]) -> Flow<Vec<Parts>> {
        let operand = |&value: &Value| match (walk.method.bits(value), walk.method.ty(value)) {
            (Some(_), Type::Reference) => Ok(self.null()),
            (Some(bits), ty) => {
                let constant = self.out.constant(ty, bits);
                Ok(self.number(constant))
            }
            _ => walk.known[value].clone().ok_or(Stop::Ended),
        };
        values.iter().map(operand).collect()
    }

    fn operation(&mut self, op: &Op, args: Vec<Parts>, ty: Option<Type>) -> Flow<Parts> {
        let Op::Java(op) = op else {
            let values: Vec<_> = args.iter().map(|it| it.values[0]).collect();
            if matches!(op, Op::Arithmetic(Arithmetic::Div | Arithmetic::Rem))
                && !self.out.ty(values[1]).is_floating()
                && self.out.bits(values[1]).is_none_or(|it| it == 0)
            {
                self.effect(Op::Check(Check::Divisor), &values[1..]);
            }
            let result = self.compute(op.clone(), &values, ty.expect("it is arithmetic"));
            return Ok(self.number(result));
        };
        if let Some(parts) = self.substitute_step(op) {
            return parts;
        }
        match op {
            Java::Text(text) => self.text(text),
            Java::Class(name) => {
                let class = self.resolve(name)?;
                self.single(FormData::Class(class), Vec::new())
            }
            Java::Probes => self.single(FormData::Probes, Vec::new()),
            Java::Refuse(reason) => refuse(*reason),
            Java::GetStatic(member) => self.get_static(member),
            Java::PutStatic(member) => Self::shared_write(&simple(&member.owner), &member.name),
            Java::GetField(member) => {
                let field = self.s.classes.field(member, self.from, false)?;
                self.get_field(&args[0], &field)
            }
            Java::PutField(member) | Java::With(member) => {
                let field = self.s.classes.field(member, self.from, false)?;
                self.put_field(&args[0], &field, &args[1], matches!(op, Java::With(_)))
            }
            Java::Initialise(member) => self.initialise(member, self.from, args),
            Java::Construct(member) => self.construct(member, self.from, args),
            Java::Invoke(dispatch, member) => self.invoke(*dispatch, member, self.from, args),
            Java::Dynamic(site) => self.dynamic(site, args),
            Java::NewArray(name) => {
                let class = self.resolve(name)?;
                let lengths: Vec<_> = args.iter().map(|it| it.values[0]).collect();
                lengths.iter().for_each(|&it| self.effect(Op::Check(Check::Size), &[it]));
                self.new_arrays(class, &lengths)
            }
            Java::Length => self.length(&args[0]).map(|it| self.number(it)),
            Java::LoadElement => self.load_element(&args[0], args[1].values[0]),
            Java::StoreElement => self.store_element(&args[0], args[1].values[0], &args[2]),
            Java::Cast(name) => self.resolve(name).and_then(|class| self.cast(&args[0], class)),
            Java::InstanceOf(name) => {
                self.resolve(name).and_then(|it| self.instance_of(&args[0], it))
            }
            Java::Same => self.same(&args[0], &args[1]),
        }
    }

    pub fn resolve(&mut self, name: &str) -> Flow<ClassId> {
        Ok(self.s.classes.resolve(name, self.from)?)
    }

    pub fn compute(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let folded = op.is_pure().then(|| fold::fold(&mut self.out, &op, args, ty)).flatten();
        folded.unwrap_or_else(|| self.out.push(self.block, op, args.to_vec(), &[ty], self.at)[0])
    }

    pub fn arithmetic(&mut self, op: Arithmetic, a: Value, b: Value) -> Value {
        self.compute(Op::Arithmetic(op), &[a, b], self.out.ty(a))
    }

    pub fn compare(&mut self, relation: Relation, a: Value, b: Value) -> Value {
        self.compute(Op::Compare(relation, true), &[a, b], Type::Int)
    }

    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.out.push(self.block, op, args.to_vec(), &[], self.at);
    }

    pub fn int(&mut self, number: i64) -> Value {
        self.out.constant(Type::Int, number)
    }

    pub fn number(&self, value: Value) -> Parts {
        Parts { shape: Shape::Number(self.out.ty(value)), values: vec![value] }
    }

    pub fn int_parts(&mut self, number: i64) -> Flow<Parts> {
        let value = self.int(number);
        Ok(self.number(value))
    }

    pub fn null(&self) -> Parts {
        Parts { shape: Shape::of(NULL), values: Vec::new() }
    }

    pub fn single(&mut self, data: FormData, values: Vec<Value>) -> Flow<Parts> {
        Ok(Parts { shape: Shape::of(self.s.facts.forms.add(data)?), values })
    }

    pub fn form(&self, form: Form) -> FormData {
        self.s.facts.forms.get(form).clone()
    }

    pub fn params(&mut self, block: Block, shape: &Shape) -> Parts {
        let types = self.s.facts.forms.types(shape);
        Parts {
            shape: shape.clone(),
            values: types.iter().map(|&ty| self.out.param(block, ty)).collect(),
        }
    }

    /// Ends the block, with edges to so many new ones.
    pub fn end(&mut self, exit: Exit, args: Vec<Value>, edges: usize) -> Vec<Block> {
        let blocks: Vec<_> = (0..edges).map(|_| self.out.block()).collect();
        let edges = blocks.iter().map(|&to| Edge { to, args: Vec::new() }).collect();
        self.out.blocks[self.block].end = End { exit, args, edges, at: self.at };
        blocks
    }

    pub fn fail<T>(&mut self, cause: Cause, text: impl Into<String>) -> Flow<T> {
        self.end(Exit::Fail(Rc::new(Failure::of(cause, text))), Vec::new(), 0);
        Err(Stop::Ended)
    }
}

fn joined(edges: &[(Block, Vec<Parts>)], more: Option<&Vec<Shape>>) -> Vec<Shape> {
    let count = more.map_or_else(|| edges[0].1.len(), Vec::len);
    let column = |index| {
        Shape::join(
            edges
                .iter()
                .map(|it| &it.1[index] as &Parts)
                .map(|it| &it.shape)
                .chain(more.map(|it| &it[index])),
        )
    };
    (0..count).map(column).collect()
}
