//! Requests and notifications.

use super::{Callee, Checker, Frame, FrameInfo, LazyFinding, Sink, TrafficRule};
use crate::contract::Json;
use crate::finding::{Affected, Finding, Part};
use crate::values::Cursor;

/// The characters of an unknown method's name that a finding keeps.
const LONGEST_NAME: usize = 200;

impl Checker<'_> {
    pub(super) fn call(&mut self, frame: &Frame, id: Option<Cursor>, name: &str, sink: Sink) {
        let (frames, from) = (self.frames, frame.from);
        let position =
            frames.position(from, id.is_some(), name).or_else(|| frames.position(from, id.is_none(), name));
        let known = position.map(|position| &frames.methods[position]);
        let subject = FrameInfo { from, method: known.map(|known| known.method), is_reply: false };
        let about_id = |finding, words: &str| subject.complete(finding, frame.pointer(Some("id")), words);

        let conventions = &frames.contract.conventions;
        let asks_for_task = || {
            let tasks = conventions.tasks.as_ref();
            tasks.and_then(|tasks| frame.value.member("params")?.member(&tasks.member)).is_some()
        };
        let callee = match position {
            Some(position) if asks_for_task() => Callee::Task(position),
            Some(position) => Callee::Method(position),
            None if conventions.is_extension(name) => Callee::Extension,
            None => Callee::Unknown,
        };
        match id {
            Some(id) => self.forget_cancelled(from, id),
            None => self.cancellation(frame, name, subject, sink),
        }
        if let Some(id) = id
            && self.pending[from as usize].add(id, callee)
        {
            sink(LazyFinding::new(TrafficRule::IdReused, subject, &|finding| {
                about_id(
                    finding,
                    &format!(
                        "a request for another method still waits with {}",
                        self.quoting.id(id, "its id")
                    ),
                )
            }));
        }
        let (Some(position), Some(known)) = (position, known) else {
            if callee == Callee::Unknown {
                self.unknown_method(frame, name, sink);
            }
            return self.count_untyped(callee);
        };
        self.seen[position] = true;
        match id.filter(|_| !known.method.channel.is_request()) {
            None => {
                let item = self.subscriptions.item_frame(known.method, frame.value);
                self.validate(frame, item.unwrap_or(&known.call), subject, sink)
            }
            Some(id) => sink(LazyFinding::new(TrafficRule::InvalidMessage, subject, &|finding| {
                about_id(finding, &format!("expected a notification, found {}", self.quoting.id(id, "an id")))
            })),
        }
    }

    fn unknown_method(&self, frame: &Frame, name: &str, sink: Sink) {
        let (sender, other) = (frame.from, frame.from.other());
        sink(LazyFinding::new(TrafficRule::UnknownMethod, (sender, name), &|finding| {
            let is_others =
                [true, false].iter().any(|&kind| self.frames.position(other, kind, name).is_some());
            let method: String = name.chars().take(LONGEST_NAME).collect();
            let is_shown = is_others || self.quoting.shows_values();
            let called =
                if is_shown { format!("`{method}`") } else { "a call (its method is not shown)".to_owned() };
            let optional = (is_shown && name.starts_with("$/")).then(|| {
                "a method that starts with `$/` is optional, so its receiver need not know it".to_owned()
            });
            Finding {
                message: format!("{called} from the {sender}: the source has no such method"),
                path: Some(frame.pointer(Some("method"))),
                affects: is_shown.then(|| vec![Affected { method, sender, part: Part::Method }]),
                help: is_others.then(|| format!("it is the {other} that sends this method")).or(optional),
                ..finding
            }
        }));
    }
}
