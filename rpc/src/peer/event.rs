use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use super::Peer;
use super::encoded::{Encoded, Outcome};
use super::link::{Invocation, ReplyTo, Withdrawal};
use crate::payload;
use crate::{ErrorObject, Method, Notification, Request, RequestId, Union, table};

/// Something that the other side sent, other than the reply to a call.
#[derive(Debug)]
pub enum Event {
    /// A request, to be answered.
    Request(IncomingRequest),
    /// A notification.
    Notification(IncomingNotification),
    /// A frame that could not be read, by this side or the other. Any reply that JSON-RPC asks for is
    /// already sent, so this is for the log.
    Fault(String),
}

/// A request from the other side. It may be moved to another task, and answered at any time.
///
/// An answer is queued at once, so it is written before anything that is sent after it; in a batch, it
/// waits for the batch's other answers. Dropping the request answers it with an error.
#[derive(Debug)]
pub struct IncomingRequest {
    peer: Peer,
    call: Invocation,
    id: RequestId,
    /// `None` once it is answered.
    destination: Option<Destination>,
}

#[derive(Debug)]
enum Destination {
    Link(ReplyTo),
    Middleware(oneshot::Sender<Outcome>),
}

impl IncomingRequest {
    pub(super) fn new(peer: Peer, call: Invocation, id: RequestId, reply_to: ReplyTo) -> Self {
        peer.link().inbox.unanswered.fetch_add(1, Ordering::Relaxed);
        Self { peer, call, id, destination: Some(Destination::Link(reply_to)) }
    }

    /// A request whose answer goes back through middleware.
    pub(super) fn diverted(
        peer: Peer,
        call: Invocation,
        id: RequestId,
    ) -> (Self, oneshot::Receiver<Outcome>) {
        let (sender, receiver) = oneshot::channel();
        (Self { peer, call, id, destination: Some(Destination::Middleware(sender)) }, receiver)
    }

    /// The id. The other side may send a pending request again, with the same one.
    pub fn id(&self) -> &RequestId {
        &self.id
    }

    /// The method's name.
    pub fn method(&self) -> &str {
        &self.call.method
    }

    /// The JSON text of the params, if there are any.
    pub fn raw_params(&self) -> Option<&str> {
        self.call.params.as_deref()
    }

    /// Decodes the params as those of `M`. The error can be sent as the reply.
    pub fn params<M: Request<Params: DeserializeOwned>>(&self) -> Result<M::Params, ErrorObject> {
        params::<M>(&self.call)
    }

    /// Decodes it as a table's `ClientRequest` or `ServerRequest`. The error can be sent as the reply.
    pub fn decode<U: Union>(&self) -> Result<U, ErrorObject> {
        let mut request: U = decode(&self.call)?;
        if let Some(id) = request.id_mut() {
            id.clone_from(self.id());
        }
        Ok(request)
    }

    /// Answers with the result of `M`, or an error.
    pub fn reply<M: Request<Result: Serialize>>(self, outcome: Result<M::Result, ErrorObject>) {
        self.reply_raw(outcome);
    }

    /// Answers with any result, or an error.
    pub fn reply_raw(mut self, outcome: Result<impl Serialize, ErrorObject>) {
        self.finish(outcome.and_then(|result| Encoded::new(&result)));
    }

    /// Answers with an error.
    pub fn fail(self, error: ErrorObject) {
        self.reply_raw(Err::<(), _>(error));
    }

    /// Sends no answer: for a request that is a repeat, or that the other side has withdrawn.
    pub fn dismiss(mut self) {
        self.finish(Ok(Encoded::NOTHING));
    }

    /// Waits until the other side cancels the request by the protocol's convention, which may be never. Stop the
    /// work then, and drop the request: it gets a reply only if the protocol asks for one.
    pub async fn cancelled(&self) {
        match self.withdrawal() {
            Some(withdrawal) => _ = withdrawal.happened.wait().await,
            None => std::future::pending().await,
        }
    }

    pub(super) fn withdrawal(&self) -> Option<Arc<Withdrawal>> {
        match &self.destination {
            Some(Destination::Link(reply_to)) => reply_to.withdrawal.clone(),
            _ => None,
        }
    }

    /// Moves the params out, and keeps what the answer needs.
    pub(super) fn take_invocation(&mut self) -> Invocation {
        let rest = Invocation {
            method: self.call.method.clone(),
            params: None,
            others: String::new(),
            decoded: None,
            conventions_applied: true,
        };
        std::mem::replace(&mut self.call, rest)
    }

    pub(super) fn finish(&mut self, outcome: Outcome) {
        match self.destination.take() {
            Some(Destination::Link(reply_to)) => {
                // The slot is freed first, or the caller's next request could find it taken.
                self.peer.link().inbox.unanswered.fetch_sub(1, Ordering::Relaxed);
                reply_to.answer(self.peer.link(), outcome);
            }
            Some(Destination::Middleware(sender)) => _ = sender.send(outcome),
            None => {}
        }
    }
}

impl Drop for IncomingRequest {
    fn drop(&mut self) {
        if self.destination.is_none() {
            return;
        }
        let error = if std::thread::panicking() {
            panicked(self.method())
        } else {
            ErrorObject::new(ErrorObject::CANCELLED, format_args!("`{}` was cancelled", self.method()))
        };
        self.finish(Err(error));
    }
}

/// A notification from the other side.
#[derive(Debug)]
pub struct IncomingNotification(pub(super) Invocation);

impl IncomingNotification {
    /// The method's name.
    pub fn method(&self) -> &str {
        &self.0.method
    }

    /// The JSON text of the params, if there are any.
    pub fn raw_params(&self) -> Option<&str> {
        self.0.params.as_deref()
    }

    /// Decodes the params as those of `M`.
    pub fn params<M: Notification<Params: DeserializeOwned>>(&self) -> Result<M::Params, ErrorObject> {
        params::<M>(&self.0)
    }

    /// Decodes it as a table's `ClientNotification` or `ServerNotification`.
    pub fn decode<U: Union>(&self) -> Result<U, ErrorObject> {
        decode(&self.0)
    }
}

pub(super) fn panicked(method: &str) -> ErrorObject {
    ErrorObject::internal(format_args!("the handler of `{method}` panicked"))
}

pub(super) fn params<M: Method<Params: DeserializeOwned>>(
    call: &Invocation,
) -> Result<M::Params, ErrorObject> {
    let text = call.params.as_deref().filter(|_| M::TAKES_PARAMS);
    payload::decode_params(text, |input| payload::read(input, "params", M::NAME)).map_err(invalid_params)
}

fn decode<U: Union>(call: &Invocation) -> Result<U, ErrorObject> {
    let mut frame: U =
        table::read::from_text(&call.method, call.params.as_deref()).map_err(invalid_params)?;
    if U::HAS_ENVELOPE && !call.others.is_empty() {
        let others: BTreeMap<_, _> = serde_json::from_str(&call.others).map_err(invalid_params)?;
        frame.read_envelope(others.into_iter().collect()).map_err(invalid_params)?;
    }
    Ok(frame)
}

fn invalid_params(error: serde_json::Error) -> ErrorObject {
    ErrorObject::invalid_params(payload::without_position(&error))
}
