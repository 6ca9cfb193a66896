//! The schemars transforms that `#[wire]` adds, for facts that schemars is about to lose.

use schemars::Schema;
use serde_json::Value;

/// Records the JSON type of a newtype variant's content, before an internal tag makes it an object.
pub fn note_content(schema: &mut Schema) {
    if let Some(content) = schema.get("type").cloned() {
        schema.insert("x-content".into(), content);
    }
}

/// Lists all values of an enum of names. schemars looks for that list to limit the keys of a map, but leaves it
/// out once a variant has docs.
pub fn list_names(schema: &mut Schema) {
    let Some(Value::Array(variants)) = schema.get("oneOf") else { return };
    let names = variants.iter().map(|variant| match variant.get("const") {
        Some(name) => Some(vec![name.clone()]),
        None => variant.get("enum")?.as_array().cloned(),
    });
    if let Some(names) = names.collect::<Option<Vec<_>>>() {
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), names.concat().into());
    }
}
