//! Finds the stores that may leave no gap in an array. What they write comes back as it is, and if
//! that is all of the array, its old contents need not go up.

use super::checks::Export;
use super::ranges::Ranges;
use crate::guard::{Fill, Guard};
use crate::ir::cfg::{Cfg, post_dominators};
use crate::ir::*;
use rustc_hash::FxHashSet;

/// How many operators deep an index is taken apart.
const DEPTH: usize = 8;

/// What it finds counts only for a call in which no item fails.
pub fn find(program: &Program, guard: &mut Guard) {
    let function = &program.functions[program.kernel()];
    let (cfg, meetings) = (Cfg::of(function), post_dominators(function));
    let (mut ranges, mut limited, mut found) =
        (Ranges::of(function, &cfg, &program.inputs), Vec::new(), Vec::new());
    let mut next = Some(ENTRY);
    // Each item comes to these blocks, unless one of its ids has failed a comparison with a limit.
    while let Some(block) = next {
        let data = &function.blocks[block];
        for store in data.body.iter().filter(|it| it.op == Op::Store(Access::Element)) {
            let Source::Input(input) = function.values[store.args[0]].source else { continue };
            let mut others = Vec::new();
            let terms = terms(&ranges, store.args[1], DEPTH, &mut others);
            let dimensions: FxHashSet<_> =
                terms.iter().map(|it| dimension(&ranges, it.0)).collect();
            let is_term = |id: &Value| terms.iter().any(|it| it.0 == *id);
            if dimensions.len() == terms.len() && limited.iter().all(is_term) {
                found.push((input as u32, block, terms, others));
            }
        }
        next = match data.end.args.first().and_then(|&it| ranges.definitions[it]) {
            Some((_, Instruction { op: Op::Compare(Relation::Less, holds), args, .. }))
                if data.end.exit == Exit::Branch
                    && dimension(&ranges, args[0]).is_some()
                    && is_fixed(function, args[1]) =>
            {
                limited.push(args[0]);
                Some(data.end.edges[usize::from(!holds)].to)
                    .filter(|&it| cfg.incoming[it].len() == 1 && !cfg.goes_back(block, it))
            }
            _ => meetings[block].filter(|&it| !cfg.goes_back(block, it)),
        };
        // Any other condition on an id would make its range claim too much.
        next = next.filter(|&to| {
            limited
                .iter()
                .all(|&id| ranges.facts_at(id, to).iter().all(|it| is_fixed(function, it.2)))
        });
    }
    for (input, block, terms, others) in found {
        let mut node = |value: Value| {
            let node = ranges.at(value, block);
            Export { ranges: &ranges, guard, known: Default::default() }.node(node)
        };
        let others = others.into_iter().map(&mut node).collect();
        let term = |(id, factors): Term| (node(id), factors.into_iter().map(&mut node).collect());
        let terms = terms.into_iter().map(term).collect();
        guard.fills.push(Fill { input, terms, others });
    }
}

fn is_fixed(function: &Function, value: Value) -> bool {
    function.values[value].source != Source::Computed
}

/// That of a value which counts the items of one dimension.
fn dimension(ranges: &Ranges, value: Value) -> Option<u8> {
    let grouped = || ranges.grouped(value).filter(|it| it.1.is_none()).map(|it| it.0);
    ranges.dimension(value, Query::GlobalId).or_else(grouped)
}

/// An id and its factors.
type Term = (Value, Vec<Value>);

/// Takes an index apart, such as `(z * height + y) * width + x + 1`. All that is no id goes to `others`.
fn terms(ranges: &Ranges, value: Value, depth: usize, others: &mut Vec<Value>) -> Vec<Term> {
    use Arithmetic::{Add, Mul, Sub};
    if dimension(ranges, value).is_some() {
        return vec![(value, Vec::new())];
    }
    let made = ranges.definitions[value].filter(|_| depth > 0);
    let Some((_, Instruction { op: Op::Arithmetic(op @ (Add | Sub | Mul)), args, .. })) = made
    else {
        others.push(value);
        return Vec::new();
    };
    let mut both = [0, 1].map(|side| terms(ranges, args[side], depth - 1, others));
    for side in (0..2).filter(|_| *op == Mul) {
        both[side].iter_mut().for_each(|it| it.1.push(args[1 - side]));
    }
    both.concat()
}
