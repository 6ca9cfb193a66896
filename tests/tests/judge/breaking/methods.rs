//! Whom a change breaks.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::contract::{Conventions, Side};
use wiredrift::internals::judge::breaking::{self, Options};
use wiredrift::internals::read;

use crate::{compare, outline};

/// The client asks with a `Query` and gets a `Plan`; the server also announces a `Plan`.
pub fn protocol(query: Value, plan: Value) -> Value {
    let (to_query, to_plan) = (json!({"$ref": "#/definitions/Query"}), json!({"$ref": "#/definitions/Plan"}));
    json!({
        "wiredrift": 1,
        "methods": [
            {"name": "plan/read", "sender": "client", "kind": "request", "params": to_query, "result": to_plan},
            {"name": "plan/changed", "sender": "server", "kind": "notification", "params": to_plan},
        ],
        "definitions": {"Query": query, "Plan": plan},
    })
}

fn with_plans(plans: &[&str]) -> Value {
    protocol(json!({"type": "object"}), json!({"enum": plans}))
}

fn protecting(side: Side, old: &Value, new: &Value) -> Vec<String> {
    let [old, new] = [old, new].map(|source| read::from_value(source).unwrap());
    outline(&breaking::compare(&old, &new, &Options { protect: vec![side], ..Options::default() }))
}

#[test]
fn a_new_value_breaks_those_who_read_it_and_they_must_upgrade_first() {
    let (old, new) = (with_plans(&["free"]), with_plans(&["free", "edu"]));
    let [finding] = &compare(&old, &new)[..] else { panic!("expected one finding") };
    assert_eq!(
        finding.message,
        "`Plan` gained the value \"edu\": an old client refuses this from a new server"
    );
    assert!(finding.help.as_ref().unwrap().ends_with("clients must upgrade first"));
    let affects = json!([
        {"method": "plan/read", "sender": "client", "part": "result"},
        {"method": "plan/changed", "sender": "server", "part": "params"},
    ]);
    assert_eq!(json!(finding.affects), affects);
    assert_eq!(finding.example, Some(json!({"id": 1, "result": "edu"})));

    assert_eq!(protecting(Side::Client, &old, &new), ["enum-value-added Plan new"]);
    assert_eq!(protecting(Side::Server, &old, &new), [""; 0]);
}

#[test]
fn a_removed_method_breaks_and_an_added_one_does_not() {
    let (both, mut one) = (with_plans(&["free"]), with_plans(&["free"]));
    one["methods"].as_array_mut().unwrap().remove(0);
    assert_eq!(outline(&compare(&one, &both)), ["method-added"]);

    let findings = compare(&both, &one);
    assert_eq!(outline(&findings), ["method-removed old"]);
    assert_eq!(findings[0].example, Some(json!({"id": 1, "method": "plan/read", "params": {}})));
    assert_eq!(protecting(Side::Server, &both, &one), [""; 0]);
}

#[test]
fn a_type_that_nothing_reaches_gives_no_break_unless_it_stands_alone() {
    let version = |kind: &str, standalone: Value| json!({"wiredrift": 1, "standalone": standalone, "definitions": {"Event": {"type": kind}}});
    assert_eq!(compare(&version("integer", json!([])), &version("number", json!([]))), []);
    let stored = json!([{"$ref": "#/definitions/Event"}]);
    let findings = compare(&version("number", stored.clone()), &version("integer", stored));
    assert_eq!(outline(&findings), ["type-changed Event old"]);
    assert_eq!((&findings[0].affects, &findings[0].example), (&Some(vec![]), &Some(json!(0.5))));
}

#[test]
fn what_is_written_is_held_against_what_is_read() {
    let query = |read: &[&str], written: &[&str]| {
        let object = |required| json!({"type": "object", "properties": {"id": {"type": "string"}}, "required": required});
        let mut query = object(read);
        query["x-writes"] = object(written);
        protocol(query, json!(true))
    };
    let (optional, always_written, required) =
        (query(&[], &[]), query(&[], &["id"]), query(&["id"], &["id"]));
    assert_eq!(compare(&optional, &always_written), []);
    assert_eq!(compare(&always_written, &required), []);
    assert_eq!(outline(&compare(&optional, &required)), ["member-made-required Query/id old"]);
}

