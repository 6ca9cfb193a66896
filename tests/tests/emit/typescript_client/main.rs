//! Messages go from the Rust types through the generated TypeScript client and back, unchanged.

mod mirror;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::contract::{Channel, Contract, Form, Method, Shape};
use wiredrift::internals::read;
use wiredrift::internals::values::Samples;
use wiredrift_protocol::{app_server, sidecar};
use wiredrift_tests::bundled::{rewritten, rewritten_result};
use wiredrift_tests::repository;

use crate::mirror::Mirror;

/// Decodes a frame as its channel's Rust enum, and writes it again.
type Rewrite = fn(Channel, &Value) -> Value;

#[test]
fn every_method_of_the_app_server() {
    mirror_every_method("app-server", |channel, frame| match channel {
        Channel::ClientRequest => rewritten::<app_server::ClientRequest>(frame),
        Channel::ClientNotification => rewritten::<app_server::ClientNotification>(frame),
        Channel::ServerRequest => rewritten::<app_server::ServerRequest>(frame),
        Channel::ServerNotification => rewritten::<app_server::ServerNotification>(frame),
    });
}

#[test]
fn every_method_of_the_sidecar() {
    mirror_every_method("sidecar", |channel, frame| match channel {
        Channel::ClientRequest => rewritten::<sidecar::ClientRequest>(frame),
        Channel::ClientNotification => rewritten::<sidecar::ClientNotification>(frame),
        Channel::ServerRequest => rewritten::<sidecar::ServerRequest>(frame),
        Channel::ServerNotification => rewritten::<sidecar::ServerNotification>(frame),
    });
}

fn mirror_every_method(protocol: &str, rewrite: Rewrite) {
    let contract =
        read::from_path(&repository().join("schema").join(protocol).join("contract.json")).unwrap();
    let contract = contract.in_form(Form::Written);
    let mut mirror = Mirror::start(protocol);
    assert!(!contract.methods.is_empty());
    for method in &contract.methods {
        let (params, results) = (samples(&contract, &method.params), samples(&contract, &method.result));
        for index in 0..params.len().max(results.len()) {
            let frame = json!({"id": "rust", "method": method.name, "params": params[index % params.len()]});
            let result = &results[index % results.len()];
            let result = method.result.as_ref().map(|_| rewritten_result(&method.name, result));
            exchange(&mut mirror, method, rewrite, frame, result);
        }
    }
    mirror.finish();
}

/// Values with every variant and optional member, less the integers that JavaScript rounds.
fn samples(contract: &Contract, shape: &Option<Shape>) -> Vec<Value> {
    fn is_exact(value: &Value) -> bool {
        match value {
            Value::Number(number) => number.as_f64().is_some_and(|number| number.abs() < 2f64.powi(53)),
            Value::Array(items) => items.iter().all(is_exact),
            Value::Object(members) => members.values().all(is_exact),
            _ => true,
        }
    }
    let values = Samples::new(contract).covering(shape.as_ref().unwrap_or(&Shape::Null));
    values.into_iter().filter(is_exact).collect()
}

/// Sends one message in its own direction, and has what TypeScript was given or got handed back.
fn exchange(
    mirror: &mut Mirror,
    method: &Method,
    rewrite: Rewrite,
    mut sample: Value,
    result: Option<Value>,
) {
    let Method { channel, name, .. } = method;
    if !channel.is_request() {
        sample.as_object_mut().unwrap().remove("id");
    }
    let mut frame = rewrite(*channel, &sample);
    let mut step = frame.clone();
    step["channel"] = json!(channel);
    step["result"] = json!(result);
    mirror.order(step);

    let expected = match channel {
        Channel::ClientRequest | Channel::ClientNotification => {
            let sent = mirror.read();
            if let Some(id) = sent.get("id") {
                frame["id"] = id.clone();
                mirror.write(&json!({"jsonrpc": "2.0", "id": id, "result": result}));
            }
            assert_eq!(sent, frame);
            assert_eq!(rewrite(*channel, &sent), frame);
            json!(result)
        }
        Channel::ServerRequest | Channel::ServerNotification => {
            mirror.write(&frame);
            if channel.is_request() {
                let reply = mirror.read();
                assert_eq!(reply, json!({"jsonrpc": "2.0", "id": "rust", "result": result}));
                assert_eq!(Some(rewritten_result(name, &reply["result"])), result);
            }
            frame["params"].take()
        }
    };
    let mut received = mirror.handed_back();
    drop_filled_lists(&mut received, &expected);
    assert_eq!(received, expected, "in `{name}`");
}

/// Removes the empty lists that Rust skips as it writes, and that the client fills in again.
fn drop_filled_lists(received: &mut Value, written: &Value) {
    match received {
        Value::Object(members) => {
            members.retain(|name, member| written.get(name).is_some() || *member != json!([]));
            members.iter_mut().for_each(|(name, member)| drop_filled_lists(member, &written[name]));
        }
        Value::Array(items) => {
            items.iter_mut().enumerate().for_each(|(index, item)| drop_filled_lists(item, &written[index]));
        }
        _ => {}
    }
}
