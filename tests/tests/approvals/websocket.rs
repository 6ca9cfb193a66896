//! Who may connect, and several clients on one thread.

use pretty_assertions::assert_eq;
use serde_json::json;
use tokio::net::TcpStream;
use wiredrift_rpc::peer::Limits;
use wiredrift_rpc::transport::websocket::connect_over;

use crate::support::{Talk, listening_host};

async fn admits(url: &str, origin: Option<&str>) -> bool {
    let stream = TcpStream::connect(url.split('/').nth(2).unwrap()).await.unwrap();
    let headers = Vec::from_iter(origin.map(|origin| ("Origin", origin)));
    let link = connect_over(stream, url, &headers, Limits::default()).await;
    link.inspect_err(|error| assert!(error.to_string().contains("403"), "{error}")).is_ok()
}

#[tokio::test]
async fn a_client_needs_the_token_and_a_page_needs_an_allowed_origin_too() {
    const PAGE: &str = "http://127.0.0.1:8080";
    let (_host, url) = listening_host(&["--allow-origin", PAGE]).await;
    let (_other_host, other_url) = listening_host(&[]).await;
    let (bare, token) = url.split_once("?token=").unwrap();
    let (_, other_token) = other_url.split_once("?token=").unwrap();

    assert!(admits(&url, None).await && admits(&url, Some(PAGE)).await);
    assert!(!admits(&other_url, Some(PAGE)).await);
    for origin in ["http://127.0.0.1:8081", "http://127.0.0.1:80801", "https://example.com", "null"] {
        assert!(!admits(&url, Some(origin)).await, "{origin}");
    }
    assert!(!admits(bare, Some(PAGE)).await);
    for wrong in ["", &token[..31], other_token] {
        assert!(!admits(&format!("{bare}?token={wrong}"), None).await, "{wrong}");
    }
}

#[tokio::test]
async fn the_first_answer_wins_and_the_other_client_is_told() {
    let (_host, url) = listening_host(&[]).await;
    let (mut first, mut second) = (Talk::over_websocket(&url).await, Talk::over_websocket(&url).await);
    let (thread, _) = first.run("touch a; touch b").await;
    let late = first.question().await;
    second.call("thread/resume", json!({"threadId": thread})).await;
    assert_eq!(second.question().await.decide("decline"), late.params);
    assert_eq!(first.hear("serverRequest/resolved").await["requestId"], json!(late.request.id()));
    late.decide("accept");

    // The one who goes leaves the decision to the one who stays.
    let _open = first.question().await;
    first.peer.close().await.unwrap();
    let question = second.question().await;
    second.call("thread/start", json!({})).await;
    question.decide("accept");
    assert_eq!(second.end_of_turn().await["status"], "completed");
    assert!(!first.has_file("a") && first.has_file("b"));
}
