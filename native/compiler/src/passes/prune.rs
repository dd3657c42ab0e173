//! Removes what is not needed: parameters that always have one value, and what nothing uses.

use crate::ir::cfg::Cfg;
use crate::ir::{Block, BlockData, ENTRY, Function, Op, Value};
use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

/// Values that others are to stand for.
#[derive(Default)]
pub struct Aliases(FxHashMap<Value, Value>);

impl Aliases {
    pub fn add(&mut self, function: &mut Function, value: Value, other: Value) {
        function.name(other, function.values[value].name.clone().as_ref());
        self.0.insert(value, other);
    }

    pub fn get(&mut self, value: Value) -> Value {
        let mut found = value;
        while let Some(&next) = self.0.get(&found) {
            found = next;
        }
        if found != value {
            self.0.insert(value, found);
        }
        found
    }

    /// Gives whether there were any.
    pub fn apply(mut self, function: &mut Function) -> bool {
        if !self.0.is_empty() {
            function.blocks.iter_mut().for_each(|block| block.replace_uses(|it| self.get(it)));
        }
        !self.0.is_empty()
    }
}

/// Also empties the blocks that cannot be reached. Gives whether it has removed any parameter.
pub fn parameters(function: &mut Function) -> bool {
    let (cfg, mut aliases) = (Cfg::of(function), Aliases::default());
    for (_, data) in function.blocks.iter_mut_enumerated().filter(|it| !cfg.is_reached(it.0)) {
        *data = BlockData::default();
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order[1..] {
            for index in 0..function.blocks[block].params.len() {
                let param = function.blocks[block].params[index];
                if aliases.0.contains_key(&param) {
                    continue;
                }
                let given = cfg.incoming[block]
                    .iter()
                    .map(|&(from, edge)| function.blocks[from].end.edges[edge].args[index]);
                let mut others = given.map(|it| aliases.get(it)).filter(|&it| it != param);
                if let Some(only) = others.next().filter(|&first| others.all(|it| it == first)) {
                    aliases.add(function, param, only);
                    changed = true;
                }
            }
        }
    }
    keep_parameters(function, |it| !aliases.0.contains_key(&it));
    aliases.apply(function)
}

fn keep_parameters(function: &mut Function, is_kept: impl Fn(Value) -> bool) {
    let kept: IndexVec<Block, Vec<bool>> = function
        .blocks
        .iter()
        .map(|it| it.params.iter().map(|&param| is_kept(param)).collect())
        .collect();
    for (block, data) in function.blocks.iter_mut_enumerated() {
        data.params.retain(|&it| block == ENTRY || is_kept(it));
        for edge in &mut data.end.edges {
            let mut flags = kept[edge.to].iter();
            edge.args.retain(|_| flags.next() == Some(&true));
        }
    }
}

/// What is stored in an item's own memory is needed only if that memory is.
pub fn unused(function: &mut Function) {
    let mut needs: IndexVec<Value, Vec<Value>> =
        function.values.iter().map(|_| Vec::new()).collect();
    let (mut work, mut is_own) = (Vec::new(), FixedBitSet::with_capacity(needs.len()));
    for made in function.instructions().filter(|it| it.op == Op::Allocate) {
        is_own.set(made.results[0].index(), function.ty(made.results[0]).is_private());
    }
    let key = |it: &crate::ir::Instruction| match it.op {
        Op::Store(_) => is_own.contains(it.args[0].index()).then(|| it.args[0]),
        Op::Allocate => is_own.contains(it.results[0].index()).then(|| it.results[0]),
        Op::Load(_) => Some(it.results[0]),
        ref op => op.is_pure().then(|| it.results[0]),
    };
    for block in &function.blocks {
        for instruction in &block.body {
            key(instruction).map_or(&mut work, |it| &mut needs[it]).extend(&instruction.args);
        }
        work.extend(&block.end.args);
        for edge in &block.end.edges {
            function.blocks[edge.to]
                .params
                .iter()
                .zip(&edge.args)
                .for_each(|(&it, &arg)| needs[it].push(arg));
        }
    }
    let mut is_needed = FixedBitSet::with_capacity(needs.len());
    while let Some(value) = work.pop() {
        if !is_needed.put(value.index()) {
            work.append(&mut needs[value]);
        }
    }
    for block in &mut function.blocks {
        block.body.retain(|it| key(it).is_none_or(|it| is_needed.contains(it.index())));
    }
    keep_parameters(function, |it| is_needed.contains(it.index()));
}
