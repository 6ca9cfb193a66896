//! Readers that take more than their contract says: generated code, and Rust types that drop what they cannot read.

use std::rc::Rc;

use foldhash::HashMap;

use super::Options;
use super::blame::Cause;
use super::confirm::{self, Compared, Confirmed, Message, messages, refusals};
use super::rules::{self, Rule};
use super::views::Views;
use crate::contract::{Contract, Form, Shape, Side};
use crate::finding::{Level, Version};
use crate::values::{Matcher, ValuePath};

const UNKNOWN_CHOICES: [&Rule; 4] =
    [rules::ENUM_VALUE_ADDED, rules::ENUM_VALUE_REMOVED, rules::VARIANT_ADDED, rules::VARIANT_REMOVED];

/// Removes and returns the breaks that do not affect the `readers`, because their generated code is lenient.
pub fn take_tolerated(
    confirmed: &mut Vec<Confirmed>,
    ours: &Views,
    reading: &Contract,
    readers: &[Side],
) -> Vec<Confirmed> {
    let is_lenient = |message: &Message| match message {
        Message::Method(affected, _) => readers.contains(&affected.written_by().other()),
        // Beside methods, a stored type is read by its owner's own code.
        Message::Standalone(_) => {
            !readers.is_empty() && ours.contract.methods.is_empty() && reading.methods.is_empty()
        }
    };
    let judge = |writer, theirs: &Views| refusals(writer, ours, [Form::Written; 2], theirs);
    take_accepted(confirmed, ours, reading, is_lenient, judge, || Some(reading.lenient()))
}

/// Removes and returns the breaks that a Rust reader hides, by dropping the value. Generated clients do not.
pub fn take_dropped(
    confirmed: &mut Vec<Confirmed>,
    ours: &Views,
    reading: &Contract,
    options: &Options,
) -> Vec<Confirmed> {
    let is_read_by_rust = |message: &Message| match message {
        Message::Method(affected, _) => {
            affected.written_by() == Side::Client || options.generated_clients.is_empty()
        }
        Message::Standalone(_) => true,
    };
    let judge = |writer, theirs: &Views| confirm::judge(writer, ours, theirs);
    take_accepted(confirmed, ours, reading, is_read_by_rust, judge, || reading.with_errors_dropped())
}

/// Judges the chosen messages again, against a more lenient reader. Each break that may be behind one of its refusals
/// stays.
fn take_accepted(
    confirmed: &mut Vec<Confirmed>,
    ours: &Views,
    reading: &Contract,
    is_chosen: impl Fn(&Message) -> bool,
    judge: impl FnOnce(Version, &Views) -> Vec<Confirmed>,
    lenient: impl FnOnce() -> Option<Contract>,
) -> Vec<Confirmed> {
    let has_lenient_reader =
        |found: &Confirmed| found.cause.rule.level == Level::Break && is_chosen(&found.subject);
    let Some(first) = confirmed.iter().find(|found| has_lenient_reader(found)) else { return Vec::new() };
    let Some(lenient) = lenient() else { return Vec::new() };
    let (writer, writing) = (first.writer, &*ours.contract);
    let lenient = Views::new(&lenient);
    let (refused, lenient) = (judge(writer, &lenient), lenient.get(Form::Read));
    let (causes, refused) = (by_subject(confirmed), by_subject(&refused));

    let mut are_tolerated: Vec<_> = confirmed.iter().map(has_lenient_reader).collect();
    let mut better_examples = Vec::new();
    for Compared { subject, wanted, .. } in messages(writer, writing, reading) {
        let Some(causes) = causes.get(&subject) else { continue };
        let is_refused_by = |reader: &Contract, form, found: &Confirmed| {
            found.example.as_ref().is_some_and(|example| !reader.accepts(&wanted, form, &example.value()))
        };
        let mut unexplained = Vec::new();
        for (_, refusal) in refused.get(&subject).into_iter().flatten() {
            let same = same_causes(&refusal.cause, causes);
            unexplained.extend(same.is_empty().then_some(*refusal));
            for at in same {
                // A break must show a message that this reader refuses.
                are_tolerated[at] = false;
                if !is_refused_by(lenient, Form::Published, &confirmed[at])
                    && is_refused_by(reading, Form::Read, refusal)
                {
                    better_examples.push((at, refusal.example.clone()));
                }
            }
        }
        // An unknown value's example may be refused only for another cause, if every message of the writer has that.
        let is_refused = |found: &Confirmed| {
            (!unexplained.is_empty() || !UNKNOWN_CHOICES.contains(&found.cause.rule))
                && is_refused_by(lenient, Form::Published, found)
        };
        causes.iter().filter(|(_, found)| is_refused(found)).for_each(|(at, _)| are_tolerated[*at] = false);
        for refusal in &unexplained {
            suspects(refusal, causes, reading, &wanted).into_iter().for_each(|at| are_tolerated[at] = false);
        }
    }
    better_examples.into_iter().for_each(|(at, example)| confirmed[at].example = example);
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

fn positions(causes: &[(usize, &Confirmed)], is_chosen: impl Fn(&Cause) -> bool) -> Vec<usize> {
    causes.iter().filter(|(_, found)| is_chosen(&found.cause)).map(|(at, _)| *at).collect()
}

/// The `causes` that are a lenient reader's `refusal`, as a strict reader has it. Lenient shapes are built differently,
/// so a changed type or constraint may have another rule.
fn same_causes(refusal: &Cause, causes: &[(usize, &Confirmed)]) -> Vec<usize> {
    let equal = positions(causes, |cause| cause == refusal);
    if !equal.is_empty() {
        return equal;
    }
    let kind = |cause: &Cause| UNKNOWN_CHOICES.iter().position(|rule| *rule == cause.rule);
    positions(causes, |cause| kind(cause) == kind(refusal) && cause.location.is_same_place(&refusal.location))
}

/// The `causes` that may be behind a `refusal` that is none of them: those with its rule, or in a type where a strict
/// reader refuses its example. If there are none, all may be.
fn suspects(
    refusal: &Confirmed,
    causes: &[(usize, &Confirmed)],
    reading: &Contract,
    wanted: &Shape,
) -> Vec<usize> {
    let Some(example) = &refusal.example else { return positions(causes, |_| true) };
    let mismatches = Matcher::new(reading, Form::Read).mismatches(wanted, &example.value(), &ValuePath::Root);
    let mut types: Vec<_> = mismatches.iter().map(|mismatch| mismatch.within).collect();
    types.push(refusal.cause.location.type_name.as_ref());
    let is_suspect = |cause: &Cause| {
        cause.rule == refusal.cause.rule || types.contains(&cause.location.type_name.as_ref())
    };
    let suspects = positions(causes, is_suspect);
    if suspects.is_empty() { positions(causes, |_| true) } else { suspects }
}
