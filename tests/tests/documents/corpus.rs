//! Both documents for real protocols, OpenRPC's own meta-schema, and the page that follows Codex.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::Value;
use wiredrift::read;
use wiredrift_tests::{corpus_sources, node, repository, shared};

use crate::checks::{faithful_openrpc, sound_markdown};
use crate::guide::{blocks, play};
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
    let sources = corpus_sources().into_iter().chain(bundled).map(|path| read::from_path(&path).unwrap());
    for contract in sources.chain([library(), hostile()]) {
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
        sound_markdown(&read::from_path(&path).unwrap());
    }
}

#[test]
fn following_codex_prints_what_the_manual_shows() {
    let folder = tempfile::tempdir().unwrap();
    symlink(shared("corpus/codex"), folder.path().join("releases")).unwrap();
    play("docs/foreign.md", folder.path());
}

#[test]
fn codex_exports_its_schema_as_the_manual_says() {
    let (page, folder) = (repository().join("docs/foreign.md"), tempfile::tempdir().unwrap());
    let page = std::fs::read_to_string(page).unwrap();
    let (_, commands) = blocks(&page).into_iter().find(|(language, _)| language == "sh").unwrap();
    let mut codex = Command::new(repository().join("tests/peers/with-codex"));
    assert!(codex.args(["sh", "-ec", &page[commands]]).current_dir(&folder).status().unwrap().success());

    let released = read::from_path(&shared("corpus/codex/0.177.4.json")).unwrap();
    for source in ["codex.json", "exported"] {
        assert!(read::from_path(&folder.path().join(source)).unwrap() == released, "{source}");
    }
}
