//! One client posts the same bytes to each server, whose handlers do the same typed work. The client is one
//! thread with a keep-alive connection for each call in flight. The servers share a multi-threaded runtime,
//! and have default settings. They take turns, and each figure is the median of the rounds.
//!
//! The goals are for our service on hyper, which is what jsonrpsee runs on. Two more servers give context:
//! ours as a route of axum, and hyper with a fixed reply, which no library on hyper can beat.

use std::net::SocketAddr;
use std::time::Instant;

use bench_peer::{Question, ROUND, ROUNDS, Round, answer, medians, question};
use cpu_time::{ProcessTime, ThreadTime};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;

mod client;
mod servers;

use client::Connection;

async fn round(address: SocketAddr, call: &Value, reply: &Value, in_flight: usize) -> Round {
    let mut connections = Vec::new();
    for _ in 0..in_flight {
        let mut connection = Connection::open(address, &call.to_string()).await;
        let first = connection.post().await;
        assert_eq!(serde_json::from_slice::<Value>(first).expect("the reply is JSON"), *reply);
        connections.push((first.len(), connection));
    }
    let (start, process, client) = (Instant::now(), ProcessTime::now(), ThreadTime::now());
    let call_until_end = async move |(length, mut connection): (usize, Connection)| {
        let mut calls = 0.0;
        while start.elapsed() < ROUND {
            assert_eq!(connection.post().await.len(), length);
            calls += 1.0;
        }
        calls
    };
    let callers: JoinSet<_> =
        connections.into_iter().map(|connection| async move { call_until_end(connection).await }).collect();
    let calls: f64 = callers.join_all().await.iter().sum();
    Round {
        calls_a_second: calls / start.elapsed().as_secs_f64(),
        cpu_microseconds_a_call: (process.elapsed() - client.elapsed()).as_secs_f64() * 1e6 / calls,
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (servers, clients) = (Runtime::new()?, Builder::new_current_thread().enable_all().build()?);
    let many: Vec<_> = (0..500).map(|approval_id| Question { approval_id, ..question() }).collect();
    let small = ("small", "ask", json!(question()), json!(answer(&question())));
    for (size, method, params, result) in [small, ("large", "echo", json!(many), json!(many))] {
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let reply = json!({"jsonrpc": "2.0", "id": 1, "result": result});
        let addresses = servers.block_on(servers::start(reply.to_string()))?;
        for (in_flight, goal) in [(64, 2), (1, 1)] {
            let turn =
                |_| addresses.map(|address| clients.block_on(round(address, &call, &reply, in_flight)));
            let rounds: Vec<_> = (0..ROUNDS).map(turn).collect();
            let what =
                format!("HTTP calls, {size} ({} bytes), {in_flight} in flight", call.to_string().len());
            let [theirs, ours, in_axum, fixed] = medians(&rounds, |round| round.calls_a_second);
            for (server, rate, goal) in [
                ("", ours, &*format!("{goal}x")),
                (", in axum", in_axum, "none"),
                (", fixed reply", fixed, "none"),
            ] {
                println!(
                    "{what}{server} | {rate:.0}/s | jsonrpsee {theirs:.0}/s | {:.2}x | {goal}",
                    rate / theirs
                );
            }
            let [theirs, ours, ..] = medians(&rounds, |round| round.cpu_microseconds_a_call);
            println!(
                "{what}, server CPU a call | {ours:.1} µs | jsonrpsee {theirs:.1} µs | {:.2}x | none",
                theirs / ours
            );
        }
    }
    Ok(())
}
