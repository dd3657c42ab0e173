//! A method's basic blocks, the variables that each needs, and what its handlers do.

use super::bytecode::Bytecode;
use super::reader::{Code, Handler};
use crate::ir::{Java, Op};
use crate::refusal::{MOST_INSTRUCTIONS, Refusal, Result};
use fixedbitset::FixedBitSet;
use std::ops::Range;

/// A record pattern's handler, and that of the JDK's iterators, only throw one of these.
const WRAPPERS: [&str; 2] = ["java/lang/MatchException", "java/util/NoSuchElementException"];

pub struct BasicBlock {
    /// Indices of instructions.
    pub instructions: Range<usize>,
    /// Indices of blocks. What follows an `if` comes before its target.
    pub successors: Vec<usize>,
    /// The slots that are read from here on before they are written.
    pub live: FixedBitSet,
    pub predecessors: usize,
}

/// What becomes of an exception that an instruction throws.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Catch {
    /// It leaves the method, if only after a `finally`.
    Nothing,
    /// One of [`WRAPPERS`] is thrown in its place.
    Wrapped(&'static str),
    /// The instruction with this index goes on.
    At(usize),
}

fn index_of(code: &Code, offset: u32) -> Result<usize> {
    let found = code.instructions.binary_search_by_key(&offset, |it| it.0);
    found.map_err(|_| Refusal::damaged("a jump leads to no instruction"))
}

/// The instructions that may come next, and whether the block ends in any case.
fn next(code: &Code, index: usize) -> Result<(Vec<usize>, bool)> {
    let targets = match &code.instructions[index].1 {
        Bytecode::If { target, .. } => vec![index + 1, index_of(code, *target)?],
        Bytecode::Goto(target) => vec![index_of(code, *target)?],
        Bytecode::Switch(_, all) => {
            all.iter().map(|&it| index_of(code, it)).collect::<Result<_>>()?
        }
        Bytecode::Return(_) | Bytecode::Throw => Vec::new(),
        Bytecode::Compute(Op::Java(Java::Refuse(_)), ..) => Vec::new(),
        _ if index + 1 < code.instructions.len() => return Ok((vec![index + 1], false)),
        _ => vec![index + 1],
    };
    if targets.contains(&code.instructions.len()) {
        return Err(Refusal::damaged("a method runs past its end"));
    }
    Ok((targets, true))
}

pub fn blocks(code: &Code) -> Result<Vec<BasicBlock>> {
    let count = code.instructions.len();
    let mut starts = vec![0, count];
    for index in 0..count {
        if let (targets, true) = next(code, index)? {
            starts.extend(targets.into_iter().chain([index + 1]));
        }
    }
    starts.sort_unstable();
    starts.dedup();
    if count == 0 {
        return Err(Refusal::damaged("a method has no code"));
    }
    if starts.len() * code.locals > 16 * MOST_INSTRUCTIONS {
        return Err(Refusal::too_large());
    }
    let mut blocks = Vec::new();
    for pair in starts.windows(2) {
        let block_at = |index| starts.partition_point(|&start| start < index);
        blocks.push(BasicBlock {
            instructions: pair[0]..pair[1],
            successors: next(code, pair[1] - 1)?.0.into_iter().map(block_at).collect(),
            live: FixedBitSet::with_capacity(code.locals),
            predecessors: usize::from(pair[0] == 0),
        });
    }
    find_live(code, &mut blocks)?;
    Ok(blocks)
}

fn find_live(code: &Code, blocks: &mut [BasicBlock]) -> Result<()> {
    let mut sources = vec![Vec::new(); blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        block.successors.iter().for_each(|&to| sources[to].push(index));
    }
    blocks.iter_mut().zip(&sources).for_each(|(block, from)| block.predecessors += from.len());
    let mut work: std::collections::BTreeSet<_> = (0..blocks.len()).collect();
    while let Some(index) = work.pop_last() {
        let mut live = FixedBitSet::with_capacity(code.locals);
        blocks[index].successors.iter().for_each(|&to| live.union_with(&blocks[to].live));
        for (_, instruction) in code.instructions[blocks[index].instructions.clone()].iter().rev() {
            let (slot, is_read) = match *instruction {
                Bytecode::Load(_, slot) | Bytecode::Increment(slot, _) => (slot, true),
                Bytecode::Store(_, slot) => (slot, false),
                _ => continue,
            };
            if slot >= code.locals {
                return Err(Refusal::damaged("a variable does not exist"));
            }
            live.set(slot, is_read);
        }
        if live != blocks[index].live {
            blocks[index].live = live;
            work.extend(&sources[index]);
        }
    }
    Ok(())
}

/// For each instruction.
pub fn catches(code: &Code, is_jdks: bool) -> Result<Vec<Catch>> {
    if code.handlers.len() * code.instructions.len() > 16 * MOST_INSTRUCTIONS {
        return Err(Refusal::too_large());
    }
    let mut found = vec![Catch::Nothing; code.instructions.len()];
    for handler in &code.handlers {
        let catch = judge(code, handler, is_jdks)?;
        for (known, (at, _)) in found.iter_mut().zip(&code.instructions) {
            if handler.covers.contains(at) && catch > *known {
                *known = catch;
            }
        }
    }
    Ok(found)
}

fn judge(code: &Code, handler: &Handler, is_jdks: bool) -> Result<Catch> {
    let start = index_of(code, handler.start)?;
    let (mut work, mut seen) = (vec![start], FixedBitSet::with_capacity(code.instructions.len()));
    let (mut kept, mut wraps, mut rethrows) = (None, None, true);
    while let Some(index) = work.pop() {
        if seen.put(index) {
            continue;
        }
        match &code.instructions[index].1 {
            Bytecode::Store(_, slot) if index == start => kept = Some(*slot),
            Bytecode::New(class) if index <= start + 1 => {
                wraps = WRAPPERS[..1 + usize::from(is_jdks)].iter().find(|&&it| it == &**class);
            }
            Bytecode::Return(_) => (wraps, rethrows) = (None, false),
            Bytecode::Throw => {
                // A coverage tool's probe leaves the stack as it is, and stands just before a throw.
                let loads = code.instructions[start..index.max(start)].iter().rev().take(5);
                rethrows &= loads
                    .into_iter()
                    .any(|it| matches!(it.1, Bytecode::Load(_, slot) if Some(slot) == kept));
            }
            _ => {}
        }
        work.extend(next(code, index)?.0);
    }
    Ok(match (handler.catches_all, wraps, rethrows) {
        (all, Some(class), _) if all || is_jdks => Catch::Wrapped(class),
        (true, _, true) => Catch::Nothing,
        _ => Catch::At(start),
    })
}
