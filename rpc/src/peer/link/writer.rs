//! The loop that writes the outbox, as many frames at a time as are ready.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::{Sink, SinkExt};
use tokio::time::{Instant, sleep};

use super::Link;
use crate::peer::Closed;

/// The write timeout once every handle is dropped, if the limits set none. Nothing else could end the task.
const ABANDONED_TIMEOUT: Duration = Duration::from_secs(30);

pub async fn run(
    link: Arc<Link>,
    output: impl Sink<String, Error = Closed> + Unpin,
    written: Arc<AtomicU64>,
) {
    let outcome = link.write(output, &written).await;
    if let Err(reason) = &outcome {
        link.close(reason.clone());
        link.outbox.discard();
        link.made_room();
    }
    _ = link.flushed.set(outcome);
}

impl Link {
    async fn write(
        &self,
        mut output: impl Sink<String, Error = Closed> + Unpin,
        written: &AtomicU64,
    ) -> Result<(), Closed> {
        let mut frames = Vec::new();
        while self.outbox.has_frames().await {
            // With several requests in flight, other tasks are about to add frames that can share the write.
            if self.calls.pending() > 1 || self.inbox.unanswered.load(Ordering::Relaxed) > 0 {
                tokio::task::yield_now().await;
            }
            self.outbox.take(&mut frames);
            let write = async {
                for frame in frames.drain(..) {
                    output.feed(frame).await?;
                }
                output.flush().await
            };
            self.unless_stalled(write, written).await?;
            self.written();
        }
        // Every frame is out, so nothing is lost if the other side has already gone.
        _ = self.unless_stalled(output.close(), written).await;
        Ok(())
    }

    /// Frees the room of the frames that were taken from the outbox.
    pub(super) fn written(&self) {
        let was_full = self.outbox.reply_bytes() >= self.limits.queue_bytes;
        self.outbox.written();
        if was_full {
            self.made_room();
        }
    }

    /// Wakes the tasks that wait for replies to be written.
    fn made_room(&self) {
        self.inbox.wake_consumer.notify_one();
        self.wake_reader.notify_one();
    }

    async fn unless_stalled(
        &self,
        write: impl Future<Output = Result<(), Closed>>,
        written: &AtomicU64,
    ) -> Result<(), Closed> {
        tokio::select! {
            biased;
            outcome = write => outcome,
            () = self.stalled(written) => Err(Closed::Stalled),
        }
    }

    async fn stalled(&self, written: &AtomicU64) {
        if self.limits.write_timeout.is_none() {
            self.abandoned.wait().await;
        }
        let limit = self.limits.write_timeout.unwrap_or(ABANDONED_TIMEOUT);
        let (mut seen, mut since) = (written.load(Ordering::Relaxed), Instant::now());
        while since.elapsed() < limit {
            sleep(limit / 8).await;
            let now = written.load(Ordering::Relaxed);
            if now != seen {
                (seen, since) = (now, Instant::now());
            }
        }
    }
}
