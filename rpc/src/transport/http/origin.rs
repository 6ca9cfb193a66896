//! Refuses web pages that the server does not know. A browser names the page in the `Origin` header of every
//! POST and WebSocket handshake, and other clients send none.

use std::net::IpAddr;

use http::header::{HOST, ORIGIN};
use http::request::Parts;
use http::uri::Authority;
use http::{StatusCode, Uri};

use super::Refusal;

pub(super) fn check(head: &Parts, allowed: &[String]) -> Result<(), Refusal> {
    for origin in head.headers.get_all(ORIGIN) {
        let origin = String::from_utf8_lossy(origin.as_bytes());
        let is_listed = allowed.iter().any(|allowed| allowed == "*" || allowed.eq_ignore_ascii_case(&origin));
        if !is_listed && !is_own_loopback_page(&origin, head) {
            let reason =
                format!("pages of {origin:?} may not call this server; it can list them with `allow_origin`");
            return Err(Refusal::new(StatusCode::FORBIDDEN, reason));
        }
    }
    Ok(())
}

/// That the origin matches `Host` is not enough: any site can point its own name at 127.0.0.1.
fn is_own_loopback_page(origin: &str, head: &Parts) -> bool {
    let Some(page) = origin.parse::<Uri>().ok().and_then(|origin| origin.into_parts().authority) else {
        return false;
    };
    let host = head.headers.get(HOST).and_then(|host| host.to_str().ok());
    // HTTP/2 has the host in the URI.
    let is_own = host.or(head.uri.authority().map(Authority::as_str)).is_some_and(|host| page == host);
    let address = page.host().trim_matches(['[', ']']).parse::<IpAddr>();
    is_own && (page.host() == "localhost" || address.is_ok_and(|address| address.is_loopback()))
}
