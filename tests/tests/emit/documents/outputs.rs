//! Both documents, for contracts that are small, hostile or random.

use serde_json::{Value, json};
use wiredrift::internals::contract::Contract;
use wiredrift::internals::emit::schema;
use wiredrift::internals::read;
use wiredrift_tests::random;
use wiredrift_tests::schemas::reference;

use crate::checks::{faithful_openrpc, sound_markdown};

/// Both senders, a name that both use, an untyped result, params of several kinds, and a type with two forms.
pub fn library() -> Contract {
    let method = |name, sender, kind| json!({"name": name, "sender": sender, "kind": kind});
    let with = |mut method: Value, key: &str, value| {
        method[key] = value;
        method
    };
    let lend = with(method("book/lend", "client", "request"), "params", reference("v2/Loan"));
    let lend = with(with(lend, "result", reference("v2/Book")), "description", json!("Lends a *book*."));
    let text = json!({"type": "string"});
    let tagged = |tag, member: &str| json!({"type": "object", "required": ["kind", member], "properties": {"kind": {"const": tag}, member: text}});
    let document = json!({
        "wiredrift": 1,
        "name": "Library",
        "methods": [
            lend,
            with(method("ping", "client", "request"), "result", json!({"type": "null"})),
            with(method("ping", "server", "request"), "deprecated", json!(true)),
            with(method("moved", "client", "notification"), "params", reference("Shelf")),
            with(method("notice", "server", "notification"), "params", reference("Notice")),
        ],
        "standalone": [reference("v2/Book")],
        "definitions": {
            "Notice": {"oneOf": [tagged("due", "date"), tagged("lost", "reason")]},
            "Shelf": {"type": "array", "prefixItems": [text, {"type": "integer"}], "items": false, "minItems": 1},
            "v2": {
                "Loan": {"type": "object", "required": ["isbn"], "properties": {
                    "days": {"type": "integer", "format": "uint8", "minimum": 1, "default": 14},
                    "isbn": {"type": "string", "pattern": "^[0-9]+$", "description": "With no hyphens."},
                    "notes": {"type": ["array", "null"], "items": text},
                }},
                "Book": {
                    "type": "object", "properties": {"title": text},
                    "x-writes": {"type": "object", "required": ["title"], "properties": {"title": {"type": ["string", "null"]}}},
                },
            },
        },
    });
    read::from_value(&document).unwrap()
}

/// Each name as a type, a namespace, a member, a value, a method and an error, with docs that try to escape.
pub fn hostile() -> Contract {
    let names = [
        "a",
        "A",
        "a-2",
        "<script>",
        "`",
        "a]: b",
        "](javascript:x)",
        "|",
        "../x",
        "a.b",
        "日本",
        "x\n# y",
        "\"><b>",
    ];
    let docs = "<img src=x onerror=y> ![i](https://example.com/i) [l](javascript:x) [Foo](crate::Foo)\n\n### h\n\n```json\n<!--";
    let (mut methods, mut definitions) = (Vec::new(), json!({}));
    for name in names {
        let members = json!({name: {"const": name, "description": docs}});
        let schema =
            json!({"type": "object", "description": docs, "required": [name], "properties": members});
        definitions[format!("{name}s")] = json!({name: schema});
        definitions[name] = schema;
        let params = reference(wiredrift::internals::read::reference_step(name));
        let errors = json!([
            {"name": name, "code": 1, "message": docs, "description": docs, "data": params},
            {"code": -1, "message": name, "data": {"type": "string"}, "dataValue": docs},
        ]);
        methods.push(json!({"name": name, "sender": "server", "kind": "request", "description": docs, "params": params, "errors": errors}));
    }
    let document = json!({"wiredrift": 1, "name": docs, "description": docs, "methods": methods, "definitions": definitions});
    read::from_value(&document).unwrap()
}

#[test]
fn the_reference_of_a_small_protocol() {
    insta::assert_snapshot!(sound_markdown(&library()));
}

#[test]
fn the_openrpc_document_of_a_small_protocol() {
    insta::assert_snapshot!(format!("{:#}", faithful_openrpc(&library())));
}

#[test]
fn errors_and_subscriptions_stand_in_every_document() {
    let bank = wiredrift_tests::bank();
    let page = sound_markdown(&bank);
    let lines = page.lines().filter(|line| line.starts_with("- ") || line.starts_with('#'));
    let shown = lines.skip_while(|line| !line.starts_with("## ")).take_while(|line| *line != "## Types");
    insta::assert_snapshot!(shown.collect::<Vec<_>>().join("\n"));

    let document = faithful_openrpc(&bank);
    assert_eq!(document["methods"][0]["errors"][0], json!({"$ref": "#/components/errors/NoAccount"}));
    assert_eq!(
        document["components"]["errors"]["NoAccount"],
        json!({"code": 404, "message": "no such account"})
    );

    let files = schema::files(&bank).unwrap();
    for text in [&files[schema::BUNDLE], &schema::contract_file(&bank)] {
        assert_eq!(read::from_slice(text.as_bytes()).unwrap().methods, bank.methods);
    }
    let data = jsonschema::validator_for(&files["OverdrawnData.json"].parse().unwrap()).unwrap();
    assert!(data.is_valid(&json!({"missing": 1})) && !data.is_valid(&json!({})));
}

#[test]
fn hostile_names_and_docs_stay_text() {
    sound_markdown(&hostile());
    faithful_openrpc(&hostile());
}

#[test]
fn the_bundled_protocols_read_back_and_have_valid_examples() {
    for file in ["schema/app-server/contract.json", "schema/sidecar/contract.json"] {
        let contract = read::from_path(&wiredrift_tests::repository().join(file)).unwrap();
        sound_markdown(&contract);
        faithful_openrpc(&contract);
    }
}

#[test]
fn random_schemas_read_back() {
    let mut checked = 0;
    for seed in 0..200 {
        let mut random = random::Random::new(seed, false);
        let name = (0..3).map(|_| random.define()).last().unwrap();
        let method = json!({"name": "m", "sender": "client", "kind": "request", "params": reference(&name)});
        let document = json!({"wiredrift": 1, "methods": [method], "definitions": random.definitions});
        let contract = read::from_value(&document).unwrap();
        if contract.first_opaque().is_none() {
            println!("seed {seed}");
            faithful_openrpc(&contract);
            checked += 1;
        }
    }
    assert!(checked > 100, "{checked}");
}
