//! Runs a router on one connection: which handlers run together, and when they end.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::dispatch::Work;
use super::encoded::Content;
use super::running::Running;
use super::span::CallSpan;
use super::{
    Closed, Context, Encoded, Event, Incoming, IncomingCall, IncomingNotification, IncomingRequest, Next,
    Router,
};
use crate::RequestId;

impl<S: Send + Sync + 'static> Router<S> {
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
