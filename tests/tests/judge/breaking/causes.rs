//! Each kind of change gets its rule, at its place.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::{compare, outline};

#[track_caller]
fn check(old: Value, new: Value, expected: &[&str]) {
    assert_eq!(outline(&compare(&old, &new)), expected);
}

fn object(members: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": members, "required": required})
}

fn tagged(tag: &str, mut members: Value) -> Value {
    members["type"] = json!({"const": tag});
    let required: Vec<_> = members.as_object().unwrap().keys().map(String::as_str).collect();
    object(members.clone(), &required)
}

fn of(name: &str) -> Value {
    json!({"type": name})
}

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

fn with(mut schema: Value, keyword: &str, value: Value) -> Value {
    schema[keyword] = value;
    schema
}

#[test]
fn members_added_removed_and_required() {
    let member = |required: &[&str]| object(json!({"a": of("string")}), required);
    check(of("object"), member(&[]), &["member-added Root/a"]);
    check(member(&[]), of("object"), &["member-removed Root/a old"]);
    check(of("object"), member(&["a"]), &["required-member-added Root/a old"]);
    check(member(&["a"]), of("object"), &["required-member-removed Root/a new"]);
    check(member(&[]), member(&["a"]), &["member-made-required Root/a old"]);
    check(member(&["a"]), member(&[]), &["member-made-optional Root/a new"]);
    let closed = |schema| with(schema, "additionalProperties", false.into());
    check(closed(of("object")), closed(member(&[])), &["unknown-member-denied Root/a new"]);
}

#[test]
fn a_member_that_takes_another_recursive_type_is_one_cause() {
    let tree = |name, leaf| object(json!({"leaf": of(leaf), "next": to(name)}), &["leaf"]);
    let types = json!({"Whole": tree("Whole", "integer"), "Real": tree("Real", "number")});
    let holding = |name| {
        with(object(json!({"a": to(name), "b": to("Real"), "c": to("Whole")}), &[]), "$defs", types.clone())
    };
    check(holding("Whole"), holding("Real"), &["type-changed Root/a/leaf new"]);
}

#[test]
fn every_cause_is_found_and_each_example_has_only_its_own() {
    let old = object(json!({"a": of("string"), "b": {"enum": ["x"]}, "c": of("integer")}), &["a", "b", "c"]);
    let new = json!({"a": {"type": ["string", "null"]}, "b": {"enum": ["x", "y"]}, "c": of("number")});
    let findings = compare(&old, &object(new, &["a", "b", "c"]));
    assert_eq!(
        outline(&findings),
        ["null-added Root/a new", "enum-value-added Root/b new", "type-changed Root/c new"]
    );
    let examples: Vec<_> = findings.into_iter().filter_map(|finding| finding.example).collect();
    let expected =
        json!([{"a": null, "b": "x", "c": 0}, {"a": "x", "b": "y", "c": 0}, {"a": "x", "b": "x", "c": 0.5}]);
    assert_eq!(Value::from(examples), expected);
}

#[test]
fn renaming_inlining_and_reordering_are_safe_on_the_wire() {
    let (a, b) = (tagged("a", json!({"n": of("integer")})), tagged("b", json!({})));
    let named =
        |name| with(object(json!({"v": to(name)}), &["v"]), "$defs", json!({name: {"oneOf": [a, b]}}));
    check(named("Old"), named("New"), &["type-renamed Old"]);
    check(named("Old"), object(json!({"v": {"oneOf": [b, a]}}), &["v"]), &["type-removed Old"]);
}

#[test]
fn a_change_inside_a_union_or_a_map_breaks() {
    let union = |n| json!({"oneOf": [tagged("a", json!({})), tagged("b", json!({"n": of(n)}))]});
    check(union("string"), union("integer"), &["type-changed Root/n old", "type-changed Root/n new"]);
    let map = |values| json!({"type": "object", "additionalProperties": of(values)});
    check(map("string"), map("integer"), &["type-changed Root/* old", "type-changed Root/* new"]);
}

#[test]
fn variants_added_and_removed() {
    let union =
        |tags: &[&str]| json!({"oneOf": Value::from_iter(tags.iter().map(|tag| tagged(tag, json!({}))))});
    check(union(&["a", "b"]), union(&["a", "c"]), &["variant-removed Root old", "variant-added Root new"]);
    check(union(&["a"]), union(&["a", "b"]), &["variant-added Root new"]);
}

#[test]
fn a_member_beside_a_union_is_one_cause() {
    let variants = json!([tagged("a", json!({})), tagged("b", json!({}))]);
    let schema =
        |required: &[&str]| with(object(json!({"id": of("string")}), required), "oneOf", variants.clone());
    check(schema(&[]), schema(&["id"]), &["member-made-required Root/id old"]);
}

#[test]
fn a_member_that_only_some_variants_keep_is_made_optional() {
    let image =
        |source: &str| object(json!({"size": of("integer"), source: of("string")}), &["size", source]);
    let either = json!({"anyOf": [image("url"), image("file")]});
    check(image("url"), either, &["member-made-optional Root/url new", "member-added Root/file"]);
}

#[test]
fn a_shared_type_is_blamed_once_under_its_own_name() {
    let schema = |values: Value| {
        let users = object(json!({"a": to("Plan"), "b": {"type": "array", "items": to("Plan")}}), &[]);
        with(users, "$defs", json!({"Plan": {"enum": values}}))
    };
    check(schema(json!(["free"])), schema(json!(["free", "edu"])), &["enum-value-added Plan new"]);
}

