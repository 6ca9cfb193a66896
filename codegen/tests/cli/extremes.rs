//! Sources that are huge in one dimension, or whose parts are shared. A fault here shows as a run with no end.

use serde_json::{Map, Value, json};

use crate::project::{Project, shop};

const EVERY_OUTPUT: &str = "--schema s --typescript t --rust r --python p --markdown m.md --openrpc o.json";

fn reference(name: impl ToString) -> Value {
    json!({"$ref": format!("#/definitions/{}", name.to_string())})
}

fn object(members: Value) -> Value {
    let required = Vec::from_iter(members.as_object().unwrap().keys().cloned());
    json!({"type": "object", "properties": members, "required": required})
}

fn tagged(tag: Value) -> Value {
    object(json!({"tag": tag}))
}

fn nested(depth: usize, around: impl Fn(Value) -> Value) -> Value {
    (0..depth).fold(json!({"type": "string"}), |inner, _| around(inner))
}

/// `root` over the types `T0` to `T{depth}`, each of which is made of the next.
fn layered(mut root: Value, depth: usize, layer: impl Fn(Value) -> Value) -> Value {
    let layers = (0..depth).map(|level| (format!("T{level}"), layer(reference(format!("T{}", level + 1)))));
    root["definitions"] = layers.chain([(format!("T{depth}"), json!({"minimum": 1}))]).collect();
    root
}

fn with_source(source: Value) -> Project {
    let project = Project::empty();
    project.write("source.json", source);
    project
}

/// How many bytes the source makes.
fn generated(source: Value, outputs: &str) -> usize {
    let project = with_source(source);
    project.run(&format!("generate source.json {outputs}")).exits(0);
    project.tree().values().map(String::len).sum()
}

#[test]
fn nested_parts_that_would_be_copied_twice_at_each_level_stay_small() {
    let sources = [
        nested(40, |inner| json!({"type": "object", "required": ["a", "b"], "additionalProperties": inner})),
        nested(30, |inner| {
            let map = json!({"type": "object", "additionalProperties": inner});
            json!({"allOf": [map, object(json!({"a": true, "b": true}))]})
        }),
        nested(
            30,
            |inner| json!({"allOf": [{"type": "array", "items": inner}, {"type": "array", "items": [true, true]}]}),
        ),
        nested(25, |inner| {
            let shared = object(json!({"tag": {"enum": ["a", "b", "c"]}, "inner": inner}));
            json!({"oneOf": [shared, tagged(json!({"const": "d"}))]})
        }),
    ];
    for source in sources {
        assert!(generated(source, "--typescript t --rust r --python p") < 10 << 20);
    }
}

#[test]
fn types_that_many_ways_lead_to_are_looked_at_once() {
    let beside_tags =
        |other| json!({"anyOf": [tagged(json!({"const": "a"})), tagged(json!({"const": "b"})), other]});
    let mut any_other = tagged(json!({"type": "string"}));
    any_other["not"] = reference("T0");
    let sources = [
        layered(
            beside_tags(tagged(reference("T0"))),
            40,
            |next| json!({"allOf": [next, {"not": false}, {"not": {"const": 0}}, next]}),
        ),
        layered(beside_tags(any_other), 40, |next| json!({"anyOf": [next, next]})),
        layered(
            json!({"not": reference("T0")}),
            40,
            |next| json!({"anyOf": [next, {"not": next}, {"not": next}]}),
        ),
        layered(reference("T0"), 5, |next| json!({"minLength": 1, "anyOf": vec![next; 300]})),
    ];
    for source in sources {
        assert!(generated(source, "--typescript t") < 1 << 20);
    }
}

