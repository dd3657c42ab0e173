//! Arrays, wherever they lie. Every access is checked, and later passes remove what they can.

use super::lowering::Lowering;
use super::shapes::{FormData, Parts, Shape};
use super::shared::innermost;
use super::{Flow, confused, refuse};
use crate::front::JavaType;
use crate::ir::*;
use crate::protocol::{Cause, Origin, Question, Role};

const ATOMIC_INTEGERS: &str = "[Ljava/util/concurrent/atomic/AtomicInteger;";

/// Where one primitive lies.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub args: [Value; 3],
    pub access: Access,
    pub of: Primitive,
    /// Its class, if it is pooled.
    pub pooled: Option<ClassId>,
}

/// How the elements of an array are reached.
enum Elements {
    Own(Value),
    /// The row with this number, at a level of the block at a place.
    Block {
        place: u32,
        level: u32,
        row: Value,
    },
    Flat(u32),
    Frozen(u32),
    Pooled(Value),
}

struct Array {
    class: ClassId,
    element: JavaType,
    length: Value,
    elements: Elements,
}

impl Lowering<'_, '_, '_> {
    fn element_type(&self, class: ClassId) -> Flow<JavaType> {
        JavaType::element_of(&self.s.classes.name(class)).map_or_else(confused, Ok)
    }

    pub fn new_array(&mut self, class: ClassId, space: Space, length: Value) -> Flow<Parts> {
        let pointee = match self.element_type(class)? {
            JavaType::Primitive(it) => Pointee::Primitive(it),
            JavaType::Class(_) => Pointee::Struct(class),
        };
        let pointer = self.allocate(space, pointee, length)?;
        self.single(FormData::Array(class, space, pointee), vec![pointer, length])
    }

    pub fn new_arrays(&mut self, class: ClassId, lengths: &[Value]) -> Flow<Parts> {
        let array = self.new_array(class, Space::Private, lengths[0])?;
        if lengths.len() > 1 {
            let JavaType::Class(rows) = self.element_type(class)? else { return confused() };
            let rows = self.s.classes.resolve(&rows, class)?;
            self.repeat(lengths[0], |this, index| {
                let row = this.new_arrays(rows, &lengths[1..])?;
                this.store_element(&array, index, &row)
            })?;
        }
        Ok(array)
    }

    fn length_at(&mut self, place: u32, level: u32) -> Value {
        match &self.s.facts.places[&place].constant {
            Some(constant) if level == 0 => self.int(constant.length.into()),
            _ => self.input(Role::Length, place, level, Pointee::Primitive(Primitive::Int)),
        }
    }

    fn length_of(&mut self, form: &FormData, parts: &Parts) -> Flow<Value> {
        self.element_type(form.class().map_or_else(confused, Ok)?)?;
        Ok(match *form {
            FormData::Array(_, space, _) => {
                let (pointer, length) = (parts.values[0], parts.values[1]);
                // Where it is made the length comes first. Elsewhere, the two come together.
                if space == Space::Private && pointer < length && self.out.bits(length).is_none() {
                    self.measured.insert(length, pointer);
                }
                length
            }
            FormData::Shared { place, .. } => self.length_at(place, 0),
            FormData::Row { place, level, .. } => self.length_at(place, level),
            _ => self.pooled_int(parts.values[0], 4),
        })
    }

    pub fn length(&mut self, array: &Parts) -> Flow<Value> {
        let length = self.each_form(array, "read the array length", |this, form, parts| {
            this.length_of(&form, &parts).map(|it| this.number(it))
        });
        Ok(length?.values[0])
    }

    /// Checks the index too.
    fn open(&mut self, form: &FormData, parts: &Parts, index: Value) -> Flow<Array> {
        let length = self.length_of(form, parts)?;
        let class = form.class().expect("it has a length");
        let elements = match *form {
            FormData::Array(..) => Elements::Own(parts.values[0]),
            FormData::Row { place, level, .. } => {
                Elements::Block { place, level, row: parts.values[0] }
            }
            FormData::Shared { place, .. } if self.s.facts.places[&place].is_frozen => {
                Elements::Frozen(place)
            }
            FormData::Shared { place, .. } if self.s.facts.places[&place].is_flat => {
                Elements::Flat(place)
            }
            FormData::Shared { place, .. } if self.s.facts.places[&place].is_local => {
                let is_atomic = &*self.s.classes.name(class) == ATOMIC_INTEGERS;
                if !is_atomic && self.s.classes.is_true(Question::Open { place })? {
                    return refuse(
                        "a work-group's own array must hold primitives, rows that are equally long, or AtomicIntegers.",
                    );
                }
                Elements::Block { place, level: 0, row: self.int(0) }
            }
            FormData::Shared { place, .. }
                if !self.s.classes.is_true(Question::Open { place })? =>
            {
                Elements::Block { place, level: 0, row: self.int(0) }
            }
            _ => {
                self.layout(class);
                Elements::Pooled(self.handle(form, parts)?)
            }
        };
        self.effect(Op::Check(Check::Index), &[index, length]);
        Ok(Array { class, element: self.element_type(class)?, length, elements })
    }

    /// The pointer to the array at a place, in whose piece an element must lie.
    pub fn buffer(&mut self, place: u32, of: Pointee, index: Value, bytes: u32) -> Value {
        if self.s.facts.places[&place].is_local {
            return self.input(Role::Group, place, 0, of);
        }
        let buffer = self.input(Role::Buffer, place, 0, of);
        self.s.inputs.0[&(Role::Buffer, place, 0)].0.bytes = bytes;
        if let (true, Source::Input(input)) =
            (self.s.request.in_pieces, self.out.values[buffer].source)
        {
            let [shift, extent] = [Role::Shift, Role::Extent]
                .map(|role| self.input(role, place, 0, Pointee::Primitive(Primitive::Long)));
            let bytes = self.int(bytes.into());
            self.effect(Op::Check(Check::Share(input)), &[index, bytes, shift, extent]);
        }
        buffer
    }

    /// The number, within its level of the whole block, of an element of a row.
    fn within(&mut self, array: &Array, row: Value, index: Value) -> Value {
        let first = self.arithmetic(Arithmetic::Mul, row, array.length);
        self.arithmetic(Arithmetic::Add, first, index)
    }

    fn cell(&mut self, array: &Array, index: Value) -> Flow<Cell> {
        let (JavaType::Primitive(of), zero) = (array.element.clone(), self.int(0)) else {
            return confused();
        };
        let (args, access, pooled) = match array.elements {
            Elements::Own(pointer) => ([pointer, index, zero], Access::Element, None),
            Elements::Block { place, row, .. } => {
                let index = self.within(array, row, index);
                (
                    [self.buffer(place, Pointee::Primitive(of), index, of.bytes()), index, zero],
                    Access::Element,
                    None,
                )
            }
            Elements::Pooled(handle) => {
                let access = Access::Bytes { of, offset: 8, stride: of.bytes() };
                ([self.pool(), index, handle], access, Some(array.class))
            }
            Elements::Flat(_) | Elements::Frozen(_) => return confused(),
        };
        Ok(Cell { args, access, of, pooled })
    }

    pub fn each_cell(
        &mut self,
        array: &Parts,
        index: Value,
        mut each: impl FnMut(&mut Self, Cell) -> Flow<Parts>,
    ) -> Flow<Parts> {
        self.each_form(array, "use the array", |this, form, parts| {
            let array = this.open(&form, &parts, index)?;
            this.cell(&array, index).and_then(|cell| each(this, cell))
        })
    }

    pub fn load_element(&mut self, array: &Parts, index: Value) -> Flow<Parts> {
        self.each_form(array, "load from the array", |this, form, parts| {
            let array = this.open(&form, &parts, index)?;
            match (&array.elements, &array.element) {
                (&Elements::Frozen(parent), ty) => {
                    let ways: Vec<_> = (0..this.out.bits(array.length).unwrap_or(0))
                        .map(|it| vec![it as i32])
                        .collect();
                    this.select(index, &ways, |this, way| {
                        this.visit(
                            Origin::Item { parent, index: way as u32 },
                            ty,
                            "constant",
                            false,
                        )
                    })
                }
                (_, JavaType::Primitive(of)) => {
                    let Cell { args, access, .. } = this.cell(&array, index)?;
                    let value = this.compute(Op::Load(access), &args, of.ty());
                    Ok(this.number(value))
                }
                (&Elements::Own(pointer), _) => this.load_member(array.class, 0, pointer, index),
                (&Elements::Block { place, level, row }, JavaType::Class(rows)) => {
                    let (class, row) = (this.resolve(rows)?, this.within(&array, row, index));
                    this.single(FormData::Row { class, place, level: level + 1 }, vec![row])
                }
                (&Elements::Flat(place), JavaType::Class(record)) => this
                    .s
                    .classes
                    .resolve(record, array.class)
                    .map_err(Into::into)
                    .and_then(|it| this.load_flat(place, it, index)),
                (&Elements::Pooled(handle), _) if this.s.facts.inline.contains(&array.class) => {
                    this.load_inline(array.class, handle, index)
                }
                (&Elements::Pooled(handle), _) => {
                    let (access, pool) =
                        (Access::Bytes { of: Primitive::Int, offset: 8, stride: 4 }, this.pool());
                    let inner = this.compute(Op::Load(access), &[pool, index, handle], Type::Int);
                    this.follow(array.class, None, inner)
                }
            }
        })
    }

    pub fn store_element(&mut self, array: &Parts, index: Value, value: &Parts) -> Flow<Parts> {
        self.each_form(array, "store to the array", |this, form, parts| {
            if form == FormData::Probes {
                return Ok(Parts::VOID);
            }
            let array = this.open(&form, &parts, index)?;
            let JavaType::Class(element) = &array.element else {
                let cell = this.cell(&array, index)?;
                if value.shape != Shape::Number(cell.of.ty()) {
                    return confused();
                }
                this.note_write(cell.pooled, false);
                this.effect(Op::Store(cell.access), &[&cell.args[..], &value.values].concat());
                return Ok(Parts::VOID);
            };
            if value.shape.forms().is_empty() {
                return confused();
            }
            let element = this.s.classes.resolve(element, array.class)?;
            let value = this.require(value, element, Cause::Store)?;
            match array.elements {
                Elements::Own(pointer) => this.store_member(array.class, 0, pointer, index, &value),
                Elements::Flat(place) => this.store_flat(place, element, index, &value),
                Elements::Pooled(handle) if innermost(&this.s.classes.name(array.class)).is_none() => {
                    this.store_inline(array.class, handle, index, &value)
                }
                _ => refuse("this replaces a row of an array that all items share. Write the row's elements instead."),
            }
        })
    }

    pub fn note_write(&mut self, pooled: Option<ClassId>, adds: bool) {
        if let Some(class) = pooled {
            let (layout, _) = self.layout(class);
            (layout.is_written, layout.only_adds) = (true, layout.only_adds && adds);
        }
    }

    /// As `System.arraycopy`, which copies nothing unless all of it is in bounds.
    pub fn copy_elements(
        &mut self,
        from: (&Parts, Value),
        to: (&Parts, Value),
        count: Value,
    ) -> Flow<Parts> {
        let (zero, one) = (self.int(0), self.int(1));
        let mut is_wrong = self.compare(Relation::Less, count, zero);
        for (array, start) in [from, to] {
            let length = self.length(array)?;
            let room = self.arithmetic(Arithmetic::Sub, length, start);
            for (a, b) in [(start, zero), (room, count)] {
                let is_less = self.compare(Relation::Less, a, b);
                is_wrong = self.arithmetic(Arithmetic::Or, is_wrong, is_less);
            }
        }
        self.either(is_wrong, |this, is_wrong| match is_wrong {
            true => this.fail(Cause::Index, "arraycopy: out of bounds"),
            false => Ok(Parts::VOID),
        })?;
        // Backwards where the two may be one array, and the copy would overtake its source.
        let is_backwards = self.compare(Relation::Less, from.1, to.1);
        self.repeat(count, |this, step| {
            let last = this.arithmetic(Arithmetic::Sub, count, one);
            let mirrored = this.arithmetic(Arithmetic::Sub, last, step);
            let step = this.compute(Op::Select, &[is_backwards, mirrored, step], Type::Int);
            let [source, target] =
                [from.1, to.1].map(|it| this.arithmetic(Arithmetic::Add, it, step));
            let element = this.load_element(from.0, source)?;
            this.store_element(to.0, target, &element)
        })?;
        Ok(Parts::VOID)
    }

    /// A new array of the same class, with as many of the elements as fit.
    pub fn copy_of(&mut self, array: &Parts, length: Option<Value>) -> Flow<Parts> {
        self.each_form(array, "copy the array", |this, form, parts| {
            let (had, zero) = (this.length_of(&form, &parts)?, this.int(0));
            let length = length.unwrap_or(had);
            this.effect(Op::Check(Check::Size), &[length]);
            let copy =
                this.new_array(form.class().expect("it has a length"), Space::Private, length)?;
            let count = this.arithmetic(Arithmetic::Min, had, length);
            this.copy_elements((&parts, zero), (&copy, zero), count).map(|_| copy)
        })
    }
}
