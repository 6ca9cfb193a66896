use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::contract::{Contract, Shape, TypeName};
use wiredrift::internals::values::Samples;
use wiredrift::internals::values::examples::Examples;
use wiredrift::internals::{emit, read};
use wiredrift_tests::random::Random;
use wiredrift_tests::schemas::object;
use wiredrift_tests::schemas::reference;

fn of_type(contract: &Contract, name: &str) -> Option<Value> {
    Examples::of(contract).of_type(&TypeName::root(name)).map(|example| example.to_value())
}

/// The example of a schema's root, which another validator has accepted.
fn example(schema: &Value) -> Value {
    let contract = read::from_value(schema).unwrap();
    let value = of_type(&contract, &contract.root.as_ref().unwrap().name).unwrap();
    let judge = jsonschema::options().should_validate_formats(true).build(schema).unwrap();
    assert!(judge.is_valid(&value), "{value}");
    value
}

#[test]
fn values_suit_their_names_and_constraints() {
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    let mut schema = object(json!({
        "id": text, "parentThreadId": text, "cwd": text, "avatarUrl": text, "displayName": text, "mimeType": text,
        "createdAt": integer, "updatedAtMs": integer, "port": integer, "enabled": {"type": "boolean"},
        "seen": {"type": "string", "format": "date-time"},
        "contact": {"type": "string", "format": "email"},
        "address": {"type": "string", "pattern": "^0x[0-9a-f]{8}$"},
        "code": {"type": "string", "pattern": "^[A-Z]{3}-\\d+$"},
        "pin": {"type": "string", "minLength": 5, "maxLength": 5},
        "limit": {"type": "integer", "minimum": 100, "multipleOf": 7},
        "ratio": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.2},
        "status": {"enum": ["failed", "running"]},
        "owner": {"type": ["string", "null"]},
        "error": {"type": ["string", "null"]},
        "tags": {"type": "array", "items": text, "minItems": 2, "uniqueItems": true},
        "env": {"type": "object", "additionalProperties": text},
        "homepage": reference("NonEmpty"),
    }));
    schema["title"] = "Thread".into();
    schema["properties"]["nickname"] = text;
    schema["definitions"] = json!({"NonEmpty": {"type": "string", "minLength": 1}});
    let expected = json!({
        "id": "thread-1", "parentThreadId": "thread-1", "cwd": "/home/user/project",
        "avatarUrl": "https://example.com/docs", "displayName": "Example thread", "mimeType": "text/plain",
        "createdAt": 1736933400, "updatedAtMs": 1736933400000u64, "port": 8080, "enabled": true,
        "seen": "2025-01-15T09:30:00Z", "contact": "user@example.com", "address": "0x1a2b3c4d", "code": "SAM-1234",
        "pin": "pin-p", "limit": 105, "ratio": 0.1, "status": "running", "owner": "owner", "error": null,
        "tags": ["tag", "tag2"], "env": {"key": "value"}, "homepage": "https://example.com/docs",
    });
    assert_eq!(example(&schema), expected);
}

#[test]
fn an_object_that_requires_nothing_shows_its_members_but_asks_for_no_next_page() {
    let text = json!({"type": "string"});
    let members = json!({"title": text, "nextCursor": text, "old": {"type": "string", "deprecated": true}});
    assert_eq!(
        example(&json!({"title": "Page", "type": "object", "properties": members})),
        json!({"title": "Example page"})
    );
}

#[test]
fn the_sources_own_values_come_first_if_they_are_valid() {
    let mut schema = object(json!({
        "a": {"type": "integer", "examples": ["wrong", 7], "default": 8},
        "b": {"type": "integer", "default": 8},
        "c": {"type": "integer", "default": "wrong"},
        "d": reference("City"),
        "e": {"type": "array", "items": {"type": "string", "example": "red"}},
        "f": {"type": "integer", "examples": [9007199254740993u64]},
        "g": reference("Level"),
    }));
    schema["properties"]["optional"] = json!({"type": "string", "examples": ["shown"]});
    schema["definitions"] =
        json!({"City": {"type": "string", "examples": ["Oslo"]}, "Level": {"enum": [1, 2], "default": 2}});
    let expected =
        json!({"a": 7, "b": 8, "c": 1, "d": "Oslo", "e": ["red"], "f": 1, "g": 2, "optional": "shown"});
    assert_eq!(example(&schema), expected);

    let stored = emit::schema::contract_file(&read::from_value(&schema).unwrap());
    assert_eq!(of_type(&read::from_slice(stored.as_bytes()).unwrap(), "Root"), Some(expected));
}

