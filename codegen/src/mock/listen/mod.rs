//! Serves WebSocket and HTTP on one loopback address, at any path.

mod http;
mod loopback;
mod mailbox;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use axum::extract::{FromRequestParts, Request, State, WebSocketUpgrade};
use axum::http::header::UPGRADE;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;

use self::http::HttpSessions;
pub use self::loopback::parse_address;
use super::{Mock, Session, TICK, log};
use crate::read::recording::LARGEST_FRAME;
use crate::{Error, Result};

/// Serves until the process ends. `ready` is told the address once clients can connect.
pub fn serve(
    mock: &'static Mock<'static>,
    address: SocketAddr,
    ready: impl FnOnce(SocketAddr),
) -> Result<()> {
    let serving = async {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        ready(listener.local_addr()?);
        // A reply and the notifications after it are separate writes, which Nagle's algorithm would delay.
        let listener =
            tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| _ = stream.set_nodelay(true));
        let sessions = Arc::new(HttpSessions::new(mock));
        if mock.is_replay() {
            tokio::spawn(Arc::clone(&sessions).keep_ticking());
        }
        axum::serve(listener, axum::Router::new().fallback(respond).with_state(sessions)).await
    };
    // One thread, which has the deep stack that the matcher needs.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.and_then(|runtime| runtime.block_on(serving)).map_err(|error| {
        Error::new(format!("cannot listen on {address}: {error}"))
            .help("choose another port, or 0 for any free one")
    })
}

async fn respond(State(sessions): State<Arc<HttpSessions>>, request: Request) -> Response {
    let (mut head, body) = request.into_parts();
    if let Err(why) = loopback::admit(&head.headers) {
        log("warning", &why);
        return http::refusal(StatusCode::FORBIDDEN, &why);
    }
    let mut response = if head.method == Method::OPTIONS {
        StatusCode::NO_CONTENT.into_response()
    } else if head.method == Method::GET && head.headers.contains_key(UPGRADE) {
        let mock = sessions.mock;
        let upgrade = WebSocketUpgrade::from_request_parts(&mut head, &()).await;
        let limited =
            upgrade.map(|upgrade| upgrade.max_frame_size(LARGEST_FRAME).max_message_size(LARGEST_FRAME));
        limited.map(|upgrade| upgrade.on_upgrade(move |socket| converse(mock, socket))).into_response()
    } else {
        sessions.respond(&head, body).await
    };
    loopback::allow_page(&head.headers, response.headers_mut());
    response
}

/// Each WebSocket is a session of its own.
async fn converse(mock: &'static Mock<'static>, mut socket: WebSocket) {
    let (mut session, mut ticks) = (Session::new(mock), tokio::time::interval(TICK));
    'open: loop {
        for output in session.outputs() {
            if socket.send(Message::text(output.text)).await.is_err() {
                break 'open;
            }
        }
        if session.is_over() {
            break;
        }
        tokio::select! {
            message = socket.recv() => match message {
                Some(Ok(data @ (Message::Text(_) | Message::Binary(_)))) => _ = session.receive(Ok(&data.into_data())),
                // The answer to a ping or a close goes out with the next read.
                Some(Ok(_)) => {}
                Some(Err(_)) | None => break,
            },
            _ = ticks.tick(), if mock.is_replay() => session.tick(),
        }
    }
    let (code, reason) = match session.end() {
        true => (close_code::NORMAL, ""),
        false => (close_code::POLICY, "the client departs from the recording; the mock's log says where"),
    };
    // The client may have gone already.
    _ = socket.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
}
