//! Middleware, and the span of each call.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use tokio::sync::mpsc;
use tracing::Instrument;
use tracing_subscriber::fmt::format::FmtSpan;
use wiredrift_rpc::peer::{Encoded, Error, Event, Limits, Peer, Router};
use wiredrift_rpc::{ErrorObject, Method};

use crate::support::*;

fn connect(router: Router) -> Peer {
    let [(client, _), (_, incoming)] = pair();
    serve(router, incoming);
    client
}

fn code<T: std::fmt::Debug>(outcome: Result<T, Error>) -> i64 {
    match outcome {
        Err(Error::Remote(error)) => error.code,
        other => panic!("expected an error reply, got {other:?}"),
    }
}

#[tokio::test(start_paused = true)]
async fn the_first_middleware_is_the_outermost_and_each_can_change_params_and_result() {
    let router = ["a", "b"].into_iter().fold(server(), |router, name| {
        router.wrap(move |mut call, next| async move {
            call.set_params(&text(call.params::<client::Echo>()?.text + name))?;
            let result: Text = serde_json::from_str(next.run(call).await?.json().unwrap()).unwrap();
            Encoded::new(&text(result.text + &name.to_uppercase()))
        })
    });
    let large = json!({"id": 1, "method": "echo", "params": text(" ".repeat(9999))}).to_string();
    assert!(crate::http::answer(router.clone(), Limits::default(), &large).await.unwrap().contains(" abBA"));
    assert_eq!(connect(router).call::<client::Echo>(&text("")).await.unwrap(), text("abBA"));
}

#[tokio::test(start_paused = true)]
async fn middleware_sees_every_call_and_how_it_ends() {
    let (log, mut logged) = mpsc::unbounded_channel();
    let router = Router::new()
        .wrap(move |call, next| {
            let (log, seen) = (log.clone(), json!([call.method(), call.context().id, call.raw_params()]));
            async move {
                let outcome = next.run(call).await;
                let end = json!(outcome.as_ref().map(Encoded::json).map_err(|error| error.code));
                log.send(format!("{seen} {end}")).unwrap();
                outcome
            }
        })
        .on_request::<client::Echo>(|params, _| async { Ok(params) })
        .on_request::<client::Ping>(|(), _| async { panic!("on purpose") })
        .on_notification::<server::Output>(|_, _| async { panic!("on purpose") })
        .fallback(|event, _| async {
            if let Event::Request(request) = event {
                request.reply_raw(Ok(7));
            }
        });
    let client = connect(router);
    assert_eq!(code(client.call_raw("echo", &[1]).await), -32602);
    assert_eq!(code(client.call_raw("ping", &()).await), -32603);
    client.notify_raw("output", &[""]).await.unwrap();
    client.notify_raw("other", &()).await.unwrap();
    assert_eq!(client.call_raw("other", &()).await.unwrap(), 7);
    for expected in [
        r#"["echo",1,"[1]"] {"Err":-32602}"#,
        r#"["ping",2,null] {"Err":-32603}"#,
        r#"["output",null,"[\"\"]"] {"Err":-32603}"#,
        r#"["other",null,null] {"Ok":null}"#,
        r#"["other",3,null] {"Ok":"7"}"#,
    ] {
        assert_eq!(logged.recv().await.unwrap(), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_refused_call_reaches_no_handler() {
    let (log, mut logged) = mpsc::unbounded_channel();
    let router = server()
        .cancel_on::<client::Cancel>(|(id,)| id)
        .fallback(move |event, _| {
            log.send(format!("{event:?}")).unwrap();
            async {}
        })
        .wrap(|call, next| async move {
            if call.method() != client::Wait::NAME {
                return Err(ErrorObject::new(403, "refused"));
            }
            next.run(call).await
        });
    let client = connect(router);
    let waiting = client.start::<client::Wait>(&()).unwrap();
    for method in ["ping", "other"] {
        assert_eq!(code(client.call_raw(method, &()).await), 403);
    }
    client.notify::<client::Cancel>(&(waiting.id().clone(),)).await.unwrap();
    assert!(unless_stuck(waiting).await.is_none());
    assert_eq!(logged.try_recv().unwrap(), r#"Fault("refused")"#);
    assert!(logged.is_empty());
}

#[tokio::test(start_paused = true)]
async fn middleware_can_time_a_call_out_and_leaves_cancellation_working() {
    let router = server().cancel_on::<client::Cancel>(|(id,)| id).wrap(|call, next| async {
        let outcome = tokio::time::timeout(Duration::from_secs(9), next.run(call)).await;
        outcome.unwrap_or_else(|_| Err(ErrorObject::new(408, "too slow")))
    });
    let client = connect(router);
    let [cancelled, slow] = [(); 2].map(|()| client.start::<client::Wait>(&()).unwrap());
    client.notify::<client::Cancel>(&(cancelled.id().clone(),)).await.unwrap();
    assert_eq!([code(cancelled.await), code(slow.await)], [ErrorObject::CANCELLED, 408]);
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test(start_paused = true)]
async fn each_call_has_a_span_inside_that_of_its_connection() {
    let log = Log::default();
    let writer = log.clone();
    let format = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
    let subscriber = format.with_span_events(FmtSpan::CLOSE).with_writer(move || writer.clone()).finish();
    let _default = tracing::subscriber::set_default(subscriber);
    // tracing remembers whether a span is wanted. While there is only one subscriber, it asks the thread
    // that gets there first, which may be that of another test.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());

    let router = Router::new()
        .on_notification::<server::Output>(|_, _| async { tracing::info!("told") })
        .on_request::<client::Echo>(|_, _| async {
        tokio::task::yield_now().await;
        tracing::info!("asked");
        Err(ErrorObject::new(404, "secret"))
    });
    let [(client, _), (_, incoming)] = pair();
    tokio::spawn(async move { router.serve(incoming).await }.instrument(tracing::info_span!("link")));
    client.notify::<server::Output>(&text("secret")).await.unwrap();
    client.call::<client::Echo>(&text("secret")).await.unwrap_err();
    assert_eq!(
        String::from_utf8_lossy(&log.0.lock().unwrap()).lines().collect::<Vec<_>>(),
        [
            r#"link:rpc{method="output"}: told"#,
            r#"link:rpc{method="output"}: close"#,
            r#"link:rpc{method="echo" id=1}: asked"#,
            r#"link:rpc{method="echo" id=1 error_code=404}: close"#,
        ]
    );
}
