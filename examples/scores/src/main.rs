//! A plain jsonrpsee server on a free port. It prints its address.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use jsonrpsee::PendingSubscriptionSink;
use jsonrpsee::core::{RpcResult, SubscriptionResult, async_trait, to_json_raw_value};
use jsonrpsee::server::Server;
use scores::{Score, ScoresServer};
use tokio::sync::broadcast;

struct Board {
    totals: Mutex<HashMap<String, u32>>,
    changes: broadcast::Sender<Score>,
}

#[async_trait]
impl ScoresServer for Board {
    fn add(&self, player: String, points: u8) -> RpcResult<Score> {
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        let total = totals.entry(player.clone()).or_default();
        *total = total.saturating_add(points.into());
        let score = Score { player, total: *total };
        // It fails only if nobody listens.
        _ = self.changes.send(score.clone());
        Ok(score)
    }

    async fn subscribe(&self, pending: PendingSubscriptionSink) -> SubscriptionResult {
        let mut changes = self.changes.subscribe();
        let sink = pending.accept().await?;
        loop {
            sink.send(to_json_raw_value(&changes.recv().await?)?).await?;
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let server = Server::builder().build("127.0.0.1:0").await?;
    println!("{}", server.local_addr()?);
    let board = Board { totals: Mutex::default(), changes: broadcast::Sender::new(64) };
    server.start(board.into_rpc()).stopped().await;
    Ok(())
}
