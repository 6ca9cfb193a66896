//! A session over HTTP, and the open responses that can carry its frames.

use std::collections::BTreeMap;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::mock::calls::Kind;
use crate::mock::outbox::{Exchange, Output};
use crate::mock::{Mock, Session};

/// The frames for one response. It ends after a reply.
pub type Frames = UnboundedReceiver<Output>;

pub struct Mailbox {
    pub session: Session<'static>,
    /// Whether a response can be a stream of events. In plain JSON-RPC it is only the reply.
    has_streams: bool,
    /// The POSTs that wait for their reply.
    posts: BTreeMap<Exchange, UnboundedSender<Output>>,
    /// The GET for the frames that belong to no request.
    listener: Option<UnboundedSender<Output>>,
    /// Notifications and requests for which no stream was open.
    backlog: Vec<Output>,
}

impl Mailbox {
    pub fn new(mock: &'static Mock<'static>) -> Self {
        let has_streams = mock.frames.contract.conventions.streamable_http.is_some();
        Self {
            session: Session::new(mock),
            has_streams,
            posts: BTreeMap::new(),
            listener: None,
            backlog: Vec::new(),
        }
    }

    /// Takes the body of a POST. Gives its response's frames, unless it is owed no reply.
    pub fn post(&mut self, body: &[u8]) -> Option<Frames> {
        let frames = self.session.receive(Ok(body)).map(|exchange| {
            let (sender, frames) = unbounded_channel();
            self.posts.insert(exchange, sender);
            frames
        });
        self.deliver();
        frames
    }

    pub fn listen(&mut self) -> Frames {
        let (sender, frames) = unbounded_channel();
        self.listener = Some(sender);
        self.deliver();
        frames
    }

    /// Hands each frame to the response that it belongs on, or else to the newest stream.
    pub fn deliver(&mut self) {
        self.posts.retain(|_, post| !post.is_closed());
        self.listener.take_if(|listener| listener.is_closed());
        let outputs = [std::mem::take(&mut self.backlog), self.session.outputs()];
        let mut is_stuck = false;
        for output in outputs.into_iter().flatten() {
            // A response that the client has dropped takes its frames with it.
            match (output.reply_to, self.posts.values().next_back().or(self.listener.as_ref())) {
                (Some(exchange), _) => _ = self.posts.remove(&exchange).map(|post| post.send(output)),
                _ if !self.has_streams => is_stuck |= is_request(&output.text),
                (None, Some(stream)) => _ = stream.send(output),
                (None, None) => self.backlog.push(output),
            }
        }
        if is_stuck {
            self.session
                .abort("the server sends a request, which plain HTTP cannot carry; connect by WebSocket");
            self.deliver();
        }
    }
}

fn is_request(text: &str) -> bool {
    serde_json::from_str(text).is_ok_and(|frame| matches!(Kind::of(&frame), Kind::Request(_)))
}
