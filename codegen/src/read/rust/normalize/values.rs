//! Floats, sets, UUIDs, defaults and the types of the standard library.

use serde_json::{Value, json};

use super::{SchemaObject, edit_all, has_type, text};
use crate::contract::Form;

/// The four spellings that the uuid crate reads.
const UUID: &str = concat!(
    "^((urn:uuid:)?[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    r"|\{[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\}",
    "|[0-9a-fA-F]{32})$",
);

pub fn correct(node: &mut SchemaObject, form: Form) {
    if text(node, "format") == Some("uuid") {
        node.entry("pattern").or_insert(UUID.into());
    }
    if node.get("uniqueItems") == Some(&Value::Bool(true)) {
        // A hash set lists its items in another order each time.
        if let Some(Value::Array(items)) = node.get_mut("default") {
            items.sort_by_cached_key(Value::to_string);
        }
        // A set accepts duplicates when it is deserialized.
        if form == Form::Read {
            node.shift_remove("uniqueItems");
        }
    }
    if form == Form::Written {
        if node.contains_key("x-finite") {
            mark_finite(node);
        }
        if can_be_nan(node) {
            node.insert("type".into(), json!(["number", "null"]));
        }
    }
}

/// serde_json writes NaN and the infinities as `null`. A stated range is taken as a promise that there are none.
fn can_be_nan(node: &SchemaObject) -> bool {
    let promises = ["x-finite", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    text(node, "type") == Some("number")
        && matches!(text(node, "format"), Some("float" | "double"))
        && !promises.iter().any(|keyword| node.contains_key(*keyword))
}

fn mark_finite(node: &mut SchemaObject) {
    let mut schema = Value::Object(std::mem::take(node));
    edit_all(&mut schema, &mut |inner| {
        if has_type(inner, "number") {
            inner.insert("x-finite".into(), true.into());
        }
    });
    if let Value::Object(marked) = schema {
        *node = marked;
    }
}

/// serde's own `Deserialize` for these types refuses more than schemars says: unknown members, and a time that
/// overflows.
pub fn correct_std_type(id: &str, schema: &mut Value) {
    if let Some(Value::Object(seconds)) = schema.pointer_mut("/properties/secs_since_epoch")
        && id == "std::time::SystemTime"
    {
        seconds.insert("maximum".into(), i64::MAX.into());
    }
    let is_closed = |start: &&str| id.starts_with(start);
    if ["Result<", "Bound<", "Range<", "std::time::"].iter().any(is_closed) {
        let members = |object: &Value| object.get("properties").is_some();
        let variants = schema.get_mut("oneOf").and_then(Value::as_array_mut).into_iter().flatten();
        variants
            .filter(|variant| members(variant))
            .for_each(|variant| variant["additionalProperties"] = false.into());
        if members(schema) {
            schema["additionalProperties"] = false.into();
        }
    }
}

/// Drops a default that differs between the forms, which each called the default function. Such a value, like a fresh
/// id or the time, would make the output differ on every run.
pub fn drop_changing_defaults(read: &mut Value, written: &mut Value) {
    match (read, written) {
        (Value::Object(read), Value::Object(written)) => {
            let is_schema = ["type", "$ref", "anyOf"]
                .iter()
                .any(|keyword| read.get(*keyword).is_some_and(|v| !v.is_object()));
            let differ = read.get("default").zip(written.get("default")).is_some_and(|(a, b)| a != b);
            if is_schema && differ && !read.contains_key("uniqueItems") {
                read.shift_remove("default");
                written.shift_remove("default");
            }
            for (key, read) in read {
                written.get_mut(key).into_iter().for_each(|written| drop_changing_defaults(read, written));
            }
        }
        (Value::Array(read), Value::Array(written)) => {
            read.iter_mut().zip(written).for_each(|(read, written)| drop_changing_defaults(read, written));
        }
        _ => {}
    }
}
