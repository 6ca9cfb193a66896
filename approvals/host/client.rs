//! A connected client, as threads see it.

use std::sync::Arc;

use uuid::Uuid;
use wiredrift_rpc::Notification;
use wiredrift_rpc::peer::Peer;

/// A client that has completed the handshake.
#[derive(Clone)]
pub struct Client {
    pub id: Uuid,
    pub peer: Peer,
    pub muted: Arc<[String]>,
    pub coalesces_output: bool,
}

impl Client {
    /// Waits for room, so a slow client slows the command and the host's memory stays flat.
    pub async fn notify<N: Notification<Params: serde::Serialize>>(&self, params: &N::Params) {
        if !self.muted.iter().any(|method| method == N::NAME) {
            tokio::select! {
                biased;
                _ = self.peer.notify::<N>(params) => {}
                _ = self.peer.closed() => {}
            }
        }
    }
}
