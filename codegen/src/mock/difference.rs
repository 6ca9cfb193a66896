//! Where a frame of the client differs from the recorded one.

use serde_json::Value;

use crate::contract::{Json, same_value};
use crate::values::ValuePath;

pub struct Difference {
    /// The JSON pointer from the top of the frame.
    pub path: String,
    /// Such as `expected "accept", found "decline"`.
    pub words: String,
}

/// The first difference that is not at or below an `ignored` pointer. The order of members does not count.
pub fn first(
    recorded: Option<&Value>,
    sent: Option<&Value>,
    path: &ValuePath,
    ignored: &[String],
) -> Option<Difference> {
    if !ignored.is_empty() && ignored.contains(&path.to_string()) {
        return None;
    }
    match (recorded, sent) {
        (Some(Value::Object(recorded)), Some(Value::Object(sent))) => {
            let mut names = recorded.keys().chain(sent.keys().filter(|name| !recorded.contains_key(*name)));
            names.find_map(|name| {
                first(recorded.get(name), sent.get(name), &ValuePath::Member(path, name), ignored)
            })
        }
        (Some(Value::Array(recorded)), Some(Value::Array(sent))) => (0..recorded.len().max(sent.len()))
            .find_map(|index| {
                first(recorded.get(index), sent.get(index), &ValuePath::Item(path, index), ignored)
            }),
        (Some(recorded), Some(sent)) if same_value(recorded, sent) => None,
        (None, None) => None,
        _ => {
            let [recorded, sent] =
                [recorded, sent].map(|value| value.map_or("nothing".into(), |value| value.brief()));
            Some(Difference { path: path.to_string(), words: format!("expected {recorded}, found {sent}") })
        }
    }
}
