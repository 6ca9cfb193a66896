//! What readers normalise.

use serde_json::{Value, json};
use wiredrift::internals::contract::{Form, Shape, TypeName};
use wiredrift::internals::emit::schema;
use wiredrift::internals::read;
use wiredrift_tests::random::Random;
use wiredrift_tests::schemas::reference;

fn root(source: Value) -> Shape {
    let contract = read::from_value(&source).unwrap();
    contract.types[contract.root.as_ref().unwrap()].shape.clone()
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let clean = "{\n  \"description\": \"Café\",\n  \"type\": \"string\"\n}\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [format!("\u{feff}{clean}\n\n").into_bytes(), clean.replace('\n', "\r\n").into_bytes(), utf16]
    {
        assert_eq!(read::from_slice(&bytes).unwrap(), read::from_slice(clean.as_bytes()).unwrap());
    }
    let error = read::from_slice(b"{\n\"title\": \"Caf\xe9\"}").unwrap_err().to_string();
    assert!(error.contains("not valid UTF-8") && error.contains("line 2"), "{error}");
}

#[test]
fn documented_values_are_one_enum() {
    let shape =
        root(json!({"oneOf": [{"enum": ["a"], "description": "First."}, {"type": "string", "const": "b"}]}));
    let Shape::Enum(choices) = shape else { panic!("{shape:?}") };
    let listed: Vec<_> =
        choices.iter().map(|choice| (choice.value.as_str(), choice.about.docs.as_deref())).collect();
    assert_eq!(listed, [(Some("a"), Some("First.")), (Some("b"), None)]);
}

#[test]
fn members_beside_a_union_leave_it_its_tag() {
    let variant =
        |tag| json!({"type": "object", "properties": {"kind": {"const": tag}}, "required": ["kind"]});
    let shape =
        root(json!({"properties": {"id": {"type": "string"}}, "oneOf": [variant("a"), variant("b")]}));
    let Shape::All(parts) = &shape else { panic!("{shape:?}") };
    let [Shape::Object(shared), Shape::Union(union)] = &parts[..] else { panic!("{shape:?}") };
    assert_eq!((shared.members.len(), union.tag.as_deref(), union.exclusive), (1, Some("kind"), false));
}

#[test]
fn a_group_of_definitions_is_a_namespace() {
    let source = json!({"definitions": {"v2": {"T": {"type": "null"}}, "U": {"properties": {"T": {}}}}});
    let names: Vec<_> = read::from_value(&source).unwrap().types.keys().map(TypeName::to_string).collect();
    assert_eq!(names, ["Root", "U", "v2/T"]);
}

#[test]
fn a_namespace_with_the_name_of_a_result_is_no_result() {
    let request = json!({"properties": {"id": {}, "method": {"const": "ask"}}});
    let definitions = json!({"ClientRequest": {"oneOf": [request]}, "AskResponse": {"T": {}}});
    let contract = read::from_value(&json!({"definitions": definitions})).unwrap();
    assert_eq!(contract.methods[0].result, None);
}

#[test]
fn what_is_experimental_goes_with_the_types_that_only_it_needs() {
    let mut contract = read::from_value(&json!({
        "wiredrift": 1,
        "methods": [
            {"name": "stable", "sender": "client", "kind": "notification", "params": reference("Stable")},
            {"name": "beta", "sender": "client", "kind": "notification", "params": reference("Beta"), "experimental": true},
        ],
        "definitions": {
            "Stable": {"type": "object", "properties": {"beta": {"allOf": [reference("BetaPart")], "x-experimental": true}}},
            "Beta": true, "BetaPart": true,
        },
    }))
    .unwrap();
    contract.drop_experimental();
    let outputs = schema::files(&contract).unwrap().into_values().collect::<String>()
        + &schema::contract_file(&contract);
    assert!(outputs.contains("Stable") && !outputs.to_lowercase().contains("beta"));
}

#[test]
fn the_model_and_its_schema_accept_what_a_random_source_does() {
    let mut valid = 0;
    for seed in 0..400 {
        let mut random = Random::new(seed, false);
        let name = [random.define(), random.define(), random.define()][2].clone();
        let source =
            json!({"allOf": [{"$ref": format!("#/definitions/{name}")}], "definitions": random.definitions});
        let contract = read::from_value(&source).unwrap();
        let emitted = serde_json::from_str(&schema::files(&contract).unwrap()["Root.json"]).unwrap();
        let [source_judge, emitted_judge] =
            [&source, &emitted].map(|schema| jsonschema::draft7::new(schema).unwrap());
        let root = Shape::Ref(TypeName::root("Root"));
        for _ in 0..40 {
            let value = random.near(&source["definitions"][&name], 5);
            let verdicts = [&root, &contract.merged(contract.resolve(&root))]
                .map(|s| contract.accepts(s, Form::Read, &value));
            let expected = source_judge.is_valid(&value);
            assert_eq!(
                (verdicts, emitted_judge.is_valid(&value)),
                ([expected; 2], expected),
                "seed {seed}: {value}\n{source}"
            );
            valid += usize::from(expected);
        }
    }
    assert!(valid > 3000);
}

#[test]
fn a_whole_number_may_be_written_with_a_point() {
    let sources: [fn(Value) -> Value; 3] = [
        |code| {
            let errors = json!([{"code": code, "message": "gone"}]);
            json!({"openrpc": "1.3.2", "methods": [{"name": "a", "result": {"schema": true}, "errors": errors}]})
        },
        |code| {
            let errors = json!([{"code": code, "message": "gone"}]);
            json!({"wiredrift": 2, "methods": [{"name": "a", "sender": "client", "kind": "request", "errors": errors}]})
        },
        |value| {
            let values = json!([{"name": "A", "value": value}]);
            let result = json!({"kind": "integerLiteral", "value": value});
            json!({
                "structures": [], "notifications": [],
                "enumerations": [{"name": "E", "type": {"kind": "base", "name": "uinteger"}, "values": values}],
                "requests": [{"method": "a", "messageDirection": "both", "result": result}],
            })
        },
    ];
    for source in sources {
        let read = |number| read::from_value(&source(number)).unwrap();
        assert_eq!(read(json!(7.0)), read(json!(7)));
    }
}
