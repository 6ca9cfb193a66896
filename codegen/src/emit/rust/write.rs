//! Prints items the way rustfmt would.

use std::collections::BTreeSet;

use serde_json::Value;

use super::comments::{self, printable};
use super::fields::{RustField, clashing_defaults};
use super::ident;
use crate::contract::About;
use crate::emit::docs::code;
use crate::emit::nominal::{
    Body, Enum, Field, Item, ItemId, Model, ModuleId, ROOT, Role, Struct, Type, Variant, Wire,
};

/// The longest line of code that rustfmt leaves whole by default.
const WIDEST_LINE: usize = 99;

/// The same for an attribute with a list in it.
const WIDEST_LIST: usize = 78;

/// What a module may import, in rustfmt's order.
const IMPORTS: [(&str, &[&str]); 3] = [
    ("std::collections", &["BTreeMap"]),
    ("serde_json", &["Map", "Number", "Value"]),
    ("wiredrift_rpc::bindings", &["Json", "Maybe"]),
];

/// The model, with what Rust adds to it.
pub struct Bindings<'a> {
    pub model: &'a Model,
    pub modules: Vec<String>,
    /// See [`of_items`](super::fields::of_items).
    pub fields: Vec<Vec<RustField>>,
}

/// The text of one module, without its header.
pub struct RustWriter<'a> {
    pub bindings: &'a Bindings<'a>,
    module: ModuleId,
    text: String,
    imported: BTreeSet<&'static str>,
    /// Whether the current item has a line that rustfmt would break.
    is_wide: bool,
}

impl<'a> RustWriter<'a> {
    pub fn new(bindings: &'a Bindings<'a>, module: ModuleId) -> Self {
        Self { bindings, module, text: String::new(), imported: BTreeSet::new(), is_wide: false }
    }

    /// The imports, and all that was written.
    pub fn finish(self) -> String {
        let import = |(path, names): (&str, &[&str])| {
            let used: Vec<_> = names.iter().copied().filter(|name| self.imported.contains(name)).collect();
            match used.as_slice() {
                [] => String::new(),
                [only] => format!("use {path}::{only};\n"),
                _ => format!("use {path}::{{{}}};\n", used.join(", ")),
            }
        };
        let [std, json, rpc] = IMPORTS.map(import);
        let groups = [std, json + &rpc].into_iter().filter(|group| !group.is_empty());
        groups.fold(String::new(), |head, group| head + "\n" + &group) + &self.text
    }

    pub fn item(&mut self, id: ItemId) {
        let (item, fields) = (&self.bindings.model.items[id], &self.bindings.fields[id]);
        let name = &item.name;
        self.line(0, "");
        self.docs(0, &comments::lines(&item.docs, None), &item.docs.about);
        self.skipping_rustfmt_if_wide(|writer| match &item.body {
            Body::Alias(ty) => {
                let ty = writer.ty(ty);
                writer.line(0, &format!("pub type {name} = {ty};"));
            }
            Body::RecursiveAlias(ty) => {
                writer.derive("PartialEq");
                let ty = writer.ty(ty);
                writer.line(0, &format!("pub struct {name}(pub {ty});"));
            }
            Body::Struct(record) => writer.record(name, record, fields),
            Body::Enum(choice) => writer.choice(name, choice),
        });
        if let Body::Enum(choice) = &item.body
            && !fields.is_empty()
        {
            self.line(0, "");
            self.skipping_rustfmt_if_wide(|writer| writer.accessors(name, choice, fields));
        }
    }

    /// Where lines break depends on the user's rustfmt.toml, so an item with a long one is exempt.
    fn skipping_rustfmt_if_wide(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.text.len();
        self.is_wide = false;
        write(self);
        if self.is_wide {
            self.text.insert_str(start, "#[rustfmt::skip]\n");
        }
    }

    fn record(&mut self, name: &str, record: &Struct, fields: &[RustField]) {
        let has_default = record.fields.iter().all(|field| field.role != Role::Required);
        self.derive(if has_default { "Default, PartialEq" } else { "PartialEq" });
        if record.is_array {
            self.attribute(0, "array");
        }
        for (member, value) in &record.constants {
            self.attribute(0, &format!("constant({}, {})", literal(member), constant(value)));
        }
        if record.fields.is_empty() {
            return self.line(0, &format!("pub struct {name} {{}}"));
        }
        self.line(0, &format!("pub struct {name} {{"));
        let clashing = clashing_defaults(fields);
        for (field, rust) in record.fields.iter().zip(fields) {
            self.field(field, rust, !clashing.contains(ident::stem(&rust.ident)));
        }
        self.line(0, "}");
    }

    fn field(&mut self, field: &Field, rust: &RustField, may_have_default: bool) {
        let default = field.default.as_ref().filter(|_| may_have_default).map(Value::to_string);
        let sentence = default.as_ref().map(|default| format!("Defaults to {}.", code(default)));
        self.docs(1, &comments::lines(&field.docs, sentence), &field.docs.about);
        if let Some(name) = field.name.as_ref().filter(|name| *name != rust.ident.trim_start_matches("r#")) {
            self.attribute(1, &format!("name = {}", literal(name)));
        }
        if let Some(default) = default {
            self.attribute(1, &format!("default = {}", literal(&default)));
        }
        match (field.role, &field.ty) {
            (Role::Required, Type::Nullable(_)) => self.attribute(1, "required"),
            (Role::Rest, _) => self.attribute(1, "rest"),
            _ => {}
        }
        let ty = self.field_type(rust);
        self.line(1, &format!("pub {}: {ty},", rust.ident));
    }

