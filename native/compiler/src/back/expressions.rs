//! Values as expressions of C.

use super::blocks::Writer;
use super::names;
use crate::ir::*;

/// An expression, and whether it can be an operand as it stands.
pub struct Text(pub String, pub bool);

impl Writer<'_, '_> {
    pub fn value(&mut self, value: Value) -> String {
        self.text(value).0
    }

    pub fn operand(&mut self, value: Value) -> String {
        let Text(text, is_tight) = self.text(value);
        if is_tight { text } else { format!("({text})") }
    }

    fn text(&mut self, value: Value) -> Text {
        let ValueData { ty, source, .. } = self.function.values[value];
        if ty == Type::Double {
            self.unit.helpers.plain("doubles");
        }
        let target = &self.unit.request.target;
        let hides_zeros = ty == Type::Double && !target.has_exact_doubles && !target.fast_math;
        match (source, self.folded.get(&value)) {
            // A driver that can see a zero would take `x * 0` for it, and `x + 0` for `x`.
            (Source::Constant(bits @ (0 | i64::MIN)), _) if hides_zeros => {
                Text(format!("as_double({bits:#x}ul | {})", self.unit.helpers.plain("zero")), true)
            }
            (Source::Constant(bits), _) => {
                let text = constant(ty, bits);
                let is_tight = !text.starts_with('-');
                Text(text, is_tight)
            }
            (Source::Input(input), _) => {
                let owner = if self.is_kernel { "" } else { "item->" };
                let is_byte = ty == Type::Int && self.unit.program.inputs.0[input].0.bytes == 1;
                self.widened(format!("{owner}{}", self.unit.input_names[input]), is_byte)
            }
            (_, Some(&instruction)) => self.expression(instruction),
            _ => Text(self.variable(value), true),
        }
    }

    /// Where a driver dies of a variable that holds only bytes, it is kept from seeing that.
    fn widened(&mut self, text: String, is_byte: bool) -> Text {
        let is_hidden = is_byte && self.unit.request.target.dies_of_byte_variables;
        Text(
            if is_hidden { format!("{}({text})", self.unit.helpers.plain("widen")) } else { text },
            true,
        )
    }

    /// The same number or pointer, of which a driver's compiler then knows nothing.
    pub fn hidden(&mut self, value: Value, is_hidden: bool) -> String {
        match is_hidden {
            true => format!("({} + {})", self.operand(value), self.unit.helpers.plain("zero")),
            false => self.value(value),
        }
    }

    fn reads_byte(&self, access: Access, pointer: Value) -> bool {
        matches!(
            (access, self.function.ty(pointer)),
            (Access::Bytes { of, .. }, _) | (_, Type::Pointer(_, Pointee::Primitive(of))) if of.bytes() == 1
        )
    }

    /// A narrow number of C's is promoted by operators, but not by its overloaded functions.
    fn exact(&mut self, value: Value) -> String {
        let is_narrow = match (self.function.values[value].source, self.folded.get(&value)) {
            (Source::Input(input), _) => self.unit.program.inputs.0[input].0.bytes < 4,
            (_, Some(it)) => {
                matches!(it.op, Op::Load(_) | Op::Convert(_))
                    && self.function.ty(value) == Type::Int
            }
            _ => false,
        };
        if is_narrow { format!("(int) {}", self.operand(value)) } else { self.value(value) }
    }

    fn apply(&mut self, name: &str, args: &[Value]) -> Text {
        let args: Vec<_> = args.iter().map(|&it| self.exact(it)).collect();
        Text(format!("{name}({})", args.join(", ")), true)
    }

    fn helper(&mut self, name: &str, args: &[Value]) -> Text {
        let name = self.unit.helpers.typed(name, self.function.ty(args[0]));
        let args: Vec<_> = args.iter().map(|&it| self.value(it)).collect();
        Text(format!("{name}({})", args.join(", ")), true)
    }

    fn infix(&mut self, operator: &str, a: Value, b: Value) -> Text {
        Text(format!("{} {operator} {}", self.operand(a), self.operand(b)), false)
    }

