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
    /// Whether another error of its table has the same code, so that the message must tell them apart.
    pub shares_code: bool,
}

impl ErrorObject {
    /// This error as the declared error `E`, if it has `E`'s code and its `data` fits. Where several errors of a table
    /// share a code, its message must also start with `E`'s.
    pub fn declared<E: DeclaredError<Data: DeserializeOwned>>(&self) -> Option<E> {
        if self.code != E::CODE || (E::ABOUT.shares_code && !self.message.starts_with(E::MESSAGE)) {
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
