//! Makes the HTTP requests of one link, and delivers their responses.

use std::sync::Arc;

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, Response, Url};

use super::events::{Cursor, EventParser, is_event_stream};
use super::mirror::Mirror;
use super::post::{Head, Post, heads};
use super::session::Session;
use super::{ComputeHeaders, HttpError};
use crate::ErrorObject;
use crate::conventions::StreamableHttp;
use crate::peer::Error;
use crate::peer::link::Carrier;

const JSON: HeaderValue = HeaderValue::from_static("application/json");
const JSON_OR_EVENTS: HeaderValue = HeaderValue::from_static("application/json, text/event-stream");

pub struct Client {
    pub http: reqwest::Client,
    pub url: Url,
    pub headers: HeaderMap,
    pub compute_headers: Option<ComputeHeaders>,
    pub link: Carrier,
    pub session: Session,
    pub mirror: Mirror,
}

impl Client {
    /// Sends a frame, and delivers what comes back. The error is for the calls that are left with no reply.
    pub async fn carry(self: &Arc<Self>, post: &Post, frame: String) -> Result<(), Error> {
        let headers = match self.link.conventions().streamable_http {
            Some(StreamableHttp::Sessions) => return Box::pin(self.carry_in_session(post, frame)).await,
            Some(StreamableHttp::Stateless { names }) => self.mirror.headers(&frame, names),
            None => HeaderMap::new(),
        };
        let response = self.post(headers, frame).await?;
        self.read_response(post, response, &mut Cursor::default()).await
    }

    pub async fn post(&self, mut headers: HeaderMap, frame: String) -> Result<Response, HttpError> {
        let takes_events = self.link.conventions().streamable_http.is_some();
        headers.insert(ACCEPT, if takes_events { JSON_OR_EVENTS } else { JSON });
        headers.insert(CONTENT_TYPE, JSON);
        self.request(Method::POST, headers, Some(frame)).await
    }

    pub async fn request(
        &self,
        method: Method,
        mut headers: HeaderMap,
        body: Option<String>,
    ) -> Result<Response, HttpError> {
        headers.extend(self.headers.clone());
        if let Some(compute) = &self.compute_headers {
            let failed =
                |error| HttpError::unsent(format!("the headers could not be computed: {error}"), error);
            headers.extend(compute().await.map_err(failed)?);
        }
        let request = self.http.request(method, self.url.clone()).headers(headers);
        let request = if let Some(body) = body { request.body(body) } else { request };
        let response = request.send().await.map_err(HttpError::unreached)?;
        if response.status().is_redirection() {
            return Err(HttpError::of(
                &response,
                "the server redirects the request; use the address that it leads to",
            ));
        }
        Ok(response)
    }

    /// Reads the response to a POST, of either kind.
    pub async fn read_response(
        &self,
        post: &Post,
        mut response: Response,
        cursor: &mut Cursor,
    ) -> Result<(), Error> {
        if !is_event_stream(&response) {
            return self.read_reply(post, response).await;
        }
        self.read_events(Some(post), &mut response, cursor).await?;
        if self.is_waiting(post) {
            return Err(HttpError::of(&response, "the stream ended before the reply").into());
        }
        Ok(())
    }

    /// Delivers the frames of a stream until it ends.
    pub async fn read_events(
        &self,
        post: Option<&Post>,
        response: &mut Response,
        cursor: &mut Cursor,
    ) -> Result<(), Error> {
        let limit = self.link.limits().frame_bytes;
        let mut parser = EventParser::new(limit, cursor);
        while let Some(piece) =
            response.chunk().await.map_err(|error| HttpError::broke_off(response, error))?
        {
            let mut rest = &piece[..];
            while let Some(frame) = parser.next(&mut rest, cursor) {
                let Ok(frame) = frame else {
                    cursor.cannot_resume = true;
                    return Err(HttpError::too_large(response, limit).into());
                };
                let could_be_refusal =
                    post.is_some() && memchr::memmem::find(&frame, br#""error""#).is_some();
                if let Some(error) = could_be_refusal.then(|| refusal(&heads(&frame))).flatten() {
                    cursor.cannot_resume = true;
                    return Err(Error::Remote(error));
                }
                self.deliver(post, &frame).await;
            }
        }
        Ok(())
    }

    pub fn is_waiting(&self, post: &Post) -> bool {
        post.calls.iter().any(|id| self.link.is_pending(id))
    }

    /// Reads a response whose body is one frame.
    async fn read_reply(&self, post: &Post, mut response: Response) -> Result<(), Error> {
        let body = read_body(&mut response, self.link.limits().frame_bytes).await?;
        let is_ok = response.status().is_success();
        if is_ok && post.calls.is_empty() {
            return Ok(());
        }
        // Some servers give an error reply a status to match.
        let is_reply =
            |head: &Head| head.method.is_none() && head.id.as_ref().is_some_and(|id| post.calls.contains(id));
        if is_ok || heads(&body).iter().any(is_reply) {
            self.deliver(Some(post), &body).await;
            if !self.is_waiting(post) {
                return Ok(());
            }
        }
        let message = match (is_ok, refusal(&heads(&body))) {
            (true, Some(error)) => return Err(Error::Remote(error)),
            (true, None) => "the response has no reply to the call".into(),
            (false, Some(error)) => format!("the server refused the request: {}", error.message),
            (false, None) => "the server refused the request".into(),
        };
        Err(HttpError::of(&response, message).with_body(&body).into())
    }

    async fn deliver(&self, post: Option<&Post>, frame: &[u8]) {
        let edited = match (self.link.conventions().streamable_http, post) {
            (Some(StreamableHttp::Sessions), Some(post)) => {
                self.session.learn(post, frame);
                None
            }
            (Some(StreamableHttp::Stateless { .. }), Some(post)) => {
                self.mirror.learn(post, frame, |fault| self.link.report(fault))
            }
            _ => None,
        };
        self.link.receive(edited.as_ref().map_or(frame, String::as_bytes)).await;
    }
}

/// An error reply that names no request, and so is about the whole frame.
fn refusal(heads: &[Head]) -> Option<ErrorObject> {
    let error = heads.iter().find_map(|head| head.error.filter(|_| head.id.is_none()))?;
    serde_json::from_str(error.get()).ok()
}

async fn read_body(response: &mut Response, limit: usize) -> Result<Vec<u8>, HttpError> {
    let mut body = Vec::new();
    while let Some(piece) = response.chunk().await.map_err(|error| HttpError::broke_off(response, error))? {
        if body.len() + piece.len() > limit {
            return Err(HttpError::too_large(response, limit));
        }
        body.extend_from_slice(&piece);
    }
    Ok(body)
}
