//! Keeps to floats where Java goes through doubles only because `Math` takes nothing else.

use crate::ir::*;
use rustc_hash::FxHashMap;

/// They give a float's own number for one, so even as doubles their results are floats.
const WHOLE: [&str; 3] = ["floor", "ceil", "rint"];

#[derive(Default)]
pub struct Narrower {
    /// How each double so far has been made.
    made: FxHashMap<Value, (Op, Vec<Value>)>,
}

impl Narrower {
    pub fn note(&mut self, instruction: &Instruction) {
        if matches!(
            instruction.op,
            Op::Convert(Primitive::Double) | Op::Arithmetic(_) | Op::Builtin(_)
        ) {
            self.made
                .insert(instruction.results[0], (instruction.op.clone(), instruction.args.clone()));
        }
    }

    /// May add instructions to the block, and give this one floats as operands. Gives a value if that
    /// is to stand for its result.
    pub fn rewrite(
        &self,
        function: &mut Function,
        block: Block,
        instruction: &mut Instruction,
    ) -> Option<Value> {
        let (at, &first) = (instruction.at, instruction.args.first()?);
        if function.ty(first) != Type::Double {
            return None;
        }
        let mut floats = |doubles: &[Value]| -> Option<Vec<Value>> {
            let all = doubles.iter().all(|&it| self.is_float(function, it, 0));
            all.then(|| doubles.iter().map(|&it| self.float(function, block, it, at)).collect())
        };
        match instruction.op {
            Op::Convert(Primitive::Float) => floats(&[first]).map(|it| it[0]).or_else(|| {
                // One operation in doubles, rounded, is the float's. That does not hold for an fma.
                let (op, args) = self
                    .made
                    .get(&first)
                    .filter(|it| !matches!(it.0, Op::Builtin("fma") | Op::Convert(_)))?;
                (instruction.args, instruction.op) = (floats(args)?, op.clone());
                None
            }),
            Op::Convert(_) | Op::Compare(..) | Op::Order(_) => {
                instruction.args = floats(&instruction.args)?;
                None
            }
            _ => None,
        }
    }

    /// Whether a double always has a float's value.
    fn is_float(&self, function: &Function, value: Value, depth: usize) -> bool {
        use Arithmetic::*;
        if let Some(bits) = function.bits(value) {
            let number = fold::real(Type::Double, bits);
            return f64::from(number as f32) == number;
        }
        self.made.get(&value).is_some_and(|(op, args)| match op {
            Op::Convert(_) => function.ty(args[0]) == Type::Float,
            Op::Builtin(name) if !WHOLE.contains(name) => false,
            Op::Builtin(_) | Op::Arithmetic(Min | Max | Neg | Abs) => {
                // Constants alone must not bring floats to code that has none.
                depth < 4
                    && args.iter().any(|&it| function.bits(it).is_none())
                    && args.iter().all(|&it| self.is_float(function, it, depth + 1))
            }
            _ => false,
        })
    }

    fn float(&self, function: &mut Function, block: Block, value: Value, at: Site) -> Value {
        if let Some(bits) = function.bits(value) {
            return function
                .constant(Type::Float, fold::bits_of(Type::Float, fold::real(Type::Double, bits)));
        }
        match &self.made[&value] {
            (Op::Convert(_), args) => args[0],
            (op, args) => {
                let args = args.iter().map(|&it| self.float(function, block, it, at)).collect();
                function.push(block, op.clone(), args, &[Type::Float], at)[0]
            }
        }
    }
}
