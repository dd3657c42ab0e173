//! Gives each of an item's mutable objects and arrays a variable of the function that makes it.
//!
//! A function that cannot keep what it makes is inlined, until one can. Where a loop makes an object
//! while an earlier one may still be held, there is a slot for each holder and one more.

use super::ranges::Ranges;
use crate::ir::cfg::Cfg;
use crate::ir::*;
use crate::refusal::{MOST_PRIVATE_BYTES, Refusal, Result};
use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Storage {
    /// The most elements that one object has.
    pub capacity: u64,
    pub slots: u64,
    /// With several slots: the values that may hold one, and the members of others' elements that may.
    pub holders: Vec<Value>,
    pub cells: Vec<(Value, usize)>,
}

/// By the pointer that each allocation gives.
pub type Plan = IndexMap<Value, Storage>;

/// What pointers may point to. Origin 0 is all that the function has not made itself.
struct Reach<'f> {
    function: &'f Function,
    made: Vec<(Block, &'f Instruction)>,
    targets: FxHashMap<Value, FixedBitSet>,
    /// For each origin, those to which it may hold pointers.
    contents: Vec<FixedBitSet>,
}

pub fn check(program: &Program) -> Result<()> {
    let mut bytes: IndexVec<FunctionId, u64> = program.functions.iter().map(|_| 0).collect();
    for id in program.reached() {
        let function = &program.functions[id];
        let (plan, definitions) = (plan(function, program)?, function.definitions());
        bytes[id] = function.callees().map(|it| bytes[it]).max().unwrap_or(0);
        for (&pointer, storage) in &plan {
            let Type::Pointer(Space::Private, pointee) = function.ty(pointer) else { continue };
            let own = program
                .bytes(pointee)
                .saturating_mul(storage.capacity)
                .saturating_mul(storage.slots);
            bytes[id] = bytes[id].saturating_add(own);
            if bytes[id] > MOST_PRIVATE_BYTES {
                let reason = format!(
                    "with this, an item's own objects and arrays may take {} bytes, and the limit is \
                     {MOST_PRIVATE_BYTES}. Make them smaller, or pass an array with a part for each item.",
                    bytes[id]
                );
                let at = definitions[pointer].map(|it| it.1.at);
                return Err(Refusal {
                    reason,
                    sites: at.into_iter().chain(program.calls_to(id)).collect(),
                });
            }
        }
    }
    Ok(())
}

/// Local arrays are in it too, with no capacity.
pub fn plan(function: &Function, program: &Program) -> Result<Plan> {
    if !function.instructions().any(|it| it.op == Op::Allocate) {
        return Ok(Plan::new());
    }
    let cfg = Cfg::of(function);
    let (reach, live) = (Reach::of(function, &cfg, program), live_pointers(function, &cfg));
    let returned = function
        .blocks
        .iter()
        .filter(|it| it.end.exit == Exit::Return)
        .flat_map(|it| it.end.uses());
    let mut escaped = reach.all_from(returned);
    escaped.union_with(&reach.closure(reach.contents[0].clone()));
    let mut survives = FixedBitSet::with_capacity(reach.contents.len());
    for cycle in cfg.loops() {
        let params = &function.blocks[cycle.header].params;
        let held = reach.all_from(live[cycle.header].iter().chain(params).copied());
        survives.extend(
            held.ones().filter(|&it| it > 0 && cycle.body.contains(reach.made[it - 1].0.index())),
        );
    }
    let (mut ranges, mut plan) = (Ranges::of(function, &cfg, &program.inputs), Plan::new());
    for (&(block, made), origin) in reach.made.iter().zip(1..) {
        let (pointer, refusal) =
            (made.results[0], |reason: &str| Err(Refusal::new(reason).at(made.at)));
        let mut storage = Storage { capacity: 0, slots: 1, holders: Vec::new(), cells: Vec::new() };
        if escaped.contains(origin) {
            return refusal("this object outlives its method.");
        }
        if function.ty(pointer).is_private() {
            let Some(capacity) = reach.capacity(origin, &mut ranges) else {
                return refusal(
                    "the length of this array has no bound that is known before the kernel runs. Make it \
                     a constant, or bound it as in new float[Math.min(n, 64)] or Arrays.copyOf(row, 64).",
                );
            };
            storage.capacity = capacity;
        } else if survives.contains(origin) {
            return refusal(
                "a loop makes this local array while an earlier one is still used. Make it before the loop.",
            );
        }
        if survives.contains(origin) {
            let is_holder =
                |it: &Value| reach.targets.get(it).is_some_and(|it| it.contains(origin));
            storage.holders = live_before(function, &live, block, pointer)
                .into_iter()
                .filter(is_holder)
                .collect();
            storage.holders.sort();
            for (other, _) in
                reach.made.iter().zip(&reach.contents[1..]).filter(|it| it.1.contains(origin))
            {
                let Type::Pointer(_, Pointee::Struct(class)) = function.ty(other.1.results[0])
                else {
                    continue;
                };
                let members = program.structs[&class].members.iter().zip(0..);
                storage.cells.extend(
                    members
                        .filter(|it| it.0.1 == function.ty(pointer))
                        .map(|it| (other.1.results[0], it.1)),
                );
            }
        }
        plan.insert(pointer, storage);
    }
    let mut counted = FxHashMap::default();
    for (_, made) in &reach.made {
        let Some(slots) = count_slots(&plan, made.results[0], &mut counted) else {
            return Err(Refusal::new(
                "a loop makes these objects with no bound, as each may hold an earlier one. Keep such data in an array.",
            )
            .at(made.at));
        };
        plan[&made.results[0]].slots = slots;
    }
    Ok(plan)
}

