//! One frame a WebSocket message, over TCP, a Unix socket or any stream.

use std::borrow::Cow;
use std::future::ready;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::{CapacityError, ProtocolError};
use tokio_tungstenite::tungstenite::handshake::server::{ErrorResponse, Request};
use tokio_tungstenite::tungstenite::http::{StatusCode, Uri};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Error, Message};

use super::metered;
use crate::peer::link::{self, Halves, Input};
use crate::peer::{Closed, Incoming, Limits, Peer};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// tungstenite zeroes this much before each read, so its default of 128 KiB slows small messages.
const READ_BYTES: usize = 16 * 1024;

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
    Ok(start(socket, written, limits))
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
    Ok(start(socket, written, limits))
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

fn start<S>(socket: WebSocketStream<S>, written: Arc<AtomicU64>, limits: Limits) -> (Peer, Incoming)
where
    S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
{
    let (output, input) = socket.split();
    let input = input.filter_map(|message| {
        ready(match message {
            Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                Some(Ok(Input::Frame(message.into_data())))
            }
            Ok(_) => None,
            Err(error) => Some(Err(closed(error))),
        })
    });
    let output = output.sink_map_err(closed).with(|frame: String| ready(Ok(Message::text(frame))));
    link::start(Halves { input, output, written, half_closes: false }, limits)
}

fn closed(error: Error) -> Closed {
    match error {
        Error::ConnectionClosed
        | Error::AlreadyClosed
        | Error::Protocol(ProtocolError::ResetWithoutClosingHandshake | ProtocolError::SendAfterClosing) => {
            Closed::Ended
        }
        Error::Capacity(CapacityError::MessageTooLong { max_size, .. }) => {
            Closed::FrameTooLarge { limit: max_size }
        }
        Error::Io(error) => error.into(),
        error => io::Error::new(io::ErrorKind::InvalidData, error).into(),
    }
}
