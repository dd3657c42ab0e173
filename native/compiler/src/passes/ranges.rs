//! Describes each int by a [`Node`], from how it is made and from the branches that lead to its use.

use crate::guard::{Evaluator, Node, Operator};
use crate::ir::cfg::Cfg;
use crate::ir::*;
use crate::protocol::Role;
use index_vec::IndexVec;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How many of the conditions on one value are kept.
const MOST_FACTS: usize = 32;

pub const ANY: u32 = 0;

pub struct Ranges<'f> {
    function: &'f Function,
    cfg: &'f Cfg,
    inputs: &'f Inputs,
    pub definitions: IndexVec<Value, Option<(Block, &'f Instruction)>>,
    params: FxHashMap<Value, (Block, usize)>,
    /// What holds of a value in the blocks that some block dominates.
    facts: FxHashMap<Value, Vec<(Block, Operator, Value)>>,
    /// The quotients and remainders of each value.
    divisions: FxHashMap<Value, Vec<&'f Instruction>>,
    own: FxHashMap<Value, u32>,
    /// With the value's own node, which is not known yet while its loop is being described.
    refined: FxHashMap<(Value, Block, u32), u32>,
    pub nodes: IndexSet<Node, FxBuildHasher>,
    /// What holds in every call.
    pub always: Evaluator<'static>,
    /// For each node, whether a call's numbers bound it from below, and from above.
    bounds: Vec<(bool, bool)>,
}

impl<'f> Ranges<'f> {
    pub fn of(function: &'f Function, cfg: &'f Cfg, inputs: &'f Inputs) -> Self {
        let mut this = Self {
            function,
            cfg,
            inputs,
            definitions: function.definitions(),
            params: FxHashMap::default(),
            facts: FxHashMap::default(),
            divisions: FxHashMap::default(),
            own: FxHashMap::default(),
            refined: FxHashMap::default(),
            nodes: IndexSet::default(),
            always: Evaluator::new(None),
            bounds: Vec::new(),
        };
        this.node(Node::Any);
        for &block in &cfg.order {
            let data = &function.blocks[block];
            this.params
                .extend(data.params.iter().zip(0..).map(|(&it, index)| (it, (block, index))));
            for it in data
                .body
                .iter()
                .filter(|it| matches!(it.op, Op::Arithmetic(Arithmetic::Div | Arithmetic::Rem)))
            {
                this.divisions.entry(it.args[0]).or_default().push(it);
            }
            if data.end.exit == Exit::Branch {
                this.note_branch(&data.end);
            }
        }
        this
    }

    fn note_branch(&mut self, end: &End) {
        let Some((_, &Instruction { op: Op::Compare(relation, holds), ref args, .. })) =
            self.definitions[end.args[0]]
        else {
            return;
        };
        for (edge, truth) in end.edges.iter().zip([holds, !holds]) {
            use Operator::*;
            let said: &[_] = match (relation, truth) {
                (Relation::Equal, true) => &[(AtMost, AtLeast), (AtLeast, AtMost)],
                (Relation::Equal, false) => &[(Except, Except)],
                (Relation::Less, true) => &[(Below, Above)],
                (Relation::Less, false) => &[(AtLeast, AtMost)],
                (Relation::AtMost, true) => &[(AtMost, AtLeast)],
                (Relation::AtMost, false) => &[(Above, Below)],
            };
            let is_only_way =
                self.cfg.incoming[edge.to].len() == 1 && self.function.ty(args[0]) == Type::Int;
            for &(first, second) in said.iter().filter(|_| is_only_way) {
                for (value, operator, other) in
                    [(args[0], first, args[1]), (args[1], second, args[0])]
                {
                    let facts = self.facts.entry(value).or_default();
                    if facts.len() < MOST_FACTS && self.function.bits(value).is_none() {
                        facts.push((edge.to, operator, other));
                    }
                }
            }
        }
    }

    /// The conditions on a value that hold in a block.
    pub fn facts_at(&self, value: Value, block: Block) -> Vec<(Block, Operator, Value)> {
        self.facts
            .get(&value)
            .into_iter()
            .flatten()
            .filter(|it| self.cfg.dominates(it.0, block))
            .copied()
            .collect()
    }

