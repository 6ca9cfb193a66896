//! Peers that run generated code, which reads and writes more than the types behind the contract do.

use foldhash::HashSet;

use super::confirm::{Confirmed, Message, judge};
use super::rules::{self, Rule};
use crate::contract::{Channel, Contract, Form, Side};
use crate::finding::{Level, Part, Version};

const UNKNOWN_CHOICES: [&Rule; 4] =
    [rules::ENUM_VALUE_ADDED, rules::ENUM_VALUE_REMOVED, rules::VARIANT_ADDED, rules::VARIANT_REMOVED];

/// What only an old TypeScript client can break, besides the `known` causes.
///
/// Its types are the published ones, so it may leave out a member that Rust always writes, or use an alias.
/// A new client that starts to do so is like one that calls a new method, and is no break.
pub fn from_typescript(
    writer: Version,
    writing: &Contract,
    reading: &Contract,
    known: &[Confirmed],
) -> Vec<Confirmed> {
    if writer == Version::New || writing.distinct_forms().len() == 1 {
        return Vec::new();
    }
    let mut published = writing.clone();
    for definition in published.types.values_mut() {
        if let Some(forms) = &mut definition.forms {
            forms.written = definition.shape.clone();
        }
    }
    let known: HashSet<_> =
        known.iter().filter(|found| may_refuse(found)).map(|f| (&f.subject, &f.cause.location)).collect();
    let mut confirmed = judge(writer, &published, reading);
    confirmed.retain(|found| {
        may_refuse(found)
            && matches!(&found.subject, Message::Method(affected) if affected.written_by() == Side::Client)
            && !known.contains(&(&found.subject, &found.cause.location))
    });
    confirmed
}

/// Removes and returns the breaks that do not affect the `readers`, because their generated code is lenient.
pub fn take_tolerated(
    confirmed: &mut Vec<Confirmed>,
    writing: &Contract,
    reading: &Contract,
    readers: &[Side],
) -> Vec<Confirmed> {
    let Some(first) = confirmed.first().filter(|_| !readers.is_empty()) else { return Vec::new() };
    let opened = reading.lenient();
    let refusals: Vec<_> = judge(first.writer, writing, &opened).into_iter().filter(may_refuse).collect();
    let at_fault: HashSet<_> = refusals.iter().map(|f| (&f.subject, &f.cause.location.type_name)).collect();
    // An example may be refused for a second reason, if every message of the writer has that problem too.
    let is_cleared = |found: &Confirmed| {
        UNKNOWN_CHOICES.contains(&found.cause.rule)
            && !at_fault.contains(&(&found.subject, &found.cause.location.type_name))
    };
    let is_tolerated = |found: &Confirmed| {
        accepts_example(&opened, readers, found).is_some_and(|accepts| accepts || is_cleared(found))
    };

    // One example proves little. If the search finds a refusal that no other cause explains, all causes stay.
    let mut unexplained: HashSet<_> = refusals.iter().map(|found| &found.subject).collect();
    for found in confirmed.iter().filter(|found| may_refuse(found) && !is_tolerated(found)) {
        unexplained.remove(&found.subject);
    }
    confirmed.extract_if(.., |found| !unexplained.contains(&found.subject) && is_tolerated(found)).collect()
}

fn may_refuse(found: &Confirmed) -> bool {
    matches!(found.cause.rule.level, Level::Break | Level::Unknown)
}

/// `None` unless `found` is a break of a message for one of the `readers`.
fn accepts_example(contract: &Contract, readers: &[Side], found: &Confirmed) -> Option<bool> {
    let (Message::Method(affected), Level::Break) = (&found.subject, found.cause.rule.level) else {
        return None;
    };
    let frame = found.example.as_ref().filter(|_| readers.contains(&affected.written_by().other()))?;
    let method =
        contract.method(Channel::new(affected.sender, frame.get("id").is_some()), &affected.method)?;
    Some(match affected.part {
        Part::Result => contract.accepts(method.result.as_ref()?, Form::Published, frame.get("result")?),
        _ => contract.accepts(&contract.frame(method), Form::Published, frame),
    })
}
