//! `Content-Length` framing, against bytes that the tests write and read themselves.

use std::io::Cursor;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex, sink};
use wiredrift_rpc::Framing;
use wiredrift_rpc::peer::{Closed, Event, Limits, Router};

const NOTE: &str = r#"{"jsonrpc":"2.0","method":"é😀"}"#;

fn framed(content: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{content}", content.len())
}

/// The methods that arrive when `input` comes in chunks of this size, and why the link then closes. The input stays
/// open unless `ends`.
async fn receive(framing: Framing, input: &str, chunk: usize, ends: bool) -> (Vec<String>, Closed) {
    let (mut far, near) = duplex(chunk);
    let (peer, mut incoming) =
        framing.streams(near, sink(), Limits { frame_bytes: 200, ..Limits::default() });
    let input = input.to_owned();
    let _writer = tokio::spawn(async move {
        _ = far.write_all(input.as_bytes()).await;
        (!ends).then_some(far)
    });
    let mut methods = Vec::new();
    while let Some(event) = incoming.next().await {
        if let Event::Notification(notification) = event {
            methods.push(notification.method().to_owned());
        }
    }
    (methods, peer.closed().await)
}

#[tokio::test]
async fn frames_arrive_whatever_the_headers_and_the_chunks() {
    let length = NOTE.len();
    let input = [
        format!("\u{feff}{}", framed(NOTE)),
        format!(
            "content-type: application/vscode-jsonrpc; charset=utf-8\r\nCONTENT-LENGTH:{length} \r\nX: y\r\n\r\n{NOTE}"
        ),
        format!("\r\nContent-Length: {length}\nContent-Length: 0{length}\n\n{NOTE}\n"),
        framed(""),
        framed(&NOTE.replace(',', ",\r\n\r\n")),
        "\n".to_owned(),
    ];
    for chunk in [1, 2, 3, 7, 4096] {
        let (methods, closed) = receive(Framing::ContentLength, &input.concat(), chunk, true).await;
        assert_eq!(methods, ["é😀"; 4], "in chunks of {chunk}");
        assert!(matches!(closed, Closed::Ended), "{closed}");
    }
}

#[tokio::test]
async fn wrong_headers_close_the_link_with_no_wait_for_more() {
    let cases = [
        (NOTE, "probably writes one frame a line"),
        ("Starting the server\n", "not a header: \"Starting the server"),
        ("Content-Type: text/plain\r\n\r\n", "no `Content-Length`"),
        ("Content-Length: -1\r\n\r\n", "not one whole number"),
        ("Content-Length: +1\r\n\r\n", "not one whole number"),
        ("Content-Length:\r\n\r\n", "not one whole number"),
        ("Content-Length: 1\r\nContent-Length: 2\r\n\r\n", "not one whole number"),
        (&"x".repeat(9000), "too many headers"),
        ("Content-Length: 201\r\n\r\n", "larger than the limit of 200 bytes"),
        ("Content-Length: 99999999999999999999999\r\n\r\n", "larger than the limit of 200 bytes"),
    ];
    for (input, expected) in cases {
        let (methods, closed) = receive(Framing::ContentLength, &(framed(NOTE) + input), 4096, false).await;
        assert_eq!(methods.len(), 1);
        assert!(closed.to_string().contains(expected), "{input:?}: {closed}");
    }
}

#[tokio::test]
async fn an_end_inside_a_frame_is_an_error() {
    for input in ["Content-Len", "Content-Length: 5\r\n\r\n", "Content-Length: 5\r\n\r\n{"] {
        let (_, closed) = receive(Framing::ContentLength, input, 64, true).await;
        assert!(closed.to_string().contains("only part of a frame"), "{input:?}: {closed}");
    }
}

#[tokio::test]
async fn a_link_of_lines_names_the_other_framing_until_it_has_seen_a_frame() {
    let (_, closed) = receive(Framing::Lines, &framed(NOTE), 64, false).await;
    assert!(closed.to_string().contains("Framing::ContentLength"), "{closed}");

    let (methods, _) =
        receive(Framing::Lines, &format!("{NOTE}\nContent-Length: 5\n{NOTE}\n"), 64, true).await;
    assert_eq!(methods.len(), 2);
}

/// LSP's rule for methods that start with `$/`.
#[tokio::test]
async fn an_unknown_notification_is_ignored_and_a_request_refused_with_a_length_in_bytes() {
    let input = framed(r#"{"method":"$/é"}"#) + &framed(r#"{"id":"😀","method":"$/é"}"#);
    let (near, mut far) = duplex(4096);
    let (_, incoming) = Framing::ContentLength.streams(Cursor::new(input), near, Limits::default());
    Router::new().serve(incoming).await.unwrap();

    let mut output = String::new();
    far.read_to_string(&mut output).await.unwrap();
    let (_, content) = output.split_once("\r\n\r\n").unwrap();
    assert_eq!(output, framed(content));
    let reply: Value = serde_json::from_str(content).unwrap();
    assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!("😀"), &json!(-32601)));
}
