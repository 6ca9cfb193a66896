use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::mock::{Mock, Script, Session};
use wiredrift::internals::read;
use wiredrift_tests::bank_source;

use crate::{notification, outputs, reply, request, send};

fn client(message: Value) -> Value {
    json!({"from": "client", "message": message})
}

fn server(message: Value) -> Value {
    json!({"from": "server", "message": message})
}

fn pay(id: impl Into<Value>, amount: u8) -> Value {
    request(id, "pay", json!({"account": "a", "amount": amount}))
}

/// A session that plays these lines, in a protocol that has `ping` and cancellation.
fn playing(lines: &[Value]) -> Session<'static> {
    let mut source = bank_source();
    let cancellation = json!({"client": {"method": "cancel", "member": "id", "needsReply": true}});
    source["conventions"] = json!({"ping": "ping", "cancellation": cancellation});
    let contract = Box::leak(Box::new(read::from_value(&source).unwrap()));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, String::from_iter(lines.iter().map(|line| format!("{line}\r\n")))).unwrap();
    let script = Script::read(file.path(), contract).unwrap();
    Session::new(Box::leak(Box::new(Mock::new(contract, Some(script)))))
}

/// A payment that the server has confirmed by the client.
fn approval() -> [Value; 6] {
    [
        server(notification("hello", json!({}))),
        client(pay(1, 5)),
        server(request(1, "confirm", json!({}))),
        client(reply(1, json!("yes"))),
        server(notification("update", json!({}))),
        server(reply(1, json!("paid"))),
    ]
}

fn message_of(frames: &[Value]) -> &str {
    frames[0]["error"]["message"].as_str().unwrap()
}

#[test]
fn the_servers_frames_wait_for_the_clients_and_use_its_ids() {
    let session = &mut playing(&approval());
    assert_eq!(outputs(session), [notification("hello", json!({}))]);
    assert_eq!(send(session, &pay("mine", 5)), [request(1, "confirm", json!({}))]);
    assert_eq!(send(session, &request(9, "ping", json!({}))), [reply(9, json!({}))]);
    assert_eq!(
        send(session, &reply(1, json!("yes"))),
        [notification("update", json!({})), reply("mine", json!("paid"))]
    );
    assert!(session.end());
}

#[test]
fn a_wrong_request_is_told_where_and_may_try_again() {
    let session = &mut playing(&approval());
    outputs(session);
    let refused = send(session, &pay(1, 6));
    assert_eq!(refused[0]["error"]["data"], json!({"line": 2, "path": "/params/amount"}));
    assert!(
        message_of(&refused).contains(":2: the request `pay` differs at /params/amount: expected 5, found 6")
    );
    let refused = send(session, &request(2, "watchPayments", json!([])));
    assert!(
        message_of(&refused).ends_with(":2: expected the request `pay`, found the request `watchPayments`")
    );
    for (call, code) in [(request(3, "steal", json!({})), -32601), (request(4, "pay", json!({})), -32602)] {
        assert_eq!(send(session, &call)[0]["error"]["code"], code);
    }
    assert_eq!(send(session, &pay(5, 5))[0]["method"], "confirm");
    send(session, &reply(1, json!("yes")));
    assert!(
        message_of(&send(session, &pay(6, 5)))
            .ends_with(":6: expected nothing more, found the request `pay`")
    );
    assert!(!session.end());
}