    fn choice(&mut self, name: &str, choice: &Enum) {
        let is_hashable = |ty: &Type| ty.is_scalar() && !matches!(ty, Type::Float | Type::Number);
        let is_key = choice.variants.iter().all(|variant| variant.payload.as_ref().is_none_or(is_hashable));
        self.derive(if is_key { "PartialEq, Eq, Hash" } else { "PartialEq" });
        if let Some(tag) = &choice.tag {
            self.attribute(0, &format!("tag = {}", literal(tag)));
        }
        if choice.overlapping {
            self.attribute(0, "overlapping");
        }
        self.line(0, &format!("pub enum {name} {{"));
        choice.variants.iter().for_each(|variant| self.variant(variant));
        self.line(0, "}");
    }

    fn variant(&mut self, variant: &Variant) {
        self.docs(1, &comments::lines(&variant.docs, None), &variant.docs.about);
        match &variant.wire {
            Wire::Value(value) => self.attribute(1, &format!("value = {}", constant(value))),
            Wire::Case(case) => self.attribute(1, &format!("case = {}", literal(case))),
            Wire::Holding(cases) => {
                cases.iter().for_each(|case| self.attribute(1, &format!("holding = {}", literal(case))));
            }
            Wire::Member(member) => self.attribute(1, &format!("member = {}", literal(member))),
            Wire::Untagged => {}
            Wire::Unknown => self.attribute(1, "unknown"),
            Wire::Other => self.attribute(1, "other"),
        }
        let payload = variant.payload.as_ref().map(|ty| format!("({})", self.ty(ty))).unwrap_or_default();
        self.line(1, &format!("{}{payload},", variant.name));
    }

    fn accessors(&mut self, name: &str, choice: &Enum, fields: &[RustField]) {
        self.line(0, &format!("impl {name} {{"));
        for (index, field @ RustField { ident, name, .. }) in fields.iter().enumerate() {
            if index > 0 {
                self.line(0, "");
            }
            let sentence = format!(
                "The member {}, which every known variant has.",
                code(name.as_deref().unwrap_or_default())
            );
            self.docs(1, &[printable(&sentence)], &About::default());
            let ty = self.field_type(field);
            self.line(1, &format!("pub fn {ident}(&self) -> Option<&{ty}> {{"));
            self.line(2, "match self {");
            for variant in &choice.variants {
                let is_enum = |id: usize| matches!(self.bindings.model.items[id].body, Body::Enum(_));
                let arm = match variant.payload {
                    Some(Type::Item(id)) if is_enum(id) => format!("(inner) => inner.{ident}()"),
                    Some(Type::Item(_)) => format!("(inner) => Some(&inner.{ident})"),
                    _ => "(_) => None".to_owned(),
                };
                // rustfmt breaks a call by its own length, whatever room the line has.
                self.is_wide |= ident.len() > WIDEST_LIST / 2;
                self.line(3, &format!("Self::{}{arm},", variant.name));
            }
            self.line(2, "}");
            self.line(1, "}");
        }
        self.line(0, "}");
    }

    fn derive(&mut self, traits: &str) {
        let json = self.import("Json");
        self.line(0, &format!("#[derive(Clone, Debug, {traits}, {json})]"));
    }

    fn attribute(&mut self, depth: usize, option: &str) {
        let line = format!("#[json({option})]");
        self.is_wide |= line.len() > WIDEST_LIST;
        self.line(depth, &line);
    }

    /// Writes a doc comment, and the attribute of what is deprecated.
    pub fn docs(&mut self, depth: usize, lines: &[String], about: &About) {
        let was_wide = self.is_wide;
        lines.iter().for_each(|line| self.line(depth, format!("/// {line}").trim_end()));
        self.is_wide = was_wide;
        if about.deprecated {
            self.line(depth, "#[deprecated]");
        }
    }

    pub fn line(&mut self, depth: usize, line: &str) {
        self.is_wide |= 4 * depth + line.len() > WIDEST_LINE;
        self.text.extend(std::iter::repeat_n("    ", depth).chain([line, "\n"]));
    }

    fn field_type(&mut self, field: &RustField) -> String {
        let ty = self.ty(&field.ty);
        if field.is_maybe { format!("{}<{ty}>", self.import("Maybe")) } else { ty }
    }

    /// How this module names `ty`.
    pub fn ty(&mut self, ty: &Type) -> String {
        match ty {
            Type::Null => "()".to_owned(),
            Type::Boolean => "bool".to_owned(),
            Type::Integer(width) => width.to_string().replace("uint", "u").replace("int", "i"),
            Type::Float => "f64".to_owned(),
            Type::String => "String".to_owned(),
            Type::Number => self.import("Number").to_owned(),
            Type::Any => self.import("Value").to_owned(),
            Type::Item(id) => {
                let Item { module, name, .. } = &self.bindings.model.items[*id];
                let theirs = &self.bindings.modules[*module];
                match (self.module, *module) {
                    (here, there) if here == there => name.clone(),
                    (ROOT, _) => format!("{theirs}::{name}"),
                    (_, ROOT) => format!("super::{name}"),
                    _ => format!("super::{theirs}::{name}"),
                }
            }
            Type::Map(values) => {
                let map = self.import(if **values == Type::Any { "Map" } else { "BTreeMap" });
                format!("{map}<String, {}>", self.ty(values))
            }
            Type::List(inner) => format!("Vec<{}>", self.ty(inner)),
            Type::Nullable(inner) => format!("Option<{}>", self.ty(inner)),
            Type::Cycle(id) => format!("Box<{}>", self.ty(&Type::Item(*id))),
        }
    }

    fn import(&mut self, name: &'static str) -> &'static str {
        self.imported.insert(name);
        name
    }
}

/// A string literal. `{:?}` would escape by Unicode tables that change with the compiler.
pub fn literal(text: &str) -> String {
    format!("\"{}\"", printable(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

fn constant(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), literal)
}
