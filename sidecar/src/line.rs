//! One JSON value a line: how the sidecar talks to its keepers and wrappers.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

/// Room for the longest arguments that a kernel takes, with every byte escaped.
const MAX_LINE: u64 = 48 << 20;

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

pub async fn read<T: DeserializeOwned>(from: impl AsyncBufRead + Unpin) -> io::Result<T> {
    let mut line = Vec::new();
    from.take(MAX_LINE).read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}

/// Reads one message, outside a runtime.
pub fn read_blocking<T: DeserializeOwned>(from: &mut impl io::BufRead) -> io::Result<T> {
    let mut line = Vec::new();
    from.read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}
