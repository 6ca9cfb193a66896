//! One frame a WebSocket message, over TCP, a Unix socket or any stream.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::error::{CapacityError, ProtocolError};
use tokio_tungstenite::tungstenite::handshake::server::{ErrorResponse, Request};
use tokio_tungstenite::tungstenite::http::{StatusCode, Uri};
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Error, Message};

use super::metered;
use super::socket::{self, Content, READ_BYTES};
use crate::peer::{Closed, Incoming, Limits, Peer};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// The HTTP request with which a client asks to connect.
#[derive(Debug)]
pub struct Handshake<'a>(&'a Request);

impl Handshake<'_> {
    /// The path of the URL.
    pub fn path(&self) -> &str {
        self.0.uri().path()
    }

    /// The first value of a parameter in the URL's query, decoded.
    pub fn query(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut pairs = form_urlencoded::parse(self.0.uri().query()?.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// The first value of a header. One that is not ASCII is given as `"\u{fffd}"`, never as absent.
    pub fn header(&self, name: &str) -> Option<&str> {
        Some(self.0.headers().get(name)?.to_str().unwrap_or("\u{fffd}"))
    }
}

/// Connects to a `ws://` URL. No `Origin` header is sent.
pub async fn connect(url: &str, limits: Limits) -> io::Result<(Peer, Incoming)> {
    let uri = parse_url(url)?;
    let (Some("ws"), Some(host)) = (uri.scheme_str(), uri.host()) else {
        let message =
            "expected a URL that starts with ws://; for wss://, pass a TLS stream to `connect_over`";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    };
    let address = format!("{host}:{}", uri.port_u16().unwrap_or(80));
    let stream = TcpStream::connect(&address).await.map_err(|error| cannot_connect(&address, &error))?;
    stream.set_nodelay(true)?;
    connect_over(stream, url, &[], limits).await
}

/// Connects to a server that speaks WebSocket on the Unix socket at `path`.
#[cfg(unix)]
pub async fn connect_unix(path: impl AsRef<std::path::Path>, limits: Limits) -> io::Result<(Peer, Incoming)> {
    let path = path.as_ref();
    let stream = tokio::net::UnixStream::connect(path)
        .await
        .map_err(|error| cannot_connect(path.display(), &error))?;
    connect_over(stream, "ws://localhost/", &[], limits).await
}

/// Does a client's handshake on an open stream, with extra `headers` such as `Authorization`.
pub async fn connect_over(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    url: &str,
    headers: &[(&str, &str)],
    limits: Limits,
) -> io::Result<(Peer, Incoming)> {
    let request = ClientRequestBuilder::new(parse_url(url)?);
    let request = headers.iter().fold(request, |request, &(name, value)| request.with_header(name, value));
    let written = Arc::default();
    let stream = metered(stream, Arc::clone(&written));
    let (socket, _) =
        handshake(tokio_tungstenite::client_async_with_config(request, stream, config(limits))).await?;
    Ok(socket::start(socket, Some(written), limits))
}

/// Does a server's handshake on a connection that a listener has accepted. If `admit` gives false, the
/// client gets status 403 and the error is [`PermissionDenied`](io::ErrorKind::PermissionDenied).
///
/// Any web page can connect to a loopback port, so check a token and the `Origin` header. A client has ten
/// seconds for the handshake: call this on the connection's own task.
pub async fn accept(
    stream: TcpStream,
    limits: Limits,
    admit: impl FnOnce(&Handshake) -> bool + Unpin,
) -> io::Result<(Peer, Incoming)> {
    stream.set_nodelay(true)?;
    accept_over(stream, limits, admit).await
}

/// [`accept`] on any stream, such as a Unix socket or TLS.
pub async fn accept_over(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    limits: Limits,
    admit: impl FnOnce(&Handshake) -> bool + Unpin,
) -> io::Result<(Peer, Incoming)> {
    let check = |request: &Request, response| {
        if admit(&Handshake(request)) {
            return Ok(response);
        }
        let mut refusal = ErrorResponse::new(None);
        *refusal.status_mut() = StatusCode::FORBIDDEN;
        Err(refusal)
    };
    let written = Arc::default();
    let stream = metered(stream, Arc::clone(&written));
    let socket =
        handshake(tokio_tungstenite::accept_hdr_async_with_config(stream, check, config(limits))).await?;
    Ok(socket::start(socket, Some(written), limits))
}

// The URL may hold a token, so no error repeats it.
fn parse_url(url: &str) -> io::Result<Uri> {
    url.parse().map_err(|error| {
        io::Error::new(io::ErrorKind::InvalidInput, format!("invalid WebSocket URL: {error}"))
    })
}

fn cannot_connect(address: impl std::fmt::Display, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot connect to {address}: {error}"))
}

fn config(limits: Limits) -> Option<WebSocketConfig> {
    let limit = Some(limits.frame_bytes);
    Some(
        WebSocketConfig::default().read_buffer_size(READ_BYTES).max_frame_size(limit).max_message_size(limit),
    )
}

async fn handshake<T>(handshake: impl Future<Output = Result<T, Error>>) -> io::Result<T> {
    let failed = |kind, cause: &dyn std::fmt::Display| {
        io::Error::new(kind, format!("WebSocket handshake failed: {cause}"))
    };
    let outcome = tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake).await;
    outcome.map_err(|_| failed(io::ErrorKind::TimedOut, &"no answer in time"))?.map_err(
        |error| match &error {
            Error::Http(response)
                if matches!(response.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) =>
            {
                failed(io::ErrorKind::PermissionDenied, &error)
            }
            Error::Io(cause) => failed(cause.kind(), cause),
            _ => failed(io::ErrorKind::InvalidData, &error),
        },
    )
}

impl socket::Message for Message {
    type Error = Error;

    fn text(text: String) -> Self {
        Self::text(text)
    }

    fn close(code: u16) -> Self {
        Self::Close(Some(CloseFrame { code: code.into(), reason: "".into() }))
    }

    fn content(self) -> Content {
        match self {
            Self::Text(_) | Self::Binary(_) => Content::Data(self.into_data()),
            Self::Close(frame) => {
                Content::Close(frame.map(|frame| (frame.code.into(), frame.reason.to_string())))
            }
            _ => Content::Control,
        }
    }

    fn closed(error: Error, _: Limits) -> Closed {
        match error {
            Error::ConnectionClosed | Error::AlreadyClosed => Closed::Ended,
            Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => socket::cut_off(),
            Error::Capacity(CapacityError::MessageTooLong { max_size, .. }) => {
                Closed::FrameTooLarge { limit: max_size }
            }
            Error::Io(error) => error.into(),
            error => io::Error::new(io::ErrorKind::InvalidData, error).into(),
        }
    }
}
