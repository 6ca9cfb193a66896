//! One conversation: takes the client's messages apart, and has each frame answered.

use serde_json::{Value, json};
use wiredrift_rpc::ErrorObject;

use super::answers::{Answerer, result_text};
use super::calls::{CallChecker, Kind, invalid_request, is_ping};
use super::outbox::{Caller, Exchange, Outbox, Output};
use super::player::Player;
use super::{Answers, Mock, log};
use crate::contract::{Channel, Contract};
use crate::read::recording::parse;

pub struct Session<'c> {
    contract: &'c Contract,
    checker: CallChecker<'c>,
    mode: Mode<'c>,
    outbox: Outbox,
    exchanges: Exchange,
    /// Whether the client has asked the server to end.
    has_exited: bool,
}

enum Mode<'c> {
    Examples(Answerer<'c>),
    Replay(Player<'c>),
}

impl<'c> Session<'c> {
    /// A recording may start with frames of the server, so there can be [`outputs`](Self::outputs) at once.
    pub fn new(mock: &'c Mock<'c>) -> Self {
        let (contract, mut outbox) = (mock.frames.contract, Outbox::default());
        let mode = match &mock.answers {
            Answers::Examples(results) => Mode::Examples(Answerer::new(contract, results)),
            Answers::Recording(script) => Mode::Replay(Player::start(contract, script, &mut outbox)),
        };
        let checker = CallChecker::new(&mock.frames);
        Self { contract, checker, mode, outbox, exchanges: 0, has_exited: false }
    }

    /// Takes one message, or the reason why it was not kept. Gives its number if it is owed a reply.
    pub fn receive(&mut self, message: Result<&[u8], &str>) -> Option<Exchange> {
        self.exchanges += 1;
        let parsed = message.map_err(str::to_owned).and_then(|bytes| parse(bytes, serde_json::from_str));
        let replies = match parsed {
            Ok(Value::Array(frames)) if !frames.is_empty() => self.batch(&frames),
            Ok(frame) => self.frame(&frame),
            Err(why) => {
                self.refuse(ErrorObject::new(ErrorObject::PARSE_ERROR, why.replace("the line", "the frame")))
            }
        };
        replies.then_some(self.exchanges)
    }

    fn batch(&mut self, frames: &[Value]) -> bool {
        if self.contract.conventions.no_batches && matches!(self.mode, Mode::Examples(_)) {
            return self.refuse(invalid_request("this protocol has no batches"));
        }
        let size = frames.iter().filter(|frame| Kind::of(frame).gets_reply()).count();
        if size > 0 {
            self.outbox.expect_batch(self.exchanges, size);
        }
        frames.iter().for_each(|frame| _ = self.frame(frame));
        size > 0
    }

    /// Answers a whole message with an error, when it cannot be taken apart into frames.
    fn refuse(&mut self, error: ErrorObject) -> bool {
        let caller = self.caller(&Value::Null);
        match &mut self.mode {
            Mode::Examples(_) => self.outbox.error(&caller, &error),
            Mode::Replay(player) => player.take(&Value::Null, caller, Some(error), &mut self.outbox),
        }
        true
    }

    fn caller(&self, frame: &Value) -> Caller {
        let id =
            Some(&frame["id"]).filter(|id| id.is_string() || id.is_number()).cloned().unwrap_or_default();
        Caller { exchange: self.exchanges, id }
    }

    fn frame(&mut self, frame: &Value) -> bool {
        let (kind, caller) = (Kind::of(frame), self.caller(frame));
        if is_ping(self.contract, frame) {
            self.outbox.result(&caller, &result_text(self.contract, json!({})));
            return true;
        }
        let checked = self.checker.check(frame);
        // A language server ends when it is told to, and its client waits for that.
        self.has_exited |= kind == Kind::Notification("exit")
            && checked.is_ok()
            && self.contract.method(Channel::ClientRequest, "shutdown").is_some();
        match (&mut self.mode, kind, checked) {
            (Mode::Replay(player), _, checked) => player.take(frame, caller, checked.err(), &mut self.outbox),
            (Mode::Examples(answerer), Kind::Request(_), Ok(position)) => {
                answerer.answer(position, frame, &caller, &mut self.outbox);
            }
            (_, Kind::Request(_) | Kind::Invalid, Err(error)) => self.outbox.error(&caller, &error),
            (_, Kind::Reply, _) => log("warning", "the client sent a reply, but the mock asked nothing"),
            (_, Kind::Notification(name), Err(error)) => {
                let is_optional = name.starts_with("$/") || self.contract.conventions.is_extension(name);
                if !(is_optional && error.code == ErrorObject::METHOD_NOT_FOUND) {
                    log("warning", &format!("the notification `{name}`: {}", error.message));
                }
            }
            _ => {}
        }
        kind.gets_reply()
    }

    /// Lets a replay stop waiting for a frame that does not come.
    pub fn tick(&mut self) {
        if let Mode::Replay(player) = &mut self.mode {
            player.tick(&mut self.outbox);
        }
    }

    /// Ends a replay that cannot go on.
    pub fn abort(&mut self, why: &str) {
        if let Mode::Replay(player) = &mut self.mode {
            player.abort(why, &mut self.outbox);
        }
    }

    /// The frames to send now.
    pub fn outputs(&mut self) -> Vec<Output> {
        self.outbox.take()
    }

    /// Whether the connection should close, once the outputs are sent.
    pub fn is_over(&self) -> bool {
        self.has_exited || matches!(&self.mode, Mode::Replay(player) if player.is_aborted())
    }

    /// Whether a recording has been played to its end.
    pub fn is_played(&self) -> bool {
        matches!(&self.mode, Mode::Replay(player) if player.is_finished())
    }

    /// Ends the conversation, and says whether the client kept to the recording, if there is one.
    pub fn end(&mut self) -> bool {
        match &mut self.mode {
            Mode::Examples(_) => true,
            Mode::Replay(player) => player.end(&mut self.outbox),
        }
    }
}
