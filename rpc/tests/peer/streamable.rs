//! The HTTP client with MCP's Streamable HTTP, against a server that the test plays.

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;
use wiredrift_rpc::peer::{Event, Incoming, Limits, Peer};
use wiredrift_rpc::transport::http_client;

use crate::conventions::{cancel, sessions, stateless};
use crate::http_client::{Played, Seen, call, http_error};

const EVENTS: (&str, &str) = ("content-type", "text/event-stream; charset=utf-8");

fn event(frame: Value) -> String {
    format!("data: {frame}\n\n")
}

/// Answers with a stream, which stays open while the sender lives.
fn stream(seen: Seen, text: &str) -> UnboundedSender<Vec<u8>> {
    let body = seen.start(200, &[EVENTS]);
    body.send(text.into()).unwrap();
    body
}

fn session_of(seen: &Seen) -> [Option<&str>; 2] {
    ["mcp-session-id", "mcp-protocol-version"].map(|name| seen.header(name))
}

/// Does the handshake, and gives the GET of the server's own stream.
async fn shake_hands(peer: &Peer, server: &mut Played, session: &str) -> Seen {
    let initialize = peer.start::<sessions::client::Initialize>(&()).unwrap();
    peer.notify::<sessions::client::Initialized>(&()).await.unwrap();
    let seen = server.next().await;
    assert_eq!(session_of(&seen), [None, None]);
    assert_eq!(seen.header("accept"), Some("application/json, text/event-stream"));
    let reply = event(json!({"id": seen.frame["id"], "result": {"protocolVersion": "v"}}));
    let still_open = seen.start(200, &[EVENTS, ("mcp-session-id", session)]);
    still_open.send(reply.into()).unwrap();
    initialize.await.unwrap();
    let seen = server.next().await;
    assert_eq!(session_of(&seen), [Some(session), Some("v")]);
    seen.answer(202, "");
    let seen = server.next().await;
    assert_eq!((&*seen.verb, session_of(&seen)), ("GET", [Some(session), Some("v")]));
    seen
}

async fn in_session() -> (Peer, Incoming, Played, Seen) {
    let (url, mut server) = Played::start().await;
    let (peer, incoming) =
        http_client::connect(&url, Limits { frame_bytes: 500, ..Limits::default() }).unwrap();
    let own = shake_hands(&peer, &mut server, "first").await;
    (peer, incoming, server, own)
}

#[tokio::test]
async fn a_session_lasts_until_it_expires_or_the_link_closes() {
    let (peer, mut incoming, mut server, own) = in_session().await;
    let own = stream(own, ": hello\n\n");
    let expired = call(&peer);
    server.next().await.answer(404, "");
    assert!(http_error(expired.await.unwrap()).to_string().contains("call `initialize` again"));
    shake_hands(&peer, &mut server, "second").await.answer(405, "");
    own.closed().await;

    let delete = async {
        let seen = server.next().await;
        assert_eq!((&*seen.verb, session_of(&seen)), ("DELETE", [Some("second"), Some("v")]));
        seen.answer(405, "");
    };
    tokio::join!(peer.close(), delete).0.unwrap();
    assert!(incoming.next().await.is_none());
}

#[tokio::test]
async fn streams_are_resumed_from_their_last_whole_event() {
    let (peer, _, mut server, own) = in_session().await;
    stream(own, "id: own\nretry: 1\n\n");
    let seen = server.next().await;
    assert_eq!(seen.header("last-event-id"), Some("own"));
    let _own = stream(seen, &event(json!({"id": "p", "method": "ping"})));
    assert_eq!(server.next().await.frame, json!({"jsonrpc": "2.0", "id": "p", "result": {}}));

    let call = call(&peer);
    stream(server.next().await, "id: a\nretry: 1\ndata:\n\nid: lost\ndata: {");
    server.next().await.answer(503, "");
    for (from, text) in [("a", "id: b\n\n".into()), ("b", event(json!({"id": 2, "result": "done"})))] {
        let seen = server.next().await;
        assert_eq!((&*seen.verb, seen.header("last-event-id")), ("GET", Some(from)));
        stream(seen, &text);
    }
    assert_eq!(call.await.unwrap().unwrap(), "done");
}

