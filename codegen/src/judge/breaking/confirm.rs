//! Checks every message of one version against the other.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::blame::{self, Blame, Cause, Location};
use super::errors;
use super::examples::Example;
use super::stored::standalone_pairs;
use super::verdict::Judge;
use super::views::Views;
use crate::contract::{Channel, Contract, Form, Member, Method, Object, Shape, TypeName};
use crate::finding::{Affected, Level, Part, Version};

/// Something that is sent or stored as a whole.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Message {
    Method(Affected, Channel),
    Standalone(TypeName),
}

impl Message {
    pub fn of(method: &Method, part: Part) -> Rc<Self> {
        Rc::new(Self::Method(
            Affected { method: method.name.clone(), sender: method.channel.sender(), part },
            method.channel,
        ))
    }

    /// Its method in `contract`, and which part of that it is.
    pub fn method<'a>(&self, contract: &'a Contract) -> Option<(&'a Method, Part)> {
        let Self::Method(affected, channel) = self else { return None };
        Some((contract.method(*channel, &affected.method)?, affected.part))
    }
}

/// One message in both versions.
pub struct Compared {
    pub subject: Rc<Message>,
    pub sent: Shape,
    pub wanted: Shape,
    pub location: Location,
}

impl Compared {
    /// The sent and the wanted frame, if it is a request or a notification. Both are plain structs.
    pub fn frames(&self) -> Option<[&Object; 2]> {
        match (&*self.subject, &self.sent, &self.wanted) {
            (
                Message::Method(Affected { part: Part::Params, .. }, _),
                Shape::Object(sent),
                Shape::Object(wanted),
            ) => Some([sent, wanted]),
            _ => None,
        }
    }
}

/// A cause that is confirmed to affect one message.
pub struct Confirmed {
    pub cause: Rc<Cause>,
    pub writer: Version,
    pub subject: Rc<Message>,
    pub example: Option<Example>,
}

impl Confirmed {
    pub fn may_refuse(&self) -> bool {
        matches!(self.cause.rule.level, Level::Break | Level::Unknown)
    }
}

/// All that goes wrong when `writing` sends to `reading`.
///
/// A type may write what it refuses itself, such as `null` for a NaN. Unchanged code must give no finding, so such a
/// message is a break only if the other version neither reads nor writes it: if only the writer's published form has it.
pub fn judge(writer: Version, ours: &Views, theirs: &Views) -> Vec<Confirmed> {
    let (writing, reading) = (&*ours.contract, &*theirs.contract);
    let (written, read_back) = (ours.get(Form::Written), ours.get(Form::Read));
    let messages = Vec::from_iter(messages(writer, writing, reading));
    let judge =
        |views, finds_losses| Judge::new(Blame::new(writer, views, theirs.get(Form::Written), finds_losses));
    let mut first = judge([written, read_back, theirs.get(Form::Read)], true);
    let mut second = ours.has_two_forms().then(|| judge([written, writing, reading], false));

    let mut found = untyped_results(writer, writing, reading);
    for message in &messages {
        let mut causes = first.verdict(message).into_all();
        let second = second.as_mut().filter(|_| first.may_refuse_itself(&message.sent));
        let Some(more) = second.map(|second| second.verdict(message)) else {
            found.append(&mut causes);
            continue;
        };
        let known: Vec<_> = causes.iter().filter(|c| c.may_refuse()).map(|c| &c.cause.location).collect();
        let is_new = |more: &Confirmed| {
            let is_read_back =
                |example: &Example| read_back.accepts(&message.sent, Form::Read, &example.value());
            !known.iter().any(|known| known.is_same_place(&more.cause.location))
                && more.example.as_ref().is_some_and(|example| !is_read_back(example))
        };
        let mut more: Vec<_> =
            if known.is_empty() { more.into_all() } else { more.causes.into_iter().filter(is_new).collect() };
        // The published form also has the members that Rust only writes.
        let is_read =
            |example: &Example| theirs.get(Form::Read).accepts(&message.wanted, Form::Read, &example.value());
        more.retain(|more| !more.example.as_ref().is_some_and(is_read));
        found.extend(causes.into_iter().chain(more));
    }
    found
}

/// Only the refusals, of the messages that the writer has in both `forms`.
pub fn refusals(writer: Version, ours: &Views, forms: [Form; 2], theirs: &Views) -> Vec<Confirmed> {
    let views = [ours.get(forms[0]), ours.get(forms[1]), theirs.get(Form::Read)];
    let messages = Vec::from_iter(messages(writer, &ours.contract, &theirs.contract));
    let mut judge = Judge::new(Blame::new(writer, views, theirs.get(Form::Written), false));
    messages.iter().flat_map(|message| judge.verdict(message).into_all()).collect()
}

