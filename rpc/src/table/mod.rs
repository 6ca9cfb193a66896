//! The traits that `protocol!` implements, and the code that its expansion calls.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::ser::SerializeMap;
use serde::{Deserializer, Serialize};

use crate::conventions::Conventions;
use crate::{RequestId, Side};

mod json_text;
pub(crate) mod read;
mod write;

/// Params or a result that can be both sent and received: any type that is `Serialize` and `DeserializeOwned`.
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
    /// The conventions of its table, if that has any.
    const CONVENTIONS: Option<&'static Conventions> = None;
    /// The params, or `()`. Their sender needs `Serialize`, and their receiver `DeserializeOwned`.
    type Params;
}

/// A method that is answered.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a request of a `protocol!` table")]
pub trait Request: Method {
    /// The `result` of its reply.
    type Result;
    /// True for [`AsTask`]. A task is cancelled by a request of its own, and not by notification.
    #[doc(hidden)]
    const IS_TASK: bool = false;
}

/// A request whose params can ask for it to run as a task, as MCP's `task` does.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a request that can run as a task")]
pub trait TaskRequest: Request {
    /// What it is then answered with.
    type Task;
}

/// The marker for a call of `M` whose params ask for a task: `peer.call::<AsTask<client::ToolsCall>>(..)`.
#[derive(Debug)]
pub struct AsTask<M>(PhantomData<M>);

impl<M: TaskRequest> Method for AsTask<M> {
    const NAME: &'static str = M::NAME;
    const SENDER: Side = M::SENDER;
    const CONVENTIONS: Option<&'static Conventions> = M::CONVENTIONS;
    type Params = M::Params;
}

impl<M: TaskRequest> Request for AsTask<M> {
    type Result = M::Task;
    const IS_TASK: bool = true;
}

/// A method that is not answered.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a notification of a `protocol!` table")]
pub trait Notification: Method {}

/// One of the four enums of a [`protocol!`](crate::protocol) table, if all its params can be deserialized.
pub trait Union: DeserializeOwned {
    /// Builds the variant for `method`, with a null id.
    #[doc(hidden)]
    fn read_params<'de, D: Deserializer<'de>>(method: &str, input: read::Params<D>)
    -> Result<Self, D::Error>;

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
}

/// One of the four enums, if all its params can be serialized.
pub trait WriteUnion {
    /// Adds the member `params`, if there is one.
    fn write_params<M: SerializeMap>(&self, frame: &mut M) -> Result<(), M::Error>;
}

/// The items that the expansion uses, re-exported so that the user's module cannot shadow them.
pub mod private {
    pub use std::clone::Clone;
    pub use std::cmp::PartialEq;
    pub use std::default::Default;
    pub use std::fmt;
    pub use std::option::Option::{self, None, Some};
    pub use std::result::Result::{self, Ok};

    pub use serde::de::DeserializeOwned;
    pub use serde::ser::SerializeMap;
    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};
    pub use serde_json::Result as JsonResult;

    /// The type of `Method::CONVENTIONS`.
    pub type MaybeConventions = Option<&'static super::Conventions>;

    pub use super::WriteUnion;
    pub use super::read::{NO_ID, OtherMembers, Params, read_envelope, read_frame};
    pub use super::write::{NeverNull, NullCheck, debug, write_frame, write_params, write_unknown};
}
