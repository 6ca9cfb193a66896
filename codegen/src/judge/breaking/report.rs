//! One finding for each cause, in plain words.

use std::collections::BTreeSet;
use std::fmt::Display;

use foldhash::HashMap;

use super::blame::Location;
use super::confirm::{Confirmed, Message};
use super::renames::renamed_types;
use super::rules::{self, Rule};
use super::{Options, advice};
use crate::contract::{Contract, Form, Method, Shape, Side, TypeName};
use crate::finding::{Affected, Finding, Level, Part, Version};
use crate::values::Samples;

/// How many stored types a finding names before it counts the rest.
const MOST_NAMED: usize = 3;

/// How a peer's code affects a cause.
#[derive(Clone, Copy, PartialEq)]
pub enum CauseKind {
    Plain,
    /// Only a generated client writes the message.
    Generated,
    /// A lenient reader still accepts the message.
    Tolerated,
    /// The reader accepts the message, and drops the value.
    Dropped,
}

pub fn of_causes(
    mut confirmed: Vec<Confirmed>,
    kind: CauseKind,
    writing: &Contract,
    options: &Options,
) -> Vec<(Location, Finding)> {
    confirmed.retain(|found| match &*found.subject {
        Message::Method(..) if found.cause.rule.level == Level::Note => true,
        // Affects both sides: an old writer's value is lost, and an old reader never gets it.
        Message::Method(..) if found.cause.rule == rules::MEMBER_REMOVED => true,
        Message::Method(affected, _) if found.writer == Version::Old => {
            options.protect.contains(&affected.written_by())
        }
        Message::Method(affected, _) => options.protect.contains(&affected.written_by().other()),
        Message::Standalone(_) => true,
    });
    let mut groups = HashMap::<_, Vec<&Confirmed>>::default();
    confirmed.iter().for_each(|found| groups.entry(&*found.cause).or_default().push(found));
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(cause, _)| (&cause.location, cause.rule.id, &cause.change));
    groups.into_iter().filter_map(|(_, group)| finding(&group, kind, writing, options)).collect()
}

fn finding(
    group: &[&Confirmed],
    kind: CauseKind,
    writing: &Contract,
    options: &Options,
) -> Option<(Location, Finding)> {
    // The shortest example is the one to show, so its method comes first.
    let shown = group.iter().min_by_key(|found| {
        let length = found.example.as_ref().map_or(usize::MAX, |example| example.0.length());
        (matches!(*found.subject, Message::Standalone(_)), length, &found.subject)
    })?;
    let (mut affects, mut stored) = (Vec::new(), Vec::new());
    let others: BTreeSet<_> =
        group.iter().map(|found| &found.subject).filter(|s| **s != shown.subject).collect();
    for subject in [&shown.subject].into_iter().chain(others) {
        match &**subject {
            Message::Method(affected, _) => affects.push(affected.clone()),
            Message::Standalone(name) => stored.push(name),
        }
    }
    let Confirmed { cause, writer, example, .. } = shown;
    let senders: BTreeSet<_> = affects.iter().map(Affected::written_by).collect();
    let level = match kind {
        CauseKind::Tolerated => Level::Note,
        CauseKind::Dropped => Level::Lossy,
        CauseKind::Plain | CauseKind::Generated => cause.rule.level,
    };
    let consequence = consequence(shown, kind, &senders, &stored, options);
    let message = format!("{} {}{consequence}", cause.location, cause.change);
    let help = || match options.consumer.filter(|_| !senders.is_empty()) {
        Some(consumer) => advice::for_consumer(consumer, level, *writer, &senders),
        None if kind == CauseKind::Generated => advice::about_generated(&options.generated_clients),
        None => advice::for_owner(cause.rule, *writer, &senders),
    };
    let finding = Finding {
        type_name: cause.location.type_name.as_ref().map(TypeName::to_string),
        path: Some(cause.location.path.clone()),
        writer: (cause.rule.level != Level::Note).then_some(*writer),
        affects: Some(affects),
        example: example.as_ref().filter(|_| level != Level::Note).map(|e| e.frame(&shown.subject, writing)),
        help: (level != Level::Note).then(help),
        ..Finding::new(level, cause.rule.id, message)
    };
    Some((cause.location.clone(), finding))
}

fn peer(version: Version, side: impl Display) -> String {
    format!("{} {version} {side}", if version == Version::Old { "an" } else { "a" })
}

