//! Keeps a driver that misuses vectors from making a kernel slower with them.

use super::blocks::Writer;
use crate::ir::cfg::Cfg;
use crate::ir::*;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Hints<'f> {
    /// The sums of a number and a constant that cannot overflow.
    sums: FxHashMap<Value, &'f Instruction>,
    /// By the header of each loop that a comparison of floats ends, the floats that go round it.
    carried: FxHashMap<Block, Vec<Value>>,
}

impl<'f> Hints<'f> {
    pub fn of(function: &'f Function) -> Self {
        let is_sum = |it: &&Instruction| {
            matches!(it.op, Op::Exact(Arithmetic::Add | Arithmetic::Sub))
                && it.args.iter().any(|&arg| function.bits(arg).is_some())
        };
        let sums = function.instructions().filter(is_sum).map(|it| (it.results[0], it)).collect();
        let (cfg, definitions) = (Cfg::of(function), function.definitions());
        let is_float = |value: &Value| function.ty(*value).is_floating();
        let mut carried = FxHashMap::default();
        for cycle in cfg.loops() {
            let is_ended_by_floats = cycle.body.ones().any(|block| {
                let end = &function.blocks[block].end;
                end.exit == Exit::Branch
                    && end.edges.iter().any(|it| !cycle.body.contains(it.to.index()))
                    && definitions[end.args[0]].is_some_and(|it| it.1.args.iter().any(is_float))
            });
            let params = function.blocks[cycle.header].params.iter().copied();
            let floats: Vec<_> = params.filter(is_float).collect();
            if is_ended_by_floats && floats.len() > 1 {
                carried.insert(cycle.header, floats);
            }
        }
        Self { sums, carried }
    }
}

impl Writer<'_, '_> {
    /// An index. If a constant is added to the id in 64 bits, the driver sees that the items' elements lie in a row.
    pub fn index(&mut self, index: Value) -> String {
        let sum = self.hints.sums.get(&index).copied();
        let Some(sum) = sum.filter(|it| it.args.iter().any(|arg| self.ids.contains(arg))) else {
            return self.value(index);
        };
        let sign = if sum.op == Op::Exact(Arithmetic::Add) { '+' } else { '-' };
        format!("(long) {} {sign} {}", self.operand(sum.args[0]), self.operand(sum.args[1]))
    }

    /// Statements for the way to a block. Such a loop gains nothing from vectors in any case.
    pub fn keep_floats_apart(&mut self, to: Block) -> Vec<String> {
        let floats = self.hints.carried.get(&to).cloned().unwrap_or_default();
        let statement =
            |it| format!("{}({});", self.unit.helpers.plain("apart"), self.variable(it));
        floats.into_iter().map(statement).collect()
    }
}
