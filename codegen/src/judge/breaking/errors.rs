//! Declared errors. They pair by code, and their `data` is judged like a result.

use std::collections::BTreeMap;

use serde_json::json;

use super::blame::Location;
use super::confirm::{Compared, Message, method_pairs};
use super::rules::{self, Rule};
use crate::contract::{Contract, DeclaredError, Member, Method, Shape};
use crate::finding::{Affected, Finding, Level, Part, Version};

fn by_code(method: &Method) -> BTreeMap<i64, Vec<&DeclaredError>> {
    let mut errors = BTreeMap::<_, Vec<_>>::new();
    method.errors.iter().for_each(|error| errors.entry(error.code).or_default().push(error));
    errors
}

/// The error objects with each code that both versions of a method declare.
pub fn messages(ours: &Method, theirs: &Method) -> Vec<Compared> {
    let object = |errors: &[&DeclaredError], message: Shape| {
        let mut data: Vec<_> = errors.iter().filter_map(|error| error.data.clone()).collect();
        let data = if data.len() > 1 { Some(Shape::any_of(data)) } else { data.pop() };
        let code = Member::new("code", Shape::constant(errors[0].code), true);
        let data = data.map(|data| Member::new("data", data, false));
        Shape::object([code, Member::new("message", message, true)].into_iter().chain(data))
    };
    let wanted = by_code(theirs);
    let compared = |(code, sent): (i64, Vec<&DeclaredError>)| {
        Some(Compared {
            wanted: object(wanted.get(&code)?, Shape::Any),
            sent: object(&sent, Shape::constant(sent[0].message.as_str())),
            subject: Message::of(ours, Part::Error),
            location: Location::of_error(code),
        })
    };
    by_code(ours).into_iter().filter_map(compared).collect()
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
    let (had, has) = (by_code(before), by_code(after));
    let mut findings = Vec::new();
    for (code, errors) in &had {
        let (error, caller) = (errors[0], before.channel.sender());
        match has.get(code) {
            None => {
                let message = format!(
                    "{} was removed: an old {caller} never gets it from a new {}",
                    named(error),
                    caller.other()
                );
                let reply = json!({ "id": 1, "error": { "code": code, "message": error.message } });
                let example = Some(old.example_call(before, reply));
                findings.push(Finding { example, ..finding(rules::ERROR_REMOVED, message) });
            }
            Some(now) if now.iter().all(|now| now.message != error.message) => {
                let message = format!("{} now says {}", named(error), json!(now[0].message));
                findings.push(finding(rules::ERROR_REWORDED, message));
            }
            Some(_) => {}
        }
    }
    for (_, errors) in has.iter().filter(|(code, _)| !had.contains_key(code)) {
        findings.push(finding(rules::ERROR_ADDED, format!("{} was added", named(errors[0]))));
    }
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
