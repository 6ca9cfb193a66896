//! The names of declared errors, and the methods that a subscription needs.

use pretty_assertions::assert_eq;
use serde_json::json;
use wiredrift::internals::contract::Form;
use wiredrift::internals::read;
use wiredrift_tests::{bank, bank_source};

#[test]
fn an_error_is_named_by_its_key_or_else_by_its_message() {
    let gone = json!({"code": 1, "message": "it left"});
    let errors = json!([
        {"code": 2, "message": "gone"},
        gone,
        {"$ref": "#/components/errors/Gone"},
        {"$ref": "#/components/errors/a~1b"},
        {"code": 3, "message": "The pet's id ${id} isn't known. Try another."},
        {"code": -4, "message": "!"},
    ]);
    let method = json!({"name": "m", "result": {"name": "r", "schema": true}, "errors": errors});
    let components =
        json!({"errors": {"Gone": gone, "a/b": {"code": 5, "message": "", "description": "Docs."}}});
    let contract =
        read::from_value(&json!({"openrpc": "1.3.2", "methods": [method], "components": components}))
            .unwrap();
    let names: Vec<_> = contract.methods[0].errors.iter().map(|error| &error.name).collect();
    assert_eq!(names, ["Gone2", "Gone", "a/b", "ThePetsIdIsntKnown", "Error4"]);
    assert_eq!(contract.errors()["a/b"].about.docs.as_deref(), Some("Docs."));
}

#[test]
fn an_error_is_declared_although_its_data_is_sloppy_or_elsewhere() {
    let errors = json!([
        {"code": 1, "message": "sloppy", "data": {"type": "object", "required": "why"}},
        {"code": 2, "message": "elsewhere", "data": {"$ref": "./other.json#/Why"}},
    ]);
    let method = json!({"name": "m", "result": {"name": "r", "schema": true}, "errors": errors});
    let contract = read::from_value(&json!({"openrpc": "1.3.2", "methods": [method]})).unwrap();
    let takes =
        |name, data| contract.accepts(contract.errors()[name].checked_data().unwrap(), Form::Read, &data);
    assert!(
        takes("Sloppy", json!({"why": 1})) && !takes("Sloppy", json!({})) && takes("Elsewhere", json!(1))
    );
    assert_eq!(contract.methods[0].unread_errors.len(), 1);
}

#[test]
fn a_selection_keeps_what_a_subscription_needs_and_drops_other_errors() {
    let mut contract = bank();
    contract.retain_methods(|method| method.name == "watchBalance");
    let methods: Vec<_> = contract.methods.iter().map(|method| &method.name).collect();
    assert_eq!(methods, ["unwatchBalance", "watchBalance", "update"]);
    assert!(contract.type_named("WatchBalanceItem").is_some() && contract.type_named("Frozen").is_none());
}

#[test]
fn an_experimental_error_goes_with_its_data() {
    let mut source = bank_source();
    source["methods"][0]["errors"][2]["experimental"] = true.into();
    let mut contract = read::from_value(&source).unwrap();
    contract.drop_experimental();
    assert!(!contract.errors().contains_key("Frozen") && contract.type_named("Frozen").is_none());
}

#[test]
fn a_subscription_needs_both_its_methods() {
    let mut source = bank_source();
    source["methods"][1]["subscription"]["unsubscribe"] = "update".into();
    let error = read::from_value(&source).unwrap_err().to_string();
    assert!(
        error.contains("needs `update`, which is not in `ClientRequest`") && error.contains("watchBalance"),
        "{error}"
    );
}
