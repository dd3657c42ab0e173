//! Runs a method's blocks on a stack of names, which gives SSA for any shape of control flow.

use super::bytecode::{Bytecode, Test};
use super::descriptor::{Descriptor, JavaType};
use super::flow::{self, BasicBlock, Catch};
use super::reader::Code;
use crate::ir::*;
use crate::refusal::{MOST_INSTRUCTIONS, Refusal, Result};
use rustc_hash::FxHashMap;
use std::rc::Rc;

const CATCH: &str = "a kernel cannot catch an exception. Test for the case before it arises, or \
                     catch it around the kernel's call.";

/// A method in SSA. A constructor returns its object.
pub struct Body {
    pub function: Function,
    /// Whether it is a constructor that lets other code see its object before that is complete.
    pub leaks_this: bool,
}

/// A word of the stack, or a variable.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    /// Also the second word of a long or a double.
    Empty,
    Value(Value),
    /// What `new` has given at this instruction, until a constructor has run.
    Fresh(usize),
    /// A constructor's own object. Its present state lies in a variable after the method's own.
    This,
}

/// The variables, and then the stack.
type Frame = Vec<Slot>;

struct Builder<'a> {
    code: &'a Code,
    blocks: &'a [BasicBlock],
    catches: &'a [Catch],
    sites: &'a mut Sites,
    known_sites: FxHashMap<(u32, &'static str), Site>,
    function: Function,
    result: Option<Type>,
    /// For each basic block that has been reached, its own and its frame at the start.
    entries: Vec<Option<(Block, Frame)>>,
    work: Vec<usize>,
    frame: Frame,
    block: Block,
    at: Site,
    is_constructor: bool,
    leaks_this: bool,
}

/// The method is the last that `sites` has.
pub fn build(code: &Code, member: &Member, is_static: bool, sites: &mut Sites) -> Result<Body> {
    let (blocks, catches) =
        (flow::blocks(code)?, flow::catches(code, member.owner.starts_with("java/"))?);
    let descriptor = Descriptor::parse(&member.descriptor)?;
    let is_constructor = &*member.name == "<init>" && !is_static;
    let mut attempt = |follows_this: bool| {
        let mut builder = Builder {
            code,
            blocks: &blocks,
            catches: &catches,
            sites,
            known_sites: FxHashMap::default(),
            function: Function::new(format!("{}.{}", super::simple(&member.owner), member.name)),
            result: descriptor.result.as_ref().map(JavaType::ty),
            entries: vec![None; blocks.len()],
            work: Vec::new(),
            frame: vec![Slot::Empty; code.locals + 1],
            block: ENTRY,
            at: Site::default(),
            is_constructor,
            leaks_this: false,
        };
        let built =
            builder.start(&descriptor, is_static, follows_this).and_then(|()| builder.run());
        (built.map(|()| builder.function), builder.leaks_this)
    };
    let (built, leaks_this) = attempt(is_constructor);
    Ok(Body { function: if leaks_this { attempt(false).0? } else { built? }, leaks_this })
}

fn confused() -> Refusal {
    Refusal::damaged("an instruction does not find its operands")
}

