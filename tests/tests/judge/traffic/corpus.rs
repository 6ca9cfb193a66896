//! Conversations with real releases of Codex.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use pretty_assertions::assert_eq;
use serde_json::Value;
use tokio::process::Command;
use wiredrift_approvals::{Client, Policy};
use wiredrift_protocol::{AskForApproval, ClientInfo, SandboxMode, v2};
use wiredrift_rpc::peer::Limits;
use wiredrift_rpc::transport;
use wiredrift_tests::{program, repository, shared};

/// The recordings in which the client sends invalid frames on purpose.
const WRONG_ON_PURPOSE: [&str; 4] = ["command-unknown-decision", "envelope", "errors", "irregular-names"];

fn lines(recording: &Path) -> Vec<Value> {
    fs::read_to_string(recording).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The recording, line and path of each error that is not meant to be there.
fn errors(bundle: &str, release: &str) -> Vec<String> {
    let source = shared(&format!("corpus/codex/{bundle}.json"));
    let entries = fs::read_dir(shared("corpus/recordings").join(release)).unwrap();
    let recordings: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    let lines: BTreeMap<_, _> = recordings.iter().map(|path| (path.as_path(), lines(path))).collect();
    let mut errors = BTreeSet::new();
    for finding in crate::findings(&source, &recordings) {
        let (file, line) = (Path::new(finding["file"].as_str().unwrap()), finding["line"].as_u64().unwrap());
        let name = file.file_stem().unwrap().to_str().unwrap();
        if lines[file][line as usize - 1]["from"] == "server" || !WRONG_ON_PURPOSE.contains(&name) {
            assert_ne!(finding["rule"], "unpaired-reply", "{finding}");
            let path = finding["path"].as_str().unwrap();
            errors.extend((finding["level"] == "error").then(|| format!("{name}:{line} {path}")));
        }
    }
    errors.into_iter().collect()
}

#[test]
fn old_releases_misspell_a_tag_and_nothing_else() {
    for (release, lines) in [("0.101.0", [20, 23]), ("0.104.0", [21, 24])] {
        let expected = lines.map(|line| format!("web-search:{line} /params/item/action/type"));
        assert_eq!(errors(release, release), expected, "{release}");
    }
}

#[test]
fn the_experimental_bundle_misspells_a_member_and_nothing_else() {
    let expected = [0, 3].map(|index| format!("timeline:25 /result/data/{index}/turn_id"));
    assert_eq!(errors("0.177.4-experimental", "0.177.4"), expected);
    assert_eq!(errors("0.177.4", "0.177.4"), [""; 0]);
}

#[tokio::test]
async fn a_turn_with_the_real_server_is_recorded_and_valid() {
    let folder = tempfile::tempdir().unwrap();
    let recording = folder.path().join("turn.jsonl");
    let mut command = Command::new(repository().join("tests/peers/with-codex"));
    command.arg(program("wiredrift")).arg("record").arg(&recording).args(["--", "codex", "app-server"]);
    let (peer, incoming, mut server) =
        transport::child(command.kill_on_drop(true), Limits::default()).unwrap();
    let turn = async {
        let info = ClientInfo { name: "test".into(), title: None, version: "1".into() };
        let client =
            Client::connect_with((peer, incoming), info, |request| Policy::AllowAll.answer(&request));
        let client = client.await.unwrap();
        let settings = v2::ThreadStartParams {
            cwd: Some(folder.path().to_owned()),
            approval_policy: Some(AskForApproval::Untrusted),
            sandbox: Some(SandboxMode::DangerFullAccess),
            model: None,
        };
        let thread = client.start_thread(&settings).await.unwrap();
        client.run_turn(&thread.id, "run touch hello.txt").await.unwrap();
        client.peer().close().await.unwrap();
        server.wait().await.unwrap()
    };
    assert!(tokio::time::timeout(std::time::Duration::from_secs(120), turn).await.unwrap().success());
    assert!(folder.path().join("hello.txt").exists());

    let lines = lines(&recording);
    for method in ["initialize", "item/commandExecution/requestApproval", "turn/completed"] {
        assert!(lines.iter().any(|line| line["message"]["method"] == method), "{method}");
    }
    assert_eq!(
        crate::findings(&shared("corpus/codex/0.177.4-experimental.json"), &[recording]),
        [Value::Null; 0]
    );
}

#[test]
fn acp_may_send_null_only_for_a_result_with_no_required_member() {
    let folder = tempfile::tempdir().unwrap();
    let errors = |method: &str| {
        let params = serde_json::json!({"sessionId": "s", "cwd": "/", "mcpServers": []});
        let call =
            serde_json::json!({"from": "client", "message": {"id": 1, "method": method, "params": params}});
        let recording = folder.path().join("null.jsonl");
        fs::write(
            &recording,
            format!("{call}\n{}\n", r#"{"from":"server","message":{"id":1,"result":null}}"#),
        )
        .unwrap();
        let findings = crate::findings(&shared("corpus/acp/1.21.0/schema.json"), &[recording]);
        findings.iter().filter(|finding| finding["level"] == "error").count()
    };
    assert_eq!((errors("session/load"), errors("session/new")), (0, 1));
}
