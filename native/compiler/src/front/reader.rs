//! A class file, whose methods are decoded when they are asked for.

use super::bytecode::{self, Bytecode};
use super::descriptor::JavaType;
use crate::ir::{Dispatch, Dynamic, Literal, Member, Type};
use crate::refusal::{Refusal, Result};
use noak::reader::attributes as attribute;
use noak::reader::cpool::{self, Index, Item, MethodKind};
use noak::{AccessFlags, MStr};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

/// How many bootstrap arguments one method's code may lead to, since they nest.
const MOST_LITERALS: usize = 100_000;
const MOST_NESTED: usize = 8;

pub(super) struct Parsed<'a> {
    class: noak::reader::Class<'a>,
    methods: Vec<noak::reader::Method<'a>>,
    bootstraps: Vec<attribute::BootstrapMethod<'a>>,
    literals: Cell<usize>,
}

self_cell::self_cell! {
    struct Bytes {
        owner: Vec<u8>,
        #[not_covariant]
        dependent: Parsed,
    }
}

#[derive(Default)]
pub struct Outline {
    pub parent: Option<Rc<str>>,
    pub interfaces: Vec<Rc<str>>,
    pub source: Rc<str>,
    /// The text that says where the lines of inlined code come from, if there is one.
    source_map: String,
    pub fields: Vec<(Rc<str>, JavaType, AccessFlags)>,
    /// By name and descriptor, each one's index and flags.
    pub methods: FxHashMap<(Rc<str>, Rc<str>), (usize, AccessFlags)>,
}

impl Outline {
    /// Kotlin numbers an inline function's lines beyond the file's end. This gives that of its call.
    pub fn inlined_at(&self, line: u32) -> Option<u32> {
        // Each entry is `CALL#FILE:FIRST`, with `,COUNT` unless that is 1.
        self.source_map.split_once("*S KotlinDebug")?.1.lines().find_map(|entry| {
            let (call, range) = (entry.split_once('#')?.0, entry.split_once(':')?.1);
            let (first, count) = range.split_once(',').unwrap_or((range, "1"));
            let is_within = line.checked_sub(first.parse().ok()?)? < count.parse().ok()?;
            call.parse().ok().filter(|_| is_within)
        })
    }
}

pub struct ClassFile {
    bytes: Bytes,
    pub outline: Outline,
}

pub struct Handler {
    pub covers: Range<u32>,
    pub start: u32,
    pub catches_all: bool,
}

pub struct Variable {
    pub scope: Range<u32>,
    pub name: Rc<str>,
}

pub struct Code {
    pub locals: usize,
    /// Each with its offset, in order.
    pub instructions: Vec<(u32, Bytecode)>,
    pub handlers: Vec<Handler>,
    /// The offset at which each line starts, in order.
    pub lines: Vec<(u32, u32)>,
    /// By slot.
    pub variables: FxHashMap<usize, Vec<Variable>>,
    pub parameters: Vec<Option<Rc<str>>>,
}

pub(super) fn text(text: &MStr) -> Rc<str> {
    text.chars_lossy().collect::<String>().into()
}

impl ClassFile {
    pub fn read(bytes: Vec<u8>, name: &str) -> Result<Self> {
        let bytes = Bytes::try_new(bytes, |bytes| Parsed::of(bytes))?;
        let outline = bytes.with_dependent(|_, parsed| parsed.outline(name))?;
        Ok(Self { bytes, outline })
    }

    pub fn code(&self, method: usize) -> Result<Code> {
        self.bytes.with_dependent(|_, parsed| parsed.code(method))
    }
}

impl<'a> Parsed<'a> {
    fn of(bytes: &'a [u8]) -> Result<Self> {
        let class = noak::reader::Class::new(bytes)?;
        let methods = class.methods().into_iter().collect::<std::result::Result<_, _>>()?;
        let mut bootstraps = Vec::new();
        let found =
            class.attributes().find_attribute::<attribute::BootstrapMethods>(class.pool())?;
        for method in found.into_iter().flat_map(|it| it.methods()) {
            bootstraps.push(method?);
        }
        Ok(Self { class, methods, bootstraps, literals: Cell::new(0) })
    }

