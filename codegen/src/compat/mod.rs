//! Whether a change breaks old clients or servers, and the message that shows it.
//!
//! `search` decides, exactly, whether one version can write what the other refuses. `blame` walks both
//! versions side by side to say where and why. `judge` keeps only what a whole message confirms, and `report`
//! makes one finding of each cause.

mod blame;
mod frames;
mod judge;
mod report;
mod rules;
mod samples;
mod search;

pub use rules::Rule;
pub use samples::Samples;

use crate::contract::{Contract, Side};
use crate::finding::{Finding, Version};
use crate::threads;

/// What to hold a change to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Options {
    /// The sides whose old version must keep working.
    pub protect: Vec<Side>,
}

impl Default for Options {
    fn default() -> Self {
        Self { protect: vec![Side::Client, Side::Server] }
    }
}

/// Every way in which `new` differs from `old` for a peer, gravest first.
pub fn compare(old: &Contract, new: &Contract, options: &Options) -> Vec<Finding> {
    let judged =
        |writer, writing, reading| report::of_causes(judge::judge(writer, writing, reading), options);
    threads::with_deep_stack(|| {
        let (old_writes, new_writes) =
            threads::both(|| judged(Version::Old, old, new), || judged(Version::New, new, old));
        report::in_order([old_writes, new_writes].concat(), report::of_lists(old, new, options))
    })
}
