//! Shapes as plain functions that say whether a value fits.
//!
//! A function inspects only its own parameter, and only for the first part of an intersection. Anything deeper is
//! another function, so the compiler's narrowing in one test can never make the next one an error.

use foldhash::HashSet;

use super::condition::Condition;
use super::exports::{ExportKind, Face};
use super::module::{Runtime, TsModule};
use super::names::word;
use super::switch;
use super::syntax::{self, indented, own_member};
use crate::contract::{
    Array, Bound, Choice, Member, Number, Object, Shape, Text, TypeName, Union, Variant, Width,
};

/// The parameter of every test.
const VALUE: &str = "value";

/// An enum up to this size is a row of comparisons.
const MOST_COMPARISONS: usize = 4;

/// The members that one function tests. The compiler gives up on a function with some thousand tests.
pub const MOST_MEMBERS: usize = 100;

impl TsModule<'_> {
    pub fn declare_guard(&mut self, name: &TypeName, shape: &Shape) -> String {
        let (guard, declared) = (self.import(name, ExportKind::Guard), self.named_type(name, Face::Wire));
        let link = declared.split('<').next().unwrap_or_default();
        let body = match shape {
            Shape::Union(union @ Union { tag: Some(tag), .. }) if union.variants.iter().all(is_tagged) => {
                self.switch(tag, union)
            }
            _ => self.whole(shape, "part").returned(),
        };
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
            _ => match self.whole(shape, hint) {
                Condition::Call(function, arguments) if arguments == VALUE => function,
                condition => self.function(hint, &condition.returned()),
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

    fn call(&mut self, function: &str, subject: &str, more: &[String]) -> Condition {
        let arguments: Vec<_> = [subject].into_iter().chain(more.iter().map(String::as_str)).collect();
        Condition::Call(self.json(function), arguments.join(", "))
    }

    fn call_test(&mut self, shape: &Shape, subject: &str, hint: &str) -> Condition {
        Condition::Call(self.test(shape, hint), subject.into())
    }

    /// The condition on a function's own parameter.
    fn whole(&mut self, shape: &Shape, hint: &str) -> Condition {
        self.opened(shape, hint, |module, shape| match shape {
            Shape::Object(object) => {
                let is_object = module.call("isObject", VALUE, &[]);
                Condition::all([is_object].into_iter().chain(module.object(object, None)))
            }
            _ => module.condition(shape, VALUE, hint),
        })
    }

    /// Gives `shape`, or its first part, to `first`, and calls a test for each other part.
    fn opened(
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
    fn condition(&mut self, shape: &Shape, subject: &str, hint: &str) -> Condition {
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
            Shape::Not(inner) => {
                let refused = Condition::Plain(format!("!{}", self.call_test(inner, subject, hint)));
                Condition::all([plain("!== undefined"), refused])
            }
        }
    }

    fn among(&mut self, choices: &[Choice], subject: &str) -> Condition {
        let literals = choices.iter().map(|choice| syntax::literal(&choice.value));
        let is_comparable = |choice: &Choice| !choice.value.is_object() && !choice.value.is_array();
        if (1..=MOST_COMPARISONS).contains(&choices.len()) && choices.iter().all(is_comparable) {
            Condition::any(literals.map(|literal| Condition::Plain(format!("{subject} === {literal}"))))
        } else {
            self.call("isAmong", subject, &[syntax::array(literals)])
        }
    }

    fn number(&mut self, number: &Number, subject: &str) -> Condition {
        let range =
            if number.is_bigint() { self.bigint_range(number, subject) } else { self.range(number, subject) };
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

    /// The conditions on a value that is known to be an object, apart from those on the member `checked`.
    fn object(&mut self, object: &Object, checked: Option<&str>) -> Vec<Condition> {
        let mut groups = object.members.chunks(MOST_MEMBERS);
        let members = groups.next().into_iter().flatten().filter(|member| Some(&*member.name) != checked);
        let mut conditions: Vec<_> = members.filter_map(|member| self.member(member)).collect();
        conditions.extend(
            groups.map(|group| self.call_test(&Shape::object(group.to_vec()), VALUE, "more members")),
        );
        let size = limits(object.min_members, object.max_members);
        conditions.extend(size.map(|limits| self.call("hasSize", VALUE, &limits)));
        if object.keys != Shape::Any {
            let test = self.test(&object.keys, "name");
            conditions.push(self.call("everyName", VALUE, &[test]));
        }
        for (pattern, shape) in object.patterns.iter().filter(|(_, shape)| *shape != Shape::Any) {
            let tests = [self.pattern(pattern), self.test(shape, "match")];
            conditions.push(self.call("everyMatch", VALUE, &tests));
        }
        if let Some(rest) = object.rest.as_ref().filter(|rest| **rest != Shape::Any) {
            let mut arguments = vec![
                self.test(rest, "entry"),
                syntax::strings(object.members.iter().map(|member| &member.name)),
                syntax::array(object.patterns.iter().map(|(pattern, _)| self.pattern(pattern))),
            ];
            while arguments.pop_if(|last| last == "[]").is_some() {}
            conditions.push(self.call("everyMember", VALUE, &arguments));
        }
        conditions
    }

    fn member(&mut self, member: &Member) -> Option<Condition> {
        let subject = own_member(VALUE, &member.name);
        let is_absent = Condition::Plain(format!("{subject} === undefined"));
        match &member.shape {
            shape if member.required => Some(self.condition(shape, &subject, &member.name)),
            shape if is_any(shape) => None,
            Shape::Never => Some(is_absent),
            shape => Some(Condition::any([is_absent, self.condition(shape, &subject, &member.name)])),
        }
    }

    fn union(&mut self, union: &Union, subject: &str, hint: &str) -> Condition {
        let mut conditions = Vec::new();
        if let Some(tag) = union.tag.as_ref().filter(|_| union.variants.iter().any(is_tagged)) {
            let body = self.switch(tag, union);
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

    /// Statements that test for the variants that have tags.
    fn switch(&mut self, tag: &str, union: &Union) -> String {
        let variants = union.variants.iter().filter(|variant| is_tagged(variant));
        let cases: Vec<_> = variants.map(|variant| (&*variant.tags, self.case(tag, variant))).collect();
        let is_object = self.call("isObject", VALUE, &[]);
        format!("if (!{is_object}) return false;\n{}", switch::on(&own_member(VALUE, tag), &cases))
    }

    fn case(&mut self, tag: &str, variant: &Variant) -> Condition {
        let is_checked = |member: &Member| match &member.shape {
            Shape::Enum(choices) => {
                let listed: HashSet<_> = choices.iter().filter_map(|choice| choice.value.as_str()).collect();
                variant.tags.iter().all(|tag| listed.contains(tag.as_str()))
            }
            _ => false,
        };
        let hint = &variant.tags[0];
        self.opened(&variant.shape, hint, |module, shape| match shape {
            Shape::Object(object) if object.member(tag).is_some_and(is_checked) => {
                Condition::all(module.object(object, Some(tag)))
            }
            _ => module.call_test(shape, VALUE, hint),
        })
    }
}

fn is_any(shape: &Shape) -> bool {
    match shape {
        Shape::Union(union) => {
            !union.exclusive && union.variants.iter().any(|variant| is_any(&variant.shape))
        }
        shape => *shape == Shape::Any,
    }
}

fn is_tagged(variant: &Variant) -> bool {
    !variant.tags.is_empty()
}

/// Whether every string meets the constraints.
pub fn is_plain(text: &Text) -> bool {
    text.min_length == 0 && text.max_length.is_none() && text.patterns.is_empty()
}

/// The arguments that give the least and greatest count, unless every count will do.
fn limits(least: u64, most: Option<u64>) -> Option<Vec<String>> {
    let arguments = [least].into_iter().chain(most).map(|count| syntax::number(&count.into()));
    (least > 0 || most.is_some()).then(|| arguments.collect())
}
