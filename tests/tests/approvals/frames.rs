//! Every frame of real conversations, on both links, against the committed schemas and the Rust types.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use jsonschema::Validator;
use pretty_assertions::assert_eq;
use serde_json::{Value, from_value, json};
use tokio::process::{Child, Command};
use wiredrift_protocol::{app_server, sidecar};
use wiredrift_rpc::Response;
use wiredrift_tests::bundled::{rewritten, rewritten_result};
use wiredrift_tests::repository;

use crate::support::{Talk, host_program, sidecar_program, soon};

/// A program behind the `tap` script, for one conversation.
struct Tap(PathBuf);

impl Tap {
    fn new(folder: &Path, name: &str, program: PathBuf) -> Self {
        let path = folder.join(name);
        symlink(repository().join("tests/tests/approvals/tap"), &path).unwrap();
        symlink(program, path.with_extension("real")).unwrap();
        Self(path)
    }

    fn frames(&self, sender: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.0.with_extension(sender.to_lowercase())).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Gives a frame as its union writes it back, and the name of its result's type.
type Rewrite = fn(union: &str, frame: &Value) -> (Value, Option<&'static str>);

macro_rules! rewrite_with {
    ($table:ident) => {
        |union, frame| match union {
            "ClientRequest" => {
                let request: $table::ClientRequest = from_value(frame.clone()).unwrap();
                (json!(request), request.result_type())
            }
            "ServerRequest" => {
                let request: $table::ServerRequest = from_value(frame.clone()).unwrap();
                (json!(request), request.result_type())
            }
            "ClientNotification" => (rewritten::<$table::ClientNotification>(frame), None),
            _ => (rewritten::<$table::ServerNotification>(frame), None),
        }
    };
}

struct Judge {
    schemas: PathBuf,
    rewrite: Rewrite,
    validators: HashMap<String, Validator>,
    methods: BTreeSet<String>,
}

impl Judge {
    fn new(protocol: &str, rewrite: Rewrite) -> Self {
        let schemas = repository().join("schema").join(protocol);
        Self { schemas, rewrite, validators: HashMap::new(), methods: BTreeSet::new() }
    }

    fn check(&mut self, tap: &Tap) {
        for (sender, receiver) in [("Client", "Server"), ("Server", "Client")] {
            let mut requests = HashMap::new();
            for frame in tap.frames(sender) {
                let Some(method) = frame["method"].as_str() else { continue };
                let union =
                    format!("{sender}{}", if frame["id"].is_null() { "Notification" } else { "Request" });
                self.validate(&union, &frame);
                let (written, result_type) = (self.rewrite)(&union, &frame);
                assert_eq!(written, frame);
                self.methods.insert(method.to_owned());
                requests.insert(frame["id"].to_string(), (method.to_owned(), result_type));
            }
            for frame in tap.frames(receiver).iter().filter(|frame| frame["method"].is_null()) {
                assert_eq!(rewritten::<Response>(frame), *frame);
                let (method, result_type) = &requests[&frame["id"].to_string()];
                if let Some(result) = frame.get("result") {
                    self.validate(result_type.unwrap(), result);
                    assert_eq!(rewritten_result(method, result), *result);
                }
            }
        }
    }

    fn validate(&mut self, type_name: &str, value: &Value) {
        let validator = self.validators.entry(type_name.to_owned()).or_insert_with(|| {
            let mut paths = ["", "v1", "v2"].iter().map(|folder| self.schemas.join(folder).join(type_name));
            let text = paths.find_map(|path| fs::read(path.with_extension("json")).ok());
            let text = text.unwrap_or_else(|| panic!("{} has no {type_name}.json", self.schemas.display()));
            jsonschema::validator_for(&serde_json::from_slice(&text).unwrap()).unwrap()
        });
        if let Err(error) = validator.validate(value) {
            panic!("not a valid {type_name}: {error}");
        }
        assert!(!validator.is_valid(&json!(0)), "the schema of {type_name} takes anything");
    }
}

async fn hang_up(talk: Talk, mut server: Child) {
    talk.peer.close().await.unwrap();
    assert!(soon(server.wait()).await.unwrap().success());
}

const SCRIPT: &str = "echo out; echo err >&2; touch a && touch b";

async fn converse_v2(talk: &mut Talk) {
    let settings =
        json!({"model": null, "cwd": talk.folder.path(), "approvalPolicy": "untrusted", "sandbox": null});
    let thread = talk.call("thread/start", settings).await["thread"]["id"].take();
    for second in ["accept", "decline"] {
        talk.start_turn(&thread, SCRIPT).await;
        talk.accept_script().await;
        talk.question().await.decide("accept");
        talk.question().await.decide(second);
        talk.end_of_turn().await;
    }
    let turn = talk.start_turn(&thread, SCRIPT).await;
    talk.accept_script().await;
    talk.question().await.request.dismiss();
    talk.call("thread/resume", json!({"threadId": thread})).await;
    talk.question().await.request.dismiss();
    talk.call("turn/interrupt", json!({"threadId": thread, "turnId": turn})).await;
    talk.end_of_turn().await;
}

async fn converse_v1(talk: &mut Talk) {
    let settings = json!({"model": null, "cwd": talk.folder.path(), "approvalPolicy": null, "sandbox": null});
    let id = talk.call("newConversation", settings).await["conversationId"].take();
    for second in ["approved", "denied"] {
        let items = json!([{"type": "text", "data": {"text": SCRIPT}}]);
        talk.call("sendUserMessage", json!({"conversationId": id, "items": items})).await;
        talk.question().await.decide("approved");
        talk.question().await.decide("approved");
        talk.question().await.decide(second);
        talk.end_of_turn().await;
    }
    for method in ["resumeConversation", "forkConversation"] {
        talk.call(method, json!({"conversationId": id})).await;
    }
}

/// A turn has no keyboard and no window, so the test itself is the host that sends input and resizes.
async fn converse_on_a_terminal(talk: &mut Talk) {
    talk.call("zsh/initialize", json!({"sessionId": "terminal"})).await;
    let start = json!({"execId": "e", "command": ["zsh", "-fc", "read line; exit $line"], "cwd": talk.folder.path(),
        "stdin": true, "pty": {"cols": 80, "rows": 24}});
    talk.call("zsh/execStart", start).await;
    talk.call("zsh/execResize", json!({"execId": "e", "cols": 100, "rows": 30})).await;
    talk.call("zsh/execStdin", json!({"execId": "e", "chunkBase64": "Nwo="})).await;
    assert_eq!(talk.hear("zsh/event/execExited").await["exitCode"], 7);
    talk.call("zsh/shutdown", json!({})).await;
}

#[tokio::test]
async fn every_frame_is_valid_and_is_written_back_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    let mut app_link = Judge::new("app-server", rewrite_with!(app_server));
    let mut sidecar_link = Judge::new("sidecar", rewrite_with!(sidecar));

    for version in ["v1", "v2"] {
        let host = Tap::new(folder.path(), &format!("host-{version}"), host_program());
        let sidecar = Tap::new(folder.path(), &format!("sidecar-{version}"), sidecar_program());
        let (mut talk, process) =
            Talk::over_stdio(Command::new(&host.0).arg("--sidecar").arg(&sidecar.0)).await;
        match version {
            "v1" => converse_v1(&mut talk).await,
            _ => converse_v2(&mut talk).await,
        }
        hang_up(talk, process).await;
        app_link.check(&host);
        sidecar_link.check(&sidecar);
    }
    let sidecar = Tap::new(folder.path(), "sidecar-terminal", sidecar_program());
    let (mut talk, process) = Talk::spawn(&mut Command::new(&sidecar.0));
    converse_on_a_terminal(&mut talk).await;
    hang_up(talk, process).await;
    sidecar_link.check(&sidecar);

    let all = [
        sidecar::ClientRequest::METHODS,
        sidecar::ServerRequest::METHODS,
        sidecar::ServerNotification::METHODS,
    ];
    assert_eq!(sidecar_link.methods, all.concat().into_iter().map(str::to_owned).collect());
    for method in app_server::ClientRequest::METHODS {
        assert!(app_link.methods.contains(*method), "`{method}` did not occur");
    }
}
