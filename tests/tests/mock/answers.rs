use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::contract::Contract;
use wiredrift::internals::mock::{Mock, Session};
use wiredrift::internals::read;
use wiredrift_tests::{bank, bank_source};

use crate::{notification, outputs, reply, request, send};

fn bank_with(conventions: Value) -> Contract {
    let mut source = bank_source();
    source["conventions"] = conventions;
    read::from_value(&source).unwrap()
}

fn answer(contract: &Contract, message: &Value) -> Value {
    send(&mut Session::new(&Mock::new(contract, None)), message).into()
}

fn pay(id: impl Into<Value>) -> Value {
    request(id, "pay", json!({"account": "a", "amount": 1}))
}

#[test]
fn a_request_is_answered_under_its_own_id() {
    for id in [json!(0), json!("x"), json!(i64::MAX)] {
        assert_eq!(answer(&bank(), &pay(id.clone())), json!([reply(id, Value::Null)]));
    }
}

#[test]
fn each_fault_has_its_code() {
    let error = |message: Value| answer(&bank(), &message)[0]["error"].clone();
    let message = r#"invalid params at /amount: expected an integer, found "1""#;
    assert_eq!(
        error(request(1, "pay", json!({"account": "a", "amount": "1"}))),
        json!({"code": -32602, "message": message, "data": {"path": "/amount"}})
    );
    assert_eq!(error(json!({"id": 1, "method": "pay"}))["code"], -32602);
    // The last is a request of the server.
    for method in ["steal", "update", "confirm"] {
        assert_eq!(error(request(1, method, json!({})))["code"], -32601);
    }
    for invalid in [json!([]), json!(7), json!({"id": 1}), json!({"id": 1, "method": 7}), pay(json!({}))] {
        assert_eq!(error(invalid)["code"], -32600);
    }

    let contract = bank();
    let mock = Mock::new(&contract, None);
    let mut session = Session::new(&mock);
    for unreadable in [&b"{"[..], b"\xff", "[".repeat(100_000).as_bytes()] {
        session.receive(Ok(unreadable));
        assert_eq!(outputs(&mut session)[0]["error"]["code"], -32700);
    }
}

#[test]
fn notifications_and_replies_are_never_answered() {
    for message in
        [notification("steal", json!({})), reply(1, json!({})), json!([notification("x", json!({}))])]
    {
        assert_eq!(answer(&bank(), &message), json!([]));
    }
}

#[test]
fn a_batch_is_answered_as_one_before_what_follows_from_it() {
    let batch = json!([request(1, "watchPayments", json!([])), notification("x", json!({})), pay(2), 7]);
    let sent = answer(&bank(), &batch);
    assert_eq!(
        Value::from_iter(sent[0].as_array().unwrap().iter().map(|reply| reply["id"].clone())),
        json!([1, 2, null])
    );
    assert_eq!(sent[1]["method"], "update");
    assert_eq!(answer(&bank_with(json!({"noBatches": true})), &batch)[0]["error"]["code"], -32600);
}

#[test]
fn each_subscription_has_its_own_id_and_one_item() {
    let contract = bank();
    let mock = Mock::new(&contract, None);
    let session = &mut Session::new(&mock);
    let item = |id: u8, item| notification("update", json!({"subscription": id, "result": item}));
    assert_eq!(
        send(session, &request(7, "watchBalance", json!({"account": "a"}))),
        [reply(7, json!(1)), item(1, json!(1))]
    );
    assert_eq!(
        send(session, &request(8, "watchPayments", json!([]))),
        [reply(8, json!(2)), item(2, json!({"account": "account", "amount": 100}))]
    );
    let ended =
        [2, 1, 1].map(|id| send(session, &request(9, "unwatchBalance", json!([id])))[0]["result"].clone());
    assert_eq!(ended, [false, true, false]);
}

#[test]
fn conventions_decide_on_absent_params_and_ping() {
    let source = |conventions| {
        let method =
            json!({"name": "list", "sender": "client", "kind": "request", "params": {"type": "object"}});
        read::from_value(&json!({"wiredrift": 2, "methods": [method], "conventions": conventions})).unwrap()
    };
    let (strict, lenient) =
        (source(json!({})), source(json!({"absentParamsAreEmpty": true, "ping": "ping"})));
    for (call, code) in
        [(json!({"id": 1, "method": "list"}), -32602), (json!({"id": 1, "method": "ping"}), -32601)]
    {
        assert_eq!(answer(&strict, &call)[0]["error"]["code"], code);
        assert_eq!(answer(&lenient, &call), json!([reply(1, json!({}))]));
    }
}

#[test]
fn the_example_pairing_with_the_same_params_gives_the_result() {
    let pairing = |n: i8, result: Value| json!({"name": "", "params": [{"name": "n", "value": n}], "result": {"name": "", "value": result}});
    let contract = read::from_value(
        &json!({"openrpc": "1.3.2", "info": {"title": "Math", "version": "1"}, "methods": [{
            "name": "square",
            "params": [{"name": "n", "schema": {"type": "integer"}}],
            "result": {"name": "square", "schema": {"type": "integer"}},
            "examples": [pairing(1, json!("wrong")), pairing(2, json!(4)), pairing(3, json!(9))],
        }]}),
    )
    .unwrap();
    let results = [json!([3]), json!({"n": 3}), json!([1]), json!([8])]
        .map(|params| answer(&contract, &request(1, "square", params))[0]["result"].clone());
    assert_eq!(results, [9, 9, 4, 4]);
}

#[test]
fn a_result_has_the_members_that_a_server_must_write() {
    let method =
        |name, result| json!({"name": name, "sender": "client", "kind": "request", "result": result});
    let methods = [
        method("empty", json!({"type": "object"})),
        method("own", json!({"const": {"resultType": "input_required"}})),
        method("number", json!({"const": 1})),
    ];
    let conventions = json!({"ping": "ping", "resultDefaults": {"resultType": "complete"}});
    let contract =
        read::from_value(&json!({"wiredrift": 2, "methods": methods, "conventions": conventions})).unwrap();
    let result = |name| answer(&contract, &json!({"id": 1, "method": name}))[0]["result"].clone();
    let of_type = |name| json!({"resultType": name});
    assert_eq!(
        ["empty", "ping", "own", "number"].map(result),
        [of_type("complete"), of_type("complete"), of_type("input_required"), json!(1)]
    );
}
