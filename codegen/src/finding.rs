//! One finding type behind every command and output format.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum_macros::Display;

use crate::contract::Side;

/// Something that a command found. It serializes to an entry of the JSON report.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    /// How much it matters.
    pub level: Level,
    /// The kind of finding, such as `required-member-added`.
    pub rule: &'static str,
    /// What happened, in a sentence.
    pub message: String,
    /// The file that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line in that file, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The type that it is about.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub type_name: Option<String>,
    /// The location inside that type or message, as a JSON pointer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The version that writes the message which the other refuses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writer: Option<Version>,
    /// Every method that it reaches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub affects: Option<Vec<Affected>>,
    /// A whole frame for the first entry of `affects`, or the value where there is no method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Value>,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

impl Finding {
    /// A finding with only what every finding has.
    pub fn new(level: Level, rule: &'static str, message: impl Into<String>) -> Self {
        Self {
            level,
            rule,
            message: message.into(),
            file: None,
            line: None,
            type_name: None,
            path: None,
            writer: None,
            affects: None,
            example: None,
            help: None,
        }
    }
}

/// How much a finding matters, most serious first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    /// A file has drifted, a message is invalid, or a schema disagrees with serde.
    Error,
    /// One version can write a message that the other refuses, or a method is gone.
    Break,
    /// Not decided.
    Unknown,
    /// It decodes, but a member that the old version had is silently dropped.
    Lossy,
    /// The wire is unchanged, but code that imports the generated types stops compiling.
    Source,
    /// Worth knowing; never fails.
    Note,
}

/// One of the two versions that are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Version {
    /// The baseline.
    Old,
    /// The change.
    New,
}

impl Version {
    /// The version that this one is compared with.
    pub fn other(self) -> Self {
        match self {
            Self::Old => Self::New,
            Self::New => Self::Old,
        }
    }
}

/// A part of a method that a finding reaches.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Affected {
    /// The method's name.
    pub method: String,
    /// Who sends the request or notification. A result travels the other way.
    pub sender: Side,
    /// Which part.
    pub part: Part,
}

impl Affected {
    /// The side that writes this part.
    pub fn written_by(&self) -> Side {
        if matches!(self.part, Part::Result | Part::Error | Part::Item) {
            self.sender.other()
        } else {
            self.sender
        }
    }
}

/// A part of a method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    /// The params of its request or notification.
    Params,
    /// The result of its reply.
    Result,
    /// An error that it declares.
    Error,
    /// An item of the subscription that it starts.
    Item,
    /// The method itself.
    Method,
}
