use std::error::Error;
use std::net::SocketAddr;

use axum::serve::ListenerExt;
use bench_peer::{Answer, Question, answer};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::{HttpService as HyperService, service_fn};
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use jsonrpsee::core::RpcResult;
use jsonrpsee::server::{RpcModule, Server};
use tokio::net::TcpListener;
use wiredrift_rpc::peer::Router;
use wiredrift_rpc::transport::http::HttpService;

wiredrift_rpc::protocol! {
    client requests {
        Ask = "ask" (Question) -> Answer;
        Echo = "echo" (Vec<Question>) -> Vec<Question>;
    }
}

type Started = Result<SocketAddr, Box<dyn Error>>;

/// jsonrpsee, ours on hyper, ours in axum, and hyper with `reply`.
pub async fn start(reply: String) -> Result<[SocketAddr; 4], Box<dyn Error>> {
    let router = Router::new()
        .on_request::<client::Ask>(|question, _| async move { Ok(answer(&question)) })
        .on_request::<client::Echo>(|questions, _| async { Ok(questions) });
    let ours = HttpService::new(router);
    let reply = Bytes::from(reply);
    let fixed = service_fn(move |request: Request<Incoming>| {
        let reply =
            Response::builder().header("content-type", "application/json").body(Full::new(reply.clone()));
        async {
            _ = request.into_body().collect().await;
            reply
        }
    });
    Ok([
        jsonrpsee().await?,
        on_hyper(TowerToHyperService::new(ours.clone())).await?,
        in_axum(ours).await?,
        on_hyper(fixed).await?,
    ])
}

async fn jsonrpsee() -> Started {
    let server = Server::builder().build("127.0.0.1:0").await?;
    let address = server.local_addr()?;
    let mut methods = RpcModule::new(());
    methods.register_method("ask", |params, _, _| RpcResult::Ok(answer(&params.parse()?)))?;
    methods.register_method("echo", |params, _, _| params.parse::<Vec<Question>>())?;
    tokio::spawn(server.start(methods).stopped());
    Ok(address)
}

async fn on_hyper<S>(service: S) -> Started
where
    S: HyperService<Incoming, Future: Send> + Clone + Send + 'static,
    S::ResBody: hyper::body::Body<Data = Bytes, Error = std::convert::Infallible> + Send,
{
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            _ = stream.set_nodelay(true);
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service.clone()));
        }
    });
    Ok(address)
}

async fn in_axum(service: HttpService) -> Started {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    tokio::spawn(axum::serve(listener, axum::Router::new().route_service("/", service)).into_future());
    Ok(address)
}
