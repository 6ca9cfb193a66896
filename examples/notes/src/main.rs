//! Serves the notes at `/rpc`, over HTTP POST and WebSocket, to the users in `NOTES_TOKENS`.

use std::collections::HashMap;
use std::env;
use std::sync::Arc;

use axum::extract::Query;
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use wiredrift_rpc::transport::http::HttpService;

mod handlers;

/// A browser cannot add a header to a WebSocket, so the token may be in the query instead.
fn token(head: &Parts) -> Option<String> {
    match head.headers.get(AUTHORIZATION) {
        Some(header) => Some(header.to_str().ok()?.strip_prefix("Bearer ")?.to_owned()),
        None => Query::<HashMap<String, String>>::try_from_uri(&head.uri).ok()?.remove("token"),
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let tokens = env::var("NOTES_TOKENS").map_err(|_| "set NOTES_TOKENS to USER=TOKEN,USER=TOKEN")?;
    let pairs = tokens.split(',').filter_map(|pair| pair.split_once('='));
    let users: HashMap<_, _> = pairs.map(|(user, token)| (token.to_owned(), user.to_owned())).collect();

    let store = Arc::default();
    let service = HttpService::with_state(handlers::router(), move |head| {
        let user = token(head).and_then(|token| users.get(&token)).ok_or(StatusCode::UNAUTHORIZED)?;
        Ok(handlers::Session { user: user.clone(), store: Arc::clone(&store) })
    });
    let app = axum::Router::new().route_service("/rpc", service.websocket());

    let listener = TcpListener::bind(env::args().nth(1).as_deref().unwrap_or("127.0.0.1:3000")).await?;
    println!("{}", listener.local_addr()?);
    // Without this, a small frame can wait for the acknowledgement of the one before.
    Ok(axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), app).await?)
}
