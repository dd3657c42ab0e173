//! Finds out whether all the items of a work-group are certain to reach the same barriers.

use super::locals;
use crate::ir::cfg::{Cfg, Loop, post_dominators};
use crate::ir::*;
use fixedbitset::FixedBitSet;

pub fn are_in(function: &Function) -> bool {
    function.instructions().any(|it| it.op == Op::Barrier || locals::is_made_by(function, it))
}

/// The headers of the loops that hold a barrier, but may go round without reaching one.
pub fn loops_that_may_skip_them(function: &Function) -> Vec<Block> {
    let cfg = Cfg::of(function);
    let waits = |it: &Block| function.blocks[*it].body.iter().any(|it| it.op == Op::Barrier);
    let may_skip = |cycle: &Loop| {
        let waiting: Vec<_> = cycle.body.ones().map(Block::new).filter(waits).collect();
        let sources = cfg.incoming[cycle.header].iter().map(|it| it.0);
        let mut lasts = sources.filter(|&it| cfg.goes_back(it, cycle.header));
        !waiting.is_empty() && lasts.any(|last| !waiting.iter().any(|&it| cfg.dominates(it, last)))
    };
    cfg.loops().filter(may_skip).map(|it| it.header).collect()
}

/// It does not count failures, which can strike any one item.
pub fn are_uniform(function: &Function) -> bool {
    let partial = partial_blocks(function);
    partial.ones().all(|block| function.blocks[block].body.iter().all(|it| it.op != Op::Barrier))
}

/// Those that only some items of a work-group may run.
pub fn partial_blocks(function: &Function) -> FixedBitSet {
    let (cfg, meetings) = (Cfg::of(function), post_dominators(function));
    let mut varies = FixedBitSet::with_capacity(function.values.len());
    // The blocks that only some items may run, and those whose branch has been found to vary.
    let (mut is_partial, mut is_done) =
        (FixedBitSet::with_capacity(function.blocks.len()), Vec::new());
    loop {
        let before = varies.count_ones(..) + is_done.len();
        for &block in &cfg.order {
            let data = &function.blocks[block];
            for Instruction { op, args, results, .. } in &data.body {
                let is_own =
                    !op.is_pure() || matches!(op, Op::Query(Query::GlobalId | Query::LocalId));
                if is_own || args.iter().any(|it| varies.contains(it.index())) {
                    varies.extend(results.iter().map(|it| it.index()));
                }
            }
            for edge in &data.end.edges {
                for (param, arg) in function.blocks[edge.to].params.iter().zip(&edge.args) {
                    varies.set(
                        param.index(),
                        varies.contains(param.index()) || varies.contains(arg.index()),
                    );
                }
            }
            if data.end.edges.len() < 2
                || !varies.contains(data.end.args[0].index())
                || is_done.contains(&block)
            {
                continue;
            }
            is_done.push(block);
            let (mut work, mut seen) =
                (vec![block], FixedBitSet::with_capacity(function.blocks.len()));
            while let Some(from) = work.pop() {
                for to in function.blocks[from]
                    .end
                    .edges
                    .iter()
                    .map(|it| it.to)
                    .filter(|it| !seen.put(it.index()))
                {
                    varies.extend(function.blocks[to].params.iter().map(|it| it.index()));
                    if Some(to) != meetings[block] {
                        is_partial.insert(to.index());
                        work.push(to);
                    }
                }
            }
        }
        if varies.count_ones(..) + is_done.len() == before {
            return is_partial;
        }
    }
}
