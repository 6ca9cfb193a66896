//! The errors that an OpenRPC method declares.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::schema::{Node, Schemas};
use crate::contract::{Array, DeclaredError, Member, Method, Number, Shape, Text};

const JSON_TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];

/// The keywords that show an object without `type` to be a schema.
const KEYWORDS: [&str; 9] =
    ["$ref", "allOf", "anyOf", "oneOf", "not", "properties", "items", "enum", "const"];

/// Adds the errors of `entry` to `method`. One that cannot be read fails nothing, since most uses of a document do not
/// need it: it is kept as unread, for `breaking` to report. `notes` has what our own output says of each
/// component, since an error object may have no other members.
pub fn read<'a>(schemas: &mut Schemas<'a>, entry: &Node<'a>, notes: Option<Node<'a>>, method: &mut Method) {
    for listed in entry.list("errors").unwrap_or_default() {
        let (error, is_whole) = error(schemas, listed, notes).unzip();
        method.errors.extend(error);
        if is_whole != Some(true) {
            method
                .unread_errors
                .push(listed.text("$ref").map_or_else(|| listed.value.to_string(), Into::into));
        }
    }
}

/// The error, and whether all of it was read. If only its `data` cannot be, callers still know it by its code.
fn error<'a>(
    schemas: &mut Schemas<'a>,
    listed: Node<'a>,
    notes: Option<Node<'a>>,
) -> Option<(DeclaredError, bool)> {
    let error = schemas.followed(listed).ok()?;
    let (data, data_value) = match error.get("data") {
        None => (None, None),
        Some(data) if !is_schema(&data) => (Some(shape_like(data.value)), Some(data.value.clone())),
        Some(data) if has_dead_reference(schemas, data) => (None, None),
        Some(data) => (schemas.shape(&data).ok(), None),
    };
    let is_whole = data.is_some() || !error.has("data");
    let data = if is_whole { data } else { Some(Shape::Any) };
    let message = error.text("message").unwrap_or_default().to_owned();
    let code = error.get("code")?.value.as_i64()?;
    let key = component_key(&listed).unwrap_or_default();
    let notes = notes.and_then(|notes| notes.get(&key)).unwrap_or(error);
    let name = notes.text("x-name").map_or(key, str::to_owned);
    Some((DeclaredError { name, code, message, data, data_value, about: notes.about() }, is_whole))
}

/// The last step of a reference such as `#/components/errors/NOT_FOUND`, unless it is a position in a list.
fn component_key(listed: &Node) -> Option<String> {
    let (_, step) = listed.text("$ref")?.rsplit_once('/')?;
    let key = percent_decode_str(step).decode_utf8_lossy().replace("~1", "/").replace("~0", "~");
    key.parse::<usize>().is_err().then_some(key)
}

/// The specification says that `data` is a value, but Starknet and others put a schema there.
fn is_schema(data: &Node) -> bool {
    let is_type = |name: &Value| name.as_str().is_some_and(|name| JSON_TYPES.contains(&name));
    match data.get("type").map(|declared| declared.value) {
        Some(Value::Array(names)) => names.iter().all(is_type),
        Some(name) => is_type(name),
        None => KEYWORDS.iter().any(|keyword| data.has(keyword)),
    }
}

fn has_dead_reference<'a>(schemas: &mut Schemas<'a>, node: Node<'a>) -> bool {
    let is_dead = schemas.followed(node).is_err();
    let mut is_inside = |inner| has_dead_reference(schemas, node.at(inner));
    match node.value {
        Value::Array(items) => items.iter().any(is_inside),
        Value::Object(members) => is_dead || members.values().any(&mut is_inside),
        _ => false,
    }
}

/// The values that are built like `value`. The name of a JSON type stands for that type, as in Starknet.
fn shape_like(value: &Value) -> Shape {
    let member = |(name, value): (&String, _)| Member::new(name, shape_like(value), true);
    match (value, value.as_str()) {
        (Value::Null, _) | (_, Some("null")) => Shape::Null,
        (Value::Bool(_), _) | (_, Some("boolean")) => Shape::Boolean,
        (Value::Number(_), _) | (_, Some("number")) => Number::default().into(),
        (_, Some("integer")) => Number { integer: true, ..Number::default() }.into(),
        (_, Some("object")) => Shape::object([]),
        (_, Some("array")) => Array::default().into(),
        (Value::String(_), _) => Text::default().into(),
        (Value::Array(items), _) => {
            let mut shapes: Vec<_> = items.iter().map(shape_like).collect();
            shapes.dedup();
            let items =
                if shapes.len() > 1 { Shape::any_of(shapes) } else { shapes.pop().unwrap_or_default() };
            Array { items, ..Array::default() }.into()
        }
        (Value::Object(members), _) => Shape::object(members.iter().map(member)),
    }
}
