//! The bundled protocols: how a coding agent asks a person before it runs a command.
//!
//! One command can start several programs, and each may need a decision. So every approval has an
//! id of its own, apart from the id of the command: see [`ExecApprovalRequestEvent::approval_id`].
//!
//! These types are the source of truth for `schema/` and `typescript/`. They do no I/O.

pub mod app_server;
mod events;
mod handshake;
mod notification;
mod program;
mod review;
mod settings;
pub mod sidecar;
pub mod v1;
pub mod v2;

pub use events::*;
pub use handshake::*;
pub use notification::*;
pub use program::*;
pub use review::*;
pub use settings::*;
