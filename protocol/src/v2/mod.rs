//! The second API: threads of turns of items, and approvals with an `approvalId`.

mod command;
mod file_change;
mod item;
mod permissions;
mod resolved;
mod settled;
mod thread;
mod tools;
mod turn;

pub use command::*;
pub use file_change::*;
pub use item::*;
pub use permissions::*;
pub use resolved::*;
pub use settled::*;
pub use thread::*;
pub use tools::*;
pub use turn::*;
