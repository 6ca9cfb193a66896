//! HTTP POST, through axum and hyper on a port that each test opens for itself.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, Bytes};
use axum::http::{Request, StatusCode};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use wiredrift_rpc::peer::{Closed, Error, Event, Limits, Router};
use wiredrift_rpc::transport::http::HttpService;
use wiredrift_rpc::transport::websocket;

use crate::support::*;

const JSON: &str = "Content-Type: application/json\r\n";
const PING: &str = r#"{"id":1,"method":"ping"}"#;

pub async fn listen(app: axum::Router) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, app).into_future());
    address
}

async fn start<S: Send + Sync + 'static>(service: HttpService<S>) -> SocketAddr {
    listen(axum::Router::new().route_service("/", service)).await
}

struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Response {
    fn json(&self) -> Value {
        assert!(self.head.contains("content-type: application/json"), "{}", self.head);
        serde_json::from_str(&self.body).unwrap()
    }
}

async fn open(address: SocketAddr, method: &str, headers: &str, body: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).await.unwrap();
    let unless = |names: &[&str], line| {
        if names.iter().any(|name| headers.contains(name)) { String::new() } else { line }
    };
    let host = unless(&["Host"], format!("Host: {address}\r\n"));
    let length = unless(&["Content-Length", "chunked"], format!("Content-Length: {}\r\n", body.len()));
    let request = format!("{method} / HTTP/1.1\r\nConnection: close\r\n{host}{length}{headers}\r\n{body}");
    stream.write_all(request.as_bytes()).await.unwrap();
    stream
}

