//! Adds the keywords of `#[wire]` to schemars' schema of a declared type. serde's own parser reads the attributes.

use serde_derive_internals::ast::{Container, Data, Field, Style, Variant};
use serde_derive_internals::attr::TagType;
use serde_derive_internals::name::MultiName;
use serde_json::{Value, json};
use syn::{GenericArgument, PathArguments, Type};

use super::index::{SourceIndex, SourceType};
use super::keys;
use crate::contract::Form;

/// Inlined types are looked up by name, which could loop.
const DEEPEST_INLINING: usize = 8;

impl SourceIndex {
    /// Marks the schema of the type with this schemars id, if its declaration is known.
    pub fn mark(&self, id: &str, form: Form, schema: &mut Value) {
        if let Some(declaration) = self.with_id(id) {
            Marker { declarations: self, declaration, form, depth: 0 }.mark(schema);
        }
    }
}

#[derive(Clone, Copy)]
struct Marker<'a> {
    declarations: &'a SourceIndex,
    declaration: &'a SourceType,
    form: Form,
    depth: usize,
}

impl Marker<'_> {
    fn mark(self, schema: &mut Value) {
        let Some(Container { attrs, data, .. }) = self.declaration.parsed().filter(|_| schema.is_object())
        else {
            return;
        };
        let stand_in = match self.form {
            Form::Written => attrs.type_into(),
            _ => attrs.type_from().or(attrs.type_try_from()),
        };
        if let Some(stand_in) = stand_in {
            if schema.get("$ref").is_none() {
                self.inlined(stand_in, schema);
            }
            return;
        }
        match data {
            Data::Struct(_, fields) if attrs.transparent() => {
                fields
                    .iter()
                    .filter(|field| field.attrs.transparent())
                    .for_each(|field| self.inlined_field(field, schema));
            }
            Data::Struct(_, fields) => {
                if let TagType::Internal { tag } = attrs.tag() {
                    schema[format!("x-tag:{tag}")] = attrs.name().serialize_name().value.as_str().into();
                }
                fields.iter().for_each(|field| self.field(field, !attrs.default().is_none(), schema));
            }
            Data::Enum(variants) => {
                if self.form == Form::Read
                    && variants.iter().any(|v| v.attrs.other() || v.attrs.aliases().len() > 1)
                {
                    split_names(schema);
                }
                variants.iter().for_each(|variant| self.variant(variant, attrs.tag(), schema));
            }
        }
    }

    /// Marks the schema of another type, which schemars has copied into this one.
    fn inlined(self, ty: &Type, schema: &mut Value) {
        let inner = content(ty, "Option").unwrap_or(ty);
        let name =
            type_name(content(inner, "Box").unwrap_or(inner)).filter(|_| self.depth < DEEPEST_INLINING);
        if let Some(declaration) =
            name.and_then(|name| self.declarations.seen_from(&self.declaration.module, &name))
        {
            Self { declaration, depth: self.depth + 1, ..self }.mark(schema);
        }
    }

    fn inlined_field(self, field: &Field, schema: &mut Value) {
        if !has_function(field) && (field.attrs.flatten() || schema.get("$ref").is_none()) {
            self.inlined(field.ty, schema);
        }
    }

    fn name(self, name: &MultiName) -> &str {
        if self.form == Form::Written { &name.serialize_name().value } else { &name.deserialize_name().value }
    }

    fn variant(self, variant: &Variant, tagging: &TagType, schema: &mut Value) {
        let name = self.name(variant.attrs.name());
        let tagging = if variant.attrs.untagged() { &TagType::None } else { tagging };
        let is_this = |part: &Value| match tagging {
            TagType::Internal { tag } | TagType::Adjacent { tag, .. } => {
                part["properties"][tag]["const"] == name
            }
            TagType::External => part["const"] == name || part["required"] == json!([name]),
            TagType::None => part["title"] == name,
        };
        let aliases: Vec<_> =
            variant.attrs.aliases().iter().map(|a| &a.value).filter(|a| *a != name).collect();
        let mut facts = json!({ "aliases": aliases, "other": variant.attrs.other() });
        let holder = match tagging {
            TagType::Internal { tag } => {
                facts["tag"] = tag.as_str().into();
                None
            }
            TagType::Adjacent { tag, content } => {
                (facts["tag"], facts["content"]) = (tag.as_str().into(), content.as_str().into());
                Some(content.as_str())
            }
            TagType::External => Some(name),
            TagType::None => None,
        };
        each_part(schema, &mut |part| {
            if !is_this(part) {
                return;
            }
            if !matches!(tagging, TagType::None) && part.get("x-variant").is_none() {
                part["x-variant"] = facts.clone();
            }
            if let (TagType::Internal { .. }, Style::Newtype, [field]) =
                (tagging, variant.style, &variant.fields[..])
            {
                if let Some(content) = inline_content(field).filter(|_| part.get("$ref").is_none()) {
                    part["x-content"] = content.into();
                }
                self.inlined_field(field, part);
            }
            // serde ignores all other members next to the tag of a unit variant, even with `deny_unknown_fields`.
            if let (TagType::Internal { .. }, Style::Unit, Form::Read) = (tagging, variant.style, self.form) {
                part.as_object_mut().map(|part| part.shift_remove("additionalProperties"));
            }
            let members = match holder {
                Some(holder) => member(part, holder),
                None => Some(part),
            };
            if let (Some(members), Style::Struct) = (members, variant.style) {
                variant.fields.iter().for_each(|field| self.field(field, false, members));
            }
        });
    }

    fn field(self, field: &Field, has_default: bool, schema: &mut Value) {
        let Field { attrs, ty, .. } = field;
        if attrs.flatten() {
            return self.inlined_field(field, schema);
        }
        let (name, wrapped) = (self.name(attrs.name()), content(ty, "Option"));
        let aliases: Vec<_> = attrs.aliases().iter().map(|a| &a.value).filter(|a| *a != name).collect();
        let map = wrapped.unwrap_or(ty);
        let key = ["HashMap", "BTreeMap", "IndexMap"]
            .iter()
            .find_map(|name| content(map, name))
            .and_then(type_name);
        if let Some(key) = key.and_then(|key| self.declarations.seen_from(&self.declaration.module, &key))
            && !has_function(field)
        {
            each_part(schema, &mut |part| {
                member(part, name).into_iter().for_each(|map| keys::limit(map, key, self.form))
            });
        }
        let is_required = wrapped.is_some()
            && attrs.deserialize_with().is_some()
            && attrs.default().is_none()
            && !has_default;
        let is_left_out = attrs.skip_serializing_if().is_some_and(|test| {
            test.path.segments.iter().rev().take(2).map(|step| &step.ident).eq(["is_none", "Option"].iter())
        });
        let is_never_null = is_left_out
            && wrapped.is_some_and(|inner| content(inner, "Option").is_none())
            && attrs.serialize_with().is_none();
        let marks = [
            ("x-aliases", (!aliases.is_empty()).then(|| json!(aliases))),
            ("x-required", is_required.then_some(true.into())),
            ("x-never-null", is_never_null.then_some(true.into())),
        ];
        for (keyword, value) in marks.into_iter().filter_map(|(keyword, value)| Some((keyword, value?))) {
            each_part(schema, &mut |part| {
                if let Some(member) = member(part, name) {
                    member[keyword] = value.clone();
                }
            });
        }
    }
}

