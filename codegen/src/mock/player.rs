//! Plays a recording to one client.
//!
//! A frame of the server goes out once the client has sent all that was recorded before it. The client's frames may
//! come in another order. A request that then waits for too long is either answered out of turn, if the calls that
//! hold it up were concurrent with it, or is a departure.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use serde_json::{Value, json};
use wiredrift_rpc::ErrorObject;

use super::calls::{Kind, cancelled_member, params_by_name};
use super::difference::{self, Difference};
use super::log;
use super::outbox::{Caller, Outbox};
use super::script::{Action, Expected, Script, label};
use super::tokens::{self, Tokens, with_id};
use crate::contract::{Channel, Contract, pointer_step, same_value};
use crate::values::ValuePath;

/// How long a request waits for the frames that were recorded before it.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Player<'c> {
    contract: &'c Contract,
    script: &'c Script,
    /// The first step that is not done.
    cursor: usize,
    is_done: Vec<bool>,
    /// For each label, how many of its first steps are known to be done.
    skipped: HashMap<&'c str, usize>,
    /// The requests that have no reply yet, by their step.
    callers: BTreeMap<usize, Caller>,
    tokens: Tokens,
    /// When the client's last recorded frame arrived. `tick` clears it once the wait has timed out.
    waiting_since: Option<Instant>,
    has_departed: bool,
    is_aborted: bool,
}

impl<'c> Player<'c> {
    pub fn start(contract: &'c Contract, script: &'c Script, outbox: &mut Outbox) -> Self {
        let (skipped, callers, tokens) = Default::default();
        let mut player = Self {
            contract,
            script,
            cursor: 0,
            is_done: vec![false; script.steps.len()],
            skipped,
            callers,
            tokens,
            waiting_since: None,
            has_departed: false,
            is_aborted: false,
        };
        player.advance(outbox);
        player
    }

    pub fn is_aborted(&self) -> bool {
        self.is_aborted
    }

    pub fn is_finished(&self) -> bool {
        self.cursor == self.script.steps.len()
    }

    /// Takes a frame of the client. `fault` says why the contract refuses it, which counts only if it is not recorded.
    pub fn take(&mut self, frame: &Value, caller: Caller, fault: Option<ErrorObject>, outbox: &mut Outbox) {
        let (kind, candidates) = (Kind::of(frame), self.candidates(frame));
        let open = candidates.iter().filter(|step| !self.is_done[**step] && !self.is_aborted);
        let mut open = open.filter_map(|step| Some((*step, self.script.expected(*step)?)));
        let nearest = open.clone().next();
        if let Some((step, expected)) = open.find(|(_, expected)| self.difference(expected, frame).is_none())
        {
            return self.accept(step, expected, frame, caller, outbox);
        }
        if let Some(member) = cancelled_member(self.contract, frame)
            && self.callers.values().all(|waiting| !same_value(&waiting.id, &frame["params"][member]))
        {
            // A cancellation of a request that has its reply already is no departure.
            return;
        }
        let error = self.mismatch(frame, nearest.map(|(step, _)| step));
        match fault {
            _ if !kind.gets_reply() => self.fail_all(&error, outbox),
            Some(fault) => {
                let message = format!("{}; {}", fault.message, error.message);
                outbox.error(&caller, &ErrorObject { message, data: fault.data.or(error.data), ..fault });
            }
            None => outbox.error(&caller, &error),
        }
    }

    /// The error for a frame that matches no step. `alike` is the first open step with its label: if that step is due,
    /// the error says how the two differ.
    fn mismatch(&mut self, frame: &Value, alike: Option<usize>) -> ErrorObject {
        if let Some(step) = alike.filter(|step| self.is_concurrent(*step))
            && let Some(expected) = self.script.expected(step)
            && let Some(Difference { path, words }) = self.difference(expected, frame)
        {
            let advice = format!(r#"if that may vary, add "ignore": [{}] to the line"#, json!(path));
            let words = format!("{} differs at {path}: {words}; {advice}", expected.words);
            return self.departure(step, &words, Some(&path));
        }
        self.unexpected(&label(frame))
    }

    /// The steps that `frame` could be, from the first that is not done.
    fn candidates(&mut self, frame: &Value) -> &'c [usize] {
        let Some((label, steps)) = self.script.by_label.get_key_value(&label(frame)) else { return &[] };
        let skipped = self.skipped.entry(label).or_default();
        *skipped += steps[*skipped..].iter().take_while(|step| self.is_done[**step]).count();
        &steps[*skipped..]
    }

    fn difference(&self, expected: &Expected, frame: &Value) -> Option<Difference> {
        let (recorded, mut ignored) = (&expected.frame, Cow::from(&expected.ignored));
        let compare = |name, recorded: Option<&Value>, sent: Option<&Value>, ignored: &[String]| {
            difference::first(recorded, sent, &ValuePath::Member(&ValuePath::Root, name), ignored)
        };
        let (name, channel) = match Kind::of(frame) {
            Kind::Request(name) => (name, Channel::ClientRequest),
            Kind::Notification(name) => (name, Channel::ClientNotification),
            Kind::Invalid => return None,
            Kind::Reply => {
                // The words of an error are the client library's own.
                let [recorded_code, code] =
                    [recorded, frame].map(|reply| Some(json!({ "code": reply.get("error")?.get("code")? })));
                return match (&recorded_code, &code) {
                    (None, None) => compare("result", recorded.get("result"), frame.get("result"), &ignored),
                    _ => compare("error", recorded_code.as_ref(), code.as_ref(), &ignored),
                };
            }
        };
        for pointer in tokens::in_both(recorded, frame) {
            ignored.to_mut().push(pointer.into());
        }
        let method = self.contract.method(channel, name);
        let [mut recorded, sent] = [recorded, frame].map(|frame| params_by_name(method, frame));
        if let Some((request, member)) = expected.cancels.zip(cancelled_member(self.contract, frame)) {
            match self.callers.get(&request) {
                Some(caller) => {
                    // Recorded params need not be an object.
                    if let Some(id) = recorded.to_mut().get_mut(member) {
                        id.clone_from(&caller.id);
                    }
                }
                None => ignored.to_mut().push(format!("/params/{}", pointer_step(member))),
            }
            ignored.to_mut().push("/params/reason".into());
        }
        compare("params", Some(&recorded), Some(&sent), &ignored)
    }

