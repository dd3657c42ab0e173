//! The graph of a function's blocks: their order, dominators and loops.

use super::{Block, Function};
use fixedbitset::FixedBitSet;
use index_vec::IndexVec;

const NONE: usize = usize::MAX;

pub struct Cfg {
    /// The blocks that can be reached, in reverse postorder. A first edge's blocks come first.
    pub order: Vec<Block>,
    /// The block and the index of each edge that arrives.
    pub incoming: IndexVec<Block, Vec<(Block, usize)>>,
    position: Vec<usize>,
    /// Where each block's subtree of the dominator tree starts and ends, in preorder.
    spans: Vec<(usize, usize)>,
}

/// A header, and the blocks from which an edge back to it can be reached without passing it.
pub struct Loop {
    pub header: Block,
    pub body: FixedBitSet,
}

impl Cfg {
    pub fn of(function: &Function) -> Self {
        let count = function.blocks.len();
        let Dominators { order, position, parent } = Dominators::of(&successors(function), 0);
        let mut incoming = IndexVec::from_vec(vec![Vec::new(); count]);
        for block in order.iter().map(|&it| Block::new(it)) {
            for (index, edge) in function.blocks[block].end.edges.iter().enumerate() {
                incoming[edge.to].push((block, index));
            }
        }
        let mut sizes = vec![1; count];
        order[1..].iter().rev().for_each(|&block| sizes[parent[block]] += sizes[block]);
        let (mut spans, mut next) = (vec![(NONE, 0); count], vec![1; count]);
        spans[0] = (0, sizes[0]);
        for &block in &order[1..] {
            let start = next[parent[block]];
            next[parent[block]] += sizes[block];
            (spans[block], next[block]) = ((start, start + sizes[block]), start + 1);
        }
        Self { order: order.into_iter().map(Block::new).collect(), incoming, position, spans }
    }

    pub fn is_reached(&self, block: Block) -> bool {
        self.position[block.index()] != NONE
    }

    /// Every block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (start, end) = self.spans[above.index()];
        (start..end).contains(&self.spans[below.index()].0)
    }

    /// Whether an edge leads to an earlier block, or to its own. Every cycle has such an edge.
    pub fn goes_back(&self, from: Block, to: Block) -> bool {
        self.position[to.index()] <= self.position[from.index()]
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.incoming[block].iter().any(|&(from, _)| self.goes_back(from, block))
    }

    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        self.order.iter().filter(|&&block| self.is_header(block)).map(|&header| {
            let mut body = FixedBitSet::with_capacity(self.position.len());
            body.insert(header.index());
            let sources = |block: Block| self.incoming[block].iter().map(|it| it.0);
            let mut work: Vec<_> =
                sources(header).filter(|&it| self.goes_back(it, header)).collect();
            while let Some(block) = work.pop() {
                if !body.put(block.index()) {
                    work.extend(sources(block));
                }
            }
            Loop { header, body }
        })
    }
}

/// For each block, the first that every way from it to the function's end passes, if there is one.
pub fn post_dominators(function: &Function) -> IndexVec<Block, Option<Block>> {
    let exit = function.blocks.len();
    let mut reversed = vec![Vec::new(); exit + 1];
    for (from, targets) in successors(function).iter().enumerate() {
        targets
            .iter()
            .chain(targets.is_empty().then_some(&exit))
            .for_each(|&to| reversed[to].push(from));
    }
    let parent = Dominators::of(&reversed, exit).parent;
    parent[..exit].iter().map(|&it| (it < exit).then(|| Block::new(it))).collect()
}

fn successors(function: &Function) -> Vec<Vec<usize>> {
    let targets =
        |block: &super::BlockData| block.end.edges.iter().map(|it| it.to.index()).collect();
    function.blocks.iter().map(targets).collect()
}

struct Dominators {
    order: Vec<usize>,
    position: Vec<usize>,
    parent: Vec<usize>,
}

impl Dominators {
    /// By the iteration of Cooper, Harvey and Kennedy.
    fn of(successors: &[Vec<usize>], root: usize) -> Self {
        let count = successors.len();
        let (mut order, mut seen) = (Vec::new(), FixedBitSet::with_capacity(count));
        let mut path = vec![(root, successors[root].iter())];
        seen.insert(root);
        while let Some((node, rest)) = path.last_mut() {
            match rest.next_back() {
                Some(&next) if !seen.put(next) => path.push((next, successors[next].iter())),
                Some(_) => {}
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
        order.reverse();
        let (mut position, mut sources) = (vec![NONE; count], vec![Vec::new(); count]);
        for (index, &node) in order.iter().enumerate().rev() {
            position[node] = index;
            successors[node].iter().for_each(|&to| sources[to].push(node));
        }
        let mut parent = vec![NONE; count];
        parent[root] = root;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &node in &order[1..] {
                let known = sources[node].iter().copied().filter(|&it| parent[it] != NONE);
                let common = known.reduce(|mut a, mut b| {
                    while a != b {
                        if position[a] > position[b] { a = parent[a] } else { b = parent[b] }
                    }
                    a
                });
                let common = common.expect("a source comes earlier");
                changed |= std::mem::replace(&mut parent[node], common) != common;
            }
        }
        Self { order, position, parent }
    }
}
