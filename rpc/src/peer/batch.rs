use serde::Serialize;

use super::{Call, Error, Peer};
use crate::{Notification, Request, RequestId};

/// Requests and notifications that are sent as one frame. Not every server answers a batch.
#[derive(Debug)]
#[must_use = "a batch does nothing until it is sent"]
pub struct Batch {
    peer: Peer,
    /// The array so far, without its closing bracket.
    text: String,
    length: usize,
    /// The calls that fail if the batch is dropped.
    unsent: Vec<RequestId>,
}

impl Peer {
    /// Begins a batch: requests and notifications that travel as one frame.
    pub fn batch(&self) -> Batch {
        Batch { peer: self.clone(), text: String::new(), length: 0, unsent: Vec::new() }
    }
}

impl Batch {
    /// Adds a request. Await the [`Call`] after [`send`](Self::send).
    pub fn call<M: Request<Params: Serialize>>(
        &mut self,
        params: &M::Params,
    ) -> Result<Call<M::Result>, Error> {
        let call = Call::register::<M>(&self.peer, None)?;
        self.push(M::NAME, &self.peer.encode(Some(call.id()), M::NAME, params)?)?;
        self.unsent.push(call.id().clone());
        Ok(call)
    }

    /// Adds a notification.
    pub fn notify<M: Notification<Params: Serialize>>(&mut self, params: &M::Params) -> Result<(), Error> {
        self.push(M::NAME, &self.peer.encode(None, M::NAME, params)?)
    }

    /// Queues the batch when there is room. An empty one is not sent.
    pub async fn send(mut self) -> Result<(), Error> {
        if self.length > 0 {
            self.peer.link().send(std::mem::take(&mut self.text) + "]").await?;
        }
        self.unsent.clear();
        Ok(())
    }

    fn push(&mut self, method: &str, frame: &str) -> Result<(), Error> {
        if self.length == self.peer.link().limits.in_flight {
            return Err(Error::Full);
        }
        self.peer.check_size(method, self.text.len() + frame.len() + 2)?;
        self.text.push(if self.length == 0 { '[' } else { ',' });
        self.text.push_str(frame);
        self.length += 1;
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