    /// The arguments that are compared with constants, as one that chooses among a kernel's jobs is.
    pub fn settings(&self) -> Vec<Value> {
        let is_setting = |&value: &Value| {
            matches!(self.function.values[value].source, Source::Input(_))
                && self.facts[&value].iter().any(|it| self.function.bits(it.2).is_some())
        };
        let mut found: Vec<_> = self.facts.keys().copied().filter(is_setting).collect();
        found.sort();
        found
    }

    /// Those of the settings that are tested on the way to a block, as they are there.
    pub fn conditions(&mut self, settings: &[Value], block: Block) -> Vec<u32> {
        let mut tested = settings.to_vec();
        tested.retain(|&it| !self.facts_at(it, block).is_empty());
        tested.into_iter().map(|it| self.at(it, block)).collect()
    }

    pub fn certain(&mut self, value: Value, block: Block) -> (i64, i64) {
        let node = self.at(value, block) as usize;
        (self.always.ranges[node].low, self.always.ranges[node].high)
    }

    /// Whether a call's numbers bound the node from below, and from above.
    pub fn bounds(&self, node: u32) -> (bool, bool) {
        self.bounds[node as usize]
    }

    /// A value where a block uses it.
    pub fn at(&mut self, value: Value, block: Block) -> u32 {
        let own = self.own(value);
        if !self.facts.contains_key(&value) && !self.divisions.contains_key(&value) {
            return own;
        }
        if let Some(&known) = self.refined.get(&(value, block, own)) {
            return known;
        }
        self.refined.insert((value, block, own), own);
        let mut node = self.refine(own, value, block);
        let divisions: Vec<_> =
            self.divisions.get(&value).into_iter().flatten().take(4).copied().collect();
        for division in divisions.iter().filter(|it| it.op == Op::Arithmetic(Arithmetic::Div)) {
            let partner =
                divisions.iter().find(|it| it.op != division.op && it.args == division.args);
            let parts = [Some(division), partner].map(|it| {
                it.map(|it| it.results[0]).filter(|&it| !self.facts_at(it, block).is_empty())
            });
            if parts.iter().any(Option::is_some) && self.is_defined(division.args[1], block) {
                let divisor = self.own(division.args[1]);
                let [quotient, remainder] = [(parts[0], Operator::Div), (parts[1], Operator::Rem)]
                    .map(|(part, operator)| match part {
                        Some(part) => self.at(part, block),
                        None => self.node(Node::Binary(operator, node, divisor)),
                    });
                node = self.node(Node::Whole { number: node, divisor, quotient, remainder });
            }
        }
        self.refined.insert((value, block, own), node);
        node
    }

    fn is_defined(&self, value: Value, block: Block) -> bool {
        let home =
            self.definitions[value].map(|it| it.0).or(self.params.get(&value).map(|it| it.0));
        home.is_none_or(|home| self.cfg.dominates(home, block))
    }

    fn refine(&mut self, mut node: u32, value: Value, block: Block) -> u32 {
        for (from, operator, other) in self.facts_at(value, block) {
            // Where the branch stands, so that this very condition does not come up again.
            let other = self.at(other, self.cfg.incoming[from][0].0);
            if other != ANY || matches!(operator, Operator::Below | Operator::Above) {
                node = self.node(Node::Binary(operator, node, other));
            }
        }
        node
    }

    /// A value wherever it is used. One that depends on itself finds that it can be anything.
    pub fn own(&mut self, value: Value) -> u32 {
        if let Some(&known) = self.own.get(&value) {
            return known;
        }
        self.own.insert(value, ANY);
        let node = match (self.function.values[value].source, self.definitions[value]) {
            _ if self.function.ty(value) != Type::Int => ANY,
            (Source::Constant(bits), _) => self.node(Node::Constant(bits as i32)),
            (Source::Input(index), _) => match self.inputs.0[index].0.role {
                Role::Length => self.node(Node::Length(index as u32)),
                Role::Number => self.node(Node::Input(index as u32)),
                _ => ANY,
            },
            (_, Some((block, instruction))) => self.result(block, instruction),
            _ => self.parameter(value),
        };
        self.own.insert(value, node);
        node
    }

