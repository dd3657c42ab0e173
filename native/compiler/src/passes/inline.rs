//! Copies callees into their callers, where that leaves the code's size in step with the program's.

use crate::ir::*;
use crate::refusal::{MOST_INSTRUCTIONS, Refusal, Result};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

/// Checks are hoisted only out of what is inlined.
const SMALL: usize = 64;
const LARGEST_WITH_ONE_CALLER: usize = 1000;

pub fn is_worthwhile(function: &Function, callers: usize) -> bool {
    function.size() <= if callers == 1 { LARGEST_WITH_ONE_CALLER } else { SMALL }
}

pub fn calls(
    function: &mut Function,
    all: &IndexVec<FunctionId, Function>,
    is_inlined: &IndexVec<FunctionId, bool>,
    sites: &mut Sites,
) -> Result<()> {
    for mut block in function.blocks.indices() {
        let data = &mut function.blocks[block];
        let (body, end) = (std::mem::take(&mut data.body), std::mem::take(&mut data.end));
        for instruction in body {
            match instruction.op {
                Op::Call(callee) if is_inlined[callee] => {
                    if function.values.len().max(sites.all.len()) > MOST_INSTRUCTIONS {
                        return Err(Refusal::too_large().at(instruction.at));
                    }
                    block = copy(function, block, instruction, &all[callee], sites);
                }
                _ => function.blocks[block].body.push(instruction),
            }
        }
        function.blocks[block].end = end;
    }
    Ok(())
}

/// Gives the block that follows the call.
fn copy(
    function: &mut Function,
    from: Block,
    call: Instruction,
    callee: &Function,
    sites: &mut Sites,
) -> Block {
    let after = function.blocks.push(BlockData { params: call.results, ..BlockData::default() });
    let first = function.blocks.len();
    function.blocks[from].end = End::jump(Block::new(first), call.args, call.at);
    let (mut values, mut moved) = (FxHashMap::default(), FxHashMap::default());
    for data in &callee.blocks {
        let mut data = data.clone();
        let mut value = |old: Value| {
            *values.entry(old).or_insert_with(|| match callee.values[old] {
                ValueData { source: Source::Computed, .. } => {
                    function.values.push(callee.values[old].clone())
                }
                ValueData { ty, source, .. } => function.floating(ty, source),
            })
        };
        data.replace_uses(&mut value);
        let results = data.body.iter_mut().flat_map(|it| &mut it.results);
        data.params.iter_mut().chain(results).for_each(|it| *it = value(*it));
        for at in data.body.iter_mut().map(|it| &mut it.at).chain([&mut data.end.at]) {
            *at = beneath(sites, &mut moved, *at, call.at);
        }
        data.end.edges.iter_mut().for_each(|edge| edge.to += first);
        if data.end.exit == Exit::Return {
            data.end = End::jump(after, data.end.args, data.end.at);
        }
        function.blocks.push(data);
    }
    after
}

/// The same site, with one more call around it.
fn beneath(sites: &mut Sites, moved: &mut FxHashMap<Site, Site>, site: Site, call: Site) -> Site {
    if let Some(&known) = moved.get(&site) {
        return known;
    }
    let caller = sites.all[site].caller.map_or(call, |it| beneath(sites, moved, it, call));
    let new = sites.all.push(SiteData { caller: Some(caller), ..sites.all[site] });
    moved.insert(site, new);
    new
}
