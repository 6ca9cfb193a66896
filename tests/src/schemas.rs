//! Small pieces of JSON Schema.

use std::fmt::Display;

use serde_json::{Value, json};

/// A reference to a definition.
pub fn reference(name: impl Display) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

/// An object that requires each of its members.
pub fn object(members: Value) -> Value {
    let required = Vec::from_iter(members.as_object().expect("members have names").keys());
    json!({"type": "object", "required": required, "properties": members})
}

/// The same, with no other members allowed.
pub fn closed(members: Value) -> Value {
    let mut object = object(members);
    object["additionalProperties"] = false.into();
    object
}
