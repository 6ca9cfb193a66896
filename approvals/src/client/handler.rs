//! Handlers for a server's requests.

use serde::Serialize;
use serde_json::{Value, json};
use wiredrift_protocol::app_server::ServerRequest;
use wiredrift_rpc::ErrorObject;

/// A request's result, or the JSON-RPC error to send in its place.
pub type Answer = Result<Value, ErrorObject>;

/// Answers a server's requests. Several may be open at once.
///
/// A [`Policy`](crate::Policy), a plain closure and an async closure are all handlers. `Kind` only
/// tells their implementations apart: leave it out in your own.
pub trait Handler<Kind = ()>: Send + Sync + 'static {
    /// Answers one request. The future is dropped if the answer is no longer wanted.
    fn handle(&self, request: ServerRequest) -> impl Future<Output = Answer> + Send;
}

/// The answer that carries `result`.
pub fn answer(result: impl Serialize) -> Answer {
    serde_json::to_value(result).map_err(ErrorObject::internal)
}

/// The error for a request that a handler does not answer. It names the result that was expected.
pub fn refusal(request: &ServerRequest) -> ErrorObject {
    let method = request.method();
    ErrorObject::new(ErrorObject::SERVER_ERROR, format_args!("this client does not answer `{method}`"))
        .with_data(json!({"method": method, "expectedResponseType": request.result_type()}))
}

pub enum PlainClosure {}

// It may wait for a person, so it runs on a blocking thread.
impl<F> Handler<PlainClosure> for F
where
    F: Fn(ServerRequest) -> Answer + Clone + Send + Sync + 'static,
{
    async fn handle(&self, request: ServerRequest) -> Answer {
        let closure = self.clone();
        tokio::task::spawn_blocking(move || closure(request)).await.map_err(|_| handler_failed())?
    }
}

pub enum AsyncClosure {}

impl<F, Answering> Handler<AsyncClosure> for F
where
    F: Fn(ServerRequest) -> Answering + Send + Sync + 'static,
    Answering: Future<Output = Answer> + Send,
{
    fn handle(&self, request: ServerRequest) -> impl Future<Output = Answer> + Send {
        self(request)
    }
}

pub(super) fn handler_failed() -> ErrorObject {
    ErrorObject::internal("the client's handler panicked")
}
