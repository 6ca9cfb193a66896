//! Real traffic: recording it, and validating it against a contract.

mod checker;
mod groups;
mod lazy_finding;
mod pending;
#[cfg(any(test, not(unix)))]
mod portable_relay;
mod quoting;
mod recorder;
#[cfg(unix)]
mod relay;
mod splitter;
mod subscriptions;

pub use checker::{Checker, Tally};
pub use groups::Groups;
pub use lazy_finding::LazyFinding;
#[cfg(not(unix))]
pub use portable_relay::{Relay, exit_like};
pub use quoting::Quoting;
pub use recorder::Recorder;
#[cfg(unix)]
pub use relay::{Relay, exit_like};