impl Builder<'_> {
    fn start(
        &mut self,
        descriptor: &Descriptor,
        is_static: bool,
        follows_this: bool,
    ) -> Result<()> {
        self.at = self.site(0);
        let receiver = (!is_static).then_some(Type::Reference);
        let types = receiver.into_iter().chain(descriptor.parameters.iter().map(JavaType::ty));
        let mut slot = 0;
        for (index, ty) in types.enumerate() {
            let value = self.function.param(ENTRY, ty);
            let declared = index.checked_sub(receiver.iter().len());
            self.function
                .name(value, declared.and_then(|it| self.code.parameters.get(it)?.as_ref()));
            self.name(value, slot, 0);
            *self.frame[..self.code.locals].get_mut(slot).ok_or_else(confused)? =
                Slot::Value(value);
            slot += 1 + usize::from(ty.is_wide());
        }
        if self.is_constructor {
            self.frame[self.code.locals] = self.frame[0];
        }
        if follows_this {
            self.frame[0] = Slot::This;
        }
        self.end(Exit::Jump, Vec::new(), &[0])
    }

    fn run(&mut self) -> Result<()> {
        while let Some(number) = self.work.pop() {
            (self.block, self.frame) = self.entries[number].clone().expect("it has been reached");
            let BasicBlock { instructions, successors, .. } = &self.blocks[number];
            let mut exit = (Exit::Jump, Vec::new());
            for index in instructions.clone() {
                if let Catch::At(handler) = self.catches[index] {
                    self.at = self.site(handler);
                    self.emit(Op::Java(Java::Refuse(CATCH)), Vec::new(), None);
                }
                self.at = self.site(index);
                exit = self.step(index)?.unwrap_or(exit);
            }
            self.end(exit.0, exit.1, successors)?;
            if self.function.values.len() > 4 * MOST_INSTRUCTIONS || self.frame.len() > 1 << 17 {
                return Err(Refusal::too_large());
            }
        }
        Ok(())
    }

    /// Gives the block's exit, if the instruction is one.
    fn step(&mut self, index: usize) -> Result<Option<(Exit, Vec<Value>)>> {
        let (code, this) = (self.code, self.code.locals);
        match code.instructions[index].1 {
            Bytecode::Constant(ty, bits) => {
                let value = self.function.constant(ty, bits);
                self.push(value);
            }
            Bytecode::Load(ty, slot) => match self.frame[slot] {
                Slot::Value(value) if self.function.ty(value) == ty => self.push(value),
                other @ (Slot::Fresh(_) | Slot::This) => self.frame.push(other),
                _ => return Err(confused()),
            },
            Bytecode::Store(ty, slot) => match self.top(0)? {
                Slot::Fresh(_) | Slot::This => self.frame[slot] = self.take(1)?[0],
                _ => {
                    let value = self.pop(ty)?;
                    self.assign(slot, value, index);
                }
            },
            Bytecode::Increment(slot, step) => {
                self.frame.push(self.frame[slot]);
                let args =
                    vec![self.pop(Type::Int)?, self.function.constant(Type::Int, step.into())];
                let sum = self.emit(Op::Arithmetic(Arithmetic::Add), args, Some(Type::Int));
                self.assign(slot, sum[0], index);
            }
            Bytecode::Shuffle(count, order) => {
                let taken = self.take(count)?;
                self.frame.extend(order.iter().map(|&it| taken[it]));
            }
            Bytecode::New(_) => self.frame.push(Slot::Fresh(index)),
            Bytecode::Compute(Op::Java(Java::Refuse(reason)), ..) => {
                self.emit(Op::Java(Java::Refuse(reason)), Vec::new(), None);
                return Ok(Some((Exit::Unreachable, Vec::new())));
            }
            Bytecode::Compute(ref op, ref operands, result) => {
                self.compute(op, operands, result)?
            }
            Bytecode::If { test, ty, operands, .. } => {
                let last =
                    if operands == 2 { self.pop(ty)? } else { self.function.constant(ty, 0) };
                let first = self.pop(ty)?;
                return Ok(Some((Exit::Branch, vec![self.unless(test, first, last)])));
            }
            Bytecode::Goto(_) => {}
            Bytecode::Switch(ref keys, _) => {
                return Ok(Some((Exit::Switch(keys.clone()), vec![self.pop(Type::Int)?])));
            }
            Bytecode::Return(ty) if ty != self.result => return Err(confused()),
            Bytecode::Return(_) if self.is_constructor => {
                self.frame.push(self.frame[this]);
                return Ok(Some((Exit::Return, vec![self.pop(Type::Reference)?])));
            }
            Bytecode::Return(ty) => return Ok(Some((Exit::Return, self.pop_all(ty.as_slice())?))),
            Bytecode::Throw => return Ok(Some((Exit::Throw, vec![self.pop(Type::Reference)?]))),
        }
        Ok(None)
    }

    fn compute(&mut self, op: &Op, operands: &[Type], result: Option<Type>) -> Result<()> {
        let this = self.code.locals;
        let words: usize = operands.iter().map(|it| 1 + usize::from(it.is_wide())).sum();
        let receiver = if words > 0 { self.top(words - 1)? } else { Slot::Empty };
        let at_receiver = self.frame.len() - words;
        let changed = match (op, receiver) {
            (Op::Java(Java::Initialise(member)), Slot::Fresh(_)) => {
                let args = self.pop_all(&operands[1..])?;
                self.take(1)?;
                let made = self.emit(
                    Op::Java(Java::Construct(member.clone())),
                    args,
                    Some(Type::Reference),
                );
                let copies = self.frame.iter_mut().filter(|it| **it == receiver);
                copies.for_each(|it| *it = Slot::Value(made[0]));
                return Ok(());
            }
            (Op::Java(Java::Initialise(_)), Slot::This) => Some(op.clone()),
            (Op::Java(Java::PutField(member)), Slot::This) => {
                Some(Op::Java(Java::With(member.clone())))
            }
            _ => None,
        };
        // Scala's traits are given the object, and keep it only by writing its fields.
        let only_looks = matches!(op, Op::Java(Java::GetField(_)))
            || matches!(op, Op::Java(Java::Invoke(Dispatch::Static, it)) if &*it.name == "$init$");
        if receiver == Slot::This && (changed.is_some() || only_looks) {
            self.frame[at_receiver] = self.frame[this];
        }
        let args = self.pop_all(operands)?;
        match changed {
            Some(op) => {
                self.frame[this] = Slot::Value(self.emit(op, args, Some(Type::Reference))[0])
            }
            None => self.emit(op.clone(), args, result).into_iter().for_each(|it| self.push(it)),
        }
        Ok(())
    }

    /// A condition that holds if the test fails, so that a branch's first edge is the one that follows.
    fn unless(&mut self, test: Test, mut a: Value, mut b: Value) -> Value {
        let compare = |this: &mut Self, op, a, b| this.emit(op, vec![a, b], Some(Type::Int))[0];
        let (mut nan, zero) = (0, self.function.constant(Type::Int, 0));
        if self.function.ty(a) == Type::Reference {
            let same = compare(self, Op::Java(Java::Same), a, b);
            return compare(self, Op::Compare(Relation::Equal, test == Test::Eq), same, zero);
        }
        if let Some(last) = self.function.blocks[self.block].body.last()
            && let Op::Order(order) = last.op
            && last.results == [a]
            && b == zero
        {
            (a, b, nan) = (last.args[0], last.args[1], order);
        }
        // Which way round an inequality is asked decides on which side a NaN falls.
        let is_turned = nan < 0 || nan == 0 && matches!(test, Test::Le | Test::Lt);
        let (relation, holds, a, b) = match (test, is_turned) {
            (Test::Eq | Test::Ne, _) => (Relation::Equal, test == Test::Ne, a, b),
            (Test::Lt | Test::Ge, false) => (Relation::Less, test == Test::Ge, a, b),
            (Test::Le | Test::Gt, false) => (Relation::AtMost, test == Test::Gt, a, b),
            (Test::Lt | Test::Ge, true) => (Relation::AtMost, test == Test::Lt, b, a),
            (Test::Le | Test::Gt, true) => (Relation::Less, test == Test::Le, b, a),
        };
        compare(self, Op::Compare(relation, holds), a, b)
    }

    fn end(&mut self, exit: Exit, args: Vec<Value>, successors: &[usize]) -> Result<()> {
        let edges = successors.iter().map(|&to| self.edge(to)).collect::<Result<_>>()?;
        self.function.blocks[self.block].end = End { exit, args, edges, at: self.at };
        Ok(())
    }

    /// The first edge to a block decides its frame. Where ways meet, each value is a parameter.
    fn edge(&mut self, number: usize) -> Result<Edge> {
        let (target, locals) = (&self.blocks[number], self.code.locals);
        let is_meeting = target.predecessors > 1;
        if self.entries[number].is_none() {
            let (block, mut frame) = (self.function.block(), self.frame.clone());
            for (slot, held) in frame.iter_mut().enumerate() {
                match *held {
                    _ if slot < locals && !target.live[slot] => *held = Slot::Empty,
                    Slot::Value(value) if is_meeting => {
                        let param = self.function.param(block, self.function.ty(value));
                        self.name(param, slot, target.instructions.start);
                        *held = Slot::Value(param);
                    }
                    _ => {}
                }
            }
            self.entries[number] = Some((block, frame));
            self.work.push(number);
        }
        let (to, wanted) = self.entries[number].as_ref().expect("it has just been made");
        let mut args = Vec::new();
        if wanted.len() != self.frame.len() {
            return Err(confused());
        }
        for pair in wanted.iter().zip(&self.frame).filter(|_| is_meeting) {
            match pair {
                (&Slot::Value(a), &Slot::Value(b))
                    if self.function.ty(a) == self.function.ty(b) =>
                {
                    args.push(b)
                }
                (Slot::Empty, _) => {}
                (a, b) if a == b => {}
                (a, b) => {
                    self.leaks_this |= *a == Slot::This || *b == Slot::This;
                    return Err(confused());
                }
            }
        }
        Ok(Edge { to: *to, args })
    }

    fn emit(&mut self, op: Op, args: Vec<Value>, result: Option<Type>) -> Vec<Value> {
        self.function.push(self.block, op, args, result.as_slice(), self.at)
    }

    fn assign(&mut self, slot: usize, value: Value, index: usize) {
        self.frame[slot] = Slot::Value(value);
        self.name(value, slot, index + 1);
    }

    fn name(&mut self, value: Value, slot: usize, index: usize) {
        let Some((offset, _)) = self.code.instructions.get(index) else { return };
        let variables = self.code.variables.get(&slot).map_or(&[][..], Vec::as_slice);
        let variable = variables.iter().find(|it| (it.scope.start..=it.scope.end).contains(offset));
        let name: Option<&Rc<str>> = variable.map(|it| &it.name);
        self.function.name(value, name);
    }

    fn site(&mut self, index: usize) -> Site {
        let (lines, offset) = (&self.code.lines, self.code.instructions[index].0);
        let line = lines[..lines.partition_point(|it| it.0 <= offset)].last().map_or(0, |it| it.1);
        let wrapper = if let Catch::Wrapped(class) = self.catches[index] { class } else { "" };
        let method = self.sites.methods.len() - 1;
        let add = || self.sites.all.push(SiteData { method, line, wrapper, caller: None });
        *self.known_sites.entry((line, wrapper)).or_insert_with(add)
    }

    fn push(&mut self, value: Value) {
        self.frame.push(Slot::Value(value));
        self.frame.extend(self.function.ty(value).is_wide().then_some(Slot::Empty));
    }

    fn top(&self, depth: usize) -> Result<Slot> {
        self.frame[self.code.locals + 1..].iter().rev().nth(depth).copied().ok_or_else(confused)
    }

    fn take(&mut self, words: usize) -> Result<Vec<Slot>> {
        let start = self.frame.len().checked_sub(words).filter(|&it| it > self.code.locals);
        Ok(self.frame.split_off(start.ok_or_else(confused)?))
    }

    fn pop(&mut self, ty: Type) -> Result<Value> {
        match self.take(1 + usize::from(ty.is_wide()))?[0] {
            Slot::Value(value) if self.function.ty(value) == ty => Ok(value),
            other => {
                self.leaks_this |= other == Slot::This;
                Err(confused())
            }
        }
    }

    fn pop_all(&mut self, types: &[Type]) -> Result<Vec<Value>> {
        let mut values = types.iter().rev().map(|&ty| self.pop(ty)).collect::<Result<Vec<_>>>()?;
        values.reverse();
        Ok(values)
    }
}
