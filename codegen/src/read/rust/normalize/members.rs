//! The members of a struct: which are required, their aliases, and their order.

use serde_json::{Value, json};

use super::{SchemaObject, add, alias_docs, list, properties, set_property};
use crate::contract::Form;

pub fn correct(node: &mut SchemaObject, form: Form) {
    // serde writes the tag of a struct, and never looks at it.
    let tags: Vec<_> = node.keys().filter(|keyword| keyword.starts_with("x-tag:")).cloned().collect();
    for keyword in tags {
        let (value, name) = (node.shift_remove(&keyword), &keyword["x-tag:".len()..]);
        if form == Form::Written {
            set_property(node, name, json!({ "type": "string", "const": value }));
            let required = [name.into()].into_iter().chain(list(node, "required").iter().cloned());
            node.insert("required".into(), required.collect::<Vec<Value>>().into());
        }
    }
    if form == Form::Read {
        // A tuple struct's items with defaults may be left off the end.
        if let Some(length) =
            list(node, "prefixItems").iter().position(|item| item.get("x-may-be-absent").is_some())
        {
            node.insert("minItems".into(), length.into());
        }
        let marked = properties(node).filter(|(_, schema)| schema.get("x-required").is_some());
        let names: Vec<_> = marked.map(|(name, _)| name.clone()).collect();
        names.into_iter().for_each(|name| add(node, "required", name));
    }
}

/// Required members come first, as they are declared, and the others by name. Only `required` keeps the order
/// of declaration in every build.
pub fn order(node: &mut SchemaObject) {
    let required = list(node, "required").to_vec();
    if let Some(Value::Object(members)) = node.get_mut("properties") {
        let mut ordered: SchemaObject =
            required.iter().filter_map(|name| members.swap_remove_entry(name.as_str()?)).collect();
        members.sort_keys();
        ordered.append(members);
        *members = ordered;
    }
}

/// serde reads a member under any one of its names, and refuses two of them together.
pub fn add_aliases(node: &mut SchemaObject) {
    let aliased = properties(node).filter(|(_, schema)| schema.get("x-aliases").is_some());
    let aliased: Vec<_> = aliased.map(|(name, schema)| (name.clone(), schema.clone())).collect();
    for (name, mut schema) in aliased {
        let aliases = schema["x-aliases"].take();
        let mut names = vec![name.as_str()];
        schema["description"] = alias_docs(&name).into();
        schema.as_object_mut().map(|schema| schema.shift_remove("default"));
        for alias in aliases.as_array().into_iter().flatten().filter_map(Value::as_str) {
            if properties(node).all(|(taken, _)| taken != alias) {
                set_property(node, alias, schema.clone());
                names.push(alias);
            }
        }
        if names.len() > 1 {
            // Outputs may leave an experimental member out, so nothing else may name it.
            constrain_presence(node, &names, schema.get("x-experimental").is_some());
        }
    }
}

fn constrain_presence(node: &mut SchemaObject, names: &[&str], is_experimental: bool) {
    let present = |names: &[&str]| json!({ "type": "object", "required": names });
    let mut constraints = Vec::new();
    if let Some(Value::Array(required)) = node.get_mut("required")
        && let Some(index) = required.iter().position(|member| member == names[0])
    {
        required.remove(index);
        constraints.push(json!({ "anyOf": names.chunks(1).map(present).collect::<Value>() }));
    }
    for (index, first) in names.iter().enumerate() {
        constraints
            .extend(names[index + 1..].iter().map(|second| json!({ "not": present(&[first, second]) })));
    }
    if !is_experimental {
        constraints.into_iter().for_each(|constraint| add(node, "allOf", constraint));
    }
}