async fn send(address: SocketAddr, method: &str, headers: &str, body: &str) -> Response {
    let mut response = String::new();
    open(address, method, headers, body).await.read_to_string(&mut response).await.unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    Response { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
}

async fn post(address: SocketAddr, body: impl ToString) -> Response {
    send(address, "POST", JSON, &body.to_string()).await
}

/// What `router` answers to `body` without a socket, so that the clock can be paused.
pub async fn answer(router: Router, limits: Limits, body: &str) -> Option<String> {
    let request = axum::http::Request::post("/").header("content-type", "application/json");
    let mut service = HttpService::new(router).limits(limits);
    let response = tower_service::Service::call(&mut service, request.body(body.to_owned()).unwrap());
    let (head, body) = response.await.unwrap().into_parts();
    assert_eq!(head.status, if body.is_empty() { StatusCode::NO_CONTENT } else { StatusCode::OK });
    Some(body).filter(|body| !body.is_empty())
}

#[tokio::test]
async fn a_reply_has_status_200_even_if_it_is_an_error() {
    let address = start(HttpService::new(server())).await;
    let large = text("é".repeat(2 << 20));
    let response = post(address, json!({"id": 1, "method": "echo", "params": large})).await;
    assert_eq!(
        (response.status, response.json()),
        (200, json!({"jsonrpc": "2.0", "id": 1, "result": large}))
    );
    for (body, code) in
        [("", -32700), (" ", -32700), ("{", -32700), ("[]", -32600), (r#"{"id":1,"method":"x"}"#, -32601)]
    {
        let response = post(address, body).await;
        assert_eq!((response.status, &response.json()["error"]["code"]), (200, &json!(code)), "{body}");
    }
    // The fault comes after a reply that would fill a link's queue.
    let replies = post(address, json!([{"id": 1, "method": "echo", "params": large}, 1])).await.json();
    assert_eq!(replies.as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn notifications_get_204_once_their_handlers_have_ended() {
    let handled = Arc::new(AtomicUsize::new(0));
    let count = handled.clone();
    let router = Router::new().on_notification::<server::Output>(move |_, _| {
        let count = count.clone();
        async move {
            tokio::task::yield_now().await;
            count.fetch_add(1, Ordering::Relaxed);
        }
    });
    let output = json!({"method": "output", "params": text("")});
    let response = post(start(HttpService::new(router)).await, json!([output, output])).await;
    assert_eq!((response.status, &*response.body, handled.load(Ordering::Relaxed)), (204, "", 2));
}

#[tokio::test]
async fn only_a_post_of_json_is_served() {
    let address = start(HttpService::new(server())).await;
    for method in ["GET", "PUT", "OPTIONS"] {
        let response = send(address, method, JSON, PING).await;
        assert_eq!(response.status, 405);
        assert!(response.head.contains("allow: POST") && !response.head.contains("access-control"));
    }
    for (headers, status) in [
        ("Content-Type: Application/JSON ; charset=UTF-8\r\n", 200),
        ("Content-Type: application/json-rpc\r\n", 200),
        ("", 415),
        ("Content-Type: text/plain\r\n", 415),
        ("Content-Type: text/plain; application/json\r\n", 415),
        ("Content-Type: application/x-www-form-urlencoded\r\n", 415),
        ("Content-Type: application/json\r\nContent-Encoding: gzip\r\n", 415),
    ] {
        let response = send(address, "POST", headers, PING).await;
        assert_eq!(
            (response.status, response.json().get("error").is_none()),
            (status, status == 200),
            "{headers}"
        );
    }
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused_without_waiting_for_its_end() {
    let address = start(HttpService::new(server()).body_limit(PING.len())).await;
    assert_eq!(post(address, PING).await.status, 200);
    let chunked = format!("{JSON}Transfer-Encoding: chunked\r\n");
    let chunks = format!("8\r\n{}\r\n10\r\n{}\r\n", &PING[..8], &PING[8..]);
    assert_eq!(send(address, "POST", &chunked, &format!("{chunks}0\r\n\r\n")).await.status, 200);
    assert_eq!(send(address, "POST", &chunked, &format!("{chunks}1\r\n \r\n")).await.status, 413);
    assert_eq!(send(address, "POST", &chunked, "no size\r\n").await.status, 400);
    let response = send(address, "POST", &format!("{JSON}Content-Length: 99999999999\r\n"), "").await;
    assert_eq!(response.status, 413);
    assert_eq!(
        response.json()["error"]["message"],
        "invalid request: the body is larger than the limit of 24 bytes"
    );
}

#[tokio::test]
async fn a_body_in_many_chunks_does_not_keep_them() {
    let space: Arc<[u8]> = Arc::new(*b" ");
    let padding = (0..1000).map(move |_| {
        assert!(Arc::strong_count(&space) <= 2, "earlier chunks are still in memory");
        Bytes::from_owner(space.clone())
    });
    let chunks = padding.chain([Bytes::from(PING)]).map(Ok::<_, std::io::Error>);
    let body = Body::from_stream(futures_util::stream::iter(chunks));
    let request = Request::post("/").header("content-type", "application/json").body(body).unwrap();
    let response = tower_service::Service::call(&mut HttpService::new(server()), request).await.unwrap();
    assert!(response.body().contains(r#""result""#), "{response:?}");
}

#[tokio::test]
async fn a_page_is_served_only_if_its_origin_is_listed_or_is_this_loopback_server() {
    let address = start(HttpService::new(server()).allow_origin("https://app.test/").websocket()).await;
    for (origin, host, is_served) in [
        ("https://app.test", "api.test", true),
        ("http://localhost:8", "localhost:8", true),
        ("http://127.0.0.1:8", "127.0.0.1:8", true),
        ("http://[::1]:8", "[::1]:8", true),
        ("http://localhost:9", "localhost:8", false),
        ("http://app.test", "localhost:8", false),
        ("https://app.test.other.test", "localhost:8", false),
        // A site whose name now resolves to the loopback address.
        ("http://other.test:8", "other.test:8", false),
        ("http://localhost.other.test:8", "localhost.other.test:8", false),
        ("null", "localhost:8", false),
        ("", "localhost:8", false),
    ] {
        let response =
            send(address, "POST", &format!("{JSON}Origin: {origin}\r\nHost: {host}\r\n"), PING).await;
        assert_eq!(response.status, if is_served { 200 } else { 403 }, "{origin}");
        let (stream, url) = (TcpStream::connect(address).await.unwrap(), format!("ws://{host}/"));
        let socket = websocket::connect_over(stream, &url, &[("origin", origin)], Limits::default()).await;
        assert_eq!(socket.is_ok(), is_served, "{origin}");
    }
    let open = start(HttpService::new(server()).allow_origin("*")).await;
    assert_eq!(send(open, "POST", &format!("{JSON}Origin: null\r\n"), PING).await.status, 200);
    assert!(websocket::connect(&format!("ws://{open}/"), Limits::default()).await.is_err());
}

#[tokio::test]
async fn each_connection_has_its_own_state() {
    struct Session {
        user: String,
        calls: AtomicUsize,
    }
    let router = Router::<Session>::with_state().on_request::<client::Echo>(|_, context| async move {
        Ok(text(format!("{} {}", context.state.user, context.state.calls.fetch_add(1, Ordering::Relaxed))))
    });
    let service = HttpService::with_state(router, |head| {
        let user =
            head.headers.get("user").and_then(|user| user.to_str().ok()).ok_or(StatusCode::UNAUTHORIZED)?;
        Ok(Session { user: user.to_owned(), calls: AtomicUsize::new(0) })
    });
    let address = start(service.websocket()).await;
    let echo = json!({"id": 1, "method": "echo", "params": text("")}).to_string();
    let url = format!("ws://{address}/");
    for user in ["ann", "bob"] {
        let response = send(address, "POST", &format!("{JSON}User: {user}\r\n"), &echo).await;
        assert_eq!(response.json()["result"]["text"], format!("{user} 0"));
        let stream = TcpStream::connect(address).await.unwrap();
        let (peer, _) =
            websocket::connect_over(stream, &url, &[("user", user)], Limits::default()).await.unwrap();
        for call in 0..2 {
            assert_eq!(peer.call::<client::Echo>(&text("")).await.unwrap(), text(format!("{user} {call}")));
        }
    }
    assert_eq!(post(address, echo).await.status, 401);
    assert!(websocket::connect(&url, Limits::default()).await.unwrap_err().to_string().contains("401"));
}

#[tokio::test(start_paused = true)]
async fn the_peer_fails_at_once_to_send_and_closes_with_the_response() {
    let (keep, mut kept) = mpsc::unbounded_channel();
    let router = Router::new().on_request::<client::Echo>(move |params, context| {
        keep.send(context.peer.clone()).unwrap();
        async move {
            let peer = context.peer;
            assert!(!peer.is_two_way());
            assert!(matches!(peer.notify::<server::Output>(&params).await, Err(Error::ReplyOnly(_))));
            assert!(matches!(peer.start::<server::Ask>(&params), Err(Error::ReplyOnly(_))));
            assert!(matches!(peer.batch().notify::<server::Output>(&params), Err(Error::ReplyOnly(_))));
            assert!(unless_stuck(peer.closed()).await.is_none());
            peer.close().await.unwrap();
            Ok(peer.call::<server::Ask>(&params).await?)
        }
    });
    let reply = answer(router, Limits::default(), r#"{"id":1,"method":"echo","params":{"text":""}}"#).await;
    assert!(reply.unwrap().contains("cannot send `ask` over HTTP"));
    let peer = kept.recv().await.unwrap();
    assert!(matches!(unless_stuck(peer.closed()).await, Some(Closed::Ended)));
    assert!(matches!(peer.call::<server::Ask>(&text("")).await, Err(Error::ReplyOnly(_))));
}

#[tokio::test]
async fn a_client_that_leaves_drops_its_handler() {
    let (keep, mut kept) = mpsc::unbounded_channel();
    let router = Router::new().on_request::<client::Wait>(move |(), _| {
        let (alive, dropped) = tokio::sync::oneshot::channel::<()>();
        keep.send(dropped).unwrap();
        async move {
            let _alive = alive;
            std::future::pending().await
        }
    });
    let stream =
        open(start(HttpService::new(router)).await, "POST", JSON, r#"{"id":1,"method":"wait"}"#).await;
    let dropped = kept.recv().await.unwrap();
    drop(stream);
    assert!(dropped.await.is_err());
}

#[tokio::test(start_paused = true)]
async fn the_fallback_can_answer_later_or_not_at_all() {
    let router = Router::new().fallback(|event, _| async {
        match event {
            Event::Request(request) if request.method() == "later" => {
                tokio::spawn(async { request.reply_raw(Ok(1)) });
            }
            Event::Request(request) => request.dismiss(),
            _ => {}
        }
        std::future::pending().await
    });
    for router in [router.clone(), router.wrap(|call, next| next.run(call))] {
        let answer = |body| answer(router.clone(), Limits::default(), body);
        assert_eq!(
            answer(r#"{"id":1,"method":"later"}"#).await.unwrap(),
            r#"{"jsonrpc":"2.0","id":1,"result":1}"#
        );
        assert_eq!(answer(r#"{"id":1,"method":"never"}"#).await, None);
        assert_eq!(answer(r#"[{"id":1,"method":"never"}]"#).await, None);
    }
}
