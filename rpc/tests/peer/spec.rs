//! The examples of the JSON-RPC 2.0 specification, section 7, and the rules around them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wiredrift_rpc::peer::{Limits, Router};

use crate::support::{IDS, by_hand, serve};

#[derive(Serialize, Deserialize)]
pub struct Subtraction {
    minuend: i64,
    subtrahend: i64,
}

wiredrift_rpc::protocol! {
    client requests {
        Subtract = "subtract" (Subtraction) -> i64;
        Sum = "sum" (Vec<i64>) -> i64;
        GetData = "get_data" -> (String, i64);
    }
}

/// The reply to `frame`. The wording of an error is the server's own, so only its code is kept.
async fn answer(frame: &str) -> Option<Value> {
    Some(outline(serde_json::from_str(&answer_text(frame).await?).unwrap()))
}

/// The reply to `frame`, which must be the same on a link and over HTTP.
async fn answer_text(frame: &str) -> Option<String> {
    let limits = Limits { in_flight: 8, ..Limits::default() };
    let (_, incoming, mut remote) = by_hand(limits);
    let router = Router::new()
        .on_request::<client::Subtract>(|params, _| async move { Ok(params.minuend - params.subtrahend) })
        .on_request::<client::Sum>(|terms, _| async move { Ok(terms.iter().sum()) })
        .on_request::<client::GetData>(|(), _| async {
            tokio::task::yield_now().await;
            Ok(("hello".to_owned(), 5))
        });
    serve(router.clone(), incoming);
    remote.send(frame).await;
    let reply = remote.receive_text().await;
    assert_eq!(crate::http::answer(router, limits, frame).await, reply);
    assert_eq!(remote.receive().await, None, "a second reply to {frame}");
    reply
}

fn outline(mut reply: Value) -> Value {
    if let Value::Array(replies) = reply {
        let mut replies: Vec<_> = replies.into_iter().map(outline).collect();
        replies.sort_by_key(|reply| reply["id"].to_string());
        return replies.into();
    }
    assert_eq!(reply.as_object_mut().unwrap().remove("jsonrpc"), Some("2.0".into()));
    if let Some(error) = reply.get_mut("error") {
        assert!(error["message"].is_string());
        *error = error["code"].take();
    }
    reply
}

fn error(code: i64, id: impl Into<Value>) -> Value {
    json!({"error": code, "id": id.into()})
}

