//! Peers that run generated code, and users of somebody else's protocol.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::contract::Side;
use wiredrift::internals::judge::breaking::{self, Options};
use wiredrift::internals::read;
use wiredrift::{Finding, Level};
use wiredrift_tests::lenient;
use wiredrift_tests::schemas::closed;
use wiredrift_tests::schemas::reference;

use crate::methods::protocol;
use crate::outline;

fn compare(old: Value, new: Value, options: &Options) -> Vec<Finding> {
    breaking::compare(&read::from_value(&old).unwrap(), &read::from_value(&new).unwrap(), options)
}

fn consumer() -> Options {
    let side = Side::Client;
    Options { protect: vec![side], lenient: vec![side], consumer: Some(side), ..Options::default() }
}

fn breaks_a_generated_reader(old: Value, new: Value) -> bool {
    let findings = compare(protocol(json!({}), old), protocol(json!({}), new), &consumer());
    assert!(findings.iter().any(|finding| finding.writer.is_some()), "a strict reader breaks: {findings:?}");
    findings.iter().any(|finding| finding.level < Level::Lossy)
}

#[test]
fn a_generated_reader_survives_what_it_does_not_know_and_nothing_else() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "number"}));
    let tagged = |tags: &[&str], n: &Value| closed(json!({"type": {"enum": tags}, "n": n}));
    let keyed = |key: &str, payload: &Value| closed(json!({key: payload}));
    let union = |variants: &[Value]| json!({"oneOf": variants});
    let values = json!({"enum": ["a", "b"]});
    let by_tag = union(&[tagged(&["a", "alias"], &text), tagged(&["b"], &number)]);
    let by_key = union(&[values.clone(), keyed("k", &text)]);
    let by_shared_tag = union(&[tagged(&["a", "b"], &text), tagged(&["a", "c"], &number)]);

    for (old, new, breaks) in [
        (&values, json!({"enum": ["a", "b", "c"]}), false),
        (&values, text.clone(), false),
        (&values, json!({"enum": ["a", "b", "c", 1]}), true),
        (&values, json!({"enum": ["a", "b", null]}), true),
        (&by_tag, union(&[by_tag.clone(), tagged(&["c"], &text)]), false),
        (&by_tag, union(&[tagged(&["a", "alias"], &text), tagged(&["b"], &text)]), true),
        (&by_tag, union(&[by_tag.clone(), keyed("c", &text)]), true),
        (&by_shared_tag, union(&[tagged(&["a", "b", "c"], &text), tagged(&["a", "c"], &number)]), true),
        (&by_key, union(&[values.clone(), keyed("k", &text), keyed("l", &number)]), false),
        (&by_key, union(&[values.clone(), keyed("k", &number)]), true),
        (&by_key, json!({"enum": ["a", "b", "k"]}), true),
        (&closed(json!({"a": text, "b": text})), closed(json!({"a": text, "b": text, "c": text})), false),
        (&closed(json!({"a": text, "b": text})), closed(json!({"a": text, "c": text})), true),
    ] {
        assert_eq!(breaks_a_generated_reader(old.clone(), new.clone()), breaks, "{old} to {new}");
    }
}

#[test]
fn the_checker_agrees_with_the_table_of_cases() {
    let mut cases = lenient::table();
    cases.iter_mut().for_each(|case| case.refuses.append(&mut case.varies));
    lenient::check(&cases, |values| {
        values
            .iter()
            .map(|(case, value)| lenient::accepts(&case.contract.lenient(), &case.type_name, value))
            .collect()
    });
}

#[test]
fn only_the_lenient_side_is_excused() {
    let both_ways =
        |values: &[&str]| protocol(json!({"$ref": "#/definitions/Plan"}), json!({"enum": values}));
    let options = Options { lenient: vec![Side::Client], ..Options::default() };
    let findings = compare(both_ways(&["a", "b"]), both_ways(&["a", "b", "c"]), &options);
    let failing: Vec<_> = findings.iter().filter(|f| f.level == Level::Break).map(|f| &f.message).collect();
    assert_eq!(failing, ["`Plan` gained the value \"c\": an old server refuses this from a new client"]);
}

#[test]
fn a_consumer_hears_of_a_member_that_it_no_longer_gets() {
    let plan = |members| protocol(json!({}), json!({"type": "object", "properties": members}));
    let [finding] = &compare(plan(json!({"a": {}})), plan(json!({})), &consumer())[..] else { panic!() };
    assert_eq!(finding.message, "`a` in `Plan` was removed: an old client never gets it from a new server");
    assert_eq!(finding.help.as_deref(), Some("do not count on receiving it"));
}

#[test]
fn a_typescript_client_may_leave_out_what_rust_always_writes() {
    let required = json!({"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]});
    let defaulted = json!({"type": "object", "properties": {"a": {"type": "string"}}, "x-writes": required});
    let [defaulted, required] = [defaulted, required].map(|both| protocol(both.clone(), both));
    let judged = |old: &Value, new: &Value, has_client: bool| {
        let generated_clients = Vec::from_iter(has_client.then_some("TypeScript"));
        outline(&compare(old.clone(), new.clone(), &Options { generated_clients, ..Options::default() }))
    };
    assert_eq!(judged(&defaulted, &required, false), [""; 0]);
    assert_eq!(judged(&defaulted, &required, true), ["member-made-required Query/a old"]);
    assert_eq!(judged(&required, &defaulted, true), [""; 0]);
}

#[test]
fn a_plain_schema_has_a_lenient_reader_too() {
    let old = closed(json!({"k": {"enum": ["a"]}}));
    let mut new = closed(json!({"k": {"enum": ["a", "b"]}}));
    new["properties"]["n"] = json!({"type": "string"});
    let findings = compare(old, new, &consumer());
    assert_eq!(outline(&findings), ["enum-value-added Root/k new", "unknown-member-denied Root/n new"]);
    assert!(findings.iter().all(|finding| finding.level == Level::Note));
}

#[test]
fn a_named_tag_that_gains_a_value_is_not_excused_where_its_struct_stands_alone() {
    let version = |kinds: &[&str], other: &str| {
        let either = json!({"oneOf": [reference("Text"), closed(json!({"type": {"const": "image"}}))]});
        let mut source =
            protocol(either, closed(json!({"text": reference("Text"), "other": {"type": other}})));
        source["definitions"]["Text"] = closed(json!({"type": reference("Kind")}));
        source["definitions"]["Kind"] = json!({"enum": kinds});
        source
    };
    // A second break in the same message must not hide it.
    for other in ["integer", "number"] {
        let findings = compare(version(&["text"], "integer"), version(&["text", "html"], other), &consumer());
        let added = findings.iter().find(|finding| finding.rule == "enum-value-added").unwrap();
        assert_eq!(added.level, Level::Break, "{findings:#?}");
    }
}

#[test]
fn a_new_value_is_not_excused_in_variants_that_a_reader_may_confuse() {
    let version = |kinds: &[&str], other: &str| {
        let list = |item: Value| json!({"type": "array", "items": item});
        let lists =
            json!({"anyOf": [list(json!({"type": "integer"})), list(json!({"$ref": "#/definitions/Kind"}))]});
        let mut source = protocol(json!({}), closed(json!({"lists": lists, "other": {"type": other}})));
        source["definitions"]["Kind"] = json!({"enum": kinds});
        source
    };
    let findings = compare(version(&["a"], "integer"), version(&["a", "b"], "number"), &consumer());
    assert_eq!(outline(&findings), ["enum-value-added Kind new", "type-changed Plan/other new"]);
    assert!(findings.iter().all(|finding| finding.level == Level::Break));
}
