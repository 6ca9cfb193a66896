use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::task::{self, AbortHandle, JoinSet};

use super::{Closed, Event, Incoming, IncomingNotification, IncomingRequest, Peer};
use crate::{ErrorObject, Notification, Request, RequestId};

/// What a handler knows besides its params.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Context {
    /// The connection that the message came on.
    pub peer: Peer,
    /// The id of a request; `None` for a notification.
    pub id: Option<RequestId>,
}

/// A closure `|params, context| async move { .. }` that takes `P` and gives `O`.
pub trait Handler<P, O>: Fn(P, Context) -> <Self as Handler<P, O>>::Future + Send + Sync + 'static {
    /// What the closure returns.
    type Future: Future<Output = O> + Send + 'static;
}

impl<P, O, H, F> Handler<P, O> for H
where
    H: Fn(P, Context) -> F + Send + Sync + 'static,
    F: Future<Output = O> + Send + 'static,
{
    type Future = F;
}

type Work = BoxFuture<'static, ()>;
type Route<T, O> = Box<dyn Fn(T, Context) -> O + Send + Sync>;

/// What the router does for a notification.
enum Reaction {
    Run(Work),
    Cancel(RequestId),
}

/// Typed handlers, by method. One router can serve many connections.
///
/// Handlers start in the order of arrival. A request's handler moves to a task of its own when it first
/// waits, and so blocks nothing. A notification's handler ends before the next event starts. But if this
/// side makes a call meanwhile, requests are served, since the reply may depend on them.
#[must_use]
pub struct Router {
    requests: HashMap<&'static str, Route<IncomingRequest, Work>>,
    notifications: HashMap<&'static str, NotificationRoute>,
    fallback: Option<Route<Event, Work>>,
    grace: Duration,
}

type NotificationRoute =
    Box<dyn Fn(&IncomingNotification, Context) -> Result<Reaction, ErrorObject> + Send + Sync>;

impl Default for Router {
    fn default() -> Self {
        Self::new()
    }
}

impl Router {
    /// A router with no handlers: it answers each request with "unknown method".
    pub fn new() -> Self {
        Self {
            requests: HashMap::new(),
            notifications: HashMap::new(),
            fallback: None,
            grace: Duration::from_secs(5),
        }
    }

    /// Answers requests for `M`. Wrong params, or a panic, are answered with an error.
    pub fn on_request<M: Request>(
        mut self,
        handler: impl Handler<M::Params, Result<M::Result, ErrorObject>>,
    ) -> Self {
        let handler = Arc::new(handler);
        let route = move |request: IncomingRequest, context| -> Work {
            let handler = handler.clone();
            Box::pin(async move {
                let work = match request.params::<M>() {
                    Ok(params) => handler(params, context),
                    Err(error) => return request.fail(error),
                };
                let outcome = work.await;
                request.reply::<M>(outcome);
            })
        };
        self.requests.insert(M::NAME, Box::new(route));
        self
    }

    /// Handles notifications of `M`. One with wrong params goes to the fallback, as a fault.
    pub fn on_notification<M: Notification>(self, handler: impl Handler<M::Params, ()>) -> Self {
        self.react::<M>(move |params, context| Reaction::Run(Box::pin(handler(params, context))))
    }

    /// Makes the notification `M` cancel a request. The handler of the request that `id` names is dropped,
    /// and the request is answered with [`ErrorObject::CANCELLED`].
    pub fn cancel_on<M: Notification>(
        self,
        id: impl Fn(M::Params) -> RequestId + Send + Sync + 'static,
    ) -> Self {
        self.react::<M>(move |params, _| Reaction::Cancel(id(params)))
    }

    /// Handles faults, and requests and notifications that have no handler. Without it, such a request is
    /// answered with "unknown method" and the rest is dropped.
    pub fn fallback(mut self, handler: impl Handler<Event, ()>) -> Self {
        self.fallback = Some(Box::new(move |event, context| Box::pin(handler(event, context))));
        self
    }

    /// How long running handlers get to answer after the input has ended, 5 seconds by default.
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// Handles events until the link closes, then writes what is queued. An orderly close by either side
    /// is not an error. Dropping the future drops the running handlers.
    pub async fn serve(&self, mut incoming: Incoming) -> Result<(), Closed> {
        let peer = incoming.peer().clone();
        let mut running = Running::default();
        while let Some(event) = incoming.next().await {
            let started = peer.link().calls.started();
            let Some(mut work) = self.dispatch(event, &peer, &mut running) else { continue };
            loop {
                tokio::select! {
                    biased;
                    () = &mut work => break,
                    request = incoming.next_callback(started) => drop(self.dispatch(request, &peer, &mut running)),
                }
            }
        }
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

    fn react<M: Notification>(
        mut self,
        react: impl Fn(M::Params, Context) -> Reaction + Send + Sync + 'static,
    ) -> Self {
        let route: NotificationRoute =
            Box::new(move |event, context| Ok(react(event.params::<M>()?, context)));
        self.notifications.insert(M::NAME, route);
        self
    }

    /// Starts a request's handler. For any other event, returns work to finish before the next event.
    fn dispatch(&self, event: Event, peer: &Peer, running: &mut Running) -> Option<Work> {
        let context = |id| Context { peer: peer.clone(), id };
        let unhandled = |event, id| self.fallback.as_ref().map(|fallback| fallback(event, context(id)));
        match event {
            Event::Request(request) => {
                let id = request.id().clone();
                if let Some(route) = self.requests.get(request.method()) {
                    running.start(id.clone(), route(request, context(Some(id))));
                } else if let Some(fallback) = &self.fallback {
                    running.start(id.clone(), fallback(Event::Request(request), context(Some(id))));
                } else {
                    let error = ErrorObject::method_not_found(request.method());
                    request.fail(error);
                }
                None
            }
            Event::Notification(event) => {
                match self.notifications.get(event.method()).map(|route| route(&event, context(None))) {
                    Some(Ok(Reaction::Run(work))) => Some(work),
                    Some(Ok(Reaction::Cancel(id))) => {
                        running.cancel(&id);
                        None
                    }
                    Some(Err(error)) => unhandled(Event::Fault(error.message), None),
                    None => unhandled(Event::Notification(event), None),
                }
            }
            Event::Fault(_) => unhandled(event, None),
        }
    }
}

/// The request handlers of one connection that had to wait.
#[derive(Default)]
struct Running {
    tasks: JoinSet<()>,
    requests: HashMap<task::Id, (RequestId, AbortHandle)>,
}

impl Running {
    /// Most handlers end without waiting, and then cost no task.
    fn start(&mut self, id: RequestId, mut work: Work) {
        if AssertUnwindSafe(&mut work).catch_unwind().now_or_never().is_some() {
            return;
        }
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.requests.remove(&ended.map_or_else(|error| error.id(), |(task, ())| task));
        }
        let task = self.tasks.spawn(work);
        self.requests.insert(task.id(), (id, task));
    }

    fn cancel(&self, id: &RequestId) {
        for (_, task) in self.requests.values().filter(|(request, _)| request == id) {
            task.abort();
        }
    }
}
