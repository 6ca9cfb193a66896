//! Validates each line of a recording against a contract.

mod calls;
mod cancellations;
mod replies;

use std::hash::Hash;

use wiredrift_rpc::{FrameKind, Presence};

use super::lazy_finding::{LazyFinding, TrafficRule};
use super::pending::Pending;
use super::quoting::Quoting;
use super::subscriptions::Subscriptions;
use crate::contract::{Form, Json, Method, Shape, Side, View};
use crate::finding::{Affected, Finding, Part};
use crate::read::recording::{Line, UNREADABLE, parse};
use crate::values::locations::value_at;
use crate::values::{Cursor, Frames, Matcher, Problem, Tape, ValuePath};

type Sink<'s> = &'s mut dyn FnMut(LazyFinding);

/// The state of a run over one or more recordings.
pub struct Checker<'c> {
    frames: &'c Frames<'c>,
    quoting: &'c Quoting<'c>,
    matcher: Matcher<'c>,
    tape: Tape,
    /// The requests of the client and of the server.
    pending: [Pending<Callee>; 2],
    /// Those of them that were cancelled, and should get no reply.
    cancelled: [Pending<()>; 2],
    subscriptions: Subscriptions<'c>,
    seen: Vec<bool>,
    tally: Tally,
    lines_before_recording: usize,
}

/// What a request calls. A number is the position of one of the contract's methods.
#[derive(Clone, Copy, PartialEq)]
enum Callee {
    Method(usize),
    /// The same, for a call that asks to run as a task.
    Task(usize),
    Extension,
    Unknown,
}

impl Callee {
    fn position(self) -> Option<usize> {
        match self {
            Self::Method(position) | Self::Task(position) => Some(position),
            Self::Extension | Self::Unknown => None,
        }
    }
}

/// How much a run has seen, and how much of that it could not judge.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// The lines that are not blank.
    pub lines: usize,
    /// The calls of methods that the contract lacks, and their results.
    pub unknown_frames: usize,
    /// The same for methods that the protocol lets anybody add.
    pub extension_frames: usize,
    pub unpaired_replies: usize,
    /// The findings of the rule `not-checked`.
    pub unchecked_values: usize,
    pub empty_recordings: usize,
}

/// One message, which may be a part of a batch.
#[derive(Clone, Copy)]
struct Frame<'f> {
    from: Side,
    value: Cursor<'f>,
    /// The message of its line, and the path from there.
    message: Cursor<'f>,
    path: &'f ValuePath<'f>,
}

/// What a frame is, as far as that is known.
#[derive(Clone, Copy)]
struct FrameInfo<'c> {
    from: Side,
    method: Option<&'c Method>,
    is_reply: bool,
}