    pub fn expression(&mut self, instruction: &Instruction) -> Text {
        let (args, ty) = (&instruction.args[..], self.function.ty(instruction.results[0]));
        let (from, target) = (self.function.ty(args[0]), &self.unit.request.target);
        let (is_fast, is_rough) = (
            target.fast_math,
            ty == Type::Float && !target.fast_math && !target.has_exact_division,
        );
        if is_rough && let Op::Arithmetic(Arithmetic::Div) | Op::Builtin("sqrt") = instruction.op {
            self.unit.helpers.plain("doubles");
            return self.helper(if args.len() == 2 { "exact_div" } else { "exact_sqrt" }, args);
        }
        match instruction.op {
            Op::Arithmetic(op) => self.arithmetic(op, args, ty.is_floating(), is_fast),
            Op::Exact(op) => self.arithmetic(op, args, true, is_fast),
            Op::Compare(relation, holds) => self.comparison(relation, holds, args),
            Op::Order(nan) => {
                let name = self.unit.helpers.typed("order", from);
                Text(
                    format!("{name}({}, {}, {nan})", self.value(args[0]), self.value(args[1])),
                    true,
                )
            }
            Op::Convert(to) if from.is_floating() && !ty.is_floating() => {
                self.helper(if to == Primitive::Long { "to_long" } else { "to_int" }, args)
            }
            Op::Convert(to) => {
                let text = format!("({}) {}", names::primitive(to), self.operand(args[0]));
                self.widened(text, to.bytes() == 1)
            }
            Op::Reinterpret => self.apply(&format!("as_{}", names::number(ty)), args),
            Op::Builtin(name @ ("floor" | "ceil" | "rint")) => self.helper(name, args),
            Op::Builtin(name @ ("exp" | "log"))
                if ty == Type::Double
                    && !is_fast
                    && self.unit.request.target.has_slow_exponentials =>
            {
                self.helper(&format!("quick_{name}"), args)
            }
            Op::Builtin(name @ ("pow" | "exp" | "expm1" | "sinh" | "cosh" | "tanh"))
                if !is_fast =>
            {
                self.helper(name, args)
            }
            Op::Builtin(name) => self.apply(name, args),
            Op::Select => {
                let [condition, a, b] = [0, 1, 2].map(|it| self.operand(args[it]));
                Text(format!("{condition} ? {a} : {b}"), false)
            }
            Op::Query(Query::GlobalId) if self.is_tiled => Text("Id".into(), true),
            Op::Query(Query::GlobalId) if self.unit.request.target.loses_global_ids => {
                Text(format!("{}({})", self.unit.helpers.plain("id"), self.value(args[0])), true)
            }
            Op::Query(query) => {
                let name = [
                    "global_id",
                    "local_id",
                    "group_id",
                    "global_size",
                    "local_size",
                    "num_groups",
                ][query as usize];
                Text(format!("(int) get_{name}({})", self.value(args[0])), true)
            }
            Op::Load(access) | Op::Atomic(Atomic::Get, access) => {
                let is_pinned = self.pins_loads && !from.is_private();
                let text = self.cell(access, args, is_pinned || instruction.op != Op::Load(access));
                self.widened(text, self.reads_byte(access, args[0]))
            }
            Op::Atomic(op, access) => Text(self.atomic(op, access, args, ty), true),
            _ => unreachable!("it is a statement"),
        }
    }

    pub fn comparison(&mut self, relation: Relation, holds: bool, args: &[Value]) -> Text {
        let is_total = !self.function.ty(args[0]).is_floating();
        let is_edge = self.ids.contains(&args[0])
            && matches!(self.function.values[args[1]].source, Source::Input(_));
        match (relation, holds) {
            // Asking first for the whole work-group lets a CPU run it as a loop with no test.
            (Relation::Less, _) if is_edge => {
                let end =
                    "(int) (get_global_offset(0) + (get_group_id(0) + 1) * get_local_size(0))";
                let (id, limit) = (self.operand(args[0]), self.operand(args[1]));
                let not = if holds { "" } else { "!" };
                Text(format!("{not}({end} <= {limit} || {id} < {limit})"), true)
            }
            // A compiler makes a switch of several of these.
            (Relation::Equal, _)
                if self.unit.hides_cases
                    && is_total
                    && args.iter().any(|&it| self.function.bits(it).is_some_and(|it| it != 0)) =>
            {
                let sign = if holds { "==" } else { "!=" };
                Text(
                    format!("{} {sign} {}", self.hidden(args[0], true), self.operand(args[1])),
                    false,
                )
            }
            (Relation::Equal, _) => self.infix(if holds { "==" } else { "!=" }, args[0], args[1]),
            (Relation::Less, true) => self.infix("<", args[0], args[1]),
            (Relation::AtMost, true) => self.infix("<=", args[0], args[1]),
            (Relation::Less, false) if is_total => self.infix(">=", args[0], args[1]),
            (Relation::AtMost, false) if is_total => self.infix(">", args[0], args[1]),
            _ => Text(format!("!({})", self.comparison(relation, true, args).0), true),
        }
    }

