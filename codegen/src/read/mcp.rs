//! Model Context Protocol schemas.

use serde_json::Value;

use super::linked::Document;
use super::schema::Node;
use super::unions;
use crate::Result;
use crate::contract::{Cancellation, Channel, Contract, Shape, Side, StreamableHttp, Tasks, TypeName};

const EMPTY_RESULTS: &[&str] = &["logging/setLevel", "ping", "resources/subscribe", "resources/unsubscribe"];

/// The member that the header `Mcp-Name` mirrors. The last three methods are those of the tasks extension.
const MIRRORED_NAMES: [(&str, &str); 6] = [
    ("prompts/get", "name"),
    ("resources/read", "uri"),
    ("tools/call", "name"),
    ("tasks/cancel", "taskId"),
    ("tasks/get", "taskId"),
    ("tasks/update", "taskId"),
];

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
    inherit_meta(&mut contract);
    set_conventions(&mut contract);
    Ok(contract)
}

/// The rules that only the specification's prose gives. A schema does not say which version it is, so its methods and
/// types tell.
fn set_conventions(contract: &mut Contract) {
    let has = |channel, name| contract.methods.iter().any(|m| m.channel == channel && m.name == name);
    let has_sessions =
        has(Channel::ClientRequest, "initialize") || !has(Channel::ClientRequest, "subscriptions/listen");
    let conventions = &mut contract.conventions;
    for side in [Side::Client, Side::Server] {
        let mut cancellation = Cancellation {
            method: "notifications/cancelled".into(),
            member: "requestId".into(),
            ..Cancellation::default()
        };
        match (side, has_sessions) {
            (Side::Client, true) => cancellation.except.push("initialize".into()),
            (Side::Server, false) => cancellation.revokes = Some("subscriptions/listen".into()),
            _ => {}
        }
        if has(Channel::new(side, false), "notifications/cancelled") {
            conventions.cancellation.insert(side, cancellation);
        }
    }
    conventions.ping = has(Channel::ClientRequest, "ping").then(|| "ping".into());
    conventions.tasks = Some(Tasks { member: "task".into(), result: "CreateTaskResult".into() })
        .filter(|tasks| contract.types.contains_key(&TypeName::root(&tasks.result)));
    // Only 2025-03-26 has batches, and it does not require them.
    conventions.no_batches = true;
    let names = MIRRORED_NAMES.map(|(method, member)| (method.to_owned(), member.to_owned())).into();
    conventions.streamable_http =
        Some(if has_sessions { StreamableHttp::Sessions } else { StreamableHttp::Stateless { names } });
}

/// Gives all params the `_meta` that, up to 2025-06-18, only the base `Request` and `Notification` declare.
fn inherit_meta(contract: &mut Contract) {
    let [of_notifications, of_requests] = ["Notification", "Request"].map(|base| {
        let Shape::Object(frame) = &contract.types.get(&TypeName::root(base))?.shape else { return None };
        let Shape::Object(params) = &frame.member("params")?.shape else { return None };
        params.member("_meta").cloned()
    });
    for method in &mut contract.methods {
        let meta = if method.channel.is_request() { &of_requests } else { &of_notifications };
        if let (Some(meta), Some(Shape::Object(params))) = (meta, &mut method.params)
            && params.member("_meta").is_none()
        {
            params.members.insert(0, meta.clone());
        }
    }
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
        contract.conventions.result_defaults.insert(tag.name.clone(), "complete".into());
        // The base of all results stays open to the types that extensions add.
        if name.name != "Result" {
            tag.shape = Shape::constant("complete");
        }
        // The specification's own example has neither hint. It fitted the schema only as an `InputRequiredResult`.
        if name.name == "ReadResourceResult" {
            // The schema and the official client still want both, so examples have them.
            for (name, example) in [("cacheScope", Value::from("private")), ("ttlMs", 0.into())] {
                for hint in object.members.iter_mut().filter(|member| member.name == name) {
                    (hint.required, hint.about.examples) = (false, vec![example.clone()]);
                }
            }
        }
    }
}
