//! Bounds the work of one item, so that the host can tell how long a piece will run.

use super::checks::Export;
use super::ranges::Ranges;
use crate::guard::{Guard, Node};
use crate::ir::cfg::Cfg;
use crate::ir::*;
use index_vec::IndexVec;
use indexmap::IndexMap;

pub fn find(program: &Program, guard: &mut Guard) -> Option<()> {
    let mut costs: IndexVec<FunctionId, u32> = program.functions.iter().map(|_| 0).collect();
    let cost = |costs: &IndexVec<FunctionId, u32>, block: &BlockData| {
        let each = block.body.iter().map(|it| match it.op {
            Op::Call(callee) => costs[callee],
            Op::Builtin(_) | Op::Atomic(..) | Op::Barrier => 20,
            Op::Allocate | Op::Clear => 200,
            _ => 1,
        });
        each.fold(1, u32::saturating_add)
    };
    for id in program.reached().into_iter().filter(|&it| it != program.kernel()) {
        let callee = &program.functions[id];
        Cfg::of(callee).loops().next().is_none().then_some(())?;
        costs[id] = callee.blocks.iter().map(|it| cost(&costs, it)).fold(0, u32::saturating_add);
    }
    let kernel = &program.functions[program.kernel()];
    let cfg = Cfg::of(kernel);
    let mut ranges = Ranges::of(kernel, &cfg, &program.inputs);
    let mut around: IndexVec<Block, Vec<u32>> = kernel.blocks.iter().map(|_| Vec::new()).collect();
    for cycle in cfg.loops() {
        let nodes: Vec<_> =
            kernel.blocks[cycle.header].params.iter().map(|&it| ranges.own(it)).collect();
        let is_counter = |&it: &u32| {
            matches!(ranges.nodes[it as usize], Node::Counter { .. }) && ranges.bounds(it).0
        };
        let counter = nodes.into_iter().find(is_counter)?;
        // A way round that leaves the counter as it is could be taken for ever.
        let back = cfg.incoming[cycle.header].iter().filter(|it| cfg.goes_back(it.0, cycle.header));
        (back.count() == 1).then_some(())?;
        cycle.body.ones().for_each(|block| around[block].push(counter));
    }
    let mut parts = IndexMap::<Vec<u32>, u32>::new();
    for (counters, block) in around.into_iter().zip(&kernel.blocks) {
        let part = parts.entry(counters).or_default();
        *part = part.saturating_add(cost(&costs, block));
    }
    let mut export = Export { ranges: &ranges, guard, known: Default::default() };
    let work = parts
        .into_iter()
        .map(|(counters, cost)| (cost, counters.into_iter().map(|it| export.node(it)).collect()));
    guard.work = Some(work.collect());
    Some(())
}