impl<'c> Checker<'c> {
    pub fn new(frames: &'c Frames<'c>, quoting: &'c Quoting<'c>) -> Self {
        Self {
            frames,
            quoting,
            tape: Tape::default(),
            matcher: Matcher::new(frames.contract, Form::Published),
            pending: Default::default(),
            cancelled: Default::default(),
            subscriptions: Subscriptions::default(),
            seen: vec![false; frames.methods.len()],
            tally: Tally::default(),
            lines_before_recording: 0,
        }
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// The number of the contract's methods that were called so far.
    pub fn methods_seen(&self) -> usize {
        self.seen.iter().filter(|seen| **seen).count()
    }

    /// Counts a frame whose payload has no type.
    fn count_untyped(&mut self, callee: Callee) {
        self.tally.unknown_frames += usize::from(callee == Callee::Unknown);
        self.tally.extension_frames += usize::from(callee == Callee::Extension);
    }

    pub fn line(&mut self, line: &Line, sink: Sink) {
        if line.content.is_ok_and(<[u8]>::is_empty) {
            return;
        }
        self.tally.lines += 1;
        let mut tape = std::mem::take(&mut self.tape);
        match line.content.map_err(str::to_owned).and_then(|line| parse(line, |text| tape.parse(text))) {
            Ok(parsed) => self.entry(parsed.root(), sink),
            Err(why) => self.unreadable(&why, None, sink),
        }
        self.tape = tape;
    }

    fn entry(&mut self, entry: Cursor, sink: Sink) {
        let [from, message, unreadable] = entry.members_named(["from", "message", UNREADABLE]);
        let from = match from.as_ref().and_then(Json::text) {
            Some("client") => Some(Side::Client),
            Some("server") => Some(Side::Server),
            _ => None,
        };
        let (Some(from), Some(value)) = (from, message) else {
            return sink(LazyFinding::new(TrafficRule::InvalidLine, (), &|finding| Finding {
                message: "the line does not say who sent which frame".to_owned(),
                help: Some(r#"write each as {"from": "client" or "server", "message": FRAME}"#.to_owned()),
                ..finding
            }));
        };
        match unreadable.as_ref().and_then(Json::text) {
            Some(why) => self.unreadable(why, Some((from, value)), sink),
            None => self.message(&Frame { from, value, message: value, path: &ValuePath::Root }, sink),
        }
    }

    /// Ends a recording. No later reply answers one of its requests.
    pub fn end_recording(&mut self, sink: Sink) {
        (self.pending, self.cancelled, self.subscriptions) = Default::default();
        if std::mem::replace(&mut self.lines_before_recording, self.tally.lines) == self.tally.lines {
            self.tally.empty_recordings += 1;
            let message = "the recording has no frames";
            sink(LazyFinding::new(TrafficRule::EmptyRecording, (), &|f| Finding {
                message: message.to_owned(),
                ..f
            }));
        }
    }

    fn message(&mut self, message: &Frame, sink: Sink) {
        match (&self.frames.root, message.value.view()) {
            (Some(root), _) => {
                self.validate(
                    message,
                    root,
                    FrameInfo { from: message.from, method: None, is_reply: false },
                    sink,
                );
            }
            (_, View::Array(1..)) => {
                for (index, value) in message.value.items().enumerate() {
                    let path = &ValuePath::Item(message.path, index);
                    self.frame(&Frame { value, path, ..*message }, sink);
                }
            }
            _ => self.frame(message, sink),
        }
    }

    fn frame(&mut self, frame: &Frame, sink: Sink) {
        let [id, method, result, error] = frame.value.members_named(["id", "method", "result", "error"]);
        let presence = |member: Option<Cursor>| match member {
            None => Presence::Absent,
            Some(value) if value.is_null() => Presence::Null,
            Some(_) => Presence::Value,
        };
        let kind = FrameKind::of(
            #[inline(always)]
            |name| match name {
                "id" => presence(id),
                "method" => presence(method),
                "result" => presence(result),
                "error" => presence(error),
                _ => presence(frame.value.member(name)),
            },
        );
        match (kind, method) {
            (FrameKind::Request | FrameKind::Notification, Some(method)) => match method.text() {
                Some(name) => self.call(frame, id, name, sink),
                None => frame.refuse(Some("method"), "a string", &self.quoting.value(method), sink),
            },
            (FrameKind::Result, _) => self.reply(frame, id, true, false, sink),
            (FrameKind::Error, _) => self.reply(frame, id, false, presence(result) == Presence::Value, sink),
            _ if matches!(frame.value.view(), View::Object(_)) => {
                frame.refuse(None, "a `method`, a `result` or an `error`", "none", sink)
            }
            _ => frame.refuse(None, "an object or a batch of them", &self.quoting.value(frame.value), sink),
        }
    }

    /// Reports each mismatch between a frame and `shape`, and each member that the shape does not declare.
    fn validate(&mut self, frame: &Frame, shape: &'c Shape, subject: FrameInfo, sink: Sink) {
        let (contract, quoting) = (self.frames.contract, self.quoting);
        for mismatch in self.matcher.mismatches(shape, frame.value, frame.path) {
            let describe = || match mismatch.problem {
                Problem::Unchecked => mismatch.describe(contract),
                _ if quoting.shows_values() => mismatch.describe(contract),
                Problem::Name => mismatch.describe_as(contract, "another"),
                _ => {
                    let found =
                        value_at(frame.message, &mismatch.pointer()).map(|found| quoting.value(found));
                    mismatch.describe_as(contract, found.as_deref().unwrap_or("no such member"))
                }
            };
            let is_unchecked = mismatch.problem == Problem::Unchecked;
            self.tally.unchecked_values += usize::from(is_unchecked);
            let rule = if is_unchecked { TrafficRule::NotChecked } else { TrafficRule::InvalidMessage };
            sink(LazyFinding::new(rule, (subject, mismatch.group_key), &|finding| Finding {
                help: mismatch.within.map(|name| format!("the source describes this in `{name}`")),
                ..subject.complete(finding, quoting.pointer(frame.message, mismatch.pointer()), &describe())
            }));
        }
        self.matcher.undeclared(frame.value, frame.path, &mut |path| {
            let (ValuePath::Member(outer, name) | ValuePath::Entry(outer, name)) = path else { return };
            // An extra member next to `params` is reported once per sender, not once per method.
            let is_in_envelope = std::ptr::eq(*outer, frame.path) && *name != "params";
            let subject = if is_in_envelope { FrameInfo { method: None, ..subject } } else { subject };
            sink(LazyFinding::new(TrafficRule::UndeclaredMember, (subject, path), &|finding| {
                let words = match quoting.shows_name(name) {
                    true => format!("the member {} is not declared", name.brief()),
                    false => "a member (not shown) is not declared".to_owned(),
                };
                subject.complete(finding, quoting.pointer(frame.message, path.to_string()), &words)
            }));
        });
    }

    /// Reports a line that cannot be read: the recording's own, or one that a peer `sent` while it was recorded.
    fn unreadable(&self, why: &str, sent: Option<(Side, Cursor)>, sink: Sink) {
        let kind = why.split(|c: char| c == ':' || c.is_ascii_digit()).next();
        sink(LazyFinding::new(TrafficRule::UnreadableLine, (kind, sent.map(|(from, _)| from)), &|finding| {
            let message = match sent {
                Some((from, text)) if self.quoting.shows_values() => {
                    format!("the {from} sent {}, but {why}", text.brief())
                }
                // The reason is part of the recording too.
                Some((from, _)) => format!("the {from} sent a line that could not be read as a frame"),
                None => why.to_owned(),
            };
            Finding { message, ..finding }
        }));
    }
}

impl Frame<'_> {
    /// The JSON pointer of the frame, or of one of its members.
    fn pointer(&self, member: Option<&str>) -> String {
        member.map_or(*self.path, |name| ValuePath::Member(self.path, name)).to_string()
    }

    /// Reports that it is not JSON-RPC.
    fn refuse(&self, member: Option<&str>, expected: &str, found: &str, sink: Sink) {
        sink(LazyFinding::new(TrafficRule::InvalidFrame, (self.from, member, expected), &|finding| {
            Finding {
                message: format!("a frame from the {}: expected {expected}, found {found}", self.from),
                path: Some(self.pointer(member)),
                ..finding
            }
        }));
    }
}

impl FrameInfo<'_> {
    /// Gives a finding its method and path, and a message that ends in `words`.
    fn complete(self, finding: Finding, pointer: String, words: &str) -> Finding {
        let name = match (self.method, self.is_reply) {
            (Some(method), true) => format!("the reply to `{}`", method.name),
            (Some(method), false) => format!("`{}`", method.name),
            (None, true) => "a reply".to_owned(),
            (None, false) => "a message".to_owned(),
        };
        let part = if self.is_reply { Part::Result } else { Part::Params };
        let affected =
            |method: &Method| Affected { method: method.name.clone(), sender: method.channel.sender(), part };
        Finding {
            message: format!("{name} from the {}: {words}", self.from),
            path: Some(pointer),
            affects: self.method.map(|method| vec![affected(method)]),
            ..finding
        }
    }
}

impl Hash for FrameInfo<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.from, self.is_reply, self.method.map(std::ptr::from_ref)).hash(state);
    }
}
