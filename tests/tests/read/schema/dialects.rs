//! A keyword of a neighbouring dialect means what its author meant.

use serde_json::{Value, json};
use wiredrift::internals::contract::Form;
use wiredrift::internals::read;

/// Whether an OpenRPC result of this schema takes each of two values.
fn verdicts(schema: &Value, values: [Value; 2]) -> [bool; 2] {
    let method = json!({"name": "get", "result": {"name": "r", "schema": schema}});
    let schemas = json!({"Text": {"type": "string"}, "Maybe": {"type": "object", "nullable": true}});
    let document = json!({"openrpc": "1.3.2", "methods": [method], "components": {"schemas": schemas}});
    let contract = read::from_value(&document).unwrap();
    values
        .map(|value| contract.accepts(contract.methods[0].result.as_ref().unwrap(), Form::Published, &value))
}

#[test]
fn each_keyword_takes_one_value_and_refuses_another() {
    let [text, maybe] = ["Text", "Maybe"].map(|name| format!("#/components/schemas/{name}"));
    let cases = json!([
        [{"type": "string", "nullable": true}, null, 1],
        [{"type": "string", "x-nullable": true}, null, 1],
        [{"type": "string", "nullable": false}, "a", null],
        [{"enum": ["a"], "nullable": true}, null, "b"],
        [{"$ref": text, "nullable": true}, null, 1],
        [{"allOf": [{"$ref": text}], "nullable": true}, null, 1],
        [{"allOf": [{"$ref": maybe}], "required": ["a"]}, null, {}],
        [{"$ref": text, "maxLength": 1}, "a", "ab"],
        [{"prefixItems": [{"type": "string"}], "items": false}, ["a"], ["a", "b"]],
        [{"prefixItems": [true], "additionalItems": false}, [1], [1, 2]],
        [{"prefixItems": [true], "unevaluatedItems": false}, [1], [1, 2]],
        [{"dependentRequired": {"a": ["b"]}}, {"b": 1}, {"a": 1}],
        [{"dependentSchemas": {"a": false}}, {"b": 1}, {"a": 1}],
        [{"properties": {"a": true}, "unevaluatedProperties": false}, {"a": 1}, {"b": 1}],
        [{"contains": false, "minContains": 0, "maxItems": 1}, [1], [1, 2]],
        [{"extends": {"$ref": text}}, "a", 1],
        [{"divisibleBy": 2}, 4, 3],
        [{"disallow": ["integer", {"enum": ["a"]}]}, 1.5, 1],
        [{"disallow": "string"}, 1, "a"],
        [{"properties": {"a": {"type": "object", "required": true}}}, {"a": {}}, {}],
    ]);
    for case in cases.as_array().unwrap() {
        assert_eq!(verdicts(&case[0], [case[1].clone(), case[2].clone()]), [true, false], "{case}");
    }
}

#[test]
fn against_a_contract_file_of_the_first_release_those_keywords_are_ignored_as_it_did() {
    let members = json!({"nullable": {"$ref": "#/definitions/A", "maxLength": 1}, "b": {"type": "array", "prefixItems": [false]}});
    let source = json!({"type": "object", "nullable": true, "properties": members, "definitions": {"A": {"type": "string"}}});
    let members = json!({"nullable": {"$ref": "#/definitions/A"}, "b": {"type": "array"}});
    let types = json!({"A": {"type": "string"}, "Root": {"type": "object", "properties": members}});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source.to_string()).unwrap();
    let source = read::Source::at(file.path());
    let old = |version| {
        let root = json!({"$ref": "#/definitions/Root"});
        read::from_value(&json!({"wiredrift": version, "root": root, "definitions": types})).unwrap()
    };
    assert_eq!(source.read_like(&old(1)).unwrap().unwrap().types, old(1).types);
    assert_eq!(source.read_like(&old(2)).unwrap(), None);
}

#[test]
fn only_a_named_old_draft_ignores_what_is_beside_a_reference() {
    let mut source =
        json!({"$ref": "#/definitions/A", "maxLength": 1, "definitions": {"A": {"type": "string"}}});
    let takes_long = |source: &Value| {
        let contract = read::from_value(source).unwrap();
        contract.accepts(
            &contract.types[contract.root.as_ref().unwrap()].shape,
            Form::Published,
            &json!("ab"),
        )
    };
    assert!(!takes_long(&source));
    source["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    assert!(takes_long(&source));
}
