//! The rules of `validate`, and findings that are put into words only if somebody will read them.

use std::hash::{BuildHasher, Hash};

use strum_macros::IntoStaticStr;

use crate::finding::{Finding, Level};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum TrafficRule {
    /// A line is too large, cut short, or not JSON.
    UnreadableLine,
    /// A line is JSON, but has no `from` and `message`.
    InvalidLine,
    /// A message is not JSON-RPC.
    InvalidFrame,
    /// A frame does not fit the contract.
    InvalidMessage,
    /// The contract has no such method for that sender.
    UnknownMethod,
    /// A member is in no shape of its object.
    UndeclaredMember,
    /// A reply answers no request that is waiting.
    UnpairedReply,
    /// A request has the id of one for another method that is still waiting.
    IdReused,
    /// A reply answers a request that was cancelled, where the protocol sends none.
    LateReply,
    /// The contract names no result, or has a constraint that the model cannot represent.
    NotChecked,
    EmptyRecording,
}

impl TrafficRule {
    pub fn level(self) -> Level {
        match self {
            Self::UnreadableLine | Self::InvalidLine | Self::InvalidFrame | Self::InvalidMessage => {
                Level::Error
            }
            _ => Level::Note,
        }
    }
}

/// One occurrence of a finding. Most are repeats, which a report for people only counts.
pub struct LazyFinding<'s> {
    pub rule: TrafficRule,
    /// Equal for repeats of one finding.
    pub(super) group_key: u64,
    complete: &'s dyn Fn(Finding) -> Finding,
}

impl<'s> LazyFinding<'s> {
    /// `complete` adds the message and the details to a finding that has its level and rule.
    pub(super) fn new(
        rule: TrafficRule,
        group_key: impl Hash,
        complete: &'s dyn Fn(Finding) -> Finding,
    ) -> Self {
        Self { rule, group_key: foldhash::quality::FixedState::default().hash_one(group_key), complete }
    }

    pub fn finding(&self, file: &str, line: u64) -> Finding {
        let finding = (self.complete)(Finding::new(self.rule.level(), self.rule.into(), ""));
        Finding { file: Some(file.to_owned()), line: Some(line), ..finding }
    }
}
