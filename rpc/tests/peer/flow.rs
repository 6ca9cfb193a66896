//! Bounded queues, and the deadlocks that they could cause.

use std::time::Duration;

use serde_json::json;
use tokio::io::AsyncReadExt;
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::{Closed, Error, Limits, Peer};
use wiredrift_rpc::transport::memory;

use crate::support::*;

fn small() -> Limits {
    Limits { queue_bytes: 8 << 10, backlog_bytes: 1 << 20, ..Limits::default() }
}

/// About 1 KB, numbered.
fn chunk(number: usize) -> Text {
    text(format!("{number:1000}"))
}

/// Sends chunks until one has to wait, and says how many went.
async fn fill(peer: &Peer) -> usize {
    let mut sent = 0;
    while let Some(outcome) = unless_stuck(peer.notify::<server::Output>(&chunk(sent))).await {
        outcome.unwrap();
        sent += 1;
    }
    sent
}

#[tokio::test(start_paused = true)]
async fn a_slow_consumer_slows_the_sender_and_loses_nothing() {
    let [(_, mut incoming), (server, _)] = memory(small());
    let sent = fill(&server).await;
    assert!(sent < 200, "{sent} KB were buffered");
    tokio::spawn(async move {
        for number in sent..2000 {
            server.notify::<server::Output>(&chunk(number)).await.unwrap();
        }
    });
    for number in 0..2000 {
        assert_eq!(notification(&mut incoming).await.decode(), Ok(ServerNotification::Output(chunk(number))));
    }
    assert!(incoming.next().await.is_none());
}

#[tokio::test(start_paused = true)]
async fn a_busy_sender_does_not_starve_another() {
    let (peer, _, mut remote) = by_hand(small());
    let busy = peer.clone();
    tokio::spawn(async move { while busy.notify::<server::Output>(&chunk(0)).await.is_ok() {} });
    remote.receive().await;
    tokio::spawn(async move { peer.notify::<server::Output>(&chunk(1)).await });
    for _ in 0..50 {
        if remote.receive().await.unwrap()["params"] == json!(chunk(1)) {
            return;
        }
    }
    panic!("the second sender never had a turn");
}

#[tokio::test(start_paused = true)]
async fn a_consumer_can_call_while_its_queue_is_full() {
    let [(client, mut incoming), (server, from_client)] = memory(small());
    serve(crate::support::server(), from_client);
    let sent = fill(&server).await;
    for number in 0..sent {
        let output = notification(&mut incoming).await.params::<server::Output>().unwrap();
        assert_eq!(client.call::<client::Echo>(&output).await.unwrap(), chunk(number));
    }
}

#[tokio::test(start_paused = true)]
async fn two_sides_that_send_before_they_read_both_finish() {
    let sides = memory(small()).map(|(peer, mut incoming)| {
        tokio::spawn(async move {
            for number in 0..500 {
                peer.notify::<server::Output>(&chunk(number)).await.unwrap();
            }
            for _ in 0..500 {
                notification(&mut incoming).await;
            }
            peer
        })
    });
    let [first, second] = sides;
    unless_stuck(async { tokio::try_join!(first, second) }).await.expect("a deadlock").unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_call_behind_a_full_backlog_fails_and_the_link_lives() {
    let [(client, incoming), (server, _from_client)] = memory(small());
    let call = client.start::<client::Wait>(&()).unwrap();
    assert!(fill(&server).await < 1300);
    assert!(matches!(call.await, Err(Error::Backlog)));
    drop(incoming);
    server.notify::<server::Output>(&chunk(0)).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn sending_at_once_is_bounded() {
    let (peer, _, _remote) = by_hand(small());
    let refused = (0..1100).find_map(|number| peer.try_notify::<server::Output>(&chunk(number)).err());
    assert!(matches!(refused, Some(Error::Full)));
}

#[tokio::test(start_paused = true)]
async fn a_side_that_asks_and_never_reads_is_made_to_wait() {
    for (frame, listens) in [
        (json!({"id": 1, "method": "echo", "params": chunk(0)}), true),
        (json!("not a request"), true),
        (json!({"id": 1, "method": "x".repeat(1000)}), false),
    ] {
        let (_peer, incoming, mut remote) = by_hand(small());
        if listens {
            serve(server(), incoming);
        } else {
            drop(incoming);
        }
        let mut sent = 0;
        while unless_stuck(remote.send(&frame)).await.is_some() {
            sent += 1;
            assert!(sent < 20_000, "no end to {frame}");
        }
        for _ in 0..sent {
            remote.receive().await.unwrap();
        }
    }
}

#[tokio::test(start_paused = true)]
async fn calls_over_the_limit_wait_their_turn() {
    let (peer, _, mut remote) = by_hand(Limits { in_flight: 1, ..small() });
    let first = peer.start::<client::Wait>(&()).unwrap();
    assert!(matches!(peer.start::<client::Ping>(&()), Err(Error::Full)));
    tokio::spawn(async move { peer.call::<client::Ping>(&()).await });
    assert_eq!(remote.receive().await.unwrap()["method"], "wait");
    assert_eq!(remote.receive().await, None);
    remote.send(json!({"id": first.id(), "result": null})).await;
    assert_eq!(remote.receive().await.unwrap()["method"], "ping");
}

#[tokio::test(start_paused = true)]
async fn requests_over_the_limit_are_refused_and_notifications_pass() {
    let (_, mut incoming, mut remote) = by_hand(Limits { in_flight: 1, ..small() });
    for frame in
        [json!({"id": 1, "method": "wait"}), json!({"id": 2, "method": "wait"}), json!({"method": "n"})]
    {
        remote.send(frame).await;
    }
    let _held = request(&mut incoming).await;
    assert_eq!(notification(&mut incoming).await.method(), "n");
    let refusal = remote.receive().await.unwrap();
    assert_eq!((&refusal["id"], &refusal["error"]["code"]), (&json!(2), &json!(ErrorObject::SERVER_ERROR)));
}

#[tokio::test(start_paused = true)]
async fn the_write_timeout_tells_a_slow_reader_from_a_stopped_one() {
    let (peer, _, mut remote) = by_hand(Limits { write_timeout: Some(Duration::from_secs(3)), ..small() });
    let call = peer.start::<client::Echo>(&text("x".repeat(100 * PIPE_BYTES))).unwrap();
    for _ in 0..20 {
        assert!(unless_stuck(peer.closed()).await.is_none());
        remote.reader.read_exact(&mut [0; PIPE_BYTES]).await.unwrap();
    }
    assert!(matches!(call.await, Err(Error::Closed(Closed::Stalled))));
    assert!(matches!(peer.close().await, Err(Closed::Stalled)));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn many_tasks_call_both_ways_through_tight_limits() {
    let limits = Limits { queue_bytes: 256, in_flight: 4, ..Limits::default() };
    let mut callers = tokio::task::JoinSet::new();
    for (peer, incoming) in memory(limits) {
        serve(server(), incoming);
        for caller in 0..16 {
            let peer = peer.clone();
            callers.spawn(async move {
                for number in 0..100 {
                    let params = text(format!("{caller} {number:number$}"));
                    let echo = peer.call_within::<client::Echo>(&params, Duration::from_secs(60)).await;
                    assert_eq!(echo.unwrap(), params);
                }
            });
        }
    }
    callers.join_all().await;
}
