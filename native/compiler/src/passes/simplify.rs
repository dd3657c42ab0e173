//! Folds constants, shares equal values and checks, and follows branches whose way is known.

use super::narrow::Narrower;
use super::prune::{self, Aliases};
use crate::ir::cfg::Cfg;
use crate::ir::*;
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

/// Each round only improves the code, so it is safe to stop after any.
const MOST_ROUNDS: usize = 6;
/// How many of the latest equal instructions are tried for one that dominates.
const MOST_TRIED: usize = 4;

/// By an operation and its operands, what is known of it in the blocks that some block dominates.
type Scoped<K, V> = FxHashMap<(K, Vec<Value>), Vec<(Block, V)>>;

pub fn function(function: &mut Function) {
    for _ in 0..MOST_ROUNDS {
        prune::parameters(function);
        join_blocks(function);
        let has_turned = number_values(function) | thread_jumps(function);
        prune::unused(function);
        if !has_turned {
            break;
        }
    }
    prune::parameters(function);
    join_blocks(function);
    compact(function);
}

/// Gives whether a branch has been decided.
fn number_values(function: &mut Function) -> bool {
    let (cfg, mut aliases, mut narrower) =
        (Cfg::of(function), Aliases::default(), Narrower::default());
    let mut known: Scoped<Op, Option<Value>> = FxHashMap::default();
    let (mut comparisons, mut has_turned) =
        (FxHashMap::<Value, (Relation, bool, Vec<Value>)>::default(), false);
    let mut truths: Scoped<Relation, bool> = FxHashMap::default();
    for &block in &cfg.order {
        for mut instruction in std::mem::take(&mut function.blocks[block].body) {
            instruction.args.iter_mut().for_each(|it| *it = aliases.get(*it));
            let (result, is_pure) =
                (instruction.results.first().copied(), instruction.op.is_pure());
            if let (Some(result), true) = (result, is_pure) {
                let Instruction { op, args, .. } = &mut instruction;
                // Asking whether a comparison is zero is a comparison itself.
                if let (&mut Op::Compare(Relation::Equal, is_zero), Some(0)) =
                    (&mut *op, function.bits(args[args.len() - 1]))
                    && let Some((relation, holds, operands)) = comparisons.get(&args[0])
                {
                    (*op, *args) = (Op::Compare(*relation, *holds != is_zero), operands.clone());
                }
                let ty = function.ty(result);
                let simpler = fold::fold(function, op, args, ty)
                    .or_else(|| narrower.rewrite(function, block, &mut instruction));
                if let Some(simpler) = simpler {
                    aliases.add(function, result, simpler);
                    continue;
                }
            }
            if is_pure || matches!(instruction.op, Op::Check(_)) {
                let equal =
                    known.entry((instruction.op.clone(), instruction.args.clone())).or_default();
                if let Some(&(_, earlier)) =
                    equal.iter().rev().take(MOST_TRIED).find(|it| cfg.dominates(it.0, block))
                {
                    result.zip(earlier).inspect(|it| aliases.add(function, it.0, it.1));
                    continue;
                }
                equal.push((block, result));
            }
            if let (Op::Compare(relation, holds), Some(result)) = (&instruction.op, result) {
                comparisons.insert(result, (*relation, *holds, instruction.args.clone()));
            }
            narrower.note(&instruction);
            function.blocks[block].body.push(instruction);
        }
        let end = &function.blocks[block].end;
        if !matches!(end.exit, Exit::Branch | Exit::Switch(_)) {
            continue;
        }
        let condition = aliases.get(end.args[0]);
        let mut number = function.bits(condition);
        if let (Exit::Branch, Some((relation, holds, operands))) =
            (&end.exit, comparisons.get(&condition))
        {
            let found = truths.entry((*relation, operands.clone())).or_default();
            let mut earlier = found.iter().rev().take(2 * MOST_TRIED);
            number =
                earlier.find(|it| cfg.dominates(it.0, block)).map(|it| (it.1 == *holds).into());
            let ways = end
                .edges
                .iter()
                .zip([*holds, !holds])
                .filter(|it| cfg.incoming[it.0.to].len() == 1);
            found.extend(ways.filter(|_| number.is_none()).map(|(edge, truth)| (edge.to, truth)));
        }
        if let Some(number) = number {
            let Edge { to, args } = end.edges[End::choice(&end.exit, number)].clone();
            function.blocks[block].end = End::jump(to, args, end.at);
            has_turned = true;
        }
    }
    aliases.apply(function);
    has_turned
}

/// A jump that brings a constant to a block which only branches on it goes straight on. A method that
/// returns a boolean or one of several objects leaves such blocks.
fn thread_jumps(function: &mut Function) -> bool {
    let cfg = Cfg::of(function);
    let mut uses: IndexVec<Value, usize> = function.values.iter().map(|_| 0).collect();
    cfg.order.iter().flat_map(|&it| function.blocks[it].uses()).for_each(|it| uses[it] += 1);
    let mut has_turned = false;
    for &block in cfg.order[1..].iter().filter(|&&it| !cfg.is_header(it)) {
        let data = &function.blocks[block];
        let (&[param], Exit::Branch | Exit::Switch(_), 0..=1) =
            (&data.params[..], &data.end.exit, data.body.len())
        else {
            continue;
        };
        let test = data.body.first().cloned();
        let is_alone = uses[param] == 1
            && match &test {
                None => data.end.args[0] == param,
                Some(it) => {
                    it.op.is_pure()
                        && it.args[0] == param
                        && data.end.args == it.results
                        && uses[it.results[0]] == 1
                }
            };
        for &(from, index) in cfg.incoming[block].iter().filter(|_| is_alone) {
            let mut given = Some(function.blocks[from].end.edges[index].args[0]);
            if let (Some(test), Some(value)) = (&test, given) {
                given = fold::fold(
                    function,
                    &test.op,
                    &[&[value], &test.args[1..]].concat(),
                    Type::Int,
                );
            }
            if let Some(number) = given.and_then(|it| function.bits(it)) {
                let end = &function.blocks[block].end;
                let onward = end.edges[End::choice(&end.exit, number)].clone();
                function.blocks[from].end.edges[index] = onward;
                has_turned = true;
            }
        }
    }
    has_turned
}

/// Joins each block to the one that alone jumps to it.
fn join_blocks(function: &mut Function) {
    let cfg = Cfg::of(function);
    for &block in &cfg.order {
        while let (Exit::Jump, [edge]) =
            (&function.blocks[block].end.exit, &function.blocks[block].end.edges[..])
            && cfg.incoming[edge.to].len() == 1
            && edge.args.is_empty()
        {
            let to = edge.to;
            let BlockData { body, end, .. } = std::mem::take(&mut function.blocks[to]);
            function.blocks[block].body.extend(body);
            function.blocks[block].end = end;
        }
    }
}

/// Leaves only the blocks that can be reached, in their order.
fn compact(function: &mut Function) {
    let order = Cfg::of(function).order;
    let mut numbers: IndexVec<Block, Block> = function.blocks.iter().map(|_| ENTRY).collect();
    order.iter().enumerate().for_each(|(index, &block)| numbers[block] = Block::new(index));
    function.blocks = order.iter().map(|&it| std::mem::take(&mut function.blocks[it])).collect();
    function
        .blocks
        .iter_mut()
        .flat_map(|it| &mut it.end.edges)
        .for_each(|it| it.to = numbers[it.to]);
}
