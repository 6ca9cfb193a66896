use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;

use jsonrpsee::client_transport::ws::{Url, WsTransportClientBuilder};
use jsonrpsee::core::RpcResult;
use jsonrpsee::core::client::{Client as RpcClient, ClientBuilder, ClientT};
use jsonrpsee::core::traits::ToRpcParams;
use jsonrpsee::server::{RpcModule, Server};
use serde_json::value::{RawValue, to_raw_value};

use crate::{Answer, Client, METHOD, Question, answer};

pub async fn listen() -> Result<SocketAddr, Box<dyn Error>> {
    let server = Server::builder().build("127.0.0.1:0").await?;
    let address = server.local_addr()?;
    let mut methods = RpcModule::new(());
    methods.register_method(METHOD, |params, _, _| RpcResult::Ok(answer(&params.parse()?)))?;
    tokio::spawn(server.start(methods).stopped());
    Ok(address)
}

pub async fn connect(address: SocketAddr) -> Result<Arc<RpcClient>, Box<dyn Error>> {
    let url = Url::parse(&format!("ws://{address}"))?;
    let (sender, receiver) = WsTransportClientBuilder::default().build(url).await?;
    Ok(Arc::new(ClientBuilder::default().build_with_tokio(sender, receiver)))
}

struct Params<'a>(&'a Question);

impl ToRpcParams for Params<'_> {
    fn to_rpc_params(self) -> serde_json::Result<Option<Box<RawValue>>> {
        to_raw_value(self.0).map(Some)
    }
}

impl Client for Arc<RpcClient> {
    async fn ask(&self, question: &Question) -> u64 {
        self.request::<Answer, _>(METHOD, Params(question)).await.expect("the server answers").approval_id
    }
}
