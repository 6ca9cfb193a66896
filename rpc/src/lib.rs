//! JSON-RPC frames, the method table and a typed two-way peer.

pub mod bindings;
#[cfg(feature = "export")]
pub mod export;
mod frame;
mod payload;
#[cfg(feature = "peer")]
pub mod peer;
mod table;
#[cfg(feature = "peer")]
pub mod transport;
#[doc(hidden)]
pub mod wire_support;

pub use frame::{ErrorObject, Message, RawNotification, RawRequest, RequestId, Response, Side};
#[doc(hidden)]
pub use table::private as __private;
pub use table::{Method, Notification, Payload, Request, Union};
pub use wiredrift_rpc_macros::protocol;
/// Records what schemars does not see of a type. It goes above the type's `#[derive(..)]`.
///
/// With it the contract knows `#[serde(alias)]`, `#[serde(other)]`, the tag of a struct, and which members are
/// left out and so never `null`. It changes nothing on the wire, and nothing at all in a type that does not
/// derive `JsonSchema`.
///
/// | Argument | On | Meaning |
/// |---|---|---|
/// | `experimental` | a type, member or variant | Left out of every output unless asked for. |
/// | `finite` | a type, member or variant | Its floats are never NaN or infinite, which serde writes as `null`. |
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
