//! Messages that the schema refuses, to see whether serde does too.

use foldhash::HashSet;
use serde_json::{Value, json};

use crate::contract::{Contract, Form, Shape, name_of_step};
use crate::values::locations;

/// Invalid copies of `value` with one change each, at locations that are not in `mutated` yet.
pub fn copies<'a>(
    contract: &'a Contract,
    shape: &'a Shape,
    value: &Value,
    mutated: &mut HashSet<locations::LocationKey<'a>>,
) -> Vec<(Value, String)> {
    let mut copies = Vec::new();
    locations::visit(contract, shape, Form::Read, value, &mut |location, path| {
        if mutated.insert(location.key()) {
            let changes = [None, Some(json!("wiredrift")), Some(json!(true))];
            let changed = changes.into_iter().filter_map(|change| changed(value, path, change));
            let refused = changed.filter(|copy| !contract.accepts(shape, Form::Read, copy));
            copies.extend(refused.map(|copy| (copy, path.to_owned())));
        }
    });
    copies
}

/// `value` with `new` at `path`, or without that member.
fn changed(value: &Value, path: &str, new: Option<Value>) -> Option<Value> {
    let mut copy = value.clone();
    match new {
        Some(new) => *copy.pointer_mut(path)? = new,
        None => {
            let (outer, name) = path.rsplit_once('/')?;
            copy.pointer_mut(outer)?.as_object_mut()?.shift_remove(&name_of_step(name));
        }
    }
    Some(copy)
}
