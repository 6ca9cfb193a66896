//! Any bytes can be sent in any framing, and how they are cut into chunks changes nothing. A frame that decodes
//! encodes to one that decodes the same.

#![no_main]

use std::io::Cursor;

use tokio::io::AsyncReadExt;
use tower_service::Service;
use wiredrift_protocol::app_server::{ClientRequest, ServerNotification, ServerRequest};
use wiredrift_rpc::peer::{Limits, Router};
use wiredrift_rpc::transport::http::HttpService;
use wiredrift_rpc::{Framing, Message};

// These parsers are private to their crates, and use nothing else of them.
#[path = "../../rpc/src/transport/http_client/events.rs"]
#[allow(dead_code)]
mod events;
#[path = "../../codegen/src/judge/traffic/splitter.rs"]
mod splitter;

const LARGEST_FRAME: usize = 512;

mod echo {
    wiredrift_rpc::protocol! {
        client requests {
            Echo = "echo" (Vec<u8>) -> Vec<u8>;
        }
    }
}

macro_rules! is_stable {
    ($line:expr, $($frame:ty),*) => {$(
        if let Ok(frame) = serde_json::from_slice::<$frame>($line) {
            let written = serde_json::to_string(&frame).unwrap();
            assert_eq!(serde_json::to_string(&serde_json::from_str::<$frame>(&written).unwrap()).unwrap(), written);
        }
    )*};
}

/// The data of each server-sent event, up to one that is too large.
fn server_sent_events(chunks: &[&[u8]]) -> Vec<Option<Vec<u8>>> {
    let (mut cursor, mut found) = (events::Cursor::default(), Vec::new());
    let mut parser = events::EventParser::new(LARGEST_FRAME, &cursor);
    for mut chunk in chunks.iter().copied() {
        while let Some(event) = parser.next(&mut chunk, &mut cursor) {
            found.push(event.ok());
            if found.ends_with(&[None]) {
                return found;
            }
        }
    }
    found
}

/// The frames that `wiredrift record` finds.
fn recorded_frames(chunks: &[&[u8]]) -> Vec<Vec<u8>> {
    let (mut splitter, mut frames) = (splitter::Splitter::default(), vec![Vec::new()]);
    let mut sink = |part: &[u8], is_last: bool| {
        frames.last_mut().unwrap().extend(part);
        frames.extend(is_last.then(Vec::new));
    };
    chunks.iter().for_each(|chunk| splitter.take(chunk, &mut sink));
    splitter.finish(&mut sink);
    frames
}

/// How many requests and notifications a peer receives.
async fn received(framing: Framing, first: &[u8], second: &[u8]) -> usize {
    let limits = Limits { frame_bytes: LARGEST_FRAME, ..Limits::default() };
    let input = Cursor::new(first.to_vec()).chain(Cursor::new(second.to_vec()));
    let ((_peer, mut incoming), mut count) = (framing.streams(input, tokio::io::sink(), limits), 0);
    while incoming.next().await.is_some() {
        count += 1;
    }
    count
}

/// Posts what follows the first empty line, with the lines before it as headers.
async fn post(bytes: &[u8]) {
    let (head, body) = bytes.split_at(memchr::memmem::find(bytes, b"\n\n").unwrap_or(0));
    let mut request = http::Request::post("/");
    let head = String::from_utf8_lossy(head);
    for (name, value) in head.lines().filter_map(|line| line.split_once(": ")) {
        request = request.header(name, value);
    }
    let request = request.header("content-type", "application/json");
    let Ok(request) = request.body(String::from_utf8_lossy(body).into_owned()) else { return };
    let router = Router::new().on_request::<echo::client::Echo>(|params, _| async { Ok(params) });
    let reply = HttpService::new(router).body_limit(LARGEST_FRAME).call(request).await.unwrap().into_body();
    assert!(reply.is_empty() || serde_json::from_str::<&serde_json::value::RawValue>(&reply).is_ok());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for line in bytes.split(|byte| *byte == b'\n') {
        is_stable!(line, Message, ClientRequest, ServerRequest, ServerNotification);
    }
    let seed = usize::from(bytes.last().copied().unwrap_or_default());
    let chunks: Vec<_> = bytes.chunks(1 + seed % 7).collect();
    assert_eq!(server_sent_events(&chunks), server_sent_events(&[bytes]));
    assert_eq!(recorded_frames(&chunks), recorded_frames(&[bytes]));

    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
        let (first, second) = bytes.split_at(seed % (bytes.len() + 1));
        for framing in [Framing::Lines, Framing::ContentLength] {
            assert_eq!(received(framing, first, second).await, received(framing, bytes, &[]).await);
        }
        post(bytes).await;
    });
});
