use std::io;
use std::net::SocketAddr;

use tokio::net::TcpListener;
use wiredrift_rpc::peer::{Limits, Peer, Router};
use wiredrift_rpc::transport::websocket;

use crate::{Answer, Client, Question, answer};

wiredrift_rpc::protocol! {
    client requests {
        Ask = "item/commandExecution/requestApproval" (Question) -> Answer;
    }
}

pub async fn listen() -> io::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(async move {
        let (_, incoming) =
            websocket::accept(listener.accept().await?.0, Limits::default(), |_| true).await?;
        let router =
            Router::new().on_request::<client::Ask>(|question, _| async move { Ok(answer(&question)) });
        router.serve(incoming).await.map_err(io::Error::other)
    });
    Ok(address)
}

pub async fn connect(address: SocketAddr) -> io::Result<Peer> {
    Ok(websocket::connect(&format!("ws://{address}"), Limits::default()).await?.0)
}

impl Client for Peer {
    async fn ask(&self, question: &Question) -> u64 {
        self.call::<client::Ask>(question).await.expect("the server answers").approval_id
    }
}
