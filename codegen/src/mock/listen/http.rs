//! JSON-RPC over POST, and MCP's Streamable HTTP.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Body;
use axum::http::header::{ALLOW, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream::{self, StreamExt};
use serde_json::{Value, json};

use super::mailbox::{Frames, Mailbox};
use crate::contract::StreamableHttp;
use crate::mock::calls::invalid_request;
use crate::mock::outbox::Output;
use crate::mock::{Mock, TICK};
use crate::read::recording::{LARGEST_FRAME, TOO_LARGE};

pub const SESSION: &str = "mcp-session-id";
/// Past this many sessions the oldest ends, since clients often leave without a DELETE.
const MOST_SESSIONS: usize = 256;
/// The one session of a protocol that has none.
const SHARED: u64 = 0;

pub struct HttpSessions {
    pub mock: &'static Mock<'static>,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    mailboxes: BTreeMap<u64, Mailbox>,
    last_id: u64,
}

type Refused = (StatusCode, &'static str);

impl HttpSessions {
    pub fn new(mock: &'static Mock<'static>) -> Self {
        Self { mock, table: Mutex::default() }
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn kind(&self) -> Option<&StreamableHttp> {
        self.mock.frames.contract.conventions.streamable_http.as_ref()
    }

    fn has_sessions(&self) -> bool {
        self.kind() == Some(&StreamableHttp::Sessions)
    }

    pub async fn keep_ticking(self: Arc<Self>) {
        loop {
            tokio::time::sleep(TICK).await;
            for mailbox in self.table().mailboxes.values_mut() {
                mailbox.session.tick();
                mailbox.deliver();
            }
        }
    }

    pub async fn respond(&self, head: &Parts, body: Body) -> Response {
        let response = match head.method {
            Method::POST => self.post(head, body).await,
            Method::GET if self.has_sessions() => self
                .with_session(head, |table, id| Some(events(None, table.mailboxes.get_mut(&id)?.listen()))),
            Method::DELETE if self.has_sessions() => self.with_session(head, |table, id| {
                table.mailboxes.remove(&id)?.session.end();
                Some(StatusCode::NO_CONTENT.into_response())
            }),
            _ => {
                let refused =
                    refusal(StatusCode::METHOD_NOT_ALLOWED, "send JSON-RPC with POST, or open a WebSocket");
                Ok(([(ALLOW, "POST")], refused).into_response())
            }
        };
        response.unwrap_or_else(|(status, why)| refusal(status, why))
    }

    /// Calls `work` with the id of the request's session. It gives `None` if there is no such session.
    fn with_session<T>(
        &self,
        head: &Parts,
        work: impl FnOnce(&mut Table, u64) -> Option<T>,
    ) -> Result<T, Refused> {
        let missing =
            (StatusCode::BAD_REQUEST, "send `initialize` first, and then its `Mcp-Session-Id` header");
        let id = head.headers.get(SESSION).ok_or(missing)?.to_str().ok().and_then(|id| id.parse().ok());
        let outcome = id.and_then(|id| work(&mut self.table(), id));
        outcome.ok_or((StatusCode::NOT_FOUND, "the session has ended; send `initialize` again"))
    }

    async fn post(&self, head: &Parts, body: Body) -> Result<Response, Refused> {
        let body = read_body(body).await?;
        let starts_session = self.has_sessions()
            && !head.headers.contains_key(SESSION)
            && serde_json::from_slice(&body).is_ok_and(|frame: Value| frame["method"] == "initialize");
        let started = starts_session.then(|| self.table().start(self.mock));
        let frames = match started {
            Some(id) => self.table().post(id, &body).flatten(),
            None if self.has_sessions() => self.with_session(head, |table, id| table.post(id, &body))?,
            None => self.table().post_to_shared(self.mock, &body),
        };
        let mut response = match frames {
            Some(mut frames) => match frames.recv().await {
                Some(Output { text, reply_to: Some(_) }) => json_response(StatusCode::OK, text),
                Some(first) => events(Some(first), frames),
                None => return Err((StatusCode::NOT_FOUND, "the session ended before the reply")),
            },
            None if self.kind().is_some() => StatusCode::ACCEPTED.into_response(),
            None => StatusCode::NO_CONTENT.into_response(),
        };
        if let Some(id) = started {
            response.headers_mut().insert(SESSION, HeaderValue::from(id));
        }
        Ok(response)
    }
}

impl Table {
    fn start(&mut self, mock: &'static Mock<'static>) -> u64 {
        if self.mailboxes.len() == MOST_SESSIONS {
            self.mailboxes.pop_first();
        }
        self.last_id += 1;
        self.mailboxes.insert(self.last_id, Mailbox::new(mock));
        self.last_id
    }

    /// `None` if there is no such session.
    fn post(&mut self, id: u64, body: &[u8]) -> Option<Option<Frames>> {
        let mailbox = self.mailboxes.get_mut(&id)?;
        let frames = mailbox.post(body);
        if mailbox.session.is_over() {
            self.mailboxes.remove(&id);
        }
        Some(frames)
    }

    /// With no sessions, nothing tells one client from the next. So a replay starts again when it has ended.
    fn post_to_shared(&mut self, mock: &'static Mock<'static>, body: &[u8]) -> Option<Frames> {
        if self.mailboxes.get(&SHARED).is_none_or(|mailbox| mailbox.session.is_played()) {
            self.mailboxes.insert(SHARED, Mailbox::new(mock));
        }
        self.post(SHARED, body).flatten()
    }
}

fn events(first: Option<Output>, mut later: Frames) -> Response {
    let frames = stream::iter(first).chain(stream::poll_fn(move |context| later.poll_recv(context)));
    Sse::new(frames.map(|frame| Ok::<_, Infallible>(Event::default().data(frame.text)))).into_response()
}

fn json_response(status: StatusCode, text: String) -> Response {
    (status, [(CONTENT_TYPE, "application/json")], text).into_response()
}

/// The body is a JSON-RPC error, for clients that do not look at the status.
pub fn refusal(status: StatusCode, why: &str) -> Response {
    json_response(status, json!({ "jsonrpc": "2.0", "id": null, "error": invalid_request(why) }).to_string())
}

/// Joins the chunks as they come. `to_bytes` keeps each apart, so tiny chunks would take many times the limit.
async fn read_body(body: Body) -> Result<Vec<u8>, Refused> {
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        bytes.extend_from_slice(&chunk.map_err(|_| (StatusCode::BAD_REQUEST, "the body is incomplete"))?);
        if bytes.len() > LARGEST_FRAME {
            return Err((StatusCode::PAYLOAD_TOO_LARGE, TOO_LARGE));
        }
    }
    Ok(bytes)
}