    fn outline(&self, name: &str) -> Result<Outline> {
        let (class, mut outline) = (&self.class, Outline::default());
        if *self.class_name(class.this_class())? != *name {
            return Err(Refusal::damaged("it holds another class"));
        }
        outline.parent = class.super_class().map(|it| self.class_name(it)).transpose()?;
        for interface in class.interfaces() {
            outline.interfaces.push(self.class_name(interface?)?);
        }
        if let Some(it) =
            class.attributes().find_attribute::<attribute::SourceFile>(class.pool())?
        {
            outline.source = self.utf8(it.source_file())?;
        }
        let map =
            class.attributes().find_attribute::<attribute::SourceDebugExtension>(class.pool());
        if let Ok(Some(it)) = map {
            outline.source_map = it.content().chars_lossy().collect();
        }
        for field in class.fields() {
            let field = field?;
            let ty = JavaType::parse(&self.utf8(field.descriptor())?)?;
            outline.fields.push((self.utf8(field.name())?, ty, field.access_flags()));
        }
        for (index, method) in self.methods.iter().enumerate() {
            let key = (self.utf8(method.name())?, self.utf8(method.descriptor())?);
            outline.methods.insert(key, (index, method.access_flags()));
        }
        Ok(outline)
    }

    fn code(&self, method: usize) -> Result<Code> {
        let (pool, attributes) = (self.class.pool(), self.methods[method].attributes());
        let raw = attributes.find_attribute::<attribute::Code>(pool)?;
        let raw = raw.ok_or_else(|| Refusal::damaged("a method has no code"))?;
        let mut code = Code {
            locals: raw.max_locals().into(),
            instructions: Vec::new(),
            handlers: Vec::new(),
            lines: Vec::new(),
            variables: FxHashMap::default(),
            parameters: Vec::new(),
        };
        self.literals.set(0);
        for instruction in raw.raw_instructions() {
            let (at, instruction) = instruction?;
            if at.as_u32() > u16::MAX.into() {
                return Err(Refusal::damaged("a method is longer than any can be"));
            }
            code.instructions
                .push((at.as_u32(), bytecode::decode(self, at.as_u32(), instruction)?));
        }
        for handler in raw.exception_handlers() {
            let caught = handler.catch_type().map(|it| self.class_name(it)).transpose()?;
            code.handlers.push(Handler {
                covers: handler.start().as_u32()..handler.end().as_u32(),
                start: handler.handler().as_u32(),
                catches_all: caught.is_none_or(|it| &*it == "java/lang/Throwable"),
            });
        }
        for found in raw.attributes() {
            let found = found?;
            // The reader's own type for this table takes each offset for four bytes.
            if pool.get(found.name())?.content == "LineNumberTable" {
                let number = |high, low| u32::from(u16::from_be_bytes([high, low]));
                let (entries, _) = found.content().get(2..).unwrap_or_default().as_chunks();
                code.lines.extend(entries.iter().map(|&[a, b, c, d]| (number(a, b), number(c, d))));
            }
        }
        code.lines.sort_by_key(|it| it.0);
        let variables = raw.attributes().find_attribute::<attribute::LocalVariableTable>(pool)?;
        for variable in variables.into_iter().flat_map(|it| it.locals()) {
            let variable = variable?;
            let scope = variable.range().start.as_u32()..variable.range().end.as_u32();
            let name = self.utf8(Index::new(variable.name().as_u16())?)?;
            code.variables
                .entry(variable.index().into())
                .or_default()
                .push(Variable { scope, name });
        }
        let parameters = attributes.find_attribute::<attribute::MethodParameters>(pool)?;
        for parameter in parameters.into_iter().flat_map(|it| it.parameters()) {
            code.parameters.push(parameter?.name().map(|it| self.utf8(it)).transpose()?);
        }
        Ok(code)
    }

