//! JSON-RPC frames, the method table and a typed two-way peer.

mod frame;
mod payload;
mod table;

pub use frame::{ErrorObject, Message, RawNotification, RawRequest, RequestId, Response, Side};
#[doc(hidden)]
pub use table::private as __private;
pub use table::{Method, Notification, Payload, Request, Union};
pub use wiredrift_rpc_macros::protocol;
