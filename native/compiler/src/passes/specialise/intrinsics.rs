//! The methods that are not translated from their own code.

use super::calls::BOXES;
use super::lowering::Lowering;
use super::shapes::{FormData, NULL, Parts};
use super::{Flow, confused, refuse};
use crate::front::{Descriptor, JavaType, simple};
use crate::ir::*;
use crate::protocol::{FieldName, Origin};

/// The functions of `Math` that OpenCL has, under these names. The first are exact.
const EXACT: [&str; 6] = ["sqrt", "floor", "ceil", "rint", "fma", "remainder"];
const ROUNDED: [&str; 18] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "expm1",
    "log", "log10", "log1p", "pow", "cbrt", "hypot",
];
/// Those of `DeviceMath`, which are OpenCL's own.
const OF_DEVICES: [&str; 11] = [
    "rsqrt", "exp2", "exp10", "log2", "sinpi", "cospi", "tanpi", "asinpi", "acospi", "atanpi",
    "atan2pi",
];

impl Lowering<'_, '_, '_> {
    /// The simple name of a class of Kernelbind's own.
    pub fn api_class<'n>(&self, class: &'n str) -> Option<&'n str> {
        class.strip_prefix(self.s.request.api.as_str())?.strip_prefix('/')
    }

    pub fn refuse_services(member: &Member) -> Flow<()> {
        let is_output = [
            "java/io/",
            "java/nio/file/",
            "java/net/",
            "java/util/logging/",
            "org/slf4j/",
            "kotlin/io/",
            "scala/Console",
        ];
        let is_in = |packages: &[&str]| packages.iter().any(|it| member.owner.starts_with(it));
        if is_in(&is_output) && !member.owner.ends_with("Exception")
            || is_in(&["java/lang/System"]) && matches!(&*member.name, "out" | "err" | "in")
        {
            return refuse(
                "a kernel cannot do I/O. Write what is to be shown to an array, and print it afterwards.",
            );
        }
        if is_in(&["java/util/concurrent/locks/"]) {
            return refuse(
                "a kernel cannot take a lock. Use Atomics, or give each item data of its own.",
            );
        }
        if is_in(&["java/util/concurrent/ThreadLocalRandom"])
            || is_in(&["java/lang/Math", "java/lang/StrictMath"]) && &*member.name == "random"
        {
            return refuse(
                "a kernel has no generator of its own. Make a new SplittableRandom(seed + id) in each item.",
            );
        }
        Ok(())
    }

    pub fn intrinsic(
        &mut self,
        member: &Member,
        from: ClassId,
        args: &[Parts],
    ) -> Option<Flow<Parts>> {
        if let Err(stop) = Self::refuse_services(member) {
            return Some(Err(stop));
        }
        let declared = Descriptor::parse(&member.descriptor).ok()?;
        let numbers: Option<Vec<_>> =
            args.iter().map(|it| it.shape.forms().is_empty().then(|| it.values[0])).collect();
        if let (Some(numbers), Some(JavaType::Primitive(result))) = (&numbers, &declared.result)
            && let Some(value) = self.mathematics(member, numbers, result.ty())
        {
            return Some(Ok(self.number(value)));
        }
        if self.api_class(&member.owner) == Some("Item") {
            if &*member.name == "isOnDevice" {
                return Some(self.int_parts(1));
            }
            let is_ours = self
                .api_class(&self.s.classes.name(from))
                .is_some_and(|it| it.starts_with("internal/"));
            if !self.s.request.allows_item && !is_ours {
                return Some(refuse(
                    "Item is not for a loop over numbers. Use forEach(range, () -> ...), or the lambda's own parameters.",
                ));
            }
            return Some(self.item(&member.name, args));
        }
        let special = self.atomic_call(member, from, args).or_else(|| self.text_call(member, args));
        let special = special.or_else(|| self.substitute(member, from, args));
        special.or_else(|| self.library(member, &declared, from, args))
    }

    fn mathematics(&mut self, member: &Member, args: &[Value], ty: Type) -> Option<Value> {
        let name = if &*member.name == "IEEEremainder" { "remainder" } else { &member.name };
        let is_uniform = args.iter().all(|&it| self.out.ty(it) == ty);
        if self.api_class(&member.owner) == Some("DeviceMath") {
            let name = OF_DEVICES.iter().find(|&&it| it == name && is_uniform)?;
            return Some(self.compute(Op::Builtin(name), args, ty));
        }
        let op = match (member.owner.strip_prefix("java/lang/")?, name, args.len()) {
            ("Math" | "StrictMath", "min", 2) if is_uniform => Op::Arithmetic(Arithmetic::Min),
            ("Math" | "StrictMath", "max", 2) if is_uniform => Op::Arithmetic(Arithmetic::Max),
            ("Math" | "StrictMath", "abs", 1) if is_uniform => Op::Arithmetic(Arithmetic::Abs),
            ("Math", "multiplyHigh", 2) if is_uniform && ty == Type::Long => Op::Builtin("mul_hi"),
            ("Math", "pow", 2)
                if self.out.bits(args[1]) == Some(fold::bits_of(ty, 2.0)) && is_uniform =>
            {
                return Some(self.arithmetic(Arithmetic::Mul, args[0], args[0]));
            }
            (class @ ("Math" | "StrictMath"), _, count) if is_uniform && ty.is_floating() => {
                let mut known = EXACT.iter().chain(ROUNDED.iter().filter(|_| class == "Math"));
                let wanted = match name {
                    "fma" => 3,
                    "pow" | "atan2" | "hypot" | "remainder" => 2,
                    _ => 1,
                };
                Op::Builtin(known.find(|&&it| it == name && count == wanted)?)
            }
            ("Float", "floatToRawIntBits" | "intBitsToFloat", 1)
            | ("Double", "doubleToRawLongBits" | "longBitsToDouble", 1)
                if !is_uniform && self.out.ty(args[0]).is_wide() == ty.is_wide() =>
            {
                Op::Reinterpret
            }
            ("Integer" | "Long", "bitCount" | "numberOfLeadingZeros", 1)
                if !self.out.ty(args[0]).is_floating() =>
            {
                let op = Op::Builtin(if name == "bitCount" { "popcount" } else { "clz" });
                let count = self.compute(op, args, self.out.ty(args[0]));
                return Some(self.compute(Op::Convert(Primitive::Int), &[count], Type::Int));
            }
            _ => return None,
        };
        Some(self.compute(op, args, ty))
    }

    fn item(&mut self, name: &str, args: &[Parts]) -> Flow<Parts> {
        let int = |it: &Parts| (it.shape == super::Shape::Number(Type::Int)).then(|| it.values[0]);
        let query = match (name, args) {
            ("barrier", []) => {
                self.effect(Op::Barrier, &[]);
                return Ok(Parts::VOID);
            }
            ("local", [class, length]) => {
                let length = int(length).map_or_else(confused, Ok)?;
                return self.each_form(class, "make a local array", |this, form, _| {
                    this.local(&form, length)
                });
            }
            ("globalId", _) => Query::GlobalId,
            ("localId", _) => Query::LocalId,
            ("groupId", _) => Query::GroupId,
            ("globalSize", _) => Query::GlobalSize,
            ("localSize", _) => Query::LocalSize,
            ("groups", _) => Query::Groups,
            _ => return confused(),
        };
        let (dimension, three) =
            (args.first().and_then(int).map_or_else(confused, Ok)?, self.int(3));
        if self.out.bits(dimension).is_none_or(|it| !(0..3).contains(&it)) {
            self.effect(Op::Check(Check::Index), &[dimension, three]);
        }
        let value = self.compute(Op::Query(query), &[dimension], Type::Int);
        Ok(self.number(value))
    }

    fn local(&mut self, class: &FormData, length: Value) -> Flow<Parts> {
        let is_primitive = |it: ClassId| {
            matches!(JavaType::element_of(&self.s.classes.name(it)), Some(JavaType::Primitive(_)))
        };
        match *class {
            FormData::Class(class) if is_primitive(class) => {
                self.effect(Op::Check(Check::Size), &[length]);
                self.new_array(class, Space::Local, length)
            }
            _ => refuse(
                "Item.local takes the class of an array of primitives, such as float[].class.",
            ),
        }
    }

    fn each_class(
        &mut self,
        class: &Parts,
        mut each: impl FnMut(&mut Self, ClassId) -> Flow<Parts>,
    ) -> Flow<Parts> {
        self.each_form(class, "use the class", |this, form, _| match form {
            FormData::Class(class) => each(this, class),
            _ => refuse("this uses a class that is known only at the call. Make it a constant."),
        })
    }

    fn library(
        &mut self,
        member: &Member,
        declared: &Descriptor,
        from: ClassId,
        args: &[Parts],
    ) -> Option<Flow<Parts>> {
        let is_array = member.owner.starts_with('[');
        Some(match (&*member.owner, &*member.name, &*member.descriptor, args) {
            (_, "clone", "()Ljava/lang/Object;", [array]) if is_array => self.copy_of(array, None),
            ("java/lang/Object", "clone", "()Ljava/lang/Object;", [object]) => {
                self.each_form(object, "clone", |this, form, parts| match form.class() {
                    Some(class) if this.s.classes.name(class).starts_with('[') => {
                        this.copy_of(&parts, None)
                    }
                    _ => refuse("a kernel cannot clone an object. Use a constructor that copies."),
                })
            }
            ("java/util/Arrays", "copyOf", _, [array, length])
                if member.descriptor.contains("I)[") =>
            {
                self.copy_of(array, Some(length.values[0]))
            }
            (
                "java/lang/System",
                "arraycopy",
                "(Ljava/lang/Object;ILjava/lang/Object;II)V",
                [a, from, b, to, count],
            ) => self.copy_elements((a, from.values[0]), (b, to.values[0]), count.values[0]),
            ("java/lang/reflect/Array", "getLength", _, [array]) => {
                self.length(array).map(|it| self.number(it))
            }
            ("java/lang/reflect/Array", "newArray", _, [class, length]) => {
                self.each_class(class, |this, element| {
                    let name = this.s.classes.name(element);
                    let ty =
                        primitive_named(&name).map_or(JavaType::Class(name), JavaType::Primitive);
                    let class =
                        this.s.classes.resolve(&format!("[{}", ty.descriptor()), element)?;
                    this.effect(Op::Check(Check::Size), &length.values);
                    this.new_arrays(class, &length.values)
                })
            }
            ("java/lang/Class", "isPrimitive", _, [class]) => {
                self.each_class(class, |this, class| {
                    let name = this.s.classes.name(class);
                    this.int_parts((&*name == "void" || primitive_named(&name).is_some()).into())
                })
            }
            (_, "getClass", "()Ljava/lang/Class;", [object]) => {
                self.each_form(object, "get the class", |this, _, parts| {
                    let class = this.class_of(parts.shape.forms()[0])?.expect("it is not null");
                    this.single(FormData::Class(class), Vec::new())
                })
            }
            ("java/lang/Enum", "getDeclaringClass", _, [constant]) => {
                self.each_form(constant, "get the class", |this, form, _| {
                    let class = form.class().map_or_else(confused, Ok)?;
                    let parent =
                        this.s.classes.parent_name(class)?.filter(|it| &**it != "java/lang/Enum");
                    let class =
                        parent.map_or(Ok(class), |it| this.s.classes.resolve(&it, class))?;
                    this.single(FormData::Class(class), Vec::new())
                })
            }
            // Their own code first asks whether the two are the same object, which is not always kept.
            ("java/util/Objects", "equals", _, [a, b])
            | ("kotlin/jvm/internal/Intrinsics", "areEqual", _, [a, b])
                if &*member.descriptor == "(Ljava/lang/Object;Ljava/lang/Object;)Z" =>
            {
                let (owner, descriptor) =
                    ("java/lang/Object".into(), "(Ljava/lang/Object;)Z".into());
                let equals = Member { owner, name: "equals".into(), descriptor };
                self.split(
                    a,
                    |_, form| Ok(form == NULL),
                    |this, is_null, a| match is_null {
                        true => this.same(&a, b),
                        false => this.invoke(Dispatch::Virtual, &equals, from, vec![a, b.clone()]),
                    },
                )
            }
            ("jdk/internal/util/Preconditions", name, ..) if name.starts_with("outOfBounds") => {
                let (owner, descriptor) =
                    ("java/lang/IndexOutOfBoundsException".into(), "(Ljava/lang/String;)V".into());
                let member = Member { owner, name: "<init>".into(), descriptor };
                self.text("out of bounds")
                    .and_then(|text| self.construct(&member, from, vec![text]))
            }
            ("java/lang/Throwable", "initCause" | "fillInStackTrace", _, [exception, ..])
            | ("kotlin/jvm/internal/Intrinsics", "sanitizeStackTrace", _, [exception, ..]) => {
                Ok(exception.clone())
            }
            ("scala/runtime/Statics", "releaseFence", ..) => Ok(Parts::VOID),
            (owner, "valueOf", _, [value]) => {
                let is_it = |it: &&(Primitive, &str)| {
                    it.1 == owner && declared.parameters == [JavaType::Primitive(it.0)]
                };
                self.boxed(BOXES[1..].iter().find(is_it)?.0, value)
            }
            (owner, name, "()[I", []) if name.starts_with("$SWITCH_TABLE$") => {
                self.s.classes.resolve(owner, from).map_err(Into::into).and_then(|class| {
                    let method =
                        FieldName { owner: self.s.classes.all[class].number, name: name.into() };
                    self.visit(
                        Origin::Table { method },
                        &JavaType::Class("[I".into()),
                        &simple(name),
                        true,
                    )
                })
            }
            _ => return None,
        })
    }
}

fn primitive_named(name: &str) -> Option<Primitive> {
    BOXES.iter().map(|it| it.0).find(|it| format!("{it:?}").to_lowercase() == name)
}
