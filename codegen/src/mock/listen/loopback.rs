//! Keeps the mock to this machine: the address that it listens on, and the web pages that may call it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::http::header::{
    ACCESS_CONTROL_ALLOW_CREDENTIALS, ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS,
    ACCESS_CONTROL_ALLOW_ORIGIN, ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_REQUEST_HEADERS, HOST, ORIGIN,
    VARY,
};
use axum::http::{HeaderMap, HeaderValue, Uri};

use super::http::SESSION;

/// Reads a port, or a loopback host and a port, which may be written as a URL.
pub fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let bare = ["ws://", "http://"].iter().find_map(|scheme| text.strip_prefix(scheme)).unwrap_or(text);
    let bare = bare.split('/').next().unwrap_or(bare);
    let (host, port) = bare.rsplit_once(':').unwrap_or(("", bare));
    let port = port.parse().map_err(|_| "expected a port, or an address such as 127.0.0.1:4500")?;
    match ip_of(host) {
        None if ["", "localhost"].contains(&host) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Some(ip) if ip.is_loopback() => Ok((ip, port).into()),
        _ => Err("the mock listens only on loopback: 127.0.0.1, [::1] or localhost".into()),
    }
}

fn ip_of(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

/// Whether a `Host` or an `Origin` names this machine. Browsers never ask DNS about a name under `localhost`.
fn is_local(header: &HeaderValue) -> bool {
    let uri = Uri::try_from(header.as_bytes()).ok();
    let Some(host) = uri.as_ref().and_then(Uri::host).map(str::to_ascii_lowercase) else { return false };
    host == "localhost" || host.ends_with(".localhost") || ip_of(&host).is_some_and(|ip| ip.is_loopback())
}

/// Refuses a page of another host. `Host` counts too, since any site can point its own name at 127.0.0.1, and a
/// browser sends no `Origin` with a GET to the page's own site.
pub fn admit(headers: &HeaderMap) -> Result<(), String> {
    for name in [ORIGIN, HOST] {
        if let Some(foreign) = headers.get_all(&name).iter().find(|value| !is_local(value)) {
            return Err(format!(
                "refused a request with the {name} {foreign:?}: the mock serves only localhost"
            ));
        }
    }
    Ok(())
}

/// Adds the CORS headers for the page that sent an admitted request, if one did.
pub fn allow_page(request: &HeaderMap, response: &mut HeaderMap) {
    let Some(origin) = request.get(ORIGIN) else { return };
    response.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
    if let Some(wanted) = request.get(ACCESS_CONTROL_REQUEST_HEADERS) {
        response.insert(ACCESS_CONTROL_ALLOW_HEADERS, wanted.clone());
    }
    for (name, value) in [
        (ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
        (ACCESS_CONTROL_ALLOW_CREDENTIALS, "true"),
        (ACCESS_CONTROL_EXPOSE_HEADERS, SESSION),
        (VARY, "origin"),
    ] {
        response.insert(name, HeaderValue::from_static(value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_loopback_or_refused() {
        for text in ["4500", ":4500", "localhost:4500", "ws://127.0.0.1:4500", "http://localhost:4500/mcp"] {
            assert_eq!(parse_address(text), Ok(([127, 0, 0, 1], 4500).into()), "{text}");
        }
        assert!(parse_address("[::1]:0").is_ok());
        for text in ["0.0.0.0:1", "[::]:1", "192.0.2.1:1", "example.com:1", "localhost", "65536", ""] {
            assert!(parse_address(text).is_err(), "{text}");
        }
    }

    #[test]
    fn only_the_host_of_a_header_counts() {
        let is_local = |text| is_local(&HeaderValue::from_static(text));
        for text in
            ["localhost", "127.0.0.1:80", "http://[::1]:5173", "https://App.LocalHost", "tauri://localhost"]
        {
            assert!(is_local(text), "{text}");
        }
        for text in [
            "null",
            "",
            "http://localhost.example.com",
            "http://localhost@example.com",
            "127.0.0.1.example.com",
        ] {
            assert!(!is_local(text), "{text}");
        }
    }
}
