//! The first API: conversations, and approvals that carry their id in `callId`.

mod approval;
mod conversation;

pub use approval::*;
pub use conversation::*;
