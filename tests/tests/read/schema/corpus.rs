use std::fs;

use serde_json::Value;
use wiredrift::internals::contract::{Channel, Form, Shape};
use wiredrift::internals::emit::schema;
use wiredrift::internals::read;
use wiredrift_tests::{corpus_sources, shared};

#[test]
fn every_source_reads_with_every_result_and_survives_its_contract_file() {
    for path in corpus_sources() {
        let contract = read::from_path(&path).unwrap();
        let lacking: &[&str] =
            if path.ends_with("0.177.4-flat.json") { &["fuzzyFileSearch", "initialize"] } else { &[] };
        let untyped = contract.methods.iter().filter(|m| m.channel.is_request() && m.result.is_none());
        assert_eq!(untyped.map(|m| &m.name).collect::<Vec<_>>(), lacking, "{}", path.display());
        assert_eq!(contract.first_opaque(), None);

        let again = read::from_slice(schema::contract_file(&contract).as_bytes()).unwrap();
        assert!(contract.methods == again.methods && contract.conventions == again.conventions);
        for (name, definition) in &contract.types {
            pretty_assertions::assert_eq!(definition, &again.types[name], "{name} in {}", path.display());
        }
    }
}

#[test]
fn a_release_with_dangling_references_is_refused_with_all_four_named() {
    let error = read::from_path(&shared("corpus/codex/0.105.0.json")).unwrap_err();
    assert_eq!(error.message.matches("first at").count(), 4, "{error}");
}

#[test]
fn results_follow_each_protocols_own_rules() {
    let result = |source: &str, channel, method| {
        let contract = read::from_path(&shared(source)).unwrap();
        match &contract.method(channel, method).unwrap().result {
            Some(Shape::Ref(name)) => name.to_string(),
            other => panic!("{other:?}"),
        }
    };
    let (client, server) = (Channel::ClientRequest, Channel::ServerRequest);
    assert_eq!(result("corpus/codex/0.177.4.json", client, "thread/start"), "v2/ThreadStartResponse");
    assert_eq!(result("corpus/codex/0.177.4.json", client, "config/batchWrite"), "v2/ConfigWriteResponse");
    assert_eq!(result("corpus/mcp/2025-11-25", server, "ping"), "EmptyResult");
    assert_eq!(result("corpus/mcp/2026-07-28", client, "tools/list"), "ListToolsResult");
    assert_eq!(result("corpus/acp/1.21.0", server, "fs/read_text_file"), "ReadTextFileResponse");
}

#[test]
fn the_model_and_its_schema_give_no_wrong_verdict_on_the_json_schema_test_suite() {
    let drafts = [
        ("draft7", "http://json-schema.org/draft-07/schema#", 99),
        ("draft2020-12", "https://json-schema.org/draft/2020-12/schema", 88),
    ];
    for (folder, uri, least_percent) in drafts {
        let (mut handled, mut total, mut wrong) = (0, 0, Vec::new());
        for file in fs::read_dir(shared("corpus/json-schema-test-suite").join(folder)).unwrap() {
            let groups: Vec<Value> =
                serde_json::from_slice(&fs::read(file.unwrap().path()).unwrap()).unwrap();
            for mut group in groups {
                if let Some(keywords) = group["schema"].as_object_mut() {
                    keywords.entry("$schema").or_insert(uri.into());
                }
                let cases = group["tests"].as_array().unwrap();
                total += cases.len();
                let Ok(contract) = read::from_value(&group["schema"]) else { continue };
                let Ok(files) = schema::files(&contract) else { continue };
                let emitted = serde_json::from_str(&files[schema::BUNDLE]).unwrap();
                let judge = jsonschema::options().should_validate_formats(false).build(&emitted).unwrap();
                let root = Shape::Ref(contract.root.clone().unwrap());
                handled += cases.len();
                for case in cases {
                    let verdicts = [
                        contract.accepts(&root, Form::Published, &case["data"]),
                        judge.is_valid(&case["data"]),
                    ];
                    if verdicts != [case["valid"] == true; 2] {
                        wrong.push(format!("{}: {} {verdicts:?}", group["description"], case["description"]));
                    }
                }
            }
        }
        println!("{folder}: {handled} of {total} handled");
        assert_eq!(wrong, [""; 0]);
        assert!(handled * 100 >= total * least_percent);
    }
}
