//! Accesses, atomics, and an item's own memory.

use super::blocks::Writer;
use super::{helpers, names};
use crate::ir::*;

impl Writer<'_, '_> {
    /// What an access reads or assigns.
    pub fn cell(&mut self, access: Access, args: &[Value], is_volatile: bool) -> String {
        let ty @ Type::Pointer(_, pointee) = self.function.ty(args[0]) else {
            unreachable!("it takes a pointer")
        };
        let mut base = self.operand(args[0]);
        if self.function.bits(args[0]).is_some() {
            // The way of a form that this reference turns out never to have.
            base = format!("(({}) 0)", self.unit.declare(ty, ""));
        }
        let qualifiers =
            format!("{}{}", if is_volatile { "volatile " } else { "" }, names::space(ty));
        match (access, pointee) {
            (Access::Member(index), Pointee::Struct(class))
                if self.function.bits(args[1]) == Some(0) =>
            {
                format!("{base}->{}", self.unit.member(class, index))
            }
            (Access::Member(index), Pointee::Struct(class)) => {
                format!("{base}[{}].{}", self.value(args[1]), self.unit.member(class, index))
            }
            (Access::Bytes { of, offset, stride }, _) => {
                let mut terms = vec![base];
                terms.extend(
                    (self.function.bits(args[2]) != Some(0)).then(|| self.operand(args[2])),
                );
                terms
                    .extend((stride > 0).then(|| format!("{stride}L * {}", self.operand(args[1]))));
                terms.extend((offset > 0).then(|| offset.to_string()));
                format!("(*({qualifiers}{} *) ({}))", names::primitive(of), terms.join(" + "))
            }
            _ if is_volatile => format!(
                "(({qualifiers}{} *) {base})[{}]",
                self.unit.pointee(pointee),
                self.value(args[1])
            ),
            _ => format!("{base}[{}]", self.index(args[1])),
        }
    }

    pub fn atomic(&mut self, op: Atomic, access: Access, args: &[Value], ty: Type) -> String {
        let cell = self.cell(access, args, false);
        if ty.is_wide() {
            self.unit.helpers.plain("long_atomics");
        }
        let (space, (bits, prefix)) = (names::space(self.function.ty(args[0])), helpers::bits(ty));
        let address = format!("(volatile {space}{bits} *) &{cell}");
        if op == Atomic::Add && ty.is_floating() {
            let name = self.unit.helpers.typed(&format!("add_{}", space.trim()), ty);
            return format!("{name}({address}, {})", self.value(args[3]));
        }
        let as_bits = |this: &mut Self, it| match ty.is_floating() {
            true => format!(", as_{bits}({})", this.value(it)),
            false => format!(", ({bits}) {}", this.operand(it)),
        };
        let operands: String = args[3..].iter().map(|&it| as_bits(self, it)).collect();
        let name = match op {
            Atomic::Add => "add",
            Atomic::Swap => "xchg",
            _ => "cmpxchg",
        };
        let call = format!("{prefix}_{name}({address}{operands})");
        if ty.is_floating() { format!("as_{}({call})", names::number(ty)) } else { call }
    }

    fn store_of(&mut self, pointer: Value) -> String {
        format!("Own_{}", self.variable(pointer))
    }

    /// The memory behind each allocation. Any that is searched for pointers starts as zeros.
    pub fn declare_storage(&mut self) -> String {
        let mut text = String::new();
        for pointer in self.storage.keys().copied().collect::<Vec<_>>() {
            let Type::Pointer(_, pointee) = self.function.ty(pointer) else { continue };
            let is_searched =
                self.storage.values().any(|it| it.cells.iter().any(|cell| cell.0 == pointer));
            let (name, own) = (self.store_of(pointer), &self.storage[&pointer]);
            let (ty, length) = (self.unit.pointee(pointee), own.capacity * own.slots);
            text +=
                &format!("  {ty} {name}[{length}]{};\n", if is_searched { " = {{0}}" } else { "" });
            if own.slots > 1 {
                text += &format!("  int Next_{name} = 0;\n");
            }
        }
        text
    }

    /// The memory for an item's own fields.
    pub fn declare_own(&self, inputs: &[usize]) -> String {
        let declare = |&index: &usize| {
            let (input, pointee) = &self.unit.program.inputs.0[index];
            let length = u64::from(input.bytes) / self.unit.program.bytes(*pointee);
            format!(
                "  {} {}[{length}] = {{0}};\n",
                self.unit.pointee(*pointee),
                self.unit.input_names[index]
            )
        };
        inputs.iter().map(declare).collect()
    }

    pub fn allocate(&mut self, pointer: Value, length: Value) {
        let (name, store) = (self.variable(pointer), self.store_of(pointer));
        let own = &self.storage[&pointer];
        let (capacity, slots, holders, cells) =
            (own.capacity, own.slots, own.holders.clone(), own.cells.clone());
        if slots == 1 {
            self.line(format!("{name} = {store};"));
        } else {
            self.line("for (int Held = 1; Held;) {");
            self.line(format!("  Next_{store} = (Next_{store} + 1) % {slots};"));
            self.line(format!("  {name} = {store} + {capacity} * Next_{store};"));
            let held: Vec<_> =
                holders.into_iter().map(|it| format!("{} == {name}", self.value(it))).collect();
            self.line(format!(
                "  Held = {};",
                if held.is_empty() { "0".into() } else { held.join(" || ") }
            ));
            for (other, member) in cells {
                let Type::Pointer(_, Pointee::Struct(class)) = self.function.ty(other) else {
                    continue;
                };
                let (count, others) = (
                    self.storage[&other].capacity * self.storage[&other].slots,
                    self.store_of(other),
                );
                let member = self.unit.member(class, member);
                self.line(format!("  for (int At = 0; At < {count}; At++) Held |= {others}[At].{member} == {name};"));
            }
            self.line("}");
        }
        let zero = match self.function.ty(pointer) {
            Type::Pointer(_, pointee @ Pointee::Struct(_)) => {
                format!("({}) {{0}}", self.unit.pointee(pointee))
            }
            _ => "0".into(),
        };
        let statement = match self.function.bits(length) {
            Some(1) => format!("*{name} = {zero};"),
            _ => format!(
                "for (int At = 0; At < {}; At++) {name}[At] = {zero};",
                self.operand(length)
            ),
        };
        self.line(statement);
    }

    pub fn clear(&mut self, array: Value, length: Value) {
        let (array, length) = (self.value(array), self.operand(length));
        self.line("for (int At = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);");
        self.line(format!("     At < {length}; At += get_local_size(0) * get_local_size(1) * get_local_size(2)) {array}[At] = 0;"));
    }
}