#[test]
fn many_parts_make_one_struct_and_many_numbers_one_enum() {
    let parts = (0..10_000).map(|n| json!({"type": "object", "properties": {format!("m{n}"): true}}));
    let numbers = Vec::from_iter((0..40_000).map(|n| n / 2));
    let project =
        with_source(object(json!({"parts": {"allOf": Vec::from_iter(parts)}, "numbers": {"enum": numbers}})));
    project.run("generate source.json --contract contract.json").exits(0);
    let contract: Value = serde_json::from_str(&project.read("contract.json")).unwrap();
    let members = &contract["definitions"]["Root"]["properties"];
    let names = members["parts"]["properties"].as_object().unwrap().keys().cloned();
    assert!(names.eq((0..10_000).map(|n| format!("m{n}"))));
    assert_eq!(members["numbers"]["enum"], Value::from_iter(0..20_000));
}

#[test]
fn thousands_of_names_that_want_one_identifier_each_get_their_own() {
    let signed = |n: u32| String::from_iter((0..14).map(|bit| if n >> bit & 1 == 0 { '-' } else { '_' }));
    let names = (0..10_000).map(|n| format!("a{}", signed(n)));
    let project = with_source(json!({"enum": Vec::from_iter(names)}));
    project.run("generate source.json --rust r").exits(0);
    let text = project.read("r/mod.rs");
    let variants: std::collections::BTreeSet<_> =
        text.lines().filter(|line| line.starts_with("    A")).collect();
    assert_eq!(variants.len(), 10_000);
}

#[test]
fn thousands_of_errors_that_differ_only_in_their_data_each_get_a_name() {
    let error = |n| json!({"code": 1, "message": "bad", "data": {"const": n / 2}});
    let method = |n| json!({"name": format!("m{n}"), "params": [], "result": {"name": "r", "schema": {}}, "errors": [error(n)]});
    let project =
        with_source(json!({"openrpc": "1.2.6", "methods": Vec::from_iter((0..10_000).map(method))}));
    project.run("generate source.json --contract c.json").exits(0);
    let contract: Value = project.read("c.json").parse().unwrap();
    let methods = contract["methods"].as_array().unwrap().iter();
    let names: std::collections::BTreeSet<_> =
        methods.map(|method| method["errors"][0].to_string()).collect();
    assert_eq!(names.len(), 5_000);
}

#[test]
fn thousands_of_references_in_an_all_of_are_one_struct() {
    let parts = (0..10_000).map(|n| (format!("P{n}"), object(json!({format!("m{n}"): {"type": "string"}}))));
    let references = Vec::from_iter((0..10_000).map(|n| reference(format!("P{n}"))));
    let project = with_source(json!({"allOf": references, "definitions": Map::from_iter(parts)}));
    project.run("generate source.json --rust r").exits(0);
    assert_eq!(project.read("r/mod.rs").matches("pub m9999:").count(), 2);
}

#[test]
fn a_hundred_nested_conditions_give_short_bindings() {
    for keyword in ["if", "then", "else"] {
        let nested = (0..100).fold(json!(true), |inner, n| {
            let mut outer =
                json!({"if": {"required": [format!("a{n}")]}, "then": {"required": [format!("b{n}")]}});
            outer[keyword] = inner;
            outer
        });
        let project = with_source(nested);
        project.run("generate source.json --rust r").exits(0);
        let text = project.read("r/mod.rs");
        assert!(text.contains("nested `if`s") && text.len() < 500_000, "{keyword}: {}", text.len());
    }
}

#[test]
fn a_pattern_that_is_not_understood_is_a_note() {
    let project = with_source(json!({"type": "string", "pattern": "(?R)"}));
    let output = project.run("generate source.json --schema s --typescript t --rust r").exits(0).stdout;
    assert!(output.contains("note[pattern-unchecked]: the pattern `(?R)` in `Root`"), "{output}");
}

#[test]
fn schema_files_that_would_repeat_too_much_are_refused() {
    let method = |n| json!({"name": format!("m{n}"), "sender": "client", "kind": "notification", "params": object(json!({"a": reference("Long")}))});
    let methods = Vec::from_iter((0..1000).map(method));
    let long = json!({"description": "x".repeat(200_000)});
    let project = with_source(json!({"wiredrift": 1, "methods": methods, "definitions": {"Long": long}}));
    project.run("generate source.json --schema s").refuses(&["128 MiB", "`contract`"]);
    project.run("generate source.json --contract contract.json").exits(0);
}

