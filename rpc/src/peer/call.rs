use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::sync::{OwnedSemaphorePermit, TryAcquireError, oneshot};

use super::link::Outcome;
use super::{Error, Peer};
use crate::payload;
use crate::{Payload, Request, RequestId};

/// A request that is on its way. Await it for the result; drop it, and a late reply is ignored.
#[derive(Debug)]
#[must_use = "dropping a call ignores its reply"]
pub struct Call<R> {
    ticket: Ticket,
    method: &'static str,
    result: PhantomData<fn() -> R>,
}

impl<R> Call<R> {
    pub(super) fn register<M: Request<Result = R>>(
        peer: &Peer,
        id: Option<RequestId>,
    ) -> Result<Self, Error> {
        let slot = peer.link().calls.slots.clone().try_acquire_owned().map_err(|error| match error {
            TryAcquireError::NoPermits => Error::Full,
            TryAcquireError::Closed => peer.link().closed_error(),
        })?;
        Ok(Self { ticket: Ticket::register(peer, id, slot)?, method: M::NAME, result: PhantomData })
    }

    /// The id of the request.
    pub fn id(&self) -> &RequestId {
        &self.ticket.id
    }
}

impl<R: Payload> Future for Call<R> {
    type Output = Result<R, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let result = ready!(Pin::new(&mut self.ticket).poll(cx))?;
        Poll::Ready(decode(self.method, &result))
    }
}

pub(super) fn decode<R: Payload>(method: &str, result: &str) -> Result<R, Error> {
    payload::read(&mut serde_json::Deserializer::from_str(result), "result", method)
        .map_err(|error| Error::InvalidReply(payload::without_position(&error)))
}

/// An entry among the pending calls, which it leaves on drop.
#[derive(Debug)]
pub(super) struct Ticket {
    pub id: RequestId,
    reply: oneshot::Receiver<Outcome>,
    peer: Peer,
}

impl Ticket {
    pub fn register(peer: &Peer, id: Option<RequestId>, slot: OwnedSemaphorePermit) -> Result<Self, Error> {
        let (id, reply) = peer.link().calls.register(id, slot)?;
        peer.link().wake_reader.notify_one();
        peer.link().calls.wake_watcher.notify_one();
        Ok(Self { id, reply, peer: peer.clone() })
    }
}

impl Future for Ticket {
    type Output = Outcome;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Outcome> {
        let reply = ready!(Pin::new(&mut self.reply).poll(cx));
        Poll::Ready(reply.unwrap_or_else(|_| Err(self.peer.link().closed_error())))
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if !self.reply.is_terminated() {
            self.reply.close();
            self.peer.link().calls.cancel(&self.id);
        }
    }
}
