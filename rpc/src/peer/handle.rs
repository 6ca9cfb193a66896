use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::call::{self, Ticket};
use super::link::Link;
use super::{Batch, Call, Closed, Error};
use crate::{Notification, Payload, Request, RequestId};

/// The sending end of a connection. Clones share it.
///
/// Frames are written in the order in which they are queued. The link closes when the last `Peer`,
/// [`Incoming`](super::Incoming), [`Call`] and unanswered request is dropped.
#[derive(Clone)]
pub struct Peer(Arc<Owner>);

/// Closes the link on drop. The link's own task does not hold it.
struct Owner(Arc<Link>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.close(Closed::Local);
        _ = self.0.abandoned.set(());
    }
}

impl Peer {
    pub(super) fn new(link: Arc<Link>) -> Self {
        Self(Arc::new(Owner(link)))
    }

    pub(super) fn link(&self) -> &Link {
        &self.0.0
    }

    /// Sends a request when there is room, and waits for its result. Dropping the future cancels the
    /// call on this side: a late reply is ignored.
    pub async fn call<M: Request>(&self, params: &M::Params) -> Result<M::Result, Error> {
        self.call_as(M::NAME, params).await
    }

    /// [`call`](Self::call), which fails with [`Error::Timeout`] after `limit`.
    pub async fn call_within<M: Request>(
        &self,
        params: &M::Params,
        limit: Duration,
    ) -> Result<M::Result, Error> {
        tokio::time::timeout(limit, self.call::<M>(params)).await.unwrap_or(Err(Error::Timeout))
    }

    /// [`call`](Self::call) for a method that is in no table. Null params are left out.
    pub async fn call_raw(&self, method: &str, params: &impl Serialize) -> Result<Value, Error> {
        self.call_as(method, params).await
    }

    /// Queues a request at once, or fails with [`Error::Full`]. The [`Call`] has its id and gives its result.
    pub fn start<M: Request>(&self, params: &M::Params) -> Result<Call<M::Result>, Error> {
        self.start_as::<M>(None, params)
    }

    /// [`start`](Self::start) with an id of the caller's choice.
    pub fn start_with_id<M: Request>(
        &self,
        id: RequestId,
        params: &M::Params,
    ) -> Result<Call<M::Result>, Error> {
        self.start_as::<M>(Some(id), params)
    }

    /// Queues the request of a pending call again. The first reply completes the call.
    pub fn resend<M: Request>(&self, id: &RequestId, params: &M::Params) -> Result<(), Error> {
        self.link().try_send(self.encode(Some(id), M::NAME, params)?)
    }

    /// Queues a notification when there is room, so a slow reader slows the sender.
    pub async fn notify<M: Notification>(&self, params: &M::Params) -> Result<(), Error> {
        self.notify_raw(M::NAME, params).await
    }

    /// [`notify`](Self::notify) for a method that is in no table. Null params are left out.
    pub async fn notify_raw(&self, method: &str, params: &impl Serialize) -> Result<(), Error> {
        self.link().send(self.encode(None, method, params)?).await
    }

    /// Queues a notification at once, or fails with [`Error::Full`].
    pub fn try_notify<M: Notification>(&self, params: &M::Params) -> Result<(), Error> {
        self.link().try_send(self.encode(None, M::NAME, params)?)
    }

    /// Begins a batch: requests and notifications that travel as one frame.
    pub fn batch(&self) -> Batch {
        Batch::new(self.clone())
    }

    /// Waits until the link closes, in either direction, and says why.
    pub async fn closed(&self) -> Closed {
        self.link().closed.wait().await.clone()
    }

    /// Closes the link for all clones, fails pending calls, and waits until what is queued is written.
    /// An error means that some of it was not.
    pub async fn close(&self) -> Result<(), Closed> {
        self.link().close(Closed::Local);
        self.link().flushed.wait().await.clone()
    }

    async fn call_as<R: Payload>(&self, method: &str, params: &impl Serialize) -> Result<R, Error> {
        let link = self.link();
        let slot = link.calls.slots.clone().acquire_owned().await.map_err(|_| link.closed_error())?;
        let mut ticket = Ticket::register(self, None, slot)?;
        let frame = self.encode(Some(&ticket.id), method, params)?;
        let reply = tokio::select! {
            biased;
            queued = link.send(frame) => {
                queued?;
                (&mut ticket).await
            }
            // The link can end while the request still waits for room.
            failure = &mut ticket => failure,
        };
        call::decode(method, &reply?)
    }

    fn start_as<M: Request>(
        &self,
        id: Option<RequestId>,
        params: &M::Params,
    ) -> Result<Call<M::Result>, Error> {
        let call = Call::register::<M>(self, id)?;
        self.resend::<M>(call.id(), params)?;
        Ok(call)
    }

    pub(super) fn encode(
        &self,
        id: Option<&RequestId>,
        method: &str,
        params: &impl Serialize,
    ) -> Result<String, Error> {
        #[derive(Serialize)]
        #[serde(tag = "jsonrpc", rename = "2.0")]
        struct Frame<'a, P> {
            #[serde(skip_serializing_if = "Option::is_none")]
            id: Option<&'a RequestId>,
            method: &'a str,
            params: P,
        }

        let mut frame = serde_json::to_string(&Frame { id, method, params }).map_err(|error| {
            Error::Unsendable(format!("the params of `{method}` cannot be written as JSON: {error}"))
        })?;
        // JSON-RPC does not allow null params.
        if let Some(head) = frame.strip_suffix(r#","params":null}"#) {
            frame = format!("{head}}}");
        }
        self.check_size(method, frame.len())?;
        Ok(frame)
    }

    pub(super) fn check_size(&self, method: &str, bytes: usize) -> Result<(), Error> {
        let limit = self.link().limits.frame_bytes;
        if bytes > limit {
            return Err(Error::Unsendable(format!(
                "`{method}` makes a frame of {bytes} bytes, and the limit is {limit}"
            )));
        }
        Ok(())
    }
}

impl fmt::Debug for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Peer").field("closed", &self.link().closed.get()).finish_non_exhaustive()
    }
}
