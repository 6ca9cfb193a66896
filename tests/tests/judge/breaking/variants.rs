//! Values that fall from their own variant into another.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::Level;
use wiredrift_tests::schemas::object;

use crate::compare;

/// Each failing finding as `writer: change`. The other version must take the example of each loss.
#[track_caller]
fn check(old: &Value, new: &Value, expected: &[&str]) {
    let mut findings = compare(old, new);
    findings.retain(|finding| finding.level <= Level::Lossy);
    let line = |finding: &wiredrift::Finding| {
        for mut schema in [old.clone(), new.clone()].into_iter().filter(|_| finding.level == Level::Lossy) {
            if let Some(root) = schema.get("root").cloned() {
                schema["allOf"] = json!([root]);
            }
            assert!(jsonschema::is_valid(&schema, finding.example.as_ref().unwrap()), "{finding:?}");
        }
        format!("{}: {}", finding.writer.unwrap(), finding.message.rsplit_once(": ").unwrap().0)
    };
    assert_eq!(findings.iter().map(line).collect::<Vec<_>>(), expected);
}

fn of(name: &str) -> Value {
    json!({"type": name})
}

fn call(method: &str, kind: &str) -> Value {
    object(json!({"method": {"const": method}, "params": object(json!({"n": of(kind)}))}))
}

fn with_catch_all(mut variants: Vec<Value>) -> Value {
    variants.push(object(json!({"method": of("string")})));
    json!({"anyOf": variants})
}

fn titled(title: &str, mut schema: Value) -> Value {
    schema["title"] = title.into();
    schema
}

/// The contract file of a crate with the stored type `E`.
fn rust(definition: Value) -> Value {
    json!({
        "wiredrift": 2,
        "conventions": {"firstVariantWins": true},
        "root": {"$ref": "#/definitions/E"},
        "definitions": {"E": definition},
    })
}

fn untagged(variants: &[&Value]) -> Value {
    rust(json!({"anyOf": variants}))
}

#[test]
fn a_changed_variant_that_fits_only_the_catch_all_is_lost_at_any_depth() {
    let version = |kind| with_catch_all(vec![call("add", kind), call("sub", "null")]);
    let lost = "the variant `add` of `Root` changed at `params/n`, and is read as the catch-all";
    check(&version("integer"), &version("string"), &[&format!("old: {lost}"), &format!("new: {lost}")]);
    check(&version("integer"), &version("number"), &[&format!("new: {lost}")]);

    let nested = |kind| object(json!({"all": {"type": "array", "items": version(kind)}}));
    let lost =
        "old: the variant `add` of `all/*` in `Root` changed at `params/n`, and is read as the catch-all";
    check(&nested("number"), &nested("integer"), &[lost]);
}

#[test]
fn a_variant_is_lost_however_its_tag_is_spelt() {
    let tags = [
        json!({"const": 1}),
        json!({"const": true}),
        json!({"enum": ["a", "b"]}),
        json!({"type": "string", "pattern": "^a$"}),
    ];
    for (tag, is_nested) in tags.iter().map(|tag| (tag, false)).chain([(&json!({"const": "a"}), true)]) {
        let version = |kind| {
            let own = object(json!({"k": tag, "n": of(kind)}));
            let own =
                if is_nested { json!({"oneOf": [own, object(json!({"k": {"const": "z"}}))]}) } else { own };
            json!({"anyOf": [own, object(json!({"k": true}))]})
        };
        let findings = compare(&version("integer"), &version("string"));
        assert_eq!(Vec::from_iter(findings.iter().map(|finding| finding.rule)), ["variant-lost"; 2], "{tag}");
    }
}

#[test]
fn a_catch_all_is_for_new_variants_and_not_for_removed_ones() {
    let one = with_catch_all(vec![call("add", "null")]);
    let two = with_catch_all(vec![call("add", "null"), call("sub", "null")]);
    check(&one, &two, &[]);
    check(&two, &one, &["old: the variant `sub` of `Root` was removed, and is read as the catch-all"]);

    let open = |values: &[&str]| json!({"anyOf": [{"$ref": "#/$defs/Known"}, of("string")], "$defs": {"Known": {"enum": values}}});
    check(&open(&["a"]), &open(&["a", "b"]), &[]);
    let lost = "old: the variant `b` of `Known` was removed, and is read as the catch-all";
    check(&open(&["a", "b"]), &open(&["a"]), &[lost]);
}

