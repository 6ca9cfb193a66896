//! A two-way JSON-RPC peer on tokio, typed by a [`protocol!`](crate::protocol) table.
//!
//! Each [`transport`](crate::transport) gives a [`Peer`], which sends, and an [`Incoming`], which receives.
//! Read that in a loop, or give it to a [`Router`].

mod batch;
mod call;
mod context;
mod decoded;
mod dispatch;
mod encoded;
mod error;
mod event;
mod handle;
mod incoming;
mod limits;
pub(crate) mod link;
mod router;
mod running;
mod serve;
mod span;

pub use batch::Batch;
pub use call::Call;
pub use context::{Context, Handler};
pub use dispatch::{IncomingCall, Next};
pub use encoded::Encoded;
pub use error::{Closed, Error};
pub use event::{Event, IncomingNotification, IncomingRequest};
pub use handle::Peer;
pub use incoming::Incoming;
pub use limits::Limits;
pub use router::Router;
