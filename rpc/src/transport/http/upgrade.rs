//! Serves WebSocket on the same route as POST.

use axum::extract::{FromRequestParts, WebSocketUpgrade};
use http::header::UPGRADE;
use http::request::Parts;
use http::{Method, Response};

use super::{HttpService, Refusal};
use crate::transport::axum::{limited, upgraded};

/// HTTP/2 opens a WebSocket with CONNECT.
pub(super) fn is_handshake(head: &Parts) -> bool {
    head.method == Method::CONNECT || (head.method == Method::GET && head.headers.contains_key(UPGRADE))
}

impl<S: Send + Sync + 'static> HttpService<S> {
    pub(super) async fn upgrade(&self, mut head: Parts) -> Result<Response<String>, Refusal> {
        let (state, router, limits) = (self.check(&head)?, self.0.router.clone(), self.0.limits);
        let upgrade = WebSocketUpgrade::from_request_parts(&mut head, &()).await;
        let upgrade = upgrade.map_err(|rejection| Refusal::new(rejection.status(), rejection.body_text()))?;
        // axum serves the socket on a new task, so its calls would lose the span of the request.
        #[cfg(feature = "tracing")]
        let span = tracing::Span::current();
        let response = limited(upgrade, limits).on_upgrade(move |socket| {
            let serving = async move {
                let _closed = router.serve_with(upgraded(socket, limits).1, state).await;
                #[cfg(feature = "tracing")]
                if let Err(error) = _closed {
                    tracing::info!(target: "wiredrift_rpc", "{error}");
                }
            };
            #[cfg(feature = "tracing")]
            let serving = tracing::Instrument::instrument(serving, span);
            serving
        });
        Ok(response.map(|_| String::new()))
    }
}
