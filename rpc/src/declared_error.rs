//! The errors that a table declares, and their way to and from a reply.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::ErrorObject;

/// An entry of the section `errors` of a [`protocol!`](crate::protocol) table.
#[diagnostic::on_unimplemented(message = "`{Self}` is not in the `errors` of a `protocol!` table")]
pub trait DeclaredError: Sized {
    /// Its `code` on the wire.
    const CODE: i64;
    /// Its `message` on the wire.
    const MESSAGE: &'static str;
    /// Its `data`, or `()`.
    type Data;

    #[doc(hidden)]
    const ABOUT: About;

    #[doc(hidden)]
    fn from_data(data: Self::Data) -> Self;
}

/// The rest of what the table says of an error.
#[allow(missing_docs)]
pub struct About {
    pub name: &'static str,
    pub docs: &'static [&'static str],
    pub deprecated: bool,
    pub experimental: bool,
    pub has_data: bool,
    /// What a reply's message must start with: its own up to a placeholder, or `""` if no other error has its code.
    pub prefix: &'static str,
    /// The longer prefixes of other errors with its code, which win over its own.
    pub longer_prefixes: &'static [&'static str],
}

impl ErrorObject {
    /// This error as the declared error `E`, if it has `E`'s code and its `data` fits. Where several errors of a table
    /// share a code, the one with the longest message that this one starts with is meant. A declared message counts up
    /// to its first placeholder, such as `${id}` or `{id}`.
    pub fn declared<E: DeclaredError<Data: DeserializeOwned>>(&self) -> Option<E> {
        let has_prefix = |prefix: &&str| self.message.starts_with(prefix);
        if self.code != E::CODE
            || !has_prefix(&E::ABOUT.prefix)
            || E::ABOUT.longer_prefixes.iter().any(has_prefix)
        {
            return None;
        }
        let data = self.data.as_ref().filter(|_| E::ABOUT.has_data).unwrap_or(&Value::Null);
        serde::Deserialize::deserialize(data).ok().map(E::from_data)
    }
}

/// The reply for `E`, or an internal error if its data cannot be written.
pub fn to_object<E: DeclaredError>(data: &impl Serialize) -> ErrorObject {
    let error = ErrorObject::new(E::CODE, E::MESSAGE);
    match serde_json::to_value(data) {
        Ok(data) if E::ABOUT.has_data => error.with_data(data),
        Ok(_) => error,
        Err(cause) => {
            ErrorObject::internal(format_args!("cannot write the data of `{}`: {cause}", E::ABOUT.name))
        }
    }
}
