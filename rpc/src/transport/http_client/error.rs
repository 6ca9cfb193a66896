use std::error::Error as StdError;
use std::fmt;
use std::sync::Arc;

use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode};

use super::BoxError;
use crate::peer::Error;

/// Why an HTTP request brought no reply.
#[derive(Debug)]
#[non_exhaustive]
pub struct HttpError {
    /// The status of the response, or `None` if none came.
    pub status: Option<StatusCode>,
    /// The headers of the response, such as `retry-after`.
    pub headers: HeaderMap,
    /// The body of the response, if it was read.
    pub body: Option<String>,
    message: String,
    source: Option<BoxError>,
}

impl HttpError {
    pub(super) fn of(response: &Response, message: impl Into<String>) -> Self {
        let (status, headers) = (Some(response.status()), response.headers().clone());
        Self { status, headers, body: None, message: message.into(), source: None }
    }

    pub(super) fn unsent(message: String, source: BoxError) -> Self {
        Self { status: None, headers: HeaderMap::new(), body: None, message, source: Some(source) }
    }

    /// No response came. reqwest's own message says little, and has the URL, which may contain a token.
    pub(super) fn unreached(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn StdError), |error| (*error).source());
        let mut reason = causes.last().map(ToString::to_string).unwrap_or_default();
        if reason.contains("scheme is not http") {
            reason = "`https` needs a TLS library; add `reqwest = \"0.13\"` to your dependencies".into();
        }
        Self::unsent(format!("the HTTP request failed: {reason}"), error.into())
    }

    pub(super) fn broke_off(response: &Response, error: reqwest::Error) -> Self {
        Self { source: Some(error.without_url().into()), ..Self::of(response, "the response broke off") }
    }

    pub(super) fn with_body(self, body: &[u8]) -> Self {
        Self { body: Some(String::from_utf8_lossy(body).into()), ..self }
    }

    pub(super) fn too_large(response: &Response, limit: usize) -> Self {
        Self::of(response, format!("a frame is larger than the limit of {limit} bytes"))
    }
}

impl fmt::Display for HttpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.status.map_or(Ok(()), |status| write!(f, " (HTTP status {})", status.as_u16()))
    }
}

impl StdError for HttpError {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl From<HttpError> for Error {
    fn from(error: HttpError) -> Self {
        Self::Http(Arc::new(error))
    }
}
