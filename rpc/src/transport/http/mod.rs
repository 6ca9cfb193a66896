//! A [`Router`] as a tower service, which answers JSON-RPC over HTTP POST.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use http::header::{ALLOW, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body::Body;

use crate::peer::{Limits, Router, link};

mod body;
mod origin;
#[cfg(feature = "axum")]
mod upgrade;

type BoxError = Box<dyn std::error::Error + Send + Sync>;
type MakeState<S> = Arc<dyn Fn(&Parts) -> Result<S, StatusCode> + Send + Sync>;

/// Answers each POST with a router. It is a tower service for axum or hyper, and clones are cheap.
///
/// | Status | When |
/// |---|---|
/// | 200 | The body has a reply, which may be an error. |
/// | 204 | There is no reply, as for notifications. Their handlers have ended. |
/// | 400 | The body broke off. |
/// | 403 | A web page sent it, and its origin is not [allowed](Self::allow_origin). |
/// | 405 | It is no POST. |
/// | 413 | The body is over the [limit](Self::body_limit). |
/// | 415 | Its type is not `application/json`, or it is compressed. |
#[must_use]
pub struct HttpService<S = ()>(Arc<Settings<S>>);

struct Settings<S> {
    router: Router<S>,
    state: MakeState<S>,
    origins: Vec<String>,
    body_limit: usize,
    limits: Limits,
    /// Whether a WebSocket handshake is accepted too.
    #[cfg(feature = "axum")]
    websocket: bool,
}

impl HttpService {
    /// Serves a router that has no state.
    pub fn new(router: Router) -> Self {
        Self::with_state(router, |_| Ok(()))
    }
}

impl<S: Send + Sync + 'static> HttpService<S> {
    /// Serves a router whose state comes from the head of each request, before the body is read. `state` can
    /// refuse the request with a status. For a check that must wait, let a tower layer do it, and take what
    /// it found from `head.extensions`.
    pub fn with_state(
        router: Router<S>,
        state: impl Fn(&Parts) -> Result<S, StatusCode> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(Settings {
            router,
            state: Arc::new(state),
            origins: Vec::new(),
            body_limit: 10 << 20,
            limits: Limits::default(),
            #[cfg(feature = "axum")]
            websocket: false,
        }))
    }

    /// Serves web pages of this origin, such as `https://app.example.com`, or of any for `*`.
    ///
    /// By default the only pages served are those that this server itself serves on a loopback address. A
    /// page that posts from another origin also needs CORS headers, which tower-http's `CorsLayer` adds.
    pub fn allow_origin(mut self, origin: &str) -> Self {
        Arc::make_mut(&mut self.0).origins.push(origin.trim_end_matches('/').to_owned());
        self
    }

    /// The largest body of a request in bytes, 10 MiB by default.
    pub fn body_limit(mut self, bytes: usize) -> Self {
        Arc::make_mut(&mut self.0).body_limit = bytes;
        self
    }

    /// The limits of each WebSocket. Over POST, `in_flight` bounds a batch and `frame_bytes` a reply.
    pub fn limits(mut self, limits: Limits) -> Self {
        Arc::make_mut(&mut self.0).limits = limits;
        self
    }

    /// Also accepts WebSocket connections, with the same check of the origin and the same state.
    #[cfg(feature = "axum")]
    pub fn websocket(mut self) -> Self {
        Arc::make_mut(&mut self.0).websocket = true;
        self
    }

    /// Checks the origin of a request and gives its state, for a handler of your own that upgrades it.
    pub fn admit(&self, head: &Parts) -> Result<S, StatusCode> {
        self.check(head).map_err(|refusal| refusal.status)
    }

    fn check(&self, head: &Parts) -> Result<S, Refusal> {
        origin::check(head, &self.0.origins)?;
        (self.0.state)(head).map_err(|status| Refusal::new(status, status))
    }

    async fn respond(
        &self,
        head: Parts,
        body: impl Body<Error: Into<BoxError>>,
    ) -> Result<Response<String>, Refusal> {
        let Settings { router, body_limit, limits, .. } = &*self.0;
        #[cfg(feature = "axum")]
        if self.0.websocket && upgrade::is_handshake(&head) {
            return Box::pin(self.upgrade(head)).await;
        }
        if head.method != Method::POST {
            return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "send JSON-RPC with POST"));
        }
        let state = self.check(&head)?;
        body::check_type(&head.headers)?;
        // The head shares the server's read buffer, which can be used again once nothing refers to it.
        drop(head);
        let frame = body::read(body, *body_limit).await?;
        Ok(match router.answer(frame, *limits, state).await {
            Some(reply) => json(StatusCode::OK, reply),
            None => response(StatusCode::NO_CONTENT, String::new()),
        })
    }
}

impl<S, B> tower_service::Service<Request<B>> for HttpService<S>
where
    S: Send + Sync + 'static,
    B: Body<Data: Send, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response<String>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let (service, (head, body)) = (self.clone(), request.into_parts());
        Box::pin(async move { Ok(service.respond(head, body).await.unwrap_or_else(Refusal::into_response)) })
    }
}

/// Why a request never reaches the router.
struct Refusal {
    status: StatusCode,
    reason: String,
}

impl Refusal {
    fn new(status: StatusCode, reason: impl fmt::Display) -> Self {
        Self { status, reason: reason.to_string() }
    }

    /// The body is a JSON-RPC error, for clients that do not look at the status.
    fn into_response(self) -> Response<String> {
        let mut response = json(self.status, link::refusal(&self.reason));
        if self.status == StatusCode::METHOD_NOT_ALLOWED {
            response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
        }
        response
    }
}

fn response(status: StatusCode, body: String) -> Response<String> {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response
}

fn json(status: StatusCode, body: String) -> Response<String> {
    let mut response = response(status, body);
    response.headers_mut().insert(CONTENT_TYPE, const { HeaderValue::from_static("application/json") });
    response
}

impl<S> Clone for HttpService<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S> Clone for Settings<S> {
    fn clone(&self) -> Self {
        Self {
            router: self.router.clone(),
            state: self.state.clone(),
            origins: self.origins.clone(),
            ..*self
        }
    }
}

impl<S> fmt::Debug for HttpService<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpService").field("origins", &self.0.origins).finish_non_exhaustive()
    }
}
