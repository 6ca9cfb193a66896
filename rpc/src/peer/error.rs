use std::io;
use std::sync::Arc;

use crate::{ErrorObject, RequestId};

/// Why a call or a notification failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The other side answered with an error.
    #[error(transparent)]
    Remote(ErrorObject),
    /// The other side answered with something that is neither the method's result nor an error.
    #[error("{0}")]
    InvalidReply(String),
    /// The link closed first.
    #[error(transparent)]
    Closed(#[from] Closed),
    /// No reply came in time.
    #[error("no reply came in time")]
    Timeout,
    /// A method that never waits, such as `start`, found the queue full: see [`Limits`](super::Limits).
    #[error("too many calls or bytes wait for the other side; try again later, or raise the limits")]
    Full,
    /// The reply cannot be reached, because the events before it are not being read.
    #[error("the reply is behind too many unread events; keep reading `Incoming` during a call, or drop it")]
    Backlog,
    /// A pending call has this id.
    #[error("a pending call already has the id {0}")]
    IdInUse(RequestId),
    /// The params cannot be written as JSON, or are larger than a frame may be.
    #[error("{0}")]
    Unsendable(String),
    /// The method of this name was sent on the peer of a call that came over HTTP.
    #[error("cannot send `{0}` over HTTP, which carries only the reply; connect over WebSocket")]
    ReplyOnly(String),
    /// The call's HTTP request brought no reply. The link stays open.
    #[cfg(feature = "http-client")]
    #[error(transparent)]
    Http(Arc<crate::transport::http_client::HttpError>),
}

/// Lets a handler use `?` on a call of its own.
impl From<Error> for ErrorObject {
    fn from(error: Error) -> Self {
        Self::internal(error)
    }
}

/// Why a link closed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Closed {
    /// The other side ended its output. On a stream of lines it may still be reading.
    #[error("the other side closed the link")]
    Ended,
    /// This side closed the link, or dropped every handle to it.
    #[error("this side closed the link")]
    Local,
    /// The other side sent a frame over [`Limits::frame_bytes`](super::Limits::frame_bytes).
    #[error("a frame is larger than the limit of {limit} bytes")]
    FrameTooLarge {
        /// The limit, in bytes.
        limit: usize,
    },
    /// The other side's bytes are not in this link's [`Framing`](crate::Framing). The text says what they are.
    #[error("the other side sent {0}")]
    Framing(String),
    /// The other side read nothing for [`Limits::write_timeout`](super::Limits::write_timeout).
    #[error("the other side stopped reading")]
    Stalled,
    /// A WebSocket closed with a code other than 1000 (normal) or 1001 (going away).
    #[error("the WebSocket closed with code {code}{}{}", if reason.is_empty() { "" } else { ": " }, reason.escape_debug())]
    WebSocket {
        /// The close code. It is 1006 if the connection ended with no close frame.
        code: u16,
        /// The reason that the other side gave, which may be empty.
        reason: String,
    },
    /// The transport failed.
    #[error("the link failed: {0}")]
    Io(Arc<io::Error>),
}

impl From<io::Error> for Closed {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}