#[tokio::test]
async fn a_stream_that_cannot_bring_its_reply_fails_only_its_own_call() {
    let (peer, _, mut server, _own) = in_session().await;
    for (text, refusals, words) in [
        (": nothing\n\n".into(), &[][..], "ended before the reply"),
        ("id: 1\nretry: 1\n\n".into(), &[405], "status 405"),
        ("id: 1\nretry: 1\n\n".into(), &[503; 4], "status 503"),
        (format!("id: 1\n\ndata: {}", "x".repeat(600)), &[], "limit of 500 bytes"),
        (format!("id: 1\n\n{}", "data: xxxxxxxxx\n".repeat(60)), &[], "limit of 500 bytes"),
        (event(json!({"error": {"code": 1, "message": "unreadable"}})), &[], "unreadable"),
    ] {
        let call = call(&peer);
        stream(server.next().await, &text);
        for status in refusals {
            server.next().await.answer(*status, "");
        }
        let error = call.await.unwrap().unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let (call, seen) = (call(&peer), server.next().await);
    let text = format!(
        "\u{feff}event: other\ndata: 1\n\n: {0}\r\n: {0}\r\nevent:message\rdata:{{\"id\":{1},\r\ndata: \"result\":\"é\"}}\r\r",
        "x".repeat(400),
        seen.frame["id"]
    );
    let body = seen.start(200, &[EVENTS]);
    text.bytes().for_each(|byte| body.send(vec![byte]).unwrap());
    assert_eq!(call.await.unwrap().unwrap(), "é");
}

#[tokio::test]
async fn in_a_session_a_dropped_call_is_cancelled_by_notification() {
    let (peer, _, mut server, _own) = in_session().await;
    let call = peer.start::<sessions::client::Work>(&json!({})).unwrap();
    let body = stream(server.next().await, ": working\n\n");
    drop(call);
    assert_eq!(server.next().await.frame, cancel(2));
    body.closed().await;
}

#[tokio::test]
async fn with_no_session_headers_mirror_the_body_and_closing_the_stream_cancels() {
    let (url, mut server) = Played::start().await;
    let (peer, mut incoming) = http_client::connect(&url, Limits::default()).unwrap();
    let marked = |header, kind| json!({"type": kind, "x-mcp-header": header});
    let (a, c, d) = (marked("A", "string"), marked("C", "boolean"), marked("D", "string"));
    let tools = [
        ("世界", json!({"a": a, "b": {"properties": {"c": c}}, "d": d, "x-mcp-header": {}})),
        ("twice", json!({"a": a, "b": marked("a", "string")})),
        ("token", json!({"a": marked("A: b", "string")})),
        ("empty", json!({"a": marked("", "string")})),
        ("float", json!({"a": marked("A", "number")})),
        ("item", json!({"a": {"items": a}})),
    ];
    let tools =
        tools.map(|(name, properties)| json!({"name": name, "inputSchema": {"properties": properties}}));
    let list = peer.start::<stateless::client::List>(&()).unwrap();
    server.next().await.reply(json!({"tools": tools}));
    assert_eq!(list.await.unwrap(), json!({"tools": [tools[0]]}));
    assert!(
        matches!(incoming.next().await, Some(Event::Fault(fault)) if fault.contains("\"twice\" is left out"))
    );

    let meta = json!({"io.modelcontextprotocol/protocolVersion": "v"});
    let params =
        json!({"_meta": meta, "name": "世界", "arguments": {"a": " x", "b": {"c": false}, "d": null}});
    let (call, seen) = (peer.start::<stateless::client::Call>(&params).unwrap(), server.next().await);
    for (name, expected) in [
        ("mcp-protocol-version", Some("v")),
        ("mcp-method", Some("tools/call")),
        ("mcp-name", Some("=?base64?5LiW55WM?=")),
        ("mcp-param-a", Some("=?base64?IHg=?=")),
        ("mcp-param-c", Some("false")),
        ("mcp-param-d", None),
    ] {
        assert_eq!(seen.header(name), expected, "{name}");
    }
    let body = stream(seen, ": working\n\n");
    drop(call);
    body.closed().await;
    peer.close().await.unwrap();
    assert!(server.is_idle());
}