#[test]
fn example_pairings_give_params_and_results_and_survive_our_own_files() {
    let contract = read::from_value(&json!({
        "openrpc": "1.3.2", "info": {"title": "Math", "version": "1"},
        "methods": [{
            "name": "add", "paramStructure": "by-position",
            "params": [{"name": "a", "schema": {"type": "integer"}}, {"name": "b", "schema": {"type": "integer"}}],
            "result": {"name": "sum", "schema": {"type": "integer"}},
            "examples": [
                {"$ref": "#/nowhere"},
                {"name": "small", "params": [{"$ref": "#/components/examples/two"}, {"name": "x", "value": 3}],
                 "result": {"name": "five", "value": 5}},
            ],
        }],
        "components": {"examples": {"two": {"name": "two", "value": 2}}},
    }))
    .unwrap();
    let stored = [emit::schema::contract_file(&contract), emit::openrpc::file(&contract).unwrap()];
    for contract in stored.map(|text| read::from_slice(text.as_bytes()).unwrap()).iter().chain([&contract]) {
        assert_eq!(
            ["AddParams", "AddResult"].map(|name| of_type(contract, name).unwrap()),
            [json!([2, 3]), json!(5)]
        );
    }
}

#[test]
fn recursion_ends_and_a_list_has_an_item_wherever_it_can() {
    let list = |name| json!({"type": "array", "items": reference(name)});
    let mut file = object(json!({"size": {"type": "integer"}}));
    file["properties"]["parent"] = reference("Folder");
    let contract = read::from_value(&json!({"definitions": {
        "File": file,
        "Folder": object(json!({"files": list("File"), "folders": list("Folder")})),
        "Expr": {"anyOf": [reference("Sum"), {"type": "integer"}]},
        "Sum": object(json!({"left": reference("Expr"), "right": reference("Expr")})),
        "Endless": object(json!({"inner": reference("Endless")})),
        "Node": object(json!({"kids": {"type": "array", "items": {"allOf": [reference("Node"), {"required": ["n"]}]}}})),
    }}))
    .unwrap();
    assert_eq!(of_type(&contract, "Folder"), Some(json!({"files": [{"size": 1024}], "folders": []})));
    assert_eq!(of_type(&contract, "Sum"), Some(json!({"left": 1, "right": 1})));
    assert_eq!(of_type(&contract, "Endless"), None);
    assert_eq!(of_type(&contract, "Node").unwrap()["kids"].as_array().map(Vec::len), Some(1));
}

#[test]
fn types_that_share_types_do_not_explode() {
    let wrappers: [fn(Value) -> Value; 4] = [
        |inner| json!({"type": "array", "items": inner}),
        |inner| json!({"anyOf": [inner, {"type": "null"}]}),
        |inner| json!({"type": "object", "additionalProperties": inner}),
        |inner| json!({"type": "array", "items": {"allOf": [inner, {"required": ["a"]}]}}),
    ];
    for wrap in wrappers {
        let level = |n: usize| {
            (
                format!("T{n}"),
                object(
                    json!({"a": wrap(reference(format!("T{}", n - 1))), "b": wrap(reference(format!("T{}", n - 1)))}),
                ),
            )
        };
        let definitions: Value =
            (1..=60).map(level).chain([("T0".into(), json!({"type": "object"}))]).collect();
        let schema = json!({"allOf": [reference("T60")], "definitions": definitions});
        let text = example(&schema).to_string();
        assert!(text.len() < 5_000, "{} bytes for {}", text.len(), wrap(true.into()));
        let files = emit::typescript::files(&read::from_value(&schema).unwrap()).unwrap();
        assert!(
            files["examples.ts"].len() < 200_000,
            "{} for {}",
            files["examples.ts"].len(),
            wrap(true.into())
        );
    }
}

#[test]
fn a_type_whose_smallest_value_is_huge_has_no_example() {
    let level = |n: usize| {
        (
            format!("T{n}"),
            object(json!({"a": reference(format!("T{}", n - 1)), "b": reference(format!("T{}", n - 1))})),
        )
    };
    let mut definitions: Value = (1..=60).map(level).collect();
    definitions["T0"] = json!({"type": "null"});
    definitions["Long"] = json!({"type": "array", "minItems": 1u64 << 40});
    let contract = read::from_value(&json!({ "definitions": definitions })).unwrap();
    assert_eq!(["T3", "T60", "Long"].map(|name| of_type(&contract, name).is_some()), [true, false, false]);
}

#[test]
fn a_random_schema_has_a_valid_example_if_it_has_any_value() {
    let mut count = 0;
    for seed in 0..600 {
        let mut random = Random::new(seed, seed % 2 == 0);
        let root = reference(&[random.define(), random.define()][1]);
        let schema = json!({"allOf": [root], "definitions": random.definitions});
        let contract = read::from_value(&schema).unwrap();
        let root = contract.root.clone().unwrap();
        match of_type(&contract, &root.name) {
            Some(value) => {
                assert!(jsonschema::draft7::is_valid(&schema, &value), "seed {seed}: {value}\n{schema}");
                count += 1;
            }
            None => {
                assert_eq!(Samples::new(&contract).smallest(&Shape::Ref(root)), None, "seed {seed}: {schema}")
            }
        }
    }
    assert!(count > 400, "{count}");
}
