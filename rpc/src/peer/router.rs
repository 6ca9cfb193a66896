use std::collections::HashMap;
use std::fmt;
use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decoded::Decoded;
use super::dispatch::{Route, Routes, Work};
use super::encoded::{Content, Outcome};
use super::running::Running;
use super::span::CallSpan;
use super::{
    Closed, Context, Encoded, Event, Handler, Incoming, IncomingCall, IncomingNotification, IncomingRequest,
    Next, event,
};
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
    routes: Arc<Routes<S>>,
    grace: Duration,
    /// The conventions of its handlers' table, and the side that it serves.
    follows: Option<(&'static Conventions, Side)>,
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

    /// Makes the notification `M` cancel a request, for a table with no convention for that. The handler of the request that `id` names is dropped,
    /// and the request is answered with [`ErrorObject::CANCELLED`].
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

    /// [`serve`](Router::serve) with the state of this connection.
    pub async fn serve_with(&self, mut incoming: Incoming, state: S) -> Result<(), Closed> {
        let mut running = self.dispatch(&mut incoming, Arc::new(state)).await;
        let peer = incoming.peer();
        tokio::select! {
            () = async { while running.tasks.join_next().await.is_some() {} } => {}
            () = tokio::time::sleep(self.grace) => {}
            _ = peer.link().flushed.wait() => {}
        }
        running.tasks.shutdown().await;
        let flushed = peer.close().await;
        let mut reasons = [peer.closed().await].into_iter().chain(flushed.err());
        reasons.find(|reason| !matches!(reason, Closed::Ended | Closed::Local)).map_or(Ok(()), Err)
    }

    /// Handles one frame that is on no link, and gives its reply if it has one.
    #[cfg(feature = "http")]
    pub(crate) async fn answer(
        &self,
        frame: impl AsRef<[u8]>,
        limits: super::Limits,
        state: S,
    ) -> Option<String> {
        let decoder_of = |method: &str| *self.routes.decoders.get(method)?;
        let mut exchange = super::link::Exchange::new(frame.as_ref(), limits, decoder_of);
        drop(frame);
        let mut running = self.dispatch(&mut exchange.incoming, Arc::new(state)).await;
        let reply = exchange.reply().await;
        // A fallback may have more to do after its answer.
        running.tasks.detach_all();
        reply
    }

    /// The routes, in order to add one for `M`.
    fn routes_for<M: Method>(&mut self) -> &mut Routes<S> {
        self.follows = self.follows.or(M::CONVENTIONS.map(|conventions| (conventions, M::SENDER.other())));
        Arc::make_mut(&mut self.routes)
    }

    /// Dispatches every event of `incoming`, and gives the handlers that are still running after the last.
    async fn dispatch(&self, incoming: &mut Incoming, state: Arc<S>) -> Running {
        let peer = incoming.peer().clone();
        if let Some((conventions, side)) = self.follows {
            let has_handler = conventions.ping.is_some_and(|ping| self.routes.requests.contains_key(ping));
            peer.link().rules.has_ping_handler.store(has_handler, Ordering::Relaxed);
            peer.follow(conventions, side);
        }
        let context = |id| Context { peer: peer.clone(), id, state: state.clone() };
        let mut running = Running::default();
        while let Some(event) = incoming.next().await {
            let mut work: BoxFuture<_> = match event {
                Event::Request(request) => {
                    self.start(request, context, &mut running);
                    continue;
                }
                Event::Notification(IncomingNotification(invocation)) => {
                    Box::pin(self.notify(IncomingCall { invocation, context: context(None) }))
                }
                Event::Fault(fault) => Box::pin(self.report(fault, context(None)).map(|()| None)),
            };
            let started = peer.link().calls.started();
            let cancelled = loop {
                tokio::select! {
                    biased;
                    cancelled = &mut work => break cancelled,
                    request = incoming.next_callback(started) => self.start(request, context, &mut running),
                }
            };
            if let Some(id) = cancelled {
                running.cancel(&id);
            }
        }
        running
    }

    fn start(
        &self,
        mut request: IncomingRequest,
        context: impl Fn(Option<RequestId>) -> Context<S>,
        running: &mut Running,
    ) {
        let (routes, id) = (self.routes.clone(), request.id().clone());
        let (span, context) = (CallSpan::new(request.method(), Some(&id)), context(Some(id.clone())));
        let withdrawal = request.withdrawal();
        let mut work: Work<()> = match routes.fallback.clone() {
            // With no middleware to see its answer, the fallback can queue that ahead of what it sends next.
            Some(fallback)
                if routes.middleware.is_empty() && !routes.requests.contains_key(request.method()) =>
            {
                Box::pin(span.around(async move { fallback(Event::Request(request), context).await }))
            }
            _ => Box::pin(async move {
                let call = IncomingCall { invocation: request.take_invocation(), context };
                let outcome = span.around(Next::first(routes).run(call)).await;
                span.record(&outcome);
                request.finish(outcome);
            }),
        };
        if let Some(withdrawal) = withdrawal {
            work = Box::pin(async move {
                tokio::select! { biased; _ = withdrawal.happened.wait() => {}, () = work => {} }
            });
        }
        running.start(id, work);
    }

    /// Handles a notification, and gives the id of the request that it cancels, if any.
    async fn notify(&self, call: IncomingCall<S>) -> Option<RequestId> {
        let (span, context) = (CallSpan::new(call.method(), None), call.context.clone());
        let outcome = span.around(Next::first(self.routes.clone()).run(call)).await;
        span.record(&outcome);
        match outcome {
            Ok(Encoded(Content::Cancel(id))) => return Some(id),
            Ok(_) => {}
            Err(error) => span.around(self.report(error.message, context)).await,
        }
        None
    }

    async fn report(&self, fault: String, context: Context<S>) {
        if let Some(fallback) = &self.routes.fallback {
            fallback(Event::Fault(fault), context).await;
        }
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
