//! The peer as an HTTP client, on reqwest. Each frame is a POST, and one that fails takes only its own calls with it.
//!
//! It speaks plain JSON-RPC, or MCP's Streamable HTTP if the table's [conventions](crate::conventions) say so.
//! For `https`, depend on reqwest 0.13 with its default features, or with another of its TLS features.

use std::error::Error as StdError;
use std::sync::Arc;
use std::{fmt, io};

use futures_util::future::BoxFuture;
use reqwest::Url;
pub use reqwest::header::{self, HeaderMap};
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::{Attempt, Policy};
pub use reqwest::{ClientBuilder, StatusCode};

use crate::peer::link::Carrier;
use crate::peer::{Incoming, Limits, Peer};

mod client;
mod error;
mod events;
mod mirror;
mod post;
mod sender;
mod session;

pub use error::HttpError;

type BoxError = Box<dyn StdError + Send + Sync>;
type ComputeHeaders = Box<dyn Fn() -> BoxFuture<'static, Result<HeaderMap, BoxError>> + Send + Sync>;

const MOST_REDIRECTS: usize = 5;

/// A link to the server at `url`. Nothing is sent before the first call, so it fails only for a wrong URL.
pub fn connect(url: &str, limits: Limits) -> io::Result<(Peer, Incoming)> {
    Endpoint::new(url).connect(limits)
}

/// A server's address, and how to make requests to it. No header is ever sent on to another origin.
#[must_use]
pub struct Endpoint {
    url: String,
    headers: Vec<(String, String)>,
    compute_headers: Option<ComputeHeaders>,
    builder: ClientBuilder,
}

impl Endpoint {
    /// The server at an `http` or `https` URL.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), headers: Vec::new(), compute_headers: None, builder: ClientBuilder::new() }
    }

    /// Adds a header to every request.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Computes more headers before each request, such as a token that expires. An error fails that request.
    pub fn headers_with<F>(mut self, compute: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<HeaderMap, Box<dyn StdError + Send + Sync>>> + Send + 'static,
    {
        self.compute_headers = Some(Box::new(move || Box::pin(compute())));
        self
    }

    /// Sets up reqwest, as for certificates or a proxy. Its redirect policy is replaced.
    pub fn configure(mut self, configure: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Self {
        self.builder = configure(self.builder);
        self
    }

    /// Gives the link. It fails if the URL, a header or the set-up of reqwest is wrong.
    pub fn connect(self, limits: Limits) -> io::Result<(Peer, Incoming)> {
        // No message has the URL or a header's value, which may contain a token.
        let invalid = |message: String| io::Error::new(io::ErrorKind::InvalidInput, message);
        let url = Url::parse(&self.url).map_err(|error| invalid(format!("the URL is invalid: {error}")))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(invalid("the URL must start with `http://` or `https://`".into()));
        }
        let mut headers = HeaderMap::new();
        for (name, value) in self.headers {
            let parsed = HeaderName::try_from(&name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, mut value) = parsed.ok_or_else(|| {
                invalid(format!("the header {name:?} has a character that HTTP does not allow"))
            })?;
            value.set_sensitive(true);
            headers.append(name, value);
        }
        let http = self
            .builder
            .redirect(Policy::custom(redirect))
            .referer(false)
            .build()
            .map_err(io::Error::other)?;
        let (link, peer, incoming) = Carrier::new(limits);
        let (session, mirror) = Default::default();
        let compute_headers = self.compute_headers;
        let client = client::Client { http, url, headers, compute_headers, link, session, mirror };
        tokio::spawn(sender::run(Arc::new(client)));
        Ok((peer, incoming))
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint").finish_non_exhaustive()
    }
}

/// Follows only the redirects that keep the origin, the method and the body.
fn redirect(attempt: Attempt) -> reqwest::redirect::Action {
    let keeps_request = matches!(attempt.status().as_u16(), 307 | 308);
    let keeps_origin =
        attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
    if keeps_request && keeps_origin && attempt.previous().len() <= MOST_REDIRECTS {
        attempt.follow()
    } else {
        attempt.stop()
    }
}
