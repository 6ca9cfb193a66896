//! JSON-RPC frames, the method table and a typed two-way peer.

pub mod bindings;
pub mod conventions;
mod declared_error;
mod error_path;
#[cfg(feature = "export")]
pub mod export;
mod frame;
mod if_export;
mod payload;
#[cfg(feature = "peer")]
pub mod peer;
#[cfg(feature = "schemars08")]
mod schemars08;
mod table;
#[cfg(feature = "peer")]
pub mod transport;

#[cfg(feature = "schemars08")]
pub use self::schemars08::Schemars08;
pub use declared_error::DeclaredError;
#[doc(hidden)]
pub mod __errors {
    pub use crate::declared_error::{About, to_object};
}
#[cfg(feature = "headers")]
#[doc(hidden)]
pub use frame::Headers;
pub use frame::{ErrorObject, Framing, Message, RawNotification, RawRequest, RequestId, Response, Side};
#[doc(hidden)]
pub use frame::{FrameKind, Presence};
#[doc(hidden)]
pub use table::private as __private;
pub use table::{AsTask, Method, Notification, Payload, Request, TaskRequest, Union};
/// Declares each method of a protocol once: its sender, name, params, result and docs.
///
/// ```
/// # use serde::{Deserialize, Serialize};
/// #[derive(Serialize, Deserialize)]
/// pub struct StartParams {
///     cwd: String,
/// }
///
/// wiredrift_rpc::protocol! {
///     client requests {
///         /// Starts a thread, and gives its id.
///         ThreadStart = "thread/start" (StartParams) -> String;
///         #[deprecated = "the transport keeps the link alive"]
///         Ping = "ping" -> ();
///     }
///     server notifications {
///         #[experimental]
///         Idle = "idle";
///     }
/// }
///
/// # fn main() -> serde_json::Result<()> {
/// let frame = r#"{"id": 1, "method": "thread/start", "params": {"cwd": "/"}}"#;
/// let request: ClientRequest = serde_json::from_str(frame)?;
/// assert!(matches!(request, ClientRequest::ThreadStart { params, .. } if params.cwd == "/"));
/// # Ok(()) }
/// ```
///
/// The sections are `client requests`, `server requests`, `client notifications` and `server notifications`,
/// named for the sender, and `types { A, B }` for types that belong to no method. All are optional. The line
/// `export;` lets `wiredrift generate` read the table. It needs the feature `export`, and `JsonSchema` on
/// each type.
///
/// The table defines, in the surrounding module:
///
/// - The modules `client` and `server`, with a marker type for each method that the side sends. A marker
///   implements [`Method`], and [`Request`] or [`Notification`].
/// - The enums `ClientRequest`, `ServerRequest`, `ClientNotification` and `ServerNotification`, which serde
///   reads from and writes as a whole frame. Each has a variant `Unknown` for other methods, and has each of
///   `Serialize`, `Deserialize`, `Clone`, `Debug` and `PartialEq` if all its params do.
///
/// The section `errors { NotFound = 404 "no such note" (Data); }` defines the module `errors`, with a struct for each
/// that implements [`DeclaredError`] and converts into an [`ErrorObject`]. A request or a whole section lists its
/// errors after `throws`.
///
/// A section like `client requests from MyRequest { "notes/add" -> Note; }` exports an enum of yours with
/// `#[serde(tag = "method")]` and defines nothing. Its rows only name results and errors.
///
/// The section `conventions { ping: Some("ping") }` has fields of [`Conventions`](conventions::Conventions), and
/// defines the constant `CONVENTIONS`. `-> Result task Handle` makes a request a [`TaskRequest`].
///
/// In a section like `server notifications with Envelope { .. }`, each variant ends in an `Envelope`: a struct
/// with `Default` for top-level members that JSON-RPC does not define.
pub use wiredrift_rpc_macros::protocol;
/// Tells wiredrift what only the author of a type knows. It goes above the type's `#[derive(..)]`.
///
/// It changes nothing on the wire, and nothing at all in a type that does not derive `JsonSchema`.
///
/// Above the `#[rpc(..)]` of a jsonrpsee trait called `NotesApi`, it defines `export_notes_api`, which describes the
/// trait to `wiredrift_rpc::export::main`.
///
/// | Argument | On | Meaning |
/// |---|---|---|
/// | `bigint` | a type, member or variant, a jsonrpsee trait or its methods | Its integers of 64 bits and more are `bigint` in TypeScript. |
/// | `experimental` | a type, member or variant | Left out of every output unless asked for. |
/// | `finite` | a type, member or variant | Its floats are never NaN or infinite, which serde writes as `null`. |
/// | `result = Note` | a variant of an enum of requests | The result of that method. |
/// | `throws(errors::NotFound)` | such a variant, a jsonrpsee trait or its methods | The errors that it declares. |
/// | `namespace = "admin"` | a type | Its namespace, in place of the nearest module named like `v2`. |
///
/// ```
/// use serde::{Deserialize, Serialize};
///
/// #[wiredrift_rpc::wire]
/// #[derive(Serialize, Deserialize)]
/// struct StartParams {
///     #[serde(alias = "dir")]
///     cwd: String,
///     #[wire(experimental)]
///     sandbox: Option<String>,
/// }
/// ```
pub use wiredrift_rpc_macros::wire;
