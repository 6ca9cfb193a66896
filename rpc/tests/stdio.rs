//! The stdio transport needs a process of its own, so this test starts itself as the server.

use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use wiredrift_rpc::peer::{Closed, Limits, Router};
use wiredrift_rpc::transport;

wiredrift_rpc::protocol! {
    client requests {
        Repeat = "repeat" ((String, usize)) -> String;
    }
    client notifications {
        Exit = "exit";
    }
}

const AS_SERVER: &str = "--as-server";

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if std::env::args().any(|argument| argument == AS_SERVER) {
        return serve().await;
    }
    let tests = async {
        piped_input_is_answered_after_its_end().await;
        the_server_exits_while_its_input_is_open().await;
        the_server_exits_while_its_output_is_not_read().await;
    };
    tokio::time::timeout(Duration::from_secs(120), tests).await.expect("the server did not exit");
}

async fn serve() {
    let (_, incoming) =
        transport::stdio(Limits { write_timeout: Some(Duration::from_secs(2)), ..Limits::default() });
    let router = Router::new()
        .on_request::<client::Repeat>(|(text, times), _| async move { Ok(text.repeat(times)) })
        .on_notification::<client::Exit>(|(), context| async move { context.peer.close().await.unwrap() });
    if let Err(reason) = router.serve(incoming).await {
        eprint!("{reason}");
    }
}

fn server() -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .arg(AS_SERVER)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    command
}

async fn piped_input_is_answered_after_its_end() {
    let mut child = server().spawn().unwrap();
    child.stdin.take().unwrap().write_all(br#"{"id":1,"method":"repeat","params":["ab",2]}"#).await.unwrap();
    let output = child.wait_with_output().await.unwrap();
    assert_eq!(output.stdout, b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":\"abab\"}\n");
}

async fn the_server_exits_while_its_input_is_open() {
    let (peer, _, mut child) = transport::child(&mut server(), Limits::default()).unwrap();
    let call = peer.start::<client::Repeat>(&("x".into(), 1 << 20)).unwrap();
    peer.notify::<client::Exit>(&()).await.unwrap();
    assert!(child.wait().await.unwrap().success());
    assert_eq!(call.await.unwrap().len(), 1 << 20);
}

async fn the_server_exits_while_its_output_is_not_read() {
    let mut child = server().spawn().unwrap();
    let (mut input, _unread) = (child.stdin.take().unwrap(), child.stdout.take());
    input.write_all(b"{\"id\":1,\"method\":\"repeat\",\"params\":[\"x\",1000000]}\n").await.unwrap();
    assert_eq!(child.wait_with_output().await.unwrap().stderr, Closed::Stalled.to_string().as_bytes());
}
