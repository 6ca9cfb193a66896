//! A command's output. It is read no faster than the host takes it, so a slow host slows the command.

use std::io;
use std::mem::MaybeUninit;

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::net::unix::pipe::Receiver;
use tokio::sync::SetOnce;
use wiredrift_protocol::sidecar::ExecOutputEvent;
use wiredrift_rpc::Notification;
use wiredrift_rpc::peer::Peer;

const CHUNK_BYTES: usize = 32 << 10;

/// More than a terminal can buffer beyond what `FIONREAD` reports.
const TERMINAL_BYTES: usize = 1 << 20;

/// Sends all that `stream` gives as events of the kind `M`.
pub async fn forward<M>(stream: Option<Receiver>, exec_id: &str, host: &Peer, ended: &SetOnce<()>)
where
    M: Notification<Params = ExecOutputEvent>,
{
    let Some(stream) = stream else { return };
    let send = async |chunk_base64| {
        let _ = host.notify::<M>(&ExecOutputEvent { exec_id: exec_id.to_owned(), chunk_base64 }).await;
    };
    loop {
        tokio::select! {
            biased;
            _ = ended.wait() => break,
            _ = stream.readable() => {}
        }
        match stream.try_io(|| read(&stream)) {
            Ok(Some(chunk)) => send(chunk).await,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            // A terminal ends with an error.
            Ok(None) | Err(_) => return,
        }
    }
    // All that the command wrote is now in the stream. Its end may never come, though, if a process
    // outside the command has it open, and that process may even keep writing.
    let mut budget = rustix::io::ioctl_fionread(&stream).unwrap_or(0) as usize + TERMINAL_BYTES;
    while budget > 0
        && let Ok(Some(chunk)) = read(&stream)
    {
        budget = budget.saturating_sub(base64::decoded_len_estimate(chunk.len()));
        send(chunk).await;
    }
}

/// The bytes available in `stream`, in Base64, or `None` at its end. It never waits, so no buffer is kept.
fn read(stream: &Receiver) -> io::Result<Option<String>> {
    let mut buffer = [MaybeUninit::uninit(); CHUNK_BYTES];
    let (bytes, _) = rustix::io::read(stream, &mut buffer)?;
    Ok((!bytes.is_empty()).then(|| BASE64_STANDARD.encode(bytes)))
}