/// Calls `visit` on a schema, and on those that it combines.
fn each_part(schema: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    visit(schema);
    for keyword in ["oneOf", "anyOf", "allOf"] {
        let parts = schema.get_mut(keyword).and_then(Value::as_array_mut);
        parts.into_iter().flatten().for_each(|part| each_part(part, visit));
    }
}

/// The schema of a member, ready for more keywords.
fn member<'a>(schema: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    let member = schema.get_mut("properties")?.get_mut(name)?;
    if *member == true {
        *member = json!({});
    }
    member.is_object().then_some(member)
}

/// schemars puts unit variants in one list of names. This gives each its own schema.
fn split_names(schema: &mut Value) {
    let split = |part: &Value| {
        let names = part["enum"].as_array().filter(|_| part["type"] == "string")?;
        Some(names.iter().map(|name| json!({ "type": "string", "const": name })).collect::<Vec<_>>())
    };
    if let (Some(variants), Some(node)) = (split(schema), schema.as_object_mut()) {
        node.retain(|keyword, _| keyword != "enum" && keyword != "type");
        node.insert("oneOf".into(), variants.into());
    }
    each_part(schema, &mut |part| {
        for keyword in ["oneOf", "anyOf"] {
            if let Some(Value::Array(variants)) = part.get_mut(keyword) {
                *variants = variants.drain(..).flat_map(|v| split(&v).unwrap_or_else(|| vec![v])).collect();
            }
        }
    });
}

/// schemars' name for content that an internal tag makes look like a struct.
fn inline_content(field: &Field) -> Option<&'static str> {
    match type_name(field.ty).filter(|_| !has_function(field))?.as_str() {
        "String" | "PathBuf" => Some("string"),
        "bool" => Some("boolean"),
        "Value" => Some("AnyValue"),
        _ => None,
    }
}

fn has_function(field: &Field) -> bool {
    field.attrs.serialize_with().is_some() || field.attrs.deserialize_with().is_some()
}

fn type_name(ty: &Type) -> Option<String> {
    let Type::Path(path) = ty else { return None };
    Some(path.path.segments.last()?.ident.to_string())
}

/// The `T` of a type that is spelt `wrapper<T, ..>`.
fn content<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == wrapper)?;
    let PathArguments::AngleBracketed(generics) = &last.arguments else { return None };
    let GenericArgument::Type(inner) = generics.args.first()? else { return None };
    Some(inner)
}
