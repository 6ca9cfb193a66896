//! The errors that an OpenRPC method declares.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::schema::{Node, Schemas};
use crate::Result;
use crate::contract::{Array, DeclaredError, Member, Method, Number, Shape, Text, name_of_step, number};

const JSON_TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];

/// The keywords that show an object without `type` to be a schema.
const KEYWORDS: [&str; 9] =
    ["$ref", "allOf", "anyOf", "oneOf", "not", "properties", "items", "enum", "const"];

/// Adds the errors of `entry` to `method`. One that is malformed or dangling fails nothing, since most uses of a
/// document do not need it: it is kept as unread, for `breaking` to report. A missing file fails, as it does
/// elsewhere. `notes` has what our own output says of each component, since an error object may have no other members.
pub fn read<'a>(
    schemas: &mut Schemas<'a>,
    entry: &Node<'a>,
    notes: Option<Node<'a>>,
    method: &mut Method,
) -> Result<()> {
    let Some(list) = entry.get("errors") else { return Ok(()) };
    let list = schemas.followed(list)?;
    for listed in list.value.as_array().into_iter().flatten().map(|listed| list.at(listed)) {
        let (error, is_whole) = error(schemas, listed, notes)?.unzip();
        method.errors.extend(error);
        if is_whole != Some(true) {
            method
                .unread_errors
                .push(listed.text("$ref").map_or_else(|| listed.value.to_string(), Into::into));
        }
    }
    Ok(())
}

/// The error, and whether all of it was read. If only its `data` cannot be, callers still know it by its code.
fn error<'a>(
    schemas: &mut Schemas<'a>,
    listed: Node<'a>,
    notes: Option<Node<'a>>,
) -> Result<Option<(DeclaredError, bool)>> {
    let Some(error) = schemas.followed_if_there(listed)? else { return Ok(None) };
    schemas.count_copy(listed, error)?;
    let (data, data_value) = match error.get("data") {
        None => (None, None),
        Some(data) if !is_schema(&data) => (Some(shape_like(data.value)), Some(data.value.clone())),
        Some(data) if has_dead_reference(schemas, data)? => (None, None),
        Some(data) => (schemas.shape(&data).ok(), None),
    };
    let is_whole = data.is_some() || !error.has("data");
    let data = if is_whole { data } else { Some(Shape::Any) };
    let message = error.text("message").unwrap_or_default().to_owned();
    let Some(code) = error.get("code").and_then(|code| number::whole(code.value)) else { return Ok(None) };
    let key = component_key(&listed).unwrap_or_default();
    let notes = notes.and_then(|notes| notes.get(&key)).unwrap_or(error);
    let name = notes.text("x-name").map_or(key, str::to_owned);
    Ok(Some((DeclaredError { name, code, message, data, data_value, about: notes.about() }, is_whole)))
}

/// The last step of a reference such as `#/components/errors/NOT_FOUND`, unless it is a position in a list.
fn component_key(listed: &Node) -> Option<String> {
    let (_, step) = listed.text("$ref")?.split_once('#')?.1.rsplit_once('/')?;
    let key = name_of_step(&percent_decode_str(step).decode_utf8_lossy());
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

fn has_dead_reference<'a>(schemas: &mut Schemas<'a>, data: Node<'a>) -> Result<bool> {
    let mut pending = vec![data];
    while let Some(node) = pending.pop() {
        if schemas.followed_if_there(node)?.is_none() {
            return Ok(true);
        }
        let members = node.value.as_object().into_iter().flat_map(|members| members.values());
        pending
            .extend(members.chain(node.value.as_array().into_iter().flatten()).map(|inner| node.at(inner)));
    }
    Ok(false)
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
