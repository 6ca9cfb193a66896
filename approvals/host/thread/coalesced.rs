//! Output for the clients that set `coalesceOutput`. A browser cannot slow its server, so without this a flood
//! would fill its memory, and the end of the turn would queue behind it.

use std::time::Duration;

use tokio::time::Instant;
use wiredrift_protocol::v2::CommandExecutionOutputDeltaNotification as Delta;

use super::tail::Tail;

const INTERVAL: Duration = Duration::from_millis(100);
const DELTA_BYTES: usize = 128 << 10;

/// The deltas of one item that wait to be sent as one.
pub struct Coalesced {
    pub due: Instant,
    first: Delta,
    tail: Tail,
}

impl Coalesced {
    pub fn new(first: &Delta) -> Self {
        Self { due: Instant::now() + INTERVAL, first: first.clone(), tail: Tail::new(DELTA_BYTES) }
    }

    pub fn push(&mut self, text: &str) {
        self.tail.push(text);
    }

    pub fn into_delta(self) -> Delta {
        let (kept, omitted) = self.tail.kept();
        Delta { delta: kept.to_owned(), omitted_lines: omitted.map(|omitted| omitted.lines), ..self.first }
    }
}
