use serde::Serialize;

use super::{Call, Error, Peer};
use crate::{Notification, Request, RequestId};

/// Requests and notifications that are sent as one frame. Not every server answers a batch.
#[derive(Debug)]
#[must_use = "a batch does nothing until it is sent"]
pub struct Batch {
    peer: Peer,
    frames: Vec<String>,
    /// The size of the array so far, without its closing bracket.
    bytes: usize,
    /// The calls that fail if the batch is dropped.
    unsent: Vec<RequestId>,
}

impl Peer {
    /// Begins a batch: requests and notifications that travel as one frame.
    pub fn batch(&self) -> Batch {
        Batch { peer: self.clone(), frames: Vec::new(), bytes: 0, unsent: Vec::new() }
    }
}

impl Batch {
    /// Adds a request. Await the [`Call`] after [`send`](Self::send).
    pub fn call<M: Request<Params: Serialize>>(
        &mut self,
        params: &M::Params,
    ) -> Result<Call<M::Result>, Error> {
        let mut call = Call::register::<M>(&self.peer, None)?;
        self.push(M::NAME, self.peer.encode(Some(call.id()), M::NAME, params)?)?;
        call.mark_sent::<M>();
        self.unsent.push(call.id().clone());
        Ok(call)
    }

    /// Adds a notification.
    pub fn notify<M: Notification<Params: Serialize>>(&mut self, params: &M::Params) -> Result<(), Error> {
        self.peer.follow_table_of::<M>();
        self.push(M::NAME, self.peer.encode(None, M::NAME, params)?)
    }

    /// Queues the batch when there is room. An empty one is not sent. Where the protocol has no batches, its
    /// messages are sent one by one.
    pub async fn send(mut self) -> Result<(), Error> {
        let (link, frames) = (self.peer.link(), std::mem::take(&mut self.frames));
        if link.rules.conventions().no_batches {
            for frame in frames {
                link.send(frame).await?;
            }
        } else if !frames.is_empty() {
            link.send(format!("[{}]", frames.join(","))).await?;
        }
        self.unsent.clear();
        Ok(())
    }

    fn push(&mut self, method: &str, frame: String) -> Result<(), Error> {
        if self.frames.len() == self.peer.link().limits.in_flight {
            return Err(Error::Full);
        }
        self.peer.check_size(method, self.bytes + frame.len() + 2)?;
        self.bytes += frame.len() + 1;
        self.frames.push(frame);
        Ok(())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        for id in &self.unsent {
            self.peer.link().calls.complete(id, Err(Error::Unsendable("the batch was not sent".to_owned())));
        }
    }
}
