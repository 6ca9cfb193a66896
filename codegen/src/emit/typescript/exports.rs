//! What the generated files export, besides the contract's own types.

use crate::contract::Channel;

/// One of the things that a type's file exports.
#[derive(Debug, Clone, Copy)]
pub enum ExportKind {
    Type,
    /// The loose face, for a type that has two. It has an identifier of its own.
    Input,
    Guard,
    Parser,
}

impl ExportKind {
    pub const ALL: [Self; 4] = [Self::Type, Self::Input, Self::Guard, Self::Parser];

    /// Its name, for the type called `identifier`.
    pub fn of(self, identifier: &str) -> String {
        match self {
            Self::Type | Self::Input => identifier.to_owned(),
            Self::Guard => format!("is{identifier}"),
            Self::Parser => format!("parse{identifier}"),
        }
    }
}

/// Which TypeScript type a reference means, if it leads to a type with two faces.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Face {
    /// What a parser gives: `Note`.
    Received,
    /// What a client may send: `NoteInput`.
    Sent,
    /// What a guard accepts. It also has the `null` that serde writes for NaN, and a `number` for a
    /// `bigint`: `NoteInput<null, number>`.
    Wire,
    /// Inside the declaration of a type with one face. It is like `Wire`, but passes the parameter for `bigint` on.
    Only,
    /// Inside the declaration of a loose face, which passes its parameters on.
    Loose,
}

/// The parameter of a loose face that has floats. The compiler lets a name that starts with `_` go unused.
pub const NAN_PARAMETER: &str = "_nan";

/// The parameter of a type that has a `bigint`, for the `number` that a guard accepts there too.
pub const NUMBER_PARAMETER: &str = "_number";

impl Face {
    /// The type of the `null` that stands for NaN, where there is one.
    pub fn nan(self) -> Option<&'static str> {
        match self {
            Self::Received | Self::Sent => None,
            Self::Wire | Self::Only => Some("null"),
            Self::Loose => Some(NAN_PARAMETER),
        }
    }

    /// The type of the `number` that stands for a `bigint`, where there is one.
    pub fn number(self) -> Option<&'static str> {
        match self {
            Self::Received | Self::Sent => None,
            Self::Wire => Some("number"),
            Self::Only | Self::Loose => Some(NUMBER_PARAMETER),
        }
    }
}

/// What the root re-exports from `runtime/parse.ts`, each with its modifier: `type ` or nothing.
pub const OF_PARSE: [(&str, &str); 3] =
    [("", "MismatchError"), ("type ", "ParseOptions"), ("type ", "Parser")];

/// What the root re-exports from `runtime/bigint.ts`, if there is a `bigint`.
pub const OF_BIGINT: [&str; 2] = ["readJson", "writeJson"];

/// The names that the root exports besides the contract's types, unless a type has the same.
pub fn extra_exports() -> impl Iterator<Item = String> {
    OF_PARSE
        .into_iter()
        .map(|(_, name)| name)
        .chain(OF_BIGINT)
        .map(str::to_owned)
        .chain(Channel::ALL.map(map_name))
}

/// The name of a channel's map, such as `ClientRequests`.
pub fn map_name(channel: Channel) -> String {
    format!("{channel}s")
}
