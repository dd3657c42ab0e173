//! What the host works out before a launch: the range of each index, from the call's own numbers.
//!
//! If all are in bounds, the kernel runs without those checks. The same ranges give the sizes of local
//! arrays, and the part of each array that one step of a split call touches.

pub use crate::ir::Query;
use borsh::{BorshDeserialize, BorshSerialize};

const MIN: i64 = i32::MIN as i64;
const MAX: i64 = i32::MAX as i64;

/// How many numbers describe the launch: its dimensions, whether it is rounded up, the device's largest
/// work-group, and three each for the global size, the local size or zeros, and the offset.
pub const LAUNCH: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Shl,
    Shr,
    Ushr,
    Min,
    Max,
    /// The larger of a number and its negation.
    Abs,
    /// One or the other.
    Either,
    /// The first, which is known to be less than the second, and so on.
    Below,
    AtMost,
    Above,
    AtLeast,
    Except,
}

/// An int. Operands are the indices of earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Node {
    Any,
    Constant(i32),
    Input(u32),
    Length(u32),
    Query(Query, u8),
    Binary(Operator, u32, u32),
    /// A loop's variable. The step is added to it, or multiplies it, only while it is within the limit.
    Counter {
        start: u32,
        limit: u32,
        step: u32,
        multiplies: bool,
    },
    /// A number whose quotient and remainder are known.
    Whole {
        number: u32,
        divisor: u32,
        quotient: u32,
        remainder: u32,
    },
    /// The `sum` of the local id and of the group's id times `size`, or else times the local size.
    Grouped {
        sum: u32,
        size: Option<u32>,
        dimension: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Demand {
    /// An index and a length.
    Within(u32, u32),
    AtLeast(u32, i32),
    NoOverflow(u32),
}

#[derive(Default, BorshSerialize, BorshDeserialize)]
pub struct Guard {
    pub nodes: Vec<Node>,
    /// Each comes with nodes that have a value whenever an item reaches its check.
    pub demands: Vec<(Demand, Vec<u32>)>,
    /// For each input whose size or reach is wanted, the nodes of that size or of all its indices.
    /// Each comes with whether it is written at.
    pub spans: Vec<(u32, Vec<(u32, bool)>)>,
    pub fills: Vec<Fill>,
    /// Parts of an item's work, each with the counters of the loops around it. None if it has no bound.
    pub work: Option<Vec<(u32, Vec<u32>)>>,
}

/// A store that every item makes whose ids lie within these ranges.
#[derive(BorshSerialize, BorshDeserialize)]
pub struct Fill {
    pub input: u32,
    /// The index is a sum of ids, each with its factors, and of other numbers.
    pub terms: Vec<(u32, Vec<u32>)>,
    pub others: Vec<u32>,
}

/// The values of a node. It is empty if `low` is above `high`, and so the code is never reached.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub low: i64,
    pub high: i64,
    /// Each value lies a multiple of this above `low`.
    stride: i64,
    /// Each value lies between `below` and `above` from `slope` times the last dimension's id.
    pub slope: i64,
    pub below: i64,
    pub above: i64,
    overflows: bool,
}

impl Range {
    const ANY: Self = Self::of(MIN, MAX);
    const EMPTY: Self = Self::of(1, 0);

    const fn of(low: i64, high: i64) -> Self {
        if low <= high && (low < MIN || high > MAX) {
            return Self { overflows: true, ..Self::of(MIN, MAX) };
        }
        Self { low, high, stride: 1, slope: 0, below: low, above: high, overflows: false }
    }

    fn around(ends: impl IntoIterator<Item = i64>) -> Self {
        let (low, high) =
            ends.into_iter().fold((i64::MAX, i64::MIN), |(a, b), it| (a.min(it), b.max(it)));
        Self::of(low, high)
    }

    fn is_empty(&self) -> bool {
        self.low > self.high
    }

    fn point(&self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    fn sloped(self, slope: i64, below: i64, above: i64) -> Self {
        // Within these bounds, no product with an int overflows.
        let is_modest = [slope, below, above].iter().all(|it| it.abs() <= MAX);
        if self.overflows || slope == 0 || !is_modest {
            self
        } else {
            Self { slope, below, above, ..self }
        }
    }

    /// Its distances from another slope.
    fn from(&self, slope: i64, steps: &Self) -> (i64, i64) {
        if slope == self.slope {
            return (self.below, self.above);
        }
        let (a, b) = (slope * steps.low, slope * steps.high);
        (self.low - a.max(b), self.high - a.min(b))
    }
}

/// With no numbers, it gives what holds for every call.
pub struct Evaluator<'n> {
    numbers: Option<&'n [i64]>,
    steps: Range,
    pub ranges: Vec<Range>,
}

