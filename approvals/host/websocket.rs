//! Listening on loopback. Whoever connects can run commands, and any local user or web page can
//! reach the port, so a client needs the token and a page needs an allowed origin too.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use constant_time_eq::constant_time_eq;
use tokio::net::TcpListener;
use uuid::Uuid;
use wiredrift_rpc::peer::Limits;
use wiredrift_rpc::transport::websocket::{self, Handshake};

use crate::connection;
use crate::registry::Registry;

/// How long to wait when `accept` fails, as it does while file descriptors are short.
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);

struct Access {
    token: String,
    origins: Vec<String>,
}

impl Access {
    fn admits(&self, handshake: &Handshake) -> bool {
        let token = handshake.query("token").unwrap_or_default();
        if !constant_time_eq(token.as_bytes(), self.token.as_bytes()) {
            eprintln!("refused a connection without the token; use the whole URL that was printed");
            return false;
        }
        match handshake.header("origin") {
            Some(origin) if !self.origins.iter().any(|allowed| allowed.eq_ignore_ascii_case(origin)) => {
                eprintln!("refused a page from {origin:?}; if it is yours, name it with --allow-origin");
                false
            }
            _ => true,
        }
    }
}

pub async fn serve(
    address: SocketAddr,
    origins: Vec<String>,
    limits: Limits,
    threads: Registry,
) -> io::Result<()> {
    let listener = TcpListener::bind(address)
        .await
        .map_err(|error| io::Error::new(error.kind(), format!("cannot listen on {address}: {error}")))?;
    let access = Arc::new(Access { token: Uuid::new_v4().simple().to_string(), origins });
    writeln!(io::stdout(), "ws://{}/?token={}", listener.local_addr()?, access.token)?;
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                eprintln!("cannot accept a connection: {error}");
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        let (access, threads) = (access.clone(), threads.clone());
        tokio::spawn(async move {
            if let Ok((_, incoming)) = websocket::accept(stream, limits, |asked| access.admits(asked)).await {
                connection::serve(incoming, &threads).await;
            }
        });
    }
}

pub fn loopback_address(text: &str) -> Result<SocketAddr, &'static str> {
    match text.parse::<SocketAddr>() {
        Ok(address) if address.ip().is_loopback() => Ok(address),
        Ok(_) => Err("the host runs commands, so it listens on loopback only; use 127.0.0.1 or [::1]"),
        Err(_) => Err("expected an IP address and a port, such as 127.0.0.1:0"),
    }
}

/// An origin as a browser sends it. That rules out `null`, which any sandboxed page can send.
pub fn origin(text: &str) -> Result<String, &'static str> {
    let origin = text.strip_suffix('/').unwrap_or(text);
    match origin.split_once("://") {
        Some((_, host)) if !host.is_empty() && !host.contains(['/', '*']) => Ok(origin.to_owned()),
        _ => Err("expected a scheme, a host and perhaps a port, such as http://127.0.0.1:8080"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_addresses_are_taken() {
        for (address, is_taken) in [
            ("127.0.0.1:0", true),
            ("[::1]:80", true),
            ("0.0.0.0:0", false),
            ("[::]:0", false),
            ("192.0.2.1:0", false),
        ] {
            assert_eq!(loopback_address(address).is_ok(), is_taken, "{address}");
        }
    }
}
