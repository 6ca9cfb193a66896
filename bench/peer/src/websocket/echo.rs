//! The floor: the same socket and WebSocket library as ours, with one task at each end and no JSON.

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;

use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_tungstenite::{WebSocketStream, accept_async_with_config, client_async_with_config};

use crate::{Client, METHOD, Question, question};

/// As in our transport. The default is larger, and slower for small messages.
const READ_BYTES: usize = 16 * 1024;

pub struct Echo {
    socket: Mutex<WebSocketStream<TcpStream>>,
    request: Message,
}

fn config() -> Option<WebSocketConfig> {
    Some(WebSocketConfig::default().read_buffer_size(READ_BYTES))
}

pub async fn listen() -> Result<SocketAddr, Box<dyn Error>> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(async move {
        let (stream, _) = listener.accept().await?;
        stream.set_nodelay(true)?;
        let mut socket = accept_async_with_config(stream, config()).await?;
        while let Some(message) = socket.next().await {
            socket.send(message?).await?;
        }
        Ok::<_, tungstenite::Error>(())
    });
    Ok(address)
}

pub async fn connect(address: SocketAddr) -> Result<Arc<Echo>, Box<dyn Error>> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let (socket, _) = client_async_with_config(format!("ws://{address}"), stream, config()).await?;
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": METHOD, "params": question() });
    Ok(Arc::new(Echo { socket: Mutex::new(socket), request: Message::text(request.to_string()) }))
}

impl Client for Arc<Echo> {
    async fn ask(&self, question: &Question) -> u64 {
        let mut socket = self.socket.lock().await;
        socket.send(self.request.clone()).await.expect("the socket is open");
        assert!(socket.next().await.is_some_and(|echo| echo.is_ok()));
        question.approval_id
    }
}
