//! WebSocket, on sockets that each test opens for itself.

use std::io::{self, ErrorKind};

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::net::{TcpListener, TcpStream};
use wiredrift_rpc::peer::{Closed, Error, Incoming, Limits, Peer};
use wiredrift_rpc::transport::websocket::{self, Handshake};

use crate::support::*;

type Connected = io::Result<(Peer, Incoming)>;

fn admit(handshake: &Handshake) -> bool {
    handshake.path() == "/rpc"
        && handshake.query("token").as_deref() == Some("a b")
        && handshake.header("Origin").is_none_or(|origin| origin == "http://page.test")
}

async fn over_tcp(path: &str, origin: Option<&str>) -> (Connected, Connected) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, limits) = (listener.local_addr().unwrap(), Limits::default());
    let url = format!("ws://{address}{path}");
    let client = async {
        let Some(origin) = origin else { return websocket::connect(&url, limits).await };
        websocket::connect_over(TcpStream::connect(address).await?, &url, &[("origin", origin)], limits).await
    };
    tokio::join!(client, async { websocket::accept(listener.accept().await?.0, limits, admit).await })
}

async fn converse((client, _): (Peer, Incoming), (_, incoming): (Peer, Incoming)) {
    let serving = tokio::spawn(async { server().serve(incoming).await });
    for params in [text("é"), text("x".repeat(3 << 20))] {
        assert_eq!(client.call::<client::Echo>(&params).await.unwrap(), params);
    }
    let waiting = client.start::<client::Wait>(&()).unwrap();
    client.close().await.unwrap();
    assert!(matches!(waiting.await, Err(Error::Closed(Closed::Local))));
    serving.await.unwrap().unwrap();
}

#[tokio::test]
async fn calls_work_over_tcp() {
    for origin in [None, Some("http://page.test")] {
        let (client, server) = over_tcp("/rpc?x&token=a%20b", origin).await;
        converse(client.unwrap(), server.unwrap()).await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn calls_work_over_a_unix_socket() {
    let folder = tempfile::tempdir().unwrap();
    let (path, limits) = (folder.path().join("a socket"), Limits::default());
    let listener = tokio::net::UnixListener::bind(&path).unwrap();
    let server = async { websocket::accept_over(listener.accept().await?.0, limits, |_| true).await };
    let (client, server) = tokio::try_join!(websocket::connect_unix(&path, limits), server).unwrap();
    converse(client, server).await;
}

#[tokio::test]
async fn a_refused_handshake_is_an_error_on_both_sides() {
    for (path, origin) in
        [("/rpc", None), ("/rpc?token=a", None), ("/rpc?token=a+b", Some("http://other.test"))]
    {
        let (client, server) = over_tcp(path, origin).await;
        assert_eq!(server.unwrap_err().kind(), ErrorKind::PermissionDenied);
        assert!(client.unwrap_err().to_string().contains("403"));
    }
}

#[tokio::test]
async fn a_url_that_is_not_ws_is_refused() {
    for url in ["", "ws://", "/path", "not a url"] {
        assert_eq!(
            websocket::connect(url, Limits::default()).await.unwrap_err().kind(),
            ErrorKind::InvalidInput
        );
    }
}

/// A server whose client is the test itself, past the handshake. Its masks are zero.
async fn raw_client(origin: &[u8], limits: Limits) -> (DuplexStream, Connected) {
    let (mut client, server) = tokio::io::duplex(PIPE_BYTES);
    let head = "GET /rpc?token=a+b HTTP/1.1\r\nHost: test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
                Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nOrigin: ";
    client.write_all(&[head.as_bytes(), origin, b"\r\n\r\n"].concat()).await.unwrap();
    (client, websocket::accept_over(server, limits, admit).await)
}

#[tokio::test(start_paused = true)]
async fn an_origin_that_is_not_text_does_not_pass_as_absent() {
    assert!(raw_client(b"http://\xff", Limits::default()).await.1.is_err());
}

#[tokio::test(start_paused = true)]
async fn an_oversized_message_is_refused_by_its_header() {
    let (mut client, server) = raw_client(b"http://page.test", Limits::default()).await;
    let (peer, _) = server.unwrap();
    client.write_all(&[&[0x81, 0xff][..], &(1_u64 << 40).to_be_bytes(), &[0; 4]].concat()).await.unwrap();
    assert!(matches!(peer.closed().await, Closed::FrameTooLarge { limit } if limit == 128 << 20));
    let mut output = Vec::new();
    client.read_to_end(&mut output).await.unwrap();
    assert!(String::from_utf8_lossy(&output).contains("larger than the limit"));
}

#[tokio::test(start_paused = true)]
async fn fragments_are_joined_around_a_ping() {
    let (mut client, server) = raw_client(b"http://page.test", Limits::default()).await;
    let (_, mut incoming) = server.unwrap();
    for (kind, payload) in [(0x01, &b"{\"method\""[..]), (0x89, b"hi"), (0x80, b":\n\"m\"}")] {
        client.write_all(&[&[kind, 0x80 | payload.len() as u8, 0, 0, 0, 0], payload].concat()).await.unwrap();
    }
    assert_eq!(notification(&mut incoming).await.method(), "m");
    let mut output = Vec::new();
    unless_stuck(client.read_to_end(&mut output)).await;
    assert!(output.ends_with(b"\x8a\x02hi"), "no pong");
    drop(client);
    assert!(matches!(incoming.peer().closed().await, Closed::WebSocket { code: 1006, .. }));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_says_nothing_times_out() {
    let (_client, server) = tokio::io::duplex(PIPE_BYTES);
    let error = websocket::accept_over(server, Limits::default(), admit).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TimedOut);
}
