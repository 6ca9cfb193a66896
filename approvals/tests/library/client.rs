use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use wiredrift_approvals::{Answer, Client, Handler, Policy};
use wiredrift_protocol::app_server::ServerRequest;
use wiredrift_protocol::{ClientInfo, v2};
use wiredrift_rpc::peer::{Error, Limits};
use wiredrift_rpc::transport;

/// The server's end, line by line.
struct Server(BufReader<DuplexStream>);

impl Server {
    async fn send(&mut self, frame: Value) {
        self.0.write_all(format!("{frame}\n").as_bytes()).await.unwrap();
    }

    async fn receive(&mut self) -> Value {
        let mut line = String::new();
        tokio::time::timeout(Duration::from_secs(30), self.0.read_line(&mut line)).await.unwrap().unwrap();
        serde_json::from_str(&line).unwrap()
    }

    async fn ask(&mut self, id: i64, turn: &str) {
        let params = json!({"threadId": "th", "turnId": turn, "itemId": format!("item{id}")});
        self.send(json!({"id": id, "method": "item/commandExecution/requestApproval", "params": params}))
            .await;
    }

    async fn end_turn(&mut self, turn: &str, status: &str) {
        let params = json!({"threadId": "th", "turn": {"id": turn, "items": [], "status": status}});
        self.send(json!({"method": "turn/completed", "params": params})).await;
    }

    /// Asserts that the client has read all that was sent, and has written nothing.
    async fn assert_silence(&mut self) {
        self.send(json!({"id": "probe", "method": "probe"})).await;
        assert_eq!(self.receive().await["id"], "probe");
    }

    async fn start_turn(&mut self, client: Client) -> JoinHandle<Result<v2::Turn, Error>> {
        let turn = tokio::spawn(async move { client.run_turn("th", "hello").await });
        let id = self.receive().await["id"].take();
        self.send(json!({"id": id, "result": {"turn": {"id": "tu", "items": [], "status": "inProgress"}}}))
            .await;
        turn
    }
}

async fn connect<Kind>(handler: impl Handler<Kind>) -> (Client, Server) {
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    let (reader, writer) = tokio::io::split(ours);
    let info = ClientInfo { name: "test".into(), title: None, version: "1".into() };
    let mut server = Server(BufReader::new(theirs));
    let handshake = async {
        let request = server.receive().await;
        assert_eq!(request["params"]["clientInfo"]["name"], "test");
        server.send(json!({"id": request["id"], "result": {"userAgent": "script"}})).await;
        assert_eq!(server.receive().await, json!({"jsonrpc": "2.0", "method": "initialized"}));
    };
    let link = transport::lines(reader, writer, Limits::default());
    let (client, ()) = tokio::join!(Client::connect_with(link, info, handler), handshake);
    (client.unwrap(), server)
}

type Questions = mpsc::UnboundedReceiver<(ServerRequest, oneshot::Sender<Answer>)>;

/// A client whose async closure hands each request to the test.
async fn connect_to_person() -> (Client, Server, Questions) {
    let (person, questions) = mpsc::unbounded_channel();
    let (client, server) = connect(move |request: ServerRequest| {
        let (sender, answer) = oneshot::channel();
        person.send((request, sender)).unwrap();
        async { answer.await.unwrap() }
    })
    .await;
    (client, server, questions)
}

#[tokio::test]
async fn a_missing_or_null_approval_id_becomes_the_items_id() {
    let (_client, mut server) = connect(async |request: ServerRequest| match request {
        ServerRequest::CommandExecutionRequestApproval { params, .. } => Ok(json!(params.approval_id)),
        other => Policy::DenyAll.answer(&other),
    })
    .await;
    server.ask(0, "tu").await;
    assert_eq!(server.receive().await["result"], "item0");
    for (id, given, seen) in [(1, json!(null), "item"), (2, json!("own"), "own")] {
        let params = json!({"threadId": "th", "turnId": "tu", "itemId": "item", "approvalId": given});
        server
            .send(json!({"id": id, "method": "item/commandExecution/requestApproval", "params": params}))
            .await;
        assert_eq!(server.receive().await["result"], seen);
    }
}

#[tokio::test]
async fn a_plain_closure_that_blocks_delays_nothing_else() {
    let both_asked = Arc::new(Barrier::new(2));
    let (_client, mut server) = connect(move |request: ServerRequest| {
        both_asked.wait();
        Policy::AllowAll.answer(&request)
    })
    .await;
    server.ask(0, "tu").await;
    server.assert_silence().await;
    server.ask(1, "tu").await;
    for _ in 0..2 {
        assert_eq!(server.receive().await["result"]["decision"], "accept");
    }
}

