//! The statements that go from a tag to the test of its variant.

use std::collections::{BTreeMap, BTreeSet};

use super::condition::Condition;
use super::syntax::{indented, string};

/// An engine tries string cases one by one, but jumps straight to a number. So above this many cases, the
/// switch is on the tag's length.
const MOST_STRING_CASES: usize = 24;

/// Above this many tags of one length, a further switch is on one of their characters.
const MOST_COMPARED_TAGS: usize = 3;
const MOST_CHARACTER_SWITCHES: usize = 2;

/// Statements that return the condition of the case that lists the value of `subject`, or else `false`.
pub fn on(subject: &str, cases: &[(&[String], Condition)]) -> String {
    if cases.len() <= MOST_STRING_CASES || cases.iter().any(|(tags, _)| tags.len() > 1) {
        let case = |(tags, condition): &(&[String], Condition)| {
            let labels: String = tags.iter().map(|tag| format!("\ncase {}:", string(tag))).collect();
            labels + &indented(&format!("\n{}", condition.returned()))
        };
        return switch(subject, cases.iter().map(case));
    }
    let cases = cases.iter().flat_map(|(tags, condition)| {
        tags.iter().map(move |tag| Case { tag, units: tag.encode_utf16().collect(), condition })
    });
    let cases: Vec<_> = cases.collect();
    let switch =
        split("tag.length", &Vec::from_iter(&cases), |case| case.units.len(), MOST_CHARACTER_SWITCHES);
    format!("const tag = {subject};\nif (typeof tag !== \"string\") return false;\n{switch}")
}

struct Case<'a> {
    tag: &'a str,
    /// The tag as JavaScript indexes it.
    units: Vec<u16>,
    condition: &'a Condition,
}

/// A switch on `subject`, a number that `key` gives for each case. It may nest `depth` more switches.
fn split(subject: &str, cases: &[&Case], key: impl Fn(&Case) -> usize, depth: usize) -> String {
    let mut groups: BTreeMap<usize, Vec<&Case>> = BTreeMap::new();
    for case in cases {
        groups.entry(key(case)).or_default().push(case);
    }
    let case = |(key, group): (&usize, &Vec<_>)| {
        format!("\ncase {key}:\n  {}", indented(&of_one_length(group, depth)))
    };
    switch(subject, groups.iter().map(case))
}

fn of_one_length(cases: &[&Case], depth: usize) -> String {
    if cases.len() > MOST_COMPARED_TAGS
        && depth > 0
        && let Some(index) = most_varied_position(cases)
    {
        return split(&format!("tag.charCodeAt({index})"), cases, |case| case.units[index].into(), depth - 1);
    }
    let test = |case: &&Case| format!("if (tag === {}) {}\n", string(case.tag), case.condition.returned());
    cases.iter().map(test).collect::<String>() + "return false;"
}

/// Where tags of one length have the most different characters.
fn most_varied_position(cases: &[&Case]) -> Option<usize> {
    let variety = |&index: &usize| BTreeSet::from_iter(cases.iter().map(|case| case.units[index])).len();
    (0..cases.first()?.units.len()).max_by_key(variety)
}

fn switch(subject: &str, cases: impl Iterator<Item = String>) -> String {
    let cases = indented(&cases.collect::<String>());
    format!("switch ({subject}) {{{cases}\n  default:\n    return false;\n}}")
}
