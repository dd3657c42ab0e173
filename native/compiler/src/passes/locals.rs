//! Makes each local array an input, whose size the host works out, and which the work-group zeroes.

use super::checks::Export;
use super::prune::Aliases;
use super::ranges::Ranges;
use crate::guard::Guard;
use crate::ir::cfg::Cfg;
use crate::ir::*;
use crate::protocol::Role;
use crate::refusal::{Refusal, Result};

pub fn is_made_by(function: &Function, instruction: &Instruction) -> bool {
    instruction.op == Op::Allocate && !function.ty(instruction.results[0]).is_private()
}

pub fn share(program: &mut Program, guard: &mut Guard) -> Result<()> {
    let (kernel, first) = (program.kernel(), program.inputs.0.len());
    let function = &mut program.functions[kernel];
    if !function.instructions().any(|it| is_made_by(function, it)) {
        return Ok(());
    }
    let partial = super::barriers::partial_blocks(function);
    let mut doubtful = partial.ones().flat_map(|block| {
        function.blocks[block]
            .body
            .iter()
            .filter(|it| is_made_by(function, it))
            .map(move |it| (Block::new(block), it.at))
    });
    let cfg = Cfg::of(function);
    if let Some((first, _)) = doubtful.next()
        && let Some((_, at)) = doubtful.find(|it| !cfg.dominates(first, it.0))
    {
        let reason = "some items may make this local array while others make another. Make it before the branch.";
        return Err(Refusal::new(reason).at(at));
    }
    let (mut ranges, mut sizes) = (Ranges::of(function, &cfg, &program.inputs), Vec::new());
    for (block, data) in function.blocks.iter_enumerated() {
        for made in data.body.iter().filter(|it| is_made_by(function, it)) {
            sizes.push(ranges.at(made.args[0], block));
            if !ranges.bounds(sizes[sizes.len() - 1]).1 {
                let reason = "the length of this local array is not known before the kernel runs. Make it of \
                              constants, the kernel's arguments and Item.localSize.";
                return Err(Refusal::new(reason).at(made.at));
            }
        }
    }
    let mut export = Export { ranges: &ranges, guard, known: Default::default() };
    sizes
        .into_iter()
        .zip(first..)
        .for_each(|(size, input)| export.span(input, vec![(size, false)]));
    let (loops, mut aliases): (Vec<_>, _) = (cfg.loops().collect(), Aliases::default());
    for block in function.blocks.indices() {
        for instruction in std::mem::take(&mut function.blocks[block].body) {
            if !is_made_by(function, &instruction) {
                function.blocks[block].body.push(instruction);
                continue;
            }
            let (made, at) = (instruction.results[0], instruction.at);
            let ty @ Type::Pointer(_, pointee) = function.ty(made) else {
                unreachable!("it gives a pointer")
            };
            let (number, name) =
                (1 + program.inputs.0.len() as u32, function.values[made].name.clone());
            let input = program.inputs.add(
                (Role::Local, 0, number),
                name.as_deref().unwrap_or("shared"),
                pointee,
            );
            let array = function.floating(ty, Source::Input(input));
            aliases.add(function, made, array);
            // Others may still be using it from the turn before.
            if loops.iter().any(|it| it.body.contains(block.index())) {
                function.push(block, Op::Barrier, Vec::new(), &[], at);
            }
            function.push(block, Op::Clear, vec![array, instruction.args[0]], &[], at);
            function.push(block, Op::Barrier, Vec::new(), &[], at);
        }
    }
    aliases.apply(function);
    Ok(())
}
