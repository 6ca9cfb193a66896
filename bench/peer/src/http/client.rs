//! A client that does as little as it can, so that the servers set the pace.

use std::net::SocketAddr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub struct Connection {
    stream: TcpStream,
    request: String,
    response: Vec<u8>,
}

impl Connection {
    pub async fn open(address: SocketAddr, body: &str) -> Self {
        let stream = TcpStream::connect(address).await.expect("the server listens");
        stream.set_nodelay(true).expect("the socket is open");
        let headers =
            format!("Host: {address}\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        let request = format!("POST / HTTP/1.1\r\n{headers}\r\n\r\n{body}");
        Self { stream, response: Vec::with_capacity(2 * request.len()), request }
    }

    /// Gives the body of the response.
    pub async fn post(&mut self) -> &[u8] {
        self.stream.write_all(self.request.as_bytes()).await.expect("the server reads");
        self.response.clear();
        loop {
            assert_ne!(self.stream.read_buf(&mut self.response).await.expect("the server answers"), 0);
            if let Some(start) = start_of_whole_body(&self.response) {
                return &self.response[start..];
            }
        }
    }
}

fn start_of_whole_body(bytes: &[u8]) -> Option<usize> {
    let mut headers = [httparse::EMPTY_HEADER; 8];
    let mut response = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(start) = response.parse(bytes).expect("it is HTTP") else { return None };
    assert_eq!(response.code, Some(200));
    let length = response.headers.iter().find(|header| header.name == "content-length");
    let length = length.and_then(|header| str::from_utf8(header.value).ok()?.parse::<usize>().ok());
    (bytes.len() == start + length.expect("it has a length")).then_some(start)
}
