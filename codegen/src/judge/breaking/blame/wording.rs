//! Puts into words how two shapes differ as a whole.

use std::mem::discriminant;

use foldhash::HashSet;
use serde_json::Value;

use super::{Blame, READ, WRITTEN};
use crate::contract::Shape;
use crate::judge::breaking::rules::{self, Rule};

const MOST_NAMED_VALUES: usize = 8;

impl Blame<'_> {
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
