//! The mock's sessions, with no transport. The command's own tests and those in `typescript/test` have one.

mod answers;
#[cfg(feature = "corpus")]
mod corpus;
mod replay;

use serde_json::{Value, json};
use wiredrift::internals::mock::Session;

fn outputs(session: &mut Session) -> Vec<Value> {
    session.outputs().iter().map(|output| serde_json::from_str(&output.text).unwrap()).collect()
}

/// Sends one message, and gives what the mock sends then.
fn send(session: &mut Session, message: &Value) -> Vec<Value> {
    session.receive(Ok(message.to_string().as_bytes()));
    outputs(session)
}

fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

fn reply(id: impl Into<Value>, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}
