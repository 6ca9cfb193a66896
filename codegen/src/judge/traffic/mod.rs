//! Real traffic: recording it, and validating it against a contract.

mod checker;
mod groups;
mod lazy_finding;
mod pending;
mod quoting;
#[cfg(unix)]
mod recorder;
#[cfg(unix)]
mod relay;
#[cfg(unix)]
mod splitter;
mod subscriptions;

pub use checker::{Checker, Tally};
pub use groups::Groups;
pub use lazy_finding::LazyFinding;
pub use quoting::Quoting;
#[cfg(unix)]
pub use recorder::Recorder;
#[cfg(unix)]
pub use relay::{Relay, exit_like};
