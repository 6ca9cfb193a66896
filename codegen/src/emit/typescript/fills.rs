//! The functions that fill in a received value. Like guards they are plain code, so a value that lacks nothing costs
//! only a comparison for each member that could be missing.

use std::fmt::Write;

use super::exports::ExportKind;
use super::module::{Runtime, TsModule};
use super::names::word;
use super::object_guards::MOST_MEMBERS;
use super::syntax::{self, indented, own_member, string};
use crate::contract::{Fill, MemberFill, Shape};

impl TsModule<'_> {
    /// The name of a function that takes the steps of `fill`. A new one is named after `hint`.
    pub fn filler(&mut self, fill: &Fill, hint: &str) -> String {
        let body = match fill {
            Fill::Nothing => return self.step("nothing"),
            Fill::NotANumber => return self.step("float"),
            Fill::ToBigint => return self.big("toBigint"),
            Fill::ToFloat => return self.big("toFloat"),
            Fill::Type(name) => return format!("{}.fill", self.import(name, ExportKind::Parser)),
            Fill::Names(names) => {
                let case = |(from, to): &(String, String)| {
                    format!("if (value === {}) return {};\n", string(from), string(to))
                };
                names.iter().map(case).collect::<String>() + "return value;"
            }
            Fill::Name(name) => format!("return typeof value === \"string\" ? {} : value;", string(name)),
            Fill::Items { prefix, rest, defaults } => {
                let mut each = |fill| self.filler(fill, &format!("{hint} item"));
                let (fills, rest) = (syntax::array(prefix.iter().map(&mut each)), each(rest));
                let defaults = syntax::array(defaults.iter().map(|value| self.exact_literal(value)));
                match prefix.is_empty() {
                    true => format!("return {}(value, {rest});", self.step("items")),
                    false => format!("return {}(value, {fills}, {rest}, {defaults});", self.step("tuple")),
                }
            }
            Fill::Members(members) if members.len() > MOST_MEMBERS => {
                let groups = members.chunks(MOST_MEMBERS).map(|group| Fill::Members(group.to_vec()));
                return self.filler(&Fill::Steps(groups.collect()), hint);
            }
            Fill::Members(members) => self.fill_members(members),
            Fill::Entries { named, each } => {
                let each = self.filler(each, &format!("{hint} entry"));
                let named =
                    if named.is_empty() { String::new() } else { format!(", {}", syntax::strings(named)) };
                format!("return {}(value, {each}{named});", self.step("entries"))
            }
            Fill::Steps(steps) => {
                let step = |step| format!("value = {}(value);\n", self.filler(step, hint));
                steps.iter().map(step).collect::<String>() + "return value;"
            }
            Fill::UnlessNull(inner) => {
                format!("return value === null ? null : {}(value);", self.filler(inner, hint))
            }
            Fill::ByTag { tag, cases, otherwise } => self.fill_by_tag(tag, cases, otherwise, hint),
            Fill::ByFit(cases) => self.fill_by_fit(cases, hint),
        };
        let rest = format!("(value: unknown): unknown {{\n  {}\n}}", indented(&body));
        self.local("function", format!("fill{}", word(hint)), rest)
    }

    fn step(&mut self, function: &str) -> String {
        self.uses(Runtime::Fill);
        format!("fill.{function}")
    }

    /// An expression for `value` after the steps of `fill`.
    fn filled(&mut self, fill: &Fill, hint: &str) -> String {
        if fill.is_nothing() { "value".into() } else { format!("{}(value)", self.filler(fill, hint)) }
    }

    fn fill_members(&mut self, members: &[MemberFill]) -> String {
        let mut text = format!("if (!{}(value)) return value;\nlet filled = value;\n", self.json("isObject"));
        if members.iter().any(|member| !matches!(member.value, Fill::Nothing | Fill::NotANumber)) {
            text += "let member: unknown;\n";
        }
        for MemberFill { name, aliases, default, drops_null, value } in members {
            let (own, quoted) = (own_member("filled", name), string(name));
            let mut change = |module: &mut Self, condition: String, step: &str, arguments: String| {
                let _ = writeln!(text, "if ({condition}) filled = {}({arguments});", module.step(step));
            };
            let set_to = |value: &str| format!("value, filled, {quoted}, {value}");
            for alias in aliases {
                let is_there = format!("{} !== undefined", own_member("filled", alias));
                change(self, is_there, "rename", format!("filled, {}, {quoted}", string(alias)));
            }
            if let Some(default) = default {
                let default = self.exact_literal(default);
                change(self, format!("{own} === undefined"), "set", set_to(&default));
            }
            if *drops_null {
                change(self, format!("{own} === null"), "remove", format!("filled, {quoted}"));
            }
            match value {
                Fill::Nothing => {}
                Fill::NotANumber => change(self, format!("{own} === null"), "set", set_to("NaN")),
                value => {
                    let differs = format!("(member = {}({own})) !== {own}", self.filler(value, name));
                    change(self, differs, "set", set_to("member"));
                }
            }
        }
        text + "return filled;"
    }

    fn fill_by_tag(
        &mut self,
        tag: &str,
        cases: &[(Vec<String>, Fill)],
        otherwise: &Fill,
        hint: &str,
    ) -> String {
        let mut text =
            format!("switch ({}(value) && {}) {{", self.json("isObject"), own_member("value", tag));
        for (tags, fill) in cases {
            text.extend(tags.iter().map(|tag| format!("\n  case {}:", string(tag))));
            let _ = write!(text, "\n    return {};", self.filled(fill, &tags[0]));
        }
        format!("{text}\n  default:\n    return {};\n}}", self.filled(otherwise, hint))
    }

    /// The rules are built only for a value that fits no variant exactly.
    fn fill_by_fit(&mut self, cases: &[(Shape, Fill)], hint: &str) -> String {
        let (mut exact, mut lenient) = (String::new(), String::new());
        let last = cases.iter().rposition(|(_, fill)| !fill.is_nothing());
        for (index, (shape, fill)) in cases.iter().enumerate() {
            let filled = self.filled(fill, &format!("{hint} variant"));
            let _ = writeln!(exact, "if ({}(value)) return {filled};", self.test(shape, hint));
            if Some(index) <= last {
                let _ =
                    writeln!(lenient, "if (!{}.check(value, true)) return {filled};", self.rule(shape, hint));
            }
        }
        format!("{exact}if (value === undefined || value === null) return value;\n{lenient}return value;")
    }
}
