//! Repeated findings, each kept once with a count.

use foldhash::HashMap;

use super::lazy_finding::{LazyFinding, TrafficRule};
use crate::finding::Finding;

/// The most groups for one rule. Its later findings all share one extra group, so that memory stays bounded.
const MOST_GROUPS: usize = 500;

/// The findings of a run, with repeats grouped.
#[derive(Default)]
pub struct Groups<'f> {
    groups: Vec<Group<'f>>,
    /// A `group_key` of `None` is the rule's overflow group.
    positions: HashMap<(TrafficRule, Option<u64>), usize>,
    sizes: HashMap<TrafficRule, usize>,
}

struct Group<'f> {
    first: Finding,
    repeats: u64,
    last: (&'f str, u64),
    is_the_rest: bool,
}

impl<'f> Groups<'f> {
    /// Counts one occurrence of a finding, at a line of a file.
    pub fn add(&mut self, occurrence: &LazyFinding, file: &'f str, line: u64) {
        let mut key = (occurrence.rule, Some(occurrence.group_key));
        let position = self.positions.get(&key).copied().unwrap_or_else(|| {
            let size = self.sizes.entry(occurrence.rule).or_default();
            key.1 = key.1.filter(|_| *size < MOST_GROUPS);
            *size += usize::from(key.1.is_some());
            *self.positions.entry(key).or_insert(self.groups.len())
        });
        if let Some(group) = self.groups.get_mut(position) {
            (group.repeats, group.last) = (group.repeats + 1, (file, line));
        } else {
            let first = occurrence.finding(file, line);
            self.groups.push(Group { first, repeats: 0, last: (file, line), is_the_rest: key.1.is_none() });
        }
    }

    /// The first finding of each group. Errors come last, where a terminal still shows them.
    pub fn into_findings(mut self) -> impl Iterator<Item = Finding> {
        self.groups.sort_by_key(|group| std::cmp::Reverse(group.first.level));
        self.groups.into_iter().map(|Group { mut first, repeats, last: (file, line), is_the_rest }| {
            if repeats > 0 {
                let kind = if is_the_rest { "of this rule" } else { "like it" };
                first.message += &format!("\nand {repeats} more {kind}, up to {file}:{line}");
            }
            // The message names the method already.
            Finding { affects: None, ..first }
        })
    }
}
