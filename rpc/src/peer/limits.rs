use std::time::Duration;

const MIB: usize = 1 << 20;

/// The bounds of one connection.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The largest frame, 128 MiB by default. A larger one is not sent. One that arrives is skipped with an
    /// error, or closes the link: over WebSocket, after a `Content-Length` header, or if it may be the reply to
    /// any pending call.
    pub frame_bytes: usize,
    /// How much may wait in each direction before its sender is made to wait, 1 MiB by default.
    pub queue_bytes: usize,
    /// How far a queue may grow when waiting is not possible, 64 MiB by default: for methods that send at
    /// once, and for incoming frames that come before a reply that this side needs.
    pub backlog_bytes: usize,
    /// How many requests may be unanswered in each direction, and how long a batch may be; 1024 by default.
    pub in_flight: usize,
    /// Closes the link when the other side has read nothing for this long while output waits. Off by default.
    pub write_timeout: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            frame_bytes: 128 * MIB,
            queue_bytes: MIB,
            backlog_bytes: 64 * MIB,
            in_flight: 1024,
            write_timeout: None,
        }
    }
}
