//! One frame a message, on a WebSocket that axum has upgraded.

use std::io;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};

use super::socket::{self, Content, READ_BYTES};
use crate::peer::{Closed, Incoming, Limits, Peer};

/// Makes a link of the socket that `on_upgrade` gives.
///
/// axum checks no `Origin` header, so any web page can connect unless your handler refuses it, as
/// [`HttpService::admit`](super::http::HttpService::admit) does.
pub fn upgraded(socket: WebSocket, limits: Limits) -> (Peer, Incoming) {
    socket::start(socket, None, limits)
}

/// Makes axum refuse a message over [`Limits::frame_bytes`] before it is buffered. Without this, axum's own
/// limits apply first.
pub fn limited<F>(upgrade: WebSocketUpgrade<F>, limits: Limits) -> WebSocketUpgrade<F> {
    upgrade
        .read_buffer_size(READ_BYTES)
        .max_frame_size(limits.frame_bytes)
        .max_message_size(limits.frame_bytes)
}

impl socket::Message for Message {
    type Error = axum::Error;

    fn text(text: String) -> Self {
        Self::text(text)
    }

    fn close(code: u16) -> Self {
        Self::Close(Some(CloseFrame { code, reason: "".into() }))
    }

    fn content(self) -> Content {
        match self {
            Self::Text(_) | Self::Binary(_) => Content::Data(self.into_data()),
            Self::Close(frame) => Content::Close(frame.map(|frame| (frame.code, frame.reason.to_string()))),
            Self::Ping(_) | Self::Pong(_) => Content::Control,
        }
    }

    /// axum hides which release of tungstenite it uses, so only the text tells its errors apart. One that is
    /// not recognized is still an error.
    fn closed(error: axum::Error, limits: Limits) -> Closed {
        let (text, error) = (error.to_string(), error.into_inner());
        if text.contains("without closing handshake") {
            socket::cut_off()
        } else if text.contains("Message too long") {
            Closed::FrameTooLarge { limit: limits.frame_bytes }
        } else {
            let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
            io::Error::new(cause.map_or(io::ErrorKind::InvalidData, io::Error::kind), error).into()
        }
    }
}
