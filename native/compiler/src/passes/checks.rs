//! Removes the checks that can never fail, and hoists to the host those that a call's numbers decide.

use super::ranges::{ANY, Ranges};
use crate::guard::{Demand, Guard, Node, Operator};
use crate::ir::cfg::Cfg;
use crate::ir::*;
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

/// The host works these out for each call.
const MOST_DEMANDS: usize = 512;

fn demand(
    ranges: &mut Ranges,
    function: &Function,
    block: Block,
    check: &Instruction,
) -> Option<Demand> {
    let Op::Check(kind) = check.op else { return None };
    let value =
        (function.ty(check.args[0]) == Type::Int).then(|| ranges.at(check.args[0], block))?;
    match kind {
        Check::Index => Some(Demand::Within(value, ranges.own(check.args[1]))),
        Check::Divisor => Some(Demand::AtLeast(value, 1)),
        Check::Size => Some(Demand::AtLeast(value, 0)),
        Check::Share(_) => None,
    }
}

/// Gives whether it has removed any.
pub fn remove_certain(function: &mut Function, inputs: &Inputs) -> bool {
    let cfg = Cfg::of(function);
    let (mut ranges, mut certain) = (Ranges::of(function, &cfg, inputs), FxHashSet::default());
    for (block, data) in function.blocks.iter_enumerated() {
        for (index, check) in
            data.body.iter().enumerate().filter(|it| matches!(it.1.op, Op::Check(_)))
        {
            let (value, is_index) = (check.args[0], check.op == Op::Check(Check::Index));
            let is_tested = |operator, other: &dyn Fn(Value) -> bool| {
                ranges.facts_at(value, block).iter().any(|it| it.1 == operator && other(it.2))
            };
            let is_not_zero = check.op == Op::Check(Check::Divisor)
                && (function.bits(value).is_some_and(|it| it != 0)
                    || is_tested(Operator::Except, &|it| function.bits(it) == Some(0)));
            let is_below = is_index
                && (is_tested(Operator::Below, &|it| it == check.args[1])
                    || is_own_id(&ranges, &check.args));
            let holds = demand(&mut ranges, function, block, check)
                .is_some_and(|it| ranges.always.holds(it));
            if holds || is_not_zero || is_below && ranges.certain(value, block).0 >= 0 {
                certain.insert((block, index));
            }
        }
    }
    remove(function, &certain);
    !certain.is_empty()
}

/// Whether an index and a length are an item's id and the size of that dimension.
fn is_own_id(ranges: &Ranges, args: &[Value]) -> bool {
    let (Some((_, id)), Some((_, size))) =
        (ranges.definitions[args[0]], ranges.definitions[args[1]])
    else {
        return false;
    };
    (&id.op, &size.op) == (&Op::Query(Query::LocalId), &Op::Query(Query::LocalSize))
        && id.args == size.args
}

fn remove(function: &mut Function, places: &FxHashSet<(Block, usize)>) {
    for (block, data) in function.blocks.iter_mut_enumerated() {
        let mut indices = 0..;
        data.body.retain(|_| indices.next().is_some_and(|index| !places.contains(&(block, index))));
    }
}