impl<'n> Evaluator<'n> {
    pub fn new(numbers: Option<&'n [i64]>) -> Self {
        let mut this = Self { numbers, steps: Range::of(0, MAX), ranges: Vec::new() };
        if let Some(numbers) = numbers {
            this.steps = this.query(Query::GlobalId, numbers[0] as usize - 1);
        }
        this
    }

    pub fn add(&mut self, node: Node) {
        let at = |index: u32| self.ranges[index as usize];
        let given = |index: u32| {
            self.numbers.map(|it| it[LAUNCH + index as usize]).map(|it| Range::of(it, it))
        };
        let range = match node {
            Node::Any => Range::ANY,
            Node::Constant(it) => Range::of(it.into(), it.into()),
            Node::Input(index) => given(index).unwrap_or(Range::ANY),
            Node::Length(index) => given(index).unwrap_or(Range::of(0, MAX)),
            Node::Query(query, dimension) => self.query(query, dimension.into()),
            Node::Binary(operator, a, b) => self.binary(operator, at(a), at(b)),
            Node::Counter { start, limit, step, multiplies } => {
                self.counter(at(start), at(limit), at(step), multiplies)
            }
            Node::Whole { number, divisor, quotient, remainder } => {
                match (at(number), at(quotient), at(remainder)) {
                    (_, q, r) if q.is_empty() || r.is_empty() => Range::EMPTY,
                    (number, q, r) => match at(divisor).point().filter(|&it| it > 0) {
                        Some(d) => {
                            let (low, high) = (
                                number.low.max(q.low * d + r.low),
                                number.high.min(q.high * d + r.high),
                            );
                            Range::of(low, high).sloped(number.slope, number.below, number.above)
                        }
                        None => number,
                    },
                }
            }
            Node::Grouped { sum, size, dimension } => {
                self.grouped(at(sum), size, dimension.into()).unwrap_or(at(sum))
            }
        };
        self.ranges.push(range);
    }

    /// If `size` is the local size, the sum is the global id less the range's offset.
    fn grouped(&self, sum: Range, size: Option<u32>, dimension: usize) -> Option<Range> {
        let numbers = self.numbers?;
        let local = Some(numbers[6 + dimension]).filter(|&it| it > 0);
        let is_local_size =
            size.is_none_or(|it| local.is_some() && self.ranges[it as usize].point() == local);
        let (id, offset) = (self.query(Query::GlobalId, dimension), numbers[9 + dimension]);
        let range = Range::of(sum.low.max(0), sum.high.min(id.high - offset));
        is_local_size.then(|| range.sloped(id.slope, -offset, -offset))
    }

    fn query(&self, query: Query, dimension: usize) -> Range {
        let is_size = matches!(query, Query::GlobalSize | Query::LocalSize | Query::Groups);
        let Some(numbers) = self.numbers else {
            return Range::of(is_size.into(), MAX - i64::from(!is_size));
        };
        let [global, local, offset] = [3, 6, 9].map(|it| numbers[it + dimension]);
        let is_rounded = numbers[1] != 0 && (local > 0 || dimension < numbers[0] as usize);
        let widest = if is_rounded { numbers[2] } else { numbers[2].min(global).max(1) };
        let (narrow, wide) = if local > 0 { (local, local) } else { (1, widest) };
        let (least, most) = match (is_rounded, local) {
            (false, _) => (global, global),
            (true, 0) => (global, global + wide - 1),
            (true, _) => {
                ((global + local - 1) / local * local, (global + local - 1) / local * local)
            }
        };
        match query {
            Query::GlobalId if dimension + 1 == numbers[0] as usize => {
                Range::of(offset, offset + most - 1).sloped(1, 0, 0)
            }
            Query::GlobalId => Range::of(offset, offset + most - 1),
            Query::LocalId => Range::of(0, wide - 1),
            Query::GroupId => Range::of(0, most / narrow - 1),
            Query::GlobalSize => Range::of(least, most),
            Query::LocalSize => Range::of(narrow, wide),
            Query::Groups => Range::of(least / wide, most / narrow),
        }
    }

