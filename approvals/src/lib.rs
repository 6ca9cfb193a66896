//! Both ends of the approval flow.
//!
//! - A client connects with [`Client`], and answers through a [`Handler`]: a [`Policy`], or a closure.
//! - A server keeps its open approvals in a [`Router`]. `wiredrift-host`, in this package, is such a server.

mod client;
mod describe;
mod routing;

pub use client::{Answer, Client, Handler, Policy, answer, decode_server_request, refusal};
pub use describe::describe;
pub use routing::{ApiVersion, ApprovalRequest, Resolution, Router};
