//! Both documents for real protocols, and OpenRPC's own meta-schema.

use serde_json::Value;
use wiredrift_tests::{corpus_sources, node, read_corpus, repository};

use crate::checks::{faithful_openrpc, sound_markdown};
use crate::outputs::{hostile, library};

/// The meta-schema is draft-07 under another name, and refers to a second one, which goes inside it here.
fn meta_schema() -> jsonschema::Validator {
    let script = r#"
        import { openrpcDocument } from "@open-rpc/meta-schema";
        import { jsonSchema } from "@json-schema-tools/meta-schema";
        openrpcDocument.definitions.JSONSchema = jsonSchema;
        delete openrpcDocument.$schema;
        delete jsonSchema.$schema;
        console.log(JSON.stringify(openrpcDocument));
    "#;
    jsonschema::draft7::new(&node::run(&repository().join("tests/peers"), script).parse().unwrap()).unwrap()
}

#[test]
fn every_openrpc_document_is_valid_and_reads_back() {
    let meta_schema = meta_schema();
    let bundled = ["schema/app-server/contract.json", "schema/sidecar/contract.json"]
        .map(|file| repository().join(file));
    let sources = corpus_sources().into_iter().chain(bundled).map(|path| read_corpus(&path).unwrap());
    for contract in sources.chain([library(), hostile(), wiredrift_tests::bank()]) {
        if let Err(error) = meta_schema.validate(&faithful_openrpc(&contract)) {
            panic!("{}: invalid at {}", contract.name, error.instance_path());
        }
    }
    let mut spoiled = faithful_openrpc(&library());
    spoiled["methods"][0]["params"][0]["schema"]["type"] = Value::from("text");
    assert!(!meta_schema.is_valid(&spoiled));
}

#[test]
fn every_reference_is_sound() {
    for path in corpus_sources() {
        println!("{}", path.display());
        sound_markdown(&read_corpus(&path).unwrap());
    }
}