#[test]
fn a_pattern_past_the_limit_is_refused() {
    let project = with_source(json!({"pattern": "a|".repeat(20_000)}));
    project.run("generate source.json --schema s").refuses(&["32 KiB", "#/pattern"]);
}

#[test]
fn names_that_definitions_cannot_hold_still_read_back_from_every_document() {
    let names = [
        (None, "v1"),
        (Some("v1"), "items"),
        (Some("v1"), "Items"),
        (Some("v1"), "type"),
        (Some("v1"), "$ref"),
        (Some("v1"), "x-a"),
        (Some("ClientRequest"), "A"),
    ];
    let (mut schemas, mut methods) = (Map::new(), Vec::new());
    for (n, (namespace, name)) in names.into_iter().enumerate() {
        schemas.insert(format!("T{n}"), json!({"const": n, "x-namespace": namespace, "x-name": name}));
        let result = json!({"schema": {"$ref": format!("#/components/schemas/T{n}")}});
        methods.push(json!({"name": format!("m{n}"), "result": result}));
    }
    let project =
        with_source(json!({"openrpc": "1.3.2", "methods": methods, "components": {"schemas": schemas}}));
    project.run(&format!("generate source.json {EVERY_OUTPUT}")).exits(0);
    for document in ["s/protocol.schemas.json", "s/contract.json", "o.json"] {
        assert_eq!(project.verdicts(&format!("breaking {document} --against source.json"), 0), [""; 0]);
    }
    assert!(project.read("s/v1/Type.json").contains("\"title\": \"Type\""));
}

/// Whether an output was written. If so, each of its files can be read; if not, nothing is left.
fn reads_back(source: &Value, output: &str, limit: &str) -> bool {
    let project = with_source(source.clone());
    let run = project.run(&format!("generate source.json {output}"));
    if run.code != 0 {
        run.refuses(&["could not read this file back", limit]);
        assert_eq!(project.tree().len(), 2);
        return false;
    }
    for file in project.write("log", "").tree().keys().filter(|file| file.ends_with(".json")) {
        project.run(&format!("validate {file} log")).exits(0);
    }
    true
}

#[test]
fn what_is_generated_can_be_read_back_or_is_refused() {
    for output in ["--schema s", "--contract c.json", "--openrpc o.json"] {
        let lists = |depth| nested(depth, |inner| json!({"type": "array", "items": inner}));
        let written =
            Vec::from_iter((122..=126).map(|depth| reads_back(&lists(depth), output, "/Root/items")));
        assert!(written[0] && !written[4], "{output}");
    }
    // The bundle's root is one more reference.
    let aliases =
        |depth| layered(json!({"wiredrift": 1, "name": "Ids", "root": reference("T0")}), depth, |next| next);
    assert!(
        reads_back(&aliases(127), "--schema s", "") && reads_back(&aliases(128), "--contract c.json", "")
    );
    assert!(!reads_back(&aliases(128), "--schema s", "128 times"));
}

#[test]
fn a_file_that_indentation_makes_too_large_to_read_is_refused() {
    let default = (0..110).fold(json!(vec![0; 1_200_000]), |inner, _| Value::Array(vec![inner]));
    assert!(!reads_back(&object(json!({"a": {"default": default}})), "--contract c.json", "256 MiB"));
}

#[test]
fn a_type_that_holds_a_whole_frame_reads_back_from_every_document() {
    let mut source = shop();
    source["definitions"]["v2"]["Shipment"]["properties"]["cause"] = reference("ClientRequest");
    let project = with_source(source);
    project.run(&format!("generate source.json {EVERY_OUTPUT}")).exits(0);
    for document in ["s/protocol.schemas.json", "s/contract.json", "o.json"] {
        assert_eq!(
            project
                .verdicts(&format!("breaking source.json --against {document}"), 0)
                .iter()
                .find(|v| !v.starts_with("source")),
            None
        );
    }
}
