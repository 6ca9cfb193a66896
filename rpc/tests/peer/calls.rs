//! Calls, and the stream of events.

use std::time::Duration;

use serde_json::json;
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::{Error, Event, Limits};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn both_sides_call_at_once_with_the_same_id() {
    let [(client, mut from_server), (server, mut from_client)] = pair();
    let echo = client.start::<client::Echo>(&text("up")).unwrap();
    let ask = server.start::<server::Ask>(&text("down")).unwrap();
    assert_eq!(echo.id(), ask.id());

    let asked = request(&mut from_server).await;
    assert_eq!(asked.decode(), Ok(ServerRequest::Ask { id: ask.id().clone(), params: text("down") }));
    asked.reply::<server::Ask>(Ok(text("from the client")));
    request(&mut from_client).await.reply::<client::Echo>(Ok(text("from the server")));
    assert_eq!(echo.await.unwrap(), text("from the server"));
    assert_eq!(ask.await.unwrap(), text("from the client"));
}

#[tokio::test(start_paused = true)]
async fn replies_come_in_any_order_and_without_a_version() {
    let (peer, _, mut remote) = by_hand(Limits::default());
    let (ping, echo) =
        (peer.start::<client::Ping>(&()).unwrap(), peer.start::<client::Echo>(&text("a")).unwrap());
    assert_eq!(remote.receive().await.unwrap(), json!({"jsonrpc": "2.0", "id": 1, "method": "ping"}));
    remote.send(json!({"id": "2", "result": {"text": "a string is another id"}})).await;
    remote.send(json!({"id": 2, "result": {"text": "b", "new": 1}, "error": null})).await;
    assert_eq!(echo.await.unwrap(), text("b"));
    remote.send(json!({"result": null, "id": 1})).await;
    ping.await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_bad_reply_fails_its_call_and_says_why() {
    let (peer, _, mut remote) = by_hand(Limits::default());
    for (mut reply, expected) in [
        (
            json!({"result": {"text": 1}}),
            "invalid result of `echo` at /text: invalid type: integer `1`, expected a string",
        ),
        (json!({}), "the reply has neither `result` nor `error`"),
        (json!({"error": {"code": 1}}), "invalid `error` in a reply: missing field `message`"),
    ] {
        let call = peer.start::<client::Echo>(&text("")).unwrap();
        reply["id"] = json!(call.id());
        remote.send(reply).await;
        assert!(matches!(call.await, Err(Error::InvalidReply(message)) if message == expected), "{expected}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_error_reply_keeps_its_data() {
    let [(client, _), (_, mut incoming)] = pair();
    let call = client.start::<client::Ping>(&()).unwrap();
    let error = ErrorObject::new(-32002, "no").with_data(json!({"why": []}));
    request(&mut incoming).await.fail(error.clone());
    assert!(matches!(call.await, Err(Error::Remote(remote)) if remote == error));
}

#[tokio::test(start_paused = true)]
async fn a_timeout_or_a_drop_frees_the_slot_and_the_late_reply_is_ignored() {
    let (peer, mut incoming, mut remote) = by_hand(Limits { in_flight: 1, ..Limits::default() });
    assert!(matches!(
        peer.call_within::<client::Wait>(&(), Duration::from_secs(9)).await,
        Err(Error::Timeout)
    ));
    drop(peer.start::<client::Wait>(&()).unwrap());
    let call = peer.start::<client::Echo>(&text("")).unwrap();
    for id in 1..=3 {
        remote.send(json!({"id": id, "result": text(id)})).await;
    }
    assert_eq!(call.await.unwrap(), text(3));
    assert!(unless_stuck(incoming.next()).await.is_none());
}

#[tokio::test(start_paused = true)]
async fn a_request_is_sent_again_under_its_id_and_the_repeat_dismissed() {
    let [(_, mut incoming), (server, _)] = pair();
    let call = server.start_with_id::<server::Ask>(2.into(), &text("?")).unwrap();
    assert!(matches!(server.start_with_id::<server::Ask>(2.into(), &text("?")), Err(Error::IdInUse(_))));
    server.resend::<server::Ask>(call.id(), &text("?")).unwrap();

    let (first, repeat) = (request(&mut incoming).await, request(&mut incoming).await);
    assert_eq!(first.id(), repeat.id());
    repeat.dismiss();
    first.reply::<server::Ask>(Ok(text("yes")));
    assert_eq!(call.await.unwrap(), text("yes"));
}

#[tokio::test(start_paused = true)]
async fn a_fresh_id_avoids_a_chosen_one() {
    let [(peer, _), _other] = pair();
    let chosen = peer.start_with_id::<client::Wait>(2.into(), &()).unwrap();
    assert_ne!(peer.start::<client::Wait>(&()).unwrap().id(), chosen.id());
}

#[tokio::test(start_paused = true)]
async fn a_request_that_nobody_answers_gets_an_error() {
    let [(client, _), (_server, mut incoming)] = pair();
    let code = |outcome| match outcome {
        Err(Error::Remote(ErrorObject { code, .. })) => code,
        other => panic!("{other:?}"),
    };
    let [dropped, unread] = [(); 2].map(|()| client.start::<client::Ping>(&()).unwrap());
    drop(request(&mut incoming).await);
    assert_eq!(code(dropped.await), ErrorObject::CANCELLED);
    drop(incoming);
    assert_eq!(code(unread.await), ErrorObject::METHOD_NOT_FOUND);
    assert_eq!(code(client.call::<client::Ping>(&()).await), ErrorObject::METHOD_NOT_FOUND);
}

#[tokio::test(start_paused = true)]
async fn a_reply_is_written_before_what_follows_it() {
    let (peer, mut incoming, mut remote) = by_hand(Limits::default());
    remote.send(json!({"id": 1, "method": "ping", "params": {}})).await;
    let ping = request(&mut incoming).await;
    ping.params::<client::Ping>().unwrap();
    peer.notify::<server::Output>(&text("before")).await.unwrap();
    ping.reply::<client::Ping>(Ok(()));
    peer.try_notify::<server::Output>(&text("after")).unwrap();
    assert_eq!(remote.receive().await.unwrap()["params"]["text"], "before");
    assert_eq!(remote.receive().await.unwrap(), json!({"jsonrpc": "2.0", "id": 1, "result": null}));
    assert_eq!(remote.receive().await.unwrap()["params"]["text"], "after");
}

#[tokio::test(start_paused = true)]
async fn frames_that_either_side_cannot_read_are_reported() {
    let (_, mut incoming, mut remote) = by_hand(Limits::default());
    remote.send("Listening on stdio").await;
    remote.send(json!({"id": null, "error": {"code": -32700, "message": "Parse error"}})).await;
    for expected in ["the frame is not JSON", "the other side could not read a frame: Parse error"] {
        assert!(matches!(incoming.next().await, Some(Event::Fault(fault)) if fault.starts_with(expected)));
    }
}

#[tokio::test(start_paused = true)]
async fn a_batch_travels_as_one_frame() {
    let (peer, _, mut remote) = by_hand(Limits::default());
    let mut batch = peer.batch();
    let (echo, ping) =
        (batch.call::<client::Echo>(&text("a")).unwrap(), batch.call::<client::Ping>(&()).unwrap());
    batch.notify::<client::Cancel>(&(9.into(),)).unwrap();
    batch.send().await.unwrap();
    assert_eq!(remote.receive().await.unwrap().as_array().unwrap().len(), 3);
    remote.send(json!([{"id": ping.id(), "result": null}, {"id": echo.id(), "result": text("b")}])).await;
    assert_eq!((echo.await.unwrap(), ping.await.unwrap()), (text("b"), ()));

    let never_sent = peer.batch().call::<client::Ping>(&()).unwrap();
    assert!(matches!(never_sent.await, Err(Error::Unsendable(_))));
    peer.batch().send().await.unwrap();
    assert_eq!(remote.receive().await, None);
}

#[tokio::test(start_paused = true)]
async fn a_null_result_is_empty_if_nothing_in_it_is_required() {
    let (peer, _, mut remote) = by_hand(Limits::default());
    let (counts, echo) =
        (peer.start::<client::Counts>(&()).unwrap(), peer.start::<client::Echo>(&text("")).unwrap());
    remote.send(json!({"id": counts.id(), "result": null})).await;
    remote.send(json!({"id": echo.id(), "result": null})).await;
    assert!(counts.await.unwrap().is_empty());
    assert!(matches!(echo.await, Err(Error::InvalidReply(message)) if message.contains("null")));
}
