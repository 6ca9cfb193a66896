//! What to do about a finding, which depends on who owns the protocol.

use std::collections::BTreeSet;

use super::Rule;
use crate::contract::Side;
use crate::finding::{Level, Version};

/// For a message that only a client generated in one of these `languages` can send.
pub fn about_generated(languages: &[&str]) -> String {
    let allow = if languages.len() == 1 { "allows" } else { "allow" };
    format!(
        "the Rust type never writes this, but its generated {} {allow} it; \
         if no client sends it, accept the break with that reason",
        languages.join(" and ")
    )
}

/// For the owner of the protocol, who can make the change in another way.
pub fn for_owner(rule: &Rule, writer: Version, senders: &BTreeSet<Side>) -> String {
    match senders.first().filter(|_| senders.len() == 1 && rule.level == Level::Break) {
        Some(&sender) => {
            let first = if writer == Version::New { sender.other() } else { sender };
            format!("{}; as it stands, {first}s must upgrade first", rule.fix)
        }
        None => rule.fix.to_owned(),
    }
}

/// For someone who writes one side of another's protocol, and can change only that.
pub fn for_consumer(consumer: Side, level: Level, writer: Version, senders: &BTreeSet<Side>) -> String {
    let peer = consumer.other();
    let advice = |sender: &Side| match (level, *sender == consumer, writer) {
        (Level::Unknown, ..) => "compare the two schemas at this location yourself".to_owned(),
        (Level::Lossy, true, _) => "expect it to be ignored if you send it".to_owned(),
        (Level::Lossy, false, _) => "do not count on receiving it".to_owned(),
        (_, true, Version::Old) => format!("stop sending this before the {peer} is upgraded"),
        (_, true, Version::New) => format!("do not send this until the {peer} is upgraded"),
        (_, false, Version::New) => format!("regenerate before the {peer} is upgraded"),
        (_, false, Version::Old) => format!("do not regenerate while you support the old {peer}"),
    };
    let advice: BTreeSet<_> = senders.iter().map(advice).collect();
    Vec::from_iter(advice).join(", and ")
}
