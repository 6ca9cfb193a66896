//! One entry of the file of accepted breaks, and which findings it matches.

use std::sync::LazyLock;

use regress::Regex;
use serde::{Deserialize, Serialize};

use crate::cli::report::Entry;
use crate::finding::{Affected, Version};

/// The command that an entry belongs to.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    #[default]
    Breaking,
    Roundtrip,
}

/// One accepted finding, identified by all its keys except `reason`.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    pub reason: String,
    #[serde(default, skip_serializing_if = "Command::is_default")]
    pub command: Command,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub protocol: String,
    pub rule: String,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub path: Option<String>,
    pub writer: Option<Version>,
    /// The finding's message up to its last `: `, after which it says who breaks.
    pub change: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub affects: Vec<String>,
    /// A hash of the difference, where `change` does not identify it. Without one, `change` alone must match.
    pub fingerprint: Option<String>,
}

impl Command {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Acceptance {
    pub fn new(command: Command, Entry { finding, protocol, .. }: &Entry) -> Self {
        let name = |Affected { method, sender, part }: &Affected| format!("{sender} {method} {part}");
        Self {
            reason: String::new(),
            command,
            fingerprint: None,
            protocol: protocol.clone(),
            rule: finding.rule.into(),
            type_name: finding.type_name.clone(),
            path: finding.path.clone(),
            writer: finding.writer,
            change: finding.message.rsplit_once(": ").map_or(&*finding.message, |(change, _)| change).into(),
            affects: finding.affects.iter().flatten().map(name).collect(),
        }
    }

    /// Whether `other` has the same words and location, and reaches no method that this one does not.
    pub fn covers(&self, other: &Self) -> bool {
        // Accepting that a type was removed also accepts that it was renamed.
        let is_same_change = || {
            (self.rule == "type-removed" && other.rule == "type-renamed")
                || (self.rule == other.rule
                    && in_current_words(&self.change) == in_current_words(&other.change))
        };
        (&self.type_name, &self.path) == (&other.type_name, &other.path)
            && (self.command, &self.protocol, self.writer) == (other.command, &other.protocol, other.writer)
            && is_same_change()
            && other.affects.iter().all(|method| self.affects.contains(method))
    }
}

/// Migrates the `change` of an entry that an earlier release wrote, which worded constraints differently.
fn in_current_words(change: &str) -> String {
    const REWORDED: [(&str, &str); 10] = [
        (r"(an integer|a number) (?=[<>]|divisible)", "$1 that is "),
        (" >= ", " at least "),
        (" > ", " above "),
        (" <= ", " at most "),
        (" < ", " below "),
        (r" of (\d+) or more ", " of at least $1 "),
        (r" of 0 to (?=\d)", " of at most "),
        (r" of 0 (?=characters|items|members)", " of at most 0 "),
        (r" of (?=\d+ (characters|items|members))", " of exactly "),
        (" 1 (character|item|member)s", " 1 $1"),
    ];
    static PATTERNS: LazyLock<[Regex; 10]> =
        LazyLock::new(|| REWORDED.map(|(old, _)| Regex::new(old).expect("the patterns are valid")));
    PATTERNS.iter().zip(REWORDED).fold(change.to_owned(), |text, (old, (_, new))| old.replace_all(&text, new))
}
