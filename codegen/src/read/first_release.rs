//! A source as wiredrift 0.1 read it. Its contract files lack the keywords that it ignored, so a comparison with such
//! a file must ignore them too.

use serde_json::Value;

const ALWAYS_IGNORED: [&str; 5] = ["disallow", "divisibleBy", "extends", "nullable", "x-nullable"];

const IGNORED_IN_DRAFT_7: [&str; 9] = [
    "$dynamicRef",
    "$recursiveRef",
    "dependentRequired",
    "dependentSchemas",
    "maxContains",
    "minContains",
    "prefixItems",
    "unevaluatedItems",
    "unevaluatedProperties",
];

pub fn drop_ignored_keywords(document: &mut Value) {
    if super::contract_file::recognises(document) {
        return;
    }
    let has = |name| document.get(name).is_some();
    let is_draft_7 = has("openrpc")
        || document["$schema"]
            .as_str()
            .map_or(has("definitions") && !has("$defs"), |uri| uri.contains("/draft-0"));
    if is_draft_7 {
        document["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    }
    drop_within(document, if is_draft_7 { &IGNORED_IN_DRAFT_7 } else { &[] });
}

fn drop_within(value: &mut Value, also_ignored: &[&str]) {
    if let Value::Array(items) = value {
        items.iter_mut().for_each(|item| drop_within(item, also_ignored));
    }
    let Value::Object(keywords) = value else { return };
    keywords
        .retain(|keyword, _| !ALWAYS_IGNORED.iter().chain(also_ignored).any(|ignored| ignored == keyword));
    for (keyword, inner) in keywords {
        match (keyword.as_str(), inner) {
            ("const" | "default" | "enum" | "examples", _) => {}
            ("$defs" | "definitions" | "dependencies" | "properties" | "schemas", Value::Object(named)) => {
                for schema in named.values_mut() {
                    if schema["required"].is_boolean() {
                        schema["required"] = Value::Array(Vec::new());
                    }
                    drop_within(schema, also_ignored);
                }
            }
            (_, inner) => drop_within(inner, also_ignored),
        }
    }
}