    fn result(&mut self, block: Block, instruction: &Instruction) -> u32 {
        let (args, zero) = (&instruction.args, self.node(Node::Constant(0)));
        let operator = match instruction.op {
            Op::Query(query) => {
                let dimension = self.function.bits(args[0]).filter(|it| (0..3).contains(it));
                return dimension.map_or(ANY, |it| self.node(Node::Query(query, it as u8)));
            }
            Op::Select => {
                let (a, b) = (self.at(args[1], block), self.at(args[2], block));
                return self.node(Node::Binary(Operator::Either, a, b));
            }
            Op::Arithmetic(op @ (Arithmetic::Neg | Arithmetic::Abs)) => {
                let operand = self.at(args[0], block);
                let negated = self.node(Node::Binary(Operator::Sub, zero, operand));
                return if op == Arithmetic::Neg {
                    negated
                } else {
                    self.node(Node::Binary(Operator::Abs, operand, negated))
                };
            }
            Op::Arithmetic(Arithmetic::Add) => Operator::Add,
            Op::Arithmetic(Arithmetic::Sub) => Operator::Sub,
            Op::Arithmetic(Arithmetic::Mul) => Operator::Mul,
            Op::Arithmetic(Arithmetic::Div) => Operator::Div,
            Op::Arithmetic(Arithmetic::Rem) => Operator::Rem,
            Op::Arithmetic(Arithmetic::And) => Operator::And,
            Op::Arithmetic(Arithmetic::Shl) => Operator::Shl,
            Op::Arithmetic(Arithmetic::Shr) => Operator::Shr,
            Op::Arithmetic(Arithmetic::Ushr) => Operator::Ushr,
            Op::Arithmetic(Arithmetic::Min) => Operator::Min,
            Op::Arithmetic(Arithmetic::Max) => Operator::Max,
            _ => return ANY,
        };
        let (a, b) = (self.at(args[0], block), self.at(args[1], block));
        let sum = self.node(Node::Binary(operator, a, b));
        let Some((dimension, size)) = self.grouped(instruction.results[0]) else { return sum };
        let size = size.map(|it| self.at(it, block));
        self.node(Node::Grouped { sum, size, dimension })
    }

    /// The dimension for which a value is the answer to a query.
    pub fn dimension(&self, value: Value, query: Query) -> Option<u8> {
        let (_, asked) = self.definitions[value].filter(|it| it.1.op == Op::Query(query))?;
        self.function.bits(asked.args[0]).filter(|it| (0..3).contains(it)).map(|it| it as u8)
    }

    /// For `groupId * size + localId`: the dimension, and the size unless that is `localSize`.
    pub fn grouped(&self, value: Value) -> Option<(u8, Option<Value>)> {
        let operands = |value: Value, op: Arithmetic| {
            let made = self.definitions[value].filter(|it| it.1.op == Op::Arithmetic(op));
            made.into_iter().flat_map(|(_, it)| [0, 1].map(|at| (it.args[at], it.args[1 - at])))
        };
        operands(value, Arithmetic::Add).find_map(|(start, local)| {
            let dimension = self.dimension(local, Query::LocalId)?;
            let is = |value, query| self.dimension(value, query) == Some(dimension);
            let (_, size) = operands(start, Arithmetic::Mul).find(|it| is(it.0, Query::GroupId))?;
            Some((dimension, Some(size).filter(|&it| !is(it, Query::LocalSize))))
        })
    }

    fn parameter(&mut self, param: Value) -> u32 {
        let Some(&(block, index)) = self.params.get(&param) else { return ANY };
        let given = |&(from, edge): &(Block, usize)| {
            (from, self.function.blocks[from].end.edges[edge].args[index])
        };
        let (back, forward): (Vec<_>, Vec<_>) = self.cfg.incoming[block]
            .iter()
            .map(given)
            .partition(|it| self.cfg.goes_back(it.0, block));
        let starts: Vec<_> = forward.iter().map(|it| self.at(it.1, it.0)).collect();
        let Some(start) = starts.into_iter().reduce(|a, b| self.either(a, b)) else { return ANY };
        let mut again = back.into_iter().filter(|it| it.1 != param);
        match (again.next(), again.next()) {
            (None, _) => start,
            (Some((from, next)), None) => {
                self.counter(param, start, next, from).unwrap_or_else(|| {
                    let next = self.at(next, from);
                    self.either(start, next)
                })
            }
            _ => ANY,
        }
    }

