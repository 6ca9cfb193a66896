//! The line transport, and a child process.

use serde_json::json;
use serde_json::value::RawValue;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use wiredrift_rpc::peer::{Closed, Error, Event, Limits};
use wiredrift_rpc::{ErrorObject, transport};

use crate::support::*;

fn frames_of(frame_bytes: usize) -> Limits {
    Limits { frame_bytes, ..Limits::default() }
}

#[tokio::test(start_paused = true)]
async fn lines_are_read_as_people_write_them_however_they_are_cut() {
    let input = "\u{feff}{\"method\":\"é\"}\r\n\r\n \t\n\n  {\"method\":\"b\"} \n{\"method\":\"c\"}";
    for size in [1, 2, 7, 100] {
        let (_, mut incoming, mut remote) = by_hand(Limits::default());
        for piece in input.as_bytes().chunks(size) {
            remote.writer.write_all(piece).await.unwrap();
            tokio::task::yield_now().await;
        }
        remote.writer.shutdown().await.unwrap();
        for method in ["é", "b", "c"] {
            assert_eq!(notification(&mut incoming).await.method(), method);
        }
        assert!(incoming.next().await.is_none());
        assert_eq!(remote.receive().await, None);
    }
}

#[tokio::test(start_paused = true)]
async fn a_line_that_is_not_utf8_is_refused_and_the_next_is_read() {
    let (_, mut incoming, mut remote) = by_hand(Limits::default());
    remote.writer.write_all(b"{\"method\":\"\xff\"}\n{\"method\":\"next\"}\n").await.unwrap();
    assert_eq!(remote.receive().await.unwrap()["error"]["code"], ErrorObject::PARSE_ERROR);
    assert!(matches!(incoming.next().await, Some(Event::Fault(_))));
    assert_eq!(notification(&mut incoming).await.method(), "next");
}

#[tokio::test(start_paused = true)]
async fn raw_params_with_line_breaks_stay_one_frame() {
    let (peer, _, mut remote) = by_hand(Limits::default());
    peer.notify_raw("m", &RawValue::from_string("[\r\n\"a\\n\"\n]".into()).unwrap()).await.unwrap();
    assert_eq!(remote.receive().await.unwrap()["params"], json!(["a\n"]));
}

#[tokio::test(start_paused = true)]
async fn an_oversized_frame_is_refused_before_its_end() {
    let (_, mut incoming, mut remote) = by_hand(frames_of(1000));
    remote.send(format!("{:1000}\r", json!({"method": "fits"}).to_string())).await;
    assert_eq!(notification(&mut incoming).await.method(), "fits");

    remote.writer.write_all(&[b'x'; 1001]).await.unwrap();
    let refusal = remote.receive().await.unwrap();
    assert_eq!(
        refusal["error"]["message"],
        "invalid request: a frame is larger than the limit of 1000 bytes"
    );

    remote.send("x".repeat(100_000)).await;
    remote.send(format!("{}\n{}", "x".repeat(1001), json!({"method": "next"}))).await;
    for _ in 0..2 {
        assert!(matches!(incoming.next().await, Some(Event::Fault(_))));
    }
    assert_eq!(notification(&mut incoming).await.method(), "next");
}

