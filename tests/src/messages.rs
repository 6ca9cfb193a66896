//! The real messages of the corpus, each with the type that generated code is to read it as.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use wiredrift::internals::contract::{Channel, Contract, Form, Shape, TypeName};

use crate::loss::assert_nothing_lost;
use crate::{corpus_sources, read_corpus, shared};

/// The recordings of each release, and the bundle for them. That of 0.105.0 is broken.
const RELEASES: [(&str, &str); 5] = [
    ("0.101.0", "codex/0.101.0.json"),
    ("0.104.0", "codex/0.104.0.json"),
    ("0.105.0", "codex/0.104.0.json"),
    ("0.177.4", "codex/0.177.4.json"),
    ("0.177.4", "codex/0.177.4-experimental.json"),
];
const MCP: &str = "mcp/2026-07-28/schema.json";

/// The contract of each source, by a name that is fit for a module.
pub type Contracts = BTreeMap<String, Contract>;

/// A whole frame, a result or an example.
#[allow(missing_docs)]
pub struct Message<'a> {
    pub module: &'a str,
    pub type_name: TypeName,
    pub value: Value,
    contract: &'a Contract,
    /// `None` for a method that the bundle does not have.
    shape: Option<Shape>,
}

fn module(source: &str) -> String {
    source.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn entries(folder: PathBuf) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Reads every source of the corpus.
pub fn contracts() -> Contracts {
    let read = |path: PathBuf| {
        let source = path.strip_prefix(shared("corpus")).unwrap().to_str().unwrap();
        (module(source), read_corpus(&path).unwrap())
    };
    corpus_sources().into_iter().map(read).collect()
}

/// MCP's examples, and each request, notification and result that Codex sent in the recordings.
pub fn all(contracts: &Contracts) -> Vec<Message<'_>> {
    let source = |path| contracts.get_key_value(&module(path)).unwrap();
    let mut messages = mcp_examples(source(MCP));
    assert_eq!(messages.len(), 129);
    messages.extend(RELEASES.into_iter().flat_map(|(release, path)| recorded(release, source(path))));
    messages
}

fn recorded<'a>(release: &str, (module, contract): (&'a String, &'a Contract)) -> Vec<Message<'a>> {
    let mut messages = Vec::new();
    let mut add = |type_name, shape, value: &Value| {
        messages.push(Message { module, type_name, value: value.clone(), contract, shape });
    };
    for file in entries(shared(&format!("corpus/recordings/{release}"))) {
        let mut asked = HashMap::new();
        for line in fs::read_to_string(file).unwrap().lines() {
            let entry: Value = serde_json::from_str(line).unwrap();
            let (frame, id) = (&entry["message"], entry["message"]["id"].to_string());
            match (entry["from"] == "server", frame["method"].as_str()) {
                (false, Some(method)) => {
                    _ = asked.insert(id, contract.method(Channel::ClientRequest, method))
                }
                (true, Some(method)) => {
                    let is_request = frame.get("id").is_some();
                    let channel =
                        if is_request { Channel::ServerRequest } else { Channel::ServerNotification };
                    add(
                        channel.type_name(),
                        contract.method(channel, method).map(|m| contract.frame(m)),
                        frame,
                    );
                }
                (true, None) => {
                    let result = asked.get(&id).copied().flatten().and_then(|method| method.result.clone());
                    if let (Some(Shape::Ref(name)), Some(value)) = (&result, frame.get("result")) {
                        add(name.clone(), result.clone(), value);
                    }
                }
                (false, None) => {}
            }
        }
    }
    messages
}

fn mcp_examples<'a>((module, contract): (&'a String, &'a Contract)) -> Vec<Message<'a>> {
    let examples = entries(shared("corpus/mcp/2026-07-28/examples")).into_iter().flat_map(|folder| {
        let name = TypeName::root(folder.file_name().unwrap().to_str().unwrap());
        entries(folder).into_iter().map(move |file| Message {
            module,
            type_name: name.clone(),
            value: serde_json::from_slice(&fs::read(file).unwrap()).unwrap(),
            contract,
            shape: Some(Shape::Ref(name.clone())),
        })
    });
    examples.collect()
}

/// Each answer is what was written back and whether any of it was unknown, or else the error of decoding.
pub fn assert_written_back(
    messages: &[Message],
    answers: impl Iterator<Item = Result<(Value, bool), String>>,
) {
    let (mut invalid, answers) = (Vec::new(), Vec::from_iter(answers));
    assert_eq!(answers.len(), messages.len());
    for (Message { module, type_name, value, contract, shape }, answer) in messages.iter().zip(answers) {
        let place = format!("{module}/{type_name}");
        if shape.as_ref().is_some_and(|shape| !contract.accepts(shape, Form::Published, value)) {
            invalid.push(place);
            continue;
        }
        let (written, has_unknown) =
            answer.unwrap_or_else(|error| panic!("{place} refuses {value}: {error}"));
        match shape {
            Some(shape) => {
                assert_nothing_lost(contract, shape, value, &written, &place);
                assert!(!has_unknown, "{place} does not know all of {value}");
            }
            None => assert_eq!(&written, value, "{place}"),
        }
    }
    // Where Codex breaks its own schema: two frames in each of two old releases, and one result.
    assert_eq!(invalid.len(), 5, "{invalid:?}");
}