#[test]
fn what_a_writer_refuses_itself_is_judged_unless_the_other_version_does_the_same() {
    let plan = |required: &[&str], score: &str| {
        let object = |required: &[&str], score: Value| json!({"type": "object", "properties": {"tags": {"type": "array"}, "score": {"type": score}}, "required": required});
        let mut plan = object(&["tags"], json!(score));
        plan["x-writes"] = object(required, json!([score, "null"]));
        protocol(json!({}), plan)
    };
    let (always, omitted) = (plan(&["tags"], "number"), plan(&[], "number"));
    assert_eq!(compare(&omitted, &omitted), []);
    assert_eq!(outline(&compare(&always, &omitted)), ["member-made-optional Plan/tags new"]);
    assert_eq!(outline(&compare(&omitted, &always)), ["member-made-required Plan/tags old"]);
    assert_eq!(outline(&compare(&omitted, &plan(&[], "integer"))), ["type-changed Plan/score old"]);
    assert_eq!(
        outline(&compare(&always, &plan(&[], "integer"))),
        ["type-changed Plan/score old", "member-made-optional Plan/tags new"]
    );
}

#[test]
fn the_first_member_of_empty_params_is_one_cause_and_a_default_mends_it() {
    let required = json!({"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]});
    let defaulted = json!({"type": "object", "properties": {"a": {"type": "string"}}, "x-writes": required});
    let mut old = protocol(json!({"type": "object"}), json!({}));
    old["methods"][0]["paramsOptional"] = true.into();
    assert_eq!(
        outline(&compare(&old, &protocol(required, json!({})))),
        ["required-member-added Query/a old"]
    );
    assert_eq!(outline(&compare(&old, &protocol(defaulted, json!({})))), ["member-added Query/a"]);
}

#[test]
fn a_stored_type_is_judged_across_a_rename() {
    let version = |name: &str, kind: &str| json!({"wiredrift": 1, "standalone": [{"$ref": format!("#/definitions/{name}")}], "definitions": {name: {"type": kind}}});
    assert_eq!(outline(&compare(&version("Old", "number"), &version("New", "number"))), ["type-renamed Old"]);
    let findings = compare(&version("Old", "number"), &version("New", "integer"));
    assert_eq!(outline(&findings), ["type-changed New old", "type-renamed Old"]);
}

#[test]
fn stored_rust_types_that_cannot_be_paired_fail() {
    let version = |types: &[(&str, &str)]| {
        let standalone =
            Value::from_iter(types.iter().map(|(name, _)| json!({"$ref": format!("#/definitions/{name}")})));
        let definitions = Value::from_iter(types.iter().map(|(name, kind)| (*name, json!({"type": kind}))));
        let conventions = Conventions { first_variant_wins: true, ..Conventions::default() };
        json!({"wiredrift": 2, "conventions": conventions, "standalone": standalone, "definitions": definitions})
    };
    let failures = |new: &[(&str, &str)]| {
        let mut findings = compare(&version(&[("A", "number"), ("B", "string")]), &version(new));
        findings.retain(|finding| finding.level <= wiredrift::Level::Lossy);
        outline(&findings)
    };
    assert_eq!(failures(&[("C", "string"), ("D", "number")]), [""; 0]);
    assert_eq!(failures(&[("C", "string"), ("D", "integer")]), ["type-changed D old"]);
    assert_eq!(failures(&[("A", "number")]), ["stored-type-removed B old"]);
    assert_eq!(
        failures(&[("C", "boolean"), ("D", "integer")]),
        ["stored-type-removed A old", "stored-type-removed B old"]
    );
}

#[test]
fn errors_that_swap_their_codes_are_removed() {
    let version = |[first, second]: [i64; 2]| {
        let errors =
            json!([{"code": first, "message": "Not found"}, {"code": second, "message": "Forbidden"}]);
        let method =
            json!({"name": "get", "params": [], "result": {"name": "r", "schema": {}}, "errors": errors});
        json!({"openrpc": "1.3.2", "info": {"title": "t", "version": "1"}, "methods": [method]})
    };
    let findings = compare(&version([1, 2]), &version([2, 1]));
    assert_eq!(outline(&findings), ["error-removed old", "error-removed old", "error-added", "error-added"]);
}
