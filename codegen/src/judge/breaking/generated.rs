//! Peers that run generated code, which reads and writes more than the types behind the contract do.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::blame::Cause;
use super::confirm::{Confirmed, Message, messages, refusals};
use super::rules::{self, Rule};
use super::views::Views;
use crate::contract::{Contract, Form, Shape, Side};
use crate::finding::{Level, Version};
use crate::values::{Matcher, ValuePath};

const UNKNOWN_CHOICES: [&Rule; 4] =
    [rules::ENUM_VALUE_ADDED, rules::ENUM_VALUE_REMOVED, rules::VARIANT_ADDED, rules::VARIANT_REMOVED];

/// What only an old TypeScript client can break, besides the `known` causes.
///
/// Its types are the published ones, so it may leave out a member that Rust always writes, or use an alias.
/// A new client that starts to do so is like one that calls a new method, and is no break.
pub fn from_typescript(writer: Version, ours: &Views, theirs: &Views, known: &[Confirmed]) -> Vec<Confirmed> {
    if writer == Version::New || !ours.has_two_forms() {
        return Vec::new();
    }
    let known: HashSet<_> =
        known.iter().filter(|found| found.may_refuse()).map(|f| (&f.subject, &f.cause.location)).collect();
    let mut confirmed = refusals(writer, ours, [Form::Published, Form::Read], theirs);
    confirmed.retain(|found| {
        matches!(&*found.subject, Message::Method(affected, _) if affected.written_by() == Side::Client)
            && !known.contains(&(&found.subject, &found.cause.location))
    });
    confirmed
}

/// Removes and returns the breaks that do not affect the `readers`, because their generated code is lenient.
///
/// The messages are judged again, against the lenient reader. Each break that may be behind one of its refusals stays.
pub fn take_tolerated(
    confirmed: &mut Vec<Confirmed>,
    ours: &Views,
    reading: &Contract,
    readers: &[Side],
) -> Vec<Confirmed> {
    let writing = &*ours.contract;
    let has_lenient_reader = |found: &Confirmed| match &*found.subject {
        _ if found.cause.rule.level != Level::Break => false,
        Message::Method(affected, _) => readers.contains(&affected.written_by().other()),
        // Beside methods, a stored type is read by its owner's own code.
        Message::Standalone(_) => {
            !readers.is_empty() && writing.methods.is_empty() && reading.methods.is_empty()
        }
    };
    let Some(first) = confirmed.iter().find(|found| has_lenient_reader(found)) else { return Vec::new() };
    let writer = first.writer;
    let refused = refusals(writer, ours, [Form::Written; 2], &Views::new(&reading.lenient()));
    let (causes, refused) = (by_subject(confirmed), by_subject(&refused));

    let mut are_tolerated: Vec<_> = confirmed.iter().map(has_lenient_reader).collect();
    for message in messages(writer, writing, reading) {
        let (Some(causes), Some(refused)) = (causes.get(&message.subject), refused.get(&message.subject))
        else {
            continue;
        };
        for (_, refusal) in refused {
            at_fault(refusal, causes, reading, &message.wanted).for_each(|at| are_tolerated[at] = false);
        }
    }
    let mut are_tolerated = are_tolerated.into_iter();
    confirmed.extract_if(.., |_| are_tolerated.next() == Some(true)).collect()
}

/// The causes that may refuse each message, with their positions.
fn by_subject(confirmed: &[Confirmed]) -> HashMap<&Rc<Message>, Vec<(usize, &Confirmed)>> {
    let mut grouped = HashMap::<_, Vec<_>>::default();
    for (at, found) in confirmed.iter().enumerate().filter(|(_, found)| found.may_refuse()) {
        grouped.entry(&found.subject).or_default().push((at, found));
    }
    grouped
}

/// The positions of those `causes` that may be behind a lenient reader's `refusal`: the same cause, or else those in the
/// types where a strict reader refuses its example, or else all.
fn at_fault(
    refusal: &Confirmed,
    causes: &[(usize, &Confirmed)],
    reading: &Contract,
    wanted: &Shape,
) -> impl Iterator<Item = usize> + use<> {
    let chosen = |is_chosen: &dyn Fn(&Cause) -> bool| {
        let chosen = causes.iter().filter(|(_, found)| is_chosen(&found.cause));
        Some(Vec::from_iter(chosen.map(|(at, _)| *at))).filter(|chosen| !chosen.is_empty())
    };
    let Cause { rule, location, .. } = &*refusal.cause;
    let in_same_types = || {
        let example = refusal.example.as_ref()?.value();
        let mismatches = Matcher::new(reading, Form::Read).mismatches(wanted, &example, &ValuePath::Root);
        let types: Vec<_> =
            mismatches.iter().map(|m| m.within).chain([location.type_name.as_ref()]).collect();
        chosen(&|cause| types.contains(&cause.location.type_name.as_ref()))
    };
    let same = chosen(&|cause| cause.rule == *rule && cause.location.is_same_place(location));
    // Lenient shapes are built differently, so the rule for a changed type or constraint may differ too.
    let alike =
        || chosen(&|cause| !UNKNOWN_CHOICES.contains(&cause.rule) && cause.location.is_same_place(location));
    same.or_else(|| alike().filter(|_| !UNKNOWN_CHOICES.contains(rule)))
        .or_else(in_same_types)
        .or_else(|| chosen(&|_| true))
        .into_iter()
        .flatten()
}
