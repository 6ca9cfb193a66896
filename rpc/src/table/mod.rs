//! The traits that `protocol!` implements, and the code that its expansion calls.

use serde::de::DeserializeOwned;
use serde::ser::SerializeMap;
use serde::{Deserializer, Serialize};
use serde_json::Value;

use crate::{RequestId, Side};

pub(crate) mod read;
mod write;

/// A type that can be a method's params or result: any that is `Serialize` and `DeserializeOwned`.
pub trait Payload: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> Payload for T {}

/// A row of a [`protocol!`](crate::protocol) table.
pub trait Method: 'static {
    /// The name on the wire.
    const NAME: &'static str;
    /// The side that sends it.
    const SENDER: Side;
    /// False if it is declared without params. None are then written, and any are ignored.
    const TAKES_PARAMS: bool = true;
    /// The params, or `()`.
    type Params: Payload;
}

/// A method that is answered.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a request of a `protocol!` table")]
pub trait Request: Method {
    /// The `result` of its reply.
    type Result: Payload;
}

/// A method that is not answered.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a notification of a `protocol!` table")]
pub trait Notification: Method {}

/// One of the four enums of a [`protocol!`](crate::protocol) table.
pub trait Union: Payload {
    /// Builds the variant for `method`, with a null id.
    #[doc(hidden)]
    fn read_params<'de, D: Deserializer<'de>>(method: &str, input: read::Params<D>)
    -> Result<Self, D::Error>;

    #[doc(hidden)]
    fn write_params<M: SerializeMap>(&self, frame: &mut M) -> Result<(), M::Error>;

    /// `None` for a notification.
    #[doc(hidden)]
    fn id_mut(&mut self) -> Option<&mut RequestId> {
        None
    }

    #[doc(hidden)]
    const HAS_ENVELOPE: bool = false;

    #[doc(hidden)]
    fn read_envelope(&mut self, _members: read::OtherMembers) -> serde_json::Result<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn envelope_members(&self) -> serde_json::Result<Value> {
        Ok(Value::Null)
    }
}

/// The items that the expansion uses, re-exported so that the user's module cannot shadow them.
pub mod private {
    pub use std::clone::Clone;
    pub use std::cmp::PartialEq;
    pub use std::default::Default;
    pub use std::fmt;
    pub use std::option::Option::{self, None, Some};
    pub use std::result::Result::{self, Ok};

    pub use serde::ser::SerializeMap;
    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};
    pub use serde_json::{Result as JsonResult, Value, to_value};

    pub use super::read::{NO_ID, OtherMembers, Params, read_envelope, read_frame};
    pub use super::write::{NeverNull, NullCheck, debug, write_frame, write_params, write_unknown};
}