/// Who breaks: `: a new client refuses this from an old server`.
fn consequence(
    found: &Confirmed,
    kind: CauseKind,
    senders: &BTreeSet<Side>,
    stored: &[&TypeName],
    options: &Options,
) -> String {
    let (rule, writer) = (found.cause.rule, found.writer);
    let verb = match rule.level {
        _ if kind == CauseKind::Tolerated => "still takes this",
        _ if kind == CauseKind::Dropped => "silently drops this",
        _ if rule == rules::PARAM_MOVED => "misreads this",
        Level::Break => "refuses this",
        Level::Lossy => "silently loses its value",
        Level::Unknown => "may refuse it",
        _ => return String::new(),
    };
    let reader = writer.other();
    let on_wire = |side: &Side| {
        if rule == rules::MEMBER_REMOVED && !options.protect.contains(side) {
            format!("{} never gets it from {}", peer(writer, side.other()), peer(reader, side))
        } else {
            format!("{} {verb} from {}", peer(reader, side.other()), peer(writer, side))
        }
    };
    let on_wire: Vec<_> = senders.iter().map(on_wire).collect();
    let mut stored: Vec<_> = stored.iter().map(|name| format!("`{name}`")).collect();
    if stored.len() > MOST_NAMED + 1 {
        let others = format!("{} other types", stored.len() - MOST_NAMED);
        stored.splice(MOST_NAMED.., [others]);
    }
    let (reader, writer) = (peer(reader, "reader"), peer(writer, "writer"));
    let stored =
        (!stored.is_empty()).then(|| format!("{reader} of {} {verb} from {writer}", stored.join(" or ")));
    let scope = if found.cause.location.is_in_closest_variant {
        " (only the closest variant is described)"
    } else {
        ""
    };
    format!(": {}{scope}", on_wire.into_iter().chain(stored).collect::<Vec<_>>().join(", and "))
}

/// The findings for methods and types that only one version has.
pub fn of_lists(old: &Contract, new: &Contract, options: &Options) -> Vec<Finding> {
    let is_in =
        |contract: &Contract, method: &Method| contract.method(method.channel, &method.name).is_some();
    let about = |rule: &Rule, method: &Method, change: String| {
        let (sender, kind) =
            (method.channel.sender(), if method.channel.is_request() { "request" } else { "notification" });
        Finding {
            affects: Some(vec![Affected { method: method.name.clone(), sender, part: Part::Method }]),
            ..Finding::new(rule.level, rule.id, format!("the {sender} {kind} `{}` {change}", method.name))
        }
    };
    let mut findings = Vec::new();
    let written = old.in_form(Form::Written);
    let mut samples = Samples::new(&written);
    let (kept, gone): (Vec<_>, Vec<_>) = old.methods.iter().partition(|method| is_in(new, method));
    for method in &gone {
        let sender = method.channel.sender();
        // An old client can also depend on what a server no longer sends.
        let change = if options.protect.contains(&sender) {
            format!(
                "was removed: {} refuses this from {}",
                peer(Version::New, sender.other()),
                peer(Version::Old, sender)
            )
        } else if sender == Side::Server && options.protect.contains(&Side::Client) {
            "was removed: an old client never gets it from a new server".to_owned()
        } else {
            continue;
        };
        let help = match options.consumer {
            Some(consumer) => format!("stop using it before the {} is upgraded", consumer.other()),
            None => rules::METHOD_REMOVED.fix.to_owned(),
        };
        let (example, help) = (samples.frame(method), Some(help));
        findings.push(Finding {
            writer: Some(Version::Old),
            example,
            help,
            ..about(rules::METHOD_REMOVED, method, change)
        });
    }
    let added = new.methods.iter().filter(|method| !is_in(old, method));
    findings.extend(added.map(|method| about(rules::METHOD_ADDED, method, "was added".to_owned())));

    // A type that was removed along with its method needs no finding of its own.
    let types_of = |methods: Vec<_>| {
        old.reachable(methods.into_iter().flat_map(Method::shapes).flat_map(Shape::references))
    };
    let (still_used, used_by_gone) = (types_of(kept), types_of(gone));
    let renamed = renamed_types(old, new);
    let removed =
        old.types.keys().filter(|name| !new.types.contains_key(name) && old.root.as_ref() != Some(name));
    for name in removed.filter(|name| still_used.contains(name) || !used_by_gone.contains(name)) {
        let (rule, change) = match renamed.get(name) {
            Some(successor) => (rules::TYPE_RENAMED, format!("is now called `{successor}`")),
            None => (rules::TYPE_REMOVED, "is gone".to_owned()),
        };
        let help = if options.consumer.is_some() {
            "regenerate, and let the compiler show where you use it"
        } else {
            rule.fix
        };
        findings.push(Finding {
            type_name: Some(name.to_string()),
            help: Some(help.to_owned()),
            ..Finding::new(
                rule.level,
                rule.id,
                format!("the type `{name}` {change}: code that imports it stops compiling"),
            )
        });
    }
    findings
}

/// All findings, most serious first, without the milder ones about a member that also breaks.
pub fn in_order(mut located: Vec<(Location, Finding)>, mut findings: Vec<Finding>) -> Vec<Finding> {
    located.sort_by(|(a, _), (b, _)| a.cmp(b));
    // Which version writes makes no difference to these, so they are reported once.
    let is_symmetric =
        |finding: &Finding| [rules::PARAM_MOVED.id, rules::PARAM_RENAMED.id].contains(&finding.rule);
    let mut reported = BTreeSet::new();
    located.retain(|(at, f)| !is_symmetric(f) || reported.insert((at.clone(), f.rule, f.affects.clone())));
    let breaks = located.iter().filter(|(_, finding)| finding.level == Level::Break);
    let breaks: BTreeSet<_> = breaks.map(|(at, _)| at.clone()).collect();
    located.retain(|(at, finding)| finding.level <= Level::Unknown || !breaks.contains(at));
    findings.extend(located.into_iter().map(|(_, finding)| finding));
    // A note with a writer is an excused break, which matters more than an addition.
    findings.sort_by_key(|finding| (finding.level, finding.level == Level::Note && finding.writer.is_none()));
    findings
}