    /// Integer arithmetic that a compiler might reduce to a bare negation, written so that it cannot.
    fn without_negation(&mut self, op: Arithmetic, a: Value, b: Value) -> Option<Text> {
        let ty = self.function.ty(a);
        let is_negative = |it| self.function.bits(it).is_some_and(|bits| bits < 0);
        let (name, hides_b) = match op {
            _ if ty.is_floating() => return None,
            Arithmetic::Neg | Arithmetic::Abs => ("sub", false),
            Arithmetic::Sub if self.function.bits(b).is_none() => ("sub", false),
            Arithmetic::Mul if is_negative(a) || is_negative(b) => ("mul", is_negative(b)),
            Arithmetic::Div if is_negative(b) => ("div", true),
            _ => return None,
        };
        let (name, zero) = (self.unit.helpers.typed(name, ty), self.unit.helpers.plain("zero"));
        let text = match op {
            Arithmetic::Neg => format!("{name}({zero}, {})", self.value(a)),
            Arithmetic::Abs => {
                format!("{}({})", self.unit.helpers.typed("opaque_abs", ty), self.value(a))
            }
            _ => format!("{name}({}, {})", self.hidden(a, !hides_b), self.hidden(b, hides_b)),
        };
        Some(Text(text, true))
    }

    /// With `is_plain`, C's own operator has Java's meaning.
    fn arithmetic(
        &mut self,
        op: Arithmetic,
        args: &[Value],
        is_plain: bool,
        is_fast: bool,
    ) -> Text {
        use Arithmetic::*;
        let (ty, a, b) = (self.function.ty(args[0]), args[0], args[args.len() - 1]);
        if self.unit.request.target.loses_signs
            && let Some(text) = self.without_negation(op, a, b)
        {
            return text;
        }
        let needs_guard = self.unit.request.target.divides_unasked
            && !ty.is_floating()
            && self.function.bits(b).is_none();
        let is_safe_divisor = is_plain || self.function.bits(b).is_some_and(|it| it > 0);
        match op {
            Add | Sub | Mul if is_plain => self.infix(["+", "-", "*"][op as usize], a, b),
            Add | Sub | Mul => self.helper(["add", "sub", "mul"][op as usize], args),
            Rem if ty.is_floating() => self.apply("fmod", args),
            Div | Rem if needs_guard => {
                self.unit.helpers.plain("zero");
                self.helper(if op == Div { "guarded_div" } else { "guarded_rem" }, args)
            }
            Div | Rem if is_safe_divisor => self.infix(if op == Div { "/" } else { "%" }, a, b),
            Div | Rem => self.helper(if op == Div { "div" } else { "rem" }, args),
            And => self.infix("&", a, b),
            Or => self.infix("|", a, b),
            Xor => self.infix("^", a, b),
            Shl | Shr | Ushr => {
                let mask = if ty == Type::Long { 63 } else { 31 };
                let count = self.function.bits(b).map_or_else(
                    || format!("({} & {mask})", self.operand(b)),
                    |it| (it & mask).to_string(),
                );
                if op == Shr {
                    return Text(format!("{} >> {count}", self.operand(a)), false);
                }
                let name = self.unit.helpers.typed(if op == Shl { "shl" } else { "ushr" }, ty);
                Text(format!("{name}({}, {count})", self.value(a)), true)
            }
            Min | Max => match (if op == Min { "min" } else { "max" }, ty.is_floating()) {
                (name, false) => self.apply(name, args),
                (name, true) if is_fast => self.apply(&format!("f{name}"), args),
                (name, true) => self.helper(name, args),
            },
            Neg if is_plain => Text(format!("-{}", self.operand(a)), false),
            Neg => {
                Text(format!("{}(0, {})", self.unit.helpers.typed("sub", ty), self.value(a)), true)
            }
            Abs if is_plain => self.apply("fabs", args),
            Abs => self.helper("abs", args),
        }
    }
}

fn constant(ty: Type, bits: i64) -> String {
    match ty {
        Type::Int if bits == i32::MIN.into() => "INT_MIN".into(),
        Type::Long if bits == i64::MIN => "LONG_MIN".into(),
        Type::Long => format!("{bits}L"),
        // The shortest decimal that gives the same bits.
        Type::Float if fold::real(ty, bits).is_finite() => {
            format!("{:?}f", f32::from_bits(bits as u32))
        }
        Type::Double if fold::real(ty, bits).is_finite() => format!("{:?}", fold::real(ty, bits)),
        Type::Float => format!("as_float({bits:#x}u)"),
        Type::Double => format!("as_double({bits:#x}ul)"),
        _ => bits.to_string(),
    }
}
