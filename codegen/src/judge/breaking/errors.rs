//! Declared errors. They pair by code, and their `data` is judged like a result.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::blame::Location;
use super::confirm::{Compared, Message, method_pairs};
use super::rules::{self, Rule};
use crate::contract::{Contract, DeclaredError, Form, Member, Method, Shape};
use crate::finding::{Affected, Finding, Level, Part, Version};

/// The errors of two versions of a method.
struct Paired<'m> {
    pairs: Vec<(&'m DeclaredError, &'m DeclaredError)>,
    only_ours: Vec<&'m DeclaredError>,
    only_theirs: Vec<&'m DeclaredError>,
}

/// Pairs errors by code. Those that share a code pair by name, then by message, and the rest in their order.
fn paired<'m>(ours: &'m Method, theirs: &'m Method) -> Paired<'m> {
    let mut pairs = Vec::new();
    let (ours_moved, mut only_ours): (Vec<_>, Vec<_>) =
        ours.errors.iter().partition(|e| has_moved(e, ours, theirs));
    let (theirs_moved, mut only_theirs): (Vec<_>, Vec<_>) =
        theirs.errors.iter().partition(|e| has_moved(e, theirs, ours));
    let keys: [fn(&DeclaredError) -> [&str; 2]; 4] =
        [|e| [&e.name, &e.message], |e| [&e.name, ""], |e| ["", &e.message], |_| ["", ""]];
    for key in keys {
        only_ours.retain(|&error| {
            let found =
                only_theirs.iter().position(|other| other.code == error.code && key(other) == key(error));
            pairs.extend(found.map(|at| (error, only_theirs.remove(at))));
            found.is_none()
        });
    }
    Paired {
        pairs,
        only_ours: [only_ours, ours_moved].concat(),
        only_theirs: [only_theirs, theirs_moved].concat(),
    }
}

/// Whether `theirs` has this error of `ours` under another code, as after two errors have swapped their codes. The error
/// that now has its code is then another one.
fn has_moved(error: &DeclaredError, ours: &Method, theirs: &Method) -> bool {
    let is_alike = |other: &DeclaredError| other.name == error.name && other.message == error.message;
    let has = |method: &Method, code| method.errors.iter().any(|other| other.code == code && is_alike(other));
    !has(theirs, error.code) && theirs.errors.iter().any(|other| is_alike(other) && !has(ours, other.code))
}

/// The error objects that both versions of a method declare. Absent `data` counts as `null`, as it does for a client.
pub fn messages(ours: &Method, theirs: &Method, reading: &Contract) -> Vec<Compared> {
    let object = |error: &DeclaredError, message: Shape, has_data: bool| {
        let code = Member::new("code", Shape::constant(error.code), true);
        let data = error.data.clone().map(|data| Member::new("data", data, has_data));
        Shape::object([code, Member::new("message", message, true)].into_iter().chain(data))
    };
    let compared = |(sent, wanted): (&DeclaredError, &DeclaredError)| {
        let needs_data =
            wanted.checked_data().is_some_and(|data| !reading.accepts(data, Form::Read, &Value::Null));
        Compared {
            wanted: object(wanted, Shape::Any, needs_data),
            sent: object(sent, Shape::constant(sent.message.as_str()), sent.data.is_some()),
            subject: Message::of(ours, Part::Error),
            location: Location::of_error(sent.code),
        }
    };
    paired(ours, theirs).pairs.into_iter().map(compared).collect()
}

/// The findings on the lists of errors, each with all the methods that it is about.
pub fn of_lists(old: &Contract, new: &Contract) -> Vec<Finding> {
    let mut findings = BTreeMap::new();
    let are_compared = !old.lacks_newer_facts && !new.lacks_newer_facts;
    for (before, after) in method_pairs(old, new).filter(|_| are_compared) {
        for finding in of_method(old, before, after) {
            let affected =
                Affected { method: before.name.clone(), sender: before.channel.sender(), part: Part::Error };
            let finding = findings.entry(finding.message.clone()).or_insert(finding);
            finding.affects.get_or_insert_default().push(affected);
        }
    }
    findings.into_values().collect()
}

fn of_method(old: &Contract, before: &Method, after: &Method) -> Vec<Finding> {
    let finding = |rule: &Rule, message: String| Finding {
        writer: (rule.level != Level::Note).then_some(Version::Old),
        help: (rule.level != Level::Note).then(|| rule.fix.to_owned()),
        ..Finding::new(rule.level, rule.id, message)
    };
    let named = |error: &DeclaredError| format!("the error {} ({})", error.code, json!(error.message));
    let Paired { pairs, only_ours: removed, only_theirs: added } = paired(before, after);
    let mut findings = Vec::new();
    for error in removed {
        let caller = before.channel.sender();
        let message = format!(
            "{} was removed: an old {caller} never gets it from a new {}",
            named(error),
            caller.other()
        );
        let reply = json!({ "id": 1, "error": { "code": error.code, "message": error.message } });
        let example = Some(old.example_call(before, reply));
        findings.push(Finding { example, ..finding(rules::ERROR_REMOVED, message) });
    }
    for (error, now) in pairs {
        if now.message != error.message {
            let message = format!("{} now says {}", named(error), json!(now.message));
            findings.push(finding(rules::ERROR_REWORDED, message));
        }
        if now.name != error.name {
            let (from, to) = (&error.name, &now.name);
            let message =
                format!("the error `{from}` is now called `{to}`: code that names it stops compiling");
            findings.push(Finding { writer: None, ..finding(rules::ERROR_RENAMED, message) });
        }
    }
    findings.extend(
        added.into_iter().map(|error| finding(rules::ERROR_ADDED, format!("{} was added", named(error)))),
    );
    for unread in before.unread_errors.iter().filter(|unread| !after.unread_errors.contains(unread)) {
        let message = format!("the error `{unread}` cannot be read, and is no longer listed: it may be gone");
        findings.push(finding(rules::UNDECIDED, message));
    }
    for unread in &after.unread_errors {
        findings.push(finding(
            rules::ERROR_NOT_JUDGED,
            format!("the error `{unread}` cannot be read, so it is not judged"),
        ));
    }
    findings
}
