//! Copies callees into their callers, where that leaves the code's size in step with the program's.

use crate::ir::*;
use crate::refusal::{MOST_INSTRUCTIONS, MOST_REPEATED, Refusal, Result};
use index_vec::IndexVec;
use rustc_hash::FxHashMap;

/// Checks are hoisted only out of what is inlined.
const SMALL: usize = 64;
const LARGEST_WITH_ONE_CALLER: usize = 1000;

#[derive(Clone, Copy, Default, PartialEq)]
enum Choice {
    #[default]
    Called,
    Worthwhile,
    /// It cannot be a function of C's.
    Needed,
}

/// It is shown each function after those that it calls.
pub struct Inliner {
    callers: IndexVec<FunctionId, usize>,
    /// Each with the function's size.
    choices: IndexVec<FunctionId, (Choice, usize)>,
    /// The instructions copied so far, and the needed ones among them that are copied again and again.
    copied: usize,
    repeated: usize,
}

impl Inliner {
    pub fn new(program: &Program) -> Self {
        let mut callers = IndexVec::from_vec(vec![0; program.functions.len()]);
        let calls = program.reached().into_iter().flat_map(|id| program.functions[id].callees());
        calls.for_each(|id| callers[id] += 1);
        let choices = callers.iter().map(|_| Default::default()).collect();
        Self { callers, choices, copied: 0, repeated: 0 }
    }

    pub fn choose(&mut self, id: FunctionId, function: &Function, is_needed: bool) {
        let size = function.size();
        let largest = if self.callers[id] == 1 { LARGEST_WITH_ONE_CALLER } else { SMALL };
        let choice = match (is_needed, size <= largest) {
            (true, _) => Choice::Needed,
            (_, true) => Choice::Worthwhile,
            _ => Choice::Called,
        };
        self.choices[id] = (choice, size);
    }

    pub fn calls(
        &mut self,
        function: &mut Function,
        all: &IndexVec<FunctionId, Function>,
        sites: &mut Sites,
    ) -> Result<()> {
        for mut block in function.blocks.indices() {
            let data = &mut function.blocks[block];
            let (body, end) = (std::mem::take(&mut data.body), std::mem::take(&mut data.end));
            for instruction in body {
                match instruction.op {
                    Op::Call(callee) if self.takes(callee, instruction.at)? => {
                        block = copy(function, block, instruction, &all[callee], sites);
                    }
                    _ => function.blocks[block].body.push(instruction),
                }
            }
            function.blocks[block].end = end;
        }
        Ok(())
    }

    fn takes(&mut self, callee: FunctionId, at: Site) -> Result<bool> {
        let (choice, size) = self.choices[callee];
        if choice == Choice::Needed && self.callers[callee] > 1 {
            self.repeated += size;
            if self.repeated > MOST_REPEATED {
                return Err(Refusal::new(format!(
                    "a method that has a barrier, or gives away a mutable object, is copied into each \
                     of its callers, and with this one that comes to more than the limit of \
                     {MOST_REPEATED} instructions. Call it in fewer places, as from a loop."
                ))
                .at(at));
            }
        }
        let is_taken = choice == Choice::Needed
            || choice == Choice::Worthwhile && self.copied < MOST_INSTRUCTIONS;
        self.copied += if is_taken { size } else { 0 };
        Ok(is_taken)
    }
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
