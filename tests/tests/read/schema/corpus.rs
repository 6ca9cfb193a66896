use std::fs;
use std::process::Command;

use serde_json::Value;
use wiredrift::internals::contract::{Channel, Form, Shape};
use wiredrift::internals::emit::schema;
use wiredrift::internals::read;
use wiredrift_tests::{corpus_sources, node, read_corpus, repository, shared};

#[test]
fn every_source_reads_with_every_result_and_survives_its_contract_file() {
    for path in corpus_sources() {
        let contract = read_corpus(&path).unwrap();
        let lacking: &[&str] =
            if path.ends_with("0.177.4-flat.json") { &["fuzzyFileSearch", "initialize"] } else { &[] };
        let untyped = contract.methods.iter().filter(|m| m.channel.is_request() && m.result.is_none());
        assert_eq!(untyped.map(|m| &m.name).collect::<Vec<_>>(), lacking, "{}", path.display());
        assert_eq!(contract.first_opaque(), None);

        let again = read::from_slice(schema::contract_file(&contract).as_bytes()).unwrap();
        assert!(contract.methods == again.methods && contract.conventions == again.conventions);
        for (name, definition) in &contract.types {
            let mut definition = definition.clone();
            // DAP has `allOf` of a type and of any object, which reads back as only that type.
            if let Shape::All(parts) = &definition.shape
                && let [any, only @ Shape::Ref(_)] = &parts[..]
                && *any == Shape::object([])
            {
                definition.shape = only.clone();
            }
            pretty_assertions::assert_eq!(&definition, &again.types[name], "{name} in {}", path.display());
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

/// `.ci/run` unpacks the suite there. Its remote documents become copies in the folder of their host.
#[test]
fn the_suites_remote_references_resolve_to_local_copies() {
    let suite = repository().join("target/json-schema-test-suite");
    let folder = tempfile::tempdir().unwrap();
    let copied =
        Command::new("cp").arg("-R").arg(suite.join("remotes")).arg(folder.path().join("localhost")).status();
    assert!(copied.unwrap().success());
    let mut total = 0;
    for (draft, uri) in [
        ("draft4", "http://json-schema.org/draft-04/schema#"),
        ("draft6", "http://json-schema.org/draft-06/schema#"),
        ("draft7", "http://json-schema.org/draft-07/schema#"),
        ("draft2019-09", "https://json-schema.org/draft/2019-09/schema"),
        ("draft2020-12", "https://json-schema.org/draft/2020-12/schema"),
    ] {
        let groups = fs::read(suite.join("tests").join(draft).join("refRemote.json")).unwrap();
        for mut group in serde_json::from_slice::<Vec<Value>>(&groups).unwrap() {
            group["schema"]["$schema"] = uri.into();
            let path = folder.path().join("source.json");
            fs::write(&path, group["schema"].to_string()).unwrap();
            let contract = read::from_path(&path).unwrap_or_else(|error| panic!("{draft} {group}: {error}"));
            let root = Shape::Ref(contract.root.clone().unwrap());
            for case in group["tests"].as_array().unwrap() {
                assert_eq!(
                    case["valid"],
                    contract.accepts(&root, Form::Published, &case["data"]),
                    "{draft} {group}"
                );
                total += 1;
            }
        }
    }
    assert_eq!(total, 125);
}

#[test]
fn a_conductor_is_the_client_of_an_acp_proxy() {
    let contract = read::from_path(&shared("corpus/acp-unstable/sdk-2.14.0-v1.json")).unwrap();
    let channels = |name| {
        Channel::ALL
            .into_iter()
            .filter(|channel| contract.method(*channel, name).is_some())
            .collect::<Vec<_>>()
    };
    assert_eq!(channels("proxy/initialize"), [Channel::ClientRequest]);
    assert_eq!(channels("proxy/successor"), Channel::ALL);
}

#[test]
fn starknets_documents_share_their_types_and_errors() {
    let path = shared("corpus/starknet/0.10.2/api/starknet_write_api.json");
    assert!(read::from_path(&path).unwrap_err().to_string().contains("--ref-base"));
    let contract = read_corpus(&path).unwrap();
    assert_eq!(contract.types.keys().filter(|name| name.name.ends_with("FELT")).count(), 1);
    for path in corpus_sources().iter().filter(|path| path.starts_with(shared("corpus/starknet"))) {
        let methods = read_corpus(path).unwrap().methods;
        assert!(methods.iter().all(|method| method.unread_errors.is_empty()), "{}", path.display());
    }
}

#[test]
fn real_sources_mean_the_same_as_yaml() {
    let script = r#"
        import { readFileSync, writeFileSync } from "node:fs";
        import { parseDocument, visit } from "yaml";
        for (const [from, to] of FILES) {
            const document = parseDocument(readFileSync(from, "utf8"), { intAsBigInt: true });
            visit(document, { Scalar(_, scalar) { delete scalar.type; } });
            writeFileSync(to, document.toString({ collectionStyle: "block" }));
        }
    "#;
    let folder = tempfile::tempdir().unwrap();
    let sources = ["codex/0.177.4.json", "acp/1.21.0/schema.json", "dap/1.71.0.json", "metamask/0.15.0.json"];
    let files = sources.map(|source| {
        [shared("corpus").join(source), folder.path().join(source.replace(['/', '.'], "-") + ".yaml")]
    });
    node::run(
        &repository().join("tests/peers"),
        &script.replace("FILES", &serde_json::to_string(&files).unwrap()),
    );
    for [json, yaml] in files {
        assert!(read::from_path(&json).unwrap() == read::from_path(&yaml).unwrap(), "{}", json.display());
    }
}
