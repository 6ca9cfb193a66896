//! The HTTP client with plain JSON-RPC, against `HttpService` and a server that the test plays.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderMap, Response};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use wiredrift_rpc::peer::{Closed, Error, Event, Limits, Peer};
use wiredrift_rpc::transport::http::HttpService;
use wiredrift_rpc::transport::http_client::{self, Endpoint, HttpError};

use crate::http::listen;
use crate::support::*;

/// A request that waits for the test to answer it.
pub struct Seen {
    pub verb: String,
    pub path: String,
    pub headers: HeaderMap,
    pub frame: Value,
    pub response: oneshot::Sender<Response<Body>>,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// Starts the response. Its body goes on until the sender is dropped.
    pub fn start(self, status: u16, headers: &[(&str, &str)]) -> mpsc::UnboundedSender<Vec<u8>> {
        let (sender, mut pieces) = mpsc::unbounded_channel();
        let pieces =
            futures_util::stream::poll_fn(move |cx| pieces.poll_recv(cx).map(|p| p.map(Ok::<_, Infallible>)));
        let head = headers.iter().fold(Response::builder(), |head, (name, value)| head.header(*name, *value));
        _ = self.response.send(head.status(status).body(Body::from_stream(pieces)).unwrap());
        sender
    }

    pub fn answer(self, status: u16, body: impl ToString) {
        _ = self.start(status, &[]).send(body.to_string().into());
    }

    pub fn reply(self, result: Value) {
        let id = self.frame["id"].clone();
        self.answer(200, json!({"id": id, "result": result}));
    }
}

pub struct Played(mpsc::UnboundedReceiver<Seen>);

impl Played {
    pub async fn start() -> (String, Self) {
        let (sender, requests) = mpsc::unbounded_channel();
        let handler = async move |request: Request| {
            let ((head, body), (response, answer)) = (request.into_parts(), oneshot::channel());
            let frame =
                serde_json::from_slice(&to_bytes(body, usize::MAX).await.unwrap()).unwrap_or_default();
            let (verb, path) = (head.method.to_string(), head.uri.to_string());
            _ = sender.send(Seen { verb, path, headers: head.headers, frame, response });
            answer.await.unwrap_or_default()
        };
        (format!("http://{}/", listen(axum::Router::new().fallback(handler)).await), Self(requests))
    }

    pub async fn next(&mut self) -> Seen {
        self.0.recv().await.unwrap()
    }

    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }
}

pub fn call(peer: &Peer) -> JoinHandle<Result<Value, Error>> {
    let peer = peer.clone();
    tokio::spawn(async move { peer.call_raw("work", &()).await })
}

pub fn http_error<T: std::fmt::Debug>(outcome: Result<T, Error>) -> Arc<HttpError> {
    match outcome {
        Err(Error::Http(error)) => error,
        other => panic!("expected an HTTP error, got {other:?}"),
    }
}

#[tokio::test]
async fn calls_and_batches_reach_our_own_service() {
    let address = listen(axum::Router::new().route_service("/", HttpService::new(server()))).await;
    let (peer, mut incoming) = http_client::connect(&format!("http://{address}"), Limits::default()).unwrap();
    assert_eq!(peer.call::<client::Echo>(&text("é")).await.unwrap(), text("é"));
    let mut batch = peer.batch();
    let (echo, unknown) =
        (batch.call::<client::Echo>(&text(1)).unwrap(), batch.call::<client::Counts>(&()).unwrap());
    batch.notify::<client::Cancel>(&(9.into(),)).unwrap();
    batch.send().await.unwrap();
    assert_eq!(echo.await.unwrap(), text(1));
    assert!(matches!(unknown.await, Err(Error::Remote(error)) if error.code == -32601));

    let waiting = peer.start::<client::Wait>(&()).unwrap();
    peer.close().await.unwrap();
    assert!(matches!(waiting.await, Err(Error::Closed(Closed::Local))));
    assert!(incoming.next().await.is_none());
}

#[tokio::test]
async fn each_request_has_the_headers_which_may_be_computed_for_it() {
    let ((url, mut server), count) = (Played::start().await, AtomicUsize::new(0));
    let endpoint = Endpoint::new(url).header("X-Fixed", "a").headers_with(move || {
        let count = count.fetch_add(1, Ordering::Relaxed);
        async move {
            let token = (count != 1)
                .then_some((http_client::header::AUTHORIZATION, count.into()))
                .ok_or("no token")?;
            Ok(HeaderMap::from_iter([token]))
        }
    });
    let (peer, _) = endpoint.connect(Limits::default()).unwrap();
    for expected in ["0", "2"] {
        let (call, seen) = (call(&peer), server.next().await);
        let headers = ["x-fixed", "authorization", "content-type"].map(|name| seen.header(name).unwrap());
        assert_eq!(headers, ["a", expected, "application/json"]);
        seen.reply(json!(1));
        assert_eq!(call.await.unwrap().unwrap(), 1);
        if expected == "0" {
            assert!(http_error(peer.call_raw("work", &()).await).to_string().ends_with("no token"));
        }
    }
}

