//! Examples as whole frames, the way they travel.

use serde_json::{Map, Value};

use crate::contract::{Contract, Form, Method};

/// `frame` with its members in the usual order, and the usual first id.
pub fn in_wire_order(contract: &Contract, method: &Method, frame: Value) -> Value {
    let Value::Object(mut members) = frame else { return frame };
    let mut ordered = Map::new();
    for member in contract.envelope(method.channel).iter().filter(|member| member.required) {
        match member.name.as_str() {
            "jsonrpc" => ordered.insert(member.name.clone(), "2.0".into()),
            "id" if contract.accepts(&member.shape, Form::Published, &1.into()) => {
                ordered.insert("id".into(), 1.into())
            }
            _ => None,
        };
    }
    members.retain(|name, _| !ordered.contains_key(name));
    ordered
        .extend(["id", "method", "params"].into_iter().filter_map(|name| members.shift_remove_entry(name)));
    ordered.append(&mut members);
    ordered.into()
}

/// The reply to `method` that carries `result`.
pub fn reply(contract: &Contract, method: &Method, result: Value) -> Value {
    in_wire_order(
        contract,
        method,
        Map::from_iter([("id".into(), 1.into()), ("result".into(), result)]).into(),
    )
}