#[tokio::test(start_paused = true)]
async fn nobody_is_left_waiting_for_an_oversized_frame() {
    let (peer, _, mut remote) = by_hand(frames_of(1000));
    let [first, second] = [(); 2].map(|()| peer.start::<client::Wait>(&()).unwrap());
    remote.receive().await.zip(remote.receive().await).unwrap();
    let large = json!("x".repeat(9000));

    remote.send(format!(r#"{{"id":1,"method":"echo","params":{large}}}"#)).await;
    let refusal = remote.receive().await.unwrap();
    assert_eq!(
        (&refusal["id"], &refusal["error"]["code"]),
        (&json!(1), &json!(ErrorObject::INVALID_REQUEST))
    );

    remote.send(format!(r#"{{"id":1,"result":{large}}}"#)).await;
    assert!(matches!(first.await, Err(Error::InvalidReply(message)) if message.contains("1000 bytes")));

    remote.send(format!(r#"{{"result":{large},"id":2}}"#)).await;
    assert!(matches!(second.await, Err(Error::Closed(Closed::FrameTooLarge { limit: 1000 }))));
}

#[tokio::test(start_paused = true)]
async fn an_oversized_reply_with_a_null_method_fails_its_call() {
    let (peer, _, mut remote) = by_hand(frames_of(1000));
    let call = peer.start::<client::Wait>(&()).unwrap();
    remote.send(format!(r#"{{"id":1,"method":null,"error":null,"result":"{}"}}"#, "x".repeat(9000))).await;
    assert!(matches!(call.await, Err(Error::InvalidReply(message)) if message.contains("1000 bytes")));
}

#[tokio::test(start_paused = true)]
async fn an_oversized_frame_is_never_sent() {
    let [(client, _), (_, incoming)] = transport::memory(frames_of(1000));
    serve(
        server().on_request::<client::Echo>(|params, _| async move { Ok(text(params.text.repeat(9))) }),
        incoming,
    );
    let echo = async |bytes| client.call::<client::Echo>(&text("x".repeat(bytes))).await;
    assert!(matches!(echo(1000).await, Err(Error::Unsendable(_))));
    assert!(
        matches!(echo(200).await, Err(Error::Remote(error)) if error.message.contains("limit of 1000 bytes"))
    );
    echo(1).await.unwrap();
}

#[cfg(unix)]
#[tokio::test]
async fn a_child_is_spoken_to_and_sees_the_end_of_its_input() {
    // `cat` turns each request around, so this side answers itself.
    let (peer, incoming, mut child) = transport::child(&mut Command::new("cat"), Limits::default()).unwrap();
    serve(server(), incoming);
    let large = text("x".repeat(1 << 20));
    assert_eq!(peer.call::<client::Echo>(&large).await.unwrap(), large);
    peer.close().await.unwrap();
    assert!(child.wait().await.unwrap().success());
}

#[cfg(unix)]
#[tokio::test]
async fn a_child_that_dies_fails_the_call() {
    let (peer, _, _child) =
        transport::child(Command::new("sh").args(["-c", "read line"]), Limits::default()).unwrap();
    assert!(matches!(peer.call::<client::Ping>(&()).await, Err(Error::Closed(Closed::Ended))));
}

#[tokio::test]
async fn a_child_that_cannot_start_is_named() {
    let error = transport::child(&mut Command::new("./no-such-server"), Limits::default()).unwrap_err();
    assert!(error.to_string().starts_with("cannot start ./no-such-server: "));
}

#[tokio::test(start_paused = true)]
async fn the_link_survives_any_damage_to_a_frame() {
    let frames = [
        r#"{"jsonrpc":"2.0","id":1,"method":"echo","params":{"text":"\u00e9"}}"#,
        r#"[{"id":"a","method":"ping"},{"method":"cancel","params":[1e3]},[],{"id":null}]"#,
        r#"{"id":1,"error":{"code":-1,"message":"","data":{}},"result":null}"#,
    ];
    let (_, incoming, mut remote) = by_hand(frames_of(400));
    serve(server().cancel_on::<client::Cancel>(|(id,)| id), incoming);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut frame = random.choice(frames).unwrap().as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=frame.len());
            let end = random.usize(start..=frame.len().min(start + 8));
            let byte = *random.choice(b"{}[]\",:\\0-e \r\n\0\xff").unwrap();
            frame.splice(start..end, vec![byte; random.choice([0, 1, 1, 2, 400]).unwrap()]);
        }
        remote.writer.write_all(&frame).await.unwrap();
        remote.send("\n{\"id\":\"alive\",\"method\":\"ping\"}").await;
        let shown = String::from_utf8_lossy(&frame);
        while remote.receive().await.unwrap_or_else(|| panic!("silent after {shown}"))["id"] != "alive" {}
    }
}