    fn binary(&self, operator: Operator, a: Range, b: Range) -> Range {
        use Operator::*;
        if a.is_empty() || b.is_empty() {
            return if operator != Either {
                Range::EMPTY
            } else if a.is_empty() {
                b
            } else {
                a
            };
        }
        let corners = |op: fn(i64, i64) -> i64, b: Range| {
            Range::around([
                op(a.low, b.low),
                op(a.low, b.high),
                op(a.high, b.low),
                op(a.high, b.high),
            ])
        };
        let slope = if a.slope != 0 { a.slope } else { b.slope };
        let ((a0, a1), (b0, b1)) = (a.from(slope, &self.steps), b.from(slope, &self.steps));
        let count = if b.low >= 0 && b.high < 32 { b } else { Range::of(0, 31) };
        let narrowed = |low: i64, high: i64| {
            let low = a.low + (low - a.low + a.stride - 1).max(0) / a.stride * a.stride;
            Range {
                stride: a.stride,
                ..Range::of(low, a.low + (high.min(a.high) - a.low).div_euclid(a.stride) * a.stride)
            }
        };
        match operator {
            Add => corners(|a, b| a + b, b).sloped(
                a.slope + b.slope,
                a.below + b.below,
                a.above + b.above,
            ),
            Sub => corners(|a, b| a - b, b).sloped(
                a.slope - b.slope,
                a.below - b.above,
                a.above - b.below,
            ),
            Mul => match (
                corners(|a, b| a * b, b),
                a.point().map(|it| (it, b)).or(b.point().map(|it| (it, a))),
            ) {
                (range, Some((by, it))) => {
                    let (x, y) = (by * it.below, by * it.above);
                    range.sloped(by * it.slope, x.min(y), x.max(y))
                }
                (range, None) => range,
            },
            Shl => self.binary(Mul, a, Range::of(1 << count.low, 1 << count.high)),
            Div if b.low > 0 || b.high < 0 => corners(|a, b| a / b, b),
            Div => Range::of(-a.low.abs().max(a.high.abs()), a.low.abs().max(a.high.abs())),
            Rem if a.low >= 0 && a.high < b.low => a,
            Rem => {
                let most = (b.low.abs().max(b.high.abs()) - 1).max(0);
                Range::of(a.low.clamp(-most, 0), a.high.clamp(0, most))
            }
            And => match (a.low >= 0, b.low >= 0) {
                (true, true) => Range::of(0, a.high.min(b.high)),
                (true, false) => Range::of(0, a.high),
                (false, true) => Range::of(0, b.high),
                (false, false) => Range::ANY,
            },
            Ushr if a.low < 0 => Range::of(0, i64::from(u32::MAX) >> count.low),
            Shr | Ushr => corners(|a, b| a >> b, count),
            Min => corners(i64::min, b).sloped(slope, a0.min(b0), a1.min(b1)),
            Max => corners(i64::max, b).sloped(slope, a0.max(b0), a1.max(b1)),
            Abs if b.overflows => Range::ANY,
            Abs => Range::of(a.low.max(b.low).max(0), a.high.max(b.high)),
            Either => Range::of(a.low.min(b.low), a.high.max(b.high)).sloped(
                slope,
                a0.min(b0),
                a1.max(b1),
            ),
            Below => narrowed(a.low, b.high - 1).sloped(slope, a0, a1.min(b1 - 1)),
            AtMost => narrowed(a.low, b.high).sloped(slope, a0, a1.min(b1)),
            Above => narrowed(b.low + 1, a.high).sloped(slope, a0.max(b0 + 1), a1),
            AtLeast => narrowed(b.low, a.high).sloped(slope, a0.max(b0), a1),
            Except => {
                let trim = |end: i64| i64::from(b.point() == Some(end));
                narrowed(a.low + trim(a.low), a.high - trim(a.high))
                    .sloped(a.slope, a.below, a.above)
            }
        }
    }

    fn counter(&self, start: Range, limit: Range, step: Range, multiplies: bool) -> Range {
        if start.is_empty() || limit.is_empty() || step.is_empty() {
            return start;
        }
        if multiplies {
            let grows = start.low >= 0 && step.low >= 1;
            return if grows {
                Range::of(start.low, start.high.max(limit.high * step.high))
            } else {
                Range::ANY
            };
        }
        // A limit has one end that is not known, so only the start can tell the slope.
        let ((below, above), from_limit) =
            ((start.below, start.above), limit.from(start.slope, &self.steps));
        let stride = start.point().and(step.point()).map_or(1, |it| it.abs().max(1));
        if step.low >= 0 {
            let last = start.low + (limit.high - start.low).div_euclid(stride) * stride;
            let range = Range::of(start.low, start.high.max(last + step.high));
            let stride = if range.overflows { 1 } else { stride };
            Range { stride, ..range }.sloped(
                start.slope,
                below,
                above.max(from_limit.1 + step.high),
            )
        } else if step.high <= 0 {
            let range = Range::of(start.low.min(limit.low + step.low), start.high);
            range.sloped(start.slope, below.min(from_limit.0 + step.low), above)
        } else {
            Range::ANY
        }
    }