/// The methods of both versions, the writer's first.
pub fn method_pairs<'a>(
    ours: &'a Contract,
    theirs: &'a Contract,
) -> impl Iterator<Item = (&'a Method, &'a Method)> {
    ours.methods.iter().filter_map(|method| Some((method, theirs.method(method.channel, &method.name)?)))
}

/// Every message that both versions have.
pub fn messages<'a>(
    writer: Version,
    writing: &'a Contract,
    reading: &'a Contract,
) -> impl Iterator<Item = Compared> {
    let compared =
        |subject, (sent, wanted)| Compared { subject, sent, wanted, location: Location::default() };
    let of_methods = method_pairs(writing, reading).flat_map(move |(ours, theirs)| {
        let params =
            compared(Message::of(ours, Part::Params), frames_to_compare((writing, ours), (reading, theirs)));
        let results = ours.result.clone().zip(theirs.result.clone());
        let result = results.map(|results| compared(Message::of(ours, Part::Result), results));
        let subscriptions = ours.subscription.as_ref().zip(theirs.subscription.as_ref());
        let item = subscriptions
            .map(|(a, b)| compared(Message::of(ours, Part::Item), (a.item.clone(), b.item.clone())));
        let tasks = writing.task_result(ours).zip(reading.task_result(theirs));
        let task = tasks.map(|results| compared(Message::of(ours, Part::Result), results));
        let payloads = [params].into_iter().chain(result).chain(task).chain(item);
        payloads.chain(errors::messages(ours, theirs, reading))
    });
    let stored = standalone_pairs(writing, reading).into_iter().map(move |(ours, theirs)| {
        let subject = Message::Standalone(if writer == Version::New { ours } else { theirs }.clone());
        compared(Rc::new(subject), (Shape::Ref(ours.clone()), Shape::Ref(theirs.clone())))
    });
    of_methods.chain(stored)
}

/// The results that only the reader's version gives a type.
fn untyped_results(writer: Version, writing: &Contract, reading: &Contract) -> Vec<Confirmed> {
    let untyped = method_pairs(writing, reading).filter(|(a, b)| a.result.is_none() && b.result.is_some());
    let undecided = |(ours, _): (&Method, _)| {
        let why = format!("the {writer} version does not say what the result of `{}` is", ours.name);
        let cause = blame::undecided(&Location::default().member("result"), &why);
        Confirmed { cause: cause.into(), writer, subject: Message::of(ours, Part::Result), example: None }
    };
    untyped.map(undecided).collect()
}

/// The frames of a method, without `id`, `jsonrpc` and the members that only the writer's envelope has.
fn frames_to_compare(ours: (&Contract, &Method), theirs: (&Contract, &Method)) -> (Shape, Shape) {
    let (mut sent, mut wanted) = (ours.0.frame(ours.1), theirs.0.frame(theirs.1));
    if let (Shape::Object(sent), Shape::Object(wanted)) = (&mut sent, &mut wanted) {
        wanted.members.retain(|member| member.name != "id" && member.name != "jsonrpc");
        let is_compared = |name: &str| name == "params" || wanted.member(name).is_some();
        sent.members.retain(|member| member.required || is_compared(&member.name));
        wanted.members.extend(
            sent.members
                .iter()
                .filter(|member| !is_compared(&member.name))
                .map(|member| Member::new(&member.name, Shape::Any, false))
                .collect::<Vec<_>>(),
        );
        if let (Some(sent), Some(wanted)) = (params(sent), params(wanted)) {
            equate_empty_params((ours.0, sent), (theirs.0, wanted));
        }
    }
    (sent, wanted)
}

fn params(frame: &mut Object) -> Option<&mut Member> {
    frame.members.iter_mut().find(|member| member.name == "params")
}

/// Leaving params out is one more way to send empty ones.
fn equate_empty_params(
    (writing, sent): (&Contract, &mut Member),
    (reading, wanted): (&Contract, &mut Member),
) {
    let empty = Value::Object(Map::new());
    let reads_empty = reading.accepts(&wanted.shape, Form::Read, &empty);
    if reads_empty && reading.conventions.absent_params_are_empty {
        wanted.required = false;
        if writing.accepts(&sent.shape, Form::Written, &Value::Null) {
            wanted.shape = Shape::any_of([wanted.shape.clone(), Shape::Null]);
        }
    }
    // If the reader refuses `{}`, report only the member that it lacks, and not the absent params as well.
    let writes_empty =
        [Form::Written, Form::Read].iter().all(|&form| writing.accepts(&sent.shape, form, &empty));
    sent.required |= wanted.required && writes_empty && !reads_empty;
}
