//! Our HTTP client beside jsonrpsee's. Both make the same typed calls to one server, from one thread, with default
//! settings. They take turns, and each figure is the median of the rounds.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use axum::serve::ListenerExt;
use bench_peer::{Question, ROUND, ROUNDS, Round, medians, question};
use cpu_time::ThreadTime;
use jsonrpsee::core::client::ClientT;
use jsonrpsee_http_client::HttpClient;
use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tokio::task::JoinSet;
use wiredrift_rpc::peer::{Limits, Peer, Router};
use wiredrift_rpc::transport::http::HttpService;
use wiredrift_rpc::transport::http_client;

wiredrift_rpc::protocol! {
    client requests {
        Echo = "echo" ((Vec<Question>,)) -> Vec<Question>;
    }
}

enum Client {
    Ours(Peer),
    Theirs(HttpClient),
}

impl Client {
    async fn echo(&self, params: &(Vec<Question>,)) -> Vec<Question> {
        match self {
            Self::Ours(peer) => peer.call::<client::Echo>(params).await.expect("the call succeeds"),
            Self::Theirs(client) => client.request("echo", (&params.0,)).await.expect("the call succeeds"),
        }
    }
}

async fn round(client: &Arc<Client>, params: &Arc<(Vec<Question>,)>, in_flight: usize) -> Round {
    let (start, cpu) = (Instant::now(), ThreadTime::now());
    let caller = |_| {
        let (client, params) = (client.clone(), params.clone());
        async move {
            let mut calls = 0.0;
            while start.elapsed() < ROUND {
                assert_eq!(client.echo(&params).await.len(), params.0.len());
                calls += 1.0;
            }
            calls
        }
    };
    let calls: f64 = JoinSet::from_iter((0..in_flight).map(caller)).join_all().await.iter().sum();
    Round {
        calls_a_second: calls / start.elapsed().as_secs_f64(),
        cpu_microseconds_a_call: cpu.elapsed().as_secs_f64() * 1e6 / calls,
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let server = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let listener = server.block_on(TcpListener::bind("127.0.0.1:0"))?;
    let url = format!("http://{}/", listener.local_addr()?);
    let router = Router::new().on_request::<client::Echo>(|(questions,), _| async { Ok(questions) });
    let app = axum::Router::new().route_service("/", HttpService::new(router));
    server.spawn(axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), app).into_future());

    let runtime = Builder::new_current_thread().enable_all().build()?;
    let _entered = runtime.enter();
    let ours = Client::Ours(http_client::connect(&url, Limits::default())?.0);
    let clients = [ours, Client::Theirs(HttpClient::builder().build(&url)?)].map(Arc::new);
    for (size, questions) in [("small", 1), ("large", 500)] {
        let params = Arc::new((vec![question(); questions],));
        for in_flight in [64, 1] {
            let turn =
                |_| clients.each_ref().map(|client| runtime.block_on(round(client, &params, in_flight)));
            let rounds: Vec<_> = (0..ROUNDS).map(turn).collect();
            let what = format!("HTTP client, {size} calls, {in_flight} in flight");
            let [ours, theirs] = medians(&rounds, |round| round.calls_a_second);
            println!("{what} | {ours:.0}/s | jsonrpsee {theirs:.0}/s | {:.2}x | 1x", ours / theirs);
            let [ours, theirs] = medians(&rounds, |round| round.cpu_microseconds_a_call);
            println!(
                "{what}, CPU a call | {ours:.1} µs | jsonrpsee {theirs:.1} µs | {:.2}x | none",
                theirs / ours
            );
        }
    }
    Ok(())
}
