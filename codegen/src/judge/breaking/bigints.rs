//! Integers that became a `bigint` in TypeScript, or stopped being one. The wire is the same.

use std::collections::BTreeMap;

use super::rules::BIGINT_CHANGED;
use crate::contract::{Contract, Shape};
use crate::finding::Finding;

pub fn changes(old: &Contract, new: &Contract) -> Vec<Finding> {
    let mut findings = Vec::new();
    if !old.has_bigints() && !new.has_bigints() {
        return findings;
    }
    for (name, after) in &new.types {
        let Some(before) = old.types.get(name).map(|before| marks(&before.shape)) else { continue };
        for (member, is_bigint) in marks(&after.shape) {
            if before.get(member) != Some(&!is_bigint) {
                continue;
            }
            let place = if member.is_empty() { name.to_string() } else { format!("{name}.{member}") };
            let change = match is_bigint {
                true => "is now a `bigint` in TypeScript: code that uses it as a `number` stops compiling",
                false => "is no longer a `bigint` in TypeScript: parsers refuse a value beyond 2^53",
            };
            findings.push(Finding {
                type_name: Some(name.to_string()),
                help: Some(BIGINT_CHANGED.fix.to_owned()),
                ..Finding::new(BIGINT_CHANGED.level, BIGINT_CHANGED.id, format!("`{place}` {change}"))
            });
        }
    }
    findings
}

/// For each member that has integers, whether any is a `bigint`. Those outside all members are under "".
fn marks(shape: &Shape) -> BTreeMap<&str, bool> {
    let (mut marks, mut pending) = (BTreeMap::new(), vec![("", shape)]);
    while let Some((name, shape)) = pending.pop() {
        match shape {
            Shape::Number(number) if number.integer => *marks.entry(name).or_default() |= number.is_bigint(),
            Shape::Array(array) => {
                pending.extend(array.prefix.iter().chain([&array.items]).map(|s| (name, s)))
            }
            Shape::Object(object) => {
                pending.extend(object.members.iter().map(|member| (&*member.name, &member.shape)));
                pending.extend(object.entry_shapes().map(|entry| (name, entry)));
            }
            Shape::Union(union) => {
                pending.extend(union.variants.iter().map(|variant| (name, &variant.shape)))
            }
            Shape::All(parts) => pending.extend(parts.iter().map(|part| (name, part))),
            _ => {}
        }
    }
    marks
}