#[test]
fn a_fallback_beside_a_named_union_takes_its_new_variants() {
    let version = |calls: Value| json!({"anyOf": [{"$ref": "#/$defs/Known"}, true], "$defs": {"Known": {"oneOf": calls}}});
    let old = version(json!([call("add", "integer"), call("sub", "null")]));
    check(&old, &version(json!([call("add", "integer"), call("sub", "null"), call("mul", "null")])), &[]);
    let lost = "new: the variant `add` of `Known` changed at `params/n`, and is read as the catch-all";
    check(&old, &version(json!([call("add", "number"), call("sub", "null")])), &[lost]);
}

#[test]
fn branches_with_no_identity_lose_nothing() {
    let version = |kind| json!({"anyOf": [object(json!({"n": of(kind)})), true]});
    check(&version("integer"), &version("string"), &[]);
}

#[test]
fn serde_takes_the_first_variant_that_fits() {
    let get = titled("Get", object(json!({"id": of("string")})));
    let put = titled("Put", object(json!({"id": of("string"), "text": of("string")})));
    let count = titled("Count", of("integer"));
    let captured = "old: the variant `Put` of `E` is read as the variant `Get`, which is tried first";
    let old = untagged(&[&put, &get, &count]);
    check(&old, &untagged(&[&get, &put, &count]), &[captured]);
    check(&untagged(&[&put, &count]), &untagged(&[&count, &put]), &[]);
    check(&old, &untagged(&[&titled("Set", put.clone()), &get, &count]), &[]);
    let removed = "old: the variant `Put` of `E` was removed, and is read as the variant `Get`";
    let member = "old: `text` in the variant `Put` of `E` was removed";
    check(&old, &untagged(&[&get, &count]), &[removed, member]);

    // What a version gets wrong by itself is no change.
    let shadowed =
        |kind| untagged(&[&get, &put, &titled("Count", json!({"type": "integer", "description": kind}))]);
    check(&shadowed("a"), &shadowed("b"), &[]);

    // A file of version 1 does not say that order counts.
    let mut released = old.clone();
    released["wiredrift"] = 1.into();
    check(&released, &untagged(&[&get, &put, &count]), &[]);
}

#[test]
fn no_integer_captures_a_float() {
    let [whole, real] =
        [("Whole", "integer"), ("Real", "number")].map(|(title, kind)| titled(title, of(kind)));
    let captured = "old: the variant `Whole` of `E` is read as the variant `Real`, which is tried first";
    check(&untagged(&[&whole, &real]), &untagged(&[&real, &whole]), &[captured]);
}

#[test]
fn a_flattened_option_that_no_longer_fits_is_read_as_none() {
    let version = |content: Value| {
        let mut outer = object(json!({"id": of("string")}));
        outer["anyOf"] = json!([content, of("object")]);
        rust(outer)
    };
    let point = |kind| object(json!({"x": of(kind), "y": of("integer")}));
    check(
        &version(point("number")),
        &version(point("integer")),
        &["old: `E` changed at `x`, and is read as absent"],
    );
    let lost = "old: the variant `add` of `E` changed at `params/n`, and is read as absent";
    check(&version(call("add", "number")), &version(call("add", "integer")), &[lost]);
}

#[test]
fn a_new_named_variant_is_not_taken_for_a_change_of_one_that_stays() {
    let with = |names: &[&str]| {
        let record = |member: &str| json!({"type": "object", "required": ["range", member]});
        let variants = Vec::from_iter(names.iter().map(|name| json!({"$ref": format!("#/$defs/{name}")})));
        json!({"title": "Edit", "anyOf": variants, "$defs": {"A": record("a"), "B": record("b"), "C": record("c")}})
    };
    let findings = crate::compare(&with(&["A", "B"]), &with(&["A", "B", "C"]));
    assert_eq!(crate::outline(&findings), ["variant-added Edit new"]);
}

#[test]
fn variants_that_differ_only_in_what_they_require_pair_by_that() {
    let with = |last: serde_json::Value| {
        let properties = json!({"a": {"type": "string"}, "b": {"type": "string"}, "c": {"type": last}});
        let variant = |name| json!({"type": "object", "properties": properties, "required": [name]});
        json!({"title": "Filter", "anyOf": [variant("a"), variant("b")]})
    };
    let findings = crate::compare(&with(json!("string")), &with(json!(["string", "null"])));
    assert_eq!(crate::outline(&findings), ["null-added Filter/c new"]);
}
