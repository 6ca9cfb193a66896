//! Shapes as the rules of `runtime/rules.ts`, which find where a value does not fit.

use super::exports::{ExportKind, Face};
use super::guards::is_plain;
use super::module::{Runtime, TsModule};
use super::syntax::{self, indented, string};
use crate::contract::{Array, Fill, Member, Object, Shape, TypeName, Union, UnionKind};

impl TsModule<'_> {
    pub fn declare_parser(&mut self, name: &TypeName, shape: &Shape) -> String {
        let [declared, _, guard, parser] = ExportKind::ALL.map(|export| self.import(name, export));
        let rule = match shape {
            // A newer peer may have a method on a channel that has none yet.
            Shape::Never if self.contract.is_frame_union(name) => "rule.tagged(\"method\", [], [])".into(),
            _ => self.rule(shape, "part"),
        };
        let fill = self.names.faces.fill_of(name);
        let has_two_faces = self.names.faces.of(name).is_some();
        let input =
            if has_two_faces { format!(", {}", self.named_type(name, Face::Sent)) } else { String::new() };
        let (runtime, returned) = match fill {
            None => ("rule", format!("`value` if it is a valid {{@link {declared}}}")),
            Some(_) if has_two_faces => {
                ("fill", format!("a valid `value` as {{@link {declared}}}, with what it lacks filled in"))
            }
            Some(_) => {
                ("fill", format!("a valid `value` as {{@link {declared}}}, with its numbers converted"))
            }
        };
        format!(
            "/** Returns {returned}, or else throws a `MismatchError`. */\n\
             export const {parser}: {runtime}.Parser<{declared}{input}> = {};\n",
            self.new_parser(&declared, &guard, &rule, fill)
        )
    }

    fn new_parser(&mut self, label: &str, guard: &str, rule: &str, fill: Option<&Fill>) -> String {
        self.uses(Runtime::Rules);
        let checker = format!(
            "/* @__PURE__ */ rule.parser(\n  {},\n  {guard},\n  () => {},\n)",
            string(label),
            indented(rule)
        );
        let Some(fill) = fill else { return checker };
        let filler = match fill {
            // Where types refer to each other, that parser may not exist yet.
            Fill::Type(_) => format!("(value) => {}(value)", self.filler(fill, label)),
            _ => self.filler(fill, label),
        };
        self.uses(Runtime::Fill);
        format!("/* @__PURE__ */ fill.parser(\n  {},\n  {filler},\n)", indented(&checker))
    }

    pub fn rule(&mut self, shape: &Shape, hint: &str) -> String {
        match shape {
            Shape::Boolean => "rule.boolean".into(),
            Shape::String(text) if is_plain(text) => "rule.string".into(),
            Shape::Null => "rule.among([null])".into(),
            Shape::Number(number) if number.is_bigint() => self.number_rule("bigint", shape, hint),
            Shape::Number(number) if number.is_number_or_bigint() => {
                self.number_rule(if number.integer { "bigint" } else { "either" }, shape, hint)
            }
            Shape::Number(number) if number.is_wide() => self.number_rule("integer", shape, hint),
            Shape::Number(number) if !number.integer && self.is_read_exactly() => {
                self.number_rule("float", shape, hint)
            }
            Shape::Enum(choices) => {
                format!("rule.among({})", syntax::array(choices.iter().map(|c| syntax::literal(&c.value))))
            }
            Shape::Array(array) => self.array_rule(array, hint),
            Shape::Object(object) => self.object_rule(object),
            Shape::Ref(name) => self.import(name, ExportKind::Parser),
            Shape::Union(union) => self.union_rule(union, None, hint),
            Shape::All(parts) => {
                let rule = |part: &Shape| match (parts.first(), part) {
                    (Some(Shape::Object(beside)), Shape::Union(union)) => {
                        self.union_rule(union, Some(beside), hint)
                    }
                    _ => self.rule(part, hint),
                };
                all(parts.iter().map(rule).collect())
            }
            _ => self.leaf(shape, hint),
        }
    }

    fn leaf(&mut self, shape: &Shape, hint: &str) -> String {
        // A negated object or array refuses some contents, not its whole JSON type.
        let expected = match self.contract.resolve(shape) {
            Shape::Not(inner) if let Shape::Object(_) = self.first_part(inner) => {
                "another combination of members".into()
            }
            Shape::Not(inner) if let Shape::Array(_) = self.first_part(inner) => "other items".into(),
            _ => self.contract.summary(shape),
        };
        self.test_rule("leaf", &expected, shape, hint)
    }

    fn number_rule(&mut self, kind: &str, shape: &Shape, hint: &str) -> String {
        self.test_rule(kind, &self.contract.summary(shape), shape, hint)
    }

    fn first_part<'s>(&'s self, shape: &'s Shape) -> &'s Shape {
        match self.contract.resolve(shape) {
            Shape::Union(union) if let Some(first) = union.variants.first() => self.first_part(&first.shape),
            Shape::All(parts) if let Some(first) = parts.first() => self.first_part(first),
            shape => shape,
        }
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
        let size = (size != Array::default()).then(|| self.leaf(&size.into(), &format!("{hint} length")));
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

    /// The rule of a union, which may be flattened into an object `beside` its own members.
    fn union_rule(&mut self, union: &Union, beside: Option<&Object>, hint: &str) -> String {
        let mut rules = vec![self.choice_rule(union, beside, hint)];
        if union.exclusive {
            rules.push(self.test_rule(
                "strict",
                "just one variant to fit",
                &Shape::Union(union.clone()),
                hint,
            ));
        }
        all(rules)
    }

    fn choice_rule(&mut self, union: &Union, beside: Option<&Object>, hint: &str) -> String {
        let rules: Vec<_> = union.variants.iter().map(|variant| self.rule(&variant.shape, hint)).collect();
        let tagged =
            |member: &str, tags, rules| format!("rule.tagged({}, {})", string(member), cases(tags, rules));
        match self.contract.union_kind(union, beside.is_some()) {
            UnionKind::Tagged(member) => {
                let (mut tags, mut all_rules) = (Vec::new(), Vec::new());
                for (variant, rule) in union.variants.iter().zip(rules) {
                    // A variant whose tag may be absent is a case too, or lenient mode would take its tag as unknown.
                    let optional = self.contract.optional_tags(variant, &member);
                    for own in
                        [variant.tags.clone()].into_iter().chain((!optional.is_empty()).then_some(optional))
                    {
                        tags.push(own);
                        all_rules.push(rule.clone());
                    }
                }
                tagged(&member, tags, all_rules)
            }
            UnionKind::SharedTag(member, tags) => tagged(&member, tags, rules),
            UnionKind::Keyed(keys) => {
                let keys = keys.into_iter().map(Vec::from_iter).collect();
                let names = beside.map(|object| syntax::strings(object.members.iter().map(|m| &m.name)));
                let names = names.map(|names| format!(", {names}")).unwrap_or_default();
                format!("rule.keyed({}{names})", cases(keys, rules))
            }
            UnionKind::Nullable if union.variants[0].shape != Shape::Null => {
                format!("rule.nullable({})", rules[0])
            }
            UnionKind::Nullable | UnionKind::Untagged => {
                // Beside a `bigint`, a number such as `1e18` is the float that it was written as.
                let mut rules: Vec<_> = union.variants.iter().zip(rules).collect();
                if self.is_read_exactly() {
                    rules.sort_by_cached_key(|(variant, _)| self.contract.may_be_bigint(&variant.shape));
                }
                format!("rule.anyOf({})", syntax::array(rules.into_iter().map(|(_, rule)| rule)))
            }
        }
    }

    /// An expression for the parser of a payload that the client receives.
    pub fn parser(&mut self, shape: &Shape) -> String {
        if let Shape::Ref(name) = shape {
            return self.import(name, ExportKind::Parser);
        }
        let (guard, rule) = (self.test(shape, "payload"), self.rule(shape, "payload"));
        let fill = self.names.faces.fill(self.contract, shape);
        self.new_parser("payload", &guard, &rule, Some(&fill).filter(|fill| !fill.is_nothing()))
    }
}

fn all(mut rules: Vec<String>) -> String {
    if rules.len() == 1 { rules.remove(0) } else { format!("rule.all({})", syntax::array(rules)) }
}

/// Two arguments: the rules that have tags, each after its tags, and the other rules.
fn cases(tags: Vec<Vec<String>>, rules: Vec<String>) -> String {
    let (others, cases): (Vec<_>, Vec<_>) =
        tags.into_iter().zip(rules).partition(|(tags, _)| tags.is_empty());
    let cases = cases.iter().map(|(tags, rule)| format!("[{}, {rule}]", syntax::strings(tags)));
    format!("{}, {}", syntax::array(cases), syntax::array(others.into_iter().map(|(_, rule)| rule)))
}
