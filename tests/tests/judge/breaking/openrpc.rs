//! What only OpenRPC declares: errors, and the positions of params.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::{emit, read};

use crate::{compare, outline};

fn document(mut method: Value) -> Value {
    method["name"] = "get".into();
    method["result"] = json!({"name": "r", "schema": {"type": "null"}});
    let components = json!({
        "errors": {"Gone": {"code": 20, "message": "gone", "data": {"$ref": "#/components/schemas/Why"}}},
        "schemas": {"Why": {"type": "string"}},
    });
    json!({"openrpc": "1.3.2", "methods": [method], "components": components})
}

fn failing(errors: Value) -> Value {
    document(json!({"errors": errors}))
}

/// A method with these params, each written as `name: type`, or `name?: type`.
fn taking(structure: &str, params: &[&str]) -> Value {
    let param = |param: &&str| {
        let (name, kind) = param.split_once(": ").unwrap();
        json!({"name": name.trim_end_matches('?'), "required": !name.ends_with('?'), "schema": {"type": kind}})
    };
    document(json!({"paramStructure": structure, "params": Value::from_iter(params.iter().map(param))}))
}

/// The findings must be the same against the old document, its contract file and its OpenRPC output.
#[track_caller]
fn check(old: &Value, new: &Value, expected: &[&str]) {
    assert_eq!(outline(&compare(old, new)), expected);
    let contract = read::from_value(old).unwrap();
    for text in [emit::schema::contract_file(&contract), emit::openrpc::file(&contract).unwrap()] {
        assert_eq!(read::from_slice(text.as_bytes()).unwrap().methods, contract.methods);
        assert_eq!(compare(&serde_json::from_str(&text).unwrap(), new), compare(old, new));
    }
}

#[test]
fn errors_pair_by_code() {
    let old = failing(json!([{"$ref": "#/components/errors/Gone"}]));
    let data = json!({"$ref": "#/components/schemas/Why"});
    let inline = |code, message| failing(json!([{"code": code, "message": message, "data": data}]));
    check(&old, &inline(20, "gone"), &[]);
    check(&old, &inline(20, "not here"), &["error-renamed", "error-reworded"]);
    check(&old, &inline(21, "gone"), &["error-removed old", "error-added"]);
    let example = json!({"jsonrpc": "2.0", "id": 1, "error": {"code": 20, "message": "gone"}});
    assert_eq!(compare(&old, &inline(21, "gone"))[0].example, Some(example));
}

#[test]
fn data_is_judged_like_a_result_whether_a_schema_or_a_value() {
    let with = |data| failing(json!([{"code": 1, "message": "m", "data": data}]));
    let (whole, real) = (with(json!({"type": "integer"})), with(json!({"type": "number"})));
    check(&whole, &real, &["type-changed MData new"]);
    let finding = compare(&whole, &real).remove(0);
    assert!(finding.message.starts_with("`MData` "), "{finding:?}");
    assert!(finding.message.ends_with("an old client refuses this from a new server"), "{finding:?}");
    assert_eq!(finding.example.unwrap()["error"], json!({"code": 1, "message": "m", "data": 0.5}));

    check(&with(json!("integer")), &real, &["type-changed MData new"]);
    check(&with(json!({"retry": 5})), &with(json!({"retry": 6})), &[]);
    check(&with(json!({"retry": 5})), &with(json!({})), &["required-member-removed /data/retry new"]);
    check(
        &whole,
        &failing(json!([{"code": 1, "message": "m"}])),
        &["required-member-removed /data new", "type-removed MData"],
    );
}

#[test]
fn an_error_that_cannot_be_read_is_reported() {
    let elsewhere = failing(json!([{"$ref": "./other.json#/components/errors/Gone"}]));
    check(&elsewhere, &elsewhere, &["error-not-judged"]);
    check(&elsewhere, &failing(json!([])), &["undecided old"]);
    let dangling = failing(json!([{"code": 1, "message": "m", "data": {"items": {"$ref": "#/nothing"}}}]));
    check(&dangling, &dangling, &["error-not-judged"]);
}

#[test]
fn a_file_of_version_1_has_no_errors_or_positions_to_compare() {
    let mut new = taking("either", &["a: string"]);
    let mut old: Value =
        serde_json::from_str(&emit::schema::contract_file(&read::from_value(&new).unwrap())).unwrap();
    old["wiredrift"] = 1.into();
    old["methods"][0].as_object_mut().unwrap().remove("positions");
    new["methods"][0]["errors"] = json!([{"code": 1, "message": "m"}]);
    assert_eq!((compare(&old, &new), compare(&new, &old)), (vec![], vec![]));
}

#[test]
fn params_that_change_places_break_calls_by_position() {
    for (structure, expected) in [
        ("either", &["param-moved GetParams old"][..]),
        ("by-position", &["param-moved GetParams old"]),
        ("by-name", &[]),
    ] {
        for kind in ["string", "integer"] {
            let to = format!("to: {kind}");
            check(
                &taking(structure, &["from: string", &to]),
                &taking(structure, &[&to, "from: string"]),
                expected,
            );
        }
    }
    let findings =
        compare(&taking("either", &["a: string", "b?: null"]), &taking("either", &["b?: null", "a: string"]));
    assert_eq!(findings[0].example.as_ref().unwrap()["params"], json!(["x", null]));
}

#[test]
fn a_new_label_breaks_only_calls_by_name_and_is_one_finding() {
    for others in [&[][..], &["b: null"]] {
        let version = |structure, param| taking(structure, &[others, &[param]].concat());
        check(&version("by-position", "id: string"), &version("by-position", "key: string"), &[]);
        check(
            &version("either", "id: string"),
            &version("either", "key: string"),
            &["param-renamed GetParams/id old"],
        );
        check(
            &version("either", "id?: string"),
            &version("either", "key?: string"),
            &["member-removed GetParams/id old"],
        );
    }
}

#[test]
fn a_change_that_shows_by_name_and_by_position_is_one_finding() {
    let version = |params: &[&str]| taking("either", &[&["a: null", "b: null"], params].concat());
    check(&version(&["n: number"]), &version(&["n: integer"]), &["type-changed GetParams/n old"]);
    check(&version(&["n?: null"]), &version(&["n: null"]), &["member-made-required GetParams/n old"]);
    check(
        &version(&[]),
        &version(&["n: null"]),
        &["constraint-loosened GetParams new", "required-member-added GetParams/n old"],
    );
}
