//! Standard input and output that do not keep a program from ending.
//!
//! tokio reads and writes them on its blocking threads, and a runtime waits for those when it is dropped:
//! `main` would not return until the other side wrote or read. So these streams use the threads of a runtime
//! that is never dropped.

use std::io;
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::runtime::{Builder, Runtime};

static THREADS: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().build().expect("a runtime without drivers opens nothing"));

pub(super) struct Detached<S>(pub S);

impl<S: Unpin> Detached<S> {
    fn with<T>(&mut self, poll: impl FnOnce(Pin<&mut S>) -> T) -> T {
        let _entered = THREADS.enter();
        poll(Pin::new(&mut self.0))
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Detached<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.with(|stream| stream.poll_read(cx, buffer))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Detached<S> {
    /// A blocking write shows no progress until it ends, so each is kept short.
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.with(|stream| stream.poll_write(cx, &bytes[..bytes.len().min(super::CHUNK_BYTES)]))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.with(|stream| stream.poll_flush(cx))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.with(|stream| stream.poll_shutdown(cx))
    }
}
