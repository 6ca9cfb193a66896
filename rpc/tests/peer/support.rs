//! A small protocol, and a remote side whose frames the test writes and reads itself.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use wiredrift_rpc::RequestId;
use wiredrift_rpc::peer::{Event, Incoming, IncomingNotification, IncomingRequest, Limits, Peer, Router};
use wiredrift_rpc::transport;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub text: String,
}

pub fn text(text: impl ToString) -> Text {
    Text { text: text.to_string() }
}

wiredrift_rpc::protocol! {
    client requests {
        Echo = "echo" (Text) -> Text;
        Ping = "ping" -> ();
        Counts = "counts" -> std::collections::BTreeMap<String, u8>;
        Wait = "wait" -> ();
    }
    client notifications {
        Cancel = "cancel" ((RequestId,));
    }
    server requests {
        Ask = "ask" (Text) -> Text;
    }
    server notifications {
        Output = "output" (Text);
    }
}

/// Answers `echo` and `ping` at once, and `wait` never.
pub fn server() -> Router {
    Router::new()
        .on_request::<client::Echo>(|params, _| async { Ok(params) })
        .on_request::<client::Ping>(|(), _| async { Ok(()) })
        .on_request::<client::Wait>(|(), _| std::future::pending())
}

pub fn serve(router: Router, incoming: Incoming) {
    tokio::spawn(async move { router.serve(incoming).await });
}

pub fn pair() -> [(Peer, Incoming); 2] {
    transport::memory(Limits::default())
}

pub async fn request(incoming: &mut Incoming) -> IncomingRequest {
    match incoming.next().await {
        Some(Event::Request(request)) => request,
        other => panic!("expected a request, got {other:?}"),
    }
}

pub async fn notification(incoming: &mut Incoming) -> IncomingNotification {
    match incoming.next().await {
        Some(Event::Notification(notification)) => notification,
        other => panic!("expected a notification, got {other:?}"),
    }
}

/// The future's output, or `None` if it is stuck.
pub async fn unless_stuck<T>(future: impl Future<Output = T>) -> Option<T> {
    tokio::time::timeout(Duration::from_secs(1), future).await.ok()
}

/// Ids that would change if they were parsed and written again.
pub const IDS: [&str; 9] = [
    "1e3",
    "1E+3",
    "1.0",
    "-0",
    "0.10",
    "123456789012345678901234567890",
    "1e999",
    "-1e999",
    r#""\u0041\/""#,
];

pub const PIPE_BYTES: usize = 4096;

pub struct Remote {
    pub reader: BufReader<DuplexStream>,
    pub writer: DuplexStream,
}

pub fn by_hand(limits: Limits) -> (Peer, Incoming, Remote) {
    let (input, writer) = tokio::io::duplex(PIPE_BYTES);
    let (output, reader) = tokio::io::duplex(PIPE_BYTES);
    let (peer, incoming) = transport::lines(input, output, limits);
    (peer, incoming, Remote { reader: BufReader::new(reader), writer })
}

impl Remote {
    pub async fn send(&mut self, frame: impl ToString) {
        self.writer.write_all((frame.to_string() + "\n").as_bytes()).await.unwrap();
    }

    /// The next frame, or `None` if none comes.
    pub async fn receive(&mut self) -> Option<Value> {
        Some(serde_json::from_str(&self.receive_text().await?).unwrap())
    }

    pub async fn receive_text(&mut self) -> Option<String> {
        let mut line = String::new();
        let bytes = unless_stuck(self.reader.read_line(&mut line)).await?.unwrap();
        (bytes > 0).then(|| line.trim_end().to_owned())
    }
}
