//! Shapes as plain functions that say whether a value fits.
//!
//! A function inspects only its own parameter, and only for one part of an intersection. Anything deeper is
//! another function, so the compiler's narrowing in one test can never make the next one an error.

use std::collections::BTreeSet;

use super::condition::Condition;
use super::exports::{ExportKind, Face};
use super::module::{Runtime, TsModule};
use super::names::word;
use super::syntax::{self, indented};
use crate::contract::{
    Array, BigintMark, Bound, Choice, Number, Shape, Text, TypeName, Union, Variant, Width,
};

/// The parameter of every test.
pub const VALUE: &str = "value";

/// An enum up to this size is a row of comparisons.
const MOST_COMPARISONS: usize = 12;

/// The body of a test.
enum Body {
    Returns(Condition),
    Statements(String),
}

impl Body {
    fn statements(self) -> String {
        match self {
            Self::Returns(condition) => condition.returned(),
            Self::Statements(text) => text,
        }
    }
}

impl TsModule<'_> {
    pub fn declare_guard(&mut self, name: &TypeName, shape: &Shape) -> String {
        let (guard, declared) = (self.import(name, ExportKind::Guard), self.named_type(name, Face::Wire));
        let link = declared.split('<').next().unwrap_or_default();
        let body = self.body(shape, "part").statements();
        format!(
            "/** Whether `value` is a valid {{@link {link}}}. */\n\
             export function {guard}({VALUE}: unknown): {VALUE} is {declared} {{\n  {}\n}}\n",
            indented(&body)
        )
    }

    /// The name of a function that tests for `shape`. A new one is named after `hint`.
    pub fn test(&mut self, shape: &Shape, hint: &str) -> String {
        match shape {
            Shape::Any => self.json("isPresent"),
            Shape::String(text) if is_plain(text) => self.json("isString"),
            _ => match self.body(shape, hint) {
                Body::Returns(Condition::Call(function, arguments)) if arguments == VALUE => function,
                body => self.function(hint, &body.statements()),
            },
        }
    }

    fn function(&mut self, hint: &str, body: &str) -> String {
        let rest = format!("({VALUE}: unknown): boolean {{\n  {}\n}}", indented(body));
        self.local("function", format!("fits{}", word(hint)), rest)
    }

    pub fn json(&mut self, function: &str) -> String {
        self.uses(Runtime::Json);
        format!("json.{function}")
    }

    pub fn call(&mut self, function: &str, subject: &str, more: &[String]) -> Condition {
        let arguments: Vec<_> = [subject].into_iter().chain(more.iter().map(String::as_str)).collect();
        Condition::Call(self.json(function), arguments.join(", "))
    }

    pub fn call_test(&mut self, shape: &Shape, subject: &str, hint: &str) -> Condition {
        Condition::Call(self.test(shape, hint), subject.into())
    }

    fn body(&mut self, shape: &Shape, hint: &str) -> Body {
        let parts = if let Shape::All(parts) = shape { parts } else { std::slice::from_ref(shape) };
        // A switch is too large for an engine to inline, so it stays here, and the other parts are called.
        for (index, part) in parts.iter().enumerate() {
            if let Shape::Union(union @ Union { tag: Some(tag), .. }) = part
                && union.variants.iter().all(is_tagged)
            {
                let others = parts[..index].iter().chain(&parts[index + 1..]);
                let others: Vec<_> = others.map(|other| self.call_test(other, VALUE, "common")).collect();
                return Body::Statements(self.switch(tag, union, &others));
            }
        }
        let mut reads_object = false;
        let condition = self.all_parts(shape, hint, |module, shape| {
            let Shape::Object(object) = shape else { return module.condition(shape, VALUE, hint) };
            let conditions = module.object(object, None);
            reads_object = !conditions.is_empty();
            if reads_object { Condition::all(conditions) } else { module.call("isObject", VALUE, &[]) }
        });
        if reads_object {
            Body::Statements(self.with_object(&condition.returned()))
        } else {
            Body::Returns(condition)
        }
    }

    /// Gives `shape`, or its first part, to `first`, and calls a test for each other part.
    pub fn all_parts(
        &mut self,
        shape: &Shape,
        hint: &str,
        first: impl FnOnce(&mut Self, &Shape) -> Condition,
    ) -> Condition {
        let Shape::All(parts) = shape else { return first(self, shape) };
        let first = parts.first().map(|part| first(self, part));
        Condition::all(
            first.into_iter().chain(parts.iter().skip(1).map(|part| self.call_test(part, VALUE, hint))),
        )
    }

    /// The condition that `subject` fits. It is never true for `undefined`.
    pub fn condition(&mut self, shape: &Shape, subject: &str, hint: &str) -> Condition {
        let plain = |comparison: &str| Condition::Plain(format!("{subject} {comparison}"));
        match shape {
            Shape::Any => plain("!== undefined"),
            Shape::Never | Shape::Opaque(_) => self.call("isImpossible", subject, &[]),
            Shape::Null => plain("=== null"),
            Shape::Boolean => Condition::Plain(format!("typeof {subject} === \"boolean\"")),
            Shape::Number(number) => self.number(number, subject),
            Shape::String(text) => self.string(text, subject),
            Shape::Enum(choices) => self.among(choices, subject),
            Shape::Array(array) => self.array(array, subject, hint),
            Shape::Ref(name) => Condition::Call(self.import(name, ExportKind::Guard), subject.into()),
            Shape::Union(_) if is_any(shape) => plain("!== undefined"),
            Shape::Union(union) => self.union(union, subject, hint),
            Shape::Object(_) | Shape::All(_) => self.call_test(shape, subject, hint),
            Shape::Not(inner) if inner.has_number(|_| true) || !inner.references().is_empty() => {
                let test = self.test(inner, hint);
                self.call("fails", subject, &[test])
            }
            Shape::Not(inner) => {
                let refused = Condition::Plain(format!("!{}", self.call_test(inner, subject, hint)));
                Condition::all([plain("!== undefined"), refused])
            }
        }
    }

    fn among(&mut self, choices: &[Choice], subject: &str) -> Condition {
        let literals = choices.iter().map(|choice| syntax::literal(&choice.value));
        let is_comparable = |choice: &Choice| !choice.value.is_object() && !choice.value.is_array();
        if let Some(range) = integer_range(choices) {
            self.call("isInteger", subject, &range.map(|end| end.to_string()))
        } else if (1..=MOST_COMPARISONS).contains(&choices.len()) && choices.iter().all(is_comparable) {
            Condition::any(literals.map(|literal| Condition::Plain(format!("{subject} === {literal}"))))
        } else {
            self.call("isAmong", subject, &[syntax::array(literals)])
        }
    }

    fn number(&mut self, number: &Number, subject: &str) -> Condition {
        let range = match number.bigint {
            BigintMark::Number => self.range(number, subject),
            BigintMark::Either if !number.integer => {
                Condition::any([self.range(number, subject), self.bigint_range(number, subject)])
            }
            _ => self.bigint_range(number, subject),
        };
        let multiples =
            number.multiple_of.iter().map(|by| self.call("isMultiple", subject, &[syntax::number(by)]));
        Condition::all([range].into_iter().chain(multiples))
    }

    fn range(&mut self, number: &Number, subject: &str) -> Condition {
        let named = [Width::Int32, Width::Uint32, Width::Int64, Width::Uint64];
        if let Some(width) = named.into_iter().find(|&width| *number == Number::of_width(width)) {
            return self.call(&format!("is{}", word(&width.to_string())), subject, &[]);
        }
        let end = |bound: &Option<Bound>| bound.as_ref().map(|bound| syntax::number(&bound.value));
        let range = match (end(&number.minimum), end(&number.maximum)) {
            (least, Some(most)) => vec![least.unwrap_or("undefined".into()), most],
            (least, None) => Vec::from_iter(least),
        };
        let mut conditions =
            vec![self.call(if number.integer { "isInteger" } else { "isNumber" }, subject, &range)];
        for bound in [&number.minimum, &number.maximum].into_iter().flatten().filter(|bound| bound.exclusive)
        {
            conditions.push(Condition::Plain(format!("{subject} !== {}", syntax::number(&bound.value))));
        }
        Condition::all(conditions)
    }

    fn string(&mut self, text: &Text, subject: &str) -> Condition {
        if is_plain(text) {
            return Condition::Plain(format!("typeof {subject} === \"string\""));
        }
        let length =
            limits(text.min_length, text.max_length).map(|limits| self.call("isText", subject, &limits));
        let patterns =
            text.patterns.iter().map(|pattern| Condition::Call(self.pattern(pattern), subject.into()));
        Condition::all(length.into_iter().chain(patterns))
    }

    fn array(&mut self, array: &Array, subject: &str, hint: &str) -> Condition {
        let mut conditions = Vec::new();
        conditions.extend(
            limits(array.min_items, array.max_items).map(|limits| self.call("isArray", subject, &limits)),
        );
        if !array.prefix.is_empty() {
            let tests =
                syntax::array(array.prefix.iter().map(|item| self.test(item, &format!("{hint} item"))));
            conditions.push(self.call("isTuple", subject, &[tests]));
        }
        if array.items != Shape::Any {
            let mut arguments = vec![self.test(&array.items, &format!("{hint} item"))];
            arguments.extend((!array.prefix.is_empty()).then(|| array.prefix.len().to_string()));
            conditions.push(self.call("isArrayOf", subject, &arguments));
        }
        conditions.extend(array.unique.then(|| self.call("isUnique", subject, &[])));
        if conditions.is_empty() { self.call("isArray", subject, &[]) } else { Condition::all(conditions) }
    }

    fn union(&mut self, union: &Union, subject: &str, hint: &str) -> Condition {
        let mut conditions = Vec::new();
        if let Some(tag) = union.tag.as_ref().filter(|_| union.variants.iter().any(is_tagged)) {
            let body = self.switch(tag, union, &[]);
            conditions.push(Condition::Call(self.function(&format!("by {tag}"), &body), subject.into()));
        }
        for variant in union.variants.iter().filter(|variant| !is_tagged(variant)) {
            let hint = match (&variant.title, &variant.shape) {
                (Some(title), _) => title,
                (None, Shape::Object(object)) if let [only] = object.members.as_slice() => {
                    &format!("{} variant", only.name)
                }
                _ => hint,
            };
            let condition = self.condition(&variant.shape, subject, hint);
            // `null` is the cheapest test, and a frequent value.
            conditions.insert(if variant.shape == Shape::Null { 0 } else { conditions.len() }, condition);
        }
        if union.exclusive {
            self.call("isExactlyOne", &syntax::array(conditions.iter().map(Condition::to_string)), &[])
        } else {
            Condition::any(conditions)
        }
    }
}

