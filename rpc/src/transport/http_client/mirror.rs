//! MCP's Streamable HTTP from 2026-07-28: the headers that mirror a request's body.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use parking_lot::Mutex;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::post::Post;
use super::session::VERSION;

const ANNOTATION: &str = "x-mcp-header";
const MIRRORED_TYPES: [&str; 4] = ["string", "integer", "boolean", "null"];
/// The keywords whose values are not schemas, and those whose values are schemas by name.
const DATA_KEYWORDS: [&str; 4] = ["const", "default", "enum", "examples"];
const MAP_KEYWORDS: [&str; 5] =
    ["$defs", "definitions", "dependentSchemas", "patternProperties", "properties"];

/// For each header, the path of the tool's argument that it mirrors.
type Arguments = HashMap<HeaderName, Vec<String>>;

#[derive(Default)]
pub struct Mirror(Mutex<State>);

#[derive(Default)]
struct State {
    /// For each tool that `tools/list` has shown.
    tools: HashMap<String, Arguments>,
    /// The version of the last request, for the messages that name none.
    version: Value,
}

impl Mirror {
    /// `names` has, by method, the member of the params that `Mcp-Name` mirrors.
    pub fn headers(&self, frame: &str, names: &[(&str, &str)]) -> HeaderMap {
        let message: Value = serde_json::from_str(frame).unwrap_or_default();
        let (method, params) = (&message["method"], &message["params"]);
        let mut state = self.0.lock();
        if let Some(version) = params["_meta"].get("io.modelcontextprotocol/protocolVersion") {
            state.version = version.clone();
        }
        let name =
            names.iter().find(|(name, _)| method == name).map_or(&Value::Null, |(_, member)| &params[member]);
        let standard = [(VERSION, &state.version), ("mcp-method", method), ("mcp-name", name)];
        let standard = standard.map(|(header, value)| (HeaderName::from_static(header), value));
        let tool =
            params["name"].as_str().filter(|_| method == "tools/call").and_then(|name| state.tools.get(name));
        let arguments = tool.into_iter().flatten().map(|(header, path)| {
            (header.clone(), path.iter().fold(&params["arguments"], |outer, name| &outer[name]))
        });
        standard
            .into_iter()
            .chain(arguments)
            .filter_map(|(header, value)| Some((header, encode(value)?)))
            .collect()
    }

    /// Notes the annotations in a reply to `tools/list`. If some tools have invalid ones, gives the frame without them.
    pub fn learn(&self, post: &Post, frame: &[u8], report: impl Fn(String)) -> Option<String> {
        let mut reply: Value = serde_json::from_slice(post.is("tools/list").then_some(frame)?).ok()?;
        let tools = reply.pointer_mut("/result/tools")?.as_array_mut()?;
        let listed = tools.len();
        tools.retain(|tool| {
            let (name, mut arguments) = (tool["name"].as_str().unwrap_or_default(), Arguments::new());
            let is_valid = find_annotations(&tool["inputSchema"], Some(&[]), &mut arguments);
            if is_valid {
                self.0.lock().tools.insert(name.to_owned(), arguments);
            } else {
                self.0.lock().tools.remove(name);
                report(format!("the tool {name:?} is left out, since it has an invalid `{ANNOTATION}`"));
            }
            is_valid
        });
        (tools.len() < listed).then(|| reply.to_string())
    }
}

/// Gathers a schema's annotations, and says whether all are valid. It has a `path` if only `properties` lead to it.
fn find_annotations(schema: &Value, path: Option<&[String]>, found: &mut Arguments) -> bool {
    let keywords = match schema {
        Value::Array(items) => return items.iter().all(|item| find_annotations(item, None, found)),
        Value::Object(keywords) => keywords,
        _ => return true,
    };
    keywords.iter().all(|(keyword, value)| match (keyword.as_str(), value) {
        (ANNOTATION, _) => {
            let name = value.as_str().filter(|name| !name.is_empty());
            let header = name.and_then(|name| HeaderName::try_from(format!("mcp-param-{name}")).ok());
            let types =
                schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
            let is_simple = types.iter().all(|name| MIRRORED_TYPES.iter().any(|simple| name == simple));
            let path = path.filter(|path| is_simple && !path.is_empty());
            header.zip(path).is_some_and(|(header, path)| found.insert(header, path.to_vec()).is_none())
        }
        (keyword, _) if DATA_KEYWORDS.contains(&keyword) => true,
        (keyword, Value::Object(named)) if MAP_KEYWORDS.contains(&keyword) => {
            named.iter().all(|(name, inner)| {
                let outer = path.filter(|_| keyword == "properties");
                find_annotations(
                    inner,
                    outer.map(|outer| [outer, std::slice::from_ref(name)].concat()).as_deref(),
                    found,
                )
            })
        }
        _ => find_annotations(value, None, found),
    })
}

/// A simple value as text, which is in Base64 unless a header can carry it as it is.
fn encode(value: &Value) -> Option<HeaderValue> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        _ => return None,
    };
    let looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    let is_plain =
        text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && text.trim() == text && !looks_encoded;
    HeaderValue::try_from(if is_plain { text } else { format!("=?base64?{}?=", STANDARD.encode(text)) }).ok()
}
