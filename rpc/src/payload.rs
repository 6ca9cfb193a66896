//! Decodes params and results, with errors that name the method and the path.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::de::StrRead;

use crate::error_path::{self, Located};

/// If any crate in a build turns on serde_json's `arbitrary_precision`, numbers can come as an object with
/// this one member.
pub(crate) const NUMBER_AS_TEXT: &str = "$serde_json::private::Number";

/// Decodes the `part` of `method`, which is "params" or "result".
pub(crate) fn read<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    input: D,
    part: &str,
    method: &str,
) -> Result<T, D::Error> {
    error_path::deserialize(input, |pointer, cause| invalid(part, method, pointer, cause))
}

#[cold]
fn invalid<E: Error>(part: &str, method: &str, pointer: String, cause: E) -> E {
    let cause = Located::new(pointer, &cause);
    let colon = if cause.pointer.is_empty() { ":" } else { "" };
    E::custom(format_args!("invalid {part} of `{method}`{colon} {cause}"))
}

/// Decodes the text of params. Absent or null params are tried as `null`, `{}` and `[]`, to suit an
/// `Option`, a struct with no required member and a list. The error for `{}` names the first missing member.
pub(crate) fn decode_params<T>(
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

/// An error's message without its line and column, which count from a part of the frame and would mislead.
/// serde_json has no accessor for the message alone.
pub(crate) fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&position).unwrap_or(&message).to_owned()
}
