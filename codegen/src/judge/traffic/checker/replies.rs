//! Validates each reply against the result type or the declared errors of the request that it answers.

use serde_json::Value;

use super::{Callee, Checker, Frame, FrameInfo, LazyFinding, Sink, TrafficRule};
use crate::contract::{Json, Shape, View};
use crate::finding::Finding;
use crate::values::{Cursor, MethodFrames};

impl<'c> Checker<'c> {
    pub(super) fn reply(
        &mut self,
        frame: &Frame,
        id: Option<Cursor>,
        has_result: bool,
        has_both: bool,
        sink: Sink,
    ) {
        let (frames, from) = (self.frames, frame.from);
        let shape_for = |callee| match callee {
            _ if !has_result => &frames.failure,
            Callee::Method(position) => &frames.methods[position].reply,
            Callee::Task(position) => {
                let known = &frames.methods[position];
                known.task_reply.as_ref().unwrap_or(&known.reply)
            }
            Callee::Extension | Callee::Unknown => &frames.any_reply,
        };
        let fits = |callee| self.matcher.accepts(shape_for(callee), frame.value);
        let request = id.and_then(|id| self.pending[from.other() as usize].answer(id, fits));
        let known = request.and_then(Callee::position).map(|position| &frames.methods[position]);
        let method = known.map(|known| known.method);
        let subject = FrameInfo { from, method, is_reply: true };

        if has_both {
            return frame.refuse(None, "a `result` or an `error`", "both", sink);
        }
        // An error with a null id is about a frame whose own id could not be read.
        let names_request = |id: &Cursor| has_result || !id.is_null();
        if let Some(id) = id.filter(|id| request.is_none() && names_request(id)) {
            self.tally.unpaired_replies += 1;
            self.unpaired(frame, id, subject, sink);
        }
        if let Some(id) = id {
            self.late_reply(frame, id, subject, sink);
        }
        if let Some(callee) = request.filter(|_| has_result) {
            self.count_untyped(callee);
        }
        if has_result && method.is_some_and(|method| method.result.is_none()) {
            self.tally.unchecked_values += 1;
            sink(LazyFinding::new(TrafficRule::NotChecked, subject, &|finding| {
                subject.complete(finding, frame.pointer(Some("result")), "the source names no type for it")
            }));
        }
        let declared =
            known.filter(|_| !has_result).and_then(|known| self.declared_failure(known, frame.value));
        if let Some((known, id)) = known.filter(|_| has_result).zip(frame.value.member("result")) {
            self.subscriptions.start(known, id);
        }
        self.validate(
            frame,
            declared.unwrap_or(shape_for(request.unwrap_or(Callee::Unknown))),
            subject,
            sink,
        );
    }

    /// The shape of the declared error that a reply stands for. Of several, that is one which it fits, if any.
    fn declared_failure(&mut self, known: &'c MethodFrames<'c>, reply: Cursor) -> Option<&'c Shape> {
        let error = reply.member("error")?;
        let (code, message) = (error.member("code")?, error.member("message")?);
        let View::Number(code) = code.view() else { return None };
        let matching = known.method.errors_matching(code.as_i64()?, message.text()?);
        let mut shapes = matching.iter().map(|&position| &known.failures[position]);
        let first = shapes.clone().next();
        shapes.find(|shape| self.matcher.accepts(shape, reply)).or(first)
    }

    fn unpaired(&self, frame: &Frame, id: Cursor, subject: FrameInfo, sink: Sink) {
        let asker = frame.from.other();
        let retyped_id = match id.view() {
            View::String(text) => text.parse().ok().map(Value::Number),
            View::Number(number) => Some(number.to_string().into()),
            _ => None,
        };
        let retyped_id =
            retyped_id.filter(|retyped_id| self.pending[asker as usize].latest(retyped_id).is_some());
        sink(LazyFinding::new(TrafficRule::UnpairedReply, (subject, retyped_id.is_some()), &|finding| {
            let words = format!("no request of the {asker} waits with {}", self.quoting.id(id, "its id"));
            let help = retyped_id.as_ref().map(|retyped_id| {
                format!("one waits with {}; a reply must keep the id's type", self.quoting.value(retyped_id))
            });
            Finding { help, ..subject.complete(finding, frame.pointer(Some("id")), &words) }
        }));
    }
}