    fn utf8(&self, index: Index<cpool::Utf8<'a>>) -> Result<Rc<str>> {
        Ok(text(self.class.pool().get(index)?.content))
    }

    fn item<I>(&self, index: Index<I>) -> Result<&Item<'a>> {
        Ok(self.class.pool().get(Index::<Item<'a>>::new(index.as_u16())?)?)
    }

    pub fn class_name(&self, index: Index<cpool::Class<'a>>) -> Result<Rc<str>> {
        self.utf8(self.class.pool().get(index)?.name)
    }

    fn name_and_type(&self, index: Index<cpool::NameAndType<'a>>) -> Result<(Rc<str>, Rc<str>)> {
        let found = self.class.pool().get(index)?;
        Ok((self.utf8(found.name)?, self.utf8(found.descriptor)?))
    }

    pub fn member<I>(&self, index: Index<I>) -> Result<Rc<Member>> {
        let (class, rest) = match self.item(index)? {
            Item::FieldRef(it) => (it.class, it.name_and_type),
            Item::MethodRef(it) => (it.class, it.name_and_type),
            Item::InterfaceMethodRef(it) => (it.class, it.name_and_type),
            _ => return Err(Refusal::damaged("a constant is no field or method")),
        };
        let (name, descriptor) = self.name_and_type(rest)?;
        Ok(Rc::new(Member { owner: self.class_name(class)?, name, descriptor }))
    }

    /// A call site is given as a dynamic constant.
    pub fn literal<I>(&self, index: Index<I>, depth: usize) -> Result<Literal> {
        if self.literals.replace(self.literals.get() + 1) > MOST_LITERALS || depth > MOST_NESTED {
            return Err(Refusal::damaged("its dynamic constants do not end"));
        }
        Ok(match self.item(index)? {
            Item::Integer(it) => Literal::Number(Type::Int, it.value.into()),
            Item::Long(it) => Literal::Number(Type::Long, it.value),
            Item::Float(it) => Literal::Number(Type::Float, it.value.to_bits().into()),
            Item::Double(it) => Literal::Number(Type::Double, it.value.to_bits() as i64),
            Item::String(it) => Literal::Text(self.utf8(it.string)?),
            Item::Class(it) => Literal::Class(self.utf8(it.name)?),
            Item::MethodType(_) => Literal::MethodType,
            Item::MethodHandle(it) => {
                let dispatch = match it.kind {
                    MethodKind::InvokeStatic => Dispatch::Static,
                    MethodKind::InvokeSpecial | MethodKind::NewInvokeSpecial => Dispatch::Special,
                    _ => Dispatch::Virtual,
                };
                Literal::Handle(dispatch, self.member(it.reference)?)
            }
            &Item::Dynamic(cpool::Dynamic { bootstrap_method_attr: number, name_and_type })
            | &Item::InvokeDynamic(cpool::InvokeDynamic {
                bootstrap_method_attr: number,
                name_and_type,
            }) => {
                let method = self.bootstraps.get(usize::from(number));
                let method =
                    method.ok_or_else(|| Refusal::damaged("a bootstrap method is missing"))?;
                let bootstrap =
                    self.member(self.class.pool().get(method.method_ref())?.reference)?;
                let (name, descriptor) = self.name_and_type(name_and_type)?;
                let arguments =
                    method.arguments().into_iter().map(|it| self.literal(it?, depth + 1));
                let arguments = arguments.collect::<Result<_>>()?;
                Literal::Dynamic(Rc::new(Dynamic { bootstrap, name, descriptor, arguments }))
            }
            _ => return Err(Refusal::damaged("a constant cannot be loaded")),
        })
    }
}
