//! Model Context Protocol schemas.

use serde_json::Value;

use super::linked::Document;
use super::schema::Node;
use super::unions;
use crate::Result;
use crate::contract::{Contract, Shape, TypeName};

const EMPTY_RESULTS: &[&str] = &["logging/setLevel", "ping", "resources/subscribe", "resources/unsubscribe"];

pub fn recognises(document: &Value) -> bool {
    unions::recognises(document)
        && document.get("x-standalone").is_none()
        && ["ClientResult", "ServerResult"].iter().all(|name| Node::root(document).definition(name).is_some())
}

pub fn read(document: &Document) -> Result<Contract> {
    let mut contract = unions::read(document, true, |schemas, method, frame| {
        let request = schemas.name_of(&frame).map(|name| name.name.clone()).unwrap_or_default();
        let stem = request.strip_suffix("Request").unwrap_or(&request);
        let envelope = Node::root(document).definition(&format!("{stem}ResultResponse"));
        if let Some(result) = envelope.and_then(|envelope| envelope.property("result")) {
            return schemas.shape(&result).map(Some);
        }
        let is_empty = EMPTY_RESULTS.contains(&method.name.as_str());
        let result =
            TypeName::root(if is_empty { "EmptyResult".to_owned() } else { format!("{stem}Result") });
        Ok((schemas.defines(&result) && result.name != "Result").then_some(Shape::Ref(result)))
    })?;
    tag_results(&mut contract);
    Ok(contract)
}

/// Makes `resultType` a tag. The schema has it as any string, and only the specification gives its values. Files that
/// wiredrift 0.1 made of that schema get the same, so that they still compare as equal to it.
pub fn tag_results(contract: &mut Contract) {
    for (name, definition) in contract.types.iter_mut().filter(|(name, _)| name.name.ends_with("Result")) {
        let Shape::Object(object) = &mut definition.shape else { continue };
        let is_mcp = object.member("_meta").is_some();
        let tag = object.members.iter_mut().find(|member| is_mcp && member.name == "resultType");
        let Some(tag) = tag.filter(|tag| tag.required && matches!(tag.shape, Shape::String(_))) else {
            continue;
        };
        if name.name == "InputRequiredResult" {
            tag.shape = Shape::constant("input_required");
            continue;
        }
        (tag.required, tag.default) = (false, Some("complete".into()));
        // The base of all results stays open to the types that extensions add.
        if name.name != "Result" {
            tag.shape = Shape::constant("complete");
        }
        // The specification's own example has neither hint. It fitted the schema only as an `InputRequiredResult`.
        if name.name == "ReadResourceResult" {
            let hints =
                object.members.iter_mut().filter(|member| ["cacheScope", "ttlMs"].contains(&&*member.name));
            hints.for_each(|hint| hint.required = false);
        }
    }
}
