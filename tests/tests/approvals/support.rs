//! Starts hosts, and plays their client frame by frame.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use wiredrift_protocol::ClientInfo;
use wiredrift_rpc::peer::{Error, Event, Incoming, IncomingRequest, Limits, Peer};
use wiredrift_rpc::{ErrorObject, transport};
use wiredrift_tests::program;

pub fn host_program() -> PathBuf {
    program("wiredrift-host")
}

pub fn sidecar_program() -> PathBuf {
    program("zsh-sidecar")
}

/// The host, which finds the sidecar beside itself.
pub fn host() -> Command {
    sidecar_program();
    let mut command = Command::new(host_program());
    command.kill_on_drop(true);
    command
}

/// A host on WebSocket, and the URL that it printed.
pub async fn listening_host(flags: &[&str]) -> (Child, String) {
    let mut host =
        host().args(["--listen", "127.0.0.1:0"]).args(flags).stdout(Stdio::piped()).spawn().unwrap();
    let url = soon(BufReader::new(host.stdout.take().unwrap()).lines().next_line()).await.unwrap().unwrap();
    (host, url)
}

pub fn client_info() -> ClientInfo {
    ClientInfo { name: "tests".into(), title: None, version: "1".into() }
}

/// Fails a test that would otherwise hang.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), future).await.expect("it should have happened by now")
}

pub async fn until(mut condition: impl FnMut() -> bool) {
    soon(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}

/// A request that waits for the test's answer.
pub struct Question {
    pub params: Value,
    pub request: IncomingRequest,
}

impl Question {
    /// Answers, and gives the params back.
    pub fn decide(self, decision: &str) -> Value {
        self.request.reply_raw(Ok(json!({"decision": decision})));
        self.params
    }
}

pub struct Talk {
    pub peer: Peer,
    incoming: Incoming,
    /// Every notification that was read, as its method and params.
    heard: Vec<(String, Value)>,
    /// Where commands run.
    pub folder: TempDir,
}

impl Talk {
    pub fn new((peer, incoming): (Peer, Incoming)) -> Self {
        let folder = tempfile::Builder::new().prefix("a folder é").tempdir().unwrap();
        Self { peer, incoming, heard: Vec::new(), folder }
    }

    pub fn spawn(command: &mut Command) -> (Self, Child) {
        let (peer, incoming, child) = transport::child(command, Limits::default()).unwrap();
        (Self::new((peer, incoming)), child)
    }

    pub async fn over_stdio(host: &mut Command) -> (Self, Child) {
        let (talk, child) = Self::spawn(host);
        (talk.initialized().await, child)
    }

    pub async fn over_websocket(url: &str) -> Self {
        Self::new(transport::websocket::connect(url, Limits::default()).await.unwrap()).initialized().await
    }

    async fn initialized(self) -> Self {
        self.call("initialize", json!({"clientInfo": client_info(), "capabilities": null})).await;
        self.peer.notify_raw("initialized", &()).await.unwrap();
        self
    }

    pub async fn call(&self, method: &str, params: Value) -> Value {
        soon(self.peer.call_raw(method, &params)).await.unwrap()
    }

    pub async fn refusal(&self, method: &str, params: Value) -> ErrorObject {
        match soon(self.peer.call_raw(method, &params)).await {
            Err(Error::Remote(error)) => error,
            other => panic!("`{method}` should be refused, but gave {other:?}"),
        }
    }

    pub async fn start_thread(&self) -> Value {
        self.call("thread/start", json!({"cwd": self.folder.path()})).await["thread"]["id"].take()
    }

    pub async fn start_turn(&self, thread: &Value, script: &str) -> Value {
        let params = json!({"threadId": thread, "input": [{"type": "text", "text": script}]});
        self.call("turn/start", params).await["turn"]["id"].take()
    }

    /// Starts a thread and a turn, and gives their ids.
    pub async fn run(&self, script: &str) -> (Value, Value) {
        let thread = self.start_thread().await;
        let turn = self.start_turn(&thread, script).await;
        (thread, turn)
    }

    /// The same as a v1 client does it. Gives the conversation's id.
    pub async fn run_v1(&self, script: &str) -> Value {
        let id =
            self.call("newConversation", json!({"cwd": self.folder.path()})).await["conversationId"].take();
        let items = json!([{"type": "text", "data": {"text": script}}]);
        self.call("sendUserMessage", json!({"conversationId": id, "items": items})).await;
        id
    }

    /// Reads one frame, and gives it if it is a request.
    async fn step(&mut self) -> Option<Question> {
        let parse = |params: Option<&str>| serde_json::from_str(params.unwrap()).unwrap();
        match soon(self.incoming.next()).await.expect("the link should stay open") {
            Event::Request(request) => {
                return Some(Question { params: parse(request.raw_params()), request });
            }
            Event::Notification(it) => self.heard.push((it.method().to_owned(), parse(it.raw_params()))),
            Event::Fault(fault) => panic!("{fault}"),
        }
        None
    }

    pub async fn question(&mut self) -> Question {
        loop {
            if let Some(question) = self.step().await {
                return question;
            }
            let (method, params) = self.heard.last().unwrap();
            assert_ne!(method, "turn/completed", "expected a request first: {params}");
        }
    }

    /// Accepts the next question, which must be about a whole command.
    pub async fn accept_script(&mut self) {
        let asked = self.question().await.decide("accept");
        assert_eq!(asked["approvalId"], asked["itemId"]);
    }

    /// Gives each question the same answer until the turn ends, and returns that turn.
    pub async fn answer_all(&mut self, decision: &str) -> Value {
        loop {
            match (self.step().await, self.heard.last()) {
                (Some(question), _) => _ = question.decide(decision),
                (None, Some((method, params))) if method == "turn/completed" => {
                    return params["turn"].clone();
                }
                (None, _) => {}
            }
        }
    }

    /// The params of the next notification of this method. No request may come first.
    pub async fn hear(&mut self, method: &str) -> Value {
        loop {
            if let Some(question) = self.step().await {
                panic!("expected `{method}`, but was asked {}", question.params);
            }
            if let Some((_, params)) = self.heard.last().filter(|(heard, _)| heard == method) {
                return params.clone();
            }
        }
    }

    pub async fn end_of_turn(&mut self) -> Value {
        self.hear("turn/completed").await["turn"].take()
    }

    pub fn heard(&self, method: &str) -> impl Iterator<Item = &Value> {
        self.heard.iter().filter(move |(heard, _)| heard == method).map(|(_, params)| params)
    }

    pub fn completed_commands(&self) -> Vec<&Value> {
        let items = self.heard("item/completed").map(|params| &params["item"]);
        items.filter(|item| item["type"] == "commandExecution").collect()
    }

    pub fn output(&self) -> String {
        self.heard("item/commandExecution/outputDelta")
            .map(|params| params["delta"].as_str().unwrap())
            .collect()
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.folder.path().join(name).exists()
    }
}
