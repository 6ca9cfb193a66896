//! The table of handlers. `serve` runs it.

use std::collections::HashMap;
use std::fmt;
use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoded::Decoded;
use super::dispatch::{Route, Routes, Work};
use super::encoded::{Content, Outcome};
use super::{Closed, Context, Encoded, Event, Handler, Incoming, IncomingCall, Next, event};
use crate::conventions::Conventions;
use crate::{ErrorObject, Method, Notification, Request, RequestId, Side};

/// Typed handlers, by method. One router can serve many connections, and clones are cheap.
///
/// Handlers start in the order of arrival. A request's handler moves to a task of its own when it first
/// waits, and so blocks nothing. A notification's handler ends before the next event starts. But if this
/// side makes a call meanwhile, requests are served, since the reply may depend on them.
///
/// `S` is the state of one connection, such as its user.
#[must_use]
pub struct Router<S = ()> {
    pub(super) routes: Arc<Routes<S>>,
    pub(super) grace: Duration,
    /// The conventions of its handlers' table, and the side that it serves.
    pub(super) follows: Option<(&'static Conventions, Side)>,
}

impl Default for Router {
    fn default() -> Self {
        Self::new()
    }
}

impl Router {
    /// A router with no handlers: it answers each request with "unknown method".
    pub fn new() -> Self {
        Self::with_state()
    }

    /// Handles events until the link closes, then writes what is queued. An orderly close by either side
    /// is not an error. Dropping the future drops the running handlers.
    pub async fn serve(&self, incoming: Incoming) -> Result<(), Closed> {
        self.serve_with(incoming, ()).await
    }
}

impl<S: Send + Sync + 'static> Router<S> {
    /// [`new`](Router::new) for handlers that get an `S` as [`Context::state`]: `Router::<User>::with_state()`.
    pub fn with_state() -> Self {
        let routes = Routes {
            requests: HashMap::new(),
            notifications: HashMap::new(),
            decoders: HashMap::new(),
            fallback: None,
            middleware: Vec::new(),
        };
        Self { routes: Arc::new(routes), grace: Duration::from_secs(5), follows: None }
    }

    /// Answers requests for `M`. Wrong params, or a panic, are answered with an error.
    pub fn on_request<M: Request<Params: DeserializeOwned + Send, Result: Serialize>>(
        mut self,
        handler: impl Handler<M::Params, Result<M::Result, ErrorObject>, S>,
    ) -> Self {
        let route = route::<M, S>(move |params, context| {
            let work = handler(params, context);
            Box::pin(async { Encoded::new(&work.await?) })
        });
        let routes = self.routes_for::<M>();
        routes.requests.insert(M::NAME, route);
        if cfg!(feature = "http") {
            routes.decoders.insert(M::NAME, Decoded::decoder::<M>());
        }
        self
    }

    /// Handles notifications of `M`. One with wrong params, or a panic, goes to the fallback as a fault.
    pub fn on_notification<M: Notification<Params: DeserializeOwned>>(
        mut self,
        handler: impl Handler<M::Params, (), S>,
    ) -> Self {
        let route = route::<M, S>(move |params, context| {
            let work = handler(params, context);
            Box::pin(async {
                work.await;
                Ok(Encoded::NOTHING)
            })
        });
        self.routes_for::<M>().notifications.insert(M::NAME, route);
        self
    }

    /// Makes the notification `M` cancel a request, for a table with no convention for that. The handler of the
    /// request that `id` names is dropped, and the request is answered with [`ErrorObject::CANCELLED`].
    pub fn cancel_on<M: Notification<Params: DeserializeOwned>>(
        mut self,
        id: impl Fn(M::Params) -> RequestId + Send + Sync + 'static,
    ) -> Self {
        let route = route::<M, S>(move |params, _| Box::pin(ready(Ok(Encoded(Content::Cancel(id(params)))))));
        self.routes_for::<M>().notifications.insert(M::NAME, route);
        self
    }

    /// Handles faults, and requests and notifications that have no handler. Without it, such a request is
    /// answered with "unknown method" and the rest is dropped.
    pub fn fallback(mut self, handler: impl Handler<Event, (), S>) -> Self {
        Arc::make_mut(&mut self.routes).fallback =
            Some(Arc::new(move |event, context| Box::pin(handler(event, context))));
        self
    }

    /// Adds middleware, `|call, next| async move { next.run(call).await }`, around every request and
    /// notification, whether its handler is added before or after. The first middleware is the outermost.
    ///
    /// To refuse a call, return an error without running `next`. A refused notification goes to the fallback
    /// as a fault.
    pub fn wrap<F>(
        mut self,
        middleware: impl Fn(IncomingCall<S>, Next<S>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Encoded, ErrorObject>> + Send + 'static,
    {
        let routes = Arc::make_mut(&mut self.routes);
        routes.middleware.push(Arc::new(move |call, next| Box::pin(middleware(call, next))));
        self
    }

    /// How long running handlers get to answer after the input has ended, 5 seconds by default.
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// The routes, in order to add one for `M`.
    fn routes_for<M: Method>(&mut self) -> &mut Routes<S> {
        self.follows = self.follows.or(M::CONVENTIONS.map(|conventions| (conventions, M::SENDER.other())));
        Arc::make_mut(&mut self.routes)
    }
}

/// A route that decodes the params of `M`, and then starts the handler.
fn route<M: Method<Params: DeserializeOwned>, S>(
    start: impl Fn(M::Params, Context<S>) -> Work<Outcome> + Send + Sync + 'static,
) -> Route<S> {
    Arc::new(move |mut invocation, context| {
        let decoded = invocation.decoded.take().and_then(Decoded::into_params::<M>);
        Ok(start(decoded.map_or_else(|| event::params::<M>(&invocation), Ok)?, context))
    })
}

impl<S> Clone for Router<S> {
    fn clone(&self) -> Self {
        Self { routes: self.routes.clone(), ..*self }
    }
}

impl<S> fmt::Debug for Router<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router").finish_non_exhaustive()
    }
}