    /// What the edges back to a loop's header bring for its variable.
    pub fn brought_back(&self, variable: Value) -> Vec<Value> {
        let (block, index) = self.params[&variable];
        let back = self.cfg.incoming[block].iter().filter(|it| self.cfg.goes_back(it.0, block));
        back.map(|&(from, edge)| self.function.blocks[from].end.edges[edge].args[index]).collect()
    }

    /// `next` is what the loop's last block brings back for its variable.
    fn counter(&mut self, variable: Value, start: u32, next: Value, last: Block) -> Option<u32> {
        let (block, Instruction { op: Op::Arithmetic(op), args, .. }) = self.definitions[next]?
        else {
            return None;
        };
        let commutes = matches!(op, Arithmetic::Add | Arithmetic::Mul);
        let other = if args[0] == variable {
            *args.get(1)?
        } else {
            (commutes && args[1] == variable).then_some(args[0])?
        };
        let (mut step, zero) = (self.at(other, block), self.node(Node::Constant(0)));
        let is_positive = self.always.ranges[step as usize].low > 0;
        match op {
            Arithmetic::Add | Arithmetic::Mul => {}
            Arithmetic::Sub => step = self.node(Node::Binary(Operator::Sub, zero, step)),
            Arithmetic::Shl => {
                let one = self.node(Node::Constant(1));
                step = self.node(Node::Binary(Operator::Shl, one, step));
            }
            Arithmetic::Shr => return Some(self.either(start, zero)),
            Arithmetic::Div if is_positive => return Some(self.either(start, zero)),
            _ => return None,
        }
        let multiplies = matches!(op, Arithmetic::Mul | Arithmetic::Shl);
        let limit = self.refine(ANY, variable, last);
        if limit != ANY || multiplies {
            return Some(self.node(Node::Counter { start, limit, step, multiplies }));
        }
        // The test comes after the step, so the variable is always a start or has passed it.
        let passed = self.refine(ANY, next, last);
        let seen = self.either(start, passed);
        let counted = self.node(Node::Counter { start, limit: seen, step, multiplies });
        let rising = self.node(Node::Binary(Operator::AtMost, counted, seen));
        Some(self.node(Node::Binary(Operator::AtLeast, rising, seen)))
    }

    fn either(&mut self, a: u32, b: u32) -> u32 {
        if a == b { a } else { self.node(Node::Binary(Operator::Either, a, b)) }
    }

    fn node(&mut self, node: Node) -> u32 {
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.always.add(node);
            self.bounds.push(self.bounds_of(node));
        }
        index as u32
    }

    fn bounds_of(&self, node: Node) -> (bool, bool) {
        use Operator::*;
        match node {
            Node::Any => (false, false),
            Node::Constant(_) | Node::Input(_) | Node::Length(_) | Node::Query(..) => (true, true),
            Node::Whole { number, .. } | Node::Grouped { sum: number, .. } => self.bounds(number),
            Node::Counter { start, limit, step, .. } => {
                let (limit, is_known) = (
                    self.bounds(limit),
                    self.bounds(start) == (true, true) && self.bounds(step) == (true, true),
                );
                let is_bounded = is_known && (limit.0 || limit.1);
                (is_bounded, is_bounded)
            }
            Node::Binary(operator, a, b) => {
                let (a, b) = (self.bounds(a), self.bounds(b));
                let both = |it: bool| (it, it);
                match operator {
                    Add | Sub | Mul | Shl | Div | Shr | Abs => both(a.0 && a.1 && b.0 && b.1),
                    Ushr => both(b.0 && b.1),
                    Rem => both(a.0 && b.0 && b.1),
                    And => both(a.0 && a.1 || b.0 && b.1),
                    Either => (a.0 && b.0, a.1 && b.1),
                    Min => (a.0 && b.0, a.1 || b.1),
                    Max => (a.0 || b.0, a.1 && b.1),
                    Below | AtMost => (a.0, a.1 || b.1),
                    Above | AtLeast => (a.0 || b.0, a.1),
                    Except => a,
                }
            }
        }
    }
}
