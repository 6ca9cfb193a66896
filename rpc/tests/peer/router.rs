//! Typed handlers.

use std::time::Duration;

use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::{Error, Event, Limits, Router};

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_handler_that_waits_blocks_nothing_and_can_be_cancelled() {
    let [(client, _), (_, incoming)] = pair();
    serve(server().cancel_on::<client::Cancel>(|(id,)| id), incoming);
    let [cancelled, waiting] = [(); 2].map(|()| client.start::<client::Wait>(&()).unwrap());
    client.call::<client::Ping>(&()).await.unwrap();
    client.notify::<client::Cancel>(&(cancelled.id().clone(),)).await.unwrap();
    assert!(matches!(cancelled.await, Err(Error::Remote(error)) if error.code == ErrorObject::CANCELLED));
    assert!(unless_stuck(waiting).await.is_none());
}

#[tokio::test(start_paused = true)]
async fn handlers_run_in_the_order_of_arrival() {
    let [(_, incoming), (server, _)] = pair();
    let (log, mut logged) = mpsc::unbounded_channel();
    let asked = log.clone();
    let router = Router::new()
        .on_notification::<server::Output>(move |output, _| {
            let log = log.clone();
            async move {
                tokio::time::sleep(Duration::from_secs(output.text.parse().unwrap())).await;
                log.send(output.text).unwrap();
            }
        })
        .on_request::<server::Ask>(move |question, context| {
            asked.send(format!("ask {}", context.id.unwrap())).unwrap();
            async { Ok(question) }
        });
    serve(router, incoming);
    server.try_notify::<server::Output>(&text(9)).unwrap();
    server.try_notify::<server::Output>(&text(2)).unwrap();
    let _call = server.start::<server::Ask>(&text("")).unwrap();
    server.try_notify::<server::Output>(&text(0)).unwrap();
    for expected in ["9", "2", "ask 1", "0"] {
        assert_eq!(logged.recv().await.unwrap(), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_notification_handler_can_make_a_call_that_calls_back() {
    let [(_, from_server), (server, from_client)] = pair();
    let (log, mut logged) = mpsc::unbounded_channel();
    let client = Router::new()
        .on_request::<server::Ask>(|question, _| async move { Ok(text(question.text + "!")) })
        .on_notification::<server::Output>(move |output, context| {
            let log = log.clone();
            async move { log.send(context.peer.call::<client::Echo>(&output).await.unwrap()).unwrap() }
        });
    serve(client, from_server);
    let asks_back = Router::new().on_request::<client::Echo>(|params, context| async move {
        Ok(context.peer.call::<server::Ask>(&params).await?)
    });
    serve(asks_back, from_client);
    for number in 0..3 {
        server.try_notify::<server::Output>(&text(number)).unwrap();
    }
    for expected in ["0!", "1!", "2!"] {
        assert_eq!(unless_stuck(logged.recv()).await.flatten(), Some(text(expected)));
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_from_a_notification_handler_frees_a_request_that_came_before_it() {
    let (_, incoming, mut remote) = by_hand(Limits::default());
    let router = server().on_notification::<server::Output>(|_, context| async move {
        tokio::time::sleep(Duration::from_millis(100)).await;
        context.peer.call::<client::Wait>(&()).await.unwrap_err();
    });
    serve(router, incoming);
    // A side that does one thing at a time answers nothing until its own request is answered.
    remote.send(json!({"method": "output", "params": text("")})).await;
    remote.send(json!({"id": "earlier", "method": "ping"})).await;
    assert_eq!(remote.receive().await.unwrap()["method"], "wait");
    assert_eq!(remote.receive().await.unwrap()["id"], "earlier");
}

#[tokio::test(start_paused = true)]
async fn a_panic_fails_one_request() {
    let [(client, _), (_, incoming)] = pair();
    let router = server().on_request::<client::Echo>(|params, _| async move {
        if params.text == "later" {
            tokio::task::yield_now().await;
        }
        panic!("on purpose")
    });
    serve(router, incoming);
    for when in ["now", "later"] {
        let error = client.call::<client::Echo>(&text(when)).await.unwrap_err();
        assert_eq!(error.to_string(), "the handler of `echo` panicked (code -32603)");
    }
    client.call::<client::Ping>(&()).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn the_fallback_gets_all_that_no_handler_takes() {
    let [(client, _), (_, incoming)] = pair();
    let (log, mut logged) = mpsc::unbounded_channel();
    let router = server().cancel_on::<client::Cancel>(|(id,)| id).fallback(move |event, _| {
        match event {
            Event::Request(request) => {
                let seen = json!([request.method(), request.raw_params()]);
                request.reply_raw(Ok(seen));
            }
            Event::Notification(notification) => log.send(notification.method().to_owned()).unwrap(),
            Event::Fault(fault) => log.send(fault).unwrap(),
        }
        async {}
    });
    serve(router, incoming);
    assert_eq!(client.call_raw("new", &[1]).await.unwrap(), json!(["new", "[1]"]));
    client.notify_raw("newer", &()).await.unwrap();
    client.notify_raw("cancel", &[true]).await.unwrap();
    assert_eq!(logged.recv().await.unwrap(), "newer");
    assert!(logged.recv().await.unwrap().starts_with("invalid params of `cancel` at /0"));
}

#[tokio::test(start_paused = true)]
async fn after_the_input_ends_handlers_get_a_grace_time() {
    let (_, incoming, mut remote) = by_hand(Limits::default());
    remote.send(json!({"id": 1, "method": "wait"})).await;
    remote.send(json!({"id": 2, "method": "ping"})).await;
    remote.writer.shutdown().await.unwrap();
    let router = server().grace(Duration::from_secs(60)).on_request::<client::Ping>(|(), _| async {
        tokio::time::sleep(Duration::from_secs(30)).await;
        Ok(())
    });
    router.serve(incoming).await.unwrap();
    assert_eq!(remote.receive().await.unwrap(), json!({"jsonrpc": "2.0", "id": 2, "result": null}));
    assert_eq!(remote.receive().await.unwrap()["error"]["code"], ErrorObject::CANCELLED);
}

#[derive(serde::Deserialize)]
pub struct Read(u8);
#[derive(serde::Serialize)]
pub struct Written(u8);

#[tokio::test(start_paused = true)]
async fn each_side_needs_only_the_serde_trait_that_it_uses() {
    mod served {
        wiredrift_rpc::protocol! { client requests { Double = "double" (super::Read) -> super::Written; } }
    }
    mod called {
        wiredrift_rpc::protocol! { client requests { Double = "double" (super::Written) -> super::Read; } }
    }
    let [(client, _), (_, incoming)] = pair();
    let double = |Read(number), _| async move { Ok(Written(2 * number)) };
    serve(Router::new().on_request::<served::client::Double>(double), incoming);
    assert_eq!(client.call::<called::client::Double>(&Written(4)).await.unwrap().0, 8);
}
