//! Shapes as the rules of `runtime/rules.ts`, which find the place where a value does not fit.

use super::guards::is_plain;
use super::module::{Export, Module, Runtime};
use super::syntax::{self, indented, string};
use super::variants::Dispatch;
use super::wording;
use crate::contract::{Array, Member, Object, Shape, TypeName, Union};

impl Module<'_> {
    /// The parser of a type.
    pub fn declare_parser(&mut self, name: &TypeName, shape: &Shape) -> String {
        let [declared, guard, parser] = Export::ALL.map(|export| self.import(name, export));
        let rule = match shape {
            // A newer peer may have a method on a channel that has none yet.
            Shape::Never if self.contract.is_frame_union(name) => "rule.tagged(\"method\", [])".into(),
            _ => self.rule(shape, "part"),
        };
        format!(
            "/** Returns `value` if it is a valid {{@link {declared}}}, or else throws a `MismatchError`. */\n\
             export const {parser}: rule.Parser<{declared}> = {};\n",
            self.new_parser(&declared, &guard, &rule)
        )
    }

    fn new_parser(&mut self, label: &str, guard: &str, rule: &str) -> String {
        self.uses(Runtime::Rules);
        format!(
            "/* @__PURE__ */ rule.parser(\n  {},\n  {guard},\n  () => {},\n)",
            string(label),
            indented(rule)
        )
    }

    fn rule(&mut self, shape: &Shape, hint: &str) -> String {
        match shape {
            Shape::Boolean => "rule.boolean".into(),
            Shape::String(text) if is_plain(text) => "rule.string".into(),
            Shape::Null => "rule.among([null])".into(),
            Shape::Enum(choices) => {
                format!("rule.among({})", syntax::array(choices.iter().map(|c| syntax::literal(&c.value))))
            }
            Shape::Array(array) => self.array_rule(array, hint),
            Shape::Object(object) => self.object_rule(object),
            Shape::Ref(name) => self.import(name, Export::Parser),
            Shape::Union(union) if union.exclusive => {
                let exclusive = self.test_rule("strict", "just one variant to fit", shape, hint);
                all(vec![self.union_rule(union, hint), exclusive])
            }
            Shape::Union(union) => self.union_rule(union, hint),
            Shape::All(parts) => all(parts.iter().map(|part| self.rule(part, hint)).collect()),
            _ => self.leaf(shape, hint),
        }
    }

    fn leaf(&mut self, shape: &Shape, hint: &str) -> String {
        self.test_rule("leaf", &wording::expected(shape), shape, hint)
    }

    fn test_rule(&mut self, kind: &str, expected: &str, shape: &Shape, hint: &str) -> String {
        format!("rule.{kind}({}, {})", string(expected), self.test(shape, hint))
    }

    fn array_rule(&mut self, array: &Array, hint: &str) -> String {
        let Array { min_items, max_items, unique, .. } = *array;
        let hint_of_item = format!("{hint} item");
        let mut arguments = self.rule(&array.items, &hint_of_item);
        if !array.prefix.is_empty() {
            arguments += ", ";
            arguments += &syntax::array(array.prefix.iter().map(|item| self.rule(item, &hint_of_item)));
        }
        let size = Array { min_items, max_items, unique, ..Array::default() };
        let size = (size != Array::default()).then(|| self.leaf(&size.into(), &format!("{hint} size")));
        all([format!("rule.array({arguments})")].into_iter().chain(size).collect())
    }

    fn object_rule(&mut self, object: &Object) -> String {
        let mut arguments = syntax::object(object.members.iter().map(|m| (&m.name, self.member_rule(m))));
        let mut unnamed = Vec::new();
        if object.keys != Shape::Any {
            unnamed.push(("names", self.rule(&object.keys, "name")));
        }
        if !object.patterns.is_empty() {
            let pair =
                |(pattern, shape): &_| syntax::array([self.pattern(pattern), self.rule(shape, "match")]);
            unnamed.push(("patterns", syntax::array(object.patterns.iter().map(pair))));
        }
        match &object.rest {
            None | Some(Shape::Any) => {}
            Some(Shape::Never) => unnamed.push(("rest", "rule.denied".into())),
            Some(rest) => unnamed.push(("rest", self.rule(rest, "entry"))),
        }
        if !unnamed.is_empty() {
            arguments += &format!(", {}", syntax::object(unnamed));
        }
        let size =
            Object { min_members: object.min_members, max_members: object.max_members, ..Object::default() };
        let size = (size != Object::default()).then(|| self.leaf(&size.into(), "size"));
        all([format!("rule.object({arguments})")].into_iter().chain(size).collect())
    }

    fn member_rule(&mut self, member: &Member) -> String {
        let rule = self.rule(&member.shape, &member.name);
        if member.required { rule } else { format!("rule.optional({rule})") }
    }

    fn union_rule(&mut self, union: &Union, hint: &str) -> String {
        let rules: Vec<_> = union.variants.iter().map(|variant| self.rule(&variant.shape, hint)).collect();
        let (start, tags) = match (Dispatch::of(self.contract, union), union.variants.as_slice()) {
            (Dispatch::Tagged(member, tags), _) => (format!("rule.tagged({}, ", string(&member)), tags),
            (Dispatch::Keyed(keys), _) => ("rule.keyed(".into(), keys),
            (Dispatch::Untagged, [_, last]) if last.shape == Shape::Null => {
                return format!("rule.nullable({})", rules[0]);
            }
            (Dispatch::Untagged, _) => return format!("rule.anyOf({})", syntax::array(rules)),
        };
        let (others, cases): (Vec<_>, Vec<_>) =
            tags.into_iter().zip(rules).partition(|(tags, _)| tags.is_empty());
        let cases =
            syntax::array(cases.iter().map(|(tags, rule)| format!("[{}, {rule}]", syntax::strings(tags))));
        if others.is_empty() {
            format!("{start}{cases})")
        } else {
            format!("{start}{cases}, {})", syntax::array(others.into_iter().map(|(_, rule)| rule)))
        }
    }

    /// An expression for the parser of a method's params or result.
    pub fn parser(&mut self, shape: &Shape) -> String {
        if let Shape::Ref(name) = shape {
            return self.import(name, Export::Parser);
        }
        let (guard, rule) = (self.test(shape, "payload"), self.rule(shape, "payload"));
        self.new_parser("payload", &guard, &rule)
    }
}

fn all(mut rules: Vec<String>) -> String {
    if rules.len() == 1 { rules.remove(0) } else { format!("rule.all({})", syntax::array(rules)) }
}
