//! What schemars 0.8 gets wrong, corrected from the source text. Trials then judge the result like any other schema.

use heck::{ToLowerCamelCase, ToUpperCamelCase};
use serde_json::{Value, json};

use super::{SchemaObject, has_type, listed_names, properties, text};
use crate::read::rust::proposals::{Item, SourceTypes};
use crate::{Error, Result};

/// The keyword with which the export marks a type of schemars 0.8. It has the id, since flattening copies keywords.
pub const MARK: &str = "x-schemars08";

const DOCS: [&str; 2] = ["description", "deprecated"];

/// Corrects the schema of the type with this id, if it comes from 0.8.
pub fn correct(id: &str, schema: &mut Value, types: &SourceTypes) -> Result<()> {
    let Some(node) = schema.as_object_mut().filter(|node| text(node, MARK) == Some(id)) else {
        return Ok(());
    };
    for item in types.with_inlined(id).into_iter().filter(|item| item.is_enum) {
        item.parts.iter().try_for_each(|variant| correct_variant(node, item, variant, types))?;
    }
    let mut structs = types.with_id(id).into_iter().filter(|item| !item.is_enum);
    structs.try_for_each(|item| correct_flattened(node, item, &item.parts, types))
}

fn variants(node: &mut SchemaObject) -> Option<&mut Vec<Value>> {
    let keyword = if node.contains_key("oneOf") { "oneOf" } else { "anyOf" };
    node.get_mut(keyword)?.as_array_mut()
}

/// 0.8 ignores `untagged` on a variant, and `rename_all_fields`.
fn correct_variant(node: &mut SchemaObject, item: &Item, variant: &Item, types: &SourceTypes) -> Result<()> {
    let is_untagged = variant.has("serde", "untagged");
    if is_untagged && variant.parts.is_empty() && item.serde("tag").is_none() {
        replace_name_with_null(node, variant);
        return Ok(());
    }
    let Some(variants) = variants(node) else { return Ok(()) };
    let is_it = |schema: &Value| schema.as_object().is_some_and(|schema| is_variant(schema, item, variant));
    let Some(at) = variants.iter().position(is_it) else { return Ok(()) };
    if let Some(Value::Object(content)) = content(&mut variants[at], item) {
        if let Some(case) = item.serde("rename_all_fields").filter(|_| !variant.has("serde", "rename_all")) {
            rename_members(content, &variant.parts, case);
        }
        correct_flattened(content, item, &variant.parts, types)?;
    }
    if is_untagged {
        // serde tries the untagged variants last, in their order.
        let tagged = variants.remove(at);
        variants.push(without_tag(tagged, item, variant));
    }
    Ok(())
}

fn is_variant(schema: &SchemaObject, item: &Item, variant: &Item) -> bool {
    match item.serde("tag") {
        Some(tag) => properties(schema).any(|(name, value)| {
            name == tag && value["const"].as_str().is_some_and(|name| variant.is_called(name))
        }),
        None => !item.has("serde", "untagged") && properties(schema).any(|(key, _)| variant.is_called(key)),
    }
}

/// The schema of a variant's fields. With an internal tag, that has the tag too.
fn content<'s>(variant: &'s mut Value, item: &Item) -> Option<&'s mut Value> {
    match (item.serde("tag"), item.serde("content")) {
        (None, _) => variant.get_mut("properties")?.as_object_mut()?.values_mut().next(),
        (Some(_), Some(content)) => variant.get_mut("properties")?.get_mut(content),
        (Some(_), None) => Some(variant),
    }
}

fn without_tag(mut tagged: Value, item: &Item, variant: &Item) -> Value {
    let docs = DOCS.map(|keyword| tagged.get(keyword).map(|value| (keyword.to_owned(), value.clone())));
    let mut schema = match content(&mut tagged, item).filter(|_| !variant.parts.is_empty()).map(Value::take) {
        Some(Value::Object(schema)) => schema,
        Some(_) => SchemaObject::new(),
        None => SchemaObject::from_iter([("type".into(), "null".into())]),
    };
    if let (Some(tag), None, [field, ..]) = (item.serde("tag"), item.serde("content"), &variant.parts[..]) {
        remove_tag(&mut schema, tag, field);
    }
    schema.extend(docs.into_iter().flatten());
    schema.insert("title".into(), variant.name.as_str().into());
    schema.into()
}

/// 0.8 has merged the variant's content, whatever its JSON type, into an object with the tag.
fn remove_tag(schema: &mut SchemaObject, tag: &str, first_field: &Item) {
    schema["properties"].as_object_mut().and_then(|members| members.shift_remove(tag));
    schema["required"].as_array_mut().into_iter().for_each(|names| names.retain(|name| name != tag));
    if !first_field.name.is_empty() || properties(schema).next().is_some() {
        return;
    }
    schema
        .retain(|keyword, _| !["properties", "required", "additionalProperties"].contains(&keyword.as_str()));
    match &mut schema["type"] {
        _ if is_map(first_field) => _ = schema.insert("additionalProperties".into(), true.into()),
        Value::Array(kinds) if kinds.iter().any(|kind| kind != "object" && kind != "null") => {
            kinds.retain(|kind| kind != "object");
        }
        _ => _ = schema.shift_remove("type"),
    }
}

