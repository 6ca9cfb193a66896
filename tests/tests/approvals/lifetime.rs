//! The host's processes: none outlives its turn, and its memory of departed clients is bounded.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Question, Talk, host, listening_host, soon, until};

/// A turn with one approved program in the background and another that waits for approval.
struct Busy {
    thread: Value,
    /// The shell's parent, the shell, and the background program.
    pids: Vec<String>,
    _open: Question,
}

impl Busy {
    async fn start(talk: &mut Talk) -> Self {
        let script = "sleep 600 & echo $PPID $$ $! > pids; until [[ -e go ]] { }; touch late; echo > later";
        let (thread, _) = talk.run(script).await;
        talk.accept_script().await;
        talk.question().await.decide("accept");
        fs::write(talk.folder.path().join("go"), "").unwrap();
        let open = talk.question().await;
        let pids = fs::read_to_string(talk.folder.path().join("pids")).unwrap();
        let pids: Vec<_> = pids.split_whitespace().map(str::to_owned).collect();
        assert_eq!(pids.len(), 3);
        // In the middle of its exec, the approved program has no command line either.
        until(|| pids.iter().all(|pid| is_running(pid))).await;
        Self { thread, pids, _open: open }
    }

    async fn assert_ends(&self, talk: &Talk) {
        until(|| !self.pids.iter().any(|pid| is_running(pid))).await;
        assert!(!talk.has_file("late"));
    }
}

/// A zombie has no command line.
fn is_running(pid: &str) -> bool {
    fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty())
}

fn children(parent: u32) -> Vec<String> {
    let list = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")).unwrap();
    list.split_whitespace().map(str::to_owned).collect()
}

#[tokio::test]
async fn closing_stdio_ends_every_process_and_then_the_host() {
    let (mut talk, mut host) = Talk::over_stdio(&mut host()).await;
    let mut busy = Busy::start(&mut talk).await;
    busy.pids.extend(children(host.id().unwrap()));
    talk.peer.close().await.unwrap();
    assert!(soon(host.wait()).await.unwrap().success());
    assert!(!busy.pids.iter().any(|pid| is_running(pid)));
    assert!(!talk.has_file("late") && !talk.has_file("later"));
}

#[tokio::test]
async fn killing_the_host_ends_every_process() {
    let (mut talk, mut host) = Talk::over_stdio(&mut host()).await;
    let mut busy = Busy::start(&mut talk).await;
    busy.pids.extend(children(host.id().unwrap()));
    host.kill().await.unwrap();
    busy.assert_ends(&talk).await;
}

#[tokio::test]
async fn a_websocket_client_that_goes_leaves_only_its_history() {
    let (host, url) = listening_host(&["--grace", "0"]).await;
    let mut talk = Talk::over_websocket(&url).await;
    let busy = Busy::start(&mut talk).await;
    talk.peer.close().await.unwrap();
    busy.assert_ends(&talk).await;
    until(|| children(host.id().unwrap()).is_empty()).await;

    let mut back = Talk::over_websocket(&url).await;
    let thread = back.call("thread/resume", json!({"threadId": busy.thread})).await["thread"].take();
    assert_eq!(
        (&thread["status"]["type"], &thread["turns"][0]["status"]),
        (&json!("idle"), &json!("interrupted"))
    );
    assert!(thread["turns"][0]["error"]["message"].as_str().unwrap().contains("no client"));
    back.start_turn(&busy.thread, "echo back").await;
    back.accept_script().await;
    assert_eq!(back.end_of_turn().await["items"][1]["aggregatedOutput"], "back\n");
}

