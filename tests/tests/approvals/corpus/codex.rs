//! The client against the real `codex app-server`.

use std::env;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;
use tokio::process::Command;
use wiredrift_approvals::{Client, Policy};
use wiredrift_protocol::app_server::ServerRequest;
use wiredrift_protocol::{AskForApproval, SandboxMode, v2};
use wiredrift_rpc::peer::{Incoming, Limits, Peer};
use wiredrift_rpc::transport::{self, websocket};
use wiredrift_tests::repository;

use crate::support::{client_info, soon};

/// Runs `test` inside `with-codex`, by starting this test again there. It gets a folder to work in.
async fn with_codex(test: impl AsyncFnOnce(&Path)) {
    if let Some(folder) = env::var_os("CODEX_WORKDIR") {
        return test(&PathBuf::from(folder)).await;
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut again = Command::new(repository().join("tests/peers/with-codex"));
    let output = again.arg(env::current_exe().unwrap()).args(["--exact", &name]).output().await.unwrap();
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
}

fn codex(flags: &[&str]) -> Command {
    let mut command = Command::new("codex");
    command.arg("app-server").args(flags).kill_on_drop(true);
    command
}

async fn once_listening<T>(connect: impl AsyncFn() -> std::io::Result<T>) -> T {
    loop {
        match connect().await {
            Ok(link) => return link,
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

async fn each_policy_completes_its_turns(folder: &Path, connect: impl AsyncFn() -> (Peer, Incoming)) {
    for (policy, is_allowed) in
        [(Policy::DenyAll, false), (Policy::ReadOnly, false), (Policy::AllowAll, true)]
    {
        let (sender, asked) = mpsc::channel();
        let watched_policy = move |request: ServerRequest| {
            sender.send(json!(request)).unwrap();
            policy.answer(&request)
        };
        let client =
            Client::connect_with(soon(connect()).await, client_info(), watched_policy).await.unwrap();
        let settings = v2::ThreadStartParams {
            cwd: Some(folder.to_owned()),
            approval_policy: Some(AskForApproval::Untrusted),
            sandbox: Some(SandboxMode::DangerFullAccess),
            model: None,
        };
        let thread = soon(client.start_thread(&settings)).await.unwrap();

        for (verb, item) in [("run touch", "commandExecution"), ("patch", "fileChange")] {
            let file = format!("{policy:?}-{item}.txt");
            let turn = soon(client.run_turn(&thread.id, &format!("{verb} {file}"))).await.unwrap();
            assert_eq!(turn.status, v2::TurnStatus::Completed, "{turn:?}");
            assert_eq!(folder.join(file).exists(), is_allowed, "{turn:?}");

            let [request] = &asked.try_iter().collect::<Vec<_>>()[..] else {
                panic!("expected one approval")
            };
            assert_eq!(request["method"], format!("item/{item}/requestApproval"));
            assert!(turn.items.iter().any(|item| item.id() == request["params"]["itemId"]), "{turn:?}");
        }
        client.peer().close().await.unwrap();
    }
}

#[tokio::test]
async fn over_stdio() {
    with_codex(async |folder| {
        let connect = async || {
            let mut server = codex(&[]);
            let (peer, incoming, _) =
                transport::child(server.kill_on_drop(false), Limits::default()).unwrap();
            (peer, incoming)
        };
        each_policy_completes_its_turns(folder, connect).await;
    })
    .await;
}

#[tokio::test]
async fn over_websocket() {
    with_codex(async |folder| {
        let url = format!("ws://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
        let _server = codex(&["--listen", &url]).spawn().unwrap();
        let connect =
            async || once_listening(async || websocket::connect(&url, Limits::default()).await).await;
        each_policy_completes_its_turns(folder, connect).await;
    })
    .await;
}

#[tokio::test]
async fn over_a_unix_socket() {
    with_codex(async |folder| {
        let path = folder.with_file_name("socket").join("app-server");
        let _server = codex(&["--listen", &format!("unix://{}", path.display())]).spawn().unwrap();
        let connect =
            async || once_listening(async || websocket::connect_unix(&path, Limits::default()).await).await;
        each_policy_completes_its_turns(folder, connect).await;
    })
    .await;
}
