use std::sync::Arc;

use super::Peer;
use crate::RequestId;

/// What a handler knows besides its params.
#[derive(Debug)]
#[non_exhaustive]
pub struct Context<S = ()> {
    /// The connection that the message came on. Over HTTP it can send nothing: see [`Peer::is_two_way`].
    pub peer: Peer,
    /// The id of a request; `None` for a notification.
    pub id: Option<RequestId>,
    /// The state of the connection, or of the HTTP request. All of its calls share it.
    pub state: Arc<S>,
}

impl<S> Clone for Context<S> {
    fn clone(&self) -> Self {
        Self { peer: self.peer.clone(), id: self.id.clone(), state: self.state.clone() }
    }
}

/// A closure `|params, context| async move { .. }` that takes `P` and gives `O`.
pub trait Handler<P, O, S = ()>:
    Fn(P, Context<S>) -> <Self as Handler<P, O, S>>::Future + Send + Sync + 'static
{
    /// What the closure returns.
    type Future: Future<Output = O> + Send + 'static;
}

impl<P, O, S, H, F> Handler<P, O, S> for H
where
    H: Fn(P, Context<S>) -> F + Send + Sync + 'static,
    F: Future<Output = O> + Send + 'static,
{
    type Future = F;
}