/// None if the objects can hold each other.
fn count_slots(
    plan: &Plan,
    pointer: Value,
    counted: &mut FxHashMap<Value, Option<u64>>,
) -> Option<u64> {
    if let Some(&known) = counted.get(&pointer) {
        return known;
    }
    counted.insert(pointer, None);
    let mut slots = 1 + plan[&pointer].holders.len() as u64;
    for &(other, _) in &plan[&pointer].cells {
        slots = slots.saturating_add(
            count_slots(plan, other, counted)?.saturating_mul(plan[&other].capacity),
        );
    }
    counted.insert(pointer, Some(slots));
    Some(slots)
}

fn is_tracked(function: &Function, value: Value) -> bool {
    matches!(function.ty(value), Type::Pointer(..))
        && function.values[value].source == Source::Computed
}

/// For each block, the pointers from before it that are used in it or later.
fn live_pointers(function: &Function, cfg: &Cfg) -> IndexVec<Block, FxHashSet<Value>> {
    let mut live: IndexVec<Block, FxHashSet<Value>> =
        function.blocks.iter().map(|_| FxHashSet::default()).collect();
    let homes: FxHashMap<_, _> = (cfg.order.iter())
        .flat_map(|&block| function.blocks[block].definitions().map(move |it| (it, block)))
        .filter(|it| is_tracked(function, it.0))
        .collect();
    for &block in &cfg.order {
        for value in function.blocks[block].uses().filter(|it| homes.contains_key(it)) {
            let mut work = vec![block];
            while let Some(block) = work.pop() {
                if block != homes[&value] && live[block].insert(value) {
                    work.extend(cfg.incoming[block].iter().map(|it| it.0));
                }
            }
        }
    }
    live
}

fn live_before(
    function: &Function,
    live: &IndexVec<Block, FxHashSet<Value>>,
    block: Block,
    made: Value,
) -> FxHashSet<Value> {
    let data = &function.blocks[block];
    let mut found: FxHashSet<_> =
        data.end.edges.iter().flat_map(|it| &live[it.to]).copied().chain(data.end.uses()).collect();
    for instruction in data.body.iter().rev() {
        instruction.results.iter().for_each(|it| _ = found.remove(it));
        found.extend(&instruction.args);
        if instruction.results == [made] {
            break;
        }
    }
    found
}

/// The types of the pointers that a function may store, itself or through its callees.
fn stored(
    program: &Program,
    id: FunctionId,
    known: &mut FxHashMap<FunctionId, FxHashSet<Type>>,
) -> FxHashSet<Type> {
    if !known.contains_key(&id) {
        let function = &program.functions[id];
        let stores = function.instructions().filter(|it| matches!(it.op, Op::Store(_)));
        let mut types: FxHashSet<_> = stores.map(|it| function.ty(it.args[3])).collect();
        function.callees().for_each(|it| types.extend(stored(program, it, known)));
        known.insert(id, types);
    }
    known[&id].clone()
}

