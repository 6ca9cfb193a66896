//! A recording, ready to play: its frames in order, with each reply tied to its request.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::calls::{Kind, cancelled_member, is_ping};
use crate::contract::number::normalized;
use crate::contract::{Contract, Json, Side};
use crate::read::recording::{Lines, parse};
use crate::{Error, Result};

#[derive(Default)]
pub struct Script {
    /// The recording's path, for messages.
    pub(super) name: String,
    pub(super) steps: Vec<Step>,
    /// The positions of the client's frames, by their [`label`].
    pub(super) by_label: HashMap<String, Vec<usize>>,
}

pub(super) struct Step {
    pub line: u64,
    pub action: Action,
}

pub(super) enum Action {
    Expect(Expected),
    /// A frame of the server, as it was recorded.
    Send {
        text: String,
        /// The position of the client's request, if it is a reply to one.
        answers: Option<usize>,
    },
}

/// A frame of the client.
pub(super) struct Expected {
    pub frame: Value,
    /// What messages call it, such as ``the request `thread/start` ``.
    pub words: String,
    /// The JSON pointers of the parts that may differ.
    pub ignored: Vec<String>,
    /// The position of the server's reply to it.
    pub reply: Option<usize>,
    /// The position of the request that it cancels.
    pub cancels: Option<usize>,
}

#[derive(Deserialize)]
struct Entry<'l> {
    from: Side,
    #[serde(borrow)]
    message: &'l RawValue,
    unreadable: Option<String>,
    #[serde(default)]
    ignore: Vec<String>,
}

/// Frames that can stand for each other have the same label.
pub(super) fn label(frame: &Value) -> String {
    match Kind::of(frame) {
        Kind::Request(name) => format!("the request `{name}`"),
        Kind::Notification(name) => format!("the notification `{name}`"),
        Kind::Reply => format!("a reply with the id {}", (&normalized(&frame["id"])).brief()),
        Kind::Invalid => "a frame that is not JSON-RPC".into(),
    }
}

impl Script {
    pub fn read(path: &Path, contract: &Contract) -> Result<Self> {
        let name = path.display().to_string();
        Self::parse(File::open(path).map_err(|error| cannot_read(&error, &name))?, name, contract)
    }

    pub fn parse(recording: impl Read, name: String, contract: &Contract) -> Result<Self> {
        let mut lines = Lines::new(recording);
        let (script, waiting, requests, questions) = Default::default();
        let mut reader = Reader { contract, script, waiting, requests, questions };
        while let Some(line) = lines.read().map_err(|error| cannot_read(&error, &name))? {
            let format = r#"write each line as {"from": "client" or "server", "message": FRAME}"#;
            let added = match line.content {
                Ok(bytes) => reader.line(bytes, line.number).map_err(|why| Error::new(why).help(format)),
                Err(why) => Err(Error::new(why).help("shorten the frame, or remove its line")),
            };
            added.map_err(|error| error.at(format_args!("{name}:{}", line.number)))?;
        }
        if reader.script.steps.is_empty() {
            return Err(Error::new("the recording has no frames")
                .at(name)
                .help("make one with `wiredrift record`"));
        }
        Ok(Self { name, ..reader.script })
    }

    pub(super) fn expected(&self, position: usize) -> Option<&Expected> {
        match &self.steps.get(position)?.action {
            Action::Expect(expected) => Some(expected),
            Action::Send { .. } => None,
        }
    }
}

/// A frame with `true` in place of each array and object in it. A server's payloads are sent as they were recorded,
/// and so need not be parsed.
fn envelope(frame: &str) -> Value {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(frame).unwrap_or_default();
    let shallow = |json: &str| (!json.starts_with(['{', '['])).then(|| json.parse().ok()).flatten();
    members.into_iter().map(|(name, json)| (name, shallow(json.get()).unwrap_or(Value::Bool(true)))).collect()
}

fn cannot_read(error: &io::Error, name: &str) -> Error {
    Error::new(format!("cannot read the recording: {error}")).at(name)
}

struct Reader<'c> {
    contract: &'c Contract,
    script: Script,
    /// By id as JSON, the positions of the client's requests that have no reply yet. A ping has no position.
    waiting: HashMap<String, Vec<Option<usize>>>,
    /// By id as JSON, the position of the client's last request.
    requests: HashMap<String, usize>,
    /// By id as JSON, the method of the server's last request.
    questions: HashMap<String, String>,
}

impl Reader<'_> {
    fn line(&mut self, bytes: &[u8], line: u64) -> Result<(), String> {
        if bytes.is_empty() {
            return Ok(());
        }
        let entry = parse(bytes, |text| match serde_json::from_str::<Entry>(text) {
            Err(error) if error.is_data() => Ok(Err(error)),
            parsed => parsed.map(Ok),
        })?;
        let entry =
            entry.map_err(|error| format!("the line is not in the format of a recording: {error}"))?;
        let batch =
            entry.message.get().starts_with('[').then(|| serde_json::from_str(entry.message.get()).ok());
        let batch: Option<Vec<&RawValue>> = batch.flatten();
        for text in batch.filter(|frames| !frames.is_empty()).unwrap_or_else(|| vec![entry.message]) {
            let text = text.get();
            let action = match entry.from {
                Side::Client => self.of_client(parse(text.as_bytes(), serde_json::from_str)?, &entry.ignore),
                // What a server printed between its frames.
                Side::Server if entry.unreadable.is_some() => None,
                Side::Server => self.of_server(&envelope(text), text),
            };
            self.script.steps.extend(action.map(|action| Step { line, action }));
        }
        Ok(())
    }

    fn of_client(&mut self, frame: Value, ignored: &[String]) -> Option<Action> {
        let (position, id, kind) =
            (self.script.steps.len(), normalized(&frame["id"]).to_string(), Kind::of(&frame));
        // Pings come by the clock, so they are always answered and never expected.
        let step = Some(position).filter(|_| !is_ping(self.contract, &frame));
        if kind.gets_reply() {
            self.waiting.entry(id.clone()).or_default().push(step);
            self.requests.extend(step.map(|step| (id.clone(), step)));
        }
        let label = label(&frame);
        let words = match self.questions.get(&id) {
            Some(method) if kind == Kind::Reply => format!("the reply to `{method}`"),
            _ => label.clone(),
        };
        self.script.by_label.entry(label).or_default().push(step?);
        let cancelled = cancelled_member(self.contract, &frame)
            .map(|member| normalized(&frame["params"][member]).to_string());
        let cancels = cancelled.and_then(|id| self.requests.get(&id).copied());
        Some(Action::Expect(Expected { frame, words, ignored: ignored.to_vec(), reply: None, cancels }))
    }

    fn of_server(&mut self, frame: &Value, text: &str) -> Option<Action> {
        let id = normalized(&frame["id"]).to_string();
        let answers = match Kind::of(frame) {
            Kind::Reply => match self.waiting.get_mut(&id).and_then(Vec::pop) {
                Some(request) => Some(request?),
                None => None,
            },
            Kind::Request(method) => {
                self.questions.insert(id, method.to_owned());
                None
            }
            _ => None,
        };
        let position = self.script.steps.len();
        if let Some(Action::Expect(request)) = answers.map(|request| &mut self.script.steps[request].action) {
            request.reply = Some(position);
        }
        // In JSON a line break can only be white space.
        Some(Action::Send { text: text.replace('\r', " "), answers })
    }
}
