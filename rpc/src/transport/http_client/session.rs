//! MCP's Streamable HTTP up to 2025-11-25: the session, the server's own stream, and resumption.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::header::{ACCEPT, HeaderMap, HeaderValue};
use reqwest::{Method, StatusCode};
use serde_json::Value;
use tokio::sync::SetOnce;
use tokio::task::JoinSet;

use super::HttpError;
use super::client::Client;
use super::events::{Cursor, is_event_stream};
use super::post::Post;
use crate::conventions::StreamableHttp;
use crate::peer::Error;

const SESSION: &str = "mcp-session-id";
pub const VERSION: &str = "mcp-protocol-version";
const INITIALIZE: &str = "initialize";
const INITIALIZED: &str = "notifications/initialized";
/// The wait before a stream is opened again, unless the server names one. It doubles with each failure in a row.
const RETRY: Duration = Duration::from_secs(1);
const SHORTEST_RETRY: Duration = Duration::from_millis(10);
const MOST_FAILURES: u32 = 4;

#[derive(Default)]
pub struct Session(Mutex<State>);

#[derive(Default)]
struct State {
    /// The headers that name the session and its version.
    headers: HeaderMap,
    /// Set when the latest step of the handshake has ended. POSTs could overtake it otherwise.
    handshake: Option<Arc<SetOnce<()>>>,
    /// The task that reads the server's own stream. Dropping the set ends it.
    listening: JoinSet<()>,
}

/// A POST's place relative to the handshake.
#[derive(Default)]
pub struct Step {
    /// What it must wait for.
    pub after: Option<Arc<SetOnce<()>>>,
    /// For a step of the handshake: later POSTs wait until this is dropped.
    pub running: Option<Running>,
}

pub struct Running(Arc<SetOnce<()>>);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.set(());
    }
}

impl Session {
    /// Notes the version that the server has chosen, if `frame` is the reply to `initialize`.
    pub fn learn(&self, post: &Post, frame: &[u8]) -> Option<()> {
        let reply: Value = serde_json::from_slice(post.is(INITIALIZE).then_some(frame)?).ok()?;
        let version = HeaderValue::try_from(reply["result"]["protocolVersion"].as_str()?).ok()?;
        self.0.lock().headers.insert(VERSION, version);
        Some(())
    }

    fn headers(&self) -> HeaderMap {
        self.0.lock().headers.clone()
    }

    /// Stops listening, and gives the headers of the session that this ends.
    fn leave(&self) -> HeaderMap {
        let mut state = self.0.lock();
        state.listening = JoinSet::new();
        std::mem::take(&mut state.headers)
    }
}

impl Client {
    /// Call it for each POST, in the order of the frames.
    pub fn next_step(&self, post: &Post) -> Step {
        // The server may need a reply before it answers `initialize`.
        if self.link.conventions().streamable_http != Some(StreamableHttp::Sessions) || post.method.is_none()
        {
            return Step::default();
        }
        let handshake = &mut self.session.0.lock().handshake;
        let after = handshake.clone();
        let is_step = post.is(INITIALIZE) || post.is(INITIALIZED);
        Step { after, running: is_step.then(|| Running(handshake.insert(Arc::default()).clone())) }
    }

    pub async fn carry_in_session(self: &Arc<Self>, post: &Post, frame: String) -> Result<(), Error> {
        if post.is(INITIALIZE) {
            self.session.leave();
        }
        let headers = self.session.headers();
        let has_session = headers.contains_key(SESSION);
        let response = self.post(headers, frame).await?;
        if has_session && response.status() == StatusCode::NOT_FOUND {
            return Err(HttpError::of(&response, "the session has ended; call `initialize` again").into());
        }
        let starts = post.is(INITIALIZE) && response.status().is_success();
        if let Some(id) = response.headers().get(SESSION).filter(|_| starts) {
            self.session.0.lock().headers.insert(SESSION, id.clone());
        }
        let mut cursor = Cursor::default();
        match self.read_response(post, response, &mut cursor).await {
            Err(_) if cursor.last_event_id.is_some() && !cursor.cannot_resume && self.is_waiting(post) => {
                pause(&cursor, 0).await;
                self.follow(Some(post), cursor).await
            }
            Ok(()) if post.is(INITIALIZED) => {
                let mut listening = JoinSet::new();
                listening.spawn(self.clone().listen());
                self.session.0.lock().listening = listening;
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// A server need not allow this, and ends the session by itself then.
    pub async fn end_session(&self) {
        let headers = self.session.leave();
        if headers.contains_key(SESSION) {
            _ = self.request(Method::DELETE, headers, None).await;
        }
    }

    /// Reads the stream of the messages that belong to no request, if the server offers one.
    async fn listen(self: Arc<Self>) {
        match self.follow(None, Cursor::default()).await {
            Err(Error::Http(error)) if error.status == Some(StatusCode::METHOD_NOT_ALLOWED) => {}
            Err(error) => self.link.report(format!("the server's own stream has ended: {error}")),
            Ok(()) => {}
        }
    }

    /// Reads a stream by GET, and resumes it each time that it ends, until `post` has its reply.
    async fn follow(&self, post: Option<&Post>, mut cursor: Cursor) -> Result<(), Error> {
        let (session, mut failures) = (self.session.headers(), 0);
        loop {
            let outcome = match self.open_stream(session.clone(), &mut cursor).await {
                Ok(mut response) => {
                    failures = 0;
                    self.read_events(post, &mut response, &mut cursor).await
                }
                Err(error) => Err(error.into()),
            };
            failures += u32::from(outcome.is_err());
            if cursor.cannot_resume
                || failures == MOST_FAILURES
                || post.is_some_and(|post| !self.is_waiting(post))
            {
                return outcome;
            }
            pause(&cursor, failures).await;
        }
    }

    async fn open_stream(
        &self,
        mut headers: HeaderMap,
        cursor: &mut Cursor,
    ) -> Result<reqwest::Response, HttpError> {
        headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
        if let Some(id) = &cursor.last_event_id {
            headers.insert("last-event-id", id.clone());
        }
        let response = self.request(Method::GET, headers, None).await?;
        if is_event_stream(&response) {
            return Ok(response);
        }
        // With 409, the server has yet to notice that the stream broke off.
        cursor.cannot_resume =
            !response.status().is_server_error() && response.status() != StatusCode::CONFLICT;
        Err(HttpError::of(&response, "the server refused to open a stream of events"))
    }
}

fn pause(cursor: &Cursor, failures: u32) -> tokio::time::Sleep {
    tokio::time::sleep(cursor.retry.unwrap_or(RETRY).max(SHORTEST_RETRY).saturating_mul(1 << failures))
}
