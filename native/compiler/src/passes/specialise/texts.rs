//! Strings, which can only become an exception's message, and throwing.

use super::lowering::Lowering;
use super::shapes::{FormData, NULL, Parts, Shape};
use super::{Flow, Stop, confused, refuse};
use crate::front::simple;
use crate::ir::*;
use crate::protocol::{Cause, VALUES};
use std::rc::Rc;

/// Stands for what only the item knows.
const GAP: &str = "...";
const LONGEST: usize = 1000;

/// The methods of libraries that only put text together. None of them gives null.
const MAKERS: [&str; 17] = [
    "toString",
    "valueOf",
    "format",
    "formatted",
    "format$extension",
    "concat",
    "append",
    "name",
    "getName",
    "getSimpleName",
    "getTypeName",
    "deepToString",
    "toHexString",
    "toBinaryString",
    "toUnsignedString",
    "stringPlus",
    "createParameterIsNullExceptionMessage",
];

impl Lowering<'_, '_, '_> {
    pub fn refuse_text<T>() -> Flow<T> {
        refuse(
            "a kernel can use a string only as an exception's message. Pass a number, an enum or a char[] instead.",
        )
    }

    pub fn is_text(&self, class: ClassId) -> bool {
        is_text(&self.s.classes.name(class))
    }

    pub fn text(&mut self, text: &str) -> Flow<Parts> {
        self.resolve("java/lang/String").and_then(|class| self.text_of(class, text))
    }

    fn text_of(&mut self, class: ClassId, text: &str) -> Flow<Parts> {
        self.single(
            FormData::Text(class, text[..text.floor_char_boundary(LONGEST)].into()),
            Vec::new(),
        )
    }

    pub fn unknown_text(&mut self) -> Flow<Parts> {
        self.text(GAP)
    }

    fn spelling(&self, parts: &Parts) -> Rc<str> {
        let mut forms = parts.shape.forms().iter().filter(|&&it| it != NULL);
        match (forms.next().map(|&it| self.form(it)), forms.next()) {
            (Some(FormData::Text(_, text)), None) => text,
            _ => GAP.into(),
        }
    }

    fn has_text(&self, parts: &Parts) -> bool {
        parts.shape.forms().iter().any(|&it| matches!(self.form(it), FormData::Text(..)))
    }

    fn is_hosts_builder(&self, parts: &Parts) -> bool {
        parts.shape.forms().iter().map(|&it| self.form(it)).any(|form| {
            !matches!(form, FormData::Text(..)) && form.class().is_some_and(|it| self.is_text(it))
        })
    }

    pub fn new_text(&mut self, class: ClassId, args: &[Parts]) -> Flow<Parts> {
        let text =
            args.iter().find(|it| self.has_text(it)).map_or("".into(), |it| self.spelling(it));
        self.text_of(class, &text)
    }

    /// In a recipe, `\u{1}` stands for the next argument and `\u{2}` for the next constant.
    pub fn joined_text(&mut self, literals: &[Literal], args: &[Parts]) -> Flow<Parts> {
        let mut constants =
            literals.iter().map(|it| if let Literal::Text(text) = it { text } else { GAP });
        let recipe = constants.next().map_or("\u{1}".repeat(args.len()), str::to_owned);
        let (mut args, mut text) = (args.iter(), String::new());
        for character in recipe.chars() {
            match character {
                '\u{1}' => text += &args.next().map_or(GAP.into(), |it| self.spelling(it)),
                '\u{2}' => text += constants.next().unwrap_or(GAP),
                _ => text.push(character),
            }
        }
        self.text(&text)
    }

    /// Gives none unless it is a library's method that makes or uses a string.
    pub fn text_call(&mut self, member: &Member, args: &[Parts]) -> Option<Flow<Parts>> {
        let is_library =
            ["java/", "jdk/", "kotlin/", "scala/"].iter().any(|it| member.owner.starts_with(it));
        let result = member.descriptor.rsplit_once(")L").and_then(|it| it.1.strip_suffix(';'));
        let Some(result) =
            result.filter(|&it| is_text(it) && is_library && MAKERS.contains(&&*member.name))
        else {
            return is_text(&member.owner).then(Self::refuse_text);
        };
        // A method that gives a builder has written to it, which the host would never see.
        if result != "java/lang/String" && args.iter().any(|it| self.is_hosts_builder(it)) {
            return Some(refuse(format!(
                "a kernel cannot append to a {} that it has not made. Write numbers to an array, and make text of them afterwards.",
                simple(result)
            )));
        }
        let text: String = match &*member.name {
            "concat" | "append" | "stringPlus" => {
                args.iter().map(|it| self.spelling(it).to_string()).collect()
            }
            _ => args
                .iter()
                .find(|it| self.has_text(it))
                .map_or(GAP.into(), |it| self.spelling(it).to_string()),
        };
        Some(self.resolve(result).and_then(|class| self.text_of(class, &text)))
    }

    /// Stands for the constructor of one of the JDK's exceptions.
    pub fn set_message(&mut self, exception: &Parts, args: &[Parts]) -> Flow<Parts> {
        let message = match args.iter().find(|it| self.has_text(it)) {
            Some(text) => text.clone(),
            None if args.is_empty() => self.null(),
            None => self.unknown_text()?,
        };
        self.each_form(exception, "make the exception", |this, form, parts| {
            let fields = this.s.classes.fields(form.class().map_or_else(confused, Ok)?)?;
            let Some(field) = fields.first().filter(|it| &*it.name == "<message>") else {
                return confused();
            };
            this.put_field(&parts, field, &message, true)
        })
    }

    /// The kind of a constant, one for a string, and zero for what the host cannot know.
    fn constant_kind(&mut self, object: &Parts) -> Flow<Parts> {
        let kind = |this: &mut Self, form| {
            Ok(match this.form(form) {
                FormData::Shared { place, .. }
                    if this.s.facts.places[&place].constant.is_some() =>
                {
                    !i64::from(place)
                }
                FormData::Text(..) => 1,
                _ => 0,
            })
        };
        self.split(object, kind, |this, kind, _| this.int_parts(kind))
    }

    /// An exception takes its class, its message and its first fields to the host.
    pub fn throw(&mut self, exception: &Parts) -> Flow<()> {
        let thrown = self.each_form(exception, "throw the exception", |this, form, parts| {
            let Some(class) = form.class().filter(|&it| this.s.classes.all[it].is_throwable) else {
                return confused();
            };
            let all = this.s.classes.fields(class)?;
            let (mut fields, mut values) = (Vec::new(), Vec::new());
            for field in all[1..].iter().take(VALUES) {
                fields.push(this.s.classes.field_name(field));
                let value = this.get_field(&parts, field)?;
                values.push(
                    if value.shape.forms().is_empty() {
                        value
                    } else {
                        this.constant_kind(&value)?
                    }
                    .values[0],
                );
            }
            let message = this.get_field(&parts, &all[0])?;
            this.split(
                &message,
                |_, form| Ok(form),
                |this, form, _| {
                    let one = Parts { shape: Shape::of(form), values: Vec::new() };
                    let text =
                        if form == NULL { String::new() } else { this.spelling(&one).to_string() };
                    let subject = this.s.classes.all[class].number;
                    let failure =
                        Failure { cause: Cause::Thrown, subject, text, fields: fields.clone() };
                    this.end(Exit::Fail(Rc::new(failure)), values.clone(), 0);
                    Err(Stop::Ended)
                },
            )
        });
        thrown.map(drop)
    }
}

fn is_text(class: &str) -> bool {
    matches!(class, "java/lang/String" | "java/lang/StringBuilder" | "java/lang/StringBuffer")
}
