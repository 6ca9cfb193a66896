//! What the host says to requests and settings that it cannot serve.

use serde_json::json;

use crate::support::{Talk, client_info, host};

#[tokio::test]
async fn the_handshake_comes_first_and_once() {
    let (talk, _host) = Talk::spawn(&mut host());
    assert_eq!(talk.refusal("thread/start", json!({})).await.code, -32600);
    talk.call("initialize", json!({"clientInfo": client_info()})).await;
    assert_eq!(talk.refusal("initialize", json!({"clientInfo": client_info()})).await.code, -32600);
}

#[tokio::test]
async fn a_bad_request_is_told_what_is_wrong_and_harms_no_turn() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    let (thread, _) = talk.run("touch a").await;
    let question = talk.question().await;
    for (method, params, code, cause) in [
        ("thread/list", json!({}), -32601, "thread/list"),
        ("thread/start", json!({"cwd": talk.folder.path().join("missing")}), -32602, "missing"),
        ("thread/start", json!({"sandbox": "read-only"}), -32602, "no sandbox"),
        ("newConversation", json!({"approvalPolicy": "never"}), -32602, "approvalPolicy"),
        ("thread/resume", json!({"threadId": "nobody"}), -32602, "nobody"),
        ("turn/start", json!({"threadId": thread, "input": 1}), -32602, "/input"),
        ("turn/start", json!({"threadId": thread, "input": [{"type": "image"}]}), -32602, "only `text`"),
        ("turn/start", json!({"threadId": thread, "input": []}), -32000, "running a turn"),
        ("turn/interrupt", json!({"threadId": thread, "turnId": "stale"}), -32602, "stale"),
    ] {
        let error = talk.refusal(method, params).await;
        assert!(error.code == code && error.message.contains(cause), "{method}: {error}");
    }
    question.decide("accept");
    assert_eq!(talk.end_of_turn().await["items"][1]["exitCode"], 0);
}

#[tokio::test]
async fn a_script_that_starts_with_a_dash_is_not_an_option_of_zsh() {
    let (mut talk, _host) = Talk::over_stdio(&mut host()).await;
    talk.run("--version").await;
    assert_eq!(talk.end_of_turn().await["items"][1]["exitCode"], 127);
}

#[tokio::test]
async fn a_shell_that_cannot_start_fails_the_turn() {
    let folder = tempfile::tempdir().unwrap();
    let (mut talk, _host) =
        Talk::over_stdio(host().arg("--zsh-path").arg(folder.path().join("no-zsh"))).await;
    talk.run("echo hello").await;
    let turn = talk.end_of_turn().await;
    assert_eq!(turn["status"], "failed");
    assert!(turn["error"]["message"].is_string());
    assert_eq!(talk.completed_commands().len(), 1);
}

#[tokio::test]
async fn bad_flags_exit_with_2_and_the_fix() {
    for (flags, fix) in [
        (&["--sidecar", "no-such-sidecar"][..], "--sidecar"),
        (&["--listen", "8080"], "127.0.0.1:0"),
        (&["--listen", "127.0.0.1:0", "--allow-origin", "null"], "http://127.0.0.1:8080"),
    ] {
        let output = host().args(flags).output().await.unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(fix), "{flags:?}: {message}");
    }
}
