//! An open WebSocket, from our handshake and from axum's, with a client that is plain tungstenite.

use axum::extract::WebSocketUpgrade;
use futures_util::{SinkExt, StreamExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use wiredrift_rpc::peer::{Closed, Error, Incoming, Limits};
use wiredrift_rpc::transport::{self, websocket};

use crate::http::listen;
use crate::support::*;

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

async fn connections() -> Vec<(Socket, Incoming)> {
    let limits = Limits { frame_bytes: 1000, ..Limits::default() };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    let accept = async { websocket::accept(listener.accept().await.unwrap().0, limits, |_| true).await };
    let (client, server) = tokio::join!(tokio_tungstenite::connect_async(url), accept);
    let mut connections = vec![(client.unwrap().0, server.unwrap().1)];

    for is_limited in [true, false] {
        let (keep, mut kept) = mpsc::unbounded_channel();
        let handler = move |upgrade: WebSocketUpgrade| async move {
            let upgrade = if is_limited { transport::axum::limited(upgrade, limits) } else { upgrade };
            upgrade.on_upgrade(async move |socket| {
                keep.send(transport::axum::upgraded(socket, limits).1).unwrap()
            })
        };
        let address = listen(axum::Router::new().route("/", axum::routing::get(handler))).await;
        let client = tokio_tungstenite::connect_async(format!("ws://{address}")).await.unwrap().0;
        connections.push((client, kept.recv().await.unwrap()));
    }
    connections
}

fn close(code: u16, reason: &str) -> Option<CloseFrame> {
    Some(CloseFrame { code: code.into(), reason: reason.into() })
}

async fn close_code(client: &mut Socket) -> Option<u16> {
    loop {
        if let Message::Close(frame) = client.next().await.unwrap().unwrap() {
            return frame.map(|frame| frame.code.into());
        }
    }
}

#[tokio::test]
async fn an_orderly_close_is_no_error() {
    for frame in [None, close(1000, "done"), close(1001, "")] {
        for (mut client, incoming) in connections().await {
            client.close(frame.clone()).await.unwrap();
            server().serve(incoming).await.unwrap();
            assert_eq!(close_code(&mut client).await, frame.as_ref().map(|frame| frame.code.into()));
        }
    }
}

#[tokio::test]
async fn any_other_close_is_an_error_with_its_code_and_reason() {
    for (mut client, incoming) in connections().await {
        let call = incoming.peer().start::<server::Ask>(&text("")).unwrap();
        // Its reply is queued after the close has arrived, and cannot be written.
        client.feed(Message::text(r#"{"id":1,"method":"ping"}"#)).await.unwrap();
        client.close(close(4401, "token\nexpired")).await.unwrap();
        let error = server().serve(incoming).await.unwrap_err();
        assert_eq!(error.to_string(), r"the WebSocket closed with code 4401: token\nexpired");
        let Err(Error::Closed(Closed::WebSocket { code, reason })) = call.await else { panic!() };
        assert_eq!((code, &*reason), (4401, "token\nexpired"));
    }
}

#[tokio::test]
async fn a_connection_that_just_ends_has_the_code_1006() {
    for (client, incoming) in connections().await {
        drop(client);
        assert!(matches!(server().serve(incoming).await, Err(Closed::WebSocket { code: 1006, .. })));
    }
}

#[tokio::test]
async fn this_side_closes_with_a_code_that_says_why() {
    for (mut client, incoming) in connections().await {
        incoming.peer().close().await.unwrap();
        assert_eq!(close_code(&mut client).await, Some(1000));
    }
    for (mut client, incoming) in connections().await {
        client.send(Message::text(" ".repeat(1001))).await.unwrap();
        assert!(matches!(server().serve(incoming).await, Err(Closed::FrameTooLarge { limit: 1000 })));
        assert_eq!(close_code(&mut client).await, Some(1009));
    }
}

#[tokio::test]
async fn an_id_keeps_its_digits() {
    for (mut client, incoming) in connections().await {
        serve(server(), incoming);
        for id in IDS {
            client.send(Message::text(format!(r#"{{"id":{id},"method":"ping"}}"#))).await.unwrap();
            let reply = client.next().await.unwrap().unwrap();
            assert_eq!(reply.to_text().unwrap(), format!(r#"{{"jsonrpc":"2.0","id":{id},"result":null}}"#));
        }
    }
}