#[tokio::test]
async fn a_client_that_comes_back_in_time_finds_its_question_and_its_session() {
    let (_host, url) = listening_host(&["--grace", "600"]).await;
    let mut talk = Talk::over_websocket(&url).await;
    let (thread, _) = talk.run("touch a; touch b; touch a").await;
    talk.question().await.decide("acceptForSession");
    let open = talk.question().await;
    talk.peer.close().await.unwrap();

    let mut back = Talk::over_websocket(&url).await;
    let resumed = back.call("thread/resume", json!({"threadId": thread})).await;
    assert_eq!(resumed["thread"]["turns"][0]["items"][1]["approvals"][0]["outcome"], "acceptedForSession");
    assert_eq!(back.question().await.decide("accept"), open.params);
    assert_eq!(back.end_of_turn().await["items"][1]["exitCode"], 0);
}

#[tokio::test]
async fn a_session_approval_ends_once_the_last_client_has_gone() {
    let (host, url) = listening_host(&["--grace", "0"]).await;
    let mut talk = Talk::over_websocket(&url).await;
    let (thread, _) = talk.run("touch a; touch b").await;
    talk.question().await.decide("acceptForSession");
    let _open = talk.question().await;
    talk.peer.close().await.unwrap();
    until(|| children(host.id().unwrap()).is_empty()).await;

    let mut back = Talk::over_websocket(&url).await;
    back.start_turn(&thread, "touch a").await;
    assert_eq!(back.question().await.params["command"], "touch a");
}

#[tokio::test]
async fn an_idle_thread_has_no_process() {
    let (mut talk, host) = Talk::over_stdio(&mut host()).await;
    talk.run("touch a").await;
    talk.answer_all("acceptForSession").await;
    assert!(children(host.id().unwrap()).is_empty());
}

#[tokio::test]
async fn the_oldest_threads_of_departed_clients_are_forgotten() {
    // One limit is on their number, and the other on their size: a turn with 1 MiB of output takes over 2 MiB.
    for (count, script) in [(258, None), (18, Some("printf '%1048576s'"))] {
        let (_host, url) = listening_host(&[]).await;
        let stays = Talk::over_websocket(&url).await;
        let in_use = stays.start_thread().await;
        let mut threads = Vec::new();
        for _ in 0..count {
            let mut talk = Talk::over_websocket(&url).await;
            let thread = talk.start_thread().await;
            if let Some(script) = script {
                talk.start_turn(&thread, script).await;
                talk.answer_all("accept").await;
            }
            talk.peer.close().await.unwrap();
            threads.push(thread);
            // A request that is refused does not count as a use.
            let refused = json!({"threadId": threads[0], "input": [{"type": "image"}]});
            stays.refusal("turn/start", refused).await;
        }
        let error = stays.refusal("thread/resume", json!({"threadId": threads[0]})).await;
        assert!(error.message.contains("no thread"));
        for kept in [&in_use, &threads[4]] {
            stays.call("thread/resume", json!({"threadId": kept})).await;
        }
    }
}

#[tokio::test]
async fn a_redirection_cannot_write_to_the_sidecars_link() {
    let (mut talk, host) = Talk::over_stdio(&mut host()).await;
    talk.run("touch a; print > /proc/$(<pid)/fd/0").await;
    talk.accept_script().await;
    let pause = talk.question().await;
    fs::write(talk.folder.path().join("pid"), &children(host.id().unwrap())[0]).unwrap();
    pause.decide("accept");
    assert_eq!(talk.end_of_turn().await["items"][1]["exitCode"], 1);
}

#[tokio::test]
async fn a_sidecar_that_dies_fails_the_turn_and_is_replaced() {
    let (mut talk, host) = Talk::over_stdio(&mut host()).await;
    let (thread, _) = talk.run("touch a").await;
    let _open = talk.question().await;
    let kill = std::process::Command::new("zsh")
        .args(["-fc", "kill -9 $0", &children(host.id().unwrap())[0]])
        .status();
    assert!(kill.unwrap().success());
    talk.hear("serverRequest/resolved").await;
    assert_eq!(talk.end_of_turn().await["status"], "failed");

    talk.start_turn(&thread, "echo again").await;
    talk.accept_script().await;
    assert_eq!(talk.end_of_turn().await["status"], "completed");
    assert!(!talk.has_file("a"));
}
