use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, TryAcquireError, oneshot};

use super::error::Error;
use super::handle::Peer;
use super::link::RawResult;
use crate::conventions::Cancellation;
use crate::payload;
use crate::{Request, RequestId};

impl Peer {
    /// Sends a request when there is room, and waits for its result. Dropping the future cancels the
    /// call: a late reply is ignored, and the other side is told if the protocol has a convention for that.
    pub async fn call<M: Request<Params: Serialize, Result: DeserializeOwned>>(
        &self,
        params: &M::Params,
    ) -> Result<M::Result, Error> {
        self.follow_table_of::<M>();
        self.call_as(M::NAME, M::IS_TASK, params).await
    }

    /// [`call`](Self::call), which fails with [`Error::Timeout`] after `limit`.
    pub async fn call_within<M: Request<Params: Serialize, Result: DeserializeOwned>>(
        &self,
        params: &M::Params,
        limit: Duration,
    ) -> Result<M::Result, Error> {
        tokio::time::timeout(limit, self.call::<M>(params)).await.unwrap_or(Err(Error::Timeout))
    }

    /// [`call`](Self::call) for a method that is in no table. Null params are left out.
    pub async fn call_raw(&self, method: &str, params: &impl Serialize) -> Result<Value, Error> {
        self.call_as(method, false, params).await
    }

    /// Queues a request at once, or fails with [`Error::Full`]. The [`Call`] has its id and gives its result.
    pub fn start<M: Request<Params: Serialize>>(&self, params: &M::Params) -> Result<Call<M::Result>, Error> {
        self.start_as::<M>(None, params)
    }

    /// [`start`](Self::start) with an id of the caller's choice.
    pub fn start_with_id<M: Request<Params: Serialize>>(
        &self,
        id: RequestId,
        params: &M::Params,
    ) -> Result<Call<M::Result>, Error> {
        self.start_as::<M>(Some(id), params)
    }

    /// Queues the request of a pending call again. The first reply completes the call.
    pub fn resend<M: Request<Params: Serialize>>(
        &self,
        id: &RequestId,
        params: &M::Params,
    ) -> Result<(), Error> {
        self.link().try_send(self.encode(Some(id), M::NAME, params)?)
    }

    async fn call_as<R: DeserializeOwned>(
        &self,
        method: &str,
        is_task: bool,
        params: &impl Serialize,
    ) -> Result<R, Error> {
        let link = self.link();
        let slot = link.calls.slots.clone().acquire_owned().await.map_err(|_| link.closed_error())?;
        let mut pending = PendingCall::register(self, method, None, slot)?;
        let frame = self.encode(Some(&pending.id), method, params)?;
        let reply = tokio::select! {
            biased;
            queued = link.send(frame) => {
                queued?;
                pending.mark_sent(method, is_task);
                (&mut pending).await
            }
            // The link can end while the request still waits for room.
            failure = &mut pending => failure,
        };
        decode(method, &reply?)
    }

    fn start_as<M: Request<Params: Serialize>>(
        &self,
        id: Option<RequestId>,
        params: &M::Params,
    ) -> Result<Call<M::Result>, Error> {
        let mut call = Call::register::<M>(self, id)?;
        self.resend::<M>(call.id(), params)?;
        call.mark_sent::<M>();
        Ok(call)
    }
}

/// A request that waits for its reply. Await it for the result; drop it to cancel it.
#[derive(Debug)]
#[must_use = "dropping a call cancels it"]
pub struct Call<R> {
    pending: PendingCall,
    method: &'static str,
    result: PhantomData<fn() -> R>,
}

impl<R> Call<R> {
    pub(super) fn register<M: Request<Result = R>>(
        peer: &Peer,
        id: Option<RequestId>,
    ) -> Result<Self, Error> {
        peer.follow_table_of::<M>();
        let slot = peer.link().calls.slots.clone().try_acquire_owned().map_err(|error| match error {
            TryAcquireError::NoPermits => Error::Full,
            TryAcquireError::Closed => peer.link().closed_error(),
        })?;
        Ok(Self {
            pending: PendingCall::register(peer, M::NAME, id, slot)?,
            method: M::NAME,
            result: PhantomData,
        })
    }

    pub(super) fn mark_sent<M: Request>(&mut self) {
        self.pending.mark_sent(M::NAME, M::IS_TASK);
    }

    /// The id of the request.
    pub fn id(&self) -> &RequestId {
        &self.pending.id
    }
}

impl<R: DeserializeOwned> Future for Call<R> {
    type Output = Result<R, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let result = ready!(Pin::new(&mut self.pending).poll(cx))?;
        Poll::Ready(decode(self.method, &result))
    }
}

/// Some servers send `null` for a result with no required member.
fn decode<R: DeserializeOwned>(method: &str, result: &str) -> Result<R, Error> {
    let read = |text| payload::read(&mut serde_json::Deserializer::from_str(text), "result", method);
    read(result)
        .or_else(|error| if result == "null" { read("{}").map_err(|_| error) } else { Err(error) })
        .map_err(|error| Error::InvalidReply(payload::without_position(&error)))
}

/// An entry in the link's table of calls. Dropping it removes the entry.
#[derive(Debug)]
struct PendingCall {
    id: RequestId,
    reply: oneshot::Receiver<RawResult>,
    peer: Peer,
    /// What to send if it is dropped before its reply.
    cancellation: Option<&'static Cancellation>,
}

impl PendingCall {
    fn register(
        peer: &Peer,
        method: &str,
        id: Option<RequestId>,
        slot: OwnedSemaphorePermit,
    ) -> Result<Self, Error> {
        let (id, reply) = peer.link().calls.register(id, slot, peer.link().rules.is_revocable(method))?;
        peer.link().wake_reader.notify_one();
        peer.link().calls.wake_watcher.notify_one();
        Ok(Self { id, reply, peer: peer.clone(), cancellation: None })
    }

    fn mark_sent(&mut self, method: &str, is_task: bool) {
        self.cancellation = self.peer.link().rules.cancellation_of(method).filter(|_| !is_task);
    }
}

impl Future for PendingCall {
    type Output = RawResult;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<RawResult> {
        let reply = ready!(Pin::new(&mut self.reply).poll(cx));
        Poll::Ready(reply.unwrap_or_else(|_| Err(self.peer.link().closed_error())))
    }
}

impl Drop for PendingCall {
    fn drop(&mut self) {
        if !self.reply.is_terminated() {
            self.reply.close();
            let was_waiting = self.peer.link().calls.cancel(&self.id);
            if let Some(rule) = self.cancellation.filter(|_| was_waiting) {
                self.peer.link().cancel(rule, &self.id);
            }
        }
    }
}