impl<'f> Reach<'f> {
    fn of(function: &'f Function, cfg: &Cfg, program: &Program) -> Self {
        let all = || {
            cfg.order
                .iter()
                .flat_map(|&block| function.blocks[block].body.iter().map(move |it| (block, it)))
        };
        let made: Vec<_> = all().filter(|it| it.1.op == Op::Allocate).collect();
        let (none, mut stores) = (FixedBitSet::with_capacity(made.len() + 1), FxHashMap::default());
        let only = |origin: usize| FixedBitSet::from_iter([origin]);
        let outside = function.blocks[ENTRY].params.iter().map(|&it| (it, only(0)));
        let targets =
            outside.chain(made.iter().zip(1..).map(|(it, origin)| (it.1.results[0], only(origin))));
        let mut this = Self {
            function,
            targets: targets.collect(),
            contents: vec![none; made.len() + 1],
            made,
        };
        this.contents[0].insert(0);
        let count = |this: &Self| {
            this.targets.values().chain(&this.contents).map(|it| it.count_ones(..)).sum::<usize>()
        };
        loop {
            let before = count(&this);
            for &block in &cfg.order {
                for instruction in &function.blocks[block].body {
                    this.follow(instruction, program, &mut stores);
                }
                for edge in &function.blocks[block].end.edges {
                    for (&param, &arg) in function.blocks[edge.to].params.iter().zip(&edge.args) {
                        this.point(param, |this| this.union([arg]));
                    }
                }
            }
            if count(&this) == before {
                return this;
            }
        }
    }

    fn follow(
        &mut self,
        instruction: &Instruction,
        program: &Program,
        stores: &mut FxHashMap<FunctionId, FxHashSet<Type>>,
    ) {
        let Instruction { op, args, results, .. } = instruction;
        match *op {
            Op::Load(_) => self.point(results[0], |this| {
                this.union([args[0]]).ones().flat_map(|it| this.contents[it].ones()).collect()
            }),
            Op::Store(_) if is_tracked(self.function, args[3]) => {
                let value = self.union([args[3]]);
                self.union([args[0]]).ones().for_each(|it| self.contents[it].union_with(&value));
            }
            Op::Call(callee) => {
                let (seen, types) =
                    (self.all_from(args.iter().copied()), stored(program, callee, stores));
                for (holder, origin) in seen.ones().flat_map(|a| seen.ones().map(move |b| (a, b))) {
                    let Some(ty) = self.ty(origin).filter(|it| types.contains(it)) else {
                        continue;
                    };
                    let can_hold = match self.ty(holder) {
                        Some(Type::Pointer(_, Pointee::Struct(class))) => {
                            program.structs[&class].members.iter().any(|it| it.1 == ty)
                        }
                        other => other.is_none(),
                    };
                    self.contents[holder].extend(can_hold.then_some(origin));
                }
                // A callee may also give one of ours a pointer from outside.
                seen.ones().filter(|_| seen.contains(0)).for_each(|it| self.contents[it].insert(0));
                results.iter().for_each(|&it| self.point(it, |_| seen.clone()));
            }
            _ => {}
        }
    }

    /// The most elements that it has. One that is as long as another has the bound of that.
    fn capacity(&self, origin: usize, ranges: &mut Ranges) -> Option<u64> {
        let (mut most, mut work, mut seen) = (1, vec![origin], FxHashSet::default());
        while let Some(origin) = work.pop() {
            let (block, made) = self.made[origin.checked_sub(1)?];
            let bound = ranges.certain(made.args[0], block).1.max(1) as u64;
            if bound <= MOST_PRIVATE_BYTES || self.function.bits(made.args[0]).is_some() {
                most = most.max(bound);
            } else {
                work.extend(self.union([*made.args.get(1)?]).ones().filter(|&it| seen.insert(it)));
            }
        }
        Some(most)
    }

    fn ty(&self, origin: usize) -> Option<Type> {
        origin.checked_sub(1).map(|it| self.function.ty(self.made[it].1.results[0]))
    }

    /// Lets a value point to those of some origins that have its type.
    fn point(&mut self, value: Value, origins: impl FnOnce(&Self) -> FixedBitSet) {
        if is_tracked(self.function, value) {
            let fits = |it: &usize| self.ty(*it).is_none_or(|ty| ty == self.function.ty(value));
            let found: FixedBitSet = origins(self).ones().filter(fits).collect();
            self.targets.entry(value).or_default().union_with(&found);
        }
    }

    fn union(&self, values: impl IntoIterator<Item = Value>) -> FixedBitSet {
        let tracked = values.into_iter().filter(|&it| is_tracked(self.function, it));
        tracked.filter_map(|it| self.targets.get(&it)).flat_map(FixedBitSet::ones).collect()
    }

    fn all_from(&self, values: impl IntoIterator<Item = Value>) -> FixedBitSet {
        self.closure(self.union(values))
    }

    fn closure(&self, start: FixedBitSet) -> FixedBitSet {
        let (mut found, mut work) =
            (FixedBitSet::with_capacity(self.contents.len()), start.ones().collect::<Vec<_>>());
        while let Some(origin) = work.pop() {
            if !found.put(origin) {
                work.extend(self.contents[origin].ones());
            }
        }
        found
    }
}