/// Gives the kernel without the checks that it adds to the guard, unless there are none.
pub fn hoist(program: &Program, guard: &mut Guard) -> Option<Function> {
    let function = &program.functions[program.kernel()];
    let cfg = Cfg::of(function);
    let mut ranges = Ranges::of(function, &cfg, &program.inputs);
    let (mut demands, mut hoisted, mut divisors) =
        (IndexSet::new(), FxHashSet::default(), Vec::new());
    let (mut indices, settings) = (Vec::new(), ranges.settings());
    for (block, data) in function.blocks.iter_enumerated() {
        for (index, instruction) in data.body.iter().enumerate() {
            let Some(demand) = demand(&mut ranges, function, block, instruction) else { continue };
            let is_decided = match demand {
                Demand::Within(index, length) => {
                    ranges.bounds(index) == (true, true) && ranges.bounds(length).0
                }
                Demand::AtLeast(node, _) | Demand::NoOverflow(node) => ranges.bounds(node).0,
            };
            if is_decided && demands.len() < MOST_DEMANDS {
                demands.insert((demand, ranges.conditions(&settings, block)));
                hoisted.insert((block, index));
                match instruction.op {
                    Op::Check(Check::Index) => indices.push(instruction.args[0]),
                    Op::Check(Check::Divisor) => divisors.push((block, index, instruction.args[0])),
                    _ => {}
                }
            }
        }
    }
    let exact = exact_arithmetic(&mut ranges, indices, &mut demands);
    let mut export = Export { ranges: &ranges, guard, known: FxHashMap::default() };
    for (demand, conditions) in demands {
        let demand = match demand {
            Demand::Within(index, length) => {
                Demand::Within(export.node(index), export.node(length))
            }
            Demand::AtLeast(node, least) => Demand::AtLeast(export.node(node), least),
            Demand::NoOverflow(node) => Demand::NoOverflow(export.node(node)),
        };
        let conditions = conditions.into_iter().map(|it| export.node(it)).collect();
        export.guard.demands.push((demand, conditions));
    }
    let mut proven = (!hoisted.is_empty()).then(|| function.clone())?;
    for (block, data) in proven.blocks.iter_mut_enumerated() {
        for (index, instruction) in data.body.iter_mut().enumerate() {
            let Op::Arithmetic(op) = instruction.op else { continue };
            let is_positive = |&(home, at, divisor): &(Block, usize, Value)| {
                divisor == instruction.args[1]
                    && cfg.dominates(home, block)
                    && (home != block || at < index)
            };
            let divides =
                matches!(op, Arithmetic::Div | Arithmetic::Rem) && divisors.iter().any(is_positive);
            if divides || exact.contains(&instruction.results[0]) {
                instruction.op = Op::Exact(op);
            }
        }
    }
    remove(&mut proven, &hoisted);
    Some(proven)
}

/// The sums and products that make up some indices. If the guard rules out their overflow, the driver
/// can step through memory as it does for C.
fn exact_arithmetic(
    ranges: &mut Ranges,
    mut work: Vec<Value>,
    demands: &mut IndexSet<(Demand, Vec<u32>)>,
) -> FxHashSet<Value> {
    let (mut exact, mut seen) = (FxHashSet::default(), FxHashSet::default());
    while let Some(value) = work.pop() {
        let node = ranges.own(value);
        if !seen.insert(value) || ranges.bounds(node) != (true, true) {
            continue;
        }
        match ranges.definitions[value] {
            Some((
                _,
                Instruction {
                    op: Op::Arithmetic(Arithmetic::Add | Arithmetic::Sub | Arithmetic::Mul),
                    args,
                    ..
                },
            )) => {
                demands.insert((Demand::NoOverflow(node), Vec::new()));
                exact.insert(value);
                work.extend(args);
            }
            None if matches!(ranges.nodes[node as usize], Node::Counter { .. }) => {
                work.extend(ranges.brought_back(value))
            }
            _ => {}
        }
    }
    exact
}

/// Copies to a guard the nodes that it needs.
pub struct Export<'a, 'f> {
    pub ranges: &'a Ranges<'f>,
    pub guard: &'a mut Guard,
    pub known: FxHashMap<u32, u32>,
}

impl Export<'_, '_> {
    pub fn span(&mut self, input: usize, nodes: Vec<(u32, bool)>) {
        let nodes = nodes
            .into_iter()
            .collect::<IndexSet<_>>()
            .into_iter()
            .map(|(node, is_written)| (self.node(node), is_written))
            .collect();
        self.guard.spans.push((input as u32, nodes));
    }

    pub fn node(&mut self, index: u32) -> u32 {
        if let Some(&known) = self.known.get(&index) {
            return known;
        }
        let node = match self.ranges.nodes[index as usize] {
            _ if index == ANY => Node::Any,
            Node::Binary(operator, a, b) => Node::Binary(operator, self.node(a), self.node(b)),
            Node::Counter { start, limit, step, multiplies } => Node::Counter {
                start: self.node(start),
                limit: self.node(limit),
                step: self.node(step),
                multiplies,
            },
            Node::Whole { number, divisor, quotient, remainder } => Node::Whole {
                number: self.node(number),
                divisor: self.node(divisor),
                quotient: self.node(quotient),
                remainder: self.node(remainder),
            },
            Node::Grouped { sum, size, dimension } => {
                Node::Grouped { sum: self.node(sum), size: size.map(|it| self.node(it)), dimension }
            }
            leaf => leaf,
        };
        self.guard.nodes.push(node);
        self.known.insert(index, self.guard.nodes.len() as u32 - 1);
        self.guard.nodes.len() as u32 - 1
    }
}