#[test]
fn a_wrong_reply_fails_the_waiting_calls_and_ends_the_session() {
    let session = &mut playing(&approval());
    send(session, &pay(7, 5));
    let failed = send(session, &reply(1, json!("no")));
    assert!(
        message_of(&failed)
            .contains(r#":4: the reply to `confirm` differs at /result: expected "yes", found "no""#)
    );
    assert!(failed[0]["id"] == 7 && session.is_over() && !session.end());
}

#[test]
fn leaving_early_is_a_departure() {
    assert!(!playing(&approval()).end());
}

#[test]
fn a_line_can_say_what_may_vary() {
    let line = json!({"from": "client", "message": pay(1, 5), "ignore": ["/params/amount"]});
    assert_eq!(send(&mut playing(&[line, server(reply(1, json!(0)))]), &pay(2, 6)), [reply(2, json!(0))]);
}

#[test]
fn calls_that_are_sent_together_may_come_in_any_order() {
    for seed in 0..200 {
        // Any interleaving of the requests and their replies, in which no reply precedes its request.
        let (mut random, mut lines, mut seen) = (fastrand::Rng::with_seed(seed), Vec::new(), [false; 6]);
        let mut turns = Vec::from_iter((0..12u8).map(|turn| turn / 2));
        random.shuffle(&mut turns);
        for n in turns {
            let is_reply = std::mem::replace(&mut seen[usize::from(n)], true);
            lines.push(if is_reply { server(reply(n, json!(n))) } else { client(pay(n, n)) });
        }
        let (mut session, mut order) = (playing(&lines), Vec::from_iter(0..6));
        random.shuffle(&mut order);
        let replies = Vec::from_iter(order.iter().flat_map(|n| send(&mut session, &pay(n + 100, *n))));
        assert!(replies.len() == 6 && session.end(), "seed {seed}");
        assert!(
            replies.iter().all(|reply| reply["id"] == reply["result"].as_u64().unwrap() + 100),
            "seed {seed}"
        );
    }
}

/// What the mock sends once its patience has run out.
fn after_waiting(session: &mut Session) -> Vec<Value> {
    for _ in 0..600 {
        std::thread::sleep(std::time::Duration::from_millis(50));
        session.tick();
        if let frames @ [_, ..] = &outputs(session)[..] {
            return frames.to_vec();
        }
    }
    panic!("the mock waits for ever");
}

#[test]
fn concurrent_calls_may_be_made_one_by_one_but_no_call_may_be_skipped() {
    let [a, b] = [1, 2].map(|n| [client(pay(n, n)), server(reply(n, json!(n)))]);
    let concurrent = &mut playing(&[a[0].clone(), b[0].clone(), a[1].clone(), b[1].clone()]);
    let serial = &mut playing(&[a, b].concat());
    for session in [&mut *concurrent, &mut *serial] {
        assert_eq!(send(session, &pay(8, 2)), [] as [Value; 0]);
    }
    assert_eq!(after_waiting(concurrent), [reply(8, json!(2))]);
    assert_eq!(send(concurrent, &pay(9, 1)), [reply(9, json!(1))]);
    assert!(concurrent.end());
    assert_eq!(after_waiting(serial)[0]["error"]["data"], json!({"line": 1, "path": "/params/amount"}));
}

#[test]
fn batches_are_the_clients_own() {
    let lines =
        [client(json!([pay(1, 1), pay(2, 2)])), server(json!([reply(2, json!(2)), reply(1, json!(1))]))];
    let replies = [reply("b", json!(2)), reply("a", json!(1))];
    assert_eq!(send(&mut playing(&lines), &json!([pay("a", 1), pay("b", 2)])), [json!(replies)]);
    let session = &mut playing(&lines);
    assert_eq!([send(session, &pay("a", 1)), send(session, &pay("b", 2))].concat(), replies);
}

#[test]
fn cancellations_and_progress_use_the_clients_ids() {
    let call = |id: u8| request(id, "work", json!({"_meta": {"progressToken": id}}));
    let (progress, cancel) = (
        |id: u8| notification("progress", json!({"progressToken": id})),
        |id: u8| notification("cancel", json!({"id": id})),
    );
    let session =
        &mut playing(&[client(call(1)), server(progress(1)), client(cancel(1)), server(reply(1, json!(0)))]);
    assert_eq!(send(session, &call(40)), [progress(40)]);
    // That of a call which is over changes nothing.
    assert_eq!(send(session, &cancel(1)), [] as [Value; 0]);
    assert_eq!(send(session, &cancel(40)), [reply(40, json!(0))]);
    assert!(session.end());
}

#[test]
fn a_cancellation_whose_params_are_no_object_is_replayed() {
    let lines = [json!(true), notification("cancel", json!("all"))];
    let session = &mut playing(&lines.clone().map(client));
    for line in &lines {
        send(session, line);
    }
    assert!(session.end());
}

#[test]
fn a_recorded_reply_keeps_every_digit() {
    let (contract, file) = (wiredrift_tests::bank(), tempfile::NamedTempFile::new().unwrap());
    let text = |id: u8| {
        format!(r#"{{"result": {{"id": 1, "n": 340282366920938463463374607431768211455}}, "id": {id}}}"#)
    };
    std::fs::write(
        &file,
        format!("\u{feff}{}\n\n{{\"from\": \"server\", \"message\": {}}}", client(pay(1, 1)), text(1)),
    )
    .unwrap();
    let mock = Mock::new(&contract, Some(Script::read(file.path(), &contract).unwrap()));
    let mut session = Session::new(&mock);
    session.receive(Ok(pay(22, 1).to_string().as_bytes()));
    assert_eq!(session.outputs()[0].text, text(22));
}

#[test]
fn an_id_with_a_point_is_the_same_as_one_without() {
    let session = &mut playing(&[
        client(pay(1.0, 5)),
        server(request(2.0, "confirm", json!({}))),
        client(reply(2.0, json!("yes"))),
        server(reply(1, json!("paid"))),
    ]);
    assert_eq!(send(session, &pay(9, 5))[0]["method"], "confirm");
    assert_eq!(send(session, &reply(2, json!("yes"))), [reply(9, json!("paid"))]);
    assert!(session.end());
}