    fn accept(
        &mut self,
        step: usize,
        expected: &Expected,
        frame: &Value,
        caller: Caller,
        outbox: &mut Outbox,
    ) {
        self.tokens.learn(self.contract, &expected.frame, frame);
        if Kind::of(frame).gets_reply() {
            self.callers.insert(step, caller);
        }
        (self.is_done[step], self.waiting_since) = (true, Some(Instant::now()));
        self.advance(outbox);
    }

    fn advance(&mut self, outbox: &mut Outbox) {
        while !self.is_finished()
            && (self.is_done[self.cursor] || self.script.expected(self.cursor).is_none())
        {
            self.send(self.cursor, outbox);
            self.cursor += 1;
        }
    }

    fn send(&mut self, step: usize, outbox: &mut Outbox) {
        let Action::Send { text, answers } = &self.script.steps[step].action else { return };
        if std::mem::replace(&mut self.is_done[step], true) {
            return;
        }
        let text = self.tokens.put_in(text);
        match answers.map(|request| self.callers.remove(&request)) {
            Some(Some(caller)) => outbox.reply(caller.exchange, with_id(&text, &caller.id)),
            Some(None) => {}
            None => outbox.send(text.into_owned()),
        }
    }

    /// Whether the recorded client sent `step` without the reply to any call that this client has yet to make.
    fn is_concurrent(&self, step: usize) -> bool {
        self.missing_before(step).all(|missing| missing.reply.is_none_or(|reply| reply > step))
    }

    /// The client's frames before `step` that it has not sent.
    fn missing_before(&self, step: usize) -> impl Iterator<Item = &'c Expected> {
        (self.cursor..step).filter(|step| !self.is_done[*step]).filter_map(|step| self.script.expected(step))
    }

    pub fn tick(&mut self, outbox: &mut Outbox) {
        if self.waiting_since.take_if(|since| since.elapsed() >= PATIENCE).is_some() {
            self.stop_waiting(outbox);
        }
    }

    fn stop_waiting(&mut self, outbox: &mut Outbox) {
        for step in Vec::from_iter(self.callers.keys().copied()) {
            let Some(request) = self.script.expected(step) else { continue };
            let is_call = |missing: &Expected| matches!(Kind::of(&missing.frame), Kind::Request(_));
            let is_in_turn = self.is_concurrent(step) && self.missing_before(step).all(is_call);
            if !is_in_turn && let Some(caller) = self.callers.remove(&step) {
                self.is_done[step] = false;
                self.skipped.clear();
                let alike = self.candidates(&request.frame).first().copied();
                let error = self.mismatch(&request.frame, alike);
                outbox.error(&caller, &error);
            } else if let Some(reply) = request.reply {
                let blocker = self.missing_before(reply).find(|missing| !is_call(missing));
                match blocker {
                    None => self.send(reply, outbox),
                    // The client knows that it owes a reply, and a person may be thinking about it.
                    Some(missing) if Kind::of(&missing.frame) == Kind::Reply => {}
                    Some(missing) => {
                        let (place, words) = (self.place(reply), &missing.words);
                        log("note", &format!("the reply at {place} waits for {words}"));
                    }
                }
            }
        }
    }

    fn place(&self, step: usize) -> String {
        format!("{}:{}", self.script.name, self.line(step))
    }

    fn line(&self, step: usize) -> u64 {
        self.script.steps.get(step).or(self.script.steps.last()).map_or(0, |step| step.line)
    }

    /// The error for something that came in place of the next recorded frame.
    fn unexpected(&mut self, found: &str) -> ErrorObject {
        let next = self.script.expected(self.cursor).map_or("nothing more", |next| &next.words);
        self.departure(self.cursor, &format!("expected {next}, found {found}"), None)
    }

    /// Reports a departure, and gives the error that tells the client.
    fn departure(&mut self, step: usize, words: &str, path: Option<&str>) -> ErrorObject {
        let message = format!("the client departs from the recording at {}: {words}", self.place(step));
        log("error", &message);
        self.has_departed = true;
        let mut data = json!({ "line": self.line(step) });
        if let Some(path) = path {
            data["path"] = path.into();
        }
        ErrorObject::new(ErrorObject::SERVER_ERROR, message).with_data(data)
    }

    pub fn abort(&mut self, why: &str, outbox: &mut Outbox) {
        let error = self.departure(self.cursor, why, None);
        self.fail_all(&error, outbox);
    }

    /// Ends the replay. After a departure that no reply can report, the client would otherwise wait for ever.
    fn fail_all(&mut self, error: &ErrorObject, outbox: &mut Outbox) {
        std::mem::take(&mut self.callers).values().for_each(|caller| outbox.error(caller, error));
        self.is_aborted = true;
    }

    /// The client has left. Says whether it kept to all of the recording.
    pub fn end(&mut self, outbox: &mut Outbox) -> bool {
        self.stop_waiting(outbox);
        if !self.is_finished() && !self.has_departed {
            let error = self.unexpected("the end of the connection");
            self.fail_all(&error, outbox);
        }
        !self.has_departed
    }
}
