//! Faults that users of other generators have hit. Those of flattening are among the cases of `shapes`.

use serde_json::json;
use wiredrift::internals::contract::{Form, Shape};
use wiredrift::internals::emit;

use wiredrift_tests::shapes::{contract, is_valid, tried, type_check};

fn assert_compiles(script: &str) {
    type_check(&contract("reported"), script).unwrap_or_else(|errors| panic!("{errors}"));
}

#[test]
fn a_u64_is_a_number() {
    assert_compiles("export const tokens = (usage: t.Usage): number => usage.tokens;");
}

#[test]
fn an_option_may_be_absent_or_null() {
    let schemas = emit::schema::files(&contract("reported")).unwrap();
    for value in
        [json!({"tokens": 1}), json!({"tokens": 1, "plain": null, "skipped": null, "_meta": {"k": 1}})]
    {
        assert!(is_valid(&schemas, "Usage", &value));
        assert_compiles(&format!("export const usage: t.UsageInput = {value};"));
    }
}

#[test]
fn an_option_that_is_left_out_is_never_written_as_null() {
    let contract = contract("reported");
    let usage = Shape::Ref(contract.type_named("Usage").unwrap().clone());
    assert!(contract.accepts(&usage, Form::Written, &json!({"tokens": 1, "plain": null})));
    assert!(!contract.accepts(&usage, Form::Written, &json!({"tokens": 1, "plain": null, "skipped": null})));
    assert!(!contract.accepts(&usage, Form::Written, &json!({"tokens": 1})));
}

#[test]
fn versions_have_their_own_names_in_any_order() {
    let schemas = emit::schema::files(&contract("reported")).unwrap();
    assert!(is_valid(&schemas, "v1/Phase", &json!("final_answer")));
    assert!(is_valid(&schemas, "v2/Phase", &json!("finalAnswer")));
    assert!(is_valid(&schemas, "PageOfV2Phase", &json!({"data": ["finalAnswer"]})));
    assert!(is_valid(&schemas, "PageOfUint32", &json!({"data": [1]})));
    assert_eq!(contract("reported"), contract("reversed"));
}

#[test]
fn two_types_of_one_name_are_an_error_that_names_both() {
    let error = tried("clash").err().unwrap();
    assert!(
        error.message.contains("clash::api::Phase") && error.message.contains("clash::core::Phase"),
        "{error}"
    );
}

#[test]
fn an_alias_is_read_and_never_written() {
    let contract = contract("reported");
    let start = Shape::Ref(contract.type_named("Start").unwrap().clone());
    assert!(contract.accepts(&start, Form::Read, &json!({"dir": "/"})));
    assert!(!contract.accepts(&start, Form::Written, &json!({"dir": "/"})));
}

#[test]
fn renaming_variants_leaves_their_members_alone() {
    let schemas = emit::schema::files(&contract("reported")).unwrap();
    assert!(is_valid(&schemas, "Event", &json!({"type": "turnStarted", "turn_id": "1"})));
    assert!(!is_valid(&schemas, "Event", &json!({"type": "turnStarted", "turnId": "1"})));
    assert_compiles("export const id = (event: t.Event): string => event.turn_id;");
}

#[test]
fn quotes_and_comment_ends_stay_text() {
    assert_compiles(r#"export const quoted: t.Quoted = { "a\"b": "x" };"#);
}