/// An untagged unit variant is `null`, and 0.8 lists its name.
fn replace_name_with_null(node: &mut SchemaObject, variant: &Item) {
    let has_name = |schema: &SchemaObject| listed_names(schema).any(|name| variant.is_called(name));
    if has_name(node) {
        let names =
            ["type", "enum", "const"].into_iter().filter_map(|keyword| node.shift_remove_entry(keyword));
        let names = SchemaObject::from_iter(names);
        node.insert("oneOf".into(), json!([names]));
    }
    let Some(variants) = variants(node) else { return };
    let Some(at) = variants.iter().position(|schema| schema.as_object().is_some_and(has_name)) else {
        return;
    };
    match variants[at].get_mut("enum") {
        Some(Value::Array(names)) => {
            names.retain(|name| !name.as_str().is_some_and(|name| variant.is_called(name)))
        }
        _ => _ = variants.remove(at),
    }
    variants.push(json!({ "type": "null" }));
}

fn rename_members(schema: &mut SchemaObject, fields: &[Item], case: &str) {
    for field in fields.iter().filter(|field| !field.has("serde", "rename")) {
        let old = field.name.trim_start_matches("r#");
        let new = match case {
            "UPPERCASE" | "SCREAMING_SNAKE_CASE" => old.to_uppercase(),
            "PascalCase" => old.to_upper_camel_case(),
            "camelCase" => old.to_lower_camel_case(),
            "kebab-case" => old.replace('_', "-"),
            "SCREAMING-KEBAB-CASE" => old.to_uppercase().replace('_', "-"),
            _ => continue,
        };
        let required = schema.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten();
        required.filter(|name| *name == old).for_each(|name| *name = new.as_str().into());
        if let Some(Value::Object(members)) = schema.get_mut("properties") {
            let member = members.shift_remove(old);
            members.extend(member.map(|member| (new, member)));
        }
    }
}

/// Of flattened fields, 0.8 forgets that an enum is optional, the values of a map, and every enum but the first.
fn correct_flattened(
    node: &mut SchemaObject,
    owner: &Item,
    fields: &[Item],
    types: &SourceTypes,
) -> Result<()> {
    let unknown = |what: String| {
        Error::new(format!("schemars 0.8 does not describe {what}"))
            .help("move this type to schemars 1, or implement `JsonSchema` for it by hand")
    };
    let flattened =
        fields.iter().filter(|field| field.has("serde", "flatten") && !is_described(owner, field));
    let (maps, others): (Vec<_>, Vec<_>) = flattened.partition(|field| is_map(field));
    for map in maps {
        let values = map.type_words.last().and_then(|word| schema_of_primitive(word));
        let values =
            values.ok_or_else(|| unknown(format!("the values of the flattened map `{}`", map.name)))?;
        node.insert("additionalProperties".into(), values);
    }
    let is_enum = |field: &&Item| types.of_field(owner, field).iter().any(|item| item.is_enum);
    match others.into_iter().filter(is_enum).collect::<Vec<_>>()[..] {
        [_, second, ..] => return Err(unknown(format!("`{}`, a second flattened enum", second.name))),
        [only] if only.type_words[0] == "Option" && has_type(node, "object") => {
            variants(node).into_iter().for_each(|variants| variants.push(json!({})));
        }
        _ => {}
    }
    Ok(())
}

/// Whether the field's schema is not the one that 0.8 derives from its type.
fn is_described(owner: &Item, field: &Item) -> bool {
    let is_by_hand = owner.has("derive", "Serialize") && !owner.has("derive", "JsonSchema");
    is_by_hand || ["with", "schema_with", "skip"].iter().any(|key| field.has("schemars", key))
}

fn is_map(field: &Item) -> bool {
    matches!(&field.type_words[..], [name, _, _, ..] if name.ends_with("Map"))
}

fn schema_of_primitive(name: &str) -> Option<Value> {
    Some(match name {
        "String" => json!({ "type": "string" }),
        "bool" => json!({ "type": "boolean" }),
        "f32" | "f64" => {
            json!({ "type": "number", "format": if name == "f32" { "float" } else { "double" } })
        }
        "i8" | "i16" | "i32" | "i64" => json!({ "type": "integer", "format": name.replace('i', "int") }),
        "u8" | "u16" | "u32" | "u64" => json!({ "type": "integer", "format": name.replace('u', "uint") }),
        "Value" | "JsonValue" => true.into(),
        _ => return None,
    })
}
