//! Params by position. Their labels show a move that no shape does, and which causes by position and by name are one.

use foldhash::HashMap;

use super::blame::{Cause, Location};
use super::confirm::{Confirmed, Message, method_pairs};
use super::examples::Example;
use super::rules::{self, Rule};
use crate::contract::{Array, Contract, Member, Method, Shape, pointer_step};
use crate::finding::{Level, Part, Version};
use crate::values::Samples;

const ABOUT_PRESENCE: [&Rule; 8] = [
    rules::REQUIRED_MEMBER_ADDED,
    rules::REQUIRED_MEMBER_REMOVED,
    rules::MEMBER_MADE_REQUIRED,
    rules::MEMBER_MADE_OPTIONAL,
    rules::MEMBER_ADDED,
    rules::MEMBER_REMOVED,
    rules::VARIANT_ADDED,
    rules::VARIANT_REMOVED,
];

/// A break for each method that has a param at another position.
pub fn moved(writer: Version, writing: &Contract, reading: &Contract) -> Vec<Confirmed> {
    let mut samples = None;
    let moved = |(ours, theirs): (&Method, &Method)| {
        let (old, new) = if writer == Version::Old { (ours, theirs) } else { (theirs, ours) };
        let moves = moves(old, new);
        let last = moves.iter().map(|(from, to)| if writer == Version::Old { *from } else { *to }).max()?;
        let words = |(from, to): &(usize, usize)| {
            format!("`{}` from {} to {}", old.positions[*from], from + 1, to + 1)
        };
        let change = format!("moved {}", Vec::from_iter(moves.iter().map(words)).join(", and "));
        let by_position = Array { min_items: last as u64 + 1, ..Array::default() };
        let call = writing.frame(ours).and(Shape::object([Member::new("params", by_position.into(), true)]));
        let example =
            samples.get_or_insert_with(|| Samples::new(writing)).smallest(&call).map(Example::whole);
        let cause = Cause { rule: rules::PARAM_MOVED, location: params_of(new), change };
        Some(Confirmed { cause: cause.into(), writer, subject: Message::of(ours, Part::Params), example })
    };
    method_pairs(writing, reading).filter_map(moved).collect()
}

/// The old and new index of each param that moved. Case and punctuation are no part of a label.
fn moves(old: &Method, new: &Method) -> Vec<(usize, usize)> {
    let [old, new] = [old, new].map(|method| {
        let plain = |label: &String| label.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        Vec::from_iter(method.positions.iter().map(plain))
    });
    let changed = new.iter().enumerate().filter(|(at, label)| old.get(*at) != Some(label));
    let indexes: HashMap<_, _> = changed.map(|(at, label)| (label, at)).collect();
    let changed = old.iter().enumerate().filter(|(at, label)| new.get(*at) != Some(label));
    changed.filter_map(|(at, label)| Some((at, *indexes.get(label)?))).collect()
}

fn params_of(method: &Method) -> Location {
    match &method.params {
        Some(Shape::Ref(name)) => Location::of_type(name),
        _ => Location::default().member("params"),
    }
}

/// Where params go by name or by position, a change shows in both. This keeps one cause of each change.
pub fn drop_repeats(confirmed: Vec<Confirmed>, writing: &Contract, reading: &Contract) -> Vec<Confirmed> {
    if writing.methods.iter().all(|method| method.positions.is_empty()) {
        return confirmed;
    }
    let (mut kept, mut by_method) = (Vec::new(), HashMap::<_, (_, Vec<_>)>::default());
    for found in confirmed {
        match found.subject.method(writing).zip(found.subject.method(reading)) {
            Some(((ours, Part::Params), (theirs, _)))
                if !ours.positions.is_empty() && !theirs.positions.is_empty() =>
            {
                let methods = if found.writer == Version::Old { [ours, theirs] } else { [theirs, ours] };
                if found.cause.location.type_name == params_of(methods[1]).type_name {
                    by_method.entry(found.subject.clone()).or_insert((methods, Vec::new())).1.push(found);
                } else {
                    kept.push(found);
                }
            }
            _ => kept.push(found),
        }
    }
    for ([old, new], causes) in by_method.into_values() {
        kept.extend(one_of_each(causes, old, new));
    }
    kept
}

fn one_of_each(causes: Vec<Confirmed>, old: &Method, new: &Method) -> Vec<Confirmed> {
    let goes_by_position = |found: &Confirmed| {
        found.example.as_ref().is_some_and(|example| example.value()["params"].is_array())
    };
    let (mut by_position, mut by_name): (Vec<_>, Vec<_>) = causes.into_iter().partition(goes_by_position);
    let has_moves = !moves(old, new).is_empty();
    by_position.retain(|found| {
        let Some((step, rest)) = first_step(&found.cause.location) else {
            // The number of params, which changes along with a required one or a move.
            return !has_moves
                && !by_name
                    .iter()
                    .any(|named| named.cause.rule.level == Level::Break && is_about_presence(named));
        };
        let label = |method: &Method| {
            method.positions.get(step.parse::<usize>().ok()?).map(|l| pointer_step(l).to_string())
        };
        if label(old) != label(new) {
            return !has_moves;
        }
        let is_same = |named: &Confirmed| {
            named.cause.rule == found.cause.rule
                && first_step(&named.cause.location) == label(new).as_deref().map(|label| (label, rest))
        };
        !by_name.iter().any(is_same)
    });

    for (from, to) in old.positions.iter().zip(&new.positions) {
        if old.positions.contains(to) || new.positions.contains(from) {
            continue;
        }
        let is_about = |found: &mut Confirmed| {
            is_about_presence(found)
                && [from, to].iter().any(|label| names_param(&found.cause.location, label))
        };
        // An optional param that is renamed is only lost, which its old name's finding says.
        let Some(mut first) = by_name.extract_if(.., is_about).min_by_key(|found| found.cause.rule.level)
        else {
            continue;
        };
        if first.cause.rule.level == Level::Break {
            let change = format!("is now called `{to}`, which breaks calls by name");
            first.cause =
                Cause { rule: rules::PARAM_RENAMED, location: params_of(new).member(from), change }.into();
        } else if first.cause.rule == rules::MEMBER_REMOVED {
            let change = format!("is now called `{to}`, which matters to calls by name");
            first.cause = Cause { change, ..Cause::clone(&first.cause) }.into();
        }
        by_name.extend((first.cause.rule.level != Level::Note).then_some(first));
    }
    by_name.into_iter().chain(by_position).collect()
}

/// The first step of the path, and the rest.
fn first_step(location: &Location) -> Option<(&str, &str)> {
    let path = location.path.strip_prefix('/')?;
    Some(path.split_once('/').unwrap_or((path, "")))
}

/// Whether the cause is that a param is there or not, and not what it holds.
fn is_about_presence(found: &Confirmed) -> bool {
    let is_param = first_step(&found.cause.location).is_none_or(|(_, rest)| rest.is_empty());
    is_param && ABOUT_PRESENCE.contains(&found.cause.rule)
}

/// An object of one required param counts as a variant of that name.
fn names_param(location: &Location, label: &str) -> bool {
    first_step(location)
        .map_or(location.variant_name() == Some(label), |(step, _)| step == pointer_step(label))
}