#[tokio::test]
async fn a_request_that_fails_takes_only_its_own_call_with_it() {
    let (url, mut server) = Played::start().await;
    let (peer, _) = http_client::connect(&url, Limits { frame_bytes: 1000, ..Limits::default() }).unwrap();
    let (slow, slow_seen) = (call(&peer), server.next().await);
    let error = json!({"code": 7, "message": "no"});
    for (status, body, words) in [
        (503, "later".into(), "the server refused the request"),
        (401, json!({"id": null, "error": error}).to_string(), "the server refused the request: no"),
        (200, "<html>".into(), "the response has no reply to the call"),
        (204, String::new(), "the response has no reply to the call"),
        (200, json!({"id": "other", "result": 1}).to_string(), "the response has no reply to the call"),
    ] {
        let call = call(&peer);
        server.next().await.answer(status, &body);
        let error = http_error(call.await.unwrap());
        assert_eq!(error.to_string(), format!("{words} (HTTP status {status})"));
        assert_eq!((error.status.unwrap().as_u16(), error.body.as_ref()), (status, Some(&body)));
    }
    for (status, has_id) in [(200, false), (500, true)] {
        let (call, seen) = (call(&peer), server.next().await);
        let id = has_id.then(|| seen.frame["id"].clone());
        seen.answer(status, json!({"id": id, "error": error}));
        assert!(matches!(call.await.unwrap(), Err(Error::Remote(error)) if error.code == 7));
    }
    let endless = call(&peer);
    let body = server.next().await.start(200, &[("retry-after", "7")]);
    body.send(vec![b' '; 1001]).unwrap();
    let error = http_error(endless.await.unwrap());
    assert!(error.to_string().contains("limit of 1000 bytes") && error.headers["retry-after"] == "7");

    slow_seen.reply(json!(1));
    assert_eq!(slow.await.unwrap().unwrap(), 1);
    assert!(server.is_idle(), "a bad response is never answered");
}

#[tokio::test]
async fn an_error_says_what_to_do_and_names_no_secret() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    for (scheme, words) in [("http", "the HTTP request failed: "), ("https", "needs a TLS library")] {
        let (peer, _) =
            http_client::connect(&format!("{scheme}://{address}/secret"), Limits::default()).unwrap();
        let error = http_error(peer.call_raw("work", &()).await);
        assert!(error.to_string().contains(words) && !format!("{error:?}").contains("secret"), "{error:?}");
    }
    let url = format!("http://{address}");
    for endpoint in
        [Endpoint::new("secret"), Endpoint::new("ws://secret"), Endpoint::new(url).header("a", "secret\n")]
    {
        assert!(!endpoint.connect(Limits::default()).unwrap_err().to_string().contains("secret"));
    }
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_origin() {
    let ((url, mut server), (elsewhere, other)) = (Played::start().await, Played::start().await);
    let endpoint = Endpoint::new(url).header("x-api-key", "secret");
    let endpoint = endpoint.configure(|builder| builder.redirect(reqwest::redirect::Policy::limited(9)));
    let (peer, _) = endpoint.connect(Limits::default()).unwrap();
    let refused = [301, 302, 303, 307, 308].map(|status| (status, elsewhere.as_str()));
    for (status, location) in refused.into_iter().chain([(302, "/moved")]) {
        let call = call(&peer);
        server.next().await.start(status, &[("location", location)]);
        assert_eq!(http_error(call.await.unwrap()).status.unwrap(), status);
    }
    assert!(other.is_idle());

    let call = call(&peer);
    server.next().await.start(307, &[("location", "/moved")]);
    let seen = server.next().await;
    assert_eq!((&*seen.path, seen.header("x-api-key")), ("/moved", Some("secret")));
    seen.reply(json!(1));
    assert_eq!(call.await.unwrap().unwrap(), 1);
}

#[tokio::test]
async fn dropping_a_call_ends_its_request_and_closing_lets_a_notification_arrive() {
    let (url, mut server) = Played::start().await;
    let (peer, mut incoming) = http_client::connect(&url, Limits::default()).unwrap();
    let (call, mut seen) = (peer.start::<client::Wait>(&()).unwrap(), server.next().await);
    drop(call);
    seen.response.closed().await;

    peer.notify_raw("last", &()).await.unwrap();
    let (closed, ()) = tokio::join!(peer.close(), async { server.next().await.answer(500, "") });
    closed.unwrap();
    let expected = "`last` was not delivered: the server refused the request (HTTP status 500)";
    assert!(matches!(incoming.next().await, Some(Event::Fault(fault)) if fault == expected));
}