#[tokio::test]
async fn a_handler_that_panics_gives_an_error() {
    let (_client, mut server) = connect(async |_: ServerRequest| -> Answer { panic!("on purpose") }).await;
    server.ask(0, "tu").await;
    assert_eq!(server.receive().await["error"]["code"], -32603);
}

#[tokio::test]
async fn a_request_that_is_sent_again_is_asked_once() {
    let (_client, mut server, mut questions) = connect_to_person().await;
    server.ask(0, "tu").await;
    server.ask(0, "tu").await;
    server.assert_silence().await;
    questions.recv().await.unwrap().1.send(Ok(json!("yes"))).unwrap();
    assert_eq!(server.receive().await["result"], "yes");
    server.assert_silence().await;

    // This repeat has crossed the answer.
    server.ask(0, "tu").await;
    assert_eq!(server.receive().await["result"], "yes");
    assert!(questions.is_empty());
}

#[tokio::test]
async fn another_request_with_a_used_id_does_not_get_the_old_answer() {
    let (_client, mut server, mut questions) = connect_to_person().await;
    for (turn, answer) in [("tu", "yes"), ("next", "no")] {
        server.ask(0, turn).await;
        questions.recv().await.unwrap().1.send(Ok(json!(answer))).unwrap();
        assert_eq!(server.receive().await["result"], answer);
    }
}

#[tokio::test]
async fn a_request_is_cancelled_when_it_is_resolved_or_its_turn_ends() {
    let (_client, mut server, mut questions) = connect_to_person().await;
    let mut open = Vec::new();
    for (id, turn) in [(0, "tu"), (1, "tu"), (2, "other")] {
        server.ask(id, turn).await;
        open.push(questions.recv().await.unwrap().1);
    }
    server
        .send(json!({"method": "serverRequest/resolved", "params": {"threadId": "th", "requestId": 0}}))
        .await;
    open[0].closed().await;
    assert!(!open[1].is_closed());
    server.end_turn("tu", "interrupted").await;
    open[1].closed().await;
    server.assert_silence().await;
    assert!(!open[2].is_closed());
    drop(server);
    open[2].closed().await;
}

struct Lines(Mutex<Vec<String>>);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[tokio::test]
async fn unknown_and_malformed_requests_get_an_error_and_a_log_line() {
    static LOG: Lines = Lines(Mutex::new(Vec::new()));
    log::set_logger(&LOG).unwrap();
    log::set_max_level(log::LevelFilter::Warn);

    let (_client, mut server) = connect(Policy::AllowAll).await;
    for (method, code) in [("brand/new", -32601), ("item/fileChange/requestApproval", -32602)] {
        server.send(json!({"id": 0, "method": method, "params": {"threadId": 5}})).await;
        assert_eq!(server.receive().await["error"]["code"], code);
        assert!(LOG.0.lock().unwrap().iter().any(|line| line.contains(method)));
    }
}

#[tokio::test]
async fn a_turn_lists_each_of_its_own_items_once() {
    let (client, mut server) = connect(Policy::DenyAll).await;
    let (sender, heard) = std::sync::mpsc::channel();
    client.on_notification(move |notification| sender.send(notification.method().to_owned()).unwrap());
    let turn = server.start_turn(client).await;

    server.end_turn("stale", "failed").await;
    server.send(json!({"method": "brand/new"})).await;
    for (turn, id, text) in [("tu", "a", "draft"), ("stale", "b", "old"), ("tu", "a", "final")] {
        let params =
            json!({"threadId": "th", "turnId": turn, "item": {"type": "plan", "id": id, "text": text}});
        server.send(json!({"method": "item/completed", "params": params})).await;
    }
    server.end_turn("tu", "completed").await;

    let turn = turn.await.unwrap().unwrap();
    assert_eq!(turn.status, v2::TurnStatus::Completed);
    assert_eq!(json!(turn.items), json!([{"type": "plan", "id": "a", "text": "final"}]));
    let heard: Vec<_> = heard.try_iter().collect();
    assert_eq!((heard.len(), &*heard[1]), (6, "brand/new"));
}

#[tokio::test]
async fn a_turn_fails_when_its_end_is_unreadable_or_the_server_goes() {
    let (client, mut server) = connect(Policy::DenyAll).await;
    let turn = server.start_turn(client.clone()).await;
    server.end_turn("tu", "evaporated").await;
    assert!(turn.await.unwrap().unwrap_err().to_string().contains("/turn/status"));

    let turn = server.start_turn(client).await;
    drop(server);
    assert!(matches!(turn.await.unwrap(), Err(Error::Closed(_))));
}
