//! The ways in which a link ends.

use std::time::Duration;

use serde_json::json;
use tokio::io::AsyncWriteExt;
use wiredrift_rpc::peer::{Closed, Error, Limits};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn every_call_fails_when_the_input_ends() {
    let (peer, mut incoming, mut remote) =
        by_hand(Limits { in_flight: 3, queue_bytes: 1, ..Limits::default() });
    // The first is being written, the next two wait for room, and the rest for a slot.
    let calls = [(); 5].map(|()| {
        let peer = peer.clone();
        tokio::spawn(async move { peer.call::<client::Echo>(&text("x".repeat(2 * PIPE_BYTES))).await })
    });
    assert!(unless_stuck(peer.closed()).await.is_none());
    remote.writer.shutdown().await.unwrap();
    for call in calls {
        assert!(matches!(call.await.unwrap(), Err(Error::Closed(Closed::Ended))));
    }
    assert!(matches!(peer.start::<client::Ping>(&()), Err(Error::Closed(Closed::Ended))));
    assert!(incoming.next().await.is_none());
}

#[tokio::test(start_paused = true)]
async fn close_writes_what_is_queued_and_refuses_more() {
    let (peer, mut incoming, mut remote) = by_hand(Limits::default());
    let call = peer.start::<client::Echo>(&text("x".repeat(9 * PIPE_BYTES))).unwrap();
    let (closed, frame) = tokio::join!(peer.close(), remote.receive());
    closed.unwrap();
    assert_eq!(frame.unwrap()["method"], "echo");
    assert!(matches!(call.await, Err(Error::Closed(Closed::Local))));
    assert!(matches!(peer.notify::<server::Output>(&text("")).await, Err(Error::Closed(Closed::Local))));
    assert!(incoming.next().await.is_none());
}

#[tokio::test(start_paused = true)]
async fn the_link_lives_as_long_as_any_handle() {
    let [(client, _), (server, mut incoming)] = pair();
    let call = client.start::<client::Ping>(&()).unwrap();
    let ping = request(&mut incoming).await;
    drop((server, incoming));
    assert!(unless_stuck(client.closed()).await.is_none());
    ping.reply::<client::Ping>(Ok(()));
    call.await.unwrap();
    assert!(matches!(client.closed().await, Closed::Ended));
}

#[tokio::test(start_paused = true)]
async fn no_task_outlives_a_dropped_link_that_is_never_read() {
    let (peer, incoming, _remote) = by_hand(Limits::default());
    peer.try_notify::<server::Output>(&text("x".repeat(9 * PIPE_BYTES))).unwrap();
    drop((peer, incoming));
    tokio::time::sleep(Duration::from_secs(60)).await;
    assert_eq!(tokio::runtime::Handle::current().metrics().num_alive_tasks(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_failed_write_closes_the_link_after_the_remaining_input() {
    let (peer, mut incoming, Remote { reader, mut writer }) = by_hand(Limits::default());
    drop(reader);
    let call = peer.start::<client::Ping>(&()).unwrap();
    assert!(matches!(peer.closed().await, Closed::Io(_)));
    writer.write_all(format!("{}\n", json!({"method": "bye"})).as_bytes()).await.unwrap();
    assert_eq!(notification(&mut incoming).await.method(), "bye");
    assert!(incoming.next().await.is_none());
    assert!(matches!(call.await, Err(Error::Closed(Closed::Io(_)))));
}
