//! Checks what every pass must leave true.

use super::cfg::Cfg;
use super::{Block, ENTRY, Exit, Function, Op, Source, Type, Value};
use index_vec::IndexVec;

/// Says what is wrong with a specialised function.
pub fn validate(function: &Function) -> Result<(), String> {
    let cfg = Cfg::of(function);
    let mut homes: IndexVec<Value, Option<Block>> = function.values.iter().map(|_| None).collect();
    let types = |values: &[Value]| values.iter().map(|&it| function.ty(it)).collect::<Vec<_>>();
    let require = |holds: bool, what: &str| holds.then_some(()).ok_or_else(|| what.to_owned());
    require(cfg.incoming[ENTRY].is_empty(), "an edge leads to the entry")?;
    for &block in &cfg.order {
        let data = &function.blocks[block];
        let is_defined = |homes: &IndexVec<Value, Option<Block>>, value: Value| {
            function.values[value].source != Source::Computed
                || homes[value].is_some_and(|home| cfg.dominates(home, block))
        };
        data.params.iter().for_each(|&it| homes[it] = Some(block));
        for instruction in &data.body {
            require(!matches!(instruction.op, Op::Java(_)), "an operation on objects is left")?;
            let is_ready = instruction.args.iter().all(|&it| is_defined(&homes, it));
            require(is_ready, "an operand is not defined")?;
            for &result in &instruction.results {
                require(function.ty(result) != Type::Reference, "a reference is left")?;
                require(homes[result].replace(block).is_none(), "a value is defined twice")?;
            }
        }
        let end = &data.end;
        require(
            end.uses().all(|it| is_defined(&homes, it)),
            "a block's end uses what is not defined",
        )?;
        require(end.exit != Exit::Throw, "a throw is left")?;
        require(
            end.exit != Exit::Return || types(&end.args) == function.results,
            "a wrong return",
        )?;
        for edge in &end.edges {
            let fits = types(&edge.args) == types(&function.blocks[edge.to].params);
            require(fits, "an edge does not fit its block")?;
        }
    }
    Ok(())
}
