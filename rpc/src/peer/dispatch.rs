//! Takes one call through the middleware to its handler, on any transport.

use std::collections::HashMap;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoded::Decoder;
use super::encoded::{Encoded, Outcome};
use super::link::Invocation;
use super::{Context, Event, IncomingNotification, IncomingRequest, event};
use crate::{ErrorObject, Method};

pub(super) type Work<T> = BoxFuture<'static, T>;
/// Fails at once if the params are wrong.
pub(super) type Route<S> =
    Arc<dyn Fn(Invocation, Context<S>) -> Result<Work<Outcome>, ErrorObject> + Send + Sync>;
type Fallback<S> = Arc<dyn Fn(Event, Context<S>) -> Work<()> + Send + Sync>;
type Middleware<S> = Arc<dyn Fn(IncomingCall<S>, Next<S>) -> Work<Outcome> + Send + Sync>;

pub(super) struct Routes<S> {
    pub requests: HashMap<&'static str, Route<S>>,
    pub notifications: HashMap<&'static str, Route<S>>,
    /// For each request, what decodes its params while an HTTP body is read. `None` if it takes none.
    pub decoders: HashMap<&'static str, Option<Decoder>>,
    pub fallback: Option<Fallback<S>>,
    /// The outermost first.
    pub middleware: Vec<Middleware<S>>,
}

impl<S> Clone for Routes<S> {
    fn clone(&self) -> Self {
        Self {
            requests: self.requests.clone(),
            notifications: self.notifications.clone(),
            decoders: self.decoders.clone(),
            fallback: self.fallback.clone(),
            middleware: self.middleware.clone(),
        }
    }
}

/// A request or a notification on its way to its handler, as [middleware](super::Router::wrap) sees it.
#[derive(Debug)]
pub struct IncomingCall<S = ()> {
    pub(super) invocation: Invocation,
    pub(super) context: Context<S>,
}

impl<S> IncomingCall<S> {
    /// The method's name. It may be one that has no handler.
    pub fn method(&self) -> &str {
        &self.invocation.method
    }

    /// The peer, id and state that the handler will get.
    pub fn context(&self) -> &Context<S> {
        &self.context
    }

    /// The JSON text of the params, if there are any.
    pub fn raw_params(&self) -> Option<&str> {
        self.invocation.params.as_deref()
    }

    /// Decodes the params as those of `M`. The error can be sent as the reply.
    pub fn params<M: Method<Params: DeserializeOwned>>(&self) -> Result<M::Params, ErrorObject> {
        event::params::<M>(&self.invocation)
    }

    /// Replaces the params that the handler will get.
    pub fn set_params(&mut self, params: &impl Serialize) -> Result<(), ErrorObject> {
        let json = serde_json::to_string(params).map_err(|error| {
            ErrorObject::internal(format!("the params cannot be written as JSON: {error}"))
        })?;
        self.invocation.params = Some(json.into());
        self.invocation.decoded = None;
        Ok(())
    }
}

/// The middleware that has yet to see a call, and then its handler.
pub struct Next<S = ()> {
    routes: Arc<Routes<S>>,
    index: usize,
}

impl<S> Next<S> {
    pub(super) fn first(routes: Arc<Routes<S>>) -> Self {
        Self { routes, index: 0 }
    }

    /// Passes the call on, and gives its outcome. Wrong params, an unknown method and a panic are errors.
    pub async fn run(self, call: IncomingCall<S>) -> Result<Encoded, ErrorObject> {
        let Self { routes, index } = self;
        let method = call.invocation.method.clone();
        let work = async {
            if let Some(middleware) = routes.middleware.get(index) {
                return middleware(call, Self { routes: routes.clone(), index: index + 1 }).await;
            }
            let handlers = if call.context.id.is_some() { &routes.requests } else { &routes.notifications };
            match (handlers.get(&*method), &routes.fallback) {
                (Some(route), _) => route(call.invocation, call.context)?.await,
                (None, Some(fallback)) => Box::pin(fall_back(fallback, call)).await,
                (None, None) => Err(ErrorObject::method_not_found(&method)),
            }
        };
        AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| Err(event::panicked(&method)))
    }
}

impl<S> fmt::Debug for Next<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Next").finish_non_exhaustive()
    }
}

/// Runs the fallback, and gives the answer that it sends.
async fn fall_back<S>(fallback: &Fallback<S>, call: IncomingCall<S>) -> Outcome {
    let IncomingCall { invocation, context } = call;
    let Some(id) = context.id.clone() else {
        fallback(Event::Notification(IncomingNotification(invocation)), context).await;
        return Ok(Encoded::NOTHING);
    };
    let (request, mut answer) = IncomingRequest::diverted(context.peer.clone(), invocation, id);
    let mut work = fallback(Event::Request(request), context);
    let answer = tokio::select! {
        biased;
        () = &mut work => answer.await,
        answer = &mut answer => {
            // The fallback has answered, and has more to do.
            tokio::spawn(work);
            answer
        }
    };
    answer.unwrap_or(Ok(Encoded::NOTHING))
}
