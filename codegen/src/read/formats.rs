//! Documents that are no source, though JSON Schema would take them as a schema that allows everything.

use serde_json::Value;

/// Each format, with its article, and the members that together mark it.
const FORMATS: &[(&str, &[&str])] = &[
    ("an OpenAPI document", &["openapi"]),
    ("a Swagger document", &["swagger"]),
    ("an AsyncAPI document", &["asyncapi"]),
    ("an Avro protocol", &["protocol", "messages"]),
    ("a Smithy model", &["smithy"]),
    ("a Google Discovery document", &["discoveryVersion"]),
    ("a JSON Type Definition", &["optionalProperties"]),
    ("a GraphQL introspection result", &["__schema"]),
    ("a GraphQL introspection result", &["data/__schema"]),
    ("a Postman collection", &["info", "item"]),
    ("a Kubernetes resource", &["apiVersion", "kind"]),
    ("a tsconfig.json", &["compilerOptions"]),
    ("an npm lock file", &["lockfileVersion"]),
    (RECORDING, &["from", "message"]),
    ("a JSON-RPC message", &["jsonrpc"]),
];

pub const RECORDING: &str = "a recording";

const PACKAGE_MEMBERS: [&str; 6] =
    ["version", "private", "scripts", "main", "dependencies", "devDependencies"];

/// The name of the document's format, if it is a known one that no reader takes.
pub fn foreign_format(document: &Value) -> Option<&'static str> {
    let has = |member: &&str| document.pointer(&format!("/{member}")).is_some();
    if let Some((name, _)) = FORMATS.iter().find(|(_, members)| members.iter().all(has)) {
        return Some(name);
    }
    let is_avro = |schema: &Value| matches!(schema["type"].as_str(), Some("record" | "enum" | "fixed"));
    if is_avro(document) || is_avro(&document[0]) {
        return Some("an Avro schema");
    }
    // Schemas also carry a `name` and a `version`, and `dependencies` is a keyword.
    let is_schema = matches!(document["type"].as_str(), Some("object" | "array" | "string"))
        || ["$ref", "properties", "definitions", "$defs", "allOf", "anyOf", "oneOf"].iter().any(has)
        || document["$schema"].as_str().is_some_and(|uri| uri.contains("json-schema.org"));
    let is_package = has(&"devDependencies") || (has(&"name") && PACKAGE_MEMBERS.iter().any(has));
    (is_package && !is_schema).then_some("a package.json")
}
