//! The client's side of an approval.

use std::sync::Arc;

use indexmap::IndexMap;
use tokio::sync::mpsc::{self, UnboundedSender};
use wiredrift_protocol::app_server::{ServerNotification, client};
use wiredrift_protocol::{ClientInfo, InitializeParams, v2};
use wiredrift_rpc::peer::{Error, Incoming, Peer};

mod decode;
mod dispatch;
mod handler;
mod policy;
mod requests;

pub use decode::decode_server_request;
use dispatch::{Listener, Progress};
pub use handler::{Answer, Handler, answer, refusal};
pub use policy::Policy;
use requests::Requests;

/// A connection to an app server, which passes the server's requests to a [`Handler`].
///
/// A request that is sent again reaches the handler once. One that is resolved elsewhere, or whose turn
/// ends, is cancelled. One that is unknown or malformed gets an error, and a warning in the `log`.
#[derive(Debug, Clone)]
pub struct Client {
    peer: Peer,
    listeners: UnboundedSender<Listener>,
}

impl Client {
    /// Does the handshake on a link from [`wiredrift_rpc::transport`], and refuses every request.
    pub async fn connect(link: (Peer, Incoming), info: ClientInfo) -> Result<Self, Error> {
        Self::connect_with(link, info, Policy::default()).await
    }

    /// Does the handshake, and has `handler` answer the server's requests.
    pub async fn connect_with<Kind>(
        (peer, incoming): (Peer, Incoming),
        info: ClientInfo,
        handler: impl Handler<Kind>,
    ) -> Result<Self, Error> {
        let handler = Arc::new(handler);
        let requests = Requests::new(Box::new(move |request| {
            let handler = handler.clone();
            Box::pin(async move { handler.handle(request).await })
        }));
        let (listeners, new_listeners) = mpsc::unbounded_channel();
        tokio::spawn(dispatch::run(incoming, requests, new_listeners));

        peer.call::<client::Initialize>(&InitializeParams { client_info: info, capabilities: None }).await?;
        peer.notify::<client::Initialized>(&()).await?;
        Ok(Self { peer, listeners })
    }

    /// The link itself, for the protocol's other calls, such as `turn/interrupt`, and for closing it.
    pub fn peer(&self) -> &Peer {
        &self.peer
    }

    /// Calls `listener` with each notification from now on, in order. The link waits while it runs.
    pub fn on_notification(&self, listener: impl FnMut(&ServerNotification) + Send + 'static) {
        _ = self.listeners.send(Listener::All(Box::new(listener)));
    }

    /// Starts a thread.
    pub async fn start_thread(&self, settings: &v2::ThreadStartParams) -> Result<v2::Thread, Error> {
        Ok(self.peer.call::<client::ThreadStart>(settings).await?.thread)
    }

    /// Runs a turn to its end. The result lists each item that completed, once, in order.
    ///
    /// A turn that fails or is interrupted is not an error: see its `status`.
    pub async fn run_turn(&self, thread_id: &str, text: &str) -> Result<v2::Turn, Error> {
        let (sender, mut progress) = mpsc::unbounded_channel();
        _ = self.listeners.send(Listener::Thread(thread_id.to_owned(), sender));
        let input = vec![v2::UserInput::Text { text: text.to_owned() }];
        let params = v2::TurnStartParams { thread_id: thread_id.to_owned(), input };
        let started = self.peer.call::<client::TurnStart>(&params).await?.turn;

        let mut items = IndexMap::new();
        let mut keep = |item: v2::ThreadItem| _ = items.insert(item.id().to_owned(), item);
        while let Some((turn_id, step)) = progress.recv().await {
            match step {
                _ if turn_id != started.id => {}
                Progress::ItemCompleted(item) => keep(item),
                Progress::Ended(turn) => {
                    let turn = turn?;
                    turn.items.into_iter().for_each(keep);
                    return Ok(v2::Turn { items: items.into_values().collect(), ..turn });
                }
            }
        }
        // The reading task is gone. If a listener's panic ended it, the link is still open.
        _ = self.peer.close().await;
        Err(self.peer.closed().await.into())
    }
}
