//! What the generated files export, besides the contract's own types.

use crate::contract::Channel;

/// One of the three things that a type's file exports.
#[derive(Debug, Clone, Copy)]
pub enum ExportKind {
    Type,
    Guard,
    Parser,
}

impl ExportKind {
    pub const ALL: [Self; 3] = [Self::Type, Self::Guard, Self::Parser];

    /// Its name, for the type called `identifier`.
    pub fn of(self, identifier: &str) -> String {
        match self {
            Self::Type => identifier.to_owned(),
            Self::Guard => format!("is{identifier}"),
            Self::Parser => format!("parse{identifier}"),
        }
    }
}

/// What the root re-exports from `runtime/parse.ts`, each with its modifier: `type ` or nothing.
pub const OF_PARSE: [(&str, &str); 3] =
    [("", "MismatchError"), ("type ", "ParseOptions"), ("type ", "Parser")];

/// The names that the root exports besides the contract's types, unless a type has the same.
pub fn extra_exports() -> impl Iterator<Item = String> {
    OF_PARSE.into_iter().map(|(_, name)| name.to_owned()).chain(Channel::ALL.map(map_name))
}

/// The name of a channel's map, such as `ClientRequests`.
pub fn map_name(channel: Channel) -> String {
    format!("{channel}s")
}
