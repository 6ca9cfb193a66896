//! The text of the bindings.

use serde_json::{Value, json};
use wiredrift::internals::emit::rust::files;

use crate::project::fixture;

#[test]
fn a_protocol_has_a_table_and_a_module_for_each_namespace() {
    let files = files(&fixture("tasks")).unwrap();
    assert_eq!(Vec::from_iter(files.keys()), ["mod.rs", "v2.rs"]);
    insta::assert_snapshot!("tasks", files["mod.rs"]);
    insta::assert_snapshot!("tasks_v2", files["v2.rs"]);
}

#[test]
fn each_kind_of_shape() {
    insta::assert_snapshot!("shapes", files(&fixture("shapes")).unwrap()["mod.rs"]);
}

#[test]
fn the_order_of_definitions_changes_nothing() {
    let mut schema: Value = serde_json::from_str(include_str!("fixtures/shapes.json")).unwrap();
    schema["definitions"] = schema["definitions"].as_object().unwrap().clone().into_iter().rev().collect();
    assert_eq!(files(&wiredrift::internals::read::from_value(&schema).unwrap()), files(&fixture("shapes")));
}

#[test]
fn a_long_ring_of_types_needs_no_deep_stack() {
    const LENGTH: usize = 20_000;
    let link = |index| {
        let next = json!({"$ref": format!("#/definitions/T{}", (index + 1) % LENGTH)});
        (format!("T{index}"), json!({"type": "object", "properties": {"next": next}}))
    };
    let schema = json!({"definitions": Value::from_iter((0..LENGTH).map(link))});
    let files = files(&wiredrift::internals::read::from_value(&schema).unwrap()).unwrap();
    assert_eq!(files["mod.rs"].matches("Option<Box<").count(), LENGTH);
}