#[tokio::test(start_paused = true)]
async fn params_by_position_and_by_name() {
    for (params, result) in [
        ("[42, 23]", 19),
        ("[23, 42]", -19),
        (r#"{"subtrahend": 23, "minuend": 42}"#, 19),
        (r#"{"minuend": 42, "subtrahend": 23}"#, 19),
    ] {
        let frame = format!(r#"{{"jsonrpc": "2.0", "method": "subtract", "params": {params}, "id": 1}}"#);
        assert_eq!(answer(&frame).await, Some(json!({"result": result, "id": 1})));
    }
}

#[tokio::test(start_paused = true)]
async fn notifications_and_replies_are_never_answered() {
    for frame in [
        r#"{"jsonrpc": "2.0", "method": "update", "params": [1,2,3,4,5]}"#,
        r#"{"jsonrpc": "2.0", "method": "foobar"}"#,
        r#"{"jsonrpc": "2.0", "method": "subtract", "params": "wrong"}"#,
        r#"[{"jsonrpc": "2.0", "method": "notify_sum", "params": [1,2,4]}, {"jsonrpc": "2.0", "method": "notify_hello", "params": [7]}]"#,
        r#"{"id": 99, "result": 1}"#,
        r#"{"id": null, "error": {"code": -32700, "message": "Parse error"}}"#,
        r#"{"id": [], "error": 5}"#,
    ] {
        assert_eq!(answer(frame).await, None, "{frame}");
    }
}

#[tokio::test(start_paused = true)]
async fn errors_have_their_codes() {
    let deep = "[".repeat(100_000);
    for (frame, expected) in [
        (r#"{"jsonrpc": "2.0", "method": "foobar", "id": "1"}"#, error(-32601, "1")),
        (r#"{"jsonrpc": "2.0", "method": "foobar, "params": "bar", "baz]"#, error(-32700, ())),
        (r#"{"jsonrpc": "2.0", "method": 1, "params": "bar"}"#, error(-32600, ())),
        (
            r#"[{"jsonrpc": "2.0", "method": "sum", "params": [1,2,4], "id": "1"}, {"jsonrpc": "2.0", "method"]"#,
            error(-32700, ()),
        ),
        ("[]", error(-32600, ())),
        ("[1]", json!([error(-32600, ())])),
        ("[1,2,3]", json!([error(-32600, ()), error(-32600, ()), error(-32600, ())])),
        ("[[]]", json!([error(-32600, ())])),
        ("[1,2,3,4,5,6,7,8,9]", error(-32600, ())),
        ("[1] x", error(-32700, ())),
        (&deep, error(-32700, ())),
        ("null", error(-32600, ())),
        ("rubbish", error(-32700, ())),
        (r#"{"id": 4}"#, error(-32600, 4)),
        (r#"{"id": {}, "method": "sum"}"#, error(-32600, ())),
        (r#"{"id": 4, "method": "sum", "method": "sum"}"#, error(-32600, ())),
        (r#"{"jsonrpc": "1.0", "id": 4, "method": "sum"}"#, error(-32600, 4)),
        (r#"{"id": 4, "method": "sum", "params": ["a"]}"#, error(-32602, 4)),
    ] {
        assert_eq!(answer(frame).await, Some(expected), "{frame:.100}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_batch_gets_one_array() {
    let frame = json!([
        {"jsonrpc": "2.0", "method": "sum", "params": [1, 2, 4], "id": "1"},
        {"jsonrpc": "2.0", "method": "notify_hello", "params": [7]},
        {"jsonrpc": "2.0", "method": "subtract", "params": [42, 23], "id": "2"},
        {"foo": "boo"},
        {"jsonrpc": "2.0", "method": "foo.get", "params": {"name": "myself"}, "id": "5"},
        {"jsonrpc": "2.0", "method": "get_data", "id": "9"},
    ]);
    let expected = json!([
        {"result": 7, "id": "1"},
        {"result": 19, "id": "2"},
        error(-32601, "5"),
        {"result": ["hello", 5], "id": "9"},
        error(-32600, ()),
    ]);
    assert_eq!(answer(&frame.to_string()).await, Some(expected));
}

#[tokio::test(start_paused = true)]
async fn any_id_comes_back_as_it_was() {
    for id in [json!(null), json!(0), json!(i64::MIN), json!(u64::MAX), json!(0.5), json!(""), json!("é\n")]
    {
        let frame = json!({"id": id, "method": "sum", "emittedAtMs": 1});
        assert_eq!(answer(&frame.to_string()).await, Some(json!({"result": 0, "id": id})));
    }
}

#[tokio::test(start_paused = true)]
async fn an_id_keeps_its_digits_in_every_kind_of_reply() {
    for id in IDS {
        for frame in [
            r#"{"id": ID , "method": "sum"}"#,
            r#"[{"id":ID,"method":"get_data"}]"#,
            r#"{"id":ID,"method":"foobar"}"#,
            r#"{"id":ID,"method":1}"#,
            r#"{"id":ID}"#,
        ] {
            let reply = answer_text(&frame.replace("ID", id)).await.unwrap();
            assert!(reply.contains(&format!(r#""id":{id},"#)), "{reply}");
        }
        let (_, _incoming, mut remote) = by_hand(Limits { frame_bytes: 200, ..Limits::default() });
        remote.send(format!(r#"{{"id":{id},"method":"sum","params":[{:200}]}}"#, 1)).await;
        assert!(remote.receive_text().await.unwrap().contains(&format!(r#""id":{id},"error""#)));
    }
}

/// Over HTTP these are decoded as they are read, and `answer` compares that with a link.
#[tokio::test(start_paused = true)]
async fn a_large_request_is_read_like_a_small_one() {
    let terms = format!("[{}1]", "1, ".repeat(999));
    let sum = json!({"result": 1000, "id": 4});
    for (frame, expected) in [
        (r#"{"id":4,"method":"sum","params":P}"#, Some(sum.clone())),
        (" {\"method\":\"sum\", \"x\":{\"params\":1}, \"params\" :\tP , \"id\":4} ", Some(sum.clone())),
        (r#"{"params":P,"method":"sum","id":4}"#, Some(sum.clone())),
        (r#"{"id":4,"method":"\u0073um","\u0070arams":P}"#, Some(sum)),
        (r#"{"id":4,"method":"get_data","params":P}"#, Some(json!({"result": ["hello", 5], "id": 4}))),
        (r#"{"method":"sum","params":P}"#, None),
        (r#"{"id":4,"method":"subtract","params":P}"#, Some(error(-32602, 4))),
        (r#"{"id":4,"method":"sum","params":P,"jsonrpc":"1.0"}"#, Some(error(-32600, 4))),
        (r#"{"id":4,"method":"sum","params":P,"params":[]}"#, Some(error(-32600, ()))),
        (r#"{"id":4,"method":"sum","params":P,"method":"subtract"}"#, Some(error(-32600, ()))),
        (r#"{"id":4,"method":"sum","params":P.5}"#, Some(error(-32700, ()))),
        (r#"{"id":4,"method":"sum","params":P}}"#, Some(error(-32700, ()))),
        (r#"{"id":4,"method":"sum","params":P"#, Some(error(-32700, ()))),
    ] {
        assert_eq!(answer(&frame.replace('P', &terms)).await, expected, "{frame}");
    }
}
