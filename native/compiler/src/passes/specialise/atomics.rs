//! The few operations on which `Atomics` and the JDK's atomic classes rest. The rest of those classes
//! is translated as any other code.

use super::arrays::Cell;
use super::lowering::Lowering;
use super::shapes::{FormData, Parts, Shape};
use super::{Flow, confused};
use crate::front::{Field, JavaType};
use crate::ir::*;

const PACKAGE: &str = "java/util/concurrent/atomic/";

impl Lowering<'_, '_, '_> {
    fn is_atomic_number(&self, class: ClassId) -> bool {
        matches!(
            self.s.classes.name(class).strip_prefix(PACKAGE),
            Some("AtomicInteger" | "AtomicLong")
        )
    }

    /// Where the value of a shared atomic number lies.
    pub fn atomic_cell(
        &mut self,
        form: &FormData,
        parts: &Parts,
        field: &Field,
    ) -> Flow<Option<Cell>> {
        let (true, &JavaType::Primitive(of)) = (self.is_atomic_number(field.owner), &field.ty)
        else {
            return Ok(None);
        };
        if let FormData::Row { place, .. } = *form {
            // A work-group's own array holds only the numbers.
            let index = parts.values[0];
            let args =
                [self.buffer(place, Pointee::Primitive(of), index, of.bytes()), index, self.int(0)];
            return Ok(Some(Cell { args, access: Access::Element, of, pooled: None }));
        }
        let (&FormData::Shared { class, .. } | &FormData::Pooled(class)) = form else {
            return Ok(None);
        };
        let args = [self.pool(), self.int(0), self.handle(form, parts)?];
        Ok(Some(Cell { args, access: self.field_access(class, field), of, pooled: Some(class) }))
    }

    /// Gives none unless it is such a call of `VarHandle` or `Unsafe`, from one of those classes.
    pub fn atomic_call(
        &mut self,
        member: &Member,
        from: ClassId,
        args: &[Parts],
    ) -> Option<Flow<Parts>> {
        let caller = self.s.classes.name(from);
        let is_on_array = &*member.owner == "java/lang/invoke/VarHandle"
            && (matches!(
                caller.strip_prefix(PACKAGE),
                Some("AtomicIntegerArray" | "AtomicLongArray")
            ) || self.api_class(&caller) == Some("Atomics"));
        let is_on_field =
            &*member.owner == "jdk/internal/misc/Unsafe" && self.is_atomic_number(from);
        let kinds = [
            ("getAndAdd", Atomic::Add, 1),
            ("getAndSet", Atomic::Swap, 1),
            ("compareAnd", Atomic::CompareExchange, 2),
            ("weakCompareAnd", Atomic::CompareExchange, 2),
            ("get", Atomic::Get, 0),
            ("set", Atomic::Set, 1),
            ("put", Atomic::Set, 1),
        ];
        let is_it =
            |it: &(&str, Atomic, usize)| member.name.starts_with(it.0) && args.len() == 3 + it.2;
        let (_, op, _) = kinds.into_iter().find(is_it).filter(|_| is_on_array || is_on_field)?;
        let operands: Vec<_> = args[3..].iter().flat_map(|it| it.values.clone()).collect();
        let found = match is_on_array {
            true => self.each_cell(&args[1], args[2].values[0], |this, cell| {
                this.atomic(op, cell, &operands)
            }),
            false => self.atomic_field(op, from, &args[1], &operands),
        };
        Some(found.map(|found| {
            if op != Atomic::CompareExchange || !member.descriptor.ends_with('Z') {
                return found;
            }
            let swapped = self.same_bits(found.values[0], operands[0]);
            self.number(swapped)
        }))
    }

    fn same_bits(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|it| match self.out.ty(it) {
            Type::Float => self.compute(Op::Reinterpret, &[it], Type::Int),
            Type::Double => self.compute(Op::Reinterpret, &[it], Type::Long),
            _ => it,
        });
        self.compare(Relation::Equal, a, b)
    }

    fn atomic_field(
        &mut self,
        op: Atomic,
        class: ClassId,
        object: &Parts,
        operands: &[Value],
    ) -> Flow<Parts> {
        let fields = self.s.classes.fields(class)?;
        let Some(field) = fields.iter().find(|it| &*it.name == "value") else { return confused() };
        self.each_form(object, "use the atomic number", |this, form, parts| {
            if let Some(cell) = this.atomic_cell(&form, &parts, field)? {
                return this.atomic(op, cell, operands);
            }
            let old = this.get_field(&parts, field)?;
            if let Some(new) = this.changed(op, old.values[0], operands) {
                this.put_field(&parts, field, &this.number(new), false)?;
            }
            Ok(old)
        })
    }

    /// What an operation leaves in memory that no other item sees.
    fn changed(&mut self, op: Atomic, old: Value, operands: &[Value]) -> Option<Value> {
        Some(match op {
            Atomic::Get => return None,
            Atomic::Set | Atomic::Swap => operands[0],
            Atomic::Add => self.arithmetic(Arithmetic::Add, old, operands[0]),
            Atomic::CompareExchange => {
                let is_same = self.same_bits(old, operands[0]);
                self.compute(Op::Select, &[is_same, operands[1], old], self.out.ty(old))
            }
        })
    }

    pub fn atomic(&mut self, op: Atomic, cell: Cell, operands: &[Value]) -> Flow<Parts> {
        let ty = cell.of.ty();
        if cell.of.bytes() < 4 || operands.iter().any(|&it| self.out.ty(it) != ty) {
            return confused();
        }
        if op != Atomic::Get {
            self.note_write(cell.pooled, op == Atomic::Add);
        }
        let args = [&cell.args[..], operands].concat();
        let old = if self.out.ty(cell.args[0]).is_private() {
            let old = self.compute(Op::Load(cell.access), &cell.args, ty);
            if let Some(new) = self.changed(op, old, operands) {
                self.effect(Op::Store(cell.access), &[&cell.args[..], &[new]].concat());
            }
            old
        } else if op == Atomic::Set {
            self.effect(Op::Atomic(op, cell.access), &args);
            operands[0]
        } else {
            self.compute(Op::Atomic(op, cell.access), &args, ty)
        };
        Ok(Parts { shape: Shape::Number(ty), values: vec![old] })
    }
}
