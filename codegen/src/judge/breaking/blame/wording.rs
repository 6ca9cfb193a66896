//! Puts into words how two shapes differ as a whole.

use std::mem::discriminant;

use foldhash::HashSet;
use serde_json::Value;

use super::{Blame, Cause, Difference, Location, READ, WRITTEN};
use crate::contract::{Shape, Text, Union};
use crate::finding::Version;
use crate::judge::breaking::rules::{self, Rule};
use crate::values::search::Demand;

const MOST_NAMED_VALUES: usize = 8;

impl Blame<'_> {
    /// The difference that a `oneOf` refuses a written value because several of its branches fit.
    pub(super) fn overlap(
        &mut self,
        written: &Shape,
        read: &Union,
        location: &Location,
    ) -> Option<Difference> {
        if !read.exclusive {
            return None;
        }
        let [one, any] = [true, false]
            .map(|exclusive| self.search.node(READ, &Shape::Union(Union { exclusive, ..read.clone() })));
        let demands =
            [Demand::Written(self.search.node(WRITTEN, written)), Demand::Fits(any), Demand::Refused(one)];
        let example = self.search.find(&demands).value()?.clone();
        let (rule, change) = self.by_writer(
            (rules::CONSTRAINT_LOOSENED, "can now fit several branches, but had to fit exactly one"),
            (rules::CONSTRAINT_TIGHTENED, "must now fit exactly one branch, but can fit several"),
        );
        Some(Difference::here(
            Cause { rule, location: location.clone(), change: change.into() },
            Some(example),
        ))
    }

    /// The note for a string with another `format`. It is the same for both writers, so only one gives it.
    pub(super) fn changed_format(
        &self,
        written: &Text,
        read: &Text,
        location: &Location,
    ) -> Option<Difference> {
        let change = match (&read.format, &written.format) {
            (old, new) if old == new || self.writer == Version::Old => return None,
            (Some(old), Some(new)) => format!("changed its format from `{old}` to `{new}`"),
            (Some(old), None) => format!("no longer has the format `{old}`"),
            (None, new) => format!("now has the format `{}`", new.as_ref()?),
        };
        Some(Difference::here(
            Cause { rule: rules::FORMAT_CHANGED, location: location.clone(), change },
            None,
        ))
    }

    /// The rule and the change for a key that the reader refuses.
    pub(super) fn about_keys(&self) -> (&'static Rule, &'static str) {
        self.by_writer(
            (rules::CONSTRAINT_LOOSENED, "can now have a key that used to be refused"),
            (rules::CONSTRAINT_TIGHTENED, "could have a key that is now refused"),
        )
    }

    /// The rule and the change, given a value that `written` accepts and `read` refuses.
    pub(super) fn describe(&self, written: &Shape, read: &Shape, example: &Value) -> (&'static Rule, String) {
        let (writing, reading) = (self.views[WRITTEN], self.views[READ]);
        let (ours, theirs) = (writing.resolve(written), reading.resolve(read));
        let counterparts = match theirs {
            Shape::Union(union) => {
                union.variants.iter().map(|variant| reading.resolve(&variant.shape)).collect()
            }
            shape => vec![shape],
        };
        if *ours == Shape::Null {
            let (rule, change) = self.by_writer(
                (rules::NULL_ADDED, "can now be null"),
                (rules::NULL_REMOVED, "can no longer be null"),
            );
            return (rule, change.to_owned());
        }
        if let Shape::Enum(choices) = ours
            && counterparts.iter().any(|shape| matches!(shape, Shape::Enum(_) | Shape::Object(_)))
        {
            let listed = counterparts
                .iter()
                .filter_map(|shape| if let Shape::Enum(c) = shape { Some(c) } else { None });
            let listed: HashSet<_> = listed.flatten().map(|choice| &choice.value).collect();
            let is_refused = |value: &Value| {
                value == example || !(listed.contains(value) || self.accepts(READ, read, value))
            };
            let refused: Vec<_> = choices.iter().filter(|choice| is_refused(&choice.value)).collect();
            let mut named: Vec<_> =
                refused.iter().take(MOST_NAMED_VALUES).map(|choice| choice.value.to_string()).collect();
            named.extend(
                (refused.len() > named.len()).then(|| format!("and {} more", refused.len() - named.len())),
            );
            let (rule, verb) =
                self.by_writer((rules::ENUM_VALUE_ADDED, "gained"), (rules::ENUM_VALUE_REMOVED, "lost"));
            return (
                rule,
                format!("{verb} the value{} {}", if refused.len() == 1 { "" } else { "s" }, named.join(", ")),
            );
        }
        let is_same_kind = counterparts.iter().any(|theirs| match (ours, theirs) {
            (Shape::Number(_), Shape::Number(theirs)) => !theirs.integer || !example.is_f64(),
            (Shape::String(_), Shape::Enum(choices)) => choices.iter().any(|choice| choice.value.is_string()),
            _ => discriminant(ours) == discriminant(theirs),
        });
        if let (Shape::Object(map), Value::Object(entries)) = (theirs, example)
            && entries.keys().any(|key| !self.accepts(READ, &map.keys, key.as_str()))
        {
            let (rule, change) = self.about_keys();
            return (rule, change.to_owned());
        }
        let (ours, theirs) = (writing.summary(ours), reading.summary(theirs));
        let rule = if is_same_kind {
            self.by_writer(rules::CONSTRAINT_LOOSENED, rules::CONSTRAINT_TIGHTENED)
        } else {
            rules::TYPE_CHANGED
        };
        let change = self.by_writer(
            format!("can now be {ours}, but had to be {theirs}"),
            format!("could be {ours}, but must now be {theirs}"),
        );
        (rule, if ours == theirs { "changed".to_owned() } else { change })
    }
}
