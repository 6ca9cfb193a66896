//! Decodes params and results, with errors that name the method and the path.

use std::fmt::Display;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::de::StrRead;

mod trail;

use trail::{Tracked, Trail};

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Params,
    #[cfg(feature = "peer")]
    Result,
}

pub(crate) fn read<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    input: D,
    part: Part,
    method: &str,
) -> Result<T, D::Error> {
    let trail = Trail::default();
    match T::deserialize(Tracked::new(input, &trail)) {
        Ok(payload) => Ok(payload),
        Err(cause) => Err(Error::custom(describe(part, method, trail, &cause))),
    }
}

/// Decodes any value. An error comes with the JSON pointer of its place.
#[cfg(feature = "export")]
pub(crate) fn read_located<'de, T: Deserialize<'de>>(
    text: &'de str,
) -> Result<T, (String, serde_json::Error)> {
    let trail = Trail::default();
    let read = T::deserialize(Tracked::new(&mut serde_json::Deserializer::from_str(text), &trail));
    read.map_err(|cause| (trail.into_pointer(), cause))
}

fn describe(part: Part, method: &str, trail: Trail, cause: &dyn Display) -> String {
    let part = match part {
        Part::Params => "params",
        #[cfg(feature = "peer")]
        Part::Result => "result",
    };
    let (pointer, cause) = (trail.into_pointer(), cause.to_string());
    // Generated types find the rest of the path themselves.
    match cause.strip_prefix("at /") {
        Some(rest) => format!("invalid {part} of `{method}` at {pointer}/{rest}"),
        None if pointer.is_empty() => format!("invalid {part} of `{method}`: {cause}"),
        None => format!("invalid {part} of `{method}` at {pointer}: {cause}"),
    }
}

/// Decodes the text of params. Absent or null params are offered as `null`, `{}` and `[]`, which suits an
/// `Option`, a struct with no required member and a list. The error for `{}` names the first missing member.
pub(crate) fn with_stand_ins<T>(
    params: Option<&str>,
    decode: impl Fn(&mut serde_json::Deserializer<StrRead>) -> serde_json::Result<T>,
) -> serde_json::Result<T> {
    let decode = |text| decode(&mut serde_json::Deserializer::from_str(text));
    match params {
        None | Some("null") => {
            decode("null").or_else(|_| decode("{}").or_else(|error| decode("[]").map_err(|_| error)))
        }
        Some(text) => decode(text),
    }
}

/// The message of an error whose line and column count from a piece of a frame, and so would mislead.
pub(crate) fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&position).unwrap_or(&message).to_owned()
}