#[test]
fn a_recursive_type_gets_an_answer() {
    let tree = |label| {
        let node =
            object(json!({"label": of(label), "kids": {"type": "array", "items": to("Tree")}}), &["label"]);
        with(to("Tree"), "$defs", json!({"Tree": node}))
    };
    check(tree("integer"), tree("number"), &["type-changed Tree/label new"]);
}

#[test]
fn constraints_are_compared_by_meaning() {
    let text = |pattern| json!({"type": "string", "pattern": pattern});
    check(text("^[0-9]+$"), text(r"^\d\d*$"), &[]);
    check(text("^[a-z]+$"), text("^[a-z0-9]+$"), &["constraint-loosened Root new"]);
    check(text("^(?!a)"), of("string"), &["constraint-loosened Root new"]);
    let integer = |keyword, n: Value| with(of("integer"), keyword, n);
    check(integer("minimum", 1.into()), integer("exclusiveMinimum", 0.5.into()), &[]);
    check(
        integer("multipleOf", 2.into()),
        integer("multipleOf", 6.into()),
        &["constraint-tightened Root old"],
    );
    check(integer("format", "int64".into()), of("integer"), &["constraint-loosened Root new"]);
    let set =
        |most: u8| json!({"type": "array", "items": of("boolean"), "uniqueItems": true, "maxItems": most});
    check(set(2), set(5), &[]);
    check(set(1), set(5), &["constraint-loosened Root new"]);
}

#[test]
fn a_keyword_that_is_not_understood_is_unknown_only_where_it_matters() {
    let schema = |most: u8, other| {
        let list = json!({"type": "array", "contains": of("string"), "maxContains": most});
        object(json!({"list": list, "other": of(other)}), &[])
    };
    check(schema(1, "integer"), schema(1, "number"), &["type-changed Root/other new"]);
    let findings = compare(&schema(1, "integer"), &schema(2, "integer"));
    assert_eq!(outline(&findings), ["undecided Root/list old", "undecided Root/list new"]);
    assert!(findings[0].message.contains("maxContains"));
}

#[test]
fn branches_that_look_alike_pair_by_what_they_contain() {
    let list =
        |name: &str, member: Value| json!({"type": "array", "items": object(json!({name: member}), &[name])});
    let version = |least: u8| json!({"anyOf": [list("a", of("string")), list("b", with(of("array"), "minItems", least.into()))]});
    check(version(0), version(1), &["constraint-tightened Root/*/b old"]);
}

#[test]
fn a_value_that_fits_several_branches_of_a_one_of_is_one_cause() {
    let version = |keyword| with(of("number"), keyword, json!([{"maximum": 50}, {"multipleOf": 4}]));
    let [finding] = &compare(&version("anyOf"), &version("oneOf"))[..] else {
        panic!("expected one finding")
    };
    assert!(finding.message.starts_with("`Root` must now fit exactly one branch"), "{finding:?}");
    check(version("oneOf"), version("anyOf"), &["constraint-loosened Root new"]);
}

#[test]
fn another_format_is_a_note() {
    let version = |format: &str| object(json!({"at": {"type": ["string", "null"], "format": format}}), &[]);
    check(version("date"), version("date-time"), &["format-changed Root/at"]);
    check(of("string"), with(of("string"), "format", "uuid".into()), &["format-changed Root"]);
}

#[test]
fn a_type_is_renamed_only_if_one_new_type_took_all_its_places() {
    let source = |members: Value, names: &[&str]| {
        let to = |name: &Value| json!({"$ref": format!("#/$defs/{}", name.as_str().unwrap())});
        let members = members.as_object().unwrap().iter().map(|(member, name)| (member.clone(), to(name)));
        let types = names.iter().map(|name| (*name, json!({"type": "string"})));
        json!({"type": "object", "properties": Value::from_iter(members), "$defs": Value::from_iter(types)})
    };
    let old = source(json!({"a": "Old", "b": "Old", "c": "Kept"}), &["Old", "Kept"]);
    let renamed = source(json!({"a": "New", "b": "New", "c": "Kept"}), &["New", "Other", "Kept"]);
    let messages: Vec<_> =
        crate::compare(&old, &renamed).into_iter().map(|finding| finding.message).collect();
    assert_eq!(messages, ["the type `Old` is now called `New`: code that imports it stops compiling"]);
    for (a, b) in [("New", "Other"), ("Kept", "Kept")] {
        let new = source(json!({"a": a, "b": b, "c": "Kept"}), &["New", "Other", "Kept"]);
        assert_eq!(crate::outline(&crate::compare(&old, &new)), ["type-removed Old"]);
    }
}

#[test]
fn a_finding_says_when_it_describes_one_of_several_variants() {
    let pair = |a, b| json!({"type": "array", "prefixItems": [a, b], "minItems": 2, "items": false});
    let size = |width: u32, height: u32| pair(json!({"const": width}), json!({"const": height}));
    let is_qualified = |new: Value| {
        let findings = compare(&pair(of("integer"), of("integer")), &new);
        let finding = findings.iter().find(|finding| finding.message.contains("must now be 720")).unwrap();
        finding.message.ends_with("(only the closest variant is described)")
    };
    assert!(is_qualified(json!({"anyOf": [size(720, 480), size(1280, 720)]})));
    assert!(!is_qualified(json!({"anyOf": [size(720, 480), of("null")]})));
    assert!(!is_qualified(size(720, 480)));
}
