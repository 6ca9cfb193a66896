use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::error::{Closed, Error};
use super::link::Link;
use crate::conventions::Conventions;
use crate::{Method, Notification, RequestId, Side};

/// The sending end of a connection. Clones share it.
///
/// Frames are written in the order in which they are queued. The link closes when the last `Peer`,
/// [`Incoming`](super::Incoming), [`Call`](super::Call) and unanswered request is dropped.
#[derive(Clone)]
pub struct Peer(Arc<Owner>);

/// Closes the link on drop. The link's task has no reference to this, so it cannot keep the link open.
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

    /// Makes this `side` follow a table's `CONVENTIONS`. That happens by itself once it sends a method of the
    /// table, or is served by a router with a handler for one. Only the first time counts.
    pub fn follow(&self, conventions: &'static Conventions, side: Side) {
        self.link().rules.follow(Some(conventions), side);
    }

    pub(super) fn follow_table_of<M: Method>(&self) {
        self.link().rules.follow(M::CONVENTIONS, M::SENDER);
    }

    /// False for the peer of a call that came over HTTP, which carries only the reply. Whatever is sent on
    /// such a peer fails at once with [`Error::ReplyOnly`].
    pub fn is_two_way(&self) -> bool {
        !self.link().is_exchange
    }

    /// Queues a notification when there is room, so a slow reader slows the sender.
    pub async fn notify<M: Notification<Params: Serialize>>(&self, params: &M::Params) -> Result<(), Error> {
        self.follow_table_of::<M>();
        self.notify_raw(M::NAME, params).await
    }

    /// [`notify`](Self::notify) for a method that is in no table. Null params are left out.
    pub async fn notify_raw(&self, method: &str, params: &impl Serialize) -> Result<(), Error> {
        self.link().send(self.encode(None, method, params)?).await
    }

    /// Queues a notification at once, or fails with [`Error::Full`].
    pub fn try_notify<M: Notification<Params: Serialize>>(&self, params: &M::Params) -> Result<(), Error> {
        self.follow_table_of::<M>();
        self.link().try_send(self.encode(None, M::NAME, params)?)
    }

    /// Waits until the link closes, in either direction, and says why. Over HTTP, that is when the
    /// response is ready or the client has gone.
    pub async fn closed(&self) -> Closed {
        self.link().closed.wait().await.clone()
    }

    /// Closes the link for all clones, fails pending calls, and waits until what is queued is written.
    /// An error means that some of it was not. Over HTTP it does nothing.
    pub async fn close(&self) -> Result<(), Closed> {
        if !self.is_two_way() {
            return Ok(());
        }
        self.link().close(Closed::Local);
        self.link().flushed.wait().await.clone()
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

        if !self.is_two_way() {
            return Err(Error::ReplyOnly(method.to_owned()));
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
