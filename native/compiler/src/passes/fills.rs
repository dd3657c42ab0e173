//! Finds the stores that may write a whole array, so that its old contents need not go up.

use super::checks::Export;
use super::ranges::Ranges;
use crate::guard::{Fill, Guard};
use crate::ir::cfg::{Cfg, post_dominators};
use crate::ir::*;

/// The kernel is one that cannot fail, or else what it has found does not count.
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
            let ids = ids_in(function, &ranges, store.args[1])
                .filter(|ids| limited.iter().all(|it| ids.contains(it)));
            if let (Source::Input(input), Some(ids)) = (function.values[store.args[0]].source, ids)
            {
                let ids: Vec<_> = ids.into_iter().map(|it| ranges.at(it, block)).collect();
                found.push((input as u32, ranges.at(store.args[1], block), ids));
            }
        }
        next = match data.end.args.first().and_then(|&it| ranges.definitions[it]) {
            Some((_, Instruction { op: Op::Compare(Relation::Less, holds), args, .. }))
                if data.end.exit == Exit::Branch
                    && dimension(function, &ranges, args[0]).is_some()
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
    let mut export = Export { ranges: &ranges, guard, known: Default::default() };
    for (input, index, ids) in found {
        let fill = Fill {
            input,
            index: export.node(index),
            ids: ids.into_iter().map(|it| export.node(it)).collect(),
        };
        export.guard.fills.push(fill);
    }
}

fn is_fixed(function: &Function, value: Value) -> bool {
    function.values[value].source != Source::Computed
}

fn dimension(function: &Function, ranges: &Ranges, value: Value) -> Option<i64> {
    let (_, id) = ranges.definitions[value].filter(|it| it.1.op == Op::Query(Query::GlobalId))?;
    function.bits(id.args[0])
}

/// The ids in an index of the form `x`, or `y * width + x`.
fn ids_in(function: &Function, ranges: &Ranges, index: Value) -> Option<Vec<Value>> {
    let operands = |value: Value, op: Arithmetic| {
        let args = ranges.definitions[value]
            .filter(|it| it.1.op == Op::Arithmetic(op))
            .map(|it| &it.1.args);
        args.into_iter().flat_map(|it| [(it[0], it[1]), (it[1], it[0])])
    };
    let is_id = |value, wanted| dimension(function, ranges, value) == Some(wanted);
    if is_id(index, 0) {
        return Some(vec![index]);
    }
    operands(index, Arithmetic::Add).filter(|it| is_id(it.1, 0)).find_map(|(row, x)| {
        operands(row, Arithmetic::Mul)
            .find(|it| is_id(it.0, 1) && is_fixed(function, it.1))
            .map(|it| vec![x, it.0])
    })
}
