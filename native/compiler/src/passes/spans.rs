//! Gathers the indices of each shared array, from which the host learns what a step touches of it.

use super::checks::Export;
use super::ranges::Ranges;
use crate::guard::Guard;
use crate::ir::cfg::Cfg;
use crate::ir::*;
use crate::protocol::Role;
use indexmap::IndexMap;

/// Gives, for each array, the access that is most likely to keep it from moving in pieces.
pub fn find(program: &Program, guard: &mut Guard) -> IndexMap<usize, Site> {
    let kernel = &program.functions[program.kernel()];
    let cfg = Cfg::of(kernel);
    let mut ranges = Ranges::of(kernel, &cfg, &program.inputs);
    // No indices stand for an array of which any is not known.
    let mut found = IndexMap::<usize, (Site, Option<Vec<_>>)>::new();
    for id in program.reached() {
        let function = &program.functions[id];
        for (block, data) in function.blocks.iter_enumerated() {
            for access in data.body.iter().filter(|it| it.op.effects() != (false, false)) {
                let Source::Input(input) = function.values[access.args[0]].source else { continue };
                if program.inputs.0[input].0.role != Role::Buffer {
                    continue;
                }
                let index = (id == program.kernel()).then(|| ranges.at(access.args[1], block));
                let (site, indices) = found.entry(input).or_insert((access.at, Some(Vec::new())));
                match (index.filter(|&it| ranges.bounds(it) == (true, true)), indices.as_mut()) {
                    (Some(index), Some(all)) => all.push((index, access.op.effects().1)),
                    (None, Some(_)) => (*site, *indices) = (access.at, None),
                    (_, None) => {}
                }
            }
        }
    }
    let mut export = Export { ranges: &ranges, guard, known: Default::default() };
    let take = |(input, (site, indices)): (usize, (Site, Option<Vec<_>>))| {
        indices.into_iter().for_each(|it| export.span(input, it));
        (input, site)
    };
    found.into_iter().map(take).collect()
}
