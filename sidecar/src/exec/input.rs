//! A command's input: chunks are written in order, and each is acknowledged once it is written.

use std::io;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe::Sender;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SetOnce, mpsc};
use wiredrift_protocol::sidecar::client::ExecStdin;
use wiredrift_protocol::sidecar::{EmptyResponse, ExecStdinParams};
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::IncomingRequest;

use super::not_accepted;

/// Control-D.
const END_OF_FILE: u8 = 4;

const ENDED: &str = "the command has ended";

/// Takes chunks from the host.
pub struct Queue {
    /// None once no more input is taken.
    sender: Option<mpsc::UnboundedSender<Chunk>>,
    slots: Arc<Semaphore>,
}

pub struct Writer {
    chunks: mpsc::UnboundedReceiver<Chunk>,
    stream: Option<Sender>,
    is_terminal: bool,
    is_mid_line: bool,
}

struct Chunk {
    bytes: Vec<u8>,
    is_last: bool,
    request: IncomingRequest,
    _slot: OwnedSemaphorePermit,
}

/// A channel to `stream`. Each waiting chunk takes one of `slots`. With no stream, every chunk is refused.
pub fn channel(stream: Option<Sender>, is_terminal: bool, slots: Arc<Semaphore>) -> (Queue, Writer) {
    let (sender, chunks) = mpsc::unbounded_channel();
    let queue = Queue { sender: stream.is_some().then_some(sender), slots };
    (queue, Writer { chunks, stream, is_terminal, is_mid_line: false })
}

impl Queue {
    /// Queues the chunk of `request`, to be answered once it is written, or refuses it.
    pub fn push(&mut self, params: &ExecStdinParams, request: IncomingRequest) {
        let Some(sender) = &self.sender else {
            return request
                .fail(not_accepted("the command's input is closed, or it was started without `stdin`"));
        };
        let bytes = match BASE64_STANDARD.decode(&params.chunk_base64) {
            Ok(bytes) => bytes,
            Err(error) => {
                return request.fail(ErrorObject::invalid_params(format_args!("`chunkBase64`: {error}")));
            }
        };
        let Ok(_slot) = self.slots.clone().try_acquire_owned() else {
            // Accepting a later chunk would leave a gap in the command's input.
            self.sender = None;
            return request.fail(not_accepted(
                "too many chunks wait to be read, so the command takes no more; await each chunk's reply",
            ));
        };
        let is_last = params.close == Some(true);
        if let Err(unsent) = sender.send(Chunk { bytes, is_last, request, _slot }) {
            unsent.0.request.fail(not_accepted(ENDED));
        }
        self.sender.take_if(|_| is_last);
    }
}

impl Writer {
    /// Writes chunks until the last, or until the command has `ended`.
    pub async fn run(mut self, ended: &SetOnce<()>) {
        loop {
            let chunk = tokio::select! {
                biased;
                Some(chunk) = self.chunks.recv() => chunk,
                _ = ended.wait() => return,
            };
            let written = tokio::select! {
                biased;
                _ = ended.wait() => Err(not_accepted(ENDED)),
                written = self.write(&chunk) => {
                    written.map_err(|error| not_accepted(format_args!("the command takes no more input: {error}")))
                }
            };
            chunk.request.reply::<ExecStdin>(written.map(|()| EmptyResponse {}));
        }
    }

    async fn write(&mut self, chunk: &Chunk) -> io::Result<()> {
        let stream = self.stream.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        stream.write_all(&chunk.bytes).await?;
        self.is_mid_line = chunk.bytes.last().map_or(self.is_mid_line, |last| !b"\r\n".contains(last));
        if chunk.is_last && self.is_terminal {
            // A terminal cannot be half closed. Within a line, the first Control-D only flushes the line.
            stream.write_all(&[END_OF_FILE; 2][..1 + usize::from(self.is_mid_line)]).await?;
        }
        self.stream.take_if(|_| chunk.is_last);
        Ok(())
    }
}