/// The least and the greatest of three or more choices, if they are all the integers between those.
fn integer_range(choices: &[Choice]) -> Option<[i32; 2]> {
    let integers = choices.iter().map(|choice| i32::try_from(choice.value.as_i64()?).ok());
    let integers = integers.collect::<Option<BTreeSet<_>>>()?;
    let (&least, &most) = (integers.first()?, integers.last()?);
    (integers.len() >= 3 && most.abs_diff(least) as usize == integers.len() - 1).then_some([least, most])
}

pub fn is_any(shape: &Shape) -> bool {
    match shape {
        Shape::Union(union) => {
            !union.exclusive && union.variants.iter().any(|variant| is_any(&variant.shape))
        }
        shape => *shape == Shape::Any,
    }
}

pub fn is_tagged(variant: &Variant) -> bool {
    !variant.tags.is_empty()
}

/// Whether every string meets the constraints.
pub fn is_plain(text: &Text) -> bool {
    text.min_length == 0 && text.max_length.is_none() && text.patterns.is_empty()
}

/// The arguments that give the least and greatest count, unless every count will do.
pub fn limits(least: u64, most: Option<u64>) -> Option<Vec<String>> {
    let arguments = [least].into_iter().chain(most).map(|count| syntax::number(&count.into()));
    (least > 0 || most.is_some()).then(|| arguments.collect())
}
