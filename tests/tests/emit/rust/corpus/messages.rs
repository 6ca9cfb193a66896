//! Bindings of real protocols, on real messages.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use wiredrift::internals::contract::{Channel, Contract, Form, Shape, TypeName};
use wiredrift_tests::{corpus_sources, read_corpus, shared};

use crate::loss::assert_nothing_lost;
use crate::project::Project;

/// The recordings of each release, and the bundle for them. That of 0.105.0 is broken.
const RELEASES: [(&str, &str); 5] = [
    ("0.101.0", "codex/0.101.0.json"),
    ("0.104.0", "codex/0.104.0.json"),
    ("0.105.0", "codex/0.104.0.json"),
    ("0.177.4", "codex/0.177.4.json"),
    ("0.177.4", "codex/0.177.4-experimental.json"),
];
const MCP: &str = "mcp/2026-07-28/schema.json";

/// A message, and the type that is to read it.
struct Case<'a> {
    contract: &'a Contract,
    /// `None` for a method that the bundle does not have.
    shape: Option<Shape>,
    path: String,
    value: Value,
}

fn module(source: &str) -> String {
    source.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn entries(folder: PathBuf) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// The path of a type whose name Rust takes as it is.
fn path_of(source: &str, name: &TypeName) -> String {
    format!("{}::{}", module(source), name.to_string().replace('/', "::"))
}

/// Each request, notification and result that the server sent.
fn recorded<'a>(release: &str, source: &str, contract: &'a Contract) -> Vec<Case<'a>> {
    let mut cases = Vec::new();
    for file in entries(shared(&format!("corpus/recordings/{release}"))) {
        let mut asked = HashMap::new();
        for line in fs::read_to_string(file).unwrap().lines() {
            let entry: Value = serde_json::from_str(line).unwrap();
            let (frame, id) = (&entry["message"], entry["message"]["id"].to_string());
            match (entry["from"] == "server", frame["method"].as_str()) {
                (false, Some(method)) => {
                    _ = asked.insert(id, contract.method(Channel::ClientRequest, method))
                }
                (true, Some(method)) => cases.push(whole_frame(source, contract, method, frame)),
                (true, None) => {
                    let result = asked.get(&id).copied().flatten().and_then(|method| method.result.clone());
                    if let (Some(Shape::Ref(name)), Some(value)) = (&result, frame.get("result")) {
                        let path = path_of(source, name);
                        cases.push(Case { contract, shape: result, path, value: value.clone() });
                    }
                }
                (false, None) => {}
            }
        }
    }
    cases
}

fn whole_frame<'a>(source: &str, contract: &'a Contract, method: &str, frame: &Value) -> Case<'a> {
    let channel =
        if frame.get("id").is_some() { Channel::ServerRequest } else { Channel::ServerNotification };
    let path = path_of(source, &channel.type_name());
    let mut value = frame.clone();
    value["jsonrpc"] = "2.0".into();
    Case {
        contract,
        shape: contract.method(channel, method).map(|method| contract.frame(method)),
        path,
        value,
    }
}

fn mcp_examples(contract: &Contract) -> Vec<Case<'_>> {
    let examples = entries(shared("corpus/mcp/2026-07-28/examples")).into_iter().flat_map(|folder| {
        let name = TypeName::root(folder.file_name().unwrap().to_str().unwrap());
        entries(folder).into_iter().map(move |file| Case {
            contract,
            shape: Some(Shape::Ref(name.clone())),
            path: path_of(MCP, &name),
            value: serde_json::from_slice(&fs::read(file).unwrap()).unwrap(),
        })
    });
    examples.collect()
}

#[test]
fn every_source_compiles_cleanly_and_real_messages_lose_nothing() {
    let read = |path: PathBuf| {
        let source = path.strip_prefix(shared("corpus")).unwrap().to_str().unwrap();
        (module(source), read_corpus(&path).unwrap())
    };
    let contracts: BTreeMap<_, _> = corpus_sources().into_iter().map(read).collect();
    let mut cases = mcp_examples(&contracts[&module(MCP)]);
    assert_eq!(cases.len(), 129);
    for (release, source) in RELEASES {
        cases.extend(recorded(release, source, &contracts[&module(source)]));
    }

    let modules: Vec<_> = contracts.iter().map(|(module, contract)| (module.as_str(), contract)).collect();
    let project = Project::new("corpus", &modules, &cases.iter().map(|case| case.path.clone()).collect());
    project.lint();
    let answers = project.ask(&Vec::from_iter(cases.iter().map(|case| (&case.path, case.value.to_string()))));
    let mut invalid = Vec::new();
    for (Case { contract, shape, path, value }, answer) in cases.iter().zip(answers) {
        if shape.as_ref().is_some_and(|shape| !contract.accepts(shape, Form::Published, value)) {
            invalid.push(path.as_str());
            continue;
        }
        let echo = answer.unwrap_or_else(|error| panic!("{path} refuses {value}: {error}"));
        match shape {
            Some(shape) => {
                assert_nothing_lost(contract, shape, value, &echo.json(), path);
                assert!(!echo.debug.contains("Unknown("), "{path} does not know all of {value}");
            }
            None => assert_eq!(&echo.json(), value, "{path}"),
        }
    }
    // Where Codex breaks its own schema: two frames in each of two old releases, and one result.
    assert_eq!(invalid.len(), 5, "{invalid:?}");
}
