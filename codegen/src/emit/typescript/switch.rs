//! The statements that go from a tag to the test of its variant.

use std::collections::BTreeMap;

use super::condition::Condition;
use super::syntax::{indented, string};

/// An engine tries string cases one by one, but jumps straight to a number. So above this many cases, the
/// switch is on the tag's length.
const MOST_STRING_CASES: usize = 24;

/// Statements that return the condition of the case that lists the value of `subject`, or else `false`.
pub fn on(subject: &str, cases: &[(&[String], Condition)]) -> String {
    if cases.len() <= MOST_STRING_CASES || cases.iter().any(|(tags, _)| tags.len() > 1) {
        let case = |(tags, condition): &(&[String], Condition)| {
            let labels: String = tags.iter().map(|tag| format!("\ncase {}:", string(tag))).collect();
            labels + &indented(&format!("\n{}", condition.returned()))
        };
        return switch(subject, cases.iter().map(case));
    }
    let mut by_length: BTreeMap<usize, String> = BTreeMap::new();
    for (tags, condition) in cases {
        for tag in *tags {
            let test = format!("\nif (tag === {}) {}", string(tag), condition.returned());
            *by_length.entry(tag.encode_utf16().count()).or_default() += &test;
        }
    }
    let case =
        |(length, tests): (usize, String)| format!("\ncase {length}:{}\n  return false;", indented(&tests));
    let switch = switch("tag.length", by_length.into_iter().map(case));
    format!("const tag = {subject};\nif (typeof tag !== \"string\") return false;\n{switch}")
}

fn switch(subject: &str, cases: impl Iterator<Item = String>) -> String {
    let cases = indented(&cases.collect::<String>());
    format!("switch ({subject}) {{{cases}\n  default:\n    return false;\n}}")
}