    /// The most times that a loop with this counter is begun.
    fn turns(&self, counter: Node, index: u32) -> i64 {
        let Node::Counter { step, multiplies: false, .. } = counter else { return i64::MAX };
        let (range, step) = (self.ranges[index as usize], self.ranges[step as usize]);
        match step.low.max(-step.high) {
            _ if range.is_empty() || step.is_empty() => 1,
            least if least > 0 && !range.overflows => (range.above - range.below) / least + 1,
            _ => i64::MAX,
        }
    }

    /// How many elements in a row it writes. None is left out if the ids count like digits.
    fn filled(&self, fill: &Fill) -> Option<i64> {
        let point = |&node: &u32| self.ranges[node as usize].point();
        self.numbers.filter(|it| (it[1] == 0 || it[6] > 0) && !it[3..6].contains(&0))?;
        fill.others.iter().try_for_each(|it| point(it).map(drop))?;
        let mut digits = Vec::new();
        for (id, factors) in &fill.terms {
            let Range { low, high, .. } = self.ranges[*id as usize];
            let weight = factors.iter().try_fold(1, |all, it| point(it)?.abs().checked_mul(all))?;
            digits.push((weight, (high - low + 1).max(0)));
        }
        digits.sort_unstable();
        digits.into_iter().try_fold(1, |all: i64, (weight, values)| {
            all.checked_mul(values).filter(|_| weight == all || values == 1)
        })
    }

    pub fn holds(&self, demand: Demand) -> bool {
        let at = |index: u32| self.ranges[index as usize];
        match demand {
            Demand::Within(index, length) => {
                let (index, length) = (at(index), at(length));
                index.is_empty() || length.is_empty() || index.low >= 0 && index.high < length.low
            }
            Demand::AtLeast(node, least) => at(node).is_empty() || at(node).low >= least.into(),
            Demand::NoOverflow(node) => !at(node).overflows,
        }
    }
}

/// `numbers` has the launch, and then one for each input. Gives 1 if the guard holds, and else 0;
/// and about how many operations an item takes at most, or 0. Then come eight for each span: its
/// input, its highest value, its slope with the two distances from that, the lowest and the highest
/// index that is written, and 1 if all between those are, unless an item fails.
pub fn judge(mut guard: &[u8], numbers: &[i64]) -> Vec<i64> {
    let guard = Guard::deserialize(&mut guard).expect("the compiler has written it");
    let mut evaluator = Evaluator::new(Some(numbers));
    evaluator.ranges.reserve(guard.nodes.len());
    guard.nodes.iter().for_each(|&node| evaluator.add(node));
    let is_met = |(demand, conditions): &(Demand, Vec<u32>)| {
        evaluator.holds(*demand)
            || conditions.iter().any(|&it| evaluator.ranges[it as usize].is_empty())
    };
    let mut verdict = vec![guard.demands.iter().all(is_met).into()];
    let work = guard.work.iter().flatten().map(|(operations, counters)| {
        let turns = counters.iter().map(|&it| evaluator.turns(guard.nodes[it as usize], it));
        turns.fold(i64::from(*operations), i64::saturating_mul)
    });
    verdict.push(work.fold(0, i64::saturating_add));
    for (input, nodes) in &guard.spans {
        let hull = |only_written: bool| {
            let chosen = nodes.iter().filter(|it| it.1 || !only_written);
            let ranges = chosen.map(|it| evaluator.ranges[it.0 as usize]);
            ranges.fold(Range::EMPTY, |a, b| evaluator.binary(Operator::Either, a, b))
        };
        let (all, Range { low, high, .. }) = (hull(false), hull(true));
        let mut fills = guard.fills.iter().filter(|it| it.input == *input);
        let is_dense = fills.any(|it| evaluator.filled(it) == Some(high - low + 1));
        verdict.extend([(*input).into(), all.high, all.slope, all.below, all.above]);
        verdict.extend([low, high, is_dense.into()]);
    }
    verdict
}
