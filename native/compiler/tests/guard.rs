//! Whatever ints the operands are, the result lies in the range that the guard gives.

use kernelbind_compiler::guard::{Evaluator, Node, Operator, Query};

const AWKWARD: [i32; 12] = [0, 1, -1, 2, 3, -7, 31, 32, 46_341, i32::MAX, i32::MIN, i32::MIN + 1];

/// What Java gives, or none where the code is not reached.
type Meaning = fn(i32, i32) -> Option<i32>;

const OPERATORS: [(Operator, Meaning); 17] = [
    (Operator::Add, |a, b| Some(a.wrapping_add(b))),
    (Operator::Sub, |a, b| Some(a.wrapping_sub(b))),
    (Operator::Mul, |a, b| Some(a.wrapping_mul(b))),
    (Operator::Div, |a, b| (b != 0).then(|| a.wrapping_div(b))),
    (Operator::Rem, |a, b| (b != 0).then(|| a.wrapping_rem(b))),
    (Operator::And, |a, b| Some(a & b)),
    (Operator::Shl, |a, b| Some(a.wrapping_shl(b as u32))),
    (Operator::Shr, |a, b| Some(a.wrapping_shr(b as u32))),
    (Operator::Ushr, |a, b| Some((a as u32).wrapping_shr(b as u32) as i32)),
    (Operator::Min, |a, b| Some(a.min(b))),
    (Operator::Max, |a, b| Some(a.max(b))),
    (Operator::Either, |a, b| Some(if (a ^ b) & 1 == 0 { a } else { b })),
    (Operator::Below, |a, b| (a < b).then_some(a)),
    (Operator::AtMost, |a, b| (a <= b).then_some(a)),
    (Operator::Above, |a, b| (a > b).then_some(a)),
    (Operator::AtLeast, |a, b| (a >= b).then_some(a)),
    (Operator::Except, |a, b| (a != b).then_some(a)),
];

#[test]
fn each_value_lies_in_its_range_and_near_its_slope() {
    let mut state = 1u64;
    let mut below = |count: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % count
    };
    for _ in 0..20_000 {
        let (steps, offset) = (1 + below(6) as i64, [0, 0, 5, 1 << 30][below(4)]);
        let launch = [1, 0, 256, steps, 1, 1, 0, 0, 0, offset, 0, 0];
        let mut evaluator = Evaluator::new(Some(&launch));
        let ids: Vec<_> = (offset..offset + steps).collect();
        // For each node, its value in each item.
        let mut values = vec![ids.iter().map(|&it| Some(it as i32)).collect::<Vec<_>>()];
        let mut nodes = vec![Node::Query(Query::GlobalId, 0)];
        for constant in [(); 3].map(|()| AWKWARD[below(AWKWARD.len())]) {
            nodes.push(Node::Constant(constant));
            values.push(vec![Some(constant); ids.len()]);
        }
        for _ in 0..6 {
            let ((operator, meaning), a, b) =
                (OPERATORS[below(OPERATORS.len())], below(nodes.len()), below(nodes.len()));
            nodes.push(Node::Binary(operator, a as u32, b as u32));
            values.push(values[a].iter().zip(&values[b]).map(|(&a, &b)| meaning(a?, b?)).collect());
        }
        nodes.iter().for_each(|&node| evaluator.add(node));
        for (range, values) in evaluator.ranges.iter().zip(&values) {
            for (value, id) in
                values.iter().zip(&ids).filter_map(|(it, id)| Some((i64::from((*it)?), id)))
            {
                let is_near = (range.below..=range.above).contains(&(value - range.slope * id));
                assert!(
                    (range.low..=range.high).contains(&value) && is_near,
                    "{value} in item {id}, {range:?} of {nodes:?}"
                );
            }
        }
    }
}
