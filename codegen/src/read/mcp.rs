//! Model Context Protocol schemas.

use serde_json::Value;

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

pub fn read(document: &Value) -> Result<Contract> {
    unions::read(document, true, |schemas, method, frame| {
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
    })
}
