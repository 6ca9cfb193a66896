//! How a finding speaks of what a recording contains, which may be a token.

use foldhash::HashSet;

use crate::contract::{Contract, Json, Shape, View, name_of_step};
use crate::values::locations::part_at;

/// The members that JSON-RPC itself names.
const FRAME_MEMBERS: [&str; 9] =
    ["jsonrpc", "id", "method", "params", "result", "error", "code", "message", "data"];

pub enum Quoting<'c> {
    Everything,
    /// No text or number of the recording, except these names of members, which the source has too.
    OnlyNames(HashSet<&'c str>),
}

impl<'c> Quoting<'c> {
    /// For a report that others will read.
    pub fn only_names_of(contract: &'c Contract) -> Self {
        let mut names = HashSet::from_iter(FRAME_MEMBERS);
        for definition in contract.types.values() {
            definition.shape.walk(&mut |shape| {
                if let Shape::Object(object) = shape {
                    names.extend(object.members.iter().map(|member| member.name.as_str()));
                }
            });
        }
        Self::OnlyNames(names)
    }

    pub(super) fn shows_values(&self) -> bool {
        matches!(self, Self::Everything)
    }

    /// `7`, or `a number (not shown)`.
    pub(super) fn value(&self, value: impl Json) -> String {
        match (self, value.view()) {
            (Self::Everything, _) | (_, View::Null | View::Object(_) | View::Array(_)) => value.brief(),
            (_, View::Boolean(_)) => "a boolean (not shown)".into(),
            (_, View::Number(_)) => "a number (not shown)".into(),
            (_, View::String(_)) => "a string (not shown)".into(),
        }
    }

    /// `the id 7`, or else `unnamed`.
    pub(super) fn id(&self, id: impl Json, unnamed: &str) -> String {
        if self.shows_values() { format!("the id {}", id.brief()) } else { unnamed.into() }
    }

    pub(super) fn shows_name(&self, name: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::OnlyNames(names) => names.contains(name),
        }
    }

    /// A pointer into `message`, with `*` for each name that is not shown.
    pub(super) fn pointer(&self, message: impl Json, pointer: String) -> String {
        if self.shows_values() {
            return pointer;
        }
        let mut outer = Some(message);
        let shown = |step: &str| {
            // A key may look like an index, so the value decides.
            let is_index = outer.is_some_and(|outer| matches!(outer.view(), View::Array(_)))
                && step.parse::<usize>().is_ok();
            outer = outer.and_then(|outer| part_at(outer, step));
            format!("/{}", if is_index || self.shows_name(&name_of_step(step)) { step } else { "*" })
        };
        pointer.split('/').skip(1).map(shown).collect()
    }
}
