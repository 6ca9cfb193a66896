//! Notifications that cancel a request.

use super::{Checker, Frame, FrameInfo, LazyFinding, Sink, TrafficRule};
use crate::contract::{Json, Side};
use crate::values::Cursor;

impl Checker<'_> {
    /// If the notification cancels a waiting request, checks that it may, and remembers it.
    pub(super) fn cancellation(&mut self, frame: &Frame, name: &str, subject: FrameInfo, sink: Sink) {
        let cancellation = self.frames.contract.conventions.cancellation.get(&frame.from);
        let Some(rule) = cancellation.filter(|rule| rule.method == name) else { return };
        let id = frame.value.member("params").and_then(|params| params.member(&rule.member));
        let asker = if rule.revokes.is_some() { frame.from.other() } else { frame.from };
        let Some((id, callee)) = id.and_then(|id| Some((id, self.pending[asker as usize].latest(id)?)))
        else {
            return;
        };
        let method = callee.position().map(|position| &self.frames.methods[position].method.name);
        let is_forbidden = |method: &&String| {
            rule.except.contains(method) || rule.revokes.as_ref().is_some_and(|only| only != *method)
        };
        if let Some(method) = method.filter(is_forbidden) {
            sink(LazyFinding::new(TrafficRule::InvalidMessage, (subject, method), &|finding| {
                let words = format!("the {} may not cancel `{method}`", frame.from);
                subject.complete(finding, frame.pointer(Some("params")), &words)
            }));
        } else if !rule.needs_reply && rule.revokes.is_none() {
            self.cancelled[asker as usize].add(id, ());
        }
    }

    /// The id of a cancelled request is free for a new one.
    pub(super) fn forget_cancelled(&mut self, asker: Side, id: Cursor) {
        if self.cancelled[asker as usize].answer(id, |()| true).is_some() {
            self.pending[asker as usize].answer(id, |_| true);
        }
    }

    /// Notes a reply to a cancelled request. It is no error, since the two frames may have crossed.
    pub(super) fn late_reply(&mut self, frame: &Frame, id: Cursor, subject: FrameInfo, sink: Sink) {
        if self.cancelled[frame.from.other() as usize].answer(id, |()| true).is_some() {
            sink(LazyFinding::new(TrafficRule::LateReply, subject, &|finding| {
                let words = "the request was cancelled, so it should get no reply";
                subject.complete(finding, frame.pointer(Some("id")), words)
            }));
        }
    }
}
